"""More twins than are stored: what one inference with the same axiom makes of each of two twins."""

from functools import cache
from itertools import product
from typing import NamedTuple

from reasoning_core.tasks.theorems.clauses import UNEQUAL, VARIABLES, joined, normal, plugs, sockets, variables_of
from reasoning_core.tasks.theorems.shapes import skeleton
from reasoning_core.tasks.theorems.theories import Model, Parent, Theory

MAX_LENGTH = 36
MAX_LITERALS = 3
MAX_VARIABLES = 4


class Contender(NamedTuple):
    """One of two twins."""

    parent: Parent
    neighbours: int
    """The axioms with which it may take part in an inference."""
    models: list[Model]
    """Each breaks it, and satisfies the other twin."""


Contest = tuple[Contender, Contender]


def stored_twins(source: Theory, one: int, other: int, guards: int) -> Contest:
    """Two stored twins, with the models that also satisfy the mask `guards`."""
    return (
        Contender(source.axioms[one], source.neighbours[one], source.separating(one, guards | 1 << other)),
        Contender(source.axioms[other], source.neighbours[other], source.separating(other, guards | 1 << one)),
    )


@cache
def _lemmas(source: Theory, twin: int, axiom: int) -> list[str]:
    clause, side, found = source.axioms[twin].clause, source.axioms[axiom], []
    if not source.neighbours[twin] >> axiom & 1:
        return []
    for plug, socket in (*product(plugs(clause), side.sockets), *product(side.plugs, sockets(clause))):
        if plug.key == socket.key and (lemma := joined(plug, socket)):
            is_small = len(lemma) <= MAX_LENGTH and lemma.count("|") < MAX_LITERALS
            if is_small and len(variables_of(lemma)) <= MAX_VARIABLES and UNEQUAL not in lemma:
                found.append(normal(lemma))
    return found


def _looks(clause: str) -> tuple[str, list[int]]:
    """What twins share: their symbols in place, and how often their variables occur."""
    return skeleton(clause), sorted(map(clause.count, VARIABLES))


@cache
def _contender(source: Theory, twin: int, kept: int, lemma: str) -> Contender | None:
    """A twin's lemma, if it is false in a model that breaks the twin and satisfies the mask `kept`."""
    models = [model for model in source.separating(twin, kept) if not model.structure.satisfies(lemma)]
    return Contender(parent := Parent(lemma), source.neighbours_of(parent), models) if models else None


@cache
def unguarded_twins(source: Theory, one: int, other: int) -> list[Contest]:
    """Two stored twins, and the pairs of their lemmas that are twins too. No guards are known for the lemmas."""
    contests = {(source.axioms[one].clause, source.axioms[other].clause): stored_twins(source, one, other, 0)}
    for axiom in range(len(source.originals)):
        for lemma, rival in product(_lemmas(source, one, axiom), _lemmas(source, other, axiom)):
            if lemma == rival or (lemma, rival) in contests or _looks(lemma) != _looks(rival):
                continue
            # A model of a twin and of the axiom satisfies their lemma.
            first = _contender(source, one, 1 << other | 1 << axiom, lemma)
            if first and (second := _contender(source, other, 1 << one | 1 << axiom, rival)):
                contests[lemma, rival] = first, second
    return list(contests.values())
