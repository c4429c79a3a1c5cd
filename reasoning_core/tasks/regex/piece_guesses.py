"""What a search for a separating pattern tries next: where to cut the strings, and which pieces fit the parts."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

from reasoning_core.kits.regex.patterns import Item, counts_of, parse
from reasoning_core.tasks.regex.blind_patterns import common_start
from reasoning_core.tasks.regex.examples import SHAPES

PLACEHOLDERS = "abcd"
MOST_CUTS = 2
"""Of the sets of characters, a search tries only the most promising, so that a wrong turn is soon taken back."""
USUAL_CLASSES = {r"\d": digits, "[a-z]": ascii_lowercase, "[A-Z]": ascii_uppercase, ".": bytes(range(32, 127)).decode()}


class Column(NamedTuple):
    """A start of each string, the piece that cut it off, and the pieces to try for it, simplest first."""

    cutter: str
    parts: list[str]
    guesses: Iterator[Item]


def columns(rests: Sequence[str]) -> Iterator[Column]:
    """The ways to cut a start off each of `rests`, best first."""
    shared = common_start(rests)
    if shared and not shared[0].isalnum():
        yield _literal(shared[0], len(rests))
        return
    for members in _repeating_sets(rests)[:MOST_CUTS]:
        yield _runs(f"[{members}]", members, rests)
    if shared:
        yield _literal(shared, len(rests))
    firsts = {rest[:1] for rest in rests}
    for atom, members in USUAL_CLASSES.items():
        if all(first in members for first in firsts):
            yield _runs(atom, members, rests)
            return


def _literal(word: str, count: int) -> Column:
    text = re.sub(r"[][(){}|^$.*+?]", r"\\\g<0>", word)
    return Column(text, [word] * count, iter([Item(text, text, branches=(parse(text),))]))


def _repeating_sets(rests: Sequence[str]) -> list[str]:
    """Small sets of characters that all strings start with. A run that breaks off only to resume is a poor cut."""
    resumptions: dict[str, float] = {}
    waiting = ["".join(sorted({rest[:1] or " " for rest in rests}))]
    for members in waiting:
        if len(members) > len(PLACEHOLDERS) or not members.isalnum():
            continue
        after = [rest.lstrip(members) for rest in rests]
        if len(members) > 1:
            resumptions[members] = sum([2 * (left[1] in members) + (left[2] in members) for left in after if left[2:]])
        if len(members) == len(PLACEHOLDERS):
            continue
        for stop in sorted({left[0] for left in after if left}):
            if (wider := "".join(sorted(members + stop))) not in waiting:
                waiting.append(wider)
    return sorted(resumptions, key=resumptions.__getitem__)


def _runs(atom: str, members: str, rests: Sequence[str]) -> Column:
    parts = [rest[: len(rest) - len(rest.lstrip(members))] for rest in rests]
    return Column(atom + ("+" if all(parts) else "*"), parts, _guesses(atom, members, parts))


def _guesses(atom: str, members: str, parts: Sequence[str]) -> Iterator[Item]:
    """The bare class; then a unit that repeats, if one does; and last the class with the counts that were seen."""
    loose, *counted = _quantifiers(list(map(len, parts)))
    yield Item(atom + loose, atom, *counts_of(loose), members=members)
    if len(members) <= len(PLACEHOLDERS):
        names = PLACEHOLDERS[: len(members)]
        lines = "\n".join([*parts, ""]).translate(str.maketrans(members, names))
        for shape, unit, whole in _units(names):
            if whole.fullmatch(lines):
                group = shape.translate(str.maketrans(names, members))
                for quantifier in _quantifiers([len(unit.findall(line)) for line in lines.splitlines()]):
                    yield parse(group + quantifier)[0]
    for quantifier in counted:
        yield Item(atom + quantifier, atom, *counts_of(quantifier), members=members)


def _quantifiers(counts: Sequence[int]) -> list[str]:
    """Those that allow all of `counts`, loosest first."""
    least, most = min(counts), max(counts)
    if least == most:
        return ["+", f"{{{least}}}" * (least > 1)]
    return ["+" if least else "*", *[f"{{{least},}}"] * (least > 1), f"{{{least},{most}}}"]


@cache
def _units(names: str) -> list[tuple[str, re.Pattern[str], re.Pattern[str]]]:
    """Each short group over these characters, with matchers of it and of lines of it. None is ambiguous."""
    shapes = [shape for shape in SHAPES if shape[0] == "(" and set(filter(str.isalpha, shape)) == set(names)]
    renamed = (
        shape.translate(str.maketrans(names, "".join(order))) for shape in shapes for order in permutations(names)
    )
    distinct = dict.fromkeys(map(_in_order, renamed))
    return [(shape, re.compile(shape), re.compile(f"(?:{shape}+\n)++")) for shape in sorted(distinct, key=len)]


def _in_order(shape: str) -> str:
    """The same group with its branches and the members of its classes sorted."""
    inside = re.sub(r"(?<=\[)\w+", lambda members: "".join(sorted(members[0])), shape[1:-1])
    return f"({'|'.join(sorted(inside.split('|')))})"
