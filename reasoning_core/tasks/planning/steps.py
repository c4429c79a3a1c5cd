"""The steps of `planning`: one action a line, with what it changes and the goals that are left."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Annotated

from msgspec.structs import replace

from reasoning_core.core.errors import Refuted, Skipped, Unreadable
from reasoning_core.core.fields import Field, Slipping
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.tasks.planning.english import fact_of, need_in_english
from reasoning_core.tasks.planning.plan_reading import NAME, read_actions
from reasoning_core.tasks.planning.puzzle import Puzzle
from reasoning_core.tasks.planning.strips import Action, Atom, Literals, Problem, World, need_in_pddl

_LITERAL = re.compile(rf"[ ,]*+(?:and )?(?P<not>\(not ?)?\( ?(?P<atom>{NAME}(?: {NAME})*+) ?\)(?(not) ?\))")
_NO_FACTS = ("none", "nothing", "nothing changes")


def read_action(puzzle: Puzzle, text: str) -> Action:
    actions = read_actions(text.lower(), World(puzzle.problem))
    if len(actions) != 1:
        raise Unreadable("a step takes one action")
    return actions[0]


def _read_facts(puzzle: Puzzle, text: str) -> Literals:
    """Facts in PDDL or in English, whichever the problem is in."""
    text = " ".join(text.lower().split()).strip(" .;*").removeprefix("now ")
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
    known = [fact for fact in facts if fact and fact[0].split()[0] in puzzle.problem.domain.predicates]
    if len(known) < len(facts):
        raise Unreadable(f"not a list of facts: {text[:40]!r}")
    return Literals.of(known)


def _read_cost(puzzle: Puzzle, text: str) -> int:
    if not puzzle.problem.minimizes_cost:
        raise Unreadable("the problem has no total cost")
    return int(text.strip(" *:=."))


_ACTION = Field("[^:]++", read_action, Puzzle.write_action, contextual=True)
FACTS = Field("(?: ++|[^ :])*?", _read_facts, Puzzle.write_facts, contextual=True)
_COST = Field(r"[ *:=]*+\d{1,12}+[ .*]*", _read_cost, contextual=True)


class Execution(Ledger[Puzzle, list[Action] | str]):
    """The state and the cost after the actions of the valid steps."""

    def __init__(self, problem: Puzzle) -> None:
        super().__init__(problem)
        self.world = World(problem.problem)
        self.taken: list[Action] = []
        self.cost = 0

    def require_among(self, facts: Literals, allowed: Literals, fault: str) -> None:
        if outside := set(facts.signed()) - set(allowed.signed()):
            raise Refuted(f"{fault}: {self.problem.write_facts(Literals.of([min(outside)]))}")

    def goals_left_after(self, changes: Literals, stated: Literals) -> Literals:
        """Of two goals, a step may head for either."""
        goals = (self.problem.problem.goal, self.problem.rival)
        lefts = [self.world.goals_left_after(changes, goal) for goal in goals if goal]
        return min(lefts, key=lambda left: len(set(left.signed()) ^ set(stated.signed())))

    def support(self, answer: list[Action] | str) -> None:
        if isinstance(answer, str):
            if self.world.unmet(self.problem.problem.goal):
                raise Skipped(f"the steps do not reach goal {answer}")
        elif answer != self.taken:
            raise Skipped("the steps do not follow this plan from start to end")
        self.follow()


class Act(Kind):
    """the plan's next action, every fact that it changes, and each part of the goal that is then unmet (or `none`).
    Write actions and facts as the problem does. Leave out the total cost unless the problem minimizes it.
    """

    form = (
        "{action}: [[now {changes}|nothing changes|{changes}]][[. |]]"
        "[[Goals|Goal]] [[left|remaining]]: [[{goals_left}|none]][[.|]]"
        "[[ Total cost: {total_cost}.|Total cost{total_cost}|Total-cost{total_cost}|]]"
    )

    action: Annotated[Action, _ACTION]
    changes: Annotated[Literals, FACTS] = Literals()
    goals_left: Annotated[Literals, FACTS] = Literals()
    total_cost: Annotated[int | None, _COST] = None

    def check(self, known: Execution) -> None:
        world = known.world
        world.require(self.action, need_in_english if known.problem.style == "english" else need_in_pddl)
        cost = known.cost + world.cost(self.action)
        require(self.total_cost in (None, cost), f"the total cost is {cost}, not {self.total_cost}")
        effect = world.effect(self.action)
        changes = world.unmet(effect)
        # An effect that held already may be listed or left out.
        known.require_among(self.changes, effect, "the action does not give")
        known.require_among(changes, self.changes, "it leaves out the change")
        left = known.goals_left_after(changes, self.goals_left)
        known.require_among(self.goals_left, left, "this is not a goal that is left")
        known.require_among(left, self.goals_left, "it leaves out the goal")
        known.follow()
        world.apply(changes)
        known.taken.append(self.action)
        known.cost = cost

    def slipped(self, at: Slipping) -> "Act | None":
        """A precondition overlooked, a change misplaced, a goal miscounted or a wrong sum, each about as often."""
        world = World(at.problem.problem)
        for earlier in at.steps[: at.position]:
            if isinstance(earlier, Act):
                world.apply(earlier.changes)
        # Most goals are met at any time, so a slip would otherwise tend to lengthen the line.
        miscounted = partial(self._miscounted, forgotten=bool(self.goals_left) and at.rng.chance(0.7))
        ways = (self._impossible, self._misplaced, miscounted, self._mispriced)
        open_ways = [slips for way in ways if (slips := list(way(world)))]
        return at.rng.choice(at.rng.choice(open_ways)) if open_ways else None

    def _impossible(self, world: World) -> Iterator["Act"]:
        for action in near_misses(self.action, world):
            if not world.allows(action) and (changes := world.unmet(world.effect(action))):
                yield replace(self, action=action, changes=changes, goals_left=world.goals_left_after(changes))

    def _misplaced(self, world: World) -> Iterator["Act"]:
        changed, effect = self.changes.signed(), world.effect(self.action).signed()
        for place, (atom, value) in enumerate(changed):
            for other in near_misses(atom, world):
                if (other, value) not in effect:
                    yield replace(self, changes=Literals.of([*changed[:place], (other, value), *changed[place + 1 :]]))

    def _miscounted(self, world: World, forgotten: bool) -> Iterator["Act"]:
        goals, left = world.problem.goal.signed(), set(self.goals_left.signed())
        for mistaken in goals:
            if (mistaken in left) == forgotten:
                stated = left ^ {mistaken}
                yield replace(self, goals_left=Literals.of([goal for goal in goals if goal in stated]))

    def _mispriced(self, world: World) -> Iterator["Act"]:
        if (total := self.total_cost) is not None:
            own = world.cost(self.action)
            yield from [replace(self, total_cost=cost) for cost in (own, total - own, total + 1) if cost != total]


def near_misses(ground: str, world: World) -> list[str]:
    """An action or a fact with one object replaced by another of its type, or exchanged with it."""
    name, *arguments = ground.split()
    found = [
        " ".join([name, *[{old: new, new: old}.get(argument, argument) for argument in arguments]])
        for old in arguments
        for new, kind in world.objects.items()
        if new != old and kind == world.objects[old]
    ]
    return list(dict.fromkeys(found))


def steps_along(problem: Problem, plan: Iterable[Action]) -> Iterator[Act]:
    """The steps of a valid plan. The goals left depend on all that went before, so each step cites the last."""
    world, cost = World(problem), 0
    for position, action in enumerate(plan):
        changes = world.unmet(world.effect(action))
        world.apply(changes)
        cost += world.cost(action)
        total = cost if problem.minimizes_cost else None
        yield Act(action, changes, world.unmet(problem.goal), total, cites=(position - 1,) if position else ())
