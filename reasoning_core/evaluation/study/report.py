"""A study's tables and plot."""

from collections.abc import Iterator, Mapping, Sequence
from math import isclose
from pathlib import Path
from statistics import fmean, stdev

from reasoning_core.core import markdown
from reasoning_core.core.files import json_text
from reasoning_core.core.outputs import FOREVER, claimed
from reasoning_core.core.plots import Mark, Panel, dot_plot
from reasoning_core.evaluation.intervals import student
from reasoning_core.evaluation.layouts import STUDY
from reasoning_core.evaluation.study.probes import NATURAL, Probe, best_constant
from reasoning_core.evaluation.study.recipe import Arm, Recipe
from reasoning_core.evaluation.study.results import Run
from reasoning_core.evaluation.study.summary import CHANGES, Contrast, Difference, average_differences

MEASURES = {
    "nll": "Validation loss (nats a token) and answer NLL (nats an answer): lower is better",
    "gain": "Gain from the question: the NLL after another question, less that after its own",
    "choice_nll": "NLL among the options",
    "accuracy": "Accuracy of the likeliest option",
}

# By measure, then set, then arm, then seed.
Values = dict[str, dict[str, dict[str, dict[int, float]]]]


def _values(runs: Sequence[Run]) -> Values:
    values: Values = {measure: {} for measure in MEASURES}
    for run in runs:
        found = [("nll", NATURAL, run.validation_loss)]
        found += [(measure, name, getattr(run.scores[name], measure)) for measure in MEASURES for name in run.scores]
        for measure, name, value in found:
            if value is not None:
                values[measure].setdefault(name, {}).setdefault(run.arm, {})[run.seed] = value
    return values


def contrasts(arms: Mapping[str, Arm]) -> list[Contrast]:
    """Each arm against the first, those it names, natural text of its size, and itself with no traces."""

    def controls(arm: Arm, other: Arm) -> bool:
        same_total = not other.ratio and isclose(other.natural, arm.natural * (1 + arm.ratio))
        same_rows = all(getattr(other, part) == getattr(arm, part) for part in ("ratio", "natural", "mix", "file"))
        untraced = same_rows and other.traces == 0 < arm.traces
        return arm.ratio > 0 and (same_total or untraced)

    baseline, *others = arms
    pairs = [(name, baseline) for name in others]
    pairs += [(name, other) for name in arms for other in arms if controls(arms[name], arms[other])]
    pairs += [(name, other) for name in arms for other in arms[name].against if other != name]
    return [Contrast(*pair) for pair in dict.fromkeys(pairs)]


def _differences(values: Values, pairs: Sequence[Contrast]) -> Iterator[Difference]:
    for measure, sets in values.items():
        for name, arms in sets.items():
            for arm, against in pairs:
                ours, theirs = arms.get(arm, {}), arms.get(against, {})
                if gaps := [ours[seed] - theirs[seed] for seed in ours if seed in theirs]:
                    yield Difference(arm, against, measure, name, len(gaps), fmean(gaps), student(gaps))


def _digits(values: Sequence[float]) -> int:
    largest = max(map(abs, values))
    return 1 if largest >= 30 else 2 if largest >= 6 else 3


def _spread(values: Sequence[float], digits: int) -> str:
    if not values:
        return "-"
    return f"{fmean(values):.{digits}f}" + (f" ± {stdev(values):.{digits}f}" if len(values) > 1 else "")


def _difference(difference: Difference, digits: int) -> str:
    if not difference.interval:
        return f"{difference.mean:+.{digits}f}"
    low, high = difference.interval
    text = f"{difference.mean:+.{digits}f} ± {(high - low) / 2:.{digits}f}"
    return text if low <= 0 <= high else f"**{text}**"


def _measure_table(
    sets: Mapping[str, Mapping[str, Mapping[int, float]]], differences: Sequence[Difference], blind: Mapping[str, float]
) -> str:
    arms = dict.fromkeys(arm for by_arm in sets.values() for arm in by_arm)
    digits = {name: _digits([value for arm in sets[name].values() for value in arm.values()]) for name in sets}
    rows = [[arm, *(_spread(list(sets[name].get(arm, {}).values()), digits[name]) for name in sets)] for arm in arms]
    if blind:
        rows.append(["ignoring the question", *(_spread([blind[name]], 3) if name in blind else "-" for name in sets)])
    cells: dict[str, dict[str, str]] = {}
    for one in differences:
        cells.setdefault(f"{one.arm} − {one.against}", {})[one.on] = _difference(one, digits[one.on])
    rows += [[pair, *(by_set.get(name, "-") for name in sets)] for pair, by_set in cells.items()]
    return markdown.table(["arm", *map(markdown.inline, sets)], rows)


