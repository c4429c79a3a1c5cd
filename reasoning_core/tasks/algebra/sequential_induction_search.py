"""Find a recurrence from its terms alone: fit the large terms, try remainders in turn, then take off powers of n."""

from collections.abc import Generator, Iterable
from functools import cache
from itertools import pairwise, product
from math import factorial
from operator import mul
from typing import TypeVar

from msgspec import Struct

from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Search
from reasoning_core.tasks.algebra import recurrences as shapes
from reasoning_core.tasks.algebra.fitting import Fitter, gaps, less, matching
from reasoning_core.tasks.algebra.formulas import LARGEST_NUMBER, Prefix
from reasoning_core.tasks.algebra.recurrences import NAMES, Feature, Recurrence, Term
from reasoning_core.tasks.algebra.sequential_induction_steps import (
    SEQUENCE,
    Fit,
    Gaps,
    Match,
    Mismatch,
    Mismatches,
    Subtract,
    conclusion,
)

T = TypeVar("T")
Working = Generator[Kind, None, T]
Places = tuple[int, ...]

LEAST_VALUES = 4
"""Fewer values show no pattern, since each parity needs two."""
MOST_VALUES = 40
LARGEST_VALUE = 10**18
LAST_INDEX = 50
MOST_LARGE_TERMS = 4
SPARE_VALUES = 3
"""A fit has this many more values than terms, or a small error would say nothing."""
FITS_EXTENDED = 3
LARGEST_MULTIPLE = 9
SMALL_ERROR = 16
"""About what a remainder leaves of each value. Each taking of gaps may double it."""
PATIENCE = 8
"""Once several terms were fitted at once, an error this many times larger is still worth following up."""
BREAKTHROUGH = 20
"""A fit that divides the least error so far by this, and leaves little, is followed up at once."""
COST_OF_A_TERM = 2
"""A fit with one more term is better only if it divides the error by this."""
TRYING_ORDER = 3

_EARLIER = (shapes.PREVIOUS, shapes.SECOND, shapes.THIRD)
_STEADY = (*_EARLIER, *[shapes.times(shapes.SIGN, earlier) for earlier in _EARLIER])
_PARITY = shapes.remainder(shapes.INDEX, 2)
_CUBE = shapes.POWERS[2]
_REMAINDERS = sorted([(one, one.features()) for one in shapes.ALL_REMAINDERS], key=lambda pair: pair[1][0].size)
_ALTERNATING = (shapes.SIGN, *[shapes.times(shapes.SIGN, power) for power in shapes.POWERS])


@cache
def _text(template: str) -> str:
    return template.format(*NAMES)


