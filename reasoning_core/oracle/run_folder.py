"""Who may write a run's folder: one process, with the settings that started it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec

from reasoning_core.core.errors import InputError
from reasoning_core.core.files import write_json
from reasoning_core.core.locks import locked
from reasoning_core.core.rng import stable_hash
from reasoning_core.models.questions import Question


@contextmanager
def claimed(out: Path, identity: dict[str, object]) -> Iterator[None]:
    """Holds a run's folder, which must be new or have been started with the same `identity`."""
    with locked(out / ".lock", f"another run is using {out}"):
        path, now = out / "settings.json", msgspec.json.decode(msgspec.json.encode(identity))
        # A run that failed before its first export, perhaps on a mistyped name, binds nothing.
        started = path.exists() and any(out.glob("iteration-*/stage-*/sft.jsonl"))
        try:
            before = msgspec.json.decode(path.read_bytes(), type=dict) if started else now
        except msgspec.DecodeError:
            raise InputError(f"{path} is not the settings of a run: choose another --out") from None
        if changed := [name for name in now | before if before.get(name) != now.get(name)]:
            raise InputError(f"{out} holds a run with other settings ({', '.join(changed[:5])}): choose another --out")
        write_json(path, now)
        for unfinished in out.glob("iteration-*/stage-*/.*.jsonl.*.partial"):
            unfinished.unlink()
        yield


def fingerprint(questions: Sequence[Question]) -> str:
    return f"{stable_hash(repr([(one.id, one.prompt, one.answer) for one in questions])):016x}"
