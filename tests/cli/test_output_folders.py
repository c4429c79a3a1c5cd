"""No command removes or replaces what it did not write, and a refusal touches nothing."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from loopback_model import LoopbackModel
from support import snapshot

from reasoning_core.cli import main
from reasoning_core.core.errors import InputError
from reasoning_core.core.outputs import Layout, claimed
from reasoning_core.evaluation.layouts import STUDY

STORED = Path(__file__).parents[1] / "stored"
COMMANDS = {
    "build": "build arithmetics-l0 --size 3 --workers 1 --replace --out {out}",
    "verify-traces": "verify-traces replies.jsonl --out {out}",
    "refine": "refine arithmetics-l0 --solver-traces --rows 1 --out {out}",
    "eval": "eval arithmetics-l0 --rows 1 --model mock --base-url {url} --out {out}",
    "compare": "eval --compare evaluated --out {out}",
    "cards": "release cards release --out {out}",
    "report": "release report release --rows 1 --out {out}/report.html",
}


@pytest.fixture(scope="module")
def server():
    with LoopbackModel(lambda body: "Answer: 1") as server:
        yield server


@pytest.fixture
def run(tmp_path, monkeypatch, server):
    """Runs a command among copies of what 0.1.0 wrote."""
    shutil.copytree(STORED / "runs-0.1.0", tmp_path, dirs_exist_ok=True)
    shutil.copytree(STORED / "format-1", tmp_path / "release")
    monkeypatch.chdir(tmp_path)
    # These replies name their rows by id alone, and only today's ids can be generated.
    Path("replies.jsonl").write_text(Path("replies.jsonl").read_text().replace(":v1:", ":v2:"))
    return lambda command, out="out", *more: main([*COMMANDS[command].format(out=out, url=server.url).split(), *more])


def give_it_todays_questions(run):
    """Makes the stored run one whose questions have not changed since, as a run on a user's own file is."""
    assert run("refine", "today") == 0
    old, new = (json.loads(Path(folder, "settings.json").read_text())["questions"] for folder in ("refined", "today"))
    Path("refined/settings.json").write_text(Path("refined/settings.json").read_text().replace(old, new))


def plant(path, text="mine"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *(("build", name) for name in (".build/notes.txt", ".build/origin.json", "README.md", "manifest.json", "a/b")),
        *(("verify-traces", name) for name in ("sft.jsonl", "coverage.json", "requests.sqlite")),
        *(("refine", name) for name in ("settings.json", "report.json", "server.log")),
        *(("refine", f"iteration-1/stage-1/{name}") for name in ("sft.jsonl", "sft-model/weights")),
        *(("eval", name) for name in ("replies.jsonl", "results.json", "accuracy.svg", "requests.sqlite")),
        ("compare", "comparison.svg"),
        ("cards", "README.md"),
        ("cards", "cards/arithmetics.md"),
        ("report", "report.html"),
    ],
)
def test_a_users_file_is_refused_and_nothing_is_touched(run, tmp_path, capsys, command, name):
    plant(f"out/{name}")
    before = snapshot(tmp_path)
    assert run(command) == 2
    assert f"{Path('out', name)} was not written by" in capsys.readouterr().err
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("name", ["report.md", "results.json", "corpus/train.jsonl", "runs/a/seed-0/model/weights"])
def test_a_study_refuses_a_users_file(tmp_path, name):
    plant(tmp_path / name)
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match="was not written by `experiment`"), claimed(tmp_path, STUDY):
        pass
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("verify-traces", "sft.jsonl"),
        ("refine", "iteration-1/stage-1/sft.jsonl"),
        ("eval", "replies.jsonl"),
        ("compare", "comparison.svg"),
        ("report", "report.html"),
    ],
)
def test_a_result_is_replaced_until_the_user_edits_it(run, tmp_path, capsys, command, name):
    plant("out/notes.txt")
    assert [run(command), run(command)] == [0, 0]
    with Path("out", name).open("a") as file:
        file.write("mine\n")
    before = snapshot(tmp_path)
    assert run(command) == 2
    assert "has been changed since it was written" in capsys.readouterr().err
    assert snapshot(tmp_path) == before and Path("out/notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("command", "out"),
    [
        ("verify-traces", "verified"),
        ("refine", "refined"),
        ("eval", "evaluated"),
        ("report", "."),
        ("build", "release"),
    ],
)
def test_what_the_first_release_wrote_is_written_again(run, command, out):
    if command == "refine":
        give_it_todays_questions(run)
    assert [run(command, out), run(command, out)] == [0, 0]


def test_a_run_on_older_rows_is_refused_untouched(run, tmp_path, capsys):
    before = snapshot(tmp_path)
    assert run("refine", "refined") == 2
    assert "other settings (questions)" in capsys.readouterr().err and snapshot(tmp_path) == before


def test_other_settings_are_refused_untouched(run, tmp_path, capsys):
    give_it_todays_questions(run)
    before = snapshot(tmp_path)
    assert run("refine", "refined", "--width", "5") == 2
    assert "other settings (width)" in capsys.readouterr().err and snapshot(tmp_path) == before


def test_one_command_does_not_take_anothers_file(run):
    assert run("eval") == 0
    with pytest.raises(InputError, match=r"results\.json was not written"), claimed(Path("out"), STUDY):
        pass


def test_a_copied_cache_is_used(run, server):
    assert run("eval", "first") == 0
    asked = len(server.requests)
    Path("out").mkdir()
    shutil.copy("first/requests.sqlite", "out")
    assert run("eval") == 0 and len(server.requests) == asked


def test_bad_input_leaves_no_folder(run, tmp_path):
    plant("replies.jsonl", Path("replies.jsonl").read_text() + json.dumps({"id": "nothing", "reply": "1"}))
    assert run("verify-traces", "new/out") == 2 and not Path("new").exists()


@pytest.mark.parametrize("name", ["manifest.json", "README.md"])
def test_a_report_never_replaces_a_file_of_the_release(run, tmp_path, name):
    before = snapshot(tmp_path)
    assert main(["release", "report", "release", "--out", f"release/{name}"]) == 2
    assert snapshot(tmp_path) == before


def test_a_file_that_appears_during_a_run_is_kept(tmp_path):
    layout = Layout("test", lambda folder, name: False, results=["result"])
    refusal = pytest.raises(InputError, match="not written by")
    with claimed(tmp_path, layout) as output, refusal, output.replacing("result"):
        plant(tmp_path / "result")
    assert (tmp_path / "result").read_text() == "mine"


def test_a_result_stays_ours_if_its_replacement_fails(tmp_path, monkeypatch):
    layout, replace = Layout("test", lambda folder, name: False, results=["result"]), Path.replace
    with claimed(tmp_path, layout) as output, monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        output.write("result", "first")
        patch.setattr(Path, "replace", lambda path, to: 1 / 0 if to.name == "result" else replace(path, to))
        output.write("result", "second")
    with claimed(tmp_path, layout) as output:
        output.write("result", "third")
    assert (tmp_path / "result").read_text() == "third"


@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_disk_gives_status_1_and_the_path(run, monkeypatch, capsys, command):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert run(command) == 1
    line = capsys.readouterr().err.splitlines()[-1]
    assert line.startswith(f"reasoning-core: out{os.sep}") and line.endswith("No space left on device")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_behind_standard_output_is_one_line():
    with Path("/dev/full").open("wb") as full:
        words = [sys.executable, "-m", "reasoning_core", "sample", "arithmetics-l0"]
        done = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "reasoning-core: standard output: No space left on device\n")
