"""The steps of a construction: equations of lines, coordinates of points, and the products that measure them."""

import re
from collections.abc import Hashable
from fractions import Fraction
from typing import Annotated, Any, NamedTuple

from reasoning_core.core.answers import read_number
from reasoning_core.core.errors import Refuted, Unreadable
from reasoning_core.core.fields import Field, Slipping, number_off
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.tasks.space import plane
from reasoning_core.tasks.space.plane import METHODS, Construction, Figure, Line, Point, Rule

_NAME = r"[A-Z]\d?"
_NUMBER = r"-?\d{1,12}(?:[/.]\d{1,12})?"
WORKINGS: dict[Rule, str] = {
    "midpoint": "({0} + {1})/2",
    "half_turn": "2*{1} - {0}",
    "quarter_turn": "{0} turned anticlockwise about {1}",
    "shift": "{0} + {2} - {1}",
    "foot": "the foot from {0} to {1}{2}",
    "mirror": "{0} mirrored in {1}{2}",
    "crossing": "the crossing of {0}{1} and {2}{3}",
}


class Working(NamedTuple):
    rule: Rule
    inputs: tuple[str, ...]

    def __str__(self) -> str:
        return WORKINGS[self.rule].format(*self.inputs)


def _working_pattern(template: str, slot: str) -> str:
    """`slot` is what each of the template's numbered slots becomes."""
    return re.sub(r"\\\{(\d)\\\}", slot, re.escape(template)).replace("\\ ", " ?").replace("\\*", "\\*?")


def _read_working(text: str) -> Working:
    for rule, template in WORKINGS.items():
        if match := re.fullmatch(_working_pattern(template, r"(?P<input\1>[A-Z][0-9]?)"), text, re.IGNORECASE):
            return Working(rule, tuple(name.upper() for _, name in sorted(match.groupdict().items())))
    raise Unreadable("not a construction")


def _read_line(text: str) -> Line:
    left, right = text.lower().replace(" ", "").split("=")
    factors = {axis: int(sign + (size or "1")) for sign, size, axis in re.findall(r"([-+]?)(\d*)([xy])", left)}
    return plane.line_of(factors.get("x", 0), factors.get("y", 0), int(right))


def _read_point(text: str) -> Point:
    return plane.point_at(*map(read_number, text[1:-1].split(",")))


def _read_names(text: str) -> tuple[str, ...]:
    return tuple(re.findall(_NAME, text.upper()))


_ANY_WORKING = "|".join(_working_pattern(template, "[A-Z][0-9]?") for template in WORKINGS.values())
_EQUATION = r"-?\d{0,12}(?:x(?: ?[-+] ?\d{0,12}y)?|y) ?= ?-?\d{1,12}"
Name = Annotated[str, Field(_NAME, read=str.upper)]
Pair = Annotated[tuple[str, ...], Field(_NAME * 2, read=_read_names, show="".join)]
Triple = Annotated[tuple[str, ...], Field(_NAME * 3, read=_read_names, show="".join)]
Value = Annotated[Fraction, Field(_NUMBER, read=read_number)]
Coordinates = Annotated[Point, Field(rf"\( ?{_NUMBER}, ?{_NUMBER} ?\)", read=_read_point)]
Equation = Annotated[Line, Field(_EQUATION, read=_read_line)]


def _point_off(point: Point, at: Slipping) -> Point:
    return plane.plus(point, at.rng.choice((Point(1, 0), Point(0, 1))), at.rng.choice((-2, -1, 1, 2)))


def _line_off(line: Line, at: Slipping) -> Line:
    return line._replace(c=number_off(line.c, at))


def _value_off(value: Fraction, at: Slipping) -> Fraction:
    return value + at.rng.choice([by for by in (-2, -1, 1, 2) if value + by >= 0 or value < 0])


def fact(kind: str, *groups: tuple[str, ...]) -> Hashable:
    """Something worked out about groups of points, in whatever order."""
    return kind, frozenset(map(frozenset, groups))


