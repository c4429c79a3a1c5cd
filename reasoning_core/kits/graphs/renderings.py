"""Show a graph in one of five styles."""

from typing import NamedTuple

from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.graphs.graph import Graph

PHRASES = read_phrases(__file__)


class Link(NamedTuple):
    """The text around the two ends of an edge."""

    before: str
    between: str
    after: str = ""


_ARROW, _DASH = Link("", " -> "), Link("", " -- ")
_DIRECTED = (Link("Node ", " points to node "), Link("An edge goes from ", " to "), Link("", " leads to "))
_UNDIRECTED = (Link("Nodes ", " and ", " are joined"), Link("An edge links ", " and "), Link("", " is next to "))


def _edges(graph: Graph, link: Link, before_weight: str, after_weight: str = "") -> list[str]:
    names, (before, between, after) = graph.names, link
    edges = [f"{before}{names[tail]}{between}{names[head]}{after}" for tail, head in graph.edges]
    if not graph.weights:
        return edges
    return [f"{edge}{before_weight}{weight}{after_weight}" for edge, weight in zip(edges, graph.weights, strict=True)]


def _kind(graph: Graph) -> str:
    return "a directed" if graph.directed else "an undirected"


def _with_note(listing: str, graph: Graph, say: Say) -> str:
    return f"{listing}\n{say(PHRASES['weights_in_brackets'])}" if graph.weights else listing


def _edge_list(graph: Graph, say: Say) -> str:
    edges = ", ".join(_edges(graph, _ARROW if graph.directed else _DASH, " (", ")"))
    return _with_note(
        say(PHRASES["edge_list"], kind=_kind(graph), nodes=", ".join(graph.names), edges=edges), graph, say
    )


def _adjacency_list(graph: Graph, say: Say) -> str:
    names = graph.names
    if graph.weights:
        lists = [[f"{names[head]} ({weight})" for head, weight in costs.items()] for costs in graph.costs()]
    else:
        lists = graph.successor_names()
    lines = "\n".join([f"{name}: {', '.join(heads) or 'none'}" for name, heads in zip(names, lists, strict=True)])
    return _with_note(say(PHRASES["successor_list" if graph.directed else "neighbour_list"], lines=lines), graph, say)


def _matrix(graph: Graph, say: Say) -> str:
    names, undirected = graph.names, not graph.directed
    rows = [["0"] * len(names) for _ in names]
    entries = list(map(str, graph.weights)) or ["1"] * len(graph.edges)
    for (tail, head), entry in zip(graph.edges, entries, strict=True):
        rows[tail][head] = entry
        if undirected:
            rows[head][tail] = entry
    lines = "\n".join([f"{name}: {' '.join(row)}" for name, row in zip(names, rows, strict=True)])
    phrase = PHRASES["weighted_matrix" if graph.weights else "matrix"]
    return say(phrase, kind=_kind(graph), nodes=" ".join(names), lines=lines)


def _dot(graph: Graph, say: Say) -> str:
    keyword, link = ("digraph", _ARROW) if graph.directed else ("graph", _DASH)
    body = ";\n  ".join(["; ".join(graph.names), *_edges(graph, link, " [weight=", "]")])
    return say(PHRASES["dot"], kind=_kind(graph), code=f"{keyword} {{\n  {body};\n}}")


def _sentences(graph: Graph, say: Say) -> str:
    links = _DIRECTED if graph.directed else _UNDIRECTED
    edges = _edges(graph, links[sum(graph.edges[0]) % len(links)], ", with weight ")
    return say(PHRASES["edge_sentences"], kind=_kind(graph), nodes=", ".join(graph.names), sentences=". ".join(edges))


_LISTINGS = {"edges": _edge_list, "adjacency": _adjacency_list, "matrix": _matrix, "dot": _dot, "sentences": _sentences}


def describe(graph: Graph, say: Say) -> str:
    """The whole graph in its style, as lines that can follow "Here is " and must end their paragraph."""
    return _LISTINGS[graph.style](graph, say)
