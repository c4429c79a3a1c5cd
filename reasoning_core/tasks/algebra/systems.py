"""Build a triangular system around its solution, and disguise it by mixing its equations."""

from fractions import Fraction

from msgspec import Struct

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.kits.expressions.evaluation import Rational
from reasoning_core.kits.expressions.polynomials import MONOMIALS, Polynomial, add, multiply, text
from reasoning_core.tasks.algebra.notation import draw_letters

LINEAR, NONLINEAR = "linear", "nonlinear"
SINGULAR_SHARE = 0.35
# With small values or short equations, one equation alone would leave few whole numbers to guess among.
LARGEST_VALUE = 24
FEWEST_TERMS = 3
_COEFFICIENTS = (1, 1, 2, 2, 3, 4, 5, -1, -1, -2, -2, -3, -4, -5)
_MULTIPLIERS = (1, 1, 2, 3, -1, -1, -2, -3)


class Core(Struct, gc=False):
    """An equation that fixes its variable once the later ones are known."""

    polynomial: Polynomial
    lead: int
    """A monomial that no later core has."""
    uses: list[int]
    is_square: bool = False


class Mixture(Struct, gc=False):
    """Equation n is core n, if there is one, plus the multiples of earlier cores in `mixes[n]`.

    If there is a core less than there are letters, the last letter is free, and the equation in its place follows
    from the others or contradicts them.
    """

    letters: list[str]
    values: list[Rational]
    asked: int
    cores: list[Core]
    mixes: list[list[tuple[int, int]]]
    equations: list[Polynomial]


def sides(polynomial: Polynomial) -> tuple[str, str]:
    """The left and right of `polynomial = 0`, with the constant on the right."""
    left = polynomial.copy()
    constant = left.pop(0, 0)
    return text(left), str(-constant)


class _Cores:
    """Draws the cores of one system. A variable whose value is p/q appears as q times itself, so all stays whole."""

    def __init__(self, draw: Draw, letters: list[str], tops: list[int], bottoms: list[int], asked: int) -> None:
        self._draw = draw
        self._asked = asked
        self._units = [MONOMIALS[letter] for letter in letters]
        self._tops = tops
        self._bottoms = bottoms
        variant = draw.asked(LINEAR, NONLINEAR)
        may_curve = variant == NONLINEAR if variant else draw.chance(min(0.72 + 0.02 * draw.level, 0.8))
        self._curved_share = 0.65 if may_curve else 0.0

    def _side(self, terms: list[tuple[int, ...]], coefficients: list[int]) -> Polynomial:
        """These products of variables, less their value at the solution."""
        side: Polynomial = {}
        total = 0
        for places, coefficient in zip(terms, coefficients, strict=True):
            monomial, value = 0, coefficient
            for place in places:
                monomial += self._units[place]
                coefficient *= self._bottoms[place]
                value *= self._tops[place]
            if monomial not in side:
                side[monomial] = coefficient
                total += value
        if total:
            side[0] = -total
        return side

    def core(self, place: int, uses: list[int], settled: list[int]) -> Core:
        """`settled` holds those of `uses` that do not hang on the last variable."""
        draw, unit = self._draw, self._units[place]
        kind = draw.random() if draw.chance(self._curved_share) else 1
        terms: list[tuple[int, ...]]
        # A product outweighs the rest of its equation, whose constant would then betray the size of the answer.
        asked = self._asked
        if kind < 0.2 and place not in (0, asked) and asked not in uses[:1]:
            terms = [(place,), *[(other,) for other in uses[:1]]]
            root = self._side(terms, [draw.choice((1, 1, 2)), draw.choice((1, -1, 2, -2))][: len(terms)])
            return Core(multiply(root, root), 2 * unit, uses[:1], is_square=True)
        terms = [(place,), *[(other,) for other in uses]]
        if kind < 0.45 and settled and self._tops[settled[0]] and asked not in (place, settled[0]):
            terms[0], unit = (place, settled[0]), unit + self._units[settled[0]]
        elif kind < 1 and (factors := [other for other in uses if other != asked]):
            count = 2 if draw.chance(min(0.03 * draw.level, 0.15)) else 1
            terms[1 + uses.index(factors[-1])] += tuple([draw.choice(factors) for _ in range(count)])
        return Core(self._side(terms, [draw.choice(_COEFFICIENTS) for _ in terms]), unit, uses)


