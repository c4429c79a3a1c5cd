"""The steps of `planning`: one action a line, with what it changes and the goals that are left."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence

from msgspec import Struct, structs

from reasoning_core.core.answers import unwrap
from reasoning_core.core.errors import Refuted, Skipped, Unreadable
from reasoning_core.core.rng import Rng
from reasoning_core.core.steps import Checker, Step, TraceRules
from reasoning_core.tasks.planning.english import fact_of
from reasoning_core.tasks.planning.plan_reading import NAME, read_actions
from reasoning_core.tasks.planning.puzzle import Puzzle
from reasoning_core.tasks.planning.strips import Action, Atom, Literals, Problem, World

_GOALS_LEFT = re.compile(r"\bgoals? (?:left|remaining) ?:")
_TOTAL_COST = re.compile(r"\btotal[ -]cost\** ?[:=][ *]*+([0-9]{1,12})[ .*]*+$")
_LITERAL = re.compile(rf"[ ,]*+(?:and )?(?P<not>\(not ?)?\( ?(?P<atom>{NAME}(?: {NAME})*+) ?\)(?(not) ?\))")
_NO_FACTS = ("none", "nothing", "nothing changes")


class Progress(Struct, frozen=True):
    action: Action
    changes: Literals
    goals_left: Literals
    total_cost: int | None = None
    """Of the plan so far, where the problem minimizes it. A step need not state it."""


def progress_along(problem: Problem, plan: Iterable[Action]) -> Iterator[Step[Progress]]:
    """The steps of a valid plan. The goals left depend on all that went before, so each step cites the last."""
    world, cost = World(problem), 0
    for position, action in enumerate(plan):
        changes = world.unmet(world.effect(action))
        world.apply(changes)
        cost += world.cost(action)
        claim = Progress(action, changes, world.unmet(problem.goal), cost if problem.minimizes_cost else None)
        yield Step("act", claim, (position - 1,) if position else ())


def _read_facts(text: str, predicates: Container[str]) -> Literals:
    text = text.strip(" .;*")
    facts: list[tuple[Atom, bool] | None] = []
    if text.startswith("("):
        position = 0
        while literal := _LITERAL.match(text, position):
            facts.append((literal["atom"], not literal["not"]))
            position = literal.end()
        if position < len(text):
            facts.append(None)
    elif text not in _NO_FACTS:
        facts = [fact_of(part.split()) for part in text.replace(" and ", ",").split(",") if part.strip()] or [None]
    known = [fact for fact in facts if fact and fact[0].split()[0] in predicates]
    if len(known) < len(facts):
        raise Unreadable(f"not a list of facts: {text[:40]!r}")
    return Literals.of(known)


class _PlanChecker(Checker[list[Action], Progress]):
    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle = puzzle
        self._world = World(puzzle.problem)
        self._taken: list[Action] = []
        self._cost = 0
        self._last: list[int] = []

    def check(self, step: Step[Progress], cited: Sequence[Progress], position: int) -> Iterable[int]:
        world, claim, goal = self._world, step.claim, self._puzzle.problem.goal
        world.require(claim.action)
        cost = self._cost + world.cost(claim.action)
        if claim.total_cost not in (None, cost):
            raise Refuted(f"the total cost is {cost}, not {claim.total_cost}")
        effect = world.effect(claim.action)
        changes = world.unmet(effect)
        # An effect that held already may be listed or left out.
        self._none_outside(claim.changes, effect, "the action does not give")
        self._none_outside(changes, claim.changes, "it leaves out the change")
        world.apply(changes)
        try:
            self._none_outside(claim.goals_left, left := world.unmet(goal), "this is not a goal that is left")
            self._none_outside(left, claim.goals_left, "it leaves out the goal")
        except Refuted:
            world.apply(Literals(changes.false, changes.true))
            raise
        self._taken.append(claim.action)
        self._cost = cost
        uses, self._last = self._last, [position]
        return uses

    def _none_outside(self, facts: Literals, allowed: Literals, fault: str) -> None:
        if outside := set(facts.signed()) - set(allowed.signed()):
            atom, value = min(outside)
            raise Refuted(f"{fault}: {self._puzzle.write_facts(Literals((atom,)) if value else Literals((), (atom,)))}")

    def conclude(self, answer: list[Action]) -> Iterable[int]:
        if answer != self._taken:
            raise Skipped("the steps do not follow this plan from start to end")
        return self._last


class PlanSteps(TraceRules[Puzzle, list[Action], Progress]):
    kinds = {
        "act": "`ACTION: now FACT, FACT. Goals left: FACT, FACT.`: the plan's next action, every fact that it changes, "
        "and each part of the goal that is then unmet (or `none`). Write actions and facts as the problem does."
    }
    max_line = 10_000

    def print(self, problem: Puzzle, step: Step[Progress]) -> str:
        claim = step.claim
        changes = f"now {problem.write_facts(claim.changes)}" if claim.changes else "nothing changes"
        goals_left = problem.write_facts(claim.goals_left) or "none"
        cost = "" if claim.total_cost is None else f" Total cost: {claim.total_cost}."
        return f"{problem.write_plan([claim.action])}: {changes}. Goals left: {goals_left}.{cost}"

    def read(self, problem: Puzzle, text: str) -> Step[Progress]:
        action, _, rest = " ".join(unwrap(text).lower().split()).partition(":")
        cost = None
        if problem.problem.minimizes_cost and (stated := _TOTAL_COST.search(rest)):
            rest, cost = rest[: stated.start()], int(stated[1])
        parts = _GOALS_LEFT.split(rest)
        if len(parts) != 2:
            raise Unreadable("a step is `ACTION: now FACTS. Goals left: FACTS.`")
        actions = read_actions(action, World(problem.problem))
        if len(actions) != 1:
            raise Unreadable("a step takes one action")
        predicates = problem.problem.domain.predicates
        changes, goals_left = (_read_facts(part.lstrip(" *").removeprefix("now "), predicates) for part in parts)
        return Step("act", Progress(actions[0], changes, goals_left, cost))

    def checker(self, problem: Puzzle) -> Checker[list[Action], Progress]:
        return _PlanChecker(problem)

    def corrupt(
        self, problem: Puzzle, steps: Sequence[Step[Progress]], position: int, rng: Rng
    ) -> Step[Progress] | None:
        kinds = [slips for slips in _slips(problem.problem, [step.claim for step in steps[: position + 1]]) if slips]
        return structs.replace(steps[position], claim=rng.choice(rng.choice(kinds))) if kinds else None


def _slips(problem: Problem, claims: list[Progress]) -> tuple[list[Progress], ...]:
    """Wrong forms of the last claim, by kind: a precondition overlooked, a change misplaced, a count or sum wrong."""
    *earlier, right = claims
    world = World(problem)
    for claim in earlier:
        world.apply(claim.changes)
    impossible = []
    for action in _near_misses(right.action, world):
        if not world.allows(action):
            changes = world.unmet(world.effect(action))
            world.apply(changes)
            if changes:
                impossible.append(Progress(action, changes, world.unmet(problem.goal), right.total_cost))
            world.apply(Literals(changes.false, changes.true))
    changed, effect = right.changes.signed(), world.effect(right.action).signed()
    misplaced = [
        structs.replace(right, changes=Literals.of([*changed[:place], (other, value), *changed[place + 1 :]]))
        for place, (atom, value) in enumerate(changed)
        for other in _near_misses(atom, world)
        if (other, value) not in effect
    ]
    goals, left = problem.goal.signed(), right.goals_left.signed()
    miscounted = [
        structs.replace(right, goals_left=Literals.of([goal for goal in goals if (goal in left) != (goal == mistaken)]))
        for mistaken in goals
    ]
    mispriced = []
    if (total := right.total_cost) is not None:
        own = world.cost(right.action)
        mispriced = [structs.replace(right, total_cost=cost) for cost in (own, total - own, total + 1) if cost != total]
    return impossible, misplaced, miscounted, mispriced


def _near_misses(ground: str, world: World) -> list[str]:
    """An action or a fact with one object replaced by another of its type, or exchanged with it."""
    name, *arguments = ground.split()
    found = [
        " ".join([name, *[{old: new, new: old}.get(argument, argument) for argument in arguments]])
        for old in arguments
        for new, kind in world.objects.items()
        if new != old and kind == world.objects[old]
    ]
    return list(dict.fromkeys(found))
