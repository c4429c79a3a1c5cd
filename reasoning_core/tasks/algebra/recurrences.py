"""Draw a recurrence as a sum of terms, and run it."""

from collections.abc import Callable
from itertools import pairwise

from msgspec import Struct

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject

LINEAR, REMAINDERS = "linear", "remainders"
LARGEST_TERM = 10**15
LONGEST_PERIOD = 4
LONGEST_FACTORIAL = 13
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


class Remainders(Struct, frozen=True):
    """The remainders of one dividend, for each of `MODULI`, with a factor or without."""

    dividend: Feature
    factor: Feature | None = None

    def features(self) -> list[Feature]:
        bare = [remainder(self.dividend, modulus) for modulus in MODULI]
        return [times(self.factor, feature) for feature in bare] if self.factor else bare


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


def times(first: Feature, second: Feature) -> Feature:
    one, other = first.value, second.value
    template, lag = f"{first.template}*{second.template}", max(first.lag, second.lag)
    return Feature(template, first.size + second.size, lag, lambda n, a: one(n, a) * other(n, a))


def _joined(first: Feature, sign: str, second: Feature) -> Feature:
    one, other, factor = first.value, second.value, 1 if sign == "+" else -1
    template, lag = f"({first.template} {sign} {second.template})", max(first.lag, second.lag)
    return Feature(template, first.size + second.size, lag, lambda n, a: one(n, a) + factor * other(n, a))


def _squared(base: Feature) -> Feature:
    value = base.value
    return Feature(f"{base.template}^2", base.size + 1, base.lag, lambda n, a: value(n, a) ** 2)


def remainder(inner: Feature, modulus: int) -> Feature:
    value = inner.value
    return Feature(f"({inner.template} % {modulus})", inner.size + 1, inner.lag, lambda n, a: value(n, a) % modulus)


def _power_of_n(power: int) -> Feature:
    return Feature(f"{{0}}^{power}", size=2, lag=0, value=lambda n, a: n**power, power=power)


PREVIOUS = Feature("{1}", size=1, lag=1, value=lambda n, a: a[-1])
SECOND = Feature("{2}", size=1, lag=2, value=lambda n, a: a[-2])
THIRD = Feature("{3}", size=1, lag=3, value=lambda n, a: a[-3])
INDEX = Feature("{0}", size=1, lag=0, value=lambda n, a: n, power=1)
POWERS = (INDEX, *map(_power_of_n, (2, 3, 4)))
SIGN = Feature("(-1)^{0}", size=2, lag=0, value=lambda n, a: -1 if n & 1 else 1)
DOUBLING = Feature("2^{0}", size=2, lag=0, value=lambda n, a: 1 << n)
DOUBLINGS = (DOUBLING, times(INDEX, DOUBLING), times(SIGN, DOUBLING), times(SIGN, times(INDEX, DOUBLING)))

_PLAIN_LEADS = (PREVIOUS, PREVIOUS, SECOND, THIRD)
# Half of the leads alternate in sign, which no fit with constant coefficients can follow.
_STEADY_LEADS = (*_PLAIN_LEADS, *[times(SIGN, lead) for lead in _PLAIN_LEADS])
FACTORIAL_LEADS = (times(INDEX, PREVIOUS), times(INDEX, SECOND))
_PAIRS = ((PREVIOUS, INDEX), (SECOND, INDEX), (PREVIOUS, SECOND))
_DIVIDENDS = (
    *(INDEX, PREVIOUS, SECOND, THIRD, DOUBLING),
    *map(_squared, (INDEX, PREVIOUS, SECOND)),
    *[times(*pair) for pair in _PAIRS],
    *[_joined(first, sign, second) for first, second in _PAIRS for sign in "+-"],
)
MODULI = range(3, 10)

