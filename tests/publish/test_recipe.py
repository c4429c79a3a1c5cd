from pathlib import Path

import pytest

import reasoning_core as rc
from reasoning_core.publish.build import build
from reasoning_core.publish.recipe import read_recipe
from reasoning_core.publish.verify import verify

RECIPES = Path(__file__).parents[2] / "release"
HEAD = 'version = "1.0.0"\n'


def read(tmp_path, text):
    (tmp_path / "recipe.toml").write_bytes(text.encode())
    return read_recipe(tmp_path / "recipe.toml")


def test_the_smoke_recipe_builds_every_task(tmp_path):
    manifest = build(read_recipe(RECIPES / "smoke.toml"), tmp_path, workers=2)
    assert sorted(manifest.tasks) == sorted(rc.list_tasks())
    assert verify(tmp_path).faults == []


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
        (HEAD + "[configs", "recipe.toml"),
        (HEAD + "a." * 300 + "a = 1", "200 dots"),
        (HEAD + "seed = " + "[" * 5000, "recipe.toml"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(rc.InputError, match=message):
        read(tmp_path, text)
