"""List the nodes that lie on a cycle."""

from itertools import chain, pairwise
from math import floor

from msgspec import Struct

from reasoning_core.core.answer_types import SetOf
from reasoning_core.core.answers import unwrap
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.graphs.facts import GraphFacts
from reasoning_core.kits.graphs.graph import Edge, Graph, Names, shape_key
from reasoning_core.kits.graphs.notation import NODE_ITEMS
from reasoning_core.kits.graphs.presentation import DIRECTIONS, draw_directed, present
from reasoning_core.kits.graphs.renderings import describe
from reasoning_core.tasks.graphs.cycle_detection_steps import (
    Alone,
    Cycle,
    Findings,
    Leaf,
    NoWayIn,
    NoWayOut,
    Parts,
    Reach,
    Remainder,
    cut_out,
    trim,
)
from reasoning_core.tasks.graphs.cycle_search import StartWalk, Stuck, WalkOn, search_for_cycles

PHRASES = read_phrases(__file__)
_NO_CYCLE = frozenset({"no cycle", "no cycles", "no nodes", "acyclic"})


SECOND_EDGE = 0.3
"""How often a node or a cycle gets one more edge, where that cannot change which nodes lie on a cycle."""


class Planted(Struct, gc=False):
    edges: list[Edge]
    cycles: list[range]
    """They cover all nodes that lie on a cycle."""


def inner_nodes(edges: list[Edge], directed: bool) -> set[int]:
    """The nodes that have a way in and another way out."""
    if directed:
        tails = {tail for tail, _ in edges}
        return {head for _, head in edges if head in tails}
    seen, inner = set(), set()
    for end in chain.from_iterable(edges):
        if end in seen:
            inner.add(end)
        else:
            seen.add(end)
    return inner


def _plant_cycles(draw: Draw, size: int, directed: bool) -> Planted:
    """Cycles joined by corridors, whose nodes look like a cycle's and cannot be trimmed from the ends; then strays."""
    random, closed = draw.random, draw.label != "none"
    count = floor(0.5 + size / 20 + random())
    lengths, corridors = [3] * count, [0] + [1] * (count - 1)
    longest = floor(random() * count)
    # One cycle holds a quarter of the nodes even if it gets a chord, so that no search for short cycles finds all.
    lengths[longest] = max(3, size // 4)
    least_lengths = lengths.copy()
    for _ in range(floor(size * (0.35 + 0.25 * random())) - sum(lengths)):
        lengths[longest if random() < 0.6 else floor(random() * count)] += 1
    for _ in range((size - sum(lengths)) * 3 // 4 - count + 1 if count > 1 else 0):
        corridors[1 + floor(random() * (count - 1))] += 1
    edges: list[Edge] = []
    cycles, end = [], 0
    for corridor, length, least in zip(corridors, lengths, least_lengths, strict=True):
        entry, first, end = end, end + corridor, end + corridor + length
        if entry:
            edges.append((floor(random() * entry), entry))
        edges += pairwise(range(entry, end))
        # An edge from an earlier part closes no directed cycle.
        for node in range(entry + 1, end) if directed and entry else ():
            if random() < SECOND_EDGE:
                edges.append((floor(random() * entry), node))
        if length > least and (closed or directed) and random() < SECOND_EDGE:
            edges.append((first + 1 + floor(random() * (length - least)), end - 1))
        if closed:
            edges.append((end - 1, first))
            cycles.append(range(first, end))
        elif directed:
            edges.append((first, end - 1))
    inward = random() < 0.5
    for stray in range(end, size):
        # Strays mostly hang from each other and keep one direction, so that many have a way in and a way out.
        other, second = stray - 1 - floor(random() * random() * random() * stray), floor(random() * stray)
        inward ^= random() < 0.15
        edges.append((other, stray) if inward else (stray, other))
        if directed and second != other and random() < SECOND_EDGE:
            edges.append((second, stray) if inward else (stray, second))
    return Planted(edges, cycles)


def _removals(graph: Graph, waiting: list[int]) -> list[Kind]:
    """Remove the `waiting` nodes: from the ends inwards, and by what they reach only when no end is left."""
    left, steps = Remainder(graph), list[Kind]()
    while waiting := trim(graph, left, waiting, steps):
        steps.append(cut_out(graph, left, waiting.pop(0), (len(steps) - 1,) if steps else ()))
    return steps


def _blind_guesses(graph: Graph) -> list[Names]:
    return [graph.names, graph.named(inner_nodes(graph.edges, graph.directed))]


class NodesOnCycles(SetOf):
    def read(self, problem: Graph, text: str) -> frozenset[str]:
        return frozenset() if unwrap(text).lower().strip("\"'") in _NO_CYCLE else super().read(problem, text)


class CycleDetection(Task[Graph, frozenset[str], Kind]):
    spec = Spec(
        name="graph_cycle_detection",
        version=2,
        golden="5373f9c1ea6aa3e8",
        summary="List the nodes of a directed or undirected graph that lie on a cycle.",
        level_changes="More nodes, and so more cycles and more paths between them.",
        grading="The set, in any order. Partial credit is the overlap, above that of all nodes or all but the ends.",
        trace_shows="For each node, a cycle through it or why it lies on none.",
        auditor="reasoning_core.audit.graphs:graph_cycle_detection",
        audited_by="networkx",
        probes="reasoning_core.probes.graphs:CYCLE_DETECTION",
        variants=DIRECTIONS,
        labels=("some",) * 11 + ("none",),
    )
    problem_type = Graph
    answer_type = NodesOnCycles(NODE_ITEMS, _blind_guesses)
    trace_rules = Kinds(Findings, Cycle, Leaf, NoWayIn, NoWayOut, Alone, Reach, Parts, StartWalk, WalkOn, Stuck)

    def sample(self, draw: Draw) -> Solved[Graph, Kind]:
        size, directed = draw.whole(11 + 7 * draw.level), draw_directed(draw)
        planted = draw.in_split(
            lambda: _plant_cycles(draw, size, directed), lambda planted: shape_key(size, planted.edges)
        )
        places = draw.shuffled(range(size))
        graph = present(draw, places, planted.edges, directed)
        cycles = [places[cycle.start : cycle.stop] for cycle in planted.cycles]
        covered = sorted(chain.from_iterable(cycles))
        steps = _removals(graph, [node for node in reversed(places) if node not in covered])
        steps += [Cycle(graph.named(cycle)) for cycle in cycles]
        return Solved(graph, ", ".join(graph.named(covered)) or "none", steps, rests_on=range(len(steps)))

    def search(self, problem: Graph) -> Search:
        return search_for_cycles(problem)

    def facts(self, problem: Graph) -> Facts:
        return GraphFacts(problem, is_trimmed=True)

    def split_key(self, problem: Graph) -> str:
        return problem.key()

    def word(self, problem: Graph, say: Say) -> str:
        definition = say(PHRASES["directed_cycle" if problem.directed else "undirected_cycle"])
        return say(PHRASES["on_a_cycle"], graph=describe(problem, say), definition=definition)

    def variants_of(self, problem: Graph) -> list[str]:
        return [problem.direction]


TASK = CycleDetection()
