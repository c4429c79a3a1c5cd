"""Find a shortest path, or say that there is none."""

from itertools import pairwise
from math import floor

from msgspec import Struct

from reasoning_core.core.answer_types import Judgement
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.graphs.graph import Edge, Names, shape_key
from reasoning_core.kits.graphs.notation import NodePath
from reasoning_core.kits.graphs.presentation import DIRECTIONS, draw_directed, present
from reasoning_core.kits.graphs.renderings import describe
from reasoning_core.kits.graphs.search import Settled, dijkstra, path_length, path_to
from reasoning_core.tasks.graphs.facts import RouteFacts
from reasoning_core.tasks.graphs.pathfinding_steps import Offer, Route, Search, Visit

PHRASES = read_phrases(__file__)
WEIGHTINGS = ("weighted", "unweighted")
SKIP_SHARE = 0.15
LAYER_GAP = 5
"""In a weighted graph, about how much farther from the start each layer is than the one before."""


class Terrain(Struct, gc=False):
    """Node 0 is the start, and the last node is the goal. `weights` may be empty."""

    edges: list[Edge]
    weights: list[int]


def _draw_terrain(draw: Draw, size: int, directed: bool, weighted: bool) -> Terrain:
    """Nodes lie in layers. One edge reaches each on a shortest path from the layer before, and others are detours."""
    random = draw.random
    # Without weights, a walk can tell a detour by where it leads, unless the layers are wide and many.
    width = 3 if weighted else 3 + 0.6 * draw.level
    # A walk can also steer by the nodes with many children, unless children are shared out evenly.
    evenness = 0 if weighted else draw.level / 4
    # And many detours make it easier, as they show a walk the whole of the layer that it should leave.
    without_detour = 0 if weighted else min(0.08 * draw.level, 0.4)
    layers, end = [range(1)], 1
    while end < size:
        first, end = end, min(size, end + floor(width + random() * 2))
        layers.append(range(first, end))
    parents = [0]
    detours: dict[Edge, None] = {}
    for depth in range(1, len(layers)):
        layer = layers[depth]
        for place in range(len(layer)):
            # With weights, a shortest path may skip a layer too, so that a heavy edge need not be a detour.
            before = layers[depth - 2 if weighted and depth > 3 and random() < SKIP_SHARE else depth - 1]
            evenly = evenness and random() < evenness
            parents.append(before[place % len(before) if evenly else floor(random() * len(before))])
        # Without weights, a detour must not come from an earlier layer, or it would be a shortest way too.
        first = layers[max(0, depth - 2)].start if weighted else layer.start
        span = (min(size, layer.stop + 4) if directed else layer.stop) - first
        for node in [*layer, *layer[::2]] if weighted else layer:
            if without_detour and random() < without_detour:
                continue
            other = first + floor(random() * span)
            if other != node and other != parents[node] and (node, other) not in detours:
                detours[other, node] = None
    if weighted:
        # A dearer edge cuts a corner of the shortest path, so the path of fewest edges is never the right one.
        path = [size - 1]
        while path[-1]:
            path.append(parents[path[-1]])
        corner = draw.below(len(path) - 2)
        detours[path[corner + 2], path[corner]] = None
    edges = [(parents[node], node) for node in range(1, size)] + list(detours)
    if draw.label == "none":
        edges = _cut_off(edges, layers[-2].start, directed)
    if not weighted:
        return Terrain(edges, [])
    far = [LAYER_GAP * depth + floor(random() * LAYER_GAP) for depth, layer in enumerate(layers) for _ in layer]
    return Terrain(edges, [abs(far[b] - far[a]) + (0 if parents[b] == a else draw.between(1, 2)) for a, b in edges])


def _cut_off(edges: list[Edge], border: int, directed: bool) -> list[Edge]:
    """No edge leads to the nodes from `border` on: those that did are turned round, or dropped."""
    if directed:
        return list(dict.fromkeys([(head, tail) if tail < border <= head else (tail, head) for tail, head in edges]))
    return [(tail, head) for tail, head in edges if (tail < border) == (head < border)]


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
        version=2,
        golden="5bb3e248a4fee7d1",
        summary="Find a shortest path in a directed or undirected graph, or say that there is none.",
        level_changes="More nodes, longer paths, and more often weights.",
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
        directed, asked = draw_directed(draw), draw.asked(*WEIGHTINGS)
        weighted = asked == "weighted" if asked else draw.chance(min(0.15 * draw.level, 0.75))
        size = draw.whole(11 + 4.4 * draw.level + (0.3 if weighted else 2.7) * draw.level**2)
        terrain = draw.in_split(
            lambda: _draw_terrain(draw, size, directed, weighted), lambda terrain: shape_key(size, terrain.edges)
        )
        places = draw.shuffled(range(size))
        graph, start, goal = present(draw, places, terrain.edges, directed, terrain.weights), places[0], places[-1]
        settled = dijkstra(graph.costs(), start)
        answer = " -> ".join(graph.named(path_to(goal, settled))) if goal in settled else "none"
        return Solved(Route(graph, start, goal), answer, _visits(graph.names, settled, goal))

    def facts(self, problem: Route) -> Facts:
        return RouteFacts(problem)

    def split_key(self, problem: Route) -> str:
        return problem.graph.key()

    def word(self, problem: Route, say: Say) -> str:
        graph = problem.graph
        return say(
            PHRASES["find_path"],
            graph=describe(graph, say),
            start=graph.names[problem.start],
            goal=graph.names[problem.goal],
            path="directed path" if graph.directed else "path",
            cost=say(PHRASES["least_weight" if graph.weights else "fewest_edges"]),
        )

    def variants_of(self, problem: Route) -> list[str]:
        return [problem.graph.direction, "weighted" if problem.graph.weights else "unweighted"]


TASK = Pathfinding()
