"""How the steps of both tasks name lines and quote them. Lines count from 0 in a step, and from 1 in its text."""

import re
from typing import Annotated

from reasoning_core.core.errors import Unreadable
from reasoning_core.core.fields import Field
from reasoning_core.core.ledger import require
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.diffs.alignment import Lines, Stretch

# Well above the length that the most edits can give the longest file.
_MOST_LINES = 190
# Looking a name up is quicker than printing its numbers.
_LINE_NAMES = [str(line + 1) for line in range(_MOST_LINES)]
_STRETCH_NAMES = [
    [f"lines {first}-{last}" for first in range(1, last)] + [f"line {last}"] for last in range(_MOST_LINES)
]


def _read_stretch(text: str) -> Stretch:
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    if numbers[0] > numbers[-1]:
        raise Unreadable("a range of lines runs backwards")
    return Stretch(numbers[0] - 1, numbers[-1])


def _show_stretch(lines: Stretch) -> str:
    return _STRETCH_NAMES[lines.stop][lines.start]


STRETCH = Field(r"lines? \d{1,6}(?: ?(?:-|–|to) ?\d{1,6})?", read=_read_stretch, show=_show_stretch)
LINE = Field(r"\d{1,6}", read=lambda text: int(text) - 1, show=_LINE_NAMES.__getitem__)
Line = Annotated[int, LINE]
TEXT = Field(".*")
Text = Annotated[str, TEXT]
QUOTED_LINE = 'line {line}: [[`|"]]{text}[[`|"]]'


def lines_at(lines: Lines, stretch: Stretch) -> Lines:
    require(0 <= stretch.start <= stretch.stop <= len(lines), f"the file has only lines 1-{len(lines)}")
    return lines[stretch.start : stretch.stop]


def miscounted(rng: Rng, stretch: Stretch, lines: Lines) -> list[Stretch]:
    """The stretch moved by a line or two within a file, in random order."""
    moved = [Stretch(stretch.start + by, stretch.stop + by) for by in rng.shuffled((-2, -1, 1, 2))]
    return [other for other in moved if other.start >= 0 and other.stop <= len(lines)]


def nearby(rng: Rng, line: int, lines: Lines) -> list[int]:
    return [other.start for other in miscounted(rng, Stretch(line, line + 1), lines)]
