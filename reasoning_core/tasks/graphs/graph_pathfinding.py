"""Find a shortest path, or say that there is none."""

import re
from collections.abc import Mapping
from itertools import pairwise

from reasoning_core.core.answers import unwrap
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.steps import Step
from reasoning_core.core.task import Judgement, Solved, Spec, Task
from reasoning_core.tasks.graphs.formats import describe
from reasoning_core.tasks.graphs.graph import Edge, Graph, Names, read_names
from reasoning_core.tasks.graphs.topologies import Shape, draw_shape, edges_of, present
from reasoning_core.tasks.graphs.visits import Route, Visit, Visits, dijkstra

PROMPT = (
    "{}\n\nFind a path from {} to {} with the {}{}. If several tie, give any one. "
    'List its nodes in order, ends included, with "->" between them, or answer "none" if there is no path.'
)
LEAST_EDGES = 3
DENSITY = 0.35

_ARROW = re.compile(r"(?<=[^\s,])(?<!\n) ?(?:-{1,2}>|=>|→|⟶|-{1,2}|\\(?:to|rightarrow|longrightarrow)(?![a-z]))")
_LENGTH = re.compile(r" ?\((?:total )?(?:length|cost|weight|distance)[:= ]{1,3}\d{1,6}\)$", re.IGNORECASE)
_NO_PATH = re.compile(
    r"(?:there is )?no (?:such )?(?:path|route|solution)(?: exists)?|unreachable|impossible|not (?:possible|reachable)"
)


def _oriented(draw: Draw, shape: Shape, start: int) -> list[Edge]:
    """The tree leads away from `start`, so that all can be reached; other edges lead anywhere, and some both ways."""
    parents, random = shape[0], draw.random
    edges = edges_of(shape)
    while start:
        edges[start - 1], start = (start, parents[start]), parents[start]
    edges[len(parents) - 1 :] = [(a, b) if random() < 0.5 else (b, a) for a, b in shape[1]]
    return edges + [(head, tail) for tail, head in edges if random() < 0.2]


