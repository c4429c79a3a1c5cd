"""Plausible slips in the facts of a step."""

from reasoning_core.core.rng import Rng
from reasoning_core.engines.chaining import Literal
from reasoning_core.tasks.rules.theory import Theory


def about_another(theory: Theory, facts: list[Literal], rng: Rng) -> list[Literal] | None:
    """The same inference about another name, of which its facts do not all hold."""
    old, new = facts[0].subject, rng.choice(theory.names)
    moved = [Literal(f.predicate, new, f.object, f.positive) if f.subject == old else f for f in facts]
    holds = all(fact in theory.closure for fact in moved[:-1])
    return None if holds or any(fact.subject == fact.object for fact in moved) else moved


def changed(theory: Theory, fact: Literal, taken: set[str], rng: Rng) -> Literal:
    """The fact with a wrong sign, or with what another rule concludes, other than the predicates that are `taken`."""
    others = [
        Literal(other.predicate, fact.subject, fact.object, other.positive)
        for other in (rule.conclusion for rule in theory.rules)
        if other.predicate != fact.predicate
        and other.predicate not in taken
        and bool(other.object) == bool(fact.object)
    ]
    # Negative facts are rarer, so they lose their "not" more often than positive ones gain it.
    return rng.choice(others) if others and rng.chance(0.6 if fact.positive else 0.15) else fact.negated()
