"""Outside solvers run in child processes, which must not outlive a killed audit."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from reasoning_core.core.errors import Undecided

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def end_with(parent: int) -> None:
    """Have Linux kill this process when its parent ends. That works even inside a solver's native code."""
    if _prctl is not None:
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)


class LineServer:
    """A child that answers each line with a line. It serves only the thread that made it, and ends with that thread."""

    def __init__(self, command: Sequence[str]) -> None:
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
            preexec_fn=partial(end_with, os.getpid()) if _prctl else None,
        )
        self._stop = weakref.finalize(self, _stop, self._process)

    def is_running(self) -> bool:
        """False in a forked process too: it cannot wait for its parent's child, which `poll` takes to have ended."""
        return self._process.poll() is None

    def ask(self, line: str, seconds: float) -> str | None:
        """The reply, or None if the child ends without one. Raises `Undecided` if the time runs out first."""
        process, late, reply = self._process, threading.Event(), ""
        assert process.stdin is not None
        assert process.stdout is not None

        def give_up() -> None:
            late.set()
            process.kill()

        timer = threading.Timer(seconds, give_up)
        timer.start()
        try:
            print(line, file=process.stdin, flush=True)
            reply = process.stdout.readline()
        finally:
            timer.cancel()
            timer.join()
            # After an interruption, a late reply would be taken for that of the next line.
            if late.is_set() or not reply.endswith("\n"):
                self._stop()
        if late.is_set():
            raise Undecided(f"the solver ran for over {seconds} seconds")
        return reply if reply.endswith("\n") else None


def _stop(process: subprocess.Popen[str]) -> None:
    with suppress(BrokenPipeError), process:
        process.kill()
