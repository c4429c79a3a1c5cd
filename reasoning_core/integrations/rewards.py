"""What every framework's adapter does with a completion."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from reasoning_core.core.completions import reply_text as reply_text
from reasoning_core.core.thinking import is_in_marker, split_thinking
from reasoning_core.grading import grade, step_format
from reasoning_core.rewarding import checked_process, reward_parts

Completion = str | Sequence[Mapping[str, Any]] | None
REASONS = ("correct", "wrong", "no_answer", "unreadable", "cut_off")

# A line of prose that stops after a word, or any line that stops where more must follow.
_UNFINISHED = re.compile(r"^(?![-*•#]|\d++[.)] )(?:\S++ ++){3,}\S*[a-z]$|[,;:(=+]$")


class Outcome(NamedTuple):
    score: float
    reason: str
    """One of `REASONS`."""
    parts: dict[str, float]
    """The `answer`, and the `work` where `process` is above 0, each from 0 to 1."""

    @property
    def correct(self) -> bool:
        return self.reason == "correct"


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


@dataclass(frozen=True)
class Scorer:
    """`rc.reward` with the options that every adapter takes."""

    partial: bool = False
    process: float = 0
    thinking_opened: bool = False

    def __post_init__(self) -> None:
        checked_process(self.process)

    def __call__(self, completion: Completion, row: Mapping[str, Any], cut_off: bool = False) -> Outcome:
        reply = "" if cut_off else reply_text(completion, self.thinking_opened)
        parts = reward_parts(reply, row, self.partial, self.process)
        apart = {"answer": parts.answer} if parts.work is None else {"answer": parts.answer, "work": parts.work}
        return Outcome(parts.total, "cut_off" if cut_off else parts.grade.reason, apart)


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
