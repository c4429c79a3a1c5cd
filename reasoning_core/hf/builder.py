"""The builder. `datasets` replaces `open`, `os` and `Path` in this module, so it stays thin."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, ClassVar

import datasets
import pyarrow as pa
from datasets.fingerprint import Hasher

from reasoning_core.core.splits import SPLITS
from reasoning_core.core.task import Row
from reasoning_core.core.version import VERSION
from reasoning_core.generation import whole_number
from reasoning_core.hf.cache_key import cache_key
from reasoning_core.hf.positions import Positions
from reasoning_core.hf.states import StateKeeper
from reasoning_core.hf.stream_types import Stream, stream_type
from reasoning_core.mixing.configs import ALL_TASKS
from reasoning_core.mixing.limits import capped_rows
from reasoning_core.mixing.mix import LAST_POSITION, Mix, Weights
from reasoning_core.mixing.schemas import schema_of
from reasoning_core.mixing.selection import Names
from reasoning_core.mixing.sizes import split_sizes

MOST_PROCESSES = 512
ROWS_A_TABLE = 1_000


class ReasoningCore(datasets.GeneratorBasedBuilder):  # type: ignore[misc]
    """Serves every config name and view."""

    VERSION = datasets.Version(VERSION)
    VIEW: ClassVar[str | None] = None
    """The view of a config name that gives none."""

    def __init__(
        self,
        config_name: Weights | None = None,
        *,
        size: int | Mapping[str, int] | None = None,
        seed: int = 0,
        start: int = 0,
        traces: bool | float | str | None = None,
        trace_format: str | None = None,
        trace_style: str = "proof",
        exclude: Names = (),
        shots: int = 0,
        max_tokens: int | None = None,
        tokenizer: Any = None,
        splits: Sequence[str] = SPLITS,
        **kwargs: Any,
    ) -> None:
        self._mixes = {
            split: Mix(
                config_name or ALL_TASKS,
                self.VIEW,
                seed=seed,
                split=split,
                traces=traces,
                trace_format=trace_format,
                trace_style=trace_style,
                exclude=exclude,
                shots=shots,
                tokenizer=tokenizer,
            )
            for split in splits
        }
        self._rows = {split: capped_rows(mix, max_tokens, tokenizer) for split, mix in self._mixes.items()}
        self._cap = "" if max_tokens is None else f":{max_tokens}"
        start = whole_number("start", start)
        self._stored = {split: range(start, start + rows) for split, rows in split_sizes(size, splits).items()}
        endless = size is None or (isinstance(size, Mapping) and "train" not in size)
        self._streamed = self._stored | ({"train": range(start, LAST_POSITION)} if endless else {})
        chosen = [(mix.fingerprint, self._stored[split]) for split, mix in self._mixes.items()]
        mix = next(iter(self._mixes.values()))
        key = cache_key(mix.tasks, (chosen, self._cap and self._cap + Hasher.hash(tokenizer)))
        name = next(iter(mix.configs)).name if len(mix.configs) == 1 else "mix"
        super().__init__(**kwargs | {"config_name": name, "dataset_name": "reasoning_core", "hash": key})

    def _info(self) -> datasets.DatasetInfo:
        mix = next(iter(self._mixes.values()))
        features = datasets.Features.from_arrow_schema(schema_of(mix.view, mix.trace_format))
        description = "Procedural reasoning problems with solver-verified answers and step-checked traces."
        return datasets.DatasetInfo(description=description, features=features, license="MIT")

    def _split_generators(self, dl_manager: object) -> Iterator[datasets.SplitGenerator]:
        for split, positions in self._stored.items():
            step = -(-len(positions) // MOST_PROCESSES)
            blocks = [positions[start : start + step] for start in range(0, len(positions), step)]
            generator = datasets.SplitGenerator(split, {"split": split, "blocks": blocks})
            generator.split_info.num_examples = len(positions)  # for the progress bar
            yield generator

    def _generate_examples(self, split: str, blocks: list[range]) -> Iterator[tuple[int, Row]]:
        row_at = self._rows[split]
        return ((position, row_at(position)) for block in blocks for position in block)

    def _generate_tables(self, split: str, blocks: list[range]) -> Iterator[tuple[int, pa.Table]]:
        rows, columns = map(self._rows[split], chain(*blocks)), pa.struct(self.info.features.arrow_schema)
        batches = iter(lambda: list(islice(rows, ROWS_A_TABLE)), [])
        return enumerate(pa.Table.from_struct_array(pa.array(batch, columns)) for batch in batches)

    def _prepare_split_single(self, *, split_info: object, **job: Any) -> Any:
        """Writes tables, as encoding a row costs as much as generating a cheap one. A user's features need it."""
        if self.info.features != self._info().features:
            return super()._prepare_split_single(split_info=split_info, **job)
        job.pop("check_duplicate_keys", None)  # earlier versions of `datasets` pass it
        return datasets.ArrowBasedBuilder._prepare_split_single(self, **job)

    def _as_streaming_dataset_single(self, splits_generator: datasets.SplitGenerator, *_: Any, **__: Any) -> Stream:
        split = splits_generator.name
        mix = self._mixes[split]
        source = Positions(
            self._rows[split], self._streamed[split], self.info.features, StateKeeper(mix, self._cap), split
        )
        return stream_type(mix.view)(source, self.info, split)
