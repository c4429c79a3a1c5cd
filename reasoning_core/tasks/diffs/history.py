"""A file's first version, and a second one that rearranges it."""

from math import floor

from reasoning_core.core.draw import Draw
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.diffs.texts import STYLES, Style, file_name, make_file, new_lines

_MOVED_AT_ONCE = (1, 2, 3)
_STYLES_OF = {genre: [style for style in STYLES if style.genre == genre] for genre in {s.genre for s in STYLES}}


def repeats(lines: list[str]) -> str:
    """Which lines are the same as which. This is all that is left of a file when its words are renamed."""
    first_places: dict[str, int] = {}
    return bytes(map(first_places.setdefault, lines, range(len(lines)))).hex()


def first_version(draw: Draw, length: int) -> tuple[str, Style, list[str]]:
    """The name, style and lines of a file whose pattern of repeats falls in the row's split."""
    style = draw.choice(_STYLES_OF.get(draw.variant, STYLES))
    lines = draw.in_split(lambda: make_file(draw, style, length), repeats)
    return file_name(draw, style), style, lines


def rearranged(rng: Rng, style: Style, old: list[str], moves: int) -> list[str]:
    """`old` with short blocks moved, and one line added, removed or rewritten.

    A moved line is in both versions, so its text does not show that it is changed. All blocks move the same way,
    which carries the lines between them far from their old numbers.
    """
    random, new, upwards = rng.random, old.copy(), rng.chance(0.5)
    for _ in range(moves):
        size = _MOVED_AT_ONCE[floor(random() * len(_MOVED_AT_ONCE))]
        places = len(new) - size + 1
        source, target = floor(random() * places), floor(random() * places)
        if (target < source) != upwards:
            source, target = target, source
        block = new[source : source + size]
        del new[source : source + size]
        new[target:target] = block
    at = rng.below(len(new))
    removed, added = rng.choice(((0, 1), (1, 0), (1, 1)))
    new[at : at + removed] = new_lines(rng, style, added)
    return new
