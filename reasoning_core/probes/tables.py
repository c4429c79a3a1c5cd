"""Probes of the table tasks."""

from collections.abc import Callable, Hashable
from itertools import permutations

from msgspec.structs import replace

from reasoning_core.core.probes import Probe, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.kits.tables.formats import FORMATS, Cell, cell_text, write_table
from reasoning_core.kits.tables.table import NUMERIC, Table
from reasoning_core.tasks.tables.evaluation import Evaluation, reshaped
from reasoning_core.tasks.tables.queries import Comparison, Problem, Query, Term
from reasoning_core.tasks.tables.sampling import constants
from reasoning_core.tasks.tables.table_conversion import is_plain, target_of
from reasoning_core.tasks.tables.table_qa import result_text


def _answer(problem: Problem, query: Query) -> str:
    """What the problem's answer would be, had it asked `query`."""
    result = Evaluation(problem.tables, query).result
    if problem.asks_cell:
        return cell_text(result[-1][0]) if result else ""
    if not problem.target:
        return result_text(result) or "NULL"
    header, *rows = [list(map(cell_text, row)) for row in reshaped(problem, result)]
    return write_table(problem.target, header, rows)


def _asking(simplified: Callable[[Query], Query]) -> Probe[Problem]:
    """A probe that answers a simpler query. It does not apply where that is the query itself."""
    return lambda problem: None if (query := simplified(problem.query)) == problem.query else _answer(problem, query)


