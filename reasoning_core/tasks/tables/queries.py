"""The fragment of SQL that is asked of tables, and its text."""

from typing import Literal

from msgspec import Struct

from reasoning_core.kits.tables.formats import Format
from reasoning_core.kits.tables.table import Table

Reshaping = Literal["", "unpivot", "transpose"]
_FUNCTIONS = {"": "{}", "AVG": "ROUND(AVG({}), 2)", "COUNT DISTINCT": "COUNT(DISTINCT {})"}


class Term(Struct, frozen=True, omit_defaults=True):
    """A column, arithmetic on two, or an aggregate of either."""

    column: str
    function: Literal["", "COUNT", "COUNT DISTINCT", "SUM", "AVG", "MIN", "MAX"] = ""
    operator: Literal["", "+", "-", "*"] = ""
    other: str = ""


class Comparison(Struct, frozen=True, omit_defaults=True):
    term: Term
    operator: str
    values: tuple[str, ...] | None = ()
    """SQL literals, or None for the result of the subquery."""


class Query(Struct, frozen=True, omit_defaults=True):
    select: tuple[Term, ...]
    where: tuple[tuple[Comparison, ...], ...] = ()
    """An AND of ORs."""
    table: int = 0
    join: Literal["", "JOIN", "LEFT JOIN"] = ""
    """With the second table, whose key is in the first table's last column."""
    group: str = ""
    having: Comparison | None = None
    distinct: bool = False
    order: tuple[tuple[Term, bool], ...] = ()
    """Each key, and whether it descends."""
    limit: int = 0
    subquery: "Query | None" = None


class Problem(Struct, frozen=True, omit_defaults=True):
    tables: tuple[Table, ...]
    query: Query
    target: Format | None = None
    """For a conversion, the format to write."""
    reshape: Reshaping = ""
    asks_cell: bool = False
    """Whether only the last row that the query's limit lets through is asked for."""


def term_sql(term: Term) -> str:
    inner = f"{term.column} {term.operator} {term.other}" if term.operator else term.column
    return _FUNCTIONS[term.function].format(inner) if term.function in _FUNCTIONS else f"{term.function}({inner})"


def _comparison_sql(comparison: Comparison, subquery: str) -> str:
    start, values = f"{term_sql(comparison.term)} {comparison.operator}", comparison.values
    if values is None:
        return f"{start} ({subquery})"
    if comparison.operator.endswith("IN"):
        return f"{start} ({', '.join(values)})"
    return f"{start} {' AND '.join(values)}" if values else start


def where_sql(tables: tuple[Table, ...], query: Query) -> str:
    subquery = query_sql(tables, query.subquery, " ") if query.subquery else ""
    clauses = [" OR ".join([_comparison_sql(part, subquery) for part in clause]) for clause in query.where]
    if len(clauses) > 1:
        clauses = [f"({text})" if len(parts) > 1 else text for text, parts in zip(clauses, query.where, strict=True)]
    return " AND ".join(clauses)


def query_sql(tables: tuple[Table, ...], query: Query, separator: str = "\n") -> str:
    parts = [
        f"SELECT {'DISTINCT ' * query.distinct}{', '.join(map(term_sql, query.select))}",
        f"FROM {tables[query.table].name}",
    ]
    if query.join:
        parts.append(f"{query.join} {tables[1].name} ON {tables[0].columns[-1].name} = {tables[1].columns[0].name}")
    if query.where:
        parts.append(f"WHERE {where_sql(tables, query)}")
    if query.group:
        parts.append(f"GROUP BY {query.group}")
    if query.having:
        parts.append(f"HAVING {_comparison_sql(query.having, '')}")
    if query.order:
        parts.append(f"ORDER BY {', '.join([term_sql(term) + ' DESC' * down for term, down in query.order])}")
    if query.limit:
        parts.append(f"LIMIT {query.limit}")
    return separator.join(parts)


def squeezed(sql: str) -> str:
    """Equal for the spellings of a column or a term."""
    return sql.replace(" ", "").lower()
