"""Random conditions and orders, with constants taken from the rows so that every part of a condition counts."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

from msgspec import Struct

from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.kits.tables.literals import literal
from reasoning_core.kits.tables.table import Column
from reasoning_core.tasks.tables.evaluation import Item, Rows, holds
from reasoning_core.tasks.tables.queries import (
    Comparison,
    Term,
)

Clause = tuple[Comparison, ...]
RANGES = ("<", "<=", ">", ">=")
_TRIES = 12


class Candidate(Struct):
    comparison: Comparison
    true_in: frozenset[int]
    """The rows in which it holds."""


def where_true(rows: Rows, column: str, sign: str, values: Sequence[Any]) -> frozenset[int]:
    return frozenset(compress(range(rows.size), holds(sign, rows.column(column), values)))


def _comparison(rng: Rng, rows: Rows, column: Column, among: Sequence[int]) -> Candidate:
    cells: list[Any] = rows.column(column.name)
    first, second, luck = cells[rng.choice(among)], cells[rng.choice(among)], rng.random()
    if first is None or second is None:
        sign, values = "IS NULL" if luck < 0.3 else "IS NOT NULL", []
    elif column.kind == "date" and luck < 0.2:
        sign, values = "LIKE", [f"{first[:4]}%"]
    elif column.kind != "text":
        between = luck > 0.8 and first != second
        sign, values = ("BETWEEN", sorted([first, second])) if between else (rng.choice(RANGES), [first])
    elif luck < 0.1 and first[0].isalpha() and not any(cell[:1] == first[0].swapcase() for cell in column.cells):
        # Databases disagree on whether LIKE minds letter case, so no cell may differ by it.
        sign, values = "LIKE", [f"{first[0]}%"]
    elif luck < 0.45 and first != second:
        sign, values = "IN" if luck < 0.33 else "NOT IN", [first, second]
    else:
        sign, values = "=" if luck < 0.78 else "<>", [first]
    comparison = Comparison(Term(column.name), sign, tuple(map(literal, values)))
    return Candidate(comparison, where_true(rows, column.name, sign, values))


def _survivors(rows: Rows, clauses: Sequence[Sequence[Candidate]]) -> frozenset[int]:
    kept = frozenset(rows.present)
    for clause in clauses:
        kept &= clause[0].true_in | clause[-1].true_in
    return kept


def _each_counts(rows: Rows, clauses: list[list[Candidate]]) -> bool:
    """Whether leaving out any one comparison changes which rows are kept."""
    for place, clause in enumerate(clauses):
        others = _survivors(rows, clauses[:place] + clauses[place + 1 :])
        first, last = others & clause[0].true_in, others & clause[-1].true_in
        if first | last == others or (len(clause) > 1 and (first <= last or last <= first)):
            return False
    return True


def random_where(
    rng: Rng, rows: Rows, columns: Sequence[Column], count: int, least: int, given: Candidate | None = None
) -> tuple[tuple[Clause, ...], list[int]]:
    """`count` comparisons, with `given` among them, that keep `least` rows or more; and those rows."""
    clauses = [[given]] if given else []
    kept, left = _survivors(rows, clauses), count - len(clauses)
    for _ in range(_TRIES * left):
        if not left or len(kept) <= least:
            break
        among = sorted(kept)
        parts = 2 if left > 1 and rng.chance(0.5) else 1
        clause = [_comparison(rng, rows, rng.choice(columns), among) for _ in range(parts)]
        narrowed = kept & (clause[0].true_in | clause[-1].true_in)
        # Each comparison still to come needs a row to remove.
        if len(narrowed) >= least + left - parts and _each_counts(rows, [*clauses, clause]):
            clauses.append(clause)
            kept, left = narrowed, left - parts
    if left or len(kept) < least or not _each_counts(rows, clauses):
        raise Reject("no condition in which every comparison counts")
    return tuple([tuple([part.comparison for part in clause]) for clause in rng.shuffled(clauses)]), sorted(kept)


def random_order(rng: Rng, rows: Rows, terms: Sequence[Term], items: Sequence[Item]) -> tuple[tuple[Term, bool], ...]:
    """A sort key that is never NULL, and a second if the first ties. Text is left out: its order varies by dialect."""
    order = []
    for term in rng.shuffled(terms):
        values = [rows.value(term, item) for item in items]
        if None not in values and len(set(values)) > 1:
            order.append((term, rng.chance(0.5)))
            if len(order) == 2 or len(set(values)) == len(values):
                break
    if not order:
        raise Reject("nothing to sort by")
    return tuple(order)
