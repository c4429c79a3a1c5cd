"""The rows that cards show, taken from the shards."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reasoning_core.core.task import Row
from reasoning_core.publish.cards import first_config
from reasoning_core.publish.manifest import Shard
from reasoning_core.publish.recipe import Recipe
from reasoning_core.publish.shards import Receipt
from reasoning_core.publish.stored_rows import batches


class Example(NamedTuple):
    row: Row
    shard: Shard


def example_of(task: str, recipe: Recipe, receipts: Sequence[Receipt], folder: Path) -> Example:
    """A row at the task's lowest level, in the config that the main card loads or else, by choice, in plain rows."""
    loaded = first_config([receipt.shard for receipt in receipts])

    def lowest(receipt: Receipt) -> float:
        return min(map(float, receipt.figures[task]))

    def rank(receipt: Receipt) -> tuple[bool, bool, bool, float]:
        shard = receipt.shard
        is_view = recipe.configs[shard.config].view is not None
        return shard.config != loaded, is_view, shard.split != "train", lowest(receipt)

    best = min((receipt for receipt in receipts if task in receipt.figures), key=rank)
    level = lowest(best)
    rows = (row for table in batches(folder, best.shard) for row in table.to_pylist())
    return Example(next(row for row in rows if (row["task"], row["level"]) == (task, level)), best.shard)
