"""Recipes: which configs a release holds, and how many rows of each."""

import re
from collections.abc import Mapping
from math import ceil, inf
from pathlib import Path
from typing import Any

import msgspec

from reasoning_core.core.errors import InputError, unknown_name
from reasoning_core.core.toml_files import read_toml
from reasoning_core.generation import whole_number
from reasoning_core.mixing.configs import FIRST_TASKS, MIXED_TASKS, parse_config
from reasoning_core.mixing.mix import Mix
from reasoning_core.mixing.selection import select_tasks
from reasoning_core.mixing.sizes import split_sizes
from reasoning_core.mixing.views import VIEWS

UNVERSIONED = "0.0.0"
MOST_CONFIGS = 3_000
MOST_ROWS = 10**9

_VERSION = re.compile(r"\d{1,9}(\.\d{1,9}){0,2}(-[a-z0-9]{1,20}(\.\d{1,9})?)?", re.ASCII)
_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,79}")


class ConfigRecipe(msgspec.Struct, frozen=True, omit_defaults=True):
    """One config, with every default filled in."""

    view: str | None
    weights: dict[str, float]
    sizes: dict[str, int]
    traces: float
    trace_format: str
    trace_style: str = "proof"
    tasks: tuple[str, ...] = FIRST_TASKS
    """What a name with no task stands for. Manifests that leave it out were made with the first tasks."""

    def mix(self, seed: int, split: str) -> Mix:
        return Mix(
            self.weights,
            self.view,
            seed=seed,
            split=split,
            traces=self.traces,
            trace_format=self.trace_format,
            trace_style=self.trace_style,
            tasks=self.tasks,
        )


class Recipe(msgspec.Struct, frozen=True):
    version: str
    seed: int
    configs: dict[str, ConfigRecipe]

    @property
    def tasks(self) -> list[str]:
        return sorted({task for config in self.configs.values() for task in config.mix(self.seed, "train").tasks})


def _table(value: object, what: str, keys: tuple[str, ...] = ()) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{what} must be a table")
    table = {key.lower(): item for key, item in value.items()}
    if len(table) < len(value):
        raise InputError(f"{what} has two keys that differ only in letter case")
    for key in table:
        if keys and key not in keys:
            raise unknown_name("key", key, keys)
    return table


def _config(name: str, settings: object, scale: float, tasks: tuple[str, ...]) -> tuple[str, ConfigRecipe]:
    if isinstance(settings, Mapping) and any(key.isdigit() for key in settings):
        raise InputError('put a name with a dot in quotes, as in [configs."planning-l2.5"]')
    table = _table(settings, "it", ("size", "weights", "view", "traces", "trace_format", "trace_style"))
    table = {key: value.lower() if isinstance(value, str) else value for key, value in table.items()}
    view = table.get("view")
    if view is not None and not isinstance(view, str):
        raise InputError("view must be text")
    if "weights" in table:
        if not _NAME.fullmatch(name):
            raise InputError("a name has up to 80 letters, digits, dots, dashes and underscores")
        weights = _table(table["weights"], "weights")
        view = view or next((known for known in VIEWS if name.partition("-")[0] == known), None)
    else:
        name = parse_config(name).name
        weights = {name: 1}
    mix = Mix(
        weights,
        view,
        traces=table.get("traces"),
        trace_format=table.get("trace_format", "plain"),
        trace_style=table.get("trace_style", "proof"),
        tasks=tasks,
    )
    size = _table(table["size"], "size") if isinstance(table.get("size"), Mapping) else table.get("size")
    sizes = {split: ceil(round(rows * scale, 6)) or 1 for split, rows in split_sizes(size).items()}
    shares = {part: float(weight) for part, weight in weights.items()}
    config = ConfigRecipe(mix.view, shares, sizes, mix.traces, mix.trace_format, mix.trace_style)
    return name, config if all(one.task for one in mix.configs) else msgspec.structs.replace(config, tasks=tasks)


def _tasks(names: object) -> tuple[str, ...]:
    if names is None:
        return MIXED_TASKS
    if not isinstance(names, list) or not names:
        raise InputError('tasks must be a list of names, such as tasks = ["planning", "graph_*"]')
    return select_tasks(names)


def make_recipe(settings: Mapping[str, Any], scale: float = 1) -> Recipe:
    """Check a recipe's settings. A `*` in a config's name stands for each of its tasks in turn."""
    table = _table(settings, "a recipe", ("version", "seed", "tasks", "configs"))
    version = table.get("version")
    if not isinstance(version, str) or not _VERSION.fullmatch(version):
        raise InputError('a recipe needs a version in quotes, such as version = "1.0.0"')
    if not 0 < scale < inf:
        raise InputError("the scale must be a number above 0")
    tasks = _tasks(table.get("tasks"))
    configs: dict[str, ConfigRecipe] = {}
    for pattern, values in _table(table.get("configs", {}), "configs").items():
        for given in [pattern.replace("*", task) for task in tasks] if "*" in pattern else [pattern]:
            try:
                name, config = _config(given, values, scale, tasks)
            except InputError as error:
                raise InputError(f"config {given[:80]!r}: {error}") from None
            if name in configs:
                raise InputError(f"config {name!r} is given twice")
            configs[name] = config
            if len(configs) > MOST_CONFIGS:
                raise InputError(f"a release has at most {MOST_CONFIGS:,} configs")
    if not configs:
        raise InputError("a recipe needs a config, such as [configs.planning-l3]")
    if sum(sum(config.sizes.values()) for config in configs.values()) > MOST_ROWS:
        raise InputError(f"a release has at most {MOST_ROWS:,} rows")
    return Recipe(version, whole_number("seed", table.get("seed", 0)), dict(sorted(configs.items())))


def read_recipe(path: Path, scale: float = 1) -> Recipe:
    return read_toml(path, lambda settings: make_recipe(settings, scale))
