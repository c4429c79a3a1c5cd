"""The one reward behind every RL adapter: a share for the answer, and a share for the work that is shown."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from reasoning_core.claims.prose import sentences
from reasoning_core.claims.reader import LONGEST_LINE, ClaimReader, find_claims, without_lead_in
from reasoning_core.core.completions import reply_text
from reasoning_core.core.errors import InputError
from reasoning_core.core.extraction import last_marked
from reasoning_core.core.grader import Grade
from reasoning_core.core.thinking import CLOSE, OPEN, in_common_form, split_thinking
from reasoning_core.core.trace_check import StepReport, Walk, walk_reply
from reasoning_core.core.trace_styles import run_search
from reasoning_core.core.trace_text import read_line, stated_answer
from reasoning_core.core.withdrawals import standing
from reasoning_core.grading import AnyGrader, grader_of, regenerated

BARE_ANSWER = 0.25
BEST_UNSOUND = 0.9
"""The work of a reply that shows every needed step, but also has a line that is not valid, or a wrong answer."""
FALSE_CLAIM_WEIGHT = 3
"""Work is divided by one more than this for each false line, so that a single one costs more than showing nothing."""

_TERM = re.compile(r"\w+|[^\w\s(),.]")
AnyWalk = Walk[Any, Any, Any]


class LineValue(NamedTuple):
    text: str
    value: int
    """1 for a line that shows a needed step for the first time, -1 for a false one, and 0 for any other."""


@dataclass(frozen=True, slots=True)
class RewardParts:
    total: float
    answer: float
    work: float | None
    """None where `process` is 0, since no step is then checked."""
    lines: list[LineValue]
    grade: Grade


def reward(reply: object, row: Mapping[str, Any], partial: bool = False, process: float = 0.0) -> float:
    """`(1 - process) * answer + process * work`, from 0 to 1. With `partial`, a wrong answer may earn some credit."""
    return reward_parts(reply, row, partial, process).total


def reward_parts(reply: object, row: Mapping[str, Any], partial: bool = False, process: float = 0.0) -> RewardParts:
    """`reward`, with the answer's part, the work's part and a value for each line."""
    grader, text, process = grader_of(row), reply_text(reply), checked_process(process)
    grade = grader.grade(text)
    answer = grade.partial if partial else float(grade.correct)
    if not process:
        return RewardParts(answer, answer, None, [], grade)
    work, lines = _work(grader, row, text, grade)
    return RewardParts(answer + process * (work - answer), answer, work, lines, grade)


def checked_process(process: float) -> float:
    if not isinstance(process, int | float) or not 0 <= process <= 1:
        raise InputError("process is a share from 0 to 1")
    return process


def _work(grader: AnyGrader, row: Mapping[str, Any], reply: str, grade: Grade) -> tuple[float, list[LineValue]]:
    walk = _walked(grader, reply)
    lucky = walk.in_prose if walk.in_prose and _has_undecided_miss(grader, walk) else set()
    is_sound = walk.report().sound and not lucky
    columns = [_text_in(row, name) for name in ("id", "instance", "trace")]
    needed, times_said = ({}, Counter()) if is_sound else _needed_steps(grader, *columns)
    _excuse_solver_steps(grader, walk, needed, times_said)
    used = [place for place, step in enumerate(walk.steps) if not step.idle]
    if used and grade.correct and all(walk.steps[at].verdict == "valid" and at not in lucky for at in used):
        # A whole derivation counts in full, whichever route it takes.
        share, earning = 1.0, {place for place in used if place in walk.stated}
    else:
        earning = _showing(grader, walk, needed) - lucky
        share = len(earning) / len(needed) if needed else 0.0
    lines = [
        LineValue(step.text, -1 if _is_false_claim(step, grade) else int(place in earning))
        for place, step in enumerate(walk.steps)
    ]
    lines += [LineValue(text, -1) for text in _false_elsewhere(grader, reply, walk, grade)]
    false = sum(line.value < 0 for line in lines)
    if is_sound and grade.correct and not false:
        return 1.0, lines
    answered = BARE_ANSWER if grade.reason in ("correct", "wrong") else 0.0
    return (answered + (BEST_UNSOUND - BARE_ANSWER) * share) / (1 + FALSE_CLAIM_WEIGHT * false), lines


def _walked(grader: AnyGrader, reply: str) -> AnyWalk:
    return walk_reply(grader, reply, ClaimReader(grader.facts, reply))


def _text_in(row: Mapping[str, Any], column: str) -> str:
    value = row.get(column)
    return value if isinstance(value, str) else ""


def _is_answer_line(step: StepReport) -> bool:
    return stated_answer(read_line(step.text.strip(), False).body) is not None


def _is_false_claim(step: StepReport, grade: Grade) -> bool:
    """A reply whose answer is wrong has already paid for that in the answer's part."""
    return step.is_false and (grade.correct or not _is_answer_line(step))


def _has_undecided_miss(grader: AnyGrader, walk: AnyWalk) -> bool:
    """Whether a lead-in hides a false step from the reader. Steps in prose may then be mere lucky guesses."""
    bare = Walk(grader)
    for place, text in enumerate(standing([step.text for step in walk.steps])):
        # A correction that cannot be read is reported as withdrawn, though it stands.
        is_undecided = walk.steps[place].verdict in ("unchecked", "withdrawn")
        if text is not None:
            report = bare.add(without_lead_in(text) if is_undecided or place in walk.in_prose else text)
            if is_undecided and report.is_false:
                return True
    return False


