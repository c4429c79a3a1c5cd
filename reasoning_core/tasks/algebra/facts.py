"""What the algebra tasks decide of equations in free text."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from msgspec import Struct

from reasoning_core.core.claims import Facts
from reasoning_core.core.errors import Undecided, Unreadable
from reasoning_core.kits.expressions.evaluation import Rational
from reasoning_core.kits.expressions.polynomials import Polynomial, assign, degree, in_span, letters_of
from reasoning_core.tasks.algebra.equation_system_search import search
from reasoning_core.tasks.algebra.equation_system_steps import Solution, Suppose, System

_TERM = r"\ba(?:\(\d{1,4}\)|_\d{1,4}\b|\[\d{1,4}\])"
_PREDICTION = re.compile(rf"{_TERM} ?[=≈]")


class _Solved(Struct):
    values: dict[str, Rational]
    """One solution. It is empty if none was found."""
    is_forced: bool


class SystemFacts(Facts):
    """An equation is false if no solution satisfies it. A system with no solution implies anything."""

    has_algebra = True

    def __init__(self, system: System) -> None:
        self._system = system

    @cached_property
    def _solved(self) -> _Solved:
        is_forced = True
        with suppress(Undecided, Unreadable):
            for step in search(self._system):
                is_forced = is_forced and not isinstance(step, Suppose)
                if isinstance(step, Solution):
                    return _Solved(dict([value.meaning() for value in step.values]), is_forced)
        return _Solved({}, False)

    @cached_property
    def _equations(self) -> list[Polynomial]:
        return self._system.polynomials()

    def implies(self, difference: Mapping[int, Rational]) -> bool | None:
        equation, solved = dict(difference), self._solved
        letters = letters_of(equation)
        if not solved.values or not solved.values.keys() >= set(letters):
            return None
        if solved.is_forced:
            for letter in letters:
                equation = assign(equation, letter, solved.values[letter])
            return not equation
        if in_span(equation, self._equations):
            return True
        return False if in_span(equation, [*self._equations, {0: 1}]) else None


class ExpansionFacts(Facts):
    has_algebra = True

    def implies(self, difference: Mapping[int, Rational]) -> bool | None:
        """Sides that differ in one term are a failed identity, unless that may be a spot check such as `x = 0`."""
        (_, coefficient), *others = difference.items()
        return None if others or (degree(dict(difference)) == 1 and abs(coefficient) == 1) else False


class SequenceFacts(Facts):
    terms = re.compile(_TERM)

    def __init__(self, values: list[int], first: int) -> None:
        self._values = dict(enumerate(values, first))

    def value(self, term: str) -> int | None:
        return self._values.get(int(term[2:].rstrip(")]")))

    def is_arithmetic(self, text: str) -> bool:
        """`a(4) = 15` may be what a rule under test predicts."""
        return not _PREDICTION.match(text)
