import pytest

from reasoning_core.core.errors import Unreadable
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
