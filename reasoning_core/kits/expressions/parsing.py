"""Read an expression in plain, Python or LaTeX spelling into a tree. Nothing is evaluated."""

import re
from collections.abc import Callable, Container
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from reasoning_core.core.answers import MAX_DIGITS, unwrap, without_latex
from reasoning_core.core.errors import Unreadable
from reasoning_core.core.fields import Field

MAX_TOKENS = 1_000
MAX_NESTING = 60
SUM, PRODUCT, POWER, ATOM = range(4)
"""How tightly a text binds. A sampler brackets an operand that binds less tightly than its operator."""


class Operation(NamedTuple):
    operator: str
    """One of `+ - * / % ^`, `neg`, or the name of a function."""
    operands: tuple["Expression", ...]


Expression: TypeAlias = Fraction | str | Operation
"""A number, a variable or an operation."""

_END = ""
_TOKEN = re.compile(r"\d++(?:\.\d++)?|\.\d++|\\?[A-Za-z]++|\*\*|//|\S", re.ASCII)
_SPELLINGS = {"**": "^", "−": "-", "{": "(", "}": ")", "[": "(", "]": ")", "\\dfrac": "\\frac", "\\tfrac": "\\frac"}
_SPELLINGS |= dict.fromkeys(["×", "·", "⋅", "∗", "\\cdot", "\\times"], "*") | dict.fromkeys(["÷", "\\div"], "/")
_SPELLINGS |= dict.fromkeys(["mod", "\\mod", "\\bmod"], "%") | {"\\min": "min", "\\max": "max"}
_SUPERSCRIPT = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ]++")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ", "0123456789n")


@lru_cache(maxsize=256)
def read_expression(text: str, variables: Container[str] = (), functions: Container[str] = ()) -> Expression:
    """Raises `Unreadable`. One-letter variables may be written side by side, as in `2xy`.

    `//` is an operator only where `functions` has it.

    >>> read_expression("-x^2", "x")
    Operation(operator='neg', operands=(Operation(operator='^', operands=('x', Fraction(2, 1))),))
    """
    tokens: list[str] = []
    text = _SUPERSCRIPT.sub(lambda raised: f"^{raised[0].translate(_LOWERED)} ", without_latex(text))
    for token in _TOKEN.findall(text.replace("\\%", "%")):
        token = _SPELLINGS.get(token, token)
        tokens += token if token.isalpha() and token not in functions else [token]
        if len(tokens) > MAX_TOKENS:
            raise Unreadable("the expression is too long")
    parser = _Parser(tokens, variables, functions)
    expression = parser.sum()
    parser.expect(_END)
    return expression


def expression_field(parse: Callable[[str], Expression], pattern: str = "[^=:]+") -> Field:
    """A step's field for an expression that `parse` can read. It holds the text, which is what a sampler has."""

    def read(text: str) -> str:
        text = unwrap(text)
        parse(text)
        return text

    return Field(pattern, read)


class _Parser:
    def __init__(self, tokens: list[str], variables: Container[str], functions: Container[str]) -> None:
        self.ahead = [_END, *reversed(tokens)]
        self.variables = variables
        self.functions = functions
        self.products = ("*", "/", "%", "//") if "//" in functions else ("*", "/", "%")
        self.nesting = 0

    def accept(self, *tokens: str) -> str | None:
        return self.ahead.pop() if self.ahead[-1] in tokens else None

    def expect(self, token: str) -> None:
        if self.accept(token) is None:
            raise Unreadable(f"unexpected {self.ahead[-1][:20] or 'end'!r} in the expression")

    def sum(self) -> Expression:
        left = self.product()
        while operator := self.accept("+", "-"):
            left = Operation(operator, (left, self.product()))
        return left

    def product(self) -> Expression:
        left = self.signed()
        while (
            (operator := self.accept(*self.products)) or self.ahead[-1] in ("(", "\\frac") or self.ahead[-1].isalpha()
        ):
            left = Operation(operator or "*", (left, self.signed()))
        return left

    def signed(self) -> Expression:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise Unreadable("the expression is nested too deeply")
        if sign := self.accept("+", "-"):
            value = Operation("neg", (self.signed(),)) if sign == "-" else self.signed()
        else:
            value = self.atom()
            if self.accept("^"):
                value = Operation("^", (value, self.signed()))
        self.nesting -= 1
        return value

    def atom(self) -> Expression:
        token = self.ahead[-1]
        if token.isascii() and token[-1:].isdigit() and len(token) <= MAX_DIGITS:
            return Fraction(self.ahead.pop())
        if token.isalpha() and token in self.functions:
            return Operation(self.ahead.pop(), self.arguments())
        if token.isalpha() and token in self.variables:
            return self.ahead.pop()
        if self.accept("\\frac"):
            return Operation("/", (self.enclosed("(", ")"), self.enclosed("(", ")")))
        if token == "|" and "abs" in self.functions:
            return Operation("abs", (self.enclosed("|", "|"),))
        return self.enclosed("(", ")")

    def enclosed(self, opening: str, closing: str) -> Expression:
        self.expect(opening)
        inner = self.sum()
        self.expect(closing)
        return inner

    def arguments(self) -> tuple[Expression, ...]:
        self.expect("(")
        arguments = [self.sum()]
        while self.accept(","):
            arguments.append(self.sum())
        self.expect(")")
        return tuple(arguments)
