"""The steps of `diff_patching` where the question is a line's last number: follow that line through each patch."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec.structs import replace

from reasoning_core.core.fields import Integer, Slipping, number_off
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import require
from reasoning_core.tasks.diffs.alignment import Change
from reasoning_core.tasks.diffs.patching_steps import Patching
from reasoning_core.tasks.diffs.steps import Line


class Following(Kind):
    """A step about a line that a patch keeps, numbered as before the patch."""

    patch: Integer
    line: Line

    def place_after(self, known: Patching) -> int:
        moves = known.effect(self.patch).moves
        require(self.line in moves, f"patch {self.patch} keeps no line {self.line + 1}")
        return moves[self.line]


class Count(Following):
    count: Integer

    verb: ClassVar[str]
    slips: ClassVar = {"count": number_off}

    def check(self, known: Patching) -> None:
        effect, after = known.effect(self.patch), self.place_after(known)
        edited, limit = (effect.removed, self.line) if self.verb == "removes" else (effect.added, after)
        count = sum(line < limit for line in edited)
        require(self.count == count, f"the number of lines that patch {self.patch} {self.verb} above it is {count}")
        known.need_placed(self.patch - 1, [self.line])
        known.establish((self.patch, self.rule, self.line))


class RemovedAbove(Count):
    """how many lines the patch removes above a line that it keeps, which is numbered as before the patch"""

    verb = "removes"
    form = "Lines that patch {patch} removes above line {line}: {count}"


class AddedAbove(Count):
    """how many lines the patch adds above a line that it keeps, which is numbered as before the patch"""

    verb = "adds"
    form = "Lines that patch {patch} adds above line {line}: {count}"


class Move(Following):
    """a line's numbers before and after the patch, once the lines removed and added above it are counted"""

    form = "Patch {patch} moves line {line} to line {after}"

    after: Line

    def check(self, known: Patching) -> None:
        after = self.place_after(known)
        require(self.after == after, f"patch {self.patch} makes it line {after + 1}")
        for count in (RemovedAbove, AddedAbove):
            known.need((self.patch, count.rule, self.line), f"no step counts the lines that it {count.verb} above")
        known.establish((self.patch, "places", after))

    def slipped(self, at: Slipping) -> Kind:
        return replace(self, after=number_off(self.after, at))


def follow(line: int, patches: Sequence[Sequence[Change]]) -> list[Kind]:
    steps: list[Kind] = []
    for patch, changes in enumerate(patches, 1):
        removed = added = 0
        for change in changes:
            if change.old_end <= line:
                removed += change.old_end - change.old_start
                added += change.new_end - change.new_start
        first = len(steps)
        placed = (first - 1,) if first else ()
        steps += (
            RemovedAbove(patch, line, removed, cites=placed),
            AddedAbove(patch, line, added, cites=placed),
            Move(patch, line, line + added - removed, cites=(first, first + 1)),
        )
        line += added - removed
    return steps
