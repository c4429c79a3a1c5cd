"""What changed from one release to another."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from reasoning_core.core.files import sha256_of
from reasoning_core.publish.figures import total
from reasoning_core.publish.manifest import Manifest, read_manifest

Facts = Mapping[str, Any]
LONGEST_VALUE = 60


def _shown(value: object) -> str:
    if isinstance(value, str):
        return json.dumps(value[:LONGEST_VALUE] + ("..." if value[LONGEST_VALUE:] else ""), ensure_ascii=False)
    return "none" if value is None else f"{value:,}".removesuffix(".0")


def _changes(old: Facts, new: Facts) -> Iterator[str]:
    for name in {**old, **new}:
        before, after = old.get(name), new.get(name)
        if isinstance(before, Mapping) and isinstance(after, Mapping):
            yield from (f"{name} {change}" for change in _changes(before, after))
        elif isinstance(before, tuple) and isinstance(after, tuple):
            for verb, these, those in (("gains", after, before), ("loses", before, after)):
                if items := [item for item in these if item not in those]:
                    yield f"{name} {verb} {', '.join(items)}"
        elif before != after:
            yield f"{name} {_shown(before)} -> {_shown(after)}"


def _member_changes(old: Mapping[str, Facts], new: Mapping[str, Facts]) -> list[str]:
    """Members that changed in the same way share a line."""
    members: dict[str, list[str]] = defaultdict(list)
    for name in sorted(old.keys() | new.keys()):
        both = name in old and name in new
        for change in _changes(old[name], new[name]) if both else ["added" if name in new else "removed"]:
            members[change].append(name)
    return [f"{change}: {', '.join(names)}" for change, names in sorted(members.items(), key=_comings_first)]


def _comings_first(item: tuple[str, list[str]]) -> tuple[bool, str]:
    return item[0] not in ("added", "removed"), item[0].partition(" ")[0]


def _release_facts(manifest: Manifest) -> Facts:
    origin = manifest.origin
    recipe = {name: value for name, value in asdict(origin.recipe).items() if name != "configs"}
    made_with = {"library": origin.library, "code": origin.code, "mix version": origin.mix_version}
    rows = sum(shard.rows for shard in manifest.shards)
    return recipe | {"tokenizer digest": origin.tokenizer, "rows": rows, **made_with, "needs": origin.dependencies}


def _task_facts(manifest: Manifest) -> dict[str, Facts]:
    versions = manifest.origin.task_versions
    return {
        task: {"version": versions[task], "rows": total(record.levels.values()).rows, "tokens": record.tokens}
        for task, record in manifest.tasks.items()
    }


def _config_facts(manifest: Manifest) -> dict[str, Facts]:
    renamed = {"sizes": "rows of", "weights": "weight of"}
    return {
        name: {renamed.get(key, key): value for key, value in asdict(config).items()}
        for name, config in manifest.origin.recipe.configs.items()
    }


def _file_changes(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    return [
        f"{'added' if name not in old else 'removed' if name not in new else 'changed'}: {name}"
        for name in sorted(old.keys() | new.keys())
        if old.get(name) != new.get(name)
    ]


def _digests(folder: Path, manifest: Manifest) -> dict[str, str]:
    return {name: sha256_of(folder / name) for name in manifest.files if (folder / name).is_file()}


def diff(old_folder: Path, new_folder: Path) -> dict[str, list[str]]:
    """The changes by section, one a line. A section with none is left out."""
    old, new = read_manifest(old_folder), read_manifest(new_folder)
    sections = {
        "release": list(_changes(_release_facts(old), _release_facts(new))),
        "tasks": _member_changes(_task_facts(old), _task_facts(new)),
        "configs": _member_changes(_config_facts(old), _config_facts(new)),
        "files": _file_changes(_digests(old_folder, old), _digests(new_folder, new)),
    }
    return {title: list(map(_printable, lines)) for title, lines in sections.items() if lines}


def _printable(line: str) -> str:
    """A manifest may come from anywhere, and its text must not steer a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line)
