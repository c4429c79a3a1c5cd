"""Importing this module registers our tasks as reasoning-gym datasets, named `reasoning_core_TASK`."""

from dataclasses import dataclass
from typing import Any, ClassVar

from reasoning_core.core.errors import needs_extra
from reasoning_core.core.ids import level_text
from reasoning_core.integrations.curriculum import rows_to_train_on
from reasoning_core.integrations.rewards import Outcome, Scorer
from reasoning_core.registry import list_tasks

with needs_extra("gym"):
    from reasoning_gym.dataset import ProceduralDataset
    from reasoning_gym.factory import register_dataset


@dataclass
class Config:
    level: float = 0
    split: str = "train"
    partial: bool = False
    seed: int | None = None
    size: int = 500
    process: float = 0
    thinking_opened: bool = False
    target: float | None = None
    """The success rate that a curriculum keeps to, starting from `level`. None for a fixed level."""

    def validate(self) -> None:
        """The dataset's own constructor checks the settings."""


class _Problems(ProceduralDataset):  # type: ignore[misc]
    task: ClassVar[str]

    def __init__(self, config: Config) -> None:
        super().__init__(config=config, seed=config.seed, size=config.size)
        name = f"{self.task}-l{level_text(config.level)}"
        self._row, self.curriculum = rows_to_train_on(name, config.target, self.seed, config.split)
        self._score = Scorer(config.partial, config.process, config.thinking_opened)

    def __getitem__(self, index: int) -> dict[str, Any]:
        row = self._row(index)
        source = {"source_dataset": f"reasoning_core_{self.task}", "source_index": index}
        metadata = source | {column: row[column] for column in ("id", "task", "level", "instance")}
        return {"question": row["prompt"][0]["content"], "answer": row["answer"], "metadata": metadata}

    def score_answer(self, answer: str | None, entry: dict[str, Any]) -> float:
        return self.score_parts(answer, entry).score

    def score_parts(self, answer: str | None, entry: dict[str, Any]) -> Outcome:
        """The score with its `.parts`. reasoning-gym keeps no log of its own to put them in."""
        outcome = self._score(answer, entry["metadata"] | {"answer": entry["answer"]})
        if self.curriculum:
            self.curriculum.record(self.task, outcome.correct)
        return outcome


def _register() -> None:
    """Make every task known to `reasoning_gym.create_dataset`."""
    for task in list_tasks():
        name = f"reasoning_core_{task}"
        # As an attribute of this module, the class can be pickled.
        globals()[name] = type(name, (_Problems,), {"task": task, "__module__": __name__})
        register_dataset(name, globals()[name], Config)


_register()
