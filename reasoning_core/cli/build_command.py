import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from reasoning_core.cli import options
from reasoning_core.cli.chosen_rows import limit_notices
from reasoning_core.core.errors import InputError
from reasoning_core.mixing.configs import parse_configs
from reasoning_core.mixing.selection import select_tasks
from reasoning_core.publish.build import build
from reasoning_core.publish.manifest import Manifest
from reasoning_core.publish.recipe import UNVERSIONED, make_recipe


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--replace", action="store_true", help="build anew over a damaged or another release in DIR")
    options.add_workers(parser)


def add_arguments(parser: ArgumentParser) -> None:
    options.add_row_options(parser, configs="*")
    parser.add_argument(
        "--mix", metavar="NAME", help="write one config that mixes them all (default with weights: mix)"
    )
    parser.add_argument("--size", type=options.positive, help="train rows (default: 10,000); the others get up to 500")
    add_output(parser)
    # The loading scripts set the view of names that give none.
    parser.set_defaults(view=None)


def announce(manifest: Manifest, out: Path) -> None:
    for name, record in manifest.configs.items():
        config = manifest.origin.recipe.configs[name]
        limit_notices(config.max_tokens, f"{name}: ").add(sum(config.sizes.values()), record.displaced, last=True)
    rows, size = (sum(getattr(shard, name) for shard in manifest.shards) for name in ("rows", "bytes"))
    print(f"{out}: {rows:,} rows in {len(manifest.shards):,} shards, {size / 1e6:,.1f} MB", file=sys.stderr)


def _configs(arguments: Namespace) -> dict[str, dict[str, Any]]:
    """One config for each name, and for each task of a pattern or a family; or else one that mixes them."""
    given = arguments.configs or [(arguments.view, None)]
    if arguments.mix or any(weight is not None for _, weight in given):
        return {arguments.mix or "mix": {"weights": options.chosen_weights(given), "view": arguments.view}}
    excluded = select_tasks(arguments.exclude)
    named = [config for name, _ in given for config in parse_configs(name)]
    kept = [config for config in named if not (config.task and config.tasks[0] in excluded)]
    return {config._replace(view=config.view or arguments.view).name: {} for config in kept or named}


def run(arguments: Namespace) -> None:
    if not arguments.configs and not arguments.view:
        raise InputError("name a config to build, such as planning-l3")
    keys = ("size", "traces", "trace_format", "trace_style", "exclude", "shots", "max_tokens")
    settings = {key: getattr(arguments, key) for key in keys}
    configs = {name: settings | own for name, own in _configs(arguments).items()}
    whole = {"version": UNVERSIONED, "seed": arguments.seed, "tokenizer": arguments.tokenizer or ""}
    recipe = make_recipe(whole | {"configs": configs})
    announce(build(recipe, arguments.out, arguments.workers, replace=arguments.replace), arguments.out)
