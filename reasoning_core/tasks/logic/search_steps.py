"""The steps that only a search has: goals, dead ends, and the making of a world."""

import re
from collections.abc import Hashable
from functools import cached_property
from typing import Annotated, Self

from msgspec.structs import replace

from reasoning_core.core.errors import Refuted, Skipped
from reasoning_core.core.fields import Field, Slipping, listed
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import require
from reasoning_core.core.steps import A
from reasoning_core.tasks.logic.english import in_english
from reasoning_core.tasks.logic.near_misses import near_miss
from reasoning_core.tasks.logic.problem import Problem
from reasoning_core.tasks.logic.reading import read_sentence
from reasoning_core.tasks.logic.sentences import Formula, World, is_name, negation, symbols
from reasoning_core.tasks.logic.steps import (
    SLIP_TRIES,
    Argument,
    Evaluate,
    Infer,
    ShowWorld,
    can_hold,
    follows,
    same_meaning,
)
from reasoning_core.tasks.logic.ways import Rules, Way, gist
from reasoning_core.tasks.logic.world_text import MAX_PEOPLE, print_world, read_world

Sentence = Annotated[Formula, Field("[^=]++", read=read_sentence, show=in_english)]
_PERSON = Field(r"[a-z][a-z0-9]*+", read=str.capitalize)
_MEMBER = re.compile(r"\w++(?=[^{}]*+\})")
_NO_WORLD = World((), ())


class Inquiry(Argument[A]):
    """An argument that also keeps the goals of the present search."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.goals: set[Hashable] = set()

    @cached_property
    def rules(self) -> Rules:
        return Rules([premise.sentence for premise in self.premises.values()])

    def untried(self, goal: Formula) -> list[Way]:
        return [way for way in self.rules.ways(goal) if way.needs is None or gist(way.needs) not in self.goals]


class Goal(Kind):
    """A line that names a sentence which is wanted, and not known."""

    sentence: Sentence

    def slipped(self, at: Slipping) -> Self | None:
        names = at.problem.names()
        for _ in range(SLIP_TRIES):
            if self.is_wrong(miss := near_miss(self.sentence, names, at.rng), at):
                return replace(self, sentence=miss)
        return None

    def is_wrong(self, miss: Formula, at: Slipping) -> bool:
        return _can_differ(miss, self.sentence, at)

    def require_cited(self, known: Inquiry[A]) -> Formula:
        """The goal that this line repeats, as it was first put."""
        if len(known.cited) != 1 or not isinstance(goal := known.cited[0], Goal):
            raise Skipped("it must cite one goal")
        require(same_meaning(self.sentence, goal.sentence), "that is not the goal of the line that it cites")
        return goal.sentence


def _can_differ(first: Formula, second: Formula, at: Slipping) -> bool:
    return can_hold([first, negation(second)], at) or can_hold([negation(first), second], at)


class Aim(Goal):
    """the hypothesis or its negation, from which a search works backwards"""

    form = "Try to show: {sentence}"

    def check(self, known: Inquiry[A]) -> None:
        ends = (known.hypothesis, negation(known.hypothesis))
        require(any(same_meaning(self.sentence, end) for end in ends), "it is neither the hypothesis nor its negation")
        known.goals = {gist(self.sentence)}

    def is_wrong(self, miss: Formula, at: Slipping) -> bool:
        return all(_can_differ(miss, end, at) for end in (self.sentence, negation(self.sentence)))


class AimAgain(Aim):
    """the same, for a second search that allows any inference"""

    rule = "aim"
    form = "Look for less direct steps to: {sentence}"


class Subgoal(Goal):
    """a new goal, citing an earlier goal and the premise by which the new one would give it"""

    form = "It is enough to show: {sentence}"

    def check(self, known: Inquiry[A]) -> None:
        goals = [step.sentence for step in known.cited if isinstance(step, Goal)]
        grounds = [step.sentence for step in known.cited if isinstance(step, Infer)]
        if len(goals) != 1 or len(grounds) > 1:
            raise Skipped("it must cite one goal, and one statement at most")
        require(follows([self.sentence, *grounds], goals[0]), "that would not give the goal that it cites")
        known.goals.add(gist(self.sentence))

    def is_wrong(self, miss: Formula, at: Slipping) -> bool:
        line, label = self.cites
        premise = read_sentence(at.problem.premises[int(str(label)[1:]) - 1])
        return can_hold([miss, premise, negation(at.steps[int(line)].sentence)], at)


class DeadEnd(Goal):
    """citing a goal that no premise has as its conclusion, unless from another goal of this search"""

    form = "Dead end, as no untried premise concludes: {sentence}"
    fails = True

    def check(self, known: Inquiry[A]) -> None:
        if ways := known.untried(self.require_cited(known)):
            raise Refuted(f"P{ways[0].number} concludes it, and has not been tried")


class GoBack(Goal):
    """citing an earlier goal that an untried premise concludes"""

    form = "Go back to the goal: {sentence}"

    def check(self, known: Inquiry[A]) -> None:
        require(known.untried(self.require_cited(known)), "no premise is left to try for that goal")


class NewWorld(Kind):
    """the people of a world that is to be built, among them all who are named"""

    form = "Start a world with no facts, whose people are {people}."

    people: Annotated[tuple[str, ...], listed(_PERSON)]

    @property
    def world(self) -> World:
        return World(tuple(dict.fromkeys(self.people)), ())

    def check(self, known: Inquiry[A]) -> None:
        if len(self.people) > MAX_PEOPLE:
            raise Skipped(f"a world has at most {MAX_PEOPLE} people")
        for name in known.problem.names():
            require(name in self.people, f"the world lacks {name}")

    def slipped(self, at: Slipping) -> "NewWorld | None":
        names = at.problem.names()
        lost = at.rng.choice(names) if names else None
        return replace(self, people=tuple("W" if one == lost else one for one in self.people)) if lost else None


def _read_facts(text: str) -> World:
    return read_world(f"people = {{{', '.join(_MEMBER.findall(text))}}}; {text}")


def _print_facts(added: World) -> str:
    return print_world(added).partition("; ")[2].removesuffix(".")


class AddFacts(Kind):
    """citing the world so far. ADDED is like `tall = {Ann}; likes = {(Ann, Bob)}`, and the sentence then holds"""

    form = "Add {added}, to make this true: {sentence}"

    added: Annotated[World, Field(r"[^:=]*+=[^:]*\}", read=_read_facts, show=_print_facts)]
    sentence: Sentence
    world: World = _NO_WORLD
    """With all that has been added. Its check finds it, for the lines that cite it."""

    def check(self, known: Inquiry[A]) -> None:
        if len(known.cited) != 1 or not isinstance(known.cited[0], (NewWorld, AddFacts, ShowWorld)):
            raise Skipped("it must cite one world")
        before = known.cited[0].world
        for person in (*self.added.people, *filter(is_name, symbols(self.sentence))):
            require(person in before.people, f"the world lacks {person}")
        self.world = World(before.people, before.facts + self.added.facts)
        require(self.world.satisfies(self.sentence), "the sentence is false with these facts")

    def slipped(self, at: Slipping) -> "AddFacts | None":
        names = at.problem.names()
        for _ in range(SLIP_TRIES):
            if not self.world.satisfies(miss := near_miss(self.sentence, names, at.rng)):
                return replace(self, sentence=miss)
        return None


KINDS = (Aim, AimAgain, Subgoal, DeadEnd, GoBack, NewWorld, AddFacts, Infer, ShowWorld, Evaluate)
"""Those of both tasks. The last three come last, as their forms fit almost any line."""
