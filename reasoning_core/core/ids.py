"""Row ids: `TASK[.VARIANT]:v1:l3:s0:train:17`, or `TASK:user:HASH` for a user's own problem."""

import re
from hashlib import blake2b
from typing import NamedTuple

from reasoning_core.core.errors import InputError

_GENERATED = re.compile(
    r"(\w+(?:\.\w+)?):v(\d{1,9}):l(\d+(?:\.\d+)?(?:e-\d+)?):s(-?\d{1,40}):(\w+):(\d{1,40})", re.ASCII
)


class RowId(NamedTuple):
    task: str
    """With its variant, if one was asked for."""
    version: int
    level: float
    seed: int
    split: str
    position: int


def without_variant(name: str) -> str:
    """The task in a name such as `planning.english`."""
    return name.partition(".")[0]


def level_text(level: float) -> str:
    """The shortest text that gives the level back: `3`, `2.5`."""
    return repr(abs(float(level))).removesuffix(".0")


def id_prefix(task: str, version: int, level: float, seed: int, split: str) -> str:
    """An id, up to its index."""
    return f"{task}:v{version}:l{level_text(level)}:s{seed}:{split}:"


def user_id(task: str, instance: str) -> str:
    return f"{task}:user:{blake2b(instance.encode(), digest_size=16).hexdigest()}"


def parse_id(row_id: str) -> RowId:
    if isinstance(row_id, str) and ":user:" in row_id:
        raise InputError(f"{row_id[:100]} is a user's own problem: it cannot be regenerated from its id")
    match = _GENERATED.fullmatch(row_id) if isinstance(row_id, str) else None
    if match is None:
        raise InputError(f"{repr(row_id)[:100]} is not a row id such as 'planning:v1:l3:s0:train:17'")
    task, version, level, seed, split, index = match.groups()
    return RowId(task, int(version), float(level), int(seed), split, int(index))
