"""Random patterns, in syntax that RE2, PCRE and Python read alike."""

from collections.abc import Callable
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase, digits

from msgspec import Struct

from reasoning_core.kits.regex.patterns import UNBOUNDED, Item, counts_of, text_of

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
    """Its fields are as in `Item`."""

    text: str
    members: str
    tables: tuple[bytes, ...]


class Quantifier(Struct, frozen=True, gc=False):
    text: str
    least: int
    most: int


_ONE_OR_MORE = Quantifier("+", 1, UNBOUNDED)


def escape(text: str) -> str:
    return text if text.isalnum() else "".join([f"\\{sign}" if sign in ".+$?" else sign for sign in text])


@lru_cache(maxsize=8192)
def _class(text: str, listed: str, negated: bool = False) -> CharacterClass:
    outside = dict.fromkeys(listed.encode())
    table = bytearray(b"0" * 32 + b"1" * 95 + b"0" * 129 if negated else b"0" * 256)
    for code in outside:
        table[code] ^= 1
    return CharacterClass(text, _SAMPLED.translate(outside) if negated else listed, (bytes(table),))


_SINGLE = {character: _class(escape(character), character) for character in _LITERALS}
_PLAIN_RANGES = [_class(f"[{chars[0]}-{chars[-1]}]", chars) for chars in _RANGES]
_PREDICATES = [
    *[_class(r"\d", digits)] * 7,
    *[_class(r"\w", _WORD)] * 3,
    *[_class(".", "", True)] * 2,
    *[_class("[a-z]", ascii_lowercase), _class("[A-Z]", ascii_uppercase)] * 2,
    _class(r"\s", " "),
    _class(r"\D", digits, True),
    _class(r"\W", _WORD, True),
    _class(r"\S", " ", True),
]


class Style(Struct, frozen=True):
    """The quantifiers of classes and of groups, and the ways to open a group. Repeats raise a share."""

    of_classes: list[Quantifier]
    of_groups: list[Quantifier]
    openings: tuple[str, ...]


def quantifiers(texts: str) -> list[Quantifier]:
    """From a list between spaces, in which "1" is no quantifier."""
    return [Quantifier(text, *counts_of(text)) for text in ("" if text == "1" else text for text in texts.split())]


def sampled_most(item: Item, spare: int) -> int:
    """The most repeats that a sample takes: `spare` above the least, if there is no bound."""
    return item.least + spare if item.most == UNBOUNDED else item.most


def _draw_class(random: Random) -> CharacterClass:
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


def _draw_word(random: Random) -> Item:
    word = _LITERALS[int(random() * len(_LITERALS))]
    tables = _SINGLE[word].tables
    for _ in range(int(random() * 3)):
        letter = ascii_lowercase[int(random() * 26)]
        word += letter
        tables += _SINGLE[letter].tables
    text = _SINGLE[word[0]].text + word[1:]
    return Item(text, text, word=word, tables=tables)


def _draw_group(random: Random, style: Style, classes: int, nesting: int) -> Item:
    repeats = style.of_groups[int(random() * len(style.of_groups))]
    count = 1 if repeats.text and random() < 0.4 else 2 if random() < 0.8 else 3
    shares = [0] * count
    for _ in range(classes):
        shares[int(random() * count)] += 1
    branches = [draw_items(random, style, share, nesting, inner=True) for share in shares]
    if count == 1 and len(branches[0]) == 1:
        branches.append((_draw_word(random),))
    atom = f"{style.openings[int(random() * len(style.openings))]}{'|'.join(map(text_of, branches))})"
    return Item(atom + repeats.text, atom, repeats.least, repeats.most, branches=tuple(branches))


def draw_items(random: Random, style: Style, classes: int, nesting: int, inner: bool = False) -> tuple[Item, ...]:
    """A sequence with this many classes, among words, in groups at most `nesting` deep.

    An `inner` one never matches the empty string.
    """
    items: list[Item] = []
    if not classes or random() < 0.25:
        items.append(_draw_word(random))
    while classes:
        if nesting and (classes > 1 or not inner) and random() < 0.3:
            share = 1 + int(random() * min(classes - (not items), 1 + 2 * nesting))
            item = _draw_group(random, style, share, nesting - 1)
        else:
            share, atom = 1, _draw_class(random)
            repeats = style.of_classes[int(random() * len(style.of_classes))]
            if not repeats.text and len(atom.members) == 1:
                repeats = _ONE_OR_MORE
            text = atom.text + repeats.text
            item = Item(text, atom.text, repeats.least, repeats.most, members=atom.members, tables=atom.tables)
        classes -= share
        items.append(item)
        if random() < 0.25 or (inner and not classes and not any(item.least for item in items)):
            items.append(_draw_word(random))
    return tuple(items)
