"""The steps of `diff_patching`: follow each line through each patch."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.errors import Unreadable
from reasoning_core.core.fields import Integer, Slipping
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.tasks.diffs.alignment import Change, Stretch, closed
from reasoning_core.tasks.diffs.steps import (
    QUOTED_LINE,
    STRETCH,
    TEXT,
    Line,
    Text,
    lines_at,
    miscounted,
    nearby,
)
from reasoning_core.tasks.diffs.unified import apply, changed_lines, read_diff


class Series(Struct, frozen=True, omit_defaults=True):
    name: str
    original: list[str]
    patches: list[str]
    line: int | None = None
    """The original line, from 0, whose last number is asked for. None asks for the whole file."""


class Effect(NamedTuple):
    """What one patch does."""

    old: list[str]
    new: list[str]
    removed: list[int]
    added: list[int]
    moves: dict[int, int]


def effects_of(problem: Series) -> dict[int, Effect]:
    """Patches count from 1."""
    effects, old = {}, problem.original
    for patch, hunks in enumerate(map(read_diff, problem.patches), 1):
        new = apply(old, hunks)[0]
        removed, added = changed_lines(hunks)
        before, after = sorted(set(range(len(old))) - set(removed)), sorted(set(range(len(new))) - set(added))
        effects[patch] = Effect(old, new, removed, added, dict(zip(before, after, strict=False)))
        old = new
    return effects


class Patching(Ledger[Series, Any]):
    """A fact is that a patch "removes" a line, numbered as before it, or "places" one, numbered as after it."""

    def __init__(self, problem: Series) -> None:
        super().__init__(problem)
        self._effects = effects_of(problem)

    def effect(self, patch: int) -> Effect:
        require(patch in self._effects, f"there is no patch {patch}")
        return self._effects[patch]

    def need_placed(self, patch: int, lines: Iterable[int]) -> None:
        """The original's lines, after patch 0, need no step."""
        for line in lines if patch else ():
            self.need((patch, "places", line), f"no step says what line {line + 1} is after patch {patch}")

    def support(self, answer: Any) -> None:
        if self.problem.line is not None:
            self.need_placed(len(self._effects), [int(answer) - 1])
            return
        for patch, effect in self._effects.items():
            for line in effect.removed:
                self.need((patch, "removes", line), f"no step removes line {line + 1} for patch {patch}")
        self.need_placed(len(self._effects), range(len(answer)))


class Keep(Kind):
    """lines that pass through a patch, numbered before and after it, as in "Patch 1 keeps lines 5-7 as lines 4-6".
    Later patches need the ending, or ": `its text`" for one line, and earlier steps must have placed the lines"""

    form = 'Patch {patch} keeps {before} as {after}[[ (original {original})|: `{text}`|: "{text}"|]]'

    patch: Integer
    before: Annotated[Stretch, STRETCH]
    after: Annotated[Stretch, STRETCH]
    original: Annotated[Stretch | None, STRETCH] = None
    text: Annotated[str | None, TEXT] = None

    def check(self, known: Patching) -> None:
        patch, original = self.patch, self.original or self.before
        if patch > 1 and self.original is None and self.text is None:
            raise Unreadable("after patch 1, a step must say which original lines it keeps, or quote its line")
        require(len(self.before) == len(self.after) == len(original), "the ranges differ in length")
        effect = known.effect(patch)
        lines = lines_at(effect.old, self.before)
        moved = [effect.moves.get(line) for line in self.before]
        require(moved == list(self.after), f"patch {patch} does not leave those lines there")
        claimed = lines_at(known.problem.original, original) if self.text is None else [self.text]
        require(lines == claimed, "those lines read otherwise")
        known.need_placed(patch - 1, self.before)
        for line in self.after:
            known.establish((patch, "places", line))

    def slipped(self, at: Slipping) -> Kind | None:
        wrong = miscounted(at.rng, self.after, effects_of(at.problem)[self.patch].new)
        return replace(self, after=at.rng.choice(wrong)) if wrong else None


class Edit(Kind):
    patch: Integer
    line: Line
    text: Text

    def side(self, effect: Effect) -> tuple[list[str], list[int]]:
        """The version in which the line is numbered, and the lines of it that the patch edits."""
        return (effect.old, effect.removed) if isinstance(self, Remove) else (effect.new, effect.added)

    def check(self, known: Patching) -> None:
        lines, edited = self.side(known.effect(self.patch))
        fault = f"patch {self.patch} does not {self.rule} that text at line {self.line + 1}"
        require(self.line in edited and lines[self.line] == self.text, fault)

    def slipped(self, at: Slipping) -> Kind | None:
        """The right text under a wrong number, or a line nearby that the patch leaves alone."""
        lines, edited = self.side(effects_of(at.problem)[self.patch])
        near = nearby(at.rng, self.line, lines)
        slips = [replace(self, line=line) for line in near if lines[line] != self.text]
        slips += [replace(self, line=line, text=lines[line]) for line in near if line not in edited][:1]
        return at.rng.choice(slips) if slips else None


class Remove(Edit):
    """a line, numbered as before the patch"""

    form = "Patch {patch} removes " + QUOTED_LINE

    def check(self, known: Patching) -> None:
        super().check(known)
        known.need_placed(self.patch - 1, [self.line])
        known.establish((self.patch, "removes", self.line))


class Add(Edit):
    """a line, numbered as after the patch"""

    form = "Patch {patch} adds " + QUOTED_LINE

    def check(self, known: Patching) -> None:
        super().check(known)
        known.establish((self.patch, "places", self.line))


class _Run(Struct, gc=False):
    """Lines of a version that one step placed."""

    end: int
    shift: int | None
    """What to add to their numbers to get those in the original. None is for a line that a patch added."""
    placed_by: tuple[int, ...]


def derive(versions: Sequence[list[str]], patches: Sequence[Sequence[Change]]) -> list[Kind]:
    steps: list[Kind] = []
    runs = [_Run(len(versions[0]), 0, ())]
    for patch, changes in enumerate(patches, 1):
        old, new, earlier, runs = versions[patch - 1], versions[patch], iter(runs), []
        run, i, j = next(earlier), 0, 0
        for change in closed(changes, old, new):
            while i < change.old_end:
                if i == run.end:
                    run = next(earlier)
                if i < change.old_start:
                    end, shift = run.end if run.end < change.old_start else change.old_start, run.shift
                    before, after = Stretch(i, end), Stretch(j, j + end - i)
                    if shift is None:
                        runs.append(_Run(after.stop, None, (len(steps),)))
                        steps.append(Keep(patch, before, after, None, old[i], cites=run.placed_by))
                    else:
                        runs.append(_Run(after.stop, shift + i - j, (len(steps),)))
                        original = Stretch(i + shift, end + shift) if patch > 1 else None
                        steps.append(Keep(patch, before, after, original, cites=run.placed_by))
                    i, j = end, after.stop
                else:
                    steps.append(Remove(patch, i, old[i], cites=run.placed_by))
                    i += 1
            while j < change.new_end:
                runs.append(_Run(j + 1, None, (len(steps),)))
                steps.append(Add(patch, j, new[j]))
                j += 1
    return steps
