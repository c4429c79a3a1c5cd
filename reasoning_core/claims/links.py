"""Decide one link of a chain, such as `3 * 4 = 12`: true, false, or None where there is any doubt."""

import operator
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from reasoning_core.claims.chains import Side
from reasoning_core.claims.tokens import Token
from reasoning_core.claims.units import Unit, could_convert, unit_of
from reasoning_core.claims.values import Reading, expression_of, value_of
from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.expressions.evaluation import Rational

EQUALITIES = ("=", "==", "is", "≈", "≡")
_COMPARISONS = {"<": operator.lt, ">": operator.gt, "≤": operator.le, "≥": operator.ge, "≠": operator.ne}
_NEGLIGIBLE = Fraction(1, 10**20)
# Three or more places, or two that look cut from a third, a sixth or a ninth.
_LOOKS_ROUNDED = re.compile(r"\.(?:\d{3,}|33|6[67]|1[1467]|83)$")
_ROUGH_ESTIMATE = 0.25
_MOST_ROUNDED = 12
_IMPLIED_UNITS = (Unit("money", Fraction(100)),)


@dataclass(slots=True)
class Link:
    left: Side
    relation: str
    right: Side
    known: Mapping[str, Rational]
    tolerance: float = 0

    def values(self, reading: Reading = Reading.PLAIN) -> tuple[Fraction, Fraction]:
        left, right = (value_of(expression_of(side, self.known, reading)) for side in (self.left, self.right))
        return left, right

    def holds(self) -> bool | None:
        """Raises `Unreadable` if a side is no number."""
        left, right = self.values()
        if self.relation in _COMPARISONS:
            if _COMPARISONS[self.relation](left, right):
                return True
            return None if self.left.words or self.right.words or self._has_percent() else False
        if left == right:
            return True
        verdicts = [self._agrees(left, right)]
        for reading in self._other_readings():
            with suppress(Unreadable):
                verdicts.append(self._agrees(*self.values(reading)))
        if True in verdicts:
            return True
        return None if None in verdicts or self._is_loose_notation(left, right) else False

    def _tokens(self) -> list[Token]:
        return self.left.tokens + self.right.tokens

    def _has_percent(self) -> bool:
        return any(token.text == "%" and token.kind == "suffix" for token in self._tokens())

    def _units(self) -> list[Unit]:
        return list(filter(None, map(unit_of, self.left.words + self.right.words)))

    def _other_readings(self) -> list[Reading]:
        applies = {
            Reading.PERCENT_AS_UNIT: self._has_percent(),
            Reading.UNITS_CONVERTED: bool(self._units()),
            Reading.TIGHT_FRACTIONS: any(token.text == "/" for token in self._tokens()),
        }
        return [reading for reading, may in applies.items() if may]

    def _agrees(self, left: Fraction, right: Fraction) -> bool | None:
        gap = abs(left - right)
        if gap <= _NEGLIGIBLE * abs(left):
            return True
        is_rough = self.relation == "≈"
        shown, exact, stated = (self.left, right, left) if self.right.computes else (self.right, left, right)
        if shown.computes or shown.operands[0].kind != "number":
            if is_rough and gap <= _ROUGH_ESTIMATE * max(abs(left), abs(right)):
                return None
            return None if gap <= self._slack() else False
        numeral = shown.operands[0].text
        step = _last_place(numeral, is_rough)
        if stated and any(token.text == "%" for token in shown.tokens) and abs(stated) != _number(numeral):
            step /= 100
        if gap < step and (is_rough or exact.denominator != 1):
            # `7 / 2 = 3` may mean whole division, and `2 / 3 = 0.66` is cut short but not miscalculated.
            return True if 2 * gap <= step and (is_rough or "." in numeral) else None
        slack = self._slack(besides=shown)
        return None if slack and gap <= slack + step / 2 else False

    def _slack(self, besides: Side | None = None) -> Fraction | float:
        """How far the sides may differ because their operands were rounded before they were written."""
        slack: Fraction | float = self.tolerance if any(token.kind == "term" for token in self._tokens()) else 0
        for side in (side for side in (self.left, self.right) if side is not besides):
            rounded = [place for place, token in enumerate(side.tokens) if self._may_be_rounded(token)]
            if len(rounded) > _MOST_ROUNDED:
                return float("inf")
            for place in rounded:
                token, tokens = side.tokens[place], side.tokens.copy()
                nudged = _number(token.text) + _last_place(token.text, False)
                tokens[place] = replace(token, kind="name", text="")
                moved = value_of(expression_of(Side(tokens), {**self.known, "": nudged}))
                slack += abs(moved - value_of(expression_of(side, self.known)))
        return slack

    def _may_be_rounded(self, token: Token) -> bool:
        if token.kind != "number" or "." not in token.text:
            return False
        return self.relation == "≈" or bool(_LOOKS_ROUNDED.search(token.text))

    def _is_loose_notation(self, left: Fraction, right: Fraction) -> bool:
        """Whether an equation that is false as written is one of people's habits, and no slip."""
        units = [*self._units(), *_IMPLIED_UNITS]
        is_remainder = any(token.kind == "operator" and token.text in ("%", "//") for token in self.left.tokens)
        if left and not is_remainder and any(could_convert(right / left, unit) for unit in units):
            return True
        signs = [token.text for token in self.left.tokens if token.kind in ("operator", "suffix")]
        # "1/2 = 5 apples" gives the size of a share.
        if signs == ["/"] and abs(left) < 1 <= abs(right):
            return True
        # So does "48 = 100% + 20%".
        if not self.left.computes and sum(token.text == "%" for token in self.right.tokens) == len(self.right.operands):
            return True
        # "80 + 25% = 100" adds a share of the first number.
        if signs[-2:] in (["+", "%"], ["-", "%"]) and signs[0] != "%" and self._has_percent():
            return True
        # "5 hens + 3 cows = 22 legs" weighs its terms.
        nouns = {word for word in self.left.words if not unit_of(word)}
        return set(signs) == {"+"} and len(nouns) > 1 and right > 2 * left


def _number(numeral: str) -> Fraction:
    return sum(map(Fraction, numeral.replace(",", "").split()), Fraction())


def _last_place(numeral: str, zeros_are_rough: bool) -> Fraction:
    """The value of one in the last place that counts.

    >>> _last_place("0.25", False), _last_place("4,000", True)
    (Fraction(1, 100), Fraction(1000, 1))
    """
    whole, _, decimals = numeral.replace(",", "").partition(".")
    if decimals or not zeros_are_rough or whole == "0":
        return Fraction(1, 10 ** len(decimals))
    return Fraction(10 ** (len(whole) - len(whole.rstrip("0"))))
