"""A rotation sends what is at each of some spots to the next, and what is at the last to the first. Two make a swap.

A random rotation of all spots but one is *wide*: it sends a thing to every spot, its own included, equally often. A
solver that leaves out one wide rotation therefore does no better than a guess.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

Spot = TypeVar("Spot", bound=Hashable)


def rotated(spot: Spot, rotation: Sequence[Spot]) -> Spot:
    """Where a thing at `spot` goes."""
    return rotation[rotation.index(spot) + 1 - len(rotation)] if spot in rotation else spot


def rotation_text(rotation: Sequence[str]) -> str:
    return ", ".join([f"{spot} to {rotation[place + 1 - len(rotation)]}" for place, spot in enumerate(rotation)])


def rotations_key(rotations: Iterable[Sequence[Hashable]]) -> str:
    """For each spot, the rotations that name it and those that moved what ends there. No renaming changes this."""
    named: dict[Hashable, int] = {}
    moved: dict[Hashable, int] = {}
    for position, rotation in enumerate(rotations):
        bit = 1 << position
        arriving = moved.get(rotation[-1], 0) if rotation else 0
        for spot in rotation:
            named[spot] = named.get(spot, 0) | bit
            arriving, moved[spot] = moved.get(spot, 0), arriving | bit
    return str(sorted([(named[spot], moved[spot]) for spot in named]))
