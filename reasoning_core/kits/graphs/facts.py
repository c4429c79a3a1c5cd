"""What a graph decides of claims in free text: edges, neighbours, degrees, paths, distances and cycles."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.kits.graphs.graph import Graph
from reasoning_core.kits.graphs.notation import NAME
from reasoning_core.kits.graphs.search import dijkstra, path_length
from reasoning_core.kits.statements import END, NEGATION, START, decided

NODE = rf"(?:(?i:node|vertex) )?(?P<node>{NAME})"
# In "A leads to B and C is a leaf", the list ends at B.
_LATER_NODE = rf"(?:, |,? and |,){NAME}(?:{END}|(?=[,}}\]]| [|→]| ->))"
NODES = rf"(?:(?:nodes?|vertices) )?[{{\[]?(?P<nodes>{NAME}(?:{_LATER_NODE})*+)[}}\]]?"
COUNT = r"(?P<count>\d{1,6})"
_ARROW = r" ?(?:-{1,2}>|→|--?|[–—]) ?"
_NEIGHBOURS = r"(?:only |other )*+neighbou?rs?"

_NAME = re.compile(rf"\b{NAME}")
_ADJACENT = [
    re.compile(rf"{form}{END}")
    for form in (
        rf"{START}{NODE} (?:is (?P<no>not )?(?:only |also )?(?:adjacent|directly connected|joined) (?:only )?to"
        rf"|(?:only )?(?:connects|links) (?:only )?to|has {_NEIGHBOURS}:?|(?P<way>points|has (?:an edge|edges)) to)"
        rf" {NODES}",
        rf"{START}{NODE}'s {_NEIGHBOURS}(?: is| are|:) {NODES}",
        rf"{START}(?i:(?:the )?{_NEIGHBOURS}) of {NODE}(?: is| are|:) {NODES}",
        rf"{START}[Tt]here is (?:an|(?P<no>no)) (?:direct )?edge (?:(?P<way>from)|between) {NODE} (?:to|and) {NODES}",
    )
]
_DEGREES = [
    re.compile(rf"{START}{form}{END}")
    for form in (
        rf"{NODE}(?: has (?:a )?|: | \()degree (?:of )?{COUNT}",
        rf"{NODE} has {COUNT} (?:neighbou?rs|edges)",
        rf"(?:[Tt]he d|[Dd])egree of {NODE} (?:is|=) {COUNT}",
        rf"{NODE} is (?:adjacent|connected|joined) to {NODES}, so (?:its degree is|it has degree) {COUNT}",
        rf"deg(?:ree)?\({NODE}\) ?= ?{COUNT}",
    )
]
_PATH = re.compile(
    rf"(?<![\w.+=>→–—-])(?P<nodes>{NAME}(?:{_ARROW}{NAME})++)"
    rf"(?:[ ,(:]{{1,3}}(?:with |of |has )?(?:a )?(?:total )?(?:length|cost|weight)(?: is| of|:| =)? {COUNT}{END})?"
)
_NAMES_A_PATH = re.compile(r"\b(?:path|route|cycle|loop|triangle|edge)s?(?: is|:)? $|^$", re.IGNORECASE)
_ON_A_CYCLE = re.compile(
    rf"{START}(?i:nodes? )?(?<![\dA-Z], )(?<![\dA-Z] and )(?<![\dA-Z], and )"
    rf"[{{\[]?(?P<nodes>{NAME}(?:(?:,? and |, ?){NAME}(?! is| lies))*+)[}}\]]? "
    rf"(?:(?:is|are) (?P<no>not )?|lies? )(?:on|in) (?:a|any) cycle{END}"
)
_WHICH_GRAPH = re.compile(r"\b(?:[Gg]raph |G)([12])\b")
_OPENS_WITH_A_NODE = re.compile(rf"({NAME}) ?[=<>≤≥≠≈≡ie]")


class GraphFacts(Facts):
    """A list of neighbours may be partial. With several graphs, a statement is false only if it is so in each."""

    def __init__(self, *graphs: Graph, is_trimmed: bool = False) -> None:
        """`is_trimmed` says that the working removes nodes, so that degrees fall and edges vanish."""
        self.graphs = [NamedGraph(graph) for graph in graphs]
        self._is_trimmed = is_trimmed

    def is_arithmetic(self, text: str) -> bool:
        if not any(name.isdigit() for graph in self.graphs for name in graph.places):
            return True
        first = _OPENS_WITH_A_NODE.match(text)
        is_label = first is not None and any(first[1] in graph.places for graph in self.graphs)
        return not (is_label or "-" in text or "–" in text)

    def statements(self, sentence: str) -> Iterator[Statement]:
        graphs = self.graphs
        if len(graphs) > 1 and len(named := _WHICH_GRAPH.findall(sentence)) == 1 and sentence.startswith("In "):
            graphs = [graphs[int(named[0]) - 1]]
        for form in _ADJACENT:
            yield from decided(form, sentence, lambda said: _in_any([self._adjacent(one, said) for one in graphs]))
        for form in _DEGREES:
            yield from decided(
                form, sentence, lambda said: _in_any([self._degree(one, said) for one in graphs]), self.degree_known
            )
        if len(self.graphs) == 1:
            is_denied = bool(NEGATION.search(sentence))
            yield from decided(_PATH, sentence, lambda said: None if is_denied else self._path(graphs[0], said))
            yield from decided(_ON_A_CYCLE, sentence, lambda said: self._on_a_cycle(graphs[0], said), _cycles_known)

    def degree_known(self, said: re.Match[str]) -> list[tuple[str, str]]:
        return [(said["node"], "degree")] if len(self.graphs) == 1 else []

    def _adjacent(self, graph: "NamedGraph", said: re.Match[str]) -> bool | None:
        if not (nodes := graph.find(f"{said['node']} {said['nodes']}")):
            return None
        node, *others = nodes
        is_denied, is_one_way = said.groupdict().get("no"), said.groupdict().get("way")
        if ":" in said[0] and said["nodes"] == str(len(graph.costs[node])):
            # "Neighbours of 4: 3" may give how many there are.
            return None
        if is_denied:
            return None if self._is_trimmed else all(other not in graph.costs[node] for other in others)
        return all(other in graph.costs[node] or (not is_one_way and node in graph.costs[other]) for other in others)

    def _degree(self, graph: "NamedGraph", said: re.Match[str]) -> bool | None:
        if graph.directed or not (nodes := graph.find(said["node"])):
            return None
        count, degree = int(said["count"]), len(graph.costs[nodes[0]])
        may_be_a_part = self._is_trimmed or ("degree" not in said[0].lower() and "deg(" not in said[0])
        return None if may_be_a_part and count < degree else count == degree

    def _path(self, graph: "NamedGraph", said: re.Match[str]) -> bool | None:
        path = graph.find(said["nodes"])
        lead = _NAMES_A_PATH.search(said.string[max(0, said.start() - 12) : said.start()])
        # With no word to say so, arrows may give an order of visits, or a number that changes.
        if not path or (len(path) == 2 and not (lead and lead[0].lower().startswith("edge"))):
            return None
        if not graph.is_walk(path):
            is_sure = lead is not None and (bool(lead[0]) or bool(said["count"]))
            return False if is_sure and not graph.is_walk(path[::-1]) else None
        return not said["count"] or int(said["count"]) in (len(path) - 1, path_length(graph.costs, path))

    def _on_a_cycle(self, graph: "NamedGraph", said: re.Match[str]) -> bool | None:
        nodes = graph.find(said["nodes"])
        return all(graph.is_on_a_cycle(node) != bool(said["no"]) for node in nodes) if nodes else None


class NamedGraph:
    """A graph that is asked about by name. It remembers what it has searched."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self.directed = graph, graph.directed
        self.places = {name: place for place, name in enumerate(graph.names)}
        self._on_a_cycle: dict[int, bool] = {}

    @cached_property
    def costs(self) -> list[dict[int, int]]:
        return self._graph.costs()

    def find(self, text: str) -> list[int]:
        """The nodes that a text names, or none if one of its names is no node."""
        names = _NAME.findall(text)
        return [self.places[name] for name in names] if all(name in self.places for name in names) else []

    def is_walk(self, nodes: Sequence[int]) -> bool:
        return all(head in self.costs[tail] for tail, head in pairwise(nodes))

    def is_on_a_cycle(self, node: int) -> bool:
        if node not in self._on_a_cycle:
            self._on_a_cycle[node] = any(self._leads_back(node, other) for other in self.costs[node])
        return self._on_a_cycle[node]

    def _leads_back(self, node: int, other: int) -> bool:
        costs = self.costs.copy()
        costs[other] = {head: 1 for head in costs[other] if self.directed or head != node}
        return node in dijkstra(costs, other)


def _cycles_known(said: re.Match[str]) -> list[tuple[str, str]]:
    """For each node, the fact that it is known whether it lies on a cycle."""
    return [(name, "cycles") for name in _NAME.findall(said["nodes"])]


def _in_any(verdicts: list[bool | None]) -> bool | None:
    return True if True in verdicts else False if False in verdicts else None
