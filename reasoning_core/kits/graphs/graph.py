"""A labelled graph. Solvers know a node by its position, and prompts, steps and answers by its name."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeVar

from msgspec import Struct

from reasoning_core.core.ledger import require

Label = TypeVar("Label")
Edge = tuple[int, int]
Names = tuple[str, ...]
Style = Literal["edges", "adjacency", "matrix", "dot", "sentences"]


class Graph(Struct, frozen=True, omit_defaults=True):
    """Nodes are positions in `names`. Edges are in the order shown, and none is a loop or is repeated."""

    names: Names
    edges: list[Edge]
    style: Style
    directed: bool = False
    weights: list[int] = []
    """One for each edge, or none at all."""

    @property
    def direction(self) -> str:
        return "directed" if self.directed else "undirected"

    @property
    def shortest_cycle(self) -> int:
        """The fewest nodes that a cycle can have."""
        return 2 if self.directed else 3

    def key(self) -> str:
        """The split key, which is the same for every isomorphic copy."""
        return shape_key(len(self.names), self.edges)

    def successors(self) -> list[list[int]]:
        """Each node's neighbours; in a directed graph, those that its edges lead to."""
        return adjacency(list(range(len(self.names))), self.edges, self.directed)

    def successor_names(self) -> list[list[str]]:
        return adjacency(self.names, self.edges, self.directed)

    def predecessors(self) -> list[list[int]]:
        return adjacency(list(range(len(self.names))), [(head, tail) for tail, head in self.edges], self.directed)

    def costs(self) -> list[dict[int, int]]:
        """Each node's successors, with the weight of the edge to each; 1 if there are no weights."""
        costs: list[dict[int, int]] = [{} for _ in self.names]
        undirected, weights = not self.directed, iter(self.weights)
        for tail, head in self.edges:
            weight = costs[tail][head] = next(weights, 1)
            if undirected:
                costs[head][tail] = weight
        return costs

    def named(self, nodes: Iterable[int]) -> Names:
        names = self.names
        return tuple([names[node] for node in nodes])

    def node(self, name: str) -> int:
        """The node that a step names. The step is false if there is none."""
        require(name in self.names, f"there is no node {name}")
        return self.names.index(name)

    def nodes(self, names: Sequence[str]) -> set[int]:
        """The nodes that a step lists."""
        require(len(set(names)) == len(names), "a node is listed twice")
        return {self.node(name) for name in names}


def degrees(size: int, edges: list[Edge]) -> list[int]:
    """How many edges meet each node, in either direction."""
    counts = [0] * size
    for tail, head in edges:
        counts[tail] += 1
        counts[head] += 1
    return counts


def shape_key(size: int, edges: list[Edge]) -> str:
    """Each node's degree in the hundreds, plus its neighbours' degrees. Names, order and directions do not count."""
    degree, marks = degrees(size, edges), [0] * size
    for tail, head in edges:
        marks[tail] += 100 + degree[head]
        marks[head] += 100 + degree[tail]
    marks.sort()
    return str(marks)


def adjacency(labels: Sequence[Label], edges: Iterable[Edge], directed: bool = False) -> list[list[Label]]:
    """For each node, the labels of its successors, in the order of the edges."""
    lists: list[list[Label]] = [[] for _ in labels]
    for tail, head in edges:
        lists[tail].append(labels[head])
        if not directed:
            lists[head].append(labels[tail])
    return lists
