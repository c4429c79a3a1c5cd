"""Build points from given ones, and then locate, measure or compare them."""

import re
from collections.abc import Iterable
from math import gcd, inf
from typing import Any, get_args

from reasoning_core.core.answer_types import AnswerType, Label, Number
from reasoning_core.core.answers import read_number, unwrap, without_latex
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Unreadable
from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.space import plane
from reasoning_core.tasks.space.figure_facts import FigureFacts
from reasoning_core.tasks.space.geometry_steps import RULES, Derivation
from reasoning_core.tasks.space.plane import METHODS, VERDICTS, Construction, Figure, Point, Question, Rule
from reasoning_core.tasks.space.stories import FORMS, STORIES

PHRASES = read_phrases(__file__)
QUESTIONS: tuple[Question, ...] = get_args(Question)
LETTERS = "ABCDEFGHJKLMNPQRSTUVWZ"
NUMBERED = [f"{letter}{number}" for letter in LETTERS for number in (1, 2, 3, 4)]
BUILT_POINTS_ASKED = {"coordinates": 1, "distance": 2, "area": 3, "side": 2, "angle": 2, "length": 2, "parallel": 3}
# A rule with a line seldom gives small denominators, so it is offered more often.
OFFERED: tuple[Rule, ...] = (*METHODS, "foot", "mirror", "crossing")
TRIES_OF_A_RULE = 8
RULES_TRIED = 20
NUDGES = sorted(
    [Point(x, y) for x in range(6) for y in range(-5, 6) if gcd(x, y) == 1 and (x, y) > (0, 0)],
    key=lambda nudge: nudge.x**2 + nudge.y**2,
)
"""Whole steps in many directions, shortest first."""


class CoordinatePair(AnswerType[Point]):
    """Two numbers, as in `P = (3, -1/2)` or `x = 3, y = -0.5`."""

    def read(self, problem: Figure, text: str) -> Point:
        text = without_latex(unwrap(text))
        text = unwrap(re.sub(rf"^(?:point )?{problem.asked[0]} ?(?:=|:|is at|is|(?=\())", "", text, flags=re.I))
        text = re.sub(r"^\(x, ?y\) ?= ?", "", text)
        parts = re.split(r",(?: and )?|;| and ", text[1:-1] if text[:1] + text[-1:] in ("()", "[]") else text)
        if len(parts) != 2:
            raise Unreadable("not two coordinates")
        x, y = reversed(parts) if parts[0].lstrip().lower().startswith("y") else parts
        return plane.point_at(read_number(x), read_number(y))


def _spellings(labels: Iterable[str], *templates: str) -> dict[str, str]:
    return {template.format(label): label for label in labels for template in templates}


_SIZE = Number(r"(?:square |sq\.? )?units?(?: squared|\^2|²)?")
_SIDES = _spellings(("left", "right"), "to the {}", "on the {}", "{} of the line", "to the {} of the line", "{} side")
_ANGLES = _spellings(("acute", "right", "obtuse"), "{} angle", "a {} angle", "an {} angle", "it is {}")
_LENGTHS = {"same": "equal", "the same": "equal", "equal in length": "equal", "equal length": "equal"}
ANSWER_TYPES: dict[Question, AnswerType[Any]] = {
    "coordinates": CoordinatePair(),
    "distance": _SIZE,
    "area": _SIZE,
    "side": Label("left", "on", "right", synonyms=_SIDES | {"on the line": "on", "on it": "on"}),
    "angle": Label("acute", "right", "obtuse", synonyms=_ANGLES),
    "length": Label("shorter", "equal", "longer", synonyms=_LENGTHS),
    "parallel": Label("yes", "no", synonyms={"they are parallel": "yes", "not parallel": "no"}),
}


class Drawing:
    """A figure as it grows. Its points stay apart, near the origin, and on small denominators."""

    def __init__(self, draw: Draw, given: dict[str, Point]) -> None:
        self.places = dict(given)
        self.constructions: dict[str, Construction] = {}
        self._draw = draw
        self._reach = 12 + draw.whole(2 * draw.level)
        self._finest = min(2 + draw.whole(draw.level / 2), 5)

    def extend(self, name: str, base: str) -> None:
        """Build a point from `base` and any others."""
        draw, places = self._draw, self.places
        others = [other for other in places if other != base]
        for _ in range(RULES_TRIED):
            rule = draw.choice(OFFERED)
            build, count, lines = METHODS[rule]
            for _ in range(TRIES_OF_A_RULE):
                inputs = draw.sample(others, count - 1)
                inputs.insert(draw.below(count), base)
                point = build(*[places[source] for source in inputs])
                if self._is_tidy(point) and all(self._is_telling(inputs[pair]) for pair in lines):
                    places[name] = point
                    self.constructions[name] = Construction(name, rule, tuple(inputs), draw.below(FORMS))
                    return
        raise Reject("no construction gives a tidy point")

    def _is_tidy(self, point: Point) -> bool:
        return (
            0 < point.scale <= self._finest
            and max(abs(point.x), abs(point.y)) <= self._reach * point.scale
            and point not in self.places.values()
        )

    def _is_telling(self, pair: list[str]) -> bool:
        """Whether a line needs both its points in full: it follows no axis, and holds no point that they came from."""
        line = plane.through(self.places[pair[0]], self.places[pair[1]])
        sources = [source for name in pair if name in self.constructions for source in self.constructions[name].inputs]
        return bool(line.a and line.b) and not any(line.holds(self.places[s]) for s in sources if s not in pair)


