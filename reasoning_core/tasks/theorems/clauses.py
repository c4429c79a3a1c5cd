"""Resolution and paramodulation on clauses held as short strings, so that substitution is `str.replace`.

A symbol is one lower-case letter, and a variable is one of A to M. Literals read `p(A,c)`, `~p(A,c)`, `f(A)=c` and
`f(A)#c` (unequal), and `|` joins them. The empty clause is the empty string. N to Z are kept for the second parent of
an inference, so that parents share no variable.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.terms.first_order import matched, unified

VARIABLES = "ABCDEFGHIJKLM"
NOT = "~"
EQUAL = "="
UNEQUAL = "#"
HOLE = "_"
"""Where a subterm was taken out of a clause."""
RESOLUTION = "resolution"
PARAMODULATION = "paramodulation"

# Matching clauses is NP-complete.
_MAX_MATCHES = 5_000
_ALL_VARIABLES = VARIABLES + "NOPQRSTUVWXYZ"
_APART = str.maketrans(VARIABLES, _ALL_VARIABLES[len(VARIABLES) :])
_NOT_VARIABLES = bytes(code for code in range(128) if chr(code) not in _ALL_VARIABLES)
_OPPOSITE = str.maketrans({EQUAL: UNEQUAL, UNEQUAL: EQUAL})
_SYMBOL = re.compile("[a-z]")


class Plug(Struct, frozen=True, gc=False, cache_hash=True):
    """A positive literal, or a side of an equation, that can act on a socket whose term unifies with `term`."""

    key: str
    """The outermost symbol of `term`."""
    term: str
    filler: str
    """The other side of the equation, which takes the socket's place. A literal has none."""
    rest: str
    """The clause's other literals."""

    @property
    def rule(self) -> str:
        return PARAMODULATION if self.filler else RESOLUTION


class Socket(Struct, frozen=True, gc=False, cache_hash=True):
    """A negative literal or a subterm. `context` is its clause without that literal, or with a `HOLE` in it."""

    key: str
    term: str
    context: str


class Inference(Struct, frozen=True, gc=False):
    plug: Plug
    socket: Socket
    clause: str


def variables_of(text: str) -> bytes:
    """The variables, in order of first occurrence."""
    return _distinct(text.encode().translate(None, _NOT_VARIABLES))


@lru_cache(maxsize=1 << 14)
def _distinct(letters: bytes) -> bytes:
    return bytes(dict.fromkeys(letters))


@lru_cache(maxsize=1 << 12)
def _renaming(variables: bytes) -> bytes:
    return bytes.maketrans(variables, _ALL_VARIABLES[: len(variables)].encode())


def normal(text: str) -> str:
    """`text` with its variables named A, B, C... in order of first occurrence."""
    return text.encode().translate(_renaming(variables_of(text))).decode()


def apart(clause: str) -> str:
    return clause.translate(_APART)


def literals(clause: str) -> list[str]:
    return clause.split("|") if clause else []


def merged(clause: str) -> str:
    """`clause` without repeated literals and stray bars."""
    return "|".join(filter(None, dict.fromkeys(clause.split("|")))) if "|" in clause else clause


def readings(literal: str) -> tuple[str, ...]:
    """A literal, and for an equation or its denial also its mirror image."""
    left, sign, right = literal.partition(UNEQUAL if UNEQUAL in literal else EQUAL)
    return (literal, right + sign + left) if sign else (literal,)


def is_equation(literal: str) -> bool:
    """Whether a literal is an equation or its denial."""
    return EQUAL in literal or UNEQUAL in literal


def is_negative(literal: str) -> bool:
    return literal[0] == NOT or UNEQUAL in literal


def complement(literal: str) -> str:
    if is_equation(literal):
        return literal.translate(_OPPOSITE)
    return literal[1:] if literal[0] == NOT else NOT + literal


def _with_rest(clause: str) -> list[tuple[str, str]]:
    if "|" not in clause:
        return [(clause, "")] if clause else []
    parts = clause.split("|")
    return [(part, "|".join(parts[:at] + parts[at + 1 :])) for at, part in enumerate(parts)]


def plugs(clause: str) -> list[Plug]:
    """A plug fits only sockets of its key, unless that is a variable, which fits any subterm."""
    found = []
    for literal, rest in _with_rest(clause):
        if EQUAL in literal:
            left, right = literal.split(EQUAL)
            found += [Plug(left[0], left, right, rest), Plug(right[0], right, left, rest)]
            found += [Plug(EQUAL, literal, "", rest), Plug(EQUAL, f"{right}={left}", "", rest)]
        elif not is_negative(literal):
            found.append(Plug(literal[0], literal, "", rest))
    return found


