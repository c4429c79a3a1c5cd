"""A worker process. It ends with its parent, and whatever it started ends with it."""

import atexit
import gc
import multiprocessing
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import connection, resource_tracker
from threading import Lock, Thread
from typing import Any, Generic, NamedTuple, NoReturn, TypeVar

import psutil

from reasoning_core.core.errors import GenerationError, ReasoningCoreError

T = TypeVar("T")
R = TypeVar("R")

# Windows waits on at most 63 handles at once.
MOST_WORKERS = 60 if sys.platform == "win32" else sys.maxsize
_leaving = Lock()


class WorkerDied(GenerationError):
    """A worker ended in the middle of its job."""


class _Outcome(NamedTuple):
    result: Any = None
    failure: Exception | None = None


class Worker(Generic[T, R]):
    """Applies `work` to one job at a time. With `fork=False`, it starts from a new interpreter on every system."""

    def __init__(self, work: Callable[[T], R], *, fork: bool = True) -> None:
        # macOS has `fork`, but its system libraries do not survive it.
        forks = fork and hasattr(os, "fork") and sys.platform != "darwin"
        context: Any = multiprocessing.get_context("fork" if forks else "spawn")
        self._connection, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, work))
        self._descendants: list[psutil.Process] = []
        with _ctrl_c_held_back(forks):
            self._process.start()
            # At exit, multiprocessing would wait for ever on a worker that nobody has ended.
            atexit.register(self.end)
            far_end.close()

    def give(self, job: T) -> None:
        # A dead worker is reported by `result`.
        with suppress(ConnectionError):
            self._connection.send(job)

    def is_ready(self) -> bool:
        """Whether the job is done or the worker is dead, so that `result` will not wait."""
        return bool(connection.wait([self._connection], 0)) or not self._process.is_alive()

    def result(self) -> R:
        """What the job returned, once `is_ready`. Raises what it raised, or `WorkerDied`."""
        outcome = None
        with suppress(EOFError, OSError):
            if self._connection.poll():
                outcome = self._connection.recv()
        if outcome is None:
            self._process.join(1)
            raise WorkerDied(f"a worker died with status {self._process.exitcode}")
        if outcome.failure is not None:
            raise outcome.failure
        result: R = outcome.result
        return result

    def terminate_children(self) -> None:
        """Ask the processes that the job started to end."""
        self._descendants = _descendants(self._process.pid)
        for process in self._descendants:
            with suppress(psutil.Error):
                process.terminate()

    def end(self) -> None:
        """Kill the worker and everything that it started."""
        if self._connection.closed:
            return
        descendants = self._descendants + (_descendants(self._process.pid) if self._process.is_alive() else [])
        self._process.kill()
        _kill_family(self._process.pid, descendants)
        self._process.join()
        self._connection.close()
        atexit.unregister(self.end)


def wait_for_any(workers: Iterable[Worker[Any, Any]], seconds: float = 1) -> None:
    """Return when one of the workers has a result, or after `seconds`."""
    connection.wait([worker._connection for worker in workers], seconds)


@contextmanager
def _ctrl_c_held_back(forks: bool) -> Iterator[None]:
    """A worker inherits this, and so prints no traceback if Ctrl-C comes while its interpreter is starting."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    if not forks:
        # Starting this helper of multiprocessing lets Ctrl-C through again, so it goes first.
        resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _descendants(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return list(psutil.Process(pid).children(recursive=True))
    return []


def _kill_family(worker: int, descendants: Iterable[psutil.Process]) -> None:
    for process in descendants:
        with suppress(psutil.Error):
            process.kill()
    # Where there are process groups, the worker's also holds descendants whose own parent has gone.
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(worker, signal.SIGKILL)


def _leave() -> NoReturn:
    # Both threads of a worker come here, and one must not exit while the other is still killing.
    with _leaving:
        _kill_family(os.getpid(), _descendants(os.getpid()))
        os._exit(1)


def _leave_with_parent() -> None:
    parent, first_parent = multiprocessing.parent_process(), os.getppid()
    assert parent is not None
    # `is_alive` watches a pipe, which forked siblings hold open; `getppid` never changes on Windows.
    while parent.is_alive() and os.getppid() == first_parent:
        parent.join(0.2)
    _leave()


def _attempt(work: Callable[[Any], Any], job: object) -> _Outcome:
    try:
        return _Outcome(result=work(job))
    except (ReasoningCoreError, OSError) as error:
        return _Outcome(failure=error)
    except Exception as error:
        error.add_note(f"In a worker: {traceback.format_exc()}")
        return _Outcome(failure=error)


def _serve(jobs: connection.Connection, work: Callable[[Any], Any]) -> None:
    # Ctrl-C is for the parent, which reports it and ends its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if hasattr(os, "setpgid"):
        os.setpgid(0, 0)
    # Collecting what the parent left would copy its pages, and free nothing.
    gc.freeze()
    Thread(target=_leave_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            jobs.send(_attempt(work, jobs.recv()))
    _leave()
