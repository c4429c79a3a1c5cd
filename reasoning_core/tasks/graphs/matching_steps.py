"""The steps that narrow down an isomorphism: groups of nodes that must match, tries, dead ends and going back."""

import re
from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.fields import Field, Integer, Slipping, listed
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import require
from reasoning_core.kits.graphs.graph import Names
from reasoning_core.kits.graphs.notation import NAME, NODE, Node, stranger
from reasoning_core.tasks.graphs.isomorphism_steps import DEAD_END, Comparison, Guess


class Group(Struct, frozen=True, gc=False, cache_hash=True):
    """Nodes of graph 1, and the nodes of graph 2 that they must go to, in no known order."""

    first: Names
    second: Names

    def nodes(self, known: Comparison) -> tuple[frozenset[int], frozenset[int]]:
        """The group as a fact."""
        pair = known.problem
        return frozenset(pair.first.nodes(self.first)), frozenset(pair.second.nodes(self.second))

    def divided(self, node: str, image: str) -> list["Group"]:
        """The groups that it falls into if `node` goes to `image`."""
        first = tuple([name for name in self.first if name != node])
        second = tuple([name for name in self.second if name != image])
        return [Group((node,), (image,)), Group(first, second)]


class Part(Struct, gc=False):
    """The nodes of a group that have `count` neighbours in another."""

    group: Group
    count: int


def _show_group(group: Group) -> str:
    return f"[{', '.join(group.first) or 'none'} / {', '.join(group.second) or 'none'}]"


def _read_group(text: str) -> Group:
    first, second = (tuple(re.findall(rf"\b{NAME}", side)) for side in text.upper().split("/"))
    return Group(first, second)


def _read_part(text: str) -> Part:
    group, _, count = text.partition("]")
    return Part(_read_group(group), int(count.split()[-1]))


def _show_part(part: Part) -> str:
    return f"{_show_group(part.group)} have {part.count}"


_SIDE = rf"(?:none|{listed(NODE).pattern})"
_GROUP = Field(rf"\[{_SIDE} ?/ ?{_SIDE}\]", read=_read_group, show=_show_group)
_PART = Field(rf"{_GROUP.pattern} ha(?:ve|s) \d{{1,3}}", read=_read_part, show=_show_part)
Grouped = Annotated[Group, _GROUP]


def _need(known: Comparison, group: Group) -> None:
    known.need_here(group.nodes(known), f"no line shows that {_show_group(group)} is a group")


def _with_node(group: Group, lost: str, gained: str, at: Slipping) -> Group:
    """The group with one node of graph 1 in place of another, and still in the graph's order."""
    names = {*group.first, gained} - {lost}
    return replace(group, first=tuple([name for name in at.problem.first.names if name in names]))


def _misgrouped(group: Group, at: Slipping) -> Group | None:
    other = stranger(at.problem.first, group.first, at.rng)
    return _with_node(group, at.rng.choice(group.first), other, at) if other and group.first else None


def _mixed_up(parts: tuple[Part, ...], at: Slipping) -> tuple[Part, ...] | None:
    """Two nodes of different parts change places."""
    one, other, *rest = parts
    if not one.group.first or not other.group.first:
        return None
    a, b = at.rng.choice(one.group.first), at.rng.choice(other.group.first)
    return Part(_with_node(one.group, a, b, at), one.count), Part(_with_node(other.group, b, a, at), other.count), *rest


class DegreeGroup(Kind):
    """all nodes of one degree. A group such as `[A, B / 4, 5]` holds nodes of graph 1, and those of graph 2 that they
    must go to. An empty side is `none`"""

    rule = "group"
    form = "Degree {degree}: {group}"
    slips = {"group": _misgrouped}

    degree: Integer
    group: Grouped

    def check(self, known: Comparison) -> None:
        sides = self.group.nodes(known)
        for number, side in enumerate(sides, 1):
            actual = {node for node, near in enumerate(known.successors[number]) if len(near) == self.degree}
            require(side == actual, f"those are not the nodes of degree {self.degree} in graph {number}")
        known.establish_here(sides)