def _fitting_order(values: int) -> int:
    """A longer sequence has room for more gaps, and may have higher powers of n."""
    return min(max(2, values // 5), 4)


def _choices(count: int, columns: int, errors: dict[Places, int]) -> Iterable[Places]:
    """Each column alone; each pair, best first; and from then on, the best few choices so far with one more."""
    best = sorted(errors, key=errors.__getitem__)[: FITS_EXTENDED if count > 2 else None] if count > 1 else [()]
    return dict.fromkeys(tuple(sorted([*kept, more])) for kept in best for more in range(columns) if more not in kept)


class _Row(Struct, frozen=True):
    """Values that run to the end of the sequence, and the line that shows them."""

    values: tuple[int, ...]
    source: int | str
    order: int = 0
    """How many times gaps were taken."""
    taken: tuple[Term, ...] = ()
    """The terms that were subtracted from the sequence."""
    before: "_Row | None" = None
    """The row whose gaps these are."""

    def depends_only_on_parity(self) -> bool:
        return self.values[2:] == self.values[:-2]

    def has_room_for_gaps(self) -> bool:
        return len(self.values) >= LEAST_VALUES + 2


class _Scratch:
    def __init__(self, problem: Prefix) -> None:
        self._problem = problem
        self._lines = 0
        self._followed: set[tuple[Term, ...]] = set()
        self._columns: dict[str, list[int]] = {}
        self._histories = [(n, problem.terms[: n - problem.first]) for n in problem.tested]

    def search(self) -> Search:
        problem = self._problem
        rows = [sequence := _Row(tuple(problem.terms[problem.order :]), SEQUENCE)]
        while rows[-1].order < _fitting_order(len(sequence.values)) and rows[-1].has_room_for_gaps():
            rows.append((yield from self._gaps(rows[-1])))
        if answer := (yield from self._fit(sequence, rows[-1])):
            return answer
        # More gaps may remove a power of n that misled the fits, and fewer may show what was worn away.
        if rows[-1].has_room_for_gaps():
            further = yield from self._gaps(rows[-1])
            if answer := (yield from self._fit(sequence, further)):
                return answer
        if len(rows) > 1 and (answer := (yield from self._fit(sequence, rows[-2]))):
            return answer
        # In a sequence that hardly grows, a remainder drowns every fit.
        for feature, sign in product(_STEADY, (1, -1)):
            if feature.lag <= problem.order and (answer := (yield from self._follow(sequence, [Term(sign, feature)]))):
                return answer
        return None

    def _fit(self, sequence: _Row, row: _Row) -> Search:
        """Fit more and more large terms at once, and follow up the best fit whenever it leaves little."""
        features = self._large_features() + ([_CUBE] if row.order < _CUBE.power else [])
        texts = [_text(feature.template) for feature in features]
        fitter = Fitter(row.values, [gaps(self._column(feature), row.order) for feature in features])
        small = SMALL_ERROR * 2**row.order * len(row.values)
        best: list[Term] = []
        least, errors = 0, dict[Places, int]()
        for count in range(1, min(MOST_LARGE_TERMS, len(row.values) - SPARE_VALUES) + 1):
            choices, errors = _choices(count, len(features), errors), {}
            for places in choices:
                if not any(features[one].lag for one in places) or (multiples := fitter.multiples(places)) is None:
                    continue
                errors[places] = error = fitter.error(places, multiples)
                yield self._counted(Fit(tuple([texts[one] for one in places]), multiples, error, cites=(row.source,)))
                if max(map(abs, multiples)) > LARGEST_MULTIPLE or (
                    best and error > least * COST_OF_A_TERM ** len(best)
                ):
                    continue
                terms = [Term(by, features[place]) for by, place in zip(multiples, places, strict=True) if by]
                if not any(term.feature.lag for term in terms):
                    continue
                is_breakthrough = not error or (error <= small and least > error * BREAKTHROUGH)
                if is_breakthrough and (answer := (yield from self._follow(sequence, terms))):
                    return answer
                if error and (not best or error * COST_OF_A_TERM ** len(terms) < least * COST_OF_A_TERM ** len(best)):
                    best, least = terms, error
            is_small = best and least <= small * (PATIENCE if count > 1 else 1)
            if is_small and (answer := (yield from self._follow(sequence, best))):
                return answer
        return None

    def _large_features(self) -> list[Feature]:
        """Those that the terms grow fast enough to hold."""
        problem, last = self._problem, self._problem.tested[-1]
        sizes = [max(map(abs, pair)) for pair in pairwise(problem.terms)]
        early = len(sizes) // 2
        # Under a factor n, the growth over two places passes n/2, and is a fifth more at the end than halfway.
        is_fast = 2 * sizes[-1] >= last * sizes[-3]
        speeds_up = 5 * sizes[-1] * sizes[early - 2] >= 6 * sizes[early] * sizes[-3]
        features = [*_STEADY]
        features += shapes.FACTORIAL_LEADS if is_fast and speeds_up else ()
        features += shapes.DOUBLINGS if 4 * sizes[-1] >= 2**last else ()
        return [feature for feature in features if feature.lag <= problem.order]

    def _follow(self, rest: _Row, terms: list[Term]) -> Search:
        """Subtract the large terms, and look for the remainder and the powers of n in what is left."""
        large = tuple([term for term in terms if term.feature is not _CUBE])
        if large in self._followed:
            return None
        self._followed.add(large)
        for term in large:
            rest = yield from self._subtract(rest, term)
        worn = yield from self._wear_down(rest, TRYING_ORDER)
        if answer := (yield from self._finish(rest, worn)):
            return answer
        # A short row has no room to confirm a higher power, which may still be worth a guess.
        is_short = worn.order < TRYING_ORDER and not worn.depends_only_on_parity()
        if is_short and (answer := (yield from self._finish(rest, (yield from self._gaps(worn))))):
            return answer
        if worn.depends_only_on_parity() and worn.before:
            # That led to no rule, so the gaps have worn a remainder away as well.
            worn = worn.before
        # No remainder, even times n, can account for more.
        if max(worn.values) - min(worn.values) > 2**worn.order * LARGEST_NUMBER * self._problem.tested.stop:
            return None
        # The prompt is not likely to offer an earlier term for which the rule has no use.
        order = self._problem.order
        is_used = any(term.feature.lag == order for term in large)
        for family, shape in sorted(_REMAINDERS, key=lambda pair: is_used or pair[0].dividend.lag < order):
            if shape[0].lag <= order and (answer := (yield from self._try_moduli(family, shape, rest, worn))):
                return answer
        return None

    def _try_moduli(self, family: shapes.Remainders, shape: list[Feature], rest: _Row, worn: _Row) -> Search:
        misses: dict[int, tuple[int, ...]] = {}
        # Three values refute nearly every try.
        dividends = self._column(family.dividend)[: 2 * worn.order + 3]
        factors = self._column(family.factor) if family.factor else None
        for modulus, feature in zip(shapes.MODULI, shape, strict=True):
            opening = [dividend % modulus for dividend in dividends]
            column = gaps(list(map(mul, opening, factors)) if factors else opening, worn.order)
            count, multiple = matching(worn.values, column)
            if count == len(column):
                column = gaps(self._column(feature), worn.order)
                count, multiple = matching(worn.values, column)
            if count < len(column):
                misses[modulus] = column[: count + 1]
                continue
            yield from self._missed(shape, misses, worn)
            misses = {}
            yield self._counted(Match(_text(feature.template), column, multiple, cites=(worn.source,)))
            if 0 < abs(multiple) <= LARGEST_NUMBER:
                smooth = yield from self._subtract(rest, Term(multiple, feature))
                if answer := (yield from self._finish(smooth, (yield from self._wear_down(smooth, TRYING_ORDER)))):
                    return answer
        yield from self._missed(shape, misses, worn)
        return None

    def _missed(self, shape: list[Feature], misses: dict[int, tuple[int, ...]], worn: _Row) -> Working[None]:
        """One line for the moduli that failed in a row."""
        if not misses:
            return
        least, cites = min(misses), (worn.source,)
        text = _text(shape[shapes.MODULI.index(least)].template)
        if len(misses) == 1:
            yield self._counted(Mismatch(text, misses[least], cites=cites))
        else:
            general = text.replace(f"% {least}", "% m")
            yield self._counted(Mismatches(general, least, max(misses), tuple(misses.values()), cites=cites))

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
            if not power and (even - odd) % scale:
                return (yield from self._conclude((yield from self._subtract(rest, Term(odd - even, _PARITY)))))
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

    def _column(self, feature: Feature) -> list[int]:
        if feature.template not in self._columns:
            self._columns[feature.template] = [feature.value(n, history) for n, history in self._histories]
        return self._columns[feature.template]

    def _gaps(self, row: _Row) -> Working[_Row]:
        values, order = gaps(row.values), row.order + 1
        yield self._counted(Gaps(self._problem.tested.stop - len(values), values, order, cites=(row.source,)))
        return _Row(values, self._lines - 1, order, before=row)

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
