"""List the nodes that lie on a cycle."""

from collections.abc import Mapping
from itertools import chain

from reasoning_core.core.answers import unwrap
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.steps import Step
from reasoning_core.core.task import Judgement, Solved, Spec, Task
from reasoning_core.tasks.graphs.formats import describe
from reasoning_core.tasks.graphs.graph import Edge, Graph, Names, judge_set, read_names
from reasoning_core.tasks.graphs.removals import Finding, Remainder, Removals
from reasoning_core.tasks.graphs.topologies import draw_shape, edges_of, present

_QUESTION = (
    "\n\nWhich nodes lie on a cycle? A cycle {} back to its start, and repeats no edge and no other node. "
    'List them all, in any order, with commas between them, or answer "none".'
)
QUESTIONS = {True: _QUESTION.format("follows the edges' directions"), False: _QUESTION.format("follows edges")}
_NO_CYCLE = frozenset({"no cycle", "no cycles", "no nodes", "acyclic"})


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


def _inner(edges: list[Edge], directed: bool) -> set[int]:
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


def _draw_graph(draw: Draw) -> tuple[Graph, list[list[int]]]:
    """A graph, and cycles that cover all of its nodes that lie on one."""
    size, directed = draw.whole(7.5 + 3.5 * draw.level), draw.chance(0.5)
    parents, chords = draw_shape(draw, size, 0.5)
    room = 0 if draw.label == "none" else max(4, int(size * (0.35 + 0.25 * draw.random())))
    covered: set[int] = set()
    cycles, closing = [], []
    for chord in chords if room else ():
        cycle = _cycle_through(parents, chord)
        # Directed cycles share no node, so that each can be given a direction.
        if len(covered.union(cycle)) <= room and (not directed or covered.isdisjoint(cycle)):
            covered.update(cycle)
            cycles.append(cycle)
            closing.append(chord)
    if room and not cycles:
        raise Reject("no cycle is short enough")
    edges = _directed(draw, size, edges_of((parents, chords)), cycles) if directed else edges_of((parents, closing))
    if _inner(edges, directed) == covered:
        raise Reject("only the ends lie on no cycle")
    places = draw.shuffled(range(size))
    return present(draw, places, edges, directed), [[places[node] for node in cycle] for cycle in cycles]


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


def _removals(graph: Graph, waiting: list[int]) -> list[Step[Finding]]:
    """Remove the `waiting` nodes: from the ends inwards, and by what they reach only when no end is left."""
    names, left, directed = graph.names, Remainder(graph), graph.directed
    successors, predecessors = left.successors, left.predecessors
    steps: list[Step[Finding]] = []
    stuck = False
    while waiting:
        later = []
        lists: tuple[Names, ...]
        for node in waiting:
            heads = successors[node]
            if not heads:
                rule, lists = "dead end", (("out" if directed else "alone",),)
            elif not predecessors[node]:
                rule, lists = "dead end", (("in",),)
            elif len(heads) == 1 and not directed:
                rule, lists = "leaf", ((names[heads[0]],),)
            elif stuck and directed:
                rule, lists = "reach", (graph.named(left.reach(node)),)
            elif stuck:
                rule, lists = "parts", tuple(map(graph.named, left.parts(node)))
            else:
                later.append(node)
                continue
            stuck = False
            left.remove(node)
            steps.append(Step(rule, (names[node], lists), (len(steps) - 1,) if steps else ()))
        stuck, waiting = len(later) == len(waiting), later
    return steps


class CycleDetection(Task[Graph, frozenset[str], Finding]):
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
        labels=("some",) * 11 + ("none",),
    )
    problem_type = Graph
    trace_rules = Removals()

    def sample(self, draw: Draw) -> Solved[Graph, Finding]:
        graph, cycles = draw.in_split(lambda: _draw_graph(draw), lambda drawn: drawn[0].key())
        covered = {node for cycle in cycles for node in cycle}
        answer = graph.named(sorted(covered))
        steps = _removals(graph, [node for node in range(len(graph.names)) if node not in covered])
        steps += [Step("cycle", ("", (graph.named(cycle),))) for cycle in _fewest(cycles)]
        return Solved(graph, ", ".join(answer) or "none", steps, range(len(steps)))

    def split_key(self, problem: Graph) -> str:
        return problem.key()

    def prompt(self, problem: Graph) -> str:
        return describe(problem) + QUESTIONS[problem.directed]

    def read_answer(self, problem: Graph, text: str) -> frozenset[str]:
        return frozenset() if unwrap(text).lower().strip("\"'") in _NO_CYCLE else frozenset(read_names(text))

    def judge(self, problem: Graph, answer: frozenset[str], reference: frozenset[str]) -> Judgement:
        return judge_set(
            answer, reference, problem.names, problem.named(sorted(_inner(problem.edges, problem.directed)))
        )

    def shortcuts(self, problem: Graph) -> Mapping[str, str]:
        ends = [node for edge in problem.edges for node in edge]
        busiest = sorted(range(len(problem.names)), key=ends.count)[-int(0.45 * len(problem.names)) :]
        guesses = {
            "every node": problem.names,
            "all but the ends": problem.named(sorted(_inner(problem.edges, problem.directed))),
            "the busiest": problem.named(busiest),
        }
        return {name: ", ".join(names) or "none" for name, names in guesses.items()}


TASK = CycleDetection()
