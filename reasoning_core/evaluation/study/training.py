"""Train one model with `transformers.Trainer`. This module needs the `train` extra."""

from math import isfinite
from pathlib import Path
from time import monotonic
from typing import Any

import torch
import transformers
from tqdm import tqdm

from reasoning_core.core.errors import InputError
from reasoning_core.core.files import replacing
from reasoning_core.evaluation.study.attention import BY_PROBLEM
from reasoning_core.evaluation.study.likelihoods import columns_of, label_losses
from reasoning_core.evaluation.study.recipe import Training
from reasoning_core.evaluation.study.tokens import Batches

WARM_UP = 0.05
WEIGHT_DECAY = 0.1


class _OneDevice(transformers.TrainingArguments):  # type: ignore[misc]
    @property
    def n_gpu(self) -> int:
        return min(1, super().n_gpu)


class _Trainer(transformers.Trainer):  # type: ignore[misc]
    def compute_loss(self, model: Any, inputs: Any, *_: Any, **__: Any) -> Any:
        """The usual mean over labelled tokens, without making logits for the others."""
        return label_losses(model, **inputs).mean()


class _Progress(transformers.TrainerCallback):  # type: ignore[misc]
    """Saves the run in one file that is replaced whole. Trainer's own checkpoints do not survive a kill in mid-save."""

    def __init__(self, bar: Any, step: int, seed: int, checkpoint: Path, every: float) -> None:
        self._bar, self._step, self._seed = bar, step, seed
        self._checkpoint, self._every, self._saved = checkpoint, every, monotonic()

    def on_step_begin(self, *_: Any, **__: Any) -> None:
        # Dropout then repeats in a resumed run, with no generator to save.
        torch.manual_seed((self._seed * 1_000_003 + self._step) % 2**63)

    def on_log(self, *_: Any, **given: Any) -> None:
        if "grad_norm" not in (logs := given["logs"]):
            return
        if not isfinite(logs["grad_norm"]):
            raise InputError(f"training diverged at step {self._step}: lower the learning_rate")
        self._step += 1
        self._bar.set_postfix(loss=f"{logs['loss']:.3f}", refresh=False)
        self._bar.update()
        if monotonic() - self._saved >= self._every:
            state = {part: given[part].state_dict() for part in ("model", "optimizer")}
            with replacing(self._checkpoint) as file:
                torch.save(state | {"step": self._step}, file)
            self._saved = monotonic()


def _optimizer(model: Any, learning_rate: float) -> Any:
    weights = [one for one in model.parameters() if one.requires_grad]
    groups = [
        {"params": [one for one in weights if one.ndim > 1], "weight_decay": WEIGHT_DECAY},
        {"params": [one for one in weights if one.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, learning_rate, betas=(0.9, 0.95), fused=True)


def train(
    model: Any, batches: Batches, settings: Training, steps: int, seed: int, checkpoint: Path, every: float
) -> None:
    """Train from the checkpoint, if there is one, and write it anew every so many seconds."""
    if settings.freeze_embeddings:
        model.get_input_embeddings().requires_grad_(False)
        model.get_output_embeddings().requires_grad_(False)
    if settings.loss == "reply" and model.device.type == "cpu" and model.config.model_type == "llama":
        model.set_attn_implementation(BY_PROBLEM)
    optimizer, start = _optimizer(model, settings.learning_rate), 0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=model.device, weights_only=True)
        model.load_state_dict(state.pop("model"))
        optimizer.load_state_dict(state.pop("optimizer"))
        start = state["step"]
    if start == steps:
        return

    def rate(done: int) -> float:
        step = start + done
        return min((step + 1) / (WARM_UP * steps), (steps - step) / ((1 - WARM_UP) * steps), 1)

    for group in optimizer.param_groups:
        group["initial_lr"] = settings.learning_rate
    arguments = _OneDevice(
        str(checkpoint.parent),
        max_steps=steps - start,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=settings.accumulate,
        train_sampling_strategy="sequential",
        remove_unused_columns=False,
        bf16=settings.precision == "bfloat16",
        use_cpu=model.device.type == "cpu",
        dataloader_pin_memory=False,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    with tqdm(desc="training", total=steps, initial=start, leave=False, disable=None) as bar:
        trainer = _Trainer(
            model,
            arguments,
            # An item of the dataset is the number of a whole batch.
            train_dataset=range(start * settings.accumulate, steps * settings.accumulate),
            data_collator=lambda numbers: columns_of(batches[numbers[0]]),
            optimizers=(optimizer, torch.optim.lr_scheduler.LambdaLR(optimizer, rate)),
            callbacks=[_Progress(bar, start, seed, checkpoint, every)],
        )
        # Trainer then averages the losses of a step's batches.
        trainer.model_accepts_loss_kwargs = False
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
