"""Sentences that small problems confirm, call false and leave alone."""

import json

import pytest

import reasoning_core as rc


def row(task, answer, **problem):
    return {"task": task, "answer": answer, "instance": json.dumps(problem)}


def graph(names, **more):
    """A triangle with a tail of two."""
    return {"names": names, "edges": [[0, 1], [1, 2], [2, 0], [2, 3], [3, 4]], "style": "edges", **more}


LETTERS, NUMBERS = list("ABCDE"), ["11", "12", "13", "14", "15"]
NODES = [
    {"name": "A", "states": ["no", "yes"], "numbers": ["0.7", "0.3"]},
    {"name": "B", "states": ["no", "yes"], "parents": [0], "numbers": ["0.9", "0.1", "0.2", "0.8"]},
]
DOMAIN = {
    "name": "yard",
    "types": {"cat": "object"},
    "constants": {},
    "predicates": {"busy": ["cat"], "warm": ["cat"]},
    "schemas": [
        {
            "name": "pass",
            "parameters": {"?x": "cat", "?y": "cat"},
            "precondition": {"true": ["busy ?x"]},
            "effect": {"true": ["busy ?y"], "false": ["busy ?x"]},
        }
    ],
}
PLAN = {"domain": DOMAIN, "objects": {"cat1": "cat", "cat2": "cat"}, "init": ["busy cat1"], "goal": {}}
BOOKS = {
    "name": "books",
    "style": "CSV",
    "columns": [
        {"name": "title", "kind": "text", "cells": ["Tide: Part 1", "Dawn"]},
        {"name": "pages", "kind": "integer", "cells": ["476", "20"]},
    ],
}
RULES = ["Bob is red.", "Ann is not big.", "If something is red then it is big.", "If something is big then it is shy."]
PREMISES = ["Rita is a poet.", "Everyone who is a poet is lucky.", "Jin is not lucky."]
PROGRAM = "x = 3\nys = [1]\nfor i in range(2):\n    x = x * 2 + i\n    ys.append(x)\nif x > 50:\n    x = 0\nprint(x)"

