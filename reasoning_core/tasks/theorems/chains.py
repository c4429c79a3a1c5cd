"""Proofs for `proof_reconstruction`: a chain of inferences, each with one of several axioms that look alike.

A family grows from a law with two parts: an equation, or a clause of two literals. Its members are that law with the
three variables of one part permuted. An inference uses up a whole part, so every member fits equally well and leaves
the same symbols behind. The chain starts from a fact about constants, as variables would carry a member's wiring into
the derived clause. So only working out the substitution tells which member gave a clause.
"""

from collections import defaultdict
from functools import cache, lru_cache
from itertools import permutations
from typing import NamedTuple

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.kits.terms.first_order import unified
from reasoning_core.tasks.theorems.clauses import (
    EQUAL,
    HOLE,
    UNEQUAL,
    Plug,
    complement,
    is_variant,
    normal,
    sockets,
    variables_of,
)
from reasoning_core.tasks.theorems.derivation import Line, SideParents, child_of, is_trivial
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


class _Use(NamedTuple):
    """A part of a member, as a plug. With its variables named in order, `pattern` turns into `result`."""

    member: str
    plug: Plug
    pattern: str
    result: str


class _Rewrite(NamedTuple):
    """The uses that have one pattern, so that it is matched only once. `results` are theirs, joined by semicolons."""

    pattern: str
    results: str
    uses: list[_Use]


@cache
def _uses(member: Parent) -> list[_Use]:
    return [
        _Use(member.clause, plug, *normal(f"{plug.term};{plug.filler or plug.rest}").split(";"))
        for plug in member.plugs
        if plug.key != EQUAL
    ]


_matched = lru_cache(maxsize=1 << 10)(unified)


class _Members:
    def __init__(self, members: list[Parent]) -> None:
        by_pattern: dict[str, list[_Use]] = defaultdict(list)
        for member in members:
            for use in _uses(member):
                by_pattern[use.pattern].append(use)
        self._rewrites: dict[str, list[_Rewrite]] = defaultdict(list)
        for pattern, uses in by_pattern.items():
            self._rewrites[pattern[0]].append(_Rewrite(pattern, ";".join([use.result for use in uses]), uses))
        self._negations = [(member.clause, socket) for member in members for socket in member.sockets]

    def inferences(self, fact: str) -> list[Line]:
        """All that the members give from a clause that has one literal and no variables."""
        lines = []
        for socket in sockets(fact):
            for pattern, results, uses in self._rewrites.get(socket.key, ()):
                if found := _matched(pattern, socket.term, results):
                    before, _, after = socket.context.partition(HOLE)
                    for use, result in zip(uses, found.split(";"), strict=True):
                        lines.append(Line(before + result + after, fact, use.member, use.plug, socket))
        for member, socket in self._negations:
            if socket.key == fact[0] and (child := unified(socket.term, fact, socket.context)):
                lines.append(Line(child, fact, member, Plug(socket.key, fact, "", ""), socket))
        return lines


def _next_line(chain: list[str], members: _Members, rng: Rng) -> Line:
    lines, longest = members.inferences(chain[-1]), len(chain[0]) + MAX_GROWTH
    waiting = lines.copy()
    while waiting:
        line = waiting.pop(rng.below(len(waiting)))
        is_new = len(line.clause) <= longest and line.clause not in chain
        if is_new and {other.side_parent for other in lines if other.clause == line.clause} == {line.side_parent}:
            return line
    raise Reject("the axioms give no chain of this length")


def derive_chain(axioms: Axioms, length: int, rng: Rng) -> list[Line]:
    """`length` inferences, each from the clause before it and a member that no other could stand in for."""
    members, chain, lines = _Members(axioms.members), [axioms.start], list[Line]()
    for _ in range(length):
        lines.append(_next_line(chain, members, rng))
        chain.append(lines[-1].clause)
    return lines
