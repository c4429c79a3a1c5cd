"""Our tasks in lm-evaluation-harness, with the rows, the messages and the grader of `eval`."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from datasets import Dataset

from reasoning_core.core.errors import needs_extra
from reasoning_core.core.ids import level_text
from reasoning_core.evaluation.exams import INSTRUCTION, LEVELS, Settings, plan_exams
from reasoning_core.grading import grade
from reasoning_core.mixing.configs import ALL_TASKS
from reasoning_core.models.messages import FAILED_ENDINGS, LIMIT_ENDINGS
from reasoning_core.models.questions import Question
from reasoning_core.registry import list_tasks

with needs_extra("lm-eval"):
    from lm_eval.api.registry import register_model
    from lm_eval.api.samplers import ContextSampler
    from lm_eval.api.task import ConfigurableTask
    from lm_eval.models.openai_completions import LocalChatCompletion

__all__ = ["write_tasks"]

PREFIX = "reasoning_core_"
METRIC = "accuracy_of_asked"
_DEFAULTS = Settings(model="")


def write_tasks(
    folder: str | Path, levels: Sequence[float] = LEVELS, rows: int = _DEFAULTS.rows, seed: int = _DEFAULTS.seed
) -> None:
    """Fill a folder for the harness's `include_path`, which is its only way to find the tasks of another package."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)

    def write(name: str, config: Mapping[str, Any], header: str = "") -> None:
        (folder / f"{name}.yaml").write_text(header + yaml.safe_dump(config), encoding="utf-8")

    def write_group(task: str, members: list[str]) -> None:
        pooled = [{"metric": METRIC, "weight_by_size": True}]
        write(PREFIX + task, {"group": PREFIX + task, "task": members, "aggregate_metric_list": pooled})

    for task in list_tasks():
        level_of = {f"{PREFIX}{task}-l{level_text(float(level))}": level for level in levels}
        for name, level in level_of.items():
            exam = {"task": task, "level": level, "rows": rows, "seed": seed}
            write(name, {"task": name, "dataset_kwargs": exam}, f"class: !function {__name__}.ExamTask\n")
        write_group(task, list(level_of))
    write_group(ALL_TASKS, [PREFIX + task for task in list_tasks()])


def _documents(questions: Sequence[Question]) -> list[dict[str, Any]]:
    return [{**(one.row or {}), "as_shot": one.demonstration(worked=False)[1]} for one in questions]


def _scores(document: Mapping[str, Any], replies: Sequence[str]) -> dict[str, float]:
    return {METRIC: float(grade(replies[0], document).correct)}


class ExamTask(ConfigurableTask):  # type: ignore[misc]
    """One task at one level."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        sampling = {"max_gen_toks": _DEFAULTS.max_tokens, "temperature": _DEFAULTS.temperature, "do_sample": False}
        ours = {
            "test_split": "test",
            "description": INSTRUCTION,
            "doc_to_text": "prompt",
            "doc_to_target": "answer",
            "fewshot_config": {"doc_to_target": "as_shot"},
            # Left unset, `until` would end a reply at its first blank line.
            "generation_kwargs": {"until": [], **sampling},
            "process_results": _scores,
            "metric_list": [{"metric": METRIC, "aggregation": "mean", "higher_is_better": True}],
        }
        super().__init__(config=ours | {key: value for key, value in config.items() if key != "class"})
        self.sampler = _Shots(self.config.dataset_kwargs)

    def download(self, exam: Mapping[str, Any]) -> None:
        settings = Settings(model="", rows=exam["rows"], seed=exam["seed"])
        (planned,) = plan_exams([exam["task"]], [exam["level"]], settings)
        self.dataset = {"test": Dataset.from_list(_documents(planned.paper().questions))}

    def fewshot_docs(self) -> None:
        """The sampler makes them, once their number is known."""

    def build_all_requests(self, **options: Any) -> None:
        # The harness keys its cache of prompts by the task's name, and would reuse those of another seed.
        super().build_all_requests(**options | {"cache_requests": False})


class _Shots(ContextSampler):  # type: ignore[misc]
    def __init__(self, exam: Mapping[str, Any]) -> None:
        super().__init__([])
        self._exam = exam

    def sample(self, n: int, **_: Any) -> list[dict[str, Any]]:
        return _shots(self._exam["task"], self._exam["level"], self._exam["seed"], n)


@cache
def _shots(task: str, level: float, seed: int, count: int) -> list[dict[str, Any]]:
    (planned,) = plan_exams([task], [level], Settings(model="", rows=0, seed=seed, shots=count))
    return _documents(planned.paper().shots)


@register_model("reasoning-core-chat")
class FinishedReplies(LocalChatCompletion):  # type: ignore[misc]
    """`local-chat-completions`, but an unfinished reply is empty: the harness never tells a task how a reply ended."""

    def parse_generations(self, outputs: Any, **options: Any) -> Any:
        for output in outputs if isinstance(outputs, list) else [outputs]:
            for choice in output.get("choices") or []:
                if str(choice.get("finish_reason")).lower() in LIMIT_ENDINGS | FAILED_ENDINGS:
                    choice["message"] = {"content": ""}
        return super().parse_generations(outputs, **options)
