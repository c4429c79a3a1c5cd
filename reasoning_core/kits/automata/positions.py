"""The position automaton (Glushkov's) of a pattern made of letters, groups, `|`, `*`, `+` and `?`.

A state is what the pattern expects next, as a bit mask: bit n is its nth letter, and bit 0 is the end of the string.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from reasoning_core.kits.regex.patterns import Item, parse

END = 1
States = tuple[int, int]
"""The states of two patterns after the same string."""


def positions_in(mask: int) -> list[int]:
    positions = []
    while mask:
        lowest = mask & -mask
        positions.append(lowest.bit_length() - 1)
        mask ^= lowest
    return positions


class _Edges(NamedTuple):
    """The letters that can begin and end a part of a pattern."""

    first: int
    last: int
    optional: bool


class PositionAutomaton:
    def __init__(self, pattern: str) -> None:
        self.names = ["end"]
        """Each letter with its number, such as `b3`."""
        self.follow = [0]
        """What may come after each letter."""
        self.places: dict[str, int] = {}
        """Where each letter of the alphabet stands."""
        whole = self._add(parse(f"({pattern})")[0])
        self._link(whole.last, END)
        self.start = whole.first | END * whole.optional

    def _link(self, sources: int, targets: int) -> None:
        for position in positions_in(sources):
            self.follow[position] |= targets

    def _add(self, item: Item) -> _Edges:
        first, last, optional = 0, 0, not item.least
        if not item.branches:
            first = last = 1 << len(self.names)
            self.places[item.atom] = self.places.get(item.atom, 0) | first
            self.names.append(f"{item.atom}{len(self.names)}")
            self.follow.append(0)
        for branch in item.branches:
            ends, all_optional = 0, True
            for part in map(self._add, branch):
                self._link(ends, part.first)
                if all_optional:
                    first |= part.first
                ends = part.last | ends if part.optional else part.last
                all_optional = all_optional and part.optional
            last |= ends
            optional = optional or all_optional
        if item.most > 1:
            self._link(last, first)
        return _Edges(first, last, optional)

    def reading(self, state: int, letter: str) -> list[int]:
        """The expected positions that hold `letter`."""
        return positions_in(state & self.places.get(letter, 0))

    def step(self, state: int, letter: str) -> int:
        target = 0
        for position in self.reading(state, letter):
            target |= self.follow[position]
        return target

    def after(self, word: str) -> int:
        state = self.start
        for letter in word:
            state = self.step(state, letter)
        return state

    def matches(self, word: str) -> bool:
        return bool(self.after(word) & END)


@lru_cache(maxsize=64)
def automaton(pattern: str) -> PositionAutomaton:
    return PositionAutomaton(pattern)


class Visit(NamedTuple):
    word: str
    source: States | None
    """The states before the last letter. The empty string has none."""
    states: States
    is_new: bool


class Product:
    """Two patterns that read the same string. If `one_way`, only strings that the first one matches count."""

    def __init__(self, first: str, second: str, one_way: bool) -> None:
        self.first, self.second, self.one_way = automaton(first), automaton(second), one_way

    def after(self, word: str) -> States:
        return self.first.after(word), self.second.after(word)

    def tells_apart(self, states: States) -> bool:
        first, second = states
        return bool(END & (first & ~second if self.one_way else first ^ second))

    def visits(self) -> Iterator[Visit]:
        """Breadth first, each move out of each pair of states. It stops at a string that tells the patterns apart."""
        first, second = self.first, self.second
        letters = sorted(first.places | second.places)
        queue = [Visit("", None, self.after(""), True)]
        seen = {queue[0].states}
        yield queue[0]
        if self.tells_apart(queue[0].states):
            return
        for word, _, source, _ in queue:
            for letter in letters:
                states = first.step(source[0], letter), second.step(source[1], letter)
                if states[0] or (states[1] and not self.one_way):
                    visit = Visit(word + letter, source, states, states not in seen)
                    yield visit
                    if self.tells_apart(states):
                        return
                    if visit.is_new:
                        seen.add(states)
                        queue.append(visit)
