"""Look for cycles: trim the ends, and then walk from each node that is left until the walk closes or runs out."""

import re
from collections.abc import Generator
from itertools import pairwise
from typing import Annotated

from reasoning_core.core.errors import Skipped
from reasoning_core.core.fields import Field, Slipping
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import require
from reasoning_core.core.task import Search
from reasoning_core.kits.graphs.graph import Graph, Names
from reasoning_core.kits.graphs.notation import LARGEST_SEARCHED, NAME, Node, stranger
from reasoning_core.tasks.graphs.cycle_detection_steps import ROUTE, Cycle, Findings, Remainder, Trail, cut_out, trim


def _wrong_end(nodes: Names, at: Slipping) -> Names | None:
    graph = at.problem
    other = stranger(graph, [*nodes, *graph.successor_names()[graph.node(nodes[-2])]], at.rng)
    return (*nodes[:-1], other) if other else None


class StartWalk(Kind):
    """such as `A -> B -> C`, to look for a way back to its first node. It visits no node twice."""

    rule = "walk"
    form = "Start a walk: {nodes}"
    slips = {"nodes": _wrong_end}

    nodes: Annotated[Names, Field(ROUTE, read=lambda text: tuple(re.findall(NAME, text.upper())), show=" -> ".join)]

    def followed(self, known: Findings) -> list[int]:
        """The nodes, once the edges between them are checked."""
        known.problem.nodes(self.nodes)
        for tail, head in pairwise(self.nodes):
            known.require_edge(tail, head)
        return list(map(known.problem.node, self.nodes))

    def check(self, known: Findings) -> None:
        nodes = self.followed(known)
        known.trail = Trail(nodes, set(nodes))


class WalkOn(StartWalk):
    """from where the walk stands"""

    rule = "walk"
    form = "Walk on: {nodes}"

    def check(self, known: Findings) -> None:
        (here, *onward), trail = self.followed(known), known.trail
        require(trail.seen.isdisjoint(onward), "the walk has been to one of those nodes before")
        if trail.path[-1:] != [here]:
            raise Skipped(f"the walk does not stand at {self.nodes[0]}")
        known.follow()
        trail.path += onward
        trail.seen.update(onward)


class Stuck(Kind):
    """the walk can neither close nor reach a new node, and returns to its latest node that can reach one. If there is
    no such node, end with `no way is left to try`"""

    form = "Stuck at {node}: [[go back to {back}|no way is left to try]]"
    slips = {"node": lambda node, at: stranger(at.problem, (node, at.step.back), at.rng)}
    fails = True

    node: Node
    back: Node = ""

    def check(self, known: Findings) -> None:
        graph, trail, successors = known.problem, known.trail, known.left.successors
        path = graph.named(trail.path)
        require(path[-1:] == (self.node,), f"the walk does not stand at {self.node}")
        require(not self.back or self.back in path[:-1], f"{self.back} is not earlier on the walk")
        kept = path.index(self.back) + 1 if self.back else 0
        for place in range(kept, len(path)):
            heads = successors[trail.path[place]]
            closes = trail.path[0] in heads and place + 1 >= graph.shortest_cycle
            require(not closes, f"{path[place]} leads back to {path[0]}")
            require(trail.seen.issuperset(heads), f"{path[place]} still leads to a new node")
        if kept:
            require(not trail.seen.issuperset(successors[trail.path[kept - 1]]), f"{self.back} leads to no new node")
        known.follow()
        del trail.path[kept:]


def _walk(graph: Graph, left: Remainder, start: int, covered: set[int]) -> Generator[Kind, None, list[int]]:
    """A cycle through `start`, or no nodes if there is none. The walk prefers nodes that are on no cycle so far."""
    successors, names, shortest = left.successors, graph.names, graph.shortest_cycle
    path, seen = [start], {start}
    kind: type[StartWalk] = StartWalk
    while path:
        told, closed = len(path) - 1, False
        while not closed and (new := [head for head in successors[path[-1]] if head not in seen]):
            node = min(new, key=covered.__contains__)
            path.append(node)
            seen.add(node)
            closed = start in successors[node] and len(path) >= shortest
        yield kind(graph.named(path[told:]))
        if closed:
            break
        end, kind = path[-1], WalkOn
        while path and seen.issuperset(successors[path[-1]]):
            path.pop()
        yield Stuck(names[end], names[path[-1]] if path else "")
    return path


def search_for_cycles(graph: Graph) -> Search:
    if len(graph.names) > LARGEST_SEARCHED:
        return None
    left, covered, waiting = Remainder(graph), set[int](), list(range(len(graph.names)))
    while waiting:
        removals: list[Kind] = []
        waiting = trim(graph, left, waiting, removals)
        yield from removals
        while waiting and (cycle := (yield from _walk(graph, left, waiting[0], covered))):
            yield Cycle(graph.named(cycle))
            covered.update(cycle)
            waiting = [node for node in waiting if node not in covered]
        if waiting:
            yield cut_out(graph, left, waiting.pop(0))
    return ", ".join(graph.named(sorted(covered))) or "none"
