"""What is known of a step, and of a whole reply."""

from typing import Literal

from msgspec import Struct

from reasoning_core.oracle.format import Part

Verdict = Literal["confirmed", "refuted", "unchecked", "malformed"]
Tier = Literal["", "checker", "reader", "claims", "z3"]
Fault = Literal["", "generation", "translation", "undecided"]
Opinion = Literal["", "yes", "no", "unreadable"]
Keep = Literal["confirmed", "judged", "unrefuted", "answer"]
"""What a kept reply's steps must all be, from the strictest. `answer` asks nothing of them."""


class Finding(Struct, frozen=True):
    verdict: Verdict
    by: Tier = ""
    reason: str = ""
    field: str = ""
    """The field at fault, where one is."""
    fault: Fault = ""
    """Why the step is not confirmed: the model wrote it wrong, or it could not be put into logic, or Z3 gave up."""
    assumed: tuple[str, ...] = ()
    """What a confirmed step cites that neither the problem nor a confirmed step gives."""
    judged: Opinion = ""
    """Whether the judge calls the step correct. It counts only if the step is unchecked."""
    skips: bool = False
    """A leap: no one rule gives it, and it is not shown to be false. If it is unchecked, what could be read is true."""

    @property
    def verified_by(self) -> str:
        """Empty for a step that nothing verified."""
        if self.verdict == "confirmed":
            return self.by
        return "judge" if self.verdict == "unchecked" and self.judged == "yes" else ""

    @property
    def fails(self) -> bool:
        return self.verdict in ("refuted", "malformed") or (self.verdict == "unchecked" and self.judged == "no")

    @property
    def is_false(self) -> bool:
        """Whether the step may get a negative label."""
        return self.fails and not self.skips

    def passes(self, keep: Keep) -> bool:
        if keep == "confirmed":
            return self.verdict == "confirmed"
        return bool(self.verified_by) if keep == "judged" else keep == "answer" or not self.fails


def refuted(by: Tier, reason: object, field: str = "reasoning result", skips: bool = False) -> Finding:
    return Finding("refuted", by, str(reason), field, "generation", skips=skips)


def true_leap() -> Finding:
    """For prose whose claims hold. The rest of it was not read, so a judge may still be asked."""
    return Finding("unchecked", "", "what it claims is true, but no rule is shown to give it", skips=True)


def unchecked(reason: object, fault: Fault = "translation", field: str = "") -> Finding:
    return Finding("unchecked", "", str(reason), field, fault)


class Checked(Struct, frozen=True):
    part: Part
    finding: Finding


class Trace(Struct, frozen=True):
    """A whole reply, or a complete path of the search."""

    steps: tuple[Checked, ...]
    answer: str | None
    """None unless it is right."""
    conclusion: Finding
    """Whether the steps establish the right answer."""

    @property
    def correct(self) -> bool:
        return self.answer is not None

    @property
    def is_flawed(self) -> bool:
        return any(step.finding.verdict == "refuted" and not step.finding.skips for step in self.steps)

    def passes(self, keep: Keep) -> bool:
        if not (self.correct and self.steps) or any(step.finding.verdict == "malformed" for step in self.steps):
            return False
        return keep == "answer" or (not self.conclusion.fails and all(step.finding.passes(keep) for step in self.steps))
