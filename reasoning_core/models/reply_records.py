"""Find a model's reply among a record's fields."""

from collections.abc import Mapping
from typing import Any

from reasoning_core.core.completions import THINKING_FIELDS
from reasoning_core.core.errors import InputError
from reasoning_core.models.columns import REPLY_COLUMNS
from reasoning_core.models.messages import FAILED_ENDINGS, Reply, reply_of


def reply_column(fields: Mapping[str, Any], names: tuple[str, ...] = REPLY_COLUMNS) -> str:
    name = next((name for name in names if name in fields), None)
    if name is None:
        raise InputError(f"no 'reply' among the fields {', '.join(fields)[:200]}")
    return name


def reply_in(fields: Mapping[str, Any], name: str) -> Reply:
    """The reply under `name`: a text, a number, or a conversation that ends with the assistant's turn."""
    value = fields[name]
    # A question set's own `reasoning` column is its author's, and not the model's.
    message = {field: fields.get(field) for field in THINKING_FIELDS if field != "reasoning"} | {"content": value}
    if isinstance(value, dict) and "content" in value:
        value = [{"role": "assistant"} | value]
    if isinstance(value, list) and value and all(isinstance(one, dict) and "role" in one for one in value):
        if value[-1]["role"] not in ("assistant", "model"):
            raise InputError(f"the last turn of {name!r} is not the assistant's")
        message = value[-1]
    elif isinstance(value, int | float):
        message["content"] = str(value)
    elif name == "messages" and value is not None:
        raise InputError("'messages' must be a list of turns, each with a 'role' and a 'content'")
    ending = str(fields.get("finish_reason") or "stop").strip().lower()
    # `eval` records a reply that was cut off under `outcome`.
    is_unfinished = ending in FAILED_ENDINGS or fields.get("outcome") == "cut_off"
    try:
        return reply_of(message, "length" if is_unfinished else ending)
    except TypeError:
        raise InputError(f"{name!r} must be text, or messages that hold the assistant's text") from None
