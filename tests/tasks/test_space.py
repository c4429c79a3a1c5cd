import gzip
import json
import re
from fractions import Fraction
from itertools import combinations, product

import pytest
import sympy

import reasoning_core as rc
from reasoning_core.audit import geometry, space
from reasoning_core.core.rows import user_row
from reasoning_core.core.task import Solved
from reasoning_core.generation import get_source
from reasoning_core.registry import get_task
from reasoning_core.tasks.space import interval_steps, navigation_steps, plane
from reasoning_core.tasks.space.geometry_steps import Derivation
from reasoning_core.tasks.space.interval_relations import STATEMENTS, bridges, two_faced
from reasoning_core.tasks.space.intervals import COMPLETE_RELATIONS, MEANINGS, Schedule, Timing
from reasoning_core.tasks.space.plane import Construction, Figure, Point
from reasoning_core.tasks.space.stories import FORMS, STORIES
from reasoning_core.tasks.space.walks import Action, Offset, Outing, Placement


def verdict(row, *lines):
    """What becomes of the last line."""
    step = rc.check_trace(row, "\n".join(lines)).steps[len(lines) - 1]
    return "leap" if step.skips else step.verdict


def test_every_sentence_has_all_its_forms():
    for sentences in STORIES.constructions, STORIES.walks, STORIES.timings:
        assert {len(set(forms)) for forms in sentences.values()} == {FORMS}


# planar_geometry

GIVEN = {"A": Point(0, 0), "B": Point(4, 2), "C": Point(0, 5), "D": Point(3, 0)}
BUILT = (
    Construction("M", "mirror", ("C", "A", "B")),
    Construction("X", "crossing", ("A", "B", "C", "M")),
    Construction("N", "midpoint", ("X", "D")),
)


def figure_row(question, *asked):
    figure = Figure(GIVEN, BUILT, question, asked)
    places = figure.places()
    solved = Solved(figure, plane.answer_to(question, asked, places), Derivation(figure, places).steps)
    return user_row(get_task("planar_geometry"), solved)


@pytest.mark.parametrize(
    ("question", "asked", "answer"),
    [
        ("coordinates", "M", "(4, -3)"),
        ("coordinates", "N", "(5/2, 1/2)"),
        ("distance", "NA", "13/2"),
        ("area", "AXC", "5"),
        ("side", "ABC", "left"),
        ("side", "ABX", "on"),
        ("angle", "XAC", "right"),
        ("angle", "XAD", "obtuse"),
        ("angle", "AXD", "acute"),
        ("length", "BCM", "equal"),
        ("length", "AXM", "shorter"),
        ("parallel", "BMAC", "yes"),
        ("parallel", "BNAC", "no"),
    ],
)
def test_a_figure_worked_by_hand(question, asked, answer):
    row = figure_row(question, *asked)
    assert row["answer"] == answer
    assert rc.check_trace(row, row["trace"]).sound


def test_constructions_agree_with_sympy():
    builds = {
        "midpoint": lambda p, q: p.midpoint(q),
        "half_turn": lambda p, q: p.rotate(sympy.pi, q),
        "quarter_turn": lambda p, q: p.rotate(sympy.pi / 2, q),
        "shift": lambda p, q, r: p.translate(*(r - q)),
        "foot": lambda p, q, r: sympy.Line(q, r).projection(p),
        "mirror": lambda p, q, r: sympy.Line(q, r).projection(p) * 2 - p,
        "crossing": lambda p, q, r, s: sympy.Line(p, q).intersection(sympy.Line(r, s))[0],
    }
    points = [Point(1, -3, 2), Point(4, 1), Point(-2, 7, 3), Point(5, 5)]

    def converted(point):
        return sympy.Point(Fraction(point.x, point.scale), Fraction(point.y, point.scale))

    for rule, method in plane.METHODS.items():
        inputs = points[: method.inputs]
        assert converted(method.build(*inputs)) == builds[rule](*map(converted, inputs)), rule


def test_geometry_steps():
    row, line = figure_row("coordinates", "N"), "The line BA is -2x + 4y = 0"
    normal = "The perpendicular from C to AB is 2x + y = 5"
    assert verdict(row, line, normal, "The foot from C to AB is (2, 1)", "M = (4, -3)") == "valid"
    assert verdict(row, line, normal, "X = the foot from C to AB = (2, 1)", "N = (D+X)/2 = (2.5, 0.5)") == "valid"
    assert verdict(row, normal) == verdict(row, line, "M = C mirrored in AB = (4, -3)") == "leap"
    for false in "M = (4, 3)", "M = 2*B - C = (4, -3)", "The line AA is x = 0", "The vector AQ is (1, 1)":
        assert verdict(row, false) == "invalid"


def test_spellings_of_a_point():
    row = figure_row("coordinates", "N")
    right = ["N = (2.5, 0.5)", "N(5/2,1/2)", "5/2, 1/2", "y = 0.5 and x = 2.5", r"$\left(\frac{5}{2}, \frac12\right)$"]
    wrong = ["(1/2, 5/2)", "(5/2, 1/2, 0)", "5/2", "(5/2, 1/2) or (1, 1)"]
    assert [rc.score_answer(reply, row) for reply in right + wrong] == [1] * len(right) + [0] * len(wrong)
    assert rc.score_answer("5 square units", figure_row("area", *"AXC")) == 1
    assert rc.score_answer("On the line.", figure_row("side", *"ABX")) == 1


