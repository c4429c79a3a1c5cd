"""Counts the other values that a story's amounts could have, were its given amounts different.

Amounts are whole and sensible, so each "two fifths" or "7 to a box" rules out values of everything tied to it. Enough
of them would leave one value, and the answer could be had without reading any given amount.
"""

from math import gcd
from typing import NamedTuple

from reasoning_core.tasks.word_problems.relations import Relation


class Leeway(NamedTuple):
    """An amount could be `stride` less, up to `below` times, or `stride` more, up to `above` times."""

    stride: int
    below: int
    above: int
    thinned: int = 1
    """One in so many of the values has survived the facts, counted from the first amount of its group."""

    @property
    def others(self) -> int:
        return self.below + self.above

    def across(self, relation: Relation, backward: bool, sensible: range) -> "Leeway":
        """The leeway at the relation's other end."""
        top, bottom = (relation.top, relation.bottom) if backward else (relation.bottom, relation.top)
        skip, value = bottom // gcd(self.stride * top, bottom), relation.other(backward)
        stride = self.stride * skip * top // bottom
        below = min(self.below // skip, (value - sensible.start) // stride)
        above = min(self.above // skip, (sensible.stop - 1 - value) // stride)
        return Leeway(stride, below, above, self.thinned * skip)


class Leeways:
    """The leeway of each quantity. Those that facts tie together form a group, and move as one."""

    def __init__(self) -> None:
        self._when_added: list[Leeway] = []
        self._groups: list[int] = []
        self._latest: dict[int, Leeway] = {}

    def add(self, leeway: Leeway, tied_to: int | None) -> None:
        group = len(self._groups) if tied_to is None else self._groups[tied_to]
        self._when_added.append(leeway)
        self._groups.append(group)
        self._latest[group] = leeway

    def __getitem__(self, place: int) -> Leeway:
        then, now = self._when_added[place], self._latest[self._groups[place]]
        return Leeway(then.stride * now.thinned // then.thinned, now.below, now.above, now.thinned)
