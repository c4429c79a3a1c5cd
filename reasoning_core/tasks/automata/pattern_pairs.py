"""Matched sets of patterns: one, the same respelled, and that respelling with two of its parts exchanged.

A pattern is a tree of slots. Each slot holds the narrow or the wide side of a law, in one of its spellings. A fork
is a choice between the two sides of one law, over the same letters, each with a letter of its own. To exchange
those sides changes the meaning, and on the page it changes only which letter goes with which.
"""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.rng import Rng
from reasoning_core.kits.regex.patterns import Item, parse

NESTING_SHARE = 0.5
# The nth narrow and wide spellings look alike. In this share of forks the two patterns may both use number n, so that
# an exchange brings lookalikes together. With more, unequal pairs are the more alike; with fewer, equivalent ones are.
LOOKALIKE_SHARE = 0.4


class Law(NamedTuple):
    narrow: list[Item]
    wide: list[Item]


class Join(NamedTuple):
    is_choice: bool
    spellings: list[Item]


def _parsed(spellings: Iterable[str]) -> list[Item]:
    return [parse(f"({spelling})")[0] for spelling in spellings]


def _backwards(item: Item) -> Item:
    return replace(item, branches=tuple(tuple(map(_backwards, branch[::-1])) for branch in item.branches))


def _both_ways(entries: list[dict[str, list[str]]]) -> list[Law]:
    laws = [Law(_parsed(entry["narrow"]), _parsed(entry["wide"])) for entry in entries]
    return laws + [Law(list(map(_backwards, law.narrow)), list(map(_backwards, law.wide))) for law in laws]


TABLE = tomllib.loads(Path(__file__).with_name("laws.toml").read_text(encoding="utf-8"))
JOINS = [Join(join["is_choice"], _parsed(join["spellings"])) for join in TABLE["joins"]]
FORKS = _parsed(TABLE["forks"])
LAWS, FORK_LAWS = _both_ways(TABLE["laws"]), _both_ways(TABLE["fork_laws"])


class Node(Struct, eq=False):
    parts: "Parts"


class Fork(NamedTuple):
    narrow: Node
    wide: Node
    choices_above: int


Parts = dict[str, Node | str]
"""What stands for each variable of a spelling: a smaller tree or some letters."""
Spelling = dict[Node, Item]


class MatchedSet(NamedTuple):
    first: str
    agreeing: str
    differing: str


def _written(item: Item, node: Node, spelling: Spelling, rng: Rng) -> list[str]:
    """The alternatives of a part of a node's spelling, with no needless brackets."""
    if item.branches:
        options = []
        for branch in item.branches:
            parts = [_written(part, node, spelling, rng) for part in branch]
            if len(parts) == 1:
                options += parts[0]
            else:
                options.append("".join([part[0] if len(part) == 1 else f"({'|'.join(part)})" for part in parts]))
        rng.shuffle(options)
    else:
        inner = node.parts[item.atom]
        options = [inner] if isinstance(inner, str) else _written(spelling[inner], inner, spelling, rng)
    if quantifier := item.text[len(item.atom) :]:
        body = "|".join(options)
        if len(body) > 1:
            return [f"({body}){quantifier}"]
        return [rng.choice(TABLE["repeats"][quantifier]).replace("y", body)]
    return options


class _Tree:
    def __init__(self, rng: Rng, letters: list[str], size: int, gap: int) -> None:
        self.rng, self.letters, self.gap = rng, letters, gap
        self.forks: list[Fork] = []
        self.lone_slots: list[Node] = []
        self.first: Spelling = {}
        self.second: Spelling = {}
        self.root = self._grow(size, 0)

    def _grow(self, size: int, choices_above: int) -> Node:
        """A tree of `size` slots. It has a fork if it has two slots or more."""
        rng = self.rng
        if size == 2:
            return self._fork(choices_above)
        parts = self._some_letters()
        if size == 1 or rng.chance(NESTING_SHARE):
            if size > 1:
                parts["x"] = self._grow(size - 1, choices_above + 1)
            self.lone_slots.append(self._node(parts, rng.choice(rng.choice(LAWS))))
            return self.lone_slots[-1]
        join, left = rng.choice(JOINS), rng.between(1, size - 1)
        parts["x"] = self._grow(left, choices_above + join.is_choice)
        parts["w"] = self._grow(size - left, choices_above + join.is_choice)
        return self._node(parts, join.spellings)

    def _fork(self, choices_above: int) -> Node:
        rng = self.rng
        law, inside = rng.choice(FORK_LAWS), self._some_letters()
        fork = Fork(self._node(inside, law.narrow), self._node(inside, law.wide), choices_above)
        if not rng.chance(LOOKALIKE_SHARE):
            numbers, cut = rng.shuffled(range(len(law.narrow))), rng.between(1, len(law.narrow) - 1)
            for spelling, own in ((self.first, numbers[:cut]), (self.second, numbers[cut:])):
                spelling[fork.narrow], spelling[fork.wide] = law.narrow[rng.choice(own)], law.wide[rng.choice(own)]
        self.forks.append(fork)
        between = "".join([rng.choice(self.letters) for _ in range(self.gap)])
        parts: Parts = {**self._some_letters(), "x": fork.narrow, "w": fork.wide, "v": between}
        return self._node(parts, [rng.choice(FORKS)])

    def _some_letters(self) -> Parts:
        return dict(zip("xyz", self.rng.sample(self.letters, 3), strict=True))

    def _node(self, parts: Parts, spellings: list[Item]) -> Node:
        """The two patterns spell it differently, if they can."""
        node = Node(parts)
        self.first[node], self.second[node] = self.rng.sample(spellings, 2) if spellings[1:] else spellings * 2
        return node

    def text(self, spelling: Spelling) -> str:
        return "|".join(_written(spelling[self.root], self.root, spelling, self.rng))


def draw_matched_set(rng: Rng, letters: list[str], size: int, gap: int, widened: bool) -> MatchedSet:
    """`agreeing` is equivalent to `first`, or, if `widened`, contains it.

    In a fork, `gap` letters lie between each side and its own letter, so that no short window sees both.
    """
    tree = _Tree(rng, letters, size, gap)
    if widened and tree.lone_slots:
        slot, law = rng.choice(tree.lone_slots), rng.choice(LAWS)
        tree.first[slot], tree.second[slot] = rng.choice(law.narrow), rng.choice(law.wide)
    # The difference lies behind the most choices, where a few trial strings seldom reach.
    narrow, wide, _ = max(rng.shuffled(tree.forks), key=lambda fork: fork.choices_above)
    exchanged = tree.second | {narrow: tree.second[wide], wide: tree.second[narrow]}
    return MatchedSet(tree.text(tree.first), tree.text(tree.second), tree.text(exchanged))
