"""Probes of the diff tasks: answers that are made without fully aligning the versions or placing the hunks."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from functools import partial

from msgspec.structs import replace

from reasoning_core.core.probes import Boosting, Probe, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.diffs.alignment import Change, cost, minimal_changes
from reasoning_core.tasks.diffs.diff_patching import copies
from reasoning_core.tasks.diffs.diff_prediction import CONTEXT, lazy_changes
from reasoning_core.tasks.diffs.history import repeats
from reasoning_core.tasks.diffs.patching_steps import Series
from reasoning_core.tasks.diffs.prediction_steps import Versions
from reasoning_core.tasks.diffs.unified import Hunk, apply, changed_lines, read_diff, write_diff

Aligner = Callable[[list[str], list[str]], list[Change]]
Pairs = list[tuple[int, int]]
"""The old and new places of the lines that are kept."""

WINDOW = 6
_ROTATED = str.maketrans("abcdefghijklmnopqrstuvwxyz0123456789", "nopqrstuvwxyzabcdefghijklm5678901234")


def _least_sum(old: list[str], changes: list[Change]) -> int:
    """The sum of the removed lines' numbers, once each kept line has slid as far down as it can."""
    removed = {line for change in changes for line in change.old}
    kept, total = [line for at, line in enumerate(old) if at not in removed], 0
    for at in reversed(range(len(old))):
        if kept and kept[-1] == old[at]:
            kept.pop()
        else:
            total += at + 1
    return total


def _answer_by(align: Aligner) -> Callable[[Versions], str]:
    def answer(file: Versions) -> str:
        changes = align(file.old, file.new)
        if file.sum_only:
            return str(_least_sum(file.old, changes))
        return write_diff(file.name, file.old, file.new, changes, CONTEXT)[0]

    return answer


def _changes_between(kept: Pairs, old: list[str], new: list[str]) -> list[Change]:
    changes, i, j = [], 0, 0
    for old_place, new_place in [*kept, (len(old), len(new))]:
        if (i, j) != (old_place, new_place):
            changes.append(Change(i, old_place, j, new_place))
        i, j = old_place + 1, new_place + 1
    return changes


def _lazy(how: str, old: list[str], new: list[str]) -> list[Change]:
    return lazy_changes(old, new)[how]


def _first_match(old: list[str], new: list[str]) -> list[Change]:
    """Keep each old line as the next equal new line within a window. A blank line must be the very next."""
    kept, j = [], 0
    for i, line in enumerate(old):
        if line in new[j : j + (WINDOW if line.strip() else 1)]:
            j = new.index(line, j) + 1
            kept.append((i, j - 1))
    return _changes_between(kept, old, new)


def _nearest_match(run: int, old: list[str], new: list[str]) -> list[Change]:
    """At a difference, skip as few lines as it takes for `run` lines to agree."""
    kept, i, j = [], 0, 0
    while i < len(old) and j < len(new):
        if old[i] != new[j]:
            skips = ((i + skip, j + total - skip) for total in range(1, 3 * WINDOW) for skip in range(total + 1))
            agreeing = ((a, b) for a, b in skips if a < len(old) and old[a : a + run] == new[b : b + run])
            if (found := next(agreeing, None)) is None:
                break
            i, j = found
        kept.append((i, j))
        i, j = i + 1, j + 1
    return _changes_between(kept, old, new)


def _longest_block_first(old: list[str], new: list[str]) -> list[Change]:
    edits = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [Change(*span) for tag, *span in edits if tag != "equal"]


def _by_windows(old: list[str], new: list[str]) -> list[Change]:
    """Align each stretch of old lines exactly, but only with the new lines of the same numbers."""
    size = 2 * WINDOW
    kept: Pairs = []
    for top in range(0, len(old), size):
        before, after = old[top : top + size], new[top : top + size]
        changes = minimal_changes(before, after)
        olds = sorted(set(range(len(before))).difference(*[change.old for change in changes]))
        news = sorted(set(range(len(after))).difference(*[change.new for change in changes]))
        kept += [(top + i, top + j) for i, j in zip(olds, news, strict=True)]
    return _changes_between(kept, old, new)


