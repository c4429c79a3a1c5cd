"""Rows of the pretrain and sft views as tokens, the same in packed sequences, in a corpus and in Megatron's files."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple
from warnings import warn

from rapidfuzz.distance import Prefix

from reasoning_core.core.errors import InputError, unknown_name
from reasoning_core.core.task import Row
from reasoning_core.mixing.mix import Mix
from reasoning_core.mixing.templates import adds_empty_thinking, trace_format_for
from reasoning_core.mixing.views import prompt_in

LOSSES = ("all", "reply")
IGNORED = -100
_QUESTION = "Add 17 and 25."


class Encoded(NamedTuple):
    ids: list[int]
    first_label: int

    @property
    def labels(self) -> list[int]:
        return [IGNORED] * self.first_label + self.ids[self.first_label :]


def can_encode(tokenizer: Any) -> bool:
    return bool(getattr(tokenizer, "is_fast", False)) and tokenizer.eos_token_id is not None


class Encoder:
    """Rows with `text` or `messages` as tokens, each ending in the end token."""

    def __init__(self, tokenizer: Any, loss: str) -> None:
        self._tokenizer, self._loss = tokenizer, loss

    def __call__(self, rows: Sequence[Row]) -> list[Encoded]:
        texts, end, backend = self._texts(rows), self._tokenizer.eos_token_id, self._tokenizer.backend_tokenizer
        # The backend keeps the limits of the tokenizer's last call, and transformers sets them again at its next.
        if backend.truncation or backend.padding:
            backend.no_truncation()
            backend.no_padding()
        # The fast way keeps no offsets. A chat template writes its own special tokens.
        encode = backend.encode_batch_fast if self._loss == "all" else backend.encode_batch
        encoded = []
        for row, text, encoding in zip(rows, texts, encode(texts, add_special_tokens="text" in rows[0]), strict=True):
            if (ids := encoding.ids)[-1] != end:
                ids.append(end)
            # Nothing in one problem should predict the first token of the next.
            first = 1 if self._loss == "all" else encoding.char_to_token(self._reply_start(row, text))
            encoded.append(Encoded(ids, first))
        return encoded

    def tokens_of(self, row: Row) -> int:
        return len(self([row])[0].ids)

    def _texts(self, rows: Sequence[Row]) -> list[str]:
        if "text" in rows[0]:
            return [row["text"] for row in rows]
        texts = self._tokenizer.apply_chat_template([row["messages"] for row in rows], tokenize=False)
        return [text.rstrip() for text in texts]

    def _asked(self, turns: Sequence[Row]) -> str:
        return str(self._tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True))

    @cached_property
    def _cue(self) -> str:
        """What the chat template puts between a question and its reply."""
        return self._asked([{"role": "user", "content": _QUESTION}]).rpartition(_QUESTION)[2]

    def _reply_start(self, row: Row, text: str) -> int:
        """The place of the reply's first character that is not white space, which a tokenizer may drop."""
        if "text" in row:
            start = len(prompt_in(row))
        elif text.count(cued := row["messages"][-2]["content"] + self._cue) == 1:
            start = text.index(cued) + len(cued)
        else:  # the template has changed the question, or opens a reply otherwise than it cues one
            start = Prefix.similarity(self._asked(row["messages"][:-1]), text)
        return len(text) - len(text[start:].lstrip())


def encoder_for(rows: Mix, tokenizer: Any, loss: str = "all") -> Encoder:
    """Refuses a tokenizer that does not suit the mix."""
    if rows.view not in ("pretrain", "sft"):
        raise InputError("only the pretrain and sft views are tokenised: name one, as in pretrain-planning-l3")
    if loss not in LOSSES:
        raise unknown_name("loss", loss, LOSSES)
    if not can_encode(tokenizer):
        raise InputError("tokenising needs a fast transformers tokenizer with an end token, as AutoTokenizer gives")
    if rows.view == "sft" and not tokenizer.chat_template:
        raise InputError("the sft view needs a tokenizer with a chat template: use the pretrain view instead")
    if (
        rows.view == "sft"
        and rows.traces
        and adds_empty_thinking(tokenizer, trace_format_for(tokenizer, rows.trace_format))
    ):
        warn("this chat template puts empty thinking before the steps: give rc.mix the tokenizer too", stacklevel=3)
    return Encoder(tokenizer, loss)
