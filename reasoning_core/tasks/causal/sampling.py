"""Random networks, grown outwards from the query so that every observation and intervention is connected to it."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Undecided
from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Solved
from reasoning_core.tasks.causal.derivation import Derivation
from reasoning_core.tasks.causal.distributions import apart, near_boundary, normalised, print_distribution, rounded
from reasoning_core.tasks.causal.elimination import Graph, Plan
from reasoning_core.tasks.causal.networks import Mechanism, Node, Table, ancestors, descendants, table
from reasoning_core.tasks.causal.questions import Question, World, numbers_key, world_of

States = dict[int, int]

PLACES = 3
MARGIN = Decimal("0.05")
"""How far the observations, the intervention and its confounding must each move some probability."""
NUDGE = Decimal("0.003")
"""How far each single observation or intervention must move some probability, so that none can be ignored."""
LIKELIEST = Decimal("0.97")
NAMES = "ABCDEFGHJKLMNQRSTVWXY"
STATES = {
    2: (("no", "yes"), ("off", "on"), ("false", "true"), ("low", "high"), ("absent", "present"), ("0", "1")),
    3: (("low", "medium", "high"), ("none", "mild", "severe"), ("cold", "warm", "hot"), ("0", "1", "2")),
    4: (("none", "low", "medium", "high"), ("0", "1", "2", "3")),
}
_QUERY = 0
_TRIES_A_GRAPH = 6
_MOST_ROWS = 12
_CENTS = [Decimal(f"0.{cents:02}".rstrip("0")) for cents in range(100)]


class _Given(NamedTuple):
    observed: States
    forced: States


@cache
def peaked(size: int, least: int, most: int) -> list[list[tuple[Decimal, ...]]]:
    """For each state, the distributions in hundredths that give it from `least` to `most`, and no state under 2."""
    found = []
    for rest in product(range(2, 99 - least + 2, 1 if size < 4 else 3), repeat=size - 1):
        if least <= 100 - sum(rest) <= most:
            # Each peak gets a like share, though a low one leaves more ways to share out the rest.
            copies = max(1, 30 // sum(rest)) ** (size - 2)
            found += [(_CENTS[100 - sum(rest)], *[_CENTS[cents] for cents in rest])] * copies
    return [[(*row[1 : state + 1], row[0], *row[state + 1 :]) for row in found] for state in range(size)]


def prior(draw: Draw, size: int) -> tuple[Decimal, ...]:
    return draw.choice(draw.choice(peaked(size, 100 // size, 80)))


def _mechanism(draw: Draw, graph: Graph, node: int, name: str, states: tuple[str, ...], noisy: bool) -> Node:
    size, parents = len(states), tuple(graph.parents[node])
    if not parents:
        return Node(name, states, numbers=prior(draw, size))
    strong, choice = peaked(size, 60, 97), draw.choice
    numbers: tuple[Decimal, ...] = ()
    if not noisy:
        # Each parent moves the likeliest state, with exceptions, so that influence survives a long path.
        peaks = [draw.below(size)]
        for parent in parents:
            stride = draw.between(1, size - 1)
            peaks = [peak + stride * state for peak in peaks for state in range(graph.sizes[parent])]
        if len(parents) > 1:
            peaks = draw.shuffled(peaks)
        for peak in peaks:
            numbers += choice(strong[peak % size])
        return Node(name, states, parents, numbers=numbers)
    kind: Mechanism = "noisy-MAX" if size > 2 else "noisy-OR" if draw.chance(0.5) else "noisy-AND"
    numbers = choice(peaked(size, 75, 97)[kind == "noisy-AND"])
    for _ in parents:
        numbers += choice(strong[0 if kind == "noisy-AND" else draw.between(1, size - 1)])
    triggers = [graph.sizes[p] - 1 if draw.chance(0.7) else draw.below(graph.sizes[p]) for p in parents]
    return Node(name, states, parents, kind, numbers, tuple(triggers))


def _grow(draw: Draw, count: int, observing: bool, forcing: bool) -> tuple[list[list[int]], list[int]]:
    """The parents of `count` nodes that all bear on the query, and the nodes to observe."""
    parents: list[list[int]] = [[]]
    for new in range(1, count):
        # An intervention needs a cause of the query to be confounded with.
        if observing and not (forcing and new == 1) and draw.chance(0.55):
            parents.append([draw.below(new)])
        else:
            room = 3 if draw.chance(0.15) else 2
            parents[draw.choice([node for node in range(new) if len(parents[node]) < room] or [new - 1])].append(new)
            parents.append([])
    for _ in range(int(draw.random() * (count + 2) / 3.5)):
        source, target = draw.sample(range(count), 2)
        if len(parents[target]) < 2 and source not in parents[target] and target not in ancestors(parents, [source]):
            parents[target].append(source)
    edges = [parent for above in parents for parent in above]
    observed = [node for node in range(1, count) if node not in edges]
    if observing and count > 3:
        roots = [node for node in range(1 + forcing, count) if not parents[node] and edges.count(node) == 1]
        observed += [node for node in roots if draw.chance(0.2)]
    if observing and not observed:
        raise Reject("nothing is observed")
    return parents, observed


def _add_action(draw: Draw, parents: list[list[int]], fixed: Sequence[int], confounded: bool) -> int:
    """Add a cause of the query, to be forced."""
    upstream = sorted(ancestors(parents, [_QUERY], fixed))
    targets = [node for node in upstream if len(parents[node]) < 3]
    if not targets:
        raise Reject("no room for an intervention")
    target = _QUERY if _QUERY in targets and draw.chance(0.3) else draw.choice(targets)
    below = descendants(parents, [target])
    causes = [node for node in range(len(parents)) if node not in below and node not in fixed]
    if confounded and not causes:
        raise Reject("no confounder")
    parents[target].insert(draw.below(len(parents[target]) + 1), len(parents))
    parents.append(draw.sample(causes, min(len(causes), 1 + draw.chance(0.25))) if confounded else [])
    return len(parents) - 1


def _add_bystanders(draw: Draw, parents: list[list[int]], fixed: Sequence[int]) -> None:
    """Add nodes that the solver has to see through: unobserved effects, and causes of what is fixed."""
    for _ in range(int(draw.random() * (1.5 + draw.level / 4))):
        roots = [node for node in fixed if not parents[node]]
        if roots and draw.chance(0.6):
            parents[draw.choice(roots)].append(len(parents))
            parents.append([])
        else:
            parents.append(draw.sample(range(len(parents)), 1 + draw.chance(0.3)))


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

    def each_counts(self, tables: Sequence[Table], exact: Table, observed: States, forced: States) -> bool:
        """Whether leaving out any one of several observations, or of several interventions, moves the answer."""
        fewer = [(rest, forced) for rest in _less_one(observed)] + [(observed, rest) for rest in _less_one(forced)]
        return all(apart(exact, self.answer(tables, *given), NUDGE) for given in fewer)


def _less_one(states: States) -> list[States]:
    return [{node: states[node] for node in states if node != dropped} for dropped in states if len(states) > 1]


def finish(question: Question, world: World, plan: Plan, exact: Table) -> Solved[Question, Kind]:
    derivation = Derivation(world, plan, question.places)
    if derivation.answer != rounded(exact, question.places):
        raise Reject("the rounded working drifts from the answer")
    answer = print_distribution(question.nodes[question.query], exact, question.places)
    return Solved(question, answer, derivation.steps, derivation.rests_on)


def sample_network(draw: Draw, count: int, observing: bool, actions: int, confounded: bool) -> Solved[Question, Kind]:
    parents, watched = _grow(draw, count, observing, forcing=actions > 0)
    acted: list[int] = []
    for _ in range(actions):
        acted.append(_add_action(draw, parents, watched + acted, confounded))
    _add_bystanders(draw, parents, watched + acted)
    wider = 0.12 + 0.02 * draw.level
    sizes = [2 if luck > wider else 3 if luck > wider / 6 else 4 for luck in [draw.random() for _ in parents]]
    graph = Graph(sizes, parents)
    observed, forced = ({node: draw.below(sizes[node]) for node in nodes} for nodes in (watched, acted))
    try:
        plan = Plan(graph, _QUERY, observed, forced, max_products=45 * count)
    except Undecided:
        raise Reject("the factors are too wide") from None
    if any(node not in plan.tables and all(node not in parents[n] for n in plan.tables) for node in watched + acted):
        raise Reject("an observation or intervention is cut off from the query")
    rivals = [_Given({}, forced)] if observed else []
    if forced:
        rivals += [_Given({**observed, **forced}, {})] * confounded + [_Given(observed, {})]
    return _fill(draw, graph, plan, _Given(observed, forced), rivals)


def _fill(draw: Draw, graph: Graph, plan: Plan, given: _Given, rivals: Sequence[_Given]) -> Solved[Question, Kind]:
    """Draw mechanisms until the answer stands apart from that of each rival question."""
    sizes, (observed, forced) = graph.sizes, given
    names, style = draw.sample(NAMES, len(sizes)), draw.random()
    states = [STATES[size][int(style * len(STATES[size]))] for size in sizes]
    noisy = [
        prod([sizes[parent] for parent in above]) > _MOST_ROWS or draw.chance(0.35 if len(above) > 1 else 0.05)
        for above in graph.parents
    ]
    contrasts = Contrasts(graph, _QUERY)

    def mechanisms() -> list[Node]:
        return [_mechanism(draw, graph, node, names[node], states[node], noisy[node]) for node in range(len(sizes))]

    for _ in range(_TRIES_A_GRAPH):
        nodes = draw.in_split(mechanisms, numbers_key)
        tables = [table(node, sizes) for node in nodes]
        exact = normalised(plan.weights(tables))
        if near_boundary(exact, PLACES) or max(exact) > LIKELIEST:
            continue
        moved = all(apart(exact, contrasts.answer(tables, *rival), MARGIN) for rival in rivals)
        if moved and contrasts.each_counts(tables, exact, observed, forced):
            blind = print_distribution(nodes[_QUERY], contrasts.answer(tables, {}, {}), PLACES)
            question = Question(tuple(nodes), _QUERY, tuple(observed.items()), tuple(forced.items()), blind)
            return finish(question, world_of(question), plan, exact)
    raise Reject("the answer does not move by the margin")
