"""Write a program as one chain: each statement reads the variable that the statement before it changed.

So two neighbouring statements cannot trade places, and the last variable to change depends on the whole run.
"""

from collections.abc import Iterable
from math import floor
from typing import Any

from msgspec import Struct

from reasoning_core.core.draw import Draw
from reasoning_core.engines import events
from reasoning_core.engines.programs import INDENT
from reasoning_core.tasks.code.running import Branch, Call, Cites, ForLoop, Frame, Function, Line, Statement, WhileLoop
from reasoning_core.tasks.code.templates import (
    CONSTANTS,
    COUNTERS,
    FOLDS,
    LETTERS,
    LOOP_SOURCES,
    Templates,
    Type,
    compiled,
    definitions,
    tests,
    updates,
)

FUNCTION_VARIANTS = ("no_functions", "functions", "recursion")
KEY_STATEMENTS = 3
RECURSION_FROM = 2
REDUCED_ABOVE = 120
"""Between the parts of the main program, a larger integer is taken modulo a prime."""

# How many of each the main program has at level 0, and how many more with each level.
_PLAN = {"loop": (1, 0.25), "branch": (0.2, 0.17), "update": (0.7, 0.2), "definition": (0, 0.3)}
_FUNCTIONS_A_LEVEL = 0.27
_WORDS = (
    "acorn amber apple atlas basil berry cabin cedar cider cloud cocoa coral daisy delta eagle ember fern flute frost "
    "grape hazel honey igloo ivory jelly kayak kiwi koala lemon lilac llama lotus mango maple melon mint moon moss "
    "noble ocean olive onion opal otter panda pearl piano plum radar raven reed river robin salsa seed snow solar "
    "stone tiger tulip union velvet violet wheat willow yarn zebra banana carrot pepper"
)
WORDS = tuple(_WORDS.split())
# No name is in two pools, and none is the `u` of comprehensions.
_NAMES: dict[Type, str] = {
    "int": "a b p q x y z acc best bonus cost count gap level score size step total",
    "list": "xs ys zs data items marks nums queue row stack vals",
    "text": "s t code label name tag text word",
    "dict": "d ages bag counts seen stock table tally",
}
_POOLS = {kind: tuple(names.split()) for kind, names in _NAMES.items()}
_INDICES, _ELEMENTS, _LETTERS, _COUNTERS = ("i", "j", "k"), ("v", "w", "num"), ("c", "ch", "char"), ("m", "left")
_FUNCTION_NAMES = ("f", "g", "h", "mix", "calc", "blend", "fold", "walk", "weigh", "shift")
_TYPE_OF: dict[str, Type] = {name: kind for kind, names in _POOLS.items() for name in names}
_TYPE_OF.update(dict.fromkeys(("n", *_INDICES, *_ELEMENTS, *_COUNTERS), "int"))
_TYPE_OF.update(dict.fromkeys(_LETTERS, "letter"))
_CONTAINERS: tuple[Type, ...] = ("list", "list", "list", "text", "text", "dict", "dict")
_DEFINED: tuple[Type, ...] = ("int", "int", "list", "list", "text")
_CALLS = ("X += Y", "X -= Y", "X = (X + Y) % M", "X = (X * 2 - Y) % M")
_RESULTS = ("Y + Z", "Y - Z", "(Y + Z) % M", "Y * 2 - Z", "Y + Z % K")


class Written(Struct):
    text: str
    answer: str
    variable: str
    """The variable whose last value is the answer, unless the program prints."""
    steps: list[events.Event]
    rests_on: Cites


