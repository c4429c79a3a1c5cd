"""Dataset cards, written from a manifest and its audits alone."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import Any

import yaml

from reasoning_core.core.markdown import fenced, inline, literal, shown_row, table
from reasoning_core.publish.config_tables import options_tables, sizes_table
from reasoning_core.publish.figures import HEADINGS, cells, total
from reasoning_core.publish.manifest import (
    CONFIG_LIST,
    CONFIGS_IN_CARD,
    MAIN_CARD,
    AuditRecord,
    Manifest,
    Shard,
    TaskRecord,
)
from reasoning_core.publish.plots import plot_levels
from reasoning_core.publish.recipe import Recipe

LONGEST_MAIN_EXAMPLE = 8_000
_SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M", "100M<n<1B", "1B<n<10B")


def config_entries(manifest: Manifest) -> list[dict[str, Any]]:
    """The `configs` that `datasets` reads. The smallest is first, since every load resolves the first one's files."""
    by_config: dict[str, list[Shard]] = defaultdict(list)
    for shard in manifest.shards:
        by_config[shard.config].append(shard)
    return [
        {
            "config_name": name,
            # `datasets` keys its cache of a folder on this metadata, not on the files.
            "description": "sha256:" + sha256("".join(shard.sha256 for shard in shards).encode()).hexdigest(),
            "data_files": [
                {"split": split, "path": [shard.path for shard in shards if shard.split == split]}
                for split in dict.fromkeys(shard.split for shard in shards)
            ],
        }
        for name, shards in sorted(by_config.items(), key=lambda item: sum(shard.rows for shard in item[1]))
    ]


def header_entries(manifest: Manifest) -> list[dict[str, Any]]:
    """The `configs` of the main card. Of many, it has the largest and the one that it shows how to load."""
    entries, loaded = config_entries(manifest), first_config(manifest.shards)
    left_out = max(0, len(entries) - CONFIGS_IN_CARD + 1) if manifest.has_config_list else 0
    return [entry for place, entry in enumerate(entries) if place >= left_out or entry["config_name"] == loaded]


def config_list(manifest: Manifest) -> str:
    """All configs as YAML, one a line."""
    return "configs:\n" + "".join(f"- {json.dumps(entry)}\n" for entry in config_entries(manifest))


def first_config(shards: Sequence[Shard]) -> str:
    """The config that the main card shows how to load."""
    rows = Counter[str]()
    for shard in shards:
        rows[shard.config] += shard.rows
    return "planning-l3" if "planning-l3" in rows else min(rows, key=rows.__getitem__)


def audit_text(record: TaskRecord, audit: AuditRecord | None) -> str:
    if audit is None:
        return f"{record.audited_by}: no rows audited yet"
    return f"{record.audited_by} agreed with {audit.agrees:,} rows" + (
        f", and left {audit.undecided:,} undecided" if audit.undecided else ""
    )


def dropped_of(manifest: Manifest, task: str) -> int:
    return sum(counts.get(task, 0) for counts in manifest.dropped.values())


def _page(template: str, recipe: Recipe, rows: int, metadata: Mapping[str, Any], **values: object) -> str:
    header = {
        "pretty_name": recipe.name,
        "license": recipe.license,
        "language": ["en"],
        "task_categories": ["text-generation", "question-answering"],
        "tags": ["reasoning", "synthetic", "procedural"],
        "size_categories": [_SIZES[max(0, len(str(rows)) - 3)]],
        **metadata,
    }
    body, ending = (files(__package__).joinpath(name).read_text("utf-8") for name in (template, "card_ending.md"))
    citation = f"\n\nTo cite this release:\n\n{fenced(recipe.citation)}" if recipe.citation else ""
    text = Template(body).substitute(values, rows=f"{rows:,}", common=ending.strip() + citation)
    return f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n\n{text}"


def _column(name: str, value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)
    return f"{inline(f'`{name}`')}:\n\n{fenced(text)}"


def _example_shard(manifest: Manifest, record: TaskRecord) -> Shard | None:
    return next((shard for shard in manifest.shards if shard.path == record.example_shard), None)


