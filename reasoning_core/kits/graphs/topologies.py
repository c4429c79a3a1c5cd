"""Random connected graphs in five shapes, and their shuffled presentation."""

from collections.abc import Callable
from math import floor, isqrt
from string import ascii_uppercase

from msgspec import Struct

from reasoning_core.core.draw import Draw
from reasoning_core.core.rng import Rng
from reasoning_core.kits.graphs.graph import Edge, Graph, Names, Style

Random = Callable[[], float]

DIRECTIONS = ("directed", "undirected")
STYLES: tuple[Style, ...] = ("edges", "adjacency", "matrix", "dot", "sentences")
_LETTERS = tuple(ascii_uppercase)
_NUMBERS = tuple(map(str, range(100)))


class Shape(Struct, gc=False):
    """A spanning tree, and the edges outside it."""

    parents: list[int]
    """Node 0 is the root and its own parent. Any other node's parent precedes it."""
    chords: list[Edge]

    def edges(self) -> list[Edge]:
        parents = self.parents
        return [(parents[node], node) for node in range(1, len(parents))] + self.chords


def _chords(random: Random, parents: list[int], count: int, chords: list[Edge]) -> Shape:
    """Add edges between random nodes. A draw that gives a loop or a repeat is lost."""
    size = len(parents)
    for _ in range(count):
        low, high = floor(random() * size), floor(random() * size)
        if low > high:
            low, high = high, low
        if low != high and parents[high] != low and (low, high) not in chords:
            chords.append((low, high))
    return Shape(parents, chords)


def _uniform(random: Random, size: int, density: float) -> Shape:
    return _chords(random, [floor(random() * node) for node in range(size)], int(size * density + 1.5), [])


def _small_world(random: Random, size: int, density: float) -> Shape:
    """A ring, with some links to second neighbours and a few across it."""
    near = [(node - 2, node) for node in range(2, size) if random() < 0.6 * density]
    return _chords(random, [0, *range(size - 1)], int(size * density * 0.3 + 1), [(0, size - 1), *near])


def _scale_free(random: Random, size: int, density: float) -> Shape:
    """Each new node joins one or two others, in proportion to their degrees."""
    parents, ends, chords = [0, 0], [0, 1], []
    for node in range(2, size):
        parent = ends[floor(random() * len(ends))]
        if random() < 1.5 * density and (other := ends[floor(random() * len(ends))]) != parent:
            chords.append((other, node))
            ends += other, node
        parents.append(parent)
        ends += parent, node
    return Shape(parents, chords)


def _grid(random: Random, size: int, density: float) -> Shape:
    """A lattice with gaps."""
    width = 2 + floor(random() * isqrt(size))
    parents, chords = [0], []
    for node in range(1, size):
        parent, other = node - 1, node - width
        if other >= 0 and (not node % width or random() < 0.5):
            parent, other = other, parent
        parents.append(parent)
        if node > width and node % width and random() < 0.3 + density:
            chords.append((other, node))
    return Shape(parents, chords)


def _tree_like(random: Random, size: int, density: float) -> Shape:
    """A tree with long branches, and few other edges."""
    parents = [0] + [node - floor(random() * min(node + 1, 4)) for node in range(size - 1)]
    return _chords(random, parents, int(size * density * 0.3 + 1.5), [])


TOPOLOGIES = (_uniform, _small_world, _scale_free, _grid, _tree_like)


def draw_shape(rng: Rng, size: int, density: float) -> Shape:
    """`density` is about the number of edges outside the tree, for each node."""
    return rng.choice(TOPOLOGIES)(rng.random, size, density)


def with_rivals(rng: Rng, size: int, edges: list[Edge]) -> list[Edge]:
    """Add edges until the runners-up in degree tie with the leader or trail by one, so no glance tells them apart."""
    degrees = [0] * size
    for tail, head in edges:
        degrees[tail] += 1
        degrees[head] += 1
    *quiet, third, second, leader = sorted(range(size), key=degrees.__getitem__)
    for rival in (second, third):
        goal = degrees[leader] - rng.chance(0.7)
        for other in quiet:
            if degrees[rival] >= goal:
                break
            if degrees[other] < goal and (rival, other) not in edges and (other, rival) not in edges:
                edges.append((rival, other))
                degrees[rival] += 1
                degrees[other] += 1
    return edges


def draw_directed(draw: Draw) -> bool:
    """True half of the time, unless the user has fixed one of `DIRECTIONS`."""
    return draw.variant == "directed" if draw.asked(*DIRECTIONS) else draw.chance(0.5)


def draw_names(rng: Rng, size: int) -> Names:
    kind = rng.random()
    if kind < 0.4 and size <= len(_LETTERS):
        first = 0 if kind < 0.25 else rng.below(len(_LETTERS) - size + 1)
        return _LETTERS[first : first + size]
    first = 0 if kind < 0.6 else 1 if kind < 0.8 else rng.below(len(_NUMBERS) - size + 1)
    return _NUMBERS[first : first + size]


def present(rng: Rng, places: list[int], edges: list[Edge], directed: bool = False, heaviest: int = 0) -> Graph:
    """The graph with node n renamed to `places[n]`, in a random style, with no trace of the order it was built in.

    Edges get weights from 1 to `heaviest`, if that is given.
    """
    random = rng.random
    shown = [
        (places[tail], places[head]) if directed or random() < 0.5 else (places[head], places[tail])
        for tail, head in edges
    ]
    rng.shuffle(shown)
    weights = [1 + floor(random() * heaviest) for _ in edges] if heaviest else []
    return Graph(draw_names(rng, len(places)), shown, rng.choice(STYLES), directed, weights)


def draw_graph(draw: Draw, size: int, draw_edges: Callable[[], list[Edge]]) -> Graph:
    """An undirected graph in the row's split. Each try draws new edges: a star may have no labelling in the split."""
    return draw.in_split(lambda: present(draw, draw.shuffled(range(size)), draw_edges()), Graph.key)
