"""Build a release from a recipe. Every pass keeps its results on disk, so a rerun does only what is missing."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
from tqdm import tqdm

from reasoning_core.core.files import write_whole
from reasoning_core.publish import folder
from reasoning_core.publish.chunks import Chunk, all_chunks, write_chunk
from reasoning_core.publish.examples import example_of
from reasoning_core.publish.figures import Figures, total
from reasoning_core.publish.manifest import (
    FORMAT_VERSION,
    Manifest,
    Origin,
    TaskRecord,
    origin_of,
    read_manifest,
)
from reasoning_core.publish.recipe import Recipe
from reasoning_core.publish.repeats import Repeats, replace_repeats, write_top_up
from reasoning_core.publish.shards import Receipt, shard_jobs, write_shard
from reasoning_core.publish.watchdog import ROW_SECONDS, supervised
from reasoning_core.registry import get_task

Cluster = Callable[[Origin, Path, float], None]
"""Writes the missing chunks into a work folder, given the watchdog's limit."""


def build(
    recipe: Recipe,
    out: Path,
    workers: int = 1,
    *,
    replace: bool = False,
    row_seconds: float = ROW_SECONDS,
    cluster: Cluster | None = None,
) -> Manifest:
    origin = origin_of(recipe)
    with folder.claimed_release(out, origin, replace) as output:
        if folder.is_staged(out):
            folder.move_in(output)
        elif not replace and folder.is_complete(out, origin):
            folder.restore_cards(out)
        else:
            work = out / folder.WORK
            if cluster:
                cluster(origin, work.resolve(), row_seconds)
            folder.stage(out, _run_passes(origin, work, workers, row_seconds))
            folder.move_in(output)
        return read_manifest(out)


def _run_passes(origin: Origin, work: Path, workers: int, row_seconds: float) -> Manifest:
    recipe = origin.recipe
    # pyarrow imports pandas and its query engine on first use: do that once, before workers are forked.
    pa.table({"key": [0]}).group_by("key", use_threads=False).aggregate([])

    def run(write: Callable[..., None], jobs: Sequence[Any], title: str, unit: str) -> None:
        def size(job: object) -> int:
            return len(job.positions) if isinstance(job, Chunk) else 1

        missing = [job for job in jobs if not job.path(work).exists()]
        whole, left = sum(map(size, jobs)), sum(map(size, missing))
        with tqdm(desc=title, total=whole, initial=whole - left, unit=unit, mininterval=0.5) as progress:
            for job in supervised(partial(write, recipe, work), missing, workers, row_seconds):
                progress.update(size(job))

    run(write_chunk, list(all_chunks(recipe)), "generating", "row")
    noted = work / "repeats.json"
    if not noted.exists():
        top_up = partial(run, write_top_up, title="replacing repeats", unit="chunk")
        write_whole(noted, msgspec.json.encode(replace_repeats(recipe, work, top_up)))
    repeats = msgspec.json.decode(noted.read_bytes(), type=Repeats)
    jobs = list(shard_jobs(recipe, repeats))
    run(write_shard, jobs, "writing", "shard")
    receipts = [msgspec.json.decode(job.path(work).read_bytes(), type=Receipt) for job in jobs]
    shards = [receipt.shard for receipt in receipts]
    return Manifest(FORMAT_VERSION, origin, shards, repeats.dropped, _task_records(recipe, receipts, work / "staged"))


def _task_records(recipe: Recipe, receipts: Sequence[Receipt], staged: Path) -> dict[str, TaskRecord]:
    parts: dict[str, dict[str, list[Figures]]] = defaultdict(lambda: defaultdict(list))
    for receipt in receipts:
        for task, levels in receipt.figures.items():
            for level, figures in levels.items():
                parts[task][level].append(figures)
    records = {}
    for task in sorted(parts):
        spec = get_task(task).spec
        levels = {level: total(parts[task][level]) for level in sorted(parts[task], key=float)}
        example = example_of(task, recipe, receipts, staged)
        texts = (spec.summary, spec.level_changes, spec.grading, spec.trace_shows, spec.audited_by)
        records[task] = TaskRecord(*texts, float(spec.max_level), example.row, levels, example.shard.path)
    return records
