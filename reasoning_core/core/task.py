"""The task protocol. docs/writing-a-task.md walks through it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic

from msgspec import Struct

from reasoning_core.core.answer_types import AnswerType
from reasoning_core.core.answer_types import Judgement as Judgement
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Unreadable
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.ledger import Ledger
from reasoning_core.core.steps import A, C, P, TraceRules
from reasoning_core.core.wordings import Say

Row = dict[str, Any]
Search = Generator[Any, None, str | None]
"""Yields steps as it takes them, and returns its answer, or None if it gives up."""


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
    trace_shows: str = "Nothing: the task has no trace."
    """What the steps establish, and what they only witness."""
    auditor: str
    """`module:function`. It takes a prompt and an answer and returns a bool, or raises `Unreadable` or `Undecided`."""
    audited_by: str
    probes: str = ""
    """`module:name` of the task's `Probes`."""
    variants: tuple[str, ...] = ()
    """The choices that a user may fix, as `Draw.variant`."""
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
    steps: Sequence[Any] = ()
    """Each is a `Kind`, or a `Step` where the task implements `TraceRules` itself."""
    rests_on: Sequence[int] | None = None
    """The steps that give the answer directly. None means the last."""
    depth: int = 0
    """For a task with no trace: how many steps of reasoning the answer takes."""


class _NoSteps(Ledger[Any, Any]):
    def support(self, answer: Any) -> None:
        raise Unreadable("the task has no steps to check")


class Task(ABC, Generic[P, A, C]):
    """Samples a problem, words it and judges an answer. One instance serves all threads, so it holds no state."""

    spec: Spec
    problem_type: type[P]
    """A type that msgspec turns into the row's `instance` and back. It holds no set and no float."""
    answer_type: AnswerType[A] = AnswerType()
    trace_rules: TraceRules[P, A, C] = Kinds(_NoSteps)

    @abstractmethod
    def sample(self, draw: Draw) -> Solved[P, C]:
        """One candidate, whose key comes from `draw.in_split`. Raise `Reject` to be called again."""

    @abstractmethod
    def split_key(self, problem: P) -> str:
        """What decides the split: fixed by the prompt, and the same however it is worded, ordered or renamed."""

    def word(self, problem: P, say: Say) -> str:
        """The prompt, with each instruction and definition as `say` gives it."""
        return self.prompt(problem)

    def prompt(self, problem: P) -> str:
        """The prompt in its first wording. A task with no other may implement this in place of `word`."""
        if type(self).word is Task.word:
            raise NotImplementedError("a task needs a method `word` or `prompt`")
        return self.word(problem, Say())

    def search(self, problem: P) -> Search | None:
        """A solver that sees only what the prompt shows, and shows its tries. None if the proof is such a run."""
        return None

    def facts(self, problem: P) -> Facts:
        """What the problem decides of claims in free text. A kit has this for the problems of its domain."""
        return Facts()

    def variants_of(self, problem: P) -> Collection[str]:
        """Those of `Spec.variants` that a problem is of."""
        return ()

    def answer_type_of(self, problem: P) -> AnswerType[A]:
        """Override this where kinds of question have different types of answer."""
        return self.answer_type

    def is_verbatim(self, problem: P) -> bool:
        """Whether spacing and markup are part of this problem's answer."""
        return self.spec.verbatim or self.answer_type_of(problem).verbatim

    def candidates(self, problem: P) -> Sequence[str]:
        """The answers among which a guess would choose, or none if the answer is open."""
        return self.answer_type_of(problem).choices or self.spec.choices

    def read_answer(self, problem: P, text: str) -> A:
        return self.answer_type_of(problem).read(problem, text)

    def judge(self, problem: P, answer: A, reference: A) -> Judgement:
        return self.answer_type_of(problem).judge(problem, answer, reference)

    def shortcuts(self, problem: P) -> Mapping[str, str]:
        """Blind guesses, by name, for a task that has no `Spec.probes`. They are held to a fingerprint's bound."""
        return {}


AnyTask = Task[Any, Any, Any]
