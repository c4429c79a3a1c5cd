"""Our kinds of `IterableDataset`. Their sources claim many shards, so that nodes can share them; these classes keep
other libraries from taking that number at its word."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any, Self

from datasets import IterableDataset

from reasoning_core.hf.epochs import DATASETS_VERSION, at_epoch


def _keeping_class(method: Callable[..., Any]) -> Callable[..., Any]:
    """`datasets` returns its own class from each transformation."""

    @wraps(method)
    def kept(self: "Stream", *args: Any, **kwargs: Any) -> Any:
        result = method(self, *args, **kwargs)
        result.__class__ = type(self)
        result.one_shard = self.one_shard
        return result

    return kept


class Stream(IterableDataset):  # type: ignore[misc]
    one_shard = False

    @property
    def num_shards(self) -> int:
        return 1 if self.one_shard else int(super().num_shards)

    def _prepare_ex_iterable_for_iteration(self, *args: Any, **kwargs: Any) -> Any:
        if DATASETS_VERSION < (5, 2):
            self._ex_iterable: Any = at_epoch(self._ex_iterable, self.epoch)
        return super()._prepare_ex_iterable_for_iteration(*args, **kwargs)

    def _push_parquet_shards_to_hub(self, *args: Any, **kwargs: Any) -> Any:
        # The default is a file for each shard.
        if kwargs.get("num_shards") is None and kwargs.get("max_shard_size") is None:
            kwargs["num_shards"] = 1
        return super()._push_parquet_shards_to_hub(*args, **kwargs)


_TRANSFORMATIONS = (
    "add_column", "batch", "cast", "cast_column", "decode", "filter", "map", "remove_columns", "rename_column",
    "rename_columns", "repeat", "reshard", "select_columns", "shard", "shuffle", "skip", "take", "with_format",
)  # fmt: skip
for _name in _TRANSFORMATIONS:
    if hasattr(IterableDataset, _name):
        setattr(Stream, _name, _keeping_class(getattr(IterableDataset, _name)))


class ProblemStream(Stream):
    """Rows that a trainer can reward.

    TRL repeats each prompt by a batched `map`, and expects each rank to read its slice of the one result. accelerate
    slices only a stream with fewer shards than ranks. It shards any other, and each rank then repeats its own prompts.
    """

    def map(self, *args: Any, **kwargs: Any) -> Self:
        mapped: Self = super().map(*args, **kwargs)
        if signature(IterableDataset.map).bind(self, *args, **kwargs).arguments.get("batched"):
            mapped.one_shard = True
        return mapped


class LiveStream(ProblemStream):
    """Already shuffled. Trainers shuffle anyway, and their buffer would hold a thousand rows made too early."""

    def shuffle(self, *args: Any, **kwargs: Any) -> Self:
        return self


def stream_type(view: str | None) -> type[Stream]:
    return ProblemStream if view in (None, "rl") else Stream
