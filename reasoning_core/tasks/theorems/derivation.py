"""Derive a theorem by a random, depth-first walk through inferences.

The main line of the proof starts at the needed axiom. Each clause on the line must stay false in a structure that
satisfies the other axioms and the rival, which then shows that they do not entail the theorem. The proof must also use
up the variables in which the two twins differ, so that the theorem looks no more like one than like the other.
"""

from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.theorems.clauses import (
    UNEQUAL,
    VARIABLES,
    Plug,
    Socket,
    complement,
    joined,
    normal,
    plugs,
    readings,
    sockets,
    subsumes,
)
from reasoning_core.tasks.theorems.disguises import mirror_symbols
from reasoning_core.tasks.theorems.premises import Premises
from reasoning_core.tasks.theorems.shapes import wiring
from reasoning_core.tasks.theorems.theories import Parent

MAX_LITERALS = 4
# A clause may grow a little with each step, so that a proof seldom runs into the limit and stalls.
FIRST_LENGTH = 44
LENGTH_PER_STEP = 3
MAX_VARIABLES = 4
LEMMA_CHANCE = 0.2
REUSE_CHANCE = 0.3
TRIES_PER_STEP = 6
SPARE_TRIES = 14
OPENING = 2
"""The inferences within which the difference between the twins must be used up."""

_ONE_VARIABLE = bytes.maketrans(VARIABLES.encode(), b"A" * len(VARIABLES))

Inventory = list[int]
"""What a clause keeps when its arguments, sides or literals are only moved about: its symbols and signs, sorted."""


class Line(Struct, frozen=True, gc=False):
    """A derived clause. Parents are known by their clauses, which are all different."""

    clause: str
    main_parent: str
    side_parent: str
    plug: Plug
    socket: Socket


class Fit(Struct, gc=False):
    """A plug and a socket that may unify. One of them belongs to `side_parent`."""

    side_parent: str
    plug: Plug
    socket: Socket


class SideParents:
    """The plugs and sockets of some clauses, by key, each with its clause."""

    def __init__(self, parents: list[Parent]) -> None:
        self.plugs: dict[str, list[tuple[str, Plug]]] = {}
        self.sockets: dict[str, list[tuple[str, Socket]]] = {}
        for parent in parents:
            self.add(parent)

    def add(self, parent: Parent) -> None:
        for plug in parent.plugs:
            self.plugs.setdefault(plug.key, []).append((parent.clause, plug))
        for socket in parent.sockets:
            self.sockets.setdefault(socket.key, []).append((parent.clause, socket))

    def fits(self, clause: str) -> list[Fit]:
        found = [
            Fit(side, plug, socket) for socket in _sockets(clause) for side, plug in self.plugs.get(socket.key, ())
        ]
        return found + [
            Fit(side, plug, socket) for plug in _plugs(clause) for side, socket in self.sockets.get(plug.key, ())
        ]


_plugs = lru_cache(maxsize=1 << 13)(plugs)
_sockets = lru_cache(maxsize=1 << 13)(sockets)
_parent = lru_cache(maxsize=1 << 12)(Parent)


@lru_cache(maxsize=1 << 15)
def child_of(plug: Plug, socket: Socket) -> str | None:
    """The result of an inference, if it has few literals and variables, and no trivial inequality."""
    clause = joined(plug, socket)
    if not clause or clause.count("|") >= MAX_LITERALS:
        return None
    clause = normal(clause)
    has_too_many_variables = VARIABLES[MAX_VARIABLES] in clause
    return None if has_too_many_variables or (UNEQUAL in clause and is_trivial(clause)) else clause


def inventory_of(clause: str) -> Inventory:
    return sorted(clause.encode().translate(_ONE_VARIABLE, b"(),"))


def is_trivial(clause: str) -> bool:
    """Whether a clause has a literal `t=t` or `t#t`, or a literal and its complement."""
    parts = clause.split("|")
    for part in parts:
        forms = readings(part)
        has_equal_sides = len(forms) == 2 and forms[0] == forms[1]
        if has_equal_sides or (len(parts) > 1 and any(complement(form) in parts for form in forms)):
            return True
    return False


def _is_known(clause: str, earlier: list[str]) -> bool:
    """Whether `clause` is a special case of an earlier one that is no longer."""
    characters = set(clause + VARIABLES)
    return any(len(old) <= len(clause) and characters.issuperset(old) and subsumes(old, clause) for old in earlier)


