"""What the working of a graph task claims beyond the graph itself: a search's distances, and tables of degrees."""

import re
from collections.abc import Iterator
from functools import cached_property

from reasoning_core.core.claims import Statement
from reasoning_core.kits.graphs.facts import COUNT, NODE, NODES, GraphFacts
from reasoning_core.kits.graphs.graph import Graph
from reasoning_core.kits.graphs.search import dijkstra, rings, total_distance
from reasoning_core.kits.statements import END, START, decided
from reasoning_core.tasks.graphs.pathfinding_steps import DISTANCE, Route

_SUM = r"(?:\d{1,6}(?: ?[+*] ?\d{1,6})++ ?= ?)?"
_DISTANCES = [
    re.compile(rf"{START}{form}{_SUM}{COUNT}{END}")
    for form in (
        rf"(?:d|dist|distance)[(\[]{NODE}[)\]] ?= ?",
        rf"(?:[Tt]he d|[Dd])istance (?:to|of) {NODE} (?:is|=) ",
        rf"{NODE} (?:is at|has) distance ",
        r"(?P<node>[A-Z]) ?= ?",
        rf"(?i:visit|settle|pop|expand|finali[sz]e) {NODE} (?:at |\()(?:distance |dist |d ?= ?)?",
    )
]
_LAYER = re.compile(
    rf"^(?i:(?:at )?(?P<exact>distance)|level|layer|depth) {COUNT}(?::| is| has|,? we (?:reach|find|have)) {NODES}\.?$"
)
_VIA = re.compile(rf"\b{NODES} \((?:via|from|through) {NODE}\)")
_ASIDE = re.compile(r" \((?:via|from|through) [^()]++\)|\bnodes? ")
_SUCCESSORS = re.compile(rf"^(?i:from |expand |visit )?{NODE}(?: →| ->|:) {NODES}\.?$")
_ROW = re.compile(
    rf"^(?:\| )?{NODE}(?::| \|| →) (?:neighbou?rs )?{NODES}(?: \| | → | -> | — | \(|, (?=deg))"
    rf"(?:deg(?:ree)?:? )?{COUNT}(?: \||\)|\.)?$"
)
_BARE_DEGREE = re.compile(rf"^(?:\| )?{NODE}(?::| \|) {COUNT}(?: \||\.)?$")
_DEGREE_LIST = re.compile(r"(?i)\bdegrees\b")
_DEGREE_ENTRY = re.compile(rf"(?:(?<=[:,] )|(?<=are )|(?<=and )){NODE}(?: ?[:=] ?| \(| has ){COUNT}\)?(?=[,.]| and |$)")
_TOTAL = re.compile(
    rf"{START}(?i:(?:the )?(?:sum of (?:the )?distances|total distance)) (?:from|for|of) {NODE}(?: is| =|:) "
    rf"{_SUM}{COUNT}{END}"
)
_BETWEEN = re.compile(rf"{START}(?:[Tt]he d|[Dd])istance (?:from|between) {NODE} (?:to|and) {NODES} is {COUNT}{END}")


