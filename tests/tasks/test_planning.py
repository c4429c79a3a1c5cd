"""Generated planning rows: their plans, how replies are read, and their traces."""

from itertools import product
from statistics import fmean

import msgspec
import pytest

import reasoning_core as rc
from reasoning_core.audit import planning as auditor
from reasoning_core.core.errors import Undecided
from reasoning_core.core.rows import user_row
from reasoning_core.core.task import Solved
from reasoning_core.generation import get_source
from reasoning_core.tasks.planning.domains import shape
from reasoning_core.tasks.planning.english import fact_of, sentence
from reasoning_core.tasks.planning.planning import TASK
from reasoning_core.tasks.planning.puzzle import Puzzle
from reasoning_core.tasks.planning.search import Grounded, Search, shortest_plan
from reasoning_core.tasks.planning.steps import steps_along
from reasoning_core.tasks.planning.strips import Domain, Literals, Problem, Schema, World

# Waking an owl puts the lamp out, and only an owl that is awake can light it again.
OWLS = Problem(
    Domain(
        "forest",
        {"owl": "object"},
        {},
        {"awake": ("owl",), "guards": ("owl", "owl"), "lamp-lit": ()},
        (
            Schema("cheer", {"?x": "owl"}, Literals(("awake ?x",)), Literals(("lamp-lit",))),
            Schema(
                "rouse",
                {"?x": "owl", "?y": "owl"},
                Literals(("lamp-lit",), ("awake ?x", "= ?x ?y")),
                Literals(("awake ?x", "guards ?x ?y"), ("lamp-lit",)),
            ),
        ),
    ),
    {"owl1": "owl", "owl2": "owl"},
    ("lamp-lit",),
    Literals(("awake owl1", "awake owl2"), ("lamp-lit",)),
)
PLAN = ["rouse owl1 owl2", "cheer owl1", "rouse owl2 owl1"]


def owls_row(style):
    puzzle = Puzzle(OWLS, style)
    return user_row(TASK, Solved(puzzle, puzzle.write_plan(PLAN), list(steps_along(OWLS, PLAN))))


def solved(level, count):
    return [get_source("planning", level, 0, "train").solve(index) for index in range(count)]


def test_the_english_prompt_and_trace():
    row = owls_row("english")
    assert row["prompt"].split("\n\n")[1:-1] == [
        "The owls are owl1 and owl2.",
        "An action is possible only when all that it requires is true, and it changes only the facts that it lists.\n"
        "- cheer(x), where x is an owl\n"
        "  Requires: x is awake.\n"
        "  Afterwards: the lamp is lit.\n"
        "- rouse(x, y), where x and y are different owls\n"
        "  Requires: the lamp is lit, x is not awake.\n"
        "  Afterwards: x is awake, x guards y, the lamp is not lit.",
        "At the start: the lamp is lit. Every other fact is false.",
        "Goal: owl1 is awake, owl2 is awake, the lamp is not lit.",
    ]
    assert row["trace"].split("\n") == [
        "rouse(owl1, owl2): now owl1 is awake, owl1 guards owl2, the lamp is not lit. Goals left: owl2 is awake.",
        "cheer(owl1): now the lamp is lit. Goals left: owl2 is awake, the lamp is not lit.",
        "rouse(owl2, owl1): now owl2 is awake, owl2 guards owl1, the lamp is not lit. Goals left: none.",
        "Answer: rouse(owl1, owl2), cheer(owl1), rouse(owl2, owl1)",
    ]
    assert row["depth"] == 3


@pytest.mark.parametrize("atom", ["lamp-lit", "awake owl1", "guards owl1 owl2", "shows owl1 owl2 monk1"])
@pytest.mark.parametrize("value", [True, False])
def test_sentences_read_back(atom, value):
    assert fact_of(sentence(atom, value).split()) == (atom, value)


