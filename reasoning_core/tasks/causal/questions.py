"""A question about a network, and the network in which elimination answers it."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from reasoning_core.tasks.causal.elimination import Graph
from reasoning_core.tasks.causal.networks import Node, table, twin_network

Settings = tuple[tuple[int, int], ...]
"""Pairs of a node and one of its states."""


class Question(Struct, frozen=True, omit_defaults=True):
    nodes: tuple[Node, ...]
    query: int
    observed: Settings
    forced: Settings
    prior: str
    """The answer with nothing observed or forced, which partial credit discounts."""
    places: int = 3
    counterfactual: bool = False


class World:
    """For a counterfactual, the twin network, with the query and the action on the copies. Otherwise the network."""

    __slots__ = ("forced", "graph", "nodes", "observed", "query", "stages", "tables", "twins")

    def __init__(
        self, nodes: Sequence[Node], query: int, observed: Settings, forced: Settings, counterfactual: bool
    ) -> None:
        self.twins: Mapping[int, int] = {}
        self.stages: list[int] | None = None
        if counterfactual:
            stages = list(range(len(nodes)))
            nodes, self.twins = twin_network(nodes, dict(forced))
            # Equations are stored in causal order, and a copy is worked out together with its original.
            self.stages = stages + list(self.twins)
        self.nodes = nodes
        self.query = self.twins.get(query, query)
        self.observed = dict(observed)
        self.forced = {self.twins.get(node, node): state for node, state in forced}
        self.graph = Graph([len(node.states) for node in nodes], [node.parents for node in nodes])
        self.tables = [table(node, self.graph.sizes) for node in nodes]

    def family(self, node: int) -> tuple[int, ...]:
        """The variables of a node's table."""
        return (*self.nodes[node].parents, node)

    def states_at(self, node: int, index: int) -> tuple[list[int], int]:
        """The states of a node's parents, and its own, at an index of its table."""
        index, own = divmod(index, self.graph.sizes[node])
        states = []
        for parent in reversed(self.nodes[node].parents):
            index, state = divmod(index, self.graph.sizes[parent])
            states.append(state)
        return states[::-1], own

    def needs_normalising(self, tables: Iterable[int]) -> bool:
        return not self.observed.keys().isdisjoint(tables)


def world_of(question: Question) -> World:
    return World(question.nodes, question.query, question.observed, question.forced, question.counterfactual)


def numbers_key(nodes: Sequence[Node]) -> str:
    """The split key: a network's numbers, so that no renaming, reordering or other query moves it."""
    return " ".join(sorted([str(number) for node in nodes for number in node.numbers]))
