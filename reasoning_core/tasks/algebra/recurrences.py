"""Draw a recurrence as a sum of terms, and run it."""

from collections.abc import Callable
from itertools import pairwise

from msgspec import Struct

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject

LARGEST_TERM = 10**15
LONGEST_PERIOD = 4
NAMES = ("n", "a(n-1)", "a(n-2)", "a(n-3)")


class Feature(Struct, frozen=True):
    template: str
    """Field 0 is n, and field k is a(n-k)."""
    size: int
    """How many operands it has."""
    lag: int
    value: Callable[[int, list[int]], int]
    power: int = 0
    """For a power of n, its exponent."""


class Term(Struct, frozen=True):
    coefficient: int
    feature: Feature

    def template(self) -> str:
        return {1: "", -1: "-"}.get(self.coefficient, f"{self.coefficient}*") + self.feature.template


class Recurrence(Struct, frozen=True):
    terms: list[Term]
    """In the order in which a solver takes them off."""
    constant: int

    @property
    def size(self) -> int:
        return 1 + sum([term.feature.size + (abs(term.coefficient) != 1) for term in self.terms])

    def template(self) -> str:
        return " + ".join([*map(Term.template, self.terms), str(self.constant)]).replace("+ -", "- ")


class Extra(Struct, frozen=True):
    """A term that a recurrence may have beside its first."""

    feature: Feature
    weight: float
    from_level: float = 0
    reduced: bool = False
    """Whether it is taken modulo a small number."""


PREVIOUS = Feature("{1}", size=1, lag=1, value=lambda n, a: a[-1])
_FACTORIAL = Feature("{0}*{1}", size=2, lag=1, value=lambda n, a: n * a[-1])
_SECOND = Feature("{2}", size=1, lag=2, value=lambda n, a: a[-2])
_THIRD = Feature("{3}", size=1, lag=3, value=lambda n, a: a[-3])
_SQUARE = Feature("{0}^2", size=2, lag=0, value=lambda n, a: n * n, power=2)
_INDEX = Feature("{0}", size=1, lag=0, value=lambda n, a: n, power=1)
_EXTRAS = (
    Extra(_SECOND, weight=3),
    Extra(_THIRD, weight=1, from_level=3),
    Extra(_INDEX, weight=1, reduced=True),
    Extra(PREVIOUS, weight=1, reduced=True),
    Extra(_SECOND, weight=0.4, from_level=2, reduced=True),
    Extra(_SQUARE, weight=0.4, from_level=2, reduced=True),
    Extra(_FACTORIAL, weight=0.4, from_level=2, reduced=True),
    Extra(
        Feature("({1} + {2})", size=2, lag=2, value=lambda n, a: a[-1] + a[-2]), weight=0.4, from_level=3, reduced=True
    ),
    Extra(Feature("{1}*{2}", size=2, lag=2, value=lambda n, a: a[-1] * a[-2]), weight=0.4, from_level=4, reduced=True),
    Extra(Feature("{0}*(-1)^{0}", size=3, lag=0, value=lambda n, a: -n if n & 1 else n), weight=0.6, from_level=2),
    Extra(Feature("(-1)^{0}", size=2, lag=0, value=lambda n, a: -1 if n & 1 else 1), weight=1),
    Extra(Feature("{0}^3", size=2, lag=0, value=lambda n, a: n * n * n, power=3), weight=0.6, from_level=3),
    Extra(_SQUARE, weight=2),
    Extra(_INDEX, weight=3),
)
_MULTIPLIERS = (1, 1, -1, 2, 2, -2, 3, -3, 4, 5)


def _remainder(inner: Feature, modulus: int) -> Feature:
    value = inner.value
    return Feature(f"({inner.template} % {modulus})", inner.size + 1, inner.lag, lambda n, a: value(n, a) % modulus)


def _signed(draw: Draw, largest: int) -> int:
    size = draw.between(1, largest)
    return -size if draw.chance(0.4) else size


def draw_recurrence(draw: Draw, length: int) -> Recurrence:
    """A multiple of the previous term, some other terms and a constant."""
    if length <= 13 and draw.chance(0.08):
        terms = [Term(draw.choice((1, -1)), _FACTORIAL)]
    else:
        terms = [Term(draw.choice([m for m in _MULTIPLIERS if abs(m) ** length < LARGEST_TERM // 10**4]), PREVIOUS)]
    weights = [extra.weight if draw.level >= extra.from_level else 0 for extra in _EXTRAS]
    chosen = []
    for _ in range(draw.whole(1 + 0.55 * draw.level)):
        chosen.append(place := draw.weighted(range(len(weights)), weights))
        weights[place] = 0
    for place in sorted(chosen):
        feature = _EXTRAS[place].feature
        if _EXTRAS[place].reduced:
            terms.append(Term(_signed(draw, 5), _remainder(feature, draw.between(3, 9))))
        else:
            terms.append(Term(_signed(draw, (3 if length < 15 else 2) if feature.lag else 9), feature))
    return Recurrence(terms, _signed(draw, 40))


def run(rule: Recurrence, start: list[int], first: int, length: int) -> tuple[list[int], list[list[int]]]:
    """The sequence, whose first index is `first`, and each term's share in each of its `length` new values."""
    sequence = list(start)
    shares: list[list[int]] = [[] for _ in rule.terms]
    parts = [(term.coefficient, term.feature.value, share) for term, share in zip(rule.terms, shares, strict=True)]
    for n in range(first + len(start), first + len(start) + length):
        total = rule.constant
        for coefficient, value, share in parts:
            share.append(amount := coefficient * value(n, sequence))
            total += amount
        if abs(total) > LARGEST_TERM:
            raise Reject("the sequence explodes")
        sequence.append(total)
    for term, share in zip(rule.terms, shares, strict=True):
        if term.feature is not _INDEX and all(
            2 * b == a + c for a, b, c in zip(share[1:], share[2:], share[3:], strict=False)
        ):
            raise Reject("a term of the rule is constant, or only counts")
    require_interest(sequence, len(rule.terms))
    return sequence, shares


def require_interest(sequence: list[int], terms: int) -> None:
    """Reject a sequence that soon repeats, or that a much simpler rule than one of so many terms fits."""
    half = sequence[len(sequence) // 2 - 1 :]
    if any(half[period:] == half[:-period] for period in range(1, min(LONGEST_PERIOD, len(half) - 2) + 1)):
        raise Reject("the sequence is constant or periodic")
    steps = [after - before for before, after in pairwise(sequence[1:])]
    # The differences under a(n) = p*a(n-1) + q are geometric, and with r*a(n-2) too their Hankel determinants vanish.
    if all(b * b == a * c for a, b, c in zip(steps, steps[1:], steps[2:], strict=False)):
        raise Reject("a simpler rule fits")
    windows = (steps[place : place + 5] for place in range(len(steps) - 4))
    if terms > 2 and all(a * (c * e - d * d) + c * (b * d - c * c) == b * (b * e - c * d) for a, b, c, d, e in windows):
        raise Reject("a simpler rule fits")
