"""Exact points, lines and constructions in the plane. Whole numbers do the work, as fractions are slow."""

from collections.abc import Callable
from fractions import Fraction
from math import gcd
from typing import Literal, NamedTuple

from msgspec import Struct

Rule = Literal["midpoint", "half_turn", "quarter_turn", "shift", "foot", "mirror", "crossing"]
Question = Literal["coordinates", "distance", "area", "side", "angle", "length", "parallel"]


def _ratio(top: int, bottom: int) -> str:
    common = gcd(top, bottom)
    return str(top // common) if common == bottom else f"{top // common}/{bottom // common}"


class Point(NamedTuple):
    """The point or vector (x/scale, y/scale), in lowest terms. A construction that has no result gives a scale of 0."""

    x: int
    y: int
    scale: int = 1

    def __str__(self) -> str:
        return f"({_ratio(self.x, self.scale)}, {_ratio(self.y, self.scale)})"


class Line(NamedTuple):
    """The line ax + by = c, in lowest terms and with its first coefficient positive."""

    a: int
    b: int
    c: int

    def __str__(self) -> str:
        x_term = f"{self.a if self.a > 1 else ''}x" if self.a else ""
        y_term = f"{abs(self.b) if abs(self.b) > 1 else ''}y" if self.b else ""
        sign = (" - " if self.b < 0 else " + ") if self.a and self.b else ""
        return f"{x_term}{sign}{y_term} = {self.c}"

    def holds(self, point: Point) -> bool:
        return self.a * point.x + self.b * point.y == self.c * point.scale


def reduced(x: int, y: int, scale: int) -> Point:
    common = (gcd(x, y, scale) or 1) * (-1 if scale < 0 else 1)
    return Point(x // common, y // common, scale // common)


def point_at(x: Fraction, y: Fraction) -> Point:
    return reduced(x.numerator * y.denominator, y.numerator * x.denominator, x.denominator * y.denominator)


def line_of(a: int, b: int, c: int) -> Line:
    common = (gcd(a, b, c) or 1) * (-1 if (a or b) < 0 else 1)
    return Line(a // common, b // common, c // common)


def plus(p: Point, q: Point, times: int = 1) -> Point:
    """p + times * q"""
    return reduced(p.x * q.scale + times * q.x * p.scale, p.y * q.scale + times * q.y * p.scale, p.scale * q.scale)


def vector(tail: Point, head: Point) -> Point:
    return plus(head, tail, -1)


def dot(u: Point, v: Point) -> Fraction:
    return Fraction(u.x * v.x + u.y * v.y, u.scale * v.scale)


def cross(u: Point, v: Point) -> Fraction:
    return Fraction(u.x * v.y - u.y * v.x, u.scale * v.scale)


def through(p: Point, q: Point) -> Line:
    return line_of(q.y * p.scale - p.y * q.scale, p.x * q.scale - q.x * p.scale, p.x * q.y - p.y * q.x)


def perpendicular(p: Point, line: Line) -> Line:
    return line_of(line.b * p.scale, -line.a * p.scale, line.b * p.x - line.a * p.y)


def meet(one: Line, other: Line) -> Point:
    x, y = one.c * other.b - one.b * other.c, one.a * other.c - one.c * other.a
    return reduced(x, y, one.a * other.b - one.b * other.a)


def midpoint(p: Point, q: Point) -> Point:
    return reduced(p.x * q.scale + q.x * p.scale, p.y * q.scale + q.y * p.scale, 2 * p.scale * q.scale)


def half_turn(p: Point, centre: Point) -> Point:
    return plus(centre, vector(p, centre))


def quarter_turn(p: Point, centre: Point) -> Point:
    """Anticlockwise."""
    arm = vector(centre, p)
    return plus(centre, Point(-arm.y, arm.x, arm.scale))


def shift(p: Point, tail: Point, head: Point) -> Point:
    return plus(p, vector(tail, head))


def _towards(p: Point, line: Line, times: int) -> Point:
    """p, moved at right angles to the line by so many times its distance from it."""
    a, b, c = line
    norm, gap = a * a + b * b, times * (c * p.scale - a * p.x - b * p.y)
    return reduced(p.x * norm + a * gap, p.y * norm + b * gap, p.scale * norm)


def foot(p: Point, q: Point, r: Point) -> Point:
    return _towards(p, through(q, r), 1)


def mirror(p: Point, q: Point, r: Point) -> Point:
    return _towards(p, through(q, r), 2)


def crossing(p: Point, q: Point, r: Point, s: Point) -> Point:
    return meet(through(p, q), through(r, s))


class Method(NamedTuple):
    build: Callable[..., Point]
    inputs: int
    lines: tuple[slice, ...] = ()
    """The pairs of inputs that stand for a line."""


METHODS: dict[Rule, Method] = {
    "midpoint": Method(midpoint, 2),
    "half_turn": Method(half_turn, 2),
    "quarter_turn": Method(quarter_turn, 2),
    "shift": Method(shift, 3),
    "foot": Method(foot, 3, (slice(1, 3),)),
    "mirror": Method(mirror, 3, (slice(1, 3),)),
    "crossing": Method(crossing, 4, (slice(0, 2), slice(2, 4))),
}


class Construction(Struct, frozen=True):
    name: str
    rule: Rule
    inputs: tuple[str, ...]
    form: int = 0
    """Which of the rule's sentences tells it."""


class Figure(Struct, frozen=True):
    given: dict[str, Point]
    constructions: tuple[Construction, ...]
    question: Question
    asked: tuple[str, ...]
    """The points that the question names, in its order."""

    def places(self) -> dict[str, Point]:
        places = dict(self.given)
        for built in self.constructions:
            places[built.name] = METHODS[built.rule].build(*[places[name] for name in built.inputs])
        return places


VERDICTS: dict[Question, dict[int, str]] = {
    "side": {1: "left", 0: "on", -1: "right"},
    "angle": {1: "acute", 0: "right", -1: "obtuse"},
    "length": {1: "longer", 0: "equal", -1: "shorter"},
    "parallel": {1: "no", 0: "yes", -1: "no"},
}
"""For each question about a relation, the answer for each sign of its `measure`."""


def arms(question: Question, asked: tuple[str, ...]) -> list[tuple[str, str]]:
    """The vectors that a question is about, each as its tail and head."""
    if question == "parallel":
        return [(asked[0], asked[1]), (asked[2], asked[3])]
    return [(asked[0], head) for head in asked[1:]]


def measure(question: Question, asked: tuple[str, ...], places: dict[str, Point]) -> Fraction:
    vectors = [vector(places[tail], places[head]) for tail, head in arms(question, asked)]
    u, v = vectors[0], vectors[-1]
    if question == "length":
        return dot(u, u) - dot(v, v)
    if question == "area":
        return abs(cross(u, v)) / 2
    return dot(u, v) if question in ("distance", "angle") else cross(u, v)


def answer_to(question: Question, asked: tuple[str, ...], places: dict[str, Point]) -> str:
    if question == "coordinates":
        return str(places[asked[0]])
    value = measure(question, asked, places)
    return VERDICTS[question][(value > 0) - (value < 0)] if question in VERDICTS else str(value)
