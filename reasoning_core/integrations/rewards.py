"""What every framework's adapter does with a completion."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from reasoning_core.core.completions import reply_text as reply_text
from reasoning_core.core.thinking import is_in_marker, split_thinking
from reasoning_core.grading import grade, step_format
from reasoning_core.rewarding import reward_parts

Completion = str | Sequence[Mapping[str, Any]] | None
REASONS = ("correct", "wrong", "no_answer", "unreadable", "cut_off")

# A line of prose that stops after a word, or any line that stops where more must follow.
_UNFINISHED = re.compile(r"^(?![-*•#]|\d++[.)] )(?:\S++ ++){3,}\S*[a-z]$|[,;:(=+]$")


class Outcome(NamedTuple):
    score: float
    reason: str
    """One of `REASONS`."""


class MarkerDecoder:
    """Restores the thinking markers that a trainer strips from a completion along with other special tokens."""

    def __init__(self, tokenizer: Any) -> None:
        added = getattr(tokenizer, "added_tokens_decoder", {})
        special = {id_: token.content for id_, token in added.items() if token.special}
        self._tokenizer = tokenizer
        self._markers = {id_ for id_, token in special.items() if is_in_marker(token)}
        self._others = special.keys() - self._markers

    def restored(self, completion: Completion, ids: Sequence[int]) -> Completion:
        """`completion`, or the text of its `ids` if only that shows its thinking."""
        # Most completions hold no marker but their end token, and need not be decoded again.
        if self._markers.isdisjoint(ids[:-1]) or split_thinking(reply_text(completion)).thinking:
            return completion
        text: str = self._tokenizer.decode([id_ for id_ in ids if id_ not in self._others], skip_special_tokens=False)
        return text if split_thinking(text).thinking else completion


def outcome(
    reply: str, row: Mapping[str, Any], *, partial: bool = False, process: float = 0, cut_off: bool = False
) -> Outcome:
    parts = reward_parts("" if cut_off else reply, row, partial, process)
    return Outcome(parts.total, "cut_off" if cut_off else parts.grade.reason)


def breaks_off(reply: str, row: Mapping[str, Any]) -> bool:
    """For frameworks that do not say why a completion stopped: whether it stops in mid-sentence after its answer."""
    (thinking, visible), extracted = split_thinking(reply), grade(reply, row).extracted
    if thinking or extracted is None or extracted not in visible:
        return False
    last_line = visible.rpartition(extracted)[2].rstrip().rpartition("\n")[2]
    return bool(_UNFINISHED.search(last_line[-500:].lstrip()))


def with_step_format(row: Mapping[str, Any]) -> dict[str, Any]:
    """For `dataset.map` on the rl view: a system message that teaches the task's steps."""
    return {"prompt": [{"role": "system", "content": step_format(row["task"])}, *row["prompt"]]}
