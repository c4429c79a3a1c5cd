"""Backward chaining as a trace, and the checks of its lines."""

import random
from itertools import pairwise

import pytest

import reasoning_core as rc

CONTEXT = "Bob is red. Ann is shy. Shy things are big. Red things are calm. Calm things are not big."
LINES = [
    "To show that Bob is big, try: Shy things are big. It needs that Bob is shy.",
    "Dead end: no sentence states or concludes that Bob is shy.",
    "Shy things are big, but nothing shows that Bob is shy. No other rule helps, so nothing shows that Bob is big.",
    "To show that Bob is not big, try: Calm things are not big. It needs that Bob is calm.",
    "To show that Bob is calm, try: Red things are calm. It needs that Bob is red.",
    "Bob is red. Red things are calm. So Bob is calm.",
    "Bob is calm. Calm things are not big. So Bob is not big.",
    "Answer: False",
]


def test_the_statement_is_tried_before_its_negation():
    assert rc.search_trace(rc.from_rules(CONTEXT, "Bob is big.")).split("\n") == LINES


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("Dead end: no sentence states or concludes that Ann is shy.", "the problem states"),
        ("Dead end: no sentence states or concludes that Bob is big.", "a rule could give"),
        ("To show that Bob is big, try: Shy things are big. It needs that Ann is shy.", "not what the rule needs"),
        ("To show that Bob is big, try: Red things are big. It needs that Bob is red.", "no such rule"),
        (LINES[4], "no attempt needs"),
    ],
)
def test_a_false_line_is_refused(line, reason):
    (step,) = rc.check_trace(rc.from_rules(CONTEXT, "Bob is big."), line).steps
    assert step.verdict == "invalid"
    assert reason in step.reason


@pytest.mark.parametrize("level", [0, 3])
def test_the_search_of_a_fresh_row_is_that_of_its_text(level):
    for index in range(15):
        row = rc.generate("rule_deduction", level, index=index, trace_style="search")
        assert row["trace"] == rc.search_trace(row)


def test_searches_of_theories_with_loops_and_relations_are_sound():
    rng = random.Random(0)
    shapes = ["{A} is {p}.", "{A} {v} {B}."] * 2 + [
        "If something is {p} then it is {q}.",
        "If something is {p} and it is {q} then it {v} {A}.",
        "Everything that {v} a {p} thing is {q}.",
        "If something {v} {A} then {B} is {p}.",
        "If {A} is {p} or {B} is {p}, {A} is {q}.",
    ]

    def sentence(shape):
        (first, second), (p, q) = rng.sample(["Ann", "Bob", "Max"], 2), rng.sample(["red", "big", "shy", "calm"], 2)
        return shape.format(A=first, B=second, p=p, q=q, v=rng.choice(["likes", "sees"]))

    for _ in range(150):
        row = rc.from_rules(" ".join(map(sentence, rng.choices(shapes, k=8))), sentence(shapes[0]))
        trace = rc.search_trace(row)
        assert rc.check_trace(row, trace).sound, (row["prompt"], trace)


def test_a_long_chain_has_no_search():
    names = [f"{a}{b}{c}ple" for a in "bdfgklm" for b in "aeiou" for c in "bdfgklmnrs"]
    rules = " ".join(f"Every {a} is a {b}." for a, b in pairwise(names))
    assert rc.search_trace(rc.from_rules(f"Al is a {names[0]}. {rules}", f"Al is a {names[-1]}.")) is None
