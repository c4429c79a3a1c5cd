"""Give each step a verdict: by the task's checker, the rule-English reader, its claims or Z3, or else a judge."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from reasoning_core.claims.reader import ClaimReader, Mathematics
from reasoning_core.core.withdrawals import standing
from reasoning_core.models.messages import Reply, well_formed
from reasoning_core.models.questions import Question
from reasoning_core.oracle.findings import Checked, Finding, Trace, refuted, true_leap, unchecked
from reasoning_core.oracle.format import Malformed, Part, Step, read_reply
from reasoning_core.oracle.givens import Sources, cited_rule, givens_of, sentences
from reasoning_core.oracle.judge import CORRECT, Judge
from reasoning_core.oracle.rule_reader import RuleReader, clauses
from reasoning_core.oracle.task_checker import TaskChecker
from reasoning_core.oracle.translation import Translator

MOST_STEPS = 2_000
LONGEST_REPLY = 1_000_000


@dataclass(frozen=True)
class Engine:
    """With `symbolic` off, every step is unchecked, and so goes to the judge."""

    translator: Translator | None = None
    judge: Judge | None = None
    symbolic: bool = True

    def verify(self, question: Question, given: Reply | str, fields_only: bool = False) -> Trace:
        """Check each step of a whole reply. With `fields_only`, text that is not in six fields is malformed."""
        reply = well_formed(given if isinstance(given, str) else given.whole)
        cut_off = isinstance(given, Reply) and given.cut_off
        grade = question.grade(reply)
        parts = read_reply(reply, fields_only).parts if len(reply) <= LONGEST_REPLY else []
        if len(reply) > LONGEST_REPLY or len(parts) > MOST_STEPS:
            limits = f"has more than {LONGEST_REPLY:,} characters or {MOST_STEPS:,} steps"
            parts = [Malformed(reply[:200], "reply", limits)]
        if parts and parts[-1] == (grade.extracted or "").strip():
            parts.pop()
        # Where the token limit fell is not the model's fault, and half a sentence may say something false.
        if cut_off:
            parts, reply = parts[:-1], ""
        ledger = Ledger(self, question)
        for part in _not_withdrawn(parts):
            ledger.add(part)
        return ledger.close(reply)

    def require_replies(self) -> None:
        """Raises if the judge or the translator has been asked, and has refused every time."""
        for helper in (self.judge, self.translator):
            if helper:
                helper.adviser.require_a_reply()


def _not_withdrawn(parts: Sequence[Part]) -> list[Part]:
    left = standing([part if isinstance(part, str) else "step" for part in parts])
    return [line if isinstance(part, str) else part for part, line in zip(parts, left, strict=True) if line is not None]


class Ledger:
    """One line of reasoning about one question. `earlier` are steps that have been checked before."""

    def __init__(self, engine: Engine, question: Question, earlier: Iterable[Checked] = ()) -> None:
        self.steps: list[Checked] = []
        self._engine, self._question = engine, question
        givens = givens_of(question)
        self._sources = Sources(givens)
        self._reader = RuleReader(givens, self._sources)
        self._task = None if question.row is None else TaskChecker(question, question.row)
        self._prose = ClaimReader(Mathematics())
        for step in earlier:
            if not isinstance(step.part, Malformed):
                (self._task.record if self._task else self._by_its_claims)(step.part)
            self._record(step)

    def add(self, part: Part) -> Checked:
        if isinstance(part, Malformed):
            finding = Finding("malformed", "", f"the {part.field} {part.fault}", part.field, "generation")
        else:
            finding = self._decide(part) if self._engine.symbolic else unchecked("the engine is off", "")
            if finding.fault == "translation" and not (self._engine.translator and isinstance(part, Step)):
                finding = replace(finding, fault="")
            if (judge := self._engine.judge) and (
                finding.verdict == "unchecked" or (knows_the_truth(finding) and judge.is_sampled(self._question, part))
            ):
                earlier = [step.part for step in self.steps]
                finding = replace(finding, judged=judge.opinion(CORRECT, self._question, earlier, part))
        self._record(Checked(part, finding))
        return self.steps[-1]

    def _decide(self, step: Step | str) -> Finding:
        if self._task:
            finding = self._task.check(step)
            if isinstance(step, str):
                return finding
            if finding.verdict == "confirmed" and self._task.spells_out(step):
                return self._reader.objection(step) or finding
            if finding.verdict != "unchecked" or finding.fault == "generation":
                return finding
        claimed = None if self._task else self._by_its_claims(step)
        if claimed and claimed.fails:
            return claimed
        finding = self._reader.check(step)
        if finding.verdict == "unchecked" and isinstance(step, Step) and self._engine.translator:
            return self._engine.translator.check(step, self._sources, self._reader.is_known)
        return claimed if claimed and finding.verdict == "unchecked" and finding.fault != "generation" else finding

    def _by_its_claims(self, step: Step | str) -> Finding | None:
        statements = self._prose.read(step if isinstance(step, str) else step.reasoning_result)
        if false := next((statement for statement in statements if not statement.holds), None):
            return refuted("claims", f"it is false that {false.text}")
        return true_leap() if statements else None

    def _record(self, step: Checked) -> None:
        self.steps.append(step)
        part, finding = step.part, step.finding
        if finding.fails or isinstance(part, Malformed):
            return
        if isinstance(part, Step) and self._sources.assumes:
            for fact in (*sentences(part.facts), *cited_rule(part)):
                self._sources.add(fact, proved=False)
                self._reader.learn(fact)
        for claim in clauses(part if isinstance(part, str) else part.reasoning_result):
            self._sources.add(claim, proved=finding.verdict == "confirmed" and not finding.assumed)
            self._reader.learn(claim)

    def close(self, reply: str) -> Trace:
        """The trace, with the answer that `reply` gives."""
        grade = self._question.grade(reply)
        if not (grade.correct and self._engine.symbolic):
            conclusion = unchecked("only its grade is known", "")
        elif self._task:
            conclusion = self._task.conclude(grade.extracted or "")
        else:
            conclusion = self._reader.conclude(self._question.answer)
        answer = (grade.extracted or "") if self._task else self._question.answer
        return Trace(tuple(self.steps), answer if grade.correct else None, conclusion)


def knows_the_truth(finding: Finding) -> bool:
    """Whether a verdict rests on no model and no assumption, and so can measure a judge."""
    return finding.by in ("checker", "reader", "claims") and not (finding.assumed or finding.skips)
