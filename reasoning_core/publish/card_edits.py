"""Carry what a user added to a card over to the card's next version.

A card ends in a comment with a short hash of each line that was generated and, after a slash, of each entry of the
header. Anything else is the user's. So a card needs nothing but itself to be merged, wherever it was copied and
whatever happened to its manifest.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import yaml

from reasoning_core.core.errors import InputError

LARGEST_CARD = 5_000_000
# These describe the shards. For every other key of the header, a value of the user's holds.
_GENERATED_KEYS = ("configs", "size_categories")
_HEADER = re.compile(
    r"(?:\A---[ \t]*\n|^---[ \t]*\n(?=pretty_name:))(.*?)^---[ \t]*$(?:[ \t]*\n)*", re.MULTILINE | re.DOTALL
)
_FOOTER_START = "<!-- Text that you add to this card is kept. Generated lines:"
_FOOTER = re.compile(re.escape(_FOOTER_START) + r"([0-9a-f\s]*)(?:/([0-9a-f\s]*))?(?:-->[ \t]*\n?|\Z)")
# A card of 0.1.0 has no footer. These are its name and licence, and the parts in which two such cards differ.
_FIRST_ENTRIES = re.compile(r"pretty_name: reasoning-core(: \w+)?|license: mit")
_FIGURES = re.compile(r"\d[\d,.]*|: no rows audited yet| agreed with [\d,]+ rows(, and left [\d,]+ undecided)?")
_OLD_EXAMPLE = re.compile(r"Row `\S+`\.(\n\n(Prompt|Trace|Answer):\n\n(`{3,})text\n.*?\n\3){3}\n", re.DOTALL)


class Card(NamedTuple):
    header: dict[str, Any]
    comments: list[str]
    """Those of the header."""
    lines: list[str]
    generated: list[str] | None
    """The hashes of lines in the footer."""
    generated_entries: list[str]


def read_card(path: Path) -> str:
    if path.stat().st_size > LARGEST_CARD:
        raise InputError(f"{path} is larger than {LARGEST_CARD:,} bytes")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8, or delete it") from None


def parse_card(text: str, name: object = "the card") -> Card:
    found, footer = _HEADER.search(text), _FOOTER.search(text)
    source = found[1] if found else ""
    try:
        header = yaml.safe_load(source) or {}
    except (yaml.YAMLError, ValueError, RecursionError):
        header = None
    if not isinstance(header, dict):
        raise InputError(f"the header of {name} is not a YAML table: mend it, or delete the card")
    body = _FOOTER.sub("", _HEADER.sub("", text, count=1))
    lines = body.removesuffix("\n").split("\n") if body.strip() else []
    hashes, entries = (footer[1].split(), (footer[2] or "").split()) if footer else (None, [])
    return Card(header, re.findall(r"(?m)^#.*\n", source), lines, hashes, entries)


def _hash(line: str) -> str:
    return f"{crc32(line.rstrip().encode()):08x}"


def _is_generated(card: Card, key: str, value: object) -> bool:
    """Whether an entry of the header is ours, so that a recipe with another name or licence changes it."""
    if key in _GENERATED_KEYS or not isinstance(value, str):
        return key in _GENERATED_KEYS
    if card.generated_entries:
        return _hash(f"{key}: {value}") in card.generated_entries
    return bool(_FIRST_ENTRIES.fullmatch(f"{key}: {value}"))


def _without_figures(line: str) -> str:
    return _FIGURES.sub("", line.rstrip())


def _changes(before: Sequence[str], after: Sequence[str]) -> list[tuple[str, range, range]]:
    # Blank lines are everywhere, so they join a match but never start one.
    opcodes = SequenceMatcher({"", _hash("")}.__contains__, before, after, autojunk=False).get_opcodes()
    return [(kind, range(start, end), range(to_start, to_end)) for kind, start, end, to_start, to_end in opcodes]


def _merged_lines(base: list[str], edited: list[str], fresh: list[str], key: Callable[[str], str]) -> list[str]:
    """`fresh`, with the lines that `edited` added or reworded. `base` has the keys of its first version."""
    # For each gap between the lines of `base`, the same gap in `fresh`; and the lines that both have.
    gaps, same = {0: 0}, dict[int, int]()
    for kind, old, new in _changes(base, list(map(key, fresh))):
        for offset, line in enumerate(old):
            gaps[line + 1] = new[offset] + 1 if len(old) == len(new) else new.stop
        same |= dict(zip(old, new, strict=True)) if kind == "equal" else {}
    gaps[len(base)] = len(fresh)
    added, reworded = defaultdict[int, list[str]](list), set[int]()
    for kind, old, new in _changes(base, list(map(key, edited))):
        if kind != "equal":
            added[gaps[old.stop]] += edited[new.start : new.stop]
            if len(old) == len(new):
                reworded |= {same[line] for line in old if line in same}
    lines = list(added[0])
    for number, text in enumerate(fresh):
        lines += added[number + 1] if number in reworded else [text, *added[number + 1]]
    return lines


def merged(fresh: str, path: Path, earlier: str | None = None) -> str:
    """The card `fresh`, with the user's part of the card at `path`, if there is one.

    `earlier` is how that card was generated, where that is known. Only a card with no footer needs it.
    """
    text = read_card(path) if path.exists() else ""
    if (earlier or fresh).startswith(_FOOTER.sub("", text)):
        # It is as it was generated, or was cut short.
        text = ""
    new, old = parse_card(fresh), parse_card(text, path)
    if old.generated is not None:
        lines = _merged_lines(old.generated, old.lines, new.lines, _hash)
    else:
        edited = old.lines if earlier else parse_card(_OLD_EXAMPLE.sub("", text), path).lines
        base = list(map(_without_figures, parse_card(earlier or fresh).lines))
        lines = _merged_lines(base, edited, new.lines, _without_figures)
    ours = [key for key, value in old.header.items() if key in new.header and _is_generated(old, key, value)]
    header = new.header | old.header | {key: new.header[key] for key in ours}
    entries = [f"{key}: {value}" for key, value in new.header.items() if isinstance(value, str)]
    comments = "".join(dict.fromkeys(new.comments + old.comments))
    front = yaml.safe_dump(header, sort_keys=False, allow_unicode=True) + comments
    footer = " ".join([_FOOTER_START, *map(_hash, new.lines), "/", *map(_hash, entries), "-->"])
    return "\n".join([f"---\n{front}---\n", *lines, footer, ""])


def has_footer(path: Path) -> bool:
    return path.is_file() and path.stat().st_size <= LARGEST_CARD and _FOOTER_START.encode() in path.read_bytes()


def has_additions(path: Path, earlier: str | None) -> bool:
    """Whether removing this card would lose a line that is not known to be generated."""
    card = parse_card(read_card(path), path)
    known = card.generated or map(_hash, parse_card(earlier or "").lines)
    return bool(card.comments or {_hash(line) for line in card.lines if line.strip()}.difference(known))
