"""One round of TRL's SFT or DPO on an export."""

import gc
import shutil
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from reasoning_core.core.errors import InputError, needs_extra
from reasoning_core.core.json_lines import read_records
from reasoning_core.models.local import load_pretrained

Method = Literal["sft", "dpo"]
LOG = "training.json"


@dataclass(frozen=True)
class Training:
    epochs: float = 1
    batch_size: int = 8
    sft_learning_rate: float = 2e-5
    dpo_learning_rate: float = 1e-6
    dpo_beta: float = 0.1
    max_length: int = 4096
    """Longer rows are left out: cutting one would drop its answer, or the step that a pair differs in."""
    lora_rank: int = 0
    """Above 0, only low-rank adapters are trained. They are merged into the weights that are saved."""
    cpu_bf16: bool = False
    """Mixed precision is much faster on a CPU that has bfloat16, and much slower on others."""


def require_trainable(weights: str) -> None:
    """Fails now, before any request is paid for, where training would fail later."""
    with needs_extra("train"):
        import peft  # noqa: F401
        import trl  # noqa: F401
        from transformers import AutoTokenizer
    try:
        tokenizer = AutoTokenizer.from_pretrained(weights, trust_remote_code=False)
    except (OSError, ValueError):
        raise InputError(f"no weights to train at {weights!r}: name them with --weights, or pass --no-train") from None
    if not tokenizer.chat_template:
        raise InputError(f"{weights} has no chat template, which training on conversations needs")


def _columns(method: Method, row: dict[str, Any]) -> dict[str, Any]:
    if method == "dpo":
        return {name: row[name] for name in ("prompt", "chosen", "rejected")}
    # In this form TRL takes the loss on the reply alone.
    return {"prompt": row["messages"][:-1], "completion": row["messages"][-1:]}


def train(method: Method, weights: str, data: Path, out: Path, settings: Training, seed: int) -> dict[str, Any]:
    """Train `weights` on an export and save them as `out`, unless that is done. With no rows, nothing is saved."""
    if (out / LOG).exists():
        return dict(msgspec.json.decode((out / LOG).read_bytes()))
    rows = [_columns(method, row) for _, row in read_records(data)]
    if not rows:
        return {"rows": 0}
    model, tokenizer = load_pretrained(weights)

    def length(row: dict[str, Any]) -> int:
        chats = [row["prompt"] + reply for name, reply in row.items() if name != "prompt"]
        return max(len(tokenizer.apply_chat_template(chat, return_dict=False)) for chat in chats)

    fitting = [row for row in rows if length(row) <= settings.max_length]
    log: dict[str, Any] = {"rows": len(fitting), "too_long": len(rows) - len(fitting)}
    if fitting:
        partial = out.with_name(f".{out.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        # The trainer prints its log, and standard output is for data.
        with redirect_stdout(sys.stderr):
            trainer = _trainer(method, model, tokenizer, fitting, partial, settings, seed)
            result = trainer.train()
        # Whole weights can be served, and trained further, like any others.
        model = trainer.model.merge_and_unload() if settings.lora_rank else trainer.model
        model.config.use_cache = True
        model.save_pretrained(partial)
        tokenizer.save_pretrained(partial)
        log |= {"updates": result.global_step, "loss": result.training_loss}
        (partial / LOG).write_bytes(msgspec.json.encode(log))
        partial.replace(out)
        del trainer
    del model
    gc.collect()
    return log


def _trainer(
    method: Method, model: Any, tokenizer: Any, rows: list[dict[str, Any]], out: Path, settings: Training, seed: int
) -> Any:
    import torch
    import trl
    from datasets import Dataset
    from peft import LoraConfig

    on_gpu = torch.cuda.is_available()
    shared = {
        "output_dir": str(out),
        "num_train_epochs": settings.epochs,
        "per_device_train_batch_size": 1,
        "gradient_accumulation_steps": settings.batch_size,
        "max_length": settings.max_length,
        "seed": seed % 2**32,
        "use_cpu": not on_gpu,
        "bf16": torch.cuda.is_bf16_supported() if on_gpu else settings.cpu_bf16,
        "gradient_checkpointing": on_gpu,
        "save_strategy": "no",
        "report_to": "none",
    }
    # Small updates vanish in 16-bit weights.
    given = {"model": model.float(), "processing_class": tokenizer, "train_dataset": Dataset.from_list(rows)}
    if rank := settings.lora_rank:
        torch.manual_seed(shared["seed"])
        given["peft_config"] = LoraConfig(
            r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM"
        )
    if method == "sft":
        return trl.SFTTrainer(args=trl.SFTConfig(learning_rate=settings.sft_learning_rate, **shared), **given)
    config = trl.DPOConfig(learning_rate=settings.dpo_learning_rate, beta=settings.dpo_beta, **shared)
    return trl.DPOTrainer(args=config, **given)
