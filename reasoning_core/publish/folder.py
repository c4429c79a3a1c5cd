"""What a build may replace in a release folder, and how the finished release moves in."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from reasoning_core.core.errors import InputError
from reasoning_core.core.files import has_keys, opens_with, read_json, write_json, write_whole
from reasoning_core.core.outputs import Layout, Output, claimed, drafts_of, files_matching
from reasoning_core.publish.card_edits import has_additions, has_footer, merged, parse_card, read_card
from reasoning_core.publish.cards import cards
from reasoning_core.publish.manifest import (
    AUDITS,
    CONFIG_LIST,
    MAIN_CARD,
    MANIFEST,
    SHARD_PATH,
    AuditRecord,
    Manifest,
    Origin,
    is_intact,
    read_audits,
    read_manifest,
)
from reasoning_core.publish.recipe import UNVERSIONED

WORK = ".build"
LOCK_SECONDS = 2

_STAGED = f"{WORK}/staged"
_ORIGIN = f"{WORK}/origin.json"
_WORK_NAMES = ["origin.json", "repeats.json", "receipts/data/*/*.json", "staged/data/*/*.parquet", "staged/*.yaml"]
# The chunks of 0.1.0 were Parquet.
_WORK_NAMES += ["chunks/*/*.arrow", "chunks/*/*.parquet"]
_WORK_NAMES += [f"staged/{name}" for name in (MANIFEST, AUDITS, MAIN_CARD, "cards/*.md", "cards/*.svg")]
_WORK_NAMES += [*drafts_of(_WORK_NAMES), "lock", "prompts.sqlite", "logs-*", "failure-*.txt"]
_WORK_FILES = [f"{WORK}/{name}" for name in _WORK_NAMES]
_VISIBLE = "[!.]*"


def visible_files(folder: Path) -> list[str]:
    return sorted(name for name in files_matching(folder, [_VISIBLE]) if "/." not in name)


def _readable_manifest(folder: Path) -> Manifest | None:
    with suppress(InputError):
        return read_manifest(folder)
    return None


def _readable_audits(folder: Path) -> dict[str, AuditRecord]:
    with suppress(InputError):
        return read_audits(folder)
    return {}


def _is_card(path: Path) -> bool:
    if path.suffix == ".svg":
        return opens_with(path, " and length by level</title>")
    if path.name == CONFIG_LIST:
        return opens_with(path, 'configs:\n- {"config_name": ', '"description": "sha256:')
    first_titles = ("pretty_name: reasoning-core", "pretty_name: 'reasoning-core: ")
    return has_footer(path) or any(opens_with(path, title) for title in first_titles)


def _unrecorded_files(out: Path) -> set[str]:
    """Our files in a release that has no record, such as one of 0.1.0 or one from the Hub."""
    manifests = [_readable_manifest(folder) for folder in (out, out / _STAGED)]
    ours = {name for manifest in manifests if manifest for name in manifest.files}
    if has_keys(out / _ORIGIN, "library", "recipe"):
        ours |= files_matching(out, _WORK_FILES)
    if manifests[0] is None and _is_card(out / MAIN_CARD):
        # The manifest is lost, but the card names the shards too.
        text = read_card(out / MAIN_CARD)
        if _is_card(out / CONFIG_LIST):
            ours.add(CONFIG_LIST)
            text += read_card(out / CONFIG_LIST).replace('"', " ")
        ours |= {MANIFEST, AUDITS, MAIN_CARD, *(word for word in text.split() if re.match(SHARD_PATH, word))}
        ours |= {
            f"cards/{task}.{kind}" for task in re.findall(r"\]\(cards/(\w+)\.md\)", text) for kind in ("md", "svg")
        }
    return ours


def _layout(reserved: list[str], watched: list[str]) -> Layout:
    unrecorded = cache(_unrecorded_files)
    return Layout("build", lambda folder, name: name in unrecorded(folder), reserved=reserved, watched=watched)


def _refuse_other(old: Origin, new: Origin, what: str) -> None:
    """Only an unversioned build gives way unasked, and only to a build of all its configs."""
    unversioned = old.recipe.version == new.recipe.version == UNVERSIONED
    if old == new or (unversioned and old.recipe.configs.keys() <= new.recipe.configs.keys()):
        return
    versions = [{"reasoning-core": one.library, **one.dependencies, **one.task_versions} for one in (old, new)]
    changed = [f"{name} {was}" for name, was in versions[0].items() if versions[1].get(name) != was]
    if old.tokenizer != new.tokenizer:
        changed.insert(0, "another tokenizer of the same name")
    cause = "another recipe" if old.recipe != new.recipe else ", ".join(changed[:3]) or "other code"
    raise InputError(f"{what} was made with {cause}: choose another folder, or pass --replace to discard it")


def _begun(out: Path) -> Origin | None:
    with suppress(InputError, FileNotFoundError):
        return read_json(out / _ORIGIN, Origin)
    return None


def _generated_cards(out: Path) -> dict[str, str]:
    """The cards of the release that is there, before any edit."""
    manifest = _readable_manifest(out)
    return cards(manifest, _readable_audits(out)) if manifest else {}


def _refuse_losing_text(output: Output, origin: Origin) -> None:
    out, staying = output.folder, {MAIN_CARD, *(f"cards/{task}.md" for task in origin.task_versions)}
    earlier = _generated_cards(out)
    for name in sorted(name for name in output.files if name.endswith(".md") and not name.startswith(WORK)):
        # A card that cannot be merged is refused now, and not after the work.
        parse_card(read_card(out / name), out / name)
        if name not in staying and has_additions(out / name, earlier.get(name)):
            raise InputError(f"{out / name} has added text, and the new release lacks that task: move the card away")


def _changed_files(out: Path, old: Manifest, origin: Origin) -> Iterator[str]:
    """The files, other than cards, that were damaged or edited. Other code may have drawn the same plot differently."""
    yield from (shard.path for shard in old.shards if (out / shard.path).exists() and not is_intact(out, shard))
    for name, text in cards(old, {}).items():
        if not name.endswith(".md") and (path := out / name).exists():
            as_written = path.read_bytes() == text.encode() if old.origin == origin else _is_card(path)
            if not as_written:
                yield name


def _refuse_unasked_change(output: Output, origin: Origin) -> None:
    out = output.folder
    if begun := _begun(out):
        _refuse_other(begun, origin, f"the unfinished build in {out}")
    if begun != origin and any(not name.startswith(WORK) for name in output.files):
        try:
            old = read_manifest(out)
        except InputError as error:
            raise InputError(f"{error}; pass --replace to build it again") from None
        _refuse_other(old.origin, origin, f"the release in {out}")
        if changed := next(_changed_files(out, old, origin), None):
            raise InputError(f"{out / changed} has been changed since it was written: pass --replace to discard it")


def _clear_work(output: Output) -> None:
    work = output.folder / WORK
    output.remove([f"{_STAGED}/{MANIFEST}", _ORIGIN, *files_matching(output.folder, _WORK_FILES)])
    for folder in sorted([work, *work.rglob("*")], reverse=True):
        with suppress(OSError):
            folder.rmdir()


@contextmanager
def claimed_release(out: Path, origin: Origin, replace: bool) -> Iterator[Output]:
    """`out`, locked, with nothing in its work folder but work towards `origin`."""

    def check(output: Output) -> None:
        if not replace:
            _refuse_unasked_change(output, origin)
        _refuse_losing_text(output, origin)

    with claimed(out, _layout(_WORK_FILES, [WORK, _VISIBLE, CONFIG_LIST]), check, LOCK_SECONDS) as output:
        if _begun(out) != origin:
            if is_staged(out):
                move_in(output)
            _clear_work(output)
            write_json(out / _ORIGIN, origin)
        yield output
        _clear_work(output)
        output.reserve(read_manifest(out).files, alone=True)


def is_complete(out: Path, origin: Origin) -> bool:
    try:
        manifest, _ = read_manifest(out), read_audits(out)
    except InputError:
        return False
    return manifest.origin == origin and all(is_intact(out, shard) for shard in manifest.shards)


def is_staged(out: Path) -> bool:
    return _readable_manifest(out / _STAGED) is not None


def stage(out: Path, manifest: Manifest) -> None:
    """Complete the staged release. Its manifest, written last, marks it as ready to move in."""
    old = _readable_manifest(out)
    # An audit holds for as long as the rows are the same.
    if old and old.shards == manifest.shards and (audits := _readable_audits(out)):
        write_json(out / _STAGED / AUDITS, audits)
    write_json(out / _STAGED / MANIFEST, manifest)


def _write_cards(pages: Mapping[str, str], source: Path, target: Path, earlier: Mapping[str, str]) -> None:
    """Write `pages` into `target`, with what users added to the cards in `source`. All are merged before any write."""
    texts = {
        name: merged(text, source / name, earlier.get(name)) if name.endswith(".md") else text
        for name, text in pages.items()
    }
    for name, text in texts.items():
        if not (target / name).exists() or (target / name).read_bytes() != text.encode():
            write_whole(target / name, text)


def move_in(output: Output) -> None:
    """Put the staged release in place of the old one. This can be interrupted and run again."""
    out, staged = output.folder, output.folder / _STAGED
    manifest = read_manifest(staged)
    for name in manifest.files:
        if os.path.lexists(out / name) and name not in output.files:
            raise InputError(f"{out / name} appeared during the build: move it away, and run the command again")
    # A card that is staged and gone from `out` holds the only copy of the user's text.
    pages = cards(manifest, _readable_audits(staged))
    pages = {name: text for name, text in pages.items() if (out / name).exists() or not (staged / name).exists()}
    _write_cards(pages, out, staged, _generated_cards(out))
    output.reserve(manifest.files)
    # A receipt says that its shard is staged, which is about to be untrue.
    output.remove(files_matching(out, [f"{WORK}/receipts"]))
    # The card and the list name the configs, so they go first and come last: nobody loads a blend of two releases.
    stale = sorted(name for name in output.files - set(manifest.files) if not name.startswith(WORK))
    output.remove([MAIN_CARD, CONFIG_LIST, AUDITS, *stale, MANIFEST])
    if (staged / AUDITS).exists():
        write_whole(out / AUDITS, (staged / AUDITS).read_bytes())
    kept = {AUDITS, *(shard.path for shard in manifest.shards if is_intact(out, shard))}
    for name in manifest.files:
        if name not in kept and (staged / name).exists():
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).replace(out / name)
    output.files |= set(manifest.files)


def restore_cards(out: Path) -> None:
    """Write again whatever is missing from the cards of a release whose rows are whole."""
    pages = _generated_cards(out)
    _write_cards(pages, out, out, pages)


def record_audits(out: Path, audits: Mapping[str, AuditRecord]) -> None:
    """Keep each task's largest audit in the release, and say so in its cards."""
    manifest = read_manifest(out)
    with claimed(out, _layout(manifest.files, []), seconds=LOCK_SECONDS):
        known = read_audits(out)
        larger = {task: new for task, new in audits.items() if new.agrees > known.get(task, AuditRecord()).agrees}
        if larger:
            best = dict(sorted((known | larger).items()))
            pages = {name: text for name, text in cards(manifest, best).items() if name.endswith(".md")}
            _write_cards(pages, out, out, cards(manifest, known))
            write_json(out / AUDITS, best)


def copy_cards(release: Path, out: Path) -> None:
    """The copies get the text that was added in the release, and keep the text that was added to them."""
    pages = cards(read_manifest(release), read_audits(release))
    pages.pop(CONFIG_LIST, None)
    if out.resolve() == release.resolve() or (out / MANIFEST).exists():
        raise InputError(f"{out} holds a release, which has its own cards: choose another --out")
    edited = {name: merged(text, release / name, text) for name, text in pages.items() if name.endswith(".md")}
    layout = Layout("cards", lambda folder, name: _is_card(folder / name), reserved=list(pages))
    with claimed(out, layout):
        _write_cards(pages | edited, out, out, {})
