"""Audit the graph tasks: read the graphs and the question from the prompt's text, and ask networkx."""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import networkx as nx

from reasoning_core.audit.phrasebook import Phrasebook, Reading, Sentence
from reasoning_core.core.errors import Unreadable

PHRASEBOOK = Phrasebook.from_file("graphs")
_FEWEST_EDGES = {
    "as few edges as possible",
    "the fewest edges",
    "the fewest steps",
    "the least possible number of edges",
    "the lowest edge count",
    "the minimum number of hops",
    "the smallest hop count",
    "the smallest number of edges",
}
_LEAST_WEIGHT = {
    "a minimal sum of weights",
    "as little total weight as possible",
    "minimum total weight",
    "the least total weight",
    "the lowest possible total weight",
    "the lowest sum of weights",
    "the smallest combined edge weight",
    "the smallest sum of edge weights",
}
_LISTS = ("neighbour_lists", "successor_lists")
_MATRICES = ("adjacency_matrix", "weight_matrix")
_LAYOUTS = ("dot", "edge_list", "prose", *_LISTS, *_MATRICES)
_DATA = (*_LAYOUTS, "nodes", "one_way_edge", "two_way_edge", "weights_in_brackets")
_LINK = re.compile(r"(\w+) (-[->]) (\w+)(?: (?:\(|\[weight=)(\d+))?")
_LISTED_HEAD = re.compile(r"(\w+)(?: \((\d+)\))?")


class _Edge(NamedTuple):
    tail: str
    head: str
    weight: int | None
    one_way: bool | None
    """What the edge's own notation says; an entry of a matrix says neither."""


def _weight(digits: str) -> int | None:
    return int(digits) if digits else None


def _rows(table: str) -> dict[str, str]:
    return dict(line.split(": ") for line in table.splitlines())


def _nodes_in(slots: dict[str, str]) -> list[str]:
    if "dot" in slots:
        return re.findall(r"\w+", slots["dot"].split("\n")[1])
    if table := slots.get("lists") or slots.get("matrix"):
        return list(_rows(table))
    return re.findall(r"\w+", slots.get("nodes", ""))


def _edges_in(sentence: Sentence) -> Iterator[_Edge]:
    meaning, slots = sentence
    if meaning in _MATRICES:
        columns = slots["columns"].split()
        for tail, row in _rows(slots["matrix"]).items():
            entries = row.split()
            if len(entries) != len(columns):
                raise Unreadable(f"row {tail} does not have one entry for each column")
            for head, entry in zip(columns, entries, strict=True):
                if entry != "0":
                    is_plain = meaning == "adjacency_matrix" and entry == "1"
                    yield _Edge(tail, head, None if is_plain else int(entry), None)
    elif meaning in _LISTS:
        for tail, heads in _rows(slots["lists"]).items():
            for head, weight in _LISTED_HEAD.findall("" if heads == "none" else heads):
                yield _Edge(tail, head, _weight(weight), meaning == "successor_lists")
    elif "tail" in slots:
        weight = slots["weight"].removeprefix(", with weight ")
        yield _Edge(slots["tail"], slots["head"], _weight(weight), meaning == "one_way_edge")
    else:
        for tail, link, head, weight in _LINK.findall(slots.get("edges") or slots.get("dot", "")):
            yield _Edge(tail, head, _weight(weight), link == "->")


def _graph(description: Reading) -> Any:
    """The graph that an introduction and its data describe. They must agree with each other."""
    directed = description[0].slots["kind"] == "a directed"
    layout = description.one(*_LAYOUTS)
    nodes = [node for sentence in description for node in _nodes_in(sentence.slots)]
    edges = [edge for sentence in description for edge in _edges_in(sentence)]
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_nodes_from(nodes)
    for edge in edges:
        graph.add_edge(edge.tail, edge.head, **({} if edge.weight is None else {"weight": edge.weight}))

    if sorted(graph) != sorted(nodes) or nx.number_of_selfloops(graph):
        raise Unreadable("a node is unlisted, listed twice or joined to itself")
    if any(edge.one_way not in (None, directed) for edge in edges):
        raise Unreadable("an edge's notation does not fit the kind of graph")
    mentions = 2 if not directed and layout.meaning in (*_LISTS, *_MATRICES) else 1
    if len(edges) != mentions * graph.number_of_edges() or len(set(edges)) != len(edges):
        raise Unreadable("an edge is repeated, or is missing from the row of one of its ends")
    if any(edge.weight != graph[edge.tail][edge.head].get("weight") for edge in edges):
        raise Unreadable("an edge has two weights")
    if any(edge.weight is not None for edge in edges) and layout.meaning in ("edge_list", "adjacency_matrix", *_LISTS):
        description.one("weights_in_brackets")
    return graph


