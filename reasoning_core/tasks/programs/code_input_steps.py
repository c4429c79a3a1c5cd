"""The steps of `code_input`: undo a statement, find that it cannot be undone, or run it."""

import re
from collections.abc import Generator
from typing import Annotated, Any, NamedTuple

from msgspec.structs import replace

from reasoning_core.core.errors import Skipped
from reasoning_core.core.fields import Field, Slipping, in_one_item, number_off
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.tasks.programs.statements import Function, State
from reasoning_core.tasks.programs.values import with_neighbours_swapped

_STATE = r"""\(-?\d{1,40}+(?:, ?-?\d{1,40}+){1,5}+\)|["'][a-z]{1,100}+["']"""


def show_state(state: State) -> str:
    return repr(state if len(state) > 1 else state[0])


def _read_state(text: str) -> State:
    return tuple(map(int, text[1:-1].split(","))) if text[0] == "(" else (text[1:-1],)


Code = Annotated[str, Field(".{1,120}?")]
Values = Annotated[State, Field(_STATE, _read_state, show_state)]
Alternatives = Annotated[
    tuple[State, ...],
    Field(
        rf"(?:{_STATE})(?: or (?:{_STATE}))*+",
        read=lambda text: tuple(map(_read_state, re.findall(_STATE, text, re.IGNORECASE))),
        show=lambda states: " or ".join(map(show_state, states)),
    ),
]


class Point(NamedTuple):
    """A fact: this state, before the statement at `place`, leads to the result or is reached from an input."""

    link: str
    place: int
    state: State


def _bare(code: str) -> str:
    return code.strip("`").replace(" ", "")


class Inverting(Ledger[Function, State]):
    def places(self, code: str, *states: State) -> list[int]:
        """Where the function has this statement, given that the states are of the function's type."""
        function = self.problem
        places = [place for place, line in enumerate(function.body) if _bare(line.code(function.names)) == _bare(code)]
        require(places, "the function has no such statement")
        require(all(len(state) == len(function.names) for state in states), "the function has other variables")
        return places

    def wanted(self, places: list[int], after: State) -> list[int]:
        """Those of `places` after which this state is known to lead to the result."""
        last = len(self.problem.body) - 1 if after == self.problem.result else None
        if found := [place for place in places if place == last or self.use(Point("leads", place + 1, after))]:
            return found
        raise Skipped(f"no line shows that {show_state(after)} leads from there to the result")

    def support(self, answer: State) -> None:
        # A run from the front and an undoing from the back may meet anywhere.
        for place, state in enumerate(self.problem.states(answer)):
            if place and not self.use(Point("reached", place, state)):
                raise Skipped("no chain of lines links that input to the result")
            if self.use(Point("leads", place, state)):
                return


class Undo(Kind):
    """values from which a statement gives values that are known to lead to the result"""

    form = "Undo {code}: {after} comes from {before}"

    code: Code
    after: Values
    before: Alternatives

    def check(self, known: Inverting) -> None:
        places = known.places(self.code, self.after, *self.before)
        for state in self.before:
            fault = f"that statement does not turn {show_state(state)} into {show_state(self.after)}"
            require(known.problem.body[places[0]].run(state) == self.after, fault)
        for place in known.wanted(places, self.after):
            for state in self.before:
                known.establish(Point("leads", place, state))

    def slipped(self, at: Slipping) -> "Undo | None":
        function = at.problem
        statement = next(line for line in function.body if line.code(function.names) == self.code)

        def off(state: State, at: Slipping) -> State | None:
            values, value = list(state), state[statement.target]
            wrong = with_neighbours_swapped(value, at.rng) if function.takes_string else number_off(value, at)
            values[statement.target] = wrong
            return None if statement.run(tuple(values)) == self.after else tuple(values)

        before = in_one_item(off)(self.before, at)
        return replace(self, before=before) if before else None


class DeadEnd(Kind):
    """the statement cannot give these values, so an earlier choice was wrong"""

    form = "Undo {code}: {after} comes from nothing[[, so go back|]]"
    fails = True

    code: Code
    after: Values

    def check(self, known: Inverting) -> None:
        places = known.places(self.code, self.after)
        require(not known.problem.body[places[0]].sources(self.after), "that statement can give those values")
        known.wanted(places, self.after)


class Run(Kind):
    """the values after a statement, on the way forward from an input"""

    form = "Run {code}: {before} becomes {after}"

    code: Code
    before: Values
    after: Values

    def check(self, known: Inverting) -> None:
        places = known.places(self.code, self.before, self.after)
        require(known.problem.body[places[0]].run(self.before) == self.after, "that statement gives other values")
        reached = [place for place in places if not place or known.use(Point("reached", place, self.before))]
        if not reached:
            raise Skipped(f"no line reaches {show_state(self.before)} there")
        for place in reached:
            known.establish(Point("reached", place + 1, self.after))


RULES: Kinds[Function, State] = Kinds(Inverting, Undo, DeadEnd, Run)


def undo_from(function: Function, place: int, state: State) -> Generator[Any, None, State | None]:
    """Search depth first for an input that gives `state` before the statement at `place`."""
    if not place:
        return state
    statement = function.body[place - 1]
    code, sources = statement.code(function.names), statement.sources(state)
    yield Undo(code, state, tuple(sources)) if sources else DeadEnd(code, state)
    for source in sources:
        if found := (yield from undo_from(function, place - 1, source)):
            return found
    return None
