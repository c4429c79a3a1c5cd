"""Probes of the graph tasks."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from itertools import islice, pairwise

from msgspec.structs import replace

from reasoning_core.core.probes import Boosting, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.kits.graphs.graph import Graph, degrees
from reasoning_core.kits.graphs.presentation import present
from reasoning_core.kits.graphs.search import dijkstra, path_length, path_to, rings, total_distance
from reasoning_core.tasks.graphs.graph_cycle_detection import inner_nodes
from reasoning_core.tasks.graphs.graph_node_centrality import Ranking, greatest
from reasoning_core.tasks.graphs.isomorphism_steps import Pair
from reasoning_core.tasks.graphs.pathfinding_steps import Route

BLIND_TRIES = 10


def _set(graph: Graph, nodes: Iterable[int]) -> str:
    return ", ".join(graph.named(nodes)) or "none"


def _degrees(graph: Graph) -> list[int]:
    return degrees(len(graph.names), graph.edges)


def _ring_sizes(graph: Graph, radius: int | None = None) -> list[list[int]]:
    """For each node, how many nodes are at distance 1, 2 and so on, up to `radius`."""
    successors = graph.successors()
    return [list(map(len, islice(rings(successors, node), radius))) for node in range(len(successors))]


def graph_structure(graph: Graph, marked: Sequence[int] = ()) -> Hashable:
    """Colour refinement, which isomorphic graphs always agree in. `marked` nodes start with colours of their own."""
    sides = (graph.successors(), graph.predecessors())
    colours = [marked.index(node) if node in marked else -1 for node in range(len(graph.names))]
    for _ in range(6):
        colours = [
            hash((colour, *[tuple(sorted([colours[other] for other in side[node]])) for side in sides]))
            for node, colour in enumerate(colours)
        ]
    return graph.directed, tuple(sorted(colours))


def disguised_graph(graph: Graph, rng: Rng, places: list[int] | None = None) -> Graph:
    return present(rng, places or rng.shuffled(range(len(graph.names))), graph.edges, graph.directed, graph.weights)


# graph_pathfinding


def _path(route: Route, nodes: Sequence[int]) -> str:
    return " -> ".join(route.graph.named(nodes)) or "none"


def _through_a_neighbour(route: Route) -> str:
    successors = route.graph.successors()
    middle = [node for node in successors[route.start] if route.goal in successors[node]]
    return _path(route, [route.start, *middle[:1], route.goal])


def _by_hops(route: Route, heaviest: int) -> str | None:
    """The path of fewest edges, among those no heavier than `heaviest`."""
    if not route.graph.weights:
        return None
    costs = [{head: 1 for head, cost in heads.items() if cost <= heaviest} for heads in route.graph.costs()]
    settled = dijkstra(costs, route.start)
    return _path(route, path_to(route.goal, settled) if route.goal in settled else [])


def _along_the_lightest_tree(route: Route) -> str | None:
    """Dijkstra's algorithm with no sums: it always adds the lightest edge that leads to a new node."""
    if not route.graph.weights:
        return None
    costs, paths = route.graph.costs(), {route.start: [route.start]}
    while ways := [(cost, tail, head) for tail in paths for head, cost in costs[tail].items() if head not in paths]:
        _, tail, head = min(ways)
        paths[head] = [*paths[tail], head]
    return _path(route, paths.get(route.goal, []))


def _walk(route: Route, appeal: Callable[[int, int], float]) -> list[int]:
    """One walk that never turns back. It sees the goal from two edges away, and else goes by an edge's `appeal`."""
    successors, walk, seen = route.graph.successors(), [route.start], {route.start}
    while (here := walk[-1]) != route.goal:
        options = [node for node in successors[here] if node not in seen]
        if not options:
            return []
        seen.update(options)
        walk.append(max(options, key=lambda to: (to == route.goal, route.goal in successors[to], appeal(here, to))))
    return walk


def _to_the_busiest(route: Route) -> list[int]:
    successors = route.graph.successors()
    return _walk(route, lambda here, to: len(set(successors[to]).difference(successors[here])))


