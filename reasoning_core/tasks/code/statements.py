"""The productions for statements. A block renders as a list of statements."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.rng import Rng
from reasoning_core.engines.grammar import Node, Production
from reasoning_core.engines.programs import (
    Assign,
    Binary,
    Call,
    Comprehension,
    Elif,
    Expression,
    For,
    If,
    Index,
    Jump,
    ListOf,
    Method,
    Mutate,
    Print,
    Slice,
    Statement,
    Store,
    Unpack,
    While,
)
from reasoning_core.tasks.code.expressions import INDEX_NAMES, SIGN, at, item_name, position
from reasoning_core.tasks.code.scope import (
    POOLS,
    Change,
    Scope,
    both,
    declared,
    has,
    new_variable,
    one_of,
    restore,
    rule,
    unused,
    variable,
    without,
)

MAX_BLOCKS = 3

_STEP = one_of("+=", "+=", "-=")
_MODULUS = one_of(7, 9, 10, 12, 20)
_RESCALING = one_of(("*=", 2), ("*=", 3), ("//=", 2))
_LETTER_NAMES = ("c", "ch", "char")
_ELEMENT_NAMES = ("v", "w", "num", "val")
_COUNTER_NAMES = ("n", "m", "left")


def block(*parts: Statement | list[Statement]) -> list[Statement]:
    statements: list[Statement] = []
    for part in parts:
        if isinstance(part, list):
            statements += part
        else:
            statements.append(part)
    return statements


def _target(node: Node[Scope], scope: Scope) -> Scope:
    if node.children:
        return scope
    return replace(scope, used=(node.token if isinstance(node.token, str) else node.token[0],))


def _finish(node: Node[Scope], scope: Scope) -> Scope:
    return replace(scope, used=())


def _update(
    kind: str, body: str, build: Callable[..., Statement], weight: float = 1, also: Any = None, when: Any = None
) -> Iterator[Production[Scope]]:
    """A change to one variable, whose name `build` is given first, before whatever `also` picks and the children."""
    pick = variable(f"own_{kind}") if also is None else both(variable(f"own_{kind}"), also)
    tree = build if also is None else lambda token, *children: build(*token, *children)
    return rule(f"update_{kind}", body, tree, weight=weight, when=when, pick=pick, enter=_target, leave=_finish)


def _set(name: str, value: Expression) -> Assign:
    return Assign(name, "=", value)


def _two_ints(rng: Rng, scope: Scope) -> tuple[str, ...]:
    return tuple(rng.sample(scope.own_ints, 2))


def _own_entry(rng: Rng, scope: Scope) -> Index:
    return rng.choice([entry for entry in scope.entries if entry.name in scope.own_dicts])


def _tally(name: str, key: Expression, amount: Expression) -> Store:
    return Store(name, key, "=", Binary("+", Method(name, "get", [key, 0]), amount))


def _mapped(token: tuple[str, str], item: Expression) -> Assign:
    name, element = token
    return _set(name, Comprehension(element, name, item))


def _rescale(token: tuple[str, tuple[Any, int]]) -> Assign:
    name, (sign, factor) = token
    return Assign(name, sign, factor)


def _step_entry(token: tuple[Index, Any], amount: Expression) -> Store:
    entry, sign = token
    return Store(entry.name, entry.index, sign, amount)


def _nothing_due(scope: Scope) -> bool:
    """For a statement that reads no integer."""
    return not scope.due


_UPDATES = (
    *_update("ints", "int", Assign, 10, _STEP),
    *_update("ints", "value", lambda x, sign, a: _set(x, Binary(sign, Binary("*", x, 2), a)), 1.5, SIGN),
    *_update("ints", "term", lambda x, sign, a: _set(x, Binary(sign, Binary("//", x, 2), a)), 1.5, SIGN),
    *_update("ints", "term", lambda x, a: _set(x, Binary("-", a, x))),
    *_update("ints", "value", lambda x, modulus, a: _set(x, Binary("%", Binary("+", x, a), modulus)), 1, _MODULUS),
    *rule("update_ints", "reshuffle", weight=2),
    *rule("reshuffle", "", _rescale, pick=both(variable("own_ints"), _RESCALING)),
    *rule(
        "reshuffle",
        "operand",
        lambda names, a: Unpack(names, (names[1], Binary("+", names[0], a))),
        weight=2,
        when=lambda scope: len(scope.own_ints) > 1,
        pick=_two_ints,
        enter=lambda node, scope: replace(scope, used=node.token),
        leave=_finish,
    ),
    *_update("lists", "int", lambda xs, a: Mutate(xs, "append", [a]), 4),
    *_update("lists", "term", lambda xs, i, a: Mutate(xs, "insert", [i, a]), 1, one_of(0, 1, 2)),
    *_update("lists", "index term", lambda xs, i, a: Store(xs, position(xs, i), "=", a)),
    *_update("lists", "index term", lambda xs, sign, i, a: Store(xs, position(xs, i), sign, a), 3, _STEP),
    *_update("lists", "term", lambda xs, a: _set(xs, Binary("+", Slice(xs, 1), ListOf([a])))),
    *_update("lists", "", lambda xs, method: Mutate(xs, method, []), 1, one_of("sort", "reverse"), _nothing_due),
    *rule(
        "update_lists",
        "item",
        _mapped,
        weight=2,
        when=_nothing_due,
        pick=both(variable("own_lists"), item_name),
        enter=lambda node, scope: replace(scope, due=node.token[1:]),
        leave=restore,
    ),
    *_update("texts", "letter", lambda s, c: Assign(s, "+=", c), 2, when=_nothing_due),
    *_update("texts", "letter", lambda s, c: _set(s, Binary("+", c, Slice(s, None, -1))), when=_nothing_due),
    *_update("texts", "index", lambda s, i: Assign(s, "+=", at(s, i)), 2),
    *_update("texts", "name", lambda s, a: Assign(s, "+=", Call("str", [Binary("%", a, 10)]))),
    *_update("texts", "", lambda s: _set(s, Binary("+", Slice(s, 1), Index(s, 0))), when=_nothing_due),
    *_update("texts", "letter", lambda s, c: _set(s, Binary("+", Slice(s, None, None, -1), c)), when=_nothing_due),
    *_update(
        "texts",
        "index",
        lambda s, i: _set(s, Binary("+", Slice(s, 1), Method(at(s, i), "upper", []))),
    ),
    *_update("texts", "index constant_letter", lambda s, i, c: _set(s, Method(s, "replace", [at(s, i), c]))),
    *_update("dicts", "letter term", _tally, 2),
    *_update("dicts", "letter int", lambda d, key, a: Store(d, key, "=", a)),
    *rule(
        "update_dicts",
        "term",
        _step_entry,
        weight=3,
        pick=both(_own_entry, _STEP),
        leave=_finish,
    ),
    *rule("update statement", "update_ints", weight=5),
    *rule("update statement", "update_lists", weight=3, when=has("own_lists")),
    *rule("update statement", "update_texts", weight=2, when=has("own_texts")),
    *rule("update statement", "update_dicts", weight=2.5, when=has("own_dicts")),
)


def _definition(kind: str, body: str, weight: float) -> Iterator[Production[Scope]]:
    return rule(
        "definition",
        body,
        _set,
        weight=weight,
        when=lambda scope: len(getattr(scope, kind)) < len(POOLS[kind]),
        pick=new_variable(kind),
        leave=lambda node, scope: declared(scope, kind, node.token),
    )


def _nested(in_loop: float, elsewhere: float) -> Callable[[Scope], float]:
    """The weight of a branch or loop inside another. Outside a loop, most arms of nested branches would never run."""

    def weight(scope: Scope) -> float:
        if scope.blocks >= MAX_BLOCKS:
            return 0
        return (in_loop if scope.jumps else elsewhere) * (1 + scope.level / 5) / scope.blocks**3

    return weight


def _if_else(test: Expression, body: list[Statement], otherwise: list[Statement]) -> If:
    first, *others = otherwise
    if isinstance(first, If) and not others:
        otherwise = [Elif(first.test, first.body, first.otherwise)]
    return If(test, body, otherwise)


def _in_branch(node: Node[Scope], scope: Scope) -> Scope:
    """Each arm starts afresh from what the first test left."""
    if not node.children:
        return scope
    return replace(node.children[0].after, used=(), blocks=node.before.blocks + 1)


def _after_branch(node: Node[Scope], scope: Scope) -> Scope:
    return replace(node.children[0].after, used=())


def _in_for(field: str) -> Change:
    """The loop's variable joins `field`, and what it runs over may not change."""

    def enter(node: Node[Scope], scope: Scope) -> Scope:
        if not node.children:
            return scope
        over = scope.used[-1] if scope.used else ""
        return replace(
            scope,
            own_lists=without(scope.own_lists, over),
            own_texts=without(scope.own_texts, over),
            own_dicts=without(scope.own_dicts, over),
            due=(node.token,) if field == "ints" else (),
            used=(),
            jumps=("break", "continue"),
            blocks=scope.blocks + 1,
            **{field: (*getattr(scope, field), node.token)},
        )

    return enter


