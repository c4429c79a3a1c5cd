"""What a trace of `rule_deduction` has derived, and what it has ruled out."""

from collections.abc import Iterable

from msgspec import Struct

from reasoning_core.core.errors import Refuted, Skipped, Unreadable
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.engines.chaining import Facts, Literal, Rule, unify
from reasoning_core.notation.rule_english import write_clause
from reasoning_core.notation.rule_syntax import Meaning
from reasoning_core.tasks.rules.theory import DEAD_END, FALSE, MAY_HOLD, RULED_OUT, TRUE, UNKNOWN, Problem, read_problem

CLOSED = "every fact that follows has been derived"
_UNSETTLED = "the steps have not settled the statement and its negation"


class Sense(Struct, frozen=True):
    """A rule, whatever the order of its conditions."""

    conditions: frozenset[Literal]
    conclusion: Literal


def sense_of(rule: Rule) -> Sense:
    return Sense(frozenset(rule.conditions), rule.conclusion)


class Blocked(Struct, frozen=True):
    pattern: Literal


class Wanted(Struct, frozen=True):
    fact: Literal


class Deduction(Ledger[Problem, str]):
    """Its facts are each `Literal` shown or `Wanted`, each quoted rule's `Sense`, all `Blocked`, and `CLOSED`."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.theory, self.statement = read_problem(problem)
        self.at_hand = Facts(self.theory.facts)
        self.ending = Meaning()
        """What the last valid line ended in."""
        self._senses = set(map(sense_of, self.theory.rules))
        self._predicates = {literal.predicate for literal in self.theory.literals} | {self.statement.predicate}
        self._names = {*self.theory.names, self.statement.subject, self.statement.object}

    def refuse_remark(self, meaning: Meaning) -> None:
        """Rule English takes any words, so "The statement is true" and "All conditions are met" are read as well."""
        if any(map(self._is_remark, meaning.facts)) or any(map(self._is_foreign, meaning.rules)):
            raise Unreadable("it is a remark, and no fact or rule in the problem's words")

    def _is_remark(self, fact: Literal) -> bool:
        strangers = {fact.subject, fact.object} - {"", *self._names}
        # In "Since Bob is red", the first word is taken for a part of the name.
        hides_a_name = any(not self._names.isdisjoint(stranger.split()) for stranger in strangers)
        return hides_a_name or (bool(strangers) and fact.predicate not in self._predicates)

    def _is_foreign(self, rule: Rule) -> bool:
        return self._predicates.isdisjoint(part.predicate for part in (*rule.conditions, rule.conclusion))

    def require_rules(self, rules: Iterable[Rule]) -> None:
        require(self._senses.issuperset(map(sense_of, rules)), "the problem has no such rule")

    def unsupported(self, fact: Literal) -> Refuted:
        if fact in self.theory.closure:
            return Skipped(f"no step has yet shown that {write_clause(fact)}")
        return Refuted(f"the problem neither states nor gives that {write_clause(fact)}")

    def not_ruled_out(self, pattern: Literal) -> Refuted:
        if any(unify(pattern, fact) for fact in self.theory.closure):
            return Refuted(f"the problem does give that {write_clause(pattern)}")
        return Skipped(f"not every rule has been ruled out that could show that {write_clause(pattern)}")

    def blocker(self, pattern: Literal) -> Blocked | None:
        """What a line has blocked that covers `pattern`."""
        return next((wider for wider in map(Blocked, (pattern, *pattern.generalisations())) if wider in self), None)

    def failure(self, pattern: Literal) -> int:
        return DEAD_END if self.theory.is_dead_end(pattern) else RULED_OUT if self.blocker(pattern) else MAY_HOLD

    def support(self, answer: str) -> None:
        if answer != UNKNOWN:
            self.need(self.statement if answer == TRUE else self.statement.negated(), _UNSETTLED)
        elif not self.use(CLOSED):
            for side in (self.statement, self.statement.negated()):
                self.need(self.blocker(side), _UNSETTLED)

    def implied_answer(self) -> str | None:
        """The answer of a proof that simply ends in the statement or its negation."""
        if self.statement in self.ending.facts:
            return TRUE
        return FALSE if self.statement.negated() in self.ending.facts else None
