"""Decide whether two graphs with the same degrees are isomorphic."""

from itertools import zip_longest

from msgspec import Struct

from reasoning_core.core.answer_types import Label
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.graphs.graph import Edge, adjacency, degrees, shape_key
from reasoning_core.kits.graphs.presentation import present
from reasoning_core.kits.graphs.renderings import describe
from reasoning_core.kits.graphs.search import rings
from reasoning_core.kits.graphs.topologies import swapped_pair, twisted_pair
from reasoning_core.tasks.graphs.isomorphism_steps import (
    Comparison,
    DegreesSurvey,
    DegreesTally,
    DistanceSurvey,
    DistanceTally,
    Map,
    MapLeaf,
    Pair,
)

PHRASES = read_phrases(__file__)
CHOICES = ("yes", "no")


class Difference(Struct):
    """Two graphs have different numbers of nodes of `degree` that have `count` nodes at `distance`."""

    degree: int
    distance: int
    count: int


def _difference(size: int, twins: list[list[Edge]]) -> Difference:
    """The nearest difference, at the rarest degree that shows one. Each node has the same degree in both graphs."""
    successors, degree_of = [adjacency(range(size), edges) for edges in twins], degrees(size, twins[0])
    for degree in sorted(sorted(set(degree_of)), key=degree_of.count):
        nodes = [node for node in range(size) if degree_of[node] == degree]
        searches = [rings(lists, node) for lists in successors for node in nodes]
        for distance, found in enumerate(zip_longest(*searches, fillvalue=()), 1):
            counts = list(map(len, found))
            first, second = counts[: len(nodes)], counts[len(nodes) :]
            if sorted(first) != sorted(second):
                return Difference(degree, distance, max(n for n in counts if first.count(n) != second.count(n)))
    raise Reject("no count of nodes tells the graphs apart")


def _mapping_steps(pair: Pair, images: dict[int, int]) -> list[Kind]:
    names, renamed = pair.first.names, pair.second.named([images[node] for node in range(len(images))])
    neighbours, their_images = pair.first.successor_names(), adjacency(renamed, pair.first.edges)
    return [
        (MapLeaf if len(near) == 1 else Map)(name, image, tuple(near), tuple(near_images))
        for name, image, near, near_images in zip(names, renamed, neighbours, their_images, strict=True)
    ]


def _difference_steps(pair: Pair, difference: Difference) -> list[Kind]:
    degree = difference.degree
    steps: list[Kind] = []
    tallies, counted = {1: 0, 2: 0}, []
    for number in tallies:
        graph = pair.graph(number)
        successors = graph.successors()
        for node, name in enumerate(graph.names):
            if len(successors[node]) != degree:
                continue
            around = rings(successors, node)
            ring = next(around)
            cites: tuple[int, ...] = ()
            for distance in range(2, difference.distance + 1):
                ring = sorted(next(around, []))
                steps.append(DistanceSurvey(number, name, degree, len(ring), distance, graph.named(ring), cites=cites))
                cites = (len(steps) - 1,)
            tallies[number] += len(ring) == difference.count
            counted += cites
    tally = DistanceTally(degree, difference.count, tallies[1], tallies[2], difference.distance, cites=tuple(counted))
    return [*steps, tally]


class Isomorphism(Task[Pair, str, Kind]):
    spec = Spec(
        name="graph_isomorphism",
        version=2,
        golden="b2e70e00ffa41258",
        summary="Decide whether two undirected graphs of the same size and degree sequence are isomorphic.",
        level_changes="More nodes, and pairs that look alike out to a greater distance from every node.",
        grading="Yes or no.",
        trace_shows="A mapping, checked at each node (not how it was found), or a count of nodes that differs.",
        auditor="reasoning_core.audit.graphs:graph_isomorphism",
        audited_by="networkx",
        probes="reasoning_core.probes.graphs:ISOMORPHISM",
        labels=CHOICES,
        choices=CHOICES,
    )
    problem_type = Pair
    answer_type = Label(*CHOICES, synonyms={"true": "yes", "false": "no", "not isomorphic": "no"})
    trace_rules = Kinds(Comparison, MapLeaf, Map, DegreesSurvey, DistanceSurvey, DegreesTally, DistanceTally)

    def sample(self, draw: Draw) -> Solved[Pair, Kind]:
        # `whole` rounds once for the row, so that rejections do not favour one construction.
        twisted = draw.whole(min(draw.level / 4, 1))
        half = draw.whole(5.5 + 2.5 * draw.level)
        size = 2 * half
        twins = draw.in_split(
            lambda: twisted_pair(draw, half) if twisted else swapped_pair(draw, size),
            lambda twins: shape_key(size, twins[0]),
        )
        # Both labels draw from the same twins, so neither graph alone says anything of the answer.
        difference = _difference(size, twins)
        first, second = draw.shuffled(twins)
        here, there = draw.shuffled(range(size)), draw.shuffled(range(size))
        pair = Pair(present(draw, here, first), present(draw, there, first if draw.label == "yes" else second))
        if draw.label == "no":
            return Solved(pair, "no", _difference_steps(pair, difference))
        return Solved(pair, "yes", _mapping_steps(pair, dict(zip(here, there, strict=True))), rests_on=range(size))

    def split_key(self, problem: Pair) -> str:
        # Both graphs of a generated pair have the same key. Those of a user's own pair may not.
        return min(problem.first.key(), problem.second.key())

    def word(self, problem: Pair, say: Say) -> str:
        return say(PHRASES["isomorphic"], first=describe(problem.first, say), second=describe(problem.second, say))


TASK = Isomorphism()