def _for(
    heads: str, body: str, names: tuple[str, ...], field: str, weight: float, when: Any = None
) -> Iterator[Production[Scope]]:
    return rule(
        heads,
        body,
        For,
        weight=weight,
        when=when,
        pick=lambda rng, scope: unused(rng, names, getattr(scope, field)),
        enter=_in_for(field),
        leave=restore,
    )


class _Counter(Struct, frozen=True):
    start: Expression
    test: Binary
    step: Assign
    """The loop's last statement, which brings the test nearer to failing."""


def _counter(rng: Rng, scope: Scope) -> _Counter:
    n, kind = unused(rng, _COUNTER_NAMES, scope.ints), rng.below(4)
    if kind == 0:
        return _Counter(rng.between(4, 15), Binary(">", n, 1), Assign(n, "//=", 2))
    if kind == 1:
        return _Counter(rng.between(1, 3), Binary("<", n, rng.between(7, 12)), Assign(n, "*=", rng.between(2, 3)))
    start = Binary("+", Binary("%", rng.choice(scope.ints), rng.between(3, 5)), rng.between(2, 4))
    if kind == 2:
        return _Counter(start, Binary(">", n, 0), Assign(n, "-=", rng.between(2, 3)))
    return _Counter(start, Binary("<=", n, rng.between(9, 12)), Assign(n, "+=", rng.between(3, 4)))