def _first_rows_only(problem: Problem) -> str:
    first, *others = problem.tables
    columns = tuple([replace(column, cells=column.cells[: len(column.cells) // 3]) for column in first.columns])
    return _answer(replace(problem, tables=(replace(first, columns=columns), *others)), problem.query)


def _disguised(problem: Problem, rng: Rng) -> Problem:
    """Other table names, formats and orders of rows. The cells are the data that a query asks about."""

    def disguise(table: Table) -> Table:
        order = rng.shuffled(range(len(table.columns[0].cells)))
        columns = [replace(column, cells=tuple([column.cells[row] for row in order])) for column in table.columns]
        return Table(f"old_{table.name}", rng.choice(FORMATS), tuple(columns))

    query = replace(problem.query, where=tuple(rng.shuffled(problem.query.where)))
    return replace(problem, tables=tuple(map(disguise, problem.tables)), query=query)


def _outline(query: Query, names: dict[str, str]) -> str:
    """A query with other names for its columns, no constants, and its unordered parts sorted."""

    def term(term: Term) -> str:
        return f"{term.function}({names.get(term.column)}{term.operator}{names.get(term.other)})"

    def test(comparison: Comparison) -> str:
        return term(comparison.term) + comparison.operator

    where = sorted([sorted(map(test, clause)) for clause in query.where])
    order = [(term(key), down) for key, down in query.order]
    grouping = names.get(query.group), query.having and test(query.having), query.distinct
    inner = query.subquery and _outline(query.subquery, names)
    return repr((sorted(map(term, query.select)), where, order, grouping, bool(query.limit), query.join, inner))


def _structure(problem: Problem) -> Hashable:
    """The least outline over all namings of the columns by their types, and what is to be written."""
    key, *columns = [column for table in problem.tables for column in table.columns]
    namings = [
        {key.name: "key"} | {c.name: f"{'number' if c.kind in NUMERIC else c.kind}{n}" for n, c in enumerate(order)}
        for order in permutations(columns)
    ]
    return min(_outline(problem.query, names) for names in namings), problem.target, problem.reshape


def _typical_totals(problem: Problem) -> str | None:
    """Totals guessed from the whole table. The condition always matters, so an extreme is taken to be the runner-up."""
    whole = Evaluation(problem.tables, replace(problem.query, where=()))
    if not whole.whole:
        return None

    def guess(term: Term, total: Cell) -> Cell:
        known = [cell for cell in whole.rows.inputs(term, whole.kept) if cell is not None]
        if term.function in ("MIN", "MAX"):
            return sorted(set(known), reverse=term.function == "MAX")[:2][-1] if known else None
        if term.function == "COUNT DISTINCT":
            return min(2.0, len(set(known)) - 1.0)
        return (len(known) + 1) // 2.0 if term.function == "COUNT" else total

    return result_text([list(map(guess, problem.query.select, whole.result[0]))])


def _without_last_clause(query: Query) -> Query:
    return replace(query, where=query.where[:-1])


def _without_alternatives(query: Query) -> Query:
    return replace(query, where=tuple([clause[:1] for clause in query.where]))


_CONDITION_IGNORED = _asking(lambda query: replace(query, where=()))
_FIRST_COMPARISON_ONLY = _asking(lambda query: replace(query, where=query.where[:1]))
_CUT_SHORT: dict[str, Probe[Problem]] = {
    "last clause ignored": _asking(_without_last_clause),
    "alternatives ignored": _asking(_without_alternatives),
    "order ignored": _asking(lambda query: replace(query, order=())),
    "a third of the rows": _first_rows_only,
}

TABLE_QA = Probes[Problem](
    fingerprints={
        "condition ignored": _CONDITION_IGNORED,
        "first row, condition ignored": _asking(lambda query: replace(query, where=(), limit=1)),
        "a constant of the query": lambda problem: result_text([constants(problem.query)[:1]]) or "NULL",
        "first comparison only": _FIRST_COMPARISON_ONLY,
        "typical totals": _typical_totals,
        "zero": lambda problem: "0",
    },
    weak_solvers={
        **_CUT_SHORT,
        "HAVING ignored": _asking(lambda query: replace(query, having=None)),
        "the subquery's condition ignored": _asking(
            lambda query: replace(query, subquery=query.subquery and replace(query.subquery, where=()))
        ),
    },
    disguised=_disguised,
    structure=_structure,
)


def _of_tables(probe: Callable[[Problem], str | None]) -> Probe[Problem]:
    return lambda problem: None if problem.asks_cell else probe(problem)


def _of_cells(row: Callable[[Problem], int]) -> Probe[Problem]:
    return lambda problem: problem.tables[0].columns[0].cells[row(problem)] if problem.asks_cell else None


def _header_only(problem: Problem) -> str:
    header = problem.tables[0].header
    return write_table(target_of(problem), header, [[""] * len(header)])


def _sorts_last(problem: Problem) -> int:
    key, descending = problem.query.order[0]
    cells = next(column for column in problem.tables[0].columns if column.name == key.column).typed()
    return cells.index((min if descending else max)(filter(None, cells), default=cells[0]))


def _place_corrected(simplified: Callable[[Query], Query], factor: float) -> Probe[Problem]:
    """A part of the filter is left out, and the place is moved to allow for the rows that it would have decided."""

    def answer(problem: Problem) -> str | None:
        query = simplified(problem.query)
        if not problem.asks_cell or query == problem.query:
            return None
        return _answer(problem, replace(query, limit=max(1, round(query.limit * factor))))

    return answer


TABLE_CONVERSION = Probes[Problem](
    fingerprints={
        "table copied": _of_tables(lambda problem: problem.tables[0].text(problem.tables[0].style)),
        "header over an empty row": _of_tables(_header_only),
        "changes ignored": _of_tables(
            lambda problem: None if is_plain(problem) else problem.tables[0].text(target_of(problem))
        ),
        "the row now in that place": _of_cells(lambda problem: problem.query.limit - 1),
        "the last row": _of_cells(lambda problem: -1),
        "the row that sorts last": _of_cells(_sorts_last),
    },
    weak_solvers={
        **_CUT_SHORT,
        "condition ignored": _CONDITION_IGNORED,
        "condition ignored, place corrected": _place_corrected(lambda query: replace(query, where=()), 1.8),
        "last clause ignored, place corrected": _place_corrected(_without_last_clause, 1.4),
        "alternatives ignored, place corrected": _place_corrected(_without_alternatives, 0.7),
    },
    disguised=_disguised,
    structure=_structure,
)
