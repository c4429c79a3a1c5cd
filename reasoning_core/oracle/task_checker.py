"""The engine's first tier: the step checker of the task that a row comes from."""

from collections.abc import Mapping
from typing import Any

from reasoning_core.claims.reader import ClaimReader
from reasoning_core.core.trace_check import StepReport, Walk
from reasoning_core.core.trace_text import answer_line
from reasoning_core.grading import grader_of
from reasoning_core.models.questions import Question
from reasoning_core.oracle.findings import Finding, refuted, true_leap, unchecked
from reasoning_core.oracle.format import Step
from reasoning_core.oracle.givens import RULE_TASK, cited_rule, sentences, wording

THE_PROBLEM = "the problem"
"""Stands for the facts of a step that reads the problem as a whole."""
MOST_PROBES = 5


class TaskChecker:
    def __init__(self, question: Question, row: Mapping[str, Any]) -> None:
        self._grader = grader_of(row)
        self._kinds = self._grader.task.trace_rules.kinds
        self._is_rule_task = row["task"] == RULE_TASK
        self._walk = Walk(self._grader, ClaimReader(self._grader.facts))
        self._quotable = {f" {wording(text)} ": None for text in (THE_PROBLEM, question.prompt)}

    def spells_out(self, step: Step) -> bool:
        """Whether the facts and the rule are part of the line that the checker reads."""
        return self._is_rule_task and wording(step.rule) not in self._kinds

    def record(self, step: Step | str) -> StepReport:
        if isinstance(step, str):
            return self._walk.add(step)
        line = step.reasoning_result
        if self.spells_out(step):
            line = " ".join([*sentences(step.facts), *cited_rule(step), line])
        self._quotable[f" {wording(step.reasoning_result)} "] = None
        return self._walk.add(line)

    def check(self, step: Step | str) -> Finding:
        doubt = None if isinstance(step, str) or self.spells_out(step) else self._doubt_about_grounds(step)
        report = self.record(step)
        if report.skips and len(self._walk.steps) - 1 not in self._walk.stated:
            return true_leap()
        if report.verdict == "invalid":
            return refuted("checker", report.reason, skips=report.skips)
        if doubt and doubt.verdict == "refuted":
            return doubt
        if report.verdict == "unchecked":
            return unchecked(report.reason, field="reasoning result")
        if isinstance(step, Step) and (named := wording(step.rule)) in self._kinds and named != report.reason:
            return unchecked(f"the result holds, but as a step of the kind {report.reason!r}", "generation", "rule")
        return doubt or Finding("confirmed", "checker", report.reason)

    def _is_quoted(self, text: str) -> bool:
        quoted = f" {wording(text)} "
        return quoted in self._quotable or any(quoted in source for source in self._quotable)

    def _doubt_about_grounds(self, step: Step) -> Finding | None:
        """The checker reads the result alone, so the facts and the rule are looked at here."""
        loose = [
            fact for fact in step.facts if not (self._is_quoted(fact) or all(map(self._is_quoted, sentences([fact]))))
        ]
        rules = [] if wording(step.rule) in self._kinds or self._is_quoted(step.rule) else [step.rule]
        for field, texts in (("facts", loose[:MOST_PROBES]), ("rule", rules)):
            for text in texts:
                if reason := self._why_false(text):
                    return refuted("checker", f"{text[:200]!r} is false: {reason}", field)
        if loose:
            return unchecked(f"neither the problem nor an earlier step says {loose[0][:200]!r}", "generation", "facts")
        return None

    def _why_false(self, text: str) -> str:
        """A text is false if the checker says so both at the start of the trace and here."""
        for earlier in ([], self._walk.steps):
            walk = Walk(self._grader)
            for line in earlier:
                walk.add(line.text)
            if not (report := walk.add(text)).is_false:
                return ""
        return report.reason

    def conclude(self, answer: str) -> Finding:
        read_all = all(step.verdict == "valid" for step in self._walk.steps)
        report = self._walk.add(answer_line(answer))
        if report.verdict == "valid":
            return Finding("confirmed", "checker")
        if not read_all:
            return unchecked("it rests on steps that were not read")
        return refuted("checker", report.reason, "", report.skips)
