"""Read Python source into the syntax of `engines.programs`. Nothing is run."""

import ast
from typing import Any

import msgspec

from reasoning_core.core.errors import InputError
from reasoning_core.core.python_syntax import parse_module
from reasoning_core.engines.programs import Program

MAX_SOURCE = 20_000

_SIGNS: dict[type[ast.AST], str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//", ast.Mod: "%", ast.And: "and", ast.Or: "or",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=", ast.In: "in",
    ast.NotIn: "not in",
}  # fmt: skip


def read_program(text: str) -> Program:
    """The inverse of `source`. Raises `InputError` for anything outside the subset.

    >>> read_program("x = 2 * y").body
    [Assign(name='x', sign='=', value=Binary(operator='*', left=2, right='y'))]
    """
    if len(text) > MAX_SOURCE:
        raise InputError(f"the program is longer than {MAX_SOURCE:,} characters")
    try:
        body, functions = parse_module(text).body, []
        while body and isinstance(body[0], ast.FunctionDef):
            functions.append(_function(body[0]))
            del body[0]
        # The tree is built in its stored form, so that msgspec checks each operator, method and constant.
        return msgspec.convert({"functions": functions, "body": _block(body)}, Program)
    except (SyntaxError, ValueError, RecursionError, MemoryError, msgspec.ValidationError) as error:
        raise InputError(f"the program cannot be read: {str(error)[:120]}") from None


def _outside(node: ast.AST) -> InputError:
    return InputError(f"`{ast.unparse(node)[:60]}` is outside the subset of Python")


def _sign(operator: ast.AST) -> str:
    return _SIGNS.get(type(operator), type(operator).__name__)


def _function(node: ast.FunctionDef) -> dict[str, Any]:
    parameters = [parameter.arg for parameter in node.args.args]
    if node.decorator_list or ast.unparse(node.args) != ", ".join(parameters):
        raise _outside(node)
    return {"name": node.name, "parameters": parameters, "body": _block(node.body)}


def _block(nodes: list[ast.stmt]) -> list[Any]:
    return [_statement(node) for node in nodes]


def _statement(node: ast.stmt) -> list[Any]:
    match node:
        case ast.Assign([ast.Name(name)], value):
            return ["assign", name, "=", _expression(value)]
        case ast.AugAssign(ast.Name(name), operator, value):
            return ["assign", name, f"{_sign(operator)}=", _expression(value)]
        case ast.Assign([ast.Subscript(ast.Name(name), index)], value):
            return ["store", name, _expression(index), "=", _expression(value)]
        case ast.AugAssign(ast.Subscript(ast.Name(name), index), operator, value):
            return ["store", name, _expression(index), f"{_sign(operator)}=", _expression(value)]
        case ast.Assign([ast.Tuple([ast.Name(first), ast.Name(second)])], ast.Tuple(values)):
            return ["unpack", [first, second], _each(values)]
        case ast.Expr(ast.Call(ast.Name("print"), values, [])):
            return ["print", _each(values)]
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method), arguments, [])):
            return ["mutate", name, method, _each(arguments)]
        case ast.Return(ast.expr() as value):
            return ["return", _expression(value)]
        case ast.Break() | ast.Continue():
            return ["jump", type(node).__name__.lower()]
        case ast.If(test, body, [ast.If() as chained]) if chained.col_offset == node.col_offset:
            return ["if", _expression(test), _block(body), [["elif", *_statement(chained)[1:]]]]
        case ast.If(test, body, otherwise):
            return ["if", _expression(test), _block(body), _block(otherwise)]
        case ast.For(ast.Name(name), items, body, []):
            return ["for", name, _expression(items), _block(body)]
        case ast.While(test, body, []):
            return ["while", _expression(test), _block(body)]
    raise _outside(node)


def _each(nodes: list[ast.expr]) -> list[Any]:
    return [_expression(node) for node in nodes]


def _expression(node: ast.expr) -> Any:
    match node:
        case ast.Name(name):
            return name
        case ast.Constant(int(number)):
            return number
        case ast.BinOp(left, operator, right):
            return ["binary", _sign(operator), _expression(left), _expression(right)]
        case ast.Compare(left, [joining], [right]) | ast.BoolOp(joining, [left, right]):
            return ["binary", _sign(joining), _expression(left), _expression(right)]
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
            return -number
        case ast.Constant(str(text)):
            return ["text", text]
        case ast.Call(ast.Name(name), arguments, []):
            return ["call", name, _each(arguments)]
        case ast.Call(ast.Attribute(owner, name), arguments, []):
            return ["method", _expression(owner), name, _each(arguments)]
        case ast.Subscript(ast.Name(name), ast.Slice(start, stop, step)):
            return ["slice", name, *[end and _expression(end) for end in (start, stop, step)]]
        case ast.Subscript(ast.Name(name), index):
            return ["index", name, _expression(index)]
        case ast.List(items):
            return ["listof", _each(items)]
        case ast.Dict(keys, values) if all(isinstance(key, ast.Constant) for key in keys):
            return ["dictof", list(zip([ast.literal_eval(key) for key in keys if key], _each(values), strict=True))]
        case ast.IfExp(test, then, otherwise):
            return ["conditional", *_each([test, then, otherwise])]
        case ast.ListComp(item, [ast.comprehension(ast.Name(name), items, ([] | [_]) as tests, 0)]):
            return ["comprehension", name, *_each([items, item, *tests])]
    raise _outside(node)
