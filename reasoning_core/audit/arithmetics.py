"""Audit `arithmetics`: Python's parser reads the expression, and sympy evaluates it."""

import ast
import operator
import re
from collections.abc import Callable
from typing import Any

import sympy

from reasoning_core.audit.phrasebook import Phrasebook
from reasoning_core.core.errors import Unreadable

_PHRASES = Phrasebook.from_file("arithmetic")
_DEFINITIONS = {"^": "power", "%": "remainder", "round": "rounding"}
_NUMBER = re.compile(r"-?\d+(\.\d+|/[1-9]\d*)?")


def _round(value: Any, places: Any = 0) -> Any:
    scale = sympy.Integer(10) ** places
    return sympy.sign(value) * sympy.floor(abs(value) * scale + sympy.Rational(1, 2)) / scale


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.Mod: lambda a, b: a - b * sympy.floor(a / b),
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"abs": abs, "min": min, "max": max, "round": _round}


def _value(node: ast.expr, source: str) -> Any:
    match node:
        case ast.Constant():
            return sympy.Rational(source[node.col_offset : node.end_col_offset])
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand, source)
        case ast.BinOp(left, sign, right):
            return _OPERATORS[type(sign)](_value(left, source), _value(right, source))
        case ast.Call(ast.Name(name), arguments):
            return _FUNCTIONS[name](*[_value(argument, source) for argument in arguments])
    raise ValueError(f"not arithmetic: {ast.dump(node)}")


def arithmetics(prompt: str, answer: str) -> bool:
    reading = _PHRASES.read(prompt)
    expression = reading.one("expression", "expression_and_question", "expression_and_exact_question")
    reading.one("question", "exact_question", "expression_and_question", "expression_and_exact_question")
    reading.one("exact", "exact_question", "expression_and_exact_question")
    text = expression.slots["expression"]
    for sign, definition in _DEFINITIONS.items():
        if sign in text:
            reading.one(definition)
    source = text.replace("^", "**")
    try:
        value = _value(ast.parse(source, mode="eval").body, source)
    except (SyntaxError, ValueError, TypeError) as error:
        raise Unreadable(f"not an expression with a value: {text[:80]!r}") from error
    return bool(_NUMBER.fullmatch(answer) and value == sympy.Rational(answer))
