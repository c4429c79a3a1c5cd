"""The steps of the logic tasks: inferences that cite their grounds, and worlds in which the premises hold."""

from collections.abc import Sequence
from typing import Annotated

from msgspec.structs import replace

from reasoning_core.core.errors import Refuted, Skipped, Undecided
from reasoning_core.core.fields import Field, Slipping, Truth, flipped
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.steps import A
from reasoning_core.tasks.logic.english import in_english
from reasoning_core.tasks.logic.near_misses import near_miss
from reasoning_core.tasks.logic.problem import Problem
from reasoning_core.tasks.logic.reading import read_sentence
from reasoning_core.tasks.logic.sentences import About, Both, Formula, Is, Relates, World, negation, symbols
from reasoning_core.tasks.logic.tableau import entails
from reasoning_core.tasks.logic.world_text import print_world, read_world
from reasoning_core.tasks.logic.worlds import Conflict, Worlds

MAX_LINE = 8_000
SLIP_TRIES = 20


class Argument(Ledger[Problem, A]):
    """Its facts are True and False: the values that the hypothesis was found to have in some world."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.hypothesis = read_sentence(problem.hypothesis)
        self.premises = {
            f"P{number}": Infer(read_sentence(premise), frozenset([number]))
            for number, premise in enumerate(problem.premises, 1)
        }
        self.settling: dict[int, frozenset[int]] = {}
        """The lines that state the hypothesis or its negation, each with the premises behind it."""

    def given(self, label: str) -> "Infer | None":
        return self.premises.get(label)


class Infer(Kind):
    """a sentence, in the premises' English, that follows from the two statements it cites, or from one and plain facts
    about named people. A proof ends in the hypothesis or its negation"""

    form = "{sentence}"

    sentence: Annotated[Formula, Field("[^=]++", read=read_sentence, show=in_english)]
    premises: frozenset[int] = frozenset()
    """The numbers of the premises behind it. Its check finds them, for the lines that cite it."""

    def check(self, known: Argument[A]) -> None:
        require(all(isinstance(step, Infer) for step in known.cited), "nothing follows from a goal, or from one world")
        grounds = list(dict.fromkeys(step.sentence for step in known.cited))
        facts = sum(isinstance(ground, About) and isinstance(ground.body, (Is, Relates)) for ground in grounds)
        if len(grounds) - facts + bool(facts) > 2:
            raise Skipped("a step uses at most two statements, or one with plain facts")
        if not follows(grounds, self.sentence):
            raise Refuted("it does not follow from what it cites") if grounds else Skipped("it cites nothing")
        self.premises = frozenset(number for step in known.cited for number in step.premises)
        self._settle(known)

    def grant(self, known: Argument[A]) -> None:
        if not follows([premise.sentence for premise in known.premises.values()], self.sentence):
            raise Skipped("the premises do not entail it")
        # A leap does not say which premises it needs.
        self.premises = frozenset(range(1, len(known.premises) + 1))
        self._settle(known)

    def _settle(self, known: Argument[A]) -> None:
        if any(same_meaning(self.sentence, goal) for goal in (known.hypothesis, negation(known.hypothesis))):
            known.settling[known.position] = self.premises

    def slipped(self, at: Slipping) -> "Infer | None":
        """A near miss of the sentence that is false in some world where its grounds are true."""
        rng, names, premises = at.rng, at.problem.names(), at.problem.premises
        grounds = [
            at.steps[cite].sentence if isinstance(cite, int) else read_sentence(premises[int(cite[1:]) - 1])
            for cite in self.cites
        ]
        for _ in range(SLIP_TRIES):
            miss = near_miss(self.sentence, names, rng)
            if can_hold([negation(miss), *grounds], at):
                return replace(self, sentence=miss)
        return None if isinstance(self.sentence, Both) else replace(self, sentence=negation(self.sentence))


class ShowWorld(Kind):
    """where WORLD is like `people = {Ann, Bob, X}; tall = {Ann, X}; likes = {(Ann, Bob)}.`"""

    rule = "world"
    form = "[[Every premise holds in this world, where all else is false: |{opening}|]]{world}"

    world: Annotated[World, Field("[^:=]*+=[^:]*+", read=read_world, show=print_world)]
    opening: Annotated[str, Field(".*:")] = ""

    def check(self, known: Argument[A]) -> None:
        for name in known.problem.names():
            require(name in self.world.people, f"the world lacks {name}")
        for label, premise in known.premises.items():
            require(self.world.satisfies(premise.sentence), f"{label} is false in this world")

    def slipped(self, at: Slipping) -> "ShowWorld | None":
        """The world with one fact moved to another person, so that a premise fails."""
        people = self.world.people
        for _ in range(SLIP_TRIES if self.world.facts else 0):
            facts = list(self.world.facts)
            place = at.rng.below(len(facts))
            facts[place] = moved = (*facts[place][:-1], at.rng.choice(people))
            if moved in self.world.facts:
                continue
            facts.sort(key=lambda fact: (fact[0], *map(people.index, fact[1:])))
            wrong = World(people, tuple(facts))
            if not all(wrong.satisfies(read_sentence(premise)) for premise in at.problem.premises):
                return replace(self, world=wrong)
        return None


class Evaluate(Kind):
    """`true` or `false`, citing the world. A hypothesis that the premises leave open needs one of each"""

    form = "The hypothesis is {value} in [[that|this]] world."
    slips = {"value": flipped}

    value: Truth

    def check(self, known: Argument[A]) -> None:
        if len(known.cited) != 1 or not isinstance(known.cited[0], ShowWorld):
            raise Skipped("it must cite one world")
        value = known.cited[0].world.satisfies(known.hypothesis)
        require(self.value == value, f"the hypothesis is {str(value).lower()} in that world")
        known.establish(value)


def can_hold(sentences: Sequence[Formula], at: Slipping) -> bool:
    """Whether one try finds a world in which all are true. Slips use it, as they may not ask the tableau."""
    worlds = Worlds([*at.problem.names(), "X", "Y", "Z"], 1)
    try:
        for sentence in at.rng.shuffled(sentences):
            worlds.demand(sentence, True, 1, at.rng)
    except Conflict:
        return False
    return True


def follows(grounds: Sequence[Formula], sentence: Formula) -> bool:
    try:
        return entails(grounds, sentence)
    except Undecided:
        raise Skipped("it is too large an inference for one step") from None


def same_meaning(first: Formula, second: Formula) -> bool:
    if set(symbols(first)) != set(symbols(second)):
        return False
    try:
        return entails([first], second) and entails([second], first)
    except Undecided:
        return False
