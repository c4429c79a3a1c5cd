"""Draws the numbers of one fact so that, from a value at one end, it gives a sensible whole value at the other."""

from typing import NamedTuple

from reasoning_core.core.rng import Rng

_FRACTIONS = [(1, 2), (1, 2), (1, 3), (1, 4), (1, 5), (2, 3), (3, 4), (2, 5), (3, 5), (4, 5)]
_PERCENTAGES = (10, 20, 25, 30, 40, 50, 60, 75)
_SCALES = {
    "times": [(factor, 1) for factor in (2, 2, 3, 3, 4, 5, 6)],
    "times_more": [(factor, 1) for factor in (2, 3, 4)],
    "times_fewer": [(factor, 1) for factor in (2, 3, 4)],
    "fraction": _FRACTIONS,
    "ratio": [(a, b) for a in (2, 3, 4, 5, 7) for b in (2, 3, 4, 5, 7) if a % b and b % a],
    "percent": [(share, 100) for share in _PERCENTAGES],
    "percent_more": [(100 + share, 100) for share in _PERCENTAGES],
    "percent_fewer": [(100 - share, 100) for share in _PERCENTAGES],
    "fraction_lost": [(bottom - top, bottom) for top, bottom in _FRACTIONS],
    "percent_lost": [(100 - share, 100) for share in _PERCENTAGES],
}
_SIGNS = {"more": 1, "fewer": -1, "times_more": 1, "times_fewer": -1, "gained": 1, "lost": -1}

# A kind is repeated to raise its share.
COMPARISONS = (
    *("more", "fewer", "times", "fraction") * 3,
    *("times", "times_more", "times_fewer", "ratio", "ratio", "percent", "percent_more", "percent_fewer"),
)
SHARINGS = ("more", "fewer", "times", "times", "ratio")
"""The comparisons by which a pupil can share out a total in one line."""
CHANGES = ("gained", "gained", "lost", "lost", "fraction_lost", "fraction_lost", "percent_lost")


class Relation(NamedTuple):
    """`subject = source * top / bottom + offset`, with the values at both ends."""

    kind: str
    top: int
    bottom: int
    offset: int
    subject: int
    source: int

    def other(self, backward: bool) -> int:
        """The value at the end that was not known."""
        return self.subject if backward else self.source


def relate(
    rng: Rng, kind: str, value: int, backward: bool, sensible: range, scales: list[tuple[int, int]] | None = None
) -> Relation | None:
    """A relation with `value` as its subject, or as its source if `backward`. None if the numbers do not fit."""
    scales = scales or _SCALES.get(kind)
    offset = _SIGNS[kind] * rng.between(2, 9 if scales else 6 + value // 2) if kind in _SIGNS else 0
    fitting = []
    for top, bottom in scales or [(1, 1)]:
        other, rest = (
            divmod(value * top + offset * bottom, bottom) if backward else divmod((value - offset) * bottom, top)
        )
        if not rest and other in sensible and other != value:
            fitting.append((top, bottom, other))
    if not fitting:
        return None
    top, bottom, other = rng.choice(fitting)
    return Relation(kind, top, bottom, offset, *((other, value) if backward else (value, other)))


def share_out(rng: Rng, value: int, gap: bool, sensible: range) -> Relation | None:
    """A relation between two amounts whose total is `value`, or whose gap is, with the subject the larger."""
    # A gap between amounts that are compared by their difference would be stated outright.
    kind = rng.choice(("times", "ratio", "percent_more") if gap else COMPARISONS)
    offset = _SIGNS[kind] * rng.between(2, 9) if kind in _SIGNS else 0
    for top, bottom in rng.shuffled(_SCALES.get(kind, [(1, 1)])):
        source, rest = divmod((value - offset) * bottom, top - bottom if gap else top + bottom)
        subject = value + source if gap else value - source
        if not rest and source in sensible and subject in sensible and source != subject:
            return Relation(kind, top, bottom, offset, subject, source)
    return None
