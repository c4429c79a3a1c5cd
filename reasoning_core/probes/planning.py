"""Probes of `planning`: cheap ways to plan, and cheap ways to tell which of two goals is nearer."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from reasoning_core.core.probes import Learner, Probe, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.planning.domains import ACTIONS, PREDICATES_BY_ARITY, TYPES, VARIABLES, shape
from reasoning_core.tasks.planning.puzzle import GOAL_NAMES, Puzzle
from reasoning_core.tasks.planning.search import Grounded, Successors
from reasoning_core.tasks.planning.strips import Action, Literals, Problem, Schema, World, substitute, write_kind

LONGEST_WALK = 40
BLIND_TRIES = 5
BEAM_WIDTH = 3

Path = list[int]
"""States, from the start."""


class Space(Grounded):
    """A problem's states, for a probe to move through."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.after = Successors(self.moves)
        self.seed = " ".join(problem.init)

    def left(self, state: int) -> int:
        return self.missing(state).bit_count()

    def plan_along(self, path: Path) -> list[Action]:
        return [
            next(
                action
                for action, (tested, wanted, kept, added) in zip(self.actions, self.moves, strict=True)
                if state & tested == wanted and state & kept | added == child
            )
            for state, child in pairwise(path)
        ]

    def relaxed_plan(self) -> list[Action]:
        """The plan of Hoffmann and Nebel's FF heuristic, in which each value that a fact has had stays available."""
        start, changed, achievers, growing = self.start, 0, [], True
        while growing:
            available, growing = changed, False
            for action, (tested, wanted, kept, added) in zip(self.actions, self.moves, strict=True):
                needs = tested & (wanted ^ start)
                gives = ((start & kept | added) ^ start) & ~changed
                if gives and not needs & ~available:
                    achievers.append((action, needs, gives))
                    changed |= gives
                    growing = True
        needed, plan = self.missing(start), []
        for action, needs, gives in reversed(achievers):
            if needed & gives:
                plan.append(action)
                needed |= needs
        return plan[::-1]


@lru_cache(maxsize=4096)
def _spaces_of(identity: "_Same") -> list[Space]:
    puzzle = identity.puzzle
    return [Space(replace(puzzle.problem, goal=goal)) for goal in puzzle.goals]


class _Same:
    """Lets a puzzle, which holds dicts, be a cache's key."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle

    def __hash__(self) -> int:
        return id(self.puzzle)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and self.puzzle is other.puzzle


Rank = Callable[[Space, int, int, set[int], Rng], Any]
"""Of a next state, given the facts touched so far and the states seen. The lowest is taken."""


def _walk(space: Space, rng: Rng, rank: Rank, shuns_siblings: bool = False) -> Path:
    """Move to new states, and to the goal as soon as it is one action away."""
    path, seen, touched = [space.start], {space.start}, 0
    while space.missing(path[-1]) and len(path) <= LONGEST_WALK:
        options = [child for child in space.after[path[-1]] if child not in seen]
        if not options:
            break
        if shuns_siblings:
            seen.update(options)
        state = min(options, key=lambda child: (bool(space.missing(child)), rank(space, child, touched, seen, rng)))
        path.append(state)
        seen.add(state)
        touched |= state ^ space.start
    return path


def _in_order(space: Space, state: int, touched: int, seen: set[int], rng: Rng) -> int:
    return 0


def _at_random(space: Space, state: int, touched: int, seen: set[int], rng: Rng) -> float:
    return rng.random()


def _most_ways_on(space: Space, state: int, touched: int, seen: set[int], rng: Rng) -> int:
    return -sum(child not in seen for child in space.after[state])


def _most_touched(space: Space, state: int, touched: int, seen: set[int], rng: Rng) -> int:
    return -(touched | state ^ space.start).bit_count()


def _fewest_left(space: Space, state: int, touched: int, seen: set[int], rng: Rng) -> float:
    return space.left(state) + rng.random()


def _fewest_left_next(space: Space, state: int, touched: int, seen: set[int], rng: Rng) -> float:
    ahead = [space.left(child) for child in space.after[state] if child not in seen]
    return min(ahead, default=len(space.bits)) + rng.random()


def _fewest_left_two_on(space: Space, state: int, touched: int, seen: set[int], rng: Rng) -> float:
    children = [child for child in space.after[state] if child not in seen]
    if not all(map(space.missing, children)):
        return -1
    ahead = {later for child in children for later in space.after[child]} - seen
    return min(map(space.left, ahead), default=len(space.bits)) + rng.random()


def _most_goal_facts_touched(space: Space, state: int, touched: int, seen: set[int], rng: Rng) -> tuple[int, int]:
    return -((touched | state ^ space.start) & (space.wanted | space.barred)).bit_count(), space.left(state)


def _best_try(space: Space, rng: Rng) -> Path:
    tries = [_walk(space, rng, _at_random, shuns_siblings=True) for _ in range(BLIND_TRIES)]
    return min(tries, key=lambda path: (space.left(path[-1]), len(path)))


def _beam(space: Space, rng: Rng) -> Path:
    paths, seen = [[space.start]], {space.start}
    while space.missing(paths[0][-1]) and len(paths[0]) <= LONGEST_WALK:
        longer = {child: [*path, child] for path in paths for child in space.after[path[-1]] if child not in seen}
        if not longer:
            break
        best = sorted(rng.shuffled(list(longer)), key=space.left)[:BEAM_WIDTH]
        paths = [longer[state] for state in best]
        seen.update(best)
    return paths[0]


def _nearer(distances: Iterable[Any]) -> str:
    first, second = distances
    return GOAL_NAMES[second < first]


def _moving(find: Callable[[Space, Rng], Path]) -> Probe[Puzzle]:
    """The plan along a path or, of two goals, the one to which its path is the better."""

    def answer(puzzle: Puzzle) -> str:
        spaces = _spaces_of(_Same(puzzle))
        paths = [find(space, Rng(space.seed)) for space in spaces]
        if puzzle.rival is None:
            return puzzle.write_plan(spaces[0].plan_along(paths[0]))
        return _nearer((space.left(path[-1]), len(path)) for space, path in zip(spaces, paths, strict=True))

    return answer


def _walking(rank: Rank, shuns_siblings: bool = False) -> Probe[Puzzle]:
    return _moving(partial(_walk, rank=rank, shuns_siblings=shuns_siblings))


def _relaxed(puzzle: Puzzle) -> str:
    plans = [space.relaxed_plan() for space in _spaces_of(_Same(puzzle))]
    return puzzle.write_plan(plans[0]) if puzzle.rival is None else _nearer(map(len, plans))


def _goal_counts(puzzle: Puzzle) -> list[float]:
    """Of each goal's facts, and of those unmet at the start: how many more the first goal has than the second."""
    world = World(puzzle.problem)
    effects = Counter(
        (atom.split()[0], value) for schema in world.schemas.values() for atom, value in schema.effect.signed()
    )

    def of_facts(facts: Literals) -> list[int]:
        signed = [(atom.split(), value) for atom, value in facts.signed()]
        objects = [name for words, _ in signed for name in words[1:]]
        makers = sum(effects[words[0], value] for words, value in signed)
        breakers = sum(effects[words[0], not value] for words, value in signed)
        predicates = {words[0] for words, _ in signed}
        return [len(facts), len(facts.true), len(predicates), len(objects), len(set(objects)), makers, breakers]

    counts = [of_facts(goal) + of_facts(world.unmet(goal)) for goal in puzzle.goals]
    return [first - second for first, second in zip(*counts, strict=True)]


