"""From an id to its row."""

from collections import Counter
from functools import lru_cache
from numbers import Integral, Real
from typing import Any

from reasoning_core.core.draw import Draw, label_at
from reasoning_core.core.errors import InputError, unknown_name
from reasoning_core.core.ids import id_prefix, parse_id, without_variant
from reasoning_core.core.rows import make_row
from reasoning_core.core.splits import SPLITS
from reasoning_core.core.task import AnyTask, Row, Solved
from reasoning_core.core.trace_styles import checked_style
from reasoning_core.core.wordings import SayAtRandom
from reasoning_core.registry import get_task

LARGEST_NUMBER = 10**30


def whole_number(name: str, value: object, least: int = 0) -> int:
    """`value` as an int, if it is a whole number from `least` to `LARGEST_NUMBER`."""
    if isinstance(value, bool) or not isinstance(value, int | Integral):
        raise InputError(f"{name} must be a whole number, not {repr(value)[:40]}")
    if not least <= int(value) <= LARGEST_NUMBER:
        raise InputError(f"{name} must be from {least} to 10**30")
    return int(value)


class Source:
    """The endless, indexed rows of one task, or one variant of it, at one level, seed and split."""

    def __init__(self, task: AnyTask, level: float = 0, seed: int = 0, split: str = "train", variant: str = "") -> None:
        spec = task.spec
        if isinstance(level, bool) or not isinstance(level, float | Real) or not 0 <= level <= spec.max_level:
            raise InputError(f"the level of {spec.name} must be a number from 0 to {spec.max_level:g}, not {level!r}")
        if split not in SPLITS:
            raise unknown_name("split", split, SPLITS)
        if variant and not spec.variants:
            raise InputError(f"{spec.name} has no variants")
        if variant and variant not in spec.variants:
            raise unknown_name(f"{spec.name} variant", variant, spec.variants)
        self.task = task
        self.variant = variant
        self.name = f"{spec.name}.{variant}" if variant else spec.name
        self.level = abs(float(level))
        self.split = split
        self.prefix = id_prefix(self.name, spec.version, level, whole_number("seed", seed), split)

    def label(self, index: int) -> str:
        labels = self.task.spec.labels
        return label_at(labels, self.prefix, index) if labels else ""

    def solve(self, index: int, rejections: Counter[str] | None = None) -> Solved[Any, Any]:
        """The problem at `index` with its typed steps. Rejected candidates are counted by reason."""
        draw = Draw(f"{self.prefix}{index}", self.level, self.split, self.label(index), rejections, self.variant)
        return draw.retry(lambda: self.task.sample(draw))

    def row(self, index: int, trace_style: str | None = "proof") -> Row:
        """A `trace_style` of None leaves the trace out."""
        return self.row_of(index, self.solve(index), trace_style)

    def row_of(self, index: int, solved: Solved[Any, Any], trace_style: str | None = "proof") -> Row:
        row_id = f"{self.prefix}{index}"
        return make_row(self.task, solved, row_id, self.level, trace_style, SayAtRandom(row_id, self.split))


@lru_cache(maxsize=4096, typed=True)
def get_source(task: str, level: float, seed: int, split: str) -> Source:
    """`task` may name a variant too, as `planning.english` does."""
    name, _, variant = str(task).partition(".")
    return Source(get_task(name), level, seed, split, variant)


def generate(
    task: str,
    level: float = 0,
    seed: int = 0,
    split: str = "train",
    index: int = 0,
    *,
    variant: str | None = None,
    traces: bool = True,
    trace_style: str = "proof",
) -> Row:
    """One row, as a plain dict. It is a pure function of these arguments."""
    if traces not in (True, False):
        raise InputError(f"traces must be True or False, not {repr(traces)[:40]}")
    name = f"{task}.{variant}" if variant else task
    style = checked_style(trace_style)
    return get_source(name, level, seed, split).row(whole_number("index", index), style if traces else None)


def locate(row_id: str) -> tuple[Source, int]:
    """The source and index of a generated row."""
    task, version, level, seed, split, index = parse_id(row_id)
    current = get_task(without_variant(task)).spec.version
    if version != current:
        raise InputError(f"{row_id} is from version {version} of {task}, and this library generates version {current}")
    return get_source(task, level, seed, split), index


def regenerate(row_id: str, *, trace_style: str = "proof") -> Row:
    """The full row with this id."""
    source, index = locate(row_id)
    return source.row(index, checked_style(trace_style))
