"""A reward function for TRL's `GRPOTrainer`."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from reasoning_core.core.errors import InputError, needs_extra
from reasoning_core.integrations.curriculum import Curriculum
from reasoning_core.integrations.rewards import (
    REASONS,
    Completion,
    MarkerDecoder,
    Scorer,
    with_step_format,
)

__all__ = ["Reward", "curriculum_checkpoints", "with_step_format"]

_COLUMNS = ("task", "answer", "instance")


class Reward:
    """Grades each completion against its row of the rl view.

    `tokenizer` tells a finished completion from one that was cut off. `process` is the share of the reward that comes
    from checked steps. A `curriculum` learns from the correct answers of each training batch.
    """

    __name__ = "reasoning_core"

    def __init__(
        self,
        tokenizer: Any,
        *,
        partial: bool = False,
        process: float = 0,
        curriculum: Curriculum | None = None,
        thinking_opened: bool = False,
    ) -> None:
        if not hasattr(tokenizer, "eos_token_id"):
            raise InputError("Reward needs the model's tokenizer, to tell which completions were cut off")
        # Many chat models end a turn with a special token other than the tokenizer's own end of text.
        special = [id_ for id_, token in getattr(tokenizer, "added_tokens_decoder", {}).items() if token.special]
        self._endings = {tokenizer.eos_token_id, *special}
        self._score = Scorer(partial, process, thinking_opened)
        self._curriculum = curriculum
        self._decoder = MarkerDecoder(tokenizer)

    def __call__(
        self,
        completions: Sequence[Completion],
        completion_ids: Sequence[Sequence[int]] | None = None,
        log_metric: Callable[[str, float], None] | None = None,
        **columns: Any,
    ) -> list[float]:
        if missing := [name for name in _COLUMNS if name not in columns]:
            raise InputError(f"the dataset has no {missing[0]!r} column: use the rl view, and keep its columns")
        rewards, successes = [], []
        metrics: dict[str, list[float]] = defaultdict(list)
        for place, completion in enumerate(completions):
            row = {name: columns[name][place] for name in (*_COLUMNS, "id", "trace") if name in columns}
            if completion_ids is not None:
                completion = self._decoder.restored(completion, completion_ids[place])
            cut_off = completion_ids is not None and self._endings.isdisjoint(completion_ids[place][-1:])
            reward, reason, parts = self._score(completion, row, cut_off)
            rewards.append(reward)
            successes.append(float(reason == "correct"))
            metrics[f"reward/{row['task']}"].append(reward)
            for name, value in parts.items():
                metrics[name].append(value)
            for known in REASONS:
                metrics[f"outcome/{known}"].append(float(reason == known))
        if self._curriculum:
            if not _evaluating(log_metric):
                ids = columns.get("id") or [""] * len(completions)
                taught = [place for place, row_id in enumerate(ids) if not _held_out(row_id)]
                self._curriculum.update([columns["task"][n] for n in taught], [successes[n] for n in taught])
            metrics |= {f"level/{task}": [level] for task, level in self._curriculum.levels.items()}
        if log_metric:
            for name, values in metrics.items():
                for value in values:
                    log_metric(f"reasoning_core/{name}", value)
        return rewards


def _evaluating(log_metric: object) -> bool:
    """TRL does not tell a reward its mode, but `log_metric` is a method of the trainer, whose model knows."""
    model = getattr(getattr(log_metric, "__self__", None), "model", None)
    return not getattr(model, "training", True)


def _held_out(row_id: object) -> bool:
    return ":validation:" in str(row_id) or ":test:" in str(row_id)


def curriculum_checkpoints(curriculum: Curriculum) -> Any:
    """A trainer callback that keeps the curriculum in each checkpoint, and loads it on resuming."""
    with needs_extra("train"):
        from transformers import TrainerCallback

    def path(args: Any, state: Any) -> Path:
        return Path(args.output_dir, f"checkpoint-{state.global_step}", "curriculum.json")

    class Checkpoints(TrainerCallback):  # type: ignore[misc]
        def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
            if args.should_save:
                curriculum.save(path(args, state))

        def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
            if state.global_step:
                curriculum.load(path(args, state))

    return Checkpoints()
