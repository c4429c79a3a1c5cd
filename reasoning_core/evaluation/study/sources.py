"""The documents of a natural corpus, in an order that the recipe fixes."""

from collections.abc import Iterator, Mapping, Sequence
from glob import glob
from pathlib import Path
from typing import Any

import datasets

from reasoning_core.core.errors import InputError, unknown_name
from reasoning_core.core.rng import stable_hash
from reasoning_core.evaluation.study.recipe import Corpus, expanded
from reasoning_core.mixing.views import conversation
from reasoning_core.models.columns import fields_of, first_filled, text_of
from reasoning_core.models.messages import Message, turn
from reasoning_core.models.records import records_in

Document = str | list[Message]

PASSAGE = 4_000
LARGEST_TEXT = 1_000_000_000
SHUFFLE_BUFFER = 10_000

_NO_REPLIES = "a loss on replies needs a dataset with one column of messages, or a question's column and an answer's"


def documents(corpus: Corpus) -> Iterator[Document]:
    if corpus.dataset is None:
        return iter(_shuffled_passages(_files(corpus)))
    return filter(None, (_document(row, corpus.columns) for row in _rows(corpus)))


def conversations(corpus: Corpus) -> Iterator[list[Message]]:
    """Those that end in a reply, from one column of messages, or from a column of questions and one of answers."""
    for row in _rows(corpus):
        document = _document(row, corpus.columns)
        if isinstance(document, str):
            if len(corpus.columns) != 2:
                raise InputError(_NO_REPLIES)
            question, answer = (row[column] for column in corpus.columns)
            document = exchange(question, answer) if question and answer else []
        if len(document) > 1 and document[-1]["role"] == "assistant":
            yield document


def exchange(question: str, answer: str) -> list[Message]:
    """Someone else's question and answer, laid out as our rows are."""
    return conversation({"prompt": question.strip(), "answer": answer.strip(), "trace": None}, "plain")


def exchanges_in(file: str) -> list[list[Message]]:
    found = []
    for place, record in records_in(expanded(file)):
        try:
            fields = fields_of(record)
            question, answer = (first_filled(fields, part) for part in ("question", "answer"))
            if question is None:
                raise InputError("no question among the fields")
            if answer is not None:
                found.append(exchange(text_of("question", question), text_of("answer", answer)))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    if not found:
        raise InputError(f"{file} holds no question with an answer")
    return found


def _files(corpus: Corpus) -> list[str]:
    return sorted({file for pattern in corpus.files for file in _matches(pattern)})


def _rows(corpus: Corpus) -> datasets.IterableDataset:
    if corpus.dataset is None:
        raise InputError(_NO_REPLIES)
    rows = hub_stream(corpus.dataset, corpus.config, corpus.split, _files(corpus))
    return rows.shuffle(seed=0, buffer_size=SHUFFLE_BUFFER)


def as_text(document: Document) -> str:
    return document if isinstance(document, str) else "\n\n".join(message["content"] for message in document)


def hub_stream(name: str, config: str | None, split: str, files: Sequence[str] = ()) -> datasets.IterableDataset:
    try:
        return datasets.load_dataset(expanded(name), config, data_files=files or None, split=split, streaming=True)
    except Exception as error:  # The Hub's clients share no root exception.
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"cannot load the dataset {name!r}: {cause}") from None


def _matches(pattern: str) -> list[str]:
    if found := [file for file in glob(expanded(pattern), recursive=True) if Path(file).is_file()]:
        return found
    raise InputError(f"no file of the corpus matches {pattern[:200]!r}")


def _shuffled_passages(files: Sequence[str]) -> list[str]:
    if sum(Path(file).stat().st_size for file in files) > LARGEST_TEXT:
        raise InputError(f'plain text is shuffled in memory: above {LARGEST_TEXT:,} bytes use dataset = "json"')
    # With no passage twice, none is in both training and validation.
    return sorted({passage for file in files for passage in _passages(file)}, key=stable_hash)


def _passages(file: str) -> Iterator[str]:
    """A file's text, cut at the first blank line after each `PASSAGE` characters."""
    try:
        text = Path(file).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text: save it as UTF-8") from None
    start = 0
    while start < len(text):
        ends = (text.find(mark, start + PASSAGE, start + 2 * PASSAGE) for mark in ("\n\n", "\n", " "))
        end = next((end for end in ends if end >= 0), start + 2 * PASSAGE)
        if passage := text[start:end].strip():
            yield passage
        start = end


def _document(row: Mapping[str, Any], columns: Sequence[str]) -> Document:
    for column in columns:
        if column not in row:
            raise unknown_name("corpus column", column, row)
    parts = [row[column] for column in columns if row[column]]
    if all(isinstance(part, str) for part in parts):
        return "\n\n".join(parts)
    try:
        (messages,) = parts
        # Turns that only call a tool have no content.
        return [turn(str(one["role"]), str(one["content"])) for one in messages if one["content"]]
    except (ValueError, TypeError, KeyError):
        raise InputError("the corpus's columns must hold text, or be one column of roles and contents") from None
