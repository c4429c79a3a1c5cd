"""The tokens of a run whose loss is on replies: whole problems, laid out alike whatever their source."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np

from reasoning_core.core.errors import InputError
from reasoning_core.core.files import replacing
from reasoning_core.core.ids import without_variant
from reasoning_core.core.rng import Rng
from reasoning_core.core.task import Row
from reasoning_core.evaluation.study.recipe import Arm
from reasoning_core.evaluation.study.sources import Document, as_text, conversations, exchanges_in
from reasoning_core.evaluation.study.tokens import Batches, NaturalText, Packed, Tokens, read_tokens, stored_rows
from reasoning_core.hf.encoding import Encoded, Encoder
from reasoning_core.hf.packing import ROWS_AT_ONCE, best_fit, joined
from reasoning_core.mixing.mix import Mix

FILE = "file"
"""The task of a row that is not ours."""


def _encoded(tokenizer: Any, batch: Sequence[Document]) -> list[Encoded]:
    def row(turns: Document) -> Row:
        return (
            {"messages": turns} if tokenizer.chat_template else {"prompt": as_text(turns[:-1]), "text": as_text(turns)}
        )

    return Encoder(tokenizer, "reply")(list(map(row, batch)))


class _Sequences:
    """Conversations packed as `rc.pack` packs them, except that a long one is left out, as a file has no stand-ins.

    A sequence is its tokens, its labels and its positions, each padded to the context.
    """

    def __init__(self, tokenizer: Any, context: int, longest: int | None = None) -> None:
        self._tokenizer, self._context, self._longest = tokenizer, context, min(context, longest or context)
        self.tokens = self.read = self.too_long = 0
        self.rows = Counter[str]()

    def of(self, source: Iterable[tuple[str, Document]], rng: Rng) -> Iterator[Tokens]:
        rest = iter(source)
        while batch := list(islice(rest, ROWS_AT_ONCE)):
            problems = zip(batch, _encoded(self._tokenizer, [turns for _, turns in batch]), strict=True)
            kept = [(task, problem) for (task, _), problem in problems if len(problem.ids) <= self._longest]
            if not kept:
                return
            self.read, self.too_long = self.read + len(batch), self.too_long + len(batch) - len(kept)
            for members in rng.shuffled(best_fit([len(problem.ids) for _, problem in kept], self._context)):
                self.rows.update(kept[member][0] for member in members)
                yield self._padded([kept[member][1] for member in members])

    def _padded(self, problems: list[Encoded]) -> Tokens:
        used = sum(len(problem.ids) for problem in problems)
        self.tokens += used
        padding = Encoded([self._tokenizer.eos_token_id] * (self._context - used), self._context - used)
        return np.array(joined([*problems, padding]), np.int32)


class NaturalProblems(NaturalText):
    def _source(self) -> Iterator[Document]:
        return conversations(self.recipe.corpus)

    def _sizes(self, batch: Sequence[Document]) -> list[int]:
        sizes = [len(problem.ids) for problem in _encoded(self.tokenizer, batch)]
        return [size if size <= self.recipe.training.context else 0 for size in sizes]

    def _write_validation(self, validation: Sequence[Document]) -> None:
        packer = _Sequences(self.tokenizer, self.recipe.training.context)
        with replacing(self.validation) as file:
            file.writelines(
                one.tobytes() for one in packer.of((("", turns) for turns in validation), Rng("validation"))
            )
            if not packer.tokens:
                raise InputError("no validation document fits the context: raise it, or validation_documents")

    def _sequences_in(self, path: Path) -> Tokens:
        return read_tokens(path).reshape(-1, 3, self.recipe.training.context)

    def validation_sequences(self) -> Iterable[Tokens]:
        return self._sequences_in(self.validation)

    def batches(self, path: Path, seed: int) -> Batches:
        return Batches(self._sequences_in(path), self.recipe.training.batch)

    def _added_rows(self, arm: Arm, seed: int) -> Iterator[tuple[str, Document]]:
        if arm.file:
            yield from ((FILE, turns) for turns in Rng(f"file:{seed}").shuffled(exchanges_in(arm.file)))
            return
        weights, tokenizer = self.recipe.weights(arm, "sft"), self.tokenizer if self.stored.chat else None
        mix = Mix(weights, "sft", seed=seed, traces=arm.traces, trace_style=arm.trace_style, tokenizer=tokenizer)
        yield from ((without_variant(row["task"]), row["messages"]) for row in map(mix.row, count()))

    def pack(self, arm: Arm, seed: int, path: Path) -> Packed:
        """Natural and added sequences take turns, so that arms of one seed differ in the added ones alone."""
        recipe, context = self.recipe, self.recipe.training.context
        natural, added = _Sequences(self.tokenizer, context), _Sequences(self.tokenizer, context, recipe.mix.max_tokens)
        stored = stored_rows(str(self._documents), self.stored.lengths[recipe.natural_tokens(arm)])
        naturals = natural.of((("", row["content"]) for row in stored), Rng(f"natural:{seed}"))
        additions = added.of(self._added_rows(arm, seed), Rng(f"added:{seed}"))
        total = recipe.steps(arm) * recipe.training.step_tokens // context
        share = round(total * arm.ratio / (1 + arm.ratio))
        with replacing(path) as file:
            for place in range(total):
                is_added = (place + 1) * share // total > place * share // total
                if (sequence := next(additions if is_added else naturals, None)) is None:
                    raise InputError(f"{arm.file or 'the mix'} has too few rows that fit {context:,} tokens")
                file.write(sequence.tobytes())
        too_long = added.too_long / added.read if added.read else 0.0
        return Packed(natural.tokens, added.tokens, dict(sorted(added.rows.items())), too_long)
