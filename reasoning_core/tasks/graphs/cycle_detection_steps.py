"""The steps of `graph_cycle_detection`: show a cycle through a node, or remove the node as lying on none."""

import re
from typing import Annotated, ClassVar

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.fields import Field, Slipping, in_one_item, listed
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.kits.graphs.graph import Graph, Names
from reasoning_core.kits.graphs.notation import NAME, NODE, Node, Nodes, misread, stranger
from reasoning_core.kits.graphs.search import rings


class Remainder:
    """A graph that loses nodes which lie on no cycle."""

    def __init__(self, graph: Graph) -> None:
        self.successors = graph.successors()
        self.predecessors = graph.predecessors() if graph.directed else self.successors

    def remove(self, node: int) -> None:
        successors, predecessors = self.successors, self.predecessors
        for other in successors[node]:
            predecessors[other].remove(node)
        successors[node] = []
        for other in predecessors[node]:
            successors[other].remove(node)
        predecessors[node] = []

    def reach(self, node: int) -> list[int]:
        """The other nodes that `node` leads to."""
        return [other for ring in rings(self.successors, node) for other in ring]

    def parts(self, node: int) -> list[list[int]]:
        """For each neighbour, what it reaches without passing through `node`, itself first."""
        cut = [*self.successors[:node], [], *self.successors[node + 1 :]]
        return [
            [first, *[other for ring in rings(cut, first) for other in ring if other != node]]
            for first in self.successors[node]
        ]


class Trail(Struct):
    """A walk in search of a cycle: its way from the start to where it stands, and every node that it has been to."""

    path: list[int]
    seen: set[int]


class Findings(Ledger[Graph, frozenset[str]]):
    """Each fact is a node that has been removed or shown on a cycle, or `(node, "cycles")` from a true leap."""

    def __init__(self, problem: Graph) -> None:
        super().__init__(problem)
        self.left = Remainder(problem)
        self.trail = Trail([], set())

    def require_edge(self, tail: str, head: str) -> None:
        joined = self.problem.node(head) in self.left.successors[self.problem.node(tail)]
        require(joined, f"no edge left leads from {tail} to {head}")

    def support(self, answer: frozenset[str]) -> None:
        for name in self.problem.names:
            if not self.use(name):
                self.need((name, "cycles"), "a node has been neither removed nor shown on a cycle")


def _read_round_trip(text: str) -> Names:
    names = tuple(re.findall(NAME, text.upper()))
    return names[:-1] if names[0] == names[-1] else names


def _wrong_turn(nodes: Names, at: Slipping) -> Names | None:
    """Some other node might close a cycle too, so take one that cannot follow the node before it."""
    graph, turn = at.problem, at.rng.below(len(nodes))
    other = stranger(graph, [*nodes, *graph.successor_names()[graph.node(nodes[turn - 1])]], at.rng)
    return (*nodes[:turn], other, *nodes[turn + 1 :]) if other else None


ROUTE = rf"{NAME}(?:(?: ?--?>? ?|, ?){NAME})++"
_ROUND_TRIP = Field(ROUTE, read=_read_round_trip, show=lambda nodes: " -> ".join([*nodes, nodes[0]]))


class Cycle(Kind):
    """such as `Cycle: A -> B -> C -> A`. Every node must be shown on a cycle, or be removed in one of these ways"""

    form = "[[Cycle: |Cycle ]]{nodes}"
    slips = {"nodes": _wrong_turn}

    nodes: Annotated[Names, _ROUND_TRIP]

    def check(self, known: Findings) -> None:
        graph = known.problem
        require(len(graph.nodes(self.nodes)) >= graph.shortest_cycle, "a cycle has more nodes")
        for tail, head in zip(self.nodes, self.nodes[1:] + self.nodes[:1], strict=True):
            known.require_edge(tail, head)
            known.establish(tail)


class Removal(Kind):
    """Each subclass is one reason why a node lies on no cycle."""

    fault: ClassVar[str]
    """What is wrong where the reason does not hold."""

    node: Node

    def holds(self, graph: Graph, left: Remainder, node: int) -> bool:
        raise NotImplementedError

    def check(self, known: Findings) -> None:
        node = known.problem.node(self.node)
        require(self.holds(known.problem, known.left, node), self.fault.format(self.node))
        require(self.node not in known, f"{self.node} was removed before")
        # Every removal is needed for the answer, so none has to name those that it builds on.
        known.establish(self.node)
        known.left.remove(node)


