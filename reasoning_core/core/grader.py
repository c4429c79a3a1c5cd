"""Grade replies to one problem."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Literal

from reasoning_core.core.claims import Facts
from reasoning_core.core.errors import InputError, Unreadable
from reasoning_core.core.extraction import last_marked, readings
from reasoning_core.core.steps import A, C, P
from reasoning_core.core.task import Task
from reasoning_core.core.thinking import split_thinking

BEST_WRONG_SCORE = 0.9


@dataclass(frozen=True, slots=True)
class Grade:
    correct: bool
    partial: float
    extracted: str | None
    reason: Literal["correct", "wrong", "no_answer", "unreadable"]


NO_ANSWER = Grade(False, 0.0, None, "no_answer")


def grade_readings(
    visible: str, grade_span: Callable[[str], tuple[Grade, A | None]], verbatim: bool = False
) -> tuple[Grade, A | None]:
    """Grade the first span of a reply that `grade_span` can read, and no other: one reply has one chance.

    `visible` is the reply outside its thinking. `grade_span` gives a span's grade and the answer read from it.
    """
    marked = last_marked(visible)
    unread: dict[str, Grade] = {}
    for span, rivals in readings(visible, marked, verbatim):
        if span in unread or not span.strip():
            continue
        grade, answer = grade_span(span)
        if grade.reason == "unreadable":
            unread[span] = grade
            continue
        for rival_grade, other in map(grade_span, filter(str.strip, rivals)):
            # Two right answers do not compete.
            if rival_grade.reason != "unreadable" and other != answer and not (grade.correct and rival_grade.correct):
                return Grade(False, 0.0, span, "unreadable"), None
        return grade, answer
    first = next(iter(unread), None)
    # Prose with no marker holds no answer; one line of symbols was meant as one.
    if first is None or (marked is None and len(first.split(maxsplit=3)) > 3):
        return NO_ANSWER, None
    return unread[first], None


class Grader(Generic[P, A, C]):
    def __init__(self, task: Task[P, A, C], problem: P, answer: str) -> None:
        self.task = task
        self.problem = problem
        self.longest = max(task.spec.max_answer, 4 * len(answer))
        try:
            self.reference = task.read_answer(problem, answer)
        except Unreadable as error:
            raise InputError(f"the row's own answer cannot be read: {error}") from None

    @cached_property
    def facts(self) -> Facts:
        return self.task.facts(self.problem)

    def grade(self, reply: str) -> Grade:
        return self.grade_visible(split_thinking(reply).visible)[0]

    def grade_visible(self, visible: str) -> tuple[Grade, A | None]:
        """The grade of a reply's text outside its thinking, and the answer read from it."""
        return grade_readings(visible, self.grade_span, self.task.is_verbatim(self.problem))

    def grade_span(self, span: str) -> tuple[Grade, A | None]:
        """The grade of text that is the answer and nothing else."""
        try:
            if len(span) > self.longest:
                raise Unreadable("too long")
            # Libraries written in C refuse lone surrogates.
            span = span.encode(errors="replace").decode()
            answer = self.task.read_answer(self.problem, span)
            judgement = self.task.judge(self.problem, answer, self.reference)
        except (Unreadable, RecursionError):
            return Grade(False, 0.0, span[: self.longest], "unreadable"), None
        if judgement.correct:
            return Grade(True, 1.0, span, "correct"), answer
        gain = (judgement.measure - judgement.blind) / (1 - judgement.blind) if judgement.blind < 1 else 0.0
        return Grade(False, min(max(0.0, gain), BEST_WRONG_SCORE), span, "wrong"), answer
