from pathlib import Path

import datasets
import pytest
from huggingface_hub import DatasetCard
from msgspec.structs import replace

import reasoning_core as rc
from reasoning_core.publish.build import build, config_record
from reasoning_core.publish.card_edits import merged
from reasoning_core.publish.cards import cards
from reasoning_core.publish.manifest import AuditRecord, Shard, read_manifest
from reasoning_core.publish.recipe import LONGEST_TEXT, read_recipe
from reasoning_core.publish.repeats import Repeats
from reasoning_core.publish.shards import shard_jobs
from reasoning_core.publish.verify import verify

RECIPES = Path(__file__).parents[2] / "release"
HEAD = 'version = "1.0.0"\n'


def read(tmp_path, text):
    (tmp_path / "recipe.toml").write_bytes(text.encode())
    return read_recipe(tmp_path / "recipe.toml")


@pytest.fixture(scope="module")
def smoke(tmp_path_factory):
    out = tmp_path_factory.mktemp("smoke")
    build(read_recipe(RECIPES / "smoke.toml"), out, workers=2)
    return out


def test_the_smoke_recipe_builds_every_task(smoke):
    assert sorted(read_manifest(smoke).tasks) == sorted(rc.list_tasks())
    assert verify(smoke).faults == []


def test_stock_datasets_finds_the_configs_that_the_card_leaves_out(smoke, tmp_path):
    configs, in_card = read_manifest(smoke).configs, DatasetCard.load(smoke / "README.md").data.configs
    assert sorted(datasets.get_dataset_config_names(str(smoke))) == list(configs)
    name = min(configs.keys() - {entry["config_name"] for entry in in_card})
    loaded = datasets.load_dataset(str(smoke), name, cache_dir=tmp_path)
    assert loaded["test"].to_list() == list(rc.mix(name, split="test").take(4))
    assert loaded.num_rows == {"train": 24, "validation": 4, "test": 4}


def test_the_main_card_of_the_largest_recipe_is_under_50_kb(smoke, tmp_path):
    """It has the real recipe's shards and the smoke build's tasks, with long texts, tokens and audits."""
    built, text = read_manifest(smoke), "word " * (LONGEST_TEXT // 5)
    recipe = replace(read_recipe(RECIPES / "all-tasks.toml"), description=text, citation=text, tokenizer="org/model")
    shards = [
        Shard(job.name, job.chunks[0][0].config, job.chunks[0][0].split, len(job.chunks), 0, "")
        for job in shard_jobs(recipe, Repeats({}, {}))
    ]
    tokens = dict.fromkeys(("train", "validation", "test"), 10**9)
    configs = {name: replace(config_record(recipe, name, []), tokens=tokens) for name in recipe.configs}
    dropped = {name: {"planning": 1000} for name in configs}
    origin = replace(built.origin, recipe=recipe)
    manifest = replace(built, origin=origin, shards=shards, configs=configs, dropped=dropped)
    card = cards(manifest, dict.fromkeys(built.tasks, AuditRecord(10_000, 10)))["README.md"]
    assert (len(manifest.tasks), len(configs)) == (64, 387)
    assert len(merged(card, tmp_path / "README.md").encode()) < 50_000
    assert "| `TASK-l3`, for each task | plain rows | 2,000 | 200 | 200 | 64,000 |" in card
    assert "| `pretrain` | 64 tasks (1.56% each) | 0 (80%); 1 (10%); 2, 3 (5% each) | traces 50%;" in card


def test_the_paper_recipe_scales():
    configs = read_recipe(RECIPES / "paper.toml", scale=0.1).configs
    assert len(configs) == 3 + 6 * 32
    assert [configs[name].sizes["train"] for name in ("pretrain", "sft", "rl")] == [1_000_000, 50_000, 50_000]


def test_a_recipe_as_people_save_it(tmp_path):
    clean = read(tmp_path, HEAD + "[configs.arithmetics-l3]\nsize = 5\n")
    assert read(tmp_path, '\ufeff# mine\r\nVersion = "1.0.0"\r\n\r\n[Configs.Arithmetics-L3]\r\nSIZE = 5') == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[configs.arithmetics]", "needs a version"),
        (HEAD, "needs a config"),
        (HEAD + "sead = 1", "did you mean 'seed'"),
        (HEAD + "[configs.aritmetics-l3]", "did you mean 'arithmetics-l3'"),
        (HEAD + "[configs.arithmetics-l99]", "from 0 to 10"),
        (HEAD + "[configs.arithmetics-l2.5]", "in quotes"),
        (HEAD + "[configs.arithmetics]\nsize = 0", "size must be"),
        (HEAD + "[configs.arithmetics]\nsize = { dev = 3 }", "unknown split 'dev'"),
        (HEAD + "[configs.arithmetics]\nsize = 2_000_000_000", "at most"),
        (HEAD + "[configs.arithmetics]\ntraces = 2", "a share from 0 to 1"),
        (HEAD + "[configs.mine]\nweights = { arithmetics = -1 }", "weight of arithmetics"),
        (HEAD + '[configs."../up"]\nweights = { arithmetics = 1 }', "a name has"),
        (HEAD + '[configs.arithmetics-l3]\n[configs."arithmetics-l3.0"]', "given twice"),
        (HEAD + 'license = "Apache 2.0"', "an identifier as the Hub has them"),
        (HEAD + 'name = "a\\nb"', "one line"),
        (HEAD + 'citation = "\\u001b"', "control characters"),
        (HEAD + "description = 3", "description must be a text"),
        (HEAD + f'description = "{"a" * 3001}"', "at most 3,000 characters"),
        (HEAD + '[configs.sft]\ntokenizer = "a"', "at the top of the recipe"),
        (HEAD + "[configs.sft]\nexclude = 3", "a task is named by"),
        (HEAD + "[configs.sft]\nshots = 1.5", "shots must be a whole number"),
        (HEAD + "[configs", "recipe.toml"),
        (HEAD + "a." * 300 + "a = 1", "200 dots"),
        (HEAD + "seed = " + "[" * 5000, "recipe.toml"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(rc.InputError, match=message):
        read(tmp_path, text)