def _runs_table(recipe: Recipe, runs: Sequence[Run]) -> str:
    rows = []
    for name, arm in recipe.arms.items():
        own = [run.trained for run in runs if run.arm == name]
        sizes = [
            f"{fmean(getattr(one.data, kind) for one in own):,.0f}" if own else "-"
            for kind in ("natural_tokens", "our_tokens")
        ]
        rows.append([name, f"{len(own)} of {len(arm.seeds)}", *sizes, f"{recipe.steps(arm):,}"])
        if recipe.training.loss == "reply":
            rows[-1].append(f"{fmean(one.data.too_long for one in own):.0%}" if own else "-")
    headings = ["arm", "seeds finished", "natural tokens", "added tokens", "steps", "added rows too long"]
    return markdown.table(headings[: len(rows[0])], rows)


def _averages_table(averages: Sequence[Difference]) -> str:
    cells: dict[str, dict[str, str]] = {}
    for one in averages:
        digits = 1 if "%" in CHANGES[one.measure] else 3
        cells.setdefault(f"{one.arm} − {one.against}", {})[one.measure] = _difference(one, digits)
    rows = [[pair, *(by_measure.get(measure, "-") for measure in CHANGES)] for pair, by_measure in cells.items()]
    return markdown.table(["arm", *CHANGES.values()], rows)


def _averages_plot(recipe: Recipe, averages: Sequence[Difference]) -> str:
    baseline, *others = recipe.arms
    marks: dict[str, dict[str, list[Mark]]] = {"nll_fall": {}, "gain": {}}
    for one in averages:
        if one.against == baseline and one.measure in marks:
            marks[one.measure][one.arm] = [Mark(one.mean, one.interval, series=int(bool(recipe.arms[one.arm].file)))]
    panels = [Panel(CHANGES[measure], by_arm, goal=0) for measure, by_arm in marks.items()]
    return dot_plot("Change from the first arm, with 95% intervals", others, panels, ["our rows", "rows from a file"])


def _plot(recipe: Recipe, sets: Mapping[str, Mapping[str, Mapping[int, float]]]) -> str:
    def mark(arm: str, values: list[float]) -> Mark:
        return Mark(fmean(values), (min(values), max(values)), series=int(recipe.arms[arm].ratio > 0))

    panels = [
        Panel(name, {arm: [mark(arm, list(seeds.values()))] for arm, seeds in arms.items()})
        for name, arms in sets.items()
    ]
    rows = sorted(recipe.arms, key=lambda name: (recipe.arms[name].ratio, recipe.arms[name].natural))
    return dot_plot("Loss and answer NLL in nats: mean and range over seeds", rows, panels, ["natural only", "mixed"])


def write_report(recipe: Recipe, runs: Sequence[Run], probes: Sequence[Probe], out: Path) -> str:
    """Write `report.md`, `study.svg` and `results.json` for the finished runs, and return the first."""
    values = _values(runs)
    pairs = contrasts(recipe.arms)
    differences = list(_differences(values, pairs))
    averages = list(average_differences(runs, next(iter(recipe.arms)), pairs))
    constants = {probe.name: best for probe in probes if (best := best_constant(probe))}
    parts = [
        _runs_table(recipe, runs),
        "An arm's line gives the mean ± the standard deviation over seeds. A difference is paired by seed, gives the"
        " mean ± its 95% interval, and is bold where that excludes 0.",
    ]
    if averages:
        parts += ["### Averaged over the outside sets, with the spread pooled over all arms", _averages_table(averages)]
    for measure, title in MEASURES.items():
        if values[measure]:
            shown = [one for one in differences if one.measure == measure and one.interval]
            blind = {name: best[measure] for name, best in constants.items() if measure in best}
            parts += [f"### {title}", _measure_table(values[measure], shown, blind)]
    if left_out := {name: one.too_long for run in runs for name, one in run.scores.items() if one.too_long}:
        counts = ", ".join(f"{count} of {markdown.inline(name)}" for name, count in left_out.items())
        parts.append(f"Questions left out as too long for the context: {counts}.")
    report = "\n\n".join(parts)
    with claimed(out, STUDY, seconds=FOREVER) as output:
        output.write("results.json", json_text({"recipe": recipe, "runs": runs, "differences": differences + averages}))
        on_replies = recipe.training.loss == "reply" and averages
        output.write("study.svg", _averages_plot(recipe, averages) if on_replies else _plot(recipe, values["nll"]))
        output.write("report.md", report + "\n")
    return report