def _false_elsewhere(grader: AnyGrader, reply: str, walk: AnyWalk, grade: Grade) -> list[str]:
    """The false claims that `walk` did not judge: around the thinking, after the answer, or in a line it passed by."""
    thinking, visible = split_thinking(reply)
    outside = [visible] if thinking.strip() else []
    before = in_common_form(reply).rpartition(OPEN)[0].replace(OPEN, "\n").replace(CLOSE, "\n")
    if before != visible and not thinking.startswith(before):
        outside.append(before)
    steps = [step for text in outside for step in _walked(grader, text).steps]
    passed_by = [
        step.text
        for step in walk.steps + steps
        if step.verdict == "unchecked" and (len(step.text) > LONGEST_LINE or _is_answer_line(step))
    ]
    remarks = _readable("\n".join([*passed_by, _after_the_answer(visible, grade)]))
    claims = dict.fromkeys(claim.text for claim in find_claims(remarks, grader.facts).claims if not claim.holds)
    return [*(step.text for step in steps if _is_false_claim(step, grade)), *claims]


def _after_the_answer(visible: str, grade: Grade) -> str:
    """The text from the answer's marker on, less the answer itself: a program's output may well be a false equation."""
    marked = last_marked(visible)
    closing = visible[marked.start :] if marked else ""
    if not grade.extracted or grade.reason == "unreadable":
        return closing
    return closing.replace(grade.extracted, "it", 1) if grade.extracted in closing else ""


def _readable(text: str) -> str:
    """`text` with no code fences, and with each line that is too long for the reader cut into its sentences."""
    lines = text.replace("```", "").split("\n")
    return "\n".join(
        "\n".join(sentences(" ".join(line.split()))) if len(line) > LONGEST_LINE else line for line in lines
    )


def _said(grader: AnyGrader, step: Any) -> tuple[str, ...]:
    """The terms of a step in our own spelling, with no citations."""
    return tuple(_TERM.findall(grader.task.trace_rules.print(grader.problem, step)))


Needed = Mapping[tuple[str, ...], frozenset[tuple[str, ...]]]
"""Each step that the solver's answer depends on, with the steps that it rests on directly."""


TimesSaid = Counter[tuple[str, ...]]


def _excuse_solver_steps(grader: AnyGrader, walk: AnyWalk, needed: Needed, times_said: TimesSaid) -> None:
    """The solver's own step is true, even where a gap before it has left the checker in another state.

    A copy beyond those that the solver makes stays false: what holds in one supposed case may fail in another.
    """
    if not any(step.is_false for step in walk.steps):
        return
    said = {place: _said(grader, step) for place, step in walk.stated.items()}
    surplus = Counter(said.values()) - times_said
    for place, step in said.items():
        if walk.steps[place].is_false and step in needed:
            walk.steps[place].skips = surplus[step] <= 0
            surplus[step] -= 1


@lru_cache(maxsize=256)
def _needed_steps(grader: AnyGrader, row_id: str, instance: str, trace: str) -> tuple[Needed, TimesSaid]:
    walk = walk_reply(grader, _solver_trace(row_id, instance) or trace or _searched(grader))
    report = walk.report()
    # A step that only quotes the problem takes no work.
    prompt = grader.task.prompt(grader.problem)
    said = {
        place: _said(grader, step)
        for place, step in walk.stated.items()
        if not report.steps[place].idle and grader.task.trace_rules.print(grader.problem, step) not in prompt
    }
    needed = {said[at]: frozenset(said[used] for used in walk.uses(at) if used in said) for at in reversed(said)}
    return needed, Counter(_said(grader, step) for step in walk.stated.values())


def _solver_trace(row_id: str, instance: str) -> str | None:
    """None for a user's own problem, or a row of an earlier version of its task."""
    with suppress(InputError):
        row = regenerated(row_id)
        return row["trace"] if instance in ("", row["instance"]) else None
    return None


def _searched(grader: AnyGrader) -> str:
    search = grader.task.search(grader.problem)
    return (run_search(grader.task, grader.problem, search)[1] if search else None) or ""


def _showing(grader: AnyGrader, walk: AnyWalk, needed: Needed) -> set[int]:
    """The positions of the lines that first show a needed step: valid ones, and those that follow a true leap."""
    by_terms = {tuple(sorted(step)): step for step in needed}
    valid: dict[tuple[str, ...], int] = {}
    leaps: set[tuple[str, ...]] = set()
    after_leaps: dict[tuple[str, ...], int] = {}
    strays, unproven = 0, walk.after_leaps()
    for place, step in walk.stated.items():
        report, said = walk.steps[place], _said(grader, step)
        # Restating a leap, or building on one of many guesses, is valid but shows nothing by itself.
        is_leap = report.skips or place in unproven
        if report.verdict == "valid" and not is_leap:
            # A valid line may give its operands or items in another order.
            if found := said if said in needed else by_terms.get(tuple(sorted(said))):
                valid.setdefault(found, place)
        elif is_leap and said in needed:
            if not leaps.isdisjoint(needed[said]) and all(step in leaps or step in valid for step in needed[said]):
                after_leaps.setdefault(said, place)
            leaps.add(said)
        else:
            strays += is_leap
    # Each leap that leads nowhere cancels one, so that listing every guess earns nothing.
    unproved = [place for step, place in after_leaps.items() if step not in valid]
    return {*valid.values(), *unproved[strays:]}
