"""List the most central nodes, by degree or by closeness."""

from math import prod
from typing import Annotated, Literal

from msgspec import Struct

from reasoning_core.core.answer_types import SetOf
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.fields import Field, Integer, listed, number_off
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.graphs.graph import Graph
from reasoning_core.kits.graphs.notation import NODE_ITEMS, Node, Nodes, misread
from reasoning_core.kits.graphs.presentation import draw_edges, draw_names, draw_style, present
from reasoning_core.kits.graphs.renderings import describe
from reasoning_core.kits.graphs.search import rings, total_distance
from reasoning_core.kits.graphs.topologies import looped, scattered
from reasoning_core.tasks.graphs.facts import RankingFacts

PHRASES = read_phrases(__file__)
PRODUCT = Field(r"\d{1,6}(?: ?\* ?\d{1,6})*+")


class Ranking(Struct, frozen=True):
    graph: Graph
    measure: Literal["degree", "closeness"]


class Measurements(Ledger[Ranking, frozenset[str]]):
    """A fact is a node with a measure that is known of it, or with a distance whose ring has been listed."""

    def rings(self, name: str) -> list[set[int]]:
        graph = self.problem.graph
        return [set(ring) for ring in rings(graph.successors(), graph.node(name))]

    def support(self, answer: frozenset[str]) -> None:
        for name in self.problem.graph.names:
            self.need((name, self.problem.measure), "not every node has been measured")


class Degree(Kind):
    """a node's degree and its neighbours. Every node needs a degree, or a total"""

    form = "[[|Node ]]{node} has degree {count}[[: {neighbours}|]]"
    establishes_first = True
    slips = {"neighbours": misread}

    node: Node
    count: Integer
    neighbours: Nodes = ()

    def check(self, known: Measurements) -> None:
        graph = known.problem.graph
        near = set(graph.successors()[graph.node(self.node)])
        require(self.count == len(near), f"{self.node} has degree {len(near)}")
        if self.neighbours:
            require(graph.nodes(self.neighbours) == near, f"those are not the neighbours of {self.node}")
        known.establish((self.node, "degree"))


class Ring(Kind):
    """all nodes at one distance, after those at the distance before"""

    form = "From {node}, at distance {distance}: {nodes}"
    establishes_first = True
    slips = {"nodes": misread}

    node: Node
    distance: Integer
    nodes: Nodes

    def check(self, known: Measurements) -> None:
        node, distance, around = self.node, self.distance, known.rings(self.node)
        holds = 1 <= distance <= len(around) and known.problem.graph.nodes(self.nodes) == around[distance - 1]
        require(holds, f"those are not the nodes at distance {distance} from {node}")
        known.establish((node, distance))
        if distance > 1:
            known.need((node, distance - 1), f"the nodes at distance {distance - 1} have not been listed")


class Total(Kind):
    """the sum of a node's distances, such as `2*1 + 3*2 = 8`, once all are listed"""

    form = "From {node}, in total: [[{terms} = |]]{total}"
    establishes_first = True
    slips = {"total": number_off}

    node: Node
    total: Integer
    terms: Annotated[tuple[str, ...], listed(PRODUCT, " + ")] = ()

    def check(self, known: Measurements) -> None:
        around = known.rings(self.node)
        total = total_distance(map(len, around))
        require(self.total == total, f"the distances from {self.node} add up to {total}")
        if self.terms:
            require(sum(prod(map(int, term.split("*"))) for term in self.terms) == total, "the sum is wrong")
        known.establish((self.node, "closeness"))
        known.need((self.node, len(around)), f"the nodes at distance {len(around)} have not been listed")


def greatest(scores: list[int]) -> list[int]:
    best = max(scores)
    return [node for node, score in enumerate(scores) if score == best]


def _answer(graph: Graph, scores: list[int]) -> str:
    winners = greatest(scores)
    if 2 * len(winners) > len(scores):
        raise Reject("most nodes tie")
    return ", ".join(graph.named(winners))


def _by_degree(draw: Draw) -> Solved[Ranking, Kind]:
    size = draw.whole(14 + 2.6 * draw.level)
    graph = Graph(draw_names(draw, size), draw_edges(draw, size, scattered), draw_style(draw, size))
    neighbours = list(map(tuple, graph.successor_names()))
    degrees = list(map(len, neighbours))
    answer = _answer(graph, degrees)
    steps = list(map(Degree, graph.names, degrees, neighbours))
    return Solved(Ranking(graph, "degree"), answer, steps, rests_on=range(size))


def _by_closeness(draw: Draw) -> Solved[Ranking, Kind]:
    size = draw.whole(21 + 1.8 * draw.level)
    graph = present(draw, draw.shuffled(range(size)), draw_edges(draw, size, looped))
    successors = graph.successors()
    steps: list[Kind] = []
    scores, total_positions = [], []
    for node, name in enumerate(graph.names):
        total, terms = 0, []
        cites: tuple[int, ...] = ()
        for distance, ring in enumerate(rings(successors, node), 1):
            steps.append(Ring(name, distance, graph.named(ring), cites=cites))
            cites = (len(steps) - 1,)
            total += distance * len(ring)
            terms.append(f"{len(ring)}*{distance}")
        total_positions.append(len(steps))
        steps.append(Total(name, total, tuple(terms), cites=cites))
        scores.append(-total)
    return Solved(Ranking(graph, "closeness"), _answer(graph, scores), steps, total_positions)


class Centrality(Task[Ranking, frozenset[str], Kind]):
    spec = Spec(
        name="graph_node_centrality",
        version=2,
        golden="eb31f352d710ed40",
        summary="List all nodes of greatest degree or closeness.",
        level_changes="More nodes; above level 2, closeness in a growing share of rows.",
        grading="The set, in any order. Partial credit is the overlap, above that of listing every node.",
        trace_shows="Every node's degree, or its distances and their sum.",
        auditor="reasoning_core.audit.graphs:graph_node_centrality",
        audited_by="networkx",
        probes="reasoning_core.probes.graphs:NODE_CENTRALITY",
        variants=("degree", "closeness"),
    )
    problem_type = Ranking
    answer_type = SetOf(NODE_ITEMS, blind=lambda problem: [problem.graph.names])
    trace_rules = Kinds(Measurements, Degree, Ring, Total)

    def sample(self, draw: Draw) -> Solved[Ranking, Kind]:
        # `whole` rounds once for the row, so that rejections do not favour the easier measure.
        closeness_share = min(max(0, draw.level - 2) * 0.1, 0.5)
        measure = draw.variant or ("closeness" if draw.whole(closeness_share) else "degree")
        return _by_degree(draw) if measure == "degree" else _by_closeness(draw)

    def facts(self, problem: Ranking) -> Facts:
        return RankingFacts(problem.graph, by_degree=problem.measure == "degree")

    def split_key(self, problem: Ranking) -> str:
        return problem.graph.key()

    def word(self, problem: Ranking, say: Say) -> str:
        return say(PHRASES[problem.measure], graph=describe(problem.graph, say))

    def variants_of(self, problem: Ranking) -> list[str]:
        return [problem.measure]


TASK = Centrality()