def _view(successors: list[list[int]], goal: int, seen: set[int], reach: int, node: int) -> tuple[int, int]:
    """The appeal of a node within `reach` edges: how near the goal is, or else how many new nodes are farthest."""
    ring, passed = {node}, {node}
    for distance in range(reach + 1):
        if goal in ring:
            return -distance, 0
        if distance < reach:
            ring = {other for inner in ring for other in successors[inner]} - seen - passed
            passed |= ring
    return -reach - 1, len(ring)


def _to_the_widest_view(reach: int, width: int, route: Route) -> list[int]:
    """A beam of `width` walks, which looks `reach` edges beyond each choice."""
    successors, walks, seen = route.graph.successors(), {route.start: [route.start]}, {route.start}
    while walks and route.goal not in walks:
        options = {to: [*walk, to] for here, walk in walks.items() for to in successors[here] if to not in seen}
        seen.update(options)
        ranked = sorted(options, key=partial(_view, successors, route.goal, seen, reach), reverse=True)
        walks = {node: options[node] for node in ranked[:width]}
    return walks.get(route.goal, [])


def _by_hops_then_mended(route: Route) -> str | None:
    """The path of fewest edges, with each edge replaced by two where they are lighter."""
    if not route.graph.weights:
        return None
    costs, path = route.graph.costs(), [route.start]
    settled = dijkstra([dict.fromkeys(heads, 1) for heads in costs], route.start)
    if route.goal not in settled:
        return "none"
    for tail, head in pairwise(path_to(route.goal, settled)):
        ways = [[tail, head], *[[tail, middle, head] for middle in costs[tail] if head in costs[middle]]]
        path += min(ways, key=partial(path_length, costs))[1:]
    return _path(route, path)


def _by_the_lightest(route: Route) -> list[int]:
    costs = route.graph.costs()
    return _walk(route, lambda here, to: -costs[here][to])


def _best_blind_try(route: Route) -> list[int]:
    rng = Rng(str(route.graph.edges))
    walks = [_walk(route, lambda here, to: rng.random()) for _ in range(BLIND_TRIES)]
    return min(filter(None, walks), key=partial(path_length, route.graph.costs()), default=[])


def _forwards(walker: Callable[[Route], list[int]], route: Route) -> str:
    return _path(route, walker(route))


def _backwards(walker: Callable[[Route], list[int]], route: Route) -> str:
    turned = replace(route.graph, edges=[(head, tail) for tail, head in route.graph.edges])
    return _path(route, walker(Route(turned, route.goal, route.start))[::-1])


def _disguised_route(route: Route, rng: Rng) -> Route:
    places = rng.shuffled(range(len(route.graph.names)))
    return Route(disguised_graph(route.graph, rng, places), places[route.start], places[route.goal])


PATHFINDING = Probes[Route](
    fingerprints={
        "straight to the goal": lambda route: _path(route, [route.start, route.goal]),
        "through a shared neighbour": _through_a_neighbour,
        "the weights ignored": lambda route: _by_hops(route, max(route.graph.weights, default=0)),
    },
    weak_solvers={
        "a greedy walk": partial(_forwards, _by_the_lightest),
        "a greedy walk from the goal": partial(_backwards, _by_the_lightest),
        "a walk to the busiest neighbour": partial(_forwards, _to_the_busiest),
        "the same from the goal": partial(_backwards, _to_the_busiest),
        "a walk that looks two edges ahead": partial(_forwards, partial(_to_the_widest_view, 2, 1)),
        "that walk from the goal": partial(_backwards, partial(_to_the_widest_view, 2, 1)),
        "a walk that looks three edges ahead": partial(_forwards, partial(_to_the_widest_view, 3, 1)),
        "three edges ahead from the goal": partial(_backwards, partial(_to_the_widest_view, 3, 1)),
        "a beam of two": partial(_forwards, partial(_to_the_widest_view, 1, 2)),
        "a beam of two from the goal": partial(_backwards, partial(_to_the_widest_view, 1, 2)),
        "that beam, looking two edges ahead": partial(_backwards, partial(_to_the_widest_view, 2, 2)),
        "the fewest edges, mended once": _by_hops_then_mended,
        "the best of ten blind walks": partial(_forwards, _best_blind_try),
        "ten blind walks from the goal": partial(_backwards, _best_blind_try),
        "the lightest tree": _along_the_lightest_tree,
        "the fewest light edges": lambda route: _by_hops(route, 9),
    },
    disguised=_disguised_route,
    structure=lambda route: graph_structure(route.graph, (route.start, route.goal)),
)