def _example(manifest: Manifest, record: TaskRecord) -> str:
    row, shard = record.example, _example_shard(manifest, record)
    if shard is None:
        return f"Row `{row['id']}`.\n\n{shown_row(row['prompt'], row['trace'], row['answer'])}"
    short = [name for name in ("id", "task", "level", "depth") if name in row]
    return "\n\n".join(
        [
            inline(f"A row of `{shard.config}`, from its {shard.split} split, with every column."),
            table([f"`{name}`" for name in short], [[inline(f"`{row[name]}`") for name in short]]),
            *(_column(name, value) for name, value in row.items() if name not in short),
        ]
    )


def _main_example(manifest: Manifest, config: str) -> str:
    def rank(task: str) -> tuple[bool, bool]:
        shard = _example_shard(manifest, manifest.tasks[task])
        return shard is None or shard.config != config, task != "planning"

    task = min(manifest.tasks, key=rank)
    example = _example(manifest, manifest.tasks[task])
    if manifest.configs and len(example) > LONGEST_MAIN_EXAMPLE:
        return f"The rows are long. The card of [{task}](cards/{task}.md) shows one."
    return example


def _tokens_item(recipe: Recipe, record: TaskRecord) -> str:
    if record.tokens is None:
        return ""
    mean = record.tokens / total(record.levels.values()).rows
    return f"\n- **Tokens:** {record.tokens:,}, or {mean:,.0f} a row, by {literal(recipe.tokenizer or '')}"


def _task_card(manifest: Manifest, task: str, audit: AuditRecord | None) -> str:
    record, recipe = manifest.tasks[task], manifest.origin.recipe
    return _page(
        "task_card.md",
        recipe,
        total(record.levels.values()).rows,
        {"pretty_name": f"{recipe.name}: {task}"},
        tokens=_tokens_item(recipe, record),
        task=task,
        task_version=manifest.origin.task_versions[task],
        version=inline(recipe.version),
        max_level=f"{record.max_level:g}",
        audit=inline(audit_text(record, audit)) + ".",
        dropped=f"{dropped_of(manifest, task):,}",
        figures=table(
            ["level", *HEADINGS], [list(map(inline, [level, *cells(f)])) for level, f in record.levels.items()]
        ),
        example=_example(manifest, record),
        **{name: inline(getattr(record, name)) for name in ("summary", "level_changes", "grading", "trace_shows")},
    )


def _main_card(manifest: Manifest, audits: Mapping[str, AuditRecord]) -> str:
    recipe, loaded = manifest.origin.recipe, first_config(manifest.shards)
    tasks = [
        [
            f"[{task}](cards/{task}.md)",
            *map(inline, [*cells(total(record.levels.values())), audit_text(record, audits.get(task))]),
        ]
        for task, record in manifest.tasks.items()
    ]
    return _page(
        "main_card.md",
        recipe,
        sum(shard.rows for shard in manifest.shards),
        {"configs": header_entries(manifest)},
        name=literal(recipe.name),
        description=f"{literal(recipe.description)}\n\n" if recipe.description else "",
        version=inline(recipe.version),
        library=inline(manifest.origin.library),
        seed=recipe.seed,
        path=recipe.name if re.fullmatch(r"[\w./-]+", recipe.name) else "FOLDER",
        config=loaded,
        tasks=table(["task", *HEADINGS, "audit"], tasks),
        configs=sizes_table(manifest),
        options=options_tables(manifest),
        example=_main_example(manifest, loaded),
    )


def cards(manifest: Manifest, audits: Mapping[str, AuditRecord]) -> dict[str, str]:
    """The text of each card and plot, by its path in the release."""
    pages = {MAIN_CARD: _main_card(manifest, audits)}
    if manifest.has_config_list:
        pages[CONFIG_LIST] = config_list(manifest)
    for task, record in manifest.tasks.items():
        pages[f"cards/{task}.md"] = _task_card(manifest, task, audits.get(task))
        pages[f"cards/{task}.svg"] = plot_levels(record.levels)
    return pages