def _draw_graph(draw: Draw) -> tuple[Graph, int, int]:
    """A graph, a start and, if there is to be no path, a goal in a part that the start cannot reach."""
    level = draw.level
    size = draw.whole(8 + 4 * level)
    directed = draw.chance(0.5)
    heaviest = int(5 + level) if draw.chance((level - 0.5) / 4) and draw.chance(0.85) else 0
    near = size - draw.between(3, max(3, size // 3)) if draw.label == "none" else size
    shape, start = draw_shape(draw, near, DENSITY), draw.below(near)
    edges = _oriented(draw, shape, start) if directed else edges_of(shape)
    if far := size - near:
        shape = draw_shape(draw, far, DENSITY)
        apart = _oriented(draw, shape, 0) if directed else edges_of(shape)
        edges += dict.fromkeys([(near + tail, near + head) for tail, head in apart])
        if directed:
            edges += [(near + tail, draw.below(near)) for tail in draw.sample(range(far), 1 + far // 4)]
    places = draw.shuffled(range(size))
    return present(draw, places, edges, directed, heaviest), places[start], places[-1] if far else -1


def _greedy_walk(costs: list[dict[int, int]], start: int) -> list[int]:
    """Always take the lightest edge to a new node; among equals, the first shown."""
    walk = [start]
    while True:
        lightest, following = 0, -1
        for other, cost in costs[walk[-1]].items():
            if (cost < lightest or following < 0) and other not in walk:
                lightest, following = cost, other
        if following < 0:
            return walk
        walk.append(following)


def _fewest_edges(graph: Graph, start: int) -> dict[int, int]:
    return dijkstra(graph.names, [dict.fromkeys(heads, 1) for heads in graph.successors()], start)[2]


def _path(previous: Mapping[int, int], goal: int) -> list[int]:
    path = [goal]
    while previous[goal] != goal:
        path.append(goal := previous[goal])
    return path[::-1]


def _length(costs: list[dict[int, int]], path: list[int]) -> int:
    length = 0
    for tail, head in pairwise(path):
        length += costs[tail][head]
    return length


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
        labels=("path",) * 11 + ("none",),
    )
    problem_type = Route
    trace_rules = Visits()

    def sample(self, draw: Draw) -> Solved[Route, Visit]:
        graph, start, goal = draw.in_split(lambda: _draw_graph(draw), lambda drawn: drawn[0].key())
        costs = graph.costs()
        order, visits, previous = dijkstra(graph.names, costs, start)
        answer = "none"
        if goal < 0:
            place, path = self._choose_goal(draw, graph, costs, order, previous)
            goal, answer = path[-1], " -> ".join(graph.named(path))
            last = visits[place]
            # Of the nodes as far as the goal, the goal may be visited first.
            visits = [visit for visit in visits[:place] if visit[1] < last[1]]
            visits.append((*last[:3], ()))
        steps = [Step("visit", visit, (place - 1,) if place else ()) for place, visit in enumerate(visits)]
        return Solved(Route(graph, start, goal), answer, steps)

    def _choose_goal(
        self, draw: Draw, graph: Graph, costs: list[dict[int, int]], order: list[int], previous: dict[int, int]
    ) -> tuple[int, list[int]]:
        """A far node that no greedy walk finds. With weights, it is one where they matter, if there is such a node."""
        start, half = order[0], len(order) // 2
        walk = _greedy_walk(costs, start)
        unweighted = _fewest_edges(graph, start) if graph.weights else None
        first, fallback = draw.below(len(order) - half), None
        for place in (*range(half + first, len(order)), *range(half, half + first)):
            path = _path(previous, order[place])
            if len(path) <= LEAST_EDGES:
                continue
            length = _length(costs, path)
            if path[-1] in walk and _length(costs, walk[: walk.index(path[-1]) + 1]) == length:
                continue
            if unweighted is None or _length(costs, _path(unweighted, path[-1])) > length:
                return place, path
            fallback = fallback or (place, path)
        if fallback is None or not draw.chance(0.15):
            raise Reject("every goal is near or easily found")
        return fallback

    def split_key(self, problem: Route) -> str:
        return problem.graph.key()

    def prompt(self, problem: Route) -> str:
        graph = problem.graph
        return PROMPT.format(
            describe(graph),
            graph.names[problem.start],
            graph.names[problem.goal],
            "least total weight" if graph.weights else "fewest edges",
            ", following the edges' directions" if graph.directed else "",
        )

    def read_answer(self, problem: Route, text: str) -> Names:
        text = _LENGTH.sub("", unwrap(text))
        return () if _NO_PATH.fullmatch(text.lower().strip("\"'")) else read_names(_ARROW.sub(",", unwrap(text)))

    def judge(self, problem: Route, answer: Names, reference: Names) -> Judgement:
        graph = problem.graph
        if not answer or not reference:
            return Judgement(answer == reference)
        if (answer[0], answer[-1]) != (reference[0], reference[-1]) or not set(answer) <= set(graph.names):
            return Judgement(False)
        costs = graph.costs()
        path, shortest = ([graph.node(name) for name in names] for names in (answer, reference))
        joined = all(head in costs[tail] for tail, head in pairwise(path))
        return Judgement(joined and _length(costs, path) == _length(costs, shortest))

    def shortcuts(self, problem: Route) -> Mapping[str, str]:
        graph, start, goal = problem.graph, problem.start, problem.goal
        costs = graph.costs()
        walk = _greedy_walk(costs, start)
        middle = [node for node in costs[start] if goal in costs[node]]
        paths = {
            "straight to the goal": [start, goal],
            "through a shared neighbour": [start, *middle[:1], goal],
            "a greedy walk": walk[: walk.index(goal) + 1] if goal in walk else walk,
        }
        if graph.weights and goal in (previous := _fewest_edges(graph, start)):
            paths["the weights ignored"] = _path(previous, goal)
        return {name: " -> ".join(graph.named(path)) for name, path in paths.items()}


TASK = Pathfinding()
