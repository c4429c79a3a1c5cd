"""A user's own PDDL problem as a `planning` row."""

from collections.abc import Iterator
from contextlib import contextmanager

from reasoning_core.core.errors import InputError, Refuted, Undecided, Unreadable
from reasoning_core.core.rows import user_row
from reasoning_core.core.task import Row, Solved
from reasoning_core.core.user_text import bounded_text
from reasoning_core.tasks.planning.pddl_reading import read_domain, read_problem
from reasoning_core.tasks.planning.plan_reading import read_plan
from reasoning_core.tasks.planning.planning import TASK
from reasoning_core.tasks.planning.puzzle import Puzzle
from reasoning_core.tasks.planning.search import cheapest_plan, shortest_plan
from reasoning_core.tasks.planning.steps import steps_along
from reasoning_core.tasks.planning.strips import Action, Problem, World, plan_cost, validate

MAX_CHARACTERS = 500_000
MAX_PLAN_LENGTH = 500


def from_pddl(domain: str, problem: str, plan: str | None = None) -> Row:
    """The row for the text of a STRIPS domain and problem.

    Without `plan`, it searches for a shortest plan, or for a cheapest one if the problem minimizes `total-cost`. With
    one, it validates it, and the row asks for a plan that is no worse.
    Raises `InputError` for anything that it cannot read, does not support or cannot solve within its bounds.
    """
    with _reading("domain", domain):
        schemas = read_domain(domain)
    with _reading("problem", problem):
        task = read_problem(problem, schemas)
    world = World(task)
    if not world.unmet(task.goal):
        raise InputError("the goal holds at the start, so there is nothing to plan")
    if plan is None:
        actions = _within_limit(_search(task))
    else:
        with _reading("plan", plan):
            actions = _within_limit(read_plan(plan, world))
            validate(task, actions)
    puzzle = Puzzle(task, "pddl", None if plan is None else plan_cost(task, actions))
    steps = []
    for step in steps_along(task, actions):
        if len(step.printed(puzzle)) > (longest := TASK.trace_rules.max_line):
            raise InputError(f"the goal or an effect is too large: a line of the trace passes {longest:,} characters")
        steps.append(step)
    return user_row(TASK, Solved(puzzle, puzzle.write_plan(actions), steps))


@contextmanager
def _reading(part: str, text: object) -> Iterator[None]:
    """Say which of the texts a fault is in."""
    bounded_text(part, text, MAX_CHARACTERS)
    try:
        yield
    except (InputError, Unreadable, Refuted) as fault:
        raise InputError(f"in the {part}: {fault!s:.400}") from None


def _search(problem: Problem) -> list[Action]:
    try:
        plan = cheapest_plan(problem) if problem.minimizes_cost else shortest_plan(problem)
    except Undecided as bound:
        raise InputError(f"the problem is too large to search: {bound}; pass a planner's plan as plan=") from None
    if plan is None:
        priced = any(isinstance(schema.cost, str) for schema in problem.domain.schemas)
        hint = "; note that an action is impossible where :init gives its cost no value" if priced else ""
        raise InputError(f"no plan reaches the goal{hint}")
    return plan


def _within_limit(plan: list[Action]) -> list[Action]:
    if len(plan) > MAX_PLAN_LENGTH:
        raise InputError(f"a plan of {len(plan):,} actions is past the limit of {MAX_PLAN_LENGTH}")
    return plan
