"""A reply as one text, from whatever a trainer, a server or a data frame hands over."""

from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

from reasoning_core.core.thinking import CLOSE, OPEN, in_common_form

THINKING_FIELDS = ("reasoning_content", "thinking", "reasoning")
_LARGEST_NUMBER = 10**200


def reply_text(completion: object, thinking_opened: bool = False) -> str:
    """A text, a number, a message or the last assistant message of a list, with any thinking in tags.

    Anything else is an empty reply. `thinking_opened` says that the prompt ended inside the thinking.
    """
    thinking = ""
    if isinstance(completion, str):
        text = completion
    elif message := _message_in(plain_value(completion)):
        thinking, text = thinking_and_text(message)
    else:
        text = _content(completion)
    if thinking:
        return f"{OPEN}{thinking}{CLOSE}{text}" if text.strip() else f"{OPEN}{thinking}"
    return f"{OPEN}{text}" if thinking_opened and not in_common_form(text).lstrip().startswith(OPEN) else text


def thinking_and_text(message: Mapping[str, Any]) -> tuple[str, str]:
    """A message's thinking is in a field of its own, or among the parts of its content."""
    return _thinking_of(message), _content(message.get("content"))


def plain_value(value: Any) -> Any:
    """A NumPy array or scalar as Python's own list or number; anything else as it is."""
    return value.tolist() if hasattr(value, "dtype") and hasattr(value, "tolist") else value


def _mappings(value: object) -> list[Mapping[str, Any]]:
    value = plain_value(value)
    return [part for part in (value if isinstance(value, list | tuple) else [value]) if isinstance(part, Mapping)]


def _message_in(completion: object) -> Mapping[str, Any] | None:
    turns = _mappings(completion)
    if turns and all("type" in part and "role" not in part for part in turns):
        return {"content": turns}
    # A user's turn is never the reply.
    said = [turn for turn in turns if turn.get("role", "assistant") in ("assistant", "model")]
    return said[-1] if said else {"content": ""} if turns else None


def _is_thinking(part: Mapping[str, Any]) -> bool:
    return part.get("type") in THINKING_FIELDS


def _text_in(value: object) -> str:
    """A text, or the texts of a list of parts."""
    if isinstance(value, str):
        return value
    return "".join(part["text"] for part in _mappings(value) if isinstance(part.get("text"), str))


def _thinking_of(message: Mapping[str, Any]) -> str:
    in_field = next(filter(None, (_text_in(message.get(field)) for field in THINKING_FIELDS)), "")
    parts = filter(_is_thinking, _mappings(message.get("content")))
    return in_field or "".join(_text_in(part.get(part["type"])) or _text_in(part) for part in parts)


def _content(value: object) -> str:
    value = plain_value(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, Real):
        # Python refuses to print a very long integer.
        sizes = (getattr(value, "numerator", 0), getattr(value, "denominator", 0))
        return str(value) if max(map(abs, sizes)) < _LARGEST_NUMBER else ""
    if isinstance(value, str | Decimal):
        return str(value)
    return _text_in([part for part in _mappings(value) if not _is_thinking(part)])
