"""A `datasets` source whose rows are a function of their position.

A stream made from a generator reads its shards one after another, and replays a shard in order to resume. This one
deals positions to any number of readers in turn, and its whole state is a count.
"""

from collections.abc import Callable, Iterator
from typing import Any

from datasets import Features

from reasoning_core.core.rng import stable_hash
from reasoning_core.core.task import Row
from reasoning_core.hf.epochs import DATASETS_VERSION, EpochSource
from reasoning_core.hf.states import StateKeeper
from reasoning_core.mixing.mix import LAST_POSITION, Mix

# `datasets` lets each node read only its own rows if the world size divides the number of shards.
SHARDS = 2**10 * 3**2 * 5 * 7


class Positions(EpochSource):
    num_shards = SHARDS
    # In 3.6 and 4.0, `filter` fails on a source that says it is typed.
    is_typed = DATASETS_VERSION >= (5, 0)
    sleep_on_threads_shutdown = False

    def __init__(
        self, row_at: Callable[[int], Row], positions: range, features: Features, keeper: StateKeeper, split: str
    ) -> None:
        super().__init__()
        self._row_at = row_at
        self._positions = positions
        self._features = features
        self._keeper = keeper
        self._split = split

    @property
    def mix(self) -> Mix:
        return self._keeper.mix

    @property
    def features(self) -> Features:
        return self._features

    @property
    def _reader(self) -> str:
        return f"from {self._positions.start} in steps of {self._positions.step}"

    def _fresh_state(self) -> dict[str, Any]:
        return {"rows_read": 0, **self._keeper.labels(self._reader), "type": type(self).__name__}

    def _init_state_dict(self) -> dict[str, Any]:
        self._state_dict = self._fresh_state()
        return self._state_dict

    def __iter__(self) -> Iterator[tuple[int, Row]]:
        state = self._state_dict or self._fresh_state()
        # Each later epoch lies at a far, hashed distance, which no `start` will meet. Held-out rows stay as they are.
        offset = stable_hash(f"epoch:{self.epoch}") if self.epoch and self._split == "train" else 0
        self._keeper.adopt(state, self._reader, drawn_as_at_first=not offset)
        for position in self._positions[state["rows_read"] :]:
            row = self._row_at((position + offset) % LAST_POSITION)
            state["rows_read"] += 1
            yield position, row

    def shard_data_sources(self, num_shards: int, index: int, contiguous: bool = True) -> "Positions":
        return self.changed(_positions=self._positions[index::num_shards])

    def split_shard_indices_by_worker(self, num_shards: int, index: int, contiguous: bool = True) -> range:
        return range(index, self.num_shards, num_shards)

    def shuffle_data_sources(self, generator: object) -> "Positions":
        return self.changed()

    def reshard_data_sources(self) -> "Positions":
        return self.changed()