# navigation


def outing_row(question):
    placements = (
        Placement("Ann", "the oak", Offset(1, 0)),
        Placement("the oak", "the gate", Offset(0, 4)),
        Placement("Bob", "the gate", Offset(-2, 0)),
    )
    actions = (
        Action("Ann", "turn", 1),
        Action("Ann", "walk", 3, 2),
        Action("Bob", "copy", 2, model="Ann"),
        Action("Bob", "walk", 0, 3),
        Action("Ann", "travel", 1, 1),
    )
    outing = Outing("park", placements, {"Ann": 0, "Bob": 2}, actions, question, "Bob", "Ann")
    return user_row(get_task("navigation"), navigation_steps.solve(outing))


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        (
            "compass",
            ["6 south, 7 west", "Bob is 7 steps west and 6 steps south of Ann.", "South 6, West 7", "6S 7W"],
            ["7 south, 6 west", "6 south", "Ann is 6 south, 7 west of Bob", "6 south or 7 west", "3 south, 3 south"],
        ),
        (
            "viewpoint",
            ["7 behind, 6 right", "6 steps to the right and 7 steps back", "7 steps behind Ann, 6 to Ann's right"],
            ["7 ahead, 6 right", "6 south, 7 west"],
        ),
        ("taxicab", ["13", "13 steps"], ["12"]),
    ],
)
def test_an_outing_worked_by_hand(question, right, wrong):
    row = outing_row(question)
    assert row["answer"] == right[0]
    assert rc.check_trace(row, row["trace"]).sound
    assert [rc.score_answer(reply, row) for reply in right + wrong] == [1] * len(right) + [0] * len(wrong)


def test_navigation_steps():
    row, move = outing_row("compass"), "In action 2, Ann goes 2 north, making 2 north in all"
    far = "At the start, Ann is 3 east and 4 north of Bob"
    assert verdict(row, "In action 1, Ann turns to face east", move) == "valid"
    assert verdict(row, "At the start, the oak is 4 north, 2 east of Bob", far) == "valid"
    assert verdict(row, move) == verdict(row, far) == verdict(row, "In action 3, Bob turns to face west") == "leap"
    for false in "In action 1, Ann turns to face west", move.replace("2,", "9,"), far.replace("Bob", "the elm"):
        assert verdict(row, false) == "invalid"


def test_walks_agree_with_complex_numbers():
    for index in range(60):
        solved = get_source("navigation.viewpoint", 3, 0, "train").solve(index)
        outing = solved.problem
        at = {outing.origin: 0j}
        for _, one in product(outing.placements, outing.placements):
            if one.anchor in at:
                at[one.thing] = at[one.anchor] + complex(*one.offset)
            elif one.thing in at:
                at[one.anchor] = at[one.thing] - complex(*one.offset)
        facing = {walker: 1j * (-1j) ** heading for walker, heading in outing.headings.items()}
        for one in outing.actions:
            way = (1j if one.kind == "travel" else facing[one.model or one.walker]) * (-1j) ** one.direction
            at[one.walker] += way * one.length
            facing[one.walker] = facing[one.walker] if one.length else way
        seen = (at[outing.target] - at[outing.origin]) / facing[outing.origin]
        parts = (seen.real, "ahead"), (-seen.real, "behind"), (seen.imag, "left"), (-seen.imag, "right")
        assert solved.answer == ", ".join(f"{size:.0f} {way}" for size, way in parts if size > 0)


def bbh_outing(text):
    ways = {"": 0, " forward": 0, " right": 1, " backward": 2, " around": 2, " left": 3}
    actions = []
    for sentence in text.split("? ")[1].split(".\nOptions")[0].split(". "):
        if move := re.fullmatch(r"Take (\d+) steps?( \w+|)", sentence):
            actions.append(Action("Ann", "walk", ways[move[2]], int(move[1])))
        elif sentence != "Always face forward":
            actions.append(Action("Ann", "turn", ways[sentence.removeprefix("Turn")]))
    start = Placement("Ann", "the gate", Offset())
    return Outing("park", (start,), {"Ann": 0}, tuple(actions), "taxicab", "Ann", "the gate")


def test_every_navigation_label_of_bbh(shared_data):
    with gzip.open(shared_data / "bbh.jsonl.gz", "rt", encoding="utf-8") as lines:
        cases = [case for case in map(json.loads, lines) if case["task"] == "navigate"]
    assert len(cases) == 125
    for case in cases:
        row = user_row(get_task("navigation"), navigation_steps.solve(bbh_outing(case["input"])))
        assert ("Yes" if row["answer"] == "0" else "No") == case["target"], case["input"]
        assert rc.check_trace(row, row["trace"]).sound


# interval_relations

