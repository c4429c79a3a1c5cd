"""Audit `planar_geometry`: each new point is the one solution that sympy finds of the conditions that define it."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from sympy import QQ, ring
from sympy.polys.solvers import solve_lin_sys

from reasoning_core.audit.phrasebook import Phrasebook
from reasoning_core.core.errors import Unreadable

_PHRASES = Phrasebook.from_file("planar_geometry")
_CONSTRUCTIONS = ("midpoint", "half_turn", "quarter_turn", "translation", "foot", "mirror", "crossing")
_QUESTIONS = ("coordinates", "squared_distance", "area", "side", "angle", "length", "parallel")
_RING, _X, _Y = ring("x, y", QQ)


@dataclass(frozen=True)
class _Vector:
    x: Any
    y: Any

    def __sub__(self, other: "_Vector") -> "_Vector":
        return _Vector(self.x - other.x, self.y - other.y)

    def dot(self, other: "_Vector") -> Any:
        return self.x * other.x + self.y * other.y

    def cross(self, other: "_Vector") -> Any:
        return self.x * other.y - self.y * other.x


def _conditions(meaning: str, points: list[_Vector]) -> list[Any]:
    """Expressions in the new point's coordinates that must be zero."""
    new = _Vector(_X, _Y)
    match meaning, points:
        case "midpoint", [a, b]:
            zero = (new - a) - (b - new)
        case "half_turn", [a, b]:
            zero = (new - b) - (b - a)
        case "quarter_turn", [a, b]:
            arm = a - b
            return [arm.dot(new - b), arm.cross(new - b) - arm.dot(arm)]
        case "translation", [a, b, c]:
            zero = (new - a) - (c - b)
        case "foot", [a, b, c]:
            return [(c - b).dot(new - a), (c - b).cross(new - b)]
        case "mirror", [a, b, c]:
            return [(c - b).dot(new - a), (c - b).cross(new - b) + (c - b).cross(a - b)]
        case "crossing", [a, b, c, d]:
            return [(b - a).cross(new - a), (d - c).cross(new - c)]
    return [zero.x, zero.y]


def _by_sign(value: Any, negative: str, zero: str, positive: str) -> str:
    return negative if value < 0 else positive if value > 0 else zero


def _answer(question: str, points: list[_Vector]) -> str | None:
    """None where the question has no one answer: a line through one point, say, or two lines that coincide."""
    match question.removeprefix("ask_"), points:
        case "coordinates", [a]:
            return f"({a.x}, {a.y})"
        case "squared_distance", [a, b]:
            return str((b - a).dot(b - a))
        case "area", [a, b, c] if twice := (b - a).cross(c - a):
            return str(abs(twice) / 2)
        case "side", [a, b, c] if a != b:
            return _by_sign((b - a).cross(c - a), "right", "on", "left")
        case "angle", [a, b, c] if (a - b).cross(c - b):
            return _by_sign((a - b).dot(c - b), "obtuse", "right", "acute")
        case "length", [a, b, c, d]:
            return _by_sign((b - a).dot(b - a) - (d - c).dot(d - c), "shorter", "equal", "longer")
        case "parallel", [a, b, c, d] if c != d and ((b - a).cross(c - a) or (b - a).cross(d - a)):
            return "no" if (b - a).cross(d - c) else "yes"
    return None


def planar_geometry(prompt: str, answer: str) -> bool:
    reading = _PHRASES.read(prompt)
    reading.one("axes", "points_and_axes")
    given = re.findall(r"(\w+) = \((.+?), (.+?)\)", reading.one("points", "points_and_axes").slots["points"])
    known = {name: _Vector(*[QQ(*Fraction(text).as_integer_ratio()) for text in place]) for name, *place in given}

    def named(slots: dict[str, str]) -> list[_Vector]:
        try:
            return [known[slots[slot]] for slot in "abcd" if slot in slots]
        except KeyError as error:
            raise Unreadable(f"the point {error} is not defined") from error

    for meaning, slots in reading:
        if meaning in _CONSTRUCTIONS:
            solution = solve_lin_sys(_conditions(meaning, named(slots)), _RING)
            if slots["p"] in known or len(solution or ()) != 2:
                return False
            known[slots["p"]] = _Vector(_RING(solution[_X]).const(), _RING(solution[_Y]).const())
    question, slots = reading.one(*[f"ask_{question}" for question in _QUESTIONS])
    return _answer(question, named(slots)) == answer
