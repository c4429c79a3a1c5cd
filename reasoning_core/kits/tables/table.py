"""A table with typed columns, its text in a prompt and its split key."""

from typing import Literal

from msgspec import Struct

from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.tables.formats import Cell, Format, write_table

PHRASES = read_phrases(__file__)
ColumnKind = Literal["text", "date", "integer", "decimal"]
NUMERIC = ("integer", "decimal")
_SQL_TYPES = {"text": "TEXT", "date": "TEXT", "integer": "INTEGER", "decimal": "REAL"}


class Column(Struct, frozen=True):
    name: str
    kind: ColumnKind
    cells: tuple[str, ...]
    """An empty cell is NULL."""

    def typed(self) -> list[Cell]:
        if self.kind in NUMERIC:
            return [float(cell) if cell else None for cell in self.cells]
        return [cell or None for cell in self.cells]


class Table(Struct, frozen=True):
    """The first column is a key. No two columns of a problem share a name."""

    name: str
    style: Format
    columns: tuple[Column, ...]

    @property
    def header(self) -> list[str]:
        return [column.name for column in self.columns]

    def has_gaps(self) -> bool:
        return any("" in column.cells for column in self.columns)

    def text(self, style: Format) -> str:
        return write_table(style, self.header, list(zip(*[column.cells for column in self.columns], strict=True)))

    def worded(self, say: Say) -> str:
        """The table as a prompt shows it, under its schema."""
        schema = ", ".join([f"{column.name} {_SQL_TYPES[column.kind]}" for column in self.columns])
        return say(PHRASES["table"], name=self.name, schema=schema, style=self.style, text=self.text(self.style))

    def split_key(self) -> str:
        """The cells, in no order and no format."""
        return "\n".join(sorted([cell for column in self.columns for cell in column.cells]))
