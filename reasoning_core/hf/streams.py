"""Mixes as `datasets` streams, alone or blended into a corpus."""

from collections.abc import Callable, Iterator
from math import inf
from numbers import Real
from typing import Any

import datasets

from reasoning_core.core.errors import InputError
from reasoning_core.core.task import Row
from reasoning_core.generation import whole_number
from reasoning_core.hf.blending import Blend, Blended
from reasoning_core.hf.corpus_columns import TextColumns, TokenColumns, find_columns
from reasoning_core.hf.encoding import encoder_for
from reasoning_core.hf.epochs import DATASETS_VERSION
from reasoning_core.hf.positions import Positions
from reasoning_core.hf.states import StateKeeper
from reasoning_core.hf.stream_types import LiveStream, Stream, stream_type
from reasoning_core.mixing.limits import capped_rows
from reasoning_core.mixing.mix import LAST_POSITION, Mix, Weights
from reasoning_core.mixing.schemas import schema_of
from reasoning_core.mixing.selection import Names
from reasoning_core.mixing.templates import trace_format_for
from reasoning_core.mixing.tokens import TokenCounter


def mix(
    weights: Weights,
    view: str | None = None,
    *,
    seed: int = 0,
    start: int = 0,
    split: str = "train",
    traces: bool | float | str | None = None,
    trace_format: str | None = None,
    trace_style: str = "proof",
    exclude: Names = (),
    shots: int = 0,
    max_tokens: int | None = None,
    tokenizer: Any = None,
) -> datasets.IterableDataset:
    """An endless, shuffled stream of configs by weight. Row n is a pure function of n, so `start` costs nothing."""
    rows = Mix(
        weights,
        view,
        seed=seed,
        split=split,
        traces=traces,
        trace_format=trace_format,
        trace_style=trace_style,
        exclude=exclude,
        shots=shots,
        tokenizer=tokenizer,
    )
    return stream_type(rows.view)(*_parts(rows, capped_rows(rows, max_tokens, tokenizer), start, max_tokens))


def _parts(rows: Mix, row_at: Callable[[int], Row], start: int, cap: int | None) -> tuple[Positions, Any, Any]:
    features = datasets.Features.from_arrow_schema(schema_of(rows.view, rows.trace_format))
    positions = range(whole_number("start", start), LAST_POSITION)
    rows.locate(positions.start)
    source = Positions(row_at, positions, features, StateKeeper(rows, f":{cap}"), rows.split)
    return source, datasets.DatasetInfo(features=features), datasets.NamedSplit(rows.split)


def live_stream(rows: Mix, row_at: Callable[[int], Row], start: int) -> datasets.IterableDataset:
    """A stream laid out like `rows`, whose rows depend on when they are read."""
    source, info, split = _parts(rows, row_at, start, None)
    # With one shard, a trainer's ranks all read the same rows, whatever transformations follow.
    source.num_shards = 1
    return LiveStream(source, info, split)


