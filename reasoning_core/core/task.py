"""The task protocol. docs/writing-a-task.md walks through it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic

from msgspec import Struct

from reasoning_core.core.draw import Draw
from reasoning_core.core.steps import A, C, P, Step, TraceRules

Row = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Spec:
    """The facts about a task that the core, the contract suite and the cards read."""

    name: str
    version: int
    golden: str
    """The digest of this version's pinned rows. When `check` reports another, raise `version`."""
    summary: str
    level_changes: str
    grading: str
    trace_shows: str
    """What the steps establish, and what they only witness."""
    auditor: str
    """`module:function`. The function takes a prompt and an answer, and returns a bool or raises `Undecided`."""
    audited_by: str
    max_level: float = 10
    labels: tuple[str, ...] = ()
    """The values of `Draw.label`. Repeat one to raise its share."""
    choices: tuple[str, ...] = ()
    """All possible answers, if they are a closed set."""
    verbatim: bool = False
    """Whether spacing and markup are part of an answer."""
    max_answer: int = 2_000
    """Longer answers, in characters, are unreadable. This keeps grading quick."""
    slow: bool = False
    """Whether a row takes over about 5 ms, as a mean over all levels. `check` then grades a tenth as many."""


class Solved(Struct, Generic[P, C]):
    """A problem with its canonical answer and its derivation."""

    problem: P
    answer: str
    steps: Sequence[Step[C]]
    rests_on: Sequence[int] | None = None
    """The steps that give the answer directly. None means the last."""


class Judgement(Struct, frozen=True):
    correct: bool
    measure: float = 0.0
    """How near a wrong answer is, from 0 to 1."""
    blind: float = 0.0
    """The best measure that an answer made without solving gets on this problem."""


class Task(ABC, Generic[P, A, C]):
    """Samples a problem, renders it and judges an answer. One instance serves all threads, so it holds no state."""

    spec: Spec
    problem_type: type[P]
    """A type that msgspec turns into the row's `instance` and back. It holds no set and no float."""
    trace_rules: TraceRules[P, A, C]

    @abstractmethod
    def sample(self, draw: Draw) -> Solved[P, C]:
        """One candidate, whose key comes from `draw.in_split`. Raise `Reject` to be called again."""

    @abstractmethod
    def split_key(self, problem: P) -> str:
        """What decides the split: fixed by the prompt, and the same in each rendering and order of presentation."""

    @abstractmethod
    def prompt(self, problem: P) -> str: ...

    @abstractmethod
    def read_answer(self, problem: P, text: str) -> A:
        """The meaning of an extracted answer, right or wrong. Raises `Unreadable`."""

    @abstractmethod
    def judge(self, problem: P, answer: A, reference: A) -> Judgement:
        """Compare by meaning, with no solver. `reference` is the row's own answer."""

    @abstractmethod
    def shortcuts(self, problem: P) -> Mapping[str, str]:
        """The answers of cheap heuristics and blind guesses, by name. The contract suite shows that they fail."""


AnyTask = Task[Any, Any, Any]
