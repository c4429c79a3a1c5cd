"""Rewrite a table in another format after selecting, sorting or reshaping it, or give one cell of the result."""

import html
import re
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.answers import f1, unwrap
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Unreadable
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.tables.contents import random_tables
from reasoning_core.kits.tables.formats import FORMATS, KEYED, Cell, Format, Grid, cell_text, read_table, write_table
from reasoning_core.kits.tables.table import Column, Table
from reasoning_core.tasks.tables.conditions import random_order, random_where
from reasoning_core.tasks.tables.derivation import Derivation
from reasoning_core.tasks.tables.evaluation import Evaluation, Rows, reshaped
from reasoning_core.tasks.tables.facts import CellFacts
from reasoning_core.tasks.tables.omissions import without_a_part
from reasoning_core.tasks.tables.queries import Problem, Query, Reshaping, Term, where_sql
from reasoning_core.tasks.tables.stages import QueryLedger
from reasoning_core.tasks.tables.steps import Header, Reshape, RowFilter, Select, Sort

PHRASES = read_phrases(__file__)
TARGETS: dict[str, Format] = {"csv": "CSV", "json": "JSON", "markdown": "Markdown"}
_NOT_NAMING = re.compile(r"[^\w#-]")


class _Changes(NamedTuple):
    """What a row is to ask for. It is drawn once, so that rejections do not favour few changes."""

    comparisons: int
    sorts: bool
    picks: bool = False
    reshape: Reshaping = ""


def _random_changes(draw: Draw) -> _Changes:
    odds = min(0.9, 0.5 + 0.08 * draw.level)
    comparisons = draw.whole(1.4 + 0.04 * draw.level) if draw.chance(odds) else 0
    sorts, picks = draw.chance(odds), draw.chance(odds)
    if not draw.chance(min(0.4, 0.08 * (draw.level - 1))):
        return _Changes(comparisons, sorts, picks)
    if draw.chance(0.5):
        return _Changes(comparisons, sorts, True, "unpivot")
    return _Changes(comparisons, sorts, picks, "transpose")


def _random_table(draw: Draw, size: int, width: int) -> tuple[Table, ...]:
    return draw.in_split(lambda: random_tables(draw, size, width, cents=1), lambda made: made[0].split_key())


