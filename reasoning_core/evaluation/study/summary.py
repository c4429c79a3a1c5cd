"""What each arm changes, averaged over a study's outside sets."""

from collections.abc import Iterator, Sequence
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct

from reasoning_core.evaluation.intervals import Interval, paired_reach
from reasoning_core.evaluation.study.results import Run

AVERAGE = "outside sets"
CHANGES = {
    "nll_fall": "fall in answer NLL (%)",
    "gain": "rise in gain (nats)",
    "accuracy": "rise in accuracy (%)",
    "natural_loss": "rise in natural loss",
}


class Contrast(NamedTuple):
    arm: str
    against: str


class Difference(Struct, frozen=True):
    """An arm's value less another's, over the seeds that both have."""

    arm: str
    against: str
    measure: str
    on: str
    seeds: int
    mean: float
    interval: Interval | None


def _averages(run: Run, baseline: Run) -> dict[str, float]:
    """The NLL counts as a share of the baseline's, or else a set of long answers would decide the mean."""
    outside = {name: one for name, one in run.scores.items() if one.kind == "outside"}
    values = {
        "nll_fall": [100 * (1 - one.nll / baseline.scores[name].nll) for name, one in outside.items()],
        "gain": [one.gain for one in outside.values() if one.gain is not None],
        "accuracy": [100 * one.accuracy for one in outside.values() if one.accuracy is not None],
        "natural_loss": [run.validation_loss] if outside else [],
    }
    return {measure: fmean(some) for measure, some in values.items() if some}


def average_differences(runs: Sequence[Run], baseline: str, pairs: Sequence[Contrast]) -> Iterator[Difference]:
    baselines = {run.seed: run for run in runs if run.arm == baseline}
    values: dict[str, dict[str, dict[int, float]]] = {}
    for run in runs:
        if run.seed in baselines:
            for measure, value in _averages(run, baselines[run.seed]).items():
                values.setdefault(measure, {}).setdefault(run.arm, {})[run.seed] = value
    for measure, arms in values.items():
        reach = paired_reach(list(arms.values()))
        for arm, against in pairs:
            ours, theirs = arms.get(arm, {}), arms.get(against, {})
            if gaps := [ours[seed] - theirs[seed] for seed in ours if seed in theirs]:
                mean, narrowing = fmean(gaps), sqrt(len(gaps))
                interval = None if reach is None else (mean - reach / narrowing, mean + reach / narrowing)
                yield Difference(arm, against, measure, AVERAGE, len(gaps), mean, interval)
