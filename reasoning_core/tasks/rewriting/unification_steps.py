"""The steps of unification: each puts the known values into one equation, and solves it or shows that it fails."""

import re
from collections.abc import Mapping
from typing import Annotated

from msgspec import Struct

from reasoning_core.core.errors import Skipped
from reasoning_core.core.fields import Field, Integer, in_one_item
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.kits.terms.first_order import differences, instance, unifier, variables_in
from reasoning_core.kits.terms.notation import TERM_PATTERN, VARIABLES, Term, read_term, shown, symbol_off


class Equations(Struct, frozen=True):
    equations: list[str]
    """Each is two terms with `=` between them."""
    asked: str = ""
    """The variable whose value is wanted. With none, the question is whether there is a solution."""


def sides(equation: str) -> tuple[str, str]:
    left, right = equation.split("=")
    return left, right


def _read_equation(text: str) -> str:
    return "=".join(map(read_term, sides(text)))


_EQUATION = f"{TERM_PATTERN} ?= ?{TERM_PATTERN}"
_find_equations = re.compile(rf"\b{_EQUATION}", re.IGNORECASE).findall
Equation = Annotated[str, Field(_EQUATION, read=_read_equation, show=shown)]
Bindings = Annotated[
    tuple[str, ...],
    Field(
        f"{_EQUATION}(?:(?:,? and |, ?){_EQUATION})*+",
        read=lambda text: tuple(map(_read_equation, _find_equations(text))),
        show=lambda bindings: " and ".join(map(shown, bindings)),
    ),
]


def resolved(text: str, values: Mapping[str, str]) -> str:
    """`text` with values put in until none of its variables has one."""
    while (fuller := instance(text, values)) != text:
        text = fuller
    return text


def solution(equations: list[str]) -> dict[str, str] | None:
    """Values that `resolved` turns into the most general unifier, or None if there is none."""
    values: dict[str, str] = {}
    for equation in equations:
        if (more := unifier(*sides(resolved(equation, values)))) is None:
            return None
        values |= more
    return values


class Values(Ledger[Equations, str]):
    """A fact is a variable that has a value, the number of an equation that is satisfied, or "no"."""

    def __init__(self, problem: Equations) -> None:
        super().__init__(problem)
        self.values: dict[str, str] = {}
        solved = solution(problem.equations)
        self.solvable = solved is not None
        # From a contradiction anything follows, so a line is then false only if it goes against the lines above.
        self.truth = solved or self.values

    def may_hold(self, left: str, right: str) -> bool:
        return unifier(resolved(left, self.truth), resolved(right, self.truth)) is not None

    def filled(self, text: str) -> str:
        """`text` with the known values, on whose lines the step then rests."""
        while known := [name for name in variables_in(text) if name in self.values]:
            for name in known:
                self.use(name)
            text = instance(text, self.values)
        return text

    def restates(self, number: int, equation: str) -> bool:
        """Whether the known values turn the numbered equation into this one. Raises `Refuted` if no values could."""
        require(1 <= number <= len(self.problem.equations), f"there is no equation {number}")
        left, right = sides(given := self.problem.equations[number - 1])
        readings = (given, f"{right}={left}")
        require(any(self.may_hold(equation, one) for one in readings), f"equation {number} does not become that")
        return resolved(equation, self.values) in map(self.filled, readings)

    def support(self, answer: str) -> None:
        if self.problem.asked:
            if self.filled(self.problem.asked) != answer:
                raise Skipped("that value has not been derived")
        elif answer == "no":
            self.need("no", "no equation has been shown to fail")
        else:
            for number in range(1, len(self.problem.equations) + 1):
                self.need(number, f"equation {number} has not been solved")


_UNKNOWN_VALUES = "it uses values that have not been derived"


