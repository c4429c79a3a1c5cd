"""A chunk on disk: an Arrow batch of rows, with a note on each for the later passes.

pyarrow imports pandas once it is handed a Python list, which takes longer than a small build. So it gets only buffers.
"""

from array import array
from collections.abc import Sequence
from pathlib import Path

import msgspec
import pyarrow as pa
from pyarrow import json

from reasoning_core.core.files import replacing
from reasoning_core.core.task import Row


class Note(msgspec.Struct, array_like=True, gc=False):
    position: int
    index: int
    prompt_hash: int
    task: str
    level: float
    label: str | None
    depth: int
    prompt_length: int
    trace_length: int | None
    steps: tuple[int, int] | None
    """If its trace was checked: how many steps it has, and how many are valid."""
    tokens: int
    displaced: str | None
    """The task of the long row that it stands in for, if that is of another task or level."""


_NOTES = b"notes"
_decode_notes = msgspec.msgpack.Decoder(list[Note]).decode


def write_chunk_file(path: Path, rows: Sequence[Row], schema: pa.Schema, notes: Sequence[Note]) -> None:
    lines = msgspec.json.Encoder().encode_lines(rows)
    one_batch = json.ReadOptions(use_threads=False, block_size=len(lines) + 1)
    table = json.read_json(pa.BufferReader(lines), one_batch, json.ParseOptions(explicit_schema=schema))
    noted = schema.with_metadata({_NOTES: msgspec.msgpack.encode(notes)})
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with replacing(path) as file, pa.ipc.new_stream(file, noted, options=options) as writer:
        writer.write_table(table)


def read_notes(path: Path) -> list[Note]:
    with path.open("rb") as file:
        return _decode_notes(pa.ipc.open_stream(file).schema.metadata[_NOTES])


def read_chunk_files(paths: Sequence[Path]) -> tuple[pa.Table, list[Note]]:
    """The rows of a chunk, in order. For each position, the last file that has it decides."""
    options = pa.ipc.IpcReadOptions(use_threads=False)
    tables = [pa.ipc.open_stream(path.read_bytes(), options=options).read_all() for path in paths]
    notes = [note for table in tables for note in _decode_notes(table.schema.metadata[_NOTES])]
    table = pa.concat_tables(tables).replace_schema_metadata()
    if len(paths) == 1:
        return table, notes
    places = array("q", {note.position: place for place, note in enumerate(notes)}.values())
    table = table.take(pa.Array.from_buffers(pa.int64(), len(places), [None, pa.py_buffer(places)]))
    return table, [notes[place] for place in places]
