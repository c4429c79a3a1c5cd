"""The edges of random undirected graphs, on the nodes 0, 1, 2 and so on."""

from itertools import pairwise
from math import floor

from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.kits.graphs.graph import Edge, degrees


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
    """A long strip with a hub at each end. The hubs' leaves decide where along it the total distance is least."""
    random, length = rng.random, size - size // 4 - 1
    edges = [(node - 1, node) for node in range(1, length)]
    bypassed = set()
    for node in range(3, length):
        # No node gets two more edges, so that the strip looks the same all along.
        if random() < 0.7 and (other := node - 2 - (random() < 0.3)) not in bypassed:
            edges.append((other, node))
            bypassed |= {other, node}
    hubs, tilt = (rng.below(2), length - 1 - rng.below(2)), random()
    return edges + [(hubs[random() < tilt], leaf) for leaf in range(length, size)]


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


def exchanged_pair(rng: Rng, size: int) -> list[list[Edge]]:
    """A random core with two stalks. One ends in two rings, and the other in one ring of twice the length.

    The two graphs differ in which stalk has which end. So they have the same cycles and the same number of pairs at
    each distance, and only a node that sees both round its ring and into the core can tell them apart.
    """
    half, stalk = size // 7, size // 12
    core = size - 4 * half - 2 * stalk
    edges = [(rng.below(node), node) for node in range(1, core)]
    chords = [(rng.below(node), node) for node in rng.sample(range(2, core), core // 3 + 1)]
    edges += [chord for chord in chords if chord not in edges]
    ring = max(3, half - rng.below(2))
    open_ring = [*pairwise(range(ring)), *[(rng.below(ring), leaf) for leaf in range(ring, half)]]
    apart, joined = [], []
    for root, first in zip(rng.sample(range(core), 2), (core, core + stalk + 2 * half), strict=True):
        one, other = first + stalk, first + stalk + half
        edges += [*pairwise([root, *range(first, one)]), (one - 1, one), (one - 1, other)]
        edges += [(copy + tail, copy + head) for copy in (one, other) for tail, head in open_ring]
        apart.append([(one + ring - 1, one), (other + ring - 1, other)])
        joined.append([(one + ring - 1, other), (other + ring - 1, one)])
    return [edges + apart[0] + joined[1], edges + joined[0] + apart[1]]
