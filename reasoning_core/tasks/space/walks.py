"""Landmarks and walkers on a grid, and where their turns and moves take them."""

import re
from typing import Literal, NamedTuple

from msgspec import Struct

from reasoning_core.core.errors import Unreadable

Question = Literal["compass", "viewpoint", "taxicab"]
COMPASS = ("north", "east", "south", "west")
OWN_WAYS = ("ahead", "right", "behind", "left")
"""A direction is a place in one of these lists: a number of quarter turns clockwise."""


class Offset(NamedTuple):
    east: int = 0
    north: int = 0

    def plus(self, other: "Offset", times: int = 1) -> "Offset":
        return Offset(self.east + times * other.east, self.north + times * other.north)

    def seen_facing(self, heading: int) -> "Offset":
        """With east standing for right, and north for ahead."""
        east, north = self
        for _ in range(heading):
            east, north = -north, east
        return Offset(east, north)

    def parts(self, ways: tuple[str, ...] = COMPASS) -> list[tuple[int, str]]:
        """How far it goes, and which way, on each axis along which it goes at all."""
        up, right, down, left = ways
        east, north = self
        both = (abs(north), up if north > 0 else down), (abs(east), right if east > 0 else left)
        return [part for part in both if part[0]]

    def text(self, ways: tuple[str, ...] = COMPASS) -> str:
        return ", ".join([f"{size} {way}" for size, way in self.parts(ways)]) or f"0 {ways[0]}"


UNITS = (Offset(0, 1), Offset(1, 0), Offset(0, -1), Offset(-1, 0))


def read_offset(text: str, ways: tuple[str, ...] = COMPASS) -> Offset:
    """One or two parts, such as `3 north` or `west 2`, on different axes and in either order."""
    words = re.findall(r"[-+]?\w+|[^\s,;:]", text.lower())
    offset, axes = Offset(), set()
    for start in range(0, len(words) or 1, 2):
        match sorted(words[start : start + 2]):
            case [size, way] if re.fullmatch(r"[-+]?[0-9]{1,9}", size) and way in ways:
                direction = ways.index(way)
            case _:
                raise Unreadable(f"not distances that are each one of: {', '.join(ways)}")
        if direction % 2 in axes:
            raise Unreadable("more than one answer")
        axes.add(direction % 2)
        offset = offset.plus(UNITS[direction], int(size))
    return offset


class Placement(Struct, frozen=True):
    """Where a landmark is, or a walker starts, from a landmark."""

    thing: str
    anchor: str
    offset: Offset
    form: int = 0


class Action(Struct, frozen=True):
    walker: str
    kind: Literal["turn", "copy", "walk", "travel"]
    """`turn` counts from the walker's own heading, and `copy` from the model's. A `walk` goes one of the walker's own
    ways, and `travel` goes by the compass. Neither changes the heading."""
    direction: int
    length: int = 0
    model: str = ""
    form: int = 0

    @property
    def moves(self) -> bool:
        return self.kind in ("walk", "travel")


class Outing(Struct, frozen=True):
    setting: str
    placements: tuple[Placement, ...]
    """They form a tree."""
    headings: dict[str, int]
    """The way that each walker faces at the start."""
    actions: tuple[Action, ...]
    question: Question
    target: str
    origin: str

    def links(self) -> dict[str, dict[str, Offset]]:
        """For each thing, the offsets from it that one placement gives."""
        links: dict[str, dict[str, Offset]] = {}
        for one in self.placements:
            links.setdefault(one.anchor, {})[one.thing] = one.offset
            links.setdefault(one.thing, {})[one.anchor] = Offset(-one.offset.east, -one.offset.north)
        return links


class Start(NamedTuple):
    offset: Offset
    found_from: str


def starts_from(origin: str, links: dict[str, dict[str, Offset]]) -> dict[str, Start]:
    """Where each thing is from `origin` before anyone moves, nearest links first."""
    starts, queue = {origin: Start(Offset(), origin)}, [origin]
    for known in queue:
        for thing, offset in links[known].items():
            if thing not in starts:
                starts[thing] = Start(starts[known].offset.plus(offset), known)
                queue.append(thing)
    return starts


class Outcome(NamedTuple):
    """What one action comes to."""

    heading: int
    move: Offset
    total: Offset
    """All of the walker's moves so far."""
    rests_on: tuple[int, ...]
    """The places of the latest turn and the latest move that it builds on."""


class Run:
    """All the actions, carried out."""

    def __init__(self, outing: Outing) -> None:
        self.outcomes: list[Outcome] = []
        self.headings = dict(outing.headings)
        self.totals = dict.fromkeys(outing.headings, Offset())
        self.last_turn: dict[str, int] = {}
        self.last_move: dict[str, int] = {}
        for place, action in enumerate(outing.actions):
            walker, move = action.walker, Offset()
            guide = action.model or walker
            way, rests_on = action.direction, []
            if action.kind != "travel":
                way = (way + self.headings[guide]) % 4
                rests_on += [self.last_turn[guide]] if guide in self.last_turn else []
            if action.moves:
                move = move.plus(UNITS[way], action.length)
                rests_on += [self.last_move[walker]] if walker in self.last_move else []
                self.totals[walker], self.last_move[walker] = self.totals[walker].plus(move), place
            else:
                self.headings[walker], self.last_turn[walker] = way, place
            self.outcomes.append(Outcome(self.headings[walker], move, self.totals[walker], tuple(rests_on)))

    def at_end(self, target: str, origin: str, at_start: Offset) -> Offset:
        return at_start.plus(self.totals.get(target, Offset())).plus(self.totals.get(origin, Offset()), -1)
