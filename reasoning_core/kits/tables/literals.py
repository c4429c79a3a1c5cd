"""Cells as SQL literals, which is how queries and steps write them."""

import re
from collections.abc import Iterable, Sequence
from typing import Annotated

from reasoning_core.core.fields import Field, Slipping, digit_off
from reasoning_core.kits.tables.formats import Cell, cell_text
from reasoning_core.kits.tables.table import Column

LITERAL = r"(?:NULL|-?\d{1,20}+(?:\.\d{1,20}+)?|'(?:[^']|'')*+')"
LITERALS = rf"{LITERAL}(?:, ?{LITERAL})*+"


def literal(cell: Cell) -> str:
    if isinstance(cell, str):
        return "'" + cell.replace("'", "''") + "'"
    return "NULL" if cell is None else cell_text(cell)


def literals(cells: Iterable[Cell]) -> str:
    return ", ".join(map(literal, cells))


def value_of(text: str) -> Cell:
    """The inverse of `literal`."""
    if text[0] == "'":
        return text[1:-1].replace("''", "'")
    return None if text.upper() == "NULL" else float(text)


def values_of(text: str) -> list[Cell]:
    return list(map(value_of, re.findall(LITERAL, text, re.IGNORECASE | re.ASCII)))


Value = Annotated[Cell, Field(LITERAL, read=value_of, show=literal)]
Values = Annotated[Sequence[Cell], Field(LITERALS, read=values_of, show=literals)]


def miscopied(value: Cell, at: Slipping) -> Cell:
    """The slip of a cell, in a problem that has `tables`: a digit a little off, or another cell of its column."""
    if isinstance(value, float):
        return value_of(digit_off(literal(value), at) or "NULL")
    columns: list[Column] = [column for table in at.problem.tables for column in table.columns]
    for cells in (*[column.cells for column in columns], [column.name for column in columns]):
        if value in cells and (others := [cell for cell in cells if cell and cell != value]):
            return at.rng.choice(others)
    return None
