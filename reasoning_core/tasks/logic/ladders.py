"""A ladder is a row of layers, with a premise for each lane that leads from one layer to the next.

The three lanes are drawn alike, so only following one from end to end shows where it leads. No solver is needed: layers
share no words, so a world can give the lanes any of the values that each layer allows.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from reasoning_core.core.rng import Rng
from reasoning_core.tasks.logic.english import STYLES, in_english
from reasoning_core.tasks.logic.layers import LANES, Contrast, Layer, Lexicon, Subject, draw_layer, draw_subject
from reasoning_core.tasks.logic.sentences import (
    About,
    Both,
    Exists,
    Formula,
    Named,
    Reaches,
    Relates,
    every,
    implies,
    negation,
    only,
)
from reasoning_core.tasks.logic.steps import Infer

PROPERTY_SHARE = {Contrast.NAMES: 0.8, Contrast.SIGNS: 0.9, Contrast.STRUCTURE: 0.7}
"""The other contrasts take whole sentences."""
LATE_STEPS = 2
SHORT_LADDER = 6
WEAKENING_PER_LAYER = 0.15
"""The chance, for each layer past a short ladder, that a conditional asks for less than is known."""
LONG_LIST = 30
"""From this many sentences on, a problem speaks tersely."""
_SHORT_STYLES = (0, 1, 3)
_MAY_BE_SOMEONE = re.compile(r"(?<=If )at least one person|[Aa]t least one person(?! who)")
"""Elsewhere, "someone who is tall is kind" could be read as a rule about anyone."""


class Link(Struct, frozen=True):
    """A premise, and the lines that it adds to a proof. The last follows by the premise, and others lead up to it."""

    premise: Formula
    lines: Sequence[Formula]


class Ladder:
    """With `all_hold`, the three lanes can be true together. Without it, each can be true alone."""

    def __init__(self, lexicon: Lexicon, contrasts: Sequence[Contrast], crossings: int, all_hold: bool) -> None:
        self.lexicon = lexicon
        self.layers: list[Layer] = []
        rng, subject = lexicon.rng, None
        for contrast in contrasts:
            is_property = contrast in PROPERTY_SHARE and (not self.layers or rng.chance(PROPERTY_SHARE[contrast]))
            subject = (subject or draw_subject(lexicon)) if is_property else None
            self.layers.append(draw_layer(lexicon, contrast, subject, negated=all_hold))
        steps = list(pairwise(self.layers))
        self.rungs = [self.links(*step) for step in steps]
        self.premises = [link.premise for rung in self.rungs for link in rung]
        self.crossings: list[Formula] = []
        for earlier, later in _spread(steps, crossings, rng, late=all_hold):
            self.crossings += self._crossing(earlier, later, all_hold)
        self.premises += self.crossings

    def links(self, earlier: Layer, later: Layer) -> list[Link]:
        """A link for each lane of `later`, all of the same form."""
        lanes, subject, rng = range(len(later.lanes)), earlier.subject, self.lexicon.rng
        if subject and subject == later.subject:
            turned = rng.chance(0.5)
            return [Link(_rule(earlier.lanes[n], later.lanes[n], turned), [later.claim(n)]) for n in lanes]
        if subject and (weaker := self._weaker(subject)):
            conditions = [weaker.has(body) for body in earlier.lanes]
            return [Link(implies(conditions[n], later.claim(n)), [conditions[n], later.claim(n)]) for n in lanes]
        return [Link(implies(earlier.claim(n), later.claim(n)), [later.claim(n)]) for n in lanes]

    def route(self, lane: int) -> list[Link]:
        return [rung[lane] for rung in self.rungs]

    def _weaker(self, subject: Subject) -> Subject | None:
        """Sometimes, a subject that has whatever this one has."""
        if not self.lexicon.rng.chance(WEAKENING_PER_LAYER * (len(self.layers) - SHORT_LADDER)):
            return None
        if not subject.universal:
            return Subject()
        if isinstance(subject.group, Named):
            return Subject(next(name for name in self.lexicon.subjects if name != subject.group.name))
        return None

    def _crossing(self, earlier: Layer, later: Layer, all_hold: bool) -> list[Formula]:
        """Premises that join each lane to another, but point the wrong way to carry a proof across."""
        shift, crossing = self.lexicon.rng.between(1, LANES - 1), list[Formula]()
        for lane in range(LANES):
            other = (lane + shift) % LANES
            if earlier.subject and later.subject:
                first, second = earlier.lanes[lane], later.lanes[other]
                crossing.append(every(negation(first), second) if all_hold else every(first, negation(second)))
            else:
                first, second = earlier.claim(lane), later.claim(other)
                crossing.append(implies(negation(first), second) if all_hold else implies(first, negation(second)))
        return crossing


def _spread(steps: list[tuple[Layer, Layer]], count: int, rng: Rng, late: bool) -> list[tuple[Layer, Layer]]:
    """A step from each of `count` equal stretches, so that no long stretch is without one.

    If `late`, it is one of the stretch's last, so that a reader who works back from the hypothesis and takes the first
    premise that fits goes astray before earning much partial credit.
    """
    count = min(count, len(steps))
    stretches = [steps[len(steps) * part // count : len(steps) * (part + 1) // count] for part in range(count)]
    return [rng.choice(stretch[-LATE_STEPS:] if late else stretch) for stretch in stretches]


def _rule(condition: Formula, consequence: Formula, turned: bool) -> Formula:
    """Everyone with `condition` has `consequence`. If `turned`, it is said of a person whom one of them names."""
    if turned and isinstance(condition, Relates) and condition.positive:
        return About(condition.name, only(condition.role.inverse(), consequence))
    if turned and isinstance(consequence, Relates):
        return About(consequence.name, Reaches(consequence.role.inverse(), not consequence.positive, condition, False))
    return every(condition, consequence)


def in_words(sentences: Sequence[Formula], rng: Rng) -> tuple[str, ...]:
    """The sentences in English, some with their two sides exchanged. A problem keeps to a few ways of speaking."""
    is_long = len(sentences) >= LONG_LIST
    styles, texts = rng.sample(_SHORT_STYLES if is_long else range(STYLES), 2), []
    terse = is_long or rng.chance(0.6)
    for sentence in sentences:
        if isinstance(sentence, (Exists, Both)) and rng.chance(0.4):
            sentence = type(sentence)(sentence.right, sentence.left, sentence.positive)
        text = in_english(sentence, rng.choice(styles))
        if terse:
            text = _MAY_BE_SOMEONE.sub(lambda found: "someone" if found.start() else "Someone", text)
            text = text.replace("At least one person", "Some person").replace("at least one person", "some person")
        texts.append(text)
    return tuple(texts)


def proof_steps(ground: Formula, route: Sequence[Link], premises: Sequence[Formula]) -> list[Infer]:
    steps: list[Infer] = []
    last: int | str = f"P{premises.index(ground) + 1}"
    for link in route:
        for line in link.lines:
            cites = (last, f"P{premises.index(link.premise) + 1}") if line is link.lines[-1] else (last,)
            steps.append(Infer(line, cites=cites))
            last = len(steps) - 1
    return steps
