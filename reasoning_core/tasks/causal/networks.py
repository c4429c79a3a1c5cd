"""Discrete causal networks: nodes, their mechanisms as exact tables, and the twin network of a counterfactual."""

from collections.abc import Callable, Collection, Sequence
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal, localcontext
from functools import lru_cache
from itertools import accumulate, product
from operator import mul, sub
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

EXACT = Context(prec=MAX_PREC, Emin=MIN_EMIN, Emax=MAX_EMAX)
"""Sums and products never round under this context. Do not divide under it."""

ZERO, ONE = Decimal(0), Decimal(1)

Mechanism = Literal["table", "noisy-OR", "noisy-AND", "noisy-MAX", "equation"]
Operator = Literal["min", "max", "add"]
Table = Sequence[Decimal]
"""P(node | parents), flat: the node's own state varies fastest, then that of its last parent."""

_OPERATORS: dict[Operator, Callable[[int, int], int]] = {"min": min, "max": max, "add": int.__add__}


class Node(Struct, frozen=True, omit_defaults=True):
    name: str
    states: tuple[str, ...]
    parents: tuple[int, ...] = ()
    kind: Mechanism = "table"
    numbers: tuple[Decimal, ...] = ()
    """A table; or, for a noisy gate, the distribution that the leak draws from and then that of each parent."""
    triggers: tuple[int, ...] = ()
    """For a noisy gate, the state of each parent that it names. For an equation, 1 for each reversed parent."""
    operators: tuple[Operator, ...] = ()
    """An equation folds its parents' states from the left with these, modulo the number of states."""


def rows(node: Node) -> list[tuple[Decimal, ...]]:
    size = len(node.states)
    return [node.numbers[start : start + size] for start in range(0, len(node.numbers), size)]


def active_draws(node: Node, parent_states: Sequence[int]) -> list[tuple[Decimal, ...]]:
    """The distributions that a noisy gate draws from. Noisy-AND takes the lowest draw, and the others the highest."""
    leak, *causes = rows(node)
    on_match = node.kind != "noisy-AND"
    named = zip(causes, node.triggers, parent_states, strict=True)
    return [leak, *[cause for cause, trigger, state in named if (state == trigger) == on_match]]


def table(node: Node, sizes: Sequence[int]) -> Table:
    """The table of any mechanism, where `sizes` counts the states of each node."""
    if node.kind == "table":
        return node.numbers
    if node.kind == "equation":
        return _equation_table(len(node.states), node.triggers, node.operators)
    direction = -1 if node.kind == "noisy-AND" else 1
    entries: list[Decimal] = []
    with localcontext(EXACT):
        # The cumulative distribution of a maximum is the product of those of its terms.
        leak, *causes = [list(accumulate(row[::direction])) for row in rows(node)]
        cumulatives = [leak]
        for parent, trigger, cause in zip(node.parents, node.triggers, causes, strict=True):
            cumulatives = [
                list(map(mul, so_far, cause)) if (state == trigger) == (direction == 1) else so_far
                for so_far in cumulatives
                for state in range(sizes[parent])
            ]
        for cumulative in cumulatives:
            entries += list(map(sub, cumulative, [ZERO, *cumulative]))[::direction]
    return entries


def evaluate(size: int, reversals: Sequence[int], operators: Sequence[Operator], states: Sequence[int]) -> int:
    """The state that an equation gives.

    >>> evaluate(2, (0, 1), ("min",), (1, 0))  # A and not B
    1
    """
    value, *others = [size - 1 - state if flip else state for state, flip in zip(states, reversals, strict=True)]
    for operator, other in zip(operators, others, strict=True):
        value = _OPERATORS[operator](value, other) % size
    return value


@lru_cache(maxsize=1024)
def _equation_table(size: int, reversals: tuple[int, ...], operators: tuple[Operator, ...]) -> Table:
    values = [evaluate(size, reversals, operators, states) for states in product(range(size), repeat=len(reversals))]
    return tuple([ONE if state == value else ZERO for value in values for state in range(size)])


def ancestors(parents: Sequence[Sequence[int]], nodes: Collection[int], cut: Collection[int] = ()) -> set[int]:
    """`nodes` and all that lie upstream of them, where the nodes in `cut` count as absent."""
    found: set[int] = set()
    stack = list(nodes)
    while stack:
        node = stack.pop()
        if node not in found and node not in cut:
            found.add(node)
            stack += parents[node]
    return found


def descendants(parents: Sequence[Sequence[int]], nodes: Collection[int]) -> set[int]:
    """`nodes` and all that lie downstream of them."""
    children: list[list[int]] = [[] for _ in parents]
    for child, above in enumerate(parents):
        for parent in above:
            children[parent].append(child)
    return ancestors(children, nodes)


def twin_network(nodes: Sequence[Node], forced: Collection[int]) -> tuple[list[Node], dict[int, int]]:
    """`nodes`, then a primed copy of each that forcing can change; and the position of each copy, by its original."""
    changed = sorted(descendants([node.parents for node in nodes], forced))
    twins = {original: len(nodes) + place for place, original in enumerate(changed)}
    copies = [
        replace(node, name=f"{node.name}'", parents=tuple([twins.get(parent, parent) for parent in node.parents]))
        for node in map(nodes.__getitem__, changed)
    ]
    return [*nodes, *copies], twins
