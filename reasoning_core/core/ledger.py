"""What one trace has established so far, and which line established each fact."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Generic

from reasoning_core.core.errors import Refuted, Skipped
from reasoning_core.core.steps import A, Checker, P


def require(holds: object, fault: str) -> None:
    """Call the step false unless `holds`."""
    if not holds:
        raise Refuted(fault)


class Ledger(Checker[A, Any], Generic[P, A]):
    """A task's subclass says what an answer rests on, and may keep whatever else its kinds of step look up.

    A fact is any hashable value. Those that a line establishes count only once its whole check has passed. A check
    that changes other state does so last, when it can no longer fail.
    """

    def __init__(self, problem: P) -> None:
        self.problem = problem
        self.position = 0
        """The position of the line that is being checked."""
        self.cited: Sequence[Any] = ()
        """The steps and given statements that it cites, where lines show citations."""
        self.leaps: set[int] = set()
        """The positions of the leaps that were granted."""
        self._lines: dict[Hashable, int] = {}
        self._last: int | None = None
        self._uses: list[int] = []
        self._pending: list[Hashable] = []

    def __contains__(self, fact: Hashable) -> bool:
        return fact in self._lines

    def is_granted(self, fact: Hashable) -> bool:
        """Whether only a leap has stated it."""
        return self._lines.get(fact) in self.leaps

    def establish(self, fact: Hashable) -> None:
        self._pending.append(fact)

    def use(self, fact: Hashable) -> bool:
        """Rest on the line that established `fact`, if there is one."""
        if (line := self._lines.get(fact)) is not None:
            self._uses.append(line)
        return line is not None

    def need(self, fact: Hashable, fault: str) -> None:
        """Rest on the line that established `fact`, and call the step a leap if there is none."""
        if not self.use(fact):
            raise Skipped(fault)

    def follow(self) -> None:
        """Rest on the latest valid line, as each step of a run does."""
        if self._last is not None:
            self._uses.append(self._last)

    def rest_on(self, positions: Iterable[int]) -> None:
        """Rest on lines that the subclass keeps track of itself."""
        self._uses.extend(positions)

    @abstractmethod
    def support(self, answer: A) -> None:
        """`need` all that a correct answer rests on."""

    def check(self, step: Any, cited: Sequence[Any], position: int) -> Iterable[int]:
        self.position, self.cited, self._uses, self._pending = position, cited, [], []
        step.check(self)
        self._settle()
        self._last = position
        return self._uses

    def grant(self, step: Any, position: int) -> None:
        self.position, self._pending = position, []
        step.grant(self)
        self.leaps.add(position)
        self._settle()

    def _settle(self) -> None:
        for fact in self._pending:
            # A step that shows a fact takes the place of a leap that only stated it.
            if fact not in self._lines or self.is_granted(fact):
                self._lines[fact] = self.position

    def conclude(self, answer: A) -> Iterable[int]:
        self._uses = []
        self.support(answer)
        return self._uses
