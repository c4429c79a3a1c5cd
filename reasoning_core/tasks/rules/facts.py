"""What a theory decides of the facts in free text."""

import re

from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.statements import ClauseFacts
from reasoning_core.notation.rule_english import read_fact
from reasoning_core.tasks.rules.theory import Problem, read_problem

_PRONOUN = re.compile(r"(?:he|she|it|him|her)(?= )", re.IGNORECASE)
_FILLER = re.compile(r" (?:also|now|then|indeed|too|as well)\b")


def _plain(clause: str) -> str:
    return _FILLER.sub("", clause.replace(" must be ", " is "))


class TheoryFacts(ClauseFacts):
    def __init__(self, problem: Problem) -> None:
        self._theory = read_problem(problem)[0]
        self._predicates = {(literal.predicate, bool(literal.object)) for literal in self._theory.literals}

    def decide_sequel(self, clause: str, before: list[str]) -> bool | None:
        facts = [read_fact(_plain(earlier)) for earlier in before[-3:]]
        names, pronoun = [facts[-1].subject], _PRONOUN.match(clause)
        if pronoun:
            names = [name for fact in facts for name in (fact.subject, fact.object) if name]
            clause = clause[pronoun.end() + 1 :]
        verdicts = [{self.decide(f"{name} {verb}{clause}") for verb in ("", "is ")} for name in names]
        # With a pronoun, it must be false of everyone who may be meant.
        return (
            True if any(True in one for one in verdicts) else False if all(False in one for one in verdicts) else None
        )

    def decide(self, clause: str) -> bool | None:
        try:
            fact = read_fact(_plain(clause))
        except Unreadable:
            return None
        theory = self._theory
        is_named = fact.subject in theory.names and fact.object in ("", *theory.names)
        if not is_named or (fact.predicate, bool(fact.object)) not in self._predicates:
            return None
        if fact in theory.closure:
            return True
        # "Bob is not red" may be loose for "nothing shows that Bob is red".
        return False if fact.positive or fact.negated() in theory.closure else None
