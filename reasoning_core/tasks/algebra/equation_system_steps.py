"""The steps of `equation_system`: one combination, substitution or root a line, of the equations that it cites."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.answers import read_number
from reasoning_core.core.claims import Facts
from reasoning_core.core.errors import Refuted, Skipped
from reasoning_core.core.fields import Field, Slipping, listed
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.kits.expressions.evaluation import Rational, divided
from reasoning_core.kits.expressions.expansion import Expander, simplified
from reasoning_core.kits.expressions.polynomials import (
    MONOMIALS,
    Polynomial,
    add,
    assign,
    degree,
    exponent,
    in_span,
    letters_of,
    monomial_text,
)
from reasoning_core.tasks.algebra.notation import Side, parse, plain_sum, with_wrong_digit, with_wrong_sign

Outcome = Fraction | str
"""A value, "none" or "undetermined"."""

MOST_CITED = 16
_WHOLE_NUMBER = re.compile(r" ?-?[0-9]{1,30}")
_LONE_LETTER = re.compile(r"\b[a-z]\b")
CONTRADICTION, VALUE = "a contradiction", "the value asked for"


class System(Struct, frozen=True):
    equations: list[str]
    asked: str

    def polynomials(self) -> list[Polynomial]:
        return [_difference(*equation.split("=")) for equation in self.equations]


@lru_cache(maxsize=256)
def _difference(left: str, right: str) -> Polynomial:
    """An equation is held as its left side less its right."""
    if _WHOLE_NUMBER.fullmatch(right) and (terms := plain_sum(left.strip())):
        return add(terms, {0: int(right)}, -1)
    expander = Expander()
    return add(expander.polynomial(parse(left)), expander.polynomial(parse(right)), -1)


class Assignment(Struct, frozen=True, gc=False):
    letter: str
    numeral: str

    def __str__(self) -> str:
        return f"{self.letter} = {self.numeral}"

    def meaning(self) -> tuple[str, Fraction]:
        return self.letter, read_number(self.numeral)


def _read_assignment(text: str) -> Assignment:
    letter, _, numeral = text.partition("=")
    read_number(numeral)  # Refuses any other text.
    return Assignment(letter.strip().lower(), numeral.strip())


ASSIGNMENT = Field("[a-z] *+=[^,:]++", read=_read_assignment, show=str)
ASSIGNMENTS = listed(ASSIGNMENT)
Case = Annotated[Assignment | None, ASSIGNMENT]
"""The supposition that a line holds under, if any."""


def _isolated(equation: Polynomial) -> Iterator[tuple[str, Polynomial]]:
    """Each variable that the equation gives without a division by others, and what it equals."""
    for letter in letters_of(equation):
        rest = dict(equation)
        coefficient = rest.pop(MONOMIALS[letter], 0)
        if coefficient and not any(exponent(monomial, letter) for monomial in rest):
            yield letter, add({}, rest, divided(-1, coefficient))


def only_root(equation: Polynomial) -> tuple[str, Rational] | None:
    """The variable and its value, if the equation has one variable and is linear or a perfect square."""
    if len(equation) > 3 or not (top := max(equation, default=0)):
        return None
    letter = monomial_text(top)[0]
    unit = MONOMIALS[letter]
    if not equation.keys() <= {0, unit, 2 * unit}:
        return None
    square, slope, constant = equation.get(2 * unit, 0), equation.get(unit, 0), equation.get(0, 0)
    if not square:
        return letter, divided(-constant, slope)
    if slope * slope == 4 * square * constant:
        return letter, divided(-slope, 2 * square)
    return None


def _consequences(cited: list[Polynomial]) -> Iterator[Polynomial]:
    """What one substitution gives: of one equation into another, or of several known values into one."""
    expander = Expander()
    for place, equation in enumerate(cited):
        others = cited[:place] + cited[place + 1 :]
        if len(others) == 1:
            for letter, value in _isolated(others[0]):
                yield expander.substitute(equation, letter, value)
        elif all(degree(other) == 1 == len(letters_of(other)) for other in others):
            for other in others:
                equation = expander.substitute(equation, *next(_isolated(other)))
            yield equation


def _follows(equation: Polynomial, cited: list[Polynomial]) -> bool:
    if len(cited) <= 2 and in_span(equation, cited):
        return True
    if len(cited) == 1:
        count = degree(cited[0]) // degree(equation) if degree(equation) else 0
        return count > 1 and in_span(Expander().power(equation, count), cited)
    return any(in_span(equation, [result]) for result in _consequences(cited))


def _has_wrong_constant(equation: Polynomial, cited: list[Polynomial]) -> bool:
    """Whether an equation that does not follow would, with another constant. It then contradicts those cited."""
    if not degree(equation):
        return False
    sources = [[result] for result in _consequences(cited)] + [cited] * (len(cited) <= 2)
    return any(in_span(equation, [*source, {0: 1}]) for source in sources)


class Solving(Ledger[System, Outcome]):
    """The facts are `CONTRADICTION` and `VALUE`, where they are derived under no supposition."""

    def __init__(self, problem: System) -> None:
        super().__init__(problem)
        self._given = {f"E{number}": text for number, text in enumerate(problem.equations, 1)}
        self.solutions: dict[Fraction, int] = {}
        """For each value of the variable asked for, the line of the first solution that has it."""

    @cached_property
    def facts(self) -> Facts:
        # The facts come from the search, which is made of these steps.
        from reasoning_core.tasks.algebra.facts import SystemFacts

        return SystemFacts(self.problem)

    def note(self, equation: Polynomial) -> None:
        """Take in an equation that holds under no supposition."""
        if equation and not degree(equation):
            self.establish(CONTRADICTION)
        elif equation.keys() - {0} == {MONOMIALS[self.problem.asked]}:
            self.establish(VALUE)

    def given(self, label: str) -> "Deduction | None":
        if label not in self._given:
            return None
        left, right = self._given[label].split("=")
        return Deduction(left, right)

    def support(self, answer: Outcome) -> None:
        solutions = list(self.solutions.values())
        if answer == "none":
            self.need(CONTRADICTION, "no contradiction has been derived")
        elif answer == "undetermined":
            if len(solutions) < 2:
                raise Skipped(f"two solutions that differ in {self.problem.asked} have not been shown")
            self.rest_on(solutions[:2])
        else:
            self.need(VALUE, f"{self.problem.asked} has not been derived")
            if not solutions:
                raise Skipped("no solution has been shown")
            self.rest_on(solutions)


class Deduction(Kind):
    """An equation. Whatever verb its line has, it may follow in any of the ways of `_follows`."""

    left: Side
    right: Side
    case: Case = None
    gone: Annotated[str, Field("[^:=]++", read=str.lower)] = ""
    """The term or variable that the line says it removes, if any."""

    def polynomial(self) -> Polynomial:
        return _difference(self.left, self.right)

    def keeps_gone(self, equation: Polynomial) -> bool:
        return not equation.keys().isdisjoint(simplified(parse(self.gone)) or equation)

    def check(self, known: Solving) -> None:
        equation, case = self.polynomial(), self.case and self.case.meaning()
        for other in known.cited:
            if isinstance(other, Solution | Stuck):
                raise Skipped("it cites a line that is not one equation")
            if other.case and other.case.meaning() != case:
                raise Refuted(f"it cites a line that holds only if {other.case}")
        if self.gone and self.keeps_gone(equation):
            raise Refuted(f"{self.gone} is still there")
        cited = [other.polynomial() for other in known.cited] if len(known.cited) <= MOST_CITED else []
        if len(known.cited) > MOST_CITED or not _follows(equation, cited):
            require(not _has_wrong_constant(equation, cited), "the lines cited give another constant")
            raise Skipped("no one combination, substitution or root of the lines cited gives it")
        for letter in _LONE_LETTER.findall(self.gone):
            holders = sum([letter in letters_of(other) for other in cited])
            require(holders >= min(2, len(cited)), f"the lines cited do not share {letter}")
        if not case:
            known.note(equation)

    def grant(self, known: Solving) -> None:
        equation = self.polynomial()
        if self.case or not (known.facts.implies(equation) or in_span(equation, known.problem.polynomials())):
            raise Skipped("the system is not known to imply it")
        known.note(equation)

    def slipped(self, at: Slipping) -> "Deduction | None":
        # One contradiction is a multiple of any other.
        if self.left == "0":
            return None
        if (isinstance(self, Factor) or at.rng.chance(0.15)) and (wrong := with_wrong_sign(self.left, at.rng)):
            return replace(self, left=wrong)
        return replace(self, right=with_wrong_digit(self.right, at.rng))


class Eliminate(Deduction):
    """a sum of multiples of two equations, which are lines or E1, E2, ..., as in `Eliminate x: 2*y = 4`"""

    form = "[[If {case}, eliminate|Eliminate]][[ {gone}: |: | ]]{left} = {right}"


class Substitute(Deduction):
    """one equation, with what another says of a variable put in, as in `Substitute y: x + 2 = 5`"""

    form = "[[If {case}, substitute|Substitute]][[ {gone}: |: | ]]{left} = {right}"

    def keeps_gone(self, equation: Polynomial) -> bool:
        return self.gone in letters_of(equation)


class Factor(Deduction):
    """one equation, rewritten, as in `Factor: (x - 3)^2 = 0`"""

    form = "[[If {case}, factor|Factor]][[: | {gone}: | ]]{left} = {right}"


class Solve(Deduction):
    """one equation divided through, or the root of a power that is 0, as in `Solve: x = 3`"""

    form = "[[If {case}, solve|Solve]][[: | {gone}: | ]]{left} = {right}"


class BareEquation(Deduction):
    """the verb may be left out"""

    rule = "eliminate"
    form = "[[If {case}, |]]{left} = {right}"


class Suppose(Kind):
    """a value for a free variable, as in `Suppose x = 1`. Only the lines that use it begin `If x = 1, `"""

    form = "[[|If {earlier}, ]]Suppose[[ |: ]]{case}"

    case: Annotated[Assignment, ASSIGNMENT]
    earlier: Case = None

    def polynomial(self) -> Polynomial:
        letter, value = self.case.meaning()
        return add({MONOMIALS[letter]: 1}, {0: value}, -1)

    def check(self, known: Solving) -> None:
        """Any value may be supposed."""


class Stuck(Kind):
    """a supposition is dropped: the lines cited hold these variables, and none is linear or a square in just one"""

    # Elimination does not work by trial, and needs this in one search of a hundred, so it is not marked `fails`.
    form = "If {case}, no line solves for {letters}"

    case: Annotated[Assignment, ASSIGNMENT]
    letters: Annotated[tuple[str, ...], listed(Field("[a-z]", read=str.lower))]

    def check(self, known: Solving) -> None:
        if not known.cited or not all(isinstance(other, Deduction) for other in known.cited):
            raise Skipped("it must cite the equations that are left")
        for other in known.cited:
            if other.case and other.case.meaning() != self.case.meaning():
                raise Refuted(f"it cites a line that holds only if {other.case}")
            if root := only_root(other.polynomial()):
                raise Refuted(f"a line that it cites does give {root[0]}")
        left = {letter for other in known.cited for letter in letters_of(other.polynomial())}
        require(set(self.letters) == left, "the lines cited have other variables")

    def slipped(self, at: Slipping) -> "Stuck":
        others = at.rng.sample(self.letters, len(self.letters) - 1)
        return replace(self, letters=tuple(sorted([*others, self.case.letter])))


class Solution(Kind):
    """values that satisfy every equation, as in `Solution: x = 1, y = 2`. A value needs a line that derives it and
    one solution, "undetermined" needs two solutions, and "none" needs a line such as `0 = 3`"""

    form = "[[|If {case}, ]]Solution[[: | ]]{values}"

    values: Annotated[tuple[Assignment, ...], ASSIGNMENTS]
    case: Case = None

    def check(self, known: Solving) -> None:
        values = dict(map(Assignment.meaning, self.values))
        require(len(values) == len(self.values), "a variable has two values")
        for number, equation in enumerate(known.problem.polynomials(), 1):
            if missing := set(letters_of(equation)) - values.keys():
                raise Skipped(f"{min(missing)} has no value")
            for letter, value in values.items():
                equation = assign(equation, letter, value)
            require(not equation, f"the values do not satisfy E{number}")
        known.solutions.setdefault(values[known.problem.asked], known.position)

    def slipped(self, at: Slipping) -> "Solution":
        return replace(self, values=ASSIGNMENTS.read(with_wrong_digit(", ".join(map(str, self.values)), at.rng)))


RULES = Kinds(
    Solving,
    Eliminate,
    Substitute,
    Factor,
    Solve,
    Suppose,
    Stuck,
    Solution,
    BareEquation,
    shows_citations=True,
    max_line=600,
)
