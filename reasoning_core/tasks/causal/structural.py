"""Random structural models, with a counterfactual that neither lower rung answers."""

from msgspec.structs import replace

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Undecided
from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Solved
from reasoning_core.tasks.causal.distributions import apart, near_boundary, normalised, print_distribution
from reasoning_core.tasks.causal.elimination import Plan
from reasoning_core.tasks.causal.networks import Node, Operator, ancestors, descendants, evaluate
from reasoning_core.tasks.causal.questions import Question, Settings, World, numbers_key
from reasoning_core.tasks.causal.sampling import LIKELIEST, MARGIN, NAMES, PLACES, Contrasts, finish, prior

_OPERATORS: tuple[Operator, ...] = ("min", "min", "max", "max", "add")
_TRIES_A_MODEL = 3
_MOST_TERMS = {2: 32, 3: 81}
"""Of one entry, counting those that are 0."""


def _equations(draw: Draw, count: int, size: int) -> list[Node]:
    """`count` equations in causal order, each after its own noise. The first few may share the noise U1."""
    states = tuple(map(str, range(size)))
    nodes = [Node("U1", states)]
    inner: list[int] = []
    unused = [0]
    for place, name in enumerate(draw.sample(NAMES, count)):
        recent = inner[-3:]
        causes = [unused.pop(draw.below(len(unused)))] if place else [0]
        others = [node for node in [*recent, *unused, *[0] * (place < 3)] if node not in causes]
        if others and (len(unused) > count - place - 1 or draw.chance(0.5 if size == 2 else 0.25)):
            causes.append(draw.choice(unused or others))
            unused = [node for node in unused if node not in causes]
        if not place:
            unused = []
        elif draw.chance(0.2) and place < count - 1 and not unused:
            unused.append(causes[0])
        nodes.append(Node(f"U{place + 2}", states))
        parents = tuple(draw.shuffled([*causes, len(nodes) - 1]))
        reversals = tuple([int(draw.chance(0.25)) for _ in parents])
        operators = tuple([draw.choice(_OPERATORS) for _ in parents[1:]])
        inner.append(len(nodes))
        unused.append(len(nodes))
        nodes.append(Node(name, states, parents, "equation", (), reversals, operators))
    return nodes


def _one_case(draw: Draw, nodes: list[Node]) -> list[int]:
    """The value of each variable under random noise, so that what is observed is possible."""
    size = len(nodes[0].states)
    values: list[int] = []
    for node in nodes:
        causes = [values[parent] for parent in node.parents]
        values.append(evaluate(size, node.triggers, node.operators, causes) if causes else draw.below(size))
    return values


def _pose(draw: Draw, nodes: list[Node]) -> tuple[int, Settings, Settings]:
    """A query, observations that include an effect of the action, and the action."""
    parents = [node.parents for node in nodes]
    inner = [number for number, above in enumerate(parents) if above]
    query = inner[-2] if len(inner) > 2 and draw.chance(0.3) else inner[-1]
    causes = sorted(ancestors(parents, parents[query]).intersection(inner))
    if not causes:
        raise Reject("the query has no cause to force")
    acted = draw.sample(causes, 2 if len(causes) > 3 and draw.chance(0.2) else 1)
    effects = sorted(descendants(parents, acted).difference(acted))
    watched = {inner[-1] if query != inner[-1] or draw.chance(0.7) else draw.choice(effects)}
    watched.update([node for node in inner if draw.chance(0.4 if node in acted else 0.12)])
    values, size = _one_case(draw, nodes), len(nodes[0].states)
    forced = [(node, (values[node] + draw.between(1, size - 1)) % size) for node in acted]
    return query, tuple([(node, values[node]) for node in sorted(watched)]), tuple(forced)


def sample_counterfactual(draw: Draw, count: int, size: int) -> Solved[Question, Kind]:
    equations = _equations(draw, count, size)
    query, observed, forced = _pose(draw, equations)
    world = World(equations, query, observed, forced, counterfactual=True)
    try:
        plan = Plan(world.graph, world.query, world.observed, world.forced, world.stages, 80 * size**2 * count)
    except Undecided:
        raise Reject("the factors are too wide") from None
    if max(product.terms for product in plan.products) > _MOST_TERMS[size]:
        raise Reject("the factors are too wide")
    used = {node for number in plan.tables for node in (number, *world.nodes[number].parents)}
    unused = set(range(len(equations))) - used
    if len(unused) > 2 or not used.issuperset([*world.observed, *world.forced]):
        raise Reject("too much of the model is cut off from the query")

    action = dict(forced)
    later = {node: state for node, state in observed if node != query and node not in action}
    rivals = [({}, action), (later, action), ({**later, **action}, {}), (later, {})]
    contrasts, twin_contrasts = Contrasts(world.graph, query), Contrasts(world.graph, world.query, world.stages)

    def with_noise() -> list[Node]:
        return [node if node.parents else replace(node, numbers=prior(draw, size)) for node in equations]

    for _ in range(_TRIES_A_MODEL):
        nodes = draw.in_split(with_noise, numbers_key)
        world.tables[: len(nodes)] = [node.numbers or table for node, table in zip(nodes, world.tables, strict=False)]
        exact = normalised(plan.weights(world.tables))
        if max(exact) > LIKELIEST:
            raise Reject("the answer is all but certain")
        answers = (contrasts.answer(world.tables, *rival) for rival in rivals)
        moved = not near_boundary(exact, PLACES) and all(not other or apart(exact, other, MARGIN) for other in answers)
        if moved and twin_contrasts.each_counts(world.tables, exact, world.observed, world.forced):
            blind = print_distribution(nodes[query], contrasts.answer(world.tables, {}, {}), PLACES)
            question = Question(tuple(nodes), query, observed, forced, blind, counterfactual=True)
            return finish(question, world, plan, exact)
    raise Reject("the answer does not move by the margin")