class RouteFacts(GraphFacts):
    """A search may run from either end, and a distance may be one that a later visit improves."""

    def __init__(self, route: Route) -> None:
        super().__init__(route.graph)
        self._route = route

    @cached_property
    def _searches(self) -> list[tuple[list[dict[int, int]], dict[int, int]]]:
        """From the start and from the goal: the edges that the search follows, and the distances that it finds."""
        forward = self.graphs[0].costs
        backward: list[dict[int, int]] = [{} for _ in forward]
        for tail, heads in enumerate(forward):
            for head, cost in heads.items():
                backward[head][tail] = cost
        return [
            (costs, {node: found.distance for node, found in dijkstra(costs, end).items()})
            for costs, end in ((forward, self._route.start), (backward, self._route.goal))
        ]

    @cached_property
    def _offers(self) -> set[tuple[int, int]]:
        """Each node with every distance that a search may give it."""
        return {(self._route.start, 0), (self._route.goal, 0)} | {
            (head, distance + cost)
            for costs, distances in self._searches
            for tail, distance in distances.items()
            for head, cost in costs[tail].items()
        }

    def statements(self, sentence: str) -> Iterator[Statement]:
        yield from super().statements(sentence)
        for form in _DISTANCES if not re.search(r"\b(?:from|edges?|weights?)\b", sentence, re.IGNORECASE) else ():
            yield from decided(form, sentence, self._distance, self._least_distance)
        if not self._route.graph.weights:
            yield from decided(_LAYER, _ASIDE.sub("", sentence), self._layer)
        yield from decided(_VIA, sentence, self._is_reached_via)
        yield from decided(_SUCCESSORS, sentence, self._are_successors)

    def _is_reached_via(self, said: re.Match[str]) -> bool | None:
        """Outside a layer, the node in brackets may be any on the way. It may go with only the last of a list."""
        graph = self.graphs[0]
        if not (nodes := graph.find(f"{said['nodes']} {said['node']}")):
            return None
        *_, node, via = nodes
        if graph.is_walk([via, node]) or graph.is_walk([node, via]):
            return True
        is_a_layer = re.match(r"(?i:distance|level|layer|depth) \d++:", said.string)
        return False if is_a_layer and not self._route.graph.weights and "through" not in said[0] else None

    def _are_successors(self, said: re.Match[str]) -> bool | None:
        """A line shows that it lists a node's edges by having all but one of them right."""
        node, *others = self.graphs[0].find(f"{said['node']} {said['nodes']}") or [0]
        strays = [set(others).difference(costs[node]) for costs, _ in self._searches]
        if len(others) < 2 or (said[0][0].isdigit() and ":" in said[0]):
            return None
        return True if not all(strays) else False if len(strays[0]) == 1 else None

    def _distance(self, said: re.Match[str]) -> bool | None:
        nodes = self.graphs[0].find(said["node"])
        return (nodes[0], int(said["count"])) in self._offers if nodes else None

    def _least_distance(self, said: re.Match[str]) -> list[tuple[int, str]]:
        (node,), (_, from_start) = self.graphs[0].find(said["node"]), self._searches[0]
        return [(node, DISTANCE)] if from_start.get(node) == int(said["count"]) else []

    def _layer(self, said: re.Match[str]) -> bool | None:
        if not (nodes := self.graphs[0].find(said["nodes"])):
            return None
        count = int(said["count"])
        # Layers may be numbered from 1.
        meant = [{count}] if said["exact"] else [{count}, {count - 1}]
        return any({distances.get(node, -2) for node in nodes} in meant for _, distances in self._searches)


class RankingFacts(GraphFacts):
    def __init__(self, graph: Graph, by_degree: bool) -> None:
        super().__init__(graph)
        self._graph, self._by_degree = self.graphs[0], by_degree

    def statements(self, sentence: str) -> Iterator[Statement]:
        yield from super().statements(sentence)
        if self._by_degree:
            yield from decided(_ROW, sentence, self._row, self.degree_known)
            yield from decided(_BARE_DEGREE, sentence, self._bare_degree, self.degree_known)
            yield from decided(_DEGREE_ENTRY, sentence if _DEGREE_LIST.search(sentence) else "", self._bare_degree)
        else:
            yield from decided(_TOTAL, sentence, self._total, lambda said: [(said["node"], "closeness")])
            yield from decided(_BETWEEN, sentence, self._between)

    def _row(self, said: re.Match[str]) -> bool | None:
        """A row shows that it is about a node's neighbours by having most of them."""
        if not (nodes := self._graph.find(f"{said['node']} {said['nodes']}")):
            return None
        listed, near = set(nodes[1:]), set(self._graph.costs[nodes[0]])
        if len(listed & near) < max(2, len(listed) - 1):
            return None
        return listed == near and int(said["count"]) == len(near)

    def _bare_degree(self, said: re.Match[str]) -> bool | None:
        name, costs = said["node"], self._graph.costs
        # A small number may be a degree, and the count that of the nodes which have it.
        is_a_node = "node" in said[0].lower() or not name.isdigit() or int(name) > max(map(len, costs))
        if not (is_a_node and (nodes := self._graph.find(name))):
            return None
        # "6: 2" may also list a node's one neighbour.
        lists_neighbour = list(costs[nodes[0]]) == self._graph.find(said["count"])
        return int(said["count"]) == len(costs[nodes[0]]) or (None if lists_neighbour else False)

    def _total(self, said: re.Match[str]) -> bool | None:
        nodes = self._graph.find(said["node"])
        return int(said["count"]) == total_distance(map(len, rings(self._graph.costs, nodes[0]))) if nodes else None

    def _between(self, said: re.Match[str]) -> bool | None:
        nodes = self._graph.find(f"{said['node']} {said['nodes']}")
        found = dijkstra(self._graph.costs, nodes[0]).get(nodes[1]) if len(nodes) == 2 else None
        return None if found is None else found.distance == int(said["count"])
