"""A problem as text, and what its sentences mean."""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache, partial

from msgspec import Struct

from reasoning_core.engines.chaining import Binding, Closure, Facts, Literal, Rule, X, Y, chain, unify
from reasoning_core.notation.rule_english import read_fact, read_sentence, write_clause

TRUE, FALSE, UNKNOWN = LABELS = ("True", "False", "Unknown")
MAY_HOLD, RULED_OUT, DEAD_END = range(3)
"""How plainly a condition fails, as `chaining.obstacles` ranks it."""

Writer = Callable[[Literal], str]


class Problem(Struct, frozen=True, omit_defaults=True):
    sentences: tuple[str, ...]
    statement: str
    variant: str = ""


class Theory:
    """Facts and rules, with the sentence that states each rule."""

    def __init__(self, facts: list[Literal], rules: list[Rule], wordings: list[str]) -> None:
        self.facts = facts
        self.rules = rules
        self.wordings = wordings

    @cached_property
    def closure(self) -> Closure:
        return chain(self.facts, self.rules)

    @cached_property
    def literals(self) -> list[Literal]:
        return [*self.facts, *(part for rule in self.rules for part in (*rule.conditions, rule.conclusion))]

    @cached_property
    def names(self) -> list[str]:
        terms = dict.fromkeys([term for literal in self.literals for term in (literal.subject, literal.object)])
        return [term for term in terms if term not in ("", X, Y)]

    @cached_property
    def stated(self) -> Facts:
        return Facts(self.facts)

    @cached_property
    def concluding(self) -> dict[str, list[int]]:
        """The positions of the rules that conclude each predicate."""
        positions: dict[str, list[int]] = {}
        for position, rule in enumerate(self.rules):
            positions.setdefault(rule.conclusion.predicate, []).append(position)
        return positions

    def rules_for(self, pattern: Literal) -> list[tuple[int, Binding]]:
        """The rules whose conclusion fits, by position, each with the binding that makes it fit."""
        return [
            (position, binding)
            for position in self.concluding.get(pattern.predicate, ())
            if (binding := unify(self.rules[position].conclusion, pattern))
        ]

    def is_dead_end(self, pattern: Literal) -> bool:
        """Whether no fact states this and no rule concludes it."""
        return pattern not in self.stated and not self.rules_for(pattern)

    def answer(self, statement: Literal) -> str:
        return TRUE if statement in self.closure else FALSE if statement.negated() in self.closure else UNKNOWN


@lru_cache(maxsize=8)
def read_problem(problem: Problem) -> tuple[Theory, Literal]:
    """The theory and the statement. Raises `Unreadable`."""
    theory = Theory([], [], [])
    for sentence in problem.sentences:
        facts, rules = read_sentence(sentence)
        theory.facts += facts
        theory.rules += rules
        theory.wordings += [sentence] * len(rules)
    return theory, read_fact(problem.statement)


def writer_for(problem: Problem) -> Writer:
    """Writes facts in the problem's own spellings."""
    words = frozenset(re.findall(r"[\w'-]+", " ".join((*problem.sentences, problem.statement)).lower()))
    return partial(write_clause, known=words)
