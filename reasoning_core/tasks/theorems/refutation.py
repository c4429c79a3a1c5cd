"""Deny a conjecture, and keep writing down the simplest new clause that one inference gives, until `$false` comes."""

from collections import Counter, defaultdict
from heapq import heappop, heappush
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from reasoning_core.kits.terms.first_order import unified
from reasoning_core.tasks.theorems.clauses import (
    EQUAL,
    UNEQUAL,
    VARIABLES,
    apart,
    complement,
    equality_resolvents,
    is_negative,
    joined,
    normal,
    readings,
    subsumes,
)
from reasoning_core.tasks.theorems.conjecture_entailment_steps import (
    FALSE,
    Argument,
    Denial,
    Derived,
    Paramodulation,
    Reflexivity,
    Resolution,
)
from reasoning_core.tasks.theorems.derivation import SideParents
from reasoning_core.tasks.theorems.theories import Parent

LONGEST_CLAUSE = 120
MOST_LITERALS = 5
MOST_VARIABLES = 6
LONGEST_REWRITER = 20
"""A longer equation is not tried on derived clauses, unless it is a premise."""

# A clause weighs as much as it has symbols, with these changes. The lightest is written next.
PER_LITERAL = 3
PER_INFERENCE = 3
PER_SHARED_SYMBOL = -1.5
"""For each symbol with which both sides of an inequality begin or end, as such sides are nearly equal."""
LEMMA_FACTOR = 2
LEMMA_EXTRA = 4
"""A lemma follows from the premises alone, and so is less likely to bear on the conjecture."""
URGENT = -1_000
"""The weight of a denial, and of a clause that is at most one inference from `$false`."""


class Descent(NamedTuple):
    denials: int
    """The mask of the denied literals that a clause descends from."""
    depth: int


class Candidate(NamedTuple):
    weight: float
    order: int
    clause: str
    kind: type[Derived]
    parents: tuple[str, ...]


def _shared_symbols(left: str, right: str) -> int:
    """How many symbols two terms have in common at their starts."""
    return sum(map(str.isalpha, left[: len(list(takewhile(bool, map(eq, left, right))))]))


def _weight(clause: str, descent: Descent) -> float:
    weight: float = len(clause) - 2 * clause.count("(") - clause.count(",") + PER_LITERAL * clause.count("|")
    if UNEQUAL in clause and "|" not in clause:
        left, right = clause.split(UNEQUAL)
        weight += PER_SHARED_SYMBOL * (_shared_symbols(left, right) + _shared_symbols(left[::-1], right[::-1]))
    return (weight if descent.denials else LEMMA_FACTOR * weight + LEMMA_EXTRA) + PER_INFERENCE * descent.depth


def _is_tautology(clause: str) -> bool:
    parts = clause.split("|")
    return any(
        forms.count(forms[0]) == 2 or any(complement(form) in parts for form in forms)
        for forms in (readings(part) for part in parts if not is_negative(part))
    )


def _sign_and_predicate(literal: str) -> str:
    return EQUAL if EQUAL in literal else UNEQUAL if UNEQUAL in literal else literal[:2]


class Refutation:
    def __init__(self, argument: Argument) -> None:
        premises = argument.signature.clauses[:-1]
        self._table = argument.signature.table
        self._cites: dict[str, int | str] = dict(zip(premises, argument.premises, strict=True))
        """Each clause that is written down, with its label or the position of its line."""
        self._premises = set(premises)
        self._unused = premises
        self._partners = SideParents([])
        self._symbols: dict[str, frozenset[str]] = {}
        self._opposites: dict[str, list[str]] = defaultdict(list)
        """The literals that would contradict a written clause."""
        self._descents = dict.fromkeys(premises, Descent(0, 0))
        self._candidates: dict[int, list[Candidate]] = defaultdict(list)
        """A heap for each line of attack, which is a mask of denials."""
        self._written = Counter[int]()
        for place, denial in enumerate(argument.denials):
            self._descents[denial] = Descent(1 << place, 0)
            self._candidates[1 << place].append(Candidate(2 * URGENT, place, denial, Denial, ()))

    @property
    def is_closed(self) -> bool:
        return "" in self._cites

    def is_about_to_close(self) -> bool:
        self._catch_up()
        return any(heap[0].weight <= URGENT for heap in self._candidates.values() if heap)

    def _catch_up(self) -> None:
        while self._unused:
            self._combine(self._unused.pop(0))

    def step(self, position: int) -> Derived | None:
        """The next line, or None if nothing new follows."""
        self._catch_up()
        while attacks := [attack for attack, heap in self._candidates.items() if heap]:
            # Each line makes its own attack heavier, so that a fruitless one does not crowd out the others.
            attack = min(attacks, key=lambda one: self._candidates[one][0].weight + self._written[one])
            best = heappop(self._candidates[attack])
            if best.weight <= URGENT or self._is_new(best.clause):
                cites = tuple([self._cites[parent] for parent in best.parents])
                self._cites[best.clause] = position
                self._written[attack] += 1
                self._unused.append(best.clause)
                return best.kind(best.clause.translate(self._table) or FALSE, cites=cites)
        return None

    def _is_new(self, clause: str) -> bool:
        has = frozenset(clause)
        is_known = any(needs <= has and subsumes(old, clause) for old, needs in self._symbols.items())
        return not is_known and not _is_tautology(clause)

    def _combine(self, clause: str) -> None:
        """Consider all that a clause gives with itself and those before it."""
        self._symbols[clause] = frozenset(clause).difference(VARIABLES)
        if "|" not in clause:
            opposite = complement(apart(clause))
            self._opposites[_sign_and_predicate(opposite)] += readings(opposite)
        self._partners.add(Parent(clause))
        for result in equality_resolvents(clause):
            self._consider(result, Reflexivity, (clause,))
        for fit in self._partners.fits(clause):
            plug, parents = fit.plug, (clause, fit.side_parent)
            is_long = plug.filler and len(plug.term) + len(plug.filler) + len(plug.rest) > LONGEST_REWRITER
            if is_long and self._premises.isdisjoint(parents):
                continue
            if (child := joined(plug, fit.socket)) is not None:
                self._consider(child, Paramodulation if plug.filler else Resolution, parents)

    def _consider(self, clause: str, kind: type[Derived], parents: tuple[str, ...]) -> None:
        if len(clause) > LONGEST_CLAUSE or clause.count("|") >= MOST_LITERALS:
            return
        clause = normal(clause)
        if clause in self._descents or VARIABLES[MOST_VARIABLES] in clause:
            return
        first, second = self._descents[parents[0]], self._descents[parents[-1]]
        descent = self._descents[clause] = Descent(first.denials | second.denials, 1 + max(first.depth, second.depth))
        weight = 3 * URGENT if not clause else URGENT if self._nearly_closes(clause) else _weight(clause, descent)
        heappush(self._candidates[descent.denials], Candidate(weight, len(self._descents), clause, kind, parents))

    def _nearly_closes(self, clause: str) -> bool:
        if "|" in clause:
            return False
        left, _, right = clause.partition(UNEQUAL)
        if right and unified(left, right, "") is not None:
            return True
        others, head = self._opposites[_sign_and_predicate(clause)], clause[0]
        if head.islower():
            others = [other for other in others if other[0] == head or other[0].isupper()]
        return any(unified(clause, other, "") is not None for other in others)
