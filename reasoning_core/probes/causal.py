"""Probes of the causal tasks: guesses, and the answers to simpler questions than the one that is asked."""

from decimal import Decimal

from reasoning_core.core.probes import Probe, Probes
from reasoning_core.tasks.causal.distributions import normalised, print_distribution
from reasoning_core.tasks.causal.elimination import Plan
from reasoning_core.tasks.causal.networks import ONE, Table
from reasoning_core.tasks.causal.questions import Question, Settings, World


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


_BLIND: dict[str, Probe[Question]] = {
    "prior": lambda asked: asked.prior,
    "uniform": lambda asked: _guess(asked, [ONE for _ in _states(asked)]),
    "certain of the first state": lambda asked: _guess(asked, [Decimal(state == 0) for state in _states(asked)]),
}
_OF_TABLES: dict[str, Probe[Question]] = {"first row of the query's table": _first_row}
_OF_ACTIONS: dict[str, Probe[Question]] = {
    "intervention as observation": lambda asked: _in_one_world(asked, _seen(asked) + asked.forced, ()),
    "intervention ignored": lambda asked: _in_one_world(asked, _seen(asked), ()),
    "observations ignored": lambda asked: _in_one_world(asked, (), asked.forced) if asked.observed else None,
}
_OF_TWINS: dict[str, Probe[Question]] = {
    "observations after the intervention": lambda asked: _in_one_world(asked, _seen(asked), asked.forced)
}

ASSOCIATION = Probes(fingerprints=_BLIND | _OF_TABLES)
INTERVENTION = Probes(fingerprints=_BLIND | _OF_TABLES | _OF_ACTIONS)
COUNTERFACTUAL = Probes(fingerprints=_BLIND | _OF_ACTIONS | _OF_TWINS)
