"""The lines that programs are made of. Each is Python, and is compiled once into a printer and a function.

Capitals are blanks. X is the variable that a line changes, Y is the one that changed last, and Z is an integer
variable. K is a digit from 3 up, M is a prime and C is a letter. V is a number that is read from Y.

No line can fail, because:
- A variable keeps its type. Strings and lists have three items or more, and a dictionary is never empty.
- An index is one that such a list must have, or is taken modulo the length. Divisors are constants or lengths.
- No two variables share a list or dictionary, and a `for` loop runs over a copy.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache
from itertools import product
from typing import Any, Literal

from msgspec import Struct

Type = Literal["int", "list", "text", "dict", "letter"]
Lines = tuple[str, ...]
Rounds = Literal["few", "some", "many"]
"""How often a loop goes round: about two to four times, three to five, or five to seven."""

LETTERS = "aenors"
CONSTANTS = tuple(product(range(3, 10), (19, 23, 29, 31, 37, 41, 43, 47), LETTERS))
"""The values of K, M and C."""

# Each is a name, a call or an index, and so needs no brackets in the place of V.
_READINGS: dict[Type, Lines] = {
    "int": ("Y",),
    "list": (*["sum(Y)"] * 6, "sum(Y[-2:])", "Y[-1]", *["sum([u % K for u in Y])"] * 2),
    "text": (
        *["abs(ord(Y[-1]) - 96)"] * 4,
        "Y.find(Y[-1])",
        *["sum([ord(u) % K for u in Y[-3:]])"] * 2,
        "len([u for u in Y if u < Y[-1]])",
    ),
    "dict": (*["sum(Y.values())"] * 4, "max(Y.values())", "sum([u % K for u in Y.values()])"),
}
# These lose little or nothing of X or of V, so a mistake in either carries on.
FOLDS = ("X += V", "X -= V", "X = V - X", "X = X * 2 - V", "X += V * 2", "X = (X + V) % M", "X = (X * 3 + V) % M")
REDUCTIONS = ("X = (X + V) % M", "X = (X - V) % M")
_ARITHMETIC = (
    *FOLDS,
    "X += V % K",
    "X += V // 2 + K",
    "X -= V * 3 % M",
    "X = X // 2 + V",
    "X = abs(X - V) + K",
    "X = (X * 2 - V) % M",
    "X = X % K + V",
    "X += V if V % 2 == 0 else K",
    "X += min(V, M) - K",
)
_WITH_THIRD = ("X += V - Z", "X = (X + V * 2 + Z) % M", "X += V + Z % K", "X = Z - X + V", "X += (V + Z) % K")
_FROM_NUMBER: dict[Type, Lines] = {
    "list": (
        "X.append(Y % M)",
        "X.append((X[0] + Y) % M)",
        "X.insert(1, Y % M + 1)",
        "X[Y % len(X)] += Y % K + 1",
        "X[-1] = (X[-1] + Y) % M",
        "X = X[1:] + [Y % M]",
        "X = X[::-1] + [Y % M]",
        "X = [(u + Y) % 10 for u in X]",
    ),
    "text": (
        "X += X[Y % len(X)]",
        "X += str(Y % 10)",
        "X = X[1:] + X[Y % len(X)]",
        "X = X[::-1] + str(Y % 10)",
        "X = X[1:] + X[Y % len(X)].upper()",
        "X = X.replace(X[Y % len(X)], C) + str(Y % 10)",
    ),
    "dict": ("X[C] = X.get(C, 0) + Y % 11", "X[C] = (X.get(C, K) + Y) % M", "X[max(X)] += Y % 13", "X[min(X)] = Y % M"),
}
_FROM_LETTER: dict[Type, Lines] = {
    "int": (
        "X += 'etaoinsrl'.find(Y) + Z",
        "X = X * 2 - 'aeiou'.find(Y)",
        "X += ord(Y) % M",
        "X = (X * 2 + ord(Y)) % M",
        "X += K if Y < 'm' else ord(Y) % 10",
    ),
    "text": ("X = X[1:] + Y", "X = Y + X[:-1]", "X += Y.upper()"),
    "dict": ("X[Y] = X.get(Y, 0) + Z % K", "X[Y] = (X.get(Y, K) + Z) % M", "X[max(X)] += ord(Y) % 13"),
    "list": ("X.append('etaoinsrl'.find(Y) + K)", "X[ord(Y) % len(X)] += K", "X = X[1:] + [ord(Y) % M]"),
}
_DEFINITIONS: dict[Type, Lines] = {
    "int": ("X = V + K", "X = M - V", "X = V * 2 % M"),
    "list": ("X = [V % M, K, Z % 10]", "X = [(V + u * K) % M for u in range(3)]"),
    "text": ("X = C + str(V % M) + 't'", "X = str(V % M) + C + 'd'"),
}
_RESIDUES = ("Y % 2 == 0", "Y % 2 == 1", "Y % 3 == 0", "Y % 3 != 1", "Y % 4 < 2", "(Y + Z) % 2 == 0")
# No counter steps by five, so these seldom go the same way in every round.
_COUNTER_TESTS = ("Y % 5 < 2", "Y % 5 > 2", "(Y + Z) % 5 < 3", "(Y + Z) % 2 == 0", "Y % 3 == 0", "Y % 2 == 1")
_TESTS: dict[Type, Lines] = {
    "int": (*_RESIDUES, "Y > Z", "Y <= Z + K", "Y > K and Y % 3 != 0", "Y < K or Y % 2 == 0"),
    "list": ("sum(Y) % 2 == 0", "Y[0] < Y[-1]", "Y[-1] % 2 == 1", "Z % 10 not in Y"),
    "text": ("Y[-1] in 'aeiou'", "Y[0] < Y[-1]", "C in Y", "Y[Z % len(Y)] > 'k'"),
    "dict": ("sum(Y.values()) % 2 == 0", "Y.get(C, 0) < K", "max(Y.values()) % 2 == 1"),
    "letter": ("Y in 'aeiou'", "ord(Y) % 2 == 0", "ord(Y) % 3 != 0", "Y < 'm'", "Y > 'k'"),
}
_SLICES: dict[Rounds, Lines] = {
    "few": ("Y[:3]", "Y[-3:]", "Y[-3:]", "Y[-2:]", "sorted(Y[-3:])"),
    "some": ("Y[:4]", "Y[-4:]", "Y[-5:]", "sorted(Y[-4:])", "Y[:5]"),
    "many": ("Y[:3] + Y[-3:]", "Y[-4:] + Y[:2]", "Y[:2] + Y[-4:]", "sorted(Y[-3:] + Y[:2])", "Y[-3:] + Y[:3]"),
}
# By the types of Y and of the items.
_LOOP_SOURCES: dict[tuple[Type, Type], dict[Rounds, Lines]] = {
    ("int", "int"): {
        "few": ("range(Y % 2 + 2)", "range(Y % 3, 4)", "range(1, Y % 2 + 3)", "range(Y % 4, 7, 2)"),
        "some": ("range(Y % 2 + 4)", "range(Y % 2, 5)", "range(1, Y % 2 + 5)", "range(Y % 4, 10, 2)"),
        "many": ("range(Y % 3 + 5)", "range(Y % 2, 6)", "range(1, Y % 2 + 6)", "range(Y % 4, 12, 2)"),
    },
    ("list", "int"): _SLICES,
    ("text", "letter"): _SLICES,
    ("dict", "int"): {
        "few": ("sorted(Y.values())", "list(Y.values())"),
        "some": ("sorted(Y.values()) + [K]", "[K] + list(Y.values())"),
        "many": ("[2, K] + sorted(Y.values()) + [11]", "[K, 1, 10] + list(Y.values())"),
    },
    ("dict", "letter"): {
        "few": ("sorted(Y)", "list(Y)"),
        "some": ("sorted(Y) + [C]", "[C] + list(Y)"),
        "many": ("['t', C] + sorted(Y) + ['i']", "[C, 'l', 'i'] + list(Y)"),
    },
}


class Counter(Struct, frozen=True):
    """The lines that make a `while` loop go round a few times."""

    starts: dict[Rounds, str]
    test: Lines
    step: Lines


COUNTERS = (
    Counter({"few": "X = Y % K + 4", "some": "X = Y % M + 10", "many": "X = Y % M + 40"}, ("Y > 1",), ("X //= 2",)),
    Counter(
        {"few": "X = Y % 9 + 8", "some": "X = Y % 5 + 3", "many": "X = Y % 2 + 1"}, ("Y < 40", "Y <= 45"), ("X *= 2",)
    ),
    Counter(
        {"few": "X = Y % 3 + 4", "some": "X = Y % 4 + 7", "many": "X = Y % 2 + 13"}, ("Y > 0",), ("X -= 2", "X -= 3")
    ),
    Counter(
        {"few": "X = Y % 4 + 11", "some": "X = Y % 5 + 6", "many": "X = Y % 3"},
        ("Y <= 18", "Y < 19"),
        ("X += 3", "X += 4"),
    ),
)

_BLANK = re.compile(r"\b[XYZKMC]\b")


class Template(Struct, frozen=True):
    text: Callable[[str, str, str, int, int, str], str]
    """From the names X, Y and Z, and the constants, to the source."""
    compute: Callable[[Any, Any, Any, int, int, str], Any]
    """From the values of the same to the new value of X, or to the value of an expression."""
    reads_target: bool
    reads_third: bool
    has_constants: bool


Templates = tuple[Template, ...]


@cache
def _template(line: str) -> Template:
    """Only this module's and the sampler's own literals are compiled, never the text of a row or a reply."""
    shown = _BLANK.sub(lambda blank: "'{C}'" if blank[0] == "C" else f"{{{blank[0]}}}", line)
    body = f"{line}; return X" if line.startswith("X") else f"return {line}"
    made: dict[str, Any] = {}
    exec(f'def text(X, Y, Z, K, M, C): return f"{shown}"\ndef compute(X, Y, Z, K, M, C): {body}', made)
    blanks = set(_BLANK.findall(line.removeprefix("X = ")))
    return Template(made["text"], made["compute"], "X" in blanks, "Z" in blanks, not blanks.isdisjoint("KMC"))


@cache
def compiled(lines: Lines, source: Type = "int") -> Templates:
    """Each line with each way to read a number from a variable of the type `source`."""
    return tuple(_template(line) for line in _with_readings(lines, source))


def _with_readings(lines: Lines, source: Type) -> Iterable[str]:
    for line in lines:
        yield from (line.replace("V", reading) for reading in _READINGS[source]) if "V" in line else [line]


@cache
def updates(target: Type, source: Type, third: bool) -> Templates:
    """The changes to X that read both X and Y. `third` tells whether there is an integer besides those two."""
    if source == "letter":
        return compiled(_FROM_LETTER[target])
    if target != "int":
        return compiled(_FROM_NUMBER[target])
    return compiled(FOLDS, source) if source != "int" else compiled(_ARITHMETIC + _WITH_THIRD * third)


@cache
def definitions(target: Type, source: Type) -> Templates:
    return compiled(_DEFINITIONS[target], source)


@cache
def loop_sources(source: Type, item: Type, rounds: Rounds) -> Templates:
    return compiled(_LOOP_SOURCES[source, item][rounds])


@cache
def tests(source: Type, is_counter: bool) -> Templates:
    """A loop's counter is so small that a test of its size would always go one way."""
    return compiled(_COUNTER_TESTS if is_counter else _TESTS[source])
