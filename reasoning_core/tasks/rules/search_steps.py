"""The steps that only a search takes: trying a rule for a goal, and finding that nothing could give a fact."""

import re
from itertools import product
from typing import Annotated

from msgspec.structs import replace

from reasoning_core.core.errors import Refuted
from reasoning_core.core.fields import Field, Slipping
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import require
from reasoning_core.engines.chaining import Literal, Rule
from reasoning_core.notation.rule_english import read_fact, read_rules, write_clause
from reasoning_core.notation.rule_syntax import Meaning
from reasoning_core.tasks.rules.ledger import Blocked, Deduction, Wanted
from reasoning_core.tasks.rules.slips import changed, reads_backwards
from reasoning_core.tasks.rules.theory import read_problem, writer_for

_AND_THAT = re.compile(r",? and that ", re.IGNORECASE)


def _leads(rule: Rule, needs: set[Literal], goal: Literal) -> bool:
    """Whether `needs` are the rule's conditions, under a binding that makes `goal` its conclusion."""
    if len(needs) > len(rule.conditions):
        return False
    terms = {term for fact in (goal, *needs) for term in (fact.subject, fact.object)}
    return any(
        rule.conclusion.bound((x, y)) == goal and {part.bound((x, y)) for part in rule.conditions} == needs
        for x, y in product(terms, terms)
    )


class Attempt(Kind):
    """a rule that would give the statement, its negation or a fact that an earlier attempt needs, and all that the rule
    then needs, joined by `and that`"""

    form = "To show that {goal}, try: {if_then} It needs that {needs}."

    goal: Annotated[str, Field(r"[^.,]++")]
    if_then: Annotated[str, Field(r"[^.]++\.")]
    needs: Annotated[
        tuple[str, ...], Field(r"[^.]++", read=lambda text: tuple(_AND_THAT.split(text)), show=" and that ".join)
    ]

    def check(self, known: Deduction) -> None:
        goal, rules = read_fact(self.goal), read_rules(self.if_then)
        needs = {read_fact(need, wildcards=True) for need in self.needs}
        known.require_rules(rules)
        require(
            any(_leads(rule, needs, goal) for rule in rules),
            f"this is not what the rule needs to give that {write_clause(goal)}",
        )
        if goal not in (known.statement, known.statement.negated()):
            known.need(Wanted(goal), f"no attempt needs that {write_clause(goal)}")
        for need in needs:
            known.establish(Wanted(need))
        known.ending = Meaning()

    def slipped(self, at: Slipping) -> "Attempt":
        """The rule is read backwards, or one of its conditions is misread."""
        (theory, _), place = read_problem(at.problem), at.rng.below(len(self.needs))
        before, need, after = self.needs[:place], self.needs[place], self.needs[place + 1 :]
        if reads_backwards(self.if_then, need, at.rng):
            return replace(self, goal=need, needs=(*before, self.goal, *after))
        taken = {part.predicate for rule in read_rules(self.if_then) for part in rule.conditions}
        wrong = changed(theory, read_fact(need, wildcards=True), taken, at.rng)
        return replace(self, needs=(*before, writer_for(at.problem)(wrong), *after))


class DeadEnd(Kind):
    """the fact is not stated, and is the conclusion of no rule"""

    form = "Dead end: no sentence states or concludes that {fact}."
    fails = True

    fact: Annotated[str, Field(r"[^.]++")]

    def check(self, known: Deduction) -> None:
        pattern = read_fact(self.fact, wildcards=True)
        if not known.theory.is_dead_end(pattern):
            source = "the problem states" if pattern in known.theory.stated else "a rule could give"
            raise Refuted(f"{source} that {write_clause(pattern)}")
        known.establish(Blocked(pattern))
        known.ending = Meaning()

    def slipped(self, at: Slipping) -> "DeadEnd | None":
        """A fact about the same name is overlooked."""
        (theory, _), fact = read_problem(at.problem), read_fact(self.fact, wildcards=True)
        stated = [other for other in theory.facts if other.subject == fact.subject and not other.object]
        return replace(self, fact=writer_for(at.problem)(at.rng.choice(stated))) if stated else None
