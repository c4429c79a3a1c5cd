"""Rings round a node and Dijkstra's algorithm, in the order in which a trace tells them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import pairwise
from math import inf

from msgspec import Struct

Costs = Sequence[Mapping[int, int]]
"""As `Graph.costs` gives them."""


def rings(successors: Sequence[Iterable[int]], centre: int) -> Iterator[list[int]]:
    """The nodes at distance 1, 2, and so on.

    >>> list(rings([[1, 2], [3], [3], []], 0))
    [[1, 2], [3]]
    """
    seen, ring = {centre}, [centre]
    while True:
        inner, ring = ring, []
        for node in inner:
            for other in successors[node]:
                if other not in seen:
                    seen.add(other)
                    ring.append(other)
        if not ring:
            return
        yield ring


def total_distance(ring_sizes: Iterable[int]) -> int:
    """The sum of a node's distances, from how many nodes are at distance 1, 2, and so on."""
    return sum(distance * size for distance, size in enumerate(ring_sizes, 1))


class Settled(Struct, gc=False):
    """What Dijkstra's algorithm knows of a node once it has visited it."""

    distance: int
    previous: int | None
    """The node before it on a shortest path. The start has none."""
    nearer: dict[int, int]
    """The nodes that the visit brought nearer, with their new distances."""


def dijkstra(costs: Costs, start: int) -> dict[int, Settled]:
    """The nodes that can be reached, nearest first.

    >>> path_to(2, dijkstra([{1: 1, 2: 5}, {2: 1}, {}], 0))
    [0, 1, 2]
    """
    best = [inf] * len(costs)
    best[start] = 0
    settled = {}
    queue: list[tuple[int, int, int | None]] = [(0, start, None)]
    while queue:
        distance, node, previous = heappop(queue)
        if node in settled:
            continue
        nearer = {}
        for other, cost in costs[node].items():
            if (total := distance + cost) < best[other]:
                best[other] = nearer[other] = total
                heappush(queue, (total, other, node))
        settled[node] = Settled(distance, previous, nearer)
    return settled


def path_to(goal: int, settled: Mapping[int, Settled]) -> list[int]:
    path = [goal]
    node = settled[goal].previous
    while node is not None:
        path.append(node)
        node = settled[node].previous
    return path[::-1]


def path_length(costs: Costs, path: Iterable[int]) -> int:
    return sum([costs[tail][head] for tail, head in pairwise(path)])
