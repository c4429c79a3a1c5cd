"""Solve a mixture as a person would: eliminate down to its cores, then substitute back."""

from collections.abc import Hashable

from msgspec import Struct

from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind
from reasoning_core.kits.expressions.evaluation import Rational, divided
from reasoning_core.kits.expressions.polynomials import MONOMIALS, Polynomial, add, assign, monomial_text, text
from reasoning_core.tasks.algebra.equation_system_steps import (
    Assignment,
    Deduction,
    Eliminate,
    Factor,
    Solution,
    Solve,
    Substitute,
    Suppose,
)
from reasoning_core.tasks.algebra.systems import Mixture, sides

LARGEST_VALUE = 100_000


class Fact(Struct, gc=False):
    polynomial: Polynomial
    source: int | str
    """The step or the equation that states it."""
    case: Assignment | None = None


def squared(letter: str, root: Rational) -> str:
    return f"({text({MONOMIALS[letter]: root.denominator, 0: -root.numerator})})^2"


class Elimination:
    def __init__(self, mixture: Mixture, labels: list[str]) -> None:
        self.steps: list[Kind] = []
        self._mixture = mixture
        self._labels = labels
        self._cores: dict[int, Fact] = {}
        self._positions: dict[Hashable, int] = {}

    def unmix(self, place: int) -> Fact:
        """Equation `place`, without the cores that were mixed into it."""
        if place not in self._cores:
            mixture = self._mixture
            fact = Fact(mixture.equations[place], self._labels[place])
            for other, multiplier in mixture.mixes[place]:
                if len(fact.polynomial) - (0 in fact.polynomial) < 2:
                    raise Reject("an elimination solves a variable early")
                core = self.unmix(other)
                rest = add(fact.polynomial, core.polynomial, -multiplier)
                fact = self._derive(Eliminate, monomial_text(mixture.cores[other].lead), rest, fact, core)
            self._cores[place] = fact
        return self._cores[place]

    def solution(self, last: Rational) -> Rational:
        """Work out a whole solution, with this value for a free variable. Returns the value asked for."""
        letters, cores = self._mixture.letters, self._mixture.cores
        facts = [self.unmix(place) for place in range(len(cores))]
        values: dict[int, Rational] = {}
        if len(cores) < len(letters):
            case, values[len(cores)] = Assignment(letters[-1], str(last)), last
            facts.append(Fact({}, len(self.steps), case))
            self.steps.append(Suppose(case))
        for place in range(len(cores) - 1, -1, -1):
            fact = facts[place]
            for other in cores[place].uses:
                rest = assign(fact.polynomial, letters[other], values[other])
                if rest != fact.polynomial:
                    fact = self._derive(Substitute, letters[other], rest, fact, facts[other])
            values[place], facts[place] = self._solve(letters[place], fact, cores[place].is_square)
        listed = [Assignment(letters[place], str(values[place])) for place in sorted(values, key=letters.__getitem__)]
        self.steps.append(Solution(tuple(listed), cites=tuple([fact.source for fact in reversed(facts)])))
        return values[self._mixture.asked]

    def _solve(self, letter: str, fact: Fact, is_square: bool) -> tuple[Rational, Fact]:
        unit, polynomial = MONOMIALS[letter], fact.polynomial
        if is_square:
            value = divided(-polynomial.get(unit, 0), 2 * polynomial[2 * unit])
        else:
            value = divided(-polynomial.get(0, 0), polynomial[unit])
        if max(abs(value.numerator), value.denominator) > LARGEST_VALUE:
            raise Reject("a second solution has large numbers")
        if is_square and value:
            fact = self._write(Factor(squared(letter, value), "0", fact.case, cites=(fact.source,)), polynomial)
        if is_square or polynomial[unit] != 1:
            fact = self._write(Solve(letter, str(value), fact.case, cites=(fact.source,)), polynomial)
        return value, fact

    def _derive(self, kind: type[Deduction], gone: str, polynomial: Polynomial, first: Fact, second: Fact) -> Fact:
        left, right = sides(polynomial)
        step = kind(left, right, first.case or second.case, gone, cites=(first.source, second.source))
        return self._write(step, polynomial)

    def _write(self, step: Deduction, polynomial: Polynomial) -> Fact:
        """A second solution shares the lines of the first where it can."""
        position = self._positions.setdefault((step.left, step.right, step.case, step.gone), len(self.steps))
        if position == len(self.steps):
            self.steps.append(step)
        return Fact(polynomial, position, step.case)
