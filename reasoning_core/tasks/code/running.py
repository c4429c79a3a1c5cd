"""Statements that run themselves as soon as they are drawn, and record their steps.

They give the steps and citations that `engines.interpreter` gives for the same source, several times as fast.
"""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from reasoning_core.core.errors import Reject
from reasoning_core.engines import events
from reasoning_core.engines.events import NEXT_TIME, Event, Set, Test
from reasoning_core.engines.interpreter import MAX_LENGTH

# These leave room for what a template works out on the way, which the interpreter bounds too.
LARGEST = 1_999
LONGEST = MAX_LENGTH - 1

Cites = tuple[int, ...]


class Frame(Struct, gc=False):
    """The variables of one call, and the steps of the whole run."""

    values: dict[str, Any]
    sources: dict[str, Cites]
    """The steps that each variable's value rests on."""
    steps: list[Event]
    times: dict[Any, int]
    """The turn of each statement's next step."""

    def record(self, kind: type[Event], code: str, subject: str, value: str, cites: Cites) -> Cites:
        steps, times = self.steps, self.times
        key = code if kind is Set else (kind, code)
        time = times.get(key, NEXT_TIME)
        times[key] = (time or 1) + 1
        steps.append(kind(code, time, subject, value, cites=cites))
        return (len(steps) - 1,)

    def rest_on(self, names: list[str], last: Cites) -> None:
        """Whatever a branch or loop might have changed depends on its last test."""
        sources = self.sources
        for name in names:
            if name in sources:
                sources[name] += last


class Line(Struct, gc=False):
    """A template with its blanks filled in. A variable that the template does not read is given as `y` again."""

    code: str
    compute: Callable[[Any, Any, Any, int, int, str], Any]
    target: str
    x: str
    y: str
    z: str
    k: int
    m: int
    c: str

    def value(self, frame: Frame) -> Any:
        values = frame.values
        return self.compute(None, values[self.y], values[self.z], self.k, self.m, self.c)

    def causes(self, frame: Frame, control: Cites) -> Cites:
        sources = frame.sources
        return control + sources[self.y] if self.z is self.y else control + sources[self.y] + sources[self.z]

    def run(self, frame: Frame, control: Cites) -> None:
        """Most steps are made here, in `test` and in `ForLoop`, so `causes` and `record` are written out."""
        values, sources = frame.values, frame.sources
        steps, times = frame.steps, frame.times
        code, compute, target = self.code, self.compute, self.target
        x, y, z = self.x, self.y, self.z
        value = values[target] = compute(values[x], values[y], values[z], self.k, self.m, self.c)
        if abs(value) > LARGEST if type(value) is int else len(value) > LONGEST:
            raise Reject("a value grows too large")
        cites = control + sources[x] + sources[y]
        if z is not y:
            cites += sources[z]
        time = times.get(code, NEXT_TIME)
        times[code] = (time or 1) + 1
        sources[target] = (len(steps),)
        steps.append(Set(code, time, target, f"{value!r}", cites=cites))

    def test(self, frame: Frame, control: Cites) -> tuple[bool, Cites]:
        """Whether the test holds, and its step."""
        values, sources = frame.values, frame.sources
        steps, times = frame.steps, frame.times
        compute, y, z = self.compute, self.y, self.z
        holds = compute(None, values[y], values[z], self.k, self.m, self.c)
        cites = control + sources[y] if z is y else control + sources[y] + sources[z]
        time = times.get(code := self.code, NEXT_TIME)
        times[code] = (time or 1) + 1
        steps.append(Test(code, time, "", "True" if holds else "False", cites=cites))
        return holds, (len(steps) - 1,)


class Branch(Struct, gc=False):
    """Every arm changes the same variable."""

    test: Line
    then: Line
    otherwise: "Line | Branch | None"

    def run(self, frame: Frame, control: Cites) -> None:
        holds, control = self.test.test(frame, control)
        if arm := self.then if holds else self.otherwise:
            arm.run(frame, control)
        frame.sources[self.then.target] += control


class ForLoop(Struct, gc=False):
    header: Line
    skip: Line | None
    """The test of a `continue` before the body."""
    body: "list[Statement]"
    stop: Line | None
    """The test of a `break` after the body."""
    changes: list[str]

    def run(self, frame: Frame, control: Cites) -> None:
        header, skip, stop = self.header, self.skip, self.stop
        code, name = header.code, header.target
        values, sources, body = frame.values, frame.sources, self.body
        control = header.causes(frame, control)
        if len(items := header.value(frame)) > MAX_LENGTH:
            raise Reject("a value grows too large")
        steps, times = frame.steps, frame.times
        for item in items:
            values[name] = item
            time = times.get(code, NEXT_TIME)
            times[code] = (time or 1) + 1
            steps.append(Set(code, time, name, f"{item!r}", cites=control))
            control = sources[name] = (len(steps) - 1,)
            if skip:
                holds, control = skip.test(frame, control)
                if holds:
                    continue
            for statement in body:
                statement.run(frame, control)
            if stop:
                holds, control = stop.test(frame, control)
                if holds:
                    break
        else:
            control = frame.record(events.End, code, "", "", control)
        frame.rest_on(self.changes, control)


class WhileLoop(Struct, gc=False):
    start: Line
    test: Line
    body: "list[Statement]"
    changes: list[str]

    def run(self, frame: Frame, control: Cites) -> None:
        self.start.run(frame, control)
        holds, control = self.test.test(frame, control)
        while holds:
            for statement in self.body:
                statement.run(frame, control)
            holds, control = self.test.test(frame, control)
        frame.rest_on(self.changes, control)


class Function(Struct):
    name: str
    parameters: tuple[str, str]
    body: "list[Statement]"
    result: Line | None = None
    base_test: Line | None = None
    """Where this holds, the function returns `base_result` at once."""
    base_result: Line | None = None

    def call(self, frame: Frame, control: Cites) -> tuple[int, Cites]:
        at_base = False
        if self.base_test:
            at_base, control = self.base_test.test(frame, control)
        for statement in () if at_base else self.body:
            statement.run(frame, control)
        result = self.base_result if at_base else self.result
        assert result
        value = result.value(frame)
        return value, frame.record(events.Return, result.code, "", f"{value}", result.causes(frame, control))


class Call(Struct):
    """`update` changes its target by what the function returns, which stands for its Y."""

    update: Line
    function: Function
    arguments: Line

    def run(self, frame: Frame, control: Cites) -> None:
        line, function, name = self.update, self.function, self.update.target
        first, second = self.arguments.value(frame)
        cites = self.arguments.causes(frame, control + frame.sources[name])
        called = frame.record(events.Call, line.code, function.name, f"{first!r}, {second!r}", cites)
        one, other = function.parameters
        inner = Frame({one: first, other: second}, {one: called, other: called}, frame.steps, frame.times)
        result, returned = function.call(inner, called)
        value = frame.values[name] = line.compute(frame.values[name], result, None, line.k, line.m, line.c)
        if abs(value) > LARGEST:
            raise Reject("a value grows too large")
        frame.sources[name] = frame.record(Set, line.code, name, f"{value}", cites + returned)


Statement = Line | Branch | ForLoop | WhileLoop | Call