def sockets(clause: str) -> list[Socket]:
    """The negative literals, and the subterms other than variables."""
    found = []
    for literal, rest in _with_rest(clause):
        if literal[0] == NOT:
            found.append(Socket(literal[1], literal[1:], rest))
        elif UNEQUAL in literal:
            found.append(Socket(EQUAL, literal.replace(UNEQUAL, EQUAL), rest))
    opened: list[int] = []
    for at, character in enumerate(clause):
        if character == "(":
            opened.append(at - 1)
        elif character == ")":
            start = opened.pop()
            before, after = clause[:start], clause[at + 1 :]
            # An outermost application is an atom, unless it is a side of an equation.
            if opened or after[:1] in (EQUAL, UNEQUAL) or before[-1:] in (EQUAL, UNEQUAL):
                found.append(Socket(clause[start], clause[start : at + 1], f"{before}{HOLE}{after}"))
        elif "a" <= character <= "z" and clause[at + 1 : at + 2] != "(":
            found.append(Socket(character, character, f"{clause[:at]}{HOLE}{clause[at + 1 :]}"))
    return found


def _variable_sockets(clause: str) -> list[Socket]:
    return [
        Socket(name, name, clause[:at] + HOLE + clause[at + 1 :]) for at, name in enumerate(clause) if name.isupper()
    ]


def _filled(plug: Plug, socket: Socket) -> str:
    filled = socket.context.replace(HOLE, plug.filler)
    return f"{filled}|{plug.rest}" if filled and plug.rest else filled or plug.rest


def joined(plug: Plug, socket: Socket) -> str | None:
    """The clause that a plug and a socket from clauses with no common variable give, before it is made `normal`."""
    clause = unified(plug.term, socket.term, _filled(plug, socket))
    return clause and merged(clause)


def pivot(plug: Plug, socket: Socket) -> str:
    """The atom resolved on, or the equation rewritten with, once unified, in the variables of the `normal` result."""
    used = f"{plug.term}={plug.filler}" if plug.filler else plug.term
    both = unified(plug.term, socket.term, f"{_filled(plug, socket)};{used}")
    return normal(both or "").partition(";")[2]


def _may_fit(plug: Plug, socket: Socket) -> bool:
    if plug.filler and HOLE in socket.context:
        return plug.key == socket.key or plug.key.isupper() or socket.key.isupper()
    return plug.key == socket.key


def inferences(first: str, second: str) -> Iterator[Inference]:
    """All that one binary resolution, or one paramodulation at one position, gives from two clauses."""
    for source, target in ((first, apart(second)), (apart(second), first)):
        places = sockets(target) + _variable_sockets(target)
        for plug in plugs(source):
            for socket in places:
                if _may_fit(plug, socket) and (clause := joined(plug, socket)) is not None:
                    yield Inference(plug, socket, clause)


def equality_resolvents(clause: str) -> Iterator[str]:
    """The results of unifying the sides of a literal `s#t`, and dropping it."""
    for literal, rest in _with_rest(clause):
        left, _, right = literal.partition(UNEQUAL)
        if right and (result := unified(left, right, rest)) is not None:
            yield merged(result)


def _kind(literal: str) -> str:
    return EQUAL if EQUAL in literal else UNEQUAL if UNEQUAL in literal else literal.partition("(")[0]


@lru_cache(maxsize=64)
def _targets(clause: str) -> dict[str, list[tuple[str, str]]]:
    """By kind, each reading of each literal, with one that stands for them all."""
    targets: dict[str, list[tuple[str, str]]] = {}
    for literal in literals(clause):
        forms = readings(literal)
        targets.setdefault(_kind(literal), []).extend([(form, min(forms)) for form in dict.fromkeys(forms)])
    return targets


def _embeddings(general: str, specific: str) -> Iterator[tuple[dict[str, str], frozenset[str]]]:
    """Each substitution that turns all literals of `general` into literals of `specific`, and the literals reached."""
    targets = _targets(specific)
    patterns = sorted(literals(general), key=len, reverse=True)
    options = [targets.get(_kind(pattern), []) for pattern in patterns]
    stack: list[tuple[int, dict[str, str], frozenset[str]]] = [(0, {}, frozenset())] if all(options) else []
    tried = 0
    while stack:
        done, bindings, reached = stack.pop()
        if done == len(patterns):
            yield bindings, reached
            continue
        tried += len(options[done])
        if tried > _MAX_MATCHES:
            raise Unreadable("the clause has too many literals that are alike")
        for form, literal in options[done]:
            if (extended := matched(patterns[done], form, bindings)) is not None:
                stack.append((done + 1, extended, reached | {literal}))


def subsumes(general: str, specific: str) -> bool:
    """Whether an instance of `general` is part of `specific`. Equations may face either way."""
    if "|" not in general and general:
        return any(matched(general, form, {}) is not None for form, _ in _targets(specific).get(_kind(general), ()))
    return next(_embeddings(general, specific), None) is not None


def is_variant(first: str, second: str) -> bool:
    """Whether two clauses differ only in variables' names, order and repeats of literals, and equations' direction."""
    if set(_SYMBOL.findall(first)) != set(_SYMBOL.findall(second)):
        return False
    wanted = {min(readings(literal)) for literal in literals(second)}
    return any(
        reached == wanted and len({term for term in bindings.values() if term in _ALL_VARIABLES}) == len(bindings)
        for bindings, reached in _embeddings(first, second)
    )
