import json
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import asdict

from tqdm import tqdm

from reasoning_core.core.completions import reply_text
from reasoning_core.core.errors import InputError
from reasoning_core.core.json_lines import read_records
from reasoning_core.grading import grade, row_in


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="JSON lines of a `reply` with its row or its `id`; - reads a pipe")
    parser.add_argument("--partial", action="store_true", help="`score` gives partial credit")


def run(arguments: Namespace) -> None:
    reasons, total = Counter[str](), 0.0
    for place, record in tqdm(read_records(arguments.file), unit="reply", delay=1, disable=None):
        try:
            if "reply" not in record:
                raise InputError(f"no 'reply' among the fields {', '.join(record)[:200]}")
            if isinstance(record["reply"], list | dict) and not reply_text(record["reply"]):
                raise InputError("'reply' must be text, or messages that hold the assistant's text")
            row = row_in(record)
            result = grade(record["reply"], row)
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