@pytest.mark.parametrize(
    "reply",
    [
        "(rouse owl1 owl2) (cheer owl1) (rouse owl2 owl1)",
        "(rouse owl2 owl1)(cheer owl2)(rouse owl1 owl2)",
        "rouse(owl1, owl2), cheer(owl1), rouse(owl2,owl1).",
        "rouse (owl1, owl2); cheer (owl1); rouse (owl2, owl1)",
        "rouse owl1 owl2\ncheer owl1\nrouse owl2 owl1",
        "rouse owl1 owl2 -> cheer owl1 → rouse owl2 owl1",
        "1. (ROUSE Owl1 Owl2)\r\n2. (CHEER OWL1)\r\n\r\n3. (Rouse owl2 owl1)",
        "1) rouse(owl1, owl2) 2) cheer(owl1) 3) rouse(owl2, owl1)",
        "**Step 1:** `(rouse owl1 owl2)`\n**Step 2:** `(cheer owl1)`\n**Step 3:** `(rouse owl2 owl1)`",
        "- rouse(owl1, owl2)\n- cheer(owl1)\n- rouse(owl2, owl1)",
        "rouse(owl1, owl2), then cheer(owl1), and then rouse(owl2, owl1)",
        '["(rouse owl1 owl2)", "(cheer owl1)", "(rouse owl2 owl1)"]',
        "((rouse owl1 owl2) (cheer owl1) (rouse owl2 owl1))",
        "; plan length: 3\n(rouse owl1 owl2) ; rouse owl1 owl2\n;(cheer owl2)\n(cheer owl1)\n(rouse owl2 owl1)",
        "(plan\n  (rouse owl1 owl2)\n  (cheer owl1)\n  (rouse owl2 owl1)\n)",
        "(rouse owl1 owl2)\\\n(cheer owl1)\\\n(rouse owl2 owl1)",
        "0.000: (rouse owl1 owl2) [1.000]\n1.000: (cheer owl1) [1.000]\n2.000: (rouse owl2 owl1) [1.000]",
        "step    0: ROUSE OWL1 OWL2\n        1: CHEER OWL1\n        2: ROUSE OWL2 OWL1",
        "rouse owl1 owl2 (1)\ncheer owl1 (1)\nrouse owl2 owl1 (1)",
        "Here is the plan:\n(rouse owl1 owl2)\n(cheer owl1)\n(rouse owl2 owl1)",
        r"\boxed{\text{rouse}(owl1, owl2) \to \text{cheer}(owl1) \to \text{rouse}(owl2, owl1)}",
    ],
)
def test_shortest_plans_are_read_as_models_write_them(reply):
    assert rc.score_answer(reply, owls_row("pddl")) == rc.score_answer(reply, owls_row("english")) == 1


@pytest.mark.parametrize(
    ("reply", "partial", "reason"),
    [
        ("(rouse owl1 owl2) (cheer owl1) (cheer owl1) (rouse owl2 owl1)", 0.75, "wrong"),
        ("(rouse owl1 owl2) (rouse owl2 owl1)", 0, "wrong"),
        ("(rouse owl1 owl2) (cheer owl1) (rouse owl2 owl1) (cheer owl1)", 0, "wrong"),
        ("(rouse owl1 owl1) (cheer owl1) (rouse owl2 owl1)", 0, "wrong"),
        ("(rouse owl1 owl3) (cheer owl1) (rouse owl2 owl1)", 0, "wrong"),
        ("(rouse owl1) (cheer owl1) (rouse owl2)", 0, "wrong"),
        ("(rouse owl1 owl2) (light owl1) (rouse owl2 owl1)", 0, "unreadable"),
        ("(rouse owl1 owl2) (cheer owl1) (rouse owl2 owl1) or (cheer owl2)", 0, "unreadable"),
        ("(rouse owl1 owl2) (cheer owl1) (rouse owl2 owl1); or (cheer owl2)", 0, "unreadable"),
    ],
)
def test_other_plans(reply, partial, reason):
    grade = rc.grade(f"<answer>{reply}</answer>", owls_row("pddl"))
    assert (grade.correct, grade.partial, grade.reason) == (False, partial, reason)


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("(rouse owl2 owl1): now (not (lamp-lit)) (guards owl2 owl1) (awake owl2). Goals left: (awake owl1)", "valid"),
        (
            "1. Rouse(owl1, owl2): the lamp is no longer lit, owl1 is awake and owl1 guards owl2; "
            "goal left: owl2 is awake",
            "valid",
        ),
        ("cheer(owl1): nothing changes. Goals left: owl1 is awake, owl2 is awake, the lamp is not lit.", "invalid"),
        ("rouse(owl1, owl2): now owl1 is awake, owl1 guards owl2. Goals left: owl2 is awake.", "invalid"),
        (
            "rouse(owl1, owl2): now owl1 is awake, owl2 guards owl1, the lamp is not lit. Goals left: owl2 is awake.",
            "invalid",
        ),
        ("rouse(owl1, owl2): now owl1 is awake, owl1 guards owl2, the lamp is not lit. Goals left: none.", "invalid"),
        ("rouse(owl1, owl2): this looks promising. Goals left: a few.", "unchecked"),
        ("Let me think.", "unchecked"),
    ],
)
def test_a_first_step(line, verdict):
    row = owls_row("english")
    report = rc.check_trace(row, line)
    assert report.steps[0].verdict == verdict
    if verdict != "valid":
        after = rc.check_trace(row, f"{line}\n{row['trace']}")
        assert [step.verdict for step in after.steps[1:]] == ["valid"] * 4


