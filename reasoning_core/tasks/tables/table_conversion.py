"""Rewrite a table in another format, after selecting, sorting or reshaping it."""

from collections.abc import Hashable
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.answers import f1
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.tables.contents import random_tables
from reasoning_core.kits.tables.formats import FORMATS, KEYED, Cell, Format, Grid, cell_text, read_table, write_table
from reasoning_core.kits.tables.table import Column
from reasoning_core.tasks.tables.conditions import random_order, random_where
from reasoning_core.tasks.tables.derivation import Derivation
from reasoning_core.tasks.tables.evaluation import Evaluation, Rows, reshaped
from reasoning_core.tasks.tables.queries import Problem, Query, Reshaping, Term, where_sql
from reasoning_core.tasks.tables.stages import QueryLedger
from reasoning_core.tasks.tables.steps import Header, Reshape, RowFilter, Select, Sort

PHRASES = read_phrases(__file__)
RESHAPES: tuple[Reshaping, ...] = ("unpivot", "transpose")
TARGETS = {style.lower(): style for style in FORMATS}


class _Changes(NamedTuple):
    comparisons: int
    sorts: bool
    picks: bool
    reshape: Reshaping


def _random_changes(draw: Draw) -> _Changes:
    odds = min(0.7, 0.14 * draw.level)
    comparisons = draw.whole(1 + 0.12 * draw.level) if draw.chance(odds) else 0
    sorts, picks, reshape = draw.chance(odds), draw.chance(odds), draw.asked(*RESHAPES)
    if not reshape and draw.chance(min(0.4, 0.08 * (draw.level - 1))):
        reshape = "unpivot" if draw.chance(0.5) else "transpose"
    return _Changes(comparisons, sorts, picks or reshape == "unpivot", reshape or "")


def _written(style: Format, grid: Grid) -> str:
    header, *rows = [list(map(cell_text, row)) for row in grid]
    return write_table(style, header, rows)


def target_of(problem: Problem) -> Format:
    return problem.target or problem.tables[0].style


def _facts(grid: Grid) -> set[Hashable]:
    """Each cell under its header and its row's first cell, and each pair of neighbouring rows."""
    header, *rows = grid
    cells = [(row[0], name, cell) for row in rows for name, cell in zip(header, row, strict=False)]
    return {*cells, *pairwise([row[0] for row in rows if row])}


def _aligned(problem: Problem, grid: Grid, header: list[Cell]) -> Grid:
    """`grid` with its columns in the order of `header`, if its format gives them no order."""
    if problem.target not in KEYED:
        return grid
    places = {name: place for place, name in enumerate(header)}
    order = sorted(range(len(grid[0])), key=lambda column: places.get(grid[0][column], len(places)))
    return [[row[column] for column in order] for row in grid]


def is_plain(problem: Problem) -> bool:
    return not problem.reshape and problem.query == Query(tuple([Term(c.name) for c in problem.tables[0].columns]))


class WrittenTable(AnswerType[Grid]):
    verbatim = True

    def read(self, problem: Problem, text: str) -> Grid:
        return read_table(target_of(problem), text)

    def judge(self, problem: Problem, answer: Grid, reference: Grid) -> Judgement:
        answer = _aligned(problem, answer, reference[0])
        if answer == reference:
            return Judgement(True)
        columns, wanted = problem.tables[0].columns, _facts(reference)
        unchanged: Grid = [[c.name for c in columns], *map(list, zip(*map(Column.typed, columns), strict=True))]
        return Judgement(False, f1(_facts(answer), wanted), 0.0 if is_plain(problem) else f1(_facts(unchanged), wanted))


class TableConversion(Task[Problem, Grid, Kind]):
    spec = Spec(
        name="table_conversion",
        version=1,
        golden="1f1f346464f427d4",
        summary="Rewrite a table in another of seven formats, after selecting, sorting or reshaping it.",
        level_changes="More rows and columns, and more often a filter, a sort, a choice of columns or a reshaping.",
        grading="The parsed cells, not the spacing. Partial credit is F1 over cells and neighbouring rows.",
        trace_shows="Which rows are kept, their order, and the cells of each new row; not the escaping.",
        auditor="reasoning_core.audit.tables:table_conversion",
        audited_by="DuckDB",
        probes="reasoning_core.probes.tables:TABLE_CONVERSION",
        variants=(*TARGETS, *RESHAPES),
        max_answer=8_000,
    )
    problem_type = Problem
    answer_type = WrittenTable()
    trace_rules = Kinds(QueryLedger, RowFilter, Sort, Select, Header, Reshape)

    def sample(self, draw: Draw) -> Solved[Problem, Kind]:
        changes = _random_changes(draw)
        return draw.retry(lambda: self._attempt(draw, changes))

    def _attempt(self, draw: Draw, changes: _Changes) -> Solved[Problem, Kind]:
        size, width = draw.whole(3.5 + 2 * draw.level), draw.whole(3.6 + 0.4 * draw.level)
        tables = draw.in_split(lambda: random_tables(draw, size, width, cents=1), lambda made: made[0].split_key())
        columns, rows = tables[0].columns, Rows(tables, 0, "")
        select = [Term(column.name) for column in columns]
        if changes.picks:
            select[1:] = draw.sample(select[1:], 2 if changes.reshape == "unpivot" else draw.between(1, width - 2))
        where, kept = random_where(draw, rows, columns[1:], changes.comparisons, max(2, size // 3))
        query = Query(tuple(select), where)
        if changes.sorts:
            keys = [Term(column.name) for column in columns if column.kind != "text"]
            query = replace(query, order=random_order(draw, rows, keys, [(row,) for row in kept]))
        evaluation = Evaluation(tables, query, rows)
        if rows.ambiguity or (changes.sorts and evaluation.final == evaluation.items):
            raise Reject(rows.ambiguity or "the rows are already sorted")
        target = TARGETS.get(draw.variant) or draw.choice([style for style in FORMATS if style != tables[0].style])
        if target == tables[0].style:
            raise Reject("the table is in the target format already")
        problem = Problem(tables, query, target, changes.reshape)
        grid = reshaped(problem, evaluation.result)
        derivation = Derivation(problem, evaluation)
        rests_on = derivation.converted(grid)
        return Solved(problem, _written(target, grid), derivation.steps, rests_on)

    def split_key(self, problem: Problem) -> str:
        return problem.tables[0].split_key()

    def variants_of(self, problem: Problem) -> list[str]:
        return [variant for variant in (target_of(problem).lower(), problem.reshape) if variant]

    def word(self, problem: Problem, say: Say) -> str:
        table, query, target = problem.tables[0], problem.query, target_of(problem)
        names, changes = [term.column for term in query.select], []
        if query.where:
            changes.append(say(PHRASES["filter"], condition=where_sql(problem.tables, query)))
        if query.order:
            keys = [f"{term.column} ({'descending' if down else 'ascending'})" for term, down in query.order]
            changes.append(say(PHRASES["sort"], keys=", then by ".join(keys)))
        if names != table.header:
            changes.append(say(PHRASES["columns"], names=", ".join(names)))
        if problem.reshape:
            changes.append(say(PHRASES[problem.reshape], key=names[0]))
        return say(
            PHRASES["change" if changes else "convert"],
            table=table.worded(say),
            changes="\n".join([f"{number}. {change}" for number, change in enumerate(changes, 1)]),
            target=target,
            notation=say(PHRASES[target]),
            leave=say(PHRASES["leave"]),
        )


TASK = TableConversion()
