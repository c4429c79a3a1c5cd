"""The steps of `diff_prediction`: keep, remove or add each line, then work out the headers or the sum."""

from collections.abc import Sequence
from typing import Annotated, Any

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.errors import Skipped
from reasoning_core.core.fields import Field, Integer, Slipping, number_off
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.tasks.diffs.alignment import Change, Stretch, Table, closed, least_cost
from reasoning_core.tasks.diffs.steps import QUOTED_LINE, STRETCH, Line, Text, lines_at, miscounted, nearby
from reasoning_core.tasks.diffs.unified import HEADER, changed_lines, header, read_header

Partners = dict[int, int | None]
"""For each settled line, its place in the other version, or None if it is removed or added."""


class Versions(Struct, frozen=True, omit_defaults=True):
    name: str
    old: list[str]
    new: list[str]
    sum_only: bool = False
    """Whether the question is the least sum of the line numbers that a minimal diff removes, and not the diff."""


class Side(Struct):
    """What a trace has settled about the lines of one version."""

    name: str
    lines: list[str]
    partners: Partners = {}

    def with_partners(self, partners: Partners) -> Partners:
        for line, partner in partners.items():
            fault = f"an earlier step does something else with {self.name} line {line + 1}"
            require(self.partners.get(line, partner) == partner, fault)
        return self.partners | partners

    def changed(self) -> list[int]:
        return sorted(line for line, partner in self.partners.items() if partner is None)


class Aligning(Ledger[Versions, Any]):
    """A fact is a side's name with a line that is settled, the span of a hunk, or a sum of line numbers."""

    def __init__(self, problem: Versions) -> None:
        super().__init__(problem)
        self.old, self.new = Side("old", problem.old), Side("new", problem.new)
        self.summed: dict[int, set[int]] = {0: set()}
        """The removed lines that make up each sum so far."""
        self.table = Table(problem.old, problem.new)

    def settle(self, old: Partners, new: Partners) -> None:
        """Accept a decision about some lines, if a minimal diff makes it along with all the earlier ones."""
        minimal = self._extends_to_minimal(self.old.with_partners(old), self.new.with_partners(new))
        require(minimal, "no minimal diff does that, given the earlier steps")
        for side, partners in ((self.old, old), (self.new, new)):
            side.partners |= partners
            for line in partners:
                self.establish((side.name, line))

    def _extends_to_minimal(self, old: Partners, new: Partners) -> bool:
        """Search the table backwards, by moves that lose nothing and respect the settled lines."""
        common, old_lines, new_lines = self.table.common, self.old.lines, self.new.lines
        stack, seen = [(len(old_lines), len(new_lines))], set()
        while stack:
            i, j = cell = stack.pop()
            if cell == (0, 0):
                return True
            if cell in seen:
                continue
            seen.add(cell)
            if i and old.get(i - 1) is None and common(i - 1, j) == common(i, j):
                stack.append((i - 1, j))
            if j and new.get(j - 1) is None and common(i, j - 1) == common(i, j):
                stack.append((i, j - 1))
            same = i and j and old_lines[i - 1] == new_lines[j - 1]
            if same and old.get(i - 1, j - 1) == j - 1 and new.get(j - 1, i - 1) == i - 1:
                stack.append((i - 1, j - 1))
        return False

    def need_settled(self, side: Side, stretch: Stretch) -> list[int]:
        """Rest on the steps that settle these lines, and give the lines that are kept."""
        lines_at(side.lines, stretch)
        for line in stretch:
            self.need((side.name, line), f"no step accounts for {side.name} line {line + 1}")
        return [line for line in stretch if side.partners[line] is not None]

    def support(self, answer: Any) -> None:
        self.need_settled(self.old, Stretch(0, len(self.old.lines)))
        if self.problem.sum_only:
            self.need(answer, "no step reaches that sum")
            if self.summed[answer] != set(self.old.changed()):
                raise Skipped("that sum leaves out a removed line")
            return
        self.need_settled(self.new, Stretch(0, len(self.new.lines)))
        if changed_lines(answer) != (self.old.changed(), self.new.changed()):
            raise Skipped("the diff changes other lines than the steps do")
        for hunk in answer:
            self.need(hunk.span, f"no step works out {header(hunk.span)}")


def _with_one_miscounted(old: Stretch, new: Stretch, at: Slipping) -> list[tuple[Stretch, Stretch]]:
    pairs = [(wrong, new) for wrong in miscounted(at.rng, old, at.problem.old)]
    return at.rng.shuffled(pairs + [(old, wrong) for wrong in miscounted(at.rng, new, at.problem.new)])


class Keep(Kind):
    """lines that are the same, as in "Keep old lines 1-3 as new lines 2-4" or "old line 5 as new line 6" """

    form = "Keep old {old} as new {new}"

    old: Annotated[Stretch, STRETCH]
    new: Annotated[Stretch, STRETCH]

    def holds_in(self, problem: Versions) -> bool:
        return lines_at(problem.old, self.old) == lines_at(problem.new, self.new)

    def check(self, known: Aligning) -> None:
        require(self.holds_in(known.problem), "those lines are not the same")
        known.settle(dict(zip(self.old, self.new, strict=True)), dict(zip(self.new, self.old, strict=True)))

    def slipped(self, at: Slipping) -> Kind | None:
        slips = [replace(self, old=old, new=new) for old, new in _with_one_miscounted(self.old, self.new, at)]
        return next((slip for slip in slips if not slip.holds_in(at.problem)), None)


