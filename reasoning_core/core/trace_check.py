"""Walk a trace: give each line a verdict, resolve citations and find idle steps."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, Literal

from reasoning_core.core.claims import LineReader, Statement
from reasoning_core.core.errors import Refuted, Skipped, Unreadable
from reasoning_core.core.extraction import last_marked, split_thinking
from reasoning_core.core.grader import Grade, Grader
from reasoning_core.core.steps import A, C, P, Step, needed
from reasoning_core.core.trace_text import Line, answer_line, read_line, stated_answer
from reasoning_core.core.withdrawals import standing

Verdict = Literal["valid", "invalid", "unchecked", "withdrawn"]

_LEAD_IN = re.compile(r"(?:\W|(?:so|thus|therefore|hence|the|my|final|answer|result|is|it)\b){0,60}+", re.IGNORECASE)
_TAKEN_BACK = "it is taken back, or takes back the line before"
_FENCE_LINE = re.compile(r"```+\w*+")


@dataclass(slots=True)
class StepReport:
    text: str
    verdict: Verdict
    reason: str
    """The kind of a valid step ("answer" for an answer line), or what is wrong with any other."""
    skips: bool = False
    """Invalid as a leap, and not shown to be false."""
    idle: bool = True
    """Not among the steps that an accepted answer depends on."""

    @property
    def is_false(self) -> bool:
        return self.verdict == "invalid" and not self.skips


@dataclass(frozen=True, slots=True)
class TraceReport:
    steps: list[StepReport]
    coverage: float
    """The share of steps that could be read, and so were checked, among those that were not withdrawn."""
    first_error: int | None
    sound: bool

    @property
    def first_false(self) -> int | None:
        """Like `first_error`, but it passes over leaps."""
        return next((place for place, step in enumerate(self.steps) if step.is_false), None)


class Walk(Generic[P, A, C]):
    """A trace that is checked as it grows, a line at a time. `prose` reads the lines that are no valid step."""

    def __init__(self, grader: Grader[P, A, C], prose: LineReader | None = None) -> None:
        self.steps: list[StepReport] = []
        self.stated: dict[int, Step[C]] = {}
        """The step that each line was read as, valid or not, by position."""
        self.in_prose: set[int] = set()
        """The positions of the lines that were read as a step only once their lead-in was taken off."""
        self._prose = prose
        self._unread: list[str] = []
        self._grader = grader
        self._rules = grader.task.trace_rules
        self._checker = self._rules.checker(grader.problem)
        self._positions: dict[str, int] = {}
        self._claims: dict[int, C] = {}
        self._uses: list[Iterable[int]] = []
        self._conclusion: int | None = None

    def add(self, text: str) -> StepReport:
        line = read_line(text.strip(), self._rules.shows_citations)
        stated = stated_answer(line.body)
        if stated is not None:
            return self.add_answer(text, *self._grader.grade_span(stated))
        if len(line.body) > self._rules.max_line:
            # Spaces must not carry a false step past the limit.
            line = read_line(" ".join(text.split()), self._rules.shows_citations)
        try:
            report = self._record(text, *self._check(line))
            self._unread.append(line.body)
        except (Unreadable, Skipped) as error:
            report = (
                self._add_prose(self._prose, text, line, error) if self._prose else self._record_failure(text, error)
            )
        except (Refuted, RecursionError) as error:
            report = self._record_failure(text, error)
        self._positions[line.number or str(len(self.steps))] = len(self.steps) - 1
        return report

    def _add_prose(self, prose: LineReader, text: str, line: Line, error: Exception) -> StepReport:
        """Judge a line that is no step, or a leap, by what it claims."""
        # A valid step may have opened a supposition, or defined a name.
        for earlier in self._unread:
            prose.read(earlier)
        self._unread.clear()
        statements = prose.read(line.body)
        if false := next((statement for statement in statements if not statement.holds), None):
            return self._record_failure(text, Refuted(f"it is false that {false.text}"))
        if statements and isinstance(error, Unreadable):
            error = Skipped("what it claims is true, but it is not one step of this task")
            if len(statements) == 1 and not statements[0].hedged and prose.says_only(line.body, statements[0]):
                self.in_prose.add(len(self.steps))
                with suppress(Unreadable, Refuted, RecursionError):
                    return self._record(text, *self._check(line._replace(body=statements[0].text)))
        if isinstance(error, Skipped):
            self._grant_line(statements)
        return self._record_failure(text, error)

    def _grant_line(self, statements: list[Statement]) -> None:
        """Let later lines use what is true in a leap. One that cites it gets its own step, or its last statement."""
        for statement in statements:
            if statement.step and not statement.hedged:
                self._grant(statement.step)
            elif not statement.hedged and len(statement.text) <= self._rules.max_line:
                sides = statement.text.split(" = ")
                with suppress(Unreadable, RecursionError):
                    ends = " = ".join([sides[0], *sides[1:][-1:]])
                    self._grant(self._rules.read(self._grader.problem, ends))
        if step := self.stated.get(len(self.steps)):
            self._grant(step)

    def _grant(self, step: Step[C]) -> None:
        with suppress(Unreadable, Refuted, RecursionError):
            self._checker.grant(step, len(self.steps))
            self._claims[len(self.steps)] = step.claim

    def add_all(self, texts: list[str]) -> None:
        """Add lines of which one may take back the one before. That is never checked, so nothing can rest on it."""
        for text, left in zip(texts, standing(texts), strict=True):
            if left is None:
                self._record_withdrawn(text)
                continue
            report = self.add(left)
            report.text = text
            # What follows "Correction:" may only say what was wrong.
            if left != text and report.verdict == "unchecked":
                report.verdict, report.reason = "withdrawn", _TAKEN_BACK

    def _record_withdrawn(self, text: str) -> None:
        if number := read_line(text.strip(), False).number:
            self._positions[number] = len(self.steps)
        self._uses.append(())
        self.steps.append(StepReport(text, "withdrawn", _TAKEN_BACK))

    def add_answer(self, text: str, grade: Grade, answer: A | None) -> StepReport:
        try:
            if answer is None:
                raise Unreadable("the answer cannot be read")
            if not grade.correct:
                raise Refuted("the answer is wrong")
            uses = list(self._checker.conclude(answer))
        except (Unreadable, Refuted) as error:
            return self._record_failure(text, error)
        self._conclusion = len(self.steps)
        return self._record(text, "answer", uses)

    def uses(self, position: int) -> list[int]:
        """The positions of the earlier lines that one rests on."""
        return sorted(set(self._uses[position]))

    def after_leaps(self) -> set[int]:
        """The positions of the valid lines that rest on a leap, directly or not."""
        found: set[int] = set()
        for position, uses in enumerate(self._uses):
            if any(used in found or self.steps[used].skips for used in uses):
                found.add(position)
        return found

    def _ends_in_the_answer(self) -> bool:
        implied = self._checker.implied_answer() if self.steps and self.steps[-1].verdict == "valid" else None
        grader = self._grader
        return implied is not None and grader.task.judge(grader.problem, implied, grader.reference).correct

    def report(self) -> TraceReport:
        if self._conclusion is None and self._ends_in_the_answer():
            self._conclusion = len(self.steps) - 1
        if self._conclusion is not None:
            for position in needed(self._uses, [self._conclusion]):
                self.steps[position].idle = False
        verdicts = [step.verdict for step in self.steps]
        kept = len(verdicts) - verdicts.count("withdrawn")
        return TraceReport(
            steps=self.steps,
            coverage=1 - verdicts.count("unchecked") / kept if kept else 0.0,
            first_error=verdicts.index("invalid") if "invalid" in verdicts else None,
            sound=self._conclusion == len(verdicts) - 1 and verdicts.count("valid") == kept,
        )

    def _check(self, line: Line) -> tuple[str, list[int]]:
        if len(line.body) > self._rules.max_line:
            raise Unreadable(f"the line is longer than {self._rules.max_line} characters")
        step = self._rules.read(self._grader.problem, line.body.encode(errors="replace").decode())
        self.stated[len(self.steps)] = step
        cited = [self._resolve(cite) for cite in line.cites]
        uses = [self._positions[cite] for cite in line.cites if cite in self._positions]
        uses += self._checker.check(step, cited, len(self.steps))
        self._claims[len(self.steps)] = step.claim
        return step.rule, uses

    def _resolve(self, cite: str) -> C:
        if cite in self._positions:
            if self._positions[cite] not in self._claims:
                raise Skipped(f"it cites line {cite}, which was not established")
            return self._claims[self._positions[cite]]
        given = self._checker.given(cite)
        if given is None:
            fault = Skipped if cite.isdigit() else Refuted
            raise fault(f"it cites {cite}, which is neither an earlier line nor part of the problem")
        return given

    def _record(self, text: str, rule: str, uses: list[int]) -> StepReport:
        self._uses.append(uses)
        self.steps.append(StepReport(text, "valid", rule))
        return self.steps[-1]

    def _record_failure(self, text: str, error: Exception) -> StepReport:
        verdict: Verdict = "invalid" if isinstance(error, Refuted) else "unchecked"
        self._uses.append(())
        self.steps.append(StepReport(text, verdict, str(error), skips=isinstance(error, Skipped)))
        return self.steps[-1]


def check_reply(grader: Grader[P, A, C], reply: str, prose: LineReader | None = None) -> TraceReport:
    return walk_reply(grader, reply, prose).report()


def walk_reply(grader: Grader[P, A, C], reply: str, prose: LineReader | None = None) -> Walk[P, A, C]:
    """Check a bare trace, or a whole reply: its thinking, or else what precedes its answer, and then that answer."""
    thinking, visible = split_thinking(reply)
    lines = _lines(thinking)
    if not lines:
        lines = _lines(visible)
        marked = last_marked(visible)
        if marked is None or stated_answer(read_line(lines[-1].strip(), False).body):
            visible = ""
        else:
            # The marker's own line may open with "So the final".
            before, _, opening = visible[: marked.start].rpartition("\n")
            lines = _lines(before if _LEAD_IN.fullmatch(opening) else f"{before}\n{opening}")
    walk = Walk(grader, prose)
    walk.add_all(lines)
    grade, answer = grader.grade_visible(visible)
    if grade.extracted is not None and (closing := answer_line(grade.extracted.strip(" "))) not in lines[-1:]:
        walk.add_answer(closing, grade, answer)
    elif grade.extracted is None and thinking.strip():
        walk.add_answer("(no answer follows the thinking)", grade, None)
    return walk


def _lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip() and not _FENCE_LINE.fullmatch(line.strip())]
