"""Look for an isomorphism: group the nodes by degree, split the groups by their neighbours, and try what is left."""

from collections.abc import Generator, Iterable
from typing import TypeVar

from msgspec.structs import replace

from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Search
from reasoning_core.kits.graphs.notation import LARGEST_SEARCHED
from reasoning_core.tasks.graphs.isomorphism_steps import Map, MapAlone, MapLeaf, Pair
from reasoning_core.tasks.graphs.matching_steps import DegreeGroup, Exhausted, GoBack, Group, Part, Split, Try, Uneven

T = TypeVar("T")
Steps = Generator[Kind, None, T]
Neighbours = dict[str, list[str]]


def _size(group: Group) -> int:
    return len(group.first)


def _neighbour_counts(near: Neighbours, names: Iterable[str]) -> dict[str, int]:
    """For each node next to one of `names`, how many of them it is next to."""
    counts: dict[str, int] = {}
    for name in names:
        for other in near[name]:
            counts[other] = counts.get(other, 0) + 1
    return counts


def _parts(group: Group, first: dict[str, int], second: dict[str, int]) -> list[Part]:
    """The nodes of a group by their counts in the `first` and the `second` graph."""
    here: dict[int, list[str]] = {}
    there: dict[int, list[str]] = {}
    for name in group.first:
        here.setdefault(first.get(name, 0), []).append(name)
    for name in group.second:
        there.setdefault(second.get(name, 0), []).append(name)
    return [
        Part(Group(tuple(here.get(count, ())), tuple(there.get(count, ()))), count) for count in sorted(here | there)
    ]


class Grouping:
    """The group of every node of two graphs."""

    def __init__(self, near_first: Neighbours, near_second: Neighbours, groups: Iterable[Group] = ()) -> None:
        self.near_first, self.near_second = near_first, near_second
        self.of_first: dict[str, Group] = {}
        self.of_second: dict[str, Group] = {}
        self._enter(groups)

    @classmethod
    def of(cls, pair: Pair) -> "Grouping":
        first, second = (
            dict(zip(each.names, each.successor_names(), strict=True)) for each in (pair.first, pair.second)
        )
        return cls(first, second)

    def _enter(self, groups: Iterable[Group]) -> None:
        of_first, of_second = self.of_first, self.of_second
        for group in groups:
            for name in group.first:
                of_first[name] = group
            for name in group.second:
                of_second[name] = group

    def by_degree(self) -> Steps[bool]:
        """Make the first groups, and refine them. False at a dead end."""
        first, second = ({name: len(near[name]) for name in near} for near in (self.near_first, self.near_second))
        parts = _parts(Group(tuple(first), tuple(second)), first, second)
        for part in parts:
            yield DegreeGroup(part.count, part.group)
            if len(part.group.first) != len(part.group.second):
                yield Uneven(part.group)
                return False
        return (yield from self._refine([part.group for part in parts]))

    def _refine(self, parts: list[Group]) -> Steps[bool]:
        """Enter the parts of a group, and split by the smallest new group until none splits. False at a dead end."""
        of_first, of_second = self.of_first, self.of_second
        self._enter(parts)
        # The counts in the largest part follow from those in the whole and in the other parts.
        waiting = sorted(parts, key=_size)[:-1]
        while waiting:
            by = waiting.pop(0)
            first = _neighbour_counts(self.near_first, by.first)
            second = _neighbour_counts(self.near_second, by.second)
            for group in dict.fromkeys([*map(of_first.__getitem__, first), *map(of_second.__getitem__, second)]):
                if len(group.first) == 1 and first.get(group.first[0]) == second.get(group.second[0]):
                    continue
                if len(split := _parts(group, first, second)) == 1:
                    continue
                yield Split(by, tuple(split))
                parts = sorted([part.group for part in split], key=_size)
                for new in parts:
                    if len(new.first) != len(new.second):
                        yield Uneven(new)
                        return False
                self._enter(parts)
                if group in waiting:
                    waiting.remove(group)
                    waiting += parts
                else:
                    waiting += parts[:-1]
                waiting.sort(key=_size)
        return True

    def open_groups(self) -> list[Group]:
        """The groups that leave a choice. Those of the greatest degree settle most, and come first."""
        groups = dict.fromkeys([group for group in self.of_first.values() if len(group.first) > 1])
        return sorted(groups, key=lambda group: (-len(self.near_first[group.first[0]]), _size(group)))

    def tries(self, group: Group, deeper: bool = True) -> Steps["Grouping | None"]:
        """Try each image for the group's first node, until one holds. If `deeper`, it must lead to a whole mapping."""
        node = group.first[0]
        for image in group.second:
            yield Try(node, image, group)
            supposed = Grouping(self.near_first, self.near_second, dict.fromkeys(self.of_first.values()))
            if (yield from supposed._refine(group.divided(node, image))):
                found = (yield from supposed.completed()) if deeper else supposed
                if found:
                    return found
            yield GoBack(node, image)
        yield Exhausted(node, group)
        return None

    def completed(self) -> Steps["Grouping | None"]:
        """A grouping that leaves no choice, if there is one."""
        groups = self.open_groups()
        return (yield from self.tries(groups[0])) if groups else self


def _needed(steps: list[Kind]) -> list[Kind]:
    """The steps that the last one rests on, each citing the one before."""
    wanted: set[Group] = set()
    kept = []
    for step in reversed(steps):
        if isinstance(step, DegreeGroup) and _sorted(step.group) not in wanted:
            continue
        if isinstance(step, Split):
            made = {_sorted(part.group) for part in step.parts}
            if wanted.isdisjoint(made):
                continue
            wanted -= made
            wanted |= {_sorted(step.by), _sorted(step.whole())}
        elif isinstance(step, Try | Uneven):
            wanted.add(_sorted(step.group))
        kept.append(step)
    return [replace(step, cites=(place - 1,) if place else ()) for place, step in enumerate(reversed(kept))]


def _sorted(group: Group) -> Group:
    return Group(tuple(sorted(group.first)), tuple(sorted(group.second)))


def refutation(pair: Pair) -> list[Kind]:
    """A short proof that the graphs differ: a node whose every image fails, and only the splits that show it."""
    grouping = Grouping.of(pair)
    opening = list(grouping.by_degree())
    if isinstance(opening[-1], Uneven):
        return _needed(opening)
    for group in grouping.open_groups():
        tries = list(grouping.tries(group, deeper=False))
        if isinstance(tries[-1], Exhausted):
            return _needed(opening + tries)
    raise Reject("no single node tells the graphs apart")


def search_for_mapping(pair: Pair) -> Search:
    if max(len(pair.first.names), len(pair.second.names)) > LARGEST_SEARCHED:
        return None
    grouping = Grouping.of(pair)
    found = (yield from grouping.completed()) if (yield from grouping.by_degree()) else None
    if found is None:
        return "no"
    images = {name: group.second[0] for name, group in found.of_first.items()}
    for name, near in found.near_first.items():
        kind = Map if len(near) > 1 else MapLeaf if near else MapAlone
        yield kind(name, images[name], tuple(near), tuple(map(images.__getitem__, near)))
    return "yes"
