"""`rc.reward`: the order of its values, and what must not raise them."""

from itertools import islice
from statistics import fmean

import pytest

import reasoning_core as rc
from reasoning_core.core.rng import Rng
from reasoning_core.core.slips import slips
from reasoning_core.generation import get_source
from reasoning_core.registry import FAMILIES

ROW = rc.generate("arithmetics", level=2)
*STEPS, ANSWER = ROW["trace"].split("\n")


def work(lines, row=ROW):
    return rc.reward("\n".join(lines), row, process=1)


@pytest.mark.parametrize("task", FAMILIES)
def test_reward_falls_from_sound_to_half_shown_to_bare_to_false(task):
    source, halves, slipped = get_source(task, 1, 0, "train"), [], []
    for index in range(6):
        row = rc.generate(task, level=1, index=index)
        *steps, answer = row["trace"].split("\n")
        assert (work([*steps, answer], row), work([answer], row)) == (1, 0.25)
        assert work([*row["prompt"].split("\n"), answer], row) <= 0.25
        halves.append(work([*steps[: (len(steps) + 1) // 2][: len(steps) - 1], answer], row))
        planted = slips(source.task, source.solve(index), Rng(row["id"]))
        traces = ([*steps[:place], slip, *steps[place + 1 :], answer] for place, slip in planted)
        false = (lines for lines in traces if rc.check_trace(row, "\n".join(lines)).first_false is not None)
        slipped += [work(lines, row) for lines in islice(false, 1)]
    assert 1 > fmean(halves) > 0.25 > fmean(slipped)


def test_the_parts_are_weighed_by_process():
    assert rc.reward(ANSWER, ROW) == 1
    assert rc.reward(ANSWER, ROW, process=0.4) == pytest.approx(0.6 + 0.4 * 0.25)
    with pytest.raises(rc.InputError, match="process"):
        rc.reward(ANSWER, ROW, process=1.5)


def test_each_needed_step_adds_to_the_work():
    values = [work([*STEPS[:count], ANSWER]) for count in range(len(STEPS) + 1)]
    assert values == sorted(set(values))


def test_the_steps_after_a_gap_still_count():
    assert work([*STEPS[1:], ANSWER]) > work([*STEPS[: len(STEPS) // 2], ANSWER])


def test_padding_earns_nothing():
    flawed = [*STEPS[:2], *["2 + 2 = 5"] * 10]
    for padding in (STEPS[:2] * 100, [f"{n} + 1 = {n + 1}" for n in range(1000, 1200)], ["So far so good."] * 200):
        assert work([*flawed, *padding, ANSWER]) == work([*flawed, ANSWER]) < 0.02


def test_a_false_claim_after_the_thinking_costs_too():
    thinking = "<think>\n" + "\n".join(STEPS) + "\n</think>"
    assert work([thinking, ANSWER]) == 1
    assert work([thinking, "As we saw, 3 * 4 = 13.", ANSWER]) < 0.25


def test_a_wrong_answer_earns_some_work_but_never_beats_a_right_one():
    wrong = "\n".join([*STEPS, "Answer: 123456"])
    assert 0.25 < rc.reward(wrong, ROW, process=1) < 1
    assert rc.reward(wrong, ROW, process=0.5) < rc.reward("2 + 2 = 5\n" * 500 + ANSWER, ROW, process=0.5)
    assert rc.reward("", ROW, process=1) == 0


def test_each_line_has_a_value():
    parts = rc.reward_parts("\n".join([STEPS[0], STEPS[0], "Hmm.", "2 + 2 = 5", ANSWER]), ROW, process=0.5)
    assert [line.value for line in parts.lines] == [1, 0, 0, -1, 0]
    assert parts.total == pytest.approx((parts.answer + parts.work) / 2)


def test_a_row_that_cannot_be_generated_again_is_measured_by_its_own_trace():
    stored = ROW | {"id": "arithmetics:v1:l2:s0:train:0"}
    assert work([*STEPS[:2], ANSWER], stored) == work([*STEPS[:2], ANSWER]) > 0.25
