"""Build the premises of a problem from its proof, together with the worlds that show what does not follow.

Two arguments of the same size are grown backwards, one from the hypothesis and one from its negation. In the rival
argument, one premise gives way to a near miss.

World 0 satisfies every premise and the main argument's conclusion. In all the other worlds that conclusion is false,
and each premise of the main argument is excused in some of them, where every other premise holds. So the premises are
consistent, no proof does without any premise of the main argument, and if one of those gives way to a near miss too,
the hypothesis is open.
"""

from __future__ import annotations

from typing import NamedTuple

from msgspec import Struct

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.tasks.logic.english import STYLES, in_english
from reasoning_core.tasks.logic.inferences import grounds
from reasoning_core.tasks.logic.phrases import Lexicon, near_miss
from reasoning_core.tasks.logic.sentences import Both, Exists, Formula, Overlaps, World, negation, symbols
from reasoning_core.tasks.logic.vocabulary import NAMES
from reasoning_core.tasks.logic.worlds import Conflict, Worlds

STEP_TRIES = 25
MISS_TRIES = 6
_FLAW = -1
"""The excuse of a premise that gives way to a near miss: it need not hold in any world."""


class Plan(NamedTuple):
    size: int
    """The number of premises in each argument."""
    twins: float
    """The chance that a premise has a near miss beside it."""
    word_reuse: float
    """The chance that a new phrase takes a word that is already in use, which tangles the two arguments."""
    detour: int = 0
    """The number of premises in a second route to one line of the proof, or 0 for none."""


class Proof(Struct):
    """A sentence with the two that give it, or else a premise."""

    sentence: Formula
    parts: tuple[Proof, ...] = ()
    number: int = 0
    """A premise's place in the prompt, from 1."""

    def numbers(self) -> list[int]:
        return [number for part in self.parts for number in part.numbers()] if self.parts else [self.number]


class _Goal(Struct):
    """A line still to be derived, from as many premises as it has excuses."""

    proof: Proof
    excuses: list[int]
    """For each of those premises, the worlds where it may be false."""


def topic(hypothesis: Formula) -> str:
    """The split key: the symbols of the hypothesis, which no rewording changes."""
    return ",".join(sorted(symbols(hypothesis)))


