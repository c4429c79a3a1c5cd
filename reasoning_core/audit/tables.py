"""Audit the table tasks: parse the prompt's tables with other readers, and run the query in DuckDB."""

import csv
import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple
from xml.etree import ElementTree

import duckdb
import yaml

from reasoning_core.audit.phrasebook import Phrasebook, Reading, Sentence
from reasoning_core.core.errors import Unreadable

Rows = list[list[Any]]

_PHRASEBOOK = Phrasebook.from_file("tables")
_STEPS = ("filter", "sort", "pick", "transpose", "unpivot")
# Decimals are exact here, so an answer that leans on binary rounding would not agree.
_TYPES = {"TEXT": "VARCHAR", "INTEGER": "BIGINT", "REAL": "DECIMAL(12, 2)"}
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
_YAML_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
_LATEX_WORDS = {r"\textless{}": "<", r"\textgreater{}": ">", r"\textbar{}": "|"}


def _records(records: Any) -> Rows:
    if any(list(record) != list(records[0]) for record in records):
        raise ValueError("records with different keys")
    return [list(records[0]), *[list(record.values()) for record in records]]


def _markdown(text: str) -> Rows:
    if not all(line.startswith("|") and line.endswith("|") for line in text.split("\n")):
        raise ValueError("a line without pipes")
    header, rule, *rows = [re.split(r"(?<!\\)\|", line)[1:-1] for line in text.split("\n")]
    if [cell.strip() for cell in rule] != ["---"] * len(header):
        raise ValueError("no rule")
    return [[cell.strip().replace("\\|", "|") for cell in row] for row in (header, *rows)]


def _latex(text: str) -> Rows:
    begin, *lines, end = text.replace("\\hline\n", "").split("\n")
    rows = [re.split(r"(?<!\\)&", line.removesuffix("\\\\")) for line in lines]
    if (begin, end) != (f"\\begin{{tabular}}{{{'l' * len(rows[0])}}}", "\\end{tabular}"):
        raise ValueError("no tabular")
    return [list(map(_latex_cell, row)) for row in rows]


def _latex_cell(cell: str) -> str:
    for word, sign in _LATEX_WORDS.items():
        cell = cell.replace(word, sign)
    if re.search(r"(?<!\\)[%$#_{}]", cell):
        raise ValueError("a special character is not escaped")
    return re.sub(r"\\(.)", r"\1", cell.strip())


def _html(text: str) -> Rows:
    table = ElementTree.fromstring(text)
    tags = [{cell.tag for cell in row} for row in table.findall("tr")]
    if table.tag != "table" or tags != [{"th"}] + [{"td"}] * (len(table) - 1):
        raise ValueError("no table of th and td cells")
    if "".join([table.text or "", *[row.tail or "" for row in table]]).strip():
        raise ValueError("text between the rows")
    return [[cell.text or "" for cell in row] for row in table]


_READERS: dict[str, Callable[[str], Rows]] = {
    "CSV": lambda text: list(csv.reader(text.split("\n"), strict=True)),
    "TSV": lambda text: [line.split("\t") for line in text.split("\n")],
    "Markdown": _markdown,
    "JSON": lambda text: _records(json.loads(text)),
    "YAML": lambda text: _records(yaml.load(text, _YAML_LOADER)),
    "HTML": _html,
    "LaTeX": _latex,
}
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, csv.Error, yaml.YAMLError, ElementTree.ParseError)


class _Table(NamedTuple):
    name: str
    types: dict[str, str]
    rows: Rows


def _table(slots: dict[str, str]) -> _Table:
    types = dict(column.split() for column in slots["schema"].split(", "))
    try:
        header, *rows = _READERS[slots["format"]](slots["text"])
    except _MALFORMED as error:
        raise Unreadable(f"{slots['name']} is not in {slots['format']}: {error}") from error
    if header != list(types) or any(len(row) != len(header) for row in rows):
        raise Unreadable(f"{slots['name']} does not fit its schema")
    return _Table(slots["name"], types, [[None if cell == "" else cell for cell in row] for row in rows])


def _require_null_defined(reading: Reading, tables: list[_Table], sql: str) -> None:
    """SQL that names a column with blanks needs the sentence that says what a blank is."""
    blank = {
        name
        for table in tables
        for row in table.rows
        for name, cell in zip(table.types, row, strict=True)
        if cell is None
    }
    if blank & set(re.findall(r"\w+", re.sub("'[^']*'", "", sql))):
        reading.one("blank_is_null")


def _literal(cell: Any, kind: str) -> str:
    if kind == "TEXT" and not isinstance(cell, str | None):
        raise Unreadable(f"{cell!r} is not text")
    return "NULL" if cell is None else "'" + str(cell).replace("'", "''") + "'"


def _view(table: _Table, contrary: bool) -> str:
    """The table as SQL. Each row also has its position, as `_row`."""
    values = [f"({n}, {', '.join(map(_literal, row, table.types.values()))})" for n, row in enumerate(table.rows)]
    listed = ", ".join(values[::-1] if contrary else values)
    typed = ", ".join(f"CAST({name} AS {_TYPES[kind]}) AS {name}" for name, kind in table.types.items())
    return f"{table.name} AS (SELECT _row, {typed} FROM (VALUES {listed}) AS cells(_row, {', '.join(table.types)}))"


@cache
def _database(contrary: bool) -> Any:
    nulls = "nulls_first" if contrary else "nulls_last"
    return duckdb.connect(config={"threads": 1, "enable_external_access": False, "default_null_order": nulls})


