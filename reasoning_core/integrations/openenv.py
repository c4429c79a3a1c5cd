"""An OpenEnv environment in which an episode is one problem and one reply."""

from collections.abc import Mapping
from functools import partial
from itertools import count
from typing import Any

from reasoning_core.core.errors import InputError, needs_extra
from reasoning_core.core.task import Row
from reasoning_core.generation import whole_number
from reasoning_core.integrations.curriculum import rows_to_train_on
from reasoning_core.integrations.rewards import Scorer
from reasoning_core.mixing.mix import Weights

with needs_extra("openenv"):
    from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app


class Reply(Action):  # type: ignore[misc]
    reply: str
    cut_off: bool = False
    """Whether the model was stopped before it had finished. Such a reply earns 0."""


class Problem(Observation):  # type: ignore[misc]
    """It holds neither the answer nor the row's id, from which the answer could be generated."""

    prompt: str
    task: str
    level: float
    outcome: str | None = None
    parts: dict[str, float] = {}


class Problems:
    """The rows that all connections draw from."""

    def __init__(self, weights: Weights, target: float | Mapping[str, float] | None, seed: int, split: str) -> None:
        self._row, self.curriculum = rows_to_train_on(weights, target, seed, split)
        self._positions = count()

    def draw(self, position: int | None) -> Row:
        return self._row(next(self._positions) if position is None else whole_number("seed", position))


class ReasoningEnvironment(Environment):  # type: ignore[misc]
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, problems: Problems, score: Scorer) -> None:
        super().__init__()
        self._problems, self._score = problems, score
        self._row: Row | None = None
        self._state = State()

    def reset(self, seed: int | None = None, episode_id: str | None = None, **_: Any) -> Problem:
        """The problem at position `seed` of the mix, or else the next one."""
        self._row = self._problems.draw(seed)
        self._state = State(episode_id=episode_id)
        return _shown(self._row)

    def step(self, action: Reply, timeout_s: float | None = None, **_: Any) -> Problem:
        row, self._row = self._row, None
        if row is None:
            raise InputError("an episode is one reply: reset first, on the same WebSocket connection")
        outcome = self._score(action.reply, row, action.cut_off)
        if self._problems.curriculum:
            self._problems.curriculum.record(row["task"], outcome.correct)
        self._state.step_count = 1
        return _shown(row, done=True, reward=outcome.score, outcome=outcome.reason, parts=outcome.parts)

    @property
    def state(self) -> Any:
        return self._state


def _shown(row: Row, **result: Any) -> Problem:
    return Problem(prompt=row["prompt"][0]["content"], task=row["task"], level=row["level"], **result)


def application(problems: Problems, score: Scorer, connections: int = 256) -> Any:
    """OpenEnv's own ASGI application, for `uvicorn`."""
    environment = partial(ReasoningEnvironment, problems, score)
    return create_fastapi_app(environment, Reply, Problem, max_concurrent_envs=connections, env_name="reasoning-core")
