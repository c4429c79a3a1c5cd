"""Read the records of a question file: JSON lines, JSON, CSV or Parquet, gzipped or not."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from reasoning_core.core.errors import InputError
from reasoning_core.core.json_lines import object_of_pairs, read_records
from reasoning_core.core.user_text import not_utf8
from reasoning_core.models.columns import KNOWN_COLUMNS, column_name
from reasoning_core.models.tables import table_records

LARGEST_UNPACKED = 500_000_000
SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".gz")

Records = Iterator[tuple[str, dict[str, Any]]]


def records_in(path: str | Path) -> Records:
    """Each record with its place, for use in messages. A file of no known suffix holds JSON lines."""
    readers = {".gz": _gzipped, ".json": _json, ".csv": table_records, ".tsv": table_records, ".parquet": _parquet}
    if Path(path).suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{path} is a workbook: save its sheet as CSV in UTF-8")
    reader = readers.get(Path(path).suffix.lower())
    try:
        yield from reader(Path(path)) if reader else read_records(path)
    except UnicodeDecodeError:
        raise not_utf8(path) from None


def _gzipped(path: Path) -> Records:
    with TemporaryDirectory() as folder:
        plain = Path(folder, path.stem)
        try:
            with gzip.open(path) as packed, plain.open("wb") as unpacked:
                while chunk := packed.read(2**20):
                    if unpacked.tell() + unpacked.write(chunk) > LARGEST_UNPACKED:
                        raise InputError(f"it unpacks to more than {LARGEST_UNPACKED:,} bytes: unpack it first")
            for place, record in records_in(plain):
                yield place.replace(str(plain), str(path)), record
        except InputError as error:
            raise InputError(
                f"{path}{str(error).removeprefix(str(plain))}" if str(plain) in str(error) else f"{path}: {error}"
            ) from None
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{path} is not a whole gzip file: {error}") from None


def _json(path: Path) -> Records:
    if path.stat().st_size > LARGEST_UNPACKED:
        raise InputError(f"{path} is larger than {LARGEST_UNPACKED:,} bytes: save it as JSON lines")
    try:
        found = json.loads(path.read_text(encoding="utf-8-sig"), object_pairs_hook=object_of_pairs)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        if getattr(error, "msg", "") != "Extra data":
            raise InputError(f"{path} is not JSON in UTF-8: {str(error)[:100]}") from None
        # BoolQ's own files, like many, hold JSON lines under this suffix.
        yield from read_records(path)
        return
    for number, record in enumerate(_items(found), 1):
        if not isinstance(record, dict):
            raise InputError(f"{path}, item {number}: not a JSON object")
        yield f"{path}, item {number}", record


def _items(found: Any) -> list[Any]:
    """The records of a JSON document: a list, one record, records by id, a wrapped list, or a list for each column."""
    if not isinstance(found, dict):
        return found if isinstance(found, list) else [found]
    values = list(found.values())
    if KNOWN_COLUMNS.isdisjoint(map(column_name, found)):
        if all(isinstance(value, dict) for value in values):
            return [
                {"id": name} | record if "id" not in map(column_name, record) else record
                for name, record in found.items()
            ]
        lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
        return lists[0] if len(lists) == 1 else [found]
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values) and "messages" not in found:
        return [dict(zip(found, cells, strict=True)) for cells in zip(*values, strict=True)]
    # pandas gives each column as an object, by row number.
    if len(values) > 1 and all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
        return [{name: column[row] for name, column in found.items()} for row in values[0]]
    return [found]


def _parquet(path: Path) -> Records:
    import pyarrow
    from pyarrow import parquet

    try:
        rows = (row for batch in parquet.ParquetFile(path).iter_batches(256) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            yield f"{path}, row {number}", row
    except pyarrow.ArrowInvalid as error:
        raise InputError(f"{path} is not a Parquet file: {str(error)[:100]}") from None
