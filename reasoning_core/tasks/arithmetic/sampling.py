"""Grow a random expression from its leaves, and record each reduction on the way."""

from functools import lru_cache
from math import floor, gcd

from msgspec import Struct

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.task import Solved
from reasoning_core.kits.expressions.evaluation import apply, numeral
from reasoning_core.kits.expressions.parsing import ATOM, POWER, PRODUCT, SUM
from reasoning_core.kits.expressions.reduction import Formula
from reasoning_core.tasks.arithmetic.steps import Reduce

INTEGERS, DECIMALS, FRACTIONS = "integers", "decimals", "fractions"
_CHOOSING = ("min", "max")
_COMPUTING: tuple[str, ...] = ("+", "-", "*") * 4 + ("/", "%") * 3
_BINARY = _COMPUTING + _CHOOSING * 2
# One or two choices could be guessed, so a long expression has a number that grows with the level, or none.
_CHOICES_A_LEVEL = 0.6
_CHOOSING_SHARE = 0.3
_OPERATOR_TRIES = range(12)
_UNARY_SHARE = 0.2
# `min` and `max` throw away an operand, and `round` its last digits, so they take no part of more operations than this.
_MOST_DISCARDED = 1
_DENOMINATORS = (2, 3, 3, 4, 5, 6, 6, 7, 8, 9, 12)


class _Shares(Struct, frozen=True):
    """How many of the given numbers are of each kind. The rest are fractions."""

    integers: float
    decimals: float


_SHARES = {"": _Shares(0.78, 0.14), INTEGERS: _Shares(1, 0), DECIMALS: _Shares(0.5, 0.5), FRACTIONS: _Shares(0.5, 0)}


class Part(Struct, gc=False):
    """A subexpression, whose value is `top / bottom` in lowest terms."""

    text: str
    binding: int
    top: int
    bottom: int
    shown: str
    """The value as an operand, in brackets if it is negative or a fraction."""
    cites: tuple[int, ...] = ()
    """The step that gives the value. A literal has none."""
    operations: int = 0

    def argument(self) -> str:
        """The text as a function's argument, where a literal needs no brackets."""
        return self.text if self.cites else self.text.strip("()")


_NO_PART = Part("", ATOM, 0, 1, "")


def grow(draw: Draw) -> Solved[Formula, Reduce]:
    growth = _Growth(draw)
    whole = growth.tree(draw.whole(3.5 + 1.6 * draw.level))
    if growth.choices_left:
        raise Reject("the expression has too few places for a min or max")
    return Solved(Formula(whole.text), growth.steps[-1].result, growth.steps, rests_on=range(len(growth.steps)))


