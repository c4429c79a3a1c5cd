"""Files that appear whole or not at all, and the JSON files that commands keep."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import file_digest
from pathlib import Path
from secrets import token_hex
from typing import Any, BinaryIO, TypeVar

import msgspec

from reasoning_core.core.errors import InputError

T = TypeVar("T")

LARGEST_JSON = 50_000_000
NO_ROOM = frozenset({errno.ENOSPC, errno.EDQUOT, errno.EFBIG})


@contextmanager
def naming_full_disk(path: Path) -> Iterator[None]:
    """A failed write to an open file does not say which file it was."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM and not error.filename:
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A hidden name beside `path`. What is written there takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{token_hex(4)}.partial")
    try:
        with naming_full_disk(path):
            yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def synced(path: Path) -> Iterator[BinaryIO]:
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` once it is complete and on the disk."""
    with drafting(path) as draft, synced(draft) as file:
        yield file


def write_whole(path: Path, data: bytes | str) -> None:
    with replacing(path) as file:
        file.write(data.encode() if isinstance(data, str) else data)


def json_text(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value)).decode() + "\n"


def write_json(path: Path, value: object) -> None:
    write_whole(path, json_text(value))


def parse_json(data: bytes, kind: type[T], name: object) -> T:
    try:
        return msgspec.json.decode(data.decode("utf-8-sig"), type=kind)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is damaged, or is not as this library writes it: {str(error)[:200]}") from None


def read_json(path: Path, kind: type[T]) -> T:
    if path.stat().st_size > LARGEST_JSON:
        raise InputError(f"{path} is larger than {LARGEST_JSON:,} bytes")
    return parse_json(path.read_bytes(), kind, path)


def has_keys(path: Path, *keys: str) -> bool:
    """Whether `path` holds a JSON object with all these keys."""
    try:
        return path.is_file() and read_json(path, dict[str, Any]).keys() >= set(keys)
    except InputError:
        return False


def opens_with(path: Path, *marks: str) -> bool:
    """Whether all these texts are among the first 4,096 bytes of `path`."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        opening = file.read(4096)
    return all(mark.encode() in opening for mark in marks)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
