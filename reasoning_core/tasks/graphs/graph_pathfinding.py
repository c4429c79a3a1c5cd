"""Find a shortest path, or say that there is none."""

from itertools import pairwise

from msgspec import Struct

from reasoning_core.core.answer_types import Judgement
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.graphs.graph import Edge, Graph, Names
from reasoning_core.kits.graphs.notation import NodePath
from reasoning_core.kits.graphs.renderings import describe
from reasoning_core.kits.graphs.search import Costs, Settled, breadth_first, dijkstra, path_length, path_to
from reasoning_core.kits.graphs.topologies import DIRECTIONS, Shape, draw_directed, draw_shape, present
from reasoning_core.tasks.graphs.pathfinding_steps import Offer, Route, Search, Visit

PHRASES = read_phrases(__file__)
WEIGHTINGS = ("weighted", "unweighted")
LEAST_EDGES = 3
DENSITY = 0.35


class Terrain(Struct):
    graph: Graph
    start: int
    unreachable: int | None
    """A node that the start cannot reach, in a row that is to have no path."""


def _oriented(draw: Draw, shape: Shape, start: int) -> list[Edge]:
    """The tree leads away from `start`, so that all can be reached; other edges lead anywhere, and some both ways."""
    parents, random = shape.parents, draw.random
    edges = shape.edges()
    while start:
        edges[start - 1], start = (start, parents[start]), parents[start]
    edges[len(parents) - 1 :] = [(a, b) if random() < 0.5 else (b, a) for a, b in shape.chords]
    return edges + [(head, tail) for tail, head in edges if random() < 0.2]


def _draw_terrain(draw: Draw) -> Terrain:
    level = draw.level
    size = draw.whole(8 + 4 * level)
    directed, asked = draw_directed(draw), draw.asked(*WEIGHTINGS)
    weighted = asked == "weighted" if asked else draw.chance((level - 0.5) / 4) and draw.chance(0.85)
    near = size - draw.between(3, max(3, size // 3)) if draw.label == "none" else size
    shape, start = draw_shape(draw, near, DENSITY), draw.below(near)
    edges = _oriented(draw, shape, start) if directed else shape.edges()
    if far := size - near:
        shape = draw_shape(draw, far, DENSITY)
        apart = _oriented(draw, shape, 0) if directed else shape.edges()
        edges += dict.fromkeys([(near + tail, near + head) for tail, head in apart])
        if directed:
            edges += [(near + tail, draw.below(near)) for tail in draw.sample(range(far), 1 + far // 4)]
    places = draw.shuffled(range(size))
    graph = present(draw, places, edges, directed, heaviest=int(5 + level) if weighted else 0)
    return Terrain(graph, places[start], places[-1] if far else None)


def greedy_walk(costs: Costs, start: int) -> list[int]:
    """Always take the lightest edge to a new node; among equals, the first shown."""
    walk = [start]
    while True:
        lightest, following = 0, None
        for other, cost in costs[walk[-1]].items():
            if (following is None or cost < lightest) and other not in walk:
                lightest, following = cost, other
        if following is None:
            return walk
        walk.append(following)


def _hard_path(draw: Draw, graph: Graph, costs: Costs, settled: dict[int, Settled]) -> list[int]:
    """A shortest path to a far node, which no greedy walk finds. Any weights nearly always matter to it."""
    order = list(settled)
    start, far = order[0], order[len(order) // 2 :]
    walk = greedy_walk(costs, start)
    unweighted = breadth_first(costs, start) if graph.weights else None
    first, fallback = draw.below(len(far)), None
    for goal in far[first:] + far[:first]:
        path, length = path_to(goal, settled), settled[goal].distance
        if len(path) <= LEAST_EDGES or (goal in walk and path_length(costs, walk[: walk.index(goal) + 1]) == length):
            continue
        if unweighted is None or path_length(costs, path_to(goal, unweighted)) > length:
            return path
        fallback = fallback or path
    # In small graphs the fallback is common, and would let a search that ignores weights solve much of that variant.
    if fallback is None or draw.asked("weighted") or not draw.chance(0.15):
        raise Reject("every goal is near or easily found")
    return fallback


def _visits(names: Names, settled: dict[int, Settled], goal: int) -> list[Visit]:
    """Visit all that is nearer than the goal, and then the goal if it can be reached."""
    steps: list[Visit] = []
    cites: tuple[int, ...] = ()
    end = settled.get(goal)
    for node, found in settled.items():
        previous = "" if found.previous is None else names[found.previous]
        if node == goal:
            return [*steps, Visit(names[node], found.distance, previous, cites=cites)]
        if end is None or found.distance < end.distance:
            nearer = found.nearer
            offers = tuple([Offer(names[other], nearer[other]) for other in nearer]) if nearer else ()
            steps.append(Visit(names[node], found.distance, previous, offers, not offers, cites=cites))
            cites = (len(steps) - 1,)
    return steps


class ShortestPath(NodePath):
    def judge(self, problem: Route, answer: Names, reference: Names) -> Judgement:
        graph = problem.graph
        if not answer or not reference:
            return Judgement(answer == reference)
        if (answer[0], answer[-1]) != (reference[0], reference[-1]) or not set(answer) <= set(graph.names):
            return Judgement(False)
        costs = graph.costs()
        path, shortest = ([graph.node(name) for name in names] for names in (answer, reference))
        joined = all(head in costs[tail] for tail, head in pairwise(path))
        return Judgement(joined and path_length(costs, path) == path_length(costs, shortest))


class Pathfinding(Task[Route, Names, Visit]):
    spec = Spec(
        name="graph_pathfinding",
        version=1,
        golden="5dd330dff34db6a7",
        summary="Find a shortest path in a directed or undirected graph, or say that there is none.",
        level_changes="More nodes, and more often weights.",
        grading="Any shortest path is correct. A longer path earns nothing.",
        trace_shows="Dijkstra's algorithm up to the goal, which proves its distance, or over all that can be reached.",
        auditor="reasoning_core.audit.graphs:graph_pathfinding",
        audited_by="networkx",
        probes="reasoning_core.probes.graphs:PATHFINDING",
        variants=DIRECTIONS + WEIGHTINGS,
        labels=("path",) * 11 + ("none",),
    )
    problem_type = Route
    answer_type = ShortestPath()
    trace_rules = Kinds(Search, Visit)

    def sample(self, draw: Draw) -> Solved[Route, Visit]:
        terrain = draw.in_split(lambda: _draw_terrain(draw), lambda terrain: terrain.graph.key())
        graph, goal, answer = terrain.graph, terrain.unreachable, "none"
        costs = graph.costs()
        settled = dijkstra(costs, terrain.start)
        if goal is None:
            path = _hard_path(draw, graph, costs, settled)
            goal, answer = path[-1], " -> ".join(graph.named(path))
        return Solved(Route(graph, terrain.start, goal), answer, _visits(graph.names, settled, goal))

    def split_key(self, problem: Route) -> str:
        return problem.graph.key()

    def word(self, problem: Route, say: Say) -> str:
        graph = problem.graph
        return say(
            PHRASES["find_directed_path" if graph.directed else "find_path"],
            graph=describe(graph, say),
            start=graph.names[problem.start],
            goal=graph.names[problem.goal],
            cost=say(PHRASES["least_weight" if graph.weights else "fewest_edges"]),
        )

    def variants_of(self, problem: Route) -> list[str]:
        return [problem.graph.direction, "weighted" if problem.graph.weights else "unweighted"]


TASK = Pathfinding()
