"""The search that works back from a goal, and the checks of its lines."""

import pytest

import reasoning_core as rc

DOMAIN = """
(define (domain roads) (:predicates (at ?a) (road ?a ?b)) (:functions (toll ?a ?b) (total-cost))
  (:action go :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b))
    :effect (and (at ?b) (not (at ?a)) (increase (total-cost) (toll ?a ?b)))))
"""
TOLLS = {"a b": 3, "b c": 4, "a c": 10, "c d": 1, "d c": 1}


def trip(tolls=TOLLS, goal="c", plan=None):
    towns = " ".join(sorted({town for road in tolls for town in road.split()}))
    roads = " ".join(f"(road {road}) (= (toll {road}) {toll})" for road, toll in tolls.items())
    problem = f"(:objects {towns}) (:init (at a) {roads}) (:goal (at {goal})) (:metric minimize (total-cost))"
    return rc.from_pddl(DOMAIN, f"(define (problem trip) (:domain roads) {problem})", plan)


LINES = [
    "Round 1 could give: F1 = (at b), F2 = (at c), F3 = (not (at a)).",
    "Round 2 could give: F4 = (at d).",
    "Work back from the goal, #0.",
    "Goal #0 lacks F2. Last action: A1 = (go a c) from #1 ~0; A2 = (go b c) from #2 ~1; A3 = (go d c) from #3 ~2.",
    "Goal #3 lacks F4. Dead end: it only repeats #0.",
    "Goal #2 lacks F1. Last action: A4 = (go a b) from #4 ~0.",
    "Goal #4 holds at the start, which gives a plan of cost 7.",
]


def test_the_search_passes_over_a_dead_end_and_a_dear_plan():
    row = trip()
    trace = rc.search_trace(row)
    assert trace.split("\n")[: len(LINES)] == LINES
    assert rc.check_trace(row, trace).sound


@pytest.mark.parametrize(
    ("position", "line", "reason"),
    [
        (0, "Round 1 could give: F1 = (at b), F2 = (at c), F3 = (at d), F4 = (not (at a)).", "not new in that round"),
        (0, "Round 1 could give: F1 = (at b), F2 = (not (at a)).", "also gives"),
        (1, "Round 2 could give: F1 = (at d).", "F1 names another fact"),
        (3, "Goal #0 lacks F1. Last action: A1 = (go a c) from #1 ~0.", "does not lack"),
        (3, "Goal #0 lacks F9. Last action: A1 = (go a c) from #1 ~0.", "no round has named F9"),
        (5, "Goal #2 lacks F1. Last action: A4 from #4 ~0.", "no line has named A4"),
        (5, "Goal #2 lacks F1. Last action: A1 from #4 ~0.", "(go a c) gives no part"),
        (5, "Goal #2 lacks F1. Last action: A1 = (go a b) from #4 ~0.", "A1 names another action"),
        (2, "Work back from goal A, #0.", "no goal of that name"),
        (3, "Goal #0 lacks F2. Last action: A1 = (go a b) from #1 ~0.", "gives no part"),
        (3, "Goal #0 lacks F2. Last action: A1 = (go b a) from #1 ~0.", "never possible"),
        (3, "Goal #0 lacks F2. Last action: A1 = (go b c) from #1 ~0.", "estimate of #1 is 1"),
        (3, "Goal #0 lacks F2. Dead end: no action fits.", "could still come last"),
        (4, "Goal #2 lacks F1. Dead end: it only repeats #1.", "could still come last"),
        (4, "Goal #3 lacks F4. Dead end: it only repeats #0, #2.", "no action leads back to #2"),
        (4, "Goal #9 lacks F4. Dead end: no action fits.", "no line has listed #9"),
        (5, LINES[4], "explored already"),
        (6, "Goal #4 holds at the start, which gives a plan of cost 2.", "cost is 7"),
        (4, "Goal #2 holds at the start, which gives a plan of cost 4.", "also lacks"),
    ],
)
def test_a_false_line_is_refused(position, line, reason):
    report = rc.check_trace(trip(), "\n".join([*LINES[:position], line]))
    assert report.first_error == position
    assert reason in report.steps[position].reason


def test_a_problem_with_too_many_actions_has_no_search():
    towns = ["a", *[f"t{number}" for number in range(46)]]
    row = trip({f"{a} {b}": 1 for a in towns for b in towns if a != b}, "t1", plan="(go a t1)")
    assert rc.search_trace(row) is None
    assert rc.check_trace(row, "Work back from the goal, #0.").steps[0].verdict == "unchecked"


@pytest.mark.parametrize("variant", ["english", "pddl", "nearer_goal"])
def test_generated_searches_are_sound(variant):
    rows = [rc.generate("planning", index=index, variant=variant, trace_style="search") for index in range(6)]
    assert {rc.check_trace(row, row["trace"]).sound for row in rows if row["trace"]} == {True}
