"""The plots of a release: on a task's card, and on the report page."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping

from reasoning_core.core.plots import Mark, Panel, dot_plot, small_plot
from reasoning_core.publish.figures import Figures, total
from reasoning_core.publish.manifest import Manifest
from reasoning_core.registry import FAMILIES

MOST_TASKS_PLOTTED = 24
PLAIN_ROWS = "plain rows"
MEANS: dict[str, Callable[[Figures], float | None]] = {
    "depth": lambda f: f.depth / f.rows if f.rows else None,
    "prompt characters": lambda f: f.prompt_length / f.rows if f.rows else None,
    "trace characters": lambda f: f.trace_length / f.traces if f.traces else None,
}


def plot_levels(levels: Mapping[str, Figures]) -> str:
    rows = {f"level {level}": figures for level, figures in levels.items() if figures.rows}
    marks = {
        title: {row: [Mark(value)] for row, figures in rows.items() if (value := mean(figures)) is not None}
        for title, mean in MEANS.items()
    }
    panels = [Panel(title, by_row, covers=[0]) for title, by_row in marks.items() if by_row]
    return dot_plot("Mean depth and length by level", list(rows), panels)


def _by_level(tasks: Iterable[Mapping[str, Figures]]) -> dict[str, list[Figures]]:
    parts: dict[str, list[Figures]] = defaultdict(list)
    for levels in tasks:
        for level, figures in levels.items():
            parts[level].append(figures)
    return {f"level {level}": parts[level] for level in sorted(parts, key=float)}


def _shares(kind: str, counts: Mapping[str, int]) -> str:
    shares = {name: 100 * count / max(1, sum(counts.values())) for name, count in counts.items()}
    marks = {name: [Mark(share, (0, share))] for name, share in shares.items()}
    return small_plot(list(marks), Panel(f"Mix by {kind}, % of rows", marks))


def mix_plots(manifest: Manifest) -> list[str]:
    """The share of all rows by task (by family, where tasks are many), by view and by level."""
    kind = "family" if len(manifest.tasks) > MOST_TASKS_PLOTTED else "task"
    tasks, views = Counter[str](), Counter[str]()
    for task, record in manifest.tasks.items():
        tasks[FAMILIES.get(task, task) if kind == "family" else task] += total(record.levels.values()).rows
    for shard in manifest.shards:
        views[manifest.origin.recipe.configs[shard.config].view or PLAIN_ROWS] += shard.rows
    levels = _by_level(record.levels for record in manifest.tasks.values())
    return [
        _shares(kind, dict(tasks.most_common())),
        _shares("view", dict(views.most_common())),
        _shares("level", {level: total(parts).rows for level, parts in levels.items()}),
    ]


def mean_plots(tasks: Iterable[Mapping[str, Figures]]) -> list[str]:
    """Depth and lengths by level. A dot is the mean over rows, and its whisker spans the tasks' own means."""
    levels, plots = _by_level(tasks), []
    for title, mean in MEANS.items():
        marks = {}
        for level, parts in levels.items():
            if (overall := mean(total(parts))) is not None:
                own = [value for value in map(mean, parts) if value is not None]
                marks[level] = [Mark(overall, (min(own), max(own)))]
        if marks:
            plots.append(small_plot(list(levels), Panel(f"Mean {title}", marks, covers=[0])))
    return plots
