"""A token on a graph with no cycle. Of the three dead ends, one wins for the player who moves there."""

from collections.abc import Callable
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.draw import Draw
from reasoning_core.core.rng import Rng
from reasoning_core.kits.graphs.graph import Edge, Graph, Names, shape_key
from reasoning_core.kits.graphs.presentation import present

ENDS = 3
ALL_ENDS = 2**ENDS - 1


class Board(Struct, frozen=True, tag="graph"):
    graph: Graph
    start: str
    goal: str

    def key(self) -> str:
        return self.graph.key()

    def mover(self) -> Callable[[str], Names]:
        """A function from a position to those that one move reaches."""
        return dict(zip(self.graph.names, map(tuple, self.graph.successor_names()), strict=True)).__getitem__

    def openings(self) -> dict[str, str]:
        """The first moves, as an answer names them, with where each leads."""
        return {node: node for node in self.mover()(self.start)}

    def wins_at_end(self, position: str) -> bool:
        """Whether the player on turn wins at a position that has no move."""
        return position != self.goal

    def outcomes(self) -> dict[str, bool]:
        """For each position, whether the player who is to move there wins."""
        moves = self.mover()

        @cache
        def wins(node: str) -> bool:
            return not all(map(wins, moves(node))) if moves(node) else self.wins_at_end(node)

        return {node: wins(node) for node in self.graph.names}


class Layers(Struct):
    """The first three nodes are the ends. Of the last three, number n is losing just if end n is the goal."""

    size: int
    edges: list[Edge]


def _layers(rng: Rng, count: int) -> Layers:
    """Layers that pass on which end is the goal, so that no part short of the whole shows who wins."""
    # Bit n of a node's mask is set if the node is losing when end n is the goal.
    masks, edges, below = [1 << end for end in range(ENDS)], [], list(range(ENDS))
    # The player on turn at this node wins whatever the goal, so a move there changes no outcome. It does sway random
    # play, by far more than the distant goal does.
    blunder = len(masks)
    masks.append(0)
    edges += [(blunder, end) for end in range(ENDS)]
    for layer in range(count):
        first = len(masks)
        for _ in range(rng.between(1, 2) if layer < count - 1 else 0):
            one, other = rng.choice(below), rng.choice(below)
            edges += [(len(masks), head) for head in dict.fromkeys((one, other))]
            masks.append(ALL_ENDS & ~(masks[one] | masks[other]))
        for end in range(ENDS):
            losing = ALL_ENDS
            for head in rng.shuffled([node for node in below if not masks[node] >> end & 1]):
                edges.append((len(masks), head))
                losing &= ~masks[head]
                if losing == 1 << end:
                    break
            masks.append(losing)
        if (count - layer) % 2:
            edges.append((rng.between(len(masks) - ENDS, len(masks) - 1), blunder))
        below = list(range(first, len(masks)))
    return Layers(len(masks), edges)


def draw_board(draw: Draw, first_wins: bool | None) -> Board:
    """A board with this outcome or, for None, with one winning first move of three."""

    def drawn() -> Layers:
        layers = _layers(draw, draw.whole(4 + 1.8 * draw.level))
        if first_wins is None:
            layers.edges += [(layers.size, top) for top in range(layers.size - ENDS, layers.size)]
            layers.size += 1
        return layers

    layers = draw.in_split(drawn, lambda layers: shape_key(layers.size, layers.edges))
    places = draw.shuffled(range(layers.size))
    graph = replace(present(draw, places, layers.edges, directed=True), style=draw.choice(("adjacency", "edges")))
    goal = draw.below(ENDS) if first_wins is None else draw.below(ENDS - 1) if first_wins else ENDS - 1
    return Board(graph, start=graph.names[places[-1]], goal=graph.names[places[goal]])
