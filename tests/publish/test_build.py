import errno
import itertools
import json
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from filelock import FileLock
from support import contents, small_recipe

import reasoning_core as rc
from reasoning_core.generation import Source
from reasoning_core.mixing.views import prompt_in
from reasoning_core.publish import folder
from reasoning_core.publish.build import build
from reasoning_core.publish.recipe import read_recipe
from reasoning_core.publish.verify import verify

RECIPE = 'version = "1.0.0"\n[configs.arithmetics-l0]\nsize = 1500\n[configs.sft-arithmetics]\nsize = 1000\n'
STUCK_ROW = rc.generate("arithmetics", index=217)["id"]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    out = tmp_path_factory.mktemp("undisturbed")
    build(small_recipe(), out)
    return contents(out)


def on_stuck_row(monkeypatch, action):
    solve = Source.solve

    def solve_or_act(self, index, *_):
        return action() if f"{self.prefix}{index}" == STUCK_ROW else solve(self, index)

    monkeypatch.setattr(Source, "solve", solve_or_act)


def few_problems(monkeypatch, count):
    """Make every view of a source draw from the same `count` problems."""
    solve = Source.solve
    monkeypatch.setattr(Source, "solve", lambda self, index, *_: solve(self, random.Random(index).randrange(count)))


def rows_of(out, config, split="train"):
    return pq.read_table(out / f"data/{config}/{split}-00000-of-00001.parquet").to_pylist()


def test_the_bytes_are_the_same_for_any_number_of_workers(tmp_path, undisturbed):
    build(small_recipe(), tmp_path, workers=3)
    assert contents(tmp_path) == undisturbed
    assert rows_of(tmp_path, "arithmetics-l0") == [rc.generate("arithmetics", index=index) for index in range(250)]


def test_repeats_give_way_to_later_rows(tmp_path, monkeypatch):
    few_problems(monkeypatch, 1000)
    manifest = build(small_recipe(arithmetics__l0=200, pretrain__arithmetics__l0=150), tmp_path, workers=2)
    plain, pretrain = rows_of(tmp_path, "arithmetics-l0"), rows_of(tmp_path, "pretrain-arithmetics-l0")
    assert len({prompt_in(row) for row in plain + pretrain}) == len({row["id"] for row in plain + pretrain}) == 350
    drawn = [rc.generate("arithmetics", index=index) for index in range(200)]
    firsts = {json.loads(row["instance"])["expression"]: row for row in reversed(drawn)}.values()
    assert all(row in plain for row in firsts) and len(firsts) < 200
    assert manifest.dropped["arithmetics-l0"]["arithmetics"] >= 200 - len(firsts)
    assert verify(tmp_path).faults == []


def test_stand_ins_keep_labels_even(tmp_path, monkeypatch):
    solve = Source.solve

    def among_few(self, index, *_):
        alike = (other for other in itertools.count(index % 90) if self.label(other) == self.label(index))
        return solve(self, next(alike) if index < 120 else index)

    monkeypatch.setattr(Source, "solve", among_few)
    manifest = build(small_recipe(set_equality__l0=120), tmp_path)
    assert manifest.dropped["set_equality-l0"]
    assert list(Counter(row["answer"] for row in rows_of(tmp_path, "set_equality-l0")).values()) == [60, 60]


def test_a_task_that_cannot_fill_its_size_is_an_error(tmp_path, monkeypatch):
    few_problems(monkeypatch, 5)
    with pytest.raises(rc.GenerationError, match="arithmetics has too few different prompts"):
        build(small_recipe(arithmetics__l0=8), tmp_path)


def full_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (lambda: os.kill(os.getpid(), signal.SIGKILL), rc.GenerationError, f"died with status -9 on {STUCK_ROW}"),
        (lambda: 1 / 0, rc.GenerationError, f"{STUCK_ROW}: ZeroDivisionError"),
        (full_disk, OSError, "No space left"),
    ],
)
def test_after_a_failure_a_rerun_does_only_what_is_missing(tmp_path, monkeypatch, undisturbed, action, error, message):
    with monkeypatch.context() as patch, pytest.raises(error, match=message):
        on_stuck_row(patch, action)
        build(small_recipe(), tmp_path)
    assert list(folder.visible_files(tmp_path)) == []
    solve = Source.solve

    def only_missing(self, index, *_):
        assert self.split != "train" or index == 0 or index >= 200
        return solve(self, index)

    monkeypatch.setattr(Source, "solve", only_missing)
    build(small_recipe(), tmp_path)
    assert contents(tmp_path) == undisturbed


def test_the_watchdog_ends_a_stuck_worker_and_its_children(tmp_path, monkeypatch):
    reading, writing = os.pipe()
    on_stuck_row(monkeypatch, lambda: subprocess.run(["sleep", "600"], stdout=writing, check=False))
    with pytest.raises(rc.GenerationError, match=f"{STUCK_ROW} took more than 2 seconds"):
        build(small_recipe(), tmp_path, row_seconds=2)
    os.close(writing)
    # The pipe ends only once the child is dead.
    assert os.read(reading, 1) == b""
    os.close(reading)


def command(tmp_path, *options):
    (tmp_path / "recipe.toml").write_text(RECIPE)
    build(read_recipe(tmp_path / "recipe.toml"), tmp_path / "expected")
    words = ["release", "build", tmp_path / "recipe.toml", "--out", tmp_path / "out", "--workers", "2", *options]
    return [sys.executable, "-m", "reasoning_core", *map(str, words)]


