from pathlib import Path

import msgspec
import pytest

import reasoning_core as rc
from reasoning_core.tasks.logic import evidence_retrieval, logic_nli
from reasoning_core.tasks.logic.problem import Problem

PREMISES = (
    "Everyone who is tall is kind.",
    "If Bob is calm, then Ann is kind.",
    "Bob is calm.",
)
AIM = "Try to show: Ann is kind."
SUBGOAL = "It is enough to show: Ann is tall. (from 1, P1)"
DEAD_END = "Dead end, as no untried premise concludes: Ann is tall. (from 2)"
START = "Start a world with no facts, whose people are Ann, Bob."


def row_of(task, problem, answer):
    instance = msgspec.json.encode(problem).decode()
    return {**rc.generate(task.spec.name), "answer": answer, "instance": instance, "prompt": task.prompt(problem)}


def nli(premises, hypothesis, answer):
    return row_of(logic_nli.TASK, Problem(tuple(premises), hypothesis), answer)


def numbered(lines):
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))


def test_a_search_names_its_dead_end_and_goes_back():
    lines = [
        AIM,
        SUBGOAL,
        DEAD_END,
        "Go back to the goal: Ann is kind. (from 1)",
        "It is enough to show: Bob is calm. (from 1, P2)",
        "Bob is calm. (from P3)",
        "Ann is kind. (from 6, P2)",
    ]
    assert rc.search_trace(nli(PREMISES, "Ann is kind.", "entailment")) == f"{numbered(lines)}\nAnswer: entailment"


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (["Try to show: Bob is kind."], "neither the hypothesis"),
        ([AIM, "It is enough to show: Bob is tall. (from 1, P1)"], "would not give"),
        ([AIM, SUBGOAL, "Dead end, as no untried premise concludes: Ann is kind. (from 1)"], "P2 concludes it"),
        ([AIM, SUBGOAL, "Dead end, as no untried premise concludes: Bob is tall. (from 2)"], "not the goal"),
        ([AIM, SUBGOAL, DEAD_END, "Go back to the goal: Ann is tall. (from 2)"], "no premise is left"),
        ([AIM, SUBGOAL, "Ann is kind. (from 2, P1)"], "nothing follows from a goal"),
        (["Start a world with no facts, whose people are Ann, X."], "lacks Bob"),
        ([START, "Add calm = {Ann}, to make this true: Bob is calm. (from 1)"], "is false"),
        ([START, "Add calm = {X}, to make this true: Someone is calm. (from 1)"], "lacks X"),
        ([START, "Add calm = {Bob}, to make this true: Eva is calm. (from 1)"], "lacks Eva"),
    ],
)
def test_a_false_line_is_refused(lines, reason):
    report = rc.check_trace(nli(PREMISES, "Ann is kind.", "entailment"), numbered(lines))
    assert report.first_error == len(lines) - 1
    assert reason in report.steps[-1].reason


@pytest.mark.parametrize(
    ("premises", "hypothesis", "answer"),
    [
        (PREMISES, "Ann is tall.", "neutral"),
        (["Ann is a poet.", "Exactly one person is a poet."], "Bob is a poet.", "contradiction"),
        (["Ann likes Bob.", "Anyone who likes a person also trusts that person."], "Ann trusts Bob.", "entailment"),
        (["Only people who are tall are kind.", "Only people who are kind are tall."], "Ann is tall.", "neutral"),
    ],
)
def test_a_problem_of_ones_own_has_a_search(premises, hypothesis, answer):
    row = nli(premises, hypothesis, answer)
    assert rc.check_trace(row, rc.search_trace(row)).sound


@pytest.mark.parametrize("task", ["logic_nli", "evidence_retrieval"])
def test_generated_rows_have_sound_searches(task):
    for index in range(9):
        row = rc.generate(task, index % 5, index=index, trace_style="search")
        assert rc.check_trace(row, row["trace"]).sound


def test_a_stored_row_has_a_search():
    lines = (Path(__file__).parents[1] / "stored" / "rows-0.1.0.jsonl").read_text().splitlines()
    row = next(row for row in map(msgspec.json.decode, lines) if row["task"] == "logic_nli")
    assert rc.check_trace(row, rc.search_trace(row)).sound


def test_evidence_is_found_through_a_rule_of_version_1():
    premises = (
        "Anyone who amuses a person also is invited by that person.",
        "Anyone who amuses a person also invites that person.",
        "Tara invites nobody who is an investor.",
        "Lily amuses Tara.",
    )
    problem = evidence_retrieval.Evidence(premises, "Lily is an investor.", ((1, 3, 4),))
    row = row_of(evidence_retrieval.TASK, problem, "P1, P3, P4")
    assert rc.check_trace(row, rc.search_trace(row)).sound


def test_a_set_with_a_premise_to_spare_is_never_the_answer():
    premises = ("If Ann is tall, then Ann is either tall or kind.", "Ann is tall.")
    problem = evidence_retrieval.Evidence(premises, "Ann is either tall or kind.", ((2,),))
    trace = rc.search_trace(row_of(evidence_retrieval.TASK, problem, "P2"))
    assert trace is None or trace.endswith("Answer: P2")


def test_a_large_problem_is_given_up():
    assert rc.search_trace(nli(PREMISES * 200, "Ann is kind.", "entailment")) is None