class _Growth:
    def __init__(self, draw: Draw) -> None:
        self.steps: list[Reduce] = []
        self._draw = draw
        self._random = draw.random
        self._largest = int(24 + draw.level * (12 + 4 * draw.level))
        self._integers = _integers(self._largest)
        self._shares = _SHARES[draw.variant]
        self._most_places = 1 + draw.whole(draw.level / 4)
        scale = 10**self._most_places
        self._top_limit = self._largest * self._largest * scale
        self._bottom_limit = 4 * scale
        choices = draw.whole(_CHOICES_A_LEVEL * draw.level)
        self._operators = _COMPUTING if choices > 1 else _BINARY
        self.choices_left = choices if choices > 1 and draw.chance(_CHOOSING_SHARE) else 0

    def tree(self, operations: int) -> Part:
        """An expression of at least one operation."""
        below = operations - 1
        if self._random() < _UNARY_SHARE:
            part = self.tree(below) if below else self._leaf()
            return self._unary(part) or self._binary(part, self._leaf())
        on_left = floor(self._random() * operations)
        left = self.tree(on_left) if on_left else self._leaf()
        return self._binary(left, self.tree(below - on_left) if on_left < below else self._leaf())

    def _leaf(self) -> Part:
        """An integer, a decimal or a fraction."""
        random, shares = self._random, self._shares
        kind = random()
        if kind < shares.integers:
            return self._integers[floor(random() * len(self._integers))]
        sign, size = -1 if random() < 0.2 else 1, random() * self._largest / 2
        if kind < shares.integers + shares.decimals:
            scale = 10 ** (1 + floor(random() * self._most_places))
            return _literal(sign * (1 + floor(size * scale)), scale)
        return _literal(sign * (1 + floor(size)), self._draw.choice(_DENOMINATORS), as_fraction=True)

    def _unary(self, part: Part) -> Part | None:
        """A power, a rounding or an absolute value, if one suits the part."""
        random, size, bottom = self._random, abs(part.top), part.bottom
        if size**3 <= self._top_limit and bottom <= 10 and size != bottom and random() < 0.7:
            exponent = 3 if bottom <= 3 and random() < 0.3 else 2
            base = part.text if part.binding == ATOM else f"({part.text})"
            top, bottom = apply("^", part.top, bottom, exponent, 1)
            return self._worked(f"{base}^{exponent}", POWER, top, bottom, f"{part.shown}^{exponent}", part)
        if 1 < bottom < size and part.operations <= _MOST_DISCARDED:
            places = self._draw.below(self._most_places + 1)
            places = places if 10**places % bottom else 0
            ending = f", {places})" if places else ")"
            top, bottom = apply("round", part.top, bottom, places, 1)
            work = f"round({part.shown.strip('()')}{ending}"
            return self._worked(f"round({part.argument()}{ending}", ATOM, top, bottom, work, part)
        if part.cites and (part.top < 0 or random() < 0.3) and not part.text.startswith("abs"):
            return self._worked(f"abs({part.text})", ATOM, size, bottom, f"abs({part.shown.strip('()')})", part)
        return None

    def _binary(self, left: Part, right: Part) -> Part:
        are_whole = left.bottom == right.bottom == 1
        # Where a given number wins against a part, an estimate of that part would do.
        may_choose = left.operations == right.operations <= _MOST_DISCARDED
        operators = self._operators
        if may_choose and self.choices_left:
            operators, self.choices_left = _CHOOSING, self.choices_left - 1
        for _ in _OPERATOR_TRIES:
            operator = operators[floor(self._random() * len(operators))]
            if operator == "%" and not (are_whole and 1 < abs(right.top) < abs(left.top)):
                continue
            if operator in _CHOOSING and not may_choose:
                continue
            top, bottom = apply(operator, left.top, left.bottom, right.top, right.bottom)
            # A zero would wipe out what it is multiplied by, and `7 / 3` is a number with nothing to work out.
            if 0 < abs(top) <= self._top_limit and bottom <= self._bottom_limit and not (are_whole and bottom > 1):
                break
        else:
            raise Reject("no operator keeps the numbers in range")
        if operator in _CHOOSING:
            text, binding = f"{operator}({left.argument()}, {right.argument()})", ATOM
            work = f"{operator}({left.shown.strip('()')}, {right.shown.strip('()')})"
        else:
            binding = SUM if operator in "+-" else PRODUCT
            first = left.text if left.binding >= binding else f"({left.text})"
            second = right.text if right.binding > binding else f"({right.text})"
            text, work = f"{first} {operator} {second}", f"{left.shown} {operator} {right.shown}"
        return self._worked(text, binding, top, bottom, work, left, right)

    def _worked(
        self, text: str, binding: int, top: int, bottom: int, work: str, left: Part, right: Part = _NO_PART
    ) -> Part:
        result = str(top) if bottom == 1 else numeral(top, bottom)
        self.steps.append(Reduce(work, result, cites=left.cites + right.cites))
        shown = f"({result})" if top < 0 or "/" in result else result
        return Part(text, binding, top, bottom, shown, (len(self.steps) - 1,), left.operations + right.operations + 1)


@lru_cache(maxsize=128)
def _integers(largest: int) -> list[Part]:
    """The integers to draw from, of which one in five is negative."""
    sizes = range(2, largest + 2)
    return [_literal(size) for size in sizes] * 4 + [_literal(-size) for size in sizes]


@lru_cache(maxsize=8192)
def _literal(top: int, bottom: int = 1, as_fraction: bool = False) -> Part:
    common = gcd(top, bottom)
    top, bottom = top // common, bottom // common
    text = f"{top}/{bottom}" if as_fraction and bottom > 1 else numeral(top, bottom)
    if top < 0 or "/" in text:
        text = f"({text})"
    return Part(text, ATOM, top, bottom, shown=text)