class Solves(Kind):
    """an equation with the known values put in, and the values that it gives, unless it is itself a variable's value"""

    form = "Equation {number} [[reads|becomes|is]] {equation}[[, so {bindings}|]]."
    slips = {"equation": symbol_off, "bindings": in_one_item(symbol_off)}

    number: Integer
    equation: Equation
    bindings: Bindings = ()

    def check(self, known: Values) -> None:
        restated = known.restates(self.number, self.equation)
        left, right = sides(resolved(self.equation, known.values))
        implied = unifier(left, right)
        is_binding = any(side in VARIABLES for side in sides(self.equation))
        stated = self.bindings or ((self.equation,) if is_binding else ())
        values = dict(known.values)
        for binding in stated if implied is not None else ():
            one, other = sides(instance(resolved(binding, known.values), implied or {}))
            require(known.may_hold(one, other), f"the equation does not give {shown(binding)}")
            restated = restated and one == other
            values |= unifier(*sides(resolved(binding, values))) or {}
        if not restated or (stated and implied is None):
            raise Skipped(
                _UNKNOWN_VALUES if implied is not None else "the equation has no solution to take values from"
            )
        for name in values.keys() - known.values.keys():
            known.establish(name)
        if resolved(left, values) == resolved(right, values):
            known.establish(self.number)
        known.values.update(values)


class Holds(Kind):
    """an equation whose sides are the same once the known values are put in"""

    form = "Equation {number} [[reads|becomes|is]] {equation}, which holds."
    slips = {"equation": symbol_off}

    number: Integer
    equation: Equation

    def check(self, known: Values) -> None:
        restated = known.restates(self.number, self.equation)
        left, right = sides(resolved(self.equation, known.values))
        require(known.may_hold(left, right), "its sides differ")
        if not restated or left != right:
            raise Skipped(_UNKNOWN_VALUES)
        known.establish(self.number)


class Fails(Kind):
    """an equation that sets two different symbols equal, or a variable and a larger term that contains it"""

    form = "Equation {number} [[reads|becomes|is]] {equation}, but {one} can never equal {other}."
    slips = {"equation": symbol_off}

    number: Integer
    equation: Equation
    one: Term
    other: Term

    def check(self, known: Values) -> None:
        restated = known.restates(self.number, self.equation)
        meeting = differences(*sides(self.equation))
        # The two may be named with some of the equal symbols around them.
        named = differences(self.one, self.other)
        require(
            all(pair in meeting or pair[::-1] in meeting for pair in named), "the equation does not set those equal"
        )
        require(named and not known.solvable, "those can be equal")
        if not restated or known.may_hold(known.filled(self.one), known.filled(self.other)):
            raise Skipped(_UNKNOWN_VALUES)
        known.establish("no")


def _openness(equation: str) -> tuple[bool, int]:
    return not any(map(str.islower, sides(equation))), len(variables_in(equation))


def solving_steps(equations: list[str]) -> list[Kind]:
    """The run of a solver that takes next an equation with a side that is known, or else with the fewest unknowns."""
    waiting = dict(enumerate(equations, 1))
    openness = {number: _openness(equation) for number, equation in waiting.items()}
    cites: dict[int, tuple[int, ...]] = dict.fromkeys(waiting, ())
    steps: list[Kind] = []
    while waiting:
        number = min(waiting, key=openness.__getitem__)
        left, right = sides(equation := waiting.pop(number))
        values = unifier(left, right)
        if values is None:
            one, other = next(pair for pair in differences(left, right) if unifier(*pair) is None)
            return [*steps, Fails(number, equation, one, other, cites=cites[number])]
        if not values:
            steps.append(Holds(number, equation, cites=cites[number]))
            continue
        bindings = () if left.isupper() or right.isupper() else tuple(map("=".join, values.items()))
        for later, text in waiting.items():
            if not values.keys().isdisjoint(text):
                waiting[later] = instance(text, values)
                openness[later] = _openness(waiting[later])
                cites[later] += (len(steps),)
        steps.append(Solves(number, equation, bindings, cites=cites[number]))
    return steps