class _Writer:
    """The main program or a function's body, as it grows."""

    __slots__ = ("changed", "draw", "ints", "latest", "lines", "margin", "random", "variables")

    def __init__(self, draw: Draw, variables: list[str], latest: str, margin: str = "") -> None:
        self.draw, self.random = draw, draw.random
        self.variables = variables
        """Those that may be changed."""
        self.ints = [name for name in variables if _TYPE_OF[name] == "int"]
        self.latest = latest
        self.changed: list[str] = []
        self.margin = margin
        self.lines: list[str] = []

    def other(self, names: list[str], unwanted: str) -> str:
        """One of `names`, which is `unwanted` only if there is no other."""
        place = floor(self.random() * len(names))
        return names[place - 1] if names[place] is unwanted else names[place]

    def fill(self, templates: Templates, target: str, source: str) -> Line:
        """One of `templates`, with `target` for X and `source` for Y."""
        random = self.random
        template = templates[floor(random() * len(templates))]
        k, m, c = CONSTANTS[floor(random() * len(CONSTANTS))]
        third = source
        if template.reads_third:
            others = [name for name in self.ints if name is not source and name is not target] or self.ints
            third = others[floor(random() * len(others))]
        code, read = template.text(target, source, third, k, m, c), target if template.reads_target else source
        return Line(code, template.compute, target, read, source, third, k, m, c)

    def assignment(self, templates: Templates, target: str, source: str) -> Line:
        line = self.fill(templates, target, source)
        self.lines.append(self.margin + line.code)
        self.changed.append(target)
        self.latest = target
        return line

    def heading(self, keyword: str, templates: Templates, source: str, target: str = "") -> Line:
        """A keyword and an expression, which open a block."""
        line = self.fill(templates, target, source)
        line.code = f"{keyword} {line.code}"
        self.lines.append(f"{self.margin}{line.code}:")
        return line

    def result(self, templates: Templates, source: str, margin: str) -> Line:
        line = self.fill(templates, "", source)
        line.code = f"return {line.code}"
        self.lines.append(margin + line.code)
        return line

    def target(self) -> str:
        """The next variable to change. What is read from a string, list or dictionary goes to an integer."""
        latest = self.latest
        return self.other(self.variables if _TYPE_OF[latest] in ("int", "letter") else self.ints, latest)

    def changes_to(self, target: str) -> Templates:
        source, ints = self.latest, self.ints
        return updates(_TYPE_OF[target], _TYPE_OF[source], len(ints) > 1 + (source in ints))

    def update(self) -> Line:
        target = self.target()
        return self.assignment(self.changes_to(target), target, self.latest)

    def definition(self, kind: Type | None = None) -> Line:
        kind = kind or self.draw.choice(_DEFINED)
        name = self.draw.choice(_POOLS[kind])
        while name in self.variables:
            name = self.draw.choice(_POOLS[kind])
        line = self.assignment(definitions(kind, _TYPE_OF[self.latest]), name, self.latest)
        self.variables.append(name)
        if kind == "int":
            self.ints.append(name)
        return line

    def branch(self, keyword: str = "if", target: str = "") -> Branch:
        source, margin, target = self.latest, self.margin, target or self.target()
        templates = self.changes_to(target)
        test = self.heading(keyword, tests(_TYPE_OF[source]), source)
        self.margin = margin + INDENT
        then = self.assignment(templates, target, source)
        otherwise: Line | Branch | None = None
        if (shape := self.random()) < 0.15 and keyword == "if":
            self.margin, self.latest = margin, source
            otherwise = self.branch("elif", target)
        elif shape < 0.85:
            self.lines.append(f"{margin}else:")
            otherwise = self.assignment(templates, target, source)
        self.margin = margin
        return Branch(test, then, otherwise)

    def guard(self, jump: str) -> Line:
        test = self.heading("if", tests(_TYPE_OF[self.latest]), self.latest)
        self.lines.append(f"{self.margin}{INDENT}{jump}")
        return test

    def loop_body(self, nested: bool) -> list[Statement]:
        """Two statements or more, so that each round's changes feed one another. An inner loop has one."""
        random, level = self.random, self.draw.level
        body: list[Statement] = [self.branch() if random() < 0.1 + 0.03 * level else self.update()]
        if not nested:
            body.append(self.loop(nested=True) if random() < 0.015 * level else self.update())
            if random() < 0.03 * level:
                body.append(self.update())
        return body

    def loop(self, nested: bool = False) -> ForLoop | WhileLoop:
        random, source, margin, start = self.random, self.latest, self.margin, len(self.changed)
        kind = _TYPE_OF[source]
        if kind == "int" and not nested and random() < 0.35:
            return self.while_loop()
        item: Type = "letter" if kind == "text" or (kind == "dict" and random() < 0.4) else "int"
        names = _LETTERS if item == "letter" else _INDICES if kind == "int" else _ELEMENTS
        # An inner loop has the last name, which no outer loop takes.
        name = self.latest = names[-1] if nested else names[floor(random() * (len(names) - 1))]
        header = self.heading(f"for {name} in", compiled(LOOP_SOURCES[kind, item]), source, name)
        self.margin = margin + INDENT
        # Below level 1 a program is one short loop, which a jump might leave with nothing to do.
        jump = random() if self.draw.level >= 1 else 1
        skip = self.guard("continue") if jump < 0.08 else None
        body = self.loop_body(nested)
        stop = self.guard("break") if 0.08 <= jump < 0.16 else None
        self.margin = margin
        return ForLoop(header, skip, body, stop, self.changed[start:])

    def while_loop(self) -> WhileLoop:
        counter, name, margin = self.draw.choice(COUNTERS), self.draw.choice(_COUNTERS), self.margin
        first, start = len(self.changed), self.assignment(compiled(counter.start), name, self.latest)
        test = self.heading("while", compiled(counter.test), name)
        self.margin = margin + INDENT
        body, latest = self.loop_body(False), self.latest
        body.append(self.assignment(compiled(counter.step), name, name))
        self.margin, self.latest = margin, latest
        return WhileLoop(start, test, body, self.changed[first:])

    def call(self, function: Function, arguments: Templates, source: str) -> Call:
        target = self.other(self.ints, source)
        given = self.fill(arguments, "", source)
        return Call(self.assignment(compiled(_CALLS), target, f"{function.name}({given.code})"), function, given)

    def function(self, name: str, definitions: list[str]) -> Call:
        """Add a function to `definitions`, and call it with what changed last."""
        draw, kind = self.draw, _TYPE_OF[self.latest]
        recursive = draw.variant == "recursion" or draw.chance(min(0.5, (draw.level - RECURSION_FROM) / 8))
        first, second = draw.sample(_POOLS["int"], 2)
        if recursive or kind != "int":
            first = "n" if recursive else draw.choice(_POOLS[kind])
        inner = _Writer(draw, [first, second] if kind == "int" and not recursive else [second], first, INDENT)
        function = Function(name, (first, second), [])
        if recursive:
            inner.recursive_body(function)
        else:
            inner.plain_body(function)
        definitions += [f"def {name}({first}, {second}):", *inner.lines, ""]
        return self.call(function, compiled(("V % 2 + 2, Z",), kind) if recursive else compiled(("Y, Z",)), self.latest)

    def plain_body(self, function: Function) -> None:
        shape = self.random()
        function.body = [
            self.update() if len(self.ints) > 1 else self.definition("int"),
            self.loop() if shape < 0.1 else self.branch() if shape < 0.5 else self.update(),
        ]
        function.result = self.result(compiled(_RESULTS), self.latest, INDENT)

    def recursive_body(self, function: Function) -> None:
        """The first parameter falls at each call, and the base case takes all that is below a constant."""
        count, value = function.parameters
        function.base_test = self.heading("if", compiled(("Y <= 1", "Y < 1", "Y < 2")), count)
        function.base_result = self.result(compiled(("Y % M", "Y + K", "Y // 2")), value, INDENT * 2)
        function.body = [self.update(), self.call(function, compiled(("Y - 1, Z",)), count)]
        if self.random() < 0.03 * self.draw.level:
            function.body.append(self.call(function, compiled(("Y - 2, Z",)), count))
        function.result = self.result(compiled(("Y + Z", "Z - Y", "Z % M + Y")), count, INDENT)


