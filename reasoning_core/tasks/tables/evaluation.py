"""What a query means, stage by stage, for the steps that no database shows.

Numbers are floats. Those that are added or multiplied are whole numbers of quarters, so nothing is rounded.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from reasoning_core.kits.tables.formats import Cell, Grid
from reasoning_core.kits.tables.literals import value_of
from reasoning_core.kits.tables.table import Table
from reasoning_core.tasks.tables.queries import (
    Comparison,
    Problem,
    Query,
    Term,
)

Item = tuple[int, ...]
"""The rows behind one row of the result: one row of the table, or a group."""

_BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "LIKE": lambda text, pattern: text.startswith(pattern[:-1]),
}


def holds(sign: str, cells: Sequence[Any], values: Sequence[Any]) -> list[bool]:
    """Whether a comparison is true of each cell. No query negates one, so unknown counts as false."""
    if sign.startswith("IS"):
        return [(cell is None) == (sign == "IS NULL") for cell in cells]
    if sign == "BETWEEN":
        return [cell is not None and values[0] <= cell <= values[1] for cell in cells]
    if sign == "IN":
        return [cell is not None and cell in values for cell in cells]
    if not values or None in values:
        return [sign == "NOT IN" and not values] * len(cells)
    if sign == "NOT IN":
        return [cell is not None and cell not in values for cell in cells]
    compare, value = _BINARY[sign], values[0]
    return [cell is not None and compare(cell, value) for cell in cells]


class Rows:
    """The rows that a query reads: those of one table, each with its partner if there is a join."""

    def __init__(self, tables: Sequence[Table], table: int, join: str) -> None:
        self.own = {column.name: column for column in tables[table].columns}
        self.size = len(tables[table].columns[0].cells)
        self.joined = {column.name: column for column in tables[1].columns} if join else {}
        self.partners: list[int | None] = []
        self.present: Sequence[int] = range(self.size)
        if join:
            keys = {key: row for row, key in enumerate(tables[1].columns[0].cells)}
            self.partners = list(map(keys.get, tables[0].columns[-1].cells))
        if join == "JOIN":
            self.present = [row for row, partner in enumerate(self.partners) if partner is not None]
        self.ambiguity = ""
        """Why another database might give another result, if it might."""
        self.truths: dict[Comparison, list[bool]] = {}
        """Whether a comparison with constants holds in each row. Queries on the same rows share the work."""
        self._subqueries: dict[Query, Evaluation] = {}
        self._cells: dict[str, list[Cell]] = {"*": [1.0] * self.size}

    def column(self, name: str) -> list[Cell]:
        if name not in self._cells:
            cells = (self.own.get(name) or self.joined[name]).typed()
            self._cells[name] = cells if name in self.own else [None if p is None else cells[p] for p in self.partners]
        return self._cells[name]

    def subquery(self, tables: Sequence[Table], query: Query) -> "Evaluation":
        if query not in self._subqueries:
            self._subqueries[query] = Evaluation(tables, query)
        return self._subqueries[query]

    def inputs(self, term: Term, item: Sequence[int]) -> list[Any]:
        """A term's value in each of some rows, before any aggregate."""
        cells = self.column(term.column)
        if not term.operator:
            return [cells[row] for row in item]
        others, combine = self.column(term.other), _BINARY[term.operator]
        return [None if None in (cells[row], others[row]) else combine(cells[row], others[row]) for row in item]

    def value(self, term: Term, item: Item) -> Any:
        if not term.function:
            return self.inputs(term, item[:1])[0] if term.operator else self.column(term.column)[item[0]]
        known = [cell for cell in self.inputs(term, item) if cell is not None]
        if term.function.startswith("COUNT"):
            return float(len(known if term.function == "COUNT" else set(known)))
        if not known:
            return None
        if term.function == "AVG":
            if sum(known) * 200 % (2 * len(known)) == len(known):
                self.ambiguity = "an average lies half way between two roundings"
            return round(sum(known) / len(known), 2)
        return sum(known) if term.function == "SUM" else min(known) if term.function == "MIN" else max(known)

    def groups(self, column: str, rows: Sequence[int]) -> list[Item]:
        groups: dict[Cell, list[int]] = {}
        cells = self.column(column)
        for row in rows:
            groups.setdefault(cells[row], []).append(row)
        return list(map(tuple, groups.values()))