# graph_node_centrality


def _by_degree_rank(rank: int, problem: Ranking) -> str | None:
    """For closeness, the nodes of the greatest degree, or of the next greatest."""
    if problem.measure != "closeness":
        return None
    counts = _degrees(problem.graph)
    wanted = sorted(set(counts), reverse=True)[rank : rank + 1]
    return _set(problem.graph, [node for node, count in enumerate(counts) if count in wanted])


def _cut_short(radius: int, sizes: list[int]) -> int:
    """Closeness as if every node beyond `radius` were just one edge farther."""
    return sum(size * (radius - inner) for inner, size in enumerate(sizes[:radius]))


def _by_ring_sizes(score: Callable[[list[int]], int], problem: Ranking) -> str | None:
    if problem.measure != "closeness":
        return None
    return _set(problem.graph, greatest(list(map(score, _ring_sizes(problem.graph)))))


def _round_the_busiest(distance: int, problem: Ranking) -> str | None:
    if problem.measure != "closeness":
        return None
    around = rings(problem.graph.successors(), greatest(_degrees(problem.graph))[0])
    return _set(problem.graph, next(islice(around, distance - 1, None), []))


def _next_to_a_leaf(problem: Ranking) -> str | None:
    if problem.measure != "closeness":
        return None
    return _set(problem.graph, {others[0] for others in problem.graph.successors() if len(others) == 1})


