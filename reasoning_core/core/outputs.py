"""The one owner of output paths. A command replaces only what it wrote, and a refusal touches nothing.

A command declares its `Layout` and writes inside `claimed`. The folder's `.reasoning-core/` holds the lock, and a
record of what each command wrote there. docs/output-folders.md gives the rules as users see them.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from hashlib import sha256
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, BinaryIO

import msgspec
from filelock import FileLock, Timeout

from reasoning_core.core.errors import InputError
from reasoning_core.core.files import (
    drafting,
    naming_full_disk,
    opens_with,
    read_json,
    sha256_of,
    synced,
    write_json,
    write_whole,
)

STATE = ".reasoning-core"
LOCK = f"{STATE}/lock"
SETTINGS = "settings.json"
FOREVER = -1

_Pattern = Annotated[str, msgspec.Meta(pattern=r"^\.?[\w*][\w.*-]*(/\.?[\w*][\w.*-]*)*\Z")]
_SEAL = re.compile(rb"<!-- reasoning-core sha256:(\w{64}) -->\n")


@dataclass(frozen=True)
class Layout:
    """What a command writes in its folder, as glob patterns. A folder stands for all that is in it."""

    command: str
    recognise: Callable[[Path, str], bool]
    """Whether a file is ours, in a folder with no record: 0.1.0 kept none, and a copy may have lost it."""
    results: Sequence[str] = ()
    """Written through `Output`. Each is ours for as long as its bytes are those that we wrote."""
    reserved: Sequence[str] = ()
    """Ours by name, once claimed: caches, logs, weights, and files that we merge or repair."""
    watched: Sequence[str] = ()
    """Places where any file that is not ours is a reason to refuse, unless it is hidden, as `.DS_Store` is."""


class _Record(msgspec.Struct):
    digests: dict[str, list[str]] = {}
    """A result has two while it is being replaced, so that a kill at any moment leaves it ours."""
    reserved: list[_Pattern] = []


def files_matching(folder: Path, patterns: Iterable[str]) -> set[str]:
    """A link counts as a file, and is not followed."""
    found, waiting = set(), [path for pattern in patterns for path in folder.glob(pattern)]
    while waiting:
        path = waiting.pop()
        if path.is_dir() and not path.is_symlink():
            waiting += path.iterdir()
        else:
            found.add(path.relative_to(folder).as_posix())
    return found


def drafts_of(patterns: Iterable[str]) -> list[str]:
    """The patterns of what a killed write leaves behind."""
    return [str(path.with_name(f".{path.name}.*.partial")) for path in map(PurePosixPath, patterns)]


def _not_ours(path: Path, command: str) -> InputError:
    return InputError(f"{path} was not written by `{command}`: move it away, or choose another --out")


def _changed(path: Path) -> InputError:
    return InputError(f"{path} has been changed since it was written: move it away, or choose another --out")


class Output:
    """A folder, and what one command owns in it. Making one only reads; write only inside `claimed`."""

    def __init__(self, folder: Path, layout: Layout) -> None:
        if os.path.lexists(folder) and not folder.is_dir():
            raise InputError(f"{folder} is a file, not a folder")
        self.folder, self._layout = folder, layout
        self._record_path = folder / STATE / f"{layout.command}.json"
        self.is_new = not self._record_path.exists()
        self._record = _Record() if self.is_new else read_json(self._record_path, _Record)
        results = files_matching(folder, layout.results)
        watched = {name for name in files_matching(folder, layout.watched) if "/." not in name}
        present = results | watched | files_matching(folder, layout.reserved)
        self.files = present & (files_matching(folder, self._record.reserved) | self._record.digests.keys())
        """The files that were ours when the folder was opened."""
        if self.is_new:
            self.files = {name for name in present if layout.recognise(folder, name)}
            self._record.digests = {name: [sha256_of(folder / name)] for name in self.files & results}
        # A study's other processes may have removed a reserved file between our two looks at the folder.
        if strangers := [name for name in present - self.files if os.path.lexists(folder / name)]:
            raise _not_ours(folder / min(strangers), layout.command)
        for name in sorted(results):
            self._unchanged(name)

    def _unchanged(self, name: str) -> list[str]:
        """The digest of a result, if it exists. One that is not as we wrote it is refused."""
        path = self.folder / name
        if not os.path.lexists(path):
            return []
        if name not in self._record.digests or not path.is_file():
            raise _not_ours(path, self._layout.command)
        if (digest := sha256_of(path)) not in self._record.digests[name]:
            raise _changed(path)
        return [digest]

    def _save(self) -> None:
        write_json(self._record_path, self._record)

    def _begin(self) -> None:
        adopted = self.files - self._record.digests.keys() - files_matching(self.folder, self._layout.reserved)
        self.reserve([*self._layout.reserved, *adopted])
        for name in files_matching(self.folder, drafts_of(self._layout.results)):
            (self.folder / name).unlink()

    def reserve(self, patterns: Iterable[str], alone: bool = False) -> None:
        """Make these names ours. With `alone`, give up all others."""
        self._record.reserved = sorted({*patterns, *([] if alone else self._record.reserved)})
        self._save()

    @contextmanager
    def replacing(self, name: str) -> Iterator[BinaryIO]:
        """A result to write. It appears whole or not at all."""
        digests = self._record.digests
        with drafting(self.folder / name) as draft:
            with synced(draft) as file:
                yield file
            digests[name] = [*self._unchanged(name), sha256_of(draft)]
            self._save()

    def write(self, name: str, text: str) -> None:
        with self.replacing(name) as file:
            file.write(text.encode())

    def move_in(self, finished: Mapping[str, Path]) -> None:
        """Make results of files that a library wrote. The old ones go first, so that no set is half old."""
        digests = {name: [sha256_of(path)] for name, path in finished.items()}
        for path in finished.values():
            with path.open("ab") as file:
                os.fsync(file.fileno())
        for name in list(filter(self._unchanged, finished)):
            (self.folder / name).unlink()
        self._record.digests |= digests
        self._save()
        for name, path in finished.items():
            path.replace(self.folder / name)

    def remove(self, names: Iterable[str]) -> None:
        """Remove those of these files that are reserved, in order, and the folders that this empties."""
        ours = files_matching(self.folder, self._record.reserved)
        for name in filter(ours.__contains__, names):
            (self.folder / name).unlink(missing_ok=True)
            _remove_empty(self.folder / parent for parent in PurePosixPath(name).parents[:-1])


def _remove_empty(folders: Iterable[Path]) -> None:
    with suppress(OSError):
        for folder in folders:
            folder.rmdir()


@contextmanager
def claimed(
    folder: Path, layout: Layout, check: Callable[[Output], None] = lambda output: None, seconds: float = 0
) -> Iterator[Output]:
    """Hold `folder` for one writer, waiting up to `seconds` for another. `check` raises the command's own refusals."""
    lock, state = FileLock(folder / LOCK), folder / STATE
    made = list(takewhile(lambda path: not path.exists(), [state, *state.parents]))
    if made:
        # Taking the lock would leave a mark, so look first.
        check(Output(folder, layout))
        state.mkdir(parents=True, exist_ok=True)
    try:
        lock.acquire(seconds)
    except Timeout:
        raise InputError(f"another run is writing to {folder}") from None
    unused = False
    try:
        output = Output(folder, layout)
        check(output)
        with naming_full_disk(folder):
            output._begin()
            try:
                yield output
            except InputError:
                unused = bool(made) and not files_matching(folder, [*layout.results, *layout.reserved])
                raise
    finally:
        lock.release()
        if unused:
            for path in (state / f"{layout.command}.json", folder / LOCK):
                path.unlink(missing_ok=True)
            _remove_empty(made)