def test_the_answer_must_be_the_plan_that_the_steps_took():
    row = owls_row("pddl")
    steps = row["trace"].rpartition("\n")[0]
    report = rc.check_trace(row, f"{steps}\nAnswer: (rouse owl2 owl1) (cheer owl2) (rouse owl1 owl2)")
    assert (report.sound, report.first_error, report.steps[3].skips) == (False, 3, True)


def plans_in_order(problem, length, taken=()):
    """Every plan of this length, by trying all sequences on sets of facts."""
    world = World(problem)
    for action in taken:
        world.apply(world.effect(action))
    if len(taken) == length:
        yield from [] if world.unmet(problem.goal) else [list(taken)]
        return
    actions = [
        " ".join([schema.name, *arguments])
        for schema in problem.domain.schemas
        for arguments in product(
            *[[name for name, own in problem.objects.items() if own == kind] for kind in schema.parameters.values()]
        )
    ]
    for action in filter(world.allows, sorted(actions)):
        yield from plans_in_order(problem, length, (*taken, action))


def test_the_answer_is_the_first_of_the_shortest_plans():
    for case in [case for case in solved(0, 8) if len(case.steps) == 3]:
        problem, plan = case.problem.problem, [step.action for step in case.steps]
        assert next(plans_in_order(problem, len(plan))) == plan
        assert not any(next(plans_in_order(problem, shorter), None) for shorter in range(1, len(plan)))


@pytest.mark.parametrize("level", [0, 3, 5])
def test_a_generated_problem_reads_back_from_its_pddl(level):
    for case in solved(level, 15):
        _, domain, problem, _ = TASK.prompt(Puzzle(case.problem.problem, "pddl")).split("\n\n")
        row = rc.from_pddl(domain, problem)
        assert msgspec.json.decode(row["instance"], type=Puzzle).problem == case.problem.problem
        assert TASK.read_answer(case.problem, row["answer"]) == TASK.read_answer(case.problem, case.answer)


@pytest.mark.parametrize(("level", "least", "most"), [(0, 3, 3.6), (3, 7.5, 8.3), (5, 10.7, 11.3)])
def test_plan_lengths(level, least, most):
    assert least <= fmean(len(case.steps) for case in solved(level, 40)) <= most


def test_every_declaration_is_used():
    for case in solved(0, 100):
        problem = case.problem.problem
        used = set()
        for schema in problem.domain.schemas:
            atoms = [
                atom.split() for atom, _ in schema.precondition.signed() + schema.effect.signed() if "=" not in atom
            ]
            assert {term for atom in atoms for term in atom[1:]} == set(schema.parameters)
            kinds = list(schema.parameters.values())
            assert all(kinds.count(kind) <= list(problem.objects.values()).count(kind) for kind in kinds)
            used |= {atom[0] for atom in atoms} | set(kinds)
        assert used == {*problem.domain.predicates, *problem.domain.types}


