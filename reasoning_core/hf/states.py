"""Whether a saved state belongs to a stream, and whether the stream's rows have changed since it was saved."""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from hashlib import sha256
from math import lcm
from typing import Any
from warnings import warn

from reasoning_core.core.errors import InputError
from reasoning_core.core.ids import without_variant
from reasoning_core.hf.epochs import loader_worker
from reasoning_core.mixing.configs import ALL_TASKS, FIRST_TASKS, MIX_VERSION
from reasoning_core.mixing.mix import Mix
from reasoning_core.registry import get_task

_TaskLevels = Mapping[tuple[str, float], Fraction]


class StateKeeper:
    """Labels a stream's states, and checks those that it is given. All readers of one stream share a keeper.

    A state's `stream` stands for what the user chose, and must match. Its `rows` stands for what the library made of
    that choice, which a later release may change.
    """

    def __init__(self, mix: Mix, options: str = "") -> None:
        self.mix = mix
        settings = (mix.view, mix.seed, mix.split, mix.traces, mix.trace_format)
        total = sum(mix.configs.values())
        chosen = sorted((config.name, str(weight / total)) for config, weight in mix.configs.items())
        options += "" if mix.trace_style == "proof" else f":{mix.trace_style}"
        options += f":{mix.shots} shots" if mix.shots else ""
        self._stream = _digest(repr((chosen, settings))) + options
        shares = {(part.task, part.level): Fraction(weight) for part, weight in mix.weights.items()}
        versions = {task: get_task(without_variant(task)).spec.version for task, _ in shares}
        self._rows = _rows_digest(MIX_VERSION, shares, versions)
        first_shares = _first_shares(mix)
        self._first_stream = _first_digest(first_shares, settings) + options
        self._first_rows = _rows_digest(1, first_shares, {task: 1 for task, _ in first_shares})
        self._warned = False

    def labels(self, reader: str) -> dict[str, Any]:
        """`reader` says which share of the stream the state counts."""
        return {"stream": f"{self._stream}, {reader}", "rows": self._rows}

    def adopt(self, state: dict[str, Any], reader: str, *, drawn_as_at_first: bool) -> None:
        """Relabel `state` as ours, or refuse it. `drawn_as_at_first`: release 0.1.0 read the same positions."""
        labels = self.labels(reader)
        if state["stream"] == labels["stream"]:
            same_rows = state["rows"] == self._rows
        elif state["stream"] == f"{self._first_stream}, {reader}":
            same_rows = drawn_as_at_first and self._first_rows == self._rows
        else:
            raise InputError(
                "the saved state is of another stream: resume with the same configs, options, rank, world size "
                "and number of workers"
            )
        if not (same_rows or self._warned or loader_worker()):
            self._warned = True
            warn(
                "this stream's tasks or mix have changed since its state was saved: it resumes at the same count, "
                "on the current rows",
                stacklevel=2,
            )
        state.update(labels)


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


def _rows_digest(mix_version: int, shares: _TaskLevels, task_versions: Mapping[str, int]) -> str:
    total = sum(shares.values())
    parts = [(task, task_versions[task], level, str(share / total)) for (task, level), share in sorted(shares.items())]
    return _digest(repr((mix_version, parts)))


def _first_shares(mix: Mix) -> _TaskLevels:
    """What release 0.1.0 made of the same configs. Its tables are repeated here, since today's may change."""
    shares: dict[tuple[str, float], Fraction] = defaultdict(Fraction)
    for config, weight in mix.configs.items():
        name = config._replace(view=None, level=None).name
        tasks = FIRST_TASKS if name == ALL_TASKS else (name,)
        levels: Mapping[float, int]
        if config.level is not None:
            levels = {config.level: 1}
        elif name != ALL_TASKS:
            levels = dict.fromkeys(range(6), 1)
        else:
            levels = {0: 16, 1: 2, 2: 1, 3: 1} if mix.view == "pretrain" else {0: 1, 3: 1, 5: 1}
        for task in tasks:
            for level, share in levels.items():
                shares[task, float(level)] += weight * share / (len(tasks) * sum(levels.values()))
    return {part: share for part, share in shares.items() if share}


def _first_digest(shares: _TaskLevels, settings: tuple[object, ...]) -> str:
    """The label that release 0.1.0 gave a stream: one digest of both the choice and its parts."""
    total = sum(shares.values())
    scale = lcm(*[(share / total).denominator for share in shares.values()])
    weights = [(task, level, int(share / total * scale)) for (task, level), share in sorted(shares.items())]
    parts = ", ".join(f"Part(task={task!r}, level={level!r}): {weight}" for task, level, weight in weights)
    return _digest(f"(1, {{{parts}}}, {', '.join(map(repr, settings))})")
