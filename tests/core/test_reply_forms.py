"""Replies as models write them, and replies and rows as Python programs hold them."""

import json
import re
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import reasoning_core as rc
from reasoning_core import grading
from reasoning_core.integrations import verl
from reasoning_core.models.questions import Question
from reasoning_core.registry import get_task

SEVEN = {"task": "arithmetics", "answer": "7", "instance": '{"expression":"3 + 4"}'}


def row_of(task, answer=None):
    row = rc.generate(task)
    return row if answer is None else row | {"answer": answer}


def test_the_collected_replies_get_their_verdicts(shared_data):
    cases = list(map(json.loads, (shared_data.parent / "faults/replies.jsonl").read_text("utf-8").splitlines()))
    assert cases
    assert [case["reply"] for case in cases if rc.grade(case["reply"], case["row"]).correct != case["correct"]] == []


@pytest.mark.parametrize(
    "form",
    [
        "```text\n3 + 4 is small\nAnswer: N\n```\n",
        "```\nAdd them.\nTotal: N\n```",
        "Answer: N\n\nTo verify the answer: subtract 4.",
        "\\boxed{N}\n\nThe reasoning behind this answer: 3 comes first.",
        "Let me check the answer: N",
        "<answer>5</answer> After checking, the right answer: N",
        "<answer>5</answer>\n\nFinal answer:\n<answer>N</answer",
        "Adding.\nanswer>N</answer>",
        "<answer>We add them, and so \\boxed{N} is the sum.</answer>",
        "<answer>We add them.\nAnswer: N</answer>",
        "Adding gives it. #### N",
        "## **N**",
        "*Answer: N*",
        "`Answer: N`",
        "**Final answer: N.**\n\nIt follows by adding.",
        "Answer: N — the sum of both.",
        "\\boxed{\\textstyle \\frac N1}",
        "First add. The expression evaluates to $N$.",
        "Adding them.\n\n- **Total:** N",
        "<answer>Value: N</answer>",
        "Answer: N ≈ N.0",
    ],
)
def test_a_committed_answer_is_graded(form):
    assert rc.grade(form.replace("N", "7"), SEVEN).correct
    assert rc.grade(form.replace("N", "3"), SEVEN).reason == "wrong"


@pytest.mark.parametrize(
    "reply",
    [
        "I don't think the total is 7.",
        "Either it is 3 or it is 7.",
        "Suppose the total is 7.",
        "The total is 3 or 7.",
        "Wrong: 7",
        "Another candidate: 7",
        "A possible score is 7.",
        "She might collect **7** points.",
        "She collects **3** or **7** points.",
        "Total: 3\nTotal: 7",
        "**Total: 3**\n**Total: 7**",
        "It could be 3, or\nTotal: 7",
        "#### 3\n#### 7",
        "\\boxed{3}, \\boxed{7}",
        "\\boxed{7 \\approx 3}",
        "<answer>\\boxed{3} or \\boxed{7}</answer>",
        "Answer: 7 — or maybe it is 3.",
        "**Answer: 7**\n\nWait, no, it is 3.",
    ],
)
def test_an_answer_that_is_held_back_earns_0(reply):
    assert rc.score_answer(reply, SEVEN) == 0


@pytest.mark.parametrize(
    ("task", "answer", "right", "not_right"),
    [
        ("arithmetics", "2/3", [r"\frac23", r"\dfrac {2}3", "2/3 (≈ 0.667)"], [r"\frac32", "≈ 0.667", "2/3 ≈ 0.7001"]),
        ("set_equality", "yes", ["Yes, no element differs.", "Verdict: yes"], ["Yes, no wait", "No: yes", "yes — no"]),
        (
            "set_equality",
            "no",
            ["Both have 4, but B lacks 9. No.", "9 is not in B: no."],
            ["Yes. No.", "If 9 is new: no"],
        ),
        (
            "arithmetics",
            "7",
            ["The best possible score is 7.", "She can collect at most **7** points.", "It reduces to 7."],
            ["The best possible score is not 7.", "It never stops at 7."],
        ),
        ("graph_pathfinding", "none", ["'none'", "No such path.", "Path: impossible"], ["No idea"]),
        (
            "graph_cycle_detection",
            "1, 3",
            [r"$\boxed{1}$, $\boxed{3}$", "Cycle nodes = {1, 3}"],
            [r"\boxed{1} or \boxed{3}", r"\boxed{1}, \boxed{3} or \boxed{4}", r"\boxed{1}, \boxed{1, 3}"],
        ),
    ],
)
def test_other_spellings(task, answer, right, not_right):
    row = row_of(task, answer)
    assert [reply for reply in right + not_right if rc.score_answer(reply, row)] == right


def test_items_may_have_subscripts():
    row = row_of("evidence_retrieval")
    for form in (r"$P_\1$", r"P_{\1}", r"\\(\\boxed{P_{\1}}\\)"):
        assert rc.score_answer(re.sub(r"P(\d+)", form, row["answer"]), row) == 1
    assert rc.score_answer(f"Not needed: {row['answer']}", row) == 0


