"""Strings and pieces of patterns, as the steps and the answers of both tasks write them.

A form supplies the outermost quotes or backticks of a field. Sampled strings hold nothing that needs an escape.
"""

import re
from collections.abc import Sequence
from typing import Annotated, Any

from reasoning_core.core.answer_types import Verbatim
from reasoning_core.core.errors import Unreadable
from reasoning_core.core.fields import INTEGER, Field
from reasoning_core.core.rng import Rng
from reasoning_core.kits.regex.matching import is_printable, matcher

_IN_QUOTES = r'(?:[^"\\]|\\.)*+'
_STRING = re.compile(f'"({_IN_QUOTES})"')
_ESCAPE = re.compile(r'\\(["\\])')


class PrintableLine(Verbatim):
    def read(self, problem: Any, text: str) -> str:
        if not is_printable(text):
            raise Unreadable("not one line of printable ASCII")
        return text


def _read_string(text: str) -> str:
    if not is_printable(text):
        raise Unreadable("strings are printable ASCII")
    return _ESCAPE.sub(r"\1", text)


def _strings(separator: str, pattern: str) -> Field:
    """Quoted strings, which are printed with `separator` between them and read with `pattern`."""
    return Field(
        f'{_IN_QUOTES}(?:"(?:{pattern})"{_IN_QUOTES})*+',
        read=lambda text: tuple(map(_read_string, _STRING.findall(f'"{text}"'))),
        show=f'"{separator}"'.join,
    )


STRING = Field(_IN_QUOTES, read=_read_string)
String = Annotated[str, STRING]
StringSum = Annotated[Sequence[str], _strings(" + ", r" ?\+ ?")]
StringList = Annotated[Sequence[str], _strings(", ", ",? and |, ?")]
CHARACTERS = Field(
    f"{INTEGER.pattern} ++characters?",
    read=lambda text: int(text.split()[0]),
    show=lambda count: "1 character" if count == 1 else f"{count} characters",
)
Piece = Annotated[str, Field("[^`]++")]
PieceSum = Annotated[
    Sequence[str], Field(r"[^`]++(?:` ?\+ ?`[^`]++)*+", read=lambda text: text.split("`")[::2], show="` + `".join)
]


def mistyped(text: str, rng: Rng) -> str:
    """A string that is not empty, with one character changed, doubled or dropped."""
    place, roll = rng.below(len(text)), rng.random()
    if roll < 0.4:
        return text[:place] + text[place] * (2 if roll < 0.2 or len(text) == 1 else 0) + text[place + 1 :]
    near = [chr(ord(text[place]) + shift) for shift in range(-9, 10) if shift]
    other = rng.choice([character for character in near if character.isascii() and character.isalnum()] or ["x"])
    return text[:place] + other + text[place + 1 :]


def mismatched(piece: str, text: str, rng: Rng) -> str | None:
    """A mistyping of `text` that `piece` does not match, if a few tries find one."""
    tries = (mistyped(text, rng) for _ in range(8 if text else 0))
    return next((wrong for wrong in tries if not matcher(piece).matches(wrong)), None)
