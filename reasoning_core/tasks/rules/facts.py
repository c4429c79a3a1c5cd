"""What a theory decides of the facts in free text."""

from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.statements import ClauseFacts
from reasoning_core.notation.rule_english import read_fact
from reasoning_core.tasks.rules.theory import Problem, read_problem


class TheoryFacts(ClauseFacts):
    def __init__(self, problem: Problem) -> None:
        self._theory = read_problem(problem)[0]
        self._predicates = {(literal.predicate, bool(literal.object)) for literal in self._theory.literals}

    def decide(self, clause: str) -> bool | None:
        try:
            fact = read_fact(clause)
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
