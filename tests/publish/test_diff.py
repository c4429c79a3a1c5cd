import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
from support import small_recipe

from reasoning_core.cli import main
from reasoning_core.publish.build import build
from reasoning_core.publish.diff import diff
from reasoning_core.publish.recipe import make_recipe

FIRST_FORMAT = Path(__file__).parents[1] / "stored" / "format-1"


def test_tasks_configs_options_rows_and_files_are_compared(tmp_path):
    same = {"arithmetics-l0": {"size": 2}}
    mixed = {"weights": {"set_*-l0": 1, "arithmetics-l1": 1}, "size": 8}
    old = {"mine": mixed, "count_elements-l0": {"size": 1}}
    new = {"mine": mixed | {"weights": {"set_*-l0": 3}, "shots": 1, "exclude": "set_equality", "size": {"train": 4}}}
    new["mine"]["size"] |= {"validation": 8, "test": 8}
    build(make_recipe({"version": "1.0", "configs": same | old}), tmp_path / "old")
    build(make_recipe({"version": "1.1", "license": "cc0-1.0", "configs": same | new}), tmp_path / "new")
    changes = diff(tmp_path / "old", tmp_path / "new")
    assert changes["release"] == ['version "1.0" -> "1.1"', 'license "mit" -> "cc0-1.0"', "rows 33 -> 26"]
    rows = [row for path in (tmp_path / "old").rglob("*.parquet") for row in pq.read_table(path)["task"].to_pylist()]
    assert changes["tasks"][0] == "removed: count_elements, set_equality"
    assert changes["tasks"][1] == f"rows {rows.count('arithmetics')} -> 6: arithmetics"
    assert changes["configs"] == [
        "removed: count_elements-l0",
        "exclude gains set_equality: mine",
        "rows of train 8 -> 4: mine",
        "shots 0 -> 1: mine",
        "weight of set_*-l0 1 -> 3: mine",
        "weight of arithmetics-l1 1 -> none: mine",
    ]
    assert {"removed: cards/count_elements.md", "changed: data/mine/test-00000-of-00001.parquet"} < {*changes["files"]}
    assert not any("data/arithmetics-l0" in line for line in changes["files"])
    assert "added: count_elements-l0" in diff(tmp_path / "new", tmp_path / "old")["configs"]


def test_a_release_of_the_first_version_is_compared(tmp_path, capsys):
    build(small_recipe(arithmetics__l0=2, sft__arithmetics__l0=2), tmp_path)
    assert main(["release", "diff", str(FIRST_FORMAT), str(tmp_path)]) == 0
    out = capsys.readouterr().out
    assert "\n  mix version 1 -> 2\n" in out and "\ntasks\n  version 1 -> 2: arithmetics\nfiles\n" in out
    assert main(["release", "diff", str(FIRST_FORMAT), str(FIRST_FORMAT)]) == 0
    assert capsys.readouterr().out == "no changes\n"
    assert main(["release", "diff", str(FIRST_FORMAT), str(tmp_path / "data")]) == 2
    assert "not a finished release" in capsys.readouterr().err


def test_an_edited_file_shows_and_a_manifests_text_stays_text(tmp_path):
    copy = shutil.copytree(FIRST_FORMAT, tmp_path / "copy")
    (copy / "README.md").write_text("mine")
    assert diff(FIRST_FORMAT, copy) == {"files": ["changed: README.md"]}
    manifest = json.loads((copy / "manifest.json").read_text())
    manifest["origin"]["dependencies"]["\x1b[2J\n"] = "1"
    (copy / "manifest.json").write_text(json.dumps(manifest))
    assert diff(FIRST_FORMAT, copy)["release"] == [r'needs \x1b[2J\n none -> "1"']