# Each row, with sentences that are true, false and left alone.
CASES = {
    "paths": (
        row("graph_pathfinding", "A -> C -> D", graph=graph(LETTERS, weights=[1, 1, 5, 2, 3]), start=0, goal=4),
        ["A is adjacent to B and C.", "The path A → B → C → D has length 4.", "dist(C) = 5", "C's neighbours are D."],
        ["A is adjacent to B and D.", "The path A → B → D is shorter.", "A → B → C (cost 3)", "dist(B) = 4"],
        ["Is A adjacent to D?", "We visit A → B → D in that order.", "There is no path A → D → E."],
    ),
    "layers": (
        row("graph_pathfinding", "11 -> 13", graph=graph(NUMBERS), start=0, goal=4),
        ["Distance 1: 12, 13", "There is no edge between 11 and 14."],
        ["Distance 1: 12, 14", "There is no edge between 11 and 12.", "12 is not adjacent to 13."],
        ["11 - 13 = 1", "14 = 1 + 1"],
    ),
    "degrees": (
        row("graph_node_centrality", "13", graph=graph(NUMBERS), measure="degree"),
        ["Node 13 has degree 3.", "| 13 | 11, 12, 14 | 3 |", "- 14: 13, 15 (2)", "deg(15) = 1"],
        ["Node 13 has degree 4.", "| 13 | 11, 12 | 2 |", "- 14: 3", "The degree of 15 is 2."],
        ["| 2 | 11, 12, 14 | 3 |", "13 has degree 2 or more."],
    ),
    "cycles": (
        row("graph_cycle_detection", "A, B, C", **graph(LETTERS, directed=True)),
        ["We find the cycle A → B → C → A.", "D is not on any cycle.", "C points to A and D."],
        ["We find the cycle A → B → D → A.", "So D lies on a cycle.", "A points to C."],
        ["D has no outgoing edges."],
    ),
    "systems": (
        row("equation_system", "2", equations=["x + y = 5", "x - y = -1"], asked="x"),
        ["Adding them gives 2x = 4.", "So y = 3.", "2 * E1: 2x + 2y = 10", "x*y = 6"],
        ["Adding them gives 2x = 6.", "So y = -3."],
        ["Suppose x = 1.", "2x + 2y = 10 (3)", "Let t = x + y."],
    ),
    "free systems": (
        row("equation_system", "undetermined", equations=["x + y = 5", "2*x + 2*y = 10"], asked="x"),
        ["So x = 5 - y."],
        ["So x = 4 - y."],
        ["Take x = 1."],
    ),
    "systems with no solution": (
        row("equation_system", "none", equations=["x + y = 5", "x + y = 6"], asked="x"),
        [],
        [],
        ["So x + y = 7.", "Subtracting gives 0 = 1."],
    ),
    "expansions": (
        row("symbolic_arithmetics", "2*x + 6", expression="2*(x + 3)"),
        ["2(x + 3) = 2x + 6"],
        ["2(x + 3) = 2x + 3", "3x + 4x = 9x"],
        ["At x = 0 both agree.", "Check at x = 2."],
    ),
    "sequences": (
        row("sequential_induction", "2*a(n-1)", terms=[1, 2, 4, 8], first=0, order=1, limit=4),
        ["a(3) - a(2) = 4"],
        ["a(3) - a(2) = 5"],
        ["That rule gives a(3) = 7."],
    ),
    "probabilities": (
        row(
            "bayesian_association",
            "no: 0.226, yes: 0.774",
            nodes=NODES,
            query=0,
            observed=[[1, 1]],
            forced=[],
            prior="no: 0.7, yes: 0.3",
        ),
        ["P(B=yes) = 0.31", "So P(A=yes | B=yes) ≈ 0.774.", "P(A=yes, B=yes) = 0.24", "P(A=yes) = 0.774"],
        ["P(B=yes) = 0.35", "P(B=yes | A=no) = 0.2", "P(A=yes | B=yes) = 0.7 * 0.8 = 0.56"],
        ["0.5 * P(B=yes) = 0.155", "P(evidence) = 0.31", "P(B=yes) = 0.80"],
    ),
    "rules": (
        row("rule_deduction", "True", sentences=RULES, statement="Bob is shy."),
        ["Bob is red, so Bob is big.", "Bob is shy."],
        ["Bob is red, so Ann is shy.", "Therefore Bob is not big.", "Ann is red (given).", "Bob is red → Ann is big"],
        ["Ann is shy.", "So we need Ann is big.", "So Ann is not shy.", "Ann is big → Ann is shy"],
    ),
    "premises": (
        row("logic_nli", "entailment", premises=PREMISES, hypothesis="Rita is lucky."),
        ["By P2, Rita is lucky.", "So Jin is not a poet (P2, P3)."],
        ["So Rita is not lucky.", "Jin is not lucky, hence Jin is a poet by P2."],
        ["Hypothesis: Rita is not lucky.", "Suppose not. So Jin is a poet.", "So Rita is famous."],
    ),
    "plans": (
        row("planning", "(pass cat1 cat2)", problem=PLAN, style="pddl"),
        [
            "`(pass cat1 cat2)` is applicable initially.",
            "pass(cat1, cat2) makes cat2 busy.",
            "Initially, cat1 is busy.",
        ],
        [
            "(pass cat2 cat1) is applicable in the initial state.",
            "(pass cat1 cat2) adds (busy cat2) and deletes (warm cat1).",
            "pass(cat1, cat2) makes cat1 busy.",
            "Initially, (busy cat2).",
        ],
        ["(pass cat2 cat1) is applicable.", "(pass cat1 cat2) needs (warm cat2)."],
    ),
    "programs": (
        row("code_execution", "13", text=PROGRAM),
        ["i = 0: x = 3 * 2 + 0 = 6", "Then x becomes 13.", "ys = [1, 6]"],
        ["i = 1: x = 14", "ys = [1, 7]", "x = 6 * 2 + 0 = 12"],
        ["`x = 0` is skipped.", "x = 0", "13 > 50, so we skip it.", "i + x = 7", "x = 6 * 2"],
    ),
    "sets": (
        row("set_intersection", "2", kind="numbers", sets=[["101", "102"], ["102", "103"]]),
        ["102 is in both.", "So 101 is not in B.", "103 ∈ B"],
        ["101 is in both sets.", "- 102: not in B", "Also, 103 is in A."],
        ["Entries 1-2 = 1"],
    ),
    "counts": (
        row("count_elements", "3", kind="numbers", items=["7", "8", "7", "9", "8", "8", "7"], target="7"),
        ["Entries 1-5: 2", "6-7: 8, 7 → 1 (total 3)", "Entries 6-7: 3"],
        ["Entries 1-5: 4 matches", "6-7: 8, 7 → 2"],
        ["Entries 1-5: 7, 8, 7, 9, 8"],
    ),
    "rounding": (
        row("arithmetics", "-3", expression="round(-2.5)"),
        ["round(-2.5) = -3", "round((1/3) * 2, 2) = 0.67"],
        ["round(-2.5) = -2"],
        ["round(x) = 2"],
    ),
    "grammars": (
        row("parsability", "unambiguous", grammar="S -> a S b | T\nT -> c | ε", tokens="a c b"),
        ["We use S → a S b.", "S derives a a T b b.", "By S → ε, we are done."],
        ["We use S → b S a.", "S derives a c b b."],
        ["There is no rule S → b.", "Goal: S ⇒ a b b", "Using S → a S, and so on."],
    ),
    "tables": (
        row("table_qa", "476", tables=[BOOKS], query={"select": []}),
        ["Tide: Part 1 has 476 pages.", "- Dawn: pages = 20 > 10"],
        ["Dawn (pages 21) is kept."],
        ["Dawn: pages = 20 + 1", "Dawn has 3 copies."],
    ),
    "versions": (
        row("diff_prediction", "1", name="f", old=["a", "b"], new=["c", "a", "b"], sum_only=True),
        ["Old lines 1-2 match new lines 2-3."],
        ["Old line 1 = new line 1."],
        ["Old line 1 ↔ new line 1"],
    ),
}


def verdict(sentence, row):
    claims = rc.check_claims(sentence, row).claims
    return all(claim.holds for claim in claims) if claims else None


@pytest.mark.parametrize("case", CASES)
def test_a_problem_decides_what_is_sure_and_no_more(case):
    row, true, false, left_alone = CASES[case]
    expected = dict.fromkeys(true, True) | dict.fromkeys(false, False) | dict.fromkeys(left_alone)
    assert {sentence: verdict(sentence, row) for sentence in expected} == expected


def test_a_true_probability_that_is_no_table_is_a_leap():
    steps = rc.check_trace(CASES["probabilities"][0], "P(B=yes) = 0.31\nP(A=yes) = 0.774\nP(B=yes) = 0.35").steps
    assert [(step.skips, step.is_false) for step in steps] == [(True, False), (True, False), (False, True)]