def _borderline(question: Question, points: list[Point]) -> tuple[Point, Point]:
    """A further point that makes the question's measure 0, and the way in which that measure changes fastest."""
    first, second = points[:2]
    along = plane.vector(first, second)
    across = Point(-along.y, along.x, along.scale)
    if question == "side":
        return plane.plus(second, along), across
    if question == "angle":
        return plane.plus(first, across), along
    if question == "length":
        return plane.midpoint(plane.plus(first, across), second), along
    if plane.through(first, second).holds(points[2]):
        raise Reject("the two lines would be one")
    return plane.plus(points[2], along), across


def _planted(draw: Draw, question: Question, asked: tuple[str, ...], name: str, places: dict[str, Point]) -> Point:
    """The given point that decides a relation: on the borderline or barely off it, so that no estimate tells.

    A rival is where the borderline would put it if any one of the built points were moved by whole units. So the
    fractions of the rest do not show which rival was taken.
    """
    built = [places[other] for other in asked if other != name]
    exact, steepest = _borderline(question, built)
    nudge = min(NUDGES, key=lambda one: abs(one.x * steepest.x + one.y * steepest.y) or inf)
    stride = 2 if question in ("side", "angle") else 1
    rivals = [plane.plus(exact, nudge, times * stride) for times in draw.shuffled((-1, 0, 1))]
    if any(rival in places.values() for rival in rivals):
        raise Reject("two points would be one")
    if question == "angle" and any(map(plane.through(*built).holds, rivals)):
        raise Reject("the angle would be flat")
    by_answer = {plane.answer_to(question, asked, places | {name: rival}): rival for rival in rivals}
    return by_answer[draw.pick(*ANSWER_TYPES[question].choices)]


def _key(points: Iterable[Point]) -> str:
    return " ".join([f"{x},{y}" for x, y, _ in sorted(points)])


def _scattered(draw: Draw, count: int) -> list[Point]:
    reach = 6 + draw.whole(draw.level / 2)
    width = 2 * reach + 1
    return [Point(cell % width - reach, cell // width - reach) for cell in draw.sample(range(width * width), count)]


class PlanarGeometry(Task[Figure, Any, Kind]):
    spec = Spec(
        name="planar_geometry",
        version=1,
        golden="5de95317f825ac60",
        summary="Construct points in the plane, then give coordinates, a squared distance, an area or a relation.",
        level_changes="A longer chain of constructions, more points, and finer fractions.",
        grading="The exact coordinates or number, in any spelling, or the label.",
        trace_shows="Each line and point that the question needs, and the product that measures them.",
        auditor="reasoning_core.audit.geometry:planar_geometry",
        audited_by="sympy",
        probes="reasoning_core.probes.space:PLANAR_GEOMETRY",
        variants=QUESTIONS,
        max_level=20,
        max_answer=200,
    )
    problem_type = Figure
    trace_rules = RULES

    def sample(self, draw: Draw) -> Solved[Figure, Kind]:
        # Open questions are listed again, to take most of the rows.
        question: Question = draw.pick(*QUESTIONS, "coordinates", "coordinates", "distance", "area")
        count = draw.whole(4.3 + 0.4 * draw.level)
        points = draw.in_split(lambda: _scattered(draw, count), _key)
        chain, asides = draw.whole(2 + 1.7 * draw.level), draw.whole(1 + 0.3 * draw.level)
        size = count + chain + asides + 1
        spare, *names = draw.sample(LETTERS if size <= len(LETTERS) else NUMBERED, size)
        given = dict(zip(names, points, strict=False))
        drawing, tip = Drawing(draw, given), names[0]
        for name, in_chain in zip(names[count:], draw.shuffled([True] * chain + [False] * asides), strict=True):
            drawing.extend(name, tip if in_chain else draw.choice(list(drawing.places)))
            tip = name if in_chain else tip
        others = draw.sample([name for name in names[count:] if name != tip], BUILT_POINTS_ASKED[question] - 1)
        asked, places = tuple(draw.shuffled([tip, *others])), drawing.places
        if question in VERDICTS:
            asked = (spare, *asked) if question == "length" else (*asked, spare)
            given[spare] = places[spare] = _planted(draw, question, asked, spare, places)
        answer = plane.answer_to(question, asked, places)
        if answer == "0":
            raise Reject("the triangle is flat")
        figure = Figure(dict(sorted(given.items())), tuple(drawing.constructions.values()), question, asked)
        steps = Derivation(figure, places).steps
        return Solved(figure, answer, steps, range(len(steps)))

    def split_key(self, problem: Figure) -> str:
        return _key(point for name, point in problem.given.items() if name not in problem.asked)

    def facts(self, problem: Figure) -> Facts:
        return FigureFacts(problem)

    def word(self, problem: Figure, say: Say) -> str:
        given = ", ".join([f"{name} = {point}" for name, point in problem.given.items()])
        built = [
            STORIES.constructions[one.rule][one.form].format(*one.inputs, new=one.name) for one in problem.constructions
        ]
        question = say(PHRASES[problem.question], **dict(zip("abcd", problem.asked, strict=False)))
        return say(PHRASES["figure"], given=given, built="\n".join(built), question=question)

    def variants_of(self, problem: Figure) -> list[str]:
        return [problem.question]

    def answer_type_of(self, problem: Figure) -> AnswerType[Any]:
        return ANSWER_TYPES[problem.question]


TASK = PlanarGeometry()
