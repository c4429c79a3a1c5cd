"""A pattern as a sequence of items, and a matcher that runs many strings at once.

The matcher serves generation only, where compiling each pattern with a library would cost more than the rest of a row.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

UNBOUNDED = 10**6

_TOKEN = re.compile(r"(\(\?:|[(|])|(\)|\[[^\]]*+\]|\\.|.)((?:[*+?]|\{\d++(?:,\d*+)?\})\??)?")
_COUNTS = {"": (1, 1), "?": (0, 1), "*": (0, UNBOUNDED), "+": (1, UNBOUNDED)}


class Item(Struct, frozen=True, gc=False):
    """A literal word, a class or a group, with its quantifier."""

    text: str
    atom: str
    """The text without the quantifier."""
    least: int = 1
    most: int = 1
    word: str = ""
    """What an unquantified literal matches."""
    branches: tuple[tuple["Item", ...], ...] = ()
    members: str = ""
    """The characters that a literal or a plain list such as `[abc]` matches. Other classes have none."""


def text_of(items: Sequence[Item]) -> str:
    return "".join([item.text for item in items])


def counts_of(quantifier: str) -> tuple[int, int]:
    """The least and the most repeats."""
    if not quantifier.startswith("{"):
        return _COUNTS[quantifier[:1]]
    least, comma, most = quantifier.strip("{}?").partition(",")
    return int(least), int(most or (UNBOUNDED if comma else least))


def shortest(items: Sequence[Item]) -> int:
    """The length of the shortest match."""
    total = 0
    for item in items:
        if item.least:
            total += item.least * (min(map(shortest, item.branches)) if item.branches else len(item.word) or 1)
    return total


def parse(pattern: str) -> tuple[Item, ...]:
    """The structure of a generated pattern, with each literal character as a word."""
    starts: list[int] = []
    groups: list[list[list[Item]]] = [[[]]]
    for token in _TOKEN.finditer(pattern):
        mark, atom, quantifier = token.groups("")
        if mark == "|":
            groups[-1].append([])
        elif mark:
            starts.append(token.start())
            groups.append([[]])
        else:
            branches: tuple[tuple[Item, ...], ...] = ()
            if atom == ")":
                atom, branches = pattern[starts.pop() : token.end(2)], tuple(map(tuple, groups.pop()))
            is_literal = not atom[1].isalpha() if atom[0] == "\\" else len(atom) == 1 and atom != "."
            word = atom[-1] if is_literal and not quantifier else ""
            members = atom[-1] if is_literal else atom[1:-1] if atom[0] == "[" and atom[1:-1].isalnum() else ""
            groups[-1][-1].append(Item(atom + quantifier, atom, *counts_of(quantifier), word, branches, members))
    return tuple(groups[0][0])


def with_any_characters(pattern: str) -> str:
    """A pattern that matches every string of a length that this one can match.

    >>> with_any_characters(r"(a|[b-d]{2})\\d+")
    '(.|.{2}).+'
    """
    return _TOKEN.sub(lambda token: token[0] if token[1] or token[2] == ")" else f".{token[3] or ''}", pattern)


def failures(items: Sequence[Item], strings: Sequence[str]) -> list[int | None]:
    """For each string: None if it matches, or else the first item that no start of it gets past.

    That is `len(items)` where only a proper start matches. Every class must have `members`.
    Bit n of a number is position n of the joined strings.
    """
    text = "\n".join(strings).encode()[::-1]
    reach, spans, start = 0, [], 0
    for string in strings:
        end = start + len(string)
        reach |= 1 << start
        spans.append((1 << end, (2 << end) - (1 << start)))
        start = end + 1
    reaches = [reach := advance(item, reach, text) for item in items]
    found: list[int | None] = []
    for last, span in spans:
        passed = 0
        for one in reaches:
            if not one & span:
                break
            passed += 1
        found.append(None if reach & last else passed)
    return found


@lru_cache(maxsize=4096)
def _table(members: str) -> bytes:
    """A `bytes.translate` table that gives "1" for a member and "0" for any other character."""
    table = bytearray(b"0" * 256)
    for code in members.encode():
        table[code] = ord("1")
    return bytes(table)


@lru_cache(maxsize=64)
def _mask(members: str, text: bytes) -> int:
    return int(text.translate(_table(members)), 2)


def advance(item: Item, reach: int, text: bytes) -> int:
    """The positions at which `item` can end, if it starts at those of `reach`. `text` is written backwards."""
    mask = _mask(item.members, text) if item.members else 0
    least, branches = item.least, item.branches
    ends = 0 if least else reach
    for count in range(1, item.most + 1):
        if branches:
            start, reach = reach, 0
            for branch in branches:
                inside = start
                for part in branch:
                    inside = inside and advance(part, inside, text)
                reach |= inside
        else:
            reach = (reach & mask) << 1
        if count >= least:
            reach &= ~ends
            ends |= reach
        if not reach:
            break
    return ends
