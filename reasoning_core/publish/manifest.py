"""What a release records about itself. docs/releases.md describes the format."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import msgspec

from reasoning_core.core.errors import InputError
from reasoning_core.core.files import parse_json, read_json, sha256_of
from reasoning_core.core.splits import SPLITS
from reasoning_core.core.trace_styles import TRACE_STYLES
from reasoning_core.core.version import VERSION
from reasoning_core.hf.cache_key import cache_key
from reasoning_core.mixing.configs import MIX_VERSION
from reasoning_core.mixing.mix import MOST_SHOTS
from reasoning_core.mixing.named_tokenizers import load_tokenizer, tokenizer_digest
from reasoning_core.mixing.views import TRACE_FORMATS, VIEWS
from reasoning_core.publish.figures import Figures
from reasoning_core.publish.recipe import Recipe
from reasoning_core.registry import get_task

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
AUDITS = "audits.json"
MAIN_CARD = "README.md"
CONFIG_LIST = ".huggingface.yaml"
"""`datasets` reads this file after the main card's header, and lets it decide."""
CONFIGS_IN_CARD = 24
MOST_FAULTS = 100

# A manifest may come from anywhere, and the files that it names get read, uploaded and deleted.
SHARD_PATH = r"^data/[a-z0-9][a-z0-9_.-]*/[a-z]+-\d+-of-\d+\.parquet\Z"
ShardPath = Annotated[str, msgspec.Meta(pattern=SHARD_PATH)]
TaskName = Annotated[str, msgspec.Meta(pattern=r"^[a-z][a-z0-9_]*\Z")]


class Origin(msgspec.Struct, frozen=True, omit_defaults=True):
    """All that decides a release's bytes."""

    library: str
    code: str
    mix_version: int
    task_versions: dict[TaskName, int]
    dependencies: dict[str, str]
    recipe: Recipe
    tokenizer: str | None = None
    """The digest of the tokenizer that the recipe names."""


class Shard(msgspec.Struct, frozen=True):
    path: ShardPath
    config: str
    split: str
    rows: int
    bytes: int
    sha256: str


class TaskRecord(msgspec.Struct, frozen=True):
    """A task as it was when the release was built, so that its card never depends on later code."""

    summary: str
    level_changes: str
    grading: str
    trace_shows: str
    audited_by: str
    max_level: float
    example: dict[str, Any]
    levels: dict[str, Figures]
    example_shard: ShardPath | None = None
    """Where `example` is stored. 0.1.0 gave none: its example is a plain row that may be in no shard."""
    tokens: int | None = None


class ConfigRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a config's weights came to, and what the tokenizer found."""

    tasks: dict[str, float]
    """The share that the weights give to each task, or to each variant that they name."""
    levels: dict[str, float]
    tokens: dict[str, int] = {}
    """By split."""
    longest: int = 0
    displaced: dict[str, int] = {}
    """By task, the rows that were too long and gave way to another task or level."""


class Manifest(msgspec.Struct, frozen=True):
    format_version: int
    origin: Origin
    shards: list[Shard]
    dropped: dict[str, dict[str, int]]
    """Repeated prompts that were replaced, by config and task."""
    tasks: dict[TaskName, TaskRecord]
    configs: dict[str, ConfigRecord] = {}
    """0.1.0 recorded none."""

    @property
    def has_config_list(self) -> bool:
        """Whether the configs are too many for the main card. 0.1.0 put any number there."""
        return len(self.configs) > CONFIGS_IN_CARD

    @property
    def files(self) -> list[str]:
        """The files of the release. `AUDITS` exists only after an audit."""
        cards = [f"cards/{task}.{suffix}" for task in self.tasks for suffix in ("md", "svg")]
        listing = [CONFIG_LIST] if self.has_config_list else []
        return [*(shard.path for shard in self.shards), *cards, AUDITS, *listing, MAIN_CARD, MANIFEST]


