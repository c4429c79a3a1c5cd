"""The plot on a task's card."""

from collections.abc import Mapping

from reasoning_core.core.plots import Mark, Panel, dot_plot
from reasoning_core.publish.figures import Figures


def plot_levels(levels: Mapping[str, Figures]) -> str:
    rows = {f"level {level}": figures for level, figures in levels.items() if figures.rows}
    marks = {
        "depth": {row: [Mark(f.depth / f.rows)] for row, f in rows.items()},
        "prompt characters": {row: [Mark(f.prompt_length / f.rows)] for row, f in rows.items()},
        "trace characters": {row: [Mark(f.trace_length / f.traces)] for row, f in rows.items() if f.traces},
    }
    panels = [Panel(title, by_row, covers=[0]) for title, by_row in marks.items() if by_row]
    return dot_plot("Mean depth and length by level", list(rows), panels)
