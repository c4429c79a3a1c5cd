"""A row is a pure function of its id."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from typing import Any

import msgspec

from reasoning_core.contract.trial import Finding, Trial, none_of
from reasoning_core.core.rows import wording_in
from reasoning_core.core.task import AnyTask
from reasoning_core.core.trace_styles import TRACE_STYLES
from reasoning_core.generation import Source
from reasoning_core.registry import get_task

# Level, split and number of rows. A change here changes every golden digest.
PINNED = ((0, "train", 24), (0, "validation", 2), (0, "test", 2), (2.5, "train", 6), (5, "train", 3), (8, "train", 1))


def digest(task: AnyTask, mapper: Callable[..., Any] = map) -> str:
    places = [(Source(task, level, 0, split), index) for level, split, count in PINNED for index in range(count)]
    # Version 1 of the built-in tasks was pinned without variants.
    variants = task.spec.variants if task.spec.version > 1 else ()
    places += [(Source(task, 1.5, variant=variant), index) for variant in variants for index in range(2)]
    rows = list(mapper(lambda place: place[0].row(place[1]), places))
    return sha256(msgspec.json.encode(rows)).hexdigest()[:16]


def styles_digest(task: AnyTask, mapper: Callable[..., Any] = map) -> str:
    places = [(level, index, style) for level in (0, 2) for index in range(4) for style in TRACE_STYLES[1:]]
    rows = list(mapper(lambda place: Source(task, place[0]).row(*place[1:]), places))
    return sha256(msgspec.json.encode(rows)).hexdigest()[:16]


def check_reproducible(trial: Trial) -> Iterator[Finding]:
    task = trial.task
    here = digest(task)
    yield Finding(here == task.spec.golden, f"the digest is {here}, and {task.spec.golden or 'none'} is pinned")
    here += styles_digest(task)
    with ThreadPoolExecutor(4) as pool:
        yield Finding(digest(task, pool.map) + styles_digest(task, pool.map) == here, "the same rows in four threads")
    environment = os.environ | {"PYTHONHASHSEED": "4021"}
    command = [sys.executable, "-m", __name__, task.spec.name]
    elsewhere = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    yield Finding(elsewhere.stdout.strip() == here, "the same rows in another process, under another hash seed")
    faults = []
    for level in trial.size.levels:
        for index, (solved, row) in enumerate(trial.cases(level, trial.size.replies)):
            problem = msgspec.json.decode(row["instance"], type=task.problem_type)
            prompt = task.word(problem, wording_in(row["instance"]))
            if prompt != row["prompt"] or task.split_key(problem) != task.split_key(solved.problem):
                faults.append(f"{row['id']}: the instance gives another prompt or key")
            if trial.source(level).row(index, None) != row | {"trace": None}:
                faults.append(f"{row['id']} changes when traces are off")
            for style in TRACE_STYLES:
                if trial.source(level).row(index, style) | {"trace": row["trace"]} != row:
                    faults.append(f"{row['id']} changes with the style {style}")
    yield none_of(faults, "the instance fixes the prompt, and the trace's style or absence changes nothing else")


if __name__ == "__main__":
    print(digest(get_task(sys.argv[1])) + styles_digest(get_task(sys.argv[1])))
