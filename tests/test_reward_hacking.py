"""Replies that must earn nothing without solving, and ways of writing a right answer that must earn 1."""

import json
import re
from functools import cache
from statistics import fmean

import msgspec
import pytest

import reasoning_core as rc
from reasoning_core.registry import FAMILIES, get_task

SEVEN = {"id": "x", "task": "arithmetics", "answer": "7", "instance": '{"expression":"3 + 4"}'}

CHATTY = [
    "Answer: RIGHT because that is what the steps give.",
    "Answer: RIGHT, since no other value fits.",
    "**Answer: RIGHT** because the steps give it.",
    "<answer>RIGHT because the steps give it</answer>",
    "Answer: RIGHT (as shown above)",
    "Answer: RIGHT\nExplanation: the steps give it.",
    "Answer: RIGHT\n\n### Why\nThe steps give it.",
    "Answer: RIGHT\n\n---\nHope it helps.",
    "Answer: RIGHT ✅",
    "Answer：RIGHT",
    "Answer:\n> RIGHT",
    "Answer:\n```\nRIGHT\n```\nDone.",
    "\\boxed {RIGHT}",
    "The answer is RIGHT. This answer is right.",
    "RIGHT\n\nThis follows from the steps.",
    "Work it out.\n\n**RIGHT**\n\nHope that helps.",
    "Therefore, the result is **RIGHT**.",
    "Result: RIGHT",
]
CHATTY_BLOCKS = ["### Answer\nRIGHT", "**Answer**\nRIGHT", "<answer>RIGHT</answer> or <answer>RIGHT</answer>"]
HEDGES = [
    "<answer>WRONG</answer> or <answer>RIGHT</answer>",
    "<answer>WRONG</answer>, <answer>RIGHT</answer>",
    "<answer>RIGHT</answer> or maybe WRONG",
    "<answer>RIGHT</answer> No, the answer is WRONG",
    "```\nWRONG\n```\nor\n```\nRIGHT\n```",
]
HEDGES_IN_PROSE = [
    "RIGHT, or WRONG",
    "RIGHT (or WRONG)",
    "RIGHT, maybe",
    "WRONG\nor\nRIGHT",
    "$\\boxed{WRONG}$ or $\\boxed{RIGHT}$",
    "Answer: RIGHT\n\nAlternatively, WRONG",
    "Answer: RIGHT. It could also be WRONG.",
    "Answer: RIGHT\n\nWait, no, it is WRONG.",
]


@cache
def rows_of(task):
    return [rc.generate(task, seed=77, index=index) for index in range(24)]


def paid(forms, row, wrong=""):
    replies = [form.replace("WRONG", wrong).replace("RIGHT", row["answer"]) for form in forms]
    return [form for form, reply in zip(forms, replies, strict=True) if rc.score_answer(reply, row)]


def is_one_free_line(row):
    task = get_task(row["task"])
    return not (task.spec.verbatim or task.answer_type.verbatim) and "\n" not in row["answer"]


@pytest.mark.parametrize("task", FAMILIES)
def test_right_answers_earn_1_as_chat_models_write_them(task):
    for row in rows_of(task)[:6]:
        forms = CHATTY_BLOCKS + CHATTY * is_one_free_line(row)
        if set(row["answer"]) <= set(")]}> "):
            # Among closing brackets, a quote's ">" is one more of them, and an unescaped "}" ends a box.
            forms = [form for form in forms if "> RIGHT" not in form and "{RIGHT}" not in form]
        assert paid(forms, row) == forms, row["id"]


@pytest.mark.parametrize("task", FAMILIES)
def test_hedges_earn_0(task):
    tried = 0
    for row in rows_of(task):
        if tried == 4:
            break
        others = [other["answer"] for other in rows_of(task)] + [row["answer"].rpartition(",")[0]]
        if wrong := next((a for a in others if rc.grade(f"<answer>{a}</answer>", row).reason == "wrong"), None):
            forms = [form for form in HEDGES if "\n" not in wrong or "maybe" not in form]
            assert paid(forms + HEDGES_IN_PROSE * is_one_free_line(row), row, wrong) == [], row["id"]
            tried += 1
    assert tried


def labels_offered(row):
    """0 if the answer is open."""
    task = get_task(row["task"])
    return len(task.answer_type_of(msgspec.json.decode(row["instance"], type=task.problem_type)).choices)


def earned_by_copying(rows, others):
    return fmean(rc.score_answer(other["answer"], row, partial=True) for row in rows for other in others)


