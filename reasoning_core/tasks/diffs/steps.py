"""How the steps of both tasks name lines and quote them. Lines count from 0 in a step, and from 1 in its text."""

import re
from functools import cache
from typing import Annotated

from reasoning_core.core.errors import Unreadable
from reasoning_core.core.fields import Field
from reasoning_core.core.ledger import require
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.diffs.alignment import Lines


def _read_stretch(text: str) -> range:
    numbers = re.findall(r"\d+", text)
    if stretch := range(int(numbers[0]) - 1, int(numbers[-1])):
        return stretch
    raise Unreadable("a range of lines runs backwards")


@cache
def _show_stretch(lines: range) -> str:
    return f"line {lines.stop}" if len(lines) == 1 else f"lines {lines.start + 1}-{lines.stop}"


STRETCH = Field(r"lines? \d{1,6}(?: ?(?:-|–|to) ?\d{1,6})?", read=_read_stretch, show=_show_stretch)
Stretch = Annotated[range, STRETCH]
Line = Annotated[int, Field(r"\d{1,6}", read=lambda text: int(text) - 1, show=cache(lambda line: str(line + 1)))]
TEXT = Field(".*")
Text = Annotated[str, TEXT]
QUOTED_LINE = 'line {line}: [[`|"]]{text}[[`|"]]'


def lines_at(lines: Lines, stretch: range) -> Lines:
    require(0 <= stretch.start <= stretch.stop <= len(lines), f"the file has only lines 1-{len(lines)}")
    return lines[stretch.start : stretch.stop]


def miscounted(rng: Rng, stretch: range, lines: Lines) -> list[range]:
    """The stretch moved by a line or two within a file, in random order."""
    moved = [range(stretch.start + by, stretch.stop + by) for by in rng.shuffled((-2, -1, 1, 2))]
    return [other for other in moved if other.start >= 0 and other.stop <= len(lines)]


def nearby(rng: Rng, line: int, lines: Lines) -> list[int]:
    return [other.start for other in miscounted(rng, range(line, line + 1), lines)]
