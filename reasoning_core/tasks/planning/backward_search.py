"""The `search` trace: best-first search back from the goal, and then the plan that it finds, from the start."""

from collections.abc import Generator
from statistics import fmean

from msgspec.structs import replace

from reasoning_core.core.errors import Undecided
from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Search
from reasoning_core.tasks.planning.puzzle import Puzzle
from reasoning_core.tasks.planning.regression import Regression
from reasoning_core.tasks.planning.search import cheapest_plan, shortest_plan
from reasoning_core.tasks.planning.search_steps import (
    Aim,
    DeadEnd,
    Literal,
    NamedFact,
    Reach,
    Regress,
    Round,
    Way,
    named_goals,
)
from reasoning_core.tasks.planning.steps import steps_along
from reasoning_core.tasks.planning.strips import Action, Literals, plan_cost

# The estimate counts for little at first, which keeps a short plan shortest, and for more as the search drags on.
FIRST_WEIGHT = 0.5
WEIGHT_PER_LINE = 0.02
LAST_WEIGHT = 2.0


class _Names:
    """The numbers that stand for facts and actions, which keep the lines short."""

    def __init__(self) -> None:
        self._facts: dict[Literal, int] = {}
        self._actions: dict[Action, int] = {}

    def give_to(self, facts: Literals) -> tuple[NamedFact, ...]:
        return tuple([NamedFact(self._facts.setdefault(one, len(self._facts) + 1), one) for one in facts.signed()])

    def of(self, facts: Literals) -> tuple[int, ...]:
        return tuple(sorted([self._facts[literal] for literal in facts.signed()]))

    def way(self, action: Action, number: int, estimate: int) -> Way:
        is_new = action not in self._actions
        return Way(
            self._actions.setdefault(action, len(self._actions) + 1), action if is_new else None, number, estimate
        )


def backward_search(puzzle: Puzzle) -> Search:
    try:
        regression, names = Regression(puzzle), _Names()
        for number in range(1, len(regression.within)):
            yield Round(number, names.give_to(regression.new_in_round(number)))
        goals, plans = named_goals(puzzle), {}
        for name, goal in goals.items():
            yield Aim(len(regression.subgoals), name)
            regression.aim_at(goal)
            if not regression.is_within_reach(len(regression.subgoals) - 1):
                return None
            if (plan := (yield from _best_first(regression, names, puzzle.problem.minimizes_cost))) is None:
                return None
            plans[name] = plan
        name = min(plans, key=lambda name: len(plans[name]))
        yield from steps_along(replace(puzzle.problem, goal=goals[name]), plans[name])
        if not _is_right(puzzle, goals, plans):
            return None
    except Undecided:
        return None
    return name or puzzle.write_plan(plans[name])


def _best_first(regression: Regression, names: _Names, priced: bool) -> Generator[Kind, None, list[Action] | None]:
    subgoals = regression.subgoals
    action_cost = fmean([operator.cost for operator in regression.operators.values()] or [1])
    estimates = {len(subgoals) - 1: regression.estimate(subgoals[-1])}
    weight = FIRST_WEIGHT

    def promise(number: int) -> tuple[float, int, int]:
        estimate = estimates[number]
        actions_left = max(1, weight * estimate) if estimate else 0
        return subgoals[number].cost + action_cost * actions_left, estimate, -number

    while estimates:
        number = min(estimates, key=promise)
        if not estimates.pop(number):
            yield Reach(number, "cost" if priced else "length", subgoals[number].cost)
            return regression.plan_from(number)
        ways, repeats = [], set()
        for subgoal in regression.ways_to(number):
            if (earlier := next(regression.repeated_by(subgoal), None)) is not None:
                repeats.add(earlier)
            else:
                ways.append(names.way(subgoal.action, len(subgoals), regression.estimate(subgoal)))
                subgoals.append(subgoal)
        estimates |= {way.number: way.estimate for way in ways}
        lacks = names.of(regression.lacks(number))
        yield Regress(number, lacks, tuple(ways)) if ways else DeadEnd(number, lacks, tuple(sorted(repeats)))
        weight = min(weight + WEIGHT_PER_LINE, LAST_WEIGHT)
    return None


def _is_right(puzzle: Puzzle, goals: dict[str, Literals], plans: dict[str, list[Action]]) -> bool:
    """An estimate may be too high, and a plan then too long. This only drops such a trace: it steers no line."""
    problem = puzzle.problem
    if puzzle.at_most is not None:
        return plan_cost(problem, plans[""]) <= puzzle.at_most
    exact = cheapest_plan if problem.minimizes_cost else shortest_plan
    return all(
        plan_cost(problem, plans[name]) == plan_cost(problem, exact(replace(problem, goal=goal)) or [])
        for name, goal in goals.items()
    )
