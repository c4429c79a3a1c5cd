"""The solver's steps: a proof of a fact, or the reasons why there is none."""

from collections.abc import Iterable

from reasoning_core.engines.chaining import Binding, Facts, Literal, obstacles
from reasoning_core.tasks.rules.steps import Apply, Block, Reason, listing
from reasoning_core.tasks.rules.theory import DEAD_END, MAY_HOLD, RULED_OUT, Theory, Writer


def derivations(theory: Theory, facts: Iterable[Literal], write: Writer) -> list[Apply]:
    """A step for each derived fact. They are given in an order that puts each after those it needs."""
    steps: list[Apply] = []
    positions: dict[Literal, int] = {}
    for fact in facts:
        if derivation := theory.closure[fact]:
            rule, premises = derivation
            cites = tuple([positions[premise] for premise in premises if premise in positions])
            positions[fact] = len(steps)
            steps.append(Apply(theory.wordings[rule], write(fact), listing(premises, write), cites=cites))
    return steps


class Failures:
    """Shows that facts do not follow, in a theory where no rule leads back to its own conditions."""

    def __init__(self, theory: Theory, write: Writer) -> None:
        self.steps: list[Block] = []
        self._theory = theory
        self._write = write
        self._derived = Facts(theory.closure)
        self._positions: dict[Literal, int] = {}

    def _fails(self, pattern: Literal) -> int:
        return MAY_HOLD if pattern in self._derived else RULED_OUT if self._theory.rules_for(pattern) else DEAD_END

    def show(self, goal: Literal) -> int:
        """The position of the step that rules `goal` out."""
        if goal in self._positions:
            return self._positions[goal]
        theory, write = self._theory, self._write
        stated: list[Reason] = []
        cites: list[int] = []
        for position, binding in theory.rules_for(goal):
            conditions = theory.rules[position].conditions
            reasons = obstacles(conditions, binding, self._fails, theory.names)
            assert reasons, "a rule that is not stopped would have derived the goal"
            deeper = [reason for reason in reasons if theory.rules_for(reason)]
            cites += map(self.show, deeper)
            # Of the cases that fail at once, the one to mention is that for which another condition holds.
            for reason in deeper or [self._nearest_miss(conditions, binding, reasons)]:
                stated.append(Reason(theory.wordings[position][:-1], write(reason)))
        self._positions[goal] = len(self.steps)
        self.steps.append(Block(write(goal), stated, cites=tuple(cites)))
        return self._positions[goal]

    def _nearest_miss(self, conditions: tuple[Literal, ...], binding: Binding, reasons: list[Literal]) -> Literal:
        if len(reasons) > 1:
            for met in filter(None, self._derived.bindings(conditions[:1], binding)):
                for condition in conditions[1:]:
                    if self._theory.is_dead_end(missing := condition.bound(met).pattern()):
                        return missing
        return reasons[0]