def _run(tables: list[_Table], sql: str, contrary: bool) -> list[tuple[Any, ...]]:
    """The query's result. A contrary run reverses the rows and sorts NULL first, which no prompt rules out."""
    views = ", ".join(_view(table, contrary) for table in tables)
    try:
        with _database(contrary).cursor() as cursor:
            return list(cursor.execute(f"WITH {views} {sql}").fetchall())
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        raise Unreadable(f"DuckDB refuses the SQL: {error}") from error


def _allow_only(reading: Reading, *meanings: str) -> None:
    if strays := [sentence for sentence in reading if sentence.meaning not in ("table", "blank_is_null", *meanings)]:
        raise Unreadable(f"a sentence of another question: {strays[0].meaning}")


def _comparable(rows: Sequence[Sequence[Any]], ordered: bool) -> object:
    plain = [tuple([Decimal(str(cell)) if _NUMBER.fullmatch(str(cell)) else cell for cell in row]) for row in rows]
    return plain if ordered else Counter(plain)


def table_qa(prompt: str, answer: str) -> bool:
    reading = _PHRASEBOOK.read(prompt)
    _allow_only(reading, "query", "run_the_query", "rows_as_csv")
    reading.one("run_the_query")
    tables, sql = list(map(_table, reading.every("table"))), reading.one("query").slots["sql"]
    _require_null_defined(reading, tables, sql)
    ordered = bool(reading.one("rows_as_csv").slots["query_order"])
    if ordered != ("\nORDER BY " in sql):
        raise Unreadable("the query and the instruction differ on whether order matters")
    try:
        stated = [[None if cell == "NULL" else cell for cell in row] for row in _READERS["CSV"](answer)]
    except csv.Error:
        return False
    runs = (False, True) if ordered or "\nLIMIT " in sql else (False,)
    return all(_comparable(_run(tables, sql, run), ordered) == _comparable(stated, ordered) for run in runs)


def _matches(cell: Any, true: Any, typed: bool) -> bool:
    """Whether a parsed cell is the database's value. In a typed format, numbers and text are not each other."""
    if true is None:
        return cell is None if typed else cell == ""
    if isinstance(true, str):
        return bool(cell == true)
    return (
        isinstance(cell, str) != typed
        and bool(_NUMBER.fullmatch(str(cell)))
        and Decimal(str(cell)) == Decimal(str(true))
    )


def _steps(reading: Reading) -> list[Sentence]:
    steps = [sentence for sentence in reading if sentence.meaning in _STEPS]
    if [int(step.slots["number"]) for step in steps] != list(range(1, len(steps) + 1)):
        raise Unreadable("the steps are misnumbered")
    if steps:
        reading.one("steps_follow")
    return steps


def _edited(table: _Table, steps: list[Sentence], contrary: bool) -> Sequence[Sequence[Any]]:
    """The header and the rows after the steps. A contrary run also breaks the ties of a sort the other way."""
    header, source = list(table.types), table.name
    reshape = steps[-1] if steps and "column" in steps[-1].slots else None
    for meaning, slots in steps[:-1] if reshape else steps:
        if meaning == "filter":
            source = f"(SELECT * FROM {source} WHERE {slots['condition']})"
        elif meaning == "sort":
            keys = [f"{key} {way}" for key, way in re.findall(r"(\w+) \((asc|desc)ending\)", slots["keys"])]
            order = ", ".join([*keys, "_row DESC" if contrary else "_row"])
            source = f"(SELECT * REPLACE (row_number() OVER (ORDER BY {order}) AS _row) FROM {source})"
        elif meaning == "pick":
            header = slots["columns"].split(", ")
            source = f"(SELECT _row, {slots['columns']} FROM {source})"
        else:
            raise Unreadable("a step follows the change of shape")
    rows = _run([table], f"SELECT {', '.join(header)} FROM {source} ORDER BY _row", contrary)
    if reshape is None:
        return [header, *rows]
    if reshape.slots["column"] != header[0]:
        raise Unreadable("the change of shape does not start from the first column")
    if reshape.meaning == "transpose":
        return list(zip(header, *rows, strict=True))
    cells = [(row[0], name, cell) for row in rows for name, cell in zip(header[1:], row[1:], strict=True)]
    return [(header[0], "field", "value"), *cells]


def _is_the_cell(answer: str, result: Sequence[Sequence[Any]], row: int, column: str) -> bool:
    if column not in result[0] or not 1 <= row < len(result):
        raise Unreadable(f"the result has no {column} in row {row}")
    return _matches(answer, result[row][result[0].index(column)], typed=False)


def _is_the_table(answer: str, result: Sequence[Sequence[Any]], style: str) -> bool:
    try:
        pairs = [pair for both in zip(_READERS[style](answer), result, strict=True) for pair in zip(*both, strict=True)]
    except _MALFORMED:
        return False
    return all(_matches(cell, true, style in ("JSON", "YAML")) for cell, true in pairs)


def table_conversion(prompt: str, answer: str) -> bool:
    reading = _PHRASEBOOK.read(prompt)
    table, steps = _table(reading.one("table").slots), _steps(reading)
    _require_null_defined(reading, [table], " ".join(slots["condition"] for slots in reading.every("filter")))
    results = (_edited(table, steps, run) for run in ((False, True) if reading.every("sort") else (False,)))
    meaning, asked = reading.one("give_one_cell", "convert")
    if meaning == "give_one_cell":
        _allow_only(reading, "steps_follow", *_STEPS, meaning)
        return all(_is_the_cell(answer, result, int(asked["row"]), asked["column"]) for result in results)
    needed = (asked["format"], "change_nothing_else")
    _allow_only(reading, "steps_follow", *_STEPS, meaning, "layout_follows", *needed)
    for definition in needed:
        reading.one(definition)
    return all(_is_the_table(answer, result, asked["format"]) for result in results)
