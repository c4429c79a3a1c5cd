"""The steps of a search that works back from the goal."""

import re
from functools import cached_property
from typing import Annotated, NamedTuple

from reasoning_core.core.errors import Refuted, Undecided, Unreadable
from reasoning_core.core.fields import Field, Slipping, in_one_item, number_off
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import require
from reasoning_core.tasks.planning.puzzle import GOAL_NAMES, Puzzle
from reasoning_core.tasks.planning.regression import Regression
from reasoning_core.tasks.planning.steps import FACTS, Execution, near_misses, read_action
from reasoning_core.tasks.planning.strips import Action, Literals, World

_WAY = re.compile(r" *+([^#]+) from #(\d{1,6}) ~(\d{1,12}) *", re.IGNORECASE)


class Way(NamedTuple):
    """An action that could come last, and the number and the estimate of the subgoal that must hold before it."""

    action: Action
    number: int
    estimate: int


def _read_ways(puzzle: Puzzle, text: str) -> tuple[Way, ...]:
    ways = []
    for part in text.split(";"):
        if not (way := _WAY.fullmatch(part)):
            raise Unreadable("a way reads 'ACTION from #NUMBER ~ESTIMATE'")
        ways.append(Way(read_action(puzzle, way[1]), int(way[2]), int(way[3])))
    return tuple(ways)


def _show_ways(puzzle: Puzzle, ways: tuple[Way, ...]) -> str:
    return "; ".join([f"{puzzle.write_action(way.action)} from #{way.number} ~{way.estimate}" for way in ways])


def _show_numbers(numbers: tuple[int, ...]) -> str:
    return ", ".join([f"#{number}" for number in numbers])


_NUMBERS = Field(r"#\d{1,6}+(?:, ?#\d{1,6}+)*+", lambda text: tuple(map(int, re.findall(r"\d+", text))), _show_numbers)
Number = Annotated[int, Field(r"\d{1,12}+", int)]
Facts = Annotated[Literals, FACTS._replace(pattern="[^.:]++")]


def _one_mistaken(facts: Literals, at: Slipping) -> Literals:
    """One fact is about another object or, failing that, has the wrong sign."""
    signed = facts.signed()
    place = at.rng.below(len(signed))
    atom, value = signed[place]
    others = [other for other in near_misses(atom, World(at.problem.problem)) if (other, value) not in signed]
    signed[place] = (at.rng.choice(others), value) if others else (atom, not value)
    return Literals.of(signed)


class Exploration(Execution):
    """Also the subgoals that valid lines have listed. Each is a fact of the ledger, by its number."""

    def __init__(self, problem: Puzzle) -> None:
        super().__init__(problem)
        self.explored: set[int] = set()

    @cached_property
    def _regression(self) -> Regression | None:
        try:
            return Regression(self.problem)
        except Undecided:
            return None

    @property
    def regression(self) -> Regression:
        if self._regression is None:
            raise Unreadable("the problem is too large for the steps of a search to be checked")
        return self._regression

    def require_open(self, number: int, lacks: Literals) -> None:
        require(self.regression.is_present(number), f"no line has listed #{number} for this goal")
        require(number not in self.explored, f"#{number} has been explored already")
        lacking = self.regression.lacks(number)
        self.require_among(lacks, lacking, f"#{number} does not lack this")
        self.require_among(lacking, lacks, f"#{number} also lacks this")
        self.use(number)


class Round(Kind):
    """all that could first hold after this many rounds of every possible action, if nothing were ever undone"""

    form = "Round {number} could give: {facts}."
    slips = {"facts": _one_mistaken}

    number: Number
    facts: Facts

    def check(self, known: Exploration) -> None:
        new = known.regression.new_in_round(self.number)
        known.require_among(self.facts, new, "this is not new in that round")
        known.require_among(new, self.facts, "that round also gives")


