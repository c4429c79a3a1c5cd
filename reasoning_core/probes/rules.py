"""Probes of `rule_deduction`: answers that cut a corner of the reasoning."""

from collections.abc import Callable

from reasoning_core.core.probes import Probe, Probes
from reasoning_core.engines.chaining import Literal
from reasoning_core.tasks.rules.theory import FALSE, TRUE, UNKNOWN, Problem, Theory, read_problem


def _better(score: Callable[[Theory, Literal], int]) -> Probe[Problem]:
    """Choose whichever of the statement and its negation scores more."""

    def answer(problem: Problem) -> str:
        theory, statement = read_problem(problem)
        lead = score(theory, statement) - score(theory, statement.negated())
        return TRUE if lead > 0 else FALSE if lead < 0 else UNKNOWN

    return answer


def _best_rule(score: Callable[[Theory, list[Literal]], int]) -> Probe[Problem]:
    """Choose the side that has the rule whose conditions score most."""

    def of_goal(theory: Theory, goal: Literal) -> int:
        rules = [(theory.rules[place], binding) for place, binding in theory.rules_for(goal)]
        needs = [[part.bound(binding).pattern() for part in rule.conditions] for rule, binding in rules]
        return max([score(theory, parts) for parts in needs], default=0)

    return _better(of_goal)


def _mentioned(theory: Theory, parts: list[Literal]) -> bool:
    words = {*theory.concluding, *(fact.predicate for fact in theory.facts)}
    return all(part.predicate in words for part in parts)


RULE_DEDUCTION = Probes[Problem](
    fingerprints={
        "the last rule about the statement": _better(
            lambda theory, goal: max(dict(theory.rules_for(goal)), default=-1)
        ),
        "the rule whose conditions are mentioned elsewhere": _best_rule(_mentioned),
        "the rule with no dead end one step back": _best_rule(
            lambda theory, parts: not any(map(theory.is_dead_end, parts))
        ),
        "the rule with more conditions stated": _best_rule(
            lambda theory, parts: sum(part in theory.stated for part in parts)
        ),
        "the statement's sign": _better(lambda _, goal: goal.positive),
    }
)
