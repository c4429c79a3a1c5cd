"""A recipe's `tasks` say what `*` and the configs with no task stand for."""

from pathlib import Path

import pytest

import reasoning_core as rc
from reasoning_core.mixing.configs import FIRST_TASKS, MIXED_TASKS
from reasoning_core.publish.recipe import make_recipe, read_recipe

RECIPES = Path(__file__).parents[2] / "release"


def test_names_patterns_and_families_choose_the_tasks():
    tasks = ["Planning", "diff_*", "logic"]
    recipe = make_recipe({"version": "1", "tasks": tasks, "configs": {"sft": {}, "*-l1": {}}})
    chosen = ["diff_patching", "diff_prediction", "evidence_retrieval", "logic_nli", "planning"]
    assert list(recipe.configs) == [*(f"{task}-l1" for task in chosen), "sft"]
    assert recipe.configs["sft"].mix(0, "train").tasks == chosen


@pytest.mark.parametrize(("tasks", "message"), [([], "list"), ("planning", "list"), (["plan"], "planning"), ([3], "3")])
def test_a_bad_list_is_refused(tasks, message):
    with pytest.raises(rc.InputError, match=message):
        make_recipe({"version": "1", "tasks": tasks, "configs": {"sft": {}}})


@pytest.mark.parametrize(("name", "tasks"), [("paper", FIRST_TASKS), ("all-tasks", MIXED_TASKS)])
def test_the_recipes_that_we_ship(name, tasks):
    assert read_recipe(RECIPES / f"{name}.toml").tasks == sorted(tasks)
