"""A variant can be named wherever a task can."""

import json

import pytest

import reasoning_core as rc
from reasoning_core.mixing.mix import Mix
from reasoning_core.publish.build import build
from reasoning_core.publish.recipe import make_recipe
from reasoning_core.publish.verify import verify


def style_of(row):
    return json.loads(row["instance"])["style"]


def test_a_variant_is_in_the_id_and_not_in_the_task():
    assert {"english", "pddl"} <= set(rc.list_variants("planning"))
    row = rc.generate("planning", 1.5, variant="english")
    assert (row["task"], style_of(row)) == ("planning", "english") and row["id"].startswith("planning.english:v")
    assert rc.regenerate(row["id"]) == row == rc.generate("planning.english", 1.5)
    assert rc.load_dataset("reasoning-core", "planning.english-l1.5", split="train", size=1)[0] == row


def test_a_row_of_a_view_is_graded_through_its_id():
    row = Mix("sft-planning.pddl-l0").row(0)
    assert rc.score_answer(row["messages"][1]["content"], row) == 1


def test_mixes_and_curricula_keep_to_a_variant():
    mix = Mix({"all-l0": 1, "planning": 0, "planning.pddl-l0": 1})
    assert {style_of(row) for row in map(mix.row, range(24)) if row["task"] == "planning"} == {"pddl"}
    curriculum = rc.Curriculum(["planning.english"])
    curriculum.update(["planning"] * 8, [1] * 8)
    assert {(style_of(row), row["level"] > 0) for row in map(curriculum.row, range(8))} == {("english", True)}


def test_a_recipe_builds_a_variant(tmp_path):
    configs = {"planning.pddl-l0": {"size": 4}, "sft-both": {"size": 4, "weights": {"planning.english-l0": 1}}}
    assert list(build(make_recipe({"version": "1", "configs": configs}), tmp_path / "out", 1).tasks) == ["planning"]
    assert verify(tmp_path / "out").faults == []


def test_mistakes_are_named():
    with pytest.raises(rc.InputError, match="did you mean 'english'"):
        rc.generate("planning", variant="englsh")
    with pytest.raises(rc.InputError, match="name the variants that you want"):
        Mix({"planning": 1, "planning.pddl": 0})
