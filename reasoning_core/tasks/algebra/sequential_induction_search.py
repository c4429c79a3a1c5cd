"""Find a recurrence from its terms alone: fit the large terms, try remainders in turn, then take off powers of n."""

from collections.abc import Generator, Iterable, Iterator
from itertools import combinations
from math import factorial
from typing import TypeVar

from msgspec import Struct

from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Search
from reasoning_core.tasks.algebra import recurrences as shapes
from reasoning_core.tasks.algebra.fitting import best_multiples, error_left, gaps, less, matching
from reasoning_core.tasks.algebra.formulas import LARGEST_NUMBER, Prefix
from reasoning_core.tasks.algebra.recurrences import NAMES, Feature, Recurrence, Term
from reasoning_core.tasks.algebra.sequential_induction_steps import (
    SEQUENCE,
    Fit,
    Gaps,
    Match,
    Mismatch,
    Subtract,
    conclusion,
)

T = TypeVar("T")
Working = Generator[Kind, None, T]

LEAST_VALUES = 4
"""Fewer values show no pattern, since each parity needs two."""
MOST_VALUES = 40
LARGEST_VALUE = 10**18
LAST_INDEX = 50
MOST_LARGE_TERMS = 4
LARGEST_MULTIPLE = 9
"""A fit with a larger multiple is passed over unless it is exact."""
SMALL_ERROR = 50
FITTING_ORDER = 2
TRYING_ORDER = 3

_EARLIER = (shapes.PREVIOUS, shapes.SECOND, shapes.THIRD)
_LARGE = (
    *_EARLIER,
    *[shapes.times(shapes.SIGN, earlier) for earlier in _EARLIER],
    *shapes.FACTORIAL_LEADS,
    shapes.DOUBLING,
    shapes.times(shapes.INDEX, shapes.DOUBLING),
)
_REMAINDERS = sorted([feature for shape in shapes.REMAINDER_SHAPES for feature in shape], key=lambda one: one.size)
_ALTERNATING = (shapes.SIGN, *[shapes.times(shapes.SIGN, power) for power in shapes.POWERS])
_TEXTS = {feature.template: feature.template.format(*NAMES) for feature in (*_LARGE, *_REMAINDERS)}


class _Row(Struct, frozen=True):
    """Values that run to the end of the sequence, and the line that shows them."""

    values: tuple[int, ...]
    source: int | str
    order: int = 0
    """How many times gaps were taken."""
    taken: tuple[Term, ...] = ()
    """The terms that were subtracted from the sequence."""

    def depends_only_on_parity(self) -> bool:
        return self.values[2:] == self.values[:-2]

    def has_room_for_gaps(self) -> bool:
        return len(self.values) >= LEAST_VALUES + 2


