"""Action costs and `either` in users' PDDL."""

from contextlib import suppress

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import reasoning_core as rc
from reasoning_core.audit.planning import planning as audit
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.planning import search
from reasoning_core.tasks.planning.planning import TASK
from reasoning_core.tasks.planning.puzzle import Puzzle
from reasoning_core.tasks.planning.steps import steps_along

DOMAIN = """(define (domain post)
  (:requirements :typing :action-costs)
  (:types van bike barge town)
  (:predicates (at ?v - (either van bike barge) ?t - town) (served ?t - town))
  (:functions (toll ?a ?b - town) (total-cost) - number)
  (:action ride
    :parameters (?v - (either van bike) ?a ?b - town)
    :precondition (at ?v ?a)
    :effect (and (at ?v ?b) (not (at ?v ?a)) (increase (total-cost) (toll ?a ?b))))
  (:action serve
    :parameters (?v - (either van bike) ?t - town)
    :precondition (at ?v ?t)
    :effect (and (served ?t) (increase (total-cost) 2)))
  (:action ring :parameters () :precondition () :effect ()))
"""
TOLLS = "(= (toll ash cove) 10) (= (toll ash bay) 3) (= (toll bay cove) 4)"
METRIC = "(:metric minimize (total-cost))"
PROBLEM = f"""(define (problem round) (:domain post)
  (:objects red - bike tug - barge ash bay cove dale - town)
  (:init (at red ash) (at tug cove) (= (total-cost) 0) {TOLLS})
  (:goal (served cove))
  {METRIC})
"""
CHEAPEST = "(ride red ash bay) (ride red bay cove) (serve red cove)"
SHORTEST = "(ride red ash cove) (serve red cove)"


def test_the_row_asks_for_a_cheapest_plan():
    row = rc.from_pddl(DOMAIN, PROBLEM)
    assert row["prompt"].startswith("Find a cheapest plan")
    assert row["answer"] == CHEAPEST
    assert rc.from_pddl(*row["prompt"].split("\n\n")[1:3]) == row
    assert (rc.score_answer(SHORTEST, row), rc.score_answer(SHORTEST, row, partial=True)) == (0, 9 / 12)
    assert audit(row["prompt"], CHEAPEST) and audit(row["prompt"], f"(ring) {CHEAPEST}")
    assert not audit(row["prompt"], SHORTEST)


@pytest.mark.parametrize(
    "reply",
    [
        f"(ring) {CHEAPEST}",
        f"{CHEAPEST}\n; cost = 9 (general cost)",
        f"{CHEAPEST}\n**Total cost:** 9",
        "1. (ride red ash bay) (cost 3)\n2. (ride red bay cove) - cost: 4\n3. (serve red cove) [2]",
    ],
)
def test_free_actions_and_noted_costs_lose_nothing(reply):
    assert rc.score_answer(reply, rc.from_pddl(DOMAIN, PROBLEM)) == 1


def test_the_trace_keeps_a_checked_total():
    row = rc.from_pddl(DOMAIN, PROBLEM)
    assert [line.rpartition("Total cost: ")[2] for line in row["trace"].split("\n")[:3]] == ["3.", "7.", "9."]
    assert rc.check_trace(row, row["trace"]).sound
    assert rc.check_trace(row, row["trace"].replace(" Total cost: 7.", "")).sound
    assert not rc.check_trace(row, row["trace"].replace("cost: 7", "cost: 4")).sound
    for spelling in ("**Total cost:** ", "total-cost = "):
        assert rc.check_trace(row, row["trace"].replace("Total cost: ", spelling)).sound


def test_corrupted_steps_are_refuted():
    row = rc.from_pddl(DOMAIN, PROBLEM)
    puzzle = msgspec.json.decode(row["instance"], type=Puzzle)
    steps, rules = list(steps_along(puzzle.problem, TASK.read_answer(puzzle, CHEAPEST))), TASK.trace_rules
    wrong = {rules.print(puzzle, rules.corrupt(puzzle, steps, 1, Rng(str(seed)))) for seed in range(30)}
    assert any("cost: 7" not in line for line in wrong)
    for line in wrong:
        assert not rc.check_trace(row, row["trace"].replace(rules.print(puzzle, steps[1]), line)).sound


def test_a_given_plan_sets_the_cost_to_match():
    row = rc.from_pddl(DOMAIN, PROBLEM, SHORTEST)
    assert row["prompt"].startswith("Find a plan with a total-cost of at most 12 ")
    dearer = f"{SHORTEST} (serve red cove)"
    assert [rc.score_answer(plan, row) for plan in (CHEAPEST, SHORTEST, dearer)] == [1, 1, 0]
    assert [audit(row["prompt"], plan) for plan in (CHEAPEST, SHORTEST, dearer)] == [True, True, False]


@pytest.mark.parametrize("metric", ["", "(:metric minimize (total-time))"])
def test_without_the_metric_length_counts(metric):
    row = rc.from_pddl(DOMAIN, PROBLEM.replace(METRIC, metric))
    assert row["prompt"].startswith("Find a shortest plan")
    assert (row["answer"], rc.score_answer(CHEAPEST, row)) == (SHORTEST, 0)
    assert audit(row["prompt"], SHORTEST)


