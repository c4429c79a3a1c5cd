"""Theories of defaults about one person: what they establish, and the steps that show it."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Struct

from reasoning_core.core.fields import INTEGER, Integer
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.tasks.inference.traits import Claim, Claims, denied, numbered, opposite, trait_of

TRUE, FALSE, UNKNOWN = LABELS = ("True", "False", "Unknown")


class Default(Struct, frozen=True, array_like=True):
    conditions: tuple[str, ...]
    conclusion: str
    exception: str = ""


class Theory(Struct, frozen=True):
    """No rule concludes a stated trait, and no trait depends on itself. At most one rule a side ever applies."""

    name: str
    facts: tuple[str, ...]
    rules: tuple[Default, ...]
    priorities: tuple[tuple[int, int], ...]
    """The numbers, from 1, of a rule and of one that it overrides."""
    statement: str
    variant: str
    form: int = 0
    """Which form of sentence says the rules."""

    def claim(self, quality: str) -> str:
        return f"{self.name} is {quality}"


class Applies(Kind):
    """a rule's conditions are established, and its exception is not"""

    form = "Rule {number} suggests that {conclusion}, since {conditions}[[ and nothing shows that {exception}|]]."
    slips = {"conclusion": denied}

    number: Integer
    conclusion: Claim
    conditions: Claims
    exception: Claim = ""

    def check(self, known: "Findings") -> None:
        rule, claim = numbered(known.problem.rules, self.number), known.problem.claim
        require(self.conclusion == claim(rule.conclusion), f"rule {self.number} suggests that {claim(rule.conclusion)}")
        require(set(self.conditions) == set(map(claim, rule.conditions)), "those are not the rule's conditions")
        require(self.exception in ("", claim(rule.exception)), "that is not the rule's exception")
        require(self.number in known.truth.applying, f"rule {self.number} does not apply")
        for quality in (*rule.conditions, rule.exception):
            known.need_settled(quality)
        known.establish(self.number)


class Unmet(Kind):
    """one of a rule's conditions is not established"""

    form = "Rule {number} does not apply, since nothing shows that {condition}."
    slips = {"condition": denied}

    number: Integer
    condition: Claim

    def check(self, known: "Findings") -> None:
        quality = known.quality(self.condition)
        require(quality in numbered(known.problem.rules, self.number).conditions, "the rule has no such condition")
        require(quality not in known.truth.established, f"in fact {self.condition}")
        known.need_settled(quality)
        known.establish(self.number)


class Excepted(Kind):
    """a rule's exception is established"""

    form = "Rule {number} is set aside by its exception, since {exception}."
    slips = {"exception": denied}

    number: Integer
    exception: Claim

    def check(self, known: "Findings") -> None:
        quality = known.quality(self.exception)
        require(quality == numbered(known.problem.rules, self.number).exception, "that is not the rule's exception")
        require(quality in known.truth.established, f"nothing shows that {self.exception}")
        known.need_settled(quality)
        known.establish(self.number)


Other = Annotated[int, INTEGER]


class Wins(Kind):
    """once all rules on a trait are examined, one that applies is unopposed or overrides its rival"""

    form = "So {conclusion}, by rule {number}[[, which overrides rule {rival}|]]."
    slips = {"conclusion": denied}

    conclusion: Claim
    number: Integer
    rival: Other = 0

    def check(self, known: "Findings") -> None:
        quality, applying = known.quality(self.conclusion), known.truth.applying
        rule = numbered(known.problem.rules, self.number)
        require(quality == rule.conclusion, f"rule {self.number} suggests that {known.problem.claim(rule.conclusion)}")
        require(self.number in applying and quality in known.truth.established, f"rule {self.number} does not prevail")
        overrides = (self.number, self.rival) in known.problem.priorities
        require(overrides or not self.rival, f"rule {self.number} does not override rule {self.rival}")
        known.settle(trait_of(quality))


