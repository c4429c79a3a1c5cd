"""A corpus stream with our rows between its own, at a ratio in tokens.

`datasets` does not say which part of which corpus a stream is. So each of our rows is chosen by a digest of the text
that its shard has shown so far: other text gets other rows, and the same text the same.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from datasets import DatasetInfo, Features, IterableDataset

from reasoning_core.core.rng import stable_hash
from reasoning_core.core.task import Row
from reasoning_core.hf.corpus_columns import Counted, TextColumns, TokenColumns
from reasoning_core.hf.epochs import EpochSource
from reasoning_core.hf.states import StateKeeper

# At the end of a shard, this many more rows are tried for ones that settle the tokens still owed.
CLOSING_CANDIDATES = 12
# These give the same rows whether their shards are read together or one by one. `take`, `skip` and `shuffle` do not.
_SHARD_WISE = frozenset(
    {"SelectColumnsIterable"}
    | {f"{kind}ExamplesIterable" for kind in ("", "Arrow", "RebatchedArrow", "Formatted", "Mapped", "Filtered")}
)


@dataclass(frozen=True, kw_only=True)
class Blend:
    row_at: Callable[[int], Row]
    ratio: float
    columns: TextColumns | TokenColumns
    id_column: str | None
    features: Features | None
    corpus_info: DatasetInfo
    tokens_per_repo: dict[str, Any]
    rank: int
    world_size: int
    """Above 1 where the nodes share each shard, a row each in turn."""
    keeper: StateKeeper

    def ours(self, position: int) -> Counted:
        row = self.row_at(position)
        shown, tokens = self.columns.ours(row)
        return Counted(shown | ({self.id_column: row["id"]} if self.id_column else {}), max(1, tokens))

    def padded(self, row: Row, columns: Sequence[str]) -> Row:
        row = dict.fromkeys(self.features or columns) | row
        return self.features.decode_example(self.features.encode_example(row)) if self.features else row


def _shard_wise(source: Any) -> bool:
    settings = [getattr(source, name, False) for name in ("with_indices", "batched")]
    alike = type(source).__name__ in _SHARD_WISE and not any(settings)
    return alike and (not hasattr(source, "ex_iterable") or _shard_wise(source.ex_iterable))


def _fresh_piece() -> dict[str, Any]:
    counts = dict.fromkeys(("read", "tokens", "added", "added_tokens", "closing"), 0)
    # `waiting` is the position of our next row, once drawn. It is kept until it fits, or short rows would be favoured.
    return {"corpus": None, **counts, "columns": None, "digest": 0, "waiting": None}


class Blended(EpochSource):
    """Reads the corpus shard by shard, or as one piece where that would change its rows."""

    def __init__(self, ex_iterable: Any, shards: Sequence[int], blend: Blend) -> None:
        super().__init__()
        self.ex_iterable = ex_iterable  # `datasets` finds a wrapped stream by this name
        self._shards = shards
        self._blend = blend

    @property
    def num_shards(self) -> int:
        return len(self._shards)

    @property
    def features(self) -> Features | None:
        return self._blend.features

    @property
    def is_typed(self) -> bool:
        return self.features is not None

    @property
    def _reader(self) -> str:
        return f"{len(self._shards)} shards from {list(self._shards[:2])}"

    def _fresh_state(self) -> dict[str, Any]:
        return {"piece": 0, **self._blend.keeper.labels(self._reader), "type": type(self).__name__, **_fresh_piece()}

    def _init_state_dict(self) -> dict[str, Any]:
        self._state_dict = self._fresh_state()
        return self._state_dict

    def __iter__(self) -> Iterator[tuple[int, Row]]:
        state = self._state_dict or self._fresh_state()
        self._blend.keeper.adopt(state, self._reader, drawn_as_at_first=False)
        pieces = len(self._shards) if _shard_wise(self.ex_iterable) else min(1, len(self._shards))
        for piece in range(state["piece"], pieces):
            source = self.ex_iterable.shard_data_sources(pieces, piece) if pieces > 1 else self.ex_iterable
            yield from enumerate(self._piece(source, self._shards[piece], state))
            state.update(_fresh_piece(), piece=piece + 1)

    def _piece(self, source: Any, shard: int, state: dict[str, Any]) -> Iterator[Row]:
        """`state` is brought up to date before each row leaves, since it may be saved at any row."""
        blend = self._blend

        def owed() -> float:
            return float(blend.ratio * state["tokens"] - state["added_tokens"])

        def added(row: Row, tokens: int) -> Row:
            state["added_tokens"] += tokens
            return blend.padded(row, state["columns"])

        def draw() -> int:
            progress = [state[name] for name in ("digest", "read", "added", "closing")]
            return stable_hash(repr((self.epoch, shard, blend.rank, progress)))

        if not state["closing"]:
            theirs, waiting = self._corpus_rows(source, shard, state), None
            while True:
                if state["waiting"] is None and owed() > 0:
                    state["waiting"] = draw()
                if waiting is None and state["waiting"] is not None:
                    waiting = blend.ours(state["waiting"])
                if waiting is not None and waiting.tokens <= owed():
                    (row, tokens), waiting = waiting, None
                    state.update(added=state["added"] + 1, waiting=None)
                    yield added(row, tokens)
                elif (their_row := next(theirs, None)) is not None:
                    yield their_row
                else:
                    break
        while state["closing"] < CLOSING_CANDIDATES and owed() > 0:
            row, tokens = blend.ours(draw())
            state["closing"] += 1
            if tokens <= owed() * (2 if 2 * state["closing"] > CLOSING_CANDIDATES else 1):
                yield added(row, tokens)

    def _corpus_rows(self, source: Any, shard: int, state: dict[str, Any]) -> Iterator[Row]:
        blend = self._blend
        stream = IterableDataset(source, blend.corpus_info, token_per_repo_id=blend.tokens_per_repo)
        rows = stream._prepare_ex_iterable_for_iteration()
        if state["corpus"] is not None:
            rows.load_state_dict(state["corpus"])
        state["corpus"] = rows._state_dict
        for _, row in rows:
            state["read"] += 1
            if (state["read"] + shard) % blend.world_size == blend.rank:
                content, tokens = blend.columns.theirs(row)
                state["tokens"] += tokens
                # Messages may hold images, which have no stable text.
                state["digest"] = stable_hash(json.dumps([state["digest"], content], default=lambda _: None))
                state["columns"] = list(row)
                yield row | {blend.id_column: None} if blend.id_column else row

    def shard_data_sources(self, num_shards: int, index: int, contiguous: bool = True) -> "Blended":
        kept = [self._shards[place] for place in self.split_shard_indices_by_worker(num_shards, index, contiguous)]
        corpus = self.ex_iterable.shard_data_sources(num_shards, index, contiguous=contiguous)
        return self.changed(ex_iterable=corpus, _shards=kept)

    def shuffle_data_sources(self, generator: object) -> "Blended":
        return self.changed(ex_iterable=self.ex_iterable.shuffle_data_sources(generator))

    def reshard_data_sources(self) -> "Blended":
        return self.changed()
