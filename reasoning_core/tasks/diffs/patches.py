"""Patches that all have the same size, and that move one chosen line by an amount that only their hunks tell."""

from collections import defaultdict
from itertools import accumulate, product
from math import floor
from operator import sub

from msgspec import Struct

from reasoning_core.core.rng import Rng
from reasoning_core.tasks.diffs.alignment import Change

SIZE = 4
"""Every patch removes this many lines and adds as many, so that counting its signs tells nothing."""
CHANGES = 4
MARGIN = SIZE + CHANGES - 1
"""The lines on each side of the chosen one that any plan fits in."""
_APART = 2
"""Changes with more kept lines than this between them get hunks of their own."""


class Plan(Struct, frozen=True):
    edits: tuple[tuple[int, int], ...]
    """How many lines each change removes, and how many it adds."""
    above: int
    """How many of the changes come before the chosen line."""
    removed_above: int


def _plans() -> dict[int, list[Plan]]:
    """Plans by how far they move the chosen line. Between any other two changes, it would move by another amount."""
    plans = defaultdict(list)
    shares = [counts for counts in product(range(SIZE + 1), repeat=CHANGES) if sum(counts) == SIZE]
    for removed, added in product(shares, shares):
        shifts = list(accumulate(map(sub, added, removed)))[:-1]
        if all(map(max, removed, added)) and len(set(shifts)) == len(shifts):
            for above, shift in enumerate(shifts, 1):
                # A large shift is nearly always the largest in its patch, so a small one never is.
                if abs(shift) > SIZE // 2 or abs(shift) < max(map(abs, shifts)):
                    plans[shift].append(Plan(tuple(zip(removed, added, strict=True)), above, sum(removed[:above])))
    return plans


_PLANS = _plans()
_SHIFTS = sorted(set(_PLANS) - {0})


def next_place(rng: Rng, line: int, origin: int, allowed: range) -> int:
    """Where a patch puts the chosen line, which never returns to its `origin`."""
    while (place := line + rng.choice(_SHIFTS)) == origin or place not in allowed:
        pass
    return place


def changes_moving(rng: Rng, length: int, line: int, place: int, origin: int) -> list[Change]:
    """Changes that move `line` to `place`. One lies towards `origin`, so that the line's first number misleads.

    The file's first line stays, since a reply cannot be trusted to keep the indentation of another.
    """
    plan = rng.choice(_PLANS[place - line])
    kept_above = line - plan.removed_above
    ups = _distances(rng, plan.above, kept_above, line - origin)
    downs = _distances(rng, CHANGES - plan.above, length - SIZE - kept_above, origin - line)
    changes, gone, come = [], 0, 0
    for removed, added in plan.edits:
        kept = kept_above - ups.pop() if ups else kept_above + 1 + downs.pop(0)
        changes.append(Change(kept + gone, kept + gone + removed, kept + come, kept + come + added))
        gone += removed
        come += added
    return changes


def _distances(rng: Rng, count: int, room: int, reach: int) -> list[int]:
    """How many kept lines part each change from the chosen line: rising numbers below `room`.

    The first is also below `reach`, if that is positive.
    """
    distances: list[int] = []
    least = 0
    while count:
        # Each takes at most its share of the room that is left, so that the changes spread out.
        share = (room - least) // count
        if not distances:
            distance = floor(rng.random() * (reach if 0 < reach < share else share))
        else:
            distance = least + (_APART + floor(rng.random() * (share - _APART)) if share > _APART else share - 1)
        distances.append(distance)
        least, count = distance + 1, count - 1
    return distances


def with_changes(rng: Rng, old: list[str], changes: list[Change], stock: list[str]) -> list[str]:
    """`old` with a run of the lines in `stock` shared out among the changes that add some."""
    new, taken = old.copy(), floor(rng.random() * (len(stock) - SIZE + 1))
    for change in changes:
        start = change.new_start
        end = taken + change.new_end - start
        new[start : start + change.old_end - change.old_start] = stock[taken:end]
        taken = end
    return new
