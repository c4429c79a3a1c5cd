"""Random structural models, with a counterfactual that neither lower rung answers."""

from functools import cache
from itertools import product

from msgspec.structs import replace

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Undecided
from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Solved
from reasoning_core.tasks.causal.distributions import near_boundary, normalised, print_distribution
from reasoning_core.tasks.causal.elimination import Plan
from reasoning_core.tasks.causal.mechanisms import NAMES, peaked
from reasoning_core.tasks.causal.networks import Node, Operator, ancestors, descendants, evaluate
from reasoning_core.tasks.causal.questions import Question, Settings, World, numbers_key
from reasoning_core.tasks.causal.sampling import LIKELIEST, PLACES, Contrasts, Given, finish, with_less

_OPERATORS: tuple[Operator, ...] = ("min", "min", "max", "max", "add")
_FIRST_EQUATION = 2
"""Its place among the nodes, after the shared noise and its own."""
_TRIES_A_MODEL = 4
_MOST_TERMS = {2: 32, 3: 81}
"""Of one entry, counting those that are 0."""


def _equations(draw: Draw, count: int, size: int) -> list[Node]:
    """`count` equations in causal order, each after its own noise. The first few may share the noise U1."""
    states = tuple(map(str, range(size)))
    nodes = [Node("U1", states)]
    inner: list[int] = []
    unused = [0]
    # Second causes that crowd together make factors too wide to work out by hand.
    second_cause = min(0.5, 2.2 / count) / (size - 1)
    for place, name in enumerate(draw.sample(NAMES, count)):
        recent = inner[-3:]
        causes = [unused.pop(draw.below(len(unused)))] if place else [0]
        others = [node for node in [*recent, *unused, *[0] * (place < 3)] if node not in causes]
        if others and (len(unused) > count - place - 1 or draw.chance(second_cause)):
            causes.append(draw.choice(unused or others))
            unused = [node for node in unused if node not in causes]
        if not place:
            unused = []
        elif draw.chance(second_cause / 2.5) and place < count - 1 and not unused:
            unused.append(causes[0])
        nodes.append(Node(f"U{place + 2}", states))
        parents = tuple(draw.shuffled([*causes, len(nodes) - 1]))
        reversals = tuple([int(draw.chance(0.25)) for _ in parents])
        operators = tuple([draw.choice(_OPERATORS) for _ in parents[1:]])
        inner.append(len(nodes))
        unused.append(len(nodes))
        nodes.append(Node(name, states, parents, "equation", (), reversals, operators))
    return nodes


@cache
def _open_states(size: int, reversals: tuple[int, ...], operators: tuple[Operator, ...], place: int) -> list[int]:
    """The states of the parent at `place` that leave an equation's value most open to its other parents."""
    counts = [[0] * size for _ in range(size)]
    for states in product(range(size), repeat=len(reversals)):
        counts[states[place]][evaluate(size, reversals, operators, states)] += 1
    return [state for state in range(size) if max(counts[state]) == min(map(max, counts))]


def _with_noise(draw: Draw, equations: list[Node], count: int) -> list[Node]:
    """Give priors to the noise. That of a later equation mostly lets a change pass, so a far action is felt."""
    nodes, size = list(equations), len(equations[0].states)
    first, later = peaked(size, 65, 92), peaked(size, max(55, 100 - 200 // count), 95)
    for number, node in enumerate(equations):
        if number < _FIRST_EQUATION:
            nodes[number] = replace(node, numbers=draw.choice(draw.choice(first)))
        elif not node.parents:
            user = equations[number + 1]
            usual = draw.choice(_open_states(size, user.triggers, user.operators, user.parents.index(number)))
            nodes[number] = replace(node, numbers=draw.choice(later[usual]))
    return nodes


def _one_case(draw: Draw, nodes: list[Node]) -> list[int]:
    """The value of each variable under noise drawn from its priors, so that what is observed is possible."""
    size = len(nodes[0].states)
    values: list[int] = []
    for node in nodes:
        if causes := [values[parent] for parent in node.parents]:
            values.append(evaluate(size, node.triggers, node.operators, causes))
        else:
            values.append(draw.weighted(range(size), list(map(float, node.numbers))))
    return values


def _pose(draw: Draw, nodes: list[Node]) -> tuple[int, Settings, Settings]:
    """A query at the end of the model, an action at its start, and observations that include an effect of it."""
    parents = [node.parents for node in nodes]
    inner = [number for number, above in enumerate(parents) if above]
    query = inner[-2] if len(inner) > 2 and draw.chance(0.3) else inner[-1]
    acted = inner[len(inner) > 3 and draw.chance(0.3)]
    if acted not in ancestors(parents, parents[query]):
        raise Reject("the action is no cause of the query")
    effects = sorted(descendants(parents, [acted]) - {acted})
    watched = {inner[-1] if query != inner[-1] or draw.chance(0.7) else draw.choice(effects)}
    if draw.chance(0.6):
        watched.add(acted if draw.chance(0.6) else draw.choice(inner))
    values, size = _one_case(draw, nodes), len(nodes[0].states)
    forced = (acted, (values[acted] + draw.between(1, size - 1)) % size)
    return query, tuple([(node, values[node]) for node in sorted(watched)]), (forced,)


def sample_counterfactual(draw: Draw, count: int, size: int) -> Solved[Question, Kind]:
    equations = _equations(draw, count, size)
    query, observed, forced = _pose(draw, _with_noise(draw, equations, count))
    world = World(equations, query, observed, forced, counterfactual=True)
    try:
        plan = Plan(world.graph, world.query, world.observed, world.forced, world.stages, 80 * size**2 * count)
    except Undecided:
        raise Reject("the factors are too wide") from None
    if max(step.terms for step in plan.products) > _MOST_TERMS[size]:
        raise Reject("the factors are too wide")
    used = {node for number in plan.tables for node in (number, *world.nodes[number].parents)}
    unused = set(range(len(equations))) - used
    if len(unused) > 2 or not used.issuperset([*world.observed, *world.forced]):
        raise Reject("too much of the model is cut off from the query")

    action = dict(forced)
    later = {node: state for node, state in observed if node != query and node not in action}
    rivals = [Given(later, action), Given(later | action, {}), Given(later, {})]
    twin_rivals = with_less(world.observed, world.forced)
    contrasts, twin_contrasts = Contrasts(world.graph, query), Contrasts(world.graph, world.query, world.stages)

    for _ in range(_TRIES_A_MODEL):
        nodes = draw.in_split(lambda: _with_noise(draw, equations, count), numbers_key)
        world.tables[: len(nodes)] = [node.numbers or table for node, table in zip(nodes, world.tables, strict=False)]
        exact = normalised(plan.weights(world.tables))
        if max(exact) > LIKELIEST:
            raise Reject("the answer is all but certain")
        moved = not near_boundary(exact, PLACES) and contrasts.all_differ(world.tables, exact, rivals)
        if moved and twin_contrasts.all_differ(world.tables, exact, twin_rivals):
            blind = print_distribution(nodes[query], contrasts.answer(world.tables, {}, {}), PLACES)
            question = Question(tuple(nodes), query, observed, forced, blind, counterfactual=True)
            return finish(question, world, plan, exact)
    raise Reject("the answer does not move by the margin")