_GREEDY: dict[str, Aligner] = {
    "the first match in a window": _first_match,
    "the nearest matching line": partial(_nearest_match, 1),
    "the nearest two matching lines": partial(_nearest_match, 2),
    "the longest block first": _longest_block_first,
    "window by window": _by_windows,
}


def _best_greedy(old: list[str], new: list[str]) -> list[Change]:
    return min((align(old, new) for align in _GREEDY.values()), key=cost)


def _backwards(file: Versions) -> str:
    return _answer_by(minimal_changes)(replace(file, old=file.new, new=file.old))


def _surplus_lines(file: Versions) -> str | None:
    surplus = Counter(file.old) - Counter(file.new)
    return str(sum(file.old.index(line) + 1 for line in surplus)) if file.sum_only else None


def _differences(file: Versions) -> list[float]:
    """The lengths, and where lines of the same number differ."""
    unequal = [at for at, (old, new) in enumerate(zip(file.old, file.new, strict=False)) if old != new] or [0]
    return [file.sum_only, len(file.old), len(file.new), unequal[0], unequal[-1], len(unequal), sum(unequal)]


def _renamed(lines: list[str]) -> list[str]:
    return [line.translate(_ROTATED) for line in lines]


def _disguised_versions(file: Versions, rng: Rng) -> Versions:
    return replace(file, name=f"x{file.name}", old=_renamed(file.old), new=_renamed(file.new))


_LAZY = ("rewrite everything", "rewrite all between the first and last difference", "compare lines of the same number")

DIFF_PREDICTION = Probes[Versions](
    fingerprints={
        **{how: _answer_by(partial(_lazy, how)) for how in _LAZY},
        "the diff backwards": _backwards,
        "context only": lambda file: f"@@ -1,1 +1,1 @@\n {file.old[0]}",
        "the new version": lambda file: "\n".join(file.new),
        "lines that the old version has more of": _surplus_lines,
        "lengths and places of differences": Boosting(_differences),
    },
    weak_solvers={
        name: _answer_by(align) for name, align in {**_GREEDY, "the best of the greedy ways": _best_greedy}.items()
    },
    disguised=_disguised_versions,
    structure=lambda file: (len(file.old), repeats(file.old + file.new)),
)


def _shift_at(line: int, hunks: Sequence[Hunk]) -> int:
    """How far a patch moves a line. One that it removes goes with the line above."""
    removed, added = changed_lines(hunks)
    place = line - sum(other < line for other in removed)
    for other in added:
        place += other <= place
    return place - line


def _with_only(choose: Callable[[list[list[Hunk]]], list[list[Hunk]]]) -> Probe[Series]:
    """The right method on some of the hunks."""

    def answer(problem: Series) -> str:
        lines, line = problem.original, problem.line or 0
        for hunks in choose(list(map(read_diff, problem.patches))):
            lines, line = apply(lines, hunks)[0], line + _shift_at(line, hunks)
        return "\n".join(lines) if problem.line is None else str(line + 1)

    return answer


def _guessing_last_shift(share: float) -> Probe[Series]:
    """Follow the line up to the last patch, and take the shift of the gap that is `share` of the way through that."""

    def answer(problem: Series) -> str | None:
        if (line := problem.line) is None:
            return None
        *earlier, last = map(read_diff, problem.patches)
        for hunks in earlier:
            line += _shift_at(line, hunks)
        span = last[round(share * (len(last) - 1))].span
        return str(line + 1 + span.new_end - span.old_end)

    return answer


def _shifted(shift: Callable[[Series, int], int]) -> Probe[Series]:
    return lambda problem: None if problem.line is None else str(problem.line + 1 + shift(problem, problem.line))


def _by_first_number(problem: Series, line: int) -> int:
    return sum(_shift_at(line, read_diff(patch)) for patch in problem.patches)


