"""Transition systems, and CTL formulas as chains of named definitions. A set of states is a bit mask."""

from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec import Struct

from reasoning_core.kits.graphs.graph import Edge, Graph, Names

Tense = Literal["next", "reach", "stay", "until"]
BLOCK = 6
"""The transitions into this many states are looked up at once."""
WHOLE_BLOCK = 2**BLOCK - 1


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


def _unions(masks: list[int]) -> list[int]:
    """Entry n is the union of the masks whose bits are set in n."""
    unions = [0]
    for mask in masks:
        unions += [union | mask for union in unions]
    return unions


class System:
    """A transition system, with the states of each word that has a meaning so far."""

    def __init__(self, size: int, edges: Iterable[Edge], meanings: Mapping[str, int]) -> None:
        self.everything = (1 << size) - 1
        self.meanings = dict(meanings)
        sources = [0] * size
        for tail, head in edges:
            sources[head] |= 1 << tail
        self._sources = [_unions(sources[first : first + BLOCK]) for first in range(0, size, BLOCK)]

    def states(self, condition: Condition | None) -> int:
        return condition.states(self.meanings, self.everything) if condition else self.everything

    def stages(self, definition: Definition, start: int | None = None) -> list[int]:
        """The target's states (or `start`), then those after each round that changes them. The last are the term's."""
        states = self.states(definition.target) if start is None else start
        stages, tense, guard = [states], definition.tense, self.states(definition.guard)
        # Every transition leads into a set just if none leads out of it.
        flip = self.everything if definition.every else 0
        while True:
            before, heads = 0, states ^ flip
            for sources in self._sources:
                before |= sources[heads & WHOLE_BLOCK]
                heads >>= BLOCK
            before ^= flip
            if tense == "next":
                return [states, before]
            states = states & before if tense == "stay" else states | before & guard
            if states == stages[-1]:
                return stages
            stages.append(states)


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
