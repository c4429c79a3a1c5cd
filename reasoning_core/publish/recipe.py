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
from reasoning_core.mixing.configs import FIRST_TASKS, MIXED_TASKS, parse_config, parse_configs
from reasoning_core.mixing.limits import token_limit
from reasoning_core.mixing.mix import Mix
from reasoning_core.mixing.named_tokenizers import load_tokenizer
from reasoning_core.mixing.selection import select_tasks
from reasoning_core.mixing.sizes import split_sizes
from reasoning_core.mixing.views import VIEWS

UNVERSIONED = "0.0.0"
MOST_CONFIGS = 3_000
MOST_ROWS = 10**9
NAME = "reasoning-core"
LICENSE = "mit"
LONGEST_LINE = 200
LONGEST_TEXT = 3_000

_VERSION = re.compile(r"\d{1,9}(\.\d{1,9}){0,2}(-[a-z0-9]{1,20}(\.\d{1,9})?)?", re.ASCII)
_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,79}")
_LICENSE = re.compile(r"[a-z0-9][a-z0-9.+-]{0,59}")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]")
_CONFIG_KEYS = ("size", "weights", "view", "traces", "trace_format", "trace_style", "exclude", "shots", "max_tokens")
_RECIPE_KEYS = ("version", "seed", "tasks", "configs", "tokenizer", "exclude", "shots", "max_tokens")
_TEXT_KEYS = ("name", "license", "licence", "description", "citation")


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
    exclude: tuple[str, ...] = ()
    """The tasks that it would have, and leaves out."""
    shots: int = 0
    max_tokens: int | None = None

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
            exclude=self.exclude,
            shots=self.shots,
        )


class Recipe(msgspec.Struct, frozen=True, omit_defaults=True):
    version: str
    seed: int
    configs: dict[str, ConfigRecipe]
    tokenizer: str | None = None
    name: str = NAME
    license: str = LICENSE
    description: str = ""
    citation: str = ""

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


def _settings(values: object, recipe: Mapping[str, Any]) -> dict[str, Any]:
    """A config's settings, with those that the recipe makes for all. Exclusions add up."""
    if isinstance(values, Mapping) and any(key.isdigit() for key in values):
        raise InputError('put a name with a dot in quotes, as in [configs."planning-l2.5"]')
    if "tokenizer" in _table(values, "it"):
        raise InputError("a release has one tokenizer: name it at the top of the recipe, before any [configs]")
    table = {key: recipe[key] for key in ("shots", "max_tokens") if key in recipe} | _table(values, "it", _CONFIG_KEYS)
    table = {key: value.lower() if isinstance(value, str) else value for key, value in table.items()}
    return table | {"exclude": select_tasks(recipe.get("exclude", ())) + select_tasks(table.get("exclude", ()))}


def _names(pattern: str, table: Mapping[str, Any], tasks: tuple[str, ...]) -> list[str]:
    """The configs that a name stands for: one for each task of a pattern or a family."""
    if "weights" in table:
        return [pattern]
    each = "*" in pattern.split("-")
    configs = [parse_config(pattern.replace("*", task)) for task in tasks] if each else parse_configs(pattern)
    kept = [config.name for config in configs if not (config.task and config.tasks[0] in table["exclude"])]
    if not kept:
        raise InputError("all its tasks are excluded")
    return kept


def _config(name: str, table: Mapping[str, Any], scale: float, tasks: tuple[str, ...], tokenizer: Any) -> ConfigRecipe:
    view = table.get("view")
    if view is not None and not isinstance(view, str):
        raise InputError("view must be text")
    weights = _table(table.get("weights", {name: 1}), "weights")
    if "weights" in table:
        if not _NAME.fullmatch(name):
            raise InputError("a name has up to 80 letters, digits, dots, dashes and underscores")
        view = view or next((known for known in VIEWS if name.partition("-")[0] == known), None)
    options = {key: table[key] for key in ("traces", "trace_format", "trace_style", "exclude", "shots") if key in table}
    mix = Mix(weights, view, tasks=tasks, tokenizer=tokenizer, **options)
    whole = Mix(weights, view, tasks=tasks) if table["exclude"] else mix
    size = _table(table["size"], "size") if isinstance(table.get("size"), Mapping) else table.get("size")
    return ConfigRecipe(
        mix.view,
        {part: float(weight) for part, weight in weights.items()},
        {split: ceil(round(rows * scale, 6)) or 1 for split, rows in split_sizes(size).items()},
        mix.traces,
        mix.trace_format,
        mix.trace_style,
        FIRST_TASKS if all(one.task for one in mix.configs) else tasks,
        tuple(task for task in whole.tasks if task not in mix.tasks),
        mix.shots,
        None if table.get("max_tokens") is None else token_limit(table["max_tokens"], tokenizer),
    )


