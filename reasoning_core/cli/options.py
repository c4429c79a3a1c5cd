"""Options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from reasoning_core.core.parallel import usable_cores
from reasoning_core.generation import get_source
from reasoning_core.mixing.mix import Mix
from reasoning_core.mixing.named_tokenizers import load_tokenizer
from reasoning_core.registry import list_tasks


def natural(text: str) -> int:
    """A whole number from 0 up, with or without separators: `10000`, `10_000`, `10,000`."""
    digits = text.replace("_", "").replace(",", "")
    if not (digits.isascii() and digits.isdigit() and len(digits) <= 30):
        raise ArgumentTypeError(f"expected a whole number, not {text[:40]!r}")
    return int(digits)


def positive(text: str) -> int:
    if not (number := natural(text)):
        raise ArgumentTypeError("expected a number above 0")
    return number


def levels(text: str) -> tuple[float, ...]:
    try:
        return tuple(dict.fromkeys(float(level) for level in text.split(",")))
    except ValueError:
        raise ArgumentTypeError(f"expected levels such as 0,3,5, not {text[:40]!r}") from None


def trace_share(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text.lower()


def add_tasks(parser: ArgumentParser) -> None:
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="such as planning or planning.english (default: all)")


def chosen_tasks(names: Sequence[str]) -> list[str]:
    """Each is a task, or a task and its variant."""
    return list(dict.fromkeys(get_source(name.lower(), 0, 0, "train").name for name in names)) or list_tasks()


def add_workers(parser: ArgumentParser) -> None:
    parser.add_argument("--workers", type=positive, default=usable_cores(), help="processes (default: one a core)")


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=natural, default=0)


def weighted(text: str) -> tuple[str, float | None]:
    """A config's name, with its weight if it is written `planning-l3=2`."""
    name, equals, weight = text.partition("=")
    try:
        return name, float(weight) if equals else None
    except ValueError:
        raise ArgumentTypeError(f"expected a weight such as planning-l3=2, not {text[:80]!r}") from None


def chosen_weights(configs: Sequence[tuple[str, float | None]]) -> dict[str, float]:
    weights: dict[str, float] = defaultdict(float)
    for name, weight in configs:
        weights[name.strip().lower()] += 1 if weight is None else weight
    return weights


def add_row_options(parser: ArgumentParser, configs: str = "+") -> None:
    """The one way to choose rows. `configs` is how many names the command needs, in argparse's terms."""
    examples = "such as planning-l3, sft-graph_* or pretrain; planning-l3=2 gives a weight"
    parser.add_argument("configs", nargs=configs, type=weighted, metavar="CONFIG", help=examples)
    parser.add_argument("--exclude", action="append", default=[], metavar="TASKS", help="a task, pattern or family")
    parser.add_argument("--shots", type=natural, default=0, help="solved rows before each question")
    parser.add_argument("--max-tokens", type=positive, metavar="N", help="replace longer rows; needs --tokenizer")
    parser.add_argument("--tokenizer", metavar="NAME", help="a Hub id or a folder")
    add_seed(parser)
    parser.add_argument("--traces", type=trace_share, help="on, off or a share (default: on; half for pretrain)")
    parser.add_argument("--trace-format", help="plain, think or field (default: plain, or what the tokenizer keeps)")
    parser.add_argument("--trace-style", default="proof", help="proof (default), search or retry")


def add_mix(parser: ArgumentParser) -> None:
    add_row_options(parser)
    parser.add_argument("--split", default="train", help="train (default), validation or test")
    parser.add_argument("--start", type=natural, default=0, help="the position of the first row")


def chosen_tokenizer(arguments: Namespace) -> Any:
    return None if arguments.tokenizer is None else load_tokenizer(arguments.tokenizer)


def chosen_mix(arguments: Namespace) -> Mix:
    return Mix(
        chosen_weights(arguments.configs),
        exclude=arguments.exclude,
        shots=arguments.shots,
        seed=arguments.seed,
        split=arguments.split,
        traces=arguments.traces,
        trace_format=arguments.trace_format,
        trace_style=arguments.trace_style,
        tokenizer=chosen_tokenizer(arguments),
    )
