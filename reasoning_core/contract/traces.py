"""Traces are sound, and the checker tells sound steps from faulty ones."""

import re
from collections.abc import Iterator, Sequence
from statistics import fmean

from msgspec.structs import replace

from reasoning_core.claims.reader import ClaimReader
from reasoning_core.contract.classifiers import surface_guesses
from reasoning_core.contract.trial import Case, Finding, Trial, none_of
from reasoning_core.core.grader import Grader
from reasoning_core.core.rng import Rng
from reasoning_core.core.slips import slips
from reasoning_core.core.steps import needed
from reasoning_core.core.task import AnyTask
from reasoning_core.core.trace_check import TraceReport, check_reply
from reasoning_core.core.trace_text import print_trace

SLIPS_FOUND = 0.99
# A checker may know a shorter route than the solver took.
GAPS_FOUND = 0.9
# A line with a number or a name changed may be true by luck, and still do.
EDITS_FOUND = 0.9
SLIP_GUESSED = 0.6
SLIP_LENGTH_BIAS = 0.25
MARKUP = ("**{}**", "`{}`", "- {}", "${}$", "* **{}**")

_WORD = re.compile(r"\d+|[A-Za-z]\w*")


def report_on(task: AnyTask, case: Case, text: str) -> TraceReport:
    grader = Grader(task, case.solved.problem, case.row["answer"])
    return check_reply(grader, text, ClaimReader(grader.facts, text))


def fault_in(case: Case, report: TraceReport) -> str:
    worst = next((step for step in report.steps if step.verdict in ("invalid", "unchecked")), None)
    return f"{case.row['id']}: {worst.text!r} is {worst.verdict}: {worst.reason}" if worst else case.row["id"]


def _reordered(task: AnyTask, case: Case, rng: Rng) -> str:
    """The trace in a random order that puts each step after those it cites."""
    steps = case.solved.steps
    waiting, places = rng.shuffled(range(len(steps))), dict[int, int]()
    while waiting:
        ready = next(old for old in waiting if all(isinstance(c, str) or c in places for c in steps[old].cites))
        waiting.remove(ready)
        places[ready] = len(places)
    moved = [
        replace(steps[old], cites=tuple(cite if isinstance(cite, str) else places[cite] for cite in steps[old].cites))
        for old in places
    ]
    return print_trace(task.trace_rules, case.solved.problem, moved, case.row["answer"])


def _needed_position(case: Case, rng: Rng) -> int:
    steps, rests_on = case.solved.steps, case.solved.rests_on
    return rng.choice(
        sorted(needed([step.cites for step in steps], [len(steps) - 1] if rests_on is None else rests_on))
    )


def _with_gap(case: Case, rng: Rng) -> str:
    lines = case.row["trace"].split("\n")
    del lines[_needed_position(case, rng)]
    return "\n".join(lines)


def _blindly_edited(line: str, others: Sequence[str], rng: Rng) -> str | None:
    """`line` with a number off by one, or a word exchanged for one of the same form that another line has."""
    words = list(_WORD.finditer(line))
    for word in rng.shuffled(words):
        if word[0].isdigit():
            rivals = [str(int(word[0]) + 1)]
        else:
            # A word that is in every such line is part of the notation.
            alike = [found for found in map(_WORD.findall, others) if len(found) == len(words)]
            others_there = sorted({found[words.index(word)] for found in alike})
            # "a" for "an", or "case" for "cases", changes no meaning.
            rivals = [other for other in others_there if not (other.startswith(word[0]) or word[0].startswith(other))]
        if rivals:
            return line[: word.start()] + rng.choice(rivals) + line[word.end() :]
    return None


def _check_blind_edits(trial: Trial, cases: Sequence[Case]) -> Iterator[Finding]:
    """Slips that the suite plants itself, since a task's own are those that its author thought of."""
    missed, count, rules = [], 0, trial.task.trace_rules
    for case in cases:
        rng, steps = Rng(case.row["id"]), case.solved.steps
        position, bodies = _needed_position(case, rng), rules.lines(case.solved.problem, steps)
        others = [body for body, step in zip(bodies, steps, strict=True) if step.rule == steps[position].rule]
        if edited := _blindly_edited(bodies[position], others, rng):
            lines = case.row["trace"].split("\n")
            lines[position] = lines[position].replace(bodies[position], edited, 1)
            count += 1
            if report_on(trial.task, case, "\n".join(lines)).sound:
                missed.append(f"{case.row['id']}: {edited!r} for {bodies[position]!r}")
    yield _share(trial, missed, max(count, 1), EDITS_FOUND, "a number or a name that the suite changes is noticed")


