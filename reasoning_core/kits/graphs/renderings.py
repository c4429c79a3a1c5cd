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


def _edge_list(graph: Graph, say: Say) -> str:
    edges = _edges(graph, _ARROW if graph.directed else _DASH, " (", ")")
    phrase = PHRASES["weighted_edge_list" if graph.weights else "edge_list"]
    return say(phrase, nodes=", ".join(graph.names), edges=", ".join(edges))


def _adjacency_list(graph: Graph, say: Say) -> str:
    names = graph.names
    if graph.weights:
        lists = [[f"{names[head]} ({weight})" for head, weight in costs.items()] for costs in graph.costs()]
    else:
        lists = graph.successor_names()
    lines = "\n".join([f"{name}: {', '.join(heads) or 'none'}" for name, heads in zip(names, lists, strict=True)])
    phrase = PHRASES["weighted_adjacency_list" if graph.weights else "adjacency_list"]
    return say(phrase, heads=say(PHRASES[f"{graph.direction}_heads"]), lines=lines)


def _matrix(graph: Graph, say: Say) -> str:
    names, undirected = graph.names, not graph.directed
    rows = [["0"] * len(names) for _ in names]
    entries = list(map(str, graph.weights)) or ["1"] * len(graph.edges)
    for (tail, head), entry in zip(graph.edges, entries, strict=True):
        rows[tail][head] = entry
        if undirected:
            rows[head][tail] = entry
    lines = "\n".join([f"{name}: {' '.join(row)}" for name, row in zip(names, rows, strict=True)])
    return say(PHRASES["weighted_matrix" if graph.weights else "matrix"], nodes=" ".join(names), lines=lines)


def _dot(graph: Graph, say: Say) -> str:
    keyword, link = ("digraph", _ARROW) if graph.directed else ("graph", _DASH)
    body = ";\n  ".join(["; ".join(graph.names), *_edges(graph, link, " [weight=", "]")])
    return say(PHRASES["dot"], code=f"{keyword} {{\n  {body};\n}}")


def _sentences(graph: Graph, say: Say) -> str:
    links = _DIRECTED if graph.directed else _UNDIRECTED
    edges = _edges(graph, links[sum(graph.edges[0]) % len(links)], ", with weight ")
    return say(PHRASES["edge_sentences"], nodes=", ".join(graph.names), sentences=". ".join(edges))


_LISTINGS = {"edges": _edge_list, "adjacency": _adjacency_list, "matrix": _matrix, "dot": _dot, "sentences": _sentences}


def describe(graph: Graph, say: Say, number: int | None = None) -> str:
    """A paragraph that gives the whole graph, in its style. Where a prompt has several, each has a `number`."""
    kind, listing = "a directed" if graph.directed else "an undirected", _LISTINGS[graph.style](graph, say)
    if number is None:
        return say(PHRASES["graph"], kind=kind, listing=listing)
    return say(PHRASES["numbered_graph"], number=number, kind=kind, listing=listing)
