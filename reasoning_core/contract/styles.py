"""Search and retry traces are sound, a search knows nothing that the prompt hides, and no other column changes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.contract.classifiers import surface_guesses
from reasoning_core.contract.traces import check_markup, check_slips, fault_in, report_on
from reasoning_core.contract.trial import Case, Finding, Trial, none_of
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.task import AnyTask, Solved
from reasoning_core.core.trace_styles import SLIPPING_SHARE, run_search, styled_trace

LEAST_SHARES = {0: 0.95, 3: 0.8}
"""The share of each label's rows that have a search trace, by level."""
TRYING_LEVEL = 2
OPENING_ABOVE_CHANCE = 0.05


class Searched(NamedTuple):
    proof: Case
    search: Case | None
    """None where the search is too long."""


def _searched(task: AnyTask, cases: Sequence[Case]) -> list[Searched]:
    """The cases whose search is not simply their proof."""
    found = []
    for case in cases:
        if (search := task.search(case.solved.problem)) is not None:
            solved, trace = run_search(task, case.solved.problem, search)
            found.append(Searched(case, Case(solved, case.row | {"trace": trace}) if solved else None))
    return found


def _label(task: AnyTask, case: Case) -> str:
    return str(case.row["answer"]) if case.row["answer"] in task.spec.choices else "any"


def _check_retries(trial: Trial, cases: Sequence[Case]) -> Iterator[Finding]:
    faults, slips, steps = [], 0, 0
    for case in cases:
        trace = styled_trace(trial.task, case.solved, "retry", case.row["id"])
        report = report_on(trial.task, case, trace or "")
        kept = [step.text for step in report.steps if step.verdict != "withdrawn"]
        if not report.sound or "\n".join(kept) != case.row["trace"]:
            faults.append(fault_in(case, report))
        slips, steps = slips + (len(report.steps) - len(kept)) // 2, steps + len(case.solved.steps)
    yield none_of(faults, f"{len(cases)} retry traces are sound, and are their proofs but for what they withdraw")
    least = 0.75 * SLIPPING_SHARE
    passed = slips / steps >= least - trial.size.allowance(least, steps)
    yield Finding(passed, f"one step in {steps / max(slips, 1):.1f} first slips")


def _with_hidden_parts_of(task: AnyTask, problem: Any, other: Any) -> Any:
    """`problem`, with each field that its prompt does not depend on taken from `other`."""
    prompt = task.prompt(problem)
    for name in problem.__struct_fields__ if isinstance(problem, Struct) and type(other) is type(problem) else ():
        mixed = replace(problem, **{name: getattr(other, name)})
        try:
            problem = mixed if task.prompt(mixed) == prompt else problem
        except Exception:
            # Parts of two problems need not fit together, and then the prompt does depend on this one.
            continue
    return problem


def _check_searches(trial: Trial, searches: Sequence[Case]) -> Iterator[Finding]:
    task, unsound, peeking = trial.task, [], []
    for place, case in enumerate(searches):
        if not (report := report_on(task, case, case.row["trace"])).sound:
            unsound.append(fault_in(case, report))
        blind = _with_hidden_parts_of(task, case.solved.problem, searches[place - 1].solved.problem)
        if blind != case.solved.problem and styled_trace(task, Solved(blind, ""), "search", "") != case.row["trace"]:
            peeking.append(case.row["id"])
    yield none_of(unsound, f"{len(searches)} search traces are sound")
    yield none_of(peeking, "a search reads only what the prompt shows")
    yield from check_markup(trial, searches)
    yield from check_slips(trial, searches)


def _check_shares(trial: Trial, level: float, searched: Sequence[Searched]) -> Iterator[Finding]:
    by_label = defaultdict(list)
    for proof, search in searched:
        by_label[_label(trial.task, proof)].append(search is not None)
    least = LEAST_SHARES.get(int(level), 0) if level == int(level) else 0
    passed = all(fmean(found) >= least - trial.size.allowance(least, len(found)) for found in by_label.values())
    shares = ", ".join(f"{label} {fmean(found):.0%}" for label, found in sorted(by_label.items()))
    lengths = [len(search.row["trace"]) for _, search in searched if search] or [0]
    yield Finding(passed, f"level {level:g}: rows with a search ({shares}), of {fmean(lengths):,.0f} characters")


def works_by_trial(task: AnyTask) -> bool:
    """Elimination, or the filling of a table, never has to go back, and so declares no kind of failed try."""
    return isinstance(task.trace_rules, Kinds) and any(kind.fails for kind in task.trace_rules.classes)


def _check_tries(trial: Trial) -> Iterator[Finding]:
    task, size = trial.task, trial.size
    searches = [search for _, search in _searched(task, trial.cases(TRYING_LEVEL, 2 * size.traces)) if search]
    share = fmean([any(getattr(step, "fails", False) for step in case.solved.steps) for case in searches] or [0])
    passed = share >= 0.5 - size.allowance(0.5, len(searches) or 1)
    yield Finding(passed, f"level {TRYING_LEVEL}: {share:.0%} of searches hold a try that fails", advisory=True)


def _check_openings(trial: Trial) -> Iterator[Finding]:
    task, size = trial.task, trial.size
    if task.spec.choices and size.exhaustive:
        searches = [search for _, search in _searched(task, trial.cases(0, 2 * size.held_out)) if search]
        openings = [case.row["trace"].partition("\n")[0] for case in searches]
        labels, half = [case.row["answer"] for case in searches], len(searches) // 2
        guesses = surface_guesses(openings[:half], labels[:half], openings[half:])
        best = max(fmean(map(str.__eq__, guessed, labels[half:])) for guessed in guesses.values())
        limit = 1 / len(task.spec.choices) + OPENING_ABOVE_CHANCE
        yield Finding(best <= limit, f"a search's first line gives the label in {best:.3f} of rows, of {limit:.3f}")


def check_styles(trial: Trial) -> Iterator[Finding]:
    task, size = trial.task, trial.size
    if not task.trace_rules.kinds:
        yield Finding(True, "the task has no trace")
        return
    samples = {level: trial.cases(level, size.traces) for level in size.levels}
    of_variants = trial.of_each_variant(size.traces // 6)
    yield from _check_retries(trial, [case for cases in samples.values() for case in cases[::3]] + of_variants)
    searched = {level: _searched(task, cases) for level, cases in samples.items()}
    everything = [one for found in searched.values() for one in found] + _searched(task, of_variants)
    if not everything:
        yield Finding(True, "the proof is already a search")
        return
    for level, found in searched.items():
        yield from _check_shares(trial, level, found)
    if searches := [search for _, search in everything if search]:
        yield from _check_searches(trial, searches)
        if works_by_trial(task):
            yield from _check_tries(trial)
        yield from _check_openings(trial)