class Debate:
    """The premises and hypothesis of one problem. `verdict` is "entailment", "contradiction" or "neutral"."""

    def __init__(self, draw: Draw, verdict: str, plan: Plan) -> None:
        self._draw, self._plan = draw, plan
        self._nesting = min(2, draw.whole(0.4 + draw.level / 4))
        self._stated: list[Proof] = []
        self._lines: list[_Goal] = []
        """The main argument's lines."""
        try:
            self.hypothesis = draw.in_split(self._open, topic)
            self._argue(verdict)
        except Conflict:
            raise Reject("the worlds allow no next step") from None
        self.premises = self._present()

    def _open(self) -> Formula:
        """A hypothesis, with which a new lexicon starts."""
        draw = self._draw
        people = draw.sample(NAMES, 4 if draw.level < 3 else 5)
        self._lexicon = Lexicon(draw, people, bushiness=0.5 + draw.level / 15, word_reuse=self._plan.word_reuse)
        hypothesis = self._lexicon.sentence(min(1, self._nesting))
        self._lexicon.keep()
        return hypothesis

    def _argue(self, verdict: str) -> None:
        draw, size, detour = self._draw, self._plan.size, self._plan.detour
        self._affirmed = draw.chance(0.5) if verdict == "neutral" else verdict == "entailment"
        goal = self.hypothesis if self._affirmed else negation(self.hypothesis)
        # With a detour, each premise is excused once beside each premise of the other route.
        width = detour or 1
        self._worlds = worlds = Worlds(self._lexicon.people, 1 + size * width)
        worlds.demand(goal, True, 1, draw)
        worlds.demand(goal, False, worlds.all - 1, draw)
        intact = [((1 << width) - 1) << 1 + place * width for place in range(size)]
        # A neutral problem is built like the others, so that it looks like them, but then loses one premise.
        self._lost = draw.choice(intact) if verdict == "neutral" else 0
        self.proof, rival = Proof(goal), Proof(negation(goal))
        # Growing the two in step keeps either from having the first choice of inferences.
        flawed = [0] * size
        flawed[draw.below(size)] = _FLAW
        self._grow(draw.shuffled([_Goal(self.proof, intact), _Goal(rival, flawed)]))
        self.detour = self._add_detour(detour) if detour else None

    def undecided_worlds(self) -> list[tuple[World, bool]]:
        """For a neutral problem: two worlds that satisfy the premises, each with the value of the hypothesis."""
        lane = self._lost.bit_length() - 1
        return [(self._worlds.world(0), self._affirmed), (self._worlds.world(lane), not self._affirmed)]

    def _add_detour(self, size: int) -> tuple[Proof, Proof]:
        """A line of the proof, and a second proof of it that is no shorter."""
        line = self._draw.choice([line for line in self._lines if len(line.excuses) <= size])
        column = sum(1 << 1 + place * size for place in range(self._plan.size))
        second, excused = Proof(line.proof.sentence), sum(line.excuses)
        self._grow([_Goal(second, [excused & column << place for place in range(size)])])
        return line.proof, second

    def _grow(self, pending: list[_Goal]) -> None:
        worlds = self._worlds
        for goal in pending:
            taken, settled = list(symbols(goal.proof.sentence)), worlds.facts
            for _ in range(STEP_TRIES):
                worlds.facts = dict(settled)
                self._lexicon.start(taken)
                try:
                    parts, stated = self._step(goal.proof.sentence, goal.excuses)
                    break
                except Conflict:
                    continue
            else:
                raise Conflict
            self._lexicon.keep()
            self._stated += stated
            goal.proof.parts = (parts[0].proof, parts[1].proof)
            pending += [part for part in parts if len(part.excuses) > 1]
            if goal.excuses[0] > 0:
                self._lines += [part for part in parts if not _is_leaf(part.proof.sentence)]

    def _step(self, goal: Formula, excuses: list[int]) -> tuple[list[_Goal], list[Proof]]:
        """Two grounds for the goal with their shares of the excuses, and the premises that this adds."""
        draw, worlds, size = self._draw, self._worlds, len(excuses)
        first, second = grounds(goal, self._lexicon, self._nesting)
        cut = size - 1 if _is_leaf(second) or draw.random() < 0.6 else draw.between(1, size - 1)
        parts = [_Goal(Proof(first), excuses[:cut]), _Goal(Proof(second), excuses[cut:])]
        stated = []
        for part in parts:
            if _FLAW not in part.excuses:
                worlds.demand(part.proof.sentence, True, worlds.all ^ sum(part.excuses), draw)
        for part in parts:
            if len(part.excuses) > 1:
                continue
            sentence, excuse = part.proof.sentence, part.excuses[0]
            gives_way = excuse == _FLAW or 0 < excuse == self._lost
            premise = self._miss(sentence, None, worlds.all & (excuse | 1)) if gives_way else part.proof
            if premise is None:
                raise Conflict
            stated.append(premise)
            if draw.random() < self._plan.twins and (twin := self._miss(sentence, premise.sentence, worlds.all)):
                stated.append(twin)
        return parts, stated

    def _miss(self, sentence: Formula, sibling: Formula | None, where: int) -> Proof | None:
        """A near miss of the sentence that is true in these worlds: a twin for `sibling`, or else a flaw.

        A flaw that added a "not" would let the count of negations along either argument give the label away.
        """
        worlds, settled = self._worlds, self._worlds.facts
        for _ in range(MISS_TRIES):
            miss = near_miss(sentence, self._lexicon.names, self._draw, may_negate=sibling is not None)
            if miss not in (sentence, sibling):
                worlds.facts = dict(settled)
                try:
                    worlds.demand(miss, True, where, self._draw)
                    return Proof(miss)
                except Conflict:
                    continue
        worlds.facts = settled
        return None

    def _present(self) -> tuple[str, ...]:
        draw, texts = self._draw, []
        if len({premise.sentence for premise in self._stated}) < len(self._stated):
            raise Reject("a premise is repeated")
        draw.shuffle(self._stated)
        for number, premise in enumerate(self._stated, 1):
            premise.number = number
            sentence, roll = premise.sentence, draw.below(2 * STYLES)
            if roll >= STYLES and isinstance(sentence, (Exists, Both)) and not _is_leaf(sentence):
                sentence = type(sentence)(sentence.right, sentence.left, sentence.positive)
            texts.append(in_english(sentence, roll % STYLES))
        return tuple(texts)


def _is_leaf(sentence: Formula) -> bool:
    """A rule between two relations is always a premise."""
    return isinstance(sentence, Exists) and isinstance(sentence.right, Overlaps)
