"""The steps of `graph_pathfinding`: Dijkstra's algorithm, which without weights is breadth-first search."""

from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.errors import Refuted, Skipped
from reasoning_core.core.fields import Field, Integer, Slipping, in_one_item, listed
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.kits.graphs.graph import Graph, Names
from reasoning_core.kits.graphs.notation import NAME, Node, stranger
from reasoning_core.kits.graphs.search import dijkstra


class Route(Struct, frozen=True):
    graph: Graph
    start: int
    goal: int


class Offer(Struct, gc=False):
    """A node, and its distance by way of the one that is visited."""

    node: str
    distance: int


def _read_offer(text: str) -> Offer:
    node, _, distance = text.upper().split()
    return Offer(node, int(distance))


def _show_offers(offers: tuple[Offer, ...]) -> str:
    return ", ".join([f"{offer.node} at {offer.distance}" for offer in offers])


_OFFERS = listed(Field(rf"{NAME} at \d{{1,6}}", read=_read_offer))._replace(show=_show_offers)
DISTANCE = "distance"


class Search(Ledger[Route, Names]):
    """Each fact is a node that has been visited, or `(node, DISTANCE)` where a leap gave its least distance."""

    def __init__(self, problem: Route) -> None:
        super().__init__(problem)
        self.costs = problem.graph.costs()
        self.distances = {node: found.distance for node, found in dijkstra(self.costs, problem.start).items()}
        self.frontier = {problem.start: 0}
        """The nodes that have been reached and not visited, with the best distance known for each."""
        self.has_gaps = False
        """Whether a visit has rested on a leap, so that its writer may know of nearer ways than the frontier does."""

    def support(self, answer: Names) -> None:
        if answer and self.problem.goal not in self:
            raise Skipped("the goal has not been visited")
        if not answer and self.frontier:
            raise Skipped("a node that was reached has not been visited")
        self.follow()


def _wrong_offer(offer: Offer, at: Slipping) -> Offer | None:
    """A weight is misread, or an edge that is not there is followed."""
    graph, visit = at.problem.graph, at.step
    if graph.weights and at.rng.chance(0.6):
        error = 1 if offer.distance == visit.distance + 1 else at.rng.choice((-1, 1))
        return replace(offer, distance=offer.distance + error)
    other = stranger(graph, [visit.node, *graph.successor_names()[graph.node(visit.node)]], at.rng)
    return replace(offer, node=other) if other else None


def _wrong_previous(previous: str, at: Slipping) -> str | None:
    graph, node = at.problem.graph, at.step.node
    return stranger(graph, [node, *graph.named(graph.predecessors()[graph.node(node)])], at.rng) if previous else None


class Visit(Kind):
    """take the nearest unvisited node, at its distance from the start, and list the nodes that it brings nearer, as
    `reach A at 5, B at 7`, or say `nothing new`. The start has no `via`. Stop at the goal, which needs no list, or
    when no node is left"""

    form = (
        "Visit {node} at [[|distance ]]{distance}[[ via {previous}|, via {previous}|]]"
        "[[: reach {offers}|: {nothing_new}|]]"
    )
    slips = {"offers": in_one_item(_wrong_offer), "previous": _wrong_previous}

    node: Node
    distance: Integer
    previous: Node = ""
    offers: Annotated[tuple[Offer, ...], _OFFERS] = ()
    nothing_new: Annotated[bool, Field("nothing new", read=bool, show=lambda _: "nothing new")] = False

    def check(self, known: Search) -> None:
        graph, frontier = known.problem.graph, known.frontier
        node = graph.node(self.node)
        totals = {other: self.distance + cost for other, cost in known.costs[node].items()}
        require(node not in known, f"{self.node} was visited before")
        require(self.distance == known.distances.get(node), f"{self.node} is not at distance {self.distance}")
        for offer in self.offers:
            if totals.get(graph.node(offer.node)) != offer.distance:
                raise Refuted(f"no edge from {self.node} reaches {offer.node} at {offer.distance}")
        if self.previous:
            previous = graph.node(self.previous)
            cost = known.costs[previous].get(node)
            if cost is None or known.distances.get(previous) != self.distance - cost:
                raise Refuted(f"{self.node} is not reached at {self.distance} via {self.previous}")
        is_reached = frontier.get(node) == self.distance
        is_next = is_reached and self.distance == min(frontier.values())
        if not is_next:
            unreached = f"{self.node} has not been reached at {self.distance}"
            known.need((node, DISTANCE), "a nearer node has not been visited" if is_reached else unreached)
        has_gaps = known.has_gaps or not is_next
        # A line must list each node that it brings nearer, and may list its other successors too.
        nearer = {
            other: total
            for other, total in totals.items()
            if other not in known and total < frontier.get(other, total + 1)
        }
        missed = nearer.keys() - {graph.node(offer.node) for offer in self.offers}
        if has_gaps:
            missed = {other for other in missed if nearer[other] == known.distances[other]}
        if missed and node != known.problem.goal:
            raise (Skipped if has_gaps else Refuted)(f"it also brings {graph.names[min(missed)]} nearer")
        known.follow()
        known.establish(node)
        known.has_gaps = has_gaps
        frontier.pop(node, None)
        frontier.update(nearer)

    def grant(self, known: Search) -> None:
        """A node that it reaches by a shortest way may be visited next."""
        for offer in (Offer(self.node, self.distance), *self.offers):
            if known.distances.get(node := known.problem.graph.node(offer.node)) == offer.distance:
                known.establish((node, DISTANCE))