def _halfway_from_a_far_node(problem: Ranking) -> str | None:
    """The middle node of one search, which starts as far as it can from the first node."""
    if problem.measure != "closeness":
        return None
    successors = problem.graph.successors()
    *_, farthest = rings(successors, 0)
    order = [node for ring in rings(successors, farthest[-1]) for node in ring]
    return problem.graph.names[order[len(successors) // 2 - 1]]


def _on_half_of_the_edges(problem: Ranking) -> str:
    graph = problem.graph
    return _set(graph, greatest(degrees(len(graph.names), graph.edges[: len(graph.edges) // 2])))


NODE_CENTRALITY = Probes[Ranking](
    fingerprints={
        "every node": lambda problem: ", ".join(problem.graph.names),
        "the first node": lambda problem: problem.graph.names[0],
        "the ends of the first edge": lambda problem: _set(problem.graph, problem.graph.edges[0]),
        "degree for closeness": partial(_by_degree_rank, 0),
        "the runners-up in degree for closeness": partial(_by_degree_rank, 1),
        "three edges from the busiest": partial(_round_the_busiest, 3),
        "the nodes that have a leaf": _next_to_a_leaf,
    },
    weak_solvers={
        "half of the edges counted": _on_half_of_the_edges,
        "distances up to 2": partial(_by_ring_sizes, partial(_cut_short, 2)),
        "distances up to 3": partial(_by_ring_sizes, partial(_cut_short, 3)),
        "distances up to 4": partial(_by_ring_sizes, partial(_cut_short, 4)),
        "halfway from a far node": _halfway_from_a_far_node,
        "the most nodes within distance 3": partial(_by_ring_sizes, lambda sizes: sum(sizes[:3])),
        "only the farthest node": partial(_by_ring_sizes, lambda sizes: -len(sizes)),
    },
    disguised=lambda problem, rng: Ranking(disguised_graph(problem.graph, rng), problem.measure),
    structure=lambda problem: graph_structure(problem.graph),
)


# graph_cycle_detection


def _busiest(graph: Graph) -> str:
    size = len(graph.names)
    return _set(graph, sorted(range(size), key=_degrees(graph).__getitem__)[-int(0.45 * size) :])


def _trimmed(rounds: int, graph: Graph) -> str:
    edges, inner = graph.edges, set[int]()
    for _ in range(rounds):
        inner = inner_nodes(edges, graph.directed)
        edges = [edge for edge in edges if inner.issuperset(edge)]
    return _set(graph, sorted(inner))


def _on_short_cycles(longest: int, graph: Graph) -> str:
    successors, found = graph.successors(), set()
    paths = [[node] for node in range(len(successors))]
    for length in range(1, longest + 1):
        if length > 2 or graph.directed:
            found.update([node for path in paths if path[0] in successors[path[-1]] for node in path])
        paths = [[*path, to] for path in paths for to in successors[path[-1]] if to > path[0] and to not in path]
    return _set(graph, sorted(found))


CYCLE_DETECTION = Probes[Graph](
    fingerprints={
        "every node": lambda graph: ", ".join(graph.names),
        "all but the ends": partial(_trimmed, 1),
        "the busiest": _busiest,
    },
    weak_solvers={
        "the ends trimmed twice": partial(_trimmed, 2),
        "the ends trimmed twelve times": partial(_trimmed, 12),
        "cycles of up to five nodes": partial(_on_short_cycles, 5),
        "cycles of up to seven nodes": partial(_on_short_cycles, 7),
        "cycles of up to eight nodes": partial(_on_short_cycles, 8),
    },
    disguised=disguised_graph,
    structure=graph_structure,
)


# graph_isomorphism


def _agree_in(invariant: Callable[[Graph], object]) -> Callable[[Pair], str]:
    return lambda pair: "yes" if invariant(pair.first) == invariant(pair.second) else "no"


def _triangles(graph: Graph) -> int:
    near = list(map(set, graph.successors()))
    return sum(len(near[tail] & near[head]) for tail, head in graph.edges)


def _total_distances(graph: Graph) -> list[int]:
    return sorted(map(total_distance, _ring_sizes(graph)))


def _two_hop_tally(graph: Graph) -> object:
    counts = _degrees(graph)
    near = [sorted([counts[other] for other in others]) for others in graph.successors()]
    return sorted(zip(near, _ring_sizes(graph, 2), strict=True))


def _counts_of_both(pair: Pair) -> list[int]:
    tallies = [Counter(_degrees(graph)) for graph in (pair.first, pair.second)]
    counts = [tally[degree] for tally in tallies for degree in range(1, 7)]
    return [*counts, *_degrees(pair.first)[:3], *_degrees(pair.second)[:3], _triangles(pair.first)]


ISOMORPHISM = Probes[Pair](
    fingerprints={
        "the degrees agree": _agree_in(lambda graph: sorted(_degrees(graph))),
        "the first nodes' degrees agree": _agree_in(lambda graph: _degrees(graph)[0]),
        "the same edges are listed": _agree_in(lambda graph: sorted(map(sorted, graph.edges))),
        "a classifier on degrees": Boosting(_counts_of_both),
    },
    weak_solvers={
        "as many triangles": _agree_in(_triangles),
        "as many pairs within distance 2": _agree_in(lambda graph: sum(map(sum, _ring_sizes(graph, 2)))),
        "the same tally of what is within distance 2": _agree_in(_two_hop_tally),
        "the same tally of what is within distance 5": _agree_in(lambda graph: sorted(_ring_sizes(graph, 5))),
        "the same tally of what is within distance 6": _agree_in(lambda graph: sorted(_ring_sizes(graph, 6))),
        "the same least profile of distances": _agree_in(lambda graph: min(_ring_sizes(graph))),
        "the same tally of whole profiles": _agree_in(lambda graph: sorted(_ring_sizes(graph))),
        "the same greatest distances": _agree_in(lambda graph: sorted(map(len, _ring_sizes(graph)))),
        "the same total distances": _agree_in(_total_distances),
        "colour refinement": _agree_in(graph_structure),
    },
    disguised=lambda pair, rng: Pair(disguised_graph(pair.second, rng), disguised_graph(pair.first, rng)),
    structure=lambda pair: graph_structure(pair.first),
)
