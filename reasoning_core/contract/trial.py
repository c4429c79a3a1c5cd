"""The rows that one run of the contract suite looks at."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import Any, NamedTuple

from reasoning_core.core.errors import needs_extra
from reasoning_core.core.probes import Probes
from reasoning_core.core.task import AnyTask, Row, Solved
from reasoning_core.generation import Source
from reasoning_core.registry import load


@dataclass(frozen=True, kw_only=True)
class Size:
    """How many rows each check takes at a level."""

    levels: tuple[float, ...]
    shortcut_levels: tuple[float, ...]
    held_out: int
    weak_solver_levels: tuple[float, ...]
    weak_solver_rows: int
    depths: int
    structures: int
    collisions: int
    traces: int
    audits: int
    replies: int
    own_answers: int
    """Over all levels together."""
    exhaustive: bool
    """Whether every whole level is visited, grading is timed, and no allowance is made for a small sample."""

    def allowance(self, share: float, rows: int, enough: int = 0) -> float:
        """How far a measured share may pass its limit by chance. At full size, `enough` rows get no allowance."""
        return 0.0 if self.exhaustive and rows >= enough else 3 * sqrt(share * (1 - share) / rows)


FULL = Size(
    levels=(0, 3, 5),
    shortcut_levels=(0, 3, 5),
    held_out=2_000,
    weak_solver_levels=(0, 3, 5),
    weak_solver_rows=2_000,
    depths=300,
    structures=2_000,
    collisions=30_000,
    traces=300,
    audits=30,
    replies=12,
    own_answers=5_000,
    exhaustive=True,
)
QUICK = Size(
    levels=(0, 3, 5),
    shortcut_levels=(0,),
    held_out=200,
    weak_solver_levels=(5,),
    weak_solver_rows=24,
    depths=24,
    structures=400,
    collisions=400,
    traces=12,
    audits=2,
    replies=2,
    own_answers=12,
    exhaustive=False,
)


class Finding(NamedTuple):
    passed: bool
    text: str
    advisory: bool = False
    """Whether a failure is only a warning, for a task of another package."""


class Case(NamedTuple):
    solved: Solved[Any, Any]
    row: Row


class Trial:
    """One task, or one variant of it, under test. Rows are generated once and shared between the checks."""

    def __init__(self, task: AnyTask, size: Size, seed: int = 0, variant: str = "") -> None:
        self.task = task
        self.size = size
        self.seed = seed
        self.variant = variant
        self.variants = () if variant else task.spec.variants
        """The variants that are tested beside the rows of `variant`."""
        self.rejections: dict[tuple[float, str], Counter[str]] = defaultdict(Counter)
        self.generated: dict[tuple[float, str], list[Case]] = defaultdict(list)
        """The cases so far, by level and variant."""

    @cached_property
    def probes(self) -> Probes[Any]:
        with needs_extra("audit"):
            probes: Probes[Any] = load(self.task.spec.probes) if self.task.spec.probes else Probes()
        return probes

    def source(self, level: float, split: str = "train", variant: str = "") -> Source:
        return Source(self.task, level, self.seed, split, variant or self.variant)

    def cases(self, level: float, count: int, variant: str = "") -> list[Case]:
        source, cases = self.source(level, variant=variant), self.generated[level, variant]
        for index in range(len(cases), count):
            solved = source.solve(index, self.rejections[level, variant])
            cases.append(Case(solved, source.row_of(index, solved)))
        return cases[:count]

    def rows(self, level: float, count: int) -> list[Row]:
        return [case.row for case in self.cases(level, count)]

    def of_each_variant(self, count: int) -> list[Case]:
        """Cases that were asked for by variant, at the lowest level: some are rare there, or absent, by default."""
        return [case for variant in self.variants for case in self.cases(min(self.size.levels), count, variant)]


def none_of(faults: list[str], claim: str, advisory: bool = False) -> Finding:
    """A finding that holds if there are no faults, and otherwise shows the first."""
    text = f"{claim}: {len(faults)} faults, such as {faults[0][:600]}" if faults else claim
    return Finding(not faults, text, advisory)
