"""Write and read a table in seven text formats. Every reader takes linear time."""

import csv
import html
import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from reasoning_core.core.errors import Unreadable

Format = Literal["CSV", "TSV", "Markdown", "JSON", "YAML", "HTML", "LaTeX"]
FORMATS: tuple[Format, ...] = ("CSV", "TSV", "Markdown", "JSON", "YAML", "HTML", "LaTeX")
KEYED = ("JSON", "YAML")
"""The formats in which cells have types, and columns have no order."""

Cell = str | float | None
Grid = list[list[Cell]]
"""The header, then the rows."""

# A leading zero makes a code, not a number.
_NUMBER = re.compile(r"-?(?:0|[1-9]\d*+)(?:\.\d++)?", re.ASCII)
_YAML_NUMBER = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?", re.ASCII)
_YAML_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[^\W\d_][\w .,'&/()-]*+")
_MARKDOWN_CELL = re.compile(r"((?:\\.|[^|\\])*+)\|")
_MARKDOWN_RULE = re.compile(r":?-++:?")
_MARKDOWN_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_HTML_TAG = re.compile(r"<(/?[a-zA-Z]++)[^<>]*+>")
_LATEX_ESCAPES = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_LATEX_TABLE = str.maketrans(_LATEX_ESCAPES)
_LATEX_BEGIN = re.compile(r"\\begin\{tabular\}(?:\[\w\])? *+\{(?:[^{}]|\{[^{}]*+\})*+\}")
_LATEX_TOKEN = re.compile(r"%[^\n]*+|\$[<>|]\$|\\[a-zA-Z]++(?:\{\}| *+)|\\.|[^\\%$#_{}&]++|.", re.DOTALL)
_LATEX_TEXT = (
    {escaped.removesuffix("{}"): sign for sign, escaped in _LATEX_ESCAPES.items()}
    | {f"${sign}$": sign for sign in "<>|"}
    | dict.fromkeys(["{", "}", r"\hline", r"\toprule", r"\midrule", r"\bottomrule", r"\textbf"], "")
)


def plain_cell(text: str) -> Cell:
    """A cell of a format that has no types: nothing, a number or text."""
    text = text.strip()
    return float(text) if _NUMBER.fullmatch(text) else text or None


def cell_text(cell: Cell) -> str:
    return f"{cell + 0:.12g}" if isinstance(cell, float) else cell or ""


def csv_cell(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text


def _json_cell(text: str) -> str:
    return text if _NUMBER.fullmatch(text) else json.dumps(text or None, ensure_ascii=False)


def _yaml_cell(text: str) -> str:
    return text if _YAML_PLAIN.fullmatch(text) else _json_cell(text)


_Rows = Sequence[Sequence[str]]


def _write_markdown(header: Sequence[str], rows: _Rows) -> str:
    return "\n".join([f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)])


def _write_json(header: Sequence[str], rows: _Rows) -> str:
    keys = [f"{name}: " for name in header]
    return "[\n" + ",\n".join([f"  {{{', '.join(map(str.__add__, keys, row))}}}" for row in rows]) + "\n]"


def _write_yaml(header: Sequence[str], rows: _Rows) -> str:
    keys = [f"{name}: " for name in header]
    return "\n".join(["- " + "\n  ".join(map(str.__add__, keys, row)) for row in rows])


def _write_html(header: Sequence[str], rows: _Rows) -> str:
    lines = [f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows]
    return "\n".join(["<table>", f"<tr><th>{'</th><th>'.join(header)}</th></tr>", *lines, "</table>"])


def _write_latex(header: Sequence[str], rows: _Rows) -> str:
    first, *lines = [" & ".join(row) + r" \\" for row in (header, *rows)]
    return "\n".join([rf"\begin{{tabular}}{{{'l' * len(header)}}}", first, r"\hline", *lines, r"\end{tabular}"])


def read_csv(text: str) -> list[list[str]]:
    try:
        return list(csv.reader(_lines(text), skipinitialspace=True))
    except csv.Error as error:
        raise Unreadable(f"not CSV: {error}") from None


def _lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]