class Aim(Kind):
    """a search starts from the goal, which takes the next number, from 0. Of two goals, write `goal A` or `goal B`."""

    form = "Work back from [[goal {name}|the goal]], #{number}."
    slips = {"number": number_off}

    number: Number
    name: Annotated[str, Field("[AB]", str.upper, rare=True)] = ""

    def check(self, known: Exploration) -> None:
        goals, following = named_goals(known.problem), len(known.regression.subgoals)
        require(self.name in goals, "the problem has no goal of that name")
        require(self.number == following, f"the next number is {following}")
        known.establish(self.number)
        known.regression.aim_at(goals[self.name])


def named_goals(puzzle: Puzzle) -> dict[str, Literals]:
    return dict(zip(GOAL_NAMES if puzzle.rival else [""], puzzle.goals, strict=True))


class Regress(Kind):
    """what the start lacks of a listed goal, and actions that could meet that goal last, between semicolons. Each reads
    `ACTION from #N ~E`. The next number, N, names what must hold before it, and E sums the rounds of what that lacks.
    """

    form = "Goal #{number} lacks {lacks}. Last action: {ways}."
    slips = {
        "lacks": _one_mistaken,
        "ways": in_one_item(lambda way, at: way._replace(estimate=number_off(way.estimate, at))),
    }

    number: Number
    lacks: Facts
    ways: Annotated[tuple[Way, ...], Field("[^.:]++", _read_ways, _show_ways, contextual=True)]

    def check(self, known: Exploration) -> None:
        known.require_open(self.number, self.lacks)
        regression, listed = known.regression, []
        for number, way in enumerate(self.ways, len(regression.subgoals)):
            action = known.problem.write_action(way.action)
            require(way.action in regression.operators, f"{action} is never possible")
            if (subgoal := regression.before(self.number, way.action)) is None:
                raise Refuted(f"{action} gives no part of #{self.number}, or it clashes with a part")
            require(way.number == number, f"the next number is {number}, not {way.number}")
            estimate = regression.estimate(subgoal)
            require(way.estimate == estimate, f"the estimate of #{number} is {estimate}, not {way.estimate}")
            known.establish(number)
            listed.append(subgoal)
        regression.subgoals += listed
        known.explored.add(self.number)


class DeadEnd(Kind):
    """each action that could meet a listed goal last needs all that one of these goals does, and that goal is no
    farther from the end. Where there is no such action, end with `no action fits.`
    """

    form = "Goal #{number} lacks {lacks}. Dead end: [[it only repeats {repeats}|no action fits]]."
    slips = {"lacks": _one_mistaken}
    fails = True

    number: Number
    lacks: Facts
    repeats: Annotated[tuple[int, ...], _NUMBERS] = ()

    def check(self, known: Exploration) -> None:
        known.require_open(self.number, self.lacks)
        require(self.lacks, f"#{self.number} holds at the start")
        unused = set(self.repeats)
        for subgoal in known.regression.ways_to(self.number):
            repeated = set(known.regression.repeated_by(subgoal)).intersection(self.repeats)
            require(repeated, f"{known.problem.write_action(subgoal.action)} could still come last")
            unused -= repeated
        if unused:
            raise Refuted(f"no action leads back to #{min(unused)}")
        known.explored.add(self.number)


class Reach(Kind):
    """the start meets a listed goal, so the actions that led to it are a plan, of this `length` or `cost`"""

    form = "Goal #{number} holds at the start, which gives a plan of {measure} {cost}."
    slips = {"cost": number_off}

    number: Number
    measure: Annotated[str, Field("length|cost", str.lower)]
    cost: Number

    def check(self, known: Exploration) -> None:
        known.require_open(self.number, Literals())
        cost = known.regression.subgoals[self.number].cost
        if self.measure == "length":
            cost = len(known.regression.plan_from(self.number))
        require(self.cost == cost, f"the plan's {self.measure} is {cost}, not {self.cost}")
