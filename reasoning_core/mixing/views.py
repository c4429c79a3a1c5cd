"""What each kind of trainer reads of a row."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from reasoning_core.core.errors import GenerationError
from reasoning_core.core.grader import Grader
from reasoning_core.core.rng import Rng
from reasoning_core.core.slips import slips
from reasoning_core.core.task import AnyTask, Row, Solved
from reasoning_core.core.trace_check import Walk
from reasoning_core.core.trace_text import answer_line, stated_answer

TRACE_FORMATS = ("plain", "think", "field")
# Qwen's chat templates read the first, and gpt-oss's the second.
REASONING_FIELDS = ("reasoning_content", "thinking")
SLIP_ROUNDS = 20


class Example(NamedTuple):
    task: AnyTask
    solved: Solved[Any, Any]
    row: Row


def _closing(answer: str) -> str:
    return f"Answer:\n{answer}" if "\n" in answer else answer_line(answer)


def _without_answer(trace: str | None) -> str:
    """A trace's steps. Its last line is the answer, which a reply gives once, after them."""
    return (trace or "").rpartition("\n")[0]


def reply_to(row: Mapping[str, Any], trace_format: str = "plain") -> str:
    """The reply that a model should learn: the row's steps, if it has a trace, and its answer."""
    trace: str | None = row["trace"]
    # A search may come to another right answer than the row's own.
    closing = _closing((trace and stated_answer(trace.rpartition("\n")[2])) or row["answer"])
    if trace is None or trace_format == "field":
        return closing
    if trace_format == "think":
        return f"<think>\n{_without_answer(trace)}\n</think>\n\n{closing}"
    return trace[: trace.rfind("\n") + 1] + closing


def prompt_in(row: Mapping[str, Any]) -> str:
    """The problem as it stands in a row of any view."""
    shown = row.get("prompt") or row.get("messages")
    if shown:
        return shown if isinstance(shown, str) else str(shown[0]["content"])
    # Steps hold no blank line, and answers no marker.
    text: str = row.get("text") or ""
    before = text[: text.rfind("\nAnswer:") + 1].removesuffix("\n</think>\n\n")
    return before.rpartition("\n\n")[0]


def _turn(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


def _pretrain(example: Example, trace_format: str) -> Row:
    return {"text": f"{example.row['prompt']}\n\n{reply_to(example.row, trace_format)}"}


def conversation(row: Mapping[str, Any], trace_format: str) -> list[dict[str, str]]:
    question, reply = _turn("user", row["prompt"]), _turn("assistant", reply_to(row, trace_format))
    if trace_format == "field":
        question |= dict.fromkeys(REASONING_FIELDS, "")
        reply |= dict.fromkeys(REASONING_FIELDS, _without_answer(row["trace"]))
    return [question, reply]


def _sft(example: Example, trace_format: str) -> Row:
    return {"messages": conversation(example.row, trace_format)}


def with_shots(row: Row, shots: Sequence[Row], trace_format: str) -> Row:
    """A row of any view, after some solved rows: as earlier turns of a conversation, or else as text."""
    column = next(name for name in ("text", "messages", "prompt") if name in row)
    # Only the sft view's turns have fields for reasoning.
    trace_format = "think" if trace_format == "field" and column != "messages" else trace_format
    if isinstance(row[column], str):
        solved = [f"{shot['prompt']}\n\n{reply_to(shot, trace_format)}" for shot in shots]
        return row | {column: "\n\n".join([*solved, row[column]])}
    return row | {column: [turn for shot in shots for turn in conversation(shot, trace_format)] + row[column]}


def without_shots(row: Row, shots: int) -> Row:
    """Undoes `with_shots`. In text, some of the last solved row stays if its answer has a blank line."""
    column = next(name for name in ("text", "messages", "prompt") if name in row)
    rest = row[column]
    for _ in range(shots):
        rest = rest.partition("\nAnswer:")[2].partition("\n\n")[2] if isinstance(rest, str) else rest[2:]
    return row | {column: rest}


def _rl(example: Example, trace_format: str) -> Row:
    row = example.row
    return {"prompt": [_turn("user", row["prompt"])], "answer": row["answer"], "instance": row["instance"]}


def _refuted_slip(example: Example, rng: Rng) -> tuple[list[str], str]:
    """The solver's lines up to some step, and a slip in place of the last that the checker calls false."""
    task, solved, row = example
    lines, grader = row["trace"].split("\n"), Grader(task, solved.problem, row["answer"])
    for _ in range(SLIP_ROUNDS):
        for position, slip in slips(task, solved, rng):
            walk = Walk(grader)
            for line in lines[:position]:
                walk.add(line)
            if walk.add(slip).is_false:
                return lines[: position + 1], slip
    raise GenerationError(f"{row['id']}: no step has a slip that the checker refutes")


def _dpo(example: Example, trace_format: str) -> Row:
    lines, slip = _refuted_slip(example, Rng(f"{example.row['id']}:slip"))
    return {
        "prompt": [_turn("user", example.row["prompt"])],
        "chosen": [_turn("assistant", "\n".join(lines))],
        "rejected": [_turn("assistant", "\n".join([*lines[:-1], slip]))],
    }


def _steps(example: Example, trace_format: str) -> Row:
    row, rng = example.row, Rng(f"{example.row['id']}:slip")
    # If every row ended in a slip, late steps would only ever be seen as wrong.
    if rng.chance(0.5):
        lines = row["trace"].split("\n")
        return {"prompt": row["prompt"], "completions": lines, "labels": [True] * len(lines)}
    (*before, _), slip = _refuted_slip(example, rng)
    return {"prompt": row["prompt"], "completions": [*before, slip], "labels": [True] * len(before) + [False]}


class View(NamedTuple):
    index_range: int
    """Which of the disjoint ranges of indices it draws from. Plain rows have range 0."""
    columns: Callable[[Example, str], Row]
    traces: float | None
    """The share of rows that need a trace; None where the user chooses."""


VIEWS = {
    "pretrain": View(1, _pretrain, None),
    "sft": View(2, _sft, None),
    "rl": View(3, _rl, 0),
    "dpo": View(4, _dpo, 1),
    "steps": View(5, _steps, 1),
}
