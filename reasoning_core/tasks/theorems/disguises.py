"""Restate a problem with each symbol's arguments in a new order, and some predicates replaced by their complements.

Neither changes what follows from what, but one axiom then has many looks, which makes it hard to remember.
"""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import permutations, product

from reasoning_core.core.rng import Rng
from reasoning_core.tasks.theorems.clause_text import Signature
from reasoning_core.tasks.theorems.clauses import NOT, is_variant, normal
from reasoning_core.tasks.theorems.finite_algebra import Structure

Order = tuple[int, ...]
"""For each argument place, the place from which its argument is taken."""

_COMPLEMENT = bytes.maketrans(b"\0\1", b"\1\0")


@cache
def _orders(arity: int) -> list[Order]:
    return list(permutations(range(arity)))


@lru_cache(maxsize=1 << 12)
def _reordered_table(table: bytes, size: int, order: Order) -> bytes:
    cells = zip(product(range(size), repeat=len(order)), table, strict=True)
    return bytes([value for _, value in sorted(cells, key=lambda cell: [cell[0][place] for place in order])])


def _reordered(clause: str, orders: Mapping[str, Order]) -> str:
    """Read from the right, so that each symbol finds its arguments on the stack."""
    stack: list[str] = []
    for character in clause[::-1]:
        if order := orders.get(character):
            stack[-len(order) :] = [f"{character}({','.join([stack[~place] for place in order])})"]
        elif character not in "(,)":
            stack.append(character)
    return "".join(stack[::-1])


@cache
def mirror_symbols(signature: Signature, clause: str, twin: str) -> frozenset[str]:
    """The symbols whose arguments need only be reordered to turn a clause into its twin."""
    plain = {letter: tuple(range(arity)) for letter, arity in signature.arities.items() if letter in clause}
    return frozenset(
        letter
        for letter in plain
        if any(is_variant(_reordered(clause, plain | {letter: order}), twin) for order in _orders(len(plain[letter])))
    )


class Disguise:
    def __init__(self, signature: Signature, letters: Iterable[str], rng: Rng) -> None:
        self._arities = signature.arities
        self._orders = {letter: rng.choice(_orders(signature.arities.get(letter, 0))) for letter in letters}
        self._complemented = [letter for letter in self._orders if letter in signature.predicates and rng.chance(0.5)]

    def clause(self, clause: str) -> str:
        clause = _reordered(clause, self._orders)
        for letter in self._complemented:
            clause = clause.replace(letter, NOT + letter).replace(NOT + NOT, "")
        return normal(clause)

    def structure(self, structure: Structure) -> Structure:
        """The structure in which the disguised clauses say what the plain ones say in this one."""
        size = structure.size
        tables = {name: _reordered_table(structure.tables[name], size, order) for name, order in self._orders.items()}
        for letter in self._complemented:
            tables[letter] = tables[letter].translate(_COMPLEMENT)
        return Structure(size, self._arities, tables)
