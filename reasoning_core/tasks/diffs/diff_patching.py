"""Apply a series of unified diffs to a file."""

from functools import partial

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.diffs.alignment import Change
from reasoning_core.tasks.diffs.history import first_version, next_version
from reasoning_core.tasks.diffs.patching_steps import Add, Keep, Patching, Remove, Series, derive
from reasoning_core.tasks.diffs.texts import GENRES, Style, genres_of
from reasoning_core.tasks.diffs.unified import numbered, read_diff, similarity, write_diff

PHRASES = read_phrases(__file__)


def copies(problem: Series) -> dict[str, list[str]]:
    """Answers that are copied from the prompt, with no hunk put in its place."""
    patches = [read_diff(patch) for patch in problem.patches]
    added = [line[1:] for hunks in patches for hunk in hunks for line in hunk.body if line[0] == "+"]
    return {
        "the unchanged file": problem.original,
        "the added lines at the end": problem.original + added,
        "the new side of the last patch": [line for hunk in patches[-1] for line in hunk.side("-")],
    }


class PatchedFile(AnswerType[list[str]]):
    verbatim = True

    def read(self, problem: Series, text: str) -> list[str]:
        return text.strip("\n").split("\n")

    def judge(self, problem: Series, answer: list[str], reference: list[str]) -> Judgement:
        if answer == reference:
            return Judgement(True)
        blind = max(similarity(copy, reference) for copy in copies(problem).values())
        return Judgement(False, similarity(answer, reference), blind)


class DiffPatching(Task[Series, list[str], Kind]):
    spec = Spec(
        name="diff_patching",
        version=1,
        golden="57498a56967fc5f1",
        summary="Apply one or more unified diffs, in turn, to a file of prose, code or configuration.",
        level_changes="The length of the file, the number of patches and the edits in each.",
        grading="The resulting file, exactly. Partial credit is character similarity to it, above that of the "
        "unchanged file and of other answers that only copy from the prompt.",
        trace_shows="For each patch, the lines that it removes, adds and keeps, with their new numbers and where they "
        "came from. The last patch's steps give every line of the result.",
        auditor="reasoning_core.audit.diffs:diff_patching",
        audited_by="git apply",
        probes="reasoning_core.probes.diffs:DIFF_PATCHING",
        variants=GENRES,
        max_answer=20_000,
    )
    problem_type = Series
    answer_type = PatchedFile()
    trace_rules = Kinds(Patching, Keep, Remove, Add)

    def sample(self, draw: Draw) -> Solved[Series, Kind]:
        name, style, original = first_version(draw, draw.whole(9 + 4 * draw.level) + draw.below(4))
        context = draw.choice((1, 1, 2, 3))
        edits = draw.whole(2 + 0.3 * draw.level)
        versions, series, patches = [original], [], []
        for _ in range(draw.whole(1 + 0.4 * draw.level)):
            old = versions[-1]
            new, changes = draw.retry(partial(_commit, draw, style, old, edits))
            if new in versions:
                raise Reject("a patch undoes the earlier ones")
            patch, spans = write_diff(name, old, new, changes, context)
            versions.append(new)
            series.append(changes)
            patches.append(patch)
        if sum([span.new_end - span.new_start for span in spans]) == len(new):
            raise Reject("the last patch shows the whole result")
        steps = derive(versions, series)
        return Solved(Series(name, original, patches), "\n".join(new), steps, range(len(steps)))

    def split_key(self, problem: Series) -> str:
        return "\n".join(problem.original)

    def word(self, problem: Series, say: Say) -> str:
        return say(
            PHRASES["patching"],
            name=problem.name,
            numbering=say(PHRASES["numbering"]),
            original=numbered(problem.original),
            patches="\n\n".join([f"Patch {number}:\n{patch}" for number, patch in enumerate(problem.patches, 1)]),
            request=say(PHRASES["apply_one" if len(problem.patches) == 1 else "apply_several"]),
            notation=say(PHRASES["notation_to_read"]),
            answer_format=say(PHRASES["file_format"]),
        )

    def variants_of(self, problem: Series) -> list[str]:
        return genres_of(problem.name)


def _commit(draw: Draw, style: Style, old: list[str], edits: int) -> tuple[list[str], list[Change]]:
    new, changes = next_version(draw, style, old, edits)
    if len(changes) < 2:
        raise Reject("the edits run together")
    return new, changes


TASK = DiffPatching()
