"""The documented GRPO recipe on two processes. Each writes the ids that it was rewarded on, step by step."""

import json
import os
import sys
from pathlib import Path

from torch.multiprocessing import start_processes
from transformers import AutoTokenizer
from trl import GRPOConfig, GRPOTrainer

import reasoning_core as rc
from reasoning_core.integrations.trl import Reward


def train(rank, model, folder):
    os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank), WORLD_SIZE="2", LOCAL_WORLD_SIZE="2")
    steps = []

    def record(completions, **columns):
        steps.append(columns["id"])
        return [0.0] * len(completions)

    sizes = {"per_device_train_batch_size": 2, "num_generations": 4, "max_completion_length": 2}
    settings = GRPOConfig(
        folder, max_steps=4, use_cpu=True, ddp_backend="gloo", bf16=False, save_strategy="no", **sizes
    )
    trainer = GRPOTrainer(model, [Reward(AutoTokenizer.from_pretrained(model)), record], settings, rc.mix("rl"))
    assert trainer.accelerator.num_processes == 2
    trainer.train()
    Path(folder, f"rank-{rank}.json").write_text(json.dumps(steps))


if __name__ == "__main__":
    start_processes(train, sys.argv[1:], nprocs=2, start_method="fork")
