import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from functools import partial
from time import perf_counter

import msgspec
from tqdm import tqdm

from reasoning_core.cli import options
from reasoning_core.cli.chosen_rows import ChosenRows, limit_notices
from reasoning_core.core.parallel import ordered_map
from reasoning_core.mixing.mix import LAST_POSITION

# Batches grow until a worker spends this long on one: the first rows come at once, and later ones cheaply.
BATCH_SECONDS = 0.05


def add_arguments(parser: ArgumentParser) -> None:
    options.add_mix(parser)
    parser.add_argument("--size", "-n", type=options.natural, help="rows to write (default: no end)")
    options.add_workers(parser)


def _encode(chosen: ChosenRows, positions: range) -> tuple[bytes, int, Counter[str], float]:
    started = perf_counter()
    rows, lost = chosen.at(positions)
    return msgspec.json.Encoder().encode_lines(rows), len(rows), lost, perf_counter() - started


def run(arguments: Namespace) -> None:
    chosen, notices, batch = ChosenRows(arguments), limit_notices(arguments.max_tokens), 4
    chosen.mix.locate(arguments.start)
    stop = LAST_POSITION if arguments.size is None else arguments.start + arguments.size

    def batches() -> Iterator[range]:
        start = arguments.start
        while start < stop:
            positions = range(start, start := min(start + batch, stop))
            yield positions

    with tqdm(total=arguments.size, unit="row", delay=1, disable=None) as progress:
        for lines, rows, lost, seconds in ordered_map(partial(_encode, chosen), batches(), arguments.workers):
            sys.stdout.buffer.write(lines)
            sys.stdout.buffer.flush()
            progress.update(rows)
            notices.add(rows, lost)
            batch = max(4, min(2 * batch, int(rows * BATCH_SECONDS / seconds)))
    notices.add(0, {}, last=True)