def test_of_free_plans_a_shortest_is_found():
    free = "(= (toll ash bay) 0) (= (toll bay cove) 0) (= (toll cove ash) 0) (= (toll ash cove) 0)"
    row = rc.from_pddl(DOMAIN.replace("cost) 2", "cost) 0"), PROBLEM.replace(TOLLS, free))
    assert (row["answer"], rc.score_answer(CHEAPEST, row)) == (SHORTEST, 1)


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("(ride red ash dale)", r"costs \(toll ash dale\), which has no value"),
        ("(serve tug cove)", r"tug is not of type \(either van bike\)"),
    ],
)
def test_impossible_actions(plan, message):
    with pytest.raises(rc.InputError, match=message):
        rc.from_pddl(DOMAIN, PROBLEM, plan)
    row = rc.from_pddl(DOMAIN, PROBLEM)
    assert rc.score_answer(plan, row, partial=True) == 0
    assert not audit(row["prompt"], plan)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (" - number", ""),
        (" (total-cost) - number", ""),
        ("(= (total-cost) 0)", ""),
        ("10)", "10.0)"),
        ("minimize (total-cost)", "MINIMIZE total-cost"),
        ("- (either van bike)", "-(either van bike van)"),
        ("(problem round)", "(problem round-1.5)"),
    ],
)
def test_spelling_changes_nothing(old, new):
    assert rc.from_pddl(DOMAIN.replace(old, new), PROBLEM.replace(old, new)) == rc.from_pddl(DOMAIN, PROBLEM)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("10)", "2.5)", "line 3: expected a whole number from 0 to 1,000,000 as a cost, not '2.5'"),
        ("10)", "1000001)", "whole number"),
        ("cost) 2)", "cost) -2)", "whole number"),
        ("cost) 2)", "cost) (* 2 (toll ?t ?t)))", r"numeric fluents other than action costs \(\*\)"),
        ("cost) 2)", "cost) (total-cost))", "cannot depend on total-cost"),
        ("cost) 2)", "cost) (fee ?t))", "the function 'fee' is not declared"),
        ("cost) 2)", "cost) 2) (increase (total-cost) 1)", "only once"),
        ("(total-cost) 2)", "(toll ?t ?t) 2)", r"numeric fluents other than action costs \(increase\)"),
        ("(:goal (served cove))", "(:goal (< (total-cost) 5))", "numeric fluents"),
        ("(:goal (served cove))", "(:goal (= (total-cost) 5))", "numeric fluents"),
        ("(total-cost) 0", "(total-cost) 5", "must start at 0"),
        ("(toll ash bay)", "(toll ash cove)", r"\(toll ash cove\) has two values"),
        ("(toll ash bay)", "(toll red bay)", "argument 1 of toll must be of type town, but red is of type bike"),
        ("minimize", "maximize", "metrics other than"),
        ("- number", "- town", r"any type but number \(town\)"),
        (TOLLS, "", "no plan reaches the goal.*cost no value"),
        ("red - bike", "red - (either van bike)", "red needs one type"),
        ("(either van bike)", "(either van lorry)", "the type lorry is not declared"),
        ("(at tug cove)", "(at bay cove)", r"must be of type \(either van bike barge\), but bay is of type town"),
    ],
)
def test_a_fault_is_named(old, new, message):
    with pytest.raises(rc.InputError, match=message):
        rc.from_pddl(DOMAIN.replace(old, new), PROBLEM.replace(old, new))


def test_the_search_is_bounded(monkeypatch):
    monkeypatch.setattr(search, "MAX_STATES", 3)
    with pytest.raises(rc.InputError, match="too large to search"):
        rc.from_pddl(DOMAIN, PROBLEM)


@pytest.mark.parametrize("seed", range(3))
def test_fast_downward_finds_the_same_cost(seed):
    rng, towns = Rng(str(seed)), ["ash", "bay", "cove", "dale"]
    tolls = " ".join(f"(= (toll {a} {b}) {rng.below(9)})" for a in towns for b in towns if a != b)
    problem = PROBLEM.replace(TOLLS, tolls).replace("(served cove)", "(and (served bay) (served cove) (served dale))")
    row = rc.from_pddl(DOMAIN, problem)
    assert audit(row["prompt"], row["answer"])


@given(st.data())
def test_a_damaged_file_gives_a_sound_row_or_an_input_error(data):
    texts = [text.replace("(", " ( ").replace(")", " ) ").split(" ") for text in (DOMAIN, PROBLEM)]
    words = data.draw(st.sampled_from(texts))
    place = data.draw(st.sampled_from([place for place, word in enumerate(words) if word.strip("()\n")]))
    words[place] = data.draw(st.sampled_from(["", "()", "(())", "-", "=", "0", "either", "total-cost", "object"]))
    with suppress(rc.InputError):
        row = rc.from_pddl(*map(" ".join, texts))
        assert rc.check_trace(row, row["trace"]).sound


@pytest.mark.parametrize(("name", "answer"), [("costs", "(light)"), ("either", "(light t)")])
def test_reported_files(shared_data, name, answer):
    folder = shared_data.parent / "faults" / "problems"
    row = rc.from_pddl(*[(folder / f"{name}-{part}.pddl").read_text() for part in ("domain", "problem")])
    assert row["answer"] == answer
    assert audit(row["prompt"], answer)
