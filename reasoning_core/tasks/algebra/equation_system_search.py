"""Solve a system from its equations alone: eliminate, solve what can be solved, and suppose a value when stuck."""

from collections import Counter
from collections.abc import Generator
from itertools import combinations
from math import gcd, lcm
from typing import NamedTuple, TypeVar

from msgspec import Struct

from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Search
from reasoning_core.kits.expressions.evaluation import Rational
from reasoning_core.kits.expressions.polynomials import (
    MONOMIALS,
    Polynomial,
    add,
    assign,
    degree,
    letters_of,
    monomial_text,
)
from reasoning_core.tasks.algebra.elimination import Fact, squared
from reasoning_core.tasks.algebra.equation_system_steps import (
    MOST_CITED,
    Assignment,
    Deduction,
    Eliminate,
    Factor,
    Solution,
    Solve,
    Stuck,
    Substitute,
    Suppose,
    System,
    only_root,
)
from reasoning_core.tasks.algebra.systems import sides

T = TypeVar("T")
Working = Generator[Kind, None, T]

MOST_EQUATIONS = 24
LONGEST_EQUATION = 500
GUESSES = (1, 2, 3)
"""0 would wipe out products, and with them the variables that they fix."""


class _TooLarge(Exception):
    """A line would be too long to work by hand."""


class _Page(Struct):
    """The equations that are still open, and the values found."""

    open: list[Fact]
    values: dict[str, Rational] = {}
    sources: list[int | str] = []
    contradicted: bool = False


class _Cancelling(NamedTuple):
    monomial: int
    pivot: Fact
    others: list[Fact]


def _whole(polynomial: Polynomial) -> Polynomial:
    if all(type(value) is int for value in polynomial.values()):
        return polynomial
    scale = lcm(*[value.denominator for value in polynomial.values()])
    return {monomial: int(value * scale) for monomial, value in polynomial.items()}


