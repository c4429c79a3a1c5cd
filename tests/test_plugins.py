import json
import shutil
import tomllib
from pathlib import Path

from support import python

import reasoning_core as rc
from reasoning_core.mixing.mix import Mix

EXAMPLE = Path(__file__).parents[1] / "examples/plugin"


def install(module, tmp_path):
    """A folder for PYTHONPATH, laid out as pip installs the example. It also tries to take a built-in name."""
    shutil.copy(module, tmp_path)
    ((group, points),) = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"].items()
    lines = [f"[{group}]", *(f"{name} = {value}" for name, value in points.items()), "planning = euclid_task:TASK"]
    (tmp_path / "euclid_task-1.0.0.dist-info").mkdir()
    (tmp_path / "euclid_task-1.0.0.dist-info/METADATA").write_text("Name: euclid-task\nVersion: 1.0.0\n")
    (tmp_path / "euclid_task-1.0.0.dist-info/entry_points.txt").write_text("\n".join(lines))
    return tmp_path


def test_a_plugin_works_everywhere_and_changes_no_built_in(tmp_path):
    program = """
import json, reasoning_core as rc
from reasoning_core.cli import main
assert main("check euclid --quick".split()) == 0
assert main("build euclid-l2 dpo-euclid --size 9 --out built".split()) == 0
assert main("release verify built --audit all".split()) == 0
row = rc.load_dataset("reasoning-core", "rl-euclid-l1", split="test", size=2)[0]
assert rc.score_answer(row["answer"], row) == 1
assert {row["task"] for row in rc.mix({"euclid": 1, "arithmetics": 1}).take(20)} == {"euclid", "arithmetics"}
print(json.dumps([rc.list_tasks(), list(rc.mix("pretrain").take(64)), rc.generate("planning")]))"""
    printed = python("-c", program, cwd=install(EXAMPLE / "euclid_task.py", tmp_path)).splitlines()[-1]
    pretrain = [Mix("pretrain").row(position) for position in range(64)]
    assert json.loads(printed) == [[*rc.list_tasks(), "euclid"], pretrain, rc.generate("planning")]


def test_the_example_of_the_first_release_still_runs(tmp_path):
    program = """
from reasoning_core.cli import main
assert main("check euclid --quick --only reproducible,shortcuts,wordings,splits,audited,traces,replies".split()) == 0
assert main("build euclid-l2 dpo-euclid --size 9 --out built".split()) == 0
assert main("release verify built --audit all".split()) == 0"""
    printed = python("-c", program, cwd=install(Path(__file__).parent / "stored/plugin-0.1.0/euclid_task.py", tmp_path))
    assert "warn euclid wordings" in printed


def test_the_example_is_short():
    assert len((EXAMPLE / "euclid_task.py").read_text().splitlines()) < 60
