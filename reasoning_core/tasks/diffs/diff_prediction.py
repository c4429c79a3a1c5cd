"""Write a minimal unified diff between two versions of a file."""

from operator import ne

from msgspec.structs import replace

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.diffs.alignment import Change, cost, least_cost, minimal_changes
from reasoning_core.tasks.diffs.history import first_version, next_version
from reasoning_core.tasks.diffs.prediction_steps import Add, Aligning, HunkHeader, Keep, Remove, Versions, derive
from reasoning_core.tasks.diffs.texts import GENRES, genres_of
from reasoning_core.tasks.diffs.unified import Hunk, apply, changed_lines, numbered, read_diff, similarity, write_diff

PHRASES = read_phrases(__file__)
CONTEXT = 1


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
        # Rewriting everything also gives the new version, so credit falls to 0 at the waste of the best lazy diff.
        lazy_waste = min(map(cost, lazy_changes(old, new).values())) - least
        waste = changed - least_cost(old, patched)
        thrift = max(0.0, 1 - waste / max(1, lazy_waste))
        blind = similarity(old, new)
        return Judgement(False, blind + thrift * (similarity(patched, new) - blind), blind)


class DiffPrediction(Task[Versions, list[Hunk], Kind]):
    spec = Spec(
        name="diff_prediction",
        version=1,
        golden="837967f493ad248a",
        summary="Write a minimal unified diff between two versions of a file of prose, code or configuration.",
        level_changes="The length of the file and the number of edits between its versions.",
        grading="Any diff is correct that applies with exact headers, gives the new version and changes no more "
        "lines than needed. Partial credit is the character similarity of the patched file to the new version, above "
        "that of the old version, and less for each needless change.",
        trace_shows="Which lines are kept, removed and added, and each hunk's header. The steps witness the diff but "
        "do not argue that it is minimal; the checker refuses any step that no minimal diff takes.",
        auditor="reasoning_core.audit.diffs:diff_prediction",
        audited_by="git apply, and a separate longest common subsequence",
        probes="reasoning_core.probes.diffs:DIFF_PREDICTION",
        variants=GENRES,
        max_answer=20_000,
    )
    problem_type = Versions
    answer_type = MinimalDiff()
    trace_rules = Kinds(Aligning, Keep, Remove, Add, HunkHeader)

    def sample(self, draw: Draw) -> Solved[Versions, Kind]:
        name, style, old = first_version(draw, draw.whole(7 + 6 * draw.level) + draw.below(4))
        edits = draw.whole(2 + 1.8 * draw.level)

        def edited() -> tuple[list[str], list[Change]]:
            new = next_version(draw, style, old, edits)[0]
            changes = minimal_changes(old, new)
            if len(changes) < max(2, edits // 2):
                raise Reject("the edits run together")
            if cost(changes) == 2 * sum(map(ne, old, new)) + abs(len(old) - len(new)):
                raise Reject("comparing lines of the same number is enough")
            return new, changes

        new, changes = draw.retry(edited)
        problem = Versions(name, old, new)
        diff, spans = write_diff(name, old, new, changes, CONTEXT)
        steps = derive(problem, changes, spans)
        return Solved(problem, diff, steps, range(len(steps)))

    def split_key(self, problem: Versions) -> str:
        return "\n".join(problem.old)

    def word(self, problem: Versions, say: Say) -> str:
        return say(
            PHRASES["prediction"],
            name=problem.name,
            numbering=say(PHRASES["numbering"]),
            old=numbered(problem.old),
            new=numbered(problem.new),
            request=say(PHRASES["write_diff"]),
            notation=say(PHRASES["notation_to_write"]),
        )

    def variants_of(self, problem: Versions) -> list[str]:
        return genres_of(problem.name)


TASK = DiffPrediction()
