"""From documents to the tokens of one run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import datasets
import msgspec
import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from reasoning_core.core.errors import InputError
from reasoning_core.core.files import read_json, replacing, write_json
from reasoning_core.core.ids import parse_id, without_variant
from reasoning_core.evaluation.study.recipe import Arm, Recipe
from reasoning_core.evaluation.study.sources import Document, as_text, documents
from reasoning_core.hf.streams import mix_into

Tokens = NDArray[np.int32]

DOCUMENTS_AT_ONCE = 256


class Stored(msgspec.Struct):
    chat: bool
    """Whether documents are conversations in the tokenizer's template, or texts."""
    lengths: dict[int, int]
    """For each number of natural tokens that an arm takes, the documents that hold them."""


class Packed(msgspec.Struct):
    natural_tokens: int
    our_tokens: int
    rows_by_task: dict[str, int]
    too_long: float = 0.0
    """The share of the added rows that were left out for their length."""


def read_tokens(path: Path) -> Tokens:
    return np.memmap(path, np.int32, mode="r")


def _encoded(tokenizer: Any, batch: Sequence[Document]) -> list[list[int]]:
    if isinstance(batch[0], str):
        return list(tokenizer(list(batch), return_attention_mask=False)["input_ids"])
    return list(tokenizer.apply_chat_template(list(batch), tokenize=True, return_dict=False))


def _write_tokens(path: Path, tokenizer: Any, source: Iterable[tuple[str, Document]]) -> Counter[str]:
    """Write labelled documents end to end, with an end token after each text. Returns the tokens by label."""
    rest, counts = iter(source), Counter[str]()
    with replacing(path) as file, tqdm(desc="packing", unit="token", unit_scale=True, leave=False, disable=None) as bar:
        while batch := list(islice(rest, DOCUMENTS_AT_ONCE)):
            for (label, document), ids in zip(batch, _encoded(tokenizer, [one for _, one in batch]), strict=True):
                ending = [tokenizer.eos_token_id] if isinstance(document, str) else []
                file.write(np.array(ids + ending, np.int32).tobytes())
                counts[label] += len(ids)
                bar.update(len(ids))
    return counts


class NaturalText:
    """The corpus, read once into a folder: validation tokens, and then the documents that all runs draw on."""

    def __init__(self, recipe: Recipe, tokenizer: Any, folder: Path) -> None:
        self.recipe, self.tokenizer = recipe, tokenizer
        self.validation = folder / "validation.tokens"
        self._documents = folder / "train.jsonl"
        index, sizes = folder / "corpus.json", {recipe.natural_tokens(arm) for arm in recipe.arms.values()}
        known = set(read_json(index, Stored).lengths) if index.exists() else set()
        if not sizes <= known:
            write_json(index, self._store(sorted(sizes | known), extending=bool(known)))
        self.stored = read_json(index, Stored)

    def _source(self) -> Iterator[Document]:
        source = documents(self.recipe.corpus)
        return source if self.tokenizer.chat_template else map(as_text, source)

    def _sizes(self, batch: Sequence[Document]) -> list[int]:
        return list(map(len, _encoded(self.tokenizer, batch)))

    def _write_validation(self, validation: Sequence[Document]) -> None:
        _write_tokens(self.validation, self.tokenizer, (("", document) for document in validation))

    def validation_sequences(self) -> Iterable[Tokens]:
        """They overlap by one token, so that every token but the first is predicted once."""
        tokens, context = read_tokens(self.validation), self.recipe.training.context
        return (tokens[start : start + context] for start in range(0, len(tokens) - 1, context - 1))

    def batches(self, path: Path, seed: int) -> "Batches":
        tokens, training = read_tokens(path), self.recipe.training
        sequences = tokens[: len(tokens) // training.context * training.context].reshape(-1, training.context)
        return Batches(sequences, training.batch, seed)

    def _store(self, sizes: list[int], extending: bool) -> Stored:
        source = self._source()
        validation = list(islice(source, self.recipe.corpus.validation_documents))
        if extending:
            source = self._unchanged(source)
        lengths: dict[int, int] = {}
        tokens = count = 0
        with replacing(self._documents) as file:
            while tokens < sizes[-1]:
                if not (batch := list(islice(source, DOCUMENTS_AT_ONCE))):
                    raise InputError(
                        f"the corpus has {tokens:,} tokens after validation, and an arm needs {sizes[-1]:,}"
                    )
                for document, length in zip(batch, self._sizes(batch), strict=True):
                    file.write(msgspec.json.encode(document) + b"\n")
                    tokens, count = tokens + length, count + 1
                    lengths |= {size: count for size in sizes if size <= tokens and size not in lengths}
        if not extending:
            self._write_validation(validation)
        return Stored(bool(self.tokenizer.chat_template) and not isinstance(validation[0], str), lengths)

    def _unchanged(self, source: Iterator[Document]) -> Iterator[Document]:
        """`source`, which must open with the documents that earlier runs trained on."""
        for row in stored_rows(str(self._documents), None):
            if next(source, None) != row["content"]:
                raise InputError(f"the corpus has changed since {self._documents} was made: choose another --out")
            yield row["content"]
        yield from source

    def pack(self, arm: Arm, seed: int, path: Path) -> Packed:
        """Write the tokens of one run: its natural documents, with our rows mixed in."""
        recipe, chat = self.recipe, self.stored.chat
        text = datasets.Value("string")
        stream = datasets.IterableDataset.from_generator(
            stored_rows,
            datasets.Features({"content": [{"role": text, "content": text}] if chat else text}),
            {"path": str(self._documents), "count": self.stored.lengths[recipe.natural_tokens(arm)]},
        )
        if arm.ratio:
            stream = mix_into(
                stream,
                arm.ratio,
                self.tokenizer,
                weights=recipe.weights(arm, "sft" if chat else "pretrain"),
                seed=seed,
                column="content",
                id_column="id",
                traces=arm.traces,
                trace_style=arm.trace_style,
                max_tokens=recipe.mix.max_tokens,
            )
        rows = Counter[str]()

        def labelled() -> Iterator[tuple[str, Document]]:
            for row in stream:
                if row.get("id"):
                    rows[without_variant(parse_id(row["id"]).task)] += 1
                yield "ours" if row.get("id") else "natural", row["content"]

        tokens = _write_tokens(path, self.tokenizer, labelled())
        return Packed(tokens["natural"], tokens["ours"], dict(sorted(rows.items())))


def stored_rows(path: str, count: int | None) -> Iterator[dict[str, Document]]:
    with open(path, "rb") as file:
        yield from ({"content": msgspec.json.decode(line)} for line in islice(file, count))


class Batches:
    """A run's tokens as sequences, shuffled if there is a seed. A resumed run can read any batch at once."""

    def __init__(self, sequences: Tokens, size: int, seed: int | None = None) -> None:
        count = len(sequences)
        self._order = np.arange(count) if seed is None else np.random.RandomState(seed).permutation(count)
        self._sequences, self._size = sequences, size

    def __getitem__(self, number: int) -> Tokens:
        # A mix may fall short of its ratio by part of a row, and then the last batch takes a sequence again.
        return self._sequences[self._order.take(range(number * self._size, (number + 1) * self._size), mode="wrap")]
