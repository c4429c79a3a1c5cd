"""The steps of `graph_isomorphism`: a mapping, node by node, or a count of nodes on which the graphs differ."""

from collections.abc import Hashable
from typing import Annotated, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.errors import Skipped
from reasoning_core.core.fields import INTEGER, Field, Integer, Slipping, listed
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.kits.graphs.graph import Graph
from reasoning_core.kits.graphs.notation import Node, Nodes, with_stranger
from reasoning_core.kits.graphs.search import rings

DEAD_END = "dead end"
_NUMBERS = listed(INTEGER)
Degrees = Annotated[tuple[int, ...], _NUMBERS._replace(read=lambda text: tuple(sorted(_NUMBERS.read(text))))]
NodeCount = Annotated[
    int,
    Field(r"\d{1,3}(?: nodes?)?", lambda text: int(text.split()[0]), lambda count: f"{count} node{'s' * (count != 1)}"),
]


class Pair(Struct, frozen=True):
    first: Graph
    second: Graph

    def graph(self, number: int) -> Graph:
        return self.first if number == 1 else self.second


def neighbour_degrees(successors: list[list[int]], node: int) -> tuple[int, ...]:
    return tuple(sorted([len(successors[other]) for other in successors[node]]))


def ring_at(successors: list[list[int]], node: int, distance: int) -> list[int]:
    return dict(enumerate([[node], *rings(successors, node)])).get(distance, [])


class Guess(NamedTuple):
    node: str
    image: str
    position: int


class Comparison(Ledger[Pair, str]):
    """A fact is a name in graph 1 that has been mapped, what has been surveyed of a node, or that a count differs.

    Groups, dead ends and failed tries are facts only "here": for as long as the tries before them stay open.
    """

    def __init__(self, problem: Pair) -> None:
        super().__init__(problem)
        self.successors = {1: problem.first.successors(), 2: problem.second.successors()}
        self.images: dict[str, str] = {}
        self.guesses: list[Guess] = []
        """The open tries."""

    def establish_here(self, fact: Hashable) -> None:
        self.establish((self.guesses[-1] if self.guesses else None, fact))

    def need_here(self, fact: Hashable, fault: str) -> None:
        if not any(self.use((guess, fact)) for guess in (None, *self.guesses)):
            raise Skipped(fault)

    def support(self, answer: str) -> None:
        if answer == "no":
            if not self.use((None, DEAD_END)):
                self.need("a count differs", "no count differs, and no dead end stands outside every try")
        else:
            for name in self.problem.first.names:
                self.need(name, "not every node has been mapped")


class Map(Kind):
    """for yes, one such line for each node of graph 1, with the images in the order of the neighbours"""

    form = "Map {node} to {image}: [[neighbours|neighbors|neighbour|neighbor]] {neighbours} [[go|goes]] to {images}"
    slips = {"images": lambda images, at: with_stranger(at.problem.second, images, at.step.image, at.rng)}

    node: Node
    image: Node
    neighbours: Nodes
    images: Nodes

    def check(self, known: Comparison) -> None:
        for number, name, near in ((1, self.node, self.neighbours), (2, self.image, self.images)):
            graph = known.problem.graph(number)
            actual = known.successors[number][graph.node(name)]
            require(graph.nodes(near) == set(actual), f"those are not the neighbours of {name}")
        require(len(self.neighbours) == len(self.images), "the degrees differ")
        stated = dict(zip((self.node, *self.neighbours), (self.image, *self.images), strict=True))
        images = stated | known.images
        is_one_to_one = len(set(images.values())) == len(images)
        require(stated.items() <= images.items() and is_one_to_one, "it conflicts with the mapping so far")
        known.establish(self.node)
        known.images = images


class MapLeaf(Map):
    """for a node of degree 1."""

    rule = "map"
    form = "Map {node} to {image}: neighbour {neighbours} goes to {images}"


class MapAlone(Map):
    """for a node of degree 0."""

    rule = "map"
    form = "Map {node} to {image}: neither has a [[neighbour|neighbor]]"

    neighbours: Nodes = ()
    images: Nodes = ()

    def slipped(self, at: Slipping) -> "MapAlone | None":
        graph = at.problem.second
        joined = [name for name, near in zip(graph.names, graph.successors(), strict=True) if near]
        return replace(self, image=at.rng.choice(joined)) if joined else None


class Survey(Kind):
    """What surrounds one node."""

    graph: Annotated[int, Field("[12]", read=int)]
    node: Node
    degree: Integer

    def position(self, known: Comparison) -> int:
        """The node's position in its graph, once its degree is checked."""
        node = known.problem.graph(self.graph).node(self.node)
        degree = len(known.successors[self.graph][node])
        require(self.degree == degree, f"{self.node} has degree {degree}")
        return node


