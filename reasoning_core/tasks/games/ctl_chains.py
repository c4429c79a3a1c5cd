"""The search for a chain of definitions that hands on a difference between two twin systems.

The twins are worked on side by side, as one system whose second half of states is the second twin.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.kits.graphs.graph import Edge
from reasoning_core.tasks.games.ctl import Condition, Definition, System, Tense, mask_of

INNER, LABELS = "inner", ("first", "second")
"""The words of a definition until it is named. The first definition has the first label as its inner term."""
LASTING: tuple[Tense, ...] = ("reach", "stay", "until")
TRIES_FOR_A_TERM = 150
"""A search is given up after this many candidates for each definition of the chain."""
LEAST_WITH_HINGES = 4
"""From this many definitions, a chain has one that hinges on its guard and one that hinges on "every"."""


class Operator(NamedTuple):
    every: bool
    tense: Tense


class Link(NamedTuple):
    """A definition, with the states of its inner term and its own."""

    definition: Definition
    inner: int
    states: int


class Chain(NamedTuple):
    links: list[Link]
    state: int
    """Where the last definition holds in just one of the twins."""

    @property
    def holds_in_first(self) -> bool:
        return bool(self.links[-1].states >> self.state & 1)

    def named(self, terms: Sequence[str], labels: Sequence[str]) -> list[Definition]:
        definitions, words = [], {"": "", INNER: labels[0], **dict(zip(LABELS, labels, strict=True))}

        def worded(condition: Condition) -> Condition:
            return replace(condition, word=words[condition.word], other=words[condition.other])

        for term, (definition, _, _) in zip(terms, self.links, strict=True):
            guard = worded(definition.guard) if definition.guard else None
            definitions.append(replace(definition, term=term, target=worded(definition.target), guard=guard))
            words[INNER] = term
        return definitions


class Twins(System):
    def __init__(self, size: int, wirings: Sequence[list[Edge]], labels: Sequence[list[int]]) -> None:
        edges = wirings[0] + [(tail + size, head + size) for tail, head in wirings[1]]
        masks = [mask | mask << size for mask in map(mask_of, labels)]
        super().__init__(2 * size, edges, dict(zip(LABELS, masks, strict=True)))
        self._size, self._half = size, (1 << size) - 1

    def stages_from(self, inner: int, definition: Definition) -> list[int]:
        self.meanings[INNER] = inner
        return self.stages(definition)

    def in_one(self, states: int) -> int:
        return (states ^ states >> self._size) & self._half

    def in_either(self, states: int) -> int:
        return (states | states >> self._size) & self._half

    def take_equally_long(self, stages: list[int]) -> bool:
        """Whether a term grows or shrinks for as many rounds in one twin as in the other."""
        return len({stage & self._half for stage in stages}) == len({stage >> self._size for stage in stages})

    def inherited(self, link: Link) -> int:
        """The states where the inner term decides a definition, whichever of the two wirings it is worked out on."""
        crossed = self.stages_from(self._exchanged(link.inner), link.definition)[-1]
        return ~self.in_either(link.states ^ self._exchanged(crossed))

    def quantified(self, before: Link, last: Link) -> int:
        """The states where each of two quantifiers decides the last definition, in one twin or the other."""
        by_inner = self.stages_from(self._misread(before), last.definition)[-1]
        return self.in_either(last.states ^ by_inner) & self.in_either(last.states ^ self._misread(last))

    def _exchanged(self, states: int) -> int:
        return states >> self._size | (states & self._half) << self._size

    def _misread(self, link: Link) -> int:
        return self.stages_from(link.inner, replace(link.definition, every=not link.definition.every))[-1]


@cache
def _definitions(every: bool, tenses: tuple[Tense, ...], labels: tuple[str, ...]) -> list[Definition]:
    """All the definitions of these tenses that use the inner term and at most one label."""
    definitions = []
    for tense, negated in product(tenses, (False, True)):
        inner = Condition(INNER, negated)
        if tense == "until":
            others = [Condition(label, is_negated) for label in labels for is_negated in (False, True)]
            definitions += [Definition("", every, tense, inner, other) for other in others]
            definitions += [Definition("", every, tense, other, inner) for other in others]
        else:
            joined = [replace(inner, other=label, joiner=joiner) for label in labels for joiner in ("and", "or")]
            definitions += [Definition("", every, tense, target) for target in (inner, *joined)]
    return definitions


class ChainSearch:
    """Depth first, through the definitions that could stand at each place, in random order."""

    def __init__(self, draw: Draw, twins: Twins, outermost: Operator, askable: int) -> None:
        self._draw, self._twins, self._outermost, self._askable = draw, twins, outermost, askable
        self._last = draw.whole(1 + draw.level)
        self._last_rounds = draw.whole(min(2 + draw.level / 2.5, 4))
        self._tries_left = TRIES_FOR_A_TERM * (self._last + 1)
        self._seen: set[tuple[int, int]] = set()
        # At one place the difference passes only through a guard, and at another only through the word "every".
        self._by_guard = self._by_every = -1
        if self._last + 1 >= LEAST_WITH_HINGES:
            self._by_guard = draw.choice([place for place in range(self._last) if not self._is_every(place)])
            self._by_every = draw.choice([place for place in range(self._last) if self._is_every(place)])

    def run(self) -> Chain:
        if chain := self._completed([], self._twins.meanings[LABELS[0]]):
            return chain
        raise Reject("no chain of definitions tells the twins apart")

    def _is_every(self, place: int) -> bool:
        # Quantifiers alternate, since two alike in a row often say no more than one.
        return self._outermost.every == ((self._last - place) % 2 == 0)

    def _candidates(self, place: int) -> list[Definition]:
        every, labels, shuffled = self._is_every(place), LABELS if place else LABELS[1:], self._draw.shuffled
        if place == self._last:
            return shuffled(_definitions(every, (self._outermost.tense,), labels))
        if place == self._by_guard:
            return shuffled([until for until in _definitions(every, ("until",), labels) if until.target.word == INNER])
        lasting = shuffled(_definitions(every, LASTING, labels))
        # A look at the next states takes little work, so it is the last resort. It cannot be the first to tell.
        return lasting + shuffled(_definitions(every, ("next",), labels)) if place else lasting

    def _completed(self, links: list[Link], inner: int) -> Chain | None:
        twins, place = self._twins, len(links)
        for definition in self._candidates(place):
            self._tries_left -= 1
            if self._tries_left < 0:
                break
            stages = twins.stages_from(inner, definition)
            if not twins.in_one(stages[-1]) or (place, stages[-1]) in self._seen:
                continue
            link = Link(definition, inner, stages[-1])
            if not (telling := self._telling(links, link, stages)):
                continue
            if place == self._last:
                states = [state for state in range(telling.bit_length()) if telling >> state & 1]
                return Chain([*links, link], self._draw.choice(states))
            self._seen.add((place, link.states))
            if chain := self._completed([*links, link], link.states):
                return chain
        return None

    def _telling(self, links: list[Link], link: Link, stages: list[int]) -> int:
        """The states where the twins differ on a new link, in the way that its place demands."""
        twins, definition, place = self._twins, link.definition, len(links)
        is_last, telling = place == self._last, twins.in_one(link.states)
        # Every link is monotone, so the twin whose first term grew for longer would give the answer away.
        if not links and not twins.take_equally_long(stages):
            return 0
        if definition.tense != "next":
            # In one of the twins, a state must take some rounds to decide.
            telling &= twins.in_either(stages[: self._last_rounds if is_last else 2][-1] ^ link.states)
        if is_last:
            telling &= self._askable
        if telling and place in (self._by_guard, self._by_every):
            loosened = replace(definition, guard=None) if place == self._by_guard else replace(definition, every=False)
            telling = 0 if twins.in_one(twins.stages_from(link.inner, loosened)[-1]) else telling
        if telling and links:
            telling &= twins.inherited(link)
        if telling and is_last:
            telling &= twins.quantified(links[-1], link)
        return telling
