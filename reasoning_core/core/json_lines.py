"""Read the JSON lines that users hand us."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from reasoning_core.core.errors import InputError
from reasoning_core.core.user_text import not_utf8

LONGEST_LINE = 16_000_000


def read_records(path: str | Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object in a UTF-8 file, or in standard input for `-`, with its place for use in messages."""
    piped = str(path) == "-"
    with open(sys.stdin.fileno() if piped else path, encoding="utf-8-sig", closefd=not piped) as file:
        try:
            for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE + 1), ""), 1):
                place = f"{path}, line {number}"
                # Files that were joined have a byte-order mark at each seam.
                line = line.removeprefix("\ufeff")
                if line.strip() and not line.lstrip().startswith(("#", "//")):
                    yield place, _record(place, line)
        except UnicodeDecodeError:
            raise not_utf8(path) from None


def object_of_pairs(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """For `json.loads`, which would otherwise keep the last of two equal keys."""
    if len(found := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"an object has the key {key[:100]!r} twice")
    return found


def _record(place: str, line: str) -> dict[str, Any]:
    if len(line) > LONGEST_LINE:
        raise InputError(f"{place}: longer than {LONGEST_LINE:,} characters")
    if line.strip() == "[" or line.lstrip().startswith("[{"):
        raise InputError(f"{place}: not one JSON object; a file that holds one JSON array needs the suffix .json")
    try:
        # Unlike stricter parsers, this one takes the lone surrogates that cut-off replies hold.
        record = json.loads(line, object_pairs_hook=object_of_pairs)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: not one JSON object ({getattr(error, 'msg', 'too large or deep')})") from None
    if not isinstance(record, dict):
        raise InputError(f"{place}: not one JSON object")
    return record
