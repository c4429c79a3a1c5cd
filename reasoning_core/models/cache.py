"""Finished requests, kept on disk so that none is paid for twice."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from reasoning_core.core.errors import InputError
from reasoning_core.core.files import opens_with

CACHE = "requests.sqlite"


def is_cache(path: Path) -> bool:
    """A user may copy a cache into a new folder. SQLite keeps the definitions of tables on a file's first page."""
    return opens_with(path, "SQLite format 3", "CREATE TABLE finished (key TEXT")


class Cache:
    """A table of bytes by key, for any thread. A value outlives a killed process once `put` has returned."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._lock = Lock()
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
        with self._alone():
            self._table = sqlite3.connect(path or ":memory:", timeout=60, isolation_level=None, check_same_thread=False)
            self._table.execute("PRAGMA journal_mode = PERSIST")
            self._table.execute("CREATE TABLE IF NOT EXISTS finished (key TEXT PRIMARY KEY, value BLOB NOT NULL)")

    @contextmanager
    def _alone(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", None) == "SQLITE_FULL":
                raise OSError(errno.ENOSPC, str(error), str(self._path)) from None
            raise InputError(f"the request cache {self._path} cannot be used: {error}") from None

    def get(self, key: str) -> bytes | None:
        with self._alone():
            found = self._table.execute("SELECT value FROM finished WHERE key = ?", (key,)).fetchone()
        return bytes(found[0]) if found else None

    def put(self, key: str, value: bytes) -> None:
        with self._alone():
            self._table.execute("INSERT OR REPLACE INTO finished VALUES (?, ?)", (key, value))

    def close(self) -> None:
        with self._alone():
            self._table.close()
