from decimal import Decimal
from fractions import Fraction
from itertools import product
from math import prod

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import reasoning_core as rc
from reasoning_core.core.rng import Rng
from reasoning_core.generation import Source
from reasoning_core.grading import grader_of
from reasoning_core.probes.causal import INTERVENTION
from reasoning_core.registry import get_task
from reasoning_core.tasks.causal.elimination import Plan
from reasoning_core.tasks.causal.networks import Node, table
from reasoning_core.tasks.causal.questions import Question, World, world_of

TASKS = ["bayesian_association", "bayesian_intervention", "bayesian_counterfactual"]
CONFOUNDED = """
variable Z { type discrete [2] { no, yes }; }
variable X { type discrete [2] { no, yes }; }
variable Y { type discrete [2] { no, yes }; }
probability (Z) { table 0.6, 0.4; }
probability (X | Z) { (no) 0.9, 0.1; (yes) 0.2, 0.8; }
probability (Y | X, Z) { (no, no) 0.9, 0.1; (no, yes) 0.5, 0.5; (yes, no) 0.7, 0.3; (yes, yes) 0.1, 0.9; }
"""
SEEN = rc.from_bif(CONFOUNDED, "Y", observed={"X": "yes"})
DONE = rc.from_bif(CONFOUNDED, "Y", do={"X": "yes"})
# Multiplies before it sums, names its own factors and keeps three or four digits.
BY_HAND = """\
g(Z) = P(X=yes | Z) * P(Z)
g(Z=yes) = 0.4 × 0.8 = 0.32
g(Z = no) = 0.1*0.6 = 0.06
h(Y) = sum over Z of P(Y | Z, X) * g(Z)
h(Y=no) = 0.32*0.1 + 0.06*0.7 = 0.032 + 0.042 = 0.074
h(Y=yes) = 0.3*0.06 + 0.9*0.32 = 0.306
Z = 0.074 + 0.306 = 0.38
P(Y=no | given) = 0.074 / 0.38 = 0.1947
P(Y=yes | given) = 0.306 / 0.38 ≈ 0.805
Answer: no: 0.195, yes: 0.805"""


def decimals(text):
    return tuple(map(Decimal, text.split()))


def question_of(row):
    return msgspec.json.decode(row["instance"], type=Question)


def by_enumeration(world):
    sizes, weights = world.graph.sizes, [0] * world.graph.sizes[world.query]
    fixed = world.observed | world.forced
    for case in product(*[[fixed[node]] if node in fixed else range(size) for node, size in enumerate(sizes)]):
        entries = []
        for node, parents in enumerate(world.graph.parents):
            index = 0
            for variable in (*parents, node):
                index = index * sizes[variable] + case[variable]
            entries.append(1 if node in world.forced else Fraction(world.tables[node][index]))
        weights[case[world.query]] += prod(entries)
    return [weight / sum(weights) for weight in weights]


def test_seeing_differs_from_doing():
    assert (SEEN["task"], SEEN["answer"]) == ("bayesian_association", "no: 0.195, yes: 0.805")
    assert (DONE["task"], DONE["answer"]) == ("bayesian_intervention", "no: 0.460, yes: 0.540")


