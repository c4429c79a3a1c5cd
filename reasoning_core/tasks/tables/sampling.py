"""Random SQL queries, fitted to their tables."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from msgspec.structs import replace

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.kits.tables.formats import Cell
from reasoning_core.kits.tables.literals import literal, value_of
from reasoning_core.kits.tables.table import NUMERIC, Column, Table
from reasoning_core.tasks.tables.conditions import RANGES, Candidate, random_order, random_where, where_true
from reasoning_core.tasks.tables.evaluation import Evaluation, Rows
from reasoning_core.tasks.tables.omissions import same_result, without_a_part
from reasoning_core.tasks.tables.queries import Comparison, Query, Term

Shape = Literal["rows", "sorted", "distinct", "total", "groups"]
SHAPES: tuple[Shape, ...] = get_args(Shape)
ASKED_SHAPES: tuple[Shape, ...] = ("total", "groups")
_UNSUMMABLE = ("founded",)
_SHAPINGS = 4


class Outline(NamedTuple):
    """What a row's query is to have. It is drawn once, so that rejections do not favour simple queries."""

    shape: Shape
    join: Literal["", "JOIN", "LEFT JOIN"]
    subquery: Literal["", "value", "list"]
    comparisons: int


def random_outline(draw: Draw) -> Outline:
    level = draw.level
    shape = draw.asked(*ASKED_SHAPES) or draw.weighted(SHAPES, (2, 2, 0.5, 3, min(5, 1 + level)))
    outline = Outline(shape, "", "", draw.whole(1.8 + 0.2 * level))
    if draw.asked("join") or draw.chance(min(0.7, 0.15 * (level - 1))):
        outline = outline._replace(join="JOIN" if draw.chance(0.75) else "LEFT JOIN")
    if draw.asked("subquery") or draw.chance(min(0.7, 0.15 * (level - 1.5))):
        outline = outline._replace(subquery="list" if not outline.join and draw.chance(0.5) else "value")
    return outline


def shape_of(query: Query) -> Shape:
    if query.group:
        return "groups"
    if query.select[0].function:
        return "total"
    return "distinct" if query.distinct else "sorted" if query.order else "rows"


def _number(draw: Draw, columns: Sequence[Column]) -> Term:
    """A numeric column or, more often at higher levels, arithmetic on two."""
    numbers = [column for column in columns if column.kind in NUMERIC and column.name not in _UNSUMMABLE]
    if len(numbers) < 2 or not draw.chance(min(0.3, 0.1 + 0.04 * draw.level)):
        return Term(draw.choice(numbers).name)
    first, second = draw.sample(numbers, 2)
    if "integer" in (first.kind, second.kind) and draw.chance(0.4):
        return Term(first.name, "", "*", second.name)
    return Term(first.name, "", "+" if draw.chance(0.5) else "-", second.name)


def _aggregate(draw: Draw, columns: Sequence[Column]) -> Term:
    luck = draw.random()
    if luck < 0.12:
        return Term("*", "COUNT")
    if luck < 0.2:
        column = draw.choice(columns[1:])
        return Term(column.name, "COUNT" if "" in column.cells else "COUNT DISTINCT")
    dates = [column for column in columns if column.kind == "date"]
    if luck < 0.5:
        term = Term(dates[0].name) if dates and draw.chance(0.3) else _number(draw, columns)
        return replace(term, function="MIN" if luck < 0.35 else "MAX")
    return replace(_number(draw, columns), function="SUM" if luck < 0.82 else "AVG")


def _subquery(draw: Draw, tables: tuple[Table, ...], rows: Rows, kind: str) -> tuple[Query, Candidate]:
    table = int(kind == "list")
    inner, columns = Rows(tables, table, ""), tables[table].columns
    where, _ = random_where(draw, inner, columns[1:], 1, 2)
    if kind == "list":
        select, column = Term(columns[0].name), tables[0].columns[-1].name
        sign = "IN" if draw.chance(0.7) else "NOT IN"
    else:
        column, sign = draw.choice([c.name for c in columns if c.kind in NUMERIC]), draw.choice(RANGES)
        select = Term(column, "AVG" if draw.chance(0.6) else "MIN" if sign[0] == ">" else "MAX")
    query = Query((select,), where, table)
    values = [row[0] for row in Evaluation(tables, query, inner).result]
    if inner.ambiguity:
        raise Reject(inner.ambiguity)
    return query, Candidate(Comparison(Term(column), sign, None), where_true(rows, column, sign, values))