def _changed(draw: Draw, tables: tuple[Table, ...], select: Sequence[Term], changes: _Changes) -> Evaluation:
    columns, rows = tables[0].columns, Rows(tables, 0, "")
    where, kept = random_where(draw, rows, columns[1:], changes.comparisons, max(2, (rows.size + 3) // 3))
    query = Query(tuple(select), where)
    if changes.sorts:
        keys = [Term(column.name) for column in columns if column.kind != "text"]
        query = replace(query, order=random_order(draw, rows, keys, [(row,) for row in kept]))
    evaluation = Evaluation(tables, query, rows)
    if rows.ambiguity or (changes.sorts and evaluation.final == evaluation.items):
        raise Reject(rows.ambiguity or "the rows are already sorted")
    return evaluation


def _telling_places(tables: tuple[Table, ...], evaluation: Evaluation, margin: int) -> list[int]:
    """The places in the result whose row moves by more than `margin` if any one part of the query is left out."""
    others = [Evaluation(tables, less, evaluation.rows).final for less in without_a_part(evaluation.query)]
    return [
        place
        for place, item in enumerate(evaluation.final, 1)
        if not any(item in other[max(0, place - 1 - margin) : place + margin] for other in others)
    ]


def _written(style: Format, grid: Grid) -> str:
    header, *rows = [list(map(cell_text, row)) for row in grid]
    return write_table(style, header, rows)


def target_of(problem: Problem) -> Format:
    return problem.target or problem.tables[0].style


def _facts(grid: Grid) -> set[Hashable]:
    """Each cell with its place and its column's name."""
    header, *rows = grid
    return {
        (number, *placed) for number, row in enumerate(rows) for placed in enumerate(zip(header, row, strict=False))
    }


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


def _bare_name(text: str) -> str:
    return _NOT_NAMING.sub("", html.unescape(text)).casefold()


class KeyCell(AnswerType[str]):
    """A cell of the first column, whatever its letter case, quotes and escapes."""

    def read(self, problem: Problem, text: str) -> str:
        name = _bare_name(unwrap(text))
        if name not in map(_bare_name, problem.tables[0].columns[0].cells):
            raise Unreadable("not a cell of the column that is asked for")
        return name


KEY_CELL = KeyCell()


class TableConversion(Task[Problem, Any, Kind]):
    spec = Spec(
        name="table_conversion",
        version=2,
        golden="dc3b41afdc81ace9",
        summary="Filter, sort or reshape a table, then write it in another format or give one of its cells.",
        level_changes="More rows and columns, and more often a filter, a sort, a choice of columns or a reshaping.",
        grading="The parsed cells, not the spacing. A whole table has partial credit: F1 over cells in place.",
        trace_shows="Which rows are kept, their order, and the cells of each new row; not the escaping.",
        auditor="reasoning_core.audit.tables:table_conversion",
        audited_by="DuckDB",
        probes="reasoning_core.probes.tables:TABLE_CONVERSION",
        variants=("table", "cell", *TARGETS),
        max_answer=8_000,
    )
    problem_type = Problem
    answer_type = WrittenTable()
    trace_rules = Kinds(QueryLedger, RowFilter, Sort, Select, Header, Reshape)

    def sample(self, draw: Draw) -> Solved[Problem, Kind]:
        if draw.variant in TARGETS or draw.pick("table", "cell") == "table":
            changes = _random_changes(draw)
            return draw.retry(lambda: self._whole_table(draw, changes))
        # In a short table, the places that hang on every change are so few that they could be guessed.
        telling = draw.chance(draw.level / 4)
        return draw.retry(lambda: self._one_cell(draw, telling))

    def _whole_table(self, draw: Draw, changes: _Changes) -> Solved[Problem, Kind]:
        tables = _random_table(draw, draw.whole(4 + 2.2 * draw.level), draw.whole(4 + 0.32 * draw.level))
        target = TARGETS.get(draw.variant) or draw.choice([style for style in FORMATS if style != tables[0].style])
        if target == tables[0].style:
            raise Reject("the table is in the target format already")
        if changes.reshape == "transpose" and target in KEYED:
            # The sorted rows would become keys, which have no order.
            changes = changes._replace(sorts=False)
        key, *others = map(Term, tables[0].header)
        if changes.picks:
            others = draw.sample(others, 2 if changes.reshape == "unpivot" else draw.between(1, len(others) - 1))
        evaluation = _changed(draw, tables, [key, *others], changes)
        problem = Problem(tables, evaluation.query, target, changes.reshape)
        grid = reshaped(problem, evaluation.result)
        derivation = Derivation(problem, evaluation)
        rests_on = derivation.converted(grid)
        return Solved(problem, _written(target, grid), derivation.steps, rests_on)

    def _one_cell(self, draw: Draw, telling: bool) -> Solved[Problem, Kind]:
        # The table is long and narrow. It grows more slowly past level 5, so as not to run out of names.
        size = draw.whole(min(6 + 10 * draw.level, 26 + 6 * draw.level))
        tables, comparisons = _random_table(draw, size, width=4), max(2, draw.whole(0.4 * draw.level))
        key = tables[0].columns[0]
        whole = _changed(draw, tables, [Term(key.name)], _Changes(comparisons, sorts=True))
        # A solver that skips a comparison must miss by so many rows that it cannot guess the correction.
        margin = size // (9 * comparisons)
        places = _telling_places(tables, whole, margin) if telling else range(1, len(whole.final) + 1)
        # Such places gather at the end, where a guess would find them if they were few.
        if len(places) < 0.5 * len(whole.final):
            raise Reject("few places depend on every change")
        evaluation = Evaluation(tables, replace(whole.query, limit=draw.choice(places)), whole.rows)
        problem = Problem(tables, evaluation.query, asks_cell=True)
        derivation = Derivation(problem, evaluation)
        rests_on = derivation.last_row()
        return Solved(problem, key.cells[evaluation.final[-1][0]], derivation.steps, rests_on)

    def answer_type_of(self, problem: Problem) -> AnswerType[Any]:
        return KEY_CELL if problem.asks_cell else self.answer_type

    def candidates(self, problem: Problem) -> Sequence[str]:
        return problem.tables[0].columns[0].cells if problem.asks_cell else ()

    def facts(self, problem: Problem) -> Facts:
        return CellFacts(problem.tables)

    def split_key(self, problem: Problem) -> str:
        return problem.tables[0].split_key()

    def variants_of(self, problem: Problem) -> list[str]:
        if problem.asks_cell:
            return ["cell"]
        return ["table", *[variant for variant, style in TARGETS.items() if style == problem.target]]

    def word(self, problem: Problem, say: Say) -> str:
        table, query, target = problem.tables[0], problem.query, target_of(problem)
        names, changes = [term.column for term in query.select], []
        if query.where:
            changes.append(say(PHRASES["filter"], condition=where_sql(problem.tables, query)))
        if query.order:
            keys = [f"{term.column} ({'descending' if down else 'ascending'})" for term, down in query.order]
            changes.append(say(PHRASES["sort"], keys=", then by ".join(keys)))
        if names != table.header and not problem.asks_cell:
            changes.append(say(PHRASES["columns"], names=", ".join(names)))
        if problem.reshape:
            changes.append(say(PHRASES[problem.reshape], key=names[0]))
        parts = [table.worded(say)]
        if query.where and table.has_gaps():
            parts.append(say(PHRASES["nulls"]))
        if changes:
            numbered = "\n".join([f"{number}. {change}" for number, change in enumerate(changes, 1)])
            parts.append(say(PHRASES["changes"], changes=numbered))
        source = "\n\n".join(parts)
        if problem.asks_cell:
            return say(PHRASES["cell"], source=source, key=names[0], place=query.limit)
        what = "the result" if changes else "the table"
        return say(PHRASES["convert"], source=source, what=what, target=target, notation=say(PHRASES[target]))


TASK = TableConversion()
