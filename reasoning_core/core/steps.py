"""Typed steps, and what a task supplies to print, read, check and corrupt one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Generic, TypeVar

from msgspec import Struct

from reasoning_core.core.errors import Skipped
from reasoning_core.core.rng import Rng

P = TypeVar("P")  # a problem
A = TypeVar("A")  # an answer, as read from a reply
C = TypeVar("C")  # what a step claims


class Step(Struct, Generic[C], frozen=True):
    """One line of a derivation.

    `cites` lists all that the step needs: earlier steps by their position from 0, and statements of the problem by
    their label ("P3"). Any order of steps that respects it must be sound.
    """

    rule: str
    claim: C
    cites: tuple[int | str, ...] = ()


class Checker(ABC, Generic[A, C]):
    """What one trace has established so far.

    Both methods raise `Refuted` for something false and `Skipped` for a leap, and then leave the state as it was.
    They return the positions of the earlier lines that they relied on, other than those cited.
    """

    def given(self, label: str) -> C | None:
        """The statement of the problem with this label, in upper case, where lines cite such statements."""
        return None

    @abstractmethod
    def check(self, step: Step[C], cited: Sequence[C], position: int) -> Iterable[int]:
        """Accept the step at `position`. `cited` holds the claims that its line cites, in their order."""

    @abstractmethod
    def conclude(self, answer: A) -> Iterable[int]:
        """Accept an answer, which is known to be correct, if the accepted steps establish it."""

    def grant(self, step: Step[C], position: int) -> None:
        """Let later lines use a leap. Raises `Refuted` unless it is known to be true of the problem."""
        raise Skipped("it is not known to be true")

    def implied_answer(self) -> A | None:
        """The answer that the last accepted line states by itself, where a proof needs no answer line."""
        return None


class TraceRules(ABC, Generic[P, A, C]):
    """How a task's steps are printed, read, checked and corrupted. `core.kinds.Kinds` makes this from declarations.

    The core adds line numbers, citations and the closing `Answer:` line, and strips markup from a line to be read.
    """

    kinds: Mapping[str, str]
    """Each rule's name, and its notation as a model is told it."""

    shows_citations = False
    """Whether lines are numbered and end in `(from 2, P1)`. If not, the checker finds what a line rests on."""

    max_line = 2_000
    """Longer lines are left unchecked."""

    @abstractmethod
    def print(self, problem: P, step: Step[C]) -> str: ...

    def lines(self, problem: P, steps: Sequence[Step[C]]) -> list[str]:
        return [self.print(problem, step) for step in steps]

    @abstractmethod
    def read(self, problem: P, text: str) -> Step[C]:
        """The step on a line, with no citations. Raises `Unreadable`."""

    @abstractmethod
    def checker(self, problem: P) -> Checker[A, C]: ...

    @abstractmethod
    def corrupt(self, problem: P, steps: Sequence[Step[C]], position: int, rng: Rng) -> Step[C] | None:
        """A plausible slip in place of `steps[position]`, made without the checker; None if it has none."""


def needed(cites: Sequence[Iterable[int | str]], roots: Iterable[int]) -> set[int]:
    """The positions that `roots` depend on, themselves included, where `cites[n]` is what position n cites."""
    found = set(roots)
    for position in range(len(cites) - 1, 0, -1):
        if position in found:
            for cite in cites[position]:
                if isinstance(cite, int):
                    found.add(cite)
    return found
