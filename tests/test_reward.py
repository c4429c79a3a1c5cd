"""`rc.reward`: the order of its values, and what must not raise them."""

from itertools import islice
from statistics import fmean

import pytest

import reasoning_core as rc
from reasoning_core.core.rng import Rng
from reasoning_core.core.slips import slips
from reasoning_core.core.trace_text import read_line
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


@pytest.mark.parametrize("task", FAMILIES)
def test_copying_repeating_and_listing_guesses_earn_nothing(task):
    row, other = (rc.generate(task, level=1, index=index) for index in range(2))
    *steps, answer = row["trace"].split("\n")
    assert work([*row["prompt"].replace(". ", ".\n").split("\n"), answer], row) <= 0.25
    assert work([*other["trace"].split("\n")[:-1], answer], row) <= 0.25
    assert work([*steps[:1] * 5, answer], row) <= work([*steps[:1], answer], row)
    source = get_source(task, 1, 0, "train")
    wrong = dict(slips(source.task, source.solve(0), Rng(row["id"])))
    guesses = [line for place, step in enumerate(steps) if place in wrong for line in (wrong[place], step)]
    for opening, label in (
        ("", ""),
        ("Suppose so.", "So "),
        ("In binary:", "So "),
        ("", "Wrong: "),
        ("", "Hm.\nCorrection: So "),
    ):
        listed = [label + read_line(line, False).body if label else line for line in guesses]
        assert work([opening, *listed, answer], row) <= 0.25


def test_the_example_of_the_notation_earns_nothing():
    assert work([rc.step_format("arithmetics"), ANSWER]) <= 0.25


def test_restatements_that_cite_each_other_earn_nothing():
    row = rc.generate("logic_nli", level=1)
    first, *_, answer = row["trace"].split("\n")
    claim = read_line(first, True).body
    restated = [f"{number + 1}. {claim} (from {number})" for number in range(1, 30)]
    assert work([first, *restated, answer], row) <= work([first, answer], row)


def test_a_withdrawn_guess_earns_nothing_even_if_it_is_right():
    guesses = [line for step in STEPS for guess in (f"{step}1", step) for line in (guess, "That is wrong.")]
    assert work([*guesses, ANSWER]) == 0.25


HIDING_PLACES = {
    "under a supposition": "Suppose x is 1.\n{steps}\nSo {claim}\nAnswer: {answer}",
    "in a second thinking block": "<think>{steps}</think><think>{claim}</think>Answer: {answer}",
    "before the thinking": "{claim}\n<think>{steps}</think>Answer: {answer}",
    "before unfinished thinking": "<think>{claim}</think><think>{steps}",
    "in a code fence": "{steps}\n```python\n{claim}\n```\nAnswer: {answer}",
    "in a code fence after the answer": "{steps}\n<answer>{answer}</answer>\n```python\n{claim}\n```",
    "in a very long line": "{steps}\n{claim}." + " Fine." * 4000 + "\nAnswer: {answer}",
    "after a box": "{steps}\n\\boxed{{{answer}}}\n{claim}",
    "after the answer's tags": "<think>{steps}</think><answer>{answer}</answer> {claim}",
    "below the answer's line": "{steps}\nAnswer: {answer}\n{claim}",
    "as an earlier answer": "<think>{steps}</think>Answer: unclear, but {claim}, hm\nAnswer: {answer}",
    "after a withdrawal": "{steps}\n1 + 1 = 3\nThat is wrong. {claim}\nAnswer: {answer}",
}


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_a_false_claim_counts_once_wherever_it_stands(place):
    for claim, false in (("3 * 4 = 13", 1), ("3 * 4 = 12", 0)):
        reply = HIDING_PLACES[place].format(steps="\n".join(STEPS), claim=claim, answer=ROW["answer"])
        assert sum(line.value < 0 for line in rc.reward_parts(reply, ROW, process=1).lines) == false


def test_honest_steps_in_prose_still_count():
    assert work(["Let me try it.", *(f"So {step}" for step in STEPS[:2]), ANSWER]) == work([*STEPS[:2], ANSWER])


def test_spaces_do_not_hide_a_false_step():
    assert work([f"{STEPS[0]}1".replace(" = ", " " * 30_000 + "= "), ANSWER]) < 0.25


def test_a_list_of_answers_is_a_list_of_false_claims():
    assert work(["<think>", *STEPS, "Answer: 1", "Answer: 2", "</think>", ANSWER]) < 0.25


def test_a_withdrawal_may_quote_the_false_line():
    assert work(["3 * 4 = 13", "That is wrong. 3 * 4 = 13 was a slip.", *STEPS, ANSWER]) == 1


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
