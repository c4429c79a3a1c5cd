"""Exact variable elimination. A plan depends on the graph alone, so one serves any number of tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal, localcontext
from functools import lru_cache
from math import prod
from operator import itemgetter, mul
from typing import Any, NamedTuple

from msgspec import Struct

from reasoning_core.core.errors import Undecided
from reasoning_core.tasks.causal.networks import EXACT, ZERO, Table, ancestors

_LARGEST_CACHED = 512


class Graph(Struct, frozen=True):
    sizes: Sequence[int]
    parents: Sequence[Sequence[int]]


class Layout(Struct, frozen=True):
    """Where a factor keeps an entry: at `base`, plus each free variable's state times its stride."""

    strides: dict[int, int]
    base: int = 0


class Gather(NamedTuple):
    """The entries of one factor, for each joint state of a product in turn."""

    indices: Sequence[int]
    pick: Callable[[Sequence[Any]], Sequence[Any]]


class Product(Struct, frozen=True):
    """Multiply some factors and sum out some variables. Each entry of the result adds `terms` products."""

    inputs: Sequence[int]
    summed: Sequence[int]
    scope: Sequence[int]
    terms: int
    gathers: Sequence[Gather]


def layout(sizes: Sequence[int], variables: Sequence[int], fixed: Mapping[int, int]) -> Layout:
    strides, base, stride = {}, 0, 1
    for variable in reversed(variables):
        if variable in fixed:
            base += stride * fixed[variable]
        else:
            strides[variable] = stride
        stride *= sizes[variable]
    return Layout(strides, base)


def _gather(sizes: tuple[int, ...], base: int, *strides: int | None) -> Gather:
    indices = [base]
    for size, stride in zip(sizes, strides, strict=True):
        indices = [index + state * (stride or 0) for index in indices for state in range(size)]
    return Gather(indices, itemgetter(*indices) if len(indices) > 1 else itemgetter(slice(base, base + 1)))


_cached_gather = lru_cache(maxsize=8192)(_gather)


def gathers(layouts: Iterable[Layout], variables: Sequence[int], sizes: tuple[int, ...]) -> list[Gather]:
    """Align factors on the joint states of `variables`, which have these `sizes`."""
    gather = _cached_gather if prod(sizes) <= _LARGEST_CACHED else _gather
    return [gather(sizes, factor.base, *map(factor.strides.get, variables)) for factor in layouts]


def relevant(graph: Graph, query: int | None, observed: Mapping[int, int], forced: Mapping[int, int]) -> list[int]:
    """The nodes whose tables bear on the query; with none, on the probability of the observations."""
    parents = graph.parents
    kept = ancestors(parents, observed if query is None else [query, *observed], forced)
    if query is None or not observed:
        return sorted(kept)
    free = kept.difference(observed)
    apart, found, reached, joined = sorted(kept), [], {query}, True
    while joined:
        waiting, joined = [], False
        for node in apart:
            if node in reached or not reached.isdisjoint(parents[node]):
                reached |= free.intersection((node, *parents[node]))
                found.append(node)
                joined = True
            else:
                waiting.append(node)
        apart = waiting
    return sorted(found)


def smallest_first(sizes: Sequence[int], scopes: Iterable[Iterable[int]], query: int | None) -> list[list[int]]:
    """An order of elimination, one variable at a time: always the one that leaves the smallest factor."""
    around: dict[int, set[int]] = {}
    for scope in scopes:
        for variable in scope:
            if variable != query:
                around.setdefault(variable, set()).update(scope)
    size = sizes.__getitem__
    costs = {variable: prod(map(size, near)) // size(variable) for variable, near in around.items()}
    order = []
    while costs:
        variable = min(costs, key=costs.__getitem__)
        order.append([variable])
        del costs[variable]
        for neighbour in around[variable]:
            if neighbour in costs:
                near = around[neighbour]
                near |= around[variable]
                near.remove(variable)
                costs[neighbour] = prod(map(size, near)) // size(neighbour)
    return order


def by_stage(layouts: Mapping[int, Layout], stages: Sequence[int], query: int | None) -> list[list[int]]:
    """An order of elimination that takes the tables stage by stage, and sums out what no later stage mentions."""
    last: dict[int, int] = {}
    for node, factor in layouts.items():
        for variable in factor.strides:
            last[variable] = max(last.get(variable, 0), stages[node])
    groups: dict[int, list[int]] = {}
    for variable in sorted(last):
        if variable != query:
            groups.setdefault(last[variable], []).append(variable)
    return [groups[stage] for stage in sorted(groups)]


class Plan:
    """The products that give P(query, observed | do(forced)), up to a constant.

    Factors are numbered: a table by its node, and the result of each product after the last node.
    Raises `Undecided` if the products have more than `max_products` operands in all.
    """

    __slots__ = ("products", "tables")

    def __init__(
        self,
        graph: Graph,
        query: int | None,
        observed: Mapping[int, int],
        forced: Mapping[int, int],
        stages: Sequence[int] | None = None,
        max_products: int = 1_000_000,
    ) -> None:
        sizes, parents, fixed = graph.sizes, graph.parents, {**observed, **forced}
        self.tables = relevant(graph, query, observed, forced)
        self.products: list[Product] = []
        live = {node: layout(sizes, (*parents[node], node), fixed) for node in self.tables}
        if stages is None:
            order = smallest_first(sizes, [factor.strides for factor in live.values()], query)
        else:
            order = by_stage(live, stages, query)
        for summed in [*order, []]:
            if summed:
                mentions = set(summed).isdisjoint
                inputs = [number for number, factor in live.items() if not mentions(factor.strides)]
            elif len(live) > 1 or not order:
                inputs = list(live)
            else:
                break
            factors = [live.pop(number) for number in inputs]
            scope = sorted({variable for factor in factors for variable in factor.strides}.difference(summed))
            variables = scope + summed
            shape = tuple(map(sizes.__getitem__, variables))
            max_products -= prod(shape) * len(inputs)
            if max_products < 0:
                raise Undecided("the elimination has too many products")
            live[len(sizes) + len(self.products)] = layout(sizes, scope, {})
            terms = prod(shape[len(scope) :])
            self.products.append(Product(inputs, summed, scope, terms, gathers(factors, variables, shape)))

    def weights(self, tables: Sequence[Table]) -> Table:
        """The exact weight of each state of the query."""
        factors = list(tables)
        with localcontext(EXACT):
            for product in self.products:
                factors.append(contract(product, factors))
        return factors[-1]


def contract(product: Product, factors: Sequence[Table]) -> list[Decimal]:
    """The entries of a product, under the caller's decimal context."""
    terms: Any = None
    for number, (_, pick) in zip(product.inputs, product.gathers, strict=True):
        terms = pick(factors[number]) if terms is None else map(mul, terms, pick(factors[number]))
    if product.terms == 1:
        return list(terms)
    return [sum(entry, ZERO) for entry in zip(*[iter(terms)] * product.terms, strict=True)]
