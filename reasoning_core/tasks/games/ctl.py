"""Transition systems, and CTL formulas as chains of named definitions. A set of states is a bit mask."""

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Literal, Self

from msgspec import Struct

from reasoning_core.kits.graphs.graph import Edge, Graph, Names

Tense = Literal["next", "reach", "stay", "until"]


class Condition(Struct, frozen=True, omit_defaults=True):
    """One or two words, of which only the last may be negated, so that its English has one reading."""

    word: str
    negated: bool = False
    other: str = ""
    joiner: Literal["and", "or"] = "and"

    @property
    def parts(self) -> list[str]:
        last = f"not {self.word}" if self.negated else self.word
        return [self.other, self.joiner, last] if self.other else [last]

    def __str__(self) -> str:
        return " ".join(self.parts)

    def states(self, meanings: Mapping[str, int], everything: int) -> int:
        states = meanings[self.word] ^ everything if self.negated else meanings[self.word]
        if not self.other:
            return states
        return states & meanings[self.other] if self.joiner == "and" else states | meanings[self.other]


class Definition(Struct, frozen=True, omit_defaults=True):
    """`term` names the states where AX, AF, AG or AU holds of `target` or, unless `every`, EX, EF, EG or EU."""

    term: str
    every: bool
    tense: Tense
    target: Condition
    guard: Condition | None = None
    """For "until", what holds before the target does."""


def mask_of(states: Iterable[int]) -> int:
    return sum([1 << state for state in states])


class System:
    """A transition system, with the states of each word that has a meaning so far."""

    def __init__(self, size: int, edges: Iterable[Edge], meanings: Mapping[str, int]) -> None:
        self.everything = (1 << size) - 1
        self.meanings = dict(meanings)
        self._sources = [0] * size
        for tail, head in edges:
            self._sources[head] |= 1 << tail
        self._before = {0: 0}

    def with_meanings(self, meanings: dict[str, int]) -> Self:
        other = copy(self)
        other.meanings = meanings
        return other

    def states(self, condition: Condition | None) -> int:
        return condition.states(self.meanings, self.everything) if condition else self.everything

    def before(self, states: int, every: bool) -> int:
        """The states from which every transition, or some, leads into `states`."""
        if every:
            return self.everything ^ self.before(self.everything ^ states, every=False)
        if (found := self._before.get(states)) is None:
            found, left = 0, states
            while left:
                last = left.bit_length() - 1
                found, left = found | self._sources[last], left ^ 1 << last
            self._before[states] = found
        return found

    def advanced(self, definition: Definition, states: int) -> int:
        """A definition's states after one more round."""
        before = self.before(states, definition.every)
        if definition.tense == "next":
            return before
        if definition.tense == "stay":
            return states & before
        return states | before & self.states(definition.guard)

    def stages(self, definition: Definition) -> list[int]:
        """The states of the target, and then those after each round that changes them. The last are the term's."""
        stages = [self.states(definition.target)]
        if definition.tense == "next":
            return [*stages, self.advanced(definition, stages[0])]
        while (states := self.advanced(definition, stages[-1])) != stages[-1]:
            stages.append(states)
        return stages


class Query(Struct, frozen=True):
    """Whether the last definition holds of `state`."""

    graph: Graph
    labels: dict[str, list[int]]
    definitions: list[Definition]
    state: int

    def system(self) -> System:
        """With only the labels known."""
        labels = {word: mask_of(states) for word, states in self.labels.items()}
        return System(len(self.graph.names), self.graph.edges, labels)

    def solved(self) -> System:
        system = self.system()
        for definition in self.definitions:
            system.meanings[definition.term] = system.stages(definition)[-1]
        return system

    def named(self, states: int) -> Names:
        return tuple([name for state, name in enumerate(self.graph.names) if states >> state & 1])
