"""What is left of a clause when its names, or the way that its variables are wired, are ignored."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations

from reasoning_core.tasks.theorems.clauses import VARIABLES

_NAME = re.compile(r"[a-z]\w*")
_VARIABLE = re.compile(r"[A-Z]\w*")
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


def shapes_key(shapes: Iterable[str]) -> str:
    """The split key of a set of axioms, which neither their order nor a renaming changes."""
    return "\n".join(sorted(shapes))


def skeleton(clause: str) -> str:
    """A short clause with all its variables alike."""
    return clause.translate(_ONE_VARIABLE)


@lru_cache(maxsize=1 << 14)
def wiring(clause: str) -> frozenset[tuple[str, str]]:
    """The pairs of places that hold the same variable. A place is a symbol and the number of its argument."""
    places: dict[str, list[str]] = defaultdict(list)
    symbols, arguments = ["="], [0]
    for at, character in enumerate(clause):
        if character == "(":
            symbols.append(clause[at - 1])
            arguments.append(0)
        elif character == ")":
            del symbols[-1], arguments[-1]
        elif character == ",":
            arguments[-1] += 1
        elif character in VARIABLES:
            places[character].append(f"{symbols[-1]}{arguments[-1]}")
    return frozenset([two for found in places.values() for two in combinations(sorted(found), 2)])
