"""Probes of the causal tasks: guesses, the answers to simpler questions, and inference on part of the network."""

from collections.abc import Callable, Hashable
from decimal import Decimal
from functools import lru_cache, partial

from msgspec.structs import replace

from reasoning_core.core.probes import Probe, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.causal.distributions import normalised, print_distribution
from reasoning_core.tasks.causal.elimination import Graph, Plan
from reasoning_core.tasks.causal.networks import ONE, Node, Table, ancestors
from reasoning_core.tasks.causal.questions import Question, Settings, World, world_of


def _guess(question: Question, weights: Table) -> str | None:
    query = question.nodes[question.query]
    return print_distribution(query, normalised(weights), question.places) if any(weights) else None


def _states(question: Question) -> range:
    return range(len(question.nodes[question.query].states))


def _first_row(question: Question) -> str | None:
    query = question.nodes[question.query]
    return _guess(question, query.numbers[: len(query.states)]) if query.kind == "table" else None


def _in_one_world(question: Question, observed: Settings, forced: Settings) -> str | None:
    """The query's distribution with no twin network, where observations follow interventions."""
    world = World(question.nodes, question.query, observed, forced, counterfactual=False)
    return _guess(question, Plan(world.graph, world.query, world.observed, world.forced).weights(world.tables))


def _seen(question: Question) -> Settings:
    """The observations of variables that are neither queried nor forced."""
    fixed = {question.query, *dict(question.forced)}
    return tuple([(node, state) for node, state in question.observed if node not in fixed])


def _leaning(question: Question, share: str) -> str | None:
    """`share` for the first state, and the rest spread evenly."""
    others = len(_states(question)) - 1
    return _guess(question, [Decimal(share) * others, *[1 - Decimal(share)] * others])


class _Surroundings:
    """The exact plan of a question, and how many edges lie between the query and each node."""

    def __init__(self, question: Question) -> None:
        self.world = world = world_of(question)
        self.plan = Plan(world.graph, world.query, world.observed, world.forced, world.stages)
        self.distances = {question.query: 0}
        ring, nodes = {question.query}, question.nodes
        while ring:
            distance = self.distances[min(ring)] + 1
            children = {number for number, node in enumerate(nodes) if not ring.isdisjoint(node.parents)}
            ring = children.union(*[nodes[number].parents for number in ring]).difference(self.distances)
            self.distances |= dict.fromkeys(ring, distance)
        self.distances |= {copy: self.distances[original] for original, copy in world.twins.items()}


# Each probe goes through all the rows of a level before the next one starts.
_surroundings = lru_cache(maxsize=4096)(_Surroundings)


def _within(question: Question, radius: int) -> str | None:
    """Exact within `radius` edges of the query, with the tables beyond dropped. None if that drops nothing."""
    around = _surroundings(question)
    dropped = {node for node in around.plan.tables if around.distances[node] > radius}
    tables = [[ONE] * len(table) if node in dropped else table for node, table in enumerate(around.world.tables)]
    return _guess(question, around.plan.weights(tables)) if dropped else None


def _without_last_ring(question: Question) -> str | None:
    around = _surroundings(question)
    return _within(question, max(1, *map(around.distances.__getitem__, around.plan.tables)) - 1)


def _without_farthest_observation(question: Question) -> str | None:
    around = _surroundings(question)
    world = around.world
    if not world.observed:
        return None
    farthest = max(world.observed, key=around.distances.__getitem__)
    observed = {node: state for node, state in world.observed.items() if node != farthest}
    return _guess(question, Plan(world.graph, world.query, observed, world.forced, world.stages).weights(world.tables))


def _with_likeliest_roots(question: Question) -> str | None:
    """Each unobserved root but the query is taken to be in its likeliest state."""
    around = _surroundings(question)
    world, tables = around.world, list(around.world.tables)
    roots = [n for n in around.plan.tables if not world.graph.parents[n] and n not in (world.query, *world.observed)]
    for root in roots:
        tables[root] = _certain(tables[root])
    return _guess(question, around.plan.weights(tables)) if roots else None