class Edit(Kind):
    line: Line
    text: Text

    def check(self, known: Aligning) -> None:
        side = known.old if isinstance(self, Remove) else known.new
        quoted = lines_at(side.lines, Stretch(self.line, self.line + 1))
        require(quoted == [self.text], f"{side.name} line {self.line + 1} reads otherwise")
        changed: Partners = {self.line: None}
        known.settle(changed if side is known.old else {}, changed if side is known.new else {})

    def slipped(self, at: Slipping) -> Kind | None:
        """The right text under a wrong number, or a line nearby that every minimal diff keeps."""
        old, new = at.problem.old, at.problem.new
        lines, other = (old, new) if isinstance(self, Remove) else (new, old)
        near, least = nearby(at.rng, self.line, lines), least_cost(lines, other)
        kept = [line for line in near if least_cost(lines[:line] + lines[line + 1 :], other) > least]
        slips = [replace(self, line=line) for line in near if lines[line] != self.text]
        slips += [replace(self, line=line, text=lines[line]) for line in kept[:1]]
        return next(iter(at.rng.shuffled(slips)), None)


class Remove(Edit):
    """a line that the diff removes"""

    form = "Remove old " + QUOTED_LINE


class Add(Edit):
    """a line that the diff adds"""

    form = "Add new " + QUOTED_LINE


class HunkHeader(Kind):
    """a header of the diff, as in "Hunk @@ -3,3 +4,3 @@", once its lines are all kept, removed or added"""

    rule = "hunk"
    form = "Hunk[[|:]] [[|`]]{span}[[|`]]"

    span: Annotated[Change, Field(HEADER, read=read_header, show=header)]

    def check(self, known: Aligning) -> None:
        span, old, new = self.span, known.old, known.new
        old_kept, new_kept = known.need_settled(old, span.old), known.need_settled(new, span.new)
        fault = "those old lines do not become those new lines"
        require([old.partners[line] for line in old_kept] == new_kept, fault)
        if not new_kept:
            # With no context, a hunk is in its place if as many lines are kept before it in each version.
            old_kept = known.need_settled(old, Stretch(0, span.old_start))
            require(len(old_kept) == len(known.need_settled(new, Stretch(0, span.new_start))), fault)
        known.establish(span)

    def slipped(self, at: Slipping) -> Kind | None:
        for old, new in _with_one_miscounted(self.span.old, self.span.new, at):
            return replace(self, span=Change(old.start, old.stop, new.start, new.stop))
        return None


class Sum(Kind):
    """an earlier sum, or 0 at first, plus the old number of one more removed line"""

    form = "Sum[[:|]] {before} + {line} = {total}"

    before: Integer
    line: Line
    total: Integer

    def check(self, known: Aligning) -> None:
        number = self.line + 1
        require(self.total == self.before + number, f"that makes {self.before + number}")
        kept = known.need_settled(known.old, Stretch(self.line, number))
        require(not kept, f"old line {number} is kept")
        if self.before:
            known.need(self.before, f"no step reaches a sum of {self.before}")
        require(self.line not in known.summed[self.before], f"that sum already has line {number}")
        known.establish(self.total)
        known.summed[self.total] = known.summed[self.before] | {self.line}

    def slipped(self, at: Slipping) -> Kind:
        return replace(self, total=number_off(self.total, at))


def derive_sum(problem: Versions, changes: Sequence[Change]) -> tuple[list[Kind], int]:
    """The steps, and the sum of the removed lines' numbers."""
    old = problem.old
    steps: list[Kind] = []
    earlier: tuple[int, ...] = ()
    i = j = total = 0
    for change in closed(changes, old, problem.new):
        if i < change.old_start:
            steps.append(Keep(Stretch(i, change.old_start), Stretch(j, change.new_start)))
        i, j = change.old_start, change.new_end
        while i < change.old_end:
            removal = len(steps)
            steps += Remove(i, old[i]), Sum(total, i, total + i + 1, cites=(*earlier, removal))
            i, total, earlier = i + 1, total + i + 1, (removal + 1,)
    return steps, total


def derive(problem: Versions, changes: Sequence[Change], spans: Sequence[Change]) -> list[Kind]:
    old, new = problem.old, problem.new
    steps: list[Kind] = []
    # The step that settles each line.
    old_steps: list[int] = []
    new_steps: list[int] = []
    i = j = 0
    for change in closed(changes, old, new):
        if i < change.old_start:
            kept = [len(steps)] * (change.old_start - i)
            old_steps += kept
            new_steps += kept
            steps.append(Keep(Stretch(i, change.old_start), Stretch(j, change.new_start)))
            i, j = change.old_start, change.new_start
        while i < change.old_end:
            old_steps.append(len(steps))
            steps.append(Remove(i, old[i]))
            i += 1
        while j < change.new_end:
            new_steps.append(len(steps))
            steps.append(Add(j, new[j]))
            j += 1
    for span in spans:
        # A hunk's steps are consecutive.
        covered = sorted(old_steps[span.old_start : span.old_end] + new_steps[span.new_start : span.new_end])
        steps.append(HunkHeader(span, cites=tuple(range(covered[0], covered[-1] + 1))))
    return steps