def split_key(literals: Iterable[str]) -> str:
    """The data that a program opens with, whatever its names and order."""
    return "\n".join(sorted(literals))


def _opening(draw: Draw) -> dict[str, Any]:
    """Two integers, and a string, list or dictionary before, between or after them."""
    kind, random = draw.choice(_CONTAINERS), draw.random
    data: object
    if kind == "list":
        data = [floor(random() * 13) for _ in range(3 + (random() < 0.5))]
    elif kind == "dict":
        data = {key: 1 + floor(random() * 9) for key in draw.sample(LETTERS, 2 + (random() < 0.5))}
    else:
        data = draw.choice(WORDS)
    pairs: list[tuple[str, object]] = [(name, 1 + floor(random() * 24)) for name in draw.sample(_POOLS["int"], 2)]
    pairs.insert(floor(random() * KEY_STATEMENTS), (draw.choice(_POOLS[kind]), data))
    return dict(pairs)


def _plan(draw: Draw) -> list[str]:
    """The parts of the main program, in order. Each is a key of `_PLAN` or the name of a function."""
    level = draw.level
    count = draw.whole(_FUNCTIONS_A_LEVEL * level)
    if variant := draw.asked(*FUNCTION_VARIANTS):
        count = 0 if variant == "no_functions" else max(1, count)
    plan = draw.sample(_FUNCTION_NAMES, count) if count else []
    for part, (least, rise) in _PLAN.items():
        plan += [part] * draw.whole(least + rise * level)
    draw.shuffle(plan)
    return plan


