"""Plausible slips in the facts of a step.

Most keep the counts of the line's words, so that only its meaning shows the mistake.
"""

from reasoning_core.core.rng import Rng
from reasoning_core.engines.chaining import Literal
from reasoning_core.notation.rule_english import read_fact, read_rules
from reasoning_core.tasks.rules.english import NOUNS
from reasoning_core.tasks.rules.theory import Theory

WRONG_SIGN_SHARE = 0.05
"""A sound line has each "not" twice, in its rule and in a fact, so a mere count finds a wrong sign."""
BACKWARDS_SHARE = 0.7

_NOUNS = frozenset(NOUNS)


def about_another(theory: Theory, facts: list[Literal], rng: Rng) -> list[Literal] | None:
    """The same inference about another name, of which its facts do not all hold."""
    old, new = facts[0].subject, rng.choice(theory.names)
    moved = [Literal(f.predicate, new, f.object, f.positive) if f.subject == old else f for f in facts]
    holds = all(fact in theory.closure for fact in moved[:-1])
    return None if holds or any(fact.subject == fact.object for fact in moved) else moved


def reads_backwards(if_then: str, need: str, rng: Rng) -> bool:
    """Whether the slip is to exchange a rule's conclusion with this condition, which must then be a mistake."""
    concluded = {rule.conclusion.predicate for rule in read_rules(if_then)}
    return read_fact(need, wildcards=True).predicate not in concluded and rng.chance(BACKWARDS_SHARE)


def _form(fact: Literal) -> tuple[bool, bool]:
    return bool(fact.object), fact.predicate in _NOUNS


def changed(theory: Theory, fact: Literal, taken: set[str], rng: Rng) -> Literal:
    """The fact with another predicate of the theory that is not `taken`, or now and then with the wrong sign.

    The new predicate is written in the same way, so the line keeps its count of "not", "does" and "a".
    """
    alike = dict.fromkeys([other.predicate for other in theory.literals if _form(other) == _form(fact)])
    others = [predicate for predicate in alike if predicate != fact.predicate and predicate not in taken]
    if not others or rng.chance(WRONG_SIGN_SHARE):
        return fact.negated()
    return Literal(rng.choice(others), fact.subject, fact.object, fact.positive)
