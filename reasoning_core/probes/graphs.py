"""Probes of the graph tasks."""

from collections.abc import Iterable
from itertools import chain

from reasoning_core.core.probes import Probes
from reasoning_core.kits.graphs.graph import Graph
from reasoning_core.kits.graphs.search import breadth_first, path_to
from reasoning_core.tasks.graphs.graph_cycle_detection import inner_nodes
from reasoning_core.tasks.graphs.graph_node_centrality import Ranking, greatest
from reasoning_core.tasks.graphs.graph_pathfinding import greedy_walk
from reasoning_core.tasks.graphs.isomorphism_steps import Pair
from reasoning_core.tasks.graphs.pathfinding_steps import Route


def _path(route: Route, nodes: Iterable[int]) -> str:
    return " -> ".join(route.graph.named(nodes))


def _set(graph: Graph, nodes: Iterable[int]) -> str:
    return ", ".join(graph.named(nodes)) or "none"


def _yes_if(holds: bool) -> str:
    return "yes" if holds else "no"


def _degrees(graph: Graph) -> list[int]:
    return list(map(len, graph.successors()))


def _through_a_neighbour(route: Route) -> str:
    successors = route.graph.successors()
    middle = [node for node in successors[route.start] if route.goal in successors[node]]
    return _path(route, [route.start, *middle[:1], route.goal])


def _greedily(route: Route) -> str:
    walk = greedy_walk(route.graph.costs(), route.start)
    return _path(route, walk[: walk.index(route.goal) + 1] if route.goal in walk else walk)


def _without_weights(route: Route) -> str | None:
    settled = breadth_first(route.graph.costs(), route.start)
    return _path(route, path_to(route.goal, settled)) if route.graph.weights and route.goal in settled else None


def _degree_for_closeness(problem: Ranking) -> str | None:
    return _set(problem.graph, greatest(_degrees(problem.graph))) if problem.measure == "closeness" else None


def _busiest(graph: Graph) -> str:
    ends, size = list(chain.from_iterable(graph.edges)), len(graph.names)
    return _set(graph, sorted(range(size), key=ends.count)[-int(0.45 * size) :])


PATHFINDING = Probes[Route](
    fingerprints={
        "straight to the goal": lambda route: _path(route, [route.start, route.goal]),
        "through a shared neighbour": _through_a_neighbour,
        "a greedy walk": _greedily,
        "the weights ignored": _without_weights,
    }
)
NODE_CENTRALITY = Probes[Ranking](
    fingerprints={
        "every node": lambda problem: ", ".join(problem.graph.names),
        "the first node": lambda problem: problem.graph.names[0],
        "the ends of the first edge": lambda problem: _set(problem.graph, problem.graph.edges[0]),
        "degree for closeness": _degree_for_closeness,
    }
)
CYCLE_DETECTION = Probes[Graph](
    fingerprints={
        "every node": lambda graph: ", ".join(graph.names),
        "all but the ends": lambda graph: _set(graph, sorted(inner_nodes(graph.edges, graph.directed))),
        "the busiest": _busiest,
    }
)
ISOMORPHISM = Probes[Pair](
    fingerprints={
        "the degrees agree": lambda pair: _yes_if(sorted(_degrees(pair.first)) == sorted(_degrees(pair.second))),
        "the first nodes' degrees agree": lambda pair: _yes_if(_degrees(pair.first)[0] == _degrees(pair.second)[0]),
        "the same edges are listed": lambda pair: _yes_if(pair.first.key() == pair.second.key()),
    }
)
