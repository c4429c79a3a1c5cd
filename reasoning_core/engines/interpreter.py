"""Run a program of `engines.programs` within fixed bounds, and record each event with the events that it depends on.

An event depends on those that last changed the variables it reads, and on the tests that let it run. A variable also
depends on the tests that could have changed it and did not. Dependence is followed by name, not through aliases.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct

from reasoning_core.core.errors import InputError, Undecided
from reasoning_core.engines import events
from reasoning_core.engines import programs as syntax
from reasoning_core.engines.events import NEXT_TIME, Event
from reasoning_core.engines.programs import OUTPUT, Expression, Program, Statement

MAX_STEPS = 600
MAX_NUMBER = 9_999
_LEAST_NUMBER = -MAX_NUMBER
MAX_LENGTH = 16
MAX_ITEMS = MAX_STEPS * MAX_LENGTH
"""Over all the comprehensions of a run."""
MAX_CALL_DEPTH = 12

_BUILTINS: dict[str, Callable[..., Any]] = {
    function.__name__: function for function in (abs, len, list, max, min, ord, range, sorted, str, sum)
}
_FAULTS = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)


class Run(Struct, frozen=True):
    output: str
    steps: list[Event]
    rests_on: tuple[int, ...]
    """The steps that give the output directly."""
    values: dict[str, Any]
    """The main program's variables at its end."""
    sources: dict[str, tuple[int, ...]]
    """The steps that give each of those values directly."""


def run(program: Program) -> Run:
    """Raises `Undecided` for a program that passes a bound, and `InputError` for one that fails."""
    machine = _Machine(program)
    frame = _Frame(machine, {}, (), 0)
    try:
        frame.block(program.body)
    except _FAULTS as error:
        raise InputError(f"the program fails with {type(error).__name__}: {str(error)[:80]}") from None
    return Run("\n".join(machine.output), machine.steps, machine.printed, frame.values, frame.sources)


def _bounded(value: Any) -> Any:
    if isinstance(value, int):
        if not _LEAST_NUMBER <= value <= MAX_NUMBER:
            raise Undecided("a number grows too large")
    elif len(value) > MAX_LENGTH:
        raise Undecided("a string, list or dictionary grows too long")
    return value


def _item(value: Any) -> Any:
    """Containers do not nest, so that their length bounds their size."""
    if not isinstance(value, (int, str)):
        raise TypeError("only numbers and strings go in a list or dictionary")
    return value


def _remainder(left: int, right: int) -> int:
    """`%`, without the string formatting that could fill memory."""
    return divmod(left, right)[1]


_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": _remainder,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "in": lambda item, container: item in container,
    "not in": lambda item, container: item not in container,
    "+=": operator.iadd,
    "-=": operator.isub,
    "*=": operator.imul,
    "//=": operator.ifloordiv,
    "%=": _remainder,
}


class _Machine:
    """What all the frames of one run share."""

    __slots__ = ("functions", "items", "output", "printed", "steps", "times")

    def __init__(self, program: Program) -> None:
        self.functions = {function.name: function for function in program.functions}
        self.steps: list[Event] = []
        self.times: defaultdict[type[Event], dict[str, int]] = defaultdict(dict)
        self.output: list[str] = []
        self.printed: tuple[int, ...] = ()
        self.items = 0


