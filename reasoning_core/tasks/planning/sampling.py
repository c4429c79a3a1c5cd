"""Pose a problem in a domain: search outwards from a random state, and describe a far one as the goal."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, product
from operator import and_
from typing import NamedTuple

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Undecided
from reasoning_core.tasks.planning.search import Bits, Move, Search, compile_moves
from reasoning_core.tasks.planning.strips import Action, Atom, Domain, Literals, Problem, write_kind

STARTS_PER_DOMAIN = 4
TRUE_AT_START = 0.5
SHARE_STEP = 0.1
TARGETS = 40
# Long plans end in more varied goals, so it takes more of them to find two that look alike.
RIVAL_TARGETS_PER_ACTION = 10
LEAST_GOAL_FACTS = 8
# The plan is a real choice: at most one in this many of the states that lie as far away meets the goal.
FAR_STATES_PER_GOAL_STATE = 50


class Goal(NamedTuple):
    """Bitsets: the facts that a goal names, those that it wants to be true, and a nearest state that meets it."""

    named: int
    wanted: int
    state: int


class Landscape:
    """A domain with objects, a random start, and every state that is no farther than the level's plans are long."""

    def __init__(self, draw: Draw, domain: Domain, level: float) -> None:
        self._draw = draw
        self._domain = domain
        self._members = _members(draw, domain, level)
        self._bits = Bits()
        # Schemas and objects are in order of name, so the ground actions are too.
        self._moves: dict[Action, Move] = {}
        for schema in domain.schemas:
            size = len(schema.parameters)
            bindings = product(*[self._members[write_kind(kind)] for kind in schema.parameters.values()])
            distinct = [binding for binding in bindings if len(set(binding)) == size]
            self._moves |= compile_moves(schema, distinct, self._bits)
        self._length = draw.whole(3.35 + 1.53 * level)
        self._deleted = self._restored = 0
        for _, _, kept, added in self._moves.values():
            self._deleted |= ~kept
            self._restored |= added
        self._search = self._explore()

    def _explore(self) -> Search:
        """Try starts until the search is neither thin nor vast. The more facts are true, the wider it tends to be."""
        length, true_share = self._length, TRUE_AT_START
        most = 1_000 + 2 * length**3
        for _ in range(STARTS_PER_DOMAIN):
            search = self._from_random_state(true_share)
            try:
                for distance in range(1, length + 1):
                    # A search that is heading past the bound is given up while it is still small.
                    search.max_states = most * distance**2 // length**2
                    search.deepen()
            except Undecided:
                true_share -= SHARE_STEP
                continue
            if len(search.layer) >= FAR_STATES_PER_GOAL_STATE:
                return search
            true_share += SHARE_STEP
        raise Reject("too few or too many states")

    def _from_random_state(self, true_share: float) -> Search:
        """Some action is possible there. The search leaves out those that need a change that no action makes."""
        moves, random = list(self._moves.values()), self._draw.random
        tested, wanted, _, _ = self._draw.choice(moves)
        start = sum([bit for bit in self._bits.values() if random() < true_share]) & ~tested | wanted
        # A prompt lists what is true at the start, so something must be.
        start = start or self._draw.choice(list(self._bits.values()))
        fixed = start & ~self._deleted | ~start & ~self._restored
        return Search(start, [move for move in moves if not move[0] & fixed & (start ^ move[1])], max_states=0)

    def _goals(self, tries: int) -> Iterator[Goal]:
        """Goals that first hold in the search's last layer, and that take foresight to reach."""
        search, layer = self._search, self._search.layer
        table = _Table(search, len(self._bits))
        targets = self._draw.sample(layer, min(len(layer), tries))
        undoings = {target: _last_undone(search, target) for target in targets}
        # The more that a path undoes, the less likely greedy choices are to find it.
        for target in sorted(undoings, key=lambda target: -undoings[target].bit_count()):
            # The goal keeps one fact that nothing restores, if there is any, so that a careless move is a dead end.
            frail = 1 << (target & self._deleted & ~self._restored).bit_length() >> 1
            if named := table.describe(target, undoings[target] | frail, 4 + self._length // 4):
                wanted = target & named
                yield Goal(named, wanted, next(state for state in layer if state & named == wanted))

    def _literals(self, goal: Goal) -> Literals:
        return Literals(self._bits.facts(goal.wanted), self._bits.facts(goal.named ^ goal.wanted))

    def _posed(self, goal: Goal) -> tuple[Problem, list[Action]]:
        objects = {name: kind for kind, names in self._members.items() for name in names}
        problem = Problem(self._domain, objects, self._bits.facts(self._search.start), self._literals(goal))
        # Where several actions make the same move, the first in order of name stands for it.
        action_of = {move: action for action, move in reversed(self._moves.items())}
        return problem, [action_of[self._search.moves[place]] for place in self._search.plan_to(goal.state)]

    def pose(self) -> tuple[Problem, list[Action]]:
        """A problem whose shortest plans have the level's length, and the first of them."""
        for goal in self._goals(TARGETS):
            return self._posed(goal)
        raise Reject("no short goal singles out a far state")

    def pose_with_rival(self) -> tuple[Problem, list[Action], Literals]:
        """Also a goal that is made in the same way, takes one action more, and has the same counts.

        Those include how long its facts take one by one, so only how they get in each other's way decides.
        """
        search, tries = self._search, RIVAL_TARGETS_PER_ACTION * self._length
        unchanged_after = self._unchanged_after()

        def counts(goal: Goal) -> tuple[int, ...]:
            unmet = search.start & goal.named ^ goal.wanted
            delay = sum([(unmet & unchanged).bit_count() for unchanged in unchanged_after])
            frail = goal.wanted & ~self._restored | (goal.named ^ goal.wanted) & ~self._deleted
            words = [count for facts in (goal.named, unmet) for count in _word_counts(self._bits.facts(facts))]
            return *words, goal.wanted.bit_count(), frail.bit_count(), delay

        nearer = {counts(goal): goal for goal in reversed(list(self._goals(tries)))}
        # Each state has at most one child for each move, so this bound is never reached.
        search.max_states = len(search.parents) * (1 + len(search.moves))
        search.deepen()
        for rival in self._goals(tries):
            if goal := nearer.get(counts(rival)):
                return *self._posed(goal), self._literals(rival)
        raise Reject("no two goals look alike")

    def _unchanged_after(self) -> list[int]:
        """For each number of actions, the facts that no plan of that length has changed."""
        search = self._search
        distances, unchanged = {-1: -1}, [-1] * (self._length + 1)
        for state, parent in search.parents.items():
            distance = distances[state] = distances[parent] + 1
            unchanged[distance] &= ~(state ^ search.start)
        return list(accumulate(unchanged, and_))


def _members(draw: Draw, domain: Domain, level: float) -> dict[str, list[str]]:
    """The objects of each type. A short plan needs more of them, to have as many wrong turns as a long one."""
    counts = {kind: 2 + int(max(0.2, 1.6 - 0.45 * level) + draw.random()) for kind in domain.types}
    for schema in domain.schemas:
        kinds = list(map(write_kind, schema.parameters.values()))
        if len(kinds) > 2 and len(set(kinds)) == 1:
            counts[kinds[0]] = max(counts[kinds[0]], len(kinds))
    return {kind: [f"{kind}{n + 1}" for n in range(count)] for kind, count in counts.items()}


def _word_counts(facts: Sequence[Atom]) -> tuple[int, ...]:
    """How many facts and arguments there are, and how many different predicates and objects."""
    predicates = {fact.partition(" ")[0] for fact in facts}
    arguments = [argument for fact in facts for argument in fact.split()[1:]]
    return len(facts), len(arguments), len(predicates), len(set(arguments))


def _last_undone(search: Search, state: int) -> int:
    """Of the facts that the path to `state` changes and later changes back, those that it changes latest."""
    parents, changed = search.parents, 0
    while (parent := parents[state]) >= 0:
        if undone := changed & (state ^ parent):
            return undone
        changed |= state ^ parent
        state = parent
    return 0


class _Table:
    """The states of a search, fact by fact. A set of states is a bitset, in which the last has the lowest bit."""

    def __init__(self, search: Search, width: int) -> None:
        top, stride = 1 << width, len("0b1") + width
        rows = "".join([bin(state | top) for state in search.parents])
        self._holding = {1 << place: int(rows[stride - 1 - place :: stride], 2) for place in range(width)}
        self._all = (1 << len(search.parents)) - 1
        far = len(search.layer)
        self._nearer = self._all >> far << far
        self._few = far // FAR_STATES_PER_GOAL_STATE

    def describe(self, target: int, named: int, most: int) -> int:
        """`named` and up to `most` more facts, whose values in `target` no nearer state has, and few as far; or 0."""
        # True facts come first, and so win ties.
        agreeing = {bit: states for bit, states in self._holding.items() if target & bit}
        agreeing |= {bit: ~states for bit, states in self._holding.items() if not target & bit}
        alike = self._all
        for bit, states in agreeing.items():
            if named & bit:
                alike &= states
        for _ in range(most + 1):
            unwanted = alike & self._nearer or alike
            if not alike & self._nearer and alike.bit_count() <= self._few:
                # The facts that fewest other states share keep an aimless walk from ever meeting the goal.
                rarest = sorted(agreeing, key=lambda bit: (agreeing[bit] & self._all).bit_count())
                spare = [bit for bit in rarest if not named & bit]
                return named | sum(spare[: max(0, LEAST_GOAL_FACTS - named.bit_count())])
            counts = [(unwanted & states).bit_count() for states in agreeing.values()]
            bit = list(agreeing)[counts.index(min(counts))]
            named |= bit
            alike &= agreeing[bit]
        return 0
