"""Sparse polynomials in the letters a to z, with exact coefficients.

A monomial is one integer: a field for each letter's exponent, below a field for their sum. So multiplying monomials
is adding integers, and descending order is by degree and then by alphabet. The constant monomial is 0.
"""

from functools import lru_cache
from string import ascii_lowercase
from typing import TypeAlias

from reasoning_core.kits.expressions.evaluation import Rational, divided

Polynomial: TypeAlias = dict[int, Rational]
"""Coefficients by monomial. None is zero, and no function here changes its arguments."""

_WIDTH = 5
MAX_DEGREE = (1 << _WIDTH) - 1
"""Callers keep products within this."""

_SHIFTS = {letter: _WIDTH * place for place, letter in enumerate(reversed(ascii_lowercase))}
_DEGREE_SHIFT = _WIDTH * len(_SHIFTS)
MONOMIALS = {letter: 1 << _DEGREE_SHIFT | 1 << _SHIFTS[letter] for letter in ascii_lowercase}


def degree(polynomial: Polynomial) -> int:
    return max(polynomial, default=0) >> _DEGREE_SHIFT


def exponent(monomial: int, letter: str) -> int:
    return monomial >> _SHIFTS[letter] & MAX_DEGREE


@lru_cache(maxsize=1 << 16)
def monomial_text(monomial: int) -> str:
    powers = [(letter, exponent(monomial, letter)) for letter in ascii_lowercase]
    return "*".join([letter if power == 1 else f"{letter}^{power}" for letter, power in powers if power])


def letters_of(polynomial: Polynomial) -> list[str]:
    return sorted(filter(str.isalpha, set("".join(map(monomial_text, polynomial)))))


def text(polynomial: Polynomial) -> str:
    """The terms by falling degree.

    >>> text({0: -1, MONOMIALS["y"]: 1, 2 * MONOMIALS["x"]: -3})
    '-3*x^2 + y - 1'
    """
    terms = []
    for monomial in sorted(polynomial, reverse=True):
        factor = polynomial[monomial]
        if not monomial:
            terms.append(str(factor))
        elif factor == 1:
            terms.append(monomial_text(monomial))
        else:
            terms.append(f"-{monomial_text(monomial)}" if factor == -1 else f"{factor}*{monomial_text(monomial)}")
    return " + ".join(terms).replace("+ -", "- ") or "0"


def add(first: Polynomial, second: Polynomial, factor: Rational = 1) -> Polynomial:
    """`first + factor * second`"""
    total = first.copy()
    for monomial, coefficient in second.items():
        if value := total.get(monomial, 0) + factor * coefficient:
            total[monomial] = value
        else:
            total.pop(monomial, None)
    return total


def multiply(first: Polynomial, second: Polynomial) -> Polynomial:
    product: Polynomial = {}
    for monomial, coefficient in first.items():
        for other, factor in second.items():
            other += monomial
            product[other] = product.get(other, 0) + coefficient * factor
    return {monomial: coefficient for monomial, coefficient in product.items() if coefficient}


def assign(polynomial: Polynomial, letter: str, value: Rational) -> Polynomial:
    """The polynomial with a number in place of a letter."""
    shift, unit = _SHIFTS[letter], MONOMIALS[letter]
    result: Polynomial = {}
    for monomial, coefficient in polynomial.items():
        if power := monomial >> shift & MAX_DEGREE:
            monomial -= power * unit
            coefficient *= value**power
        result[monomial] = result.get(monomial, 0) + coefficient
    return {monomial: coefficient for monomial, coefficient in result.items() if coefficient}


def in_span(polynomial: Polynomial, others: list[Polynomial]) -> bool:
    """Whether `polynomial` is a sum of constant multiples of `others`."""
    rows = [*others, polynomial]
    while len(rows) > 1:
        pivot = rows.pop(0)
        if pivot:
            lead = max(pivot)
            rows = [add(row, pivot, -divided(row.get(lead, 0), pivot[lead])) for row in rows]
    return not rows[0]
