"""The edges of random undirected graphs, on the nodes 0, 1, 2 and so on."""

from itertools import pairwise
from math import floor

from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.kits.graphs.graph import Edge, adjacency, degrees
from reasoning_core.kits.graphs.search import rings

CORE_ATTEMPTS = 250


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


def looped(rng: Rng, size: int) -> list[Edge]:
    """One long ring with leaves and bypasses. It has no ends and no hub, so only the whole balance shows its centre."""
    length = size - rng.between(0, size // 6)
    edges = [(node, (node + 1) % length) for node in range(length)]
    order = rng.shuffled(range(length))
    # No node gets two more edges, so that the ring looks the same all round.
    taken = set(order[: size - length])
    edges += zip(order, range(length, size), strict=False)
    for node in order:
        other = (node + 2) % length
        if node not in taken and other not in taken and rng.random() < 0.55:
            edges.append((node, other))
            taken |= {node, other}
    return edges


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


def _core_with_like_roots(rng: Rng, size: int) -> tuple[list[Edge], Edge]:
    """A connected graph and two nodes whose rings have the same sizes, while those of their neighbours do not."""
    for _ in range(CORE_ATTEMPTS):
        edges = [(rng.below(node), node) for node in range(1, size)]
        chords = [(rng.below(node), node) for node in rng.sample(range(2, size), size // 3 + 1)]
        edges += [chord for chord in chords if chord not in edges]
        successors = adjacency(range(size), edges)
        profiles = [tuple(map(len, rings(successors, node))) for node in range(size)]
        alike: dict[tuple[int, ...], int] = {}
        for node in rng.shuffled(range(size)):
            other = alike.setdefault(profiles[node], node)
            if other != node:
                here, there = (sorted([profiles[near] for near in successors[root]]) for root in (node, other))
                if here != there:
                    return edges, (other, node)
    raise Reject("no two nodes of a core are alike")


def exchanged_pair(rng: Rng, size: int) -> list[list[Edge]]:
    """A random core with two stalks. One ends in two rings, and the other in one ring of twice the length.

    The two graphs differ in which stalk has which end. Both ends have the same number of nodes at each distance from
    their stalk, and so have the two nodes that the stalks grow from. So no node's counts by distance tell the graphs
    apart, and nor do their cycles or colour refinement.
    """
    half, stalk = size // 8, size // 12
    core = size - 4 * half - 2 * stalk
    edges, roots = _core_with_like_roots(rng, core)
    ring = max(3, half - rng.below(2))
    open_ring = [*pairwise(range(ring)), *[(rng.below(ring), leaf) for leaf in range(ring, half)]]
    apart, joined = [], []
    for root, first in zip(roots, (core, core + stalk + 2 * half), strict=True):
        one, other = first + stalk, first + stalk + half
        edges += [*pairwise([root, *range(first, one)]), (one - 1, one), (one - 1, other)]
        edges += [(copy + tail, copy + head) for copy in (one, other) for tail, head in open_ring]
        apart.append([(one + ring - 1, one), (other + ring - 1, other)])
        joined.append([(one + ring - 1, other), (other + ring - 1, one)])
    return [edges + apart[0] + joined[1], edges + joined[0] + apart[1]]
