"""How a source of rows learns the epoch. `datasets` tells it only by asking it to shift its random seeds."""

import sys
from copy import copy
from typing import Any, Self

import datasets
from datasets.iterable_dataset import _BaseExamplesIterable

DATASETS_VERSION = tuple(map(int, datasets.__version__.split(".")[:2]))


def loader_worker() -> int | None:
    """The number of the DataLoader worker that this process is, if it is one."""
    loaders = sys.modules.get("torch.utils.data")
    worker = loaders.get_worker_info() if loaders else None
    return None if worker is None else int(worker.id)


class EpochSource(_BaseExamplesIterable):  # type: ignore[misc]
    _shifts: tuple[int, ...] = ()
    told_epoch: int | None = None

    def changed(self, **attributes: Any) -> Self:
        """A copy with other attributes, which has read nothing."""
        other = copy(self)
        other.__dict__ |= attributes | {"_state_dict": None}
        return other

    def shift_rngs(self, value: int) -> Self:
        return self.changed(_shifts=(*self._shifts, value))

    @property
    def epoch(self) -> int:
        if self.told_epoch is not None:
            return self.told_epoch
        # The first shift is by the epoch, unless that is 0. A loader's worker then shifts by its own number.
        return sum(self._shifts if loader_worker() is None else self._shifts[:-1])


def at_epoch(source: Any, epoch: int) -> Any:
    """A copy of a tree of sources with ours told the epoch, for versions of `datasets` that do not pass it on."""
    if isinstance(source, EpochSource):
        return source.changed(told_epoch=epoch)
    source = copy(source)
    if hasattr(source, "ex_iterable"):
        source.ex_iterable = at_epoch(source.ex_iterable, epoch)
    if hasattr(source, "ex_iterables"):
        source.ex_iterables = [at_epoch(branch, epoch) for branch in source.ex_iterables]
    return source