class Sketch(Ledger[Figure, Any]):
    """A fact is the name of a point that has been placed, or a `fact`."""

    def __init__(self, problem: Figure) -> None:
        super().__init__(problem)
        self._places = problem.places()

    def at(self, *names: str) -> list[Point]:
        if unknown := [name for name in names if name not in self._places]:
            raise Refuted(f"there is no point {unknown[0]}")
        return [self._places[name] for name in names]

    def line(self, pair: tuple[str, ...]) -> Line:
        require(pair[0] != pair[1], "a line takes two points")
        return plane.through(*self.at(*pair))

    def need_placed(self, *names: str) -> None:
        for name in names:
            if name not in self.problem.given:
                self.need(name, f"{name} has not been placed")

    def vectors(self, *pairs: tuple[str, ...]) -> list[Point]:
        return [plane.vector(*self.at(*pair)) for pair in pairs]

    def need_vectors(self, *pairs: tuple[str, ...]) -> None:
        for pair in pairs:
            self.need(fact("vector", pair), f"the vector {''.join(pair)} has not been found")

    def support(self, answer: Any) -> None:
        question, asked = self.problem.question, self.problem.asked
        arms = plane.arms(question, asked)
        if question == "coordinates":
            self.need_placed(*asked)
        elif question in ("distance", "length"):
            for arm in arms:
                self.need(fact("square", arm), f"the squared length of {''.join(arm)} has not been found")
        elif question == "area":
            self.need(fact("area", asked), "the area has not been found")
        elif question == "side":
            self.need(fact("turn", asked), "no cross product of the three points has been found")
        else:
            product = "dot" if question == "angle" else "cross"
            self.need(fact(product, *arms), f"the {product} product has not been found")


class Join(Kind):
    """the equation of the line through two placed points, as in `2x - 3y = 5`"""

    form = "[[The line|Line]] {pair} is {equation}"
    slips = {"equation": _line_off}

    pair: Pair
    equation: Equation

    def check(self, known: Sketch) -> None:
        require(self.equation == known.line(self.pair), f"that line misses {' or '.join(self.pair)}")
        known.need_placed(*self.pair)
        known.establish(fact("line", self.pair))


class Perpendicular(Kind):
    """the equation of the line through a placed point at right angles to a known line"""

    form = "The perpendicular from {name} to {pair} is {equation}"
    slips = {"equation": _line_off}

    name: Name
    pair: Pair
    equation: Equation

    def check(self, known: Sketch) -> None:
        right = plane.perpendicular(known.at(self.name)[0], known.line(self.pair))
        require(self.equation == right, f"that is not the perpendicular from {self.name}")
        known.need_placed(self.name)
        known.need(fact("line", self.pair), "the line has no equation yet")
        known.establish(fact("perpendicular", (self.name,), self.pair))


class Foot(Kind):
    """where such a perpendicular meets the line"""

    form = "The foot from {name} to {pair} is {point}"
    slips = {"point": _point_off}

    name: Name
    pair: Pair
    point: Coordinates

    def check(self, known: Sketch) -> None:
        require(self.point == plane.foot(*known.at(self.name, *self.pair)), f"the foot is not at {self.point}")
        known.need(fact("perpendicular", (self.name,), self.pair), "the perpendicular has no equation yet")
        known.establish(fact("foot", (self.name,), self.pair))


class Place(Kind):
    """a point's coordinates. WORKING is `(A + B)/2`, `2*B - A`, `A + C - B` or `A turned anticlockwise about B`;
    `the crossing of AB and CD`, after both equations; `the foot from A to BC`, after the perpendicular; or
    `A mirrored in BC`, after the foot"""

    form = "{name} = [[{working} = |]]{point}"
    slips = {"point": _point_off}

    name: Name
    point: Coordinates
    working: Annotated[Working | None, Field(_ANY_WORKING, read=_read_working)] = None

    def check(self, known: Sketch) -> None:
        require([self.point] == known.at(self.name), f"{self.name} is not at {self.point}")
        defined = (Working(one.rule, one.inputs) for one in known.problem.constructions if one.name == self.name)
        if working := self.working or next(defined, None):
            rule, inputs = working
            require(METHODS[rule].build(*known.at(*inputs)) == self.point, f"{working} is not {self.point}")
            known.need_placed(*inputs)
            if rule == "crossing":
                for pair in inputs[:2], inputs[2:]:
                    known.need(fact("line", pair), f"the line {''.join(pair)} has no equation yet")
            elif rule in ("foot", "mirror"):
                aid = "perpendicular" if rule == "foot" else "foot"
                known.need(fact(aid, inputs[:1], inputs[1:]), f"the {aid} has not been found")
        known.establish(self.name)


class Vector(Kind):
    """the vector from one placed point to another"""

    form = "[[The vector|Vector]] {pair} is {point}"
    slips = {"point": _point_off}

    pair: Pair
    point: Coordinates

    def check(self, known: Sketch) -> None:
        require([self.point] == known.vectors(self.pair), f"{''.join(self.pair)} is not {self.point}")
        known.need_placed(*self.pair)
        known.establish(fact("vector", self.pair))


