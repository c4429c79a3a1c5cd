"""What the contract suite needs to know of a task to show that it has no shortcut, no leak and no single template."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeAlias

from reasoning_core.core.rng import Rng
from reasoning_core.core.steps import P


@dataclass(frozen=True)
class Learner(Generic[P]):
    """A probe that first learns from solved rows."""

    answer: Callable[[Sequence[P], Sequence[str], Sequence[P]], Sequence[str | None]]
    """From solved problems, their answers and new problems, to an answer for each new one."""


@dataclass(frozen=True)
class Boosting(Generic[P]):
    """A boosted classifier that learns the answer from these numbers, of which every problem has equally many."""

    features: Callable[[P], Sequence[float]]


Probe: TypeAlias = Callable[[P], str | None] | Learner[P] | Boosting[P]
"""A cheap solver, which reads only what the prompt shows. It gives None where it does not apply."""


@dataclass(frozen=True, kw_only=True)
class Probes(Generic[P]):
    fingerprints: Mapping[str, Probe[P]] = field(default_factory=dict)
    """Probes that read how a row was built, and not what it asks."""
    weak_solvers: Mapping[str, Probe[P]] = field(default_factory=dict)
    """The right method, cut short."""
    disguised: Callable[[P, Rng], P] | None = None
    """The same problem renamed, reordered and rendered anew. Its split key must be the same."""
    structure: Callable[[P], Hashable] | None = None
    """Equal for problems that differ only in names, order and the values of numbers."""
    plain_lists: bool = False
    """Whether the task is over plain lists, which have no structure to count."""
