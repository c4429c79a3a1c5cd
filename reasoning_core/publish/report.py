"""One self-contained page to browse a release."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from string import Template

from reasoning_core.core.ids import level_text, without_variant
from reasoning_core.core.splits import SPLITS
from reasoning_core.publish.cards import audit_text, dropped_of
from reasoning_core.publish.config_tables import options_text, shares_text
from reasoning_core.publish.figures import HEADINGS, cells, total
from reasoning_core.publish.manifest import CONFIGS_IN_CARD, AuditRecord, Manifest, read_audits, read_manifest
from reasoning_core.publish.markup import Html, folded, joined, table, tag
from reasoning_core.publish.plots import MEANS, PLAIN_ROWS, mean_plots, mix_plots
from reasoning_core.publish.samples import Sample, choose_samples, samples_html

# Every report opens with these, those of 0.1.0 too, and only a file that does may be replaced.
REPORT_MARKS = ("<!doctype html>", "<title>reasoning-core ", "nav { position: sticky")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _summary(manifest: Manifest, audits: Mapping[str, AuditRecord]) -> Html:
    recipe, agreed = manifest.origin.recipe, sum(audit.agrees for audit in audits.values())
    rows = _counted(sum(shard.rows for shard in manifest.shards), "row")
    facts = [
        f"{rows} of {_counted(len(manifest.tasks), 'task')} in {_counted(len(recipe.configs), 'config')}.",
        f"Seed {recipe.seed}, library {manifest.origin.library}, licence {recipe.license}.",
        f"Auditors agreed with {_counted(agreed, 'row')}." if audits else "No rows are audited yet.",
    ]
    return joined(tag("p", text) for text in (recipe.description, " ".join(facts)) if text)


def _plots(plots: Iterable[str]) -> Html:
    return tag("div", *map(Html, plots), class_="plots")


def _config_cells(manifest: Manifest, name: str) -> list[str]:
    recipe, record = manifest.origin.recipe, manifest.configs.get(name)
    config = recipe.configs[name]
    if record:
        mix = [shares_text(record.tasks, "tasks"), shares_text(record.levels, "levels")]
    else:
        # 0.1.0 recorded only the weights as the recipe gave them.
        mix = [", ".join(f"{part} = {weight:g}" for part, weight in config.weights.items()), "-"]
    sizes = [f"{config.sizes[split]:,}" for split in SPLITS]
    tokens = [f"{sum(record.tokens.values()):,}" if record else "-"] if recipe.tokenizer else []
    return [name, config.view or PLAIN_ROWS, *sizes, *tokens, *mix, options_text(config)]


def _config_table(manifest: Manifest, names: Sequence[str]) -> Html:
    tokens = ["tokens"] if manifest.origin.recipe.tokenizer else []
    headings = ["config", "view", *SPLITS, *tokens, "tasks" if manifest.configs else "weights", "levels", "options"]
    return table(headings, (_config_cells(manifest, name) for name in names), "configs") if names else Html()


def _configs(manifest: Manifest) -> Html:
    """Where there are many, the mixes come first and the configs of one task are folded away."""
    names = list(manifest.origin.recipe.configs)
    if len(names) <= CONFIGS_IN_CARD:
        return _config_table(manifest, names)

    def has_one_task(name: str) -> bool:
        if name in manifest.configs:
            return len(set(map(without_variant, manifest.configs[name].tasks))) == 1
        return any(task in name.split("-") for task in manifest.tasks)

    singles, mixes = list(filter(has_one_task, names)), [name for name in names if not has_one_task(name)]
    rest = folded(f"{_counted(len(singles), 'config')} of one task", _config_table(manifest, singles))
    return joined([_config_table(manifest, mixes), rest if singles else ""])


def _bars(values: Sequence[float | None], spec: str) -> list[str]:
    """A column of figures, each over a bar that the largest one fills."""
    most = max(filter(None, values), default=1)
    return [
        "-" if value is None else tag("span", format(value, spec), class_="bar", style=f"--share:{value / most:.1%}")
        for value in values
    ]


def _tasks(manifest: Manifest) -> Html:
    totals = [total(record.levels.values()) for record in manifest.tasks.values()]
    columns = {
        "task": [tag("a", task, href=f"#task-{task}") for task in manifest.tasks],
        "rows": _bars([figures.rows for figures in totals], ","),
        **{name: _bars(list(map(mean, totals)), ".1f" if name == "depth" else ",.0f") for name, mean in MEANS.items()},
    }
    return table(list(columns), zip(*columns.values(), strict=True), "tasks")


def _task(manifest: Manifest, task: str, audit: AuditRecord | None, samples: Sequence[Sample]) -> Html:
    record = manifest.tasks[task]
    facts = {
        "With level": record.level_changes,
        "Grading": record.grading,
        "Traces": record.trace_shows,
        "Audit": audit_text(record, audit),
        "Repeats replaced": f"{dropped_of(manifest, task):,}",
        "Tokens": "" if record.tokens is None else f"{record.tokens:,}",
    }
    levels = [[f"level {level}", *cells(figures)] for level, figures in record.levels.items()]
    return tag(
        "section",
        tag("h2", task),
        tag("p", record.summary),
        tag("dl", *(joined([tag("dt", name), tag("dd", fact)]) for name, fact in facts.items() if fact)),
        _plots(mean_plots([record.levels])),
        folded("The figures of each level", table(["", *HEADINGS], levels, "levels")),
        samples_html(samples) or tag("p", "None of its rows is among the first of a config."),
        id=f"task-{task}",
        class_="task",
    )


def report(folder: Path, rows_a_level: int = 3) -> str:
    manifest, audits = read_manifest(folder), read_audits(folder)
    recipe, samples = manifest.origin.recipe, choose_samples(folder, manifest, rows_a_level)
    by_task = [record.levels for record in manifest.tasks.values()]
    levels = map(level_text, sorted({float(level) for levels in by_task for level in levels}))
    return Template(files(__package__).joinpath("report.html").read_text("utf-8")).substitute(
        title=joined([f"{recipe.name} {recipe.version}"]),
        summary=_summary(manifest, audits),
        task_options=joined(tag("option", task, value=f"task-{task}") for task in manifest.tasks),
        level_options=joined(tag("option", f"level {level}", value=level) for level in levels),
        plots=_plots([*mix_plots(manifest), *mean_plots(by_task)]),
        configs=_configs(manifest),
        tasks=_tasks(manifest),
        sections="\n".join(_task(manifest, task, audits.get(task), samples[task]) for task in manifest.tasks),
    )
