"""Rules with one fact missing, and the steps that lead back to it from the statement."""

import re
from collections.abc import Iterator

from msgspec import Struct

from reasoning_core.core.answer_types import AnswerType
from reasoning_core.core.answers import unwrap, without_latex
from reasoning_core.core.errors import Skipped, Unreadable
from reasoning_core.core.fields import Integer, Slipping
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.task import Search
from reasoning_core.tasks.inference.traits import CLAIM, Claim, Claims, numbered, tidy_claim


class Rule(Struct, frozen=True, array_like=True):
    """With a verb, the conditions are on another person, to whom the conclusion's person does it, or who does it."""

    conditions: tuple[str, ...]
    conclusion: str
    verb: str = ""
    done_by_other: bool = False

    def needs(self, person: str, other: str) -> list[str]:
        """The claims from which it gives its conclusion about `person`."""
        if not self.verb:
            return [f"{person} is {quality}" for quality in self.conditions]
        link = f"{other} {self.verb} {person}" if self.done_by_other else f"{person} {self.verb} {other}"
        return [link, *[f"{other} is {quality}" for quality in self.conditions]]


class Gap(Struct, frozen=True):
    """No quality depends on itself, and each use of a rule needs at most one claim that is concluded or offered."""

    facts: tuple[str, ...]
    rules: tuple[Rule, ...]
    statement: str
    offers: tuple[str, ...]
    form: int = 0
    """Which form of sentence says the rules."""

    def people(self) -> list[str]:
        return list(dict.fromkeys([fact.partition(" ")[0] for fact in self.facts]))

    def uses(self, rule: Rule, goal: str) -> Iterator[list[str]]:
        """What `rule` needs in order to give `goal`, for each choice of its other person."""
        person, _, quality = goal.partition(" is ")
        if quality == rule.conclusion:
            yield from (rule.needs(person, other) for other in (self.people() if rule.verb else (person,)))

    def obtainable(self) -> set[str]:
        """The claims that are stated or offered, or that fit some rule's conclusion."""
        concluded = {rule.conclusion for rule in self.rules}
        return {*self.facts, *self.offers, *[f"{name} is {quality}" for name in self.people() for quality in concluded]}


class OfferedFact(AnswerType[str]):
    _CLAIM = re.compile(rf"(?:(?:the missing fact is:?|add|that) )*+[\"']?({CLAIM})\.?[\"']?", re.IGNORECASE | re.ASCII)

    def read(self, problem: Gap, text: str) -> str:
        text = " ".join(unwrap(without_latex(unwrap(text)).removeprefix("- ")).lower().split())
        if not (match := self._CLAIM.fullmatch(text.replace("isn't", "is not"))):
            raise Unreadable("not one fact")
        return tidy_claim(match[1])


def another_quality(claim: str, at: Slipping) -> str:
    """The slip that takes a condition from the wrong rule."""
    name, own = claim.partition(" is ")[0], at.problem.rules[at.step.number - 1].conditions
    others = [quality for rule in at.problem.rules for quality in rule.conditions if quality not in own]
    return f"{name} is {at.rng.choice(others)}"


class Reduce(Kind):
    """one use of a rule gives the goal from one more claim, and from stated facts"""

    form = "Rule {number} gives that {goal} if {wanted}[[, since {given}|]]."
    slips = {"wanted": another_quality}

    number: Integer
    goal: Claim
    wanted: Claim
    given: Claims = ()

    def check(self, known: "Reductions") -> None:
        gap = known.problem
        uses = [set(needs) for needs in gap.uses(numbered(gap.rules, self.number), self.goal)]
        require(uses, f"rule {self.number} does not conclude that {self.goal}")
        for claim in self.given:
            require(claim in gap.facts, f"it is not given that {claim}")
        named = {self.wanted, *self.given}
        fits = any(named <= needs <= {self.wanted, *gap.facts} for needs in uses)
        require(fits, f"that is not what rule {self.number} needs")
        known.establish((self.wanted, self.goal))
        known.goals_of.setdefault(self.wanted, []).append(self.goal)


class DeadEnd(Kind):
    """a rule for the goal needs a claim that is not stated, offered or concluded by any rule"""

    form = "Rule {number} cannot give that {goal}, since nothing gives that {lacking}."
    slips = {"lacking": another_quality}
    fails = True

    number: Integer
    goal: Claim
    lacking: Claim

    def check(self, known: "Reductions") -> None:
        gap = known.problem
        uses, obtainable = list(gap.uses(numbered(gap.rules, self.number), self.goal)), gap.obtainable()
        require(any(self.lacking in needs for needs in uses), f"rule {self.number} has no such condition")
        require(self.lacking not in obtainable, f"something can give that {self.lacking}")
        require(not any(map(obtainable.issuperset, uses)), "the rule can go by way of someone else")


class Reductions(Ledger[Gap, str]):
    """Its facts are pairs of a claim and a goal that it gives."""

    def __init__(self, problem: Gap) -> None:
        super().__init__(problem)
        self.goals_of: dict[str, list[str]] = {}

    def _leads_on(self, claim: str) -> bool:
        goals = dict.fromkeys(self.goals_of.get(claim, ()))
        return claim == self.problem.statement or any(self._leads_on(to) and self.use((claim, to)) for to in goals)

    def support(self, answer: str) -> None:
        if not self._leads_on(answer):
            raise Skipped("the lines do not lead from that fact to the statement")


def work_back(gap: Gap) -> Search:
    """Try the rules for each goal in the order of the prompt, until what is wanted is on offer."""
    obtainable, goal = gap.obtainable(), gap.statement
    while goal not in gap.offers:
        for number, rule in enumerate(gap.rules, 1):
            if uses := list(gap.uses(rule, goal)):
                needs = next(filter(obtainable.issuperset, uses), uses[0])
                if obtainable.issuperset(needs):
                    (wanted,) = [claim for claim in needs if claim not in gap.facts]
                    yield Reduce(number, goal, wanted, tuple([claim for claim in needs if claim != wanted]))
                    goal = wanted
                    break
                yield DeadEnd(number, goal, next(claim for claim in needs if claim not in obtainable))
        else:
            return None
    return goal


STEPS: Kinds[Gap, str] = Kinds(Reductions, Reduce, DeadEnd)
