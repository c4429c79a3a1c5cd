"""Finite models, many at a time: each world is one lane of an integer's bits.

A sentence's mask has a bit for each world. A property's mask has one such block for each person, and a relation's has
one property mask for each object.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from reasoning_core.core.rng import Rng
from reasoning_core.tasks.logic.sentences import (
    About,
    Both,
    Exists,
    Formula,
    Is,
    Named,
    Overlaps,
    Reaches,
    Relates,
    Role,
    Unique,
    World,
)

Facts = dict[str, tuple[int, int]]
"""For each word and verb, where it is settled as true and where as false."""

_OPEN = (0, 0)


class Conflict(Exception):
    """A demand goes against what is settled. It may have been met in part, so restore `Worlds.facts`."""


class _Axis:
    """Blocks of `width` bits, one for each person."""

    __slots__ = ("block", "copies", "full", "shifts")

    def __init__(self, size: int, width: int) -> None:
        self.shifts = tuple(range(0, size * width, width))
        self.block = (1 << width) - 1
        self.copies = sum(1 << shift for shift in self.shifts)
        self.full = self.block * self.copies

    def some(self, mask: int) -> int:
        folded = 0
        for shift in self.shifts:
            folded |= mask >> shift
        return folded & self.block

    def each(self, mask: int) -> int:
        folded = self.block
        for shift in self.shifts:
            folded &= mask >> shift
        return folded

    def two(self, mask: int) -> int:
        once = twice = 0
        for shift in self.shifts:
            twice |= once & mask >> shift
            once |= mask >> shift
        return twice & self.block

    def one_each(self, wanted: int, allowed: int, rng: Rng) -> int:
        """For each bit of `wanted`, that bit in one block where it is allowed."""
        chosen, shifts = 0, self.shifts
        for place in range(start := -rng.below(len(shifts)), start + len(shifts)):
            taken = wanted & allowed >> shifts[place]
            chosen |= taken << shifts[place]
            wanted ^= taken
            if not wanted:
                return chosen
        raise Conflict


@lru_cache(maxsize=512)
def _layout(size: int, lanes: int) -> tuple[_Axis, _Axis, int, list[tuple[int, int]]]:
    """The axes of subjects and objects, the main diagonal, and each other diagonal with the shift that mirrors it."""
    subjects, objects = _Axis(size, lanes), _Axis(size, size * lanes)
    diagonals = [
        sum(subjects.block << (row * size + row + offset) * lanes for row in range(size - offset))
        for offset in range(size)
    ]
    mirrors = [(diagonals[offset], offset * (size - 1) * lanes) for offset in range(1, size)]
    return subjects, objects, diagonals[0], mirrors


class Worlds:
    """Partial worlds over the same people.

    `demand` only settles what was open, so a sentence that was demanded in a world is true in every completion of it.
    It never backtracks: a `Conflict` shows nothing about satisfiability.
    """

    def __init__(self, people: Sequence[str], lanes: int) -> None:
        self.people = tuple(people)
        self.facts: Facts = {}
        self._subjects, self._objects, self._diagonal, self._mirrors = _layout(len(people), lanes)
        self._place = dict(zip(people, self._subjects.shifts, strict=True))
        self._verbs: set[str] = set()
        self.all = self._subjects.block

    def status(self, formula: Formula) -> tuple[int, int]:
        """Where the formula is settled as true, and where as false."""
        if isinstance(formula, Is):
            true, false = self.facts.get(formula.word, _OPEN)
        elif isinstance(formula, Both):
            true, false = self._both(formula.left, formula.right)
        elif isinstance(formula, Relates):
            true, false = self._pairs(formula.role, True)
            shift, block = self._place[formula.name] * len(self.people), self._objects.block
            true, false = true >> shift & block, false >> shift & block
        elif isinstance(formula, (Reaches, Overlaps)):
            (linked, unlinked), (fit, unfit) = self._sides(formula)
            true, false = self._objects.some(linked & fit), self._objects.each(unlinked | unfit)
        elif isinstance(formula, About):
            true, false = self.status(formula.body)
            return true >> self._place[formula.name] & self.all, false >> self._place[formula.name] & self.all
        elif isinstance(formula, Exists):
            true, false = self._both(formula.left, formula.right)
            true, false = self._subjects.some(true), self._subjects.each(false)
        elif isinstance(formula, Named):
            true = self.all << self._place[formula.name]
            false = self._subjects.full ^ true
        elif isinstance(formula, Unique):
            has, lacks = self.status(formula.body)
            axis = self._subjects
            true, false = axis.some(has) & ~axis.two(axis.full ^ lacks), axis.each(lacks) | axis.two(has)
        else:
            true, false = self._subjects.full, 0
        return (true, false) if formula.positive else (false, true)

    def demand(self, formula: Formula, value: bool, where: int, rng: Rng) -> None:
        """Settle enough to give the formula this value throughout the mask `where`. `rng` makes the free choices."""
        if not where:
            return
        if isinstance(formula, About):
            self.demand(formula.body, value, where << self._place[formula.name], rng)
            return
        holds = formula.positive == value
        if isinstance(formula, Is):
            self._settle(formula.word, holds, where)
        elif isinstance(formula, (Exists, Both)):
            left, right = formula.left, formula.right
            if not holds:
                self._not_both(left, right, where if isinstance(formula, Both) else where * self._subjects.copies, rng)
                return
            if isinstance(formula, Exists):
                where = self._witnesses(self._subjects, where, *self._both(left, right), rng)
            self.demand(left, True, where, rng)
            self.demand(right, True, where, rng)
        elif isinstance(formula, Relates):
            self._link(formula.role, holds, where << self._place[formula.name] * len(self.people))
        elif isinstance(formula, (Reaches, Overlaps)):
            self._reach(formula, holds, where, rng)
        elif isinstance(formula, Unique):
            self._count(formula.body, holds, where, rng)
        elif where & self.status(formula)[1 if value else 0]:
            raise Conflict

    def world(self, lane: int) -> World:
        """One of the worlds, with all that is open taken as false."""
        return World(self.people, tuple(self._true_facts(lane)))

    def _true_facts(self, lane: int) -> Iterator[tuple[str, ...]]:
        size, places = len(self.people), self._place.items()
        for symbol in sorted(self.facts):
            true = self.facts[symbol][0] >> lane
            if symbol in self._verbs:
                yield from [(symbol, x, y) for x, near in places for y, far in places if true >> near + far * size & 1]
            else:
                yield from [(symbol, x) for x, near in places if true >> near & 1]

    def _both(self, left: Formula, right: Formula) -> tuple[int, int]:
        (left_true, left_false), (right_true, right_false) = self.status(left), self.status(right)
        return left_true & right_true, left_false | right_false

    def _transposed(self, pairs: int) -> int:
        if not pairs:
            return 0
        mirrored = pairs & self._diagonal
        for diagonal, shift in self._mirrors:
            mirrored |= (pairs & diagonal) << shift | pairs >> shift & diagonal
        return mirrored

    def _pairs(self, role: Role, linked: bool) -> tuple[int, int]:
        true, false = self.facts.get(role.verb, _OPEN)
        if role.passive:
            true, false = self._transposed(true), self._transposed(false)
        return (true, false) if linked else (false, true)

    def _sides(self, formula: Reaches | Overlaps) -> tuple[tuple[int, int], tuple[int, int]]:
        """The status of the two conditions that the formula puts on a pair."""
        if isinstance(formula, Overlaps):
            return self._pairs(formula.second, formula.linked), self._pairs(formula.first, True)
        true, false = self.status(formula.target)
        copies = self._objects.copies
        fit, unfit = self._transposed(true * copies), self._transposed(false * copies)
        return self._pairs(formula.role, formula.linked), (fit, unfit)

    def _settle(self, symbol: str, value: bool, where: int) -> None:
        true, false = self.facts.get(symbol, _OPEN)
        if where & (false if value else true):
            raise Conflict
        self.facts[symbol] = (true | where, false) if value else (true, false | where)

    def _link(self, role: Role, value: bool, pairs: int) -> None:
        self._verbs.add(role.verb)
        self._settle(role.verb, value, self._transposed(pairs) if role.passive else pairs)

    def _witnesses(self, axis: _Axis, where: int, true: int, false: int, rng: Rng) -> int:
        return axis.one_each(where & ~axis.some(true), ~false, rng)

    def _not_both(self, left: Formula, right: Formula, where: int, rng: Rng) -> None:
        (left_true, left_false), (right_true, right_false) = self.status(left), self.status(right)
        where &= ~(left_false | right_false)
        first = where & (~left_true if rng.random() < 0.5 else right_true)
        self.demand(left, False, first, rng)
        self.demand(right, False, where ^ first, rng)

    def _reach(self, formula: Reaches | Overlaps, holds: bool, where: int, rng: Rng) -> None:
        (linked, unlinked), (fit, unfit) = self._sides(formula)
        if holds:
            links = targets = self._witnesses(self._objects, where, linked & fit, unlinked | unfit, rng)
        else:
            pairs = where * self._objects.copies & ~(unlinked | unfit)
            # Mostly leave people unrelated, which keeps a world short to write down.
            links = pairs & (~linked if rng.random() < (0.85 if formula.linked else 0.15) else fit)
            targets = pairs ^ links
        if isinstance(formula, Overlaps):
            self._link(formula.second, formula.linked == holds, links)
            self._link(formula.first, holds, targets)
        else:
            self._link(formula.role, formula.linked == holds, links)
            self.demand(formula.target, holds, self._objects.some(self._transposed(targets)), rng)

    def _count(self, body: Formula, one: bool, where: int, rng: Rng) -> None:
        axis = self._subjects
        true, false = self.status(body)
        if one:
            chosen = true | self._witnesses(axis, where, true, false, rng)
            if where & axis.two(chosen):
                raise Conflict
            self.demand(body, True, where * axis.copies & chosen, rng)
            self.demand(body, False, where * axis.copies & ~chosen, rng)
            return
        several = where & axis.two(axis.full ^ false)
        chosen = true | self._witnesses(axis, several, true, false, rng)
        chosen |= axis.one_each(several & ~axis.two(chosen), ~(false | chosen), rng)
        self.demand(body, True, several * axis.copies & chosen, rng)
        self.demand(body, False, (where ^ several) * axis.copies, rng)
