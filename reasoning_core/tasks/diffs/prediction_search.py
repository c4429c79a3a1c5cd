"""Align two versions without knowing the diff: work down the old lines, then read the alignment from the bottom up."""

from bisect import bisect_left
from collections import defaultdict
from typing import Annotated

from msgspec.structs import replace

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


class Ends(Kind):
    """where an old line occurs in the new version; then, for 1, 2, 3, ... lines kept from the old lines so far, the
    earliest new line at which they can end. A match replaces the first earlier end that is not below it, or is added"""

    form = "Old line {line} matches [[new {matches}|nothing]][[; ends: {ends}|]]"

    line: Line
    matches: NewLines = ()
    ends: NewLines = ()

    def check(self, known: Aligning) -> None:
        old, new = known.problem.old, known.problem.new
        (text,) = lines_at(old, Stretch(self.line, self.line + 1))
        matches = tuple([place for place, other in enumerate(new) if other == text])
        require(self.matches == matches, f"those are not the new lines that are the same as old line {self.line + 1}")
        row = known.table.rows[self.line + 1]
        ends = tuple([place for place in range(len(new)) if not row >> place & 1])
        require(self.ends == ends, "those are not the earliest new lines at which the kept lines can end")
        if self.line:
            known.need((self.rule, self.line - 1), f"no step gives the ends for old line {self.line}")
        known.establish((self.rule, self.line))

    def slipped(self, at: Slipping) -> Kind | None:
        for place in at.rng.shuffled(range(len(self.ends))):
            for wrong in nearby(at.rng, self.ends[place], at.problem.new):
                if wrong not in self.ends:
                    return replace(self, ends=tuple(sorted((*self.ends[:place], wrong, *self.ends[place + 1 :]))))
        return None


def search(problem: Versions, context: int) -> Search:
    old, new = problem.old, problem.new
    if max(len(old), len(new)) > MOST_LINES:
        return None
    places = defaultdict(list)
    for place, text in enumerate(new):
        places[text].append(place)
    ends: list[int] = []
    for line, text in enumerate(old):
        # Later matches go first, so that no match builds on another of the same old line.
        for match in reversed(places[text]):
            kept = bisect_left(ends, match)
            ends[kept : kept + 1] = (match,)
        yield Ends(line, tuple(places[text]), tuple(ends))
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
