"""The solver's steps: a proof of a fact, or the reasons why there is none."""

from collections.abc import Iterable, Mapping, Sequence

from reasoning_core.engines.chaining import Literal, Rule
from reasoning_core.tasks.rules.sampling import Leg
from reasoning_core.tasks.rules.steps import Apply, Block, Reason, listing
from reasoning_core.tasks.rules.theory import Theory, Writer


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


def proof_along(route: Sequence[Leg], wordings: Mapping[Rule, str], write: Writer) -> list[Apply]:
    """The steps of a route whose start is stated."""
    return [
        Apply(wordings[use.rule], write(fact), listing(use.needs, write), cites=(place - 1,) if place else ())
        for place, (fact, use, _) in enumerate(reversed(route))
    ]


def failure_along(route: Sequence[Leg], wordings: Mapping[Rule, str], write: Writer, first: int = 0) -> list[Block]:
    """The steps that rule out a route whose start is not stated. `first` is the position of the first of them."""
    steps = []
    for place, (fact, use, shut) in enumerate(reversed(route)):
        reasons = [Reason(wordings[use.rule][:-1], write(use.needs[-1]))]
        reasons += [Reason(wordings[other.rule][:-1], write(other.needs[0])) for other in shut]
        steps.append(Block(write(fact), reasons, cites=(first + place - 1,) if place else ()))
    return steps
