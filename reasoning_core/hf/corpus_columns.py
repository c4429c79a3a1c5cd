"""Where a corpus keeps its text, messages or tokens, and how one of our rows fills those columns."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import datasets
import pyarrow as pa

from reasoning_core.core.errors import InputError, unknown_name
from reasoning_core.core.task import Row
from reasoning_core.hf.encoding import IGNORED, Encoded, Encoder, can_encode
from reasoning_core.mixing.tokens import TokenCounter

TOKENS = "input_ids"


def _labelled(problem: Encoded) -> list[int]:
    return [int(label != IGNORED) for label in problem.labels]


# What transformers and TRL keep beside the tokens. A collator would fail on a null in one of these.
_BESIDE_TOKENS: dict[str, Callable[[Encoded], list[int]]] = {
    "attention_mask": lambda problem: [1] * len(problem.ids),
    "token_type_ids": lambda problem: [0] * len(problem.ids),
    "position_ids": lambda problem: list(range(len(problem.ids))),
    "seq_lengths": lambda problem: [len(problem.ids)],
    "labels": lambda problem: problem.labels,
    "completion_mask": _labelled,
    "assistant_masks": _labelled,
}


class Found(NamedTuple):
    """A corpus has one of these two columns, or both."""

    content: str | None
    tokens: str | None
    view: str | None
    """The view that `content` needs."""
    beside_tokens: Sequence[str] = ()


def _holds_tokens(dtype: pa.DataType) -> bool:
    return pa.types.is_integer(getattr(dtype, "value_type", pa.null())) and "list" in str(dtype)


def _view_of(column: str, dtype: str) -> str:
    if dtype in ("string", "large_string", "string_view") or (dtype == "null" and column != "messages"):
        return "pretrain"
    if dtype == "null" or "json" in dtype or ("role: " in dtype and "content: " in dtype):
        return "sft"
    raise InputError(f"column {column!r} holds neither text nor messages with a role and a content, nor token ids")


def find_columns(features: datasets.Features, column: str | None, tokenizer: Any) -> Found:
    types = {field.name: field.type for field in features.arrow_schema}
    if column and column not in types:
        raise unknown_name("column", column, types)
    contents = [name for name in types if name.lower() in ("text", "messages")]
    tokens = None
    if column and _holds_tokens(types[column]):
        tokens = column
    elif column:
        contents = [column]
    elif TOKENS in types and _holds_tokens(types[TOKENS]) and (can_encode(tokenizer) or not contents):
        tokens = TOKENS
    if tokens is None and len(contents) != 1:
        raise InputError(f"pass column= to say where the corpus has its text, messages or tokens: {', '.join(types)}")
    if tokens and pa.types.is_fixed_size_list(types[tokens]):
        raise InputError(f"column {tokens!r} has a fixed length, and our rows vary: cast it to a list of any length")
    beside = [name for name in _BESIDE_TOKENS if tokens and name in types and _holds_tokens(types[name])]
    content = contents[0] if len(contents) == 1 else None
    return Found(content, tokens, content and _view_of(content, str(types[content])), beside)


class Counted(NamedTuple):
    value: Any
    tokens: int


def _content(row: Row) -> Any:
    return row["text"] if "text" in row else row["messages"]


class TextColumns:
    """Of a corpus of text or messages, which is tokenised only to count it."""

    def __init__(self, found: Found, counter: TokenCounter) -> None:
        self._column, self._counter = str(found.content), counter

    def theirs(self, row: Row) -> Counted:
        """What a row of the corpus says."""
        return Counted(content := row.get(self._column), self._counter.count(content))

    def ours(self, row: Row) -> Counted:
        """One of our rows in the corpus's columns."""
        return Counted({self._column: _content(row)}, self._counter.count(_content(row)))


class TokenColumns:
    """The same for a corpus that is already tokenised. Its padding counts for nothing."""

    def __init__(self, found: Found, encode: Encoder) -> None:
        self._found, self._column, self._encode = found, str(found.tokens), encode

    def theirs(self, row: Row) -> Counted:
        ids, mask = _as_list(row.get(self._column)), _as_list(row.get("attention_mask"))
        return Counted(ids, sum(mask) if mask else len(ids))

    def ours(self, row: Row) -> Counted:
        (problem,) = self._encode([row])
        columns = {name: _BESIDE_TOKENS[name](problem) for name in self._found.beside_tokens}
        if self._found.content:
            columns[self._found.content] = _content(row)
        return Counted(columns | {self._column: problem.ids}, len(problem.ids))


def _as_list(values: Any) -> list[int]:
    """A stream may give arrays or tensors."""
    return list(values.tolist() if hasattr(values, "tolist") else values or ())
