"""Build a release from a recipe. Every pass keeps its results on disk, so a rerun does only what is missing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from tqdm import tqdm

from reasoning_core.core.files import write_whole
from reasoning_core.core.ids import level_text
from reasoning_core.publish import folder
from reasoning_core.publish.chunks import Chunk, all_chunks, write_chunk
from reasoning_core.publish.examples import example_of
from reasoning_core.publish.figures import Figures, total
from reasoning_core.publish.manifest import (
    FORMAT_VERSION,
    ConfigRecord,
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
    tasks = _task_records(recipe, receipts, work / "staged")
    configs = {name: config_record(recipe, name, receipts) for name in recipe.configs}
    return Manifest(FORMAT_VERSION, origin, shards, repeats.dropped, tasks, configs)


def config_record(recipe: Recipe, name: str, receipts: Sequence[Receipt]) -> ConfigRecord:
    weights = recipe.configs[name].mix(recipe.seed, "train").weights
    tasks, levels, tokens, displaced, longest = Counter[str](), Counter[float](), Counter[str](), Counter[str](), 0
    for part, weight in weights.items():
        tasks[part.task] += weight
        levels[part.level] += weight
    for receipt in receipts:
        if recipe.tokenizer and receipt.shard.config == name:
            tokens[receipt.shard.split] += sum(receipt.tokens.values())
            displaced.update(receipt.displaced)
            longest = max(longest, receipt.longest)
    whole = tasks.total()
    return ConfigRecord(
        {task: weight / whole for task, weight in tasks.items()},
        {level_text(level): levels[level] / whole for level in sorted(levels)},
        dict(tokens),
        longest,
        dict(sorted(displaced.items())),
    )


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
        tokens = sum(receipt.tokens.get(task, 0) for receipt in receipts) if recipe.tokenizer else None
        records[task] = TaskRecord(*texts, float(spec.max_level), example.row, levels, example.shard.path, tokens)
    return records
