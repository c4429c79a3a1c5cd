"""Later lines may use a true leap. It earns nothing, and the trace is not sound."""

import json

import pytest

import reasoning_core as rc


def row(task, answer, **problem):
    return {"task": task, "answer": answer, "instance": json.dumps(problem)}


def verdicts(row, lines):
    return ["leap" if step.skips else step.verdict for step in rc.check_trace(row, "\n".join(lines)).steps]


def work(row, lines):
    *thinking, answer = lines
    return rc.reward("\n".join(["<think>", *thinking, "</think>", answer]), row, process=1)


GRAPH = {"names": list("ABCDE"), "edges": [[0, 1], [1, 2], [2, 0], [2, 3], [3, 4]], "style": "edges"}
SUM = row("arithmetics", "15", expression="3 * 4 + 1 + 2")
SQUARE = row("symbolic_arithmetics", "2*x^2 + 4*x + 3", expression="2*(x + 1)^2 + 1")
SYSTEM = row("equation_system", "2", equations=["x + y = 3", "x - y = 1"], asked="x")
OPEN_SYSTEM = row("equation_system", "undetermined", equations=["x + y = 3"], asked="x")
ROUTE = row("graph_pathfinding", "A -> C -> D -> E", graph=GRAPH, start=0, goal=4)
CASES = {
    "two operations": (SUM, ["3 * 4 + 1 = 13", "13 + 2 = 15", "Answer: 15"]),
    "a chain in prose": (SUM, ["The start comes to 3 * 4 + 1 = 12 + 1 = 13.", "13 + 2 = 15", "Answer: 15"]),
    "an expansion": (
        SQUARE,
        [
            "Expanding the bracket, 2*(x + 1)^2 = 2*x^2 + 4*x + 2.",
            "(2*x^2 + 4*x + 2) + 1 = 2*x^2 + 4*x + 3",
            "Answer: 2*x^2 + 4*x + 3",
        ],
    ),
    "an equation": (SYSTEM, ["1. Adding them gives 2x = 4.", "2. Solve: x = 2 (from 1)", "Answer: 2"]),
    "a distance": (ROUTE, ["The distance to D is 2.", "Visit D at 2: reach E at 3", "Answer: A -> C -> D -> E"]),
    "degrees": (
        row("graph_node_centrality", "C", graph=GRAPH, measure="degree"),
        ["deg(A) = 2, deg(B) = 2, deg(C) = 3, deg(D) = 2, deg(E) = 1", "Answer: C"],
    ),
    "cycles": (
        row("graph_cycle_detection", "A, B, C", **GRAPH),
        ["A, B and C lie on a cycle. D and E are not on any cycle.", "Answer: A, B, C"],
    ),
}


@pytest.mark.parametrize(("problem", "lines"), CASES.values(), ids=CASES)
def test_the_next_line_is_valid_because_of_a_leap(problem, lines):
    assert verdicts(problem, lines)[:2] == ["leap", "valid"]
    assert verdicts(problem, ["Let me think.", *lines[1:]])[1] == "leap"
    assert not rc.check_trace(problem, "\n".join(lines)).sound
    assert work(problem, lines) < 0.9


@pytest.mark.parametrize(
    "task",
    [
        *("arithmetics", "symbolic_arithmetics", "equation_system", "rule_deduction", "logic_nli", "word_problem"),
        *("bayesian_association", "bayesian_intervention", "bayesian_counterfactual", "graph_pathfinding"),
        *("calendar_arithmetic", "counting", "number_theory", "probability"),
    ],
)
def test_a_gap_in_a_proof_leaves_later_lines_valid(task):
    for seed in range(8):
        problem = rc.generate(task, level=2, seed=seed)
        lines = problem["trace"].split("\n")
        for gap in range(len(lines) - 2):
            kept = [*lines[:gap], "Hmm, let me see", *lines[gap + 1 :]]
            found = verdicts(problem, kept)
            if "leap" not in found[:-1]:
                continue
            leap = found.index("leap")
            without = verdicts(problem, [*kept[:leap], "Hmm, let me see", *kept[leap + 1 :]])
            if ("valid", "leap") in zip(found[leap:], without[leap:], strict=True):
                assert not rc.check_trace(problem, "\n".join(kept)).sound
                assert work(problem, kept) < work(problem, [*lines[:-1], "Hmm, let me see", lines[-1]]) <= 0.9
                return
    pytest.fail("no line was valid because of a leap")


def test_restating_a_leap_earns_nothing():
    problem = next(each for seed in range(20) if (each := rc.generate("logic_nli", seed=seed))["answer"] != "neutral")
    *_, last, answer = problem["trace"].split("\n")
    sentence = last.split(". ", 1)[1].rpartition(" (from")[0]
    lines = [f"1. {sentence}", f"2. {sentence} (from 1)", f"3. {sentence} (from 2)", answer]
    assert verdicts(problem, lines) == ["leap", "valid", "valid", "valid"]
    assert work(problem, lines) == work(problem, ["Hmm.", answer])


def test_a_leap_that_is_then_worked_out_costs_no_more_than_a_remark():
    steps = ["3 * 4 = 12", "12 + 1 = 13", "13 + 2 = 15", "Answer: 15"]
    assert work(SUM, ["3 * 4 + 1 = 13", *steps]) == work(SUM, ["Hmm.", *steps]) == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("problem", "lines"),
    [
        (OPEN_SYSTEM, ["1. x = 1", "2. Substitute x: y = 2 (from 1, E1)"]),
        (OPEN_SYSTEM, ["1. Put x = 1. Then x + 1 = 2.", "2. Solve: x = 1 (from 1)"]),
        (SUM, ["It is well known that 6 + 7 = 13.", "13 + 2 = 15"]),
        (ROUTE, ["dist(B) = 2", "Visit B at 1: reach C at 2"]),
    ],
)
def test_what_is_not_known_of_the_problem_is_not_granted(problem, lines):
    assert verdicts(problem, lines) == ["leap", "leap"]


@pytest.mark.parametrize(
    ("text", "first_error"),
    [
        ("If x were 1, we go on. So y = 2.", None),
        ("If x = 1, the first holds.\nSo y = 2.\nThen x - y = -1.", None),
        ("If x = 1:\n- y = 2\n- x - y = -1", None),
        ("In the case where x is 1, we go on. So y = 2.", None),
        ("If x = 1, the first holds.\nAdding them gives 2x = 5.", 1),
        ("If x = 1:\n- y = 2\nBy elimination:\n- 2x = 5", 3),
        ("If x = 1, the first holds. So 2 + 2 = 5.", 0),
    ],
)
def test_a_condition_outlasts_its_sentence(text, first_error):
    assert rc.check_claims(text, SYSTEM).first_error == first_error


def test_a_condition_covers_statements_about_the_problem_too():
    assert rc.check_claims("If we add an edge from A to D, things change. So dist(D) = 9.", ROUTE).first_error is None
    assert rc.check_claims("We look at C. So dist(D) = 9.", ROUTE).first_error == 0
