"""Worker processes that are ended, with their children, when a row takes too long."""

import ctypes
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from multiprocessing.sharedctypes import RawValue
from time import monotonic
from typing import Any, TypeVar

from reasoning_core.core.errors import GenerationError, ReasoningCoreError
from reasoning_core.core.workers import MOST_WORKERS, Worker, WorkerDied, wait_for_any

T = TypeVar("T")

ROW_SECONDS = 30.0


class Pulse(ctypes.Structure):
    """Memory that a worker shares with its watchdog."""

    _fields_ = (("row_id", ctypes.c_char * 200), ("level", ctypes.c_double), ("since", ctypes.c_double))

    def start(self, row_id: str, level: float) -> None:
        self.since, self.row_id, self.level = monotonic(), row_id.encode()[:199], level

    def rest(self) -> None:
        self.since, self.row_id = 0.0, b""


def _work_on(work: Callable[[Any, Pulse], None], pulse: Pulse, job: object) -> None:
    try:
        work(job, pulse)
    except (ReasoningCoreError, OSError):
        raise
    except Exception as error:
        raise GenerationError(f"{pulse.row_id.decode() or job}: {error!r}") from None
    finally:
        pulse.rest()


class _WatchedWorker(Worker[Any, None]):
    def __init__(self, work: Callable[[Any, Pulse], None], fork: bool) -> None:
        self._pulse = RawValue(Pulse)
        super().__init__(partial(_work_on, work, self._pulse), fork=fork)

    def has_finished(self, row_seconds: float) -> bool:
        """Whether its job is done. Raises if the job failed, or if the worker is dead or stuck."""
        ready, pulse = self.is_ready(), self._pulse
        row, since, limit = pulse.row_id.decode(), pulse.since, row_seconds * (1 + pulse.level) ** 2
        if ready:
            try:
                self.result()
            except WorkerDied as death:
                raise WorkerDied(f"{death}{row and f' on {row}'}; run again to resume") from None
        elif since and monotonic() - since > limit:
            raise GenerationError(f"{row} took more than {limit:g} seconds, so its worker was ended")
        return ready


def supervised(
    work: Callable[[T, Pulse], None], jobs: Iterable[T], workers: int, row_seconds: float, *, fork: bool = True
) -> Iterator[T]:
    """Hand each job to the next free worker, and yield it when it is done.

    A row may take `row_seconds` times the square of one more than its level.
    """
    everyone: list[_WatchedWorker] = []
    busy: dict[_WatchedWorker, T] = {}

    def finished() -> Iterator[T]:
        wait_for_any(busy, min(1, row_seconds))
        yield from [busy.pop(worker) for worker in list(busy) if worker.has_finished(row_seconds)]

    try:
        for job in jobs:
            while len(busy) == min(workers, MOST_WORKERS):
                yield from finished()
            if len(busy) == len(everyone):
                everyone.append(_WatchedWorker(work, fork))
            free = next(worker for worker in everyone if worker not in busy)
            busy[free] = job
            free.give(job)
        while busy:
            yield from finished()
    finally:
        for worker in everyone:
            worker.end()
