"""The last pass of a build: chunks and their stand-ins become shards."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import msgspec
import pyarrow.parquet as pq

from reasoning_core.core.files import replacing, sha256_of, write_whole
from reasoning_core.core.ids import level_text
from reasoning_core.mixing.schemas import schema_of
from reasoning_core.publish.chunk_files import Note, read_chunk_files
from reasoning_core.publish.chunks import Chunk, all_chunks
from reasoning_core.publish.figures import Figures, total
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


class Totals(msgspec.Struct):
    figures: dict[str, dict[str, Figures]] = {}
    """By task and level."""
    tokens: dict[str, int] = {}
    """By task, as is `displaced`."""
    displaced: dict[str, int] = {}
    longest: int = 0


class Receipt(Totals, kw_only=True):
    shard: Shard


def shard_jobs(recipe: Recipe, repeats: Repeats) -> Iterator[ShardJob]:
    numbered = [(chunk, repeats.rounds.get(number, 0)) for number, chunk in enumerate(all_chunks(recipe))]
    for (config, split), group in groupby(numbered, lambda pair: (pair[0].config, pair[0].split)):
        chunks = list(group)
        starts = range(0, len(chunks), CHUNKS_A_SHARD)
        for number, start in enumerate(starts):
            name = f"data/{config}/{split}-{number:05}-of-{len(starts):05}.parquet"
            yield ShardJob(name, chunks[start : start + CHUNKS_A_SHARD])


def _figures(notes: Sequence[Note]) -> Figures:
    traces = [note.trace_length for note in notes if note.trace_length is not None]
    checked = [note.steps for note in notes if note.steps]
    return Figures(
        rows=len(notes),
        depth=sum([note.depth for note in notes]),
        prompt_length=sum([note.prompt_length for note in notes]),
        traces=len(traces),
        trace_length=sum(traces),
        checked_traces=len(checked),
        steps=sum(steps for steps, _ in checked),
        valid_steps=sum(valid for _, valid in checked),
        labels=Counter([note.label for note in notes if note.label]),
    )


def _add(notes: Sequence[Note], totals: Totals) -> None:
    parts: dict[tuple[str, float], list[Note]] = defaultdict(list)
    for note in notes:
        parts[note.task, note.level].append(note)
    for (task, level), alike in parts.items():
        levels, name, lengths = totals.figures.setdefault(task, {}), level_text(level), [note.tokens for note in alike]
        levels[name] = total([levels[name], _figures(alike)]) if name in levels else _figures(alike)
        totals.tokens[task] = totals.tokens.get(task, 0) + sum(lengths)
        totals.longest = max(totals.longest, *lengths)
    for task in [note.displaced for note in notes if note.displaced]:
        totals.displaced[task] = totals.displaced.get(task, 0) + 1


def write_shard(recipe: Recipe, work: Path, job: ShardJob, pulse: Pulse) -> None:
    first, path, rows, totals = job.chunks[0][0], work / "staged" / job.name, 0, Totals()
    schema = schema_of(recipe.configs[first.config].view, recipe.configs[first.config].trace_format)
    options = {"compression": "zstd", "write_page_index": True, "use_dictionary": ["task", "level"]}
    with replacing(path) as file, pq.ParquetWriter(file, schema, **options) as writer:
        for chunk, rounds in job.chunks:
            top_ups = [top_up_path(work, chunk, round_ + 1) for round_ in range(rounds)]
            table, notes = read_chunk_files([chunk.path(work), *top_ups])
            _add(notes, totals)
            writer.write_table(table)
            rows += len(table)
    shard = Shard(job.name, first.config, first.split, rows, path.stat().st_size, sha256_of(path))
    write_whole(job.path(work), msgspec.json.encode(Receipt(shard=shard, **msgspec.structs.asdict(totals))))
