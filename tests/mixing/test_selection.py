"""Patterns, families, `exclude` and `shots` choose the same rows in every interface."""

import json

import datasets
import pytest

import reasoning_core as rc
from reasoning_core.cli import main
from reasoning_core.mixing.mix import Mix


class Words:
    encode = staticmethod(str.split)


def test_a_pattern_or_a_family_shares_its_weight():
    weights = Mix({"diff_*-l1": 1, "Logic-l0": 1, "planning-l0": 1}).weights
    assert {part.task: weight for part, weight in weights.items()} == {
        "diff_patching": 1, "diff_prediction": 1, "evidence_retrieval": 1, "logic_nli": 1, "planning": 2,
    }  # fmt: skip


def test_exclude_keeps_the_levels_of_the_rest():
    whole, rest = Mix("pretrain").weights, Mix("pretrain", exclude=["graph_*", "planning"]).weights
    assert rest == {part: weight for part, weight in whole.items() if not part.task.startswith(("graph_", "planning"))}
    assert Mix(["diffs", "planning-l3"], exclude=["planning", "diff_patching"]).tasks == ["diff_prediction"]
    with pytest.raises(rc.InputError, match="excluded"):
        Mix("planning", exclude="planning")
    with pytest.raises(rc.InputError, match="did you mean 'graphs'"):
        Mix("all", exclude="grahps")


@pytest.mark.parametrize("view", [None, "pretrain", "sft", "rl", "dpo", "steps"])
def test_shots_come_before_the_same_question(view):
    bare, shown = (Mix("arithmetics-l1", view, split="test", shots=shots).row(0) for shots in (0, 2))
    (column,) = [name for name in bare if bare[name] != shown[name]]
    assert shown[column][-len(bare[column]) :] == bare[column]
    assert json.dumps(shown[column][: -len(bare[column])]).count("Answer: ") == 2


def test_every_interface_gives_the_same_rows(tmp_path, capfd):
    options = {"exclude": ["set_equality"], "shots": 1}
    rows = list(rc.mix("pretrain-sets-l0", **options).take(6))
    loaded = rc.load_dataset("reasoning-core", "pretrain-sets-l0", split="train", size=6, cache_dir=tmp_path, **options)
    assert list(loaded) == rows and "set_equality" not in {row["task"] for row in rows}
    capfd.readouterr()
    assert main(["stream", "pretrain-sets-l0", "--exclude", "set_equality", "--shots", "1", "-n", "6"]) == 0
    assert list(map(json.loads, capfd.readouterr().out.splitlines())) == rows


def test_a_limit_that_changes_the_mix_says_so():
    configs = ["pretrain-arithmetics-l0", "pretrain-count_elements-l5"]
    stream = rc.load_dataset("reasoning-core", configs, split="train", streaming=True, max_tokens=70, tokenizer=Words())
    with pytest.warns(UserWarning, match="changes the mix.*count_elements"):
        assert max(len(row["text"].split()) for row in stream.take(200)) <= 70


def test_a_share_is_another_way_to_state_a_ratio():
    corpus = datasets.Dataset.from_dict({"text": ["Some natural text. " * 40] * 20})
    by_share = rc.mix_into(corpus, tokenizer=Words(), share=0.5, weights="arithmetics")
    assert list(by_share) == list(rc.mix_into(corpus, 1, Words(), weights="arithmetics"))
    with pytest.raises(rc.InputError, match="not both"):
        rc.mix_into(corpus, 1, Words(), share=0.5)