def _vote_of_counts(solved: Any, answers: Any, puzzles: Any) -> list[str | None]:
    """Each count votes for the goal that it has more often marked as the nearer."""
    known = [(_goal_counts(puzzle), answer) for puzzle, answer in zip(solved, answers, strict=True) if puzzle.rival]
    leads = [[gap if answer == GOAL_NAMES[0] else -gap for gap in gaps] for gaps, answer in known]
    weights = [sum(column) for column in zip(*leads, strict=True)]
    return [
        GOAL_NAMES[sum(weight * gap for weight, gap in zip(weights, _goal_counts(puzzle), strict=False)) < 0]
        if puzzle.rival
        else None
        for puzzle in puzzles
    ]


def _disguised(puzzle: Puzzle, rng: Rng) -> Puzzle:
    """With other words for everything, and with schemas, parameters and facts in another order."""
    problem, domain = puzzle.problem, puzzle.problem.domain
    names: dict[str, str] = {}
    for words in (TYPES, ACTIONS, VARIABLES, *PREDICATES_BY_ARITY):
        names |= zip(words, rng.shuffled(words), strict=True)
    names |= {name: names[kind] + name.removeprefix(kind) for name, kind in problem.objects.items()}

    def renamed(literals: Literals) -> Literals:
        return Literals(*[substitute(rng.shuffled(atoms), names) for atoms in (literals.true, literals.false)])

    def typed(kinds: Iterable[tuple[str, Any]]) -> dict[str, str]:
        return {names[name]: names[write_kind(kind)] for name, kind in rng.shuffled(list(kinds))}

    schemas = [
        Schema(names[old.name], typed(old.parameters.items()), renamed(old.precondition), renamed(old.effect))
        for old in rng.shuffled(domain.schemas)
    ]
    domain = replace(
        domain,
        types={names[kind]: parent for kind, parent in domain.types.items()},
        predicates={
            names[name]: tuple(names[write_kind(kind)] for kind in kinds) for name, kinds in domain.predicates.items()
        },
        schemas=tuple(schemas),
    )
    init = renamed(Literals(problem.init)).true
    problem = Problem(domain, typed(problem.objects.items()), init, renamed(problem.goal))
    return replace(puzzle, problem=problem, rival=puzzle.rival and renamed(puzzle.rival))


def _structure(puzzle: Puzzle) -> Hashable:
    return shape(puzzle.problem.domain)


PLANNING = Probes[Puzzle](
    fingerprints={
        "the first possible action": _walking(_in_order),
        "a random action": _walking(_at_random),
        "the action that leaves most ways on": _walking(_most_ways_on, shuns_siblings=True),
        "the action that touches most new facts": _walking(_most_touched, shuns_siblings=True),
        "counts of the two goals' facts": Learner(_vote_of_counts),
    },
    weak_solvers={
        "ignore delete effects": _relaxed,
        "fewest goals left": _walking(_fewest_left),
        "fewest goals left after one more action": _walking(_fewest_left_next),
        "fewest goals left after two more actions": _walking(_fewest_left_two_on, shuns_siblings=True),
        "touch every goal fact": _walking(_most_goal_facts_touched, shuns_siblings=True),
        "the best of five random walks": _moving(_best_try),
        "a beam of three": _moving(_beam),
    },
    disguised=_disguised,
    structure=_structure,
)