def _certain(row: Table) -> Table:
    return [Decimal(value == max(row)) for value in row]


def _certain_if_firm(row: Table) -> Table:
    return _certain(row) if max(row) >= Decimal("0.85") else row


def _typical(row: Table, share: str = "0.9") -> Table:
    """The likeliest state gets `share`, if it has half or more and is not certain."""
    if not Decimal("0.5") <= max(row) < ONE:
        return row
    peak = Decimal(share)
    return [peak if value == max(row) else round((1 - peak) / (len(row) - 1), 3) for value in row]


def _firm_or_weak(row: Table) -> Table:
    return _typical(row, "0.96" if max(row) >= Decimal("0.86") else "0.76")


def _roughly(question: Question, rough: Callable[[Table], Table], far: bool, radius: int = 2) -> str | None:
    """Exact, but for `rough` rows in the tables beyond `radius` edges if `far`, or else in those within it."""
    around = _surroundings(question)
    world, tables = around.world, list(around.world.tables)
    chosen = [node for node in around.plan.tables if (around.distances[node] > radius) == far]
    for node in chosen:
        size = world.graph.sizes[node]
        rows = [tables[node][start : start + size] for start in range(0, len(tables[node]), size)]
        tables[node] = [value for row in rows for value in rough(row)]
    differs = any(list(tables[node]) != list(world.tables[node]) for node in chosen)
    return _guess(question, around.plan.weights(tables)) if differs else None


def _by_a_typical_shift(question: Question) -> str | None:
    """Infer the prior, and take 0.12 from its likeliest state in place of weighing what is given."""
    prior = [Decimal(entry.rpartition(" ")[2]) for entry in question.prior.split(", ")]
    likeliest, shift = prior.index(max(prior)), Decimal("0.12")
    share = shift / (len(prior) - 1)
    return _guess(
        question, [value - shift if state == likeliest else value + share for state, value in enumerate(prior)]
    )


def _mostly_as_observed(question: Question) -> str | None:
    """The query keeps its observed value with probability 0.8."""
    seen, others = dict(question.observed).get(question.query), len(_states(question)) - 1
    weights = [Decimal(4 * others if state == seen else 1) for state in _states(question)]
    return None if seen is None else _guess(question, weights)


def _with_loops_cut(question: Question) -> str | None:
    """Each edge that closes a loop starts at a new root, which has its parent's distribution but no other tie."""
    around = _surroundings(question)
    world, fixed = around.world, around.world.observed | around.world.forced
    sizes, tables = list(world.graph.sizes), list(world.tables)
    parents = [list(above) for above in world.graph.parents]
    joined = {node: {node} for node in range(len(sizes))}
    for node in sorted(around.plan.tables, key=around.distances.__getitem__):
        for place, parent in enumerate(parents[node]):
            if parent in joined[node]:
                parents[node][place] = len(sizes)
                parents.append([])
                sizes.append(sizes[parent])
                tables.append(Plan(world.graph, parent, {}, world.forced, world.stages).weights(world.tables))
            elif parent not in fixed:
                group = joined[node] | joined[parent]
                joined |= dict.fromkeys(group, group)
    if len(sizes) == len(world.nodes):
        return None
    return _guess(question, Plan(Graph(sizes, parents), world.query, world.observed, world.forced).weights(tables))


def _disguised(question: Question, rng: Rng) -> Question:
    """New names for variables and states, in a new order that still has causes before their effects."""
    nodes, parents = question.nodes, [node.parents for node in question.nodes]
    order = sorted(rng.shuffled(range(len(nodes))), key=lambda node: len(ancestors(parents, [node])))
    names, moved = rng.sample(range(100, 1000), len(nodes)), order.index

    def renamed(node: Node, name: int) -> Node:
        states = node.states if question.counterfactual else tuple([f"s{name}{state}" for state in node.states])
        return replace(node, name=f"V{name}", states=states, parents=tuple(map(moved, node.parents)))

    def settings(given: Settings) -> Settings:
        return tuple(rng.shuffled([(moved(node), state) for node, state in given]))

    shuffled = tuple([renamed(nodes[old], name) for old, name in zip(order, names, strict=True)])
    query, observed, forced = moved(question.query), settings(question.observed), settings(question.forced)
    return replace(question, nodes=shuffled, query=query, observed=observed, forced=forced)


