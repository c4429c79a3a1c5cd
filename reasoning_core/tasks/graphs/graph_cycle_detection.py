"""List the nodes that lie on a cycle."""

from itertools import chain

from msgspec import Struct

from reasoning_core.core.answer_types import SetOf
from reasoning_core.core.answers import unwrap
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.graphs.graph import Edge, Graph, Names
from reasoning_core.kits.graphs.notation import NODE_ITEMS
from reasoning_core.kits.graphs.renderings import describe
from reasoning_core.kits.graphs.topologies import DIRECTIONS, Shape, draw_directed, draw_shape, present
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
)

PHRASES = read_phrases(__file__)
_NO_CYCLE = frozenset({"no cycle", "no cycles", "no nodes", "acyclic"})


class Planted(Struct):
    graph: Graph
    cycles: list[list[int]]
    """They cover all nodes that lie on a cycle."""


def _cycle_through(parents: list[int], chord: Edge) -> list[int]:
    """The cycle that an edge closes in the spanning tree."""
    one, other = chord
    up, down = [], []
    while one != other:
        if one > other:
            up.append(one)
            one = parents[one]
        else:
            down.append(other)
            other = parents[other]
    return [*up, one, *down[::-1]]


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


def _plant_cycles(draw: Draw) -> Planted:
    size, directed = draw.whole(7.5 + 3.5 * draw.level), draw_directed(draw)
    shape = draw_shape(draw, size, density=0.5)
    room = 0 if draw.label == "none" else max(4, int(size * (0.35 + 0.25 * draw.random())))
    covered: set[int] = set()
    cycles, closing = [], []
    for chord in shape.chords if room else ():
        cycle = _cycle_through(shape.parents, chord)
        # Directed cycles share no node, so that each can be given a direction.
        if len(covered.union(cycle)) <= room and (not directed or covered.isdisjoint(cycle)):
            covered.update(cycle)
            cycles.append(cycle)
            closing.append(chord)
    if room and not cycles:
        raise Reject("no cycle is short enough")
    edges = _directed(draw, size, shape.edges(), cycles) if directed else Shape(shape.parents, closing).edges()
    if inner_nodes(edges, directed) == covered:
        raise Reject("only the ends lie on no cycle")
    places = draw.shuffled(range(size))
    return Planted(present(draw, places, edges, directed), [[places[node] for node in cycle] for cycle in cycles])


def _directed(draw: Draw, size: int, edges: list[Edge], cycles: list[list[int]]) -> list[Edge]:
    """Edges lead from a lower rank to a higher, which closes no cycle; the nodes of one cycle share a rank."""
    ranks = draw.shuffled(range(size))
    following = {}
    for cycle in cycles:
        before = cycle[-1]
        for node in cycle:
            ranks[node], following[before], before = ranks[cycle[0]], node, node
    return [(a, b) if ranks[a] < ranks[b] or (ranks[a] == ranks[b] and following[b] != a) else (b, a) for a, b in edges]


def _fewest(cycles: list[list[int]]) -> list[list[int]]:
    """The cycles, without those whose nodes all lie on the others."""
    for cycle in cycles[::-1] if len(cycles) > 1 else ():
        others = [other for other in cycles if other is not cycle]
        if not set(cycle).difference(*others):
            cycles = others
    return cycles


def _removals(graph: Graph, waiting: list[int]) -> list[Kind]:
    """Remove the `waiting` nodes: from the ends inwards, and by what they reach only when no end is left."""
    names, left, directed = graph.names, Remainder(graph), graph.directed
    successors, predecessors = left.successors, left.predecessors
    steps: list[Kind] = []
    cites: tuple[int, ...] = ()
    stuck = False
    while waiting:
        later = []
        for node in waiting:
            name, heads = names[node], successors[node]
            if not heads:
                steps.append((NoWayOut if directed else Alone)(name, cites=cites))
            elif not predecessors[node]:
                steps.append(NoWayIn(name, cites=cites))
            elif len(heads) == 1 and not directed:
                steps.append(Leaf(name, names[heads[0]], cites=cites))
            elif stuck and directed:
                steps.append(Reach(name, graph.named(left.reach(node)), cites=cites))
            elif stuck:
                steps.append(Parts(name, tuple(map(graph.named, left.parts(node))), cites=cites))
            else:
                later.append(node)
                continue
            stuck, cites = False, (len(steps) - 1,)
            left.remove(node)
        stuck, waiting = len(later) == len(waiting), later
    return steps


def _blind_guesses(graph: Graph) -> list[Names]:
    return [graph.names, graph.named(inner_nodes(graph.edges, graph.directed))]


class NodesOnCycles(SetOf):
    def read(self, problem: Graph, text: str) -> frozenset[str]:
        return frozenset() if unwrap(text).lower().strip("\"'") in _NO_CYCLE else super().read(problem, text)


class CycleDetection(Task[Graph, frozenset[str], Kind]):
    spec = Spec(
        name="graph_cycle_detection",
        version=1,
        golden="fe8938f881e9045c",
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
    trace_rules = Kinds(Findings, Cycle, Leaf, NoWayIn, NoWayOut, Alone, Reach, Parts)

    def sample(self, draw: Draw) -> Solved[Graph, Kind]:
        planted = draw.in_split(lambda: _plant_cycles(draw), lambda planted: planted.graph.key())
        graph, cycles = planted.graph, planted.cycles
        covered = {node for cycle in cycles for node in cycle}
        answer = graph.named(sorted(covered))
        steps = _removals(graph, [node for node in range(len(graph.names)) if node not in covered])
        steps += [Cycle(graph.named(cycle)) for cycle in _fewest(cycles)]
        return Solved(graph, ", ".join(answer) or "none", steps, rests_on=range(len(steps)))

    def split_key(self, problem: Graph) -> str:
        return problem.key()

    def word(self, problem: Graph, say: Say) -> str:
        definition = say(PHRASES["directed_cycle" if problem.directed else "undirected_cycle"])
        return say(PHRASES["on_a_cycle"], graph=describe(problem, say), definition=definition)

    def variants_of(self, problem: Graph) -> list[str]:
        return [problem.direction]


TASK = CycleDetection()
