"""What a graph decides of claims in free text: edges, neighbours, degrees, paths, distances and cycles."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import combinations, pairwise

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.kits import mentions
from reasoning_core.kits.graphs.graph import Graph
from reasoning_core.kits.graphs.notation import NAME
from reasoning_core.kits.graphs.search import dijkstra, path_length
from reasoning_core.kits.mentions import count_of, series
from reasoning_core.kits.statements import END, NEGATION, START, decided

NODE = rf"(?:(?i:node|vertex|state) )?(?P<node>{NAME})"
NODES = rf"(?:(?:nodes?|vertices|states?) )?[{{\[]?(?P<nodes>{series(NAME)})[}}\]]?"
COUNT = r"(?P<count>\d{1,6})"
_NUMBER = rf"(?P<count>{mentions.COUNT})"
_NOT_LISTED = r"(?<![\dA-Z], )(?<![\dA-Z] and )(?<![\dA-Z], and )"
_SUBJECTS = (
    rf"{_NOT_LISTED}(?i:(?:nodes?|states?) )?[{{\[]?"
    rf"(?P<nodes>{NAME}(?:(?:,? and |, ?){NAME}(?! is| lies| has))*+)[}}\]]?"
)
_ARROW = r" ?(?:-{1,2}>|→|--?|[–—]) ?"
_ONLY = r"(?:only |also |just |directly )*+"
_NEAR = r"(?:only |other )*+(?:neighbou?rs?|(?P<way>successors?|out-neighbou?rs?)|(?P<back>predecessors?))"
_GO = (
    r"(?:(?:we|you|one|s?he|[A-Z][a-z]++) can (?:only )?(?:go|move)|(?:the )?(?:only )?(?:edges?|moves?) (?:go"
    r"|lead)e?s?)"
)

_NAME = re.compile(rf"\b{NAME}")
_ADJACENT = [
    (cue, re.compile(rf"{START}{form}{END}"))
    for cue, form in (
        (
            " to ",
            rf"{NODE}(?:, which)? (?:is (?P<no>not )?{_ONLY}(?:adjacent|directly connected|joined|linked) {_ONLY}to"
            rf"|{_ONLY}(?:connects|links) {_ONLY}to|{_ONLY}(?P<way>points|has (?:an edge|edges)) {_ONLY}to"
            rf"|{_ONLY}(?P<far>leads|goes|moves|can (?:only )?(?:go|move)|is connected) {_ONLY}to) {NODES}",
        ),
        ("rom ", rf"[Ff]rom {NODE},? (?P<far>{_GO}) {_ONLY}to {NODES}"),
        ("or|our", rf"{NODE}(?: has {_NEAR}:?) {NODES}"),
        ("or|our", rf"{NODE}'s {_NEAR}(?: is| are|:) {NODES}"),
        ("or|our", rf"(?i:(?:the )?{_NEAR}) of {NODE}(?: is| are|:) {NODES}"),
        (
            "edge",
            rf"[Tt]here is (?:an|(?P<no>no)) (?:direct )?edge (?:(?P<way>from)|between) {NODE} (?:to|and) {NODES}",
        ),
        ("edge", rf"(?i:(?:the )?(?:only )?edges?) (?P<back>into) {NODE} (?:is|are|comes?) from {NODES}"),
        ("from", rf"{NODE} (?:is {_ONLY}(?:reached|entered)|has (?:an edge|edges)) {_ONLY}(?P<back>from) {NODES}"),
    )
]
_DEGREES = [
    re.compile(rf"{START}{form}{END}")
    for form in (
        rf"{NODE}(?: (?:also )?has (?:a )?|: | \(| with )degree (?:of )?{_NUMBER}",
        rf"{NODE} has (?P<only>only |exactly |just )?{_NUMBER} (?:neighbou?rs?|edges?)",
        rf"(?:[Tt]he d|[Dd])egree of {NODE} (?:is|=) {COUNT}",
        rf"{NODE}(?: is (?:adjacent|connected|joined) to| has neighbou?rs| connects to|:) {NODES}"
        rf"(?:, so (?:its degree is|it has degree|degree)|(?:,? giving|:| →) degree| \(degree) {COUNT}",
        rf"deg(?:ree)?\({NODE}\) ?= ?{COUNT}",
    )
]
_SHARED_DEGREE = [
    re.compile(rf"{START}{form}{END}")
    for form in (
        rf"{_SUBJECTS} (?:also |all |both |each )*+have (?:degree {_NUMBER}|(?P<edges>\d) neighbou?rs)(?: each)?",
        rf"(?i:(?:the )?nodes (?:of|with) )?[Dd]egree[- ]{COUNT}(?: nodes)?(?::| are)(?! \d++ nodes?) {NODES}",
    )
]
_END_POINT = re.compile(
    rf"{START}{_SUBJECTS} (?:(?:is|are) (?:an? )?(?:(?P<leaf>lea(?:f|ves))|dead ends?|sinks?)"
    rf"|ha(?:s|ve) no (?:outgoing edges|successors|(?P<into>incoming edges|predecessors))){END}"
)
_PATH = re.compile(
    rf"(?<![\w.+=>→–—-])(?P<nodes>{NAME}(?:{_ARROW}{NAME})++)(?![\w.]*+ ?[=+*])"
    rf"(?:[ ,(:]{{1,3}}(?:with |of |has )?(?:a )?(?:total )?(?:length|cost|weight)(?: is| of|:| =)? {COUNT}{END})?"
)
_NAMES_A_PATH = re.compile(
    r"\b(?:path|route|run|cycle|loop|triangle|edge|following|along)s?(?: is|:)? $|^$", re.IGNORECASE
)
_ENDS_AS_A_PATH = re.compile(
    r" (?:is|forms|closes|gives) (?:an?|another|the) (?:\w++ )?(?:path|route|cycle|loop|triangle)"
)
_IS_AN_ORDER = re.compile(
    r"(?i)order|visit|queue|remov|peel|prun|sequence|degree|dist|layer|level|back|revers|predecessor|parent|add|map"
    r"|updat|improv|eventually|…|\.\.\.|need|then"
)
_ON_A_CYCLE = re.compile(rf"{START}{_SUBJECTS} (?:(?:is|are) (?P<no>not )?|lies? )(?:on|in) (?:a|any) cycle{END}")
_GRAPHS = r"(?:(?P<both>[Bb]oth(?: graphs)? have|[Ee]ach(?: graph)? has)|(?:[Gg]raph |G)(?P<which>[12]) (?:also )?has)"
_SIZE = re.compile(rf"{START}{_GRAPHS} (?:(?P<order>\d{{1,4}}) (?:nodes|vertices) and )?{COUNT} edges{END}")
_TALLY = re.compile(
    rf"{START}{_GRAPHS} (?:only |exactly |just )?{_NUMBER} (?:(?:nodes?|vertex|vertices) of degree "
    r"(?P<degree>\d{1,3})"
    rf"|(?P<leaves>lea(?:f|ves))|triangles?){END}"
)
_SEQUENCE = re.compile(
    r"(?i:degree sequence)[^,\d]{0,24}(?:[12](?: is|:) )?[(\[]?(?P<degrees>\d(?:, ?\d){4,}+)(?![\d,^])"
)
_WHICH_GRAPH = re.compile(r"\b(?:[Gg]raph |G)([12])\b")
_OPENS_WITH_A_NODE = re.compile(rf"({NAME}) ?[=<>≤≥≠≈≡ie]")
_REMOVES = re.compile(r"(?i)\b(?:now|then|after|remov|becom|left|remain|once|new|next|other|unvisited|peel|prun)")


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

    def certainties(self, sentence: str) -> Iterator[Statement]:
        """With two graphs, an edge may follow from a mapping that is being tried."""
        return self._edges(sentence) if len(self.graphs) == 1 else iter(())

    def _deciding(self, sentence: str, decide: "Decide") -> Callable[[re.Match[str]], bool | None]:
        graphs = self.graphs
        if len(graphs) > 1 and len(named := _WHICH_GRAPH.findall(sentence)) == 1 and sentence.startswith("In "):
            graphs = [graphs[int(named[0]) - 1]]
        return lambda said: _in_any([decide(graph, said) for graph in graphs])

    def _edges(self, sentence: str) -> Iterator[Statement]:
        if " or " in sentence:
            # Only after "can go to" does "or" list what is all so.
            sentence = re.sub(",? or ", ", ", sentence) if " can " in sentence else ""
        for cue, form in _ADJACENT:
            if re.search(cue, sentence):
                yield from decided(form, sentence, self._deciding(sentence, self._adjacent))

    def statements(self, sentence: str) -> Iterator[Statement]:
        in_any = partial(self._deciding, sentence)
        if len(self.graphs) > 1:
            yield from self._edges(sentence)
        if re.search("[Dd]eg|neighbo|edge", sentence):
            for form in _DEGREES:
                yield from decided(form, sentence, in_any(self._degree), self.degree_known)
            for form in _SHARED_DEGREE:
                yield from decided(form, sentence, in_any(self._shared_degree))
            yield from decided(_SEQUENCE, sentence, in_any(_is_degree_sequence))
        yield from decided(_END_POINT, sentence, in_any(self._are_end_points))
        yield from decided(_PATH, "" if NEGATION.search(sentence) else sentence, in_any(self._path))
        if len(self.graphs) == 1:
            yield from decided(_ON_A_CYCLE, sentence, in_any(self._on_a_cycle), _cycles_known)
        elif not self.graphs[0].directed:
            yield from decided(_SIZE, sentence, lambda said: all(_has_size(one, said) for one in self._meant(said)))
            yield from decided(_TALLY, sentence, lambda said: all(_has_tally(one, said) for one in self._meant(said)))

    def degree_known(self, said: re.Match[str]) -> list[tuple[str, str]]:
        return [(said["node"], "degree")] if len(self.graphs) == 1 else []

    def _meant(self, said: re.Match[str]) -> list["NamedGraph"]:
        return self.graphs if said["both"] else [self.graphs[int(said["which"]) - 1]]

    def _adjacent(self, graph: "NamedGraph", said: re.Match[str]) -> bool | None:
        if not (nodes := graph.find(f"{said['node']} {said['nodes']}")):
            return None
        (node, *others), named = nodes, said.groupdict()
        if ":" in said[0] and said["nodes"] == str(len(graph.costs[node])):
            # "Neighbours of 4: 3" may give how many there are.
            return None
        if named.get("no"):
            return None if self._is_trimmed else all(other not in graph.costs[node] for other in others)
        ahead, behind = set(graph.costs[node]), {other for other in others if node in graph.costs[other]}
        near = behind if named.get("back") else ahead if named.get("way") or named.get("far") else ahead | behind
        if near.issuperset(others):
            return True
        # "Leads to" may be said of a longer way, but hardly in a list that also has the next nodes.
        is_far = named.get("far") or "reached" in said[0]
        ways = [(other, node) if named.get("back") else (node, other) for other in others]
        may_be_far = is_far and near.isdisjoint(others) and all(graph.reaches(*way) for way in ways)
        return None if may_be_far or (is_far and len(self.graphs) > 1) else False

    def _degree(self, graph: "NamedGraph", said: re.Match[str]) -> bool | None:
        if graph.directed or not (nodes := graph.find(said["node"])):
            return None
        count, degree = count_of(said["count"]), len(graph.costs[nodes[0]])
        is_whole = "degree" in said[0].lower() or "deg(" in said[0] or said.groupdict().get("only")
        return None if (self._is_trimmed or not is_whole) and count < degree else count == degree

    def _shared_degree(self, graph: "NamedGraph", said: re.Match[str]) -> bool | None:
        # In "degree 3: 4", the 4 may count the nodes.
        if graph.directed or said["nodes"].isdigit() or not (nodes := graph.find(said["nodes"])):
            return None
        count, degrees = count_of(said["count"] or said["edges"]), {len(graph.costs[node]) for node in nodes}
        return None if self._is_trimmed and min(degrees) >= count and degrees != {count} else degrees == {count}

    def _are_end_points(self, graph: "NamedGraph", said: re.Match[str]) -> bool | None:
        """A search may call a node a dead end if nothing new lies beyond it. Trimming spares only cycles."""
        nodes = graph.find(said["nodes"])
        if not nodes or (graph.directed and said["leaf"]):
            return None
        if said["into"]:
            holds = not any(node in heads for node in nodes for heads in graph.costs)
        else:
            holds = all(len(graph.costs[node]) == (not graph.directed) for node in nodes)
        if holds or "dead" in said[0] or (len(self.graphs) == 1 and said["leaf"] and not self._is_trimmed):
            return holds or None
        return False if not self._is_trimmed or any(map(graph.is_on_a_cycle, nodes)) else None

    def _path(self, graph: "NamedGraph", said: re.Match[str]) -> bool | None:
        path, sentence = graph.find(said["nodes"]), said.string
        lead = _NAMES_A_PATH.search(sentence[max(0, said.start() - 12) : said.start()])
        is_named = bool(lead and (lead[0] or said["count"])) or bool(_ENDS_AS_A_PATH.match(sentence, said.end()))
        # With no word to say so, arrows may give an order of visits, a number that changes, or a mapping.
        is_plain = len(self.graphs) == 1 and not _IS_AN_ORDER.search(sentence) and not _REMOVES.search(sentence)
        if not path or (len(path) == 2 and not (lead and lead[0].lower().startswith(("edge", "following")))):
            return None
        if not graph.is_walk(path):
            edges = sum(graph.is_walk(pair) for pair in pairwise(path))
            is_sure = is_named or (is_plain and edges == len(path) - 2 and ">" in said[0].replace("→", ">"))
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
        self._reached: dict[int, set[int]] = {}

    @cached_property
    def costs(self) -> list[dict[int, int]]:
        return self._graph.costs()

    def find(self, text: str) -> list[int]:
        """The nodes that a text names, or none if one of its names is no node."""
        names = _NAME.findall(text)
        return [self.places[name] for name in names] if all(name in self.places for name in names) else []

    def is_walk(self, nodes: Sequence[int]) -> bool:
        return all(head in self.costs[tail] for tail, head in pairwise(nodes))

    def reaches(self, tail: int, head: int) -> bool:
        if tail not in self._reached:
            self._reached[tail] = set(dijkstra(self.costs, tail))
        return head in self._reached[tail]

    @cached_property
    def triangles(self) -> int:
        return sum(one in self.costs[other] for near in self.costs for one, other in combinations(near, 2)) // 3

    def is_on_a_cycle(self, node: int) -> bool:
        if node not in self._on_a_cycle:
            self._on_a_cycle[node] = any(self._leads_back(node, other) for other in self.costs[node])
        return self._on_a_cycle[node]

    def _leads_back(self, node: int, other: int) -> bool:
        costs = self.costs.copy()
        costs[other] = {head: 1 for head in costs[other] if self.directed or head != node}
        return node in dijkstra(costs, other)


Decide = Callable[[NamedGraph, re.Match[str]], bool | None]


def _has_size(graph: NamedGraph, said: re.Match[str]) -> bool:
    edges = sum(map(len, graph.costs)) // 2
    return int(said["count"]) == edges and int(said["order"] or len(graph.costs)) == len(graph.costs)


def _has_tally(graph: NamedGraph, said: re.Match[str]) -> bool:
    degrees = Counter(map(len, graph.costs))
    found = degrees[int(said["degree"] or 1)] if said["degree"] or said["leaves"] else graph.triangles
    return count_of(said["count"]) == found


def _is_degree_sequence(graph: NamedGraph, said: re.Match[str]) -> bool | None:
    degrees = sorted(map(int, said["degrees"].split(",")))
    is_whole = not graph.directed and len(degrees) == len(graph.costs)
    return degrees == sorted(map(len, graph.costs)) if is_whole else None


def _cycles_known(said: re.Match[str]) -> list[tuple[str, str]]:
    """For each node, the fact that it is known whether it lies on a cycle."""
    return [(name, "cycles") for name in _NAME.findall(said["nodes"])]


def _in_any(verdicts: list[bool | None]) -> bool | None:
    return True if True in verdicts else False if False in verdicts else None
