"""The vocabulary of generated theories, and the ways in which a rule is put into words."""

from functools import cache

from reasoning_core.core.rng import Rng
from reasoning_core.engines.chaining import Literal, Rule, X, Y
from reasoning_core.kits.names.inflection import without_s
from reasoning_core.kits.names.people import SHORT_NAMES
from reasoning_core.kits.names.words import ANIMALS, QUALITIES, THIRD_PERSON_VERBS
from reasoning_core.notation.rule_english import as_sentence, write_name, write_verb

ADJECTIVES = [f"is {word}" for word in QUALITIES]
NOUNS = [
    f"is {start}{vowel}{end}s"
    for start in ["bl", "br", "dr", "fl", "gl", "gr", "kl", "pl", "sn", "tr", "v", "w", "y", "z"]
    for vowel in "aeiou"
    for end in ["bbet", "mpet", "ndor", "rgle", "lk", "ffin", "zzik"]
]
VERBS = THIRD_PERSON_VERBS
NAMES = [name.lower() for name in SHORT_NAMES] + [f"the {animal}" for animal in ANIMALS]

_IS_ADJECTIVE = frozenset(ADJECTIVES)
_SPELLINGS = frozenset({"amuse"})
_WRITTEN = {name: write_name(name) for name in NAMES}


@cache
def _singular(predicate: str, positive: bool) -> str:
    return write_verb(predicate, positive, _SPELLINGS)


@cache
def _plural(predicate: str, positive: bool) -> str:
    if predicate.startswith("is "):
        return f"are{'' if positive else ' not'}{predicate[2:]}"
    return ("" if positive else "do not ") + without_s(predicate, _SPELLINGS)


def _said(literal: Literal, plural: bool = False) -> str:
    """What a literal says of its subject."""
    verb = (_plural if plural else _singular)(literal.predicate, literal.positive)
    return f"{verb} {_WRITTEN[literal.object]}" if literal.object else verb


def clause(fact: Literal) -> str:
    return f"{_WRITTEN[fact.subject]} {_said(fact)}"


def word_rule(rule: Rule, rng: Rng) -> str:
    conditions, conclusion = rule.conditions, rule.conclusion
    if conditions[-1].subject == Y:
        return _through_relation(rule, rng)
    if len(conditions) > 1 and rng.chance(0.5):
        conditions = conditions[::-1]
    if rng.chance(0.6):
        first = conditions[0]
        if all(condition.positive and condition.predicate in _IS_ADJECTIVE for condition in conditions):
            return _about_all(", ".join([part.predicate[3:] for part in conditions]) + " thing", conclusion, rng)
        if len(conditions) == 1 and first.positive and not first.object:
            return _about_all(first.predicate[3:-1], conclusion, rng)
        # "Everything ... is not" has two readings.
        if conclusion.positive:
            return f"Everything that {' and '.join(map(_said, conditions))} {_said(conclusion)}."
    return f"If something {' and it '.join(map(_said, conditions))} then it {_said(conclusion)}."


def _about_all(kind: str, conclusion: Literal, rng: Rng) -> str:
    if rng.chance(0.4):
        return as_sentence(f"{kind}s {_said(conclusion, plural=True)}")
    if not conclusion.positive:
        return f"No {kind} {_said(conclusion.negated())}."
    if rng.chance(0.35):
        return f"All {kind}s {_said(conclusion, plural=True)}."
    return f"{rng.choice(('Every', 'Each'))} {kind} {_said(conclusion)}."


def _through_relation(rule: Rule, rng: Rng) -> str:
    (relation, kind), conclusion = rule.conditions, rule.conclusion
    noun = f"{kind.predicate} things" if kind.predicate in _IS_ADJECTIVE else kind.predicate
    other = _singular(noun, True).removeprefix("is ")
    link = f"{relation.predicate} {other}" if relation.subject == X else f"{other} {relation.predicate}"
    if conclusion.positive:
        return f"{rng.choice(('Everything', 'Anything'))} that {link} {_said(conclusion)}."
    return f"Nothing that {link} {_said(conclusion.negated())}."
