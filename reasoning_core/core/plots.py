"""Every plot of the project: dots with whiskers in labelled rows, as SVG that needs no plotting library."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from math import ceil, floor, log10
from typing import NamedTuple

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
LONGEST_LABEL, LONGEST_PANEL_TITLE, PANELS_ACROSS = 60, 30, 3
SHORTEST_MARGIN = 10
"""In letters, so that small plots with short labels line up."""
# In pixels.
PANEL_WIDTH, PANEL_GAP, LINE_HEIGHT, LETTER_WIDTH = 220, 36, 18, 7


class Mark(NamedTuple):
    value: float
    whisker: tuple[float, float] | None = None
    series: int = 0


class Panel(NamedTuple):
    title: str
    marks: Mapping[str, Sequence[Mark]]
    """By the label of their row."""
    covers: Sequence[float] = ()
    """Values that the axis reaches even if no mark does."""
    logarithmic: bool = False
    goal: float | None = None
    """Where to draw a dark line across the rows."""


def label(text: str, longest: int = LONGEST_LABEL) -> str:
    """A name from a user or a file, as one short line that a terminal or a plot can show."""
    shown = "".join(filter(str.isprintable, text))
    return shown if len(shown) <= longest else "…" + shown[1 - longest :]


def _text(x: float, y: float, text: str, anchor: str = "middle", weight: str = "normal") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-weight="{weight}">{escape(label(text))}</text>'


def _line(x1: float, y1: float, x2: float, y2: float, colour: str, width: int = 1) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}" stroke-width="{width}"/>'


def _dot(x: float, y: float, series: int) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{COLOURS[series % len(COLOURS)]}"/>'


def _ticks(panel: Panel) -> list[float]:
    """At least two round values, from below everything in the panel to above it."""
    values = [value for row in panel.marks.values() for mark in row for value in (mark.value, *(mark.whisker or ()))]
    values += panel.covers if panel.goal is None else [*panel.covers, panel.goal]
    low, high = min(values, default=1), max(values, default=1)
    if panel.logarithmic:
        return [10.0**power for power in _whole_numbers_around(log10(low), log10(high))]
    least_step = max(high - low, 0.01) / 5
    step = next(step for times in (1, 2, 5, 10) if (step := times * 10.0 ** floor(log10(least_step))) >= least_step)
    return [place * step for place in _whole_numbers_around(low / step, high / step)]


def _whole_numbers_around(low: float, high: float) -> range:
    return range(floor(low), max(ceil(high), floor(low) + 1) + 1)


def _panel(panel: Panel, rows: Sequence[str], left: float, top: float, row_height: int) -> Iterator[str]:
    ticks, bottom = _ticks(panel), top + row_height * len(rows)
    scale = log10 if panel.logarithmic else float

    def x(value: float) -> float:
        return left + PANEL_WIDTH * (scale(value) - scale(ticks[0])) / (scale(ticks[-1]) - scale(ticks[0]))

    yield _text(left + PANEL_WIDTH / 2, top - 8, label(panel.title, LONGEST_PANEL_TITLE), weight="bold")
    for place in range(0, len(rows), 2):
        y = top + row_height * place
        yield f'<rect x="{left}" y="{y}" width="{PANEL_WIDTH}" height="{row_height}" fill="#f4f4f4"/>'
    for tick in ticks:
        yield _line(x(tick), top, x(tick), bottom, "#d8d8d8")
        yield _text(x(tick), bottom + 14, f"{tick / 1000:g}k" if tick >= 1000 else f"{tick:g}")
    if panel.goal is not None:
        yield _line(x(panel.goal), top, x(panel.goal), bottom, "#555555")
    for place, row in enumerate(rows):
        marks = panel.marks.get(row, ())
        for number, mark in enumerate(marks, 1):
            y = top + row_height * (place + number / (len(marks) + 1))
            if mark.whisker:
                low, high = mark.whisker
                yield _line(x(low), y, x(high), y, COLOURS[mark.series % len(COLOURS)], width=2)
            yield _dot(x(mark.value), y, mark.series)


def _opening(title: str, width: int, height: int) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" viewBox="0 0 {width} {height}" role="img"'
        f' font-family="sans-serif" font-size="12"><title>{escape(label(title))}</title>'
    )


def dot_plot(title: str, rows: Sequence[str], panels: Sequence[Panel], series: Sequence[str] = ()) -> str:
    """Panels in a grid, each with the same rows. `series` names the colours, in a legend."""
    margin = LETTER_WIDTH * max((len(label(row)) for row in rows), default=0) + 20
    row_height = max([LINE_HEIGHT, *(8 * (len(marks) + 1) for panel in panels for marks in panel.marks.values())])
    head_height, panel_height = LINE_HEIGHT * (len(series) + 2) + 24, row_height * len(rows) + 60
    grid_width = margin + (PANEL_WIDTH + PANEL_GAP) * min(PANELS_ACROSS, len(panels))
    width = max(grid_width, LETTER_WIDTH * LONGEST_LABEL + 40)
    height = head_height + panel_height * ceil(len(panels) / PANELS_ACROSS) - 30
    parts = [
        _opening(title, width, height),
        '<rect width="100%" height="100%" fill="white"/>',
        _text(10, LINE_HEIGHT, title, "start", "bold"),
    ]
    for number, name in enumerate(series):
        y = LINE_HEIGHT * (number + 2)
        parts += [_dot(14, y - 4, number), _text(24, y, name, "start")]
    for number, panel in enumerate(panels):
        top, column = head_height + panel_height * (number // PANELS_ACROSS), number % PANELS_ACROSS
        if not column:
            parts += [_text(margin - 10, top + row_height * (n + 0.5) + 4, row, "end") for n, row in enumerate(rows)]
        parts += _panel(panel, rows, margin + (PANEL_WIDTH + PANEL_GAP) * column, top, row_height)
    return "\n".join([*parts, "</svg>\n"])


def small_plot(rows: Sequence[str], panel: Panel) -> str:
    """One panel with no heading or legend, for a page that lays plots out itself. It fits a phone's screen."""
    left, top = LETTER_WIDTH * max([SHORTEST_MARGIN, *(len(label(row)) for row in rows)]) + 10, 24
    width, height = left + PANEL_WIDTH + PANEL_GAP // 2, top + LINE_HEIGHT * len(rows) + 22
    names = [_text(left - 10, top + LINE_HEIGHT * (n + 0.5) + 4, row, "end") for n, row in enumerate(rows)]
    return "\n".join(
        [_opening(panel.title, width, height), *names, *_panel(panel, rows, left, top, LINE_HEIGHT), "</svg>"]
    )
