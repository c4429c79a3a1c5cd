"""No answer that is made without solving, or by solving part of the way, does much better than chance."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any, NamedTuple

from reasoning_core.contract.classifiers import boosted_guesses, one_thread, surface_guesses
from reasoning_core.contract.trial import Case, Finding, Size, Trial
from reasoning_core.core.grader import Grader
from reasoning_core.core.probes import Boosting, Learner, Probe
from reasoning_core.core.task import AnyTask

LEARNT_ANSWERS = 16
HARD_LEVEL = 5
ALL_ROWS = "all rows"

Guesses = dict[str, Sequence[str | None]]
"""Each probe's answer to each held-out case."""


class Bound(NamedTuple):
    above_chance: float
    open_answer: float
    with_partial_credit: float


FINGERPRINT = Bound(above_chance=0.05, open_answer=0.15, with_partial_credit=0.15)
WEAK_SOLVER = Bound(above_chance=0.10, open_answer=0.20, with_partial_credit=0.35)


class Score(NamedTuple):
    """What a probe earns and what it may earn, on one row or on average."""

    earned: float
    limit: float
    rows: int = 1

    @property
    def excess(self) -> float:
        return self.earned - self.limit

    def is_within(self, size: Size) -> bool:
        return self.excess <= size.allowance(min(self.limit, 0.5), self.rows, size.held_out // 2)


def _learnable(learnt: Sequence[Case]) -> list[Case]:
    """The cases whose answers are common enough for a classifier to learn."""
    common = dict(Counter(case.row["answer"] for case in learnt).most_common(LEARNT_ANSWERS))
    return [case for case in learnt if case.row["answer"] in common] if len(common) > 1 else []


def _surface_guesses(task: AnyTask, learnt: Sequence[Case], held_out: Sequence[Case]) -> Guesses:
    """The fingerprints that every task is tried with, and its own `shortcuts`."""
    prompts = [case.row["prompt"] for case in held_out]
    common = Counter(case.row["answer"] for case in learnt).most_common(3)
    guesses: Guesses = {f"always {answer[:30]!r}": [answer] * len(held_out) for answer, _ in common}
    guesses["the prompt copied"] = prompts
    own = [task.shortcuts(case.solved.problem) for case in held_out]
    guesses |= {name: [answers.get(name) for answers in own] for name in sorted(set().union(*own))}
    if examples := [case.row for case in _learnable(learnt)]:
        guesses |= surface_guesses([row["prompt"] for row in examples], [row["answer"] for row in examples], prompts)
    return guesses


def _guesses(probe: Probe[Any], learnt: Sequence[Case], held_out: Sequence[Case]) -> Sequence[str | None]:
    problems = [case.solved.problem for case in held_out]
    if isinstance(probe, Learner):
        return probe.answer([case.solved.problem for case in learnt], [case.row["answer"] for case in learnt], problems)
    if isinstance(probe, Boosting):
        examples = _learnable(learnt)
        features = [probe.features(case.solved.problem) for case in examples]
        return boosted_guesses(features, [case.row["answer"] for case in examples], list(map(probe.features, problems)))
    return list(map(probe, problems))


def _scores(
    task: AnyTask, held_out: Sequence[Case], count: int, guesses: Guesses, bound: Bound
) -> dict[str, dict[str, Score]]:
    """Each probe's mean score on the first `count` rows and on each variant's, among the rows where it applies."""
    scores: dict[str, dict[str, list[Score]]] = defaultdict(lambda: defaultdict(list))
    for place, (solved, row) in enumerate(held_out):
        grader, candidates = Grader(task, solved.problem, row["answer"]), task.candidates(solved.problem)
        given = {name: answer for name, answers in guesses.items() if (answer := answers[place]) is not None}
        grades = {answer: grader.grade(f"<answer>{answer}</answer>") for answer in set(given.values())}
        groups = [*[ALL_ROWS] * (place < count), *task.variants_of(solved.problem)]
        for name, answer in given.items():
            grade = grades[answer]
            if candidates:
                measures = {name: Score(grade.partial, 1 / len(candidates) + bound.above_chance)}
            else:
                measures = {name: Score(grade.partial, bound.with_partial_credit)}
                if bound.open_answer < bound.with_partial_credit:
                    measures[f"{name}, exactly"] = Score(grade.correct, bound.open_answer)
            for group in groups:
                for measure, score in measures.items():
                    scores[group][measure].append(score)
    return {group: {name: _mean(rows) for name, rows in probes.items()} for group, probes in scores.items()}


def _mean(scores: Sequence[Score]) -> Score:
    return Score(fmean(score.earned for score in scores), fmean(score.limit for score in scores), len(scores))


def _samples(trial: Trial, level: float, count: int) -> tuple[list[Case], list[Case]]:
    """Cases to learn from and cases to hold out. Each variant is topped up to half of `count` in both."""
    cases = trial.cases(level, 2 * count)
    learnt, held_out = cases[:count], cases[count:]
    for variant in trial.variants:
        present = sum(variant in trial.task.variants_of(case.solved.problem) for case in held_out)
        wanted = max(0, count // 2 - present)
        extra = trial.cases(level, 2 * wanted, variant)
        learnt, held_out = learnt + extra[:wanted], held_out + extra[wanted:]
    return learnt, held_out


def _highest(scores: Mapping[str, Score]) -> str:
    ranked = sorted(scores.items(), key=lambda named: -named[1].excess)[:3]
    return ", ".join(f"{name} {score.earned:.3f} of {score.limit:.3f}" for name, score in ranked)


def check_shortcuts(trial: Trial) -> Iterator[Finding]:
    task, size, probes = trial.task, trial.size, trial.probes.fingerprints
    for level in size.shortcut_levels:
        learnt, held_out = _samples(trial, level, size.held_out)
        guesses = _surface_guesses(task, learnt, held_out)
        with one_thread():
            guesses |= {name: _guesses(probe, learnt, held_out) for name, probe in probes.items()}
        for group, scores in _scores(task, held_out, size.held_out, guesses, FINGERPRINT).items():
            passed = all(score.is_within(size) for score in scores.values())
            yield Finding(
                passed, f"level {level:g}, {group}: fingerprints earn at most their limit ({_highest(scores)})"
            )
    own = probes or trial.probes.weak_solvers or task.shortcuts(trial.cases(0, 1)[0].solved.problem)
    yield Finding(bool(own), "the task brings a probe of its own")


def check_weak_solvers(trial: Trial) -> Iterator[Finding]:
    size, probes = trial.size, trial.probes.weak_solvers
    if not probes:
        yield Finding(False, "the task's probes include a weak solver", advisory=True)
        return
    history: dict[tuple[str, str], list[Score]] = defaultdict(list)
    for level in size.weak_solver_levels:
        learnt, held_out = _samples(trial, level, size.weak_solver_rows)
        with one_thread():
            guesses = {name: _guesses(probe, learnt, held_out) for name, probe in probes.items()}
        for group, scores in _scores(trial.task, held_out, size.weak_solver_rows, guesses, WEAK_SOLVER).items():
            passed = level < HARD_LEVEL or all(score.is_within(size) for score in scores.values())
            claim = "may pass level 5's limit" if level < HARD_LEVEL else "earn at most their limit"
            yield Finding(passed, f"level {level:g}, {group}: weak solvers {claim} ({_highest(scores)})")
            for name, score in scores.items():
                history[group, name].append(score)
    rising = [
        f"{name} on {group}: {easier.earned:.3f}, then {harder.earned:.3f}"
        for (group, name), scores in history.items()
        for easier, harder in pairwise(scores)
        if harder.earned >= easier.earned and not harder.is_within(size)
    ]
    yield Finding(not rising, "; ".join(["weak solvers do worse as the level rises", *rising]))
