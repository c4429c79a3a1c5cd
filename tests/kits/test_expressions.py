from fractions import Fraction

import pytest

from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.expressions.evaluation import Undefined, evaluate
from reasoning_core.kits.expressions.parsing import MAX_NESTING, MAX_TOKENS, read_expression


def read(text):
    return read_expression(text, "nxy", ("abs", "max"))


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("2xy", "(2*x)*y"),
        ("-x**2", "-(x^2)"),
        ("2^3^2", "2^(3^2)"),
        ("x²³y", "(x^23)*y"),
        ("2ⁿ − x⁴", "2^n - x^4"),
        ("x - y - 1", "(x - y) - 1"),
        ("1/2x", "(1/2)*x"),
        ("3(x + 1)(y)", "3*(x + 1)*y"),
        (r"\dfrac{x^{2}}{3} \cdot \left(y + 1\right)", "x^2/3*(y + 1)"),
        (r"n \bmod 3 ⋅ 2", "(n % 3)*2"),
        (r"|x| + \max(x, .5)", "abs(x) + max(x, 0.5)"),
    ],
)
def test_spellings(text, plain):
    assert read(text) == read(plain)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "x +",
        "(x",
        "2 3",
        "x2",
        "z",
        "x or y",
        "٣",
        "x²2",
        "(" * MAX_NESTING + "x" + ")" * MAX_NESTING,
        "x+" * MAX_TOKENS + "x",
    ],
)
def test_refusals(text):
    with pytest.raises(Unreadable):
        read(text)


@pytest.mark.parametrize(
    ("text", "value"),
    [("-7 % 3", 2), ("(2/3)^2", Fraction(4, 9)), ("abs(x - 5) + max(x, .5)", 5), ("(-1)^(99^99)", -1), ("0^0", 1)],
)
def test_values_are_exact(text, value):
    assert evaluate(read(text), {"x": 2}.get) == value


@pytest.mark.parametrize("text", ["1/0", "1 % 0", "2^(-1)", "4^.5", "abs(1, 2)", "max(1)"])
def test_undefined_operations(text):
    with pytest.raises(Undefined):
        evaluate(read(text))


@pytest.mark.parametrize("text", ["9^9^9^9", "(1/2)^9^99", "9^400 * 9^400"])
def test_huge_numbers_are_refused(text):
    with pytest.raises(Unreadable, match="too large"):
        evaluate(read(text))
