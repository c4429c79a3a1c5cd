"""The value of one side of a chain, under each way that a writer may have meant it."""

import math
from collections.abc import Callable, Mapping
from enum import Enum, auto
from fractions import Fraction
from string import ascii_lowercase

from reasoning_core.claims.chains import Side
from reasoning_core.claims.tokens import FUNCTIONS, Token
from reasoning_core.claims.units import unit_of
from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.expressions.evaluation import Rational, evaluate
from reasoning_core.kits.expressions.parsing import Expression, Operation, read_expression

LARGEST_FACTORIAL = 200
_ROOT_SCALE = 10**30
_FUNCTIONS: Mapping[str, Callable[..., int]] = {
    "gcd": math.gcd,
    "lcm": math.lcm,
    "C": math.comb,
    "factorial": math.factorial,
}


class Reading(Enum):
    PLAIN = auto()
    PERCENT_AS_UNIT = auto()
    """`20 / 80 * 100 = 25%`"""
    UNITS_CONVERTED = auto()
    """`2 hours + 30 minutes = 150 minutes`"""
    TIGHT_FRACTIONS = auto()
    """`5 / 1/2 = 10`"""


def expression_of(side: Side, known: Mapping[str, Rational], reading: Reading = Reading.PLAIN) -> Expression:
    """`known` gives the values of names and terms. Any other name is a variable. Raises `Unreadable`."""
    parts: list[str] = []
    for place, token in enumerate(side.tokens):
        before = side.tokens[place - 1] if place else token
        if token.kind == "number":
            parts.append(_numeral(token.text))
            if reading is Reading.TIGHT_FRACTIONS and _ends_tight_fraction(side.tokens, place):
                parts[-3:] = [f"({''.join(parts[-3:])})"]
        elif token.kind in ("name", "term"):
            parts.append(_named(token, known))
        elif token.kind == "suffix":
            _apply_suffix(parts, token.text, reading)
        elif token.kind != "word":
            parts.append(token.text)
        elif reading is Reading.UNITS_CONVERTED and before.kind == "number" and (unit := unit_of(token.text)):
            parts[-1] = f"({parts[-1]} * {unit.size})"
    return read_expression(" ".join(parts), ascii_lowercase, FUNCTIONS)


def _numeral(text: str) -> str:
    return f"({text.replace(' ', ' + ')})" if " " in text else text.replace(",", "")


def _ends_tight_fraction(tokens: list[Token], place: int) -> bool:
    if place < 2:
        return False
    top, bar, bottom = tokens[place - 2 : place + 1]
    return top.kind == "number" and bar.text == "/" and top.end + 1 == bottom.start


def _named(token: Token, known: Mapping[str, Rational]) -> str:
    if token.text in known:
        return f"({known[token.text]})"
    if token.kind == "term" or len(token.text) > 3 or not (token.text.isalpha() and token.text.islower()):
        raise Unreadable("a name has no value")
    return " ".join(f"({known[letter]})" if letter in known else letter for letter in token.text)


def _apply_suffix(parts: list[str], suffix: str, reading: Reading) -> None:
    if suffix in "²³":
        parts.append(suffix)
    elif parts[-1] == ")":
        raise Unreadable("a sign follows a bracket")
    elif suffix == "!":
        parts[-1] = f"factorial({parts[-1]})"
    elif reading is not Reading.PERCENT_AS_UNIT:
        parts[-1] = f"({parts[-1]} / 100)"


def value_of(expression: Expression) -> Fraction:
    """A root that is not rational is exact to thirty places. Raises `Unreadable`."""
    return Fraction(evaluate(expression, _called))


def _called(call: Expression) -> Rational:
    if not isinstance(call, Operation):
        raise Unreadable("a variable has no value")
    values = list(map(value_of, call.operands))
    if call.operator == "//" and values[1]:
        return values[0] // values[1]
    if call.operator == "sqrt" and len(values) == 1 and values[0] >= 0:
        top, bottom = values[0].numerator, values[0].denominator
        return Fraction(math.isqrt(top * bottom * _ROOT_SCALE**2), bottom * _ROOT_SCALE)
    is_small = call.operator in ("gcd", "lcm") or max(values) <= LARGEST_FACTORIAL
    arity = {"C": 2, "factorial": 1}.get(call.operator, max(2, len(values)))
    if call.operator not in _FUNCTIONS or len(values) != arity or not is_small:
        raise Unreadable("the function has no value here")
    if any(value.denominator != 1 or value < 0 for value in values):
        raise Unreadable("the function takes whole numbers")
    return _FUNCTIONS[call.operator](*map(int, values))
