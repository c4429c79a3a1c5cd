"""Ground PDDL with Fast Downward's translator, in one child process that serves all threads of this one."""

import atexit
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any

from msgspec import Struct, convert, json

from reasoning_core.core.errors import MissingExtraError, Undecided, Unreadable

if find_spec("fast_downward") is None:
    raise MissingExtraError("up-fast-downward", "audit")

# Without -P, the script's neighbours, such as code.py, would hide modules of the standard library.
_COMMAND = (sys.executable, "-P", str(Path(__file__).with_name("translator_script.py")))


class Condition(Struct):
    true: list[int]
    false: list[int]


class GroundAction(Struct):
    words: tuple[str, ...]
    needs: Condition
    adds: list[int]
    deletes: list[int]
    cost: int


class Grounding(Struct):
    """Facts are numbered from 0. Without a metric, every action costs 1."""

    has_costs: bool
    start: list[int]
    goal: Condition | None
    """None if it plainly cannot be met."""
    actions: list[GroundAction]


class _Translator:
    """The child ends when its input does. `children.end_with` would end it with the thread that started it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._child: Any = None

    def ask(self, request: bytes) -> bytes:
        with self._lock:
            if self._child is None or self._child.poll() is not None:
                self.stop()
                # In a session of its own, it is spared the Ctrl-C that is meant for this process.
                pipe = subprocess.PIPE
                self._child = subprocess.Popen(_COMMAND, stdin=pipe, stdout=pipe, start_new_session=True)
            reply = b""
            try:
                self._child.stdin.write(request + b"\n")
                self._child.stdin.flush()
                reply = self._child.stdout.readline()
            finally:
                # After an interruption, a late reply would be taken for that to the next request.
                if not reply.endswith(b"\n"):
                    self.stop()
            if not reply.endswith(b"\n"):
                raise Undecided("Fast Downward's translator ended without a reply")
            return bytes(reply)

    def stop(self) -> None:
        if self._child is not None:
            self._child.kill()
            self._child.wait()
            self._let_go()

    def after_fork(self) -> None:
        """A forked worker starts a child of its own, and must not hold its parent's pipes open."""
        self._lock = Lock()
        if self._child is not None:
            self._child.returncode = 0
            self._let_go()

    def _let_go(self) -> None:
        # Closing beneath the buffers sends no half-written request, and waits for no other thread.
        self._child.stdin.raw.close()
        self._child.stdout.raw.close()
        self._child = None


_TRANSLATOR = _Translator()
atexit.register(_TRANSLATOR.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_TRANSLATOR.after_fork)


def ground(domain: str, problem: str) -> Grounding:
    reply = json.decode(_TRANSLATOR.ask(json.encode([domain, problem])))
    if "error" in reply:
        raise Unreadable(reply["error"])
    return convert(reply, Grounding)