class _Search:
    def __init__(self, premises: Premises, length: int, rng: Rng) -> None:
        self.start = premises.needed.clause
        self.others = [axiom.clause for axiom in premises.shared]
        self.axioms = SideParents(premises.shown(True))
        self.structure = premises.model.structure
        self.difference = wiring(self.start) ^ wiring(premises.rival.clause)
        self.premises = premises
        self.length = length
        self.rng = rng
        self.tries = 0
        self.furthest = 0
        """The most lines that the proof has had. Each earns the search more tries."""
        self.lines: list[Line] = []
        self.main = [self.start]
        """The clauses of the main line, which leaves out the lemmas."""
        self.inventories = [inventory_of(self.start)]

    def extend(self) -> bool:
        """Finish the proof, depth first."""
        is_last = len(self.lines) == self.length
        if (is_last or len(self.main) == OPENING + 1) and self.difference & wiring(self.main[-1]):
            return False
        if len(self.main) == OPENING + 1 and self._shows_mirror_symbol(self.main[-1]):
            return False
        if is_last:
            return not _is_known(self.main[-1], self.main[:-1])
        self.furthest = max(self.furthest, len(self.lines))
        if self.length - len(self.lines) > 1 and self.rng.chance(LEMMA_CHANCE) and (lemma := self._lemma()):
            self.lines.append(lemma)
            if self._advance(SideParents([_parent(lemma.clause)])):
                return True
            self.lines.pop()
        return self._advance(self.axioms)

    def _shows_mirror_symbol(self, clause: str) -> bool:
        """What stands in each argument of such a symbol would show which twin the proof came from."""
        mirrors = mirror_symbols(self.premises.theory.signature, self.start, self.premises.rival.clause)
        return not mirrors.isdisjoint(clause)

    def _advance(self, sides: SideParents) -> bool:
        """Add to the main line with one of these side parents, and finish the proof from there."""
        for line in self._children(self.main[-1], sides):
            inventory = inventory_of(line.clause)
            # One step may rearrange a clause; none may lead back to an earlier one.
            if inventory in self.inventories[:-1] or line.clause == self.main[-1]:
                continue
            if self.structure.satisfies(line.clause):
                continue
            self.lines.append(line)
            self.main.append(line.clause)
            self.inventories.append(inventory)
            if self.extend():
                return True
            for stack in (self.lines, self.main, self.inventories):
                stack.pop()
        return False

    def _lemma(self) -> Line | None:
        """A new clause from two of the other axioms, to be the next side parent."""
        for line in self._children(self.rng.choice(self.others), self.axioms):
            if line.side_parent == self.start or is_trivial(line.clause):
                continue
            known = [self.start, *self.others, *[earlier.clause for earlier in self.lines]]
            return None if _is_known(line.clause, known) else line
        return None

    def _children(self, clause: str, sides: SideParents) -> Iterator[Line]:
        """Children of `clause` in random order, though those from an unused axiom tend to come first."""
        random = self.rng.random
        longest = FIRST_LENGTH + LENGTH_PER_STEP * len(self.lines)
        waiting = sides.fits(clause)
        used = {line.side_parent for line in self.lines}
        # Rewriting with an equation in both directions mostly undoes earlier work.
        undoing = {(line.plug.filler, line.plug.term) for line in self.lines if line.plug.filler}
        put_off: list[Fit] = []
        for fits in (waiting, put_off):
            while fits:
                fit = fits.pop(int(random() * len(fits)))
                if fit.side_parent in used and fits is waiting and random() > REUSE_CHANCE:
                    put_off.append(fit)
                    continue
                plug, socket = fit.plug, fit.socket
                least = len(socket.context) + len(plug.filler) + len(plug.rest)
                if least > longest or (plug.term, plug.filler) in undoing:
                    continue
                self.tries += 1
                if self.tries > SPARE_TRIES + TRIES_PER_STEP * self.furthest:
                    raise Reject("the derivation found no way on")
                if (child := child_of(plug, socket)) and len(child) <= longest:
                    yield Line(child, clause, fit.side_parent, plug, socket)


def derive(premises: Premises, length: int, rng: Rng) -> list[Line]:
    """A proof of `length` inferences, all of which its last clause depends on."""
    search = _Search(premises, length, rng)
    if not search.extend():
        raise Reject("the axioms give no proof of this length")
    return search.lines