def _structure(question: Question) -> Hashable:
    """Colour refinement of the graph, from each node's role, number of states and kind of mechanism."""
    nodes, observed, forced = question.nodes, dict(question.observed), dict(question.forced)
    colours = []
    for number, node in enumerate(nodes):
        role = (number == question.query, number in observed, number in forced)
        negations = sum(node.triggers) if node.kind == "equation" else 0
        colours.append(hash((role, len(node.states), node.kind, tuple(sorted(node.operators)), negations)))
    for _ in nodes:
        above = [sorted(colours[parent] for parent in node.parents) for node in nodes]
        below = [sorted(colours[n] for n, node in enumerate(nodes) if own in node.parents) for own in range(len(nodes))]
        colours = [hash((own, tuple(up), tuple(down))) for own, up, down in zip(colours, above, below, strict=True)]
    return tuple(sorted(colours))


_BLIND: dict[str, Probe[Question]] = {
    "prior": lambda asked: asked.prior,
    "uniform": lambda asked: _guess(asked, [ONE for _ in _states(asked)]),
    "certain of the first state": lambda asked: _guess(asked, [Decimal(state == 0) for state in _states(asked)]),
    **{f"{share} for the first state": partial(_leaning, share=share) for share in ("0.25", "0.38", "0.7")},
}
_OF_TABLES: dict[str, Probe[Question]] = {"first row of the query's table": _first_row}
_OF_ACTIONS: dict[str, Probe[Question]] = {
    "intervention as observation": lambda asked: _in_one_world(asked, _seen(asked) + asked.forced, ()),
    "intervention ignored": lambda asked: _in_one_world(asked, _seen(asked), ()),
    "observations ignored": lambda asked: _in_one_world(asked, (), asked.forced) if asked.observed else None,
}
_OF_TWINS: dict[str, Probe[Question]] = {
    "observations after the intervention": lambda asked: _in_one_world(asked, _seen(asked), asked.forced),
    "mostly as observed": _mostly_as_observed,
}
_CUT_SHORT: dict[str, Probe[Question]] = {
    "near the query only": lambda asked: _within(asked, 2) or _within(asked, 1),
    "within four edges": partial(_within, radius=4),
    "farthest tables dropped": _without_last_ring,
    "farthest observation dropped": _without_farthest_observation,
    "roots at their likeliest": _with_likeliest_roots,
    "far links taken as certain": partial(_roughly, rough=_certain, far=True),
    "far links taken as typical": partial(_roughly, rough=_typical, far=True),
    "far links taken as firm or weak": partial(_roughly, rough=_firm_or_weak, far=True),
    "links beyond four edges taken as 0.9": partial(_roughly, rough=_typical, far=True, radius=4),
    "links beyond four edges taken as 0.8": partial(_roughly, rough=partial(_typical, share="0.8"), far=True, radius=4),
    "near links taken as certain": partial(_roughly, rough=_certain, far=False),
    "firm near links taken as certain": partial(_roughly, rough=_certain_if_firm, far=False),
    "prior, then a typical shift": _by_a_typical_shift,
    "loops cut": _with_loops_cut,
}


def _probes(fingerprints: dict[str, Probe[Question]], weak_solvers: dict[str, Probe[Question]]) -> Probes[Question]:
    return Probes(fingerprints=fingerprints, weak_solvers=weak_solvers, disguised=_disguised, structure=_structure)


ASSOCIATION = _probes(_BLIND | _OF_TABLES, _CUT_SHORT)
INTERVENTION = _probes(_BLIND | _OF_TABLES | _OF_ACTIONS, _CUT_SHORT)
COUNTERFACTUAL = _probes(_BLIND | _OF_ACTIONS | _OF_TWINS, _CUT_SHORT)