def _read_tsv(text: str) -> list[list[str]]:
    rows = [line.split("\t") for line in _lines(text)]
    if rows and len(rows[0]) == 1:
        raise Unreadable("no tabs")
    # Editors drop the tabs before empty cells at the end of a line, and some writers quote as CSV does.
    return [[_unquoted(cell.strip()) for cell in row] + [""] * (len(rows[0]) - len(row)) for row in rows]


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def read_markdown(text: str) -> list[list[str]]:
    rows = []
    for line in map(str.strip, _lines(text)):
        if "|" in line:
            line = line.removeprefix("|") + ("" if line.endswith("|") and not line.endswith("\\|") else " |")
            rows.append([cell.strip() for cell in _MARKDOWN_CELL.findall(line)])
    if len(rows) < 2 or not all(map(_MARKDOWN_RULE.fullmatch, rows.pop(1))):
        raise Unreadable("no rule under a header")
    return [[_MARKDOWN_ESCAPE.sub(r"\1", cell) for cell in row] for row in rows]


def _read_html(text: str) -> list[list[str]]:
    _, *pieces = _HTML_TAG.split(text)
    tags = [tag.lower() for tag in pieces[::2]]
    if tags.count("table") != 1 or "/table" not in tags:
        raise Unreadable("not one table element")
    rows: list[list[str]] = []
    inside = False
    for tag, after in zip(tags, pieces[1::2], strict=True):
        if tag == "tr":
            rows.append([])
        elif tag in ("td", "th") and rows:
            rows[-1].append("")
        if tag.lstrip("/") in ("table", "tr", "td", "th"):
            inside = tag in ("td", "th") and bool(rows)
        if inside:
            rows[-1][-1] += after
    return [[" ".join(html.unescape(cell[:1000]).split()) for cell in row] for row in rows]


def _read_latex(text: str) -> list[list[str]]:
    begin = _LATEX_BEGIN.match(text, max(0, text.find(r"\begin{tabular}")))
    body, end, after = text[begin.end() if begin else 0 :].partition(r"\end{tabular}")
    if begin is None or not end or "tabular" in after:
        raise Unreadable("not one tabular environment")
    rows = [[""]]
    for token in _LATEX_TOKEN.findall(body):
        if token == "\\\\":
            rows.append([""])
        elif token == "&":
            rows[-1].append("")
        elif (command := token.rstrip(" ").removesuffix("{}")) in _LATEX_TEXT:
            rows[-1][-1] += _LATEX_TEXT[command]
        elif token[0] in "\\$#_":
            raise Unreadable(f"{token[:20]} is not escaped text")
        elif token[0] != "%":
            rows[-1][-1] += token
    return [[" ".join(cell.split()) for cell in row] for row in rows if len(row) > 1 or row[0].strip()]


_Record = Sequence[tuple[object, object]]