@pytest.mark.parametrize(
    ("kind", "numbers", "expected"),
    [
        ("noisy-OR", "0.9 0.1 0.4 0.6", "0.9 0.1 0.36 0.64"),
        ("noisy-AND", "0.1 0.9 0.6 0.4", "0.64 0.36 0.1 0.9"),
        ("noisy-MAX", "0.8 0.1 0.1 0.2 0.5 0.3", "0.8 0.1 0.1 0.16 0.47 0.37"),
    ],
)
def test_noisy_gates(kind, numbers, expected):
    node = Node("C", tuple("abc"[: len(numbers.split()) // 2]), (0,), kind, decimals(numbers), (1,))
    assert tuple(table(node, [2])) == decimals(expected)


def test_a_counterfactual_keeps_the_noise_of_the_observed_case():
    bit = ("0", "1")
    nodes = [
        Node("U1", bit, numbers=decimals("0.5 0.5")),
        Node("U2", bit, numbers=decimals("0.7 0.3")),
        Node("X", bit, (0,), "equation", triggers=(0,)),
        Node("Y", bit, (2, 1), "equation", triggers=(0, 0), operators=("add",)),
    ]
    world = World(nodes, 3, observed=((2, 0), (3, 1)), forced=((2, 1),), counterfactual=True)
    plan = Plan(world.graph, world.query, world.observed, world.forced, world.stages)
    assert [bool(weight) for weight in plan.weights(world.tables)] == [True, False]


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("index", range(12))
def test_answers_equal_the_rounded_sum_over_all_cases(task, index):
    row = rc.generate(task, level=0.4, index=index)
    stated = [Fraction(part.split(": ")[1]) for part in row["answer"].split(", ")]
    exact = by_enumeration(world_of(question_of(row)))
    assert all(abs(value - truth) <= Fraction(4, 10_000) for value, truth in zip(stated, exact, strict=True))


@pytest.mark.parametrize("task", TASKS)
def test_each_observation_moves_the_answer_by_the_margin(task):
    for index in range(15):
        world = world_of(question_of(rc.generate(task, level=4, index=index)))
        answers = []
        for dropped in [None, *world.observed]:
            observed = {node: state for node, state in world.observed.items() if node != dropped}
            weights = Plan(world.graph, world.query, observed, world.forced).weights(world.tables)
            answers.append([weight / sum(weights) for weight in weights])
        for other in answers[1:]:
            assert max(abs(one - two) for one, two in zip(answers[0], other, strict=True)) >= Decimal("0.05")


@pytest.mark.parametrize("task", ["bayesian_association", "bayesian_intervention.unobserved"])
def test_something_given_lies_far_from_the_query(task):
    for index in range(10):
        world = world_of(question_of(rc.generate(task, level=5, index=index)))
        needed = Plan(world.graph, world.query, world.observed, world.forced).tables
        families = [set(world.family(node)) for node in needed]
        near = {world.query}
        for _ in range(3):
            near = near.union(*[family for family in families if family & near])
        assert not near.issuperset(world.observed | world.forced)


@pytest.mark.parametrize("task", TASKS[1:])
def test_a_cut_slips_in_its_state_or_its_table(task):
    faults = set()
    for index in range(12):
        row = rc.generate(task, index=index)
        solved, lines = Source(get_task(task), 0).solve(index), row["trace"].split("\n")
        place = next(place for place, step in enumerate(solved.steps) if step.rule == "cut")
        slip = get_task(task).trace_rules.corrupt(solved.problem, solved.steps, place, Rng(row["id"]))
        report = rc.check_trace(row, "\n".join([*lines[:place], slip.printed(solved.problem)]))
        assert (report.first_error, report.steps[place].skips) == (place, False)
        faults.add("table stays" in report.steps[place].reason)
    assert faults == {True, False}


@pytest.mark.parametrize(
    "reply",
    [
        "yes: 0.805, no: 0.195",
        '{"no": 0.19474, "yes": 0.80526}',
        "[0.195, 0.805]",
        "P(Y | X=yes) = [0.195, 0.805]",
        "P(Y=no | X=yes) = 0.195\r\nP(Y=yes | X=yes) ≈ 0.805",
        "- No: 19.5%\n- Yes: 80.5%",
        "**no**: 37/190; **yes**: 153/190",
        r"\boxed{\text{no}: 0.195,\ \text{yes}: 0.805}",
    ],
)
def test_spellings_of_the_right_answer(reply):
    assert rc.score_answer(reply, SEEN) == 1


@pytest.mark.parametrize(
    "reply",
    [
        "no: 0.805, yes: 0.195",
        "yes: 0.805",
        "no: 0.195, no: 0.805",
        "no: 0.195, 0.805",
        "no: -0.195, yes: 1.195",
        "no: 0.195, yes: 0.9",
        "no: 0.39, yes: 1.61",
        "no: 0.195 or 0.3, yes: 0.805",
        "0.5, 0.5",
        "0, 0",
        question_of(SEEN).prior,
    ],
)
def test_replies_that_earn_nothing(reply):
    assert rc.score_answer(reply, SEEN, partial=True) == 0


def test_partial_credit_falls_with_distance():
    near, far = (rc.score_answer(reply, SEEN, partial=True) for reply in ("0.2, 0.8", "0.205, 0.795"))
    assert 0 < far < near < 1
    assert rc.score_answer("0.2, 0.8", SEEN) == 0


def test_rough_numbers_for_far_tables_earn_little():
    probe, earned = INTERVENTION.weak_solvers["links beyond four edges taken as 0.9"], []
    for index in range(100):
        row = rc.generate("bayesian_intervention.unobserved", level=5, index=index)
        if guess := probe(grader_of(row).problem):
            earned.append(rc.score_answer(guess, row, partial=True))
    assert sum(earned) < 0.35 * len(earned)


def test_another_route_is_sound():
    assert rc.check_trace(SEEN, BY_HAND).sound


@pytest.mark.parametrize(
    ("old", "new", "line", "skips"),
    [
        ("P(X=yes | Z) * P(Z)", "P(X=no | Z) * P(Z)", 0, False),
        ("P(X=yes | Z) * P(Z)", "P(Z) * P(Z)", 0, False),
        ("0.4 × 0.8 = 0.32", "0.32", 1, True),
        ("0.4 × 0.8 = 0.32", "0.5 × 0.64 = 0.32", 1, True),
        ("0.4 × 0.8 = 0.32", "0.4 × 0.8 = 0.3", 1, False),
        ("P(Y | Z, X) * g(Z)", "P(Y | Z, X) * P(Z)", 3, False),
        ("0.032 + 0.042", "0.032 + 0.052", 4, False),
        ("0.074 / 0.38 = 0.1947", "0.306 / 0.38 = 0.805", 7, False),
    ],
)
def test_faults_are_found_at_their_line(old, new, line, skips):
    report = rc.check_trace(SEEN, BY_HAND.replace(old, new))
    assert (report.first_error, report.steps[line].skips) == (line, skips)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(("old", "new"), [("\n", ".\n"), (" = ", "="), (" ≈ ", "≈"), (" | ", "|"), (", ", ",")])
def test_spacing_and_full_stops_do_not_matter(task, old, new):
    row = rc.generate(task, level=2)
    assert rc.check_trace(row, row["trace"].replace(old, new)).sound


def test_a_factor_may_be_called_p():
    assert rc.check_trace(SEEN, BY_HAND.replace("g(", "p(")).sound


def test_an_intervention_cannot_be_worked_as_an_observation():
    report = rc.check_trace(DONE, BY_HAND)
    assert report.first_error == 0
    assert "removes the table of X" in report.steps[0].reason


@given(st.data())
def test_mangled_traces_never_raise(data):
    row = rc.generate(data.draw(st.sampled_from(TASKS)), level=1, index=data.draw(st.integers(0, 5)))
    text = row["trace"]
    for _ in range(8):
        place = data.draw(st.integers(0, len(text)))
        piece = data.draw(st.sampled_from(["", *"()|,=*+-/'0 .", "e99999", "e-99999", "f1()", "P()"]))
        text = text[:place] + piece + text[place + data.draw(st.integers(0, 4)) :]
    assert len(rc.check_trace(row, text).steps) > 0
