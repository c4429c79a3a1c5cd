"""Proofs for `proof_reconstruction`: a chain of inferences, each with one of several axioms that look alike.

The members of a family are one axiom, with the variables of one literal or one side of an equation permuted. An
inference uses up that very part, so every member fits equally well and leaves the same symbols behind. Only
unification tells which of them gave a clause.
"""

import re
from functools import cache
from itertools import permutations
from typing import NamedTuple

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.theorems.clauses import (
    HOLE,
    NOT,
    apart,
    is_variant,
    joined,
    literals,
    normal,
    readings,
    variables_of,
)
from reasoning_core.tasks.theorems.derivation import Fit, Line, SideParents, child_of, is_trivial
from reasoning_core.tasks.theorems.shapes import shape, shapes_key
from reasoning_core.tasks.theorems.theories import Parent, Theory, theory, titles

FAMILY_SIZE = 5
MAX_LENGTH = 80
TRIES_PER_STEP = 8

_BETWEEN_PARTS = re.compile("([|=#])")
_PERMUTED = "ABC"

Family = list[Parent]


class Axioms(NamedTuple):
    theory: Theory
    start: str
    members: list[Parent]

    @property
    def clauses(self) -> list[str]:
        return [*[member.clause for member in self.members], self.start]


def _says_nothing(clause: str) -> bool:
    """Whether a clause is trivial, or has one literal twice."""
    parts = literals(clause)
    return is_trivial(clause) or len({min(readings(part)) for part in parts}) < len(parts)


def _member(clause: str, place: int) -> Parent:
    """A parent that acts only through the part at `place`. Of two parts, either will do."""
    member = Parent(clause)
    parts = [part.removeprefix(NOT) for part in _BETWEEN_PARTS.split(apart(clause))[::2]]
    active = parts if len(parts) == 2 else [parts[place]]
    member.plugs = [plug for plug in member.plugs if plug.term in active]
    member.sockets = [socket for socket in member.sockets if socket.term in active and HOLE not in socket.context]
    return member


def _family(axiom: str, place: int) -> Family:
    family: Family = []
    for order in permutations(_PERMUTED):
        pieces = _BETWEEN_PARTS.split(axiom)
        pieces[2 * place] = pieces[2 * place].translate(str.maketrans(_PERMUTED, "".join(order)))
        clause = normal("".join(pieces))
        keeps_variables = len(variables_of(clause)) == len(variables_of(axiom))
        if keeps_variables and not _says_nothing(clause) and not any(is_variant(clause, m.clause) for m in family):
            family.append(_member(clause, place))
    return [member for member in family if member.plugs or member.sockets]


@cache
def _families(source: Theory) -> dict[str, list[Family]]:
    """The families of each axiom that has any."""
    found: dict[str, list[Family]] = {}
    for axiom in source.originals:
        for place in range(len(_BETWEEN_PARTS.split(axiom)[::2])):
            if len(family := _family(axiom, place)) >= FAMILY_SIZE:
                found.setdefault(axiom, []).append(family)
    return found


def _axioms(family_count: int, rng: Rng) -> Axioms:
    source = theory(rng.choice(titles()))
    families = _families(source)
    if len(families) < 2:
        raise Reject("the theory has too few families")
    chosen = rng.sample(list(families), min(family_count, len(families)))
    members = [member for axiom in chosen for member in rng.sample(rng.choice(families[axiom]), FAMILY_SIZE)]
    return Axioms(source, rng.choice([axiom for axiom in source.originals if axiom not in chosen]), members)


def draw_axioms(draw: Draw, family_count: int) -> Axioms:
    """Axioms that fall in the row's split."""

    def key(axioms: Axioms) -> str:
        return shapes_key([shape(clause.translate(axioms.theory.signature.table)) for clause in axioms.clauses])

    return draw.in_split(lambda: draw.retry(lambda: _axioms(family_count, draw)), key)


_whole_parent = cache(Parent)


def _gives(fit: Fit, clause: str) -> bool:
    result = joined(fit.plug, fit.socket)
    # A longer result is the same clause only if it repeats a literal.
    if not result or (len(result) != len(clause) and result.count("|") <= clause.count("|")):
        return False
    return is_variant(normal(result), clause)


def derive_chain(axioms: Axioms, length: int, rng: Rng, only_way: bool) -> list[Line]:
    """`length` inferences, each from the clause before it and a member that no other could stand in for.

    With `only_way`, no other axiom gives the clause through any of its parts, unless it unifies a bare variable.
    """
    known = axioms.clauses
    if len(set(known)) < len(known):
        raise Reject("two families share a member")
    members = SideParents(axioms.members)
    rivals = SideParents([_whole_parent(member.clause) for member in axioms.members]) if only_way else None
    lines: list[Line] = []
    tries = 0

    def extend(main: str) -> bool:
        nonlocal tries
        if len(lines) == length:
            return True
        fits = members.fits(main)
        waiting = fits.copy()
        while waiting and tries < TRIES_PER_STEP * (len(lines) + 2):
            tries += 1
            fit = waiting.pop(rng.below(len(waiting)))
            child = child_of(fit.plug, fit.socket)
            if not child or len(child) > MAX_LENGTH or _says_nothing(child):
                continue
            if any(len(old) == len(child) and is_variant(old, child) for old in known):
                continue
            others = rivals.fits(main) if rivals else [one for one in fits if one.plug.key == fit.plug.key]
            if any(other.side_parent != fit.side_parent and _gives(other, child) for other in others):
                continue
            lines.append(Line(child, main, fit.side_parent, fit.plug, fit.socket))
            known.append(child)
            if extend(child):
                return True
            del lines[-1], known[-1]
        return False

    if not extend(axioms.start):
        raise Reject("the axioms give no chain of this length")
    return lines
