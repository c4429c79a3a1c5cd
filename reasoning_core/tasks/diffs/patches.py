"""Patches whose changes spread over the whole file, and a line whose last number only their hunks tell."""

from collections.abc import Sequence
from math import floor
from typing import NamedTuple

from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.diffs.alignment import Change

CHANGES = 4
CHANGES_AROUND = 6
"""In a patch that moves a line, and so how many shifts a guess has to choose from. The last patch has one more."""
MOST_ADDED = 6

Edits = Sequence[tuple[int, int]]
"""The choices for how many lines a change removes, and how many it adds."""
EVEN: Edits = ((1, 0), (2, 0), (2, 0), (0, 1), (0, 3), (1, 1), (2, 1), (1, 2))
GROWING: Edits = ((1, 2), (1, 2), (0, 1), (0, 1), (0, 1), (0, 1), (0, 1), (0, 2), (0, 2), (0, 3))
"""Each makes the file longer, so every gap between changes has its own shift, and a line moves past later hunks."""
_LEAST_PART = 1 + max(removed for removed, _ in GROWING)


def _add_changes(rng: Rng, changes: list[Change], edits: Edits, lines: range, parts: int) -> int:
    """Cut `lines` into equal `parts`, add one change in each to `changes`, and give the shift of the lines below.

    A part's first line stays. So changes never touch, and the file's first line is kept, since a reply cannot be
    trusted to keep the indentation of another.
    """
    random, first, length = rng.random, lines.start, len(lines)
    top, shift = first, changes[-1].new_end - changes[-1].old_end if changes else 0
    for part in range(1, parts + 1):
        bottom = first + length * part // parts
        removed, added = edits[floor(random() * len(edits))]
        if top + removed >= bottom:
            raise Reject("the file has become too short")
        start = top + 1 + floor(random() * (bottom - top - removed))
        changes.append(Change(start, start + removed, start + shift, start + shift + added))
        top, shift = bottom, shift + added - removed
    return shift


def plan_series(rng: Rng, length: int, count: int) -> list[list[Change]]:
    """The changes of `count` patches, each spread evenly over the file."""
    series: list[list[Change]] = [[] for _ in range(count)]
    for changes in series:
        length += _add_changes(rng, changes, EVEN, range(length), CHANGES)
    return series


class Course(NamedTuple):
    """The changes of some patches, and the places of one line before and after them all."""

    series: list[list[Change]]
    first_place: int
    last_place: int


def plan_course(rng: Rng, length: int, count: int) -> Course:
    """`count` patches that keep one line. In each, every count of changes above it from one up is equally likely."""
    line = first_place = rng.between(_LEAST_PART * CHANGES_AROUND, length - _LEAST_PART * CHANGES_AROUND)
    series: list[list[Change]] = [[] for _ in range(count)]
    for changes in series:
        parts = CHANGES_AROUND + 1 if changes is series[-1] else CHANGES_AROUND
        above = rng.between(1, parts)
        shift = _add_changes(rng, changes, GROWING, range(line), above)
        length += _add_changes(rng, changes, GROWING, range(line, length), parts - above)
        line += shift
    return Course(series, first_place, line)


def with_changes(rng: Rng, old: list[str], changes: Sequence[Change], stock: list[str]) -> list[str]:
    """`old`, in which each change adds a run of the lines in `stock`."""
    new, random, starts = old.copy(), rng.random, len(stock) - MOST_ADDED + 1
    for change in reversed(changes):
        first = floor(random() * starts)
        new[change.old_start : change.old_end] = stock[first : first + change.new_end - change.new_start]
    return new
