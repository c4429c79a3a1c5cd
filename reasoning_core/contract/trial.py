"""The rows that one run of the contract suite looks at."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from math import sqrt
from typing import Any, NamedTuple

from reasoning_core.core.task import AnyTask, Row, Solved
from reasoning_core.generation import Source


@dataclass(frozen=True, kw_only=True)
class Size:
    """How many rows each check takes at a level."""

    levels: tuple[float, ...]
    shortcut_levels: tuple[float, ...]
    held_out: int
    depths: int
    collisions: int
    traces: int
    audits: int
    replies: int
    own_answers: int
    """Over all levels together."""
    exhaustive: bool
    """Whether every whole level is visited, grading is timed, and no allowance is made for a small sample."""

    def allowance(self, share: float, rows: int) -> float:
        """How far a measured share may pass its limit by chance."""
        return 0.0 if self.exhaustive else 3 * sqrt(share * (1 - share) / rows)


FULL = Size(
    levels=(0, 3, 5),
    shortcut_levels=(0, 3, 5),
    held_out=2_000,
    depths=300,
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
    depths=24,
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


class Case(NamedTuple):
    solved: Solved[Any, Any]
    row: Row


class Trial:
    """One task under test. Rows are generated once and shared between the checks."""

    def __init__(self, task: AnyTask, size: Size, seed: int = 0) -> None:
        self.task = task
        self.size = size
        self.seed = seed
        self.rejections: dict[float, Counter[str]] = defaultdict(Counter)
        self._cases: dict[float, list[Case]] = defaultdict(list)

    def source(self, level: float, split: str = "train") -> Source:
        return Source(self.task, level, self.seed, split)

    def cases(self, level: float, count: int) -> list[Case]:
        source, cases = self.source(level), self._cases[level]
        for index in range(len(cases), count):
            solved = source.solve(index, self.rejections[level])
            cases.append(Case(solved, source.row_of(index, solved)))
        return cases[:count]

    def rows(self, level: float, count: int) -> list[Row]:
        return [case.row for case in self.cases(level, count)]

    def generated(self, level: float) -> int:
        return len(self._cases[level])


def none_of(faults: list[str], claim: str) -> Finding:
    """A finding that holds if there are no faults, and otherwise shows the first."""
    return Finding(not faults, f"{claim}: {len(faults)} faults, such as {faults[0][:600]}" if faults else claim)
