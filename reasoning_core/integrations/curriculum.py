"""Keep each task's level where the model succeeds at a target rate."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from math import inf
from pathlib import Path
from statistics import fmean
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar
from warnings import warn

import msgspec

from reasoning_core.core.errors import InputError, unknown_name
from reasoning_core.core.files import write_whole
from reasoning_core.core.ids import without_variant
from reasoning_core.core.task import Row
from reasoning_core.generation import get_source
from reasoning_core.mixing.configs import ALL_TASKS, FIRST_TASKS
from reasoning_core.mixing.mix import Mix, Weights, named_weights
from reasoning_core.registry import get_task

if TYPE_CHECKING:
    from datasets import IterableDataset

# An update with fewer rewards of a task than this moves its level in proportion; more move it no further.
FULL_EVIDENCE = 4
ROWS_FOR_CHANCE = 24
DEFAULT_TARGET = 0.5
NO_BOUNDS = (0.0, inf)
Bounds = Sequence[float]
T = TypeVar("T")
_updating = Lock()


@cache
def _chance(name: str, level: int) -> float:
    """What a blind choice among the answers on offer earns. It is 0 for an open answer."""
    source = get_source(name, level, 0, "train")
    if choices := source.task.spec.choices:
        return 1 / len(choices)
    offers = [source.task.candidates(source.solve(index).problem) for index in range(ROWS_FOR_CHANCE)]
    return fmean(1 / len(offer) if len(offer) > 1 else 0 for offer in offers)


class Curriculum:
    """Levels that follow the rewards. `tasks` are names, or names with weights; `planning-l2` starts at level 2.

    `target` is the success rate above chance, and `bounds` are the lowest and the highest level. Either is one value
    for all tasks, or a mapping with a value for some of them.
    """

    def __init__(
        self,
        tasks: Weights = ALL_TASKS,
        target: float | Mapping[str, float] = DEFAULT_TARGET,
        *,
        bounds: Bounds | Mapping[str, Bounds] = NO_BOUNDS,
        rate: float = 0.6,
        seed: int = 0,
    ) -> None:
        named = named_weights(tasks)
        self.target, self.rate = target, rate
        # Here a level is only where a task starts, so a weight of 0 does not undo another name for the same task.
        zeros_first = sorted(named, key=lambda pair: bool(pair[1]))
        self._mix = Mix({config._replace(level=0).name: weight for config, weight in zeros_first}, "rl", seed=seed)
        self._bounds = self._of_each_task(bounds, NO_BOUNDS)
        if not all(0 < each < 1 for each in self._of_each_task(target, DEFAULT_TARGET).values()) or not 0 < rate <= 10:
            raise InputError("target must lie between 0 and 1, and rate between 0 and 10")
        if not all(
            isinstance(two, Sequence) and len(two) == 2 and 0 <= two[0] <= two[1] for two in self._bounds.values()
        ):
            raise InputError("bounds are two levels from 0 up, the lower one first")
        starts = {task: config.level or 0.0 for config, weight in named if weight for task in config.tasks}
        self.levels = {task: self._bounded(task, level) for task, level in starts.items() if task in self._mix.tasks}

    def _of_each_task(self, given: T | Mapping[str, T], default: T) -> dict[str, T]:
        if not isinstance(given, Mapping):
            return dict.fromkeys(self._mix.tasks, given)
        if unknown := [task for task in given if task not in self._mix.tasks]:
            raise unknown_name("task of this curriculum", unknown[0], self._mix.tasks)
        return dict.fromkeys(self._mix.tasks, default) | dict(given)

    def _bounded(self, task: str, level: float) -> float:
        lowest, highest = self._bounds[task]
        return float(min(max(lowest, level), highest, get_task(task).spec.max_level))

    def update(self, tasks: Iterable[str], rewards: Iterable[float]) -> None:
        """Move levels by one batch of rewards from 0 to 1.

        Under `torch.distributed` every rank must call this together; each then learns from the rewards of all.
        """
        by_task = defaultdict(list)
        for task, reward in _from_all_ranks(list(zip(tasks, map(float, rewards), strict=True))):
            if not 0 <= reward <= 1:
                raise InputError(f"a curriculum takes rewards from 0 to 1, not {reward}")
            by_task[task].append(reward)
        for task in by_task.keys() & self.levels.keys():
            self._move(task, by_task[task])

    def record(self, task: str, correct: bool) -> None:
        """Move a level by one outcome, in this process alone."""
        self._move(task, [float(correct)])

    def _move(self, task: str, rewards: Sequence[float]) -> None:
        parts = {part.task: share for part, share in self._mix.weights.items() if without_variant(part.task) == task}
        chance = fmean([_chance(name, int(self.levels[task])) for name in parts], list(parts.values()))
        success = (fmean(rewards) - chance) / (1 - chance)
        target = self._of_each_task(self.target, DEFAULT_TARGET)[task]
        move = self.rate * (success - target) * min(1, len(rewards) / FULL_EVIDENCE)
        with _updating:
            self.levels[task] = self._bounded(task, self.levels[task] + move)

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
        loaded = {task: self._bounded(task, _saved_level(task, levels[task])) for task in self.levels if task in levels}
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


def rows_to_train_on(
    weights: Weights, target: float | Mapping[str, float] | None, seed: int, split: str
) -> tuple[Callable[[int], Row], Curriculum | None]:
    """The rl view's row at each position. With a `target`, the train split follows a curriculum, which comes too."""
    if target is None or split != "train":
        return Mix(weights, "rl", seed=seed, split=split).row, None
    curriculum = Curriculum(weights, target, seed=seed)
    return curriculum.row, curriculum


def _saved_level(task: str, level: object) -> float:
    if isinstance(level, bool) or not isinstance(level, int | float) or not level >= 0:
        raise InputError(f"the saved level of {task} must be a number from 0 up, not {repr(level)[:40]}")
    return level


def _from_all_ranks(pairs: list[tuple[str, float]]) -> list[tuple[str, float]]:
    distributed = sys.modules.get("torch.distributed")
    if distributed is None or not distributed.is_available() or not distributed.is_initialized():
        return pairs
    gathered: list[Any] = [None] * distributed.get_world_size()
    distributed.all_gather_object(gathered, pairs)
    return [pair for of_rank in gathered for pair in of_rank]
