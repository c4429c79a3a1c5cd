"""Read a file of replies, each with its question."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from reasoning_core.core.errors import InputError
from reasoning_core.mixing.views import REASONING_FIELDS
from reasoning_core.models.messages import Reply, well_formed
from reasoning_core.models.questions import Question, question_of_record
from reasoning_core.models.records import records_in

_REPLY_FIELDS = ("reply", "response", "completion", "output", "messages", "trace")


def _reply(fields: dict[str, Any]) -> Reply:
    name = next((name for name in _REPLY_FIELDS if name in fields), None)
    if name is None:
        raise InputError(f"no 'reply' among the fields {', '.join(fields)[:200]}")
    text, holder = fields[name], fields
    if isinstance(text, list) and text and all(isinstance(message, dict) for message in text):
        holder = text[-1]
        if holder.get("role") != "assistant":
            raise InputError(f"the last turn of {name!r} is not the assistant's")
        text = holder.get("content")
    thinking = next((holder[field] for field in REASONING_FIELDS if holder.get(field)), "")
    if not (isinstance(text, str | int | float | None) and isinstance(thinking, str)):
        raise InputError(f"{name!r} and its thinking must be text")
    reason = "length" if fields.get("finish_reason") == "length" else "stop"
    return Reply(well_formed("" if text is None else str(text)), well_formed(thinking), reason)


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
        fields = {name.strip().lower(): value for name, value in record.items()}
        try:
            reply = _reply(fields)
            if known is None:
                question = question_of_record(_with_prompt(fields), str(fields.get("source") or source))
            elif (name := str(fields.get("id"))) in known:
                question = known[name]
            else:
                raise InputError(f"no question has the id {name[:100]!r}")
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        yield place, question, reply