HOLDS = {
    "precedes": lambda a, b: a[1] < b[0],
    "meets": lambda a, b: a[1] == b[0],
    "overlaps": lambda a, b: a[0] < b[0] < a[1] < b[1],
    "contains": lambda a, b: a[0] < b[0] and b[1] < a[1],
    "opens": lambda a, b: a[0] == b[0] and a[1] < b[1],
    "closes": lambda a, b: b[0] < a[0] and a[1] == b[1],
    "coincides": lambda a, b: a == b,
    "starts_first": lambda a, b: a[0] < b[0],
    "ends_first": lambda a, b: a[1] < b[1],
    "starts_before_end": lambda a, b: a[0] < b[1],
}
ACTIVITIES = {"Ann": "call", "Bob": "talk", "Eva": "demo"}


@pytest.mark.parametrize("order", [("Bob", "Eva"), ("Eva", "Bob")])
def test_three_events_agree_with_every_timeline(order):
    timelines = [dict(zip(ACTIVITIES, spans, strict=True)) for spans in product(combinations(range(6), 2), repeat=3)]
    for one, other in product(COMPLETE_RELATIONS, repeat=2):
        facts = Timing("Ann", one, "Bob"), Timing(order[0], other, order[1])
        fitting = [t for t in timelines if HOLDS[one](t["Ann"], t["Bob"]) and HOLDS[other](t[order[0]], t[order[1]])]
        for relation in MEANINGS:
            truths = [HOLDS[relation](timeline["Ann"], timeline["Eva"]) for timeline in fitting]
            for question, holds in ("must", all(truths)), ("may", any(truths)), ("cannot", not any(truths)):
                schedule = Schedule(ACTIVITIES, facts, question, Timing("Ann", relation, "Eva"))
                assert interval_steps.solve(schedule).answer == ("yes" if holds else "no"), schedule


@pytest.mark.parametrize("level", [0, 1.5, 20])
def test_the_solver_finds_the_label_that_was_built(level):
    source = get_source("interval_relations", level, 0, "train")
    for index in range(30 if level == 20 else 300):
        assert source.solve(index).answer == source.label(index).split()[1]


def test_bridges_of_both_sorts_use_many_relations():
    for sides in STATEMENTS:
        for sort in bridges(*sides):
            assert len({tie.relation for bridge in sort for tie in bridge}) >= 5


def test_interval_steps():
    facts = Timing("Ann", "overlaps", "Bob"), Timing("Bob", "meets", "Eva")
    schedule = Schedule(ACTIVITIES, facts, "may", Timing("Ann", "precedes", "Eva"))
    row = user_row(get_task("interval_relations"), interval_steps.solve(schedule))
    reached, none = ["start(Eva) < end(Eva)", "start(Eva) = end(Bob)"], "No chain leads from start(Eva) to end(Ann)"
    assert rc.check_trace(row, "\n".join([*reached, none, "Answer: yes"])).sound
    assert verdict(row, "end(Ann) < end(Bob) = start(Eva)", "start(Bob) < end(Ann) < start(Eva)") == "valid"
    assert verdict(row, *reached, "From start(Eva), nothing new lies beyond end(Bob)") == "valid"
    assert verdict(row, reached[0], none) == verdict(row, "end(Ann) < start(Eva)") == "leap"
    for false in "end(Bob) < start(Eva)", "No chain leads from end(Ann) to end(Eva)", "end(Tom) < end(Eva)":
        assert verdict(row, false) == "invalid"


def test_two_faced_bridges_swap_parts_with_the_side():
    by_start, by_end = two_faced("start"), two_faced("end")
    assert set(by_start.carrying) == set(by_end.broken)
    assert set(by_start.broken) == set(by_end.carrying)
    assert min(map(len, by_start)) >= 10


def test_the_geometry_auditor_wants_one_crossing():
    figure = (
        "We have A = (0, 0), B = (1, 1), C = (0, 2), D = {}, where the y axis points up and the x axis right. "
        "The lines AB and CD cross at E. Find E exactly, as a pair (x, y)."
    ).format
    assert geometry.planar_geometry(figure("(1, 0)"), "(2/3, 2/3)")
    assert not geometry.planar_geometry(figure("(1, 3)"), "(2/3, 2/3)")


def test_the_navigation_auditor_wants_a_forced_answer():
    outing = (
        "Ann starts 2 steps north of the oak, facing west. The elm is 1 step east of the {}. "
        "Rules: only turns change a heading, by 90 degrees if left or right. 1. Ann sidesteps 3 steps to the left. "
        "At the end, how many steps is Ann from the elm, adding the north-south and east-west gaps?"
    ).format
    assert space.navigation(outing("oak"), "2")
    assert not space.navigation(outing("gate"), "2")


def test_the_interval_auditor_refuses_facts_that_clash():
    schedule = (
        'Every event has some duration and no gaps, and "during" is strict. '
        "Ann's nap strictly contains Bob's jog. {}Is it certain that Ann's nap ends after Bob's jog ends?"
    ).format
    assert space.interval_relations(schedule(""), "yes")
    assert not space.interval_relations(schedule("Ann's nap ends before Bob's jog starts. "), "yes")
