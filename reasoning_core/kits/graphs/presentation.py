"""Turn edges into a `Graph`: with names and a style, and with no trace of the order in which they were built."""

from collections.abc import Callable, Sequence
from string import ascii_uppercase

from reasoning_core.core.draw import Draw
from reasoning_core.core.rng import Rng
from reasoning_core.kits.graphs.graph import Edge, Graph, Names, Style, shape_key

DIRECTIONS = ("directed", "undirected")
STYLES: tuple[Style, ...] = ("edges", "adjacency", "dot", "sentences", "matrix")
LARGEST_MATRIX = 26
_LETTERS = tuple(ascii_uppercase)
_NUMBERS = tuple(map(str, range(1000)))


def draw_directed(draw: Draw) -> bool:
    """True half of the time, unless the user has fixed one of `DIRECTIONS`."""
    return draw.variant == "directed" if draw.variant in DIRECTIONS else draw.random() < 0.5


def draw_names(rng: Rng, size: int) -> Names:
    kind = rng.random()
    if kind < 0.4 and size <= len(_LETTERS):
        first = 0 if kind < 0.25 else rng.below(len(_LETTERS) - size + 1)
        return _LETTERS[first : first + size]
    first = 0 if kind < 0.6 else 1 if kind < 0.8 else rng.below(max(0, 100 - size) + 1)
    return _NUMBERS[first : first + size]


def draw_style(rng: Rng, size: int) -> Style:
    return rng.choice(STYLES if size <= LARGEST_MATRIX else STYLES[:-1])


def present(
    rng: Rng, places: list[int], edges: list[Edge], directed: bool = False, weights: Sequence[int] = ()
) -> Graph:
    """The graph with node n moved to `places[n]` and its edges shuffled, with random names and in a random style."""
    random, size = rng.random, len(places)
    shown = [
        (places[tail], places[head]) if directed or random() < 0.5 else (places[head], places[tail])
        for tail, head in edges
    ]
    weight_of = dict(zip(shown, weights, strict=True)) if weights else {}
    rng.shuffle(shown)
    shown_weights = [weight_of[edge] for edge in shown] if weights else []
    return Graph(draw_names(rng, size), shown, draw_style(rng, size), directed, shown_weights)


def draw_edges(draw: Draw, size: int, topology: Callable[[Rng, int], list[Edge]]) -> list[Edge]:
    """The edges of a graph in the row's split."""
    return draw.in_split(lambda: topology(draw, size), lambda edges: shape_key(size, edges))
