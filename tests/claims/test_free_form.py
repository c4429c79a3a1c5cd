"""Free-form replies to level-0 rows of every family, half of them with one planted error.

The replies are model-written and model-labelled. They were written from prompts and answers alone, without sight of the
reader, which was afterwards extended with their help.
`error_line` counts from 0, and later lines may carry the error on.
"""

import json
from pathlib import Path

import pytest

import reasoning_core as rc

LINES = Path(__file__).with_name("free_form_replies.jsonl").read_text(encoding="utf-8").splitlines()
CASES = list(map(json.loads, LINES))


def first_row(task):
    return next(case["row"] for case in CASES if case["row"]["task"] == task)


def false_steps(case):
    return [step.text.strip() for step in rc.check_trace(case["row"], case["reply"]).steps if step.is_false]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["row"]["id"])
def test_no_true_line_is_called_false(case):
    first_error = rc.check_claims(case["reply"], case["row"]).first_error
    if case["error_line"] is None:
        assert first_error is None
        assert not false_steps(case)
    else:
        assert first_error is None or first_error >= case["error_line"]
        true_lines = {line.strip() for line in case["reply"].split("\n")[: case["error_line"]]}
        assert true_lines.isdisjoint(false_steps(case))


def test_the_errors_found_do_not_fall():
    planted = [case for case in CASES if case["error_line"] is not None]
    assert (len(CASES), len(planted)) == (100, 50)
    assert sum(rc.check_claims(case["reply"], case["row"]).first_error == case["error_line"] for case in planted) >= 42
    assert sum(case["reply"].split("\n")[case["error_line"]].strip() in false_steps(case) for case in planted) >= 30


@pytest.mark.parametrize(
    ("task", "form", "right", "wrong"),
    [
        ("arithmetics", "Multiplying 6 by -7 gives {}.", "-42", "42"),
        ("arithmetics", "Then subtracting 5 from 3 leaves {}.", "-2", "2"),
        ("counting", "We fill 2 seats out of 5, in 5 × 4 = {} ways.", "20", "25"),
        ("evidence_retrieval", "By P8, Omar is {}.", "sleepy", "not sleepy"),
        ("parsability", "That works because G derives {}.", "m", "j"),
        ("graph_node_centrality", "R is adjacent to N and L, so it has degree {}.", "3", "2"),
        ("diff_prediction", "The first {} lines are identical in both versions.", "3", "4"),
        ("table_qa", "Wool box has a stock of {}.", "2", "20"),
        ("set_intersection", "{} is in A but not in B.", "caaca", "becca"),
        ("set_intersection", "{} is in B too.", "becca", "caaca"),
        ("calendar_arithmetic", "The regatta is 15 days later, on {} March 2009.", "27", "28"),
        ("planar_geometry", "The midpoint of TG is W = (-5/2, {}).", "1/2", "1"),
        ("pointer_chasing", "Whistle: Bea hands the parcel to {}.", "Leo", "Carl"),
        ("automaton_run", "Read p: from S, output 4 and move to {}.", "K", "D"),
        ("bracket_completion", "The stack is now 8 7 {}.", "1 9", "9 9"),
    ],
)
def test_a_wording_is_decided_both_ways(task, form, right, wrong):
    for filling, holds in ((right, True), (wrong, False)):
        claims = rc.check_claims(form.format(filling), first_row(task)).claims
        assert claims
        assert all(claim.holds for claim in claims) == holds


@pytest.mark.parametrize(
    "line",
    ["The statement is true.", "All conditions are met.", "Clearly Hugo is greedy.", "Hugo satisfies the condition."],
)
def test_a_remark_that_parses_as_rule_english_is_not_called_false(line):
    assert not rc.check_trace(first_row("rule_deduction"), line).steps[0].is_false


@pytest.mark.parametrize(
    "line", ["Hugo is dainty.", "Hugo is purple.", "Zed is foggy.", "All lucky things are purple."]
)
def test_an_invented_fact_or_rule_is_still_false(line):
    assert rc.check_trace(first_row("rule_deduction"), line).steps[0].is_false
