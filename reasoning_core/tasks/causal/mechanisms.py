"""Random tables and gates that pass a signal along a skeleton's paths, so that it outlasts any number of links.

Each node's states are ranked at random. A node most likely takes the rank that its parents agree on. Where they
disagree it leans to one state of its own, as an AND or an OR does, so the two routes of a loop cannot be treated as
independent. Where its switch is not at rank 0, its row of probabilities is arbitrary.
"""

from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from itertools import product
from math import prod

from reasoning_core.core.draw import Draw
from reasoning_core.tasks.causal.networks import Mechanism, Node
from reasoning_core.tasks.causal.skeletons import Skeleton

NAMES = "ABCDEFGHJKLMNQRSTVWXY"
STATES = {
    2: (("no", "yes"), ("off", "on"), ("false", "true"), ("low", "high"), ("absent", "present"), ("0", "1")),
    3: (("low", "medium", "high"), ("none", "mild", "severe"), ("cold", "warm", "hot"), ("0", "1", "2")),
    4: (("none", "low", "medium", "high"), ("0", "1", "2", "3")),
}
_MORE_NAMES = [*NAMES, *[f"{name}2" for name in NAMES]]
_MOST_ROWS = 12
_CENTS = [Decimal(f"0.{cents:02}".rstrip("0")) for cents in range(100)]


@cache
def peaked(size: int, least: int, most: int) -> list[list[tuple[Decimal, ...]]]:
    """For each state, the distributions in hundredths that give it from `least` to `most`, and no state 0."""
    found = []
    for peak in range(least, most + 1):
        left = 100 - peak
        shares = [rest for rest in product(range(1, left, 1 + left // 10), repeat=size - 2) if sum(rest) < left]
        # Each peak gets a like share, though a low one leaves more ways to share out the rest.
        for rest in shares * (1 + 40 // max(1, len(shares))):
            found.append(tuple([_CENTS[cents] for cents in (peak, *rest, left - sum(rest))]))
    return [[(*row[1 : state + 1], row[0], *row[state + 1 :]) for row in found] for state in range(size)]


def _gates(draw: Draw, skeleton: Skeleton) -> set[int]:
    """One or more nodes to be noisy gates, mostly among those with several parents."""
    chances = {node: 0.45 if len(above) > 1 else 0.12 for node, above in enumerate(skeleton.parents) if above}
    return {node for node, chance in chances.items() if draw.chance(chance)} or {min(chances)}


class Mechanisms:
    """Names and states for a skeleton's nodes, and any number of draws of their mechanisms."""

    def __init__(self, draw: Draw, skeleton: Skeleton, links: int, gated: bool) -> None:
        self._draw, self._skeleton = draw, skeleton
        # The longer the path, the less each link may lose. Weak links, if it has any, take much of the loss.
        self._firm = 100 - min(35, (65 if skeleton.weak_links else 90) // (links + 1))
        wider = 0.2 + 0.01 * draw.level
        lucks = [draw.random() for _ in skeleton.parents]
        self.sizes = sizes = [2 if luck > wider else 3 if luck > wider / 6 else 4 for luck in lucks]
        self._gates = _gates(draw, skeleton) if gated else set()
        for node, parents in enumerate(skeleton.parents):
            while node not in self._gates and prod([sizes[parent] for parent in parents]) > _MOST_ROWS:
                sizes[max(parents, key=sizes.__getitem__)] -= 1
        self.parents = [tuple(draw.shuffled(parents)) for parents in skeleton.parents]
        self._names, style = draw.sample(NAMES if len(sizes) <= len(NAMES) else _MORE_NAMES, len(sizes)), draw.random()
        self._states = [STATES[size][int(style * len(STATES[size]))] for size in sizes]
        self.ranked: Sequence[Sequence[int]] = [draw.shuffled(range(size)) for size in sizes]
        """Each node's states, in order of rank."""

    def draw(self) -> list[Node]:
        return [self._gate(node) if node in self._gates else self._table(node) for node in range(len(self.sizes))]

    def _reliable(self, node: int) -> list[list[tuple[Decimal, ...]]]:
        """For each state, the rows with which `node` may pass it on."""
        return peaked(self.sizes[node], 55 if node in self._skeleton.weak_links else self._firm, 99)

    def _table(self, node: int) -> Node:
        skeleton, choice, size = self._skeleton, self._draw.choice, self.sizes[node]
        parents, own = self.parents[node], self.ranked[node]
        if not parents:
            # A switch that is often thrown would mask the far end of a long path.
            is_switch = node in skeleton.switches.values()
            least, most = (68, 86) if is_switch and skeleton.weak_links else (100 // size, 80)
            numbers = choice(peaked(size, least, most)[own[0]])
            return Node(self._names[node], self._states[node], numbers=numbers)
        firm = peaked(size, 55, 85) if node in skeleton.hints else self._reliable(node)
        loose, switch, numbers = peaked(size, 100 // size, 97), skeleton.switches.get(node), ()
        leaning = peaked(size, 70, 97)[choice(own)]
        place = None if switch is None else parents.index(switch)
        for ranks in product(*[map(self.ranked[parent].index, range(self.sizes[parent])) for parent in parents]):
            switched = place is not None and ranks[place]
            carried = ranks if place is None else ranks[:place] + ranks[place + 1 :]
            rank, agreed = carried[0], min(carried) == max(carried)
            if node in skeleton.colliders:
                numbers += choice(firm[own[not agreed]])
            elif switched or (agreed and rank >= size):
                numbers += choice(choice(loose))
            else:
                numbers += choice(firm[own[rank]] if agreed else leaning)
        return Node(self._names[node], self._states[node], parents, numbers=numbers)

    def _gate(self, node: int) -> Node:
        draw, size, parents = self._draw, self.sizes[node], self.parents[node]
        kind: Mechanism = "noisy-MAX" if size > 2 else "noisy-OR" if draw.chance(0.5) else "noisy-AND"
        # The leak gives the resting state, and a parent pushes the node to the other.
        resting, pushed = sorted(self.ranked[node][:2], reverse=kind == "noisy-AND")
        raised = self.ranked[node].index(max(resting, pushed))
        numbers, triggers = draw.choice(self._reliable(node)[resting]), []
        for parent in parents:
            is_switch = parent == self._skeleton.switches.get(node)
            strengths = peaked(size, 50, 99) if is_switch or node in self._skeleton.hints else self._reliable(node)
            numbers += draw.choice(strengths[pushed])
            triggers.append(self.ranked[parent][kind != "noisy-AND" if is_switch else raised])
        return Node(self._names[node], self._states[node], parents, kind, numbers, tuple(triggers))
