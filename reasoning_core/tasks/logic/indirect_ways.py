"""Ways to a goal that are more than a premise's conclusion: "exactly one", a rule inside a clause, a rule of verbs.

Each is found by trying the sentences that have the right words, so this is far slower than looking up a rule.
"""

from collections.abc import Iterator, Sequence
from itertools import product

from msgspec.structs import replace

from reasoning_core.core.errors import Undecided
from reasoning_core.tasks.logic.layers import Subject
from reasoning_core.tasks.logic.sentences import (
    About,
    Both,
    Exists,
    Formula,
    Is,
    Named,
    Overlaps,
    Reaches,
    Relates,
    Role,
    Unique,
    is_name,
    negation,
    signed,
    symbols,
)
from reasoning_core.tasks.logic.tableau import entails
from reasoning_core.tasks.logic.ways import Way, readings

MOST_WORDS = 8
"""Of a goal and a premise together. With more, there are too many sentences to try."""
_SIGNS = (True, False)
_SPOKEN = (Is, Relates, Reaches, Both)
"""The properties that English can say of any subject."""


def indirect_ways(goal: Formula, premises: Sequence[Formula]) -> Iterator[Way]:
    names = sorted({symbol for premise in premises for symbol in symbols(premise) if is_name(symbol)})
    for number, premise in enumerate(premises, 1):
        if len(signed(goal)) + len(signed(premise)) > MOST_WORDS:
            continue
        if set(signed(goal)).isdisjoint(signed(premise)) and not (
            isinstance(premise, Unique) and _share(goal, premise)
        ):
            continue
        try:
            if entails([premise], goal):
                yield Way(number, None)
            else:
                yield from [Way(number, needs) for needs in _weakest_needs(goal, premise, names)]
        except Undecided:
            continue


def _share(first: Formula, second: Formula) -> set[str]:
    return dict(signed(first)).keys() & dict(signed(second))


def _weakest_needs(goal: Formula, premise: Formula, names: Sequence[str]) -> list[Formula]:
    """Sentences that give the goal with the premise, though not alone, and not by contradicting it."""
    kept: list[Formula] = []
    for needs in dict.fromkeys(_candidates(goal, premise, names)):
        if not entails([needs, premise], goal) or entails([needs], goal) or entails([premise], negation(needs)):
            continue
        if not any(entails([needs], other) for other in kept):
            kept = [*[other for other in kept if not entails([other], needs)], needs]
    return kept


def _candidates(goal: Formula, premise: Formula, names: Sequence[str]) -> Iterator[Formula]:
    if isinstance(premise, Both):
        yield from (premise.left, premise.right)
        return
    if isinstance(premise, Unique):
        yield from [About(name, premise.body) for name in names]
        return
    # As in a syllogism, the words that goal and premise share drop out, and the premise's others change their sign.
    shared = _share(goal, premise)
    wanted = {(word, sign) for word, sign in (*signed(goal), *signed(negation(premise))) if word not in shared}
    parts, roles = list(dict.fromkeys(_properties(premise))), list(dict.fromkeys(_roles(premise)))
    clauses = [Reaches(*fields) for fields in product(roles, _SIGNS, [*parts, *_properties(goal)], _SIGNS)]
    bodies = [body for body in (*parts, *clauses) if set(signed(body)) == wanted and isinstance(body, _SPOKEN)]
    named = [name for name in names if name in (*symbols(goal), *symbols(premise))]
    subjects = [*map(Subject, named), *[Subject("", Named(name, False), True) for name in named]]
    subjects += [reading.subject for reading in readings(goal) if reading.subject]
    sentences = [subject.has(body) for subject, body in product(subjects, bodies)]
    yield from [one for one in (*_rewritten(goal, parts, roles), *sentences) if set(signed(one)) == wanted]


def _halves(formula: Formula) -> dict[str, Formula]:
    fields = {name: getattr(formula, name) for name in formula.__struct_fields__}
    return {name: value for name, value in fields.items() if isinstance(value, Formula)}


def _properties(formula: Formula) -> Iterator[Formula]:
    """Each property that a sentence mentions, and its negation."""
    found = [reading.body for reading in readings(formula) if reading.subject] or _halves(formula).values()
    for part in found:
        if isinstance(part, _SPOKEN):
            yield from (part, negation(part))
            yield from _properties(part)


def _roles(formula: Formula) -> Iterator[Role]:
    for part in (formula, *_halves(formula).values(), *_properties(formula)):
        own = [part.first, part.second] if isinstance(part, Overlaps) else []
        for role in [part.role] if isinstance(part, Reaches) else own:
            yield from (role, role.inverse())


def _rewritten(formula: Formula, parts: Sequence[Formula], roles: Sequence[Role]) -> Iterator[Formula]:
    """The formula with one of its properties or verbs exchanged for another."""
    if isinstance(formula, (Relates, Reaches)):
        yield from [replace(formula, role=role) for role in roles]
    holds_sentences = isinstance(formula, Both) and isinstance(formula.left, (About, Exists, Unique))
    if isinstance(formula, Both):
        # A pair within a pair makes English that nobody could read.
        parts = [part for part in parts if not isinstance(part, Both)]
    for name, half in _halves(formula).items():
        for new in (*([] if holds_sentences else parts), *_rewritten(half, parts, roles)):
            yield replace(formula, **{name: new})
