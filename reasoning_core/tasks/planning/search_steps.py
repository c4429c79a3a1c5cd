"""The steps of a search that works back from the goal. They call facts F1, F2, ... and actions A1, A2, ..."""

import re
from functools import cached_property
from typing import Annotated, NamedTuple

from reasoning_core.core.errors import Refuted, Skipped, Undecided, Unreadable
from reasoning_core.core.fields import Field, Slipping, in_one_item, listed, number_off
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import require
from reasoning_core.tasks.planning.puzzle import GOAL_NAMES, Puzzle
from reasoning_core.tasks.planning.regression import Regression
from reasoning_core.tasks.planning.steps import FACTS, Execution, near_misses, read_action
from reasoning_core.tasks.planning.strips import Action, Atom, Literals, World

_WAY = re.compile(r" *+A(\d{1,6})(?: ?= ?([^#]+))? from #(\d{1,6}) ~(\d{1,12}) *", re.IGNORECASE)
_FACT_NAME = re.compile(r"\bF(\d{1,6}) ?=", re.IGNORECASE)

Literal = tuple[Atom, bool]


class NamedFact(NamedTuple):
    name: int
    literal: Literal


class Way(NamedTuple):
    """An action that could come last, and the number and the estimate of the subgoal that must hold before it."""

    name: int
    action: Action | None
    """None if an earlier way gave it its name."""
    number: int
    estimate: int


def _read_named_facts(puzzle: Puzzle, text: str) -> tuple[NamedFact, ...]:
    before, *parts = _FACT_NAME.split(text)
    facts = [FACTS.read(puzzle, part.strip(" ,")).signed() for part in parts[1::2]]
    if before.strip() or any(len(literals) != 1 for literals in facts):
        raise Unreadable("each fact reads 'FNUMBER = FACT'")
    return tuple([NamedFact(int(name), literals[0]) for name, literals in zip(parts[::2], facts, strict=True)])


def _show_named_facts(puzzle: Puzzle, facts: tuple[NamedFact, ...]) -> str:
    return ", ".join([f"F{fact.name} = {puzzle.write_facts(Literals.of([fact.literal]))}" for fact in facts])


def _read_ways(puzzle: Puzzle, text: str) -> tuple[Way, ...]:
    ways = []
    for part in text.split(";"):
        if not (way := _WAY.fullmatch(part)):
            raise Unreadable("a way reads 'ANUMBER from #NUMBER ~ESTIMATE'")
        ways.append(Way(int(way[1]), way[2] and read_action(puzzle, way[2]), int(way[3]), int(way[4])))
    return tuple(ways)


def _show_way(puzzle: Puzzle, way: Way) -> str:
    meaning = f" = {puzzle.write_action(way.action)}" if way.action else ""
    return f"A{way.name}{meaning} from #{way.number} ~{way.estimate}"


def _show_ways(puzzle: Puzzle, ways: tuple[Way, ...]) -> str:
    return "; ".join([_show_way(puzzle, way) for way in ways])


def _numbers_after(mark: str) -> Field:
    return listed(Field(rf"{mark}\d{{1,6}}+", lambda text: int(text[1:]), f"{mark}{{}}".format))


Number = Annotated[int, Field(r"\d{1,12}+", int)]
FactNames = Annotated[tuple[int, ...], _numbers_after("F")]


def _one_mistaken(facts: tuple[NamedFact, ...], at: Slipping) -> tuple[NamedFact, ...]:
    """One fact is about another object or, failing that, has the wrong sign."""
    place = at.rng.below(len(facts))
    name, (atom, value) = facts[place]
    shown = {fact.literal for fact in facts}
    others = [other for other in near_misses(atom, World(at.problem.problem)) if (other, value) not in shown]
    wrong = (at.rng.choice(others), value) if others else (atom, not value)
    return (*facts[:place], NamedFact(name, wrong), *facts[place + 1 :])


def _one_misnamed(names: tuple[int, ...], at: Slipping) -> tuple[int, ...] | None:
    others = [
        fact.name for step in at.steps if isinstance(step, Round) for fact in step.facts if fact.name not in names
    ]
    return tuple(sorted([*at.rng.sample(names, len(names) - 1), at.rng.choice(others)])) if others else None


