"""Decide whether two graphs with the same degrees are isomorphic."""

from collections.abc import Hashable

from msgspec import Struct

from reasoning_core.core.answer_types import Label
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.graphs.graph import Edge, adjacency
from reasoning_core.kits.graphs.renderings import describe
from reasoning_core.kits.graphs.topologies import draw_shape, present
from reasoning_core.tasks.graphs.isomorphism_steps import (
    Comparison,
    DegreesSurvey,
    DegreesTally,
    DistanceSurvey,
    DistanceTally,
    Map,
    MapLeaf,
    Pair,
    Tally,
    neighbour_degrees,
    second_ring,
)

PHRASES = read_phrases(__file__)
CHOICES = ("yes", "no")
SWAPS_TRIED = 40


class Rewiring(Struct):
    """A graph before and after a swap, and what `tally` counts to tell the two apart."""

    before: list[Edge]
    after: list[Edge]
    tally: type[Tally]
    degree: int
    profile: Hashable


class Drawn(Struct):
    """The graphs, with the mapping that serves if they are isomorphic and the rewiring that serves if not."""

    pair: Pair
    images: dict[int, int]
    rewiring: Rewiring


def _rewire(draw: Draw, size: int, subtle: bool) -> Rewiring:
    """Swap the ends of two edges, which keeps all degrees. A subtle swap keeps the neighbours' degrees too."""
    edges = draw_shape(draw, size, density=0.5).edges()
    before = adjacency(range(size), edges)
    tally = DistanceTally if subtle else DegreesTally
    random = draw.random
    for _ in range(SWAPS_TRIED):
        one, other = int(random() * len(edges)), int(random() * len(edges))
        (a, b), (c, d) = edges[one], edges[other] if random() < 0.5 else edges[other][::-1]
        if a in (c, d) or b in (c, d) or d in before[a] or b in before[c]:
            continue
        if subtle != (len(before[a]) == len(before[c]) or len(before[b]) == len(before[d])):
            continue
        after = list(before)
        for node, lost, gained in ((a, b, d), (b, a, c), (c, d, b), (d, c, a)):
            after[node] = [gained if head == lost else head for head in before[node]]
        touched = [a, b, c, d]
        if subtle:
            touched = list(dict.fromkeys([head for node in touched for head in before[node]]))
        old, new = ([(len(lists[node]), tally.invariant(lists, node)) for node in touched] for lists in (before, after))
        for degree, profile in old:
            if old.count((degree, profile)) != new.count((degree, profile)):
                swapped = list(edges)
                swapped[one], swapped[other] = (a, d), (c, b)
                return Rewiring(edges, swapped, tally, degree, profile)
    raise Reject("no swap of edges changes the graph")


def _draw_pair(draw: Draw) -> Drawn:
    size = draw.whole(6.5 + 3.6 * draw.level)
    subtle = bool(draw.whole(min(0.5 + 0.1 * draw.level, 0.95)))
    # Both labels draw from the same pairs, so neither graph alone says anything of the answer.
    rewiring = draw.retry(lambda: _rewire(draw, size, subtle))
    first, second = (rewiring.after, rewiring.before) if draw.chance(0.5) else (rewiring.before, rewiring.after)
    here, there = draw.shuffled(range(size)), draw.shuffled(range(size))
    pair = Pair(present(draw, here, first), present(draw, there, first if draw.label == "yes" else second))
    return Drawn(pair, dict(zip(here, there, strict=True)), rewiring)


def _mapping_steps(pair: Pair, images: dict[int, int]) -> list[Kind]:
    names, renamed = pair.first.names, pair.second.named([images[node] for node in range(len(images))])
    neighbours, their_images = pair.first.successor_names(), adjacency(renamed, pair.first.edges)
    return [
        (MapLeaf if len(near) == 1 else Map)(name, image, tuple(near), tuple(near_images))
        for name, image, near, near_images in zip(names, renamed, neighbours, their_images, strict=True)
    ]


def _difference_steps(pair: Pair, rewiring: Rewiring) -> list[Kind]:
    tally, degree = rewiring.tally, rewiring.degree
    steps: list[Kind] = []
    counts = {1: 0, 2: 0}
    for number in counts:
        graph = pair.graph(number)
        successors = graph.successors()
        for node, name in enumerate(graph.names):
            if len(successors[node]) != degree:
                continue
            if tally is DegreesTally:
                degrees = neighbour_degrees(successors, node)
                counts[number] += degrees == rewiring.profile
                steps.append(DegreesSurvey(number, name, degree, degrees))
            else:
                ring = graph.named(sorted(second_ring(successors, node)))
                counts[number] += len(ring) == rewiring.profile
                steps.append(DistanceSurvey(number, name, degree, len(ring), ring))
    return [*steps, tally(degree, rewiring.profile, counts[1], counts[2], cites=tuple(range(len(steps))))]


class Isomorphism(Task[Pair, str, Kind]):
    spec = Spec(
        name="graph_isomorphism",
        version=1,
        golden="b2e70e00ffa41258",
        summary="Decide whether two undirected graphs of the same size and degree sequence are isomorphic.",
        level_changes="More nodes, and more pairs that also agree in the degrees of each node's neighbours.",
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
        drawn = draw.in_split(lambda: _draw_pair(draw), lambda drawn: self.split_key(drawn.pair))
        if draw.label == "no":
            return Solved(drawn.pair, "no", _difference_steps(drawn.pair, drawn.rewiring))
        return Solved(drawn.pair, "yes", _mapping_steps(drawn.pair, drawn.images), rests_on=range(len(drawn.images)))

    def split_key(self, problem: Pair) -> str:
        return "".join(sorted([problem.first.key(), problem.second.key()]))

    def word(self, problem: Pair, say: Say) -> str:
        first, second = describe(problem.first, say, number=1), describe(problem.second, say, number=2)
        return say(PHRASES["isomorphic"], first=first, second=second)


TASK = Isomorphism()
