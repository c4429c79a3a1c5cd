"""Working back from a goal: what must hold before an action, if the goal is to hold after it."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from reasoning_core.core.errors import Undecided
from reasoning_core.tasks.planning.puzzle import Puzzle
from reasoning_core.tasks.planning.search import Grounded
from reasoning_core.tasks.planning.strips import Action, Literals, World

MAX_ACTIONS = 2_000


class Operator(NamedTuple):
    """A ground action. Sets of literals are bitsets, with one bit for a fact and another for its negation."""

    needs: int
    gives: int
    undoes: int
    cost: int


class Subgoal(NamedTuple):
    """If `literals` hold, then `action` meets the subgoal numbered `parent`, and the goal is `cost` away."""

    literals: int
    cost: int = 0
    action: Action = ""
    parent: int | None = None


class Regression:
    """The numbered subgoals of one search. Raises `Undecided` if the problem is too large."""

    def __init__(self, puzzle: Puzzle) -> None:
        named = Literals.of([literal for goal in puzzle.goals for literal in goal.signed()])
        task = Grounded(replace(puzzle.problem, goal=named))
        if len(task.moves) > MAX_ACTIONS:
            raise Undecided(f"it has more than {MAX_ACTIONS:,} ground actions")
        self._bits, self._width = task.bits, len(task.bits)
        self._every_fact = (1 << self._width) - 1
        self.start = self._signed(task.start, ~task.start)
        cost = World(puzzle.problem).cost
        operators = {
            action: Operator(
                needs=self._signed(wanted, tested ^ wanted),
                gives=self._signed(added, ~kept & ~added),
                undoes=self._signed(~kept & ~added, added),
                cost=cost(action),
            )
            for action, (tested, wanted, kept, added) in zip(task.actions, task.moves, strict=True)
        }
        self.within = [self.start]
        """What could hold after each number of rounds of all possible actions, if nothing were ever undone."""
        while (more := self._after_round(operators)) != self.within[-1]:
            self.within.append(more)
        self.operators = {action: one for action, one in operators.items() if not one.needs & ~self.within[-1]}
        self.subgoals: list[Subgoal] = []
        self._root = 0

    def _signed(self, true: int, false: int) -> int:
        return true & self._every_fact | (false & self._every_fact) << self._width

    def _after_round(self, operators: dict[Action, Operator]) -> int:
        before = after = self.within[-1]
        for operator in operators.values():
            if not operator.needs & ~before:
                after |= operator.gives
        return after

    def _literals(self, literals: int) -> Literals:
        return Literals(self._bits.facts(literals), self._bits.facts(literals >> self._width))

    def new_in_round(self, number: int) -> Literals:
        rounds = self.within
        return self._literals(rounds[number] & ~rounds[number - 1] if 0 < number < len(rounds) else 0)

    def aim_at(self, goal: Literals) -> None:
        self._root = len(self.subgoals)
        self.subgoals.append(Subgoal(self._signed(self._bits.mask(goal.true), self._bits.mask(goal.false))))

    def lacks(self, number: int) -> Literals:
        """The part of a subgoal that the start does not meet."""
        return self._literals(self.subgoals[number].literals & ~self.start)

    def is_within_reach(self, number: int) -> bool:
        """Whether the start or some round has each part of a subgoal."""
        return not self.subgoals[number].literals & ~self.within[-1]

    def estimate(self, subgoal: Subgoal) -> int:
        """The sum of the rounds of all that it lacks."""
        return sum([(subgoal.literals & ~possible).bit_count() for possible in self.within])

    def before(self, number: int, action: Action) -> Subgoal | None:
        """None unless the action gives part of the subgoal, undoes none of it, and needs nothing that clashes."""
        after, operator = self.subgoals[number], self.operators[action]
        if not operator.gives & after.literals or operator.undoes & after.literals:
            return None
        literals = after.literals & ~operator.gives | operator.needs
        if literals & literals >> self._width:
            return None
        return Subgoal(literals, after.cost + operator.cost, action, number)

    def ways_to(self, number: int) -> Iterator[Subgoal]:
        return filter(None, [self.before(number, action) for action in self.operators])

    def repeated_by(self, subgoal: Subgoal) -> Iterator[int]:
        """The subgoals of the present goal that ask for no more than this one, and are no farther from the goal."""
        spare = ~subgoal.literals
        for number, earlier in enumerate(self.subgoals[self._root :], self._root):
            if not earlier.literals & spare and earlier.cost <= subgoal.cost:
                yield number

    def is_present(self, number: int) -> bool:
        """Whether there is such a subgoal of the present goal."""
        return self._root <= number < len(self.subgoals)

    def plan_from(self, number: int) -> list[Action]:
        plan, subgoal = [], self.subgoals[number]
        while subgoal.parent is not None:
            plan.append(subgoal.action)
            subgoal = self.subgoals[subgoal.parent]
        return plan