class _Scratch:
    def __init__(self, problem: Prefix) -> None:
        self._problem = problem
        self._lines = 0
        self._histories = [(n, problem.terms[: n - problem.first]) for n in problem.tested]

    def search(self) -> Search:
        problem = self._problem
        rest = _Row(tuple(problem.terms[problem.order :]), SEQUENCE)
        for term in (yield from self._large_terms(rest)):
            rest = yield from self._subtract(rest, term)
        worn = yield from self._wear_down(rest, TRYING_ORDER)
        if worn.depends_only_on_parity():
            return (yield from self._finish(rest, worn))
        # A short row has no room to confirm a higher power, which may still be worth a guess.
        if worn.order < TRYING_ORDER and (answer := (yield from self._finish(rest, (yield from self._gaps(worn))))):
            return answer
        # No remainder, even times n, can account for more.
        if max(worn.values) - min(worn.values) > 2**worn.order * LARGEST_NUMBER * problem.tested.stop:
            return None
        for feature in self._allowed(_REMAINDERS):
            column, text = gaps(self._column(feature), worn.order), _TEXTS[feature.template]
            count, multiple = matching(worn.values, column)
            if count < len(column):
                yield self._counted(Mismatch(text, column[: count + 1], cites=(worn.source,)))
                continue
            yield self._counted(Match(text, column, multiple, cites=(worn.source,)))
            smooth = yield from self._subtract(rest, Term(multiple, feature))
            if answer := (yield from self._finish(smooth, (yield from self._wear_down(smooth, TRYING_ORDER)))):
                return answer
        return None

    def _large_terms(self, sequence: _Row) -> Working[list[Term]]:
        """Fit each term alone, then each pair, then the best so far with one more, while that halves the error."""
        row = sequence
        while row.order < FITTING_ORDER and row.has_room_for_gaps():
            row = yield from self._gaps(row)
        columns = {feature: gaps(self._column(feature), row.order) for feature in self._allowed(_LARGE)}
        best: list[Term] = []
        least = sum(map(abs, row.values))
        for count in range(1, MOST_LARGE_TERMS + 1):
            kept, before = [term.feature for term in best], least
            choices = [(*kept, feature) for feature in columns if feature not in kept]
            # One term alone may only mimic two others, so its fit is trusted only if it leaves little.
            if count == 2 and least > SMALL_ERROR * len(row.values):
                choices = list(combinations(columns, 2))
            for features in choices:
                chosen = [columns[feature] for feature in features]
                if (multiples := best_multiples(row.values, chosen)) is None:
                    continue
                error = error_left(row.values, multiples, chosen)
                texts = tuple([_TEXTS[feature.template] for feature in features])
                yield self._counted(Fit(texts, multiples, error, cites=(row.source,)))
                is_gain = error < least and (count == 1 or 2 * error <= before)
                if is_gain and (not error or max(map(abs, multiples)) <= LARGEST_MULTIPLE):
                    best, least = [term for term in map(Term, multiples, features) if term.coefficient], error
                if not error:
                    return best
            if least == before and count > 1:
                break
        return best

    def _wear_down(self, row: _Row, most: int) -> Working[_Row]:
        while row.order < most and row.has_room_for_gaps() and not row.depends_only_on_parity():
            row = yield from self._gaps(row)
        return row

    def _finish(self, rest: _Row, worn: _Row) -> Search:
        """Take off the powers of n, highest first. Gaps of order k turn n^k into 2^k*k!, and keep the sign (-1)^n."""
        while worn.depends_only_on_parity():
            power, last, before = worn.order, worn.values[-1], worn.values[-2]
            even, odd = (before, last) if self._problem.tested[-1] % 2 else (last, before)
            scale = 2 * 2**power * factorial(power)
            if (even + odd) % scale or (even - odd) % scale:
                break
            if power and even + odd:
                rest = yield from self._subtract(rest, Term((even + odd) // scale, shapes.POWERS[power - 1]))
            if even != odd:
                rest = yield from self._subtract(rest, Term((even - odd) // scale, _ALTERNATING[power]))
            if not power:
                return (yield from self._conclude(rest))
            worn = yield from self._wear_down(rest, power - 1)
        return None

    def _conclude(self, rest: _Row) -> Search:
        rule = Recurrence(list(rest.taken), rest.values[0])
        largest = max(map(abs, [rule.constant, *[term.coefficient for term in rule.terms]]))
        if not rule.terms or rule.size > self._problem.limit or largest > LARGEST_NUMBER:
            return None
        yield from conclusion(self._problem, rule.template(), self._lines)
        return rule.template().format(*NAMES)

    def _allowed(self, features: Iterable[Feature]) -> Iterator[Feature]:
        return (feature for feature in features if feature.lag <= self._problem.order)

    def _column(self, feature: Feature) -> list[int]:
        return [feature.value(n, history) for n, history in self._histories]

    def _gaps(self, row: _Row) -> Working[_Row]:
        values, order = gaps(row.values), row.order + 1
        yield self._counted(Gaps(self._problem.tested.stop - len(values), values, order, cites=(row.source,)))
        return _Row(values, self._lines - 1, order)

    def _subtract(self, row: _Row, term: Term) -> Working[_Row]:
        values, text = less(row.values, term.coefficient, self._column(term.feature)), term.template().format(*NAMES)
        yield self._counted(Subtract(self._problem.tested.start, values, text, cites=(row.source,)))
        return _Row(values, self._lines - 1, taken=(*row.taken, term))

    def _counted(self, step: Kind) -> Kind:
        self._lines += 1
        return step


def search(problem: Prefix) -> Search:
    fits_a_page = LEAST_VALUES <= len(problem.tested) <= MOST_VALUES and max(map(abs, problem.terms)) <= LARGEST_VALUE
    if not fits_a_page or problem.first < 0 or problem.tested[-1] > LAST_INDEX:
        return None
    return (yield from _Scratch(problem).search())
