"""Shortest and cheapest STRIPS plans, by blind search over states that are integer bitsets."""

from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from itertools import islice
from typing import NamedTuple

from reasoning_core.core.errors import Undecided
from reasoning_core.tasks.planning.strips import Action, Atom, Kind, Literals, Problem, Schema, World, is_a, substitute

MAX_GROUNDING = 2_000_000
"""Partial bindings tried, and atoms grounded."""
MAX_ACTIONS = 20_000
MAX_FACTS = 10_000
MAX_STATES = 1_000_000
MAX_TESTS = 100_000_000
"""Of one action's precondition in one state."""

Move = tuple[int, int, int, int]
"""`(tested, wanted, kept, added)`: it applies if `state & tested == wanted`, and gives `state & kept | added`."""


class Bits(dict[Atom, int]):
    """The bit of each fact. A fact gets the next free one when it is first looked up."""

    def __missing__(self, fact: Atom) -> int:
        if len(self) == MAX_FACTS:
            raise Undecided(f"it has more than {MAX_FACTS:,} facts")
        bit = self[fact] = 1 << len(self)
        return bit

    def mask(self, facts: Iterable[Atom]) -> int:
        return sum({self[fact] for fact in facts})

    def facts(self, mask: int) -> tuple[Atom, ...]:
        return tuple(sorted([fact for fact, bit in self.items() if bit & mask]))


def compile_moves(schema: Schema, bindings: Iterable[Sequence[str]], bits: Bits) -> dict[Action, Move]:
    """The move of `schema` under each binding. Equality is left to whoever lists the bindings."""
    needs, effect = schema.precondition, schema.effect
    groups = (needs.true, needs.false, effect.true, effect.false)
    slots = [slot for slot, group in enumerate(groups) for atom in group if atom[0] != "="]
    atoms = [atom for group in groups for atom in group if atom[0] != "="]
    # One call of `format` then grounds every atom, and names the action.
    template = " \n".join([*atoms, " ".join([schema.name, *schema.parameters]), ""])
    for place, variable in enumerate(schema.parameters):
        template = template.replace(f"{variable} ", f"{{{place}}} ")
    moves = {}
    for binding in bindings:
        lines = template.format(*binding).split(" \n")
        masks = [0, 0, 0, 0]
        for place, slot in enumerate(slots):
            masks[slot] |= bits[lines[place]]
        wanted, barred, added, deleted = masks
        if not wanted & barred:
            moves[lines[-2]] = (wanted | barred, wanted, ~deleted, added)
    return moves


class Successors(dict[int, list[int]]):
    """The states that are one move from a state, worked out when it is first looked up."""

    def __init__(self, moves: Sequence[Move]) -> None:
        self.moves = moves

    def __missing__(self, state: int) -> list[int]:
        found = self[state] = [
            state & kept | added for tested, wanted, kept, added in self.moves if state & tested == wanted
        ]
        return found


class Search:
    """Breadth-first search, a layer at a time.

    With `moves` in the order of their names, a layer lists its states in the order of their first shortest plans.
    """

    def __init__(self, start: int, moves: Sequence[Move], max_states: int) -> None:
        self.start = start
        self.moves = moves
        self.max_states = max_states
        self.layer = [start]
        self.parents = {start: -1}

    def deepen(self) -> None:
        parents, moves, max_states = self.parents, self.moves, self.max_states
        layer = []
        for state in self.layer:
            for tested, wanted, kept, added in moves:
                if state & tested == wanted and (child := state & kept | added) not in parents:
                    parents[child] = state
                    layer.append(child)
            if len(parents) > max_states:
                raise Undecided(f"no plan was found in {max_states:,} states")
        self.layer = layer

    def plan_to(self, state: int) -> list[int]:
        """The first shortest plan that ends in `state`, as positions in `moves`."""
        plan = []
        while (parent := self.parents[state]) >= 0:
            for position, (tested, wanted, kept, added) in enumerate(self.moves):
                if parent & tested == wanted and parent & kept | added == state:
                    plan.append(position)
                    break
            state = parent
        return plan[::-1]