def write_program(draw: Draw, prints: bool) -> Written:
    values = draw.in_split(lambda: _opening(draw), lambda values: split_key(map(repr, values.values())))
    frame, functions = Frame(values, {}, [], {}), list[str]()
    writer = _Writer(draw, list(values), "")
    for name, value in values.items():
        writer.lines.append(code := f"{name} = {value!r}")
        frame.sources[name] = frame.record(events.Set, code, name, f"{value!r}", ())
        if not writer.latest or name not in writer.ints:
            writer.latest = name
    if draw.chance(0.5):
        writer.update().run(frame, ())
    for part in _plan(draw):
        statement = getattr(writer, part)() if part in _PLAN else writer.function(part, functions)
        statement.run(frame, ())
        for name in writer.ints:
            if abs(values[name]) > REDUCED_ABOVE:
                latest = writer.latest
                writer.assignment(compiled(("X %= M",)), name, name).run(frame, ())
                writer.latest = latest
    # The chain ends by passing through every integer, so that the last one holds something of each.
    for name in [name for name in writer.ints if name is not writer.latest]:
        writer.assignment(compiled(FOLDS, _TYPE_OF[writer.latest]), name, writer.latest).run(frame, ())
    if prints:
        answer, rests_on = _print_all(writer, frame)
    else:
        answer, rests_on = str(values[writer.latest]), frame.sources[writer.latest]
    return Written("\n".join(functions + writer.lines), answer, "" if prints else writer.latest, frame.steps, rests_on)


def _print_all(writer: _Writer, frame: Frame) -> tuple[str, Cites]:
    """End the program by printing every variable. Gives the output, and the steps that print it."""
    names, width = writer.draw.shuffled(writer.variables), writer.draw.between(2, 4)
    output, printed = [], Cites()
    for start in range(0, len(names), width):
        shown, cites = [], Cites()
        for name in (listed := names[start : start + width]):
            shown.append(str(frame.values[name]))
            cites += frame.sources[name]
        writer.lines.append(code := f"print({', '.join(listed)})")
        output.append(" ".join(shown))
        printed += frame.record(events.Print, code, "", output[-1], cites)
    return "\n".join(output), printed