class AuditRecord(msgspec.Struct):
    agrees: int = 0
    undecided: int = 0


def origin_of(recipe: Recipe) -> Origin:
    required = [need for need in metadata.requires("reasoning-core-datasets") or () if "extra ==" not in need]
    names = sorted(re.split(r"[^\w.-]", need)[0] for need in required)
    versions = {task: get_task(task).spec.version for task in recipe.tasks}
    dependencies = {name: metadata.version(name) for name in names}
    tokenizer = tokenizer_digest(load_tokenizer(recipe.tokenizer)) if recipe.tokenizer else None
    return Origin(VERSION, cache_key(versions, None), MIX_VERSION, versions, dependencies, recipe, tokenizer)


def _is_level(text: str) -> bool:
    with suppress(ValueError):
        return float(text) >= 0
    return False


def _task_faults(manifest: Manifest, task: str) -> Iterator[str]:
    record = manifest.tasks[task]
    if task not in manifest.origin.task_versions:
        yield "has no version"
    if not record.levels:
        yield "has no levels"
    for level, figures in record.levels.items():
        if not _is_level(level) or figures.rows < 1:
            yield f"has the level {level!r:.20} with {figures.rows} rows"
    texts = ("id",) if record.example_shard else ("id", "prompt", "trace", "answer")
    if not all(isinstance(record.example.get(column), str) for column in texts):
        yield "has no example row"
    if record.example_shard and all(shard.path != record.example_shard for shard in manifest.shards):
        yield f"has its example in {record.example_shard}, which is not a shard"


def manifest_faults(manifest: Manifest) -> Iterator[str]:
    """Where a manifest has the right types but makes no sense."""
    configs = manifest.origin.recipe.configs
    if not (configs and manifest.shards and manifest.tasks):
        yield "it lacks its configs, its shards or its tasks"
    for name, config in configs.items():
        if config.view is not None and config.view not in VIEWS:
            yield f"config {name} has the unknown view {config.view!r:.40}"
        if config.trace_format not in TRACE_FORMATS:
            yield f"config {name} has the unknown trace format {config.trace_format!r:.40}"
        if config.trace_style not in TRACE_STYLES:
            yield f"config {name} has the unknown trace style {config.trace_style!r:.40}"
        if config.sizes.keys() != set(SPLITS) or name not in manifest.dropped:
            yield f"config {name} lacks its sizes or its count of repeats"
        if not 0 <= config.shots <= MOST_SHOTS:
            yield f"config {name} has {config.shots} shots"
        if config.max_tokens is not None and not manifest.origin.recipe.tokenizer:
            yield f"config {name} has max_tokens and no tokenizer"
    if manifest.configs and manifest.configs.keys() != configs.keys():
        yield "its records of configs are not those of its recipe"
    yield from (f"{shard.path} is of no config" for shard in manifest.shards if shard.config not in configs)
    yield from (f"task {task} {fault}" for task in manifest.tasks for fault in _task_faults(manifest, task))


def parse_manifest(data: bytes, name: object) -> Manifest:
    version = parse_json(data, dict[str, Any], name).get("format_version")
    if version != FORMAT_VERSION:
        raise InputError(f"{name} has format {version!r:.20}, and this library reads format {FORMAT_VERSION}")
    manifest = parse_json(data, Manifest, name)
    if faults := list(islice(manifest_faults(manifest), MOST_FAULTS)):
        raise InputError(f"{name} is damaged: {'; '.join(faults)}")
    return manifest


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{path} is missing, so {folder} is not a finished release")
    return parse_manifest(path.read_bytes(), path)


def read_audits(folder: Path) -> dict[str, AuditRecord]:
    path = folder / AUDITS
    return read_json(path, dict[str, AuditRecord]) if path.exists() else {}


def is_intact(folder: Path, shard: Shard) -> bool:
    path = folder / shard.path
    return path.is_file() and os.path.getsize(path) == shard.bytes and sha256_of(path) == shard.sha256
