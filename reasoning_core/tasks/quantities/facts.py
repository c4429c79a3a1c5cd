"""What chains of definitions and experiments of chance decide of free text."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.kits.expressions.facts import ModularFacts
from reasoning_core.kits.mentions import any_of, opens_clause, subject
from reasoning_core.kits.statements import NEGATION, decided
from reasoning_core.tasks.quantities.chances import CONDITIONAL, LIKELIER, Chances, Event, Experiment, Outcome
from reasoning_core.tasks.quantities.number_operations import Definitions, Power, Remainder, Reread, Simultaneous

_SIDE = r"(?:[-+*/^÷\d ]|\b(?:mod|gcd|lcm|phi|[a-zφστ]\d?)\b|\((?:[^()=]|\([^()=]*+\))*+\)){1,80}+= ?"


class DefinitionFacts(ModularFacts):
    def __init__(self, problem: Definitions) -> None:
        self._values = problem.values()
        reducing = Remainder | Power | Simultaneous
        moduli = {each.modulus for each in problem.definitions if isinstance(each, reducing)}
        super().__init__(moduli | {each.divisor for each in problem.definitions if isinstance(each, Simultaneous)})
        rereadings = [each for each in problem.definitions if isinstance(each, Reread)]
        self._bases = {2, *(base for each in rereadings for base in (each.base, each.read_in))}
        stated = rf" ?= ?(?:{_SIDE}){{0,5}}(?P<value>\d{{1,30}})(?=\.?$|, (?:so|and)\b| and\b)"
        self._form = re.compile(subject(any_of(self._values)) + stated)

    def statements(self, sentence: str) -> Iterator[Statement]:
        return decided(self._form, "" if NEGATION.search(sentence) else sentence, self._holds)

    def _holds(self, match: re.Match[str]) -> bool | None:
        value, digits = self._values[match["subject"].lower()], match["value"]
        if not opens_clause(match):
            return None
        if int(digits) == value:
            return True
        in_other_bases = [int(digits, base) for base in self._bases if int(max(digits)) < base]
        return None if value in in_other_bases else False


class ChanceFacts(Facts):
    terms = re.compile(r"\bP\((?:(?P<letter>[AB])|(?P<value>\d{1,3}) after step (?P<stage>\d{1,2}))\)")
    tolerance = 0.005

    def __init__(self, problem: Experiment) -> None:
        self._problem = problem

    @cached_property
    def _chances(self) -> Chances:
        return Chances(self._problem.start, self._problem.others, self._problem.stages)

    def value(self, term: str) -> Fraction | None:
        """Under a condition, a writer may leave it unsaid. Letters are ours only where the question gives them."""
        problem, match = self._problem, self.terms and self.terms.fullmatch(term)
        if not match or problem.asks == CONDITIONAL:
            return None
        if letter := match["letter"]:
            return self._chances.of(Outcome(problem.events["AB".index(letter)])) if problem.asks == LIKELIER else None
        stage, value = int(match["stage"]), int(match["value"])
        return self._chances.of(Outcome(Event(stage, value, value))) if 0 < stage <= len(problem.stages) else None
