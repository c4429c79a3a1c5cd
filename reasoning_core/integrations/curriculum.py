"""Keep each task's level where the model succeeds at a target rate."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import fmean
from threading import Lock
from typing import TYPE_CHECKING, Any
from warnings import warn

import msgspec

from reasoning_core.core.errors import InputError
from reasoning_core.core.files import write_whole
from reasoning_core.core.task import Row
from reasoning_core.generation import get_source
from reasoning_core.mixing.configs import ALL_TASKS, FIRST_TASKS
from reasoning_core.mixing.mix import Mix, Weights, named_weights
from reasoning_core.registry import get_task

if TYPE_CHECKING:
    from datasets import IterableDataset

# An update with fewer rewards of a task than this moves its level in proportion; more move it no further.
FULL_EVIDENCE = 4
_updating = Lock()


class Curriculum:
    """Levels that follow the rewards. `tasks` are names, or names with weights; `planning-l2` starts at level 2."""

    def __init__(
        self,
        tasks: Weights = ALL_TASKS,
        target: float = 0.5,
        *,
        rate: float = 0.6,
        seed: int = 0,
    ) -> None:
        if not 0 < target < 1 or not 0 < rate <= 10:
            raise InputError("target must lie between 0 and 1, and rate between 0 and 10")
        named = named_weights(tasks)
        self.target, self.rate = target, rate
        # Here a level is only where a task starts, so a weight of 0 does not undo another name for the same task.
        zeros_first = sorted(named, key=lambda pair: bool(pair[1]))
        self._mix = Mix({config._replace(level=0).name: weight for config, weight in zeros_first}, "rl", seed=seed)
        starts = {task: config.level or 0.0 for config, weight in named if weight for task in config.tasks}
        self.levels = {task: level for task, level in starts.items() if task in self._mix.tasks}

    def update(self, tasks: Iterable[str], rewards: Iterable[float]) -> None:
        """Move levels by one batch of rewards from 0 to 1.

        Under `torch.distributed` every rank must call this together; each then learns from the rewards of all.
        """
        by_task = defaultdict(list)
        for task, reward in _from_all_ranks(list(zip(tasks, map(float, rewards), strict=True))):
            if not 0 <= reward <= 1:
                raise InputError(f"a curriculum takes rewards from 0 to 1, not {reward}")
            by_task[task].append(reward)
        with _updating:
            for task in by_task.keys() & self.levels.keys():
                move = self.rate * (fmean(by_task[task]) - self.target) * min(1, len(by_task[task]) / FULL_EVIDENCE)
                self.levels[task] = min(max(0.0, self.levels[task] + move), float(get_task(task).spec.max_level))

    def row(self, position: int) -> Row:
        """A row of the rl view, at its task's present level."""
        source, index = self._mix.locate(position)
        now = get_source(source.name, round(self.levels[source.task.spec.name], 2), self._mix.seed, "train")
        return self._mix.present(self._mix.example(now, index))

    def dataset(self, start: int = 0) -> "IterableDataset":
        """An endless stream of `row`. Read it in this process: a DataLoader's workers would not see updates."""
        from reasoning_core.hf.streams import live_stream

        return live_stream(self._mix, self.row, start)

    def state_dict(self) -> dict[str, Any]:
        """The levels, with what tells another choice of tasks from a change in the library."""
        chosen = sorted(config.name for config in self._mix.configs)
        versions = {task: get_task(task).spec.version for task in self.levels}
        return {"levels": dict(self.levels), "configs": chosen, "versions": versions}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Take the saved levels. A task that has since joined a built-in mix keeps its starting level."""
        now, levels = self.state_dict(), state.get("levels")
        if not isinstance(levels, Mapping) or not (levels.keys() == self.levels.keys() or self._was_set_alike(state)):
            raise InputError("the saved state is not of a curriculum with these tasks")
        loaded = {task: _saved_level(task, levels[task]) for task in self.levels if task in levels}
        if state.get("versions", dict.fromkeys(levels, 1)) != now["versions"]:
            warn("tasks have changed since the curriculum was saved: it goes on from the saved levels", stacklevel=2)
        self.levels.update(loaded)

    def _was_set_alike(self, state: Mapping[str, Any]) -> bool:
        if "configs" in state:
            return bool(state["configs"] == self.state_dict()["configs"])
        # Release 0.1.0 saved only levels, one for each task that a config then stood for.
        first = {task for config in self._mix.configs for task in (config.tasks if config.task else FIRST_TASKS)}
        return set(state["levels"]) == first

    def save(self, path: str | Path) -> None:
        write_whole(Path(path), msgspec.json.encode(self.state_dict()))

    def load(self, path: str | Path) -> None:
        try:
            self.load_state_dict(msgspec.json.decode(Path(path).read_text("utf-8-sig"), type=dict[str, Any]))
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None


def _saved_level(task: str, level: object) -> float:
    """A later version of a task may have a lower top level."""
    if isinstance(level, bool) or not isinstance(level, int | float) or not level >= 0:
        raise InputError(f"the saved level of {task} must be a number from 0 up, not {repr(level)[:40]}")
    return float(min(level, get_task(task).spec.max_level))


def _from_all_ranks(pairs: list[tuple[str, float]]) -> list[tuple[str, float]]:
    distributed = sys.modules.get("torch.distributed")
    if distributed is None or not distributed.is_available() or not distributed.is_initialized():
        return pairs
    gathered: list[Any] = [None] * distributed.get_world_size()
    distributed.all_gather_object(gathered, pairs)
    return [pair for of_rank in gathered for pair in of_rank]
