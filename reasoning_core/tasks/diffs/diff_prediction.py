"""Write a minimal unified diff between two versions of a file, or sum the line numbers that one removes."""

from operator import ne
from typing import Any

from msgspec.structs import replace

from reasoning_core.core.answer_types import AnswerType, Judgement, Number
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.diffs.alignment import Change, cost, earliest_changes, least_cost, minimal_changes
from reasoning_core.tasks.diffs.facts import VersionFacts
from reasoning_core.tasks.diffs.history import first_version, rearranged, repeats
from reasoning_core.tasks.diffs.prediction_search import Ends, NoGain, search
from reasoning_core.tasks.diffs.prediction_steps import (
    Add,
    Aligning,
    HunkHeader,
    Keep,
    Remove,
    Sum,
    Versions,
    derive,
    derive_sum,
)
from reasoning_core.tasks.diffs.texts import GENRES, genres_of
from reasoning_core.tasks.diffs.unified import Hunk, apply, changed_lines, numbered, read_diff, similarity, write_diff

PHRASES = read_phrases(__file__)
CONTEXT = 1
MOST_WASTE = 4
"""A diff with this many needless changes earns nothing: a greedy alignment comes that close."""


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


class DiffPrediction(Task[Versions, Any, Kind]):
    spec = Spec(
        name="diff_prediction",
        version=2,
        golden="e19f89df9b79c16a",
        summary="Write a minimal unified diff between two versions of a file of prose, code or configuration, "
        "or sum the numbers of the lines that one removes.",
        level_changes="The length of the file and the number of blocks that move between its versions.",
        grading="Any diff is correct that applies with exact headers, gives the new version and changes no more "
        "lines than needed. Partial credit is the character similarity of the patched file to the new version, above "
        "that of the old version, and less for each needless change. A sum must be exact.",
        trace_shows="Which lines are kept, removed and added, and each hunk's header or the running sum. The steps "
        "witness the answer but do not argue that the diff is minimal or the sum least; the checker refuses any step "
        "that no minimal diff takes.",
        auditor="reasoning_core.audit.diffs:diff_prediction",
        audited_by="git apply, and a separate table of edit costs",
        probes="reasoning_core.probes.diffs:DIFF_PREDICTION",
        variants=("diff", "removed_sum", *GENRES),
        max_answer=20_000,
    )
    problem_type = Versions
    answer_type = MinimalDiff()
    _sum = Number()
    trace_rules = Kinds(Aligning, Keep, Remove, Add, HunkHeader, Sum, Ends, NoGain)

    def sample(self, draw: Draw) -> Solved[Versions, Kind]:
        name, style, old = first_version(draw, draw.whole(8 + 8 * draw.level) + draw.below(4))
        moves = draw.whole(2 + 3.4 * draw.level)
        sum_only = draw.pick("diff", "removed_sum") == "removed_sum"

        def edited() -> tuple[list[str], list[Change]]:
            new = rearranged(draw, style, old, moves)
            changes = earliest_changes(old, new) if sum_only else minimal_changes(old, new)
            if len(changes) < 2 or (least := cost(changes)) < moves + 2:
                raise Reject("the moves undo each other")
            if least == 2 * sum(map(ne, old, new)) + abs(len(old) - len(new)):
                raise Reject("comparing lines of the same number is enough")
            return new, changes

        new, changes = draw.retry(edited)
        problem = Versions(name, old, new, sum_only)
        if sum_only:
            steps, total = derive_sum(problem, changes)
            answer = str(total)
        else:
            answer, spans = write_diff(name, old, new, changes, CONTEXT)
            steps = derive(problem, changes, spans)
        return Solved(problem, answer, steps, range(len(steps)))

    def search(self, problem: Versions) -> Search:
        return search(problem, CONTEXT)

    def facts(self, problem: Versions) -> Facts:
        return VersionFacts(problem.old, problem.new)

    def split_key(self, problem: Versions) -> str:
        return repeats(problem.old)

    def word(self, problem: Versions, say: Say) -> str:
        if problem.sum_only:
            request = say(PHRASES["sum_removals"])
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
        return self._sum if problem.sum_only else self.answer_type

    def variants_of(self, problem: Versions) -> list[str]:
        return ["removed_sum" if problem.sum_only else "diff", *genres_of(problem.name)]


TASK = DiffPrediction()