def _draw_cores(draw: Draw, maker: _Cores, size: int, asked: int, singular: bool) -> list[Core]:
    """The variable asked for is either tied to the last one, through a chain of cores, or kept clear of it."""
    tied = draw.label == "undetermined" or not singular
    if draw.label == "none":
        # Rows with no solution take each layout as often as rows with a value do.
        tied = not draw.chance(SINGULAR_SHARE)
    last = size - 1
    loose, cores = [last], []
    for place in range(last - singular, -1, -1):
        later = range(place + 1, min(place + 4, size if tied or place < asked else last))
        uses = draw.sample(later, min(len(later), 2 if place < 2 or draw.chance(0.5) else 1))
        if place == (asked if tied else asked - 1) and (not uses or uses[0] not in loose):
            uses = [loose[-1], *[other for other in uses if other != loose[-1]][:1]]
        cores.append(core := maker.core(place, uses, [other for other in uses if other not in loose]))
        if any(other in loose for other in core.uses):
            loose.append(place)
    return cores[::-1]


def _parallel(first: Polynomial, second: Polynomial) -> bool:
    """Whether the two differ only in scale and in their constants."""
    lead = max(first)
    if lead not in second or first.keys() - {0} != second.keys() - {0}:
        return False
    return all(first[term] * second[lead] == second[term] * first[lead] for term in first if term)


def _draw_mix(draw: Draw, earlier: list[Core], is_double: bool) -> list[tuple[int, int]]:
    """Multiples of one or two cores. One has three variables, as the first core does, so no equation is short."""
    if not earlier:
        return []
    chosen = [draw.choice([place for place, core in enumerate(earlier) if len(core.uses) > 1])]
    if is_double and len(earlier) > 1:
        chosen.append((chosen[0] + 1 + draw.below(len(earlier) - 1)) % len(earlier))
    return [(place, draw.choice(_MULTIPLIERS)) for place in sorted(chosen)]


def draw_mixture(draw: Draw) -> Mixture:
    """Whatever the label, there are as many equations as variables, or now and then one more."""
    size = draw.whole(4.25 + 1.45 * draw.level)
    letters = draw.shuffled(draw_letters(draw, size))
    asked = draw.between(1, max(1, (size - 1) // 2))
    tops, bottoms = [draw.between(-LARGEST_VALUE, LARGEST_VALUE) for _ in letters], [1] * size
    values: list[Rational] = list(tops)
    if draw.chance(0.2) and tops[asked] % (bottom := draw.between(2, 4)):
        bottoms[asked], values[asked] = bottom, Fraction(tops[asked], bottom)
    singular = draw.label != "value" or draw.chance(SINGULAR_SHARE)
    cores = _draw_cores(draw, _Cores(draw, letters, tops, bottoms, asked), size, asked, singular)
    mixes: list[list[tuple[int, int]]] = []
    equations: list[Polynomial] = []
    for place in range(size + draw.chance(0.15)):
        mixes.append(_draw_mix(draw, cores[:place], is_double=place >= size - 1 or draw.chance(0.4)))
        equation = cores[place].polynomial if place < len(cores) else {}
        if draw.label == "none" and place == size - 1:
            equation = {0: draw.choice(_COEFFICIENTS)}
        for other, multiplier in mixes[-1]:
            equation = add(equation, cores[other].polynomial, multiplier)
        if len(equation) - (0 in equation) < FEWEST_TERMS:
            raise Reject("an equation has few terms")
        if place >= len(cores) and any(_parallel(equation, other) for other in equations):
            raise Reject("two equations are parallel")
        equations.append(equation)
    return Mixture(letters, values, asked, cores, mixes, equations)
