"""Axiom sets, each with small structures that satisfy most of it. A set of axioms is a bit mask."""

from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from reasoning_core.tasks.theorems.clause_text import Signature
from reasoning_core.tasks.theorems.clauses import apart, plugs, sockets
from reasoning_core.tasks.theorems.finite_algebra import Structure

_DIGITS = bytes.maketrans(b"0123456789", bytes(range(10)))


def symbols_of(clause: str) -> frozenset[str]:
    return frozenset(filter(str.islower, clause))


class Parent:
    """A clause, indexed for use as the second parent of an inference."""

    def __init__(self, clause: str) -> None:
        self.clause = clause
        self.plugs = [plug for plug in plugs(apart(clause)) if not plug.key.isupper()]
        self.sockets = sockets(apart(clause))
        self._offers = {plug.key for plug in self.plugs}
        self._needs = {socket.key for socket in self.sockets}

    def meets(self, other: "Parent") -> bool:
        return bool(self._offers & other._needs or self._needs & other._offers)


class Model:
    """A line of `models.txt`: the mask of what holds, in hexadecimal, the size, and each symbol's table."""

    def __init__(self, line: str, arities: dict[str, int]) -> None:
        mask, self._rest = line.split(maxsplit=1)
        self.holds = int(mask, 16)
        self._arities = arities

    @cached_property
    def structure(self) -> Structure:
        size, *tables = self._rest.split()
        values = [table.encode().translate(_DIGITS) for table in tables]
        return Structure(int(size), self._arities, dict(zip(self._arities, values, strict=True)))


class Twins(NamedTuple):
    """Two clauses that differ only in where their variables stand, by their numbers."""

    needed: int
    rival: int
    guards: tuple[int, ...]
    """Axioms beside which no structure of two elements satisfies just one of the two."""

    def mirrored(self) -> "Twins":
        return Twins(self.rival, self.needed, self.guards)


class Theory:
    """The axioms come first, and then their twins.

    A line of `twins.txt` has the number of an axiom, the mask of the guards in hexadecimal, and the twin.
    """

    def __init__(self, axioms: list[str], twins: list[str], models: list[str]) -> None:
        origins = [line.split(maxsplit=2) for line in twins]
        self.signature = Signature(axioms + [text for *_, text in origins])
        clauses = self.signature.clauses
        self.genuine = (1 << len(axioms)) - 1
        self.axioms = [Parent(clause) for clause in clauses]
        self.originals = clauses[: len(axioms)]
        self.models = [Model(line, self.signature.arities) for line in models]
        self.neighbours = list(map(self.neighbours_of, self.axioms))
        self.separating = cache(self._separating)
        self.twins = [
            Twins(int(origin), twin, tuple([n for n in range(len(axioms)) if int(guards, 16) >> n & 1]))
            for twin, (origin, guards, _) in enumerate(origins, len(axioms))
        ]

    def neighbours_of(self, parent: Parent) -> int:
        return sum(1 << n for n, axiom in enumerate(self.axioms[: len(self.originals)]) if parent.meets(axiom))

    def _separating(self, broken: int, kept: int) -> list[Model]:
        """The models that break one axiom and satisfy all in the mask `kept`."""
        return [model for model in self.models if model.holds & (1 << broken | kept) == kept]


@cache
def sections(name: str) -> dict[str, list[str]]:
    """The lines under each `[title]` of a data file."""
    blocks = Path(__file__).with_name(name).read_text(encoding="utf-8").split("\n\n")
    return {title.strip("[]"): lines for title, *lines in map(str.splitlines, blocks)}


@cache
def titles() -> list[str]:
    return list(sections("axioms.txt"))


@cache
def theory(title: str) -> Theory:
    return Theory(*[sections(name)[title] for name in ("axioms.txt", "twins.txt", "models.txt")])