class Exploration(Execution):
    """Also the subgoals that valid lines have listed. Each is a fact of the ledger, by its number."""

    def __init__(self, problem: Puzzle) -> None:
        super().__init__(problem)
        self.explored: set[int] = set()
        self.facts_named: dict[int, Literal] = {}
        self.actions_named: dict[int, Action] = {}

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

    def require_open(self, number: int, names: tuple[int, ...]) -> None:
        require(self.regression.is_present(number), f"no line has listed #{number} for this goal")
        require(number not in self.explored, f"#{number} has been explored already")
        if unknown := set(names) - self.facts_named.keys():
            raise Skipped(f"no round has named F{min(unknown)}")
        lacks, lacking = Literals.of([self.facts_named[name] for name in names]), self.regression.lacks(number)
        self.require_among(lacks, lacking, f"#{number} does not lack this")
        self.require_among(lacking, lacks, f"#{number} also lacks this")
        self.use(number)


class Round(Kind):
    """all that could first hold after this many rounds of every possible action, if nothing were ever undone. Each
    fact gets a new name, as in `F1 = FACT, F2 = FACT`"""

    form = "Round {number} could give: {facts}."
    slips = {"facts": _one_mistaken}

    number: Number
    facts: Annotated[tuple[NamedFact, ...], Field("[^.:]++", _read_named_facts, _show_named_facts, contextual=True)]

    def check(self, known: Exploration) -> None:
        new = known.regression.new_in_round(self.number)
        facts = Literals.of([fact.literal for fact in self.facts])
        known.require_among(facts, new, "this is not new in that round")
        known.require_among(new, facts, "that round also gives")
        names = dict(known.facts_named)
        for name, literal in self.facts:
            require(names.setdefault(name, literal) == literal, f"F{name} names another fact")
        known.facts_named = names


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
    """the names of what the start lacks of a listed goal, and actions that could meet that goal last, between
    semicolons. Each reads `A1 = ACTION from #N ~E`, or `A1 from #N ~E` once it has a name. The next number, N, names
    what must hold before it, and E sums the rounds of what that lacks.
    """

    form = "Goal #{number} lacks {lacks}. Last action: {ways}."
    slips = {
        "lacks": _one_misnamed,
        "ways": in_one_item(lambda way, at: way._replace(estimate=number_off(way.estimate, at))),
    }

    number: Number
    lacks: FactNames
    ways: Annotated[tuple[Way, ...], Field("[^.:]++", _read_ways, _show_ways, contextual=True)]

    def check(self, known: Exploration) -> None:
        known.require_open(self.number, self.lacks)
        regression, names, subgoals = known.regression, dict(known.actions_named), []
        for number, way in enumerate(self.ways, len(regression.subgoals)):
            if not (action := names.setdefault(way.name, way.action or "")):
                raise Skipped(f"no line has named A{way.name}")
            require(way.action in (None, action), f"A{way.name} names another action")
            written = known.problem.write_action(action)
            require(action in regression.operators, f"{written} is never possible")
            if (subgoal := regression.before(self.number, action)) is None:
                raise Refuted(f"{written} gives no part of #{self.number}, or it clashes with a part")
            require(way.number == number, f"the next number is {number}, not {way.number}")
            estimate = regression.estimate(subgoal)
            require(way.estimate == estimate, f"the estimate of #{number} is {estimate}, not {way.estimate}")
            known.establish(number)
            subgoals.append(subgoal)
        regression.subgoals += subgoals
        known.actions_named = names
        known.explored.add(self.number)


class DeadEnd(Kind):
    """each action that could meet a listed goal last needs all that one of these goals does, and that goal is no
    farther from the end. Where there is no such action, end with `no action fits.`
    """

    form = "Goal #{number} lacks {lacks}. Dead end: [[it only repeats {repeats}|no action fits]]."
    slips = {"lacks": _one_misnamed}
    fails = True

    number: Number
    lacks: FactNames
    repeats: Annotated[tuple[int, ...], _numbers_after("#")] = ()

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
        known.require_open(self.number, ())
        cost = known.regression.subgoals[self.number].cost
        if self.measure == "length":
            cost = len(known.regression.plan_from(self.number))
        require(self.cost == cost, f"the plan's {self.measure} is {cost}, not {self.cost}")