def read_graphs(
    prompt: str, graphs: int, allowed: Collection[str], phrasebook: Phrasebook = PHRASEBOOK
) -> tuple[list[Any], Reading]:
    """The prompt's graphs, and its other sentences, which must have one of the allowed meanings."""
    descriptions: list[Reading] = []
    rest = Reading()
    for sentence in phrasebook.read(prompt):
        if sentence.meaning == "graph":
            descriptions.append(Reading([sentence]))
        elif sentence.meaning in _DATA and descriptions:
            descriptions[-1].append(sentence)
        elif sentence.meaning in allowed:
            rest.append(sentence)
        else:
            raise Unreadable(f"a sentence that means {sentence.meaning} is out of place")
    if len(descriptions) != graphs:
        raise Unreadable(f"the prompt has {len(descriptions)} graphs")
    return [_graph(description) for description in descriptions], rest


def _lists(answer: str, nodes: set[str]) -> bool:
    return sorted(answer.split(", ")) == (sorted(nodes) or ["none"])


def graph_pathfinding(prompt: str, answer: str) -> bool:
    (graph,), rest = read_graphs(prompt, 1, ["best_path"])
    question = rest.one("best_path").slots
    start, goal, weighted = question["start"], question["goal"], nx.is_weighted(graph)
    if question["aim"] not in (_LEAST_WEIGHT if weighted else _FEWEST_EDGES):
        raise Unreadable(f"an unknown aim for this graph: {question['aim']!r}")
    if start not in graph or goal not in graph or graph.is_directed() != (question["path"] == "directed path"):
        raise Unreadable("the question does not fit the graph")
    # An edge with no weight counts as 1.
    least = nx.single_source_dijkstra_path_length(graph, start).get(goal)
    if least is None:
        return answer == "none"
    path = answer.split(" -> ")
    if (path[0], path[-1]) != (start, goal) or not nx.is_path(graph, path):
        return False
    return bool(least == (nx.path_weight(graph, path, "weight") if weighted else len(path) - 1))


def graph_node_centrality(prompt: str, answer: str) -> bool:
    measures = ("greatest_degree", "greatest_closeness")
    (graph,), rest = read_graphs(prompt, 1, measures)
    if graph.is_directed():
        raise Unreadable("the prompt does not define centrality in a directed graph")
    if rest.one(*measures).meaning == "greatest_degree":
        scores = dict(graph.degree)
    elif nx.is_connected(graph):
        scores = nx.closeness_centrality(graph)
    else:
        raise Unreadable("the prompt does not define closeness in a disconnected graph")
    best = max(scores.values())
    return _lists(answer, {node for node, score in scores.items() if score == best})


def graph_cycle_detection(prompt: str, answer: str) -> bool:
    (graph,), rest = read_graphs(prompt, 1, ["nodes_on_cycles", "commas_or_none", "directed_cycle", "undirected_cycle"])
    rest.one("nodes_on_cycles")
    rest.one("commas_or_none")
    if graph.is_directed() != (rest.one("directed_cycle", "undirected_cycle").meaning == "directed_cycle"):
        raise Unreadable("the definition of a cycle does not fit the graph")
    if graph.is_directed():
        blocks = [block for block in nx.strongly_connected_components(graph) if len(block) > 1]
    else:
        blocks = [block for block in nx.biconnected_components(graph) if len(block) > 2]
    return _lists(answer, set().union(*blocks))


def graph_isomorphism(prompt: str, answer: str) -> bool:
    (first, second), rest = read_graphs(prompt, 2, ["isomorphic", "setting"])
    rest.one("isomorphic")
    if any(graph.is_directed() or nx.is_weighted(graph) for graph in (first, second)):
        raise Unreadable("the prompt does not define isomorphism for directed or weighted graphs")
    return answer == ("yes" if nx.vf2pp_is_isomorphic(first, second) else "no")