def mix_into(
    corpus: datasets.Dataset | datasets.IterableDataset,
    ratio: float | None = None,
    tokenizer: Any = None,
    *,
    share: float | None = None,
    weights: Weights = "all",
    seed: int = 0,
    column: str | None = None,
    id_column: str | None = None,
    traces: bool | float | str | None = None,
    trace_format: str | None = None,
    trace_style: str = "proof",
    exclude: Names = (),
    shots: int = 0,
    max_tokens: int | None = None,
    loss: str = "all",
) -> datasets.IterableDataset:
    """`corpus`, with `ratio` times as many of our tokens as it has of its own (by default 0.5).

    `share` states the same as our part of the result.

    Our rows fill its `text` or `messages` column, or the one named, and leave the others null. `id_column` adds a
    column with their ids. In a corpus with `input_ids`, they are tokenised, and labelled by `loss` as in `pack`.
    """
    if DATASETS_VERSION < (5, 2):
        raise InputError("mix_into needs datasets 5.2 or later: 4.7 loses rows of a mapped corpus on resuming")
    ratio = _ratio(ratio, share)
    counter, corpus = TokenCounter(tokenizer), _as_stream(corpus)
    if id_column in (features := _features_of(corpus)):
        raise InputError(f"the corpus already has a column {id_column!r}")
    found = find_columns(features, column, tokenizer)
    if loss != "all" and not found.tokens:
        raise InputError("loss is for a corpus that is already tokenised: in any other, the trainer chooses the labels")
    weights = list(weights) if isinstance(weights, Iterator) else weights
    view = found.view or Mix(weights, exclude=exclude).view or "pretrain"
    if found.view == "sft" and trace_format is None:
        # The corpus's turns may have no field for reasoning.
        trace_format = trace_format_for(tokenizer, None, ("plain", "think"))
    rows = Mix(
        weights,
        view,
        seed=seed,
        traces=traces,
        trace_format=trace_format,
        trace_style=trace_style,
        exclude=exclude,
        shots=shots,
        tokenizer=tokenizer,
    )
    columns: TextColumns | TokenColumns
    if found.tokens:
        columns = TokenColumns(found, encode := encoder_for(rows, tokenizer, loss))
        row_at = capped_rows(rows, max_tokens, tokenizer, encode.tokens_of)
    else:
        columns, row_at = TextColumns(found, counter), capped_rows(rows, max_tokens, tokenizer)
    info, nodes, shards = corpus.info.copy(), corpus._distributed, corpus._ex_iterable.num_shards
    if info.features and id_column:
        info.features[id_column] = datasets.Value("string")
    # Where `datasets` would deal out single rows, we deal the corpus's first, so that no node makes rows to drop them.
    strategy = getattr(nodes, "strategy", "auto")
    by_row = nodes is not None and (strategy == "examples" or (strategy == "auto" and shards % nodes.world_size > 0))
    rank, world_size = (nodes.rank, nodes.world_size) if by_row else (0, 1)
    blend = Blend(
        row_at=row_at,
        ratio=ratio,
        columns=columns,
        id_column=id_column,
        features=info.features,
        corpus_info=corpus.info,
        tokens_per_repo=corpus._token_per_repo_id,
        rank=rank,
        world_size=world_size,
        keeper=StateKeeper(rows, f":{max_tokens}:{ratio}:{rank}/{world_size}"),
    )
    blended = Blended(corpus._ex_iterable, range(shards), blend)
    mixed = Stream(blended, info, corpus.split, formatting=corpus._formatting, distributed=None if by_row else nodes)
    mixed.set_epoch(corpus.epoch)
    return mixed


def _ratio(ratio: object, share: object) -> float:
    if share is not None:
        if ratio is not None:
            raise InputError("give ratio or share, and not both")
        if isinstance(share, bool) or not isinstance(share, float | Real) or not 0 <= float(share) < 1:
            raise InputError(f"share must be a number from 0 to below 1, not {repr(share)[:40]}")
        return float(share) / (1 - float(share))
    ratio = 0.5 if ratio is None else ratio
    if isinstance(ratio, bool) or not isinstance(ratio, float | Real) or not 0 <= float(ratio) < inf:
        raise InputError(f"ratio must be a number from 0 up, not {repr(ratio)[:40]}")
    return float(ratio)


def _as_stream(corpus: object) -> datasets.IterableDataset:
    if isinstance(corpus, datasets.Dataset) and len(corpus):
        return corpus.to_iterable_dataset(num_shards=min(64, max(1, len(corpus) // 1000)))
    if not isinstance(corpus, datasets.IterableDataset):
        raise InputError(f"the corpus must be one split with rows, not a {type(corpus).__name__}: pass split='train'")
    return corpus


def _features_of(corpus: datasets.IterableDataset) -> datasets.Features:
    whole = datasets.IterableDataset(corpus._ex_iterable, corpus.info, token_per_repo_id=corpus._token_per_repo_id)
    return corpus.features or whole._resolve_features().features