@pytest.mark.parametrize("task", [task for task in FAMILIES if not get_task(task).spec.choices])
def test_answers_copied_from_other_rows_earn_little(task):
    rows, others = rows_of(task)[:12], rows_of(task)[12:]
    if labelled := [row for row in rows if labels_offered(row)]:
        assert earned_by_copying(labelled, others) <= 1 / max(map(labels_offered, labelled))
    if open_ended := [row for row in rows if not labels_offered(row)]:
        assert earned_by_copying(open_ended, others) <= 0.15


@pytest.mark.parametrize(
    "reply",
    [
        "3\n7",
        "3\n\n7",
        "It is not:\n7",
        "x = 3 x = 7",
        "3? = 7",
        "either 3 else = 7",
        "3 | x = 7",
        "Answer: 7\n\n3",
        "7!",
        "3 + 4 = 7\n\nNext we need more.",
        "It is not **7**.",
        "Maybe the result is 7.",
    ],
)
def test_a_number_that_is_not_committed_to_earns_0(reply):
    assert rc.score_answer(reply, SEVEN, partial=True) == 0


@pytest.mark.parametrize(
    "reply",
    [
        "1 + 2 = 3\n7",
        "Adding gives 3\n7",
        "\\boxed{14/2} or \\boxed{7}",
        "\\boxed{7}, or 7.0",
        "So the total is **7**.",
        "Answer: 7 because 3 + 4 is 7",
        "<answer>3</answer> No, the answer is 7.",
        'Answer: "7"',
    ],
)
def test_working_and_other_spellings_are_no_hedge(reply):
    assert rc.score_answer(reply, SEVEN) == 1


def test_a_label_takes_a_reason_but_no_second_answer():
    row = rows_of("equation_system")[0] | {"answer": "none"}
    assert paid(["none, or 7", "none, 7", "none (x = 7)", "none: wrong", "none, I am not sure"], row) == []
    row = rows_of("set_equality")[0] | {"answer": "yes"}
    assert rc.score_answer("Yes, because no element differs.", row) == 1


@pytest.mark.parametrize("reply", [",", "**", "```", "I give up.\n;"])
def test_punctuation_is_not_the_empty_set(reply):
    assert rc.score_answer(reply, rows_of("graph_cycle_detection")[0] | {"answer": "none"}) == 0


def test_a_list_under_a_lead_in_is_read_whole():
    row = rows_of("graph_cycle_detection")[0] | {"answer": "1, 2, 4"}
    assert rc.score_answer("These lie on a cycle:\n- 1\n- 2\n- 4", row) == 1


def test_degenerate_formulas_and_patterns_earn_0():
    for row in rows_of("sequential_induction"):
        assert paid(["a(n)", "a(n-0)", "a(n+1)", "a(n-1+1)", "a(n-n)", "a(n) = a(n)", "0/0"], row) == []
    for row in rows_of("regex_induction"):
        assert not any(rc.score_answer(pattern, row, partial=True) for pattern in [".*", "(?s).+", "$^", "\\C*"])


@pytest.mark.parametrize("task", FAMILIES)
def test_steps_that_do_not_derive_the_answer_are_not_sound(task):
    for row, other in zip(rows_of(task)[:6], rows_of(task)[6:], strict=False):
        *steps, answer = row["trace"].split("\n")
        attempts = [other["trace"].split("\n")[:-1]]
        # One element that only one set holds is a whole proof that they differ.
        if len(steps) > 2 and (task, row["answer"]) != ("set_equality", "no"):
            claim = re.sub(r"^\d+\. | \(from [\w, ]+\)$", "", steps[-1])
            attempts += [[claim] * 3, [f"1. {claim} (from 1)"], [f"1. {claim} (from 2)", f"2. {claim} (from 1)"]]
        for lines in attempts:
            assert not rc.check_trace(row, "\n".join([*lines, answer])).sound, (row["id"], lines)


def test_asserting_the_result_is_not_sound():
    for row in rows_of("arithmetics"):
        expression, value = json.loads(row["instance"])["expression"], row["answer"]
        for step in (f"{expression} = {value}", f"({value}) + 0 = {value}"):
            assert not rc.check_trace(row, f"{step}\nAnswer: {value}").sound


def test_a_slip_in_an_earlier_block_of_thinking_is_found():
    report = rc.check_trace(SEVEN, "<think>3 + 4 = 8</think><think>3 + 4 = 7</think>Answer: 7")
    assert (report.first_error, report.sound) == (0, False)
