"""Match a reply to the answer or the options of someone else's question."""

import re
from collections.abc import Sequence
from contextlib import suppress
from string import ascii_uppercase as LETTERS
from unicodedata import normalize

from reasoning_core.core.answers import read_label, read_number, unwrap, without_latex
from reasoning_core.core.errors import Unreadable

TRUTH = {"yes": "true", "true": "yes", "no": "false", "false": "no"}
_LETTERED = re.compile(r"(?:(?:option|choice) )?[(\[]?([a-z])(?:[)\].:]++\s*+|\s++-\s++|\s*+(?=\()|$)(.*)", re.I | re.S)


def plain(text: str) -> str:
    return " ".join(without_latex(unwrap(normalize("NFC", text))).strip("\"'").casefold().split())


def is_number(text: str) -> bool:
    try:
        read_number(text)
    except Unreadable:
        return False
    return True


def _option_named(text: str, options: Sequence[str]) -> int | None:
    # Options may differ in case or punctuation alone, so the exact text comes first.
    for normal in (str.strip, plain):
        wanted = normal(text)
        found = {option: place for place, option in enumerate(options) if normal(option) == wanted}
        if len(found) == 1:
            return found.popitem()[1]
    words = [plain(option) for option in options]
    if all(word.isalpha() for word in words) and len(set(words)) == len(words):
        synonyms = {other: word for other, word in TRUTH.items() if word in words and other not in words}
        with suppress(Unreadable):
            return words.index(read_label(text, words, synonyms))
    if is_number(text):
        equal = [
            n for n, option in enumerate(options) if is_number(option) and read_number(option) == read_number(text)
        ]
        return equal[0] if len(equal) == 1 else None
    return None


def option_in(text: str, options: Sequence[str], letters: str = LETTERS) -> int:
    """The position of the option that `text` names by its text, its letter or both. Raises `Unreadable`."""
    # Among the options "b" and "a", the reply "A" is a letter.
    bare, letters = unwrap(text), letters[: len(options)]
    is_letter = len(bare) == 1 and bare in letters and bare not in options
    if not is_letter and (named := _option_named(text, options)) is not None:
        return named
    lettered = _LETTERED.fullmatch(unwrap(text).replace("**", ""))
    if lettered and (place := letters.find(lettered[1].upper())) >= 0:
        rest = lettered[2].strip()
        named = _option_named(rest[1:-1] if rest[:1] + rest[-1:] == "()" else rest, options) if rest else place
        if named is not None and options[named] == options[place]:
            return place
    raise Unreadable("not one of the options")
