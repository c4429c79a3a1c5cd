"""The three kinds of problem of `counting`, with the counts of their parts."""

from collections.abc import Mapping, Sequence
from functools import cache
from math import comb, factorial, perm
from typing import NamedTuple

from msgspec import Struct


class Worked(NamedTuple):
    value: int
    work: str


class Neighbours(Struct, frozen=True):
    """The second colour never comes directly after the first."""

    first: int
    second: int
    either_order: bool
    form: int


class Place(Struct, frozen=True):
    """The item in this place, counted from 1, has the colour or has not."""

    place: int
    colour: int
    has: bool
    form: int


class Colouring(Struct, frozen=True, tag=True):
    setting: int
    length: int
    colours: tuple[str, ...]
    neighbours: tuple[Neighbours, ...]
    places: tuple[Place, ...]

    def predecessors(self) -> list[list[int]]:
        """For each colour, those that may come directly before it."""
        barred = {(rule.first, rule.second) for rule in self.neighbours}
        barred |= {(rule.second, rule.first) for rule in self.neighbours if rule.either_order}
        colours = range(len(self.colours))
        return [[before for before in colours if (before, colour) not in barred] for colour in colours]

    def endings(self) -> list[list[int]]:
        """`[n - 1][colour]` counts the ways to colour the first n items that end in the colour."""
        predecessors, rules = self.predecessors(), {rule.place: rule for rule in self.places}
        table: list[list[int]] = []
        counts = [1] * len(self.colours)
        for place in range(1, self.length + 1):
            if table:
                counts = [sum([counts[before] for before in befores]) for befores in predecessors]
            if rule := rules.get(place):
                counts = [count * ((colour == rule.colour) == rule.has) for colour, count in enumerate(counts)]
            table.append(counts)
        return table


class Quota(Struct, frozen=True):
    """A group of people, and how many of them may be chosen."""

    name: str
    size: int
    rule: str
    """`at_least`, `at_most`, `between`, `odd` or `even`."""
    least: int
    most: int
    tie: str
    """What holds of the named people: one is `required`, or two are `rivals` or `partners`. Empty if none is named."""
    people: tuple[str, ...]
    form: int

    def ways(self) -> Mapping[int, Worked]:
        """The ways to choose each number of people that can be chosen."""
        return _ways(self.size, range(self.least, self.most + 1, 2 if self.rule in ("odd", "even") else 1), self.tie)


@cache
def _ways(size: int, counts: range, tie: str) -> Mapping[int, Worked]:
    ways = {}
    for count in counts:
        if tie == "required":
            value, work = comb(size - 1, count - 1) if count else 0, f"C({size - 1}, {count - 1})"
        elif tie == "rivals" and count >= 2:
            value = comb(size, count) - comb(size - 2, count - 2)
            work = f"C({size}, {count}) - C({size - 2}, {count - 2})"
        elif tie == "partners":
            others = [taken for taken in (count, count - 2) if 0 <= taken <= size - 2]
            value = sum(comb(size - 2, taken) for taken in others)
            work = " + ".join(f"C({size - 2}, {taken})" for taken in others)
        else:
            value, work = comb(size, count), f"C({size}, {count})"
        if value:
            ways[count] = Worked(value, work)
    return ways


def with_group(counts: dict[int, int], ways: Mapping[int, Worked]) -> dict[int, int]:
    """From the selections of each size, those that may draw on one more group."""
    combined: dict[int, int] = {}
    for taken, (value, _) in ways.items():
        for size, count in counts.items():
            combined[size + taken] = combined.get(size + taken, 0) + count * value
    return combined


class Selection(Struct, frozen=True, tag=True):
    setting: int
    size: int
    groups: tuple[Quota, ...]


# A group with one of these rules can join a line whose other groups have such rules, in any order.
PLAIN_RULES = ("free", "together", "block", "ordered", "led")
# These depend on everyone else in the line, so a line has at most one of each tuple, and they join it last.
SPREAD_RULES = ("apart", "split", "inside")
END_RULES = ("front", "back", "ends")


class Party(Struct, frozen=True):
    """A group of people, and how it must stand in a line."""

    name: str
    size: int
    rule: str
    form: int

    @property
    def turn(self) -> int:
        return 0 if self.rule in PLAIN_RULES else 1 if self.rule in SPREAD_RULES else 2

    def joining(self, units: int) -> Worked:
        """The ways to join a line of `units` people and unbroken blocks."""
        size, gaps, places = self.size, units + 1, units + self.size
        match self.rule:
            case "free":
                return Worked(perm(places, size), f"P({places}, {size})" if units else f"{size}!")
            case "together":
                return Worked(gaps * factorial(size), f"{gaps} * {size}!" if units else f"{size}!")
            case "block":
                return Worked(gaps, str(gaps))
            case "ordered":
                return Worked(comb(places, size), f"C({places}, {size})")
            case "led":
                return Worked(comb(places, size) * factorial(size - 1), f"C({places}, {size}) * {size - 1}!")
            case "apart":
                return Worked(perm(gaps, size), f"P({gaps}, {size})")
            case "split":
                return Worked(perm(places, size) - gaps * factorial(size), f"(P({places}, {size}) - {gaps} * {size}!)")
            case "inside":
                return Worked(perm(max(places - 2, 0), size), f"P({places - 2}, {size})")
        return Worked(factorial(size), f"{size}!")


def joinings(parties: Sequence[Party]) -> dict[str, Worked]:
    """A factor for each group, in the order in which they join the line. The product counts the lines."""
    factors, units = {}, 0
    for party in sorted(parties, key=lambda party: party.turn):
        factors[party.name] = party.joining(units)
        units += 1 if party.rule in ("together", "block") else party.size
    return factors


class Lineup(Struct, frozen=True, tag=True):
    setting: int
    groups: tuple[Party, ...]


class Count(Struct, frozen=True):
    things: Colouring | Selection | Lineup