# Each further term is of one of these shapes. A shape lists its features, which differ only in a modulus.
_LINEAR_SHAPES = [
    [feature]
    for feature in (
        *(SECOND, THIRD, *DOUBLINGS[:2], SIGN),
        *[times(SIGN, factor) for factor in (PREVIOUS, SECOND, THIRD, *POWERS[:2])],
        *POWERS[:3],
    )
]
_STAND_INS = [[feature] for feature in DOUBLINGS[2:]]
"""With the linear shapes, these take the place of a second remainder."""
ALL_REMAINDERS = [
    *map(Remainders, _DIVIDENDS),
    *[Remainders(dividend, factor) for factor in (INDEX, SIGN) for dividend in (INDEX, PREVIOUS, SECOND)],
]
_REMAINDER_SHAPES = [family.features() for family in ALL_REMAINDERS]
_MULTIPLIERS = (1, 1, -1, 2, 2, -2, 3, -3, 4, 5)


def _signed(draw: Draw, largest: int) -> int:
    size = draw.between(1, largest)
    return -size if draw.chance(0.4) else size


def _draw_lead(draw: Draw, length: int) -> Term:
    """A multiple of an earlier term, which grows slowly enough for a sequence of this length."""
    if length <= LONGEST_FACTORIAL and draw.chance(0.2):
        return Term(draw.choice((1, -1)), draw.choice(FACTORIAL_LEADS))
    feature = draw.choice(_STEADY_LEADS)
    fitting = [factor for factor in _MULTIPLIERS if abs(factor) ** (length // feature.lag) < LARGEST_TERM // 10**4]
    return Term(draw.choice(fitting), feature)


def _draw_further(draw: Draw, taken: list[str]) -> list[Feature]:
    """Features of different shapes. Two remainders would hide each other from all but a search of every pair."""
    linear = [shape for shape in _LINEAR_SHAPES if shape[0].template not in taken]
    shapes = draw.sample(
        linear + ([] if draw.asked(LINEAR) else _REMAINDER_SHAPES), draw.whole(1.55 + 0.3 * draw.level)
    )
    surplus = [shape for shape in shapes if len(shape) > 1][1:]
    if surplus:
        spare = [shape for shape in linear + _STAND_INS if shape not in shapes]
        shapes = [shape for shape in shapes if shape not in surplus] + draw.sample(spare, len(surplus))
    return [draw.choice(shape) for shape in shapes]


def draw_recurrence(draw: Draw, length: int) -> Recurrence:
    """A leading term, some terms of different shapes, a polynomial in n and a constant."""
    lead = _draw_lead(draw, length)
    polynomial = POWERS[: draw.whole(0.6 * draw.level)]
    taken = [feature.template for feature in (lead.feature, *polynomial)]
    features = _draw_further(draw, taken)
    # Powers of n come off last and highest first, when differences show them.
    features = sorted([*features, *polynomial], key=lambda feature: (feature.power > 0, -feature.power, -feature.lag))
    terms = [Term(_signed(draw, 3 if feature.lag else 9), feature) for feature in features]
    return Recurrence([lead, *terms], _signed(draw, 40))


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
        if term.feature is not INDEX and all(
            2 * b == a + c for a, b, c in zip(share[1:], share[2:], share[3:], strict=False)
        ):
            raise Reject("a term of the rule is constant, or only counts")
    require_interest(sequence)
    return sequence, shares


def require_interest(sequence: list[int]) -> None:
    """Reject a sequence that soon repeats, or that a multiple of the previous term and a constant give."""
    half = sequence[len(sequence) // 2 - 1 :]
    if any(half[period:] == half[:-period] for period in range(1, min(LONGEST_PERIOD, len(half) - 2) + 1)):
        raise Reject("the sequence is constant or periodic")
    steps = [after - before for before, after in pairwise(sequence[1:])]
    # The differences under a(n) = p*a(n-1) + q are geometric.
    if all(b * b == a * c for a, b, c in zip(steps, steps[1:], steps[2:], strict=False)):
        raise Reject("a simpler rule fits")
