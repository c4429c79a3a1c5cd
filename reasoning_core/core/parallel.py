"""Map a function over processes, in order and in flat memory."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# How far work may run ahead of one slow job, for each worker.
JOBS_AHEAD = 4


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(function: Callable[[T], R], jobs: Iterable[T], workers: int) -> Iterator[R]:
    """`map`, in `workers` processes. Unlike `Executor.map` it takes endless `jobs`, and stops at once."""
    if workers == 1:
        yield from map(function, jobs)
        return
    # Imported here, so that commands without workers start sooner.
    from reasoning_core.core.workers import MOST_WORKERS, Worker, wait_for_any

    workers = min(workers, MOST_WORKERS)
    everyone: list[Worker[T, R]] = []
    busy: dict[Worker[T, R], int] = {}
    results: dict[int, R] = {}
    yielded = 0

    def collect() -> None:
        wait_for_any(busy)
        results.update({busy.pop(worker): worker.result() for worker in list(busy) if worker.is_ready()})

    def next_in_order() -> Iterator[R]:
        nonlocal yielded
        while yielded in results:
            yield results.pop(yielded)
            yielded += 1

    try:
        for number, job in enumerate(jobs):
            while len(busy) == workers:
                collect()
            if len(busy) == len(everyone):
                everyone.append(Worker(function))
            free = next(worker for worker in everyone if worker not in busy)
            busy[free] = number
            free.give(job)
            while yielded not in results and number - yielded >= JOBS_AHEAD * workers:
                collect()
            yield from next_in_order()
        while busy:
            collect()
            yield from next_in_order()
    finally:
        for worker in everyone:
            worker.end()
