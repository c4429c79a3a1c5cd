"""Fill a skeleton with numbers, until every observation and intervention moves the answer."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Solved
from reasoning_core.tasks.causal.derivation import Derivation
from reasoning_core.tasks.causal.distributions import apart, near_boundary, normalised, print_distribution, rounded
from reasoning_core.tasks.causal.elimination import Graph, Plan
from reasoning_core.tasks.causal.mechanisms import Mechanisms
from reasoning_core.tasks.causal.networks import Table, table
from reasoning_core.tasks.causal.questions import Question, World, numbers_key, world_of
from reasoning_core.tasks.causal.skeletons import QUERY, Skeleton

States = dict[int, int]

PLACES = 3
MARGIN = Decimal("0.05")
"""How far each observation, each intervention and its confounding must move some probability."""
LIKELIEST = Decimal("0.97")
_TRIES_A_GRAPH = 5


class Given(NamedTuple):
    observed: States
    forced: States


class Contrasts:
    """The answers to simpler questions than the row's, each planned when it is first needed."""

    def __init__(self, graph: Graph, query: int, stages: Sequence[int] | None = None) -> None:
        self._graph, self._query, self._stages = graph, query, stages
        self._plans: dict[object, Plan] = {}

    def answer(self, tables: Sequence[Table], observed: States, forced: States) -> list[Decimal]:
        """Empty if the observations are impossible."""
        key = (tuple(observed), tuple(forced))
        if key not in self._plans:
            self._plans[key] = Plan(self._graph, self._query, observed, forced, self._stages)
        weights = self._plans[key].weights(tables)
        return normalised(weights) if any(weights) else []

    def all_differ(self, tables: Sequence[Table], exact: Table, rivals: Iterable[Given]) -> bool:
        answers = (self.answer(tables, *rival) for rival in rivals)
        return all(not other or apart(exact, other, MARGIN) for other in answers)


def with_less(observed: States, forced: States) -> list[Given]:
    """The questions that lack one intervention, one observation, or all the observations."""
    rivals = [Given(observed, _without(forced, node)) for node in forced]
    rivals += [Given(_without(observed, node), forced) for node in observed]
    return [*rivals, Given({}, forced)] if len(observed) > 1 else rivals


def _without(states: States, dropped: int) -> States:
    return {node: state for node, state in states.items() if node != dropped}


def finish(question: Question, world: World, plan: Plan, exact: Table) -> Solved[Question, Kind]:
    derivation = Derivation(world, plan, question.places)
    if derivation.answer != rounded(exact, question.places):
        raise Reject("the rounded working drifts from the answer")
    answer = print_distribution(question.nodes[question.query], exact, question.places)
    return Solved(question, answer, derivation.steps, derivation.rests_on)


def sample_network(draw: Draw, skeleton: Skeleton, links: int, gated: bool) -> Solved[Question, Kind]:
    """A question on `skeleton`, whose longest path has `links` links. It has noisy gates if `gated`."""
    mechanisms = Mechanisms(draw, skeleton, links, gated)
    graph = Graph(mechanisms.sizes, mechanisms.parents)
    observed, forced = (
        {node: mechanisms.ranked[node][draw.below(2)] for node in nodes}
        for nodes in (skeleton.observed, skeleton.forced)
    )
    plan, contrasts = Plan(graph, QUERY, observed, forced), Contrasts(graph, QUERY)
    rivals = with_less(observed, forced)
    if skeleton.confounded:
        rivals.insert(0, Given(observed | forced, {}))
    if len(forced) > 1:
        rivals.append(Given(observed, {}))
    for _ in range(_TRIES_A_GRAPH):
        nodes = draw.in_split(mechanisms.draw, numbers_key)
        tables = [table(node, graph.sizes) for node in nodes]
        exact = normalised(plan.weights(tables))
        if max(exact) <= LIKELIEST and not near_boundary(exact, PLACES) and contrasts.all_differ(tables, exact, rivals):
            blind = print_distribution(nodes[QUERY], contrasts.answer(tables, {}, {}), PLACES)
            question = Question(tuple(nodes), QUERY, tuple(observed.items()), tuple(forced.items()), blind)
            return finish(question, world_of(question), plan, exact)
    raise Reject("the answer does not move by the margin")
