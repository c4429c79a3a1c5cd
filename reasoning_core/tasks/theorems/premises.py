"""Draw the axioms of one problem, and new names for their symbols."""

from functools import cache
from typing import NamedTuple

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.theorems.shapes import loose_shape, shapes_key
from reasoning_core.tasks.theorems.theories import Model, Parent, Theory, Twins, sections, symbols_of, theory
from reasoning_core.tasks.theorems.twin_lemmas import stored_twins, unguarded_twins

UNGUARDED = 3
"""So many premises are no guards. Small rows thus have few guards or none, and large rows have all."""
MOST_WEIGHT = 16

_SUFFIXES = ["", *map(str, range(1, 10))]
_CONSTANTS = [letter + suffix for letter in "abcde" for suffix in _SUFFIXES]
_FUNCTIONS = [letter + suffix for letter in "fghkm" for suffix in _SUFFIXES]
_PREDICATES = [letter + suffix for letter in "pqrst" for suffix in _SUFFIXES]


class Premises(NamedTuple):
    """Some `shared` axioms, and two twins to complete them. The draw treats both twins alike.

    `model` breaks `needed` and satisfies all the others. `rival_model` does the same for `rival`.
    """

    theory: Theory
    shared: list[Parent]
    needed: Parent
    rival: Parent
    model: Model
    rival_model: Model

    def mirrored(self) -> "Premises":
        return Premises(self.theory, self.shared, self.rival, self.needed, self.rival_model, self.model)

    def shown(self, sufficient: bool) -> list[Parent]:
        return [*self.shared, self.needed if sufficient else self.rival]

    def key(self, sufficient: bool) -> str:
        table = self.theory.signature.table
        return shapes_key([loose_shape(axiom.clause.translate(table)) for axiom in self.shown(sufficient)])


def _member(mask: int, rng: Rng) -> int:
    for _ in range(rng.below(mask.bit_count())):
        mask &= mask - 1
    return (mask & -mask).bit_length() - 1


def premises_around(source: Theory, twins: Twins, count: int, rng: Rng) -> Premises:
    guards = twins.guards
    shared = rng.sample(guards, count - UNGUARDED) if len(guards) > count - UNGUARDED else list(guards)
    guarded = sum([1 << guard for guard in shared])
    if count > UNGUARDED:
        needed, rival = stored_twins(source, twins.needed, twins.rival, guarded)
    else:
        # The shortest proofs from a few twins would end in few conjectures, which could be learnt by heart.
        needed, rival = rng.choice(unguarded_twins(source, twins.needed, twins.rival))
    model, rival_model = rng.choice(needed.models), rng.choice(rival.models)
    left = model.holds & rival_model.holds & source.genuine
    first, second = needed.neighbours, rival.neighbours
    if left.bit_count() < count - 1 or not left & first & second:
        raise Reject("too few axioms hold in both models")
    left &= ~guarded
    close, reached = first & second, first | second
    for place in range(count - 1 - len(shared)):
        pool = (left & close if not place or rng.chance(0.3) else 0) or left & reached or left
        shared.append(_member(pool, rng))
        left &= ~(1 << shared[-1])
        reached |= source.neighbours[shared[-1]]
    return Premises(source, [source.axioms[axiom] for axiom in shared], needed.parent, rival.parent, model, rival_model)


@cache
def _weighted_titles() -> list[str]:
    """Each theory once for each of its twins, up to a limit, so that neither one pair nor one theory is common."""
    return [title for title, twins in sections("twins.txt").items() for _ in twins[:MOST_WEIGHT]]


def _premises(count: int, rng: Rng) -> Premises:
    source = theory(rng.choice(_weighted_titles()))
    twins = rng.choice(source.twins)
    return premises_around(source, twins.mirrored() if rng.chance(0.5) else twins, count, rng)


def draw_premises(draw: Draw, count: int, sufficient: bool) -> Premises:
    """Premises whose `count` axioms on show fall in the row's split."""
    return draw.in_split(lambda: draw.retry(lambda: _premises(count, draw)), lambda premises: premises.key(sufficient))


def draw_names(source: Theory, axioms: list[str], rng: Rng) -> dict[str, str]:
    """A name for each symbol of these axioms, which shows only whether it is a constant, function or predicate."""
    signature = source.signature
    names: dict[str, str] = {}
    for letter in sorted(symbols_of("".join(axioms))):
        pool = (
            _PREDICATES
            if letter in signature.predicates
            else _FUNCTIONS
            if signature.arities.get(letter)
            else _CONSTANTS
        )
        name = rng.choice(pool)
        while name in names.values():
            name = rng.choice(pool)
        names[letter] = name
    return names
