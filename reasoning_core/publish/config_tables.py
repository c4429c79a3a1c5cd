"""The main card's tables of configs: their sizes, and their weights, options and tokens."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from reasoning_core.core.markdown import inline, literal, table
from reasoning_core.core.splits import SPLITS
from reasoning_core.publish.manifest import CONFIG_LIST, ConfigRecord, Manifest
from reasoning_core.publish.recipe import ConfigRecipe

MOST_NAMED = 8


class _Row(NamedTuple):
    title: str
    names: list[str]
    """Its configs, which differ in nothing but their task."""


def _which(tasks: Collection[str], everyone: Collection[str]) -> str:
    others = [task for task in everyone if task not in tasks]
    if len(others) >= len(tasks):
        return ", ".join(tasks)
    return "each task" + (f" but {', '.join(others)}" if others else "")


def _rows(manifest: Manifest) -> list[_Row]:
    """A row for each config. Where they are many, those that differ only in their task share one."""
    groups: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for name, config in manifest.origin.recipe.configs.items():
        tasks = manifest.configs[name].tasks if manifest.has_config_list else {}
        task = min(tasks) if len(tasks) == 1 and name in config.weights else ""
        pattern = "-".join("TASK" if task and part == task else part for part in name.split("-"))
        groups[pattern, repr((config.view, config.sizes, options_text(config)))][name] = task
    return [
        _Row(inline(f"`{pattern}`, for {_which(group.values(), manifest.tasks)}"), list(group))
        if len(group) > 1
        else _Row(inline(f"`{min(group)}`"), list(group))
        for (pattern, _), group in sorted(groups.items())
    ]


def sizes_table(manifest: Manifest) -> str:
    rows = []
    for title, names in _rows(manifest):
        config = manifest.origin.recipe.configs[names[0]]
        dropped = sum(count for name in names for count in manifest.dropped[name].values())
        sizes = [f"{config.sizes[split]:,}" for split in SPLITS]
        rows.append([title, config.view or "plain rows", *sizes, f"{dropped:,}"])
    text = table(["config", "view", *SPLITS, "repeats replaced"], rows)
    if not manifest.has_config_list:
        return text
    return (
        f"{text}\n\n`TASK` stands for a task's name. The sizes are those of each such config; repeats and tokens are "
        f"summed.\n`datasets` finds all {len(manifest.configs):,} configs in the hidden file `{CONFIG_LIST}`, "
        "so copy that along with the rest."
    )


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def shares_text(shares: Mapping[str, float], kind: str) -> str:
    """Such as `planning (50%); logic_nli, parsing (25% each)`. The largest group is counted, if it is long."""
    groups: dict[str, list[str]] = defaultdict(list)
    for name in sorted(shares, key=lambda name: -shares[name]):
        groups[_percent(shares[name])].append(name)
    largest = max(groups.values(), key=len, default=[])
    counted = f"{len(largest)} {'other ' if len(groups) > 1 else ''}{kind}"
    texts = [
        (counted if names is largest and len(names) > MOST_NAMED else ", ".join(names))
        + ("" if len(shares) == 1 else f" ({share}{' each' if len(names) > 1 else ''})")
        for share, names in groups.items()
    ]
    return "; ".join(texts)


def options_text(config: ConfigRecipe) -> str:
    options = [f"traces {_percent(config.traces)}"]
    if config.traces:
        options += [f"trace_style {config.trace_style}"]
    if config.shots or (config.traces and config.view in ("pretrain", "sft")):
        options += [f"trace_format {config.trace_format}"]
    given = {"shots": config.shots, "max_tokens": config.max_tokens, "exclude": ", ".join(config.exclude)}
    return "; ".join(options + [f"{name} {value}" for name, value in given.items() if value])


def _token_cells(records: list[ConfigRecord], rows: int) -> list[str]:
    tokens = [sum(record.tokens.get(split, 0) for record in records) for split in SPLITS]
    displaced = sum(count for record in records for count in record.displaced.values())
    longest = max(record.longest for record in records)
    return [*(f"{count:,}" for count in (*tokens, longest)), _percent(displaced / max(1, rows))]


def options_tables(manifest: Manifest) -> str:
    """Empty for a release of 0.1.0, whose cards must come out as they did, or its lines would pass for a user's."""
    if not manifest.configs:
        return ""
    recipe, options, tokens = manifest.origin.recipe, [], []
    for title, names in _rows(manifest):
        config, records = recipe.configs[names[0]], [manifest.configs[name] for name in names]
        tasks = "`TASK`" if len(names) > 1 else shares_text(records[0].tasks, "tasks")
        options.append([title, *map(inline, [tasks, shares_text(records[0].levels, "levels"), options_text(config)])])
        tokens.append([title, *_token_cells(records, len(names) * sum(config.sizes.values()))])
    chosen = table(["config", "tasks", "levels", "options"], options)
    text = f"They were built with these weights and options:\n\n{chosen}\n\n"
    if not recipe.tokenizer:
        return text
    return (
        f"{text}They have these tokens, by {literal(recipe.tokenizer)}. A row over `max_tokens` gave way to a "
        "shorter one, and was displaced if that is of another task or level.\n\n"
        f"{table(['config', *SPLITS, 'longest row', 'rows displaced'], tokens)}\n\n"
    )
