"""Read premises as rules: which of them conclude a goal, and what each asks for in return."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.tasks.logic.layers import Subject
from reasoning_core.tasks.logic.sentences import (
    ANYONE,
    About,
    Anyone,
    Both,
    Exists,
    Formula,
    Named,
    Overlaps,
    Reaches,
    Relates,
    negation,
)

_SOMEONE = Subject()


class Reading(Struct, frozen=True):
    """A sentence as a property that is said of a subject or, with no subject, as a whole."""

    subject: Subject | None
    body: Formula


class Way(NamedTuple):
    """A premise that concludes a goal."""

    number: int
    needs: Formula | None
    """None if the premise gives the goal outright."""
    condition: Formula | None = None
    """The property that the premise asks for, if it is a rule about everyone who has one."""


class _Conclusion(Struct):
    number: int
    subject: Subject | None
    needs: Formula | None


def _in_order(body: Formula) -> Formula:
    """The property with each of its pairs in a fixed order, since a wording may exchange the two."""
    if isinstance(body, Both):
        first, second = sorted([_in_order(body.left), _in_order(body.right)], key=repr)
        return Both(first, second, body.positive)
    if isinstance(body, Reaches) and isinstance(body.target, (Both, Reaches)):
        return replace(body, target=_in_order(body.target))
    return body


@lru_cache(maxsize=1024)
def readings(sentence: Formula) -> Sequence[Reading]:
    """One for each subject: "Ann likes Bob" speaks of both, and "no poet is tall" of poets and of tall people."""
    found = []
    if isinstance(sentence, About):
        name, body = sentence.name, _in_order(sentence.body)
        found.append(Reading(Subject(name), body))
        if isinstance(body, Relates):
            found.append(Reading(Subject(body.name), Relates(body.role.inverse(), name, body.positive)))
        elif isinstance(body, Reaches):
            sentence = Exists(Relates(body.role.inverse(), name, body.linked), body.target, body.positive)
    if isinstance(sentence, Exists) and not isinstance(sentence.right, Overlaps):
        left, right, universal = _in_order(sentence.left), _in_order(sentence.right), not sentence.positive
        for group, body in ((left, right), (right, left)):
            if not isinstance(body, (Anyone, Named)):
                found.append(Reading(Subject("", group, universal), negation(body) if universal else body))
    return found or [Reading(None, sentence)]


@lru_cache(maxsize=1024)
def gist(sentence: Formula) -> Hashable:
    """Equal for sentences that differ only in voice, in the order of a pair, or as a rule and its contrapositive."""
    found = readings(sentence)
    if isinstance(sentence, About) and isinstance(sentence.body, Reaches):
        found = found[1:]
    return frozenset(found)


def _is_among(name: str, group: Formula) -> bool:
    """Whether the group is the people other than someone else."""
    return bool(name) and isinstance(group, Named) and not group.positive and group.name != name


def _covers(known: Subject | None, wanted: Subject | None) -> bool:
    """Whether all that is true of `known` is true of `wanted`."""
    if known == wanted:
        return True
    if known is None or wanted is None:
        return False
    if wanted == _SOMEONE:
        return not known.universal or known.group == ANYONE
    if known.universal and _is_among(wanted.name, known.group):
        return True
    if not wanted.universal and not wanted.name and _is_among(known.name, wanted.group):
        return True
    return known.universal and known.group == ANYONE and bool(wanted.name or wanted.universal)


def _parts(formula: Formula) -> list[Formula]:
    """The formula, and whatever it joins by "and"."""
    if isinstance(formula, Both) and formula.positive:
        return [formula, *_parts(formula.left), *_parts(formula.right)]
    return [formula]


class Rules:
    """The premises, filed under what they conclude."""

    def __init__(self, premises: Sequence[Formula]) -> None:
        self._concluding: dict[Formula, list[_Conclusion]] = defaultdict(list)
        for number, premise in enumerate(premises, 1):
            if isinstance(premise, Both) and not premise.positive:
                self._concluding[premise].append(_Conclusion(number, None, None))
                self._file(number, negation(premise.right), premise.left)
                self._file(number, negation(premise.left), premise.right)
            else:
                self._file(number, premise, None)

    def _file(self, number: int, conclusion: Formula, needs: Formula | None) -> None:
        for sentence in _parts(conclusion):
            for reading in readings(sentence):
                for part in _parts(reading.body):
                    self._concluding[part].append(_Conclusion(number, reading.subject, needs))

    def ways(self, goal: Formula) -> list[Way]:
        """In the order of the premises, but with those that need nothing first."""
        found = []
        for reading in readings(goal):
            wanted = reading.subject
            for conclusion in self._concluding.get(reading.body, ()):
                number, subject, needs = conclusion.number, conclusion.subject, conclusion.needs
                if _covers(subject, wanted):
                    found.append(Way(number, needs))
                elif wanted and subject and subject.universal and needs is None:
                    group = subject.group
                    if not isinstance(group, (Anyone, Named)) and wanted.group not in (group, negation(group)):
                        found.append(Way(number, wanted.has(group), group))
        return sorted(found, key=lambda way: (way.needs is not None, way.number))