def _text(table: Mapping[str, Any], key: str, default: str = "", lines: bool = False) -> str:
    text, most = table.get(key, default), LONGEST_TEXT if lines else LONGEST_LINE
    if not isinstance(text, str) or len(text) > most:
        raise InputError(f"{key} must be a text in quotes, of at most {most:,} characters")
    text = text.replace("\r\n", "\n").strip()
    if _CONTROL.search(text) or ("\n" in text and not lines):
        raise InputError(f"{key} must have no control characters" + ("" if lines else ", and be one line"))
    return text or default


def _card_texts(table: Mapping[str, Any]) -> dict[str, str]:
    if "license" in table and "licence" in table:
        raise InputError("give license or licence, not both")
    license_ = _text(table, "licence" if "licence" in table else "license", LICENSE).lower()
    if not _LICENSE.fullmatch(license_):
        raise InputError('license must be an identifier as the Hub has them, such as "cc-by-4.0", or "other"')
    texts = {key: _text(table, key, lines=True) for key in ("description", "citation")}
    return {"name": _text(table, "name", NAME), "license": license_, **texts}


def _tasks(names: object) -> tuple[str, ...]:
    if names is None:
        return MIXED_TASKS
    if not isinstance(names, list) or not names:
        raise InputError('tasks must be a list of names, such as tasks = ["planning", "graph_*"]')
    return select_tasks(names)


def make_recipe(settings: Mapping[str, Any], scale: float = 1) -> Recipe:
    """Check a recipe's settings. A pattern or a family in a config's name stands for each of its tasks in turn."""
    table = _table(settings, "a recipe", (*_RECIPE_KEYS, *_TEXT_KEYS))
    version = table.get("version")
    if not isinstance(version, str) or not _VERSION.fullmatch(version):
        raise InputError('a recipe needs a version in quotes, such as version = "1.0.0"')
    if not 0 < scale < inf:
        raise InputError("the scale must be a number above 0")
    tasks, texts = _tasks(table.get("tasks")), _card_texts(table)
    tokenizer_name = _text(table, "tokenizer") or None
    tokenizer = load_tokenizer(tokenizer_name) if tokenizer_name else None
    configs: dict[str, ConfigRecipe] = {}
    for pattern, values in _table(table.get("configs", {}), "configs").items():
        try:
            own = _settings(values, table)
            named = {name: _config(name, own, scale, tasks, tokenizer) for name in _names(pattern, own, tasks)}
        except InputError as error:
            raise InputError(f"config {pattern[:80]!r}: {error}") from None
        if twice := named.keys() & configs:
            raise InputError(f"config {min(twice)!r} is given twice")
        configs |= named
        if len(configs) > MOST_CONFIGS:
            raise InputError(f"a release has at most {MOST_CONFIGS:,} configs")
    if not configs:
        raise InputError("a recipe needs a config, such as [configs.planning-l3]")
    if sum(sum(config.sizes.values()) for config in configs.values()) > MOST_ROWS:
        raise InputError(f"a release has at most {MOST_ROWS:,} rows")
    seed = whole_number("seed", table.get("seed", 0))
    return Recipe(version, seed, dict(sorted(configs.items())), tokenizer_name, **texts)


def read_recipe(path: Path, scale: float = 1) -> Recipe:
    return read_toml(path, lambda settings: make_recipe(settings, scale))
