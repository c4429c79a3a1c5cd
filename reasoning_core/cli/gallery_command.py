from argparse import ArgumentParser, Namespace

from reasoning_core.cli import options
from reasoning_core.core.ids import without_variant
from reasoning_core.core.markdown import fenced, inline, shown_row, table
from reasoning_core.core.trace_styles import TRACE_STYLES
from reasoning_core.generation import generate
from reasoning_core.registry import get_task

STYLED_TASK = "rule_deduction"


def add_arguments(parser: ArgumentParser) -> None:
    options.add_tasks(parser)


def _print_styles() -> None:
    rows = {style: generate(STYLED_TASK, trace_style=style) for style in TRACE_STYLES}
    print(f"\n## Trace styles\n\nOne row of `{STYLED_TASK}`, with its trace in each [style](trace-styles.md).\n")
    print(fenced(rows["proof"]["prompt"]))
    for style, row in rows.items():
        print(f"\n`{style}`:\n\n{fenced(row['trace'])}")


def run(arguments: Namespace) -> None:
    specs = [get_task(without_variant(task)).spec for task in options.chosen_tasks(arguments.tasks)]
    print("# Gallery\n\nThe first row of each task at level 0. `reasoning-core gallery` writes this page.\n")
    levels = [
        [f"[{spec.name}](#{spec.name})", f"0 to {spec.max_level:g}", inline(spec.level_changes)] for spec in specs
    ]
    print(table(["task", "levels", "what the level changes"], levels))
    _print_styles()
    for spec in specs:
        row = generate(spec.name)
        print(f"\n## {spec.name}\n\n{inline(f'{spec.summary} {spec.grading}')}\n")
        if spec.variants:
            print(f"Variants: {', '.join(f'`{variant}`' for variant in spec.variants)}.\n")
        print(shown_row(row["prompt"], row["trace"], row["answer"]))
