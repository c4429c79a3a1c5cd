import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from reasoning_core.cli import options
from reasoning_core.core.errors import InputError
from reasoning_core.mixing.configs import parse_config
from reasoning_core.publish.build import build
from reasoning_core.publish.manifest import Manifest
from reasoning_core.publish.recipe import UNVERSIONED, make_recipe


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--replace", action="store_true", help="build anew over a damaged or another release in DIR")
    options.add_workers(parser)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("configs", nargs="*", metavar="CONFIG", help="such as planning-l3, sft-arithmetics or pretrain")
    add_output(parser)
    parser.add_argument("--size", type=options.positive, help="train rows (default: 10,000); the others get up to 500")
    options.add_seed(parser)
    options.add_trace_options(parser)
    # The loading scripts set the view of names that give none.
    parser.set_defaults(view=None)


def announce(manifest: Manifest, out: Path) -> None:
    rows, size = (sum(getattr(shard, name) for shard in manifest.shards) for name in ("rows", "bytes"))
    print(f"{out}: {rows:,} rows in {len(manifest.shards):,} shards, {size / 1e6:,.1f} MB", file=sys.stderr)


def run(arguments: Namespace) -> None:
    settings = {name: getattr(arguments, name) for name in ("size", "traces", "trace_format", "trace_style")}
    if not arguments.configs and not arguments.view:
        raise InputError("name a config to build, such as planning-l3")
    named = map(parse_config, arguments.configs or [arguments.view])
    configs = {config._replace(view=config.view or arguments.view).name: settings for config in named}
    recipe = make_recipe({"version": UNVERSIONED, "seed": arguments.seed, "configs": configs})
    announce(build(recipe, arguments.out, arguments.workers, replace=arguments.replace), arguments.out)
