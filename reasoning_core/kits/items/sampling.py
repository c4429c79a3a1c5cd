"""Draw a kind of item, and neighbouring items of it that fall in the row's split."""

from collections.abc import Iterable

from reasoning_core.core.draw import Draw
from reasoning_core.kits.items.kinds import KINDS, KindName

ITEM_VARIANTS = ("numbers", "words", "dates", "strings")
# Each variant is drawn equally often.
_DRAWN: tuple[KindName, ...] = (
    ("numbers", "words") * 6 + ("iso_dates", "dates") * 3 + ("a_to_e", "p_to_t", "w_to_z") * 2
)


def random_kind(draw: Draw) -> KindName:
    if draw.variant in ITEM_VARIANTS:
        return draw.choice([name for name in KINDS if KINDS[name].variant == draw.variant])
    return draw.choice(_DRAWN)


def sum_key(values: Iterable[int]) -> str:
    """The split key of some items. No order or spelling changes it."""
    return str(sum(values))


def window_start(draw: Draw, kind: KindName, width: int, total: int, count: int) -> int:
    """The value of the first item of a `window`."""
    room, random = len(KINDS[kind].texts) - width + 1, draw.random
    return draw.in_split(lambda: int(random() * room), lambda start: str(total + count * start))


def window(draw: Draw, kind: KindName, width: int, total: int, count: int) -> list[str]:
    """`width` neighbouring items, placed so that `count` of them, whose offsets add up to `total`, are in the split."""
    start = window_start(draw, kind, width, total, count)
    return KINDS[kind].texts[start : start + width]
