"""Put one question to a model, and mark what comes back."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct

from reasoning_core.core.trace_text import read_line, stated_answer
from reasoning_core.evaluation.exams import Exam
from reasoning_core.evaluation.lead_in import LEAD_IN, after_lead_in
from reasoning_core.grading import check_trace
from reasoning_core.models.messages import Failure, Likelihood, Request
from reasoning_core.models.model import Model
from reasoning_core.models.questions import Question

Outcome = Literal["correct", "wrong", "no_answer", "unreadable", "cut_off", "failed"]


class StepCounts(Struct, frozen=True):
    """A reply's lines by their verdict. A line that states the answer is not a step."""

    valid: int
    false: int
    skipping: int
    unchecked: int
    sound: bool

    @property
    def checked(self) -> int:
        return self.valid + self.false + self.skipping


class Marked(Struct, kw_only=True):
    """One line of `replies.jsonl`."""

    id: str
    task: str
    level: float | None
    prompt: str
    answer: str
    outcome: Outcome = "failed"
    reply: str | None = None
    extracted: str | None = None
    partial: float | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    failure: Failure | None = None
    steps: StepCounts | None = None
    likelihood: Likelihood | None = None


def mark(model: Model, exam: Exam, question: Question, request: Request, *, steps: bool, nll: bool) -> Marked:
    marked = Marked(id=question.id, task=exam.task, level=exam.level, prompt=question.prompt, answer=question.answer)
    if nll:
        uncued = request.messages[:-1] if request.messages[-1]["role"] == "assistant" else request.messages
        likelihood = model.likelihood(uncued, after_lead_in(question.answer), LEAD_IN)
        marked.likelihood = likelihood if isinstance(likelihood, Likelihood) else None
    reply = model.ask(request)
    if isinstance(reply, Failure):
        marked.failure = reply
        return marked
    marked.reply = reply.whole
    marked.prompt_tokens, marked.completion_tokens = reply.prompt_tokens, reply.completion_tokens
    # An answer in an unfinished reply may be half written, or about to be taken back.
    if reply.cut_off:
        marked.outcome = "cut_off"
        return marked
    grade = question.grade(reply.whole)
    marked.outcome, marked.extracted, marked.partial = grade.reason, grade.extracted, grade.partial
    if steps and question.row:
        # A reasoning model may write the steps as its thinking, or think freely and write them afterwards.
        texts = dict.fromkeys([reply.whole.rpartition("</think>")[2], reply.whole])
        marked.steps = max((_count_steps(question.row, text) for text in texts), key=lambda counts: counts.checked)
    return marked


def _count_steps(row: Mapping[str, Any], reply: str) -> StepCounts:
    report = check_trace(row, reply)
    steps = [step for step in report.steps if stated_answer(read_line(step.text.strip(), False).body) is None]
    verdicts = ["skipping" if step.skips else step.verdict for step in steps]
    valid, false, skipping, unchecked = map(verdicts.count, ("valid", "invalid", "skipping", "unchecked"))
    return StepCounts(valid, false, skipping, unchecked, report.sound)