def test_builds_killed_at_random_moments_end_the_same(tmp_path):
    words, rng, out = command(tmp_path), random.Random(0), tmp_path / "out"
    expected = contents(tmp_path / "expected")
    for awaited in ("chunks/arithmetics-l0/train-*", "chunks/sft-*/train-*", "repeats.json", "receipts/data/*/*"):
        process = subprocess.Popen(words, stderr=subprocess.DEVNULL)
        while process.poll() is None and not list((out / ".build").glob(awaited)):
            time.sleep(0.002)
        time.sleep(rng.random() * 0.02)
        process.kill()
        process.wait()
        assert all((out / file).read_bytes() == expected[file] for file in folder.visible_files(out))
    subprocess.run(words, check=True, stderr=subprocess.DEVNULL)
    assert contents(out) == expected


def add_a_note(out):
    for card in (out / "README.md", out / "cards/arithmetics.md"):
        card.write_text(card.read_text().replace("## Limits\n", "## Limits\nMine.\n"))


def in_release(path, out):
    return not any(part.startswith(".") for part in path.relative_to(out).parts)


@pytest.mark.parametrize("operation", ["replace", "unlink"])
def test_replacing_a_release_can_stop_at_any_file(tmp_path, monkeypatch, operation):
    old, new = small_recipe("1.0.0", 1, arithmetics__l1=2), small_recipe("2.0.0", arithmetics__l0=2)
    build(new, tmp_path / "expected")
    add_a_note(tmp_path / "expected")
    real = getattr(Path, operation)
    for stop in range(5):
        out, calls = tmp_path / str(stop), itertools.count()
        build(old, out)
        add_a_note(out)

        def failing(path, *arguments, stop=stop, calls=calls, out=out, **options):
            if in_release(arguments[0] if operation == "replace" else path, out) and next(calls) == stop:
                full_disk()
            return real(path, *arguments, **options)

        with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
            patch.setattr(Path, operation, failing)
            build(new, out, replace=True)
        build(new, out)
        assert contents(out) == contents(tmp_path / "expected")


def test_a_lost_shard_is_restored(tmp_path, undisturbed):
    lost, kept, _ = (tmp_path / shard.path for shard in build(small_recipe(), tmp_path).shards)
    lost.unlink()
    inode = kept.stat().st_ino
    build(small_recipe(), tmp_path)
    assert contents(tmp_path) == undisturbed and kept.stat().st_ino == inode


def test_other_contents_are_never_overwritten(tmp_path):
    build(small_recipe(), tmp_path)
    before = contents(tmp_path)
    for other in (small_recipe(seed=1), small_recipe("0.0.0")):
        with pytest.raises(rc.InputError, match="another recipe"):
            build(other, tmp_path)
    assert contents(tmp_path) == before
    (tmp_path / "data" / "notes.txt").write_text("mine")
    with pytest.raises(rc.InputError, match=r"notes\.txt was not written by"):
        build(small_recipe(seed=1), tmp_path, replace=True)
    assert contents(tmp_path) == before | {"data/notes.txt": b"mine"}


def test_a_resume_under_other_versions_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        on_stuck_row(patch, full_disk)
        patch.setattr("importlib.metadata.version", lambda name: "0.0.1")
        build(small_recipe(), tmp_path)
    with pytest.raises(rc.InputError, match=r"unfinished build .* datasets 0\.0\.1"):
        build(small_recipe(), tmp_path)


def test_two_builds_cannot_write_one_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "LOCK_SECONDS", 0)
    with FileLock(tmp_path / ".reasoning-core" / "lock"), pytest.raises(rc.InputError, match="another run"):
        build(small_recipe(), tmp_path)


@pytest.mark.slow
def test_a_local_ray_cluster_writes_the_same_bytes(tmp_path):
    ray = pytest.importorskip("ray")
    words = command(tmp_path, "--executor", "ray")
    start = "import ray, sys; ray.init('local', num_cpus=2, _node_ip_address='127.0.0.1', include_dashboard=False)"
    program = f"{start}; from reasoning_core.cli import main; sys.exit(main(sys.argv[1:]))"
    private = {"HOME": str(tmp_path), "RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    done = subprocess.run(
        [words[0], "-c", program, *words[3:]], env=os.environ | private, capture_output=True, text=True
    )
    assert done.returncode == 0 and "All 8/8 tasks" in done.stderr, f"Ray {ray.__version__}: {done.stderr}"
    assert contents(tmp_path / "out") == contents(tmp_path / "expected")


FAKE_SLURM = {
    "sbatch": """grep -q '^#SBATCH --wait$' "$2" || exit 1
last=$(sed -n 's/^#SBATCH --array=0-\\([0-9]*\\).*/\\1/p' "$2")
for task in $(seq 0 "$last"); do SLURM_ARRAY_TASK_ID=$task SLURM_NODELIST=localhost bash "$2" >&2 || exit 1; done
echo Submitted batch job 1""",
    "srun": 'shift 3; exec "$@"',
    "scontrol": "echo localhost",
}


@pytest.mark.slow
def test_the_slurm_job_script_writes_the_same_bytes(tmp_path):
    pytest.importorskip("datatrove")
    for name, script in FAKE_SLURM.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    words = command(tmp_path, "--executor", "slurm", "--partition", "cpu", "--workers", "1")
    done = subprocess.run(words, env=os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}, capture_output=True)
    assert done.returncode == 0 and b"done for rank=3" in done.stderr, done.stderr.decode()
    assert contents(tmp_path / "out") == contents(tmp_path / "expected")
