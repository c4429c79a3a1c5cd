"""Which of our trace formats a tokenizer's chat template keeps."""

from collections.abc import Sequence
from typing import Any

from reasoning_core.core.errors import InputError
from reasoning_core.core.thinking import CLOSE, in_common_form
from reasoning_core.mixing.views import TRACE_FORMATS, conversation

_STEP = "17 + 25 = 42"
_ROW = {"prompt": "Add 17 and 25.", "trace": f"{_STEP}\nAnswer: 42", "answer": "42"}


def _rendered(tokenizer: Any, trace_format: str) -> str:
    return str(tokenizer.apply_chat_template(conversation(_ROW, trace_format), tokenize=False))


def adds_empty_thinking(tokenizer: Any, trace_format: str) -> bool:
    """Whether the template closes a block of thinking before the steps have begun."""
    before_steps = in_common_form(_rendered(tokenizer, trace_format)).partition(_STEP)[0]
    return CLOSE in before_steps.rpartition(_ROW["prompt"])[2]


def trace_format_for(tokenizer: Any, asked: str | None, offered: Sequence[str] = TRACE_FORMATS) -> str:
    """`asked`, unless the template drops its steps; for None, the best of those `offered`."""
    if not getattr(tokenizer, "chat_template", None):
        return asked or "plain"
    kept = [name for name in TRACE_FORMATS if _STEP in _rendered(tokenizer, name)]
    if asked in TRACE_FORMATS and asked not in kept:
        hint = f"use {' or '.join(map(repr, kept))}" if kept else "turn traces off"
        raise InputError(f"this chat template drops the steps of trace_format={asked!r}: {hint}")
    if asked:
        return asked
    liked = [name for name in ("field", "plain", "think") if name in kept and name in offered]
    return next((name for name in liked if not adds_empty_thinking(tokenizer, name)), "plain")
