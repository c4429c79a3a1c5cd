"""The first pass of a build: rows are generated in small files, each a unit of work and of resuming."""

from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from reasoning_core.core.errors import GenerationError
from reasoning_core.core.files import replacing
from reasoning_core.core.grader import Grader
from reasoning_core.core.task import Row
from reasoning_core.core.trace_check import check_reply
from reasoning_core.generation import Source
from reasoning_core.mixing.mix import Mix
from reasoning_core.mixing.schemas import schema_of
from reasoning_core.mixing.views import Example
from reasoning_core.publish.figures import SUMMED
from reasoning_core.publish.recipe import Recipe
from reasoning_core.publish.watchdog import Pulse

LARGEST_CHUNK = 2_000
# Columns that later passes need and that shards do not keep. Their names start with an underscore.
_NOTES = {"_position": pa.int64(), "_index": pa.int64(), "_prompt": pa.binary(16), "_label": pa.string()}
_NOTES |= {f"_{name}": pa.int32() for name in SUMMED}


class Chunk(NamedTuple):
    config: str
    split: str
    positions: range

    def path(self, work: Path) -> Path:
        return work / "chunks" / self.config / f"{self.split}-{self.positions.start}.parquet"


def chunks_of(recipe: Recipe, config: str, split: str) -> list[Chunk]:
    """Small enough that slow tasks spread over the workers, and large enough that files cost little."""
    positions = range(recipe.configs[config].sizes[split])
    step = min(LARGEST_CHUNK, max(100, len(positions) // 64))
    return [Chunk(config, split, positions[start : start + step]) for start in positions[::step]]


def all_chunks(recipe: Recipe) -> Iterator[Chunk]:
    for name, config in recipe.configs.items():
        for split in config.sizes:
            yield from chunks_of(recipe, name, split)


def prompt_hash(prompt: str) -> bytes:
    return blake2b(prompt.encode(), digest_size=16).digest()


def _step_counts(example: Example) -> dict[str, int]:
    task, solved, row = example
    report = check_reply(Grader(task, solved.problem, row["answer"]), row["trace"])
    if not report.sound:
        raise GenerationError(f"{row['id']}: its trace is not sound")
    verdicts = [step.verdict for step in report.steps if step.verdict != "withdrawn"]
    return {"_checked_traces": 1, "_steps": len(verdicts), "_valid_steps": verdicts.count("valid")}


def write_rows(mix: Mix, places: Iterable[tuple[int, Source, int]], path: Path, pulse: Pulse) -> None:
    """Generate the row for each position, source and index. The first trace of each task is checked."""
    rows: list[Row] = []
    checked = set()
    for position, source, index in places:
        pulse.start(f"{source.prefix}{index}", source.level)
        example = mix.example(source, index)
        row = example.row
        notes = {
            "_position": position,
            "_index": index,
            # In its first wording, so that a problem is a repeat however it is worded.
            "_prompt": prompt_hash(source.task.prompt(example.solved.problem)),
            "_label": row["answer"] if source.task.spec.choices else None,
            "_rows": 1,
            "_depth": row["depth"],
            "_prompt_length": len(row["prompt"]),
        }
        if row["trace"] is not None:
            notes |= {"_traces": 1, "_trace_length": len(row["trace"])}
            if source.task not in checked:
                checked.add(source.task)
                notes |= _step_counts(example)
        rows.append(mix.present(example) | notes)
    pulse.rest()
    with replacing(path) as file:
        pq.write_table(pa.Table.from_pylist(rows, _schema(mix.view, mix.trace_format)), file, compression="lz4")


@cache
def _schema(view: str | None, trace_format: str) -> pa.Schema:
    return pa.schema([*schema_of(view, trace_format), *map(pa.field, _NOTES, _NOTES.values())])


def write_chunk(recipe: Recipe, work: Path, chunk: Chunk, pulse: Pulse) -> None:
    mix = recipe.configs[chunk.config].mix(recipe.seed, chunk.split)
    write_rows(mix, ((position, *mix.locate(position)) for position in chunk.positions), chunk.path(work), pulse)


def read_table(path: Path, columns: list[str] | None = None) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return file.read(columns, use_threads=False)