class Leaf(Removal):
    """in an undirected graph"""

    form = "Remove {node}: its only [[neighbour|neighbor]] left is {other}"
    fault = "that is not the only neighbour that {} has left"
    slips = {"other": lambda other, at: stranger(at.problem, (other, at.step.node), at.rng)}

    other: Node

    def holds(self, graph: Graph, left: Remainder, node: int) -> bool:
        return not graph.directed and left.successors[node] == [graph.node(self.other)]


class DeadEnd(Removal):
    def slipped(self, at: Slipping) -> "DeadEnd | None":
        """A node of a cycle is taken for a dead end, or else a node that is not one yet."""
        graph = at.problem
        busy = [name for step in at.steps if isinstance(step, Cycle) for name in step.nodes]
        if not busy:
            left = Remainder(graph)
            for earlier in at.steps[: at.position]:
                left.remove(graph.node(earlier.node))
            busy = [name for node, name in enumerate(graph.names) if not self.holds(graph, left, node)]
        return replace(self, node=at.rng.choice(busy)) if busy else None


class NoWayIn(DeadEnd):
    """a source."""

    rule = "dead end"
    form = "Remove {node}: no edge into it is left"
    fault = "an edge into {} is left"

    def holds(self, graph: Graph, left: Remainder, node: int) -> bool:
        return not left.predecessors[node]


class NoWayOut(DeadEnd):
    """a sink."""

    rule = "dead end"
    form = "Remove {node}: no edge out of it is left"
    fault = "an edge out of {} is left"

    def holds(self, graph: Graph, left: Remainder, node: int) -> bool:
        return not left.successors[node]


class Alone(DeadEnd):
    """an isolated node"""

    rule = "dead end"
    form = "Remove {node}: it has no [[neighbour|neighbor]] left"
    fault = "{} has a neighbour left"

    def holds(self, graph: Graph, left: Remainder, node: int) -> bool:
        return not left.predecessors[node] and not left.successors[node]


class Reach(Removal):
    """all that is left which the node reaches, with no way back to it"""

    form = "Remove {node}: it leads only to {nodes}"
    fault = "those are not the nodes that {} leads to, or one of them leads back"
    slips = {"nodes": misread}

    nodes: Nodes

    def holds(self, graph: Graph, left: Remainder, node: int) -> bool:
        reach = set(left.reach(node))
        return graph.nodes(self.nodes) == reach and reach.isdisjoint(left.predecessors[node])


class Parts(Removal):
    """in an undirected graph, with the parts as `A, B, C; D, E, F`"""

    form = "Remove {node}: each of its edges leads to a separate part: {parts}"
    fault = "those are not separate parts that the edges of {} lead to"
    slips = {"parts": in_one_item(misread)}

    parts: Annotated[tuple[Names, ...], listed(listed(NODE), "; ")]

    def holds(self, graph: Graph, left: Remainder, node: int) -> bool:
        parts = sorted(map(sorted, left.parts(node)))
        separate = len({other for part in parts for other in part}) == sum(map(len, parts))
        return not graph.directed and separate and sorted([sorted(graph.nodes(part)) for part in self.parts]) == parts


def trim(graph: Graph, left: Remainder, waiting: list[int], steps: list[Kind]) -> list[int]:
    """Remove `waiting` nodes from the ends inwards, with a line for each in `steps`. Return those that remain."""
    names, directed, successors, predecessors = graph.names, graph.directed, left.successors, left.predecessors
    cites = (len(steps) - 1,) if steps else ()
    while True:
        later = []
        for node in waiting:
            name, heads = names[node], successors[node]
            if not heads:
                steps.append((NoWayOut if directed else Alone)(name, cites=cites))
            elif not predecessors[node]:
                steps.append(NoWayIn(name, cites=cites))
            elif len(heads) == 1 and not directed:
                steps.append(Leaf(name, names[heads[0]], cites=cites))
            else:
                later.append(node)
                continue
            cites = (len(steps) - 1,)
            left.remove(node)
        if len(later) in (0, len(waiting)):
            return later
        waiting = later


def cut_out(graph: Graph, left: Remainder, node: int, cites: tuple[int, ...] = ()) -> Kind:
    """Remove a node that is no end and lies on no cycle, by what it reaches."""
    step: Kind
    if graph.directed:
        step = Reach(graph.names[node], graph.named(left.reach(node)), cites=cites)
    else:
        step = Parts(graph.names[node], tuple(map(graph.named, left.parts(node))), cites=cites)
    left.remove(node)
    return step
