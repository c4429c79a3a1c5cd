"""Probes of the table tasks."""

from msgspec.structs import replace

from reasoning_core.core.probes import Probes
from reasoning_core.kits.tables.formats import write_table
from reasoning_core.tasks.tables.evaluation import Evaluation
from reasoning_core.tasks.tables.queries import Problem
from reasoning_core.tasks.tables.sampling import constants, unfiltered
from reasoning_core.tasks.tables.table_conversion import is_plain, target_of
from reasoning_core.tasks.tables.table_qa import result_text


def _unfiltered(problem: Problem, limit: int | None = None) -> str:
    return result_text(unfiltered(problem.tables, problem.query).result[:limit]) or "NULL"


def _first_comparison_only(problem: Problem) -> str | None:
    query = problem.query
    if len(query.where) < 2:
        return None
    return result_text(Evaluation(problem.tables, replace(query, where=query.where[:1])).result) or "NULL"


TABLE_QA = Probes[Problem](
    fingerprints={
        "condition ignored": _unfiltered,
        "first row, condition ignored": lambda problem: _unfiltered(problem, limit=1),
        "a constant of the query": lambda problem: result_text([constants(problem.query)[:1]]) or "NULL",
        "first comparison only": _first_comparison_only,
        "zero": lambda problem: "0",
    }
)


def _header_only(problem: Problem) -> str:
    header = problem.tables[0].header
    return write_table(target_of(problem), header, [[""] * len(header)])


TABLE_CONVERSION = Probes[Problem](
    fingerprints={
        "table copied": lambda problem: problem.tables[0].text(problem.tables[0].style),
        "header over an empty row": _header_only,
        "changes ignored": lambda problem: None if is_plain(problem) else problem.tables[0].text(target_of(problem)),
    }
)
