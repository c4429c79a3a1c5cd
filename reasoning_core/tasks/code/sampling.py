"""Put a program together: its data, its functions, its statements and what it prints."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from msgspec.structs import replace

from reasoning_core.core.draw import Draw
from reasoning_core.core.rng import Rng
from reasoning_core.engines.grammar import Grammar
from reasoning_core.engines.programs import (
    Assign,
    Call,
    DictOf,
    Expression,
    Function,
    Index,
    ListOf,
    Print,
    Program,
    Statement,
    Text,
    effects_of,
)
from reasoning_core.tasks.code.expressions import EXPRESSIONS
from reasoning_core.tasks.code.functions import FUNCTION_NAMES, FUNCTIONS
from reasoning_core.tasks.code.scope import POOLS, TREE, Scope, declared, unused
from reasoning_core.tasks.code.statements import STATEMENTS, block

VARIANTS = ("no_functions", "functions", "recursion")
KEY_STATEMENTS = 3
RECURSION_FROM = 2
# The scope's own limit on nested blocks keeps every derivation well within this.
_GREATEST_DEPTH = 40
# How many of each the main program has at level 0, and how many more with each level.
_PLAN = {"loop": (1, 0.25), "branch": (0, 0.17), "update": (0.3, 0.3), "definition": (0.15, 0.2)}
_KINDS = ("ints", "ints", "lists", "lists", "lists", "texts", "texts", "dicts", "dicts")
_WORDS = (
    "acorn amber apple atlas basil berry cabin cedar cider cloud cocoa coral daisy delta eagle ember fern flute frost "
    "grape hazel honey igloo ivory jelly kayak kiwi koala lemon lilac llama lotus mango maple melon mint moon moss "
    "noble ocean olive onion opal otter panda pearl piano plum radar raven reed river robin salsa seed snow solar "
    "stone tiger tulip union velvet violet wheat willow yarn zebra banana carrot pepper"
)
WORDS = tuple(_WORDS.split())


@cache
def grammar() -> Grammar[Scope]:
    return Grammar([*EXPRESSIONS, *STATEMENTS, *FUNCTIONS])


def split_key(statements: Sequence[Statement]) -> str:
    """The data that a program opens with, whatever its names and order."""
    return "\n".join(sorted([statement.code.partition(" = ")[2] for statement in statements[:KEY_STATEMENTS]]))


class _Writer:
    """A main program as it grows."""

    def __init__(self, draw: Draw) -> None:
        self.draw = draw
        self.scope = Scope(level=draw.level, prints=True)
        self.body: list[Statement] = []
        self.functions: list[Function] = []
        self.kinds: dict[str, str] = {}
        kinds = ["ints"] + [draw.choice(_KINDS) for _ in range(draw.whole(KEY_STATEMENTS - 1 + 0.3 * draw.level))]
        draw.shuffle(kinds)
        for kind in kinds:
            self._declare(draw, kind)

    def _declare(self, rng: Rng, kind: str) -> None:
        scope = self.scope
        name = unused(rng, POOLS[kind], getattr(scope, kind))
        value: Expression
        if kind == "ints":
            value = rng.between(1, 24)
        elif kind == "lists":
            value = ListOf([rng.between(0, 12) for _ in range(rng.between(3, 4))])
        elif kind == "texts":
            value = Text(rng.choice(WORDS))
            scope = replace(scope, alphabet=value.value + "aeo")
        else:
            keys = rng.sample(list(dict.fromkeys(scope.alphabet)), rng.between(2, 3))
            value = DictOf([(key, rng.between(1, 9)) for key in keys])
            entries = tuple([Index(name, Text(key)) for key in keys])
            scope = replace(scope, entries=scope.entries + entries, readings=scope.readings + entries)
        self.scope = declared(scope, kind, name)
        self.kinds[name] = kind
        self.body.append(Assign(name, "=", value))

    def _derive(self, symbol: str, scope: Scope) -> Any:
        return grammar().derive(self.draw, symbol, scope, greatest=_GREATEST_DEPTH)

    def add(self, symbol: str) -> None:
        node = self._derive(symbol, self.scope)
        self.body += block(node.render(TREE))
        self.scope = node.after

    def add_function(self, name: str) -> None:
        """Define a function, and call it."""
        draw, scope = self.draw, self.scope
        kinds = [kind for kind in ("ints", "ints", "lists", "texts") if getattr(scope, kind)]
        recursive = draw.asked("recursion") or draw.chance(min(0.5, (draw.level - RECURSION_FROM) / 8))
        kind = "recursive" if recursive else draw.choice(kinds)
        self.functions.append(self._derive(f"define_{kind}", replace(scope, used=(name,))).render(TREE))
        call = Call(name, self._derive(f"call_{kind}", scope).render(TREE))
        self.body.append(Assign(draw.choice(scope.ints), "+=" if draw.chance(0.7) else "-=", call))
        if kind == "ints":
            self.scope = replace(scope, functions=(*scope.functions, name))

    def finish(self) -> Program:
        """Change any data that is still as it was declared, and print every variable."""
        changed = effects_of(self.body[len(self.kinds) :])
        for name, kind in self.kinds.items():
            if name not in changed:
                only: dict[str, Any] = {f"own_{kind}": (name,)}
                self.body.append(self._derive(f"update_{kind}", replace(self.scope, **only)).render(TREE))
        scope = self.scope
        names: list[Expression] = self.draw.shuffled(scope.ints + scope.lists + scope.texts + scope.dicts)
        width = self.draw.between(2, 4)
        self.body += [Print(names[start : start + width]) for start in range(0, len(names), width)]
        return Program(self.functions, self.body)


def write_program(draw: Draw) -> Program:
    writer = draw.in_split(lambda: _Writer(draw), lambda writer: split_key(writer.body))
    level = draw.level
    count = draw.whole(0.27 * level)
    if variant := draw.asked(*VARIANTS):
        count = 0 if variant == "no_functions" else max(1, count)
    names = draw.sample(FUNCTION_NAMES, count)
    plan = [symbol for symbol, (least, rise) in _PLAN.items() for _ in range(draw.whole(least + rise * level))]
    for part in draw.shuffled(plan + names):
        if part in names:
            writer.add_function(part)
        else:
            writer.add(part)
    return writer.finish()
