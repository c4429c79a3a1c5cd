"""What a network decides of the probabilities in free text."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import product

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.core.errors import Undecided
from reasoning_core.kits.statements import END, START, decided
from reasoning_core.tasks.causal.elimination import Plan
from reasoning_core.tasks.causal.questions import Question, world_of

States = Mapping[int, int]

MOST_NODES = 40
MOST_PRODUCTS = 5_000
ROUNDING = 0.002
"""How far a probability may be off through operands that were rounded on the way."""

_TERM = r"P\((?P<event>[^()|]{1,200}+)(?:\|(?P<given>(?:[^()]|do\([^()]{1,80}+\)){1,200}+))?\)"
_STATED = re.compile(rf"{START}{_TERM} ?[=≈] ?(?:[-+*/()\d. ]{{1,400}}+[=≈] ?){{0,4}}(?P<value>[01]\.\d{{1,30}}){END}")
_DO = re.compile(r"do\(([^()]*+)\)")


class NetworkFacts(Facts):
    """Writers leave out conditions that they take as understood, so a value is false only under every such reading."""

    terms = re.compile(_TERM)

    def __init__(self, question: Question) -> None:
        self._world = world_of(question)
        self._numbers = {node.name: number for number, node in enumerate(self._world.nodes)}
        self._joint = lru_cache(maxsize=4096)(self._work_out)

    def statements(self, sentence: str) -> Iterator[Statement]:
        if len(self._numbers) <= MOST_NODES:
            yield from decided(_STATED, sentence, self._decide)

    def _decide(self, said: re.Match[str]) -> bool | None:
        event, given = self._states(said["event"]), self._states(_DO.sub(r"\1", said["given"] or ""))
        actions = self._states(",".join(_DO.findall(said["given"] or "")))
        if not event or given is None or actions is None:
            return None
        if actions and self._imagined(actions) != self._world.forced:
            return None
        value, step = float(said["value"]), 10.0 ** (2 - len(said["value"]))
        with suppress(Undecided):
            if any(abs(value - exact) <= step / 2 + 1e-9 for exact in self._readings(event, given, bool(actions))):
                return True
            slack = max(ROUNDING, step / 2, min(step, 0.01))
            readings = self._readings_in_cases(event, given, bool(actions))
            return None if any(abs(value - exact) < slack for exact in readings) else False
        return None

    def _states(self, text: str) -> States | None:
        states = {}
        for setting in filter(str.strip, text.split(",")):
            name, _, state = map(str.strip, setting.partition("="))
            node = self._numbers.get(name)
            if node is None or node in states or state not in self._world.nodes[node].states:
                return None
            states[node] = self._world.nodes[node].states.index(state)
        return states

    def _imagined(self, states: States) -> States:
        return {self._world.twins.get(node, node): state for node, state in states.items()}

    def _readings(self, event: States, given: States, is_forced: bool) -> Iterator[float]:
        """With and without the question's action and observations, and in either world of a counterfactual."""
        world = self._world
        events, conditions = [event, self._imagined(event)], [given, self._imagined(given)]
        for own, stated, seen, forced in product(events, conditions, ({}, world.observed), {True, is_forced}):
            known = {**seen, **stated}
            if total := self._joint(frozenset(known.items()), forced):
                is_possible = all(known.get(node, state) == state for node, state in own.items())
                joint = self._joint(frozenset({**known, **own}.items()), forced) if is_possible else 0
                yield joint / total

    def _readings_in_cases(self, event: States, given: States, is_forced: bool) -> Iterator[float]:
        """An earlier line, such as "For D=low:", may have fixed any one variable, or the parents of the event's."""
        world = self._world
        yield from self._readings(event, given, is_forced)
        for node, state in event.items() if len(event) == 1 else ():
            for index, entry in enumerate(world.tables[node]):
                states, own = world.states_at(node, index)
                parents = zip(world.nodes[node].parents, states, strict=True)
                if own == state and all(given.get(parent, held) == held for parent, held in parents):
                    yield float(entry)
        for node, size in enumerate(world.graph.sizes):
            for state in range(size) if node not in event and node not in given else ():
                yield from self._readings(event, {node: state, **given}, is_forced)

    def _work_out(self, settings: frozenset[tuple[int, int]], is_forced: bool) -> float:
        world = self._world
        forced = world.forced if is_forced else {}
        if any(forced.get(node, state) != state for node, state in settings):
            return 0
        if not (free := {node: state for node, state in settings if node not in forced}):
            return 1
        return float(Plan(world.graph, None, free, forced, max_products=MOST_PRODUCTS).weights(world.tables)[0])
