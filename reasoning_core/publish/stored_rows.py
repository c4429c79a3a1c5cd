"""Read a release's rows, and compare them with what this library generates."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from reasoning_core.core.ids import parse_id
from reasoning_core.core.task import Row
from reasoning_core.generation import locate
from reasoning_core.mixing.mix import Mix
from reasoning_core.publish.manifest import Manifest, Shard
from reasoning_core.publish.recipe import ConfigRecipe
from reasoning_core.registry import get_task, list_tasks


def batches(folder: Path, shard: Shard, columns: list[str] | None = None) -> Iterator[pa.Table]:
    with pq.ParquetFile(folder / shard.path) as file:
        for group in range(file.num_row_groups):
            yield file.read_row_group(group, columns, use_threads=False)


def current_tasks(manifest: Manifest) -> set[str]:
    """The tasks that this library still generates as the release has them."""
    versions = manifest.origin.task_versions
    return {task for task in list_tasks() if task in versions and get_task(task).spec.version == versions[task]}


@lru_cache(maxsize=256)
def _mix(task: str, view: str | None, **options: Any) -> Mix:
    return Mix(task, view, **options)


def remade(config: ConfigRecipe, row_id: str) -> tuple[Row, Row]:
    """The row with this id, generated afresh: in full, and as `config` shows it."""
    source, index = locate(row_id)
    options = {name: getattr(config, name) for name in ("traces", "trace_format", "trace_style", "shots")}
    mix = _mix(source.task.spec.name, config.view, seed=parse_id(row_id).seed, **options)
    example = mix.example(source, index)
    return example.row, mix.present(example)