class _Frame:
    """The variables of one call. A statement's method returns the keyword by which it leaves its block, if any."""

    __slots__ = ("causes", "code", "control", "depth", "machine", "result", "sources", "values")

    def __init__(self, machine: _Machine, values: dict[str, Any], control: tuple[int, ...], depth: int) -> None:
        self.machine = machine
        self.values = values
        self.sources = dict.fromkeys(values, control)
        self.control = control
        """The step that lets the current statement run."""
        self.causes = control
        """The steps that the current statement has drawn on so far."""
        self.code = ""
        self.depth = depth
        self.result: Any = None

    def record(self, kind: type[Event], subject: str, value: str) -> tuple[int, ...]:
        machine, code = self.machine, self.code
        steps, times = machine.steps, machine.times[kind]
        position = len(steps)
        if position == MAX_STEPS:
            raise Undecided("the program runs too long")
        time = times[code] = times[code] + 1 if code in times else 1
        steps.append(kind(code, time if time > 1 else NEXT_TIME, subject, value, cites=self.causes))
        return (position,)

    def value(self, expression: Expression) -> Any:
        if type(expression) is str:
            self.causes += self.sources[expression]
            return self.values[expression]
        value = expression if type(expression) is int else _EXPRESSIONS[type(expression)](self, expression)
        return value if type(value) is int and _LEAST_NUMBER <= value <= MAX_NUMBER else _bounded(value)

    def each(self, expressions: Sequence[Expression]) -> list[Any]:
        values = []
        for expression in expressions:
            values.append(self.value(expression))
        return values

    def binary(self, node: syntax.Binary) -> Any:
        left = self.value(node.left)
        if operate := _OPERATORS.get(node.operator):
            return operate(left, self.value(node.right))
        return left if bool(left) == (node.operator == "or") else self.value(node.right)

    def conditional(self, node: syntax.Conditional) -> Any:
        return self.value(node.then if self.value(node.test) else node.otherwise)

    def method(self, node: syntax.Method) -> Any:
        return getattr(self.value(node.owner), node.name)(*self.each(node.arguments))

    def comprehension(self, node: syntax.Comprehension) -> list[Any]:
        source, outer, items = self.value(node.source), (self.values, self.sources), []
        self.machine.items += len(source)
        if self.machine.items > MAX_ITEMS:
            raise Undecided("the program runs too long")
        self.values, self.sources = self.values.copy(), self.sources | {node.name: ()}
        for self.values[node.name] in source:
            if node.test is None or self.value(node.test):
                items.append(_item(self.value(node.item)))
            self.causes = tuple(dict.fromkeys(self.causes))
        self.values, self.sources = outer
        return items

    def call(self, node: syntax.Call) -> Any:
        arguments = self.each(node.arguments)
        function = self.machine.functions.get(node.name)
        if function is None:
            return _BUILTINS[node.name](*arguments)
        if self.depth == MAX_CALL_DEPTH:
            raise Undecided("calls nest too deeply")
        called = self.record(events.Call, node.name, ", ".join(map(repr, arguments)))
        frame = _Frame(self.machine, dict(zip(function.parameters, arguments, strict=True)), called, self.depth + 1)
        if frame.block(function.body) != "return":
            raise TypeError(f"{node.name} returns nothing")
        self.causes += frame.control
        return frame.result

    def block(self, statements: list[Statement]) -> str | None:
        for statement in statements:
            self.code, self.causes = statement.code, self.control
            if keyword := _STATEMENTS[type(statement)](self, statement):
                return keyword
        return None

    def set(self, name: str, value: Any) -> None:
        self.values[name] = value
        self.sources[name] = self.record(events.Set, name, f"{value!r}")

    def assign(self, line: syntax.Assign) -> None:
        name = line.name
        if line.sign == "=":
            value = self.value(line.value)
        else:
            self.causes += self.sources[name]
            value = _bounded(_OPERATORS[line.sign](self.values[name], self.value(line.value)))
        self.values[name] = value
        self.sources[name] = self.record(events.Set, name, f"{value!r}")

    def unpack(self, line: syntax.Unpack) -> None:
        values = self.each(line.values)
        step = self.record(events.Set, ", ".join(line.names), ", ".join(map(repr, values)))
        for name, value in zip(line.names, values, strict=True):
            self.values[name], self.sources[name] = value, step

    def store(self, line: syntax.Store) -> None:
        if line.sign == "=":
            value, owner, index = self.value(line.value), self.value(line.name), self.value(line.index)
        else:
            owner, index = self.value(line.name), self.value(line.index)
            value = _bounded(_OPERATORS[line.sign](owner[index], self.value(line.value)))
        owner[_item(index)] = _item(value)
        self.set(line.name, _bounded(owner))

    def mutate(self, line: syntax.Mutate) -> None:
        owner = self.value(line.name)
        getattr(owner, line.method)(*[_item(self.value(argument)) for argument in line.arguments])
        self.set(line.name, _bounded(owner))

    def print(self, line: syntax.Print) -> None:
        text = " ".join(map(str, self.each(line.values)))
        self.machine.output.append(text)
        self.machine.printed += self.record(events.Print, "", text)

    def give_back(self, line: syntax.Return) -> str:
        self.result = self.value(line.value)
        self.control = self.record(events.Return, "", repr(self.result))
        return "return"

    def holds(self, test: Expression) -> bool:
        holds = bool(self.value(test))
        self.control = self.record(events.Test, "", "True" if holds else "False")
        return holds

    def branch(self, line: syntax.If) -> str | None:
        outer = self.control
        keyword = self.block(line.body if self.holds(line.test) else line.otherwise)
        return self.close(line, outer, keyword)

    def for_loop(self, line: syntax.For) -> str | None:
        outer = self.control
        for item in self.value(line.source):
            self.set(line.name, item)
            self.control = self.sources[line.name]
            if (keyword := self.block(line.body)) in ("break", "return"):
                return self.close(line, outer, keyword if keyword == "return" else None)
            self.code, self.causes = line.code, self.control
        self.control = self.record(events.End, "", "")
        return self.close(line, outer, None)

    def while_loop(self, line: syntax.While) -> str | None:
        outer = self.control
        while self.holds(line.test):
            if (keyword := self.block(line.body)) in ("break", "return"):
                return self.close(line, outer, keyword if keyword == "return" else None)
            self.code, self.causes = line.code, self.control
        return self.close(line, outer, None)

    def close(self, line: Statement, outer: tuple[int, ...], keyword: str | None) -> str | None:
        """After a branch or loop, whatever it might have changed or skipped depends on its last test."""
        last, sources = self.control, self.sources
        for effect in line.effects:
            if effect in sources:
                sources[effect] += last
            elif effect == OUTPUT:
                self.machine.printed += last
            elif effect in ("break", "continue", "return"):
                outer = last
        self.control = outer
        return keyword


_EXPRESSIONS: dict[type, Callable[[_Frame, Any], Any]] = {
    syntax.Text: lambda frame, node: node.value,
    syntax.ListOf: lambda frame, node: [_item(frame.value(item)) for item in node.items],
    syntax.DictOf: lambda frame, node: {_bounded(key): _bounded(value) for key, value in node.items},
    syntax.Index: lambda frame, node: frame.value(node.name)[frame.value(node.index)],
    syntax.Slice: lambda frame, node: frame.value(node.name)[node.start : node.stop : node.step],
    syntax.Binary: _Frame.binary,
    syntax.Conditional: _Frame.conditional,
    syntax.Method: _Frame.method,
    syntax.Comprehension: _Frame.comprehension,
    syntax.Call: _Frame.call,
}
_STATEMENTS: dict[type, Callable[[_Frame, Any], str | None]] = {
    syntax.Assign: _Frame.assign,
    syntax.Unpack: _Frame.unpack,
    syntax.Store: _Frame.store,
    syntax.Mutate: _Frame.mutate,
    syntax.Print: _Frame.print,
    syntax.Return: _Frame.give_back,
    syntax.Jump: lambda frame, line: line.keyword,
    syntax.If: _Frame.branch,
    syntax.Elif: _Frame.branch,
    syntax.For: _Frame.for_loop,
    syntax.While: _Frame.while_loop,
}
