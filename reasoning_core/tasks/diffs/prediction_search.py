"""Align two versions without knowing the diff: work down the old lines, then read the alignment from the bottom up."""

from bisect import bisect_left
from collections import defaultdict
from typing import Annotated, ClassVar

from reasoning_core.core.fields import Slipping, listed
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import require
from reasoning_core.core.task import Search
from reasoning_core.tasks.diffs.alignment import Stretch, earliest_changes
from reasoning_core.tasks.diffs.prediction_steps import Aligning, HunkHeader, Sum, Versions, derive, derive_sum
from reasoning_core.tasks.diffs.steps import LINE, Line, lines_at, nearby
from reasoning_core.tasks.diffs.unified import write_diff

MOST_LINES = 150

NewLines = Annotated[tuple[int, ...], listed(LINE)]


class Matching(Kind):
    line: Line
    matches: NewLines = ()

    def check_ends(self, known: Aligning, ends: tuple[int, ...], fault: str) -> None:
        old, new = known.problem.old, known.problem.new
        (text,) = lines_at(old, Stretch(self.line, self.line + 1))
        matches = tuple([place for place, other in enumerate(new) if other == text])
        require(self.matches == matches, f"those are not the new lines that are the same as old line {self.line + 1}")
        require(ends == _ends_after(known, self.line + 1), fault)
        if self.line:
            known.need(("ends", self.line - 1), f"no step gives the ends for old line {self.line}")
        known.establish(("ends", self.line))


def _ends_after(known: Aligning, old_lines: int) -> tuple[int, ...]:
    row = known.table.rows[old_lines]
    return tuple([place for place in range(len(known.problem.new)) if not row >> place & 1])


def _with_one_miscounted(lines: tuple[int, ...], at: Slipping) -> tuple[int, ...] | None:
    for line in at.rng.shuffled(lines):
        for wrong in nearby(at.rng, line, at.problem.new):
            if wrong not in lines:
                return tuple(sorted({*lines, wrong} - {line}))
    return None


class Ends(Matching):
    """where an old line occurs in the new version; then, for 1, 2, 3, ... lines kept from the old lines so far, the
    earliest new line at which they can end. From the last match to the first, each replaces the first end that is not
    less than it, or is added if there is none"""

    form = "Old line {line} matches new {matches}; ends: {ends}"
    slips: ClassVar = {"ends": _with_one_miscounted}

    ends: NewLines = ()

    def check(self, known: Aligning) -> None:
        self.check_ends(known, self.ends, "those are not the earliest new lines at which the kept lines can end")


class NoGain(Matching):
    """an old line that has no match, or whose matches are all ends already"""

    form = "Old line {line} matches [[new {matches}|nothing]]; no end moves"
    slips: ClassVar = {"matches": _with_one_miscounted}

    def check(self, known: Aligning) -> None:
        lines_at(known.problem.old, Stretch(self.line, self.line + 1))
        self.check_ends(known, _ends_after(known, self.line), "a match does move an end, or adds one")


def search(problem: Versions, context: int) -> Search:
    old, new = problem.old, problem.new
    if max(len(old), len(new)) > MOST_LINES:
        return None
    places = defaultdict(list)
    for place, text in enumerate(new):
        places[text].append(place)
    ends: list[int] = []
    for line, text in enumerate(old):
        before = ends.copy()
        # Later matches go first, so that no match builds on another of the same old line.
        for match in reversed(places[text]):
            kept = bisect_left(ends, match)
            ends[kept : kept + 1] = (match,)
        matches = tuple(places[text])
        yield NoGain(line, matches) if ends == before else Ends(line, matches, tuple(ends))
    # This walks back through the same ends: it keeps an old line if it matches the last end that is still free.
    changes = earliest_changes(old, new)
    if problem.sum_only:
        steps, total = derive_sum(problem, changes)
        answer = str(total)
    else:
        answer, spans = write_diff(problem.name, old, new, changes, context)
        steps = derive(problem, changes, spans)
    yield from [step for step in reversed(steps) if type(step) not in (Sum, HunkHeader)]
    yield from [step for step in steps if type(step) in (Sum, HunkHeader)]
    return answer
