"""Read a file of replies, each with its question."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from reasoning_core.core.completions import THINKING_FIELDS
from reasoning_core.core.errors import InputError
from reasoning_core.grading import row_in
from reasoning_core.models.columns import COLUMNS, fields_of, id_in
from reasoning_core.models.messages import Reply
from reasoning_core.models.questions import Question, question_of_record
from reasoning_core.models.records import records_in
from reasoning_core.models.reply_records import reply_column, reply_in

# The columns of our rows and views, and what is known to stand beside a reply.
_NOT_REPLIES = frozenset(
    [
        *("task", "level", "depth", "instance", "row", "trace", "messages", "text", "verified_by"),
        *("", "source", "split", "model", "finish_reason"),
        *THINKING_FIELDS,
        *(name for names in COLUMNS.values() for name in names),
    ]
)


def _require_no_other_reply(fields: Mapping[str, Any], name: str, question: Question, reply: Reply) -> None:
    """One of our rows holds the solver's own reply, which must not pass for a model's under a name unknown to us."""
    others = [field for field, value in fields.items() if field not in _NOT_REPLIES and isinstance(value, str | list)]
    if not others or question.row is None or name not in ("messages", "trace"):
        return
    try:
        steps = row_in({"id": question.id})["trace"].rpartition("\n")[0]
    except InputError:
        steps = ""
    if steps in reply.whole or reply.whole in ("", question.demonstration(worked=False)[1]):
        raise InputError(
            f"{name!r} is the solver's own, and the reply may be in {', '.join(others)[:200]}: name its field 'reply'"
        )


def _with_prompt(fields: dict[str, Any]) -> dict[str, Any]:
    """A conversation's last user turn is its question."""
    for name in ("prompt", "messages"):
        if isinstance(turns := fields.get(name), list):
            asked = [turn.get("content") for turn in turns if isinstance(turn, dict) and turn.get("role") == "user"]
            if asked:
                return fields | {"prompt": asked[-1]}
    return fields


def read_replies(
    path: str | Path, known: Mapping[str, Question] | None = None
) -> Iterator[tuple[str, Question, Reply]]:
    """The place, the question and the reply of each record. With `known`, a record names its question by `id`."""
    source = Path(path).name.partition(".")[0]
    for place, record in records_in(path):
        try:
            fields = fields_of(record)
            column = reply_column(fields)
            reply = reply_in(fields, column)
            if known is None:
                question = question_of_record(_with_prompt(fields), str(fields.get("source") or source))
            elif (name := id_in(fields) or "") in known:
                question = known[name]
            else:
                raise InputError(f"no question has the id {name[:100]!r}" if name else "the reply has no 'id'")
            _require_no_other_reply(fields, column, question, reply)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        yield place, question, reply
