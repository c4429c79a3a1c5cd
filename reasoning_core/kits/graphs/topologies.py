"""The edges of random undirected graphs, on the nodes 0, 1, 2 and so on."""

from itertools import pairwise
from math import floor

from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.kits.graphs.graph import Edge, adjacency, degrees
from reasoning_core.kits.graphs.search import rings



def scattered(rng: Rng, size: int) -> list[Edge]:
    """Each node draws a few ends of edges, which are paired at random. No node stands out, and no order shows."""
    random, spread = rng.random, rng.between(3, 4)
    ends = []
    for node in range(size):
        ends += [node] * (1 + floor(random() * spread + 0.7))
    rng.shuffle(ends)
    edges: dict[Edge, None] = {}
    for tail, head in zip(ends[::2], ends[1::2], strict=False):
        if tail != head and (head, tail) not in edges:
            edges[tail, head] = None
    return list(edges)


def stretched(rng: Rng, size: int) -> list[Edge]:
    """A long, connected strip that is busiest near its ends, so that its middle does not look central from nearby."""
    random, leaves = rng.random, size // 4
    length = size - leaves
    edges = [(node - 1, node) for node in range(1, length)]
    edges += [(node - 2, node) for node in range(2, length) if random() < 0.45]
    hubs = (rng.below(2), length - 1 - rng.below(2))
    return edges + [(rng.choice(hubs), leaf) for leaf in range(length, size)]


def swapped_pair(rng: Rng, size: int) -> list[list[Edge]]:
    """A graph before and after two edges swap ends, such that each node keeps the degrees of its neighbours."""
    edges = scattered(rng, size)
    degree = degrees(size, edges)
    if 0 in degree:
        raise Reject("a node has no edge")
    alike: dict[tuple[int, int], list[Edge]] = {}
    for edge in edges:
        a, b = edge if degree[edge[0]] <= degree[edge[1]] else edge[::-1]
        for c, d in alike.setdefault((degree[a], degree[b]), []):
            if len({a, b, c, d}) == 4 and not {(a, d), (d, a), (c, b), (b, c)}.intersection(edges):
                lost = {(a, b), (b, a), (c, d), (d, c)}
                return [edges, [kept for kept in edges if kept not in lost] + [(a, d), (c, b)]]
        alike[degree[a], degree[b]].append((a, b))
    raise Reject("no two edges are alike")


def twisted_pair(rng: Rng, half: int) -> list[list[Edge]]:
    """Two graphs that look the same from every node, until one has walked half way round a long cycle.

    Each is two copies of one graph of `half` nodes, in which some edges cross over to the other copy. They differ in
    whether one more edge does. That graph is a ring, with paths across it that close only longer cycles, and leaves.
    """
    size = girth = 2 * (half // 6) + 1
    edges = [(node, (node + 1) % size) for node in range(size)]
    closing: list[Edge] = []
    while True:
        start = rng.below(size)
        around = list(rings(adjacency(range(size), edges), start))
        distance = max(1, len(around) - rng.below(2))
        inner = max(1, girth - distance)
        if size + inner >= half:
            break
        path = [start, *range(size, size + inner), rng.choice(around[distance - 1])]
        edges += pairwise(path)
        closing.append(edges[-1])
        size += inner
    if len(closing) < 2:
        raise Reject("too few paths fit across the ring")
    edges += [(rng.below(leaf), leaf) for leaf in range(size, half)]
    joining, deciding, *others = rng.shuffled(closing)
    crossing = [joining, *[edge for edge in others if rng.chance(0.5)]]
    return [_doubled(half, edges, crossing), _doubled(half, edges, [*crossing, deciding])]


def _doubled(half: int, edges: list[Edge], crossing: list[Edge]) -> list[Edge]:
    doubled = []
    for a, b in edges:
        doubled += [(a, b + half), (a + half, b)] if (a, b) in crossing else [(a, b), (a + half, b + half)]
    return doubled
