"""Patches whose changes spread over the whole file, and a line whose last number only their hunks tell."""

from collections.abc import Sequence
from math import floor

from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.diffs.alignment import Change

LEAST_SHIFTS = 7
"""The patches must move lines by this many different amounts, so that no one amount is a good guess."""
CHANGES = 4
MOST_ADDED = 6

Edits = Sequence[tuple[int, int]]
"""The choices for how many lines a change removes, and how many it adds."""
EVEN: Edits = ((1, 0), (2, 0), (2, 0), (0, 1), (0, 3), (1, 1), (2, 1), (1, 2))
GROWING: Edits = ((2, 0), (1, 2), (0, 2), (0, 3), (0, 5), (0, 6))
"""These carry a line far from its first number, so that later patches' hunks come to lie on its other side."""


def plan_series(rng: Rng, edits: Edits, length: int, count: int, parts: int = CHANGES) -> list[list[Change]]:
    """The changes of `count` patches. Each patch cuts the file into equal `parts`, and makes one change in each.

    A part's first line stays. So changes never touch, and the file's first line is kept, since a reply cannot be
    trusted to keep the indentation of another.
    """
    random, series = rng.random, []
    for _ in range(count):
        changes, top, shift = [], 0, 0
        for part in range(1, parts + 1):
            bottom = length * part // parts
            removed, added = edits[floor(random() * len(edits))]
            if top + removed >= bottom:
                raise Reject("the file has become too short")
            start = top + 1 + floor(random() * (bottom - top - removed))
            changes.append(Change(start, start + removed, start + shift, start + shift + added))
            top, shift = bottom, shift + added - removed
        series.append(changes)
        length += shift
    return series


def line_to_follow(rng: Rng, length: int, series: Sequence[Sequence[Change]]) -> tuple[int, int]:
    """The first and last place of a line that survives. Every amount by which some line moves is equally likely.

    Lines in the top quarter are passed over, because few hunks are above them.
    """
    top = length // 4
    origins: list[int | None] = [None] * top
    origins += range(top, length)
    for changes in series:
        for change in reversed(changes):
            origins[change.old_start : change.old_end] = [None] * (change.new_end - change.new_start)
    moves = [(origin, place) for place, origin in enumerate(origins) if origin is not None and origin != place]
    shifts = sorted({place - origin for origin, place in moves})
    if len(shifts) < LEAST_SHIFTS:
        raise Reject("too many lines move by the same amount")
    shift = rng.choice(shifts)
    return rng.choice([(origin, place) for origin, place in moves if place - origin == shift])


def with_changes(rng: Rng, old: list[str], changes: Sequence[Change], stock: list[str]) -> list[str]:
    """`old`, in which each change adds a run of the lines in `stock`."""
    new, random, starts = old.copy(), rng.random, len(stock) - MOST_ADDED + 1
    for change in reversed(changes):
        first = floor(random() * starts)
        new[change.old_start : change.old_end] = stock[first : first + change.new_end - change.new_start]
    return new
