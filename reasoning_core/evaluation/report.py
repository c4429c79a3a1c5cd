"""Show one evaluation, or several side by side."""

from collections.abc import Mapping, Sequence

from reasoning_core.core.ids import level_text
from reasoning_core.core.plots import Mark, Panel, dot_plot, label
from reasoning_core.evaluation.figures import Figures, Group, Results
from reasoning_core.evaluation.intervals import wilson

_MISSES = {
    "wrong": "wrong",
    "no_answer": "no answer",
    "unreadable": "unreadable",
    "cut_off": "cut off",
    "failed": "failed",
}


def _aligned(lines: Sequence[Sequence[str]]) -> str:
    shown = [[label(cell) for cell in line] for line in lines]
    first, *others = (max(map(len, column)) for column in zip(*shown, strict=True))
    return "\n".join("  ".join([line[0].ljust(first), *map(str.rjust, line[1:], others)]) for line in shown)


def _accuracy(correct: int, graded: int) -> str:
    interval = wilson(correct, graded)
    return f"{correct / graded:.1%} [{100 * interval[0]:.1f}, {100 * interval[1]:.1f}]" if interval else "-"


def _level(level: float | None) -> str:
    return "-" if level is None else level_text(level)


def _cells(figures: Figures, with_nll: bool) -> dict[str, str]:
    cells = {"accuracy [95% interval]": _accuracy(figures.correct, figures.graded), "correct": str(figures.correct)}
    cells |= {heading: str(figures.outcomes[outcome]) for outcome, heading in _MISSES.items()}
    if steps := figures.steps:
        cells["false step"] = f"{steps.with_false_step}/{steps.right_answers}"
        cells["coverage"] = "-" if steps.coverage is None else f"{steps.coverage:.0%}"
    if with_nll:
        cells["NLL"] = f"{figures.nll.per_answer:.2f}" if figures.nll else "-"
    return cells


def table(results: Results) -> str:
    rows: list[tuple[str, str, Figures]] = [(group.task, _level(group.level), group) for group in results.groups]
    if 1 < len(results.by_level) < len(results.groups):
        rows += [("all", level, figures) for level, figures in results.by_level.items()]
    rows.append(("all", "all", results))
    with_nll = results.nll is not None
    lines = [[task, level, *_cells(figures, with_nll).values()] for task, level, figures in rows]
    return "\n".join([_aligned([["task", "level", *_cells(results, with_nll)], *lines]), "", *_notes(results)])


def _notes(results: Results) -> list[str]:
    notes = [f"Tokens: {results.prompt_tokens:,} in prompts and {results.completion_tokens:,} in replies."]
    if results.replies_without_token_counts:
        notes.append(f"The server gave no token counts for {results.replies_without_token_counts:,} replies.")
    if results.graded < results.asked:
        notes.append(
            f"Accuracy is over the {results.graded:,} finished replies;"
            f" over all {results.asked:,} questions it is {results.accuracy_of_asked:.1%}."
        )
    if results.outcomes["cut_off"]:
        notes.append(f"Replies were cut off at {results.settings.max_tokens:,} tokens or the context's end.")
    if results.failed_requests:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in results.failed_requests.items())
        notes.append(f"Failed requests: {kinds}. replies.jsonl says why, and the same command asks them again.")
    return notes


def _by_place(runs: Mapping[str, Results]) -> dict[tuple[str, float | None], dict[str, Group]]:
    places: dict[tuple[str, float | None], dict[str, Group]] = {}
    for name, results in runs.items():
        for group in results.groups:
            places.setdefault((group.task, group.level), {})[name] = group
    return places


def side_by_side(runs: Mapping[str, Results]) -> str:
    """The totals take only the lines on which every run was asked the same questions."""
    lines, shared = [["task", "level", *runs]], []
    for (task, level), groups in _by_place(runs).items():
        alike = len(groups) == len(runs) and len({group.questions_digest for group in groups.values()}) == 1
        shared += [groups] if alike else []
        cells = [_accuracy(groups[name].correct, groups[name].graded) if name in groups else "-" for name in runs]
        lines.append([task if alike else f"{task} *", _level(level), *cells])
    totals = [
        [sum(getattr(groups[name], count) for groups in shared) for count in ("correct", "graded", "asked")]
        for name in runs
    ]
    note = ["", "* Not the same questions in every run, and so left out of the totals."] * (
        len(shared) < len(lines) - 1
    )
    lines.append(["all", "all", *(_accuracy(correct, graded) for correct, graded, _ in totals)])
    lines.append(["cut off or failed", "all", *(f"{asked - graded:,} of {asked:,}" for _, graded, asked in totals)])
    return "\n".join([_aligned(lines), *note])


def plot(runs: Mapping[str, Results]) -> str:
    places = _by_place(runs)
    panels: dict[float | None, dict[str, list[Mark]]] = {}
    for (task, level), groups in places.items():
        marks = panels.setdefault(level, {}).setdefault(task, [])
        for series, name in enumerate(runs):
            if (group := groups.get(name)) and (interval := wilson(group.correct, group.graded)):
                marks.append(Mark(100 * group.correct / group.graded, (100 * interval[0], 100 * interval[1]), series))
    titled = [
        Panel("question sets" if level is None else f"level {level_text(level)}", marks, covers=(0, 100))
        for level, marks in panels.items()
    ]
    tasks = list(dict.fromkeys(task for task, _ in places))
    return dot_plot("Accuracy of finished replies (%), with 95% intervals", tasks, titled, list(runs))
