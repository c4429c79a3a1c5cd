"""A taskset for verifiers."""

from collections.abc import Iterator
from itertools import count

from reasoning_core.core.errors import needs_extra
from reasoning_core.integrations.curriculum import Curriculum, rows_to_train_on
from reasoning_core.integrations.rewards import Scorer

with needs_extra("verifiers"):
    import verifiers.v1 as vf

__all__ = ["ReasoningCoreTaskset"]


class ProblemData(vf.TaskData):  # type: ignore[misc]
    id: str = ""
    task: str
    level: float
    answer: str
    instance: str


class ProblemConfig(vf.TaskConfig):  # type: ignore[misc]
    partial: bool = False
    process: float = 0
    thinking_opened: bool = False


class Problem(vf.Task[ProblemData, vf.State, ProblemConfig]):  # type: ignore[misc]
    curriculum: Curriculum | None = None

    @vf.reward  # type: ignore[untyped-decorator]
    async def reasoning_core(self, trace: vf.Trace) -> float:
        turns = [message.model_dump() for message in trace.assistant_messages]
        score = Scorer(self.config.partial, self.config.process, self.config.thinking_opened)
        outcome = score(
            turns if trace.root_reply is None else trace.root_reply, self.data.model_dump(), trace.is_truncated
        )
        trace.record_metrics(outcome.parts)
        if self.curriculum:
            self.curriculum.record(self.data.task, outcome.correct)
        return outcome.score


class ReasoningCoreConfig(vf.TasksetConfig):  # type: ignore[misc]
    weights: str | dict[str, float] = "rl"
    split: str = "train"
    seed: int = 0
    size: int | None = 10_000
    """None for no end."""
    target: float | dict[str, float] | None = None
    """The success rate that a curriculum keeps to. None for fixed levels."""
    task: ProblemConfig = ProblemConfig()


class ReasoningCoreTaskset(vf.Taskset[Problem, ReasoningCoreConfig]):  # type: ignore[misc]
    def __init__(self, config: ReasoningCoreConfig) -> None:
        super().__init__(config)
        self.INFINITE = config.size is None
        self._row, self.curriculum = rows_to_train_on(config.weights, config.target, config.seed, config.split)

    def load(self) -> Iterator[Problem]:
        for position in count() if self.INFINITE else range(self.config.size):
            row = self._row(position)
            problem = Problem(ProblemData(**row | {"prompt": row["prompt"][0]["content"]}), self.config.task)
            problem.curriculum = self.curriculum
            yield problem
