"""Whether a state of a transition system meets a nested CTL formula, told as a chain of definitions."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.answer_types import Label
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.graphs.graph import Edge
from reasoning_core.kits.graphs.presentation import present
from reasoning_core.kits.graphs.renderings import describe
from reasoning_core.tasks.games.ctl import Condition, Definition, Query, System, Tense, mask_of
from reasoning_core.tasks.games.ctl_steps import LABELLING_RULES, labelling_steps
from reasoning_core.tasks.games.facts import SystemFacts

PHRASES = read_phrases(__file__)
LABELS = ("armed", "busy", "charged", "full", "lit", "locked", "muted", "online", "warm")
TERMS = (
    *("amber", "azure", "beige", "black", "blue", "bronze", "brown", "coral", "crimson", "gold", "green", "grey"),
    *("indigo", "ivory", "jade", "lilac", "olive", "pink", "purple", "red", "silver", "teal", "white", "yellow"),
)
STEPS = (-3, -2, -1, 1, 2, 3)
TRIES_FOR_A_TERM = 25
LEAST_WITH_HINGES = 4
"""From this many definitions, a chain has one that hinges on its guard and one that hinges on "every"."""


class Operator(Struct, frozen=True):
    every: bool
    tense: Tense


OUTERMOST = {
    "always": (Operator(True, "stay"), Operator(False, "stay")),
    "eventually": (Operator(True, "reach"), Operator(True, "until")),
    "possibly": (Operator(False, "reach"), Operator(False, "until")),
}
# A look at the next states is nearly always usable, so it is tried less often.
INNER: tuple[Tense, ...] = ("next", "reach", "reach", "reach", "stay", "stay", "stay", "until", "until", "until")


class Machine(Struct):
    size: int
    edges: list[Edge]
    labels: list[list[int]]


class Chain(Struct):
    definitions: list[Definition]
    state: int
    """Where the last definition holds in just one of the twins."""


def _machine(rng: Rng, size: int) -> Machine:
    """States round a ring, each with one or two transitions to nearby states, so that runs are long."""
    edges = [(tail, (tail + step) % size) for tail in range(size) for step in rng.sample(STEPS, 1 + rng.chance(0.65))]
    return Machine(size, edges, [rng.sample(range(size), size // 2 + rng.between(-1, 1)) for _ in range(2)])


def _key(size: int, edges: list[Edge], labels: Iterable[list[int]]) -> str:
    """Each state's count of labels, with its successors' counts. Twins have the same."""
    counts = [0] * size
    for states in labels:
        for state in states:
            counts[state] += 1
    marks = list(counts)
    for tail, head in edges:
        marks[tail] += 10 ** (1 + counts[head])
    return str(sorted(marks))


def _twin(rng: Rng, machine: Machine) -> list[Edge]:
    """The edges after two of them exchange their heads, which have the same labels."""
    edges, (one, other) = machine.edges, machine.labels
    for (a, b), (c, d) in combinations(rng.shuffled(edges), 2):
        alike = (b in one) == (d in one) and (b in other) == (d in other)
        if alike and len({a, b, c, d}) == 4 and (a, d) not in edges and (c, b) not in edges:
            return [edge for edge in edges if edge not in ((a, b), (c, d))] + [(a, d), (c, b)]
    raise Reject("no two transitions are alike")


def _definition(rng: Rng, term: str, operator: Operator, inner: str, label: str) -> Definition:
    negated = rng.chance(0.4)
    if operator.tense == "until":
        conditions = Condition(inner, negated), Condition(label, rng.chance(0.4))
        target, guard = conditions if rng.chance(0.6) else conditions[::-1]
        return Definition(term, operator.every, "until", target, guard)
    target = Condition(inner, negated, label if rng.chance(0.7) else "", "and" if rng.chance(0.5) else "or")
    return Definition(term, operator.every, operator.tense, target)


def _guarded(rng: Rng, term: str, inner: str, label: str) -> Definition:
    """An "until" for some run, whose guard is a label."""
    return Definition(term, False, "until", Condition(inner, rng.chance(0.4)), Condition(label, rng.chance(0.4)))


def _alike(twins: Sequence[System], definition: Definition) -> bool:
    return twins[0].stages(definition)[-1] == twins[1].stages(definition)[-1]


def _telling(twins: Sequence[System], definition: Definition, rounds: int) -> int:
    """The states where the twins differ on a definition, and that take `rounds` or more to decide in one of them."""
    one, other = twins[0].stages(definition), twins[1].stages(definition)
    if definition.tense == "next":
        return one[-1] ^ other[-1]
    return (one[-1] ^ other[-1]) & ((one[:rounds][-1] ^ one[-1]) | (other[:rounds][-1] ^ other[-1]))


def _inherited(twins: Sequence[System], definition: Definition) -> int:
    """The states where the earlier terms decide a definition, whichever of the two wirings it is worked out on."""
    states = twins[0].everything
    for own, other in (twins, twins[::-1]):
        states &= ~(own.stages(definition)[-1] ^ other.with_meanings(own.meanings).stages(definition)[-1])
    return states


def _quantified(twins: Sequence[System], inner: Definition, outer: Definition) -> int:
    """The states where each of the two quantifiers decides the outer definition, in one twin or the other."""
    by_inner = by_outer = 0
    for twin in twins:
        states = twin.stages(outer)[-1]
        misread = twin.meanings | {inner.term: twin.stages(replace(inner, every=not inner.every))[-1]}
        by_inner |= states ^ twin.with_meanings(misread).stages(outer)[-1]
        by_outer |= states ^ twin.stages(replace(outer, every=not outer.every))[-1]
    return by_inner & by_outer


def _chain(draw: Draw, twins: Sequence[System], outermost: Operator, askable: int) -> Chain:
    """Definitions that each use the one before, and hand on the difference that the first finds between the twins."""
    terms, labels = draw.sample(TERMS, draw.whole(2 + draw.level)), list(twins[0].meanings)
    last_rounds, chain = draw.whole(min(2 + draw.level / 2.5, 4)), list[Definition]()
    inner_places = range(len(terms) - 1)
    # Quantifiers alternate, since two alike in a row often say no more than one.
    is_every = [outermost.every == ((len(terms) - place) % 2 == 1) for place in inner_places]
    # At one place the difference passes only through a guard, and at another only through the word "every".
    by_guard = by_every = None
    if len(terms) >= LEAST_WITH_HINGES:
        by_guard = draw.choice([place for place in inner_places if not is_every[place]])
        by_every = draw.choice([place for place in inner_places if is_every[place]])
    for attempt in range(1, TRIES_FOR_A_TERM * len(terms)):
        term, is_last = terms[len(chain)], len(chain) == len(terms) - 1
        inner, label = (chain[-1].term, draw.choice(labels)) if chain else draw.shuffled(labels)
        if len(chain) == by_guard:
            definition = _guarded(draw, term, inner, label)
        else:
            operator = outermost if is_last else Operator(is_every[len(chain)], draw.choice(INNER))
            definition = _definition(draw, term, operator, inner, label)
        telling = _telling(twins, definition, last_rounds) & askable if is_last else _telling(twins, definition, 2)
        if telling and len(chain) in (by_guard, by_every):
            loosened = replace(definition, guard=None) if len(chain) == by_guard else replace(definition, every=False)
            telling = telling if _alike(twins, loosened) else 0
        if telling and chain:
            telling &= _inherited(twins, definition)
        if telling and is_last:
            telling &= _quantified(twins, chain[-1], definition)
        if telling:
            chain.append(definition)
            for twin in twins:
                twin.meanings[term] = twin.stages(definition)[-1]
            if is_last:
                state = draw.choice([state for state in range(telling.bit_length()) if telling >> state & 1])
                return Chain(chain, state)
        elif attempt % TRIES_FOR_A_TERM == 0:
            if not chain:
                break
            chain.pop()
    raise Reject("no chain of definitions tells the twins apart")


class ModelChecking(Task[Query, str, Any]):
    spec = Spec(
        name="model_checking",
        version=1,
        golden="d432d77d1f4d64ea",
        summary="Decide whether a transition system always, eventually or possibly does something, in nested CTL.",
        level_changes="More states, more deeply nested definitions, and more rounds to settle each.",
        grading="Yes or no.",
        trace_shows="The states that meet each definition, found round by round.",
        auditor="reasoning_core.audit.games:model_checking",
        audited_by="clingo",
        probes="reasoning_core.probes.games:MODEL_CHECKING",
        variants=tuple(OUTERMOST),
        max_level=20,
        slow=True,
        labels=("yes", "no"),
        choices=("yes", "no"),
    )
    problem_type = Query
    answer_type = Label("yes", "no", synonyms={"true": "yes", "false": "no"})
    trace_rules = LABELLING_RULES

    def sample(self, draw: Draw) -> Solved[Query, Any]:
        size = draw.whole(9 + 1.5 * draw.level)
        machine = draw.in_split(lambda: _machine(draw, size), lambda made: _key(size, made.edges, made.labels))
        labels = dict(zip(draw.sample(LABELS, 2), machine.labels, strict=True))
        wirings = machine.edges, _twin(draw, machine)
        twins = [System(size, edges, {word: mask_of(states) for word, states in labels.items()}) for edges in wirings]
        # The state that is asked about keeps its own transitions.
        askable = ~mask_of([tail for tail, _ in wirings[1][-2:]])
        chain = _chain(draw, twins, draw.choice(OUTERMOST[draw.pick(*OUTERMOST)]), askable)
        holds_in_first = bool(twins[0].meanings[chain.definitions[-1].term] >> chain.state & 1)
        edges = wirings[0] if holds_in_first == (draw.label == "yes") else wirings[1]
        places = draw.shuffled(range(size))
        graph = replace(present(draw, places, edges, directed=True), style=draw.choice(("adjacency", "edges", "dot")))
        shown = {word: sorted([places[state] for state in states]) for word, states in labels.items()}
        query = Query(graph, shown, chain.definitions, places[chain.state])
        return Solved(query, draw.label, labelling_steps(query))

    def split_key(self, problem: Query) -> str:
        return _key(len(problem.graph.names), problem.graph.edges, problem.labels.values())

    def facts(self, problem: Query) -> Facts:
        return SystemFacts(problem)

    def word(self, problem: Query, say: Say) -> str:
        graph = problem.graph
        system = say(PHRASES["system"], graph=describe(graph, say))
        labels = [
            say(PHRASES["label"], word=word, states=", ".join(graph.named(states)))
            for word, states in problem.labels.items()
        ]
        definitions = [
            say(
                PHRASES[definition.tense],
                term=definition.term,
                some="every" if definition.every else "some",
                target=definition.target,
                guard=definition.guard,
            )
            for definition in problem.definitions
        ]
        question = say(PHRASES["holds"], state=graph.names[problem.state], term=problem.definitions[-1].term)
        return "\n\n".join(["\n".join([system, *labels]), "\n".join(definitions), question])

    def variants_of(self, problem: Query) -> list[str]:
        last = problem.definitions[-1]
        return [name for name, operators in OUTERMOST.items() if Operator(last.every, last.tense) in operators]


TASK = ModelChecking()
