"""Tokenise a stream, and pack whole problems into sequences."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from warnings import warn

import datasets
from rapidfuzz.distance import Prefix

from reasoning_core.core.errors import InputError, unknown_name
from reasoning_core.core.rng import Rng, stable_hash
from reasoning_core.core.task import Row
from reasoning_core.generation import locate, whole_number
from reasoning_core.hf.positions import Positions
from reasoning_core.mixing.limits import Displacements
from reasoning_core.mixing.mix import Mix
from reasoning_core.mixing.templates import adds_empty_thinking, trace_format_for
from reasoning_core.mixing.views import prompt_in

LOSSES = ("all", "reply")
IGNORED = -100
ROWS_AT_ONCE = 1_024
"""Rows are packed a batch at a time. Larger batches fill their sequences better, and are slower to start and resume."""


class Encoded(NamedTuple):
    ids: list[int]
    first_label: int


class Encoder:
    """Rows with `text` or `messages` as tokens, each ending in the end token."""

    def __init__(self, tokenizer: Any, loss: str) -> None:
        self._tokenizer, self._loss = tokenizer, loss

    def __call__(self, rows: list[Row]) -> list[Encoded]:
        tokenizer, texts = self._tokenizer, list(map(self._text, rows))
        # A chat template writes its own special tokens.
        batch = tokenizer(texts, add_special_tokens="text" in rows[0], return_attention_mask=False, verbose=False)
        encoded = []
        for place, (row, ids) in enumerate(zip(rows, batch["input_ids"], strict=True)):
            if ids[-1] != tokenizer.eos_token_id:
                ids.append(tokenizer.eos_token_id)
            # Nothing in one problem should predict the first token of the next.
            first = batch.char_to_token(place, self._reply_start(row, texts[place])) if self._loss == "reply" else 1
            encoded.append(Encoded(ids, first))
        return encoded

    def _text(self, row: Row) -> str:
        if "text" in row:
            return str(row["text"])
        return str(self._tokenizer.apply_chat_template(row["messages"], tokenize=False)).rstrip()

    def _reply_start(self, row: Row, text: str) -> int:
        """The place of the reply's first character that is not white space, which a tokenizer may drop."""
        if "text" in row:
            start = len(prompt_in(row))
        else:
            asked = self._tokenizer.apply_chat_template(
                row["messages"][:-1], tokenize=False, add_generation_prompt=True
            )
            start = Prefix.similarity(asked, text)
        return len(text) - len(text[start:].lstrip())


def joined(problems: Iterable[Encoded]) -> tuple[list[int], list[int], list[int]]:
    """The `input_ids`, `labels` and `position_ids` of one sequence."""
    ids, labels, positions = list[int](), list[int](), list[int]()
    for problem in problems:
        ids += problem.ids
        labels += [IGNORED] * problem.first_label + problem.ids[problem.first_label :]
        positions += range(len(problem.ids))
    return ids, labels, positions


class Packer:
    def __init__(self, rows: Mix, tokenizer: Any, length: int, loss: str) -> None:
        self._rows, self._encode, self._length = rows, Encoder(tokenizer, loss), length
        self._displacements = Displacements(length)

    def __call__(self, columns: Mapping[str, Sequence[Any]]) -> dict[str, list[list[int]]]:
        rows = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
        problems = list(map(self._fitting, rows, self._encode(rows)))
        bins = best_fit([len(problem.ids) for problem in problems], self._length)
        packed: dict[str, list[list[int]]] = {"input_ids": [], "labels": [], "position_ids": []}
        # Best fit fills the sequences of long problems first.
        for members in Rng(rows[0]["id"]).shuffled(bins):
            for column, values in zip(packed.values(), joined(map(problems.__getitem__, members)), strict=True):
                column.append(values)
        return packed

    def _fitting(self, row: Row, encoded: Encoded) -> Encoded:
        """The row, or else its stand-in."""
        given = row
        if len(encoded.ids) > self._length:
            for given in self._rows.stand_ins(*locate(row["id"]), stable_hash(row["id"])):
                if len((encoded := self._encode([given])[0]).ids) <= self._length:
                    break
        self._displacements.count(row["task"], row["level"], given)
        return encoded


def best_fit(sizes: Sequence[int], room: int) -> list[list[int]]:
    """Best-fit decreasing: the indices of the items in each bin.

    >>> best_fit([3, 6, 4, 7], 10)
    [[3, 0], [1, 2]]
    """
    bins: list[list[int]] = []
    spaces: list[tuple[int, int]] = []
    for item in sorted(range(len(sizes)), key=lambda item: -sizes[item]):
        place = bisect_left(spaces, (sizes[item], 0))
        space, chosen = spaces.pop(place) if place < len(spaces) else (room, len(bins))
        if chosen == len(bins):
            bins.append([])
        bins[chosen].append(item)
        insort(spaces, (space - sizes[item], chosen))
    return bins


def _mix_under(stream: object) -> Mix:
    source = getattr(stream, "_ex_iterable", None)
    while type(source).__name__ in ("TakeExamplesIterable", "SkipExamplesIterable"):
        source = source.ex_iterable  # type: ignore[union-attr]
    if not isinstance(source, Positions) or source.mix.view not in ("pretrain", "sft"):
        raise InputError(
            "pack takes a stream of the pretrain or sft view, from rc.mix or rc.load_dataset, before any map"
        )
    return source.mix


def pack(stream: datasets.IterableDataset, tokenizer: Any, length: int, loss: str = "all") -> datasets.IterableDataset:
    """Sequences of whole problems, of at most `length` tokens: `input_ids`, `labels` and `position_ids`.

    With `loss="reply"`, only the tokens of each reply are labelled.
    """
    rows = _mix_under(stream)
    if loss not in LOSSES:
        raise unknown_name("loss", loss, LOSSES)
    if not getattr(tokenizer, "is_fast", False) or tokenizer.eos_token_id is None:
        raise InputError("pack needs a fast transformers tokenizer with an end token, as AutoTokenizer gives")
    if rows.view == "sft" and not tokenizer.chat_template:
        raise InputError("the sft view needs a tokenizer with a chat template: pack the pretrain view instead")
    if (
        rows.view == "sft"
        and rows.traces
        and adds_empty_thinking(tokenizer, trace_format_for(tokenizer, rows.trace_format))
    ):
        warn("this chat template puts empty thinking before the steps: give rc.mix the tokenizer too", stacklevel=2)
    packer = Packer(rows, tokenizer, whole_number("length", length, least=1), loss)
    return stream.map(packer, batched=True, batch_size=ROWS_AT_ONCE, remove_columns=stream.column_names)
