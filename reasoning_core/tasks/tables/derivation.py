"""Write out the evaluation of a query as steps, a row or a group at a time."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from reasoning_core.kits.tables.formats import Grid
from reasoning_core.tasks.tables.evaluation import Evaluation, Item
from reasoning_core.tasks.tables.queries import Problem, Term, term_sql
from reasoning_core.tasks.tables.step_fields import Fact, Group, Placed
from reasoning_core.tasks.tables.steps import (
    Aggregate,
    GroupFilter,
    Grouping,
    Header,
    Join,
    Reshape,
    RowFilter,
    Select,
    Sort,
    TableStep,
)  # fmt: skip


class _Test(Struct):
    """One comparison of a condition."""

    column: str
    holds: list[bool]
    """For each row."""
    needs: list[int]
    """The steps of the subquery, if it compares with one."""


class Derivation:
    """The steps of one query or subquery. Each method adds some, and returns those that its stage rests on."""

    def __init__(self, problem: Problem, evaluation: Evaluation, outer: "Derivation | None" = None) -> None:
        self.steps: list[TableStep] = outer.steps if outer else []
        self._problem, self._evaluation, self._in_subquery = problem, evaluation, outer is not None
        self._query, self._rows = evaluation.query, evaluation.rows
        self._by_item: dict[Item, list[int]] = {}
        """The steps that show an item to be in the running."""
        self._aggregates: dict[tuple[Term, Item], int] = {}

    def _add(self, step: TableStep, cites: Iterable[int] = ()) -> int:
        step.cites, step.subquery = tuple(cites), self._in_subquery
        self.steps.append(step)
        return len(self.steps) - 1

    def result(self) -> list[int]:
        evaluation, select = self._evaluation, self._query.select
        settled = self._arrangement()
        if evaluation.whole:
            return self._aggregated(select, evaluation.final[0])
        for item, cells in zip(evaluation.final, evaluation.outputs, strict=True):
            cites = self._by_item[item] + self._aggregated(select, item)
            settled.append(self._add(Select(self._subject(item), cells), cites))
        return settled

    def last_row(self) -> list[int]:
        settled, evaluation = self._arrangement(), self._evaluation
        return [self._add(Select(self._subject(evaluation.final[-1]), evaluation.outputs[-1]), settled)]

    def converted(self, grid: Grid) -> list[int]:
        if not self._problem.reshape:
            return [self._add(Header(grid[0])), *self.result()]
        settled = self._arrangement()
        steps = [Header(grid[0]), *[Reshape(number, row) for number, row in enumerate(grid[1:], 1)]]
        return [self._add(step, settled) for step in steps]

    def _arrangement(self) -> list[int]:
        """Settle which items are shown, and in what order."""
        evaluation, query = self._evaluation, self._query
        settled = self._filter()
        if evaluation.whole:
            self._by_item[evaluation.items[0]] = settled
        elif query.group:
            for item in evaluation.items:
                self._by_item[item] = [self._add(Grouping(self._group(item).key, [row + 1 for row in item]), settled)]
            if query.having:
                self._having(query.having.term)
            settled = [line for item in evaluation.items for line in self._by_item[item]]
        if not query.order:
            return list(settled)
        terms = [term for term, _ in query.order]
        cites = settled + [line for item in evaluation.passed for line in self._aggregated(terms, item)]
        order = [Placed(self._subject(item), evaluation.keys(item)) for item in evaluation.final]
        return [self._add(Sort(order), cites)]

    def _group(self, item: Item) -> Group:
        return Group(self._rows.column(self._query.group)[item[0]])

    def _subject(self, item: Item) -> int | Group:
        return self._group(item) if self._query.group else item[0] + 1

    def _filter(self) -> list[int]:
        evaluation, query, rows = self._evaluation, self._query, self._rows
        inner = Derivation(self._problem, evaluation.inner, self).result() if evaluation.inner else []
        clauses = [
            [
                _Test(part.term.column, holds, inner if part.values is None else [])
                for part, holds in zip(clause, truths, strict=True)
            ]
            for clause, truths in zip(query.where, evaluation.truths, strict=True)
        ]
        # A row that fails on its own cells need not be joined.
        clauses.sort(key=lambda clause: any(test.column in rows.joined for test in clause))
        settled, present = [], set(rows.present)
        for row in range(rows.size):
            deciding, keeps = [], True
            for clause in clauses:
                true = [test for test in clause if test.holds[row]]
                if not true:
                    deciding, keeps = clause, False
                    break
                deciding.append(true[0])
            lines = []
            if query.join and (keeps or any(test.column in rows.joined for test in deciding)):
                lines.append(self._join(row))
            if deciding and (row in present or not lines):
                cells = {test.column: Fact(test.column, rows.column(test.column)[row]) for test in deciding}
                cites = lines + [line for test in deciding for line in test.needs]
                lines = [self._add(RowFilter(row + 1, list(cells.values()), keeps), cites)]
            self._by_item[row,] = lines
            settled += lines
        return settled

    def _join(self, row: int) -> int:
        first, second = self._problem.tables
        link, partner = first.columns[-1].name, self._rows.partners[row]
        cells = [Fact(link, self._rows.column(link)[row])]
        return self._add(Join(row + 1, cells, second.name, None if partner is None else partner + 1))

    def _having(self, term: Term) -> None:
        for item in self._evaluation.items:
            tested = Fact(term_sql(term), self._rows.value(term, item))
            step = GroupFilter(self._group(item).key, [tested], item in self._evaluation.passed)
            self._by_item[item] = [self._add(step, self._aggregated([term], item))]

    def _aggregated(self, terms: Sequence[Term], item: Item) -> list[int]:
        for term in terms:
            if term.function and (term, item) not in self._aggregates:
                inputs = [] if term.column == "*" else self._rows.inputs(term, item)
                step = Aggregate(term_sql(term), [row + 1 for row in item], self._rows.value(term, item), inputs)
                self._aggregates[term, item] = self._add(step, self._by_item[item])
        return [self._aggregates[term, item] for term in terms if term.function]