def _grouped(draw: Draw, rows: Rows, columns: Sequence[Column], kept: list[int], query: Query) -> Query:
    for column in draw.shuffled([column for column in columns[1:] if column.kind == "text"]):
        groups = rows.groups(column.name, kept)
        if 1 < len(groups) < len(kept):
            break
    else:
        raise Reject("no column makes groups")
    aggregates = list(dict.fromkeys([_aggregate(draw, columns) for _ in range(1 + draw.chance(draw.level / 12))]))
    having = None
    if len(groups) > 2 and draw.chance(0.5):
        term = _aggregate(draw, columns)
        values = sorted({value for group in groups if (value := rows.value(term, group)) is not None})
        if len(values) > 1:
            cut = draw.below(len(values) - 1)
            sign = draw.choice(RANGES)
            having = Comparison(term, sign, (literal(values[cut + (sign in ("<", ">="))]),))
    query = replace(query, select=(Term(column.name), *aggregates), group=column.name, having=having)
    if having is None and draw.chance(0.5):
        limit = draw.between(1, len(groups) - 1) if draw.chance(0.6) else 0
        return replace(query, order=random_order(draw, rows, aggregates, groups), limit=limit)
    return query


def _shaped(draw: Draw, rows: Rows, columns: Sequence[Column], kept: list[int], query: Query, shape: str) -> Query:
    if shape == "groups":
        return _grouped(draw, rows, columns, kept, query)
    if shape == "total":
        aggregates = [_aggregate(draw, columns) for _ in range(1 + draw.chance(0.1 + draw.level / 12))]
        return replace(query, select=tuple(dict.fromkeys(aggregates)))
    if shape == "distinct":
        repeating = [column.name for column in columns if 1 < len(rows.groups(column.name, kept)) < len(kept)]
        if not repeating:
            raise Reject("no column makes groups")
        return replace(query, select=(Term(draw.choice(repeating)),), distinct=True)
    select = [Term(columns[0].name)] if draw.chance(0.8) else []
    if not select or draw.chance(0.6):
        select.append(_number(draw, columns) if draw.chance(0.4) else Term(draw.choice(columns[1:]).name))
    query = replace(query, select=tuple(select))
    if shape == "rows":
        return query
    keys = [Term(column.name) for column in columns if column.kind != "text"]
    limit = draw.between(1, min(5, len(kept) - 1)) if draw.chance(0.7) else 0
    return replace(query, order=random_order(draw, rows, keys, [(row,) for row in kept]), limit=limit)


def random_query(draw: Draw, tables: tuple[Table, ...], outline: Outline) -> Evaluation:
    rows = Rows(tables, 0, outline.join)
    columns = [*tables[0].columns, *(tables[1].columns[1:] if outline.join else ())]
    subquery, given = _subquery(draw, tables, rows, outline.subquery) if outline.subquery else (None, None)
    least = max(
        3 if outline.shape in ("groups", "distinct") else 2, rows.size // (3 if outline.shape == "groups" else 5)
    )
    where, kept = random_where(draw, rows, columns[1:], outline.comparisons, least, given)
    filtered = Query((), where, join=outline.join, subquery=subquery)
    for _ in range(_SHAPINGS):
        query = _shaped(draw, rows, columns, kept, filtered, outline.shape)
        evaluation = Evaluation(tables, query, rows)
        if not (flaw := _flaw(tables, evaluation)):
            return evaluation
        rows.ambiguity = ""
    raise Reject(flaw)


def _flaw(tables: tuple[Table, ...], evaluation: Evaluation) -> str:
    """Why a query makes a poor question, if it does."""
    query, rows, result = evaluation.query, evaluation.rows, evaluation.result
    if rows.ambiguity:
        return rows.ambiguity
    terms = [*query.select, *[part.term for clause in query.where for part in clause]]
    if query.join and not any(term.column in rows.joined or term.other in rows.joined for term in terms):
        return "the second table is not used"
    if not any(map(any, result)):
        return "the result is empty, 0 or NULL"
    if set(constants(query)).issuperset([cell for row in result for cell in row]):
        return "the result can be copied from the query"
    if any(same_result(query, Evaluation(tables, less, rows).result, result) for less in without_a_part(query)):
        return "a part of the query does not change the result"
    return ""


def constants(query: Query) -> list[Cell]:
    own = [value_of(value) for clause in query.where for part in clause for value in part.values or ()]
    return own + constants(query.subquery) if query.subquery else own
