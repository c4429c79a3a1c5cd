"""Whether a state of a transition system meets a nested CTL formula, told as a chain of definitions."""

from collections.abc import Iterable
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
from reasoning_core.tasks.games.ctl import Query, mask_of
from reasoning_core.tasks.games.ctl_chains import ChainSearch, Operator, Twins
from reasoning_core.tasks.games.ctl_steps import LABELLING_RULES, labelling_steps
from reasoning_core.tasks.games.system_facts import SystemFacts

PHRASES = read_phrases(__file__)
LABELS = ("armed", "busy", "charged", "full", "lit", "locked", "muted", "online", "warm")
TERMS = (
    *("amber", "azure", "beige", "black", "blue", "bronze", "brown", "coral", "crimson", "gold", "green", "grey"),
    *("indigo", "ivory", "jade", "lilac", "olive", "pink", "purple", "red", "silver", "teal", "white", "yellow"),
)
STEPS = (-3, -2, -1, 1, 2, 3)
STEP_SETS = {count: list(combinations(STEPS, count)) for count in (1, 2)}
OUTERMOST = {
    "always": (Operator(True, "stay"), Operator(False, "stay")),
    "eventually": (Operator(True, "reach"), Operator(True, "until")),
    "possibly": (Operator(False, "reach"), Operator(False, "until")),
}


class Machine(Struct):
    size: int
    edges: list[Edge]
    labels: list[list[int]]


def _machine(rng: Rng, size: int) -> Machine:
    """States round a ring, each with one or two transitions to nearby states, so that runs are long."""
    steps = [rng.choice(STEP_SETS[1 + rng.chance(0.65)]) for _ in range(size)]
    edges = [(tail, (tail + step) % size) for tail in range(size) for step in steps[tail]]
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


class ModelChecking(Task[Query, str, Any]):
    spec = Spec(
        name="model_checking",
        version=1,
        golden="c38102b2c670e4dc",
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
        wirings = machine.edges, _twin(draw, machine)
        twins = Twins(size, wirings, machine.labels)
        # The state that is asked about keeps its own transitions.
        askable = ~mask_of([tail for tail, _ in wirings[1][-2:]])
        chain = ChainSearch(draw, twins, draw.choice(OUTERMOST[draw.pick(*OUTERMOST)]), askable).run()
        edges = wirings[0] if chain.holds_in_first == (draw.label == "yes") else wirings[1]
        places, words = draw.shuffled(range(size)), draw.sample(LABELS, 2)
        graph = replace(present(draw, places, edges, directed=True), style=draw.choice(("adjacency", "edges", "dot")))
        shown = [sorted([places[state] for state in states]) for states in machine.labels]
        labels = dict(draw.shuffled(list(zip(words, shown, strict=True))))
        definitions = chain.named(draw.sample(TERMS, len(chain.links)), words)
        query = Query(graph, labels, definitions, places[chain.state])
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
