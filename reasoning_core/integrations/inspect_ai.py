"""Our tasks in Inspect, with the rows, the messages and the grader of `eval`. Inspect loads this by an entry point."""

from collections.abc import Callable, Iterator, Sequence
from math import nan

from reasoning_core.core.errors import InputError, needs_extra
from reasoning_core.evaluation.exams import LEVELS, Exam, Settings, plan_exams, request_for
from reasoning_core.grading import grade
from reasoning_core.mixing.configs import ALL_TASKS
from reasoning_core.models.messages import FAILED_ENDINGS, reply_of
from reasoning_core.registry import list_tasks

with needs_extra("inspect"):
    from inspect_ai import Task, task
    from inspect_ai.dataset import Sample
    from inspect_ai.model import GenerateConfig
    from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
    from inspect_ai.solver import TaskState
    from inspect_ai.util import registry_info

NAMESPACE = "reasoning_core/"
_DEFAULTS = Settings(model="")


@scorer(metrics={"*": [mean(), stderr()]})  # type: ignore[untyped-decorator]
def grader() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        reply = reply_of(state.output.message.model_dump(), state.output.stop_reason)
        if reply.cut_off or reply.finish_reason in FAILED_ENDINGS:
            # Inspect leaves a NaN out of its means.
            ungraded = {"accuracy": nan, "accuracy_of_asked": 0.0, "mean_partial": nan}
            return Score(value=ungraded, explanation="cut_off" if reply.cut_off else "failed")
        found = grade(reply.whole, state.metadata)
        correct = float(found.correct)
        value = {"accuracy": correct, "accuracy_of_asked": correct, "mean_partial": found.partial}
        return Score(value=value, answer=found.extracted, explanation=found.reason)

    return score


def _samples(exam: Exam, settings: Settings) -> Iterator[Sample]:
    questions, shots = exam.paper()
    for question in questions:
        messages = request_for(question, shots, settings).messages
        yield Sample(messages, target=question.answer, id=question.id, metadata=dict(question.row or {}))


def _check_count(name: str, value: object, least: int) -> None:
    if type(value) is not int or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {repr(value)[:40]}")


def _task_of(source: str) -> Callable[..., Task]:
    def build(
        levels: float | Sequence[float | str] = LEVELS, rows: int = _DEFAULTS.rows, seed: int = 0, shots: int = 0
    ) -> Task:
        _check_count("rows", rows, 1)
        _check_count("shots", shots, 0)
        try:
            # Inspect reads `-T levels=3` as a number, and `-T levels=0,3` as a list of texts.
            chosen = [float(level) for level in (levels if isinstance(levels, list | tuple) else [levels])]  # type: ignore[arg-type]
        except (TypeError, ValueError):
            raise InputError(f"levels are numbers, such as 0,3,5, not {repr(levels)[:40]}") from None
        settings = Settings(model="", rows=rows, seed=seed, shots=shots)
        return Task(
            dataset=[sample for exam in plan_exams([source], chosen, settings) for sample in _samples(exam, settings)],
            scorer=grader(),
            config=GenerateConfig(max_tokens=settings.max_tokens, temperature=settings.temperature),
        )

    return build


def _register() -> None:
    # Inspect adds the namespace itself, but not in an editable install, as our distribution has another name.
    prefix = "" if registry_info(grader).name.startswith(NAMESPACE) else NAMESPACE
    for source in (ALL_TASKS, *list_tasks()):
        task(name=prefix + source)(_task_of(source))


_register()
