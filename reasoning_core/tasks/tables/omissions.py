"""A query with one of its parts left out. A part matters only if the result is then another."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reasoning_core.kits.tables.formats import Cell
from reasoning_core.tasks.tables.queries import Query

Result = Sequence[tuple[Cell, ...]]


def same_result(query: Query, first: Result, second: Result) -> bool:
    return first == second if query.order else len(first) == len(second) and Counter(first) == Counter(second)


def without_a_comparison(query: Query) -> Iterator[Query]:
    for place, clause in enumerate(query.where):
        before, after = query.where[:place], query.where[place + 1 :]
        yield replace(query, where=before + after)
        if len(clause) > 1:
            for part in clause:
                yield replace(query, where=(*before, (part,), *after))


def without_a_part(query: Query) -> Iterator[Query]:
    if query.order:
        yield replace(query, order=())
    yield from without_a_comparison(query)
    if query.subquery:
        yield replace(query, subquery=replace(query.subquery, where=()))
