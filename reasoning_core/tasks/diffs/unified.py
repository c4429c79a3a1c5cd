"""Print, read and apply unified diffs of one file."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from reasoning_core.core.errors import Unreadable
from reasoning_core.tasks.diffs.alignment import Change, Lines

MAX_HUNKS = 200
# Empty lines at the end of a reply are dropped before it is read, though they may be context.
LOST_BLANKS = 10

HEADER = r"@@ -(\d{1,6})(?:,(\d{1,6}))? \+(\d{1,6})(?:,(\d{1,6}))? @@"
_HEADER = re.compile(HEADER, re.ASCII)
_PREAMBLE = ("diff ", "index ", "--- ", "+++ ")


class Hunk(Struct, frozen=True):
    span: Change
    """The lines that its header claims."""
    body: list[str]

    def side(self, other_sign: str) -> list[str]:
        """Its old lines for "+", and its new lines for "-"."""
        return [line[1:] for line in self.body if line[0] != other_sign]


def header(span: Change) -> str:
    return f"@@ -{_range(span.old_start, span.old_end)} +{_range(span.new_start, span.new_end)} @@"


@lru_cache(maxsize=4096)
def _range(start: int, end: int) -> str:
    """An empty range is named by the line before it."""
    return f"{start + (end > start)},{end - start}"


def read_header(text: str) -> Change:
    """The lines that a match of `HEADER` names."""
    old_first, old_count, new_first, new_count = (int(number or 1) for number in _HEADER.findall(text)[0])
    old_start, new_start = old_first - (old_count > 0), new_first - (new_count > 0)
    return Change(old_start, old_start + old_count, new_start, new_start + new_count)


def write_diff(name: str, old: Lines, new: Lines, changes: Sequence[Change], context: int) -> tuple[str, list[Change]]:
    """A diff with `context` lines around each change, and its hunks' spans. Hunks that would touch are joined."""
    text, body, last, spans = f"--- a/{name}\n+++ b/{name}", "", len(changes), []
    for number, change in enumerate(changes, 1):
        old_start, old_end = change.old_start, change.old_end
        new_start, new_end = change.new_start, change.new_end
        if not body:
            kept = first = old_start - context if old_start > context else 0
            new_first = new_start - (old_start - first)
        while kept < old_start:
            body = f"{body}\n {old[kept]}"
            kept += 1
        while old_start < old_end:
            body = f"{body}\n-{old[old_start]}"
            old_start += 1
        while new_start < new_end:
            body = f"{body}\n+{new[new_start]}"
            new_start += 1
        kept = old_end
        if number == last or changes[number].old_start - old_end > 2 * context:
            end = old_end + context if old_end + context < len(old) else len(old)
            while kept < end:
                body = f"{body}\n {old[kept]}"
                kept += 1
            spans.append(span := Change(first, end, new_first, new_end + end - old_end))
            text, body = f"{text}\n{header(span)}{body}", ""
    return text, spans


def read_diff(text: str) -> list[Hunk]:
    """The hunks of a diff, right or wrong. File headers are optional."""
    hunks: list[Hunk] = []
    for line in text.split("\n"):
        if match := _HEADER.match(line):
            hunks.append(Hunk(read_header(match[0]), []))
        elif hunks and line[:1] in " +-":
            hunks[-1].body.append(line)
        elif hunks or (line and not line.startswith(_PREAMBLE)):
            raise Unreadable(f"not a line of a unified diff: {line[:40]!r}")
    if not 0 < len(hunks) <= MAX_HUNKS:
        raise Unreadable(f"a diff has from 1 to {MAX_HUNKS} hunks")
    hunks[-1].body.extend([""] * LOST_BLANKS)
    return [_with_blank_context(hunk) for hunk in hunks]


def _with_blank_context(hunk: Hunk) -> Hunk:
    """An empty line is context whose space was stripped, unless it comes after all that the header counts."""
    body = hunk.body
    spare = sum(not line.startswith("+") for line in body) - len(hunk.span.old)
    while spare > 0 and body and not body[-1]:
        body.pop()
        spare -= 1
    return Hunk(hunk.span, [line or " " for line in body])


def apply(old: list[str], hunks: Sequence[Hunk]) -> tuple[list[str], bool]:
    """The patched file, and whether the diff applied cleanly: in order, and with every header exact.

    A hunk with a wrong header goes to the nearest place where its old lines are. One that fits nowhere or changes
    nothing is left out.
    """
    new: list[str] = []
    done, clean = 0, True
    for hunk in hunks:
        before, after = hunk.side("+"), hunk.side("-")
        places = [at for at in range(done, len(old) - len(before) + 1) if old[at : at + len(before)] == before]
        if not places or all(line[0] == " " for line in hunk.body):
            clean = False
            continue
        start = min(places, key=lambda at: abs(at - hunk.span.old_start))
        new += old[done:start]
        done = start + len(before)
        clean &= hunk.span == Change(start, done, len(new), len(new) + len(after))
        new += after
    return new + old[done:], clean


def changed_lines(hunks: Sequence[Hunk]) -> tuple[list[int], list[int]]:
    """The positions of the old lines that are removed, and of the new lines that are added."""
    removed, added = [], []
    for hunk in hunks:
        i, j = hunk.span.old_start, hunk.span.new_start
        for line in hunk.body:
            if line[0] == "-":
                removed.append(i)
            elif line[0] == "+":
                added.append(j)
            i, j = i + (line[0] != "+"), j + (line[0] != "-")
    return removed, added


def numbered(lines: Lines) -> str:
    """A file as prompts show it. An empty line leaves no space after its bar."""
    parts = _margins(len(lines)).copy()
    parts[1::2] = lines
    at = 0
    for _ in range(lines.count("")):
        at = parts.index("", at + 1)
        parts[at - 1] = parts[at - 1].rstrip()
    return "".join(parts)[1:]


@lru_cache(maxsize=256)
def _margins(length: int) -> list[str]:
    """What comes before each line, and a gap for the line."""
    return [part for number in range(1, length + 1) for part in (f"\n{number} | ", "")]


def similarity(first: Lines, second: Lines) -> float:
    """The share of their characters that two files have in common, in order."""
    from rapidfuzz.distance import Indel

    return Indel.normalized_similarity("\n".join(first), "\n".join(second))