@pytest.mark.parametrize("level", [0, 2, 5])
def test_the_nearer_goal_is_nearer_by_one_action_and_looks_like_its_rival(level):
    for index in range(5):
        row = rc.generate("planning", level, index=index, variant="nearer_goal")
        assert row["depth"] >= 7
        puzzle = msgspec.json.decode(row["instance"], type=Puzzle)
        problems = [msgspec.structs.replace(puzzle.problem, goal=goal) for goal in puzzle.goals]
        lengths = [len(shortest_plan(problem)) for problem in problems]
        assert lengths == {"A": [row["depth"], row["depth"] + 1], "B": [row["depth"] + 1, row["depth"]]}[row["answer"]]
        world = World(puzzle.problem)
        assert len({(len(goal.true), len(goal.false), len(world.unmet(goal))) for goal in puzzle.goals}) == 1
        unmet = [[atom.split()[1:] for atom, _ in world.unmet(goal).signed()] for goal in puzzle.goals]
        assert len({len(set().union(*arguments)) for arguments in unmet}) == 1
        assert [auditor.planning(row["prompt"], name) for name in "AB"] == [name == row["answer"] for name in "AB"]
        assert rc.score_answer(f"Goal {row['answer']}", row) == 1
        assert rc.score_answer("A" if row["answer"] == "B" else "B", row) == 0


def test_steps_towards_the_farther_goal_are_valid_but_settle_nothing():
    row = rc.generate("planning", variant="nearer_goal")
    puzzle = msgspec.json.decode(row["instance"], type=Puzzle)
    farther = msgspec.structs.replace(puzzle.problem, goal=puzzle.rival)
    lines = [step.printed(puzzle) for step in steps_along(farther, shortest_plan(farther))]
    report = rc.check_trace(row, "\n".join([*lines[:2], f"Answer: {row['answer']}"]))
    assert [step.verdict for step in report.steps] == ["valid", "valid", "invalid"]


def test_heading_for_a_far_state_without_the_goal_seldom_works():
    hits = 0
    cases = solved(3, 60)
    for case in cases:
        task = Grounded(case.problem.problem)
        search = Search(task.start, task.moves, 10_000)
        for _ in case.steps:
            search.deepen()
        hits += fmean(not task.missing(state) for state in search.layer)
    assert hits / len(cases) < 0.15


def test_renaming_a_domain_keeps_its_split_key():
    text = msgspec.json.encode(OWLS.domain).decode().replace("owl", "monk").replace("awake", "wet")
    text = text.replace("?x", "?z")
    renamed = msgspec.json.decode(text, type=Domain)
    assert shape(msgspec.structs.replace(renamed, schemas=renamed.schemas[::-1])) == shape(OWLS.domain)


@pytest.mark.parametrize("style", ["pddl", "english"])
def test_the_auditor(style):
    prompt = owls_row(style)["prompt"]
    assert auditor.planning(prompt, "(rouse owl2 owl1) (cheer owl2) (rouse owl1 owl2)")
    assert not auditor.planning(prompt, "(rouse owl1 owl2) (cheer owl1) (cheer owl1) (rouse owl2 owl1)")
    assert not auditor.planning(prompt, "(rouse owl1 owl2) (cheer owl2) (rouse owl2 owl1)")
    assert not auditor.planning(prompt, "(rouse owl1 owl1) (cheer owl1) (rouse owl2 owl1)")
    assert not auditor.planning(prompt, "maybe (rouse owl1 owl2) (cheer owl1) (rouse owl2 owl1)")


def test_an_auditor_at_its_bound_is_undecided(monkeypatch):
    monkeypatch.setattr(auditor, "MAX_STATES", 0)
    row = owls_row("pddl")
    with pytest.raises(Undecided):
        auditor.planning(row["prompt"], row["answer"])