def _read_json(text: str) -> Grid:
    try:
        records = json.loads(text, parse_int=float, object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        raise Unreadable("not JSON") from None
    if not isinstance(records, list) or not all(isinstance(record, tuple) for record in records):
        raise Unreadable("not an array of objects")
    return _from_records(records)


def _read_yaml(text: str) -> Grid:
    """Reads events and builds nothing from them, so no alias, tag or nesting costs anything."""
    import yaml

    shape = ""
    scalars: list[list[object]] = []
    try:
        for event in yaml.parse(text, yaml.CSafeLoader):
            name = type(event).__name__.removesuffix("Event")
            if isinstance(event, yaml.SequenceStartEvent) and event.flow_style:
                # Otherwise a copy of a JSON table would pass for its conversion.
                raise Unreadable("not a block list")
            if isinstance(event, yaml.ScalarEvent) and shape == "[{":
                scalars[-1].append(event.value if event.style or event.tag else _yaml_scalar(event.value))
            elif (shape, name) in _YAML_MOVES:
                shape = _YAML_MOVES[shape, name]
                scalars += [[]] if name == "MappingStart" else []
            elif not name.startswith(("Stream", "Document")):
                raise Unreadable("not a list of flat mappings")
    except yaml.YAMLError:
        raise Unreadable("not YAML") from None
    return _from_records([list(zip(flat[::2], flat[1::2], strict=False)) for flat in scalars])


_YAML_MOVES = {
    ("", "SequenceStart"): "[",
    ("[", "MappingStart"): "[{",
    ("[{", "MappingEnd"): "[",
    ("[", "SequenceEnd"): "[]",
}


def _yaml_scalar(text: str) -> object:
    """An unquoted scalar, by the core schema of YAML 1.2."""
    if text in ("", "~", "null", "Null", "NULL"):
        return None
    if text in ("true", "True", "TRUE", "false", "False", "FALSE"):
        return text.lower() == "true"
    return float(text) if _YAML_NUMBER.fullmatch(text) else text


def _from_records(records: Sequence[_Record]) -> Grid:
    header = [key for key, _ in records[0]] if records else []
    grid = [list(_cells(header))]
    for record in records:
        cells = dict(record)
        if len(record) != len(header) or len(cells) != len(header) or not all(key in cells for key in header):
            raise Unreadable("the records do not all have the same keys, once each")
        grid.append(list(_cells([cells[key] for key in header])))
    return grid


def _cells(values: Sequence[object]) -> Iterator[Cell]:
    for value in values:
        if value is not None and not isinstance(value, str | float):
            raise Unreadable("a cell is not text, a number or null")
        yield value


def _untyped(read: Callable[[str], list[list[str]]]) -> Callable[[str], Grid]:
    return lambda text: [list(map(plain_cell, row)) for row in read(text)]


class _Codec(NamedTuple):
    escape: Callable[[str], str]
    write: Callable[[Sequence[str], _Rows], str]
    read: Callable[[str], Grid]


def _delimited(sign: str) -> Callable[[Sequence[str], _Rows], str]:
    return lambda header, rows: "\n".join(map(sign.join, (header, *rows)))


_cached = lru_cache(maxsize=1 << 15)
_CODECS: dict[Format, _Codec] = {
    "CSV": _Codec(csv_cell, _delimited(","), _untyped(read_csv)),
    "TSV": _Codec(str, _delimited("\t"), _untyped(_read_tsv)),
    "Markdown": _Codec(lambda text: text.replace("|", "\\|"), _write_markdown, _untyped(read_markdown)),
    "JSON": _Codec(_cached(_json_cell), _write_json, _read_json),
    "YAML": _Codec(_cached(_yaml_cell), _write_yaml, _read_yaml),
    "HTML": _Codec(_cached(lambda text: html.escape(text, quote=False)), _write_html, _untyped(_read_html)),
    "LaTeX": _Codec(_cached(lambda text: text.translate(_LATEX_TABLE)), _write_latex, _untyped(_read_latex)),
}


def write_table(style: Format, header: Sequence[str], rows: _Rows) -> str:
    """Cells are given as `cell_text` writes them. They hold no backslash, tab, line break, `~` or `^`.

    >>> print(write_table("CSV", ["name", "size"], [['Pipe, 12"', ""]]))
    name,size
    "Pipe, 12\"\"\",
    """
    escape, write, _ = _CODECS[style]
    return write(list(map(escape, header)), [list(map(escape, row)) for row in rows])


def read_table(style: Format, text: str) -> Grid:
    """Raises `Unreadable` for text that is not a table in this format."""
    grid = _CODECS[style].read(text)
    if not grid or not grid[0]:
        raise Unreadable("no header")
    return grid
