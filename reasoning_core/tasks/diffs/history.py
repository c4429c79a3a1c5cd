"""A file's first version, and the random edits that give each later one."""

from math import floor

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.diffs.alignment import Change
from reasoning_core.tasks.diffs.texts import STYLES, Style, file_name, lines_beside, make_file, reworded

# How many lines are inserted, deleted or moved at once.
_BLOCKS = (1, 1, 1, 1, 2, 2, 2, 3, 3)


Splice = tuple[int, int, list[str]]
"""A start and an end in the old version, and the lines that take their place. Tuples are the quickest to sort."""


def first_version(draw: Draw, length: int) -> tuple[str, Style, list[str]]:
    """The name, style and lines of a file whose text falls in the row's split."""
    style = draw.choice([style for style in STYLES if style.genre == draw.variant] if draw.variant else STYLES)
    lines = draw.in_split(lambda: make_file(draw, style, length), "\n".join)
    return file_name(draw, style), style, lines


def next_version(rng: Rng, style: Style, old: list[str], edits: int) -> tuple[list[str], list[Change]]:
    """`old` after some edits, and the changes that they make. These need not be minimal."""
    random = rng.random
    splices: list[Splice] = []
    for _ in range(edits):
        splices += _EDITS[floor(random() * len(_EDITS))](rng, style, old, floor(random() * len(old)))
    new, changes = _spliced(old, splices)
    # A reply cannot be trusted to keep outer whitespace.
    if not (new and new[-1] and new[0][:1].strip()):
        raise Reject("the file starts or ends with whitespace")
    return new, changes


def _spliced(old: list[str], splices: list[Splice]) -> tuple[list[str], list[Change]]:
    """Splices that touch or overlap make one change."""
    new: list[str] = []
    changes: list[Change] = []
    done = 0
    for start, end, lines in sorted(splices):
        if start > done or not changes:
            new += old[done:start]
            old_start, new_start = start, len(new)
        else:
            changes.pop()
        new += lines
        if end > done:
            done = end
        if old_start < done and new_start < len(new) and (old[old_start] == new[new_start] or old[done - 1] == new[-1]):
            raise Reject("a line is removed and put back")
        changes.append(Change(old_start, done, new_start, len(new)))
    new += old[done:]
    return new, changes


def _reword(rng: Rng, style: Style, old: list[str], at: int) -> list[Splice]:
    line = reworded(rng, old[at])
    return [] if line == old[at] else [(at, at + 1, [line])]


def _rewrite(rng: Rng, style: Style, old: list[str], at: int) -> list[Splice]:
    return [(at, at + 1, lines_beside(rng, style, old[at], 1))]


def _insert(rng: Rng, style: Style, old: list[str], at: int) -> list[Splice]:
    return [(at + 1, at + 1, lines_beside(rng, style, old[at], rng.choice(_BLOCKS)))]


def _delete(rng: Rng, style: Style, old: list[str], at: int) -> list[Splice]:
    end = at + rng.choice(_BLOCKS)
    return [(at, end if end < len(old) else len(old), [])]


def _move(rng: Rng, style: Style, old: list[str], at: int) -> list[Splice]:
    """The lines before and after `at` change places. As in a minimal diff, the fewer are those that move."""
    block, distance = rng.choice(_BLOCKS), rng.choice((1, 2, 3, 5))
    above, below = (block, distance) if rng.chance(0.5) else (distance, block)
    first, second = old[at - above if at > above else 0 : at], old[at : at + below]
    start, end = at - len(first), at + len(second)
    if len(first) > len(second):
        return [(start, start, second), (at, end, [])]
    return [(start, at, []), (end, end, first)] if first else []


def _copy(rng: Rng, style: Style, old: list[str], at: int) -> list[Splice]:
    to = min(max(0, at + rng.between(-4, 5)), len(old))
    return [(to, to, [old[at]])]


def _indent(rng: Rng, style: Style, old: list[str], at: int) -> list[Splice]:
    return [(at, at + 1, [style.indent + old[at]]) if style.indent and old[at] else (at, at, [""])]


_EDITS = (*[_reword] * 5, _rewrite, *[_insert] * 3, *[_delete] * 4, _move, _move, _copy, _indent)
