"""A user's own Bayesian network and query, as a row."""

from collections.abc import Mapping, Sequence

from reasoning_core.core.errors import InputError, Undecided, Unreadable
from reasoning_core.core.extraction import last_marked, split_thinking
from reasoning_core.core.rows import user_row
from reasoning_core.core.task import Row, Solved
from reasoning_core.tasks.causal import bayesian_association, bayesian_intervention
from reasoning_core.tasks.causal.bif_reading import find, read_bif
from reasoning_core.tasks.causal.derivation import Derivation
from reasoning_core.tasks.causal.distributions import (
    near_boundary,
    normalised,
    print_distribution,
    read_distribution,
    rounded,
)
from reasoning_core.tasks.causal.elimination import Plan
from reasoning_core.tasks.causal.factors import MAX_PRODUCTS
from reasoning_core.tasks.causal.networks import Node, Table
from reasoning_core.tasks.causal.questions import Question, Settings, World
from reasoning_core.tasks.causal.steps import MAX_LINE

PLACES = range(3, 13)


def from_bif(
    text: str, query: str, observed: Mapping[str, str] | None = None, do: Mapping[str, str] | None = None
) -> Row:
    """The row that asks for P(query | do(...), observed) in a BIF network, with its exact answer and a trace."""
    nodes = read_bif(text)
    target = find("variable", query, [node.name for node in nodes])
    seen, forced = _settings("observed", observed, nodes), _settings("do", do, nodes)
    if len(nodes[target].states) < 2:
        raise InputError(f"the query {nodes[target].name} has only one state")
    named = [target, *[node for node, _ in seen + forced]]
    if twice := [node for node in named if named.count(node) > 1]:
        raise InputError(f"{nodes[twice[0]].name} is named more than once among the query, observed and do")
    world = World(nodes, target, seen, forced, counterfactual=False)
    if seen and not any(_plan(world, None, world.observed, world.forced).weights(world.tables)):
        after = " after the intervention" if forced else ""
        raise InputError(f"the observations are impossible: they have probability 0{after}")
    plan = _plan(world, target, world.observed, world.forced)
    exact = normalised(plan.weights(world.tables))
    places, derivation = _precise_enough(world, plan, exact)
    prior = print_distribution(nodes[target], normalised(_plan(world, target, {}, {}).weights(world.tables)), places)
    answer = print_distribution(nodes[target], exact, places)
    _check_readable(nodes, target, answer, derivation)
    question = Question(tuple(nodes), target, seen, forced, prior, places)
    task = bayesian_intervention.TASK if forced else bayesian_association.TASK
    return user_row(task, Solved(question, answer, derivation.steps, derivation.rests_on))


def _settings(argument: str, given: Mapping[str, str] | None, nodes: Sequence[Node]) -> Settings:
    if given is None:
        return ()
    if not isinstance(given, Mapping):
        raise InputError(f"{argument} maps variables to states, as in {{'smoke': 'yes'}}; got {type(given).__name__}")
    names = [node.name for node in nodes]
    found = [(find("variable", name, names), state) for name, state in given.items()]
    return tuple(sorted([(n, find(f"state of {names[n]}:", state, nodes[n].states)) for n, state in found]))


def _plan(world: World, query: int | None, observed: Mapping[int, int], forced: Mapping[int, int]) -> Plan:
    try:
        return Plan(world.graph, query, observed, forced, max_products=MAX_PRODUCTS)
    except Undecided:
        raise InputError(f"this query needs more than {MAX_PRODUCTS:,} multiplications") from None


def _precise_enough(world: World, plan: Plan, exact: Table) -> tuple[int, Derivation]:
    """The fewest places at which the answer is clear of a rounding boundary, and the working arrives at it."""
    for places in PLACES:
        if not near_boundary(exact, places):
            derivation = Derivation(world, plan, places)
            if derivation.answer == rounded(exact, places):
                return places, derivation
    raise InputError(f"the answer lies near a rounding boundary at every precision up to {PLACES[-1]} places")


def _check_readable(nodes: Sequence[Node], target: int, answer: str, derivation: Derivation) -> None:
    """Refuse a row that its own answer or trace would fail."""
    names = "\n".join([f"{name}: 0" for node in nodes for name in (node.name, *node.states) if "<" in name])
    try:
        read_distribution(nodes[target], answer)
    except Unreadable:
        raise InputError(f"the states of {nodes[target].name} cannot be told apart in an answer: rename them") from None
    if last_marked(answer) or split_thinking(f"{names}.") != ("", f"{names}."):
        raise InputError("a name in the network reads as a marker of an answer or of thinking: rename it")
    if max(len(step.printed(None)) for step in derivation.steps) > MAX_LINE:
        raise InputError(f"a step of this query is longer than {MAX_LINE:,} characters")
