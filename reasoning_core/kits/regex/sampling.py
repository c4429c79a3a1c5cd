"""Random classes and literal words, in syntax that RE2, PCRE and Python read alike."""

from collections.abc import Callable
from string import ascii_lowercase, ascii_uppercase, digits

from msgspec import Struct

Random = Callable[[], float]

# Sampled strings hold no quote, backslash or markup.
_SIGNS = "-_@#%=/.+$?"
_SAMPLED = ascii_lowercase * 2 + ascii_uppercase + digits * 2 + _SIGNS
_LITERALS = ascii_lowercase * 4 + ascii_uppercase + digits * 2 + _SIGNS * 2
_WORD = ascii_lowercase + ascii_uppercase + digits + "_"
_RANGES = [
    alphabet[start : start + width]
    for alphabet in (ascii_lowercase, ascii_lowercase, ascii_uppercase, digits, digits, digits)
    for width in (3, 4, 5, 6, 8, len(alphabet))
    for start in range(len(alphabet) - width + 1)
]


class CharacterClass(Struct, frozen=True, gc=False):
    text: str
    members: str
    """The characters of the class that samples may use."""


def escape(text: str) -> str:
    return text if text.isalnum() else "".join([f"\\{sign}" if sign in ".+$?" else sign for sign in text])


def _class(text: str, listed: str, negated: bool = False) -> CharacterClass:
    return CharacterClass(text, _SAMPLED.translate(dict.fromkeys(listed.encode())) if negated else listed)


_SINGLE = {character: _class(escape(character), character) for character in _LITERALS}
_PLAIN_RANGES = [_class(f"[{chars[0]}-{chars[-1]}]", chars) for chars in _RANGES]
_PREDICATES = [
    *[_class(r"\d", digits)] * 7,
    *[_class(r"\w", _WORD)] * 3,
    *[_class(".", "", True)] * 2,
    *[_class("[a-z]", ascii_lowercase), _class("[A-Z]", ascii_uppercase)] * 2,
    _class(r"\D", digits, True),
    _class(r"\W", _WORD, True),
    _class(r"\S", " ", True),
]


def draw_class(random: Random) -> CharacterClass:
    roll = random()
    if roll < 0.3:
        return _PLAIN_RANGES[int(random() * len(_PLAIN_RANGES))]
    if roll < 0.56:
        return _PREDICATES[int(random() * len(_PREDICATES))]
    if roll < 0.68:
        return _SINGLE[_LITERALS[int(random() * len(_LITERALS))]]
    if roll < 0.83:
        alphabet = ascii_lowercase if roll < 0.79 else digits
        listed = "".join(sorted({alphabet[int(random() * len(alphabet))] for _ in range(3)}))
        return _class(f"[^{listed}]", listed, True) if len(listed) == 1 or roll < 0.7 else _class(f"[{listed}]", listed)
    plain = _PLAIN_RANGES[int(random() * len(_PLAIN_RANGES))]
    inside, listed = plain.text[1:-1], plain.members
    if roll < 0.94 and not listed.isdigit():
        more, extra = ((r"\d", digits), ("_", "_"), ("0-4", "01234"), ("5-9", "56789"))[int(random() * 4)]
        inside, listed = inside + more, listed + extra
    return _class(f"[^{inside}]", listed, True) if roll > 0.92 else _class(f"[{inside}]", listed)


def draw_word(random: Random, length: int) -> str:
    """Its first character may need an escape."""
    letters = [ascii_lowercase[int(random() * 26)] for _ in range(length - 1)]
    return _LITERALS[int(random() * len(_LITERALS))] + "".join(letters)
