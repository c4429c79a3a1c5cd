"""Apply a series of unified diffs to a file."""

import re
from fractions import Fraction
from typing import Any

from msgspec import Struct

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.answers import read_number, unwrap
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.diffs.alignment import Change, least_cost
from reasoning_core.tasks.diffs.history import first_version, repeats
from reasoning_core.tasks.diffs.patches import MOST_ADDED, plan_course, plan_series, with_changes
from reasoning_core.tasks.diffs.patching_facts import SeriesFacts
from reasoning_core.tasks.diffs.patching_steps import Add, Keep, Patching, Remove, Series, derive
from reasoning_core.tasks.diffs.position_steps import AddedAbove, Move, RemovedAbove, follow
from reasoning_core.tasks.diffs.texts import GENRES, Style, genres_of, new_lines
from reasoning_core.tasks.diffs.unified import numbered, read_diff, similarity, write_diff

PHRASES = read_phrases(__file__)
MOST_WRONG = 8
"""A file with this many missing or extra lines earns nothing: leaving out a whole patch comes that close."""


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
        accuracy = max(0.0, 1 - least_cost(answer, reference) / MOST_WRONG)
        return Judgement(False, blind + accuracy * (similarity(answer, reference) - blind), blind)


class LineNumber(AnswerType[Fraction]):
    def read(self, problem: Series, text: str) -> Fraction:
        return read_number(re.sub(r"(?i)^line ", "", unwrap(text)))


class History(Struct, frozen=True):
    versions: list[list[str]]
    patches: list[str]
    last_spans: list[Change]


def _history(draw: Draw, name: str, style: Style, old: list[str], series: list[list[Change]], context: int) -> History:
    stock = new_lines(draw, style, MOST_ADDED + len(series))
    versions, patches = [old], []
    for changes in series:
        new = with_changes(draw, old, changes, stock)
        patch, spans = write_diff(name, old, new, changes, context)
        versions.append(old := new)
        patches.append(patch)
    return History(versions, patches, spans)


def _ask_file(draw: Draw) -> Solved[Series, Kind]:
    name, style, original = first_version(draw, draw.whole(16 + 2.4 * draw.level) + draw.below(3))
    series = plan_series(draw, len(original), draw.whole(1 + 0.4 * draw.level))
    history = _history(draw, name, style, original, series, context=draw.choice((1, 1, 1, 2)))
    final = history.versions[-1]
    if not final[-1]:
        raise Reject("the file ends with a blank line")
    if sum([span.new_end - span.new_start for span in history.last_spans]) == len(final):
        raise Reject("the last patch shows the whole result")
    steps = derive(history.versions, series)
    return Solved(Series(name, original, history.patches), "\n".join(final), steps, range(len(steps)))


def _ask_position(draw: Draw) -> Solved[Series, Kind]:
    name, style, original = first_version(draw, draw.whole(30 + 0.4 * draw.level) + draw.below(3))
    # One patch would give too few different shifts.
    count = draw.whole(2 + 0.4 * draw.level)
    series, line, place = plan_course(draw, len(original), count)
    patches = _history(draw, name, style, original, series, context=1).patches
    return Solved(Series(name, original, patches, line), str(place + 1), follow(line, series))


class DiffPatching(Task[Series, Any, Kind]):
    spec = Spec(
        name="diff_patching",
        version=2,
        golden="7d7f2161be6b0609",
        summary="Apply unified diffs, in turn, to a file of prose, code or configuration, and give the resulting "
        "file or the last number of one line.",
        level_changes="The length of the file and the number of patches.",
        grading="The resulting file or the line's number, exactly. A file's partial credit is character similarity to "
        "the right one, above that of the unchanged file and of other answers that only copy from the prompt, and "
        "less for each missing or extra line.",
        trace_shows="For each patch, the lines that it removes, adds and keeps, with their new numbers and where they "
        "came from. For one line's number, how many lines each patch removes and adds above it, and where that "
        "puts it.",
        auditor="reasoning_core.audit.diffs:diff_patching",
        audited_by="git apply",
        probes="reasoning_core.probes.diffs:DIFF_PATCHING",
        variants=("file", "position", *GENRES),
        labels=("file", "position"),
        max_answer=20_000,
    )
    problem_type = Series
    answer_type = PatchedFile()
    _line_number = LineNumber()
    trace_rules = Kinds(Patching, Keep, Remove, Add, RemovedAbove, AddedAbove, Move)

    def sample(self, draw: Draw) -> Solved[Series, Kind]:
        # The kinds differ much in depth, so labels keep their shares even in a short run of rows.
        kind = draw.asked("file", "position") or draw.label
        return _ask_file(draw) if kind == "file" else _ask_position(draw)

    def facts(self, problem: Series) -> Facts:
        return SeriesFacts(problem)

    def split_key(self, problem: Series) -> str:
        return repeats(problem.original)

    def word(self, problem: Series, say: Say) -> str:
        line, patches = problem.line, problem.patches
        return say(
            PHRASES["patching"],
            name=problem.name,
            numbering=say(PHRASES["numbering"]),
            original=numbered(problem.original),
            patches="\n\n".join([f"Patch {number}:\n{patch}" for number, patch in enumerate(patches, 1)]),
            request=say(PHRASES["apply_one" if len(patches) == 1 else "apply_several"]),
            notation=say(PHRASES["notation_to_read"]),
            question=say(PHRASES["give_file"]) if line is None else say(PHRASES["give_position"], line=line + 1),
        )

    def answer_type_of(self, problem: Series) -> AnswerType[Any]:
        return self.answer_type if problem.line is None else self._line_number

    def variants_of(self, problem: Series) -> list[str]:
        return ["file" if problem.line is None else "position", *genres_of(problem.name)]


TASK = DiffPatching()
