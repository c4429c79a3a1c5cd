"""Valid inferences, run backwards: from a sentence to two that give it in one step.

The first of the two is the one that a proof usually goes on to derive.
"""

from collections.abc import Callable

from reasoning_core.tasks.logic.phrases import Lexicon
from reasoning_core.tasks.logic.sentences import (
    About,
    Anyone,
    Both,
    Exists,
    Formula,
    Is,
    Named,
    Reaches,
    Relates,
    Unique,
    either,
    every,
    implies,
    includes,
    negation,
    only,
)
from reasoning_core.tasks.logic.worlds import Conflict

Grounds = tuple[Formula, Formula]


def grounds(goal: Formula, lexicon: Lexicon, nesting: int) -> Grounds:
    """Raises `Conflict` if the inference drawn does not fit the goal."""
    rng = lexicon.rng
    if isinstance(goal, Both):
        middle = lexicon.sentence(0)
        return Both(goal.left, middle, False), Both(negation(middle), goal.right, False)
    if rng.random() < 0.08:
        condition = lexicon.sentence(max(0, nesting - 1))
        return condition, implies(condition, goal)
    if isinstance(goal, Unique):
        return _count(goal, lexicon)
    assert isinstance(goal, (About, Exists))
    subject = _Subject(goal, lexicon, nesting)
    return rng.choice(_INFERENCES.get(type(subject.body), _GENERAL))(subject)


def _count(goal: Unique, lexicon: Lexicon) -> Grounds:
    name, body = lexicon.name(), goal.body
    if goal.positive:
        return About(name, body), every(body, Named(name))
    if lexicon.rng.chance(0.5):
        return About(name, body), About(lexicon.name(), body)
    return About(name, body), Exists(Named(name, False), body)


class _Subject:
    """A goal, seen as saying `body` of a named person, of everyone in a group, or of someone in it."""

    def __init__(self, goal: About | Exists, lexicon: Lexicon, nesting: int) -> None:
        self.lexicon = lexicon
        self.nesting = nesting
        self.name = ""
        self.group: Formula = Anyone()
        self.universal = isinstance(goal, Exists) and not goal.positive
        turn = lexicon.rng.random() < 0.4
        if isinstance(goal, About):
            self.name, self.body = goal.name, goal.body
            if turn and isinstance(self.body, Relates):
                self.name, self.body = self.body.name, Relates(self.body.role.inverse(), self.name, self.body.positive)
        else:
            turn = turn and not isinstance(goal.left, Anyone)
            self.group, rest = (goal.right, goal.left) if turn else (goal.left, goal.right)
            self.body = negation(rest) if self.universal else rest
            if isinstance(self.body, Named) and not self.body.positive:  # would lead to "everyone who is Ann"
                raise Conflict

    def has(self, body: Formula) -> Formula:
        """The goal, with another property in place of `body`."""
        if self.name:
            return About(self.name, body)
        return every(self.group, body) if self.universal else Exists(self.group, body)

    def all_have(self, body: Formula) -> Formula:
        return About(self.name, body) if self.name else every(self.group, body)

    def fresh(self) -> Formula:
        return self.lexicon.property(self.nesting)

    def embedded(self) -> Formula:
        """`body`, if it is short enough to go inside another phrase."""
        if _nesting(self.body) >= max(1, self.nesting):
            raise Conflict
        return self.body


def _nesting(body: Formula) -> int:
    if isinstance(body, Both):
        return 1 + max(_nesting(body.left), _nesting(body.right))
    return 1 + _nesting(body.target) if isinstance(body, Reaches) else 0


def _of_someone(body: Formula) -> Formula:
    """`body`, unless saying it of a named person would be trivial."""
    if isinstance(body, (Named, Anyone)):
        raise Conflict
    return body


def _by_rule(subject: _Subject) -> Grounds:
    middle = subject.fresh()
    return subject.has(middle), every(middle, subject.body)


def _by_elimination(subject: _Subject) -> Grounds:
    body, other = _of_someone(subject.embedded()), subject.lexicon.literal()
    if isinstance(body, Both):
        raise Conflict
    choice = either(other, body) if subject.lexicon.rng.chance(0.5) else either(body, other)
    return subject.has(negation(other)), subject.all_have(choice)


def _by_acquaintance(subject: _Subject) -> Grounds:
    """Ann likes Bob, and Bob is liked only by bakers."""
    body, role, name = subject.embedded(), subject.lexicon.role(), subject.lexicon.name()
    return subject.has(Relates(role, name)), About(name, only(role.inverse(), body))


