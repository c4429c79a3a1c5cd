from fractions import Fraction

import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from reasoning_core.kits.expressions.polynomials import MONOMIALS, add, assign, degree, in_span, multiply, text

A, M, Z = (MONOMIALS[letter] for letter in "amz")
MONOMIAL = st.lists(st.sampled_from([A, M, Z]), max_size=4).map(sum)
POLYNOMIAL = st.dictionaries(MONOMIAL, st.integers(-3, 3).filter(bool), max_size=4)


def theirs(polynomial):
    return sympy.Poly(text(polynomial), *sympy.symbols("a m z"), domain="QQ")


@settings(max_examples=40, deadline=None)
@given(POLYNOMIAL, POLYNOMIAL, st.fractions(-3, 3, max_denominator=3))
def test_arithmetic_agrees_with_sympy(first, second, number):
    results = add(first, second, number), multiply(first, second), assign(first, "m", number)
    p, q = theirs(first), theirs(second)
    expected = p + q * sympy.Rational(number), p * q, p.as_expr().subs("m", number)
    for result, wanted in zip(results, expected, strict=True):
        assert (theirs(result) - wanted).is_zero
        assert all(result.values())
    assert degree(first) == p.total_degree()


@given(POLYNOMIAL, POLYNOMIAL)
def test_a_span_holds_combinations_and_nothing_else(first, second):
    combination = add(add({}, first, Fraction(2, 3)), second, -5)
    assert in_span(combination, [first, second])
    assert not in_span(add(combination, {5 * A: 1}), [first, second])