def _in_while(node: Node[Scope], scope: Scope) -> Scope:
    """`continue` would skip the counter's step."""
    counter = node.token.step.name
    return replace(scope, ints=(*scope.ints, counter), due=(counter,), jumps=("break",), blocks=scope.blocks + 1)


def _while(counter: _Counter, body: list[Statement]) -> list[Statement]:
    return [_set(counter.step.name, counter.start), While(counter.test, [*body, counter.step])]


_BRANCH: dict[str, Any] = {"enter": _in_branch, "leave": _after_branch}

_CONTROL = (
    *rule("statement", "inner_branch", weight=_nested(3, 0.6)),
    *rule("statement", "loop", weight=_nested(0.5, 0.4)),
    *rule("statement", "term", lambda a: Print([a]), weight=0.4, when=has("prints"), leave=_finish),
    *rule("block loop_body", "statement", block, weight=4),
    *rule("block", "statement update", block),
    *rule("loop_body", "statement update", block, weight=lambda scope: 0.6 + scope.level / 3),
    *rule("loop_body", "update statement", block, weight=lambda scope: 0.6 + scope.level / 3),
    *rule("loop_body", "statement guard", block, weight=0.5),
    *rule("loop_body", "skip update", block, weight=0.5, when=lambda scope: "continue" in scope.jumps),
    *rule("guard", "test", lambda test: If(test, [Jump("break")]), leave=_finish),
    *rule("skip", "plain_test", lambda test: If(test, [Jump("continue")]), leave=restore),
    *rule("branch inner_branch", "test block block", _if_else, weight=6, **_BRANCH),
    *rule("branch inner_branch", "test block test block block", lambda t, a, *rest: If(t, a, [Elif(*rest)]), **_BRANCH),
    *rule("inner_branch", "test block", If, weight=4, **_BRANCH),
    *_for("loop", "range loop_body", INDEX_NAMES, "ints", 4),
    *_for("loop list_loop", "list_name loop_body", _ELEMENT_NAMES, "ints", 3, has("lists")),
    *_for("loop", "dict_values loop_body", _ELEMENT_NAMES, "ints", 1, has("dicts")),
    *_for("loop text_loop", "piece letter_body", _LETTER_NAMES, "letters", 3, has("texts")),
    *_for("loop", "dict_name letter_body", _LETTER_NAMES, "letters", 1, has("dicts")),
    *rule("loop", "loop_body", _while, weight=2.5, pick=_counter, enter=_in_while, leave=restore),
    *rule("letter_body", "letter_statement", block, weight=2),
    *rule("letter_body", "letter_statement update", block),
    *rule("letter_statement", "letter_test block block", _if_else, weight=1.5, **_BRANCH),
    *rule("letter_statement", "letter_test block", If, **_BRANCH),
    *rule("letter_statement", "update_texts", when=has("own_texts")),
    *rule(
        "letter_statement",
        "read_letter operand",
        _tally,
        weight=4,
        when=has("own_dicts"),
        pick=variable("own_dicts"),
        leave=_finish,
    ),
)

STATEMENTS = (
    *_UPDATES,
    *_definition("ints", "int", 3),
    *_definition("lists", "list", 3),
    *_definition("texts", "text", 1),
    *_CONTROL,
)
