"""Read the rows of a CSV or TSV file, as people type them and spreadsheets save them."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from reasoning_core.core.errors import InputError
from reasoning_core.core.json_lines import LONGEST_LINE
from reasoning_core.core.python_syntax import parse_literal
from reasoning_core.models.choices import option_columns
from reasoning_core.models.columns import COLUMNS, KNOWN_COLUMNS, ROW_ID, column_name
from reasoning_core.models.table_answers import AnswerColumn

LONGEST_LIST = 100_000
LINES_ABOVE_HEADINGS = 100

_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_LIST_COLUMNS = (*COLUMNS["options"], "answers", "messages")
_TOTALS = ("total", "totals", "grand total")


@dataclass(frozen=True)
class _Table:
    path: Path
    heading_line: int
    delimiter: str
    names: list[str]
    quotes_join: bool = True
    """Whether quotes may hold a delimiter or a line break."""

    def rows(self) -> Iterator[tuple[str, list[str]]]:
        """The place and the cells of each row below the headings."""
        lines = islice(_lines(self.path), self.heading_line, None)
        quoting: Any = csv.QUOTE_MINIMAL if self.quotes_join else csv.QUOTE_NONE
        reader = csv.reader(lines, delimiter=self.delimiter, quoting=quoting, skipinitialspace=True, strict=True)
        place = f"{self.path}, line {self.heading_line + 1}"
        try:
            for cells in reader:
                if not self._is_filler(cells):
                    yield place, cells if self.quotes_join else list(map(_unquoted, cells))
                place = f"{self.path}, line {self.heading_line + reader.line_num + 1}"
        except csv.Error as error:
            raise InputError(
                f"{place}: {error}; a cell with a quote needs quotes around it, and its own doubled"
            ) from None

    def _is_filler(self, cells: list[str]) -> bool:
        """An empty row, a comment, a closing code fence, or the headings again where two files were joined."""
        if "".join(cells).strip() in ("", "```") or list(map(column_name, cells)) == self.names:
            return True
        # A question may open with "#" too, but then its line has a cell for each heading.
        is_comment = cells[0].startswith("# " if len(cells) > 1 else "#")
        return is_comment and len(cells) != len(self.names)

    def is_rectangular(self) -> bool:
        try:
            return all(len(cells) == len(self.names) for _, cells in self.rows())
        except InputError:
            return False


def _lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE + 1), ""), 1):
            if len(line) > LONGEST_LINE:
                raise InputError(f"{path}, line {number}: longer than {LONGEST_LINE:,} characters")
            yield line


def _unquoted(cell: str) -> str:
    return quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(cell)) else cell


def _opened(path: Path) -> _Table | None:
    """The table under the first line that names two columns that we know, which passes over a title."""
    first = None
    for number, line in enumerate(islice(_lines(path), LINES_ABOVE_HEADINGS), 1):
        if (line.strip() and not line.startswith("#")) or line[:2] in ("#,", "#;", "#\t"):
            delimiter = max(",\t;", key=line.count)
            names = list(map(column_name, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))))
            table = _Table(path, number, delimiter, names)
            if len(KNOWN_COLUMNS.intersection(names)) > 1:
                return table
            first = first or table
    return first


def _with_its_quoting(table: _Table) -> _Table:
    """Quotes in a TSV file are text, unless only a spreadsheet's quoting makes a full table of it."""
    if table.delimiter != "\t":
        return table
    literal = replace(table, quotes_join=False)
    return table if not literal.is_rectangular() and table.is_rectangular() else literal


def _answer_columns(table: _Table) -> dict[str, AnswerColumn]:
    """The answers of our own rows, and those that name an option, are left as they are."""
    if {"instance", *COLUMNS["options"]}.intersection(table.names) or option_columns(table.names):
        return {}
    return {
        name: AnswerColumn((cells[place] for _, cells in table.rows() if place < len(cells)), table.delimiter)
        for place, name in enumerate(table.names)
        if name == next((one for one in COLUMNS["answer"] if one in table.names), None)
    }


def table_records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    if (table := _opened(path)) is None:
        return
    names = table.names
    read_names = KNOWN_COLUMNS.union(option_columns(names).values())
    if twice := [name for name in sorted(read_names) if names.count(name) > 1]:
        raise InputError(f"{path}, line {table.heading_line}: two columns are named {twice[0]!r}")
    table = _with_its_quoting(table)
    answers = _answer_columns(table)
    width = max((place + 1 for place, name in enumerate(names) if name), default=0)
    place, cells = "", [""]
    for place, cells in table.rows():
        if "".join(cells[width:]).strip():
            raise InputError(f"{place}: more cells than headings; quote a cell that holds {table.delimiter!r}")
        record = {name: _cell(name, cell) for name, cell in zip(names, cells, strict=False)}
        try:
            if answers and not ROW_ID.match(record.get("id", "")):
                record |= {
                    name: answers[name].read(record[name]) for name in answers if isinstance(record.get(name), str)
                }
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        yield place, record
    if cells[0].strip(" :").lower() in _TOTALS:
        raise InputError(f"{place}: the last row looks like a total: delete it")


def _cell(name: str, cell: str) -> Any:
    if name in _LIST_COLUMNS and cell.startswith(("[", "{")) and len(cell) < LONGEST_LIST:
        # pandas writes a list as Python does.
        for read in (json.loads, parse_literal):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return read(cell)
    return cell