def _miscounted(degrees: tuple[int, ...], at: Slipping) -> tuple[int, ...] | None:
    """One neighbour gets the degree of some other node."""
    lost, *kept = at.rng.shuffled(degrees)
    successors = at.problem.graph(at.step.graph).successors()
    others = [len(heads) for heads in successors for _ in heads if len(heads) != lost]
    return tuple(sorted([at.rng.choice(others), *kept])) if others else None


class DegreesSurvey(Survey):
    """a node of graph 1 or 2, and the degrees of all its neighbours"""

    rule = "degrees"
    form = "In graph {graph}, {node} has degree {degree} and [[neighbours|neighbors]] of degrees {degrees}"
    slips = {"degrees": _miscounted}

    degrees: Degrees

    def check(self, known: Comparison) -> None:
        node = self.position(known)
        holds = self.degrees == neighbour_degrees(known.successors[self.graph], node)
        require(holds, f"those are not the degrees of the neighbours of {self.node}")
        known.establish(("degrees", self.graph, node))


class DistanceSurvey(Survey):
    """a node of graph 1 or 2, and how many and which nodes are at one distance. Start at 2, and skip no distance"""

    rule = "distance"
    form = "In graph {graph}, {node} has degree {degree} and {count} at distance {distance}[[: {nodes}|]]"
    slips = {"nodes": lambda nodes, at: with_stranger(at.problem.graph(at.step.graph), nodes, at.step.node, at.rng)}

    count: NodeCount
    distance: Integer
    nodes: Nodes = ()

    def check(self, known: Comparison) -> None:
        node, distance = self.position(known), self.distance
        ring = ring_at(known.successors[self.graph], node, distance)
        holds = known.problem.graph(self.graph).nodes(self.nodes) == set(ring)
        require(holds, f"those are not the nodes at distance {distance} from {self.node}")
        require(self.count == len(ring), f"the number of nodes listed is {len(ring)}")
        if distance > 2:
            known.need((distance - 1, self.graph, node), f"the nodes at distance {distance - 1} have not been listed")
        known.establish((distance, self.graph, node))


class Tally(Kind):
    """How many nodes of one degree have one profile, in each graph."""

    degree: Integer
    profile: Hashable
    first: Integer
    second: Integer

    def surveyed(self) -> Hashable:
        """What the lines on each node must have established."""
        raise NotImplementedError

    def profile_of(self, successors: list[list[int]], node: int) -> Hashable:
        raise NotImplementedError

    def check(self, known: Comparison) -> None:
        surveys = []
        for number, count in ((1, self.first), (2, self.second)):
            successors = known.successors[number]
            nodes = [node for node, others in enumerate(successors) if len(others) == self.degree]
            profiles = [self.profile_of(successors, node) for node in nodes]
            actual = profiles.count(self.profile)
            require(count == actual, f"graph {number} has {actual} of them, not {count}")
            surveys += [(self.surveyed(), number, node) for node in nodes]
        for survey in surveys:
            known.need(survey, f"not every node of degree {self.degree} has been looked at")
        if self.first != self.second:
            known.establish("a count differs")

    def slipped(self, at: Slipping) -> "Tally":
        return replace(self, first=self.second, second=self.first)


class DegreesTally(Tally):
    """for no, a count that differs, after a line on each node of that degree in both graphs."""

    rule = "tally"
    form = (
        "Nodes of degree {degree} with [[neighbours|neighbors]] of degrees {profile}: "
        "{first} in graph 1, {second} in graph 2"
    )

    profile: Degrees

    def surveyed(self) -> Hashable:
        return "degrees"

    def profile_of(self, successors: list[list[int]], node: int) -> Hashable:
        return neighbour_degrees(successors, node)


class DistanceTally(Tally):
    """the same, by the number of nodes at distance 2."""

    rule = "tally"
    form = "Nodes of degree {degree} with {profile} at distance 2: {first} in graph 1, {second} in graph 2"

    profile: NodeCount

    def surveyed(self) -> Hashable:
        return 2

    def profile_of(self, successors: list[list[int]], node: int) -> Hashable:
        return len(ring_at(successors, node, 2))


class DistancesTally(Tally):
    """the same, by the numbers of nodes at several distances, such as `3, 4, 2`"""

    rule = "tally"
    form = (
        "Nodes of degree {degree} with {profile} nodes at distances 2 to {farthest}: "
        "{first} in graph 1, {second} in graph 2"
    )

    profile: Annotated[tuple[int, ...], _NUMBERS]
    farthest: Integer

    def surveyed(self) -> Hashable:
        return self.farthest

    def profile_of(self, successors: list[list[int]], node: int) -> Hashable:
        sizes = [len(ring) for ring in rings(successors, node)] + [0] * self.farthest
        return tuple(sizes[1 : self.farthest])

    def check(self, known: Comparison) -> None:
        require(len(self.profile) == self.farthest - 1, "each distance needs one number")
        super().check(known)
