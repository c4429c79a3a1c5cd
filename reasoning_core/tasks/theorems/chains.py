"""Proofs for `proof_reconstruction`: a chain of inferences, each with one of several axioms that look alike.

A family grows from a law with two parts: an equation, or a clause of two literals. Its members are that law with the
three variables of one part permuted. An inference uses up a whole part, so every member fits equally well and leaves
the same symbols behind. The chain starts from a fact about constants, as variables would carry a member's wiring into
the derived clause. So only working out the substitution tells which member gave a clause.
"""

from functools import cache
from itertools import permutations
from typing import NamedTuple

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.theorems.clauses import (
    EQUAL,
    HOLE,
    UNEQUAL,
    complement,
    is_variant,
    joined,
    normal,
    variables_of,
)
from reasoning_core.tasks.theorems.derivation import Fit, Line, SideParents, child_of, is_trivial
from reasoning_core.tasks.theorems.shapes import BETWEEN_PARTS, shape, shapes_key, skeleton
from reasoning_core.tasks.theorems.theories import Parent, Theory, theory, titles

FAMILY_SIZE = 5
MAX_LAW_LENGTH = 32
MAX_GROWTH = 20

_PERMUTED = "ABC"
_CONSTANTS = "nopqrstuvwxyz"
"""Letters that no theory uses."""

Family = list[Parent]


class Axioms(NamedTuple):
    theory: Theory
    start: str
    members: list[Parent]

    @property
    def clauses(self) -> list[str]:
        return [*[member.clause for member in self.members], self.start]


def _member(clause: str) -> Parent:
    """A parent that is not rewritten itself, as that would use up no whole part."""
    member = Parent(clause)
    member.sockets = [socket for socket in member.sockets if HOLE not in socket.context]
    return member


def _family(law: str) -> Family:
    first, sign, second = BETWEEN_PARTS.split(law)
    family: Family = []
    for order in permutations(_PERMUTED):
        clause = normal(first + sign + second.translate(str.maketrans(_PERMUTED, "".join(order))))
        if not is_trivial(clause) and not any(is_variant(clause, member.clause) for member in family):
            family.append(_member(clause))
    return family


def _is_law(clause: str) -> bool:
    """Whether a clause is short and has two parts, each of which holds all its three variables."""
    parts = BETWEEN_PARTS.split(clause)[::2]
    is_short = len(clause) <= MAX_LAW_LENGTH and len(variables_of(clause)) == len(_PERMUTED)
    is_balanced = len(parts) == 2 and all(len(variables_of(part)) == len(_PERMUTED) for part in parts)
    return is_short and is_balanced and UNEQUAL not in clause


@cache
def _families(source: Theory) -> list[Family]:
    """From the laws among the axioms and among the results of one inference between them."""
    sides = SideParents(source.axioms[: len(source.originals)])
    lemmas = [child_of(fit.plug, fit.socket) for axiom in source.originals for fit in sides.fits(axiom)]
    laws = {
        frozenset(BETWEEN_PARTS.split(skeleton(clause))): clause
        for clause in [*lemmas, *source.originals]
        if clause and _is_law(clause)
    }
    return [family for family in map(_family, laws.values()) if len(family) >= FAMILY_SIZE]


def _start(laws: list[str], rng: Rng) -> str:
    """A fact that nests an instance of one part of each equation, inside a literal that resolves, if there is one."""
    constants = iter(_CONSTANTS)
    parts = [rng.choice(law.split(EQUAL)) for law in laws if EQUAL in law]
    if literals := [literal for law in laws if EQUAL not in law for literal in law.split("|")]:
        parts.append(complement(rng.choice(literals)))
    fact = next(constants)
    for part in parts:
        arguments = rng.shuffled([fact, next(constants), next(constants)])
        fact = part.translate(dict(zip(_PERMUTED.encode(), arguments, strict=True)))
    if len(fact) > MAX_LAW_LENGTH * len(laws):
        raise Reject("the first clause is too long")
    return fact if literals else fact + EQUAL + next(constants)


def _axioms(family_count: int, rng: Rng) -> Axioms:
    source = theory(rng.choice(titles()))
    if len(families := _families(source)) < family_count:
        raise Reject("the theory has too few families")
    chosen = rng.sample(families, family_count)
    members = [member for family in chosen for member in rng.sample(family, FAMILY_SIZE)]
    return Axioms(source, _start([family[0].clause for family in chosen], rng), members)


def draw_axioms(draw: Draw, family_count: int) -> Axioms:
    """Axioms that fall in the row's split."""

    def key(axioms: Axioms) -> str:
        return shapes_key([shape(clause.translate(axioms.theory.signature.table)) for clause in axioms.clauses])

    return draw.in_split(lambda: draw.retry(lambda: _axioms(family_count, draw)), key)


def _gives(fit: Fit, clause: str) -> bool:
    """Whether an inference gives a clause that has one literal and no variables."""
    before, hole, after = fit.socket.context.partition(HOLE)
    if hole and not (clause.startswith(before) and clause.endswith(after)):
        return False
    return joined(fit.plug, fit.socket) == clause


def _next_line(chain: list[str], members: SideParents, rng: Rng) -> Line:
    fits, longest = members.fits(chain[-1]), len(chain[0]) + MAX_GROWTH
    waiting = fits.copy()
    while waiting:
        fit = waiting.pop(rng.below(len(waiting)))
        child = joined(fit.plug, fit.socket)
        if not child or len(child) > longest or child in chain:
            continue
        if not any(other.side_parent != fit.side_parent and _gives(other, child) for other in fits):
            return Line(child, chain[-1], fit.side_parent, fit.plug, fit.socket)
    raise Reject("the axioms give no chain of this length")


def derive_chain(axioms: Axioms, length: int, rng: Rng) -> list[Line]:
    """`length` inferences, each from the clause before it and a member that no other could stand in for."""
    members, chain, lines = SideParents(axioms.members), [axioms.start], list[Line]()
    for _ in range(length):
        lines.append(_next_line(chain, members, rng))
        chain.append(lines[-1].clause)
    return lines
