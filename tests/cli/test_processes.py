"""Commands under signals, as real processes: on this system, and on one that lacks what Windows lacks."""

import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import contents

from reasoning_core.cli import main

WITHOUT_POSIX = str(Path(__file__).parents[1] / "without_posix")
LIKE_WINDOWS = {"PYTHONPATH": os.pathsep.join([WITHOUT_POSIX, *filter(None, [os.environ.get("PYTHONPATH")])])}
SYSTEMS = pytest.mark.parametrize("system", [{}, LIKE_WINDOWS], ids=["here", "like-windows"])
STREAM = ("-m", "reasoning_core", "stream", "arithmetics", "--workers", "2")
PATIENCE = 60


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


class Command(subprocess.Popen):
    """An interpreter in a process group of its own, as a shell would start it."""

    def __init__(self, *words, **environment):
        super().__init__(
            [sys.executable, *map(str, words)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | environment,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.family = []

    def note_family(self, at_least):
        until(lambda: len(psutil.Process(self.pid).children(recursive=True)) >= at_least)
        self.family = psutil.Process(self.pid).children(recursive=True)

    def press_ctrl_c(self):
        os.killpg(self.pid, signal.SIGINT)

    def outcome(self):
        """The status and standard error, once the reader has seen the end and the whole family has gone."""
        _, errors = self.communicate(timeout=PATIENCE)
        until(lambda: all(map(has_ended, self.family)))
        return self.returncode, errors

    def __exit__(self, *details):
        self.kill()
        for process in self.family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        super().__exit__(*details)


@SYSTEMS
@pytest.mark.parametrize(
    ("number", "outcome"), [(signal.SIGTERM, (143, "reasoning-core: terminated\n")), (signal.SIGKILL, (-9, ""))]
)
def test_the_workers_of_a_stream_end_with_it(system, number, outcome):
    with Command(*STREAM, **system) as command:
        command.stdout.readline()
        command.note_family(2)
        command.send_signal(number)
        assert command.outcome() == outcome


@pytest.mark.parametrize("workers", ["1", "2"])
def test_ctrl_c_gives_one_line_even_if_nobody_reads(workers):
    with Command(*STREAM[:-1], workers) as command:
        command.stdout.read(100_000)
        command.note_family(0)
        command.press_ctrl_c()
        command.wait(PATIENCE)
        assert command.outcome() == (130, "reasoning-core: interrupted\n")


def test_ctrl_c_while_workers_start_their_interpreters_gives_one_line():
    with Command(*STREAM, **LIKE_WINDOWS) as command:
        command.note_family(3)
        starting = command.family[-1]
        until(lambda: sum(starting.cpu_times()[:2]) > 0.02)
        # The command itself is told later, so that it cannot end the worker before that complains.
        starting.send_signal(signal.SIGINT)
        assert command.stdout.read(100_000)
        command.press_ctrl_c()
        assert command.outcome() == (130, "reasoning-core: interrupted\n")


@pytest.mark.parametrize("words", [STREAM, ("-m", "reasoning_core", "audit", "arithmetics", "--rows", "99999")])
def test_a_killed_worker_gives_one_line(words):
    with Command(*words, "--workers", "2") as command:
        command.note_family(2)
        command.family[0].kill()
        assert command.outcome() == (1, "reasoning-core: a worker died with status -9\n")


BUILD = """
import os, signal, sys, time
from reasoning_core.cli import main
from reasoning_core.publish import build

def ctrl_c():
    os.killpg(0, signal.SIGINT)
    time.sleep(600)

def in_a_fork_hook():
    os.register_at_fork(after_in_parent=lambda: os.killpg(0, signal.SIGINT))

def in_a_finaliser():
    type("Dropped", (), {"__del__": lambda _: ctrl_c()})()
    time.sleep(600)

def swallowed():
    try:
        ctrl_c()
    except BaseException:
        pass
    time.sleep(600)

def replaced():
    try:
        ctrl_c()
    except BaseException as error:
        raise ImportError("a native module failed to load") from error

shard_jobs = build.shard_jobs
build.shard_jobs = lambda *given: globals()[sys.argv[1]]() or shard_jobs(*given)
sys.exit(main(["build", "arithmetics-l0", "--size", "20", "--workers", "1", "--out", sys.argv[2]]))
"""


@pytest.mark.parametrize("how", ["in_a_fork_hook", "in_a_finaliser", "swallowed", "replaced"])
def test_ctrl_c_as_a_build_starts_writing_is_never_lost(tmp_path, how):
    with Command("-c", BUILD, how, tmp_path) as command:
        status, errors = command.outcome()
    messages = [line for line in errors.splitlines() if line and "%|" not in line]
    assert (status, messages) == (130, ["reasoning-core: interrupted"])


def test_a_build_needs_nothing_that_windows_lacks(tmp_path):
    words = ["build", "arithmetics-l0", "--size", "20", "--workers", "1", "--out"]
    with Command("-m", "reasoning_core", *words, tmp_path / "there", **LIKE_WINDOWS) as command:
        status, errors = command.outcome()
    assert status == 0, errors
    assert main([*words, str(tmp_path / "here")]) == 0
    assert contents(tmp_path / "there") == contents(tmp_path / "here")


SERVER = """
import http.server, subprocess, sys
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
http.server.HTTPServer(("127.0.0.1", int(sys.argv[2])), http.server.BaseHTTPRequestHandler).serve_forever()
"""
SERVING = """
import pathlib, sys
from reasoning_core.oracle.serving import serving
with serving(sys.argv[1], "weights", pathlib.Path(sys.argv[2])):
    print("serving", flush=True)
    sys.stdin.read()
"""


@SYSTEMS
@pytest.mark.parametrize("killed", [False, True])
def test_a_served_model_and_its_workers_end_with_the_run(tmp_path, system, killed):
    serve = shlex.join([sys.executable, "-c", SERVER, "{model}", "{port}"])
    with Command("-c", SERVING, serve, tmp_path / "log", **system) as command:
        assert command.stdout.readline() == "serving\n"
        command.note_family(3)
        if killed:
            command.kill()
        assert command.outcome() == (-9 if killed else 0, "")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can tie a program to its parent")
@pytest.mark.parametrize(
    "audit",
    [
        "from reasoning_core.audit import code; code.TIME_LIMIT = 600; code.printed_by('while 1: pass')",
        "from reasoning_core.audit import clause_solver as t; import time\n"
        "t._follows_under = lambda *_: print(flush=True) or time.sleep(600); t.follows([], [], expected=True)",
    ],
    ids=["python", "cvc5"],
)
def test_an_outside_solver_ends_with_a_killed_audit(audit):
    with Command("-c", audit) as command:
        if "clause_solver" in audit:
            command.stdout.readline()
        command.note_family(1)
        command.kill()
        assert command.outcome() == (-9, "")


@pytest.mark.slow
def test_ctrl_c_cancels_the_slurm_jobs(tmp_path):
    pytest.importorskip("datatrove")
    scripts = {"sbatch": f'cp "$2" {tmp_path}/job; exec sleep 600', "scancel": f'echo "$@" > {tmp_path}/cancelled'}
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "recipe.toml").write_text('version = "1.0.0"\n[configs.arithmetics-l0]\nsize = 20\n')
    words = ["release", "build", tmp_path / "recipe.toml", "--out", tmp_path / "out", "--executor", "slurm"]
    with Command(
        "-m", "reasoning_core", *words, "--partition", "a", PATH=f"{tmp_path}:{os.environ['PATH']}"
    ) as command:
        until(lambda: (tmp_path / "job").exists() and (tmp_path / "job").read_text())
        command.press_ctrl_c()
        assert command.outcome()[0] == 130
    name = (tmp_path / "cancelled").read_text().removeprefix("--name=")
    assert f"#SBATCH --job-name={name}" in (tmp_path / "job").read_text()
