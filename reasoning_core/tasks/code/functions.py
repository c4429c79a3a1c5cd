"""The productions for functions, and for the statement that is sure to call each.

`define_KIND` renders as the parameters and the body. `call_KIND` renders as the arguments.
"""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.rng import Rng
from reasoning_core.engines.grammar import Node, Production
from reasoning_core.engines.programs import Assign, Binary, Call, Expression, Function, If, Return, Statement
from reasoning_core.tasks.code.scope import POOLS, Scope, declared, one_of, rule
from reasoning_core.tasks.code.statements import block

FUNCTION_NAMES = ("f", "g", "h", "mix", "calc", "blend", "fold", "walk", "weigh", "shift")


class Header(Struct, frozen=True):
    """A function's name, its two parameters, its local variable, and the sign that joins a recursive call."""

    name: str
    first: str
    second: str
    local: str
    sign: Any


def _define(
    kind: str, body: str, build: Callable[..., list[Statement]], enter: Callable[..., Scope], weight: Any = 1
) -> Iterator[Production[Scope]]:
    """The name to define is handed in as `Scope.used`. The other names may hide those of the main program."""

    def header(rng: Rng, scope: Scope) -> Header:
        first, second, local = rng.sample(POOLS["ints"], 3)
        if kind != "ints":
            first = "n" if kind == "recursive" else rng.choice(POOLS[kind])
        return Header(scope.used[0], first, second, local, rng.choice(("+", "+", "-")))

    def start(node: Node[Scope], scope: Scope) -> Scope:
        first, second = node.token.first, node.token.second
        if not node.children:
            outer = node.before
            scope = Scope(alphabet=outer.alphabet, functions=outer.functions, level=outer.level, blocks=1)
            if kind in ("lists", "texts"):
                scope = declared(replace(scope, ints=(second,), due=(second,)), kind, first, own=False)
            else:
                scope = replace(scope, ints=(first, second), due=(first, second))
        return enter(len(node.children), replace(scope, used=()), node.token)

    def function(token: Header, *parts: Any) -> Function:
        return Function(token.name, [token.first, token.second], build(token, *parts))

    return rule(f"define_{kind}", body, function, weight=weight, pick=header, enter=start)


def _accumulating(child: int, scope: Scope, header: Header) -> Scope:
    if child == 1:
        return declared(scope, "ints", header.local)
    return replace(scope, due=(header.local,)) if child == 2 else scope


def _accumulate(header: Header, start: Expression, work: Any, result: Expression) -> list[Statement]:
    return block(Assign(header.local, "=", start), work, Return(result))


def _choosing(child: int, scope: Scope, header: Header) -> Scope:
    return replace(scope, due=(header.second, header.first)) if child else scope


def _choose(header: Header, test: Expression, early: Expression, late: Expression) -> list[Statement]:
    return [If(test, [Return(early)]), Return(late)]


def _recurring(child: int, scope: Scope, header: Header) -> Scope:
    return replace(scope, due=(header.first if child == 1 else header.second,), functions=())


def _smaller(header: Header, by: int, second: Expression) -> Call:
    """The first parameter falls at each call, and the base case takes all that is below a constant."""
    return Call(header.name, [Binary("-", header.first, by), second])


def _once(header: Header, base: Expression, change: Expression, rest: Expression) -> list[Statement]:
    again = _smaller(header, 1, Binary("+", header.second, change))
    return [If(Binary("<=", header.first, 0), [Return(base)]), Return(Binary(header.sign, again, rest))]


def _by_cases(
    header: Header, base: Expression, test: Expression, one: Expression, other: Expression
) -> list[Statement]:
    return [
        If(Binary("<", header.first, 1), [Return(base)]),
        If(test, [Return(_smaller(header, 1, one))]),
        Return(Binary(header.sign, _smaller(header, 1, other), header.first)),
    ]


def _twice(header: Header, base: Expression, change: Expression) -> list[Statement]:
    return [
        If(Binary("<=", header.first, 1), [Return(base)]),
        Assign(header.local, "=", _smaller(header, 1, Binary(header.sign, header.second, change))),
        Return(Binary("+", header.local, _smaller(header, 2, header.second))),
    ]


def _arguments(*arguments: Expression) -> list[Expression]:
    return list(arguments)


FUNCTIONS = (
    *_define("ints", "int statement term", _accumulate, _accumulating, 2),
    *_define("ints", "test int int", _choose, _choosing),
    *_define("lists", "term list_loop term", _accumulate, _accumulating),
    *_define("texts", "term text_loop term", _accumulate, _accumulating),
    *_define("recursive", "term term operand", _once, _recurring, 2),
    *_define("recursive", "term plain_test item item", _by_cases, _recurring),
    *_define("recursive", "term term", _twice, _recurring, lambda scope: scope.level / 6),
    *rule("call_ints", "term operand", _arguments),
    *rule("call_lists", "list_name operand", _arguments),
    *rule("call_texts", "text_name operand", _arguments),
    *rule("call_recursive", "value", _arguments, pick=one_of(2, 3, 3, 4)),
    *rule("call_recursive", "name operand", lambda a, b: [Binary("+", Binary("%", a, 3), 2), b]),
)
