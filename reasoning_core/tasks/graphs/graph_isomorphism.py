"""Decide whether two graphs with the same degrees are isomorphic."""

from itertools import islice, zip_longest

from msgspec import Struct

from reasoning_core.core.answer_types import Label
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.graphs.facts import GraphFacts
from reasoning_core.kits.graphs.graph import Edge, adjacency, degrees, shape_key
from reasoning_core.kits.graphs.presentation import present
from reasoning_core.kits.graphs.renderings import describe
from reasoning_core.kits.graphs.search import rings
from reasoning_core.kits.graphs.topologies import exchanged_pair, swapped_pair
from reasoning_core.tasks.graphs.isomorphism_search import refutation, search_for_mapping
from reasoning_core.tasks.graphs.isomorphism_steps import (
    Comparison,
    DegreesSurvey,
    DegreesTally,
    DistancesTally,
    DistanceSurvey,
    DistanceTally,
    Map,
    MapAlone,
    MapLeaf,
    Pair,
)
from reasoning_core.tasks.graphs.matching_steps import DegreeGroup, Exhausted, GoBack, Split, Try, Uneven

PHRASES = read_phrases(__file__)
CHOICES = ("yes", "no")


class Difference(Struct):
    """Two graphs have different numbers of nodes of `degree` that have `counts` nodes at distances 2, 3 and so on."""

    degree: int
    counts: tuple[int, ...]


def _difference(size: int, twins: list[list[Edge]]) -> Difference:
    """The rarest degree that shows a difference, at its least distance. A node has the same degree in both graphs."""
    successors, degree_of = [adjacency(range(size), edges) for edges in twins], degrees(size, twins[0])
    for degree in sorted(sorted(set(degree_of)), key=degree_of.count):
        nodes = [node for node in range(size) if degree_of[node] == degree]
        searches = [rings(lists, node) for lists in successors for node in nodes]
        profiles: list[tuple[int, ...]] = [()] * len(searches)
        for found in zip_longest(*searches, fillvalue=()):
            profiles = [(*profile, len(ring)) for profile, ring in zip(profiles, found, strict=True)]
            first, second = profiles[: len(nodes)], profiles[len(nodes) :]
            if sorted(first) != sorted(second):
                telling = max(profile for profile in profiles if first.count(profile) != second.count(profile))
                return Difference(degree, telling[1:])
    raise Reject("no count of nodes tells the graphs apart")


def _mapping_steps(pair: Pair, images: dict[int, int]) -> list[Kind]:
    names, renamed = pair.first.names, pair.second.named([images[node] for node in range(len(images))])
    neighbours, their_images = pair.first.successor_names(), adjacency(renamed, pair.first.edges)
    return [
        (MapLeaf if len(near) == 1 else Map)(name, image, tuple(near), tuple(near_images))
        for name, image, near, near_images in zip(names, renamed, neighbours, their_images, strict=True)
    ]


def _difference_steps(pair: Pair, difference: Difference) -> list[Kind]:
    degree, wanted = difference.degree, difference.counts
    steps: list[Kind] = []
    tallies, counted = {1: 0, 2: 0}, list[int]()
    for number in tallies:
        graph = pair.graph(number)
        successors = graph.successors()
        for node, name in enumerate(graph.names):
            if len(successors[node]) != degree:
                continue
            around, counts = islice(rings(successors, node), 1, None), []
            cites: tuple[int, ...] = ()
            for distance in range(2, 2 + len(wanted)):
                ring = graph.named(sorted(next(around, [])))
                steps.append(DistanceSurvey(number, name, degree, len(ring), distance, ring, cites=cites))
                cites = (len(steps) - 1,)
                counts.append(len(ring))
            tallies[number] += tuple(counts) == wanted
            counted += cites
    if len(wanted) == 1:
        return [*steps, DistanceTally(degree, wanted[0], tallies[1], tallies[2], cites=tuple(counted))]
    return [*steps, DistancesTally(degree, wanted, tallies[1], tallies[2], len(wanted) + 1, cites=tuple(counted))]


class Isomorphism(Task[Pair, str, Kind]):
    spec = Spec(
        name="graph_isomorphism",
        version=2,
        golden="c44ba0c1f90c7104",
        summary="Decide whether two undirected graphs of the same size and degree sequence are isomorphic.",
        level_changes="More nodes, and above level 2 a growing share of pairs that no count of nodes tells apart.",
        grading="Yes or no.",
        trace_shows="A checked mapping (not how it was found), a count that differs, or a node with no match.",
        auditor="reasoning_core.audit.graphs:graph_isomorphism",
        audited_by="networkx",
        probes="reasoning_core.probes.graphs:ISOMORPHISM",
        labels=CHOICES,
        choices=CHOICES,
    )
    problem_type = Pair
    answer_type = Label(*CHOICES, synonyms={"true": "yes", "false": "no", "not isomorphic": "no"})
    trace_rules = Kinds(
        Comparison,
        *(MapLeaf, Map, MapAlone),
        *(DegreesSurvey, DistanceSurvey, DegreesTally, DistanceTally, DistancesTally),
        *(DegreeGroup, Split, Try, Uneven, Exhausted, GoBack),
    )

    def sample(self, draw: Draw) -> Solved[Pair, Kind]:
        # `whole` rounds once for the row, so that rejections do not favour one construction.
        far_apart = draw.whole(min(max(0, draw.level - 2) / 2, 1))
        size = draw.whole((15 if far_apart else 11) + 5 * draw.level)
        twins = draw.in_split(
            lambda: exchanged_pair(draw, size) if far_apart else swapped_pair(draw, size),
            lambda twins: shape_key(size, twins[0]),
        )
        # Both labels draw from the same twins, so neither graph alone says anything of the answer.
        difference = None if far_apart else _difference(size, twins)
        first, second = draw.shuffled(twins)
        here, there = draw.shuffled(range(size)), draw.shuffled(range(size))
        pair = Pair(present(draw, here, first), present(draw, there, first if draw.label == "yes" else second))
        if draw.label == "no":
            return Solved(pair, "no", _difference_steps(pair, difference) if difference else refutation(pair))
        return Solved(pair, "yes", _mapping_steps(pair, dict(zip(here, there, strict=True))), rests_on=range(size))

    def search(self, problem: Pair) -> Search:
        return search_for_mapping(problem)

    def facts(self, problem: Pair) -> Facts:
        return GraphFacts(problem.first, problem.second)

    def split_key(self, problem: Pair) -> str:
        # Both graphs of a generated pair have the same key. Those of a user's own pair may not.
        return min(problem.first.key(), problem.second.key())

    def word(self, problem: Pair, say: Say) -> str:
        return say(PHRASES["isomorphic"], first=describe(problem.first, say), second=describe(problem.second, say))


TASK = Isomorphism()
