"""The symbols of random first-order terms, and how such terms look in prompts, answers and steps."""

import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Annotated, Any

from reasoning_core.core.answer_types import AnswerType
from reasoning_core.core.answers import unwrap, without_latex
from reasoning_core.core.errors import Unreadable
from reasoning_core.core.fields import Field, Slipping
from reasoning_core.core.rng import Rng

CONSTANTS = "abcde"
UNARY = "ghqrs"
BINARY = "fkmp"
# A variable is held as one capital. Past Z, the capitals of other alphabets stand for A1 to Z4.
VARIABLES = ascii_uppercase + "".join(map(chr, [*range(0xC0, 0xD2), *range(0x400, 0x430), *range(0x531, 0x557)]))
MAX_TERM = 1_500
"""Longer terms, in characters, are unreadable."""

_NAMES = [letter + number for number in ("", "1", "2", "3", "4") for letter in ascii_uppercase]
_HELD_AS = dict(zip(_NAMES, VARIABLES, strict=True))
_NUMBERED = str.maketrans(dict(zip(VARIABLES, _NAMES, strict=True)))
_NAME = re.compile("[A-Z][1-4]?")
_BY_ARITY = {symbol: group[0] for group in (CONSTANTS, UNARY, BINARY) for symbol in group}
_SYMBOLS_ERASED = str.maketrans(_BY_ARITY)
_VARIABLES_ERASED = str.maketrans(dict.fromkeys(VARIABLES, "X"))
_ASSIGNMENT = re.compile(r"(?P<name>[A-Z]\d?) *+(?::?=|->|→|↦|\\mapsto|\\to|is|becomes)")


def shown(text: str) -> str:
    """A term or an equation as people write it."""
    return (text if text.isascii() else text.translate(_NUMBERED)).replace(",", ", ").replace("=", " = ")


def without_symbols(text: str) -> str:
    """`text` with each symbol replaced by the first of its arity."""
    return text.translate(_SYMBOLS_ERASED)


def skeleton(text: str) -> str:
    """What no renaming of symbols or variables changes."""
    return without_symbols(text).translate(_VARIABLES_ERASED)


def read_term(text: str) -> str:
    if len(text) > MAX_TERM or not text.isascii():
        raise Unreadable(f"not a term of at most {MAX_TERM} characters")
    term = _NAME.sub(lambda name: _HELD_AS[name[0]], "".join(text.split()).replace("()", ""))
    # A well-formed term folds up, from its leaves, into one constant.
    folded, before = skeleton(term).replace("X", "a"), ""
    while folded != before:
        folded, before = folded.replace("g(a)", "a").replace("f(a,a)", "a"), folded
    if folded != "a":
        raise Unreadable("not a term over this task's symbols")
    return term


TERM_PATTERN = r"[a-z]\d?(?:\( ?[a-z]\d?|, ?[a-z]\d?\b(?! ?=)| ?\))*+"
Term = Annotated[str, Field(TERM_PATTERN, read=read_term, show=shown)]


class TermAnswer(AnswerType[str]):
    """One term, with any spacing. Where the problem has an `asked` variable, `X =` may come first."""

    def read(self, problem: Any, text: str) -> str:
        text = without_latex(unwrap(text)).strip("\"'")
        if (assignment := _ASSIGNMENT.match(text)) and assignment["name"] == shown(getattr(problem, "asked", "")):
            text = unwrap(text[assignment.end() :])
        return read_term(text)


def symbol_off(text: str, at: Slipping) -> str | None:
    """The slip of one symbol for another of its arity, from the same text if it has one."""
    places = [place for place, letter in enumerate(text) if letter in _BY_ARITY]
    if not places:
        return None
    place = at.rng.choice(places)
    rivals = [other for other, first in _BY_ARITY.items() if first == _BY_ARITY[text[place]] and other != text[place]]
    return text[:place] + at.rng.choice([other for other in rivals if other in text] or rivals) + text[place + 1 :]


def random_term(rng: Rng, leaves: Sequence[str], wraps: int, unary: str = UNARY, binary: str = BINARY) -> str:
    """A term with these leaves, in this order, and `wraps` symbols of one argument."""
    parts = list(leaves)
    while joins_and_wraps := len(parts) - 1 + wraps:
        if rng.below(joins_and_wraps) < wraps:
            place, wraps = rng.below(len(parts)), wraps - 1
            parts[place] = f"{rng.choice(unary)}({parts[place]})"
        else:
            place = rng.below(len(parts) - 1)
            parts[place : place + 2] = [f"{rng.choice(binary)}({parts[place]},{parts[place + 1]})"]
    return parts[0]