def _by_some_acquaintance(subject: _Subject) -> Grounds:
    """Ann likes a poet, and poets are liked only by bakers."""
    body, role, kind = subject.embedded(), subject.lexicon.role(), subject.lexicon.literal()
    return subject.has(Reaches(role, True, kind)), every(kind, only(role.inverse(), body))


def _by_identity(subject: _Subject) -> Grounds:
    """What holds of the only poet holds of some poet, and of every poet."""
    body = _of_someone(subject.body)
    if subject.name:
        kind = subject.fresh()
        return every(kind, Named(subject.name)), Exists(kind, body)
    group, name = _of_someone(subject.group), subject.lexicon.name()
    return About(name, body), (every(group, Named(name)) if subject.universal else About(name, group))


def _by_exclusion(subject: _Subject) -> Grounds:
    """Exactly one person lacks the property, and that is someone else."""
    if not subject.name:
        raise Conflict
    lack = negation(subject.body)
    return About(subject.lexicon.name(), lack), Unique(lack)


def _by_uniqueness(subject: _Subject) -> Grounds:
    body = subject.body
    if not (subject.universal and isinstance(body, Named) and body.positive):
        raise Conflict
    return About(body.name, _of_someone(subject.group)), Unique(subject.group)


def _by_parts(subject: _Subject) -> Grounds:
    body = subject.body
    assert isinstance(body, Both)
    left, right = (body.left, body.right) if subject.lexicon.rng.chance(0.5) else (body.right, body.left)
    if body.positive:
        return subject.has(left), subject.all_have(right)
    other = subject.lexicon.literal()
    return subject.has(Both(left, other, False)), every(right, other)


def _by_target(subject: _Subject) -> Grounds:
    """Whoever likes a poet likes a baker, if every poet is a baker."""
    body, kind = subject.body, subject.lexicon.literal()
    assert isinstance(body, Reaches)
    if isinstance(body.target, Anyone) or (isinstance(body.target, Named) and body.positive):
        raise Conflict
    inclusion = every(kind, body.target) if body.positive else every(body.target, kind)
    return subject.has(Reaches(body.role, body.linked, kind, body.positive)), inclusion


def _by_example(subject: _Subject) -> Grounds:
    body, lexicon = subject.body, subject.lexicon
    assert isinstance(body, Reaches)
    if not body.positive:
        name = lexicon.name()
        return subject.has(Relates(body.role, name, not body.linked)), every(_of_someone(body.target), Named(name))
    if isinstance(body.target, (Named, Anyone)) or lexicon.rng.chance(0.3):
        kind = lexicon.literal()
        return Exists(body.target, kind), subject.has(Reaches(body.role, not body.linked, kind, False))
    name = lexicon.name()
    return About(name, body.target), subject.has(Relates(body.role, name, body.linked))


def _by_instance(subject: _Subject) -> Grounds:
    """Ann likes every poet, and Bob is a poet."""
    body, kind = subject.body, subject.lexicon.literal()
    assert isinstance(body, Relates)
    return About(body.name, kind), subject.has(Reaches(body.role, not body.positive, kind, False))


def _by_role(subject: _Subject) -> Grounds:
    """Whoever likes a person trusts that person."""
    body, role = subject.body, subject.lexicon.role()
    if isinstance(body, Relates):
        return subject.has(Relates(role, body.name)), includes(role, body.role, body.positive)
    assert isinstance(body, Reaches)
    if body.positive:
        return subject.has(Reaches(role, True, body.target)), includes(role, body.role, body.linked)
    if body.linked:
        return subject.has(Reaches(role, True, body.target, False)), includes(body.role, role, True)
    return subject.has(Reaches(role, False, body.target, False)), includes(role, body.role, True)


# Repeats set the shares.
_GENERAL = (
    (_by_rule,) * 5 + (_by_elimination, _by_acquaintance, _by_some_acquaintance, _by_exclusion) + (_by_identity,) * 2
)
_INFERENCES: dict[type, tuple[Callable[[_Subject], Grounds], ...]] = {
    Is: _GENERAL,
    Named: (_by_rule, _by_acquaintance) + (_by_uniqueness,) * 4,
    Both: _GENERAL + (_by_parts,) * 16,
    Relates: _GENERAL + (_by_instance, _by_role) * 6,
    Reaches: _GENERAL + (_by_target, _by_example, _by_example, _by_role) * 5,
}
