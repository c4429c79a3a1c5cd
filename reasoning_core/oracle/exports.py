"""Rows in TRL's formats. Beside TRL's columns, each says what verified its steps."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec

from reasoning_core.models.messages import chat, turn
from reasoning_core.models.questions import Question
from reasoning_core.oracle.findings import Checked, Finding, Trace
from reasoning_core.oracle.format import Step, print_reply
from reasoning_core.oracle.givens import wording
from reasoning_core.oracle.prompts import step_prompt, whole_prompt
from reasoning_core.oracle.search import Siblings

Record = dict[str, Any]


def json_lines(records: Iterable[Record]) -> bytes:
    return b"".join(msgspec.json.encode(record) + b"\n" for record in records)


def _about(question: Question) -> Record:
    return {"id": question.id, "source": question.source}


def _decided_by(finding: Finding) -> str:
    if finding.verdict == "malformed":
        return "parser"
    return finding.by or ("judge" if finding.judged in ("yes", "no") else "nothing")


def sft_row(question: Question, trace: Trace, instructed: bool = True) -> Record:
    """The reply holds the checked steps and the answer, and none of the text around them."""
    prompt = whole_prompt(question) if instructed else chat(question.prompt)
    reply = print_reply([step.part for step in trace.steps], trace.answer or "")
    return _about(question) | {
        "messages": [*prompt, turn("assistant", reply)],
        "verified_by": [step.finding.verified_by or "nothing" for step in trace.steps],
        "skips": [step.finding.skips for step in trace.steps],
        "rests_on_assumptions": any(step.finding.assumed for step in trace.steps),
    }


def dpo_rows(question: Question, family: Siblings, judged_may_win: bool = False) -> Iterator[Record]:
    """Each distinct failing step against a confirmed sibling that adds something to the path."""
    shown = {wording(step.part.reasoning_result) for step in family.path if isinstance(step.part, Step)}
    winners = [
        step
        for step in family.steps
        if isinstance(step.part, Step) and wording(step.part.reasoning_result) not in shown
        if step.finding.passes("judged" if judged_may_win else "confirmed")
    ]
    losers = {str(step.part): step for step in family.steps if step.finding.fails and str(step.part)}
    for place, loser in enumerate(losers.values() if winners else ()):
        winner = winners[place % len(winners)]
        yield _about(question) | {
            "prompt": step_prompt(question, [step.part for step in family.path]),
            "chosen": [turn("assistant", str(winner.part))],
            "rejected": [turn("assistant", str(loser.part))],
            "chosen_by": winner.finding.verified_by,
            "rejected_by": _decided_by(loser.finding),
            "rejected_skips": loser.finding.skips,
            "rejected_because": loser.finding.reason if loser.finding.verdict != "unchecked" else "judged wrong",
        }


def label_rows(question: Question, paths: Iterable[Sequence[Checked]]) -> Iterator[Record]:
    """Each path up to its first false step, or to just before a leap or an undecided step; no row opens another."""
    rows: dict[tuple[str, ...], list[Finding]] = {}
    for path in paths:
        end = next((place for place, step in enumerate(path) if not step.finding.verified_by), len(path))
        labelled = path[: end + (end < len(path) and path[end].finding.is_false)]
        rows[tuple(str(step.part) for step in labelled)] = [step.finding for step in labelled]
    openings = {texts[:-1] for texts in rows}
    for texts, findings in rows.items():
        if texts and all(texts) and texts not in openings:
            yield _about(question) | {
                "prompt": question.prompt,
                "completions": list(texts),
                "labels": [bool(finding.verified_by) for finding in findings],
                "skips": [finding.skips for finding in findings],
                "verified_by": list(map(_decided_by, findings)),
            }


def verdict_row(question: Question, steps: Sequence[Checked], **more: object) -> Record:
    listed = [{"text": str(step.part), **msgspec.structs.asdict(step.finding)} for step in steps]
    return _about(question) | more | {"steps": listed}


def trace_row(question: Question, trace: Trace, kept: bool) -> Record:
    return verdict_row(question, trace.steps, correct=trace.correct, kept=kept, conclusion=trace.conclusion)
