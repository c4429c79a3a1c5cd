"""Grow a theory from three proofs of one length: for a statement, for its negation and for a decoy.

All but one are broken, far from their goals. So the three labels have theories that look alike, and only following the
chains tells them apart.

Every condition has a predicate of its own, or repeats a condition, so no predicate is a condition with both signs, and
the statement's is in none. Making every condition false that chaining does not derive then gives a classical model, in
which an underived statement may go either way. That is why classical logic agrees with chaining.
"""

from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.engines.chaining import Literal, Rule, X, Y
from reasoning_core.tasks.rules.english import ADJECTIVES, NAMES, NOUNS, VERBS

NEGATIVE_SHARE = 0.3
# A proof breaks at least this many rules away from its goal.
LEAST_BREAK_DEPTH = 2


def draw_statement(rng: Rng) -> Literal:
    """A positive fact."""
    subject, other = rng.sample(NAMES, 2)
    words = rng.choice((ADJECTIVES, ADJECTIVES, NOUNS, VERBS))
    return Literal(rng.choice(words), subject, other if words is VERBS else "")


class Grower:
    """Adds proofs to one theory."""

    def __init__(self, rng: Rng, statement: Literal, cast: int) -> None:
        self.facts: list[Literal] = []
        self.rules: list[Rule] = []
        self._rng = rng
        self._used = {statement.predicate}
        self._names = list(
            dict.fromkeys([statement.subject, *filter(None, [statement.object]), *rng.sample(NAMES, cast)])
        )
        self._reusable: dict[str, list[Literal]] = {}

    def fresh(self, subject: str) -> Literal:
        """A literal whose predicate is new."""
        roll, positive = self._rng.random(), self._rng.random() >= NEGATIVE_SHARE
        if roll < 0.25:
            return Literal(self._word(VERBS), subject, self._other(subject), positive)
        return Literal(self._word(ADJECTIVES if roll < 0.65 else NOUNS), subject, "", positive)

    def _word(self, words: list[str]) -> str:
        for _ in range(50):
            if (word := self._rng.choice(words)) not in self._used:
                self._used.add(word)
                return word
        raise Reject("the vocabulary ran out")

    def _other(self, name: str) -> str:
        other = self._names[self._rng.below(len(self._names) - 1)]
        return self._names[-1] if other == name else other

    def prove(self, goal: Literal, length: int, broken: bool, depth: int = 0, pinned: bool = True) -> None:
        """Add `length` rules and the facts from which they give `goal`, or just fail to.

        `pinned` says that it matters whom `goal` is about.
        """
        rng = self._rng
        if not length:
            self._state(goal, broken, pinned)
            return
        conditions, needs, conclusion = self._form(goal)
        pinned = pinned and (conclusion.subject == X or conditions[0].subject != X)
        lengths = [0] * len(needs)
        longest = rng.below(len(needs))
        for spent in range(length - 1):
            lengths[rng.below(len(needs)) if spent and rng.chance(0.3) else longest] += 1
        if broken and depth >= LEAST_BREAK_DEPTH and length <= 2 and rng.chance(0.25):
            broken = False
            if len(conditions) == 1 and conditions[0].subject == conclusion.subject == X and rng.chance(0.6):
                conditions, conclusion = [conclusion], conditions[0]
            else:
                conclusion = conclusion.negated()
        faulty = None
        if broken:
            # Mostly the longer branches, but a side condition can fail too.
            side = 0.5 if depth + 1 >= LEAST_BREAK_DEPTH else 0
            faulty = rng.weighted(range(len(needs)), [spent + side for spent in lengths])
        for place, need in enumerate(needs):
            reusable = self._reusable.get(need.subject)
            if place and place != faulty and not lengths[place] and reusable and rng.chance(0.3):
                shared, subject = rng.choice(reusable), conditions[place].subject
                if subject != Y and all(shared.predicate != part.predicate for part in (*conditions, conclusion)):
                    conditions[place] = Literal(shared.predicate, subject, shared.object, shared.positive)
                    continue
            self.prove(need, lengths[place], place == faulty, depth + 1, pinned)
        self.rules.append(Rule(tuple(conditions), conclusion))

    def _form(self, goal: Literal) -> tuple[list[Literal], list[Literal], Literal]:
        """A rule's conditions, the facts that meet them, and its conclusion."""
        rng, subject = self._rng, goal.subject
        roll = rng.random()
        general = Literal(goal.predicate, X, goal.object, goal.positive)
        if roll < 0.17:
            other, verb = self._other(subject), self._word(VERBS)
            relation = Literal(verb, X, Y) if rng.chance(0.6) else Literal(verb, Y, X)
            conditions = [relation, Literal(self._word(rng.choice((ADJECTIVES, NOUNS))), Y)]
            return conditions, [part.bound((subject, other)) for part in conditions], general
        if roll < 0.24:
            needs = [self.fresh(rng.choice(self._names)) for _ in range(rng.between(1, 2))]
            return needs.copy(), needs, goal
        about = self._other(subject) if roll < 0.33 else subject
        needs = [self.fresh(about) for _ in range(rng.choice((1, 1, 1, 1, 1, 2, 2, 2, 2, 3)))]
        conditions = [Literal(need.predicate, X, need.object, need.positive) for need in needs]
        if len(needs) > 1 and rng.chance(0.15):
            conditions[-1] = needs[-1] = self.fresh(self._other(about))
        return conditions, needs, general if about == subject else goal

    def _state(self, fact: Literal, broken: bool, pinned: bool) -> None:
        rng, roll = self._rng, self._rng.random()
        if not broken:
            self.facts.append(fact)
            self._reusable.setdefault(fact.subject, []).append(fact)
            if roll < 0.15:
                moved = self._moved(fact)
                self.facts.append(moved.negated() if rng.chance(0.5) else moved)
        elif roll < 0.45 and pinned:
            self.facts.append(self._moved(fact))
        elif roll < 0.85:
            self.facts.append(fact.negated())

    def _moved(self, fact: Literal) -> Literal:
        """The same said of another subject, or a relation the other way round."""
        other = self._other(fact.subject)
        if fact.object and (other == fact.object or self._rng.chance(0.5)):
            return Literal(fact.predicate, fact.object, fact.subject, fact.positive)
        return Literal(fact.predicate, other, fact.object, fact.positive)

    def add_dead_ends(self, count: int) -> None:
        """Give some conclusions a second rule that never applies, so that a dead end does not settle a chain."""
        for _ in range(count):
            conclusion = self._rng.choice(self.rules).conclusion
            need = self.fresh(self._rng.choice(self._names))
            self._state(need, broken=True, pinned=False)
            self.rules.append(Rule((Literal(need.predicate, X, need.object, need.positive),), conclusion))
