"""Grade replies and check traces against a stored row."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

import msgspec

from reasoning_core.claims.reader import ClaimReader, Mathematics, find_claims
from reasoning_core.core.claims import ClaimReport
from reasoning_core.core.completions import plain_value, reply_text
from reasoning_core.core.errors import InputError
from reasoning_core.core.grader import Grade, Grader
from reasoning_core.core.ids import parse_id, without_variant
from reasoning_core.core.trace_check import TraceReport, check_reply
from reasoning_core.core.trace_styles import run_search
from reasoning_core.generation import generate, regenerate
from reasoning_core.registry import FAMILIES, get_task

AnyGrader = Grader[Any, Any, Any]

# A release that generates each past version of the built-in tasks.
RELEASE_OF_VERSION = {1: "0.1.0"}
_COLUMNS = ("task", "instance", "answer")


@lru_cache(maxsize=64)
def regenerated(row_id: str) -> Mapping[str, Any]:
    named = parse_id(row_id)
    task = without_variant(named.task)
    current = get_task(task).spec.version
    if named.version != current:
        release = RELEASE_OF_VERSION.get(named.version) if task in FAMILIES else None
        maker = f"release {release}" if release else "the release that made it"
        raise InputError(
            f"{row_id} holds no instance, and is from version {named.version} of {task}, where this library "
            f"generates version {current}: grade it with {maker}"
        )
    return regenerate(row_id)


def row_in(record: Mapping[str, Any]) -> Mapping[str, Any]:
    """The row that a user's record is about: under `row`, among its own fields, or named by its `id`."""
    if isinstance(record.get("row"), Mapping):
        record = record["row"]
    if record.get("instance") is not None:
        return record
    if not isinstance(record.get("id"), str):
        raise InputError("there is neither a row (with 'task', 'answer' and 'instance') nor an 'id'")
    return regenerated(record["id"])


def grader_of(row: Mapping[str, Any]) -> AnyGrader:
    """The grader of a row of any view, as a mapping or a pandas `Series`."""
    if not hasattr(row, "keys") or not hasattr(row, "get"):
        raise InputError(f"a row is a mapping of columns, not a {type(row).__name__}")
    task, instance, answer = row.get("task"), row.get("instance"), row.get("answer")
    if isinstance(task, str) and isinstance(instance, str):
        answer = answer if isinstance(answer, str) else _answer_text(task, answer)
        if answer is not None:
            return _grader(task, instance, answer)
    row_id = row.get("id")
    if isinstance(row_id, str) and ":" in row_id:
        full = regenerated(row_id)
        if not isinstance(instance, str) or instance == full["instance"]:
            return _grader(full["task"], full["instance"], full["answer"])
    missing = next(column for column in _COLUMNS if not isinstance(row.get(column), str))
    raise InputError(
        f"the row has no {missing!r} text; grading needs 'task', 'answer' and 'instance', or the row's 'id'"
    )


def _answer_text(task: str, answer: object) -> str | None:
    """The text of an answer that a data frame made a number, or None where some of that text may be lost."""
    answer = plain_value(answer)
    found = get_task(task)
    is_verbatim = found.spec.verbatim or found.answer_type.verbatim
    if is_verbatim or not isinstance(answer, int | float) or not abs(answer) < 1e15:
        return None
    return str(answer) if isinstance(answer, int) else f"{answer:.15g}"


# Trainers grade a group of replies to each problem.
@lru_cache(maxsize=64)
def _grader(name: str, instance: str, answer: str) -> AnyGrader:
    task = get_task(name)
    try:
        problem = msgspec.json.decode(instance, type=task.problem_type)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise InputError(f"the row's instance is not a {name} problem: {error}") from None
    return Grader(task, problem, answer)


def grade(reply: object, row: Mapping[str, Any]) -> Grade:
    """Grade a model's reply by its meaning. It may be a text, a number or messages. No reply makes this raise."""
    return grader_of(row).grade(reply_text(reply))


def score_answer(reply: object, row: Mapping[str, Any], partial: bool = False) -> float:
    """1.0 or 0.0; with `partial`, the task's graded measure."""
    result = grade(reply, row)
    return result.partial if partial else float(result.correct)


def check_trace(row: Mapping[str, Any], trace: str | None) -> TraceReport:
    """Check each step of a trace, or of the thinking in a whole reply. The row's own trace is not consulted."""
    grader, text = grader_of(row), reply_text(trace)
    return check_reply(grader, text, ClaimReader(grader.facts, text))


def check_claims(text: str, row: Mapping[str, Any] | None = None) -> ClaimReport:
    """Find the statements of a free text that can be decided. With a row, also those that its problem decides."""
    return find_claims(reply_text(text), Mathematics() if row is None else grader_of(row).facts)


def search_trace(row: Mapping[str, Any]) -> str | None:
    """The `search` trace of any row, be it stored or a user's own problem. None if it would be too long."""
    grader = grader_of(row)
    search = grader.task.search(grader.problem)
    if search is not None:
        return run_search(grader.task, grader.problem, search)[1]
    # The task's proof is already a search.
    trace = row["trace"] if isinstance(row.get("trace"), str) else regenerate(row.get("id", ""))["trace"]
    return "\n".join(step.text for step in check_trace(row, trace).steps if step.verdict != "withdrawn") or None


@cache
def step_format(task: str) -> str:
    """A task's step notation with a worked example, for a model's prompt."""
    rules = get_task(task).trace_rules
    if not rules.kinds:
        raise InputError(f"{task} has no trace, and so no notation for steps")
    example = min(
        (generate(task, index=index) for index in range(12)), key=lambda row: len(row["prompt"] + row["trace"])
    )
    parts = ["Reason in small steps, one a line, with no other text. The kinds of step are:"]
    parts += [f"- {notation}" for notation in rules.kinds.values()]
    if rules.shows_citations:
        parts.append('Number the lines, and end each with what it uses, if anything, as in "(from 1, 2)".')
    parts.append('The last line is "Answer: " and the answer, as a JSON string if it has several lines.')
    parts += ["", "Example problem:", example["prompt"], "", "Example steps:", example["trace"]]
    return "\n".join(parts)
