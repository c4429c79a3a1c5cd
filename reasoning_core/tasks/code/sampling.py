"""Write a program as one chain: each statement reads the variable that the statement before it changed.

So the order of the statements matters, and the last variable to change depends on the whole run.
"""

from collections.abc import Iterable
from itertools import permutations
from math import floor

from msgspec import Struct

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.engines import events
from reasoning_core.engines.interpreter import MAX_STEPS
from reasoning_core.engines.programs import INDENT
from reasoning_core.tasks.code.running import Branch, Call, ForLoop, Frame, Function, Line, Statement, WhileLoop
from reasoning_core.tasks.code.templates import (
    CONSTANTS,
    COUNTERS,
    FOLDS,
    LETTERS,
    REDUCTIONS,
    Rounds,
    Templates,
    Type,
    compiled,
    definitions,
    loop_sources,
    tests,
    updates,
)

FUNCTION_VARIANTS = ("no_functions", "functions", "recursion")
KEY_STATEMENTS = 3
RECURSION_FROM = 2
CONTAINER_SHARE = 0.5
SOME_ROUNDS_FROM = 3
"""From this level, the first loop has three rounds or more. Below it, more and more first loops do."""
MANY_ROUNDS_FROM = 5
"""From this level, the first loop has five to seven rounds, and no `break`. Above level 1, more and more do."""
TESTED_ROUNDS_FROM = 4
"""From this level, the first loop always has a branch, so guessing one outcome for every test does not work."""
REDUCED_ABOVE = 120
"""Between the parts of the main program, a larger integer is taken modulo a prime."""

# How many of each the main program has at level 0, and how many more with each level.
_PLAN = {"loop": (1, 0.21), "branch": (0.05, 0.09), "container_change": (0.55, 0.15), "definition": (0, 0.2)}
_FUNCTIONS_A_LEVEL = 0.22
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
_INTEGER_PAIRS = tuple(permutations(_POOLS["int"], 2))
_KEYS = (*permutations(LETTERS, 2), *permutations(LETTERS, 3))
_INDICES, _ELEMENTS, _LETTERS, _COUNTERS = ("i", "j", "k"), ("v", "w", "num"), ("c", "ch", "char"), ("m", "left")
_FUNCTION_NAMES = ("f", "g", "h", "mix", "calc", "blend", "fold", "walk", "weigh", "shift")
_SMALL = frozenset({"n", *_INDICES, *_ELEMENTS, *_COUNTERS})
_TYPE_OF: dict[str, Type] = {name: kind for kind, names in _POOLS.items() for name in names}
_TYPE_OF.update(dict.fromkeys(_SMALL, "int"))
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


