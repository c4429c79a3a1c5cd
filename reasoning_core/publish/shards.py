"""The last pass of a build: chunks and their stand-ins become shards."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from reasoning_core.core.files import replacing, sha256_of, write_whole
from reasoning_core.core.ids import level_text
from reasoning_core.mixing.schemas import schema_of
from reasoning_core.publish.chunks import Chunk, all_chunks, read_table
from reasoning_core.publish.figures import SUMMED, Figures, total
from reasoning_core.publish.manifest import Shard
from reasoning_core.publish.recipe import Recipe
from reasoning_core.publish.repeats import Repeats, top_up_path
from reasoning_core.publish.watchdog import Pulse

CHUNKS_A_SHARD = 100


class ShardJob(NamedTuple):
    name: str
    chunks: list[tuple[Chunk, int]]
    """Each with its number of rounds of stand-ins."""

    def path(self, work: Path) -> Path:
        """Its receipt, which is written last."""
        return work / "receipts" / f"{self.name}.json"


class Receipt(msgspec.Struct):
    shard: Shard
    figures: dict[str, dict[str, Figures]]
    """By task and level."""


def shard_jobs(recipe: Recipe, repeats: Repeats) -> Iterator[ShardJob]:
    numbered = [(chunk, repeats.rounds.get(number, 0)) for number, chunk in enumerate(all_chunks(recipe))]
    for (config, split), group in groupby(numbered, lambda pair: (pair[0].config, pair[0].split)):
        chunks = list(group)
        starts = range(0, len(chunks), CHUNKS_A_SHARD)
        for number, start in enumerate(starts):
            name = f"data/{config}/{split}-{number:05}-of-{len(starts):05}.parquet"
            yield ShardJob(name, chunks[start : start + CHUNKS_A_SHARD])


def _final_rows(work: Path, chunk: Chunk, rounds: int) -> pa.Table:
    table = read_table(chunk.path(work))
    if not rounds:
        return table
    table = pa.concat_tables([table, *(read_table(top_up_path(work, chunk, n + 1)) for n in range(rounds))])
    latest = {position: place for place, position in enumerate(table["_position"].to_pylist())}
    return table.take([latest[position] for position in chunk.positions])


def _add_figures(table: pa.Table, figures: dict[str, dict[str, Figures]]) -> None:
    sums = [(f"_{name}", "sum") for name in SUMMED]
    for group in table.group_by(["task", "level", "_label"], use_threads=False).aggregate(sums).to_pylist():
        part = msgspec.convert({name: group[f"_{name}_sum"] or 0 for name in SUMMED}, Figures)
        part.labels = {group["_label"]: part.rows} if group["_label"] else {}
        levels, level = figures[group["task"]], level_text(group["level"])
        levels[level] = total([levels[level], part]) if level in levels else part


def write_shard(recipe: Recipe, work: Path, job: ShardJob, pulse: Pulse) -> None:
    first, path, rows = job.chunks[0][0], work / "staged" / job.name, 0
    schema = schema_of(recipe.configs[first.config].view, recipe.configs[first.config].trace_format)
    figures: dict[str, dict[str, Figures]] = defaultdict(dict)
    options = {"compression": "zstd", "write_page_index": True, "use_dictionary": ["task", "level"]}
    with replacing(path) as file, pq.ParquetWriter(file, schema, **options) as writer:
        for chunk, rounds in job.chunks:
            table = _final_rows(work, chunk, rounds)
            _add_figures(table, figures)
            writer.write_table(table.select(schema.names).cast(schema))
            rows += len(table)
    shard = Shard(job.name, first.config, first.split, rows, path.stat().st_size, sha256_of(path))
    write_whole(job.path(work), msgspec.json.encode(Receipt(shard, figures)))
