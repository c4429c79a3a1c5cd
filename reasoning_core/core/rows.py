"""The flat row that every task shares."""

import msgspec

from reasoning_core.core.ids import user_id
from reasoning_core.core.steps import A, C, P, needed
from reasoning_core.core.task import Row, Solved, Task
from reasoning_core.core.trace_styles import styled_trace
from reasoning_core.core.wordings import Say


class _Worded(msgspec.Struct):
    wording: dict[str, int] = {}


def make_row(
    task: Task[P, A, C], solved: Solved[P, C], row_id: str, level: float | None, trace_style: str | None, say: Say
) -> Row:
    """A `trace_style` of None leaves the trace out."""
    problem, steps = solved.problem, solved.steps
    roots = range(len(steps))[-1:] if solved.rests_on is None else solved.rests_on
    depth = len(steps) if roots == range(len(steps)) else len(needed([step.cites for step in steps], roots))
    return {
        "id": row_id,
        "task": task.spec.name,
        "level": level,
        "prompt": task.word(problem, say),
        "answer": solved.answer,
        "trace": styled_trace(task, solved, trace_style, row_id) if trace_style and task.trace_rules.kinds else None,
        "depth": depth or solved.depth,
        "instance": _instance(problem, say),
    }


def _instance(problem: object, say: Say) -> str:
    """The problem as JSON, with each choice of wording other than the first."""
    instance = msgspec.json.encode(problem).decode()
    if not say.chosen:
        return instance
    if not instance.startswith('{"'):
        raise TypeError("a task with several wordings needs a Struct as its problem, to record the choice beside it")
    wording = {name: choice for name, choice in say.chosen.items() if choice}
    return f'{instance[:-1]},"wording":{msgspec.json.encode(wording).decode()}}}' if wording else instance


def wording_in(instance: str) -> Say:
    """What words a stored row's prompt again."""
    return Say(msgspec.json.decode(instance, type=_Worded).wording if instance.startswith("{") else None)


def user_row(task: Task[P, A, C], solved: Solved[P, C]) -> Row:
    """The row of a user's own problem: it has no level, and its id is a hash of its content."""
    row = make_row(task, solved, "", None, "proof", Say())
    row["id"] = user_id(task.spec.name, row["instance"])
    return row
