"""The builder. `datasets` replaces `open`, `os` and `Path` in this module, so it stays thin."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import datasets

from reasoning_core.core.splits import SPLITS
from reasoning_core.core.task import Row
from reasoning_core.core.version import VERSION
from reasoning_core.generation import whole_number
from reasoning_core.hf.cache_key import cache_key
from reasoning_core.hf.positions import Positions
from reasoning_core.hf.states import StateKeeper
from reasoning_core.hf.stream_types import Stream, stream_type
from reasoning_core.mixing.configs import ALL_TASKS, parse_config
from reasoning_core.mixing.mix import LAST_POSITION, Mix
from reasoning_core.mixing.schemas import schema_of
from reasoning_core.mixing.sizes import split_sizes

MOST_PROCESSES = 512


class ReasoningCore(datasets.GeneratorBasedBuilder):  # type: ignore[misc]
    """Serves every config name and view."""

    VERSION = datasets.Version(VERSION)
    VIEW: ClassVar[str | None] = None
    """The view of a config name that gives none."""

    def __init__(
        self,
        config_name: str | None = None,
        *,
        size: int | Mapping[str, int] | None = None,
        seed: int = 0,
        start: int = 0,
        traces: bool | float | str | None = None,
        trace_format: str = "plain",
        trace_style: str = "proof",
        splits: Sequence[str] = SPLITS,
        **kwargs: Any,
    ) -> None:
        config = parse_config(config_name or ALL_TASKS)
        name = config._replace(view=config.view or self.VIEW).name
        self._mixes = {
            split: Mix(
                name,
                self.VIEW,
                seed=seed,
                split=split,
                traces=traces,
                trace_format=trace_format,
                trace_style=trace_style,
            )
            for split in splits
        }
        start = whole_number("start", start)
        self._stored = {split: range(start, start + rows) for split, rows in split_sizes(size, splits).items()}
        endless = size is None or (isinstance(size, Mapping) and "train" not in size)
        self._streamed = self._stored | ({"train": range(start, LAST_POSITION)} if endless else {})
        key = cache_key(config.tasks, [(mix.fingerprint, self._stored[split]) for split, mix in self._mixes.items()])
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
        row_at = self._mixes[split].row
        return ((position, row_at(position)) for block in blocks for position in block)

    def _as_streaming_dataset_single(self, splits_generator: datasets.SplitGenerator, *_: Any, **__: Any) -> Stream:
        split = splits_generator.name
        mix = self._mixes[split]
        source = Positions(mix.row, self._streamed[split], self.info.features, StateKeeper(mix), split)
        return stream_type(mix.view)(source, self.info, split)
