"""One self-contained page to browse a release."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from reasoning_core.core.errors import InputError
from reasoning_core.core.ids import level_text
from reasoning_core.core.task import Row
from reasoning_core.grading import check_trace
from reasoning_core.mixing.views import prompt_in
from reasoning_core.publish.cards import audit_text, dropped_of
from reasoning_core.publish.figures import HEADINGS, cells, total
from reasoning_core.publish.manifest import Manifest, is_intact, read_audits, read_manifest
from reasoning_core.publish.plots import plot_levels
from reasoning_core.publish.stored_rows import batches, current_tasks, remade
from reasoning_core.registry import list_tasks

REPORT_MARKS = ("<!doctype html>", "<title>reasoning-core ", "nav { position: sticky")


def _first_rows(folder: Path, manifest: Manifest, count: int) -> dict[str, list[Row]]:
    """Up to `count` rows of each task and level. A view keeps no full rows, so its own are regenerated."""
    found: dict[tuple[str, float], dict[str, Row]] = defaultdict(dict)
    configs, current = manifest.origin.recipe.configs, current_tasks(manifest)
    for shard in sorted(manifest.shards, key=lambda shard: configs[shard.config].view is not None):
        if "-00000-" not in shard.path:
            continue
        if not is_intact(folder, shard):
            raise InputError(f"{folder / shard.path} is missing or damaged")
        for _, table in zip(range(10), batches(folder, shard), strict=False):
            for row in table.to_pylist():
                kept = found[row["task"], row["level"]]
                if len(kept) < count:
                    whole = "trace" in row or row["task"] not in current
                    kept[row["id"]] = row if whole else remade(configs[shard.config], row["id"])[0]
    by_task: dict[str, list[Row]] = defaultdict(list)
    for (task, _), rows in sorted(found.items()):
        by_task[task] += rows.values()
    return by_task


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{escape(heading)}" for heading in headings)
    body = "".join("<tr>" + "".join(f"<td>{escape(cell)}" for cell in row) for row in rows)
    return f'<div class="scroll"><table><tr>{head}{body}</table></div>'


def _article(row: Row) -> str:
    parts = [f"<h3>{escape(row['id'])}</h3><pre>{escape(row.get('text') or prompt_in(row))}</pre>"]
    if row.get("trace") and row["task"] in list_tasks():
        steps = "".join(
            f'<tr><td class="step">{escape(step.text)}<td class="{step.verdict}">{step.verdict}: {escape(step.reason)}'
            for step in check_trace(row, row["trace"]).steps
        )
        parts.append(f"<table><tr><th>step<th>verdict{steps}</table>")
    if "answer" in row:
        parts.append(f"<h4>Answer</h4><pre>{escape(row['answer'])}</pre>")
    return f'<article data-level="{level_text(row["level"])}">{"".join(parts)}</article>'


def report(folder: Path, rows_a_level: int = 3) -> str:
    manifest, audits = read_manifest(folder), read_audits(folder)
    rows, overview, sections = _first_rows(folder, manifest, rows_a_level), [], []
    for task, record in manifest.tasks.items():
        audited, dropped = audit_text(record, audits.get(task)), f"{dropped_of(manifest, task):,}"
        overview.append([task, *cells(total(record.levels.values())), dropped, audited])
        facts = [record.summary, record.grading, f"Audit: {audited}.", f"Repeated prompts replaced: {dropped}."]
        figures = _table(["level", *HEADINGS], [[level, *cells(part)] for level, part in record.levels.items()])
        sections.append(
            f'<section data-task="{task}"><h2>{task}</h2><p>{escape(" ".join(facts))}</p>'
            f"{figures}{plot_levels(record.levels)}{''.join(map(_article, rows[task]))}</section>"
        )
    levels = sorted({float(level) for record in manifest.tasks.values() for level in record.levels})
    recipe = manifest.origin.recipe
    return Template(files(__package__).joinpath("report.html").read_text("utf-8")).substitute(
        title=escape(f"reasoning-core {recipe.version}"),
        summary=f"{sum(shard.rows for shard in manifest.shards):,} rows in {len(recipe.configs)} configs.",
        tasks="".join(f"<option>{task}</option>" for task in manifest.tasks),
        levels="".join(f"<option>{level_text(level)}</option>" for level in levels),
        overview=_table(["task", *HEADINGS, "repeats replaced", "audit"], overview),
        sections="\n".join(sections),
    )
