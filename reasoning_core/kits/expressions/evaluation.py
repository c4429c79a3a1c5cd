"""The exact value of an expression."""

from collections.abc import Callable
from fractions import Fraction
from math import gcd
from typing import TypeAlias

from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.expressions.parsing import Expression, Operation

Rational: TypeAlias = int | Fraction

FUNCTIONS = ("abs", "min", "max", "round")
MAX_BITS = 2_000
MAX_PLACES = 6
_OPERATORS = frozenset({"neg", *"+-*/%^", *FUNCTIONS})
_PARTIAL = frozenset({"/", "%", "^", "round"})


class Undefined(Unreadable):
    """An operation has no value for its operands."""


def divided(top: Rational, bottom: Rational) -> Rational:
    """An int where possible, since ints are much quicker than fractions."""
    whole, rest = divmod(top, bottom)
    return Fraction(top, bottom) if rest else whole


def apply(operator: str, a: int, b: int, c: int, d: int) -> tuple[int, int]:
    """The numerator and denominator of `a/b operator c/d` in lowest terms, for positive `b` and `d`.

    For `round`, `c` is the number of places. Samplers call this, as it is several times quicker than `Fraction`.
    """
    if operator == "+":
        top, bottom = a * d + c * b, b * d
    elif operator == "-":
        top, bottom = a * d - c * b, b * d
    elif operator == "*":
        top, bottom = a * c, b * d
    elif operator == "/":
        top, bottom = (a * d, b * c) if c > 0 else (-a * d, -b * c)
    elif operator == "%":
        top, bottom = (a * d) % (c * b), b * d
    elif operator == "^":
        return a**c, b**c
    elif operator == "abs":
        return abs(a), b
    elif operator == "round":
        bottom = 10**c
        top = (2 * abs(a) * bottom + b) // (2 * b) * (1 if a > 0 else -1)
    else:
        return (a, b) if (a * d < c * b) == (operator == "min") else (c, d)
    common = gcd(top, bottom)
    return top // common, bottom // common


def numeral(top: int, bottom: int) -> str:
    """An integer, a short decimal or else a fraction.

    >>> numeral(-1, 20), numeral(2, 3)
    ('-0.05', '2/3')
    """
    if bottom == 1:
        return str(top)
    scale, rest = divmod(1_000_000, bottom)
    if rest:
        return f"{top}/{bottom}"
    digits = str(abs(top) * scale).zfill(7)
    return f"{'-' if top < 0 else ''}{digits[:-6]}.{digits[-6:].rstrip('0')}"


def _no_value(name: Expression) -> Rational:
    raise Unreadable("a variable has no value")


def evaluate(expression: Expression, value_of: Callable[[Expression], Rational] = _no_value) -> Rational:
    """`value_of` is asked for each variable, and each call of a function other than `FUNCTIONS`.

    Raises `Undefined`, or `Unreadable` for a number of over `MAX_BITS` bits.
    """
    if not isinstance(expression, Operation):
        return value_of(expression) if isinstance(expression, str) else expression
    if expression.operator not in _OPERATORS:
        return value_of(expression)
    operator, values = expression.operator, [evaluate(operand, value_of) for operand in expression.operands]
    if operator == "neg":
        return -values[0]
    if len(values) == 1 and operator in ("abs", "round"):
        values.append(0)
    elif len(values) != 2 or operator == "abs":
        raise Undefined(f"{operator} has the wrong number of arguments")
    left, right = values
    if operator in _PARTIAL and not _is_defined(operator, right):
        raise Undefined(f"{operator} is not defined for {right}")
    if operator == "^" and left not in (-1, 0, 1):
        _require_small(left.numerator, left.denominator, power=right.numerator)
    top, bottom = apply(operator, left.numerator, left.denominator, right.numerator, right.denominator)
    _require_small(top, bottom)
    return top if bottom == 1 else Fraction(top, bottom)


def _is_defined(operator: str, right: Rational) -> bool:
    if operator == "^":
        return right.denominator == 1 and right >= 0
    if operator == "round":
        return right in range(MAX_PLACES + 1)
    return right != 0


def _require_small(top: int, bottom: int, power: int = 1) -> None:
    if (abs(top) | bottom).bit_length() * power > MAX_BITS:
        raise Unreadable("a number is too large")
