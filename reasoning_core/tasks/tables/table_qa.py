"""Give the result of a SQL query on tables shown as text."""

import re
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import dropwhile

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.answers import read_number, unwrap
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import GenerationError, Unreadable
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.tables.contents import random_tables
from reasoning_core.kits.tables.formats import Cell, cell_text, csv_cell, plain_cell, read_csv, read_markdown
from reasoning_core.kits.tables.table import Column
from reasoning_core.tasks.tables.derivation import Derivation
from reasoning_core.tasks.tables.facts import CellFacts
from reasoning_core.tasks.tables.omissions import same_result
from reasoning_core.tasks.tables.queries import Problem, query_sql, squeezed, term_sql
from reasoning_core.tasks.tables.sampling import ASKED_SHAPES, Outline, random_outline, random_query, shape_of
from reasoning_core.tasks.tables.stages import QueryLedger
from reasoning_core.tasks.tables.steps import (
    Aggregate,
    GroupFilter,
    Grouping,
    Join,
    RowFilter,
    Select,
    Sort,
)

Result = list[tuple[Cell, ...]]

PHRASES = read_phrases(__file__)
_QUARTERS = 25
_PROSE = re.compile(r"[A-Z][a-z']*+,? [a-z][^ ]*+ .*[.!]|.*:")
_REMARK = re.compile(
    r"\b(?:because|since) |\(as |\. [A-Z][a-z']*+,? [a-z].*[.!]$"
    r"|^(?:#++ |---$|\(.*\.\)$|\**+(?:Explanation|Reason|Reasoning|Result)\**+:)",
    re.MULTILINE,
)


def _in_sqlite(problem: Problem) -> Result:
    import sqlite3

    sql, views = query_sql(problem.tables, problem.query), []
    cells: list[Cell] = []
    for table in problem.tables:
        columns = [column for column in table.columns if column.name in sql]
        row = f"({','.join('?' * len(columns))})"
        names = ",".join([column.name for column in columns])
        views.append(f"{table.name}({names}) AS (VALUES {','.join([row] * len(columns[0].cells))})")
        cells += [cell for values in zip(*map(Column.typed, columns), strict=True) for cell in values]
    with closing(sqlite3.connect(":memory:")) as database:
        return database.execute(f"WITH {','.join(views)} {sql}", cells).fetchall()


def result_text(result: Sequence[Sequence[Cell]]) -> str:
    return "\n".join([",".join([csv_cell(cell_text(cell)) or "NULL" for cell in row]) for row in result])


def _is_prose(line: str) -> bool:
    return bool(_PROSE.fullmatch(line.strip()))


def _without_lead_in(text: str) -> str:
    """The rows of a reply. Raises `Unreadable` where the extractor can find them better.

    Bad rows must count as wrong: were they unreadable, the extractor would go on to grade the last row alone.
    """
    *above, last = text.strip().split("\n")
    lines = [*dropwhile(lambda line: not line.strip() or _is_prose(line), above), last]
    text = "\n".join(lines)
    paragraph = text.rpartition("\n\n")[2].split("\n")
    prose_above = any(map(_is_prose, lines)) and not any(map(_is_prose, paragraph))
    if "```" in text or _is_prose(last) or prose_above or _REMARK.search(text):
        raise Unreadable("prose among the rows")
    return text


def _cell(text: str) -> Cell:
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] == "'":
        text = text[1:-1]
    return None if text.upper() == "NULL" else plain_cell(text)


class ResultRows(AnswerType[Result]):
    """Rows as CSV or as a Markdown table, in any order unless the query sorts them."""

    def read(self, problem: Problem, text: str) -> Result:
        text, select = _without_lead_in(text), problem.query.select
        rows = read_markdown(text) if text.startswith("|") else read_csv(unwrap(text))
        result = [tuple(map(_cell, row)) for row in rows]
        if len(select) == 1 and len(result) == 1:
            result = self._one_line(problem, text, result[0])
        headed = text.startswith("|") or (
            rows and squeezed(",".join(rows[0])) == squeezed(",".join(map(term_sql, select)))
        )
        return result[1:] if headed else result

    def _one_line(self, problem: Problem, text: str, cells: tuple[Cell, ...]) -> Result:
        """A single column on one line: a total in any spelling of a number, or else a list."""
        if problem.query.select[0].function:
            with suppress(Unreadable, OverflowError):
                return [(float(read_number(text)),)]
        return [(cell,) for cell in cells]

    def judge(self, problem: Problem, answer: Result, reference: Result) -> Judgement:
        return Judgement(same_result(problem.query, answer, reference))


class TableQa(Task[Problem, Result, Kind]):
    spec = Spec(
        name="table_qa",
        version=2,
        golden="8e5b8f7f56736ace",
        summary="Give the result of a SQL query on tables in one of seven text formats.",
        level_changes="More rows, columns and comparisons, then joins and subqueries.",
        grading="The same rows, in any order unless the query sorts them. A near miss earns nothing.",
        trace_shows="The join and the condition row by row, then each group, aggregate, order and row of the result.",
        auditor="reasoning_core.audit.tables:table_qa",
        audited_by="DuckDB",
        probes="reasoning_core.probes.tables:TABLE_QA",
        variants=(*ASKED_SHAPES, "join", "subquery"),
        max_answer=4_000,
    )
    problem_type = Problem
    answer_type = ResultRows()
    trace_rules = Kinds(QueryLedger, RowFilter, GroupFilter, Select, Join, Grouping, Aggregate, Sort)

    def sample(self, draw: Draw) -> Solved[Problem, Kind]:
        outline = random_outline(draw)
        return draw.retry(lambda: self._attempt(draw, outline))

    def _attempt(self, draw: Draw, outline: Outline) -> Solved[Problem, Kind]:
        size, width = draw.whole(6 + 2 * draw.level), draw.whole(4 + 0.25 * draw.level)
        linked = bool(outline.join) or outline.subquery == "list"
        tables = draw.in_split(lambda: random_tables(draw, size, width, _QUARTERS, linked), lambda t: t[0].split_key())
        evaluation = random_query(draw, tables, outline)
        problem = Problem(tables, evaluation.query)
        # SQLite decides the rows. Where the query fixes no order, they are printed in ours, which no version changes.
        if not same_result(problem.query, _in_sqlite(problem), evaluation.result):
            raise GenerationError(f"SQLite and the steps disagree on: {query_sql(tables, problem.query, ' ')}")
        derivation = Derivation(problem, evaluation)
        rests_on = derivation.result()
        return Solved(problem, result_text(evaluation.result), derivation.steps, rests_on)

    def facts(self, problem: Problem) -> Facts:
        return CellFacts(problem.tables)

    def split_key(self, problem: Problem) -> str:
        return problem.tables[0].split_key()

    def variants_of(self, problem: Problem) -> list[str]:
        query = problem.query
        shapes = [shape for shape in ASKED_SHAPES if shape == shape_of(query)]
        return [*shapes, *["join"] * bool(query.join), *["subquery"] * bool(query.subquery)]

    def word(self, problem: Problem, say: Say) -> str:
        tables = "\n\n".join([table.worded(say) for table in problem.tables])
        if any(table.has_gaps() for table in problem.tables):
            tables += "\n\n" + say(PHRASES["nulls"])
        order = say(PHRASES["ordered" if problem.query.order else "unordered"])
        return say(PHRASES["query"], tables=tables, sql=query_sql(problem.tables, problem.query), order=order)


TASK = TableQa()
