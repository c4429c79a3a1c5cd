"""Build a theory as three tracks of rules, which end in a statement, its negation and a decoy.

Three people start on a track each, and every layer of rules moves them on. A layer may hand a track over to another
person along a relation, or switch tracks by a property. With names ignored, every track is complete, and the rules
are drawn before the label is looked at. The label only decides who starts on which track.

Classical logic agrees with chaining. A track's predicate has one sign throughout, and the statement's is in no
condition. A switch's property has both signs, but is stated for everyone. So making every condition false that chaining
does not derive gives a classical model, in which an underived statement may go either way.
"""

from collections.abc import Sequence
from typing import NamedTuple

from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.engines.chaining import Literal, Rule, X, Y
from reasoning_core.tasks.rules.english import ADJECTIVES, NOUNS, VERBS

PLAIN, SWITCH, HANDOVER = "plain", "switch", "handover"
TRACKS = 3
NEGATIVE_SHARE = 0.35
OBJECT_SHARE = 0.3


class Layer(NamedTuple):
    """Rules that lead from one set of tracks to the next, and the facts that their other conditions need."""

    rules: list[Rule]
    """The last condition of each is on a track."""
    facts: list[Literal]
    giver: dict[str, str]
    """For a handover, from whom each person takes over."""


class Use(NamedTuple):
    """A rule, and its conditions as they apply to one person."""

    rule: Rule
    needs: list[Literal]


class Leg(NamedTuple):
    """One layer of the way to a fact."""

    fact: Literal
    open: Use
    """It gives the fact if its last condition holds."""
    shut: list[Use]
    """The other branch of a switch, whose first condition fails."""


def layer_kinds(rng: Rng, length: int, relations: bool) -> list[str]:
    """From the last layer to the first. Each kind comes about equally often."""
    cycle = [HANDOVER, *rng.shuffled((PLAIN, SWITCH))] if relations else [SWITCH, PLAIN]
    return rng.shuffled([cycle[place % len(cycle)] for place in range(length)])


class Tracks:
    """Grows backwards from the three conclusions."""

    def __init__(self, rng: Rng, cast: Sequence[str], bystanders: Sequence[str]) -> None:
        """`bystanders` are the objects of verbs, as in "likes Bob". With none, there are no relations."""
        self._rng = rng
        self._cast = cast
        self._bystanders = bystanders
        self._used: set[str] = set()
        claim = self._fresh()
        self.ends = [claim, claim.negated(), self._fresh()]
        """What is concluded of someone for whom the answer is True, False and Unknown."""
        self._starts = self.ends
        self.layers: list[Layer] = []
        """From the last to the first."""

    @property
    def rules(self) -> list[Rule]:
        return [rule for layer in self.layers for rule in layer.rules]

    def _word(self, words: Sequence[str]) -> str:
        while (word := self._rng.choice(words)) in self._used:
            pass
        self._used.add(word)
        return word

    def _property(self) -> str:
        return self._word(ADJECTIVES if self._rng.chance(0.6) else NOUNS)

    def _fresh(self) -> Literal:
        """Something to say of `X`, with a new predicate."""
        rng = self._rng
        positive = not rng.chance(NEGATIVE_SHARE)
        if self._bystanders and rng.chance(OBJECT_SHARE):
            return Literal(self._word(VERBS), X, rng.choice(self._bystanders), positive)
        return Literal(self._property(), X, "", positive)

    def extended(self, kinds: Sequence[str]) -> "Tracks":
        for kind in kinds:
            self.layers.append({PLAIN: self._plain, SWITCH: self._switch, HANDOVER: self._handover}[kind]())
        return self

    def _plain(self) -> Layer:
        targets, self._starts = self._starts, [self._fresh() for _ in range(TRACKS)]
        return Layer([Rule((start,), target) for start, target in zip(self._starts, targets, strict=True)], [], {})

    def _switch(self) -> Layer:
        """Each track forks: those with a property go on to one track, and those without it to another."""
        targets, self._starts = self._rng.shuffled(self._starts), [self._fresh() for _ in range(TRACKS)]
        test = Literal(self._property(), X)
        rules = [
            Rule((side, start), targets[track - turn])
            for turn, side in enumerate((test, test.negated()))
            for track, start in enumerate(self._starts)
        ]
        parity = self._rng.below(2)
        people = enumerate(self._rng.shuffled(self._cast))
        return Layer(rules, [Literal(test.predicate, name, "", place % 2 == parity) for place, name in people], {})

    def _handover(self) -> Layer:
        """Everyone takes over from the next person in a ring."""
        targets, self._starts = self._starts, [Literal(self._property(), X) for _ in range(TRACKS)]
        verb, ring = self._word(VERBS), self._rng.shuffled(self._cast)
        link = Literal(verb, X, Y) if self._rng.chance(0.5) else Literal(verb, Y, X)
        giver = dict(zip(ring, [*ring[1:], ring[0]], strict=True))
        rules = [
            Rule((link, Literal(start.predicate, Y)), target)
            for start, target in zip(self._starts, targets, strict=True)
        ]
        return Layer(rules, [link.bound(pair) for pair in giver.items()], giver)

    def route(self, goal: Literal) -> list[Leg]:
        """The one way in which `goal` could be derived, from the last layer to the first."""
        legs = []
        for layer in self.layers:
            binding = (goal.subject, layer.giver.get(goal.subject, Y))
            uses = [
                Use(rule, [part.bound(binding) for part in rule.conditions])
                for rule in layer.rules
                if rule.conclusion.predicate == goal.predicate and rule.conclusion.positive == goal.positive
            ]
            if uses[1:] and uses[0].needs[0] not in layer.facts:
                uses.reverse()
            legs.append(Leg(goal, uses[0], uses[1:]))
            goal = uses[0].needs[-1]
        return legs

    def facts(self, subject: str, start: Literal) -> list[Literal]:
        """All facts, with `start` and with someone on each of the other tracks."""
        if self._bystanders and start.subject == subject:
            raise Reject("the handovers lead back to the subject")
        others = self._rng.sample([name for name in self._cast if name not in (subject, start.subject)], TRACKS - 1)
        free = [track for track in self._starts if track.predicate != start.predicate]
        starts = [track.bound((name, Y)) for track, name in zip(free, others, strict=True)]
        return [start, *starts, *[fact for layer in self.layers for fact in layer.facts]]