def _cancelled(monomial: int, first: Polynomial, second: Polynomial) -> Polynomial:
    """The combination without `monomial`, in the smallest whole numbers."""
    rest = add({term: value * second[monomial] for term, value in first.items()}, second, -first[monomial])
    divisor = gcd(*map(int, rest.values())) if rest.keys() - {0} else 1
    return {term: value // divisor for term, value in rest.items()}


def _entangled(facts: list[Fact]) -> list[Fact]:
    """Those that have no term to themselves."""
    seen, shared = {0}, {0}
    for fact in facts:
        shared |= seen.intersection(fact.polynomial)
        seen.update(fact.polynomial)
    return [fact for fact in facts if shared.issuperset(fact.polynomial)]


def _hidden_square(facts: list[Fact]) -> _Cancelling | None:
    """Two equations that differ only in a variable and its square may leave a perfect square."""
    for pivot, fact in combinations(facts, 2):
        first, second = fact.polynomial.keys() - {0}, pivot.polynomial.keys() - {0}
        shared = max(first & second, default=0)
        if shared and len(first ^ second) == 2 and only_root(_cancelled(shared, fact.polynomial, pivot.polynomial)):
            return _Cancelling(shared, pivot, [fact])
    return None


def _next_elimination(facts: list[Fact]) -> _Cancelling | None:
    """The shortest equation cancels its rarest term. None if there is nothing to gain."""
    pivots = inner = _entangled(facts)
    if not pivots:
        return _hidden_square(facts)
    # Equations with a term to themselves can wait, as in Gaussian elimination, until the others are in echelon form.
    while len(fewer := _entangled(inner)) < len(inner):
        inner = fewer
    pivot, others = min(inner or pivots, key=lambda fact: len(fact.polynomial)), inner or facts
    terms = [term for fact in others for term in fact.polynomial]
    monomial = min(filter(None, pivot.polynomial), key=lambda term: (terms.count(term), -term))
    return _Cancelling(monomial, pivot, [fact for fact in others if fact is not pivot and monomial in fact.polynomial])


class _Scratch:
    def __init__(self, problem: System) -> None:
        self._problem = problem
        self._lines = 0

    def search(self) -> Search:
        given, asked = self._problem.polynomials(), self._problem.asked
        if not all(map(degree, given)):
            return None
        page = _Page([Fact(_whole(equation), f"E{number}") for number, equation in enumerate(given, 1)])
        yield from self._settle(page)
        if page.contradicted:
            return "none"
        letters = {letter for equation in given for letter in letters_of(equation)}
        if len(page.values) == len(letters):
            yield self._solution(page)
            return str(page.values[asked])
        # A value for a variable in products and powers does most to make the rest linear.
        terms: list[Polynomial] = [{monomial: 1} for fact in page.open for monomial in fact.polynomial]
        weights: Counter[str] = Counter()
        for term in terms:
            weights.update(dict.fromkeys(letters_of(term), degree(term) ** 3))
        for letter in sorted(letters - page.values.keys(), key=lambda letter: (-weights[letter], letter)):
            seen = set()
            for guess in GUESSES:
                case, trial = Assignment(letter, str(guess)), _Page([*page.open], {**page.values}, [*page.sources])
                yield self._counted(Suppose(case))
                yield from self._put_in(trial, letter, guess, Fact({}, self._lines - 1, case))
                yield from self._settle(trial)
                if trial.contradicted:
                    continue
                if len(trial.values) < len(letters):
                    if not 0 < len(trial.open) <= MOST_CITED:
                        return None
                    left = sorted({name for fact in trial.open for name in letters_of(fact.polynomial)})
                    yield self._counted(Stuck(case, tuple(left), cites=tuple([fact.source for fact in trial.open])))
                    break
                yield self._solution(trial)
                if asked in page.values:
                    return str(page.values[asked])
                seen.add(trial.values[asked])
                if len(seen) > 1:
                    return "undetermined"
        return None

    def _settle(self, page: _Page) -> Working[None]:
        while not page.contradicted:
            for fact in page.open:
                if root := only_root(fact.polynomial):
                    page.open = [other for other in page.open if other is not fact]
                    yield from self._put_in(page, *root, (yield from self._solve(fact, *root)))
                    break
            else:
                if (elimination := _next_elimination(page.open)) is None:
                    return
                monomial, pivot, others = elimination
                for fact in others:
                    rest = _cancelled(monomial, fact.polynomial, pivot.polynomial)
                    yield self._rewrite(page, fact, Eliminate, monomial_text(monomial), rest, pivot)
                    if page.contradicted:
                        return

    def _solve(self, fact: Fact, letter: str, value: Rational) -> Working[Fact]:
        is_square = degree(fact.polynomial) == 2
        if is_square and value:
            yield self._counted(Factor(squared(letter, value), "0", fact.case, cites=(fact.source,)))
            fact = Fact(fact.polynomial, self._lines - 1, fact.case)
        if is_square or fact.polynomial[MONOMIALS[letter]] != 1:
            yield self._counted(Solve(letter, str(value), fact.case, cites=(fact.source,)))
            fact = Fact(fact.polynomial, self._lines - 1, fact.case)
        return fact

    def _put_in(self, page: _Page, letter: str, value: Rational, source: Fact) -> Working[None]:
        page.values[letter] = value
        page.sources.append(source.source)
        for fact in list(page.open):
            if not page.contradicted and letter in "".join(map(monomial_text, fact.polynomial)):
                rest = _whole(assign(fact.polynomial, letter, value))
                yield self._rewrite(page, fact, Substitute, letter, rest, source)

    def _rewrite(self, page: _Page, fact: Fact, kind: type[Deduction], gone: str, rest: Polynomial, by: Fact) -> Kind:
        """The step that turns `fact` into `rest`, which takes its place on the page unless it is 0 = 0."""
        (left, right), case = sides(rest), fact.case or by.case
        if len(left) + len(right) > LONGEST_EQUATION:
            raise _TooLarge
        place = page.open.index(fact)
        page.open[place : place + 1] = [Fact(rest, self._lines, case)] if rest else []
        page.contradicted = rest.keys() == {0}
        return self._counted(kind(left, right, case, gone, cites=(fact.source, by.source)))

    def _solution(self, page: _Page) -> Kind:
        values = tuple([Assignment(letter, str(value)) for letter, value in sorted(page.values.items())])
        if len(", ".join(map(str, values))) > LONGEST_EQUATION:
            raise _TooLarge
        return self._counted(Solution(values, cites=tuple(page.sources)))

    def _counted(self, step: Kind) -> Kind:
        self._lines += 1
        return step


def search(problem: System) -> Search:
    if len(problem.equations) > MOST_EQUATIONS:
        return None
    try:
        return (yield from _Scratch(problem).search())
    except _TooLarge:
        return None