class Grounded:
    """A whole problem as bitsets, without the facts that no action changes. Raises `Undecided` if it is too large."""

    def __init__(self, problem: Problem) -> None:
        domain = problem.domain
        self._world = World(problem)
        self._fluents = {atom.split()[0] for schema in domain.schemas for atom, _ in schema.effect.signed()}
        self._work = 0
        self._members = {
            kind: self._objects_of(kind)
            for kind in {kind for schema in domain.schemas for kind in schema.parameters.values()}
        }
        self.bits = bits = Bits()
        moves: dict[Action, Move] = {}
        for schema in domain.schemas:
            bindings = list(islice(self._bindings(schema), MAX_ACTIONS + 1))
            if len(moves) + len(bindings) > MAX_ACTIONS:
                raise Undecided(f"it has more than {MAX_ACTIONS:,} ground actions")
            changing = Schema(schema.name, schema.parameters, self._changing(schema.precondition), schema.effect)
            moves |= compile_moves(changing, bindings, bits)
        self.actions = sorted(moves)
        self.moves = [moves[action] for action in self.actions]
        self.wanted, self.barred = bits.mask(problem.goal.true), bits.mask(problem.goal.false)
        self.start = bits.mask([fact for fact in bits if self._world.holds(fact)])

    def missing(self, state: int) -> int:
        """The goal's facts that have the wrong value in `state`."""
        return self.wanted & ~state | self.barred & state

    def max_states(self) -> int:
        # A wide state costs more to keep and to test.
        width = 1 + len(self.bits) // 512
        return min(MAX_STATES, MAX_TESTS // (len(self.moves) + 1)) // width

    def _objects_of(self, kind: Kind) -> list[str]:
        objects, types = self._world.objects, self._world.problem.domain.types
        self._spend(len(objects))
        fitting = {own for own in set(objects.values()) if is_a(types, own, kind)}
        return [name for name, own in objects.items() if own in fitting]

    def _changing(self, condition: Literals) -> Literals:
        groups = (condition.true, condition.false)
        return Literals(*[tuple([atom for atom in group if atom.split()[0] in self._fluents]) for group in groups])

    def _bindings(self, schema: Schema) -> Iterable[tuple[str, ...]]:
        """Those that meet the unchanging preconditions, each of which is tested as soon as its variables are bound."""
        variables = list(schema.parameters)
        tests: list[list[tuple[Atom, bool]]] = [[] for _ in range(len(variables) + 1)]
        for atom, value in schema.precondition.signed():
            predicate, *terms = atom.split()
            if predicate not in self._fluents:
                last = max([variables.index(term) + 1 for term in terms if term in variables], default=0)
                tests[last].append((atom, value))
        stack: list[tuple[str, ...]] = [()]
        while stack:
            bound = stack.pop()
            binding = dict(zip(variables, bound, strict=False))
            if any(self._world.holds(*substitute([atom], binding)) != value for atom, value in tests[len(bound)]):
                continue
            if len(bound) == len(variables):
                self._spend(len(schema.precondition) + len(schema.effect))
                if isinstance(schema.cost, int) or substitute([schema.cost], binding)[0] in self._world.problem.values:
                    yield bound
            else:
                members = self._members[schema.parameters[variables[len(bound)]]]
                self._spend(len(members) * (1 + len(tests[len(bound) + 1])))
                stack += [(*bound, name) for name in members]

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MAX_GROUNDING:
            raise Undecided(f"grounding it takes more than {MAX_GROUNDING:,} steps")


def shortest_plan(problem: Problem) -> list[Action] | None:
    """The lexicographically first of the shortest plans, or None if there is no plan. Raises `Undecided` at a bound."""
    task = Grounded(problem)
    search = Search(task.start, task.moves, task.max_states())
    while search.layer:
        for state in search.layer:
            if not task.missing(state):
                return [task.actions[position] for position in search.plan_to(state)]
        search.deepen()
    return None


class _Route(NamedTuple):
    """A way to reach `state`, by `action` from `parent`. Routes are ordered by cost, and then by length."""

    cost: int
    length: int
    action: Action
    state: int
    parent: int


def cheapest_plan(problem: Problem) -> list[Action] | None:
    """A shortest of the cheapest plans, by Dijkstra's search, or None if there is no plan. Raises `Undecided`."""
    task = Grounded(problem)
    priced = list(zip(task.moves, task.actions, map(World(problem).cost, task.actions), strict=True))
    start = _Route(0, 0, "", task.start, task.start)
    best, queue = {task.start: start}, [start]
    room = max_states = task.max_states()
    while queue:
        route = heappop(queue)
        state = route.state
        if best[state] is not route:
            continue
        if not task.missing(state):
            plan = []
            while route is not start:
                plan.append(route.action)
                route = best[route.parent]
            return plan[::-1]
        for (tested, wanted, kept, added), action, cost in priced:
            if state & tested == wanted:
                child = state & kept | added
                cost, length, known = route.cost + cost, route.length + 1, best.get(child)
                if known is None or (cost, length) < (known.cost, known.length):
                    best[child] = _Route(cost, length, action, child, state)
                    heappush(queue, best[child])
                    room -= 1
        if room < 0:
            raise Undecided(f"no plan was found in {max_states:,} states")
    return None
