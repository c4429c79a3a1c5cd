"""What is left of a clause when its names, or the way that its variables are wired, are ignored."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations

from reasoning_core.tasks.theorems.clauses import NOT, VARIABLES

BETWEEN_PARTS = re.compile("([|=#])")
"""Splits a short clause into its parts: atoms, and sides of equations."""

_NAME = re.compile(r"[a-z]\w*")
_VARIABLE = re.compile(r"[A-Z]\w*")
_NAME_OR_BRACKET = re.compile(r"\w+|[()]")
_ONE_VARIABLE = str.maketrans(VARIABLES, "A" * len(VARIABLES))


@lru_cache(maxsize=1 << 12)
def shape(text: str) -> str:
    """An invariant of a TPTP clause. It ignores all names, the order of literals and the direction of equations."""
    outlines = []
    places: dict[str, list[str]] = defaultdict(list)
    for literal in _NAME.sub("_", text).split(" | "):
        sign = " != " if " != " in literal else " = "
        sides = {side: _VARIABLE.sub("?", side) for side in literal.split(sign)}
        outlines.append(sign.join(sorted(sides.values())))
        for side, outline in sides.items():
            for position, variable in enumerate(_VARIABLE.findall(side)):
                places[variable].append(f"{outline}{position}")
    return f"{sorted(outlines)} {sorted(map(sorted, places.values()))}"


@lru_cache(maxsize=1 << 12)
def loose_shape(text: str) -> str:
    """Like `shape`, but it also ignores the order of each symbol's arguments, and the signs of predicates."""
    outlines = []
    places: dict[str, list[str]] = defaultdict(list)
    for literal in text.split(" | "):
        sign = " != " if " != " in literal else " = "
        sides = []
        for side in literal.split(sign):
            depth, leveled = 0, []
            for token in _NAME_OR_BRACKET.findall(side):
                depth += (token == "(") - (token == ")")
                if token not in "()":
                    leveled.append((token, f"{depth}{'?' if token[0].isupper() else '_'}"))
            sides.append(outline := "".join(sorted([mark for _, mark in leveled])))
            for token, mark in leveled:
                if token[0].isupper():
                    places[token].append(f"{outline}:{mark}")
        outlines.append(sign.join(sorted(sides)))
    return f"{sorted(outlines)} {sorted(map(sorted, places.values()))}"


def shapes_key(shapes: Iterable[str]) -> str:
    """The split key of a set of axioms, which neither their order nor a renaming changes."""
    return "\n".join(sorted(shapes))


def skeleton(clause: str) -> str:
    """A short clause with all its variables alike."""
    return clause.translate(_ONE_VARIABLE)


@lru_cache(maxsize=1 << 14)
def wiring(clause: str) -> frozenset[frozenset[str]]:
    """The pairs of places that hold the same variable.

    A place is a symbol with the number of its argument. It is also told with its sign, and with the place above it.
    """
    paths: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    path = ["", "="]
    for at, character in enumerate(clause):
        if character == "(":
            path.append(NOT * (clause[at - 2] == NOT) + clause[at - 1])
        elif character == ")":
            path.pop()
        elif character == ",":
            path[-1] += ","
        elif character in VARIABLES:
            paths[character].append((path[-1].removeprefix(NOT), path[-1], path[-2] + path[-1]))
    wires = [zip(one, other, strict=True) for found in paths.values() for one, other in combinations(found, 2)]
    return frozenset([frozenset(ends) for wire in wires for ends in wire])