class _Writer:
    """The main program or a function's body, as it grows."""

    __slots__ = ("changed", "containers", "draw", "ints", "latest", "lines", "loops", "margin", "random")

    def __init__(self, draw: Draw, ints: list[str], containers: list[str], latest: str, margin: str = "") -> None:
        self.draw, self.random = draw, draw.random
        self.ints, self.containers = ints, containers
        """The variables that may be changed."""
        self.latest = latest
        self.changed: list[str] = []
        self.margin = margin
        self.lines: list[str] = []
        self.loops = 0

    def third(self, target: str, source: str) -> str:
        """An integer variable, which is neither of those two if there is another."""
        ints = self.ints
        start = floor(self.random() * len(ints))
        for name in ints[start:] + ints[:start]:
            if name != source and name != target:
                return name
        return ints[0] if ints[0] != source else ints[-1]

    def fill(self, templates: Templates, target: str, source: str) -> Line:
        """One of `templates`, with `target` for X and `source` for Y."""
        random = self.random
        template = templates[floor(random() * len(templates))]
        k, m, c = CONSTANTS[floor(random() * len(CONSTANTS)) if template.has_constants else 0]
        third = self.third(target, source) if template.reads_third else source
        text, read = template.text, target if template.reads_target else source
        return Line(text(target, source, third, k, m, c), template.compute, target, read, source, third, k, m, c)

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

    def next_change(self) -> tuple[Templates, str]:
        """The ways to change another variable by the latest, and that variable. Only a number goes into a container."""
        source, ints, containers, random = self.latest, self.ints, self.containers, self.random
        kind = _TYPE_OF[source]
        names = containers if containers and kind in ("int", "letter") and random() < CONTAINER_SHARE else ints
        place = floor(random() * len(names))
        target = names[place - 1] if names[place] == source else names[place]
        return updates(_TYPE_OF[target], kind, len(ints) > 2 or (len(ints) == 2 and source not in ints)), target

    def update(self) -> Line:
        templates, target = self.next_change()
        return self.assignment(templates, target, self.latest)

    def container_change(self) -> Line:
        """The latest variable must be an integer."""
        target = self.draw.choice(self.containers)
        return self.assignment(updates(_TYPE_OF[target], "int", False), target, self.latest)

    def definition(self, kind: Type | None = None) -> Line:
        kind = kind or self.draw.choice(_DEFINED)
        name = self.draw.choice(_POOLS[kind])
        while name in self.ints or name in self.containers:
            name = self.draw.choice(_POOLS[kind])
        line = self.assignment(definitions(kind, _TYPE_OF[self.latest]), name, self.latest)
        (self.ints if kind == "int" else self.containers).append(name)
        return line

    def branch(self) -> Branch:
        return self.arms("if", *self.next_change())

    def arms(self, keyword: str, templates: Templates, target: str) -> Branch:
        source, margin = self.latest, self.margin
        test = self.heading(keyword, tests(_TYPE_OF[source], source in _SMALL), source)
        self.margin = margin + INDENT
        then = self.assignment(templates, target, source)
        # Arms that did the same would leave the test with nothing to decide.
        templates = tuple([template for template in templates if template.compute is not then.compute])
        otherwise: Line | Branch | None = None
        if (shape := self.random()) < 0.15 and keyword == "if":
            self.margin, self.latest = margin, source
            otherwise = self.arms("elif", templates, target)
        elif shape < 0.85 or not margin:
            self.lines.append(f"{margin}else:")
            otherwise = self.assignment(templates, target, source)
        self.margin = margin
        return Branch(test, then, otherwise)

    def guard(self, jump: str) -> Line:
        test = self.heading("if", tests(_TYPE_OF[self.latest], self.latest in _SMALL), self.latest)
        self.lines.append(f"{self.margin}{INDENT}{jump}")
        return test

    def loop_body(self, source: str, nested: bool) -> list[Statement]:
        """Two statements or more, so that each round's changes feed one another. An inner loop has one.

        A heading reads little of an integer `source`, so the body first changes that, and then reads all of it.
        """
        random, level = self.random, self.draw.level
        if source in self.ints:
            templates, target = updates("int", "int", True), source
        else:
            templates, target = self.next_change()
        self.loops += 1
        is_first = self.loops == 1 and self.margin == INDENT
        branches = random() < (0.1 + 0.9 * level / TESTED_ROUNDS_FROM if is_first else 0.01 * level)
        body: list[Statement] = [
            self.arms("if", templates, target) if branches else self.assignment(templates, target, self.latest)
        ]
        if not nested:
            body.append(self.loop(nested=True) if random() < 0.015 * level else self.update())
            if random() < 0.03 * level:
                body.append(self.update())
        return body

    def rounds(self, nested: bool) -> Rounds:
        """One long loop defeats a reader who stops early, so the others stay short until the level is higher still."""
        level, luck = self.draw.level, self.random()
        if nested:
            return "few"
        if self.loops or self.margin:
            return "some" if luck < level / MANY_ROUNDS_FROM - 1 else "few"
        if luck < 1 + (level - MANY_ROUNDS_FROM) / 4:
            return "many"
        return "some" if luck < level / SOME_ROUNDS_FROM else "few"

    def loop(self, nested: bool = False) -> ForLoop | WhileLoop:
        random, source, margin, start = self.random, self.latest, self.margin, len(self.changed)
        kind = _TYPE_OF[source]
        rounds = self.rounds(nested)
        if kind == "int" and not nested and random() < 0.35:
            return self.while_loop(rounds)
        item: Type = "letter" if kind == "text" or (kind == "dict" and random() < 0.4) else "int"
        names = _LETTERS if item == "letter" else _INDICES if kind == "int" else _ELEMENTS
        # An inner loop has the last name, which no outer loop takes.
        name = self.latest = names[-1] if nested else names[floor(random() * (len(names) - 1))]
        header = self.heading(f"for {name} in", loop_sources(kind, item, rounds), source, name)
        self.margin = margin + INDENT
        # Below level 1 a program is one short loop, which a jump might leave with nothing to do.
        jump = random() if self.draw.level >= 1 else 1
        skip = self.guard("continue") if jump < 0.08 else None
        body = self.loop_body(source, nested)
        stop = self.guard("break") if 0.08 <= jump < 0.16 and rounds != "many" else None
        self.margin = margin
        return ForLoop(header, skip, body, stop, self.changed[start:])

    def while_loop(self, rounds: Rounds) -> WhileLoop:
        counter, name, margin = self.draw.choice(COUNTERS), self.draw.choice(_COUNTERS), self.margin
        first, source = len(self.changed), self.latest
        start = self.assignment(compiled((counter.starts[rounds],)), name, source)
        test = self.heading("while", compiled(counter.test), name)
        self.margin = margin + INDENT
        body, latest = self.loop_body(source, False), self.latest
        body.append(self.assignment(compiled(counter.step), name, name))
        self.margin, self.latest = margin, latest
        return WhileLoop(start, test, body, self.changed[first:])

    def call(self, function: Function, arguments: Templates, source: str) -> Call:
        target = self.third(source, source)
        given = self.fill(arguments, "", source)
        return Call(self.assignment(compiled(_CALLS), target, f"{function.name}({given.code})"), function, given)

    def function(self, name: str, definitions: list[str]) -> Call:
        """Add a function to `definitions`, and call it with what changed last."""
        draw, kind = self.draw, _TYPE_OF[self.latest]
        recursive = draw.variant == "recursion" or draw.chance(min(0.5, (draw.level - RECURSION_FROM) / 8))
        first, second = draw.choice(_INTEGER_PAIRS)
        if recursive or kind != "int":
            first = "n" if recursive else draw.choice(_POOLS[kind])
        inner = _Writer(draw, [first, second] if kind == "int" and not recursive else [second], [], first, INDENT)
        function = Function(name, (first, second), [])
        if recursive:
            inner.recursive_body(function)
        else:
            inner.plain_body(function)
        definitions += [f"def {name}({first}, {second}):", *inner.lines, ""]
        return self.call(function, compiled(("Z % 2 + 2, V",), kind) if recursive else compiled(("Y, Z",)), self.latest)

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


