import json
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import asdict

from tqdm import tqdm

from reasoning_core.core.errors import InputError
from reasoning_core.grading import grade, row_in
from reasoning_core.models.columns import REPLY_COLUMNS, fields_of, id_in
from reasoning_core.models.records import records_in
from reasoning_core.models.reply_records import reply_column, reply_in

# In our own rows, these hold the solver's reply.
_SOLVERS_COLUMNS = ("messages", "trace")
_REPLY_COLUMNS = tuple(name for name in REPLY_COLUMNS if name not in _SOLVERS_COLUMNS)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="JSON lines or CSV of a `reply` with its row or its `id`; - reads a pipe"
    )
    parser.add_argument("--partial", action="store_true", help="`score` gives partial credit")


def run(arguments: Namespace) -> None:
    reasons, total = Counter[str](), 0.0
    for place, record in tqdm(records_in(arguments.file), unit="reply", delay=1, disable=None):
        try:
            fields = fields_of(record)
            reply = reply_in(fields, reply_column(fields, _REPLY_COLUMNS))
            row = row_in(fields | {"id": id_in(fields)})
            result = grade(reply.whole, row)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        score = result.partial if arguments.partial else float(result.correct)
        print(json.dumps({"id": row.get("id"), "score": score, **asdict(result)}))
        reasons[result.reason] += 1
        total += score
    if not reasons:
        raise InputError(f"{arguments.file} holds no replies")
    counts = ", ".join(f"{count} {reason}" for reason, count in reasons.most_common())
    print(f"mean score {total / reasons.total():.4f} over {reasons.total()} replies: {counts}", file=sys.stderr)
