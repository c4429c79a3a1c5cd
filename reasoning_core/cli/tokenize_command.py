from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import closing
from functools import partial
from math import inf
from pathlib import Path

from tqdm import tqdm

from reasoning_core.cli import options
from reasoning_core.cli.chosen_rows import ChosenRows, limit_notices
from reasoning_core.core.errors import InputError
from reasoning_core.core.files import json_text
from reasoning_core.core.parallel import ordered_map
from reasoning_core.hf.encoding import Encoder, encoder_for
from reasoning_core.mixing.mix import LAST_POSITION

ROWS_A_JOB = 128


def add_arguments(parser: ArgumentParser) -> None:
    options.add_mix(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for tokens.bin and tokens.idx")
    amount = parser.add_mutually_exclusive_group(required=True)
    amount.add_argument("--size", "-n", type=options.positive, help="rows to write")
    amount.add_argument("--tokens", type=options.positive, metavar="N", help="stop at the row that reaches N tokens")
    options.add_workers(parser)


def _documents(chosen: ChosenRows, encode: Encoder, positions: range) -> tuple[list[list[int]], Counter[str]]:
    rows, lost = chosen.at(positions)
    return [problem.ids for problem in encode(rows)], lost


def run(arguments: Namespace) -> None:
    if arguments.tokenizer is None:
        raise InputError("give --tokenizer, with a Hub id or a folder")
    # Imported here, so that --help needs no extra.
    from reasoning_core.integrations.megatron import PREFIX, megatron_writer

    chosen, tokenizer, start = ChosenRows(arguments), options.chosen_tokenizer(arguments), arguments.start
    work = partial(_documents, chosen, encoder_for(chosen.mix, tokenizer))
    stop = start + arguments.size if arguments.size else LAST_POSITION
    chosen.mix.locate(max(start, stop - 1))
    jobs = (range(first, min(first + ROWS_A_JOB, stop)) for first in range(start, stop, ROWS_A_JOB))
    notices, wanted, rows, tokens = limit_notices(arguments.max_tokens), arguments.tokens or inf, 0, 0
    total, unit = (arguments.size, "row") if arguments.size else (arguments.tokens, "token")
    with (
        megatron_writer(arguments.out, max(tokenizer.get_vocab().values())) as write,
        closing(ordered_map(work, jobs, arguments.workers)) as batches,  # type: ignore[type-var]
        tqdm(total=total, unit=unit, unit_scale=True, delay=1, disable=None) as progress,
    ):
        for documents, lost in batches:
            notices.add(len(documents), lost)
            for ids in documents:
                if tokens < wanted:
                    write(ids)
                    rows, tokens = rows + 1, tokens + len(ids)
            if tokens >= wanted:
                break
            progress.update((rows if arguments.size else tokens) - progress.n)
    notices.add(0, {}, last=True)
    summary = {"prefix": str(arguments.out / PREFIX), "rows": rows, "tokens": tokens, "next_start": start + rows}
    print(json_text(summary), end="")