class _Opening(Struct):
    """Two integers, and a string, list or dictionary."""

    one: int
    other: int
    kind: Type
    data: object

    def key(self) -> str:
        return split_key([f"{self.one}", f"{self.other}", f"{self.data!r}"])


def _opening(draw: Draw) -> _Opening:
    kind, random = draw.choice(_CONTAINERS), draw.random
    data: object
    if kind == "list":
        data = [floor(random() * 13) for _ in range(3 + (random() < 0.5))]
    elif kind == "dict":
        data = {key: 1 + floor(random() * 9) for key in draw.choice(_KEYS)}
    else:
        data = draw.choice(WORDS)
    return _Opening(1 + floor(random() * 24), 1 + floor(random() * 24), kind, data)


def _start(draw: Draw, frame: Frame) -> _Writer:
    """A main program that has declared its first variables. Its next statement reads the container."""
    opening = draw.in_split(lambda: _opening(draw), _Opening.key)
    (one, other), container = draw.choice(_INTEGER_PAIRS), draw.choice(_POOLS[opening.kind])
    writer = _Writer(draw, [one, other], [container], container)
    declared: list[tuple[str, object]] = [(one, opening.one), (other, opening.other)]
    declared.insert(draw.below(KEY_STATEMENTS), (container, opening.data))
    for name, value in declared:
        shown = f"{value!r}"
        writer.lines.append(code := f"{name} = {shown}")
        frame.values[name], frame.sources[name] = value, frame.record(events.Set, code, name, shown, ())
    return writer


def _plan(draw: Draw) -> list[str]:
    """The main program's parts. Each is a key of `_PLAN`, and so a method of `_Writer`, or the name of a function."""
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
    frame = Frame({}, {}, [], {})
    functions: list[str] = []
    writer, values = _start(draw, frame), frame.values
    if draw.chance(0.3):
        writer.update().run(frame, ())
    for part in _plan(draw):
        if part == "container_change" and writer.latest not in writer.ints:
            writer.update().run(frame, ())
        statement = getattr(writer, part)() if part in _PLAN else writer.function(part, functions)
        statement.run(frame, ())
        for name in writer.ints:
            if abs(values[name]) > REDUCED_ABOVE:
                lines = ("X %= M",) if name == writer.latest else REDUCTIONS
                writer.assignment(compiled(lines, _TYPE_OF[writer.latest]), name, writer.latest).run(frame, ())
    # The chain ends by passing through every integer, so that the last one holds something of each.
    for name in [name for name in writer.ints if name != writer.latest]:
        writer.assignment(compiled(FOLDS, _TYPE_OF[writer.latest]), name, writer.latest).run(frame, ())
    variable = "" if prints else writer.latest
    answer = _print_all(writer, frame) if prints else f"{values[variable]}"
    if len(frame.steps) > MAX_STEPS:
        raise Reject("the program runs too long")
    return Written("\n".join(functions + writer.lines), answer, variable, frame.steps)


def _print_all(writer: _Writer, frame: Frame) -> str:
    """End the program by printing every variable, and give the output."""
    names, width = writer.draw.shuffled(writer.ints + writer.containers), writer.draw.between(2, 4)
    output: list[str] = []
    for start in range(0, len(names), width):
        shown = []
        cites: tuple[int, ...] = ()
        for name in (listed := names[start : start + width]):
            shown.append(f"{frame.values[name]}")
            cites += frame.sources[name]
        writer.lines.append(code := f"print({', '.join(listed)})")
        output.append(" ".join(shown))
        frame.record(events.Print, code, "", output[-1], cites)
    return "\n".join(output)