class Evaluation:
    """Each stage of a query: `kept` rows make `items`, of which `passed` meet HAVING and `final` are shown."""

    def __init__(self, tables: Sequence[Table], query: Query, rows: Rows | None = None) -> None:
        self.query = query
        self.rows = rows = rows or Rows(tables, query.table, query.join)
        self.inner: Evaluation | None = rows.subquery(tables, query.subquery) if query.subquery else None
        self.truths = [list(map(self._row_truth, clause)) for clause in query.where]
        self.kept = list(rows.present)
        for clause in self.truths:
            met = list(map(any, zip(*clause, strict=True)))
            self.kept = [row for row in self.kept if met[row]]
        self.whole = not query.group and bool(query.select[0].function)
        """Whether all kept rows make one item."""
        self.items: list[Item]
        if query.group:
            self.items = rows.groups(query.group, self.kept)
        else:
            self.items = [tuple(self.kept)] if self.whole else [(row,) for row in self.kept]
        self.passed = self.items
        if query.having:
            met = self._truth(query.having, [rows.value(query.having.term, item) for item in self.items])
            self.passed = [item for item, passes in zip(self.items, met, strict=True) if passes]
        self.ordered = self._sorted() if query.order else self.passed
        self.final = self.ordered[: query.limit or None]
        self.outputs = [tuple([rows.value(term, item) for term in query.select]) for item in self.final]
        self.result = list(dict.fromkeys(self.outputs)) if query.distinct else self.outputs

    def _row_truth(self, comparison: Comparison) -> list[bool]:
        if (truth := self.rows.truths.get(comparison)) is None:
            truth = self._truth(comparison, self.rows.column(comparison.term.column))
            if comparison.values is not None:
                self.rows.truths[comparison] = truth
        return truth

    def _truth(self, comparison: Comparison, cells: Sequence[Cell]) -> list[bool]:
        if comparison.values is not None:
            return holds(comparison.operator, cells, list(map(value_of, comparison.values)))
        assert self.inner is not None
        return holds(comparison.operator, cells, [row[0] for row in self.inner.result])

    def meets_condition(self, row: int) -> bool:
        return all(any(truth[row] for truth in clause) for clause in self.truths)

    def keys(self, item: Item) -> list[Any]:
        return [self.rows.value(term, item) for term, _ in self.query.order]

    def _sorted(self) -> list[Item]:
        keyed = [(self.keys(item), item) for item in self.passed]
        if any(None in keys for keys, _ in keyed):
            self.rows.ambiguity = "a sort key is NULL"
        for place, (_, descending) in reversed(list(enumerate(self.query.order))):
            # NULL goes last, where it moves the other rows least: a skipped filter must not seem to matter through it.
            known = [pair for pair in keyed if pair[0][place] is not None]
            known.sort(key=lambda pair: pair[0][place], reverse=descending)
            keyed = known + [pair for pair in keyed if pair[0][place] is None]
        deciding = keyed[: self.query.limit + 1] if self.query.limit else keyed
        if len({tuple(keys) for keys, _ in deciding}) < len(deciding):
            self.rows.ambiguity = "sort keys tie"
        return [item for _, item in keyed]


def reshaped(problem: Problem, rows: Sequence[Sequence[Cell]]) -> Grid:
    """The header and rows of a conversion, from the rows that its query gives."""
    header: list[Cell] = [term.column for term in problem.query.select]
    if problem.reshape == "transpose":
        return list(map(list, zip(header, *rows, strict=True)))
    if problem.reshape == "unpivot":
        pairs = [[row[0], name, cell] for row in rows for name, cell in zip(header[1:], row[1:], strict=True)]
        return [[header[0], "field", "value"], *pairs]
    return [header, *map(list, rows)]
