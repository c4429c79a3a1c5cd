"""From an expression to a polynomial, with bounded work."""

from fractions import Fraction
from typing import NamedTuple

from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.expressions.evaluation import divided
from reasoning_core.kits.expressions.parsing import Expression, Operation
from reasoning_core.kits.expressions.polynomials import (
    MAX_DEGREE,
    MONOMIALS,
    Polynomial,
    add,
    degree,
    exponent,
    multiply,
)

MAX_BITS = 1_000
MAX_WORK = 5_000
_POWERS = frozenset(range(1, MAX_DEGREE + 1))


class Quotient(NamedTuple):
    """A ratio of polynomials, not in lowest terms."""

    top: Polynomial
    bottom: Polynomial


def simplified(expression: Expression) -> Polynomial | None:
    """The polynomial, if it is written as a sum of unlike terms, each an integer times powers of distinct letters."""
    if expression == 0:
        return {}
    terms: Polynomial = {}
    while True:
        rest, sign = None, 1
        if isinstance(expression, Operation) and expression.operator in ("+", "-"):
            sign = 1 if expression.operator == "+" else -1
            rest, expression = expression.operands
        term = _term(expression)
        if term is None or term.keys() <= terms.keys():
            return None
        terms |= add({}, term, sign)
        if rest is None:
            return terms
        expression = rest


def _term(expression: Expression) -> Polynomial | None:
    sign, number, powers, waiting = 1, 0, dict[str, int](), [expression]
    while waiting:
        match waiting.pop():
            case Operation("*", factors):
                waiting += factors
            case Operation("neg", factors):
                sign = -sign
                waiting += factors
            case Operation("^", (str(letter), Fraction() as power)) if letter not in powers and power in _POWERS:
                powers[letter] = int(power)
            case str(letter) if letter not in powers:
                powers[letter] = 1
            case Fraction() as value if value and value.denominator == 1 and not number:
                number = int(value)
            case _:
                return None
    if sum(powers.values()) > MAX_DEGREE:
        return None
    return {sum([power * MONOMIALS[letter] for letter, power in powers.items()]): sign * (number or 1)}


class Expander:
    """Arithmetic on polynomials that raises `Unreadable` once the degrees, the numbers or the work pass a bound."""

    def __init__(self) -> None:
        self._work = 0

    def multiply(self, first: Polynomial, second: Polynomial) -> Polynomial:
        self._work += len(first) * len(second)
        if self._work > MAX_WORK or degree(first) + degree(second) > MAX_DEGREE:
            raise Unreadable("the expression is too large to expand")
        product = multiply(first, second)
        if any(c.numerator.bit_length() + c.denominator.bit_length() > MAX_BITS for c in product.values()):
            raise Unreadable("a number is too large")
        return product

    def power(self, base: Polynomial, count: int) -> Polynomial:
        result: Polynomial = {0: 1}
        for _ in range(count):
            result = self.multiply(result, base)
        return result

    def substitute(self, polynomial: Polynomial, letter: str, value: Polynomial) -> Polynomial:
        result: Polynomial = {}
        for monomial, coefficient in polynomial.items():
            count = exponent(monomial, letter)
            rest = {monomial - count * MONOMIALS[letter]: coefficient}
            result = add(result, self.multiply(rest, self.power(value, count)))
        return result

    def polynomial(self, expression: Expression) -> Polynomial:
        """The expansion of an expression that divides only by numbers."""
        top, bottom = self.quotient(expression)
        if degree(bottom):
            raise Unreadable("it divides by a variable")
        return add({}, top, divided(1, bottom[0]))

    def are_equal(self, first: Expression, second: Expression) -> bool:
        one, other = self.quotient(first), self.quotient(second)
        return self.multiply(one.top, other.bottom) == self.multiply(other.top, one.bottom)

    def quotient(self, expression: Expression) -> Quotient:
        if (plain := simplified(expression)) is not None:
            return Quotient(plain, {0: 1})
        if not isinstance(expression, Operation):
            number = Fraction(expression)
            return Quotient({0: number.numerator}, {0: number.denominator})
        operator, (a, b) = expression.operator, self.quotient(expression.operands[0])
        if operator == "neg":
            return Quotient(add({}, a, -1), b)
        if operator == "^":
            count = expression.operands[1]
            if not isinstance(count, Fraction) or count not in range(MAX_DEGREE + 1):
                raise Unreadable(f"an exponent is not a whole number up to {MAX_DEGREE}")
            return Quotient(self.power(a, int(count)), self.power(b, int(count)))
        if len(expression.operands) != 2:
            raise Unreadable("it calls a function")
        c, d = self.quotient(expression.operands[1])
        if operator in ("+", "-"):
            top = add(self.multiply(a, d), self.multiply(c, b), 1 if operator == "+" else -1)
            return Quotient(top, self.multiply(b, d))
        if operator == "*":
            return Quotient(self.multiply(a, c), self.multiply(b, d))
        if operator != "/" or not c:
            raise Unreadable("it divides by zero, or takes a remainder")
        return Quotient(self.multiply(a, d), self.multiply(b, c))
