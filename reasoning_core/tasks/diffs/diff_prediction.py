"""Write a minimal unified diff between two versions of a file, or name the lines that one removes."""

from operator import ne
from typing import Any

from msgspec.structs import replace

from reasoning_core.core.answer_types import AnswerType, Items, Judgement
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.diffs.alignment import Change, cost, least_cost, minimal_changes
from reasoning_core.tasks.diffs.history import first_version, rearranged, repeats
from reasoning_core.tasks.diffs.prediction_steps import (
    Add,
    Aligning,
    HunkHeader,
    Keep,
    Remove,
    Versions,
    derive,
    derive_removals,
)
from reasoning_core.tasks.diffs.texts import GENRES, genres_of
from reasoning_core.tasks.diffs.unified import Hunk, apply, changed_lines, numbered, read_diff, similarity, write_diff

PHRASES = read_phrases(__file__)
CONTEXT = 1
MOST_WASTE = 4
"""A diff with this many needless changes earns nothing: a greedy alignment comes that close."""
_LINE_NUMBERS = Items(r"\d{1,6}", int, noise=r"\b(?:old )?lines?\b:?")


def lazy_changes(old: list[str], new: list[str]) -> dict[str, list[Change]]:
    """Ways to reach the new version without aligning the files."""
    changes, shared = minimal_changes(old, new), min(len(old), len(new))
    middle = [replace(first, old_end=changes[-1].old_end, new_end=changes[-1].new_end) for first in changes[:1]]
    unequal = [Change(at, at + 1, at, at + 1) for at in range(shared) if old[at] != new[at]]
    rest = [] if len(old) == len(new) else [Change(shared, len(old), shared, len(new))]
    return {
        "rewrite everything": [Change(0, len(old), 0, len(new))],
        "rewrite all between the first and last difference": middle,
        "compare lines of the same number": unequal + rest,
    }


class MinimalDiff(AnswerType[list[Hunk]]):
    verbatim = True

    def read(self, problem: Versions, text: str) -> list[Hunk]:
        return read_diff(text)

    def judge(self, problem: Versions, answer: list[Hunk], reference: list[Hunk]) -> Judgement:
        old, new = problem.old, problem.new
        patched, clean = apply(old, answer)
        changed, least = (sum(map(len, changed_lines(hunks))) for hunks in (answer, reference))
        if clean and patched == new and changed <= least:
            return Judgement(True)
        # Rewriting everything also gives the new version, so credit falls to 0 by the waste of the best lazy diff.
        lazy_waste = min(map(cost, lazy_changes(old, new).values())) - least
        waste = changed - least_cost(old, patched)
        thrift = max(0.0, 1 - waste / max(1, min(lazy_waste, MOST_WASTE)))
        blind = similarity(old, new)
        return Judgement(False, blind + thrift * (similarity(patched, new) - blind), blind)


class RemovedLines(AnswerType[frozenset[int]]):
    """The numbers, from 1, of the old lines that some minimal diff removes."""

    def read(self, problem: Versions, text: str) -> frozenset[int]:
        return frozenset(_LINE_NUMBERS.read(text))

    def judge(self, problem: Versions, answer: frozenset[int], reference: frozenset[int]) -> Judgement:
        kept, unmatched = [line for at, line in enumerate(problem.old, 1) if at not in answer], iter(problem.new)
        fewest = len(answer) == len(reference) == len(problem.old) - len(kept)
        return Judgement(fewest and all(line in unmatched for line in kept))


class DiffPrediction(Task[Versions, Any, Kind]):
    spec = Spec(
        name="diff_prediction",
        version=2,
        golden="20fe7e5ec1ea6534",
        summary="Write a minimal unified diff between two versions of a file of prose, code or configuration, "
        "or name the lines that one removes.",
        level_changes="The length of the file and the number of blocks that move between its versions.",
        grading="Any diff is correct that applies with exact headers, gives the new version and changes no more "
        "lines than needed. Partial credit is the character similarity of the patched file to the new version, above "
        "that of the old version, and less for each needless change. A list of removed lines is correct if some "
        "minimal diff removes just those, and has no partial credit.",
        trace_shows="Which lines are kept, removed and added, and each hunk's header. The steps witness the diff but "
        "do not argue that it is minimal; the checker refuses any step that no minimal diff takes.",
        auditor="reasoning_core.audit.diffs:diff_prediction",
        audited_by="git apply, and a separate longest common subsequence",
        probes="reasoning_core.probes.diffs:DIFF_PREDICTION",
        variants=("diff", "removals", *GENRES),
        max_answer=20_000,
    )
    problem_type = Versions
    answer_type = MinimalDiff()
    _removed_lines = RemovedLines()
    trace_rules = Kinds(Aligning, Keep, Remove, Add, HunkHeader)

    def sample(self, draw: Draw) -> Solved[Versions, Kind]:
        name, style, old = first_version(draw, draw.whole(8 + 8 * draw.level) + draw.below(4))
        moves = draw.whole(2 + 3.4 * draw.level)

        def edited() -> tuple[list[str], list[Change]]:
            new = rearranged(draw, style, old, moves)
            changes = minimal_changes(old, new)
            if len(changes) < 2 or (least := cost(changes)) < moves + 2:
                raise Reject("the moves undo each other")
            if least == 2 * sum(map(ne, old, new)) + abs(len(old) - len(new)):
                raise Reject("comparing lines of the same number is enough")
            return new, changes

        new, changes = draw.retry(edited)
        problem = Versions(name, old, new, draw.pick("diff", "removals") == "removals")
        if problem.removals_only:
            steps = derive_removals(problem, changes)
            answer = ", ".join([str(step.line + 1) for step in steps if type(step) is Remove])
        else:
            answer, spans = write_diff(name, old, new, changes, CONTEXT)
            steps = derive(problem, changes, spans)
        return Solved(problem, answer, steps, range(len(steps)))

    def split_key(self, problem: Versions) -> str:
        return repeats(problem.old)

    def word(self, problem: Versions, say: Say) -> str:
        if problem.removals_only:
            request = say(PHRASES["list_removals"])
        else:
            request = say(PHRASES["write_diff"], notation=say(PHRASES["notation_to_write"]))
        return say(
            PHRASES["prediction"],
            name=problem.name,
            numbering=say(PHRASES["numbering"]),
            old=numbered(problem.old),
            new=numbered(problem.new),
            request=request,
        )

    def answer_type_of(self, problem: Versions) -> AnswerType[Any]:
        return self._removed_lines if problem.removals_only else self.answer_type

    def variants_of(self, problem: Versions) -> list[str]:
        return ["removals" if problem.removals_only else "diff", *genres_of(problem.name)]


TASK = DiffPrediction()
