"""The kinds of step of a query or a conversion."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

from reasoning_core.core.errors import Refuted, Skipped
from reasoning_core.core.fields import Field, flipped, in_one_item
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import require
from reasoning_core.kits.tables.formats import Cell
from reasoning_core.kits.tables.literals import Value, Values, literal, miscopied
from reasoning_core.tasks.tables import step_fields as part
from reasoning_core.tasks.tables.evaluation import Item
from reasoning_core.tasks.tables.queries import squeezed, term_sql
from reasoning_core.tasks.tables.stages import QueryLedger, Stages

_PREFIX = "[[{subquery}: |]]"


def _expect(stated: object, true: object, what: str) -> None:
    require(stated == true, f"it misstates {what}")


def _item(stages: Stages, subject: int | part.Group) -> Item:
    if isinstance(subject, int):
        require(0 < subject <= stages.rows.size, f"there is no row {subject}")
        return (subject - 1,)
    for item in stages.evaluation.items if stages.query.group else ():
        if stages.rows.column(stages.query.group)[item[0]] == subject.key:
            return item
    raise Refuted(f"there is no group {literal(subject.key)[:40]}")


def _shown_item(stages: Stages, subject: int | part.Group) -> Item:
    item, evaluation = _item(stages, subject), stages.evaluation
    if evaluation.whole or isinstance(subject, part.Group) != bool(stages.query.group) or item not in evaluation.passed:
        raise Refuted(f"{part.subject_text(subject)[:40]} gives no row of the result")
    return item


def _item_of_rows(numbers: Sequence[int]) -> Item:
    return tuple(sorted([number - 1 for number in numbers]))


def _stated_columns(stages: Stages, row: int, facts: Sequence[part.Fact]) -> list[str]:
    """The columns whose cells `facts` state, if they state them rightly."""
    rows, names = stages.rows, [squeezed(fact.label) for fact in facts]
    for name, fact in zip(names, facts, strict=True):
        require(name in rows.own or name in rows.joined, f"there is no column {name[:40]}")
        _expect(fact.value, rows.column(name)[row], f"the {name} of row {row + 1}")
    return names


def _not_null(cells: Sequence[Cell]) -> Counter[str]:
    return Counter([literal(cell) for cell in cells if cell is not None])


class TableStep(Kind, kw_only=True):
    subquery: part.InSubquery = False

    def check(self, known: QueryLedger) -> None:
        stages = known.outer.inner if self.subquery else known.outer
        if stages is None:
            raise Refuted("there is no subquery")
        self.check_in(stages)

    def check_in(self, stages: Stages) -> None:
        raise NotImplementedError


class Join(TableStep):
    """as in `Row 3 has depot = 'C4': it joins row 2 of depots`, or `no row of depots`.
    Each step of a subquery, of any kind, starts with `Subquery: `"""

    form = _PREFIX + "Row {row} has {link}: it joins [[row {partner}|no row]] of {table}"
    slips = {"link": in_one_item(part.fact_off), "partner": part.row_off}

    row: part.Row
    link: part.Facts
    table: Annotated[str, Field(r"\w++", read=str.lower)]
    partner: Annotated[int | None, part.ROW] = None

    def check_in(self, stages: Stages) -> None:
        (row,), tables = _item(stages, self.row), stages.problem.tables
        require(stages.query.join and self.table == tables[1].name, "the query has no such join")
        shown = _stated_columns(stages, row, self.link)
        _expect(None if self.partner is None else self.partner - 1, stages.rows.partners[row], "the matching row")
        if tables[0].columns[-1].name not in shown:
            raise Skipped("it does not show the joining column")
        stages.establish("join", row)


class RowFilter(TableStep):
    """as in `Row 3 has price = 45, city = 'Oslo': keep`, or `drop`. The cells are those that decide the condition,
    as SQL literals. Rows count from 1."""

    rule = "filter"
    form = _PREFIX + "Row {row} has {cells}: {verdict}"
    slips = {"cells": in_one_item(part.fact_off), "verdict": flipped}

    row: part.Row
    cells: part.Facts
    verdict: part.Keeps

    def check_in(self, stages: Stages) -> None:
        (row,) = _item(stages, self.row)
        shown = _stated_columns(stages, row, self.cells)
        _expect(self.verdict, stages.evaluation.meets_condition(row), "whether the condition holds")
        if any(name in stages.rows.joined for name in shown):
            stages.need("join", row)
        # The subquery's result is called on only if the other comparisons leave the row open.
        if not self._decides(stages, shown, with_subquery=False):
            if stages.inner is None or not self._decides(stages, shown, with_subquery=True):
                raise Skipped("the cells that it shows do not decide the condition")
            stages.inner.need_result()
        stages.establish("filter", row)

    def _decides(self, stages: Stages, shown: list[str], with_subquery: bool) -> bool:
        clauses = [
            [
                truth[self.row - 1]
                if test.term.column in shown and (with_subquery or test.values is not None)
                else None
                for test, truth in zip(clause, truths, strict=True)
            ]
            for clause, truths in zip(stages.query.where, stages.evaluation.truths, strict=True)
        ]
        return all(map(any, clauses)) if self.verdict else any(set(clause) == {False} for clause in clauses)


class GroupFilter(TableStep):
    """for HAVING, as in `Group 'Oslo' has SUM(price) = 75: keep`"""

    rule = "filter"
    form = _PREFIX + "Group {key} has {aggregate}: {verdict}"
    slips = {"aggregate": in_one_item(part.fact_off), "verdict": flipped}

    key: Value
    aggregate: part.Facts
    verdict: part.Keeps

    def check_in(self, stages: Stages) -> None:
        item = _item(stages, part.Group(self.key))
        if stages.query.having is None:
            raise Refuted("the query has no HAVING")
        term = stages.query.having.term
        stated = [(squeezed(fact.label), fact.value) for fact in self.aggregate]
        _expect(stated, [(squeezed(term_sql(term)), stages.rows.value(term, item))], "the aggregate that HAVING tests")
        _expect(self.verdict, item in stages.evaluation.passed, "whether the condition holds")
        stages.need_aggregates([term], item)
        stages.establish("filter", item)


class Grouping(TableStep):
    """as in `Group 'Oslo' is rows 1, 4`, once every row is kept or dropped"""

    rule = "group"
    form = _PREFIX + "Group {key} is {rows}"
    slips = {"rows": in_one_item(part.row_off)}

    key: Value
    rows: part.RowList

    def check_in(self, stages: Stages) -> None:
        item = _item(stages, part.Group(self.key))
        _expect(_item_of_rows(self.rows), item, "the rows of the group")
        stages.need_all_verdicts()
        stages.establish("group", item)


class Aggregate(TableStep):
    """as in `SUM(price) over rows 1, 4 (45, 30) is 75` or `COUNT(*) over rows 1, 4 is 2`"""

    form = _PREFIX + "{term} over {rows}[[ ({inputs})|]] is {value}"
    slips = {"value": miscopied}

    term: Annotated[str, Field(r"[\w(),*+ -]+?")]
    rows: part.RowList
    value: Value
    inputs: Values = ()

    def check_in(self, stages: Stages) -> None:
        query, item = stages.query, _item_of_rows(self.rows)
        terms = [*query.select, *([query.having.term] if query.having else [])]
        term = {squeezed(term_sql(term)): term for term in terms if term.function}.get(squeezed(self.term))
        if term is None or item not in stages.evaluation.items:
            raise Refuted("the query takes no such aggregate over these rows")
        _expect(self.value, stages.rows.value(term, item), "the aggregate")
        if term.column != "*":
            if not self.inputs:
                raise Skipped("it does not show the values that it aggregates")
            _expect(_not_null(self.inputs), _not_null(stages.rows.inputs(term, item)), "the values that it aggregates")
        stages.need_formed(item)
        stages.establish("aggregate", (term, item))


class Sort(TableStep):
    """the rows or groups that are shown, with their sort keys, as in `In order: row 4 (30), row 1 (45)`"""

    form = _PREFIX + "In order: {order}"
    slips = {"order": in_one_item(part.placed_off)}

    order: part.Order

    def check_in(self, stages: Stages) -> None:
        evaluation = stages.evaluation
        require(stages.query.order, "nothing is to be sorted")
        items = [_shown_item(stages, placed.subject) for placed in self.order]
        keys = [list(placed.keys) for placed in self.order]
        _expect(keys, list(map(evaluation.keys, items)), "a sort key")
        # Past the limit, items may tie or be left out.
        _expect(keys, list(map(evaluation.keys, evaluation.ordered[: len(items)])), "the order")
        _expect(len(set(items)), len(items), "the order")
        if len(items) < len(evaluation.final):
            raise Skipped("it stops before the last row of the result")
        stages.need_items()
        for item in evaluation.passed:
            stages.need_aggregates([term for term, _ in stages.query.order], item)
        stages.establish("sort")


class Select(TableStep):
    """the cells that a kept row, or a group, gives to the result, as in `Row 4 gives 'Oak desk', 30, NULL`"""

    form = _PREFIX + "{row} gives {cells}"
    slips = {"cells": in_one_item(miscopied)}

    row: part.Subject
    cells: Values

    def check_in(self, stages: Stages) -> None:
        item, select = _shown_item(stages, self.row), stages.query.select
        _expect(list(self.cells), [stages.rows.value(term, item) for term in select], "a cell")
        stages.need_judged(item)
        stages.need_aggregates(select, item)
        stages.establish("select", item)


class Header(TableStep):
    """as in `The header is 'product', 'price'`"""

    form = "The header is {names}"
    slips = {"names": in_one_item(miscopied)}

    names: Values

    def check_in(self, stages: Stages) -> None:
        require(stages.grid, "no table is to be written")
        _expect(list(self.names), stages.grid[0], "the header")
        if stages.problem.reshape == "transpose":
            stages.need_arranged()
        stages.establish("header")


class Reshape(TableStep):
    """a row of an unpivoted or transposed table, as in `New row 2 is 'Oak desk', 'price', 30`"""

    form = "New row {row} is {cells}"
    slips = {"cells": in_one_item(miscopied)}

    row: part.Row
    cells: Values

    def check_in(self, stages: Stages) -> None:
        require(stages.problem.reshape and 0 < self.row < len(stages.grid), f"no reshaping gives a row {self.row}")
        _expect(list(self.cells), stages.grid[self.row], "a cell")
        stages.need_arranged()
        stages.establish("reshape", self.row - 1)