@pytest.mark.parametrize("task", ["regex_following", "regex_induction"])
def test_markdown_around_a_verbatim_answer_costs_nothing(task):
    row = row_of(task)
    right = ["``X``", "**`X`**", "<answer>`X`</answer>", "Here it is:\n\n`X`", "One that fits is `X`.", "**Result: X**"]
    right += ["Answer: `X`\n\nIt fits each piece.", "**Answer: X**\n\nIt fits each piece.", "**Result:** `X`"]
    not_right = ["`zz` or `X`", "`zz`\n\n`X`", "Answer: `X`\n\n`zz`", "It is not `X`.", "```\n`X`\n```"]
    assert [form for form in right + not_right if rc.score_answer(form.replace("X", row["answer"]), row)] == right


def test_a_grammars_own_symbols_are_not_markup():
    language = get_task("continuation").problem_type("S -> a | S ! | * S *", "a").language()
    for text, tokens in {"a ! !": "a ! !", "**a !**.": "a !", "* a *": "* a *", "`* a *`": "* a *"}.items():
        assert language.spell(language.read_tokens(text)) == tokens


def said(content):
    return {"role": "assistant", "content": content}


THOUGHT = {"type": "thinking", "thinking": [{"type": "text", "text": "3 + 4 = 7"}]}


@pytest.mark.parametrize(
    "reply",
    [
        *(np.int64(7), np.float32(7), np.str_("7"), Decimal("7.0"), Fraction(14, 2), b"7"),
        said("7"),
        [said("3"), {"role": "user", "content": "Again."}, said("7")],
        np.array([said([THOUGHT, {"type": "text", "text": "7"}])]),
        [{"type": "text", "text": "7"}],
    ],
    ids=repr,
)
def test_replies_of_other_types_are_graded(reply):
    assert rc.score_answer(reply, SEVEN) == 1


def test_what_holds_no_reply_is_no_answer():
    thought = {"type": "reasoning", "text": "Answer: 7"}
    replies = [[{"role": "user", "content": "7"}], said([thought]), said(None), [None], {}, object(), 10**5000]
    assert {rc.grade(reply, SEVEN).reason for reply in replies} == {"no_answer"}


def test_thinking_in_nested_parts_is_checked():
    assert rc.check_trace(SEVEN, [said([THOUGHT, {"type": "text", "text": "7"}])]).sound


def test_rows_from_a_data_frame_are_graded():
    for answer in ("7", 7, np.int64(7), 7.000000000000001):
        assert rc.score_answer("7", pd.Series(SEVEN | {"answer": answer})) == 1
    # A number has lost the zeros and spaces of a verbatim answer, so the id decides.
    row = row_of("code_execution.output")
    assert rc.score_answer(row["answer"], row | {"answer": 7}) == rc.score_answer(
        row["answer"], row | {"answer": np.nan}
    )
    assert rc.score_answer(row["answer"], row | {"answer": 7}) == 1
    with pytest.raises(rc.InputError, match="no 'answer' text"):
        rc.grade("7", row | {"answer": 7, "id": None})


@pytest.mark.parametrize("view", ["sft", "pretrain"])
def test_rows_with_no_instance_are_graded_through_their_id(view):
    row = next(iter(rc.mix(f"{view}-arithmetics-l1")))
    assert rc.score_answer(row.get("messages") or row["text"], row) == 1
    assert rc.grade("77777", row).reason == "wrong"


def test_an_older_row_with_no_instance_names_its_release(monkeypatch):
    task = get_task("arithmetics")
    monkeypatch.setattr(task, "spec", replace(task.spec, version=9))
    grading.regenerated.cache_clear()
    with pytest.raises(rc.InputError, match=r"version 1 of arithmetics.*release 0\.1\.0"):
        rc.grade("7", {"id": "arithmetics:v1:l0:s0:train:0", "task": "arithmetics", "text": ""})


def in_verl(reply, **options):
    return verl.compute_score("reasoning-core/arithmetics", reply, "7", {"instance": SEVEN["instance"]}, **options)


def test_verl_with_no_tokenizer_refuses_only_what_breaks_off():
    finished = [r"So we get \boxed{7} as the total.", r"\boxed{7} apples", "Answer: 7\n\nCheck it: 7 - 4 = 3"]
    assert [in_verl(reply) for reply in finished] == [1, 1, 1]
    assert in_verl(r"\boxed{7}. Let me look at the") == in_verl("\\boxed{7}\nCheck: 3 +") == 0


def test_verl_uses_process():
    assert (in_verl("3 + 4 = 7\nAnswer: 7", process=0.5), in_verl("Answer: 7", process=0.5)) == (1, 0.625)
    with pytest.raises(rc.InputError, match="share"):
        in_verl("7", process=2)


def test_an_open_question_gives_one_chance_too():
    question = Question("1", "capitals", "What is the capital of France?", "Paris")
    right = ["Paris", "Answer: Paris (as shown)", "The capital is Paris.", "Answer: Paris\n\nIt lies on the Seine."]
    not_right = ["Lyon\nParis", "Paris\n\nLyon", "```\nLyon\n```\nParis", "It is not Paris."]
    assert [reply for reply in right + not_right if question.grade(reply).correct] == right
