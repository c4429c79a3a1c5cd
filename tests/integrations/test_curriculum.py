import json
import random
from itertools import count, islice
from math import exp
from statistics import fmean
from types import SimpleNamespace

import pytest
from support import python

import reasoning_core as rc
from reasoning_core.integrations.trl import Reward
from reasoning_core.registry import get_task


@pytest.mark.parametrize("target", [0.3, 0.5, 0.8])
@pytest.mark.parametrize(("problems", "attempts"), [(2, 4), (8, 32)])
def test_it_holds_a_growing_learner_near_the_target(target, problems, attempts):
    growth = {"arithmetics": 6, "count_elements": 3}
    curriculum, rng, positions, history = rc.Curriculum(growth.keys(), target), random.Random(0), count(), []
    for step in range(400):
        rows = [curriculum.row(position) for position in islice(positions, problems)] * attempts
        skill = {task: 2 + gain * step / 400 for task, gain in growth.items()}
        rewards = [rng.random() < 1 / (1 + exp(1.5 * (row["level"] - skill[row["task"]]))) for row in rows]
        curriculum.update([row["task"] for row in rows], rewards)
        history.append(fmean(rewards))
    assert all(abs(fmean(history[start : start + 50]) - target) < 0.1 for start in range(50, 400, 50))
    assert curriculum.levels["arithmetics"] - curriculum.levels["count_elements"] == pytest.approx(3, abs=1)


def test_a_change_reaches_the_next_row_even_after_shuffling():
    curriculum = rc.Curriculum("arithmetics-l2")
    rows = iter(curriculum.dataset().map(dict).shuffle(seed=0))
    assert next(rows)["level"] == 2
    curriculum.update(["arithmetics"] * 16, [1] * 16)
    row = next(rows)
    assert row["level"] == 2.3 and rc.regenerate(row["id"])["answer"] == row["answer"]


def test_levels_stay_in_range_and_state_round_trips(tmp_path):
    curriculum, other = rc.Curriculum(["arithmetics-l10", "planning"]), rc.Curriculum(["arithmetics", "planning"])
    curriculum.update(["arithmetics", "planning"], [1, 0])
    curriculum.save(tmp_path / "state.json")
    other.load(tmp_path / "state.json")
    assert other.levels == {"arithmetics": 10, "planning": 0}
    with pytest.raises(rc.InputError, match="these tasks"):
        rc.Curriculum("planning").load(tmp_path / "state.json")
    with pytest.raises(rc.InputError, match="from 0 to 1"):
        curriculum.update(["planning"], [float("nan")])


RANK = """
import json, sys, torch.distributed as distributed, torch.multiprocessing as processes, reasoning_core as rc

def run(rank):
    distributed.init_process_group("gloo", f"file://{sys.argv[1]}", rank=rank, world_size=2)
    curriculum = rc.Curriculum(["arithmetics-l1", "planning-l1"])
    curriculum.update([["arithmetics", "planning"][rank]] * 16, [rank] * 16)
    sys.stdout.write(json.dumps(curriculum.levels) + "\\n")
    sys.stdout.flush()

processes.start_processes(run, nprocs=2, start_method="fork")"""


def test_ranks_share_their_rewards(tmp_path):
    pytest.importorskip("torch")
    printed = python("-c", RANK, tmp_path / "rendezvous", GLOO_SOCKET_IFNAME="lo").splitlines()
    levels = [json.loads(line) for line in printed if line.startswith("{")]
    assert levels == [{"arithmetics": 0.7, "planning": 1.3}] * 2


def test_a_weight_of_0_leaves_a_task_out():
    curriculum = rc.Curriculum({"all-l1": 1, "planning": 0})
    assert "planning" not in curriculum.levels and set(curriculum.levels.values()) == {1}
    assert rc.Curriculum({"planning-l2": 1, "planning": 0}).levels == {"planning": 2}


class Trainer:
    def __init__(self, training):
        self.model = SimpleNamespace(training=training)

    def log_metric(self, name, value):
        pass


@pytest.mark.parametrize(
    ("training", "split", "level"), [(True, "train", 2.7), (False, "train", 3), (True, "validation", 3)]
)
def test_only_training_moves_the_levels(training, split, level):
    curriculum = rc.Curriculum("arithmetics-l3")
    columns = {name: [value] * 4 for name, value in rc.generate("arithmetics", split=split).items()}
    reward = Reward(SimpleNamespace(eos_token_id=0), curriculum=curriculum)
    assert reward(["no idea"] * 4, log_metric=Trainer(training).log_metric, **columns) == [0] * 4
    assert curriculum.levels == {"arithmetics": level}


@pytest.mark.parametrize("task", ["set_equality", "rule_deduction"])
def test_guessing_does_not_climb(task):
    curriculum, rng, labels = rc.Curriculum(f"{task}-l2", 0.3), random.Random(0), get_task(task).spec.choices
    for _ in range(200):
        curriculum.update([task] * 16, [rng.random() < 1 / len(labels) for _ in range(16)])
    assert curriculum.levels[task] < 0.5


def test_each_task_has_its_own_target_and_bounds():
    tasks = ["arithmetics-l2", "planning-l2", "count_elements"]
    curriculum = rc.Curriculum(tasks, {"planning": 0.9}, bounds={"arithmetics": (0, 3), "count_elements": (1, 4)})
    assert curriculum.levels["count_elements"] == 1
    for _ in range(30):
        curriculum.update(["arithmetics", "planning"] * 4, [0.75] * 8)
    assert curriculum.levels == {"arithmetics": 3, "planning": 0, "count_elements": 1}
    with pytest.raises(rc.InputError, match="did you mean 'planning'"):
        rc.Curriculum(tasks, {"planing": 0.9})
    with pytest.raises(rc.InputError, match="lower one first"):
        rc.Curriculum(tasks, bounds=(3, 1))
