import json
from argparse import ArgumentParser, Namespace

from reasoning_core.cli import options
from reasoning_core.cli.chosen_rows import ChosenRows, limit_notices
from reasoning_core.core.task import Row


def add_arguments(parser: ArgumentParser) -> None:
    options.add_mix(parser)
    parser.add_argument("--size", "-n", type=options.natural, default=1, help="rows to print (default: 1)")
    parser.add_argument("--json", action="store_true", help="print JSON lines")


def _plain(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(map(_plain, value))
    if isinstance(value, dict):
        return "\n".join(f"[{text}]" if key == "role" else text for key, text in value.items() if text)
    return str(value)


def readable(row: Row) -> str:
    title = f"=== {row['id']}" + (f" (depth {row['depth']})" if "depth" in row else "")
    shown = [column for column in row if column not in ("id", "task", "level", "depth", "instance") and row[column]]
    return "\n".join([title, *(f"--- {column}\n{_plain(row[column])}" for column in shown), ""])


def run(arguments: Namespace) -> None:
    chosen, notices = ChosenRows(arguments), limit_notices(arguments.max_tokens)
    positions = range(arguments.start, arguments.start + arguments.size)
    for position in positions:
        (row,), lost = chosen.at(range(position, position + 1))
        notices.add(1, lost, last=position == positions[-1])
        print(json.dumps(row) if arguments.json else readable(row))
