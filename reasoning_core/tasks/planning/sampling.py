"""Pose a problem in a domain: search outwards from a random state, and describe a far one as the goal."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Undecided
from reasoning_core.tasks.planning.search import Bits, Move, Search, Successors, compile_moves
from reasoning_core.tasks.planning.strips import Action, Domain, Literals, Problem, write_kind

STARTS_PER_DOMAIN = 6
GOALS_PER_START = 6
TRUE_AT_START = 0.45
# The plan is a real choice: this many states or more lie as far away, and at most one in three of them meets the goal.
LEAST_FAR_STATES = 5
FAR_STATES_PER_GOAL_STATE = 3


def pose(draw: Draw, domain: Domain, length: int) -> tuple[Problem, list[Action]]:
    """A problem whose shortest plans have `length` actions, and the first of them."""
    chance_of_three = 0.15 + 0.03 * draw.level
    counts = {kind: 2 + draw.chance(chance_of_three) for kind in domain.types}
    for schema in domain.schemas:
        kinds = list(map(write_kind, schema.parameters.values()))
        if len(kinds) > 2 and len(set(kinds)) == 1:
            counts[kinds[0]] = len(kinds)
    members = {kind: [f"{kind}{n + 1}" for n in range(count)] for kind, count in counts.items()}
    bits = Bits()
    # Schemas and objects are in order of name, so the ground actions are too.
    named: dict[Action, Move] = {}
    for schema in domain.schemas:
        size = len(schema.parameters)
        bindings = product(*[members[write_kind(kind)] for kind in schema.parameters.values()])
        named |= compile_moves(schema, [binding for binding in bindings if len(set(binding)) == size], bits)
    posed = _Poser(draw, list(named.values()), len(bits), length).pose()
    objects = {name: kind for kind, names in members.items() for name in names}
    goal = Literals(bits.facts(posed.wanted), bits.facts(posed.goal ^ posed.wanted))
    actions = list(named)
    return Problem(domain, objects, bits.facts(posed.start), goal), [actions[position] for position in posed.plan]


class _Posed(NamedTuple):
    """`goal` is the bitset of the facts that the goal names, and `wanted` of those that it wants to be true."""

    start: int
    goal: int
    wanted: int
    plan: list[int]


class _Poser:
    def __init__(self, draw: Draw, moves: Sequence[Move], width: int, length: int) -> None:
        self.draw = draw
        self.moves = moves
        self.width = width
        self.length = length
        self.successors = Successors(moves)

    def pose(self) -> _Posed:
        """A start, a goal and its plan. A new start costs less than a new domain, so several are tried."""
        for _ in range(STARTS_PER_DOMAIN):
            search = self._explore()
            try:
                return self._choose_goal(search)
            except Reject as rejection:
                reason = str(rejection)
        raise Reject(reason)

    def _explore(self) -> Search:
        """Search to the full distance from a random state in which some action is possible."""
        random = self.draw.random
        tested, wanted, _, _ = self.draw.choice(self.moves)
        start = sum([1 << place for place in range(self.width) if random() < TRUE_AT_START]) & ~tested | wanted
        search = Search(start, self.moves, max_states=4 * self.length**3)
        try:
            for _ in range(self.length):
                search.deepen()
        except Undecided:
            raise Reject("too many states") from None
        return search

    def _choose_goal(self, search: Search) -> _Posed:
        """A goal that first holds in the last layer and that takes foresight to reach, and the first plan for it."""
        layer, random = search.layer, self.draw.random
        if len(layer) < LEAST_FAR_STATES:
            raise Reject("no far states")
        detours = [(state, undone) for state in layer if (undone := _last_undone(search, state))]
        if not detours:
            raise Reject("nothing is undone")
        columns = _columns(list(search.parents)[: -len(layer)], self.width)
        nearer = (1 << len(search.parents) - len(layer)) - 1
        deleted = restored = 0
        for _, _, kept, added in self.moves:
            deleted |= ~kept
            restored |= added
        # The more that a path undoes, the less likely greedy choices are to find it.
        detours.sort(key=lambda detour: random() - detour[1].bit_count())
        for target, undone in detours[:GOALS_PER_START]:
            # The goal keeps one fact that nothing restores, if there is any, so that a careless move is a dead end.
            frail = 1 << (target & deleted & ~restored).bit_length() >> 1
            goal = _describe(target, undone | frail, columns, nearer, 2 + self.length // 3)
            wanted = target & goal
            reached = [state for state in layer if state & goal == wanted]
            if not goal:
                reason = "the goal is too long"
            elif len(reached) * FAR_STATES_PER_GOAL_STATE > len(layer):
                reason = "most far states meet the goal"
            elif self._greed_pays(search.start, goal, wanted):
                reason = "greedy choices reach the goal"
            elif not self._repairs(plan := search.plan_to(reached[0]), search.start, goal):
                reason = "nothing is undone"
            else:
                return _Posed(search.start, goal, wanted, plan)
        raise Reject(reason)

    def _greed_pays(self, start: int, goal: int, wanted: int) -> bool:
        """Whether always moving to a new state with the fewest goals left, following all ties, soon meets the goal."""
        successors, seen, layer = self.successors, {start}, {start}
        for _ in range(2 * self.length):
            following: set[int] = set()
            for state in layer:
                best, fewest = [], self.width
                for child in successors[state]:
                    if child not in seen:
                        left = (child & goal ^ wanted).bit_count()
                        if left < fewest:
                            if not left:
                                return True
                            best, fewest = [child], left
                        elif left == fewest:
                            best.append(child)
                following.update(best)
            if not following:
                break
            layer = following
            seen |= following
        return False

    def _repairs(self, plan: Sequence[int], start: int, goal: int) -> bool:
        """Whether the plan has an action that it could drop if whatever once held, true or false, stayed available.

        With delete effects ignored, the shortest plan is then shorter than any real one.
        """
        moves = [self.moves[position] for position in plan]
        state, changed, first_changes = start, 0, []
        for _, _, kept, added in moves:
            state = state & kept | added
            first_changes.append((state ^ start) & ~changed)
            changed |= state ^ start
        needed = goal & (state ^ start)
        for (tested, wanted, _, _), first_changed in zip(moves[::-1], first_changes[::-1], strict=True):
            if not needed & first_changed:
                return True
            needed |= tested & (wanted ^ start)
        return False


def _last_undone(search: Search, state: int) -> int:
    """Of the facts that the path to `state` changes and later changes back, those that it changes latest."""
    parents, changed = search.parents, 0
    while (parent := parents[state]) >= 0:
        if undone := changed & (state ^ parent):
            return undone
        changed |= state ^ parent
        state = parent
    return 0


def _columns(states: Sequence[int], width: int) -> list[int]:
    """For each fact, the states in which it holds, as a bitset."""
    top = 1 << width
    rows = "".join([bin(state | top) for state in states])
    stride = len("0b1") + width
    return [int(rows[stride - 1 - place :: stride], 2) for place in range(width)]


def _describe(target: int, goal: int, columns: Sequence[int], nearer: int, most: int) -> int:
    """`goal` and up to `most` more facts, whose values in `target` rule out all `nearer` states; 0 if that fails."""
    true, false = [], []
    for place, column in enumerate(columns):
        bit = 1 << place
        if not target & bit:
            column = ~column
        if goal & bit:
            nearer &= column
        elif target & bit:
            true.append((column, bit))
        else:
            false.append((column, bit))
    # True facts come first, and so win ties.
    agreeing = true + false
    for _ in range(most):
        if not nearer or not agreeing:
            break
        counts = [(nearer & column).bit_count() for column, _ in agreeing]
        column, bit = agreeing[counts.index(min(counts))]
        goal |= bit
        nearer &= column
    return 0 if nearer else goal
