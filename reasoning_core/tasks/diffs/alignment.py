"""Longest common subsequences of lines, by the bit-parallel method of Crochemore and others."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

Lines = Sequence[str]


class Stretch(Struct, frozen=True, gc=False):
    """The numbers of some lines in a row, from 0. It is like a `range`, but much quicker to make."""

    start: int
    stop: int

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.start, self.stop))

    def __len__(self) -> int:
        return self.stop - self.start


class Change(Struct, frozen=True, gc=False):
    """A stretch of the old version gives way to a stretch of the new. Lines count from 0, and ends are left out."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int

    @property
    def old(self) -> Stretch:
        return Stretch(self.old_start, self.old_end)

    @property
    def new(self) -> Stretch:
        return Stretch(self.new_start, self.new_end)


class Table:
    """The length of the longest common subsequence of every pair of prefixes.

    Bit j of row i is clear where `new[j]` lengthens the subsequence that `old[:i]` shares with `new[:j]`.
    """

    def __init__(self, old: Lines, new: Lines) -> None:
        places: dict[str, int] = {}
        bit = 1
        for line in new:
            places[line] = places[line] + bit if line in places else bit
            bit += bit
        row = full = bit - 1
        self.rows = rows = [row]
        for line in old:
            if line in places:
                matches = row & places[line]
                row = (row + matches | row - matches) & full
            rows.append(row)

    def common(self, old_length: int, new_length: int) -> int:
        return new_length - (self.rows[old_length] & (1 << new_length) - 1).bit_count()


def minimal_changes(old: Lines, new: Lines) -> list[Change]:
    """Changes, in order, that remove and add as few lines as possible.

    >>> minimal_changes("abc", "axc")
    [Change(old_start=1, old_end=2, new_start=1, new_end=2)]
    """
    start, i, j = 0, len(old), len(new)
    while i > start < j and old[start] == new[start]:
        start += 1
    while i > start < j and old[i - 1] == new[j - 1]:
        i, j = i - 1, j - 1
    # Only what lies between the common head and the common tail needs a table.
    rows = Table(old[start:i], new[start:j]).rows
    changes: list[Change] = []
    while i > start or j > start:
        old_end, new_end = i, j
        while i > start < j and old[i - 1] != new[j - 1]:
            if rows[i - start] >> j - start - 1 & 1:
                j -= 1
            else:
                i -= 1
        if i == start or j == start:
            i = j = start
        changes.append(Change(i, old_end, j, new_end))
        while i > start < j and old[i - 1] == new[j - 1]:
            i, j = i - 1, j - 1
    return changes[::-1]


def earliest_changes(old: Lines, new: Lines) -> list[Change]:
    """The minimal changes that remove the earliest old lines, and so those with the least sum of numbers.

    Minimal paths through the table can swap parts where they cross, so one of them keeps its n-th line latest for
    every n. Going backwards, that path gives up a new line whenever doing so loses nothing.

    >>> earliest_changes("aab", "ab")
    [Change(old_start=0, old_end=1, new_start=0, new_end=0)]
    """
    rows, changes = Table(old, new).rows, []
    i = old_end = len(old)
    j = new_end = len(new)
    while i and j:
        if rows[i] >> j - 1 & 1:
            j -= 1
        elif old[i - 1] != new[j - 1]:
            i -= 1
        else:
            if i < old_end or j < new_end:
                changes.append(Change(i, old_end, j, new_end))
            i = old_end = i - 1
            j = new_end = j - 1
    if old_end or new_end:
        changes.append(Change(0, old_end, 0, new_end))
    return changes[::-1]


def cost(changes: Sequence[Change]) -> int:
    """The lines removed and added."""
    return sum([change.old_end - change.old_start + change.new_end - change.new_start for change in changes])


def least_cost(old: Lines, new: Lines) -> int:
    return len(old) + len(new) - 2 * Table(old, new).common(len(old), len(new))


def closed(changes: Sequence[Change], old: Lines, new: Lines) -> list[Change]:
    """The changes and an empty one at the end, so that every kept line comes before some change."""
    return [*changes, Change(len(old), len(old), len(new), len(new))]