def _is_same(stored: Any, setting: object) -> bool:
    """A field that is newer than the stored table counts as having had its default."""
    if isinstance(setting, msgspec.Struct):
        with suppress(msgspec.ValidationError):
            stored = msgspec.json.decode(msgspec.json.encode(msgspec.convert(stored, type(setting))))
    return bool(stored == msgspec.json.decode(msgspec.json.encode(setting)))


def refuse_other_settings(
    folder: Path, settings: Mapping[str, object], unstated: Mapping[str, object] | None = None
) -> None:
    """A resumed run never joins results of two kinds.

    A setting that is newer than the folder binds nothing, unless `unstated` gives the value that it used to have.
    """
    if (folder / SETTINGS).exists():
        before = {**(unstated or {}), **read_json(folder / SETTINGS, dict[str, Any])}
        if changed := [name for name in before if not _is_same(before[name], settings.get(name))]:
            raise InputError(f"{folder} was made with other settings ({', '.join(changed[:5])}): choose another --out")


def write_page(path: Path, text: str, command: str, marks: Sequence[str]) -> None:
    """Write an HTML page that has no folder to keep a record: its last line is the digest of the rest.

    The pages of 0.1.0 have no such line, and are known by the `marks` in their opening.
    """
    if os.path.lexists(path):
        if not opens_with(path, *marks):
            raise _not_ours(path, command)
        old = path.read_bytes()
        if (seal := _SEAL.search(old)) and seal[1].decode() != sha256(old.replace(seal[0], b"")).hexdigest():
            raise _changed(path)
    write_whole(path, f"{text}<!-- reasoning-core sha256:{sha256(text.encode()).hexdigest()} -->\n")