class StaysOpen(Kind):
    """once all rules on a trait are examined, none applies, or two clash and neither overrides the other"""

    form = "So it stays open whether {question}: [[rules {first} and {second} clash|no rule applies]]."

    question: Claim
    first: Other = 0
    second: Other = 0

    def check(self, known: "Findings") -> None:
        trait, truth = trait_of(known.quality(self.question)), known.truth
        require(not {trait, opposite(trait)} & truth.established, "that does not stay open")
        applying = truth.applying.intersection(truth.rules_on.get(trait, ()))
        require(applying == {self.first, self.second} - {0}, "those are not the rules that apply")
        known.settle(trait)


class Reasoner:
    """Settles a trait by examining each rule on it, after the traits that the rule depends on."""

    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self.established = set(theory.facts)
        self.applying: set[int] = set()
        self.steps: list[Kind] = []
        self.rules_on: dict[str, list[int]] = {}
        self._lines: dict[str, tuple[int, ...]] = {}
        for number, rule in enumerate(theory.rules, 1):
            self.rules_on.setdefault(trait_of(rule.conclusion), []).append(number)

    def verdict(self) -> str:
        statement = self.theory.statement
        self.settle(statement)
        return TRUE if statement in self.established else FALSE if opposite(statement) in self.established else UNKNOWN

    def settle(self, quality: str) -> tuple[int, ...]:
        """The position of the step that settles the quality's trait, or none if no rule is about it."""
        trait = trait_of(quality)
        if trait not in self.rules_on:
            return ()
        if trait not in self._lines:
            numbers = self.rules_on[trait]
            cites = tuple([self._add(self._examine(number)) for number in numbers])
            applying = [number for number in numbers if number in self.applying]
            self._lines[trait] = (self._add(self._weigh(trait, applying, cites)),)
        return self._lines[trait]

    def _add(self, step: Kind) -> int:
        self.steps.append(step)
        return len(self.steps) - 1

    def _examine(self, number: int) -> Kind:
        rule, claim = self.theory.rules[number - 1], self.theory.claim
        cites: tuple[int, ...] = ()
        for condition in rule.conditions:
            line = self.settle(condition)
            if condition not in self.established:
                return Unmet(number, claim(condition), cites=line)
            cites += line
        line = self.settle(rule.exception)
        if rule.exception in self.established:
            return Excepted(number, claim(rule.exception), cites=line)
        self.applying.add(number)
        exception = rule.exception and claim(rule.exception)
        return Applies(
            number, claim(rule.conclusion), tuple(map(claim, rule.conditions)), exception, cites=cites + line
        )

    def _weigh(self, trait: str, applying: Sequence[int], cites: tuple[int, ...]) -> Kind:
        theory = self.theory
        for number in applying:
            conclusion = theory.rules[number - 1].conclusion
            rivals = [other for other in applying if theory.rules[other - 1].conclusion != conclusion]
            if all((number, rival) in theory.priorities for rival in rivals):
                self.established.add(conclusion)
                return Wins(theory.claim(conclusion), number, *rivals[:1], cites=cites)
        return StaysOpen(theory.claim(trait), *applying[:2], cites=cites)


class Findings(Ledger[Theory, str]):
    """Its facts are the numbers of the rules examined, and the traits settled."""

    def __init__(self, problem: Theory) -> None:
        super().__init__(problem)
        self.truth = Reasoner(problem)
        for trait in self.truth.rules_on:
            self.truth.settle(trait)

    def quality(self, claim: str) -> str:
        name, _, quality = claim.partition(" is ")
        require(name == self.problem.name, f"the question is about what {self.problem.name} is")
        return quality

    def need_settled(self, quality: str) -> None:
        if (trait := trait_of(quality)) in self.truth.rules_on:
            self.need(trait, f"no line has settled whether {self.problem.claim(trait)}")

    def settle(self, trait: str) -> None:
        for number in self.truth.rules_on.get(trait, ()):
            self.need(number, f"rule {number} has not been examined")
        self.establish(trait)

    def support(self, answer: str) -> None:
        self.need_settled(self.problem.statement)


STEPS: Kinds[Theory, str] = Kinds(Findings, Applies, Unmet, Excepted, Wins, StaysOpen)