class Square(Kind):
    """the squared length of a known vector"""

    form = "The squared length of {pair} is {value}"
    slips = {"value": _value_off}

    pair: Pair
    value: Value

    def check(self, known: Sketch) -> None:
        require(self.value == plane.dot(*known.vectors(self.pair, self.pair)), f"it is not {self.value}")
        known.need_vectors(self.pair)
        known.establish(fact("square", self.pair))


class Product(Kind):
    """the `dot` or `cross` product of two known vectors"""

    form = "The {product} product of {first} and {second} is {value}"
    slips = {"value": _value_off}

    product: Annotated[str, Field("dot|cross", read=str.lower)]
    first: Pair
    second: Pair
    value: Value

    def check(self, known: Sketch) -> None:
        multiply = plane.dot if self.product == "dot" else plane.cross
        require(self.value == multiply(*known.vectors(self.first, self.second)), f"it is not {self.value}")
        known.need_vectors(self.first, self.second)
        known.establish(fact(self.product, self.first, self.second))
        if self.product == "cross":
            known.establish(fact("turn", self.first + self.second))


class Area(Kind):
    """half the size of a known cross product of two sides"""

    form = "The area of {corners} is {value}"
    slips = {"value": _value_off}

    corners: Triple
    value: Value

    def check(self, known: Sketch) -> None:
        places = dict(zip(self.corners, known.at(*self.corners), strict=True))
        require(self.value == plane.measure("area", self.corners, places), f"the area is not {self.value}")
        known.need(fact("turn", self.corners), "no cross product of two sides has been found")
        known.establish(fact("area", self.corners))


RULES = Kinds(Sketch, Join, Perpendicular, Foot, Place, Vector, Square, Product, Area)


class Derivation:
    """Works back from the question to the points that it needs, and then writes their steps in order."""

    def __init__(self, figure: Figure, places: dict[str, Point]) -> None:
        self.steps: list[Kind] = []
        self._places = places
        self._placed: dict[str, int] = {}
        self._joined: dict[frozenset[str], int] = {}
        wanted = set(figure.asked)
        for built in reversed(figure.constructions):
            if built.name in wanted:
                wanted.update(built.inputs)
        for built in figure.constructions:
            if built.name in wanted:
                self._place(built)
        self._measure(figure)

    def _add(self, step: Kind) -> int:
        self.steps.append(step)
        return len(self.steps) - 1

    def _placing(self, names: tuple[str, ...]) -> tuple[int, ...]:
        return tuple([self._placed[name] for name in names if name in self._placed])

    def _line(self, pair: tuple[str, ...]) -> Line:
        return plane.through(self._places[pair[0]], self._places[pair[1]])

    def _join(self, pair: tuple[str, ...]) -> int:
        if (ends := frozenset(pair)) not in self._joined:
            self._joined[ends] = self._add(Join(pair, self._line(pair), cites=self._placing(pair)))
        return self._joined[ends]

    def _place(self, built: Construction) -> None:
        inputs = built.inputs
        cites = (*self._placing(inputs), *[self._join(inputs[pair]) for pair in METHODS[built.rule].lines])
        if built.rule in ("foot", "mirror"):
            name, pair, line = inputs[0], inputs[1:], self._line(inputs[1:])
            normal = plane.perpendicular(self._places[name], line)
            cites = (self._add(Perpendicular(name, pair, normal, cites=cites)),)
            if built.rule == "mirror":
                cites = (self._add(Foot(name, pair, plane.meet(line, normal), cites=cites)),)
        step = Place(built.name, self._places[built.name], Working(built.rule, inputs), cites=cites)
        self._placed[built.name] = self._add(step)

    def _measure(self, figure: Figure) -> None:
        question, arms = figure.question, plane.arms(figure.question, figure.asked)
        vectors = [plane.vector(self._places[tail], self._places[head]) for tail, head in arms]
        found = []
        for arm, vector in zip(arms, vectors, strict=True):
            found.append(self._add(Vector(arm, vector, cites=self._placing(arm))))
            if question in ("distance", "length"):
                self._add(Square(arm, plane.dot(vector, vector), cites=(found[-1],)))
        if question == "angle":
            self._add(Product("dot", arms[0], arms[1], plane.dot(*vectors), cites=tuple(found)))
        elif question in ("area", "side", "parallel"):
            twice = plane.cross(*vectors)
            product = self._add(Product("cross", arms[0], arms[1], twice, cites=tuple(found)))
            if question == "area":
                self._add(Area(figure.asked, abs(twice) / 2, cites=(product,)))
