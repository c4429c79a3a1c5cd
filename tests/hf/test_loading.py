import json
from itertools import islice
from pathlib import Path

import datasets
import pytest
from support import python

import reasoning_core as rc
from reasoning_core.cli import main
from reasoning_core.hf import cache_key

BUILDERS = Path(__file__).parents[2] / "builders"


def load(name, **options):
    return rc.load_dataset("reasoning-core", name, **options)


def test_rows_are_the_same_however_they_are_loaded(tmp_path):
    expected = [rc.generate("planning", 3, seed=5, index=index) for index in range(12)]
    program = """
import json, reasoning_core as rc
load = lambda **more: list(rc.load_dataset("reasoning-core", "planning-l3", split="train", size=12, seed=5, **more))
print(json.dumps([load(), load(num_proc=2, download_mode="force_redownload"), load(streaming=True)]))"""
    for hash_seed in ("1", "2"):
        printed = python("-c", program, PYTHONHASHSEED=hash_seed, HF_DATASETS_CACHE=str(tmp_path / hash_seed))
        assert json.loads(printed) == [expected] * 3


def test_sizes_splits_and_the_endless_stream():
    assert load("arithmetics-l0").num_rows == {"train": 10_000, "validation": 500, "test": 500}
    assert load("arithmetics", size={"train": 3, "test": 2}).num_rows == {"train": 3, "validation": 500, "test": 2}
    assert len(load("arithmetics", split="test", size=600)) == 600
    assert len(load("arithmetics", split="train[:50%]+test", size=10)) == 15
    streams = load("arithmetics-l0", streaming=True)
    assert len(list(islice(streams["train"], 10_001))) == 10_001 and len(list(streams["test"])) == 500


@pytest.mark.parametrize("name", ["all-l0", "pretrain-l0", "sft-l0", "rl-l0", "dpo-l0", "steps-l0"])
def test_every_view_is_stored_as_it_is_streamed(name):
    assert list(load(name, split="test", size=20)) == list(load(name, split="test", size=20, streaming=True))


def test_rows_keep_their_order_across_tables():
    stored = load("arithmetics-l0", split="train", size=2_001, traces=False)
    assert list(stored) == [rc.generate("arithmetics", 0, index=index, traces=False) for index in range(2_001)]


def test_a_users_features_choose_and_encode_the_columns():
    features = datasets.Features(task=datasets.ClassLabel(names=["planning", "arithmetics"]))
    assert list(load("arithmetics-l0", split="train", size=2, features=features)) == [{"task": 1}] * 2


def test_any_two_configs_concatenate_and_traces_change_nothing_else():
    off, on = (load("planning-l0", split="train", size=3, traces=traces) for traces in (False, True))
    assert list(off) == [row | {"trace": None} for row in on]
    assert len(datasets.concatenate_datasets([off, load("arithmetics-l2.5", split="train", size=3)])) == 6


def test_changed_code_serves_no_cached_rows(tmp_path, monkeypatch):
    def cache_file():
        cache_key._package_digest.cache_clear()
        return load("arithmetics", split="train", size=2).cache_files

    monkeypatch.setattr(rc, "__file__", str(tmp_path / "__init__.py"))
    (tmp_path / "task.py").write_text("one")
    before, again = cache_file(), cache_file()
    (tmp_path / "task.py").write_text("two")
    assert before == again != cache_file()
    cache_key._package_digest.cache_clear()


def test_a_rebuilt_folder_gives_the_new_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed in (0, 1):
        assert main(["build", "planning-l3", "--out", "reasoning-core", "--size", "3", "--seed", str(seed)]) == 0
        stored = datasets.load_dataset("reasoning-core", "planning-l3")
        assert stored["test"][2] == rc.generate("planning", 3, seed, "test", 2)
        assert list(rc.load_dataset("./reasoning-core", "planning-l3", split="train")) == list(stored["train"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"revision": "1.0"}, "stored release"),
        ({"data_files": "x"}, "stored release"),
        ({"sizes": 3}, "did you mean 'size'"),
        ({"split": "valid"}, "did you mean 'validation'"),
        ({"size": 0}, "size must be"),
        ({"traces": "some"}, "on, off or a share"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(rc.InputError, match=message):
        load("planning", **options)


@pytest.mark.parametrize(
    ("script", "name", "config"),
    [("per_task", "arithmetics-l1", "arithmetics-l1"), ("pretrain", None, "pretrain"), ("sft", "l0", "sft-l0")],
)
def test_the_loading_scripts(script, name, config, tmp_path):
    path = str(BUILDERS / f"{script}.py")
    if datasets.__version__.startswith("3."):
        rows = datasets.load_dataset(path, name, split="train", size=4, trust_remote_code=True)
    else:
        python(path, *filter(None, [name]), "--out", tmp_path, "--size", 4)
        rows = datasets.load_dataset(str(tmp_path), config, split="train")
    assert list(rows) == list(load(config, split="train", size=4))