class Split(Kind):
    """one group falls into smaller ones, by how many neighbours its nodes have in a group, as
    `[C / 7] have 0; [D, E / 8, 9] have 1`"""

    form = "Split by [[neighbours|neighbors]] in {by}: {parts}"
    slips = {"parts": _mixed_up}

    by: Grouped
    parts: Annotated[tuple[Part, ...], listed(_PART, "; ")]

    def whole(self) -> Group:
        """The group that is split."""
        first = tuple([name for part in self.parts for name in part.group.first])
        return Group(first, tuple([name for part in self.parts for name in part.group.second]))

    def check(self, known: Comparison) -> None:
        counted = self.by.nodes(known)
        for part in self.parts:
            sides = part.group.nodes(known)
            for number, (side, among) in enumerate(zip(sides, counted, strict=True), 1):
                for node in sorted(side):
                    count = len(among.intersection(known.successors[number][node]))
                    name = known.problem.graph(number).names[node]
                    require(count == part.count, f"the count for {name} in graph {number} is {count}, not {part.count}")
            known.establish_here(sides)
        require(len({part.count for part in self.parts}) == len(self.parts), "two parts have the same count")
        _need(known, self.whole())
        _need(known, self.by)


class Try(Kind):
    """suppose so, which makes a group of the two nodes and another of the rest"""

    form = "Try {node} to {image} in {group}"
    slips = {"image": lambda image, at: stranger(at.problem.second, at.step.group.second, at.rng)}

    node: Node
    image: Node
    group: Grouped

    def check(self, known: Comparison) -> None:
        require(self.node in self.group.first, f"{self.node} is not on the first side of that group")
        require(self.image in self.group.second, f"{self.image} is not on the second side of that group")
        _need(known, self.group)
        known.guesses.append(Guess(self.node, self.image, known.position))
        for group in self.group.divided(self.node, self.image):
            known.establish_here(group.nodes(known))


def _the_even_group(group: Group, at: Slipping) -> Group | None:
    """The group that was counted in is blamed."""
    before = at.steps[at.position - 1]
    return before.by if isinstance(before, Split) else None


class Uneven(Kind):
    """a group that cannot be matched. Where no try is open, a dead end shows that the answer is no."""

    rule = "dead end"
    form = "Dead end: the sides of {group} differ in size"
    slips = {"group": _the_even_group}
    fails = True

    group: Grouped

    def check(self, known: Comparison) -> None:
        require(len(self.group.first) != len(self.group.second), "the two sides have the same size")
        _need(known, self.group)
        known.establish_here(DEAD_END)


class Exhausted(Kind):
    """after going back from each of them"""

    rule = "dead end"
    form = "Dead end: every try for {node} in {group} has failed"
    slips = {"node": lambda node, at: stranger(at.problem.first, at.step.group.first, at.rng)}
    fails = True

    node: Node
    group: Grouped

    def check(self, known: Comparison) -> None:
        require(self.node in self.group.first, f"{self.node} is not on the first side of that group")
        _need(known, self.group)
        for image in self.group.second:
            known.need_here(("ruled out", self.node, image), f"{self.node} to {image} has not been ruled out")
        known.establish_here(DEAD_END)


class GoBack(Kind):
    """after a dead end, give up the latest open try and all the groups that came of it"""

    form = "Go back: {node} cannot go to {image}"
    slips = {"image": lambda image, at: stranger(at.problem.second, (image,), at.rng)}
    fails = True

    node: Node
    image: Node

    def check(self, known: Comparison) -> None:
        require(known.guesses, "no try is open")
        node, image, _ = known.guesses[-1]
        require((self.node, self.image) == (node, image), f"the latest open try is {node} to {image}")
        known.need_here(DEAD_END, "the try has not come to a dead end")
        known.guesses.pop()
        known.establish_here(("ruled out", node, image))