def check_markup(trial: Trial, cases: Sequence[Case]) -> Iterator[Finding]:
    faults = []
    for place, case in enumerate(cases):
        marked = "\n".join(map(MARKUP[place % len(MARKUP)].format, case.row["trace"].split("\n")))
        if not (report := report_on(trial.task, case, marked)).sound:
            faults.append(fault_in(case, report))
    yield none_of(faults, "bold, backticks, bullets and dollars around the lines change nothing")


def _share(trial: Trial, faults: list[str], count: int, least: float, claim: str) -> Finding:
    share = 1 - len(faults) / count
    passed = share >= least - trial.size.allowance(least, count)
    return Finding(passed, f"{claim}: {share:.1%} of {count}" + (f"; missed {faults[0][:600]}" if faults else ""))


def _check_sound(trial: Trial, cases: Sequence[Case]) -> Iterator[Finding]:
    task = trial.task
    unsound, lone, reordered, gaps = [], [], [], []
    for case in cases:
        row, rng = case.row, Rng(case.row["id"])
        lines = row["trace"].split("\n")
        whole_reply = f"<think>\n{row['trace']}\n</think>\n<answer>{row['answer']}</answer>".replace("\n", "\r\n")
        report = report_on(task, case, whole_reply if rng.chance(0.3) else row["trace"])
        if not report.sound or len(lines) != len(case.solved.steps) + 1:
            unsound.append(fault_in(case, report))
        elif not {step.reason for step in report.steps} <= {"answer", *task.trace_rules.kinds}:
            unsound.append(f"{row['id']} uses a kind of step that the task does not list")
        if report_on(task, case, lines[-1]).sound:
            lone.append(row["id"])
        if not (report := report_on(task, case, _reordered(task, case, rng))).sound:
            reordered.append(fault_in(case, report))
        if report_on(task, case, _with_gap(case, rng)).sound:
            gaps.append(row["id"])
    yield none_of(unsound, f"{len(cases)} traces are sound, one step a line")
    yield none_of(lone, "the last line alone is not sound")
    yield none_of(reordered, "any order that respects the citations is sound")
    yield _share(trial, gaps, len(cases), GAPS_FOUND, "a dropped step is noticed")


def check_slips(trial: Trial, cases: Sequence[Case]) -> Iterator[Finding]:
    missed, pairs = [], []
    for case in cases:
        lines = case.row["trace"].split("\n")
        position, slip = next(slips(trial.task, case.solved, Rng(case.row["id"])), (None, ""))
        if position is None:
            yield Finding(False, f"{case.row['id']} has no step with a slip")
            return
        pairs.append((lines[position], slip))
        report = report_on(trial.task, case, "\n".join([*lines[:position], slip, *lines[position + 1 :]]))
        if report.first_error != position:
            missed.append(f"{case.row['id']}: {slip!r} for {lines[position]!r}")
    yield _share(trial, missed, len(cases), SLIPS_FOUND, "planted slips are found at their line")
    bias = fmean((len(slip) > len(line)) - (len(slip) < len(line)) for line, slip in pairs)
    limit = SLIP_LENGTH_BIAS + 2 * trial.size.allowance(0.5, len(pairs))
    yield Finding(abs(bias) <= limit, f"slips are longer {bias:+.0%} more often than shorter")
    learnt, held_out = ([line for pair in half for line in pair] for half in (pairs[::2], pairs[1::2]))
    truth = ["step", "slip"] * len(pairs)
    for name, guesses in surface_guesses(learnt, truth[: len(learnt)], held_out).items():
        accuracy = fmean(guess == label for guess, label in zip(guesses, truth, strict=False))
        passed = accuracy <= SLIP_GUESSED + trial.size.allowance(0.5, len(held_out))
        yield Finding(passed, f"the {name} tells slips from steps in {accuracy:.0%} of lines")


def check_traces(trial: Trial) -> Iterator[Finding]:
    if not trial.task.trace_rules.kinds:
        yield Finding(trial.rows(0, 1)[0]["trace"] is None, "the task has no trace")
        return
    cases = [case for level in trial.size.levels for case in trial.cases(level, trial.size.traces)]
    cases += trial.of_each_variant(trial.size.traces // 6)
    yield from _check_sound(trial, cases)
    yield from check_markup(trial, cases)
    yield from _check_blind_edits(trial, cases)
    yield from check_slips(trial, cases)