def _by_header(choose: Callable[[list[Hunk]], Hunk]) -> Probe[Series]:
    """Take each patch's shift from one hunk's header, wherever the line is."""

    def shift(problem: Series, line: int) -> int:
        spans = [choose(read_diff(patch)).span for patch in problem.patches]
        return sum(span.new_start - span.old_start for span in spans)

    return _shifted(shift)


def _farthest(hunks: list[Hunk]) -> Hunk:
    return max(hunks, key=lambda hunk: abs(hunk.span.new_start - hunk.span.old_start))


def _in_proportion(problem: Series, line: int) -> int:
    added, removed, _ = _signs(problem)
    return round((added - removed) * (line + 0.5) / len(problem.original))


def _by_context(problem: Series, line: int) -> int:
    """Find lines of the last patch in the original, and move the line as far as the nearest of them have moved."""
    old, found = problem.original, []
    for hunk in read_diff(problem.patches[-1]):
        before, span = hunk.side("+"), hunk.span
        for at in range(len(old)):
            if old[at : at + len(before)] == before:
                shift = span.new_start - at if at > line else span.new_end - at - len(before)
                found.append((abs(at - line), shift))
    return min(found)[1] if found else 1


def _signs(problem: Series) -> list[int]:
    """Counts of added lines, removed lines and hunks."""
    hunks = [hunk for patch in problem.patches for hunk in read_diff(patch)]
    removed, added = changed_lines(hunks)
    return [len(added), len(removed), len(hunks)]


def _copied(how: str) -> Probe[Series]:
    return lambda problem: "\n".join(copies(problem)[how])


def _disguised_series(problem: Series, rng: Rng) -> Series:
    def renamed(patch: str) -> str:
        return "\n".join(line if line[0] == "@" else line.translate(_ROTATED) for line in patch.split("\n"))

    name, patches = problem.name.translate(_ROTATED), list(map(renamed, problem.patches))
    return replace(problem, name=name, original=_renamed(problem.original), patches=patches)


def _series_structure(problem: Series) -> Hashable:
    edits = [tuple(map(tuple, changed_lines(read_diff(patch)))) for patch in problem.patches]
    return repeats(problem.original), *edits


_COPIES = ("the unchanged file", "the added lines at the end", "the new side of the last patch")

DIFF_PATCHING = Probes[Series](
    fingerprints={
        **{how: _copied(how) for how in _COPIES},
        "the patch": lambda problem: problem.patches[-1],
        "the line stays": _shifted(lambda problem, line: 0),
        "one line down": _shifted(lambda problem, line: 1),
        "one line up": _shifted(lambda problem, line: -1),
        "plus signs less minus signs": _shifted(lambda problem, line: _signs(problem)[0] - _signs(problem)[1]),
        "the line's share of the file's growth": _shifted(_in_proportion),
        "the offset of each patch's last hunk": _by_header(lambda hunks: hunks[-1]),
        "the offset of each patch's middle hunk": _by_header(lambda hunks: hunks[len(hunks) // 2]),
        "the largest offset of each patch": _by_header(_farthest),
        "sizes and counts": Boosting(lambda problem: [problem.line or 0, len(problem.original), *_signs(problem)]),
    },
    weak_solvers={
        "the first patch only": _with_only(lambda patches: patches[:1]),
        "all patches but the last": _with_only(lambda patches: patches[:-1]),
        "all patches but the last, then its middle gap": _guessing_last_shift(0.5),
        "all patches but the last, then a late gap": _guessing_last_shift(0.75),
        "all patches but the last, then its last gap": _guessing_last_shift(1),
        "all patches but the first": _with_only(lambda patches: patches[1:]),
        "the last patch only": _with_only(lambda patches: patches[-1:]),
        "the first hunk of each patch": _with_only(lambda patches: [hunks[:1] for hunks in patches]),
        "the line's first number in every patch": _shifted(_by_first_number),
        "the last patch's context in the original": _shifted(_by_context),
    },
    disguised=_disguised_series,
    structure=_series_structure,
)
