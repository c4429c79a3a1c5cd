"""A logic of English sentences: a fragment of first-order logic with equality, with a formula for each phrase.

A property is true or false of a person, so variables stay implicit. Different names denote different people.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from msgspec import Struct
from msgspec.structs import replace


class Role(Struct, frozen=True):
    """A relation, read from its subject to its object or, if passive, the other way."""

    verb: str
    passive: bool = False

    def inverse(self) -> Role:
        return Role(self.verb, not self.passive)


class Anyone(Struct, frozen=True):
    """The property that everyone has."""

    positive: bool = True


class Is(Struct, frozen=True):
    """The property word(x)."""

    word: str
    positive: bool = True


class Named(Struct, frozen=True):
    """The property x = name."""

    name: str
    positive: bool = True


class Relates(Struct, frozen=True):
    """The property role(x, name)."""

    role: Role
    name: str
    positive: bool = True


class Reaches(Struct, frozen=True):
    """The property that some y has `target`, and role(x, y) has the value `linked`."""

    role: Role
    linked: bool
    target: Formula
    positive: bool = True


class Overlaps(Struct, frozen=True):
    """The property that for some y, first(x, y) holds and second(x, y) has the value `linked`."""

    first: Role
    second: Role
    linked: bool
    positive: bool = True


class Both(Struct, frozen=True):
    """The conjunction of two properties, or of two sentences."""

    left: Formula
    right: Formula
    positive: bool = True


class About(Struct, frozen=True):
    """The sentence that a named person has a property."""

    name: str
    body: Formula


class Exists(Struct, frozen=True):
    """The sentence that someone has both properties."""

    left: Formula
    right: Formula
    positive: bool = True


class Unique(Struct, frozen=True):
    """The sentence that exactly one person has a property."""

    body: Formula
    positive: bool = True


# With `positive` false, a formula stands for its negation.
Formula = Anyone | Is | Named | Relates | Reaches | Overlaps | Both | About | Exists | Unique

ANYONE = Anyone()


def negation(formula: Formula) -> Formula:
    if isinstance(formula, Is):
        return Is(formula.word, not formula.positive)
    if isinstance(formula, About):
        return About(formula.name, negation(formula.body))
    return replace(formula, positive=not formula.positive)


def either(left: Formula, right: Formula) -> Both:
    return Both(negation(left), negation(right), False)


def implies(condition: Formula, consequence: Formula) -> Both:
    return Both(condition, negation(consequence), False)


def every(restriction: Formula, scope: Formula) -> Exists:
    return Exists(restriction, negation(scope), False)


def only(role: Role, target: Formula) -> Reaches:
    """The property of bearing `role` to nobody who lacks `target`."""
    return Reaches(role, True, negation(target), False)


def includes(first: Role, second: Role, linked: bool) -> Exists:
    """The sentence that wherever `first` holds, `second` has the value `linked`."""
    return Exists(ANYONE, Overlaps(first, second, not linked), False)


def symbols(formula: Formula) -> Iterator[str]:
    """The names, words and verbs of a formula, with repeats."""
    pending = [formula]
    while pending:
        part = pending.pop()
        if isinstance(part, Is):
            yield part.word
        elif isinstance(part, (Both, Exists)):
            pending += part.right, part.left
        elif isinstance(part, About):
            yield part.name
            pending.append(part.body)
        elif isinstance(part, Reaches):
            yield part.role.verb
            pending.append(part.target)
        elif isinstance(part, Relates):
            yield from (part.role.verb, part.name)
        elif isinstance(part, Named):
            yield part.name
        elif isinstance(part, Overlaps):
            yield from (part.first.verb, part.second.verb)
        elif isinstance(part, Unique):
            pending.append(part.body)


def signed(formula: Formula, sign: bool = True) -> list[tuple[str, bool]]:
    """Each word and verb of a formula, and whether it occurs there as affirmed."""
    if isinstance(formula, About):
        return signed(formula.body, sign)
    sign = sign == formula.positive
    if isinstance(formula, Is):
        return [(formula.word, sign)]
    if isinstance(formula, (Both, Exists)):
        return signed(formula.left, sign) + signed(formula.right, sign)
    if isinstance(formula, Relates):
        return [(formula.role.verb, sign)]
    if isinstance(formula, Reaches):
        return [(formula.role.verb, sign == formula.linked), *signed(formula.target, sign)]
    if isinstance(formula, Overlaps):
        return [(formula.first.verb, sign), (formula.second.verb, sign == formula.linked)]
    return signed(formula.body, sign) if isinstance(formula, Unique) else []


def is_name(symbol: str) -> bool:
    return symbol[0].isupper()


def witnessed(formula: Reaches | Overlaps | Exists | Unique, subject: str, witness: str) -> Both:
    """The sentence that `witness` makes the positive form of `formula` true, of `subject` if it is a property."""
    if isinstance(formula, Reaches):
        return Both(About(subject, Relates(formula.role, witness, formula.linked)), About(witness, formula.target))
    if isinstance(formula, Overlaps):
        second = Relates(formula.second, witness, formula.linked)
        return Both(About(subject, Relates(formula.first, witness)), About(subject, second))
    if isinstance(formula, Exists):
        return Both(About(witness, formula.left), About(witness, formula.right))
    return Both(About(witness, formula.body), every(formula.body, Named(witness)))


class World(Struct, frozen=True):
    """A finite model. A fact is (word, person) or (verb, subject, object), and whatever is not listed is false."""

    people: tuple[str, ...]
    facts: tuple[tuple[str, ...], ...]

    def satisfies(self, sentence: Formula) -> bool:
        facts = set(self.facts)

        @cache
        def value(formula: Formula, person: str) -> bool:
            if isinstance(formula, About):
                return value(formula.body, formula.name)
            if isinstance(formula, Is):
                holds = (formula.word, person) in facts
            elif isinstance(formula, Relates):
                pair = (formula.name, person) if formula.role.passive else (person, formula.name)
                holds = (formula.role.verb, *pair) in facts
            elif isinstance(formula, Both):
                holds = value(formula.left, person) and value(formula.right, person)
            elif isinstance(formula, (Named, Anyone)):
                holds = isinstance(formula, Anyone) or person == formula.name
            else:
                holds = any(value(witnessed(formula, person, other), "") for other in self.people)
            return holds == formula.positive

        return value(sentence, "")
