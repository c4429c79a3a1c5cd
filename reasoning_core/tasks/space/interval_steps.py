"""The steps that follow chains of starts and ends, until a goal is reached or every chain has run out."""

from collections.abc import Iterator
from typing import Annotated

from reasoning_core.core.errors import Skipped
from reasoning_core.core.fields import Field, Slipping
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.task import Search, Solved
from reasoning_core.tasks.space.intervals import (
    Goal,
    Moment,
    Reached,
    Schedule,
    answer_to,
    goals_of,
    is_met,
    links_of,
    onward,
    settles,
)


def _read_moment(text: str) -> Moment:
    side, event = text.removesuffix(")").split("(")
    return Moment(side.lower(), event.capitalize())


MOMENT = Field(r"(?:start|end)\([a-z]{1,20}\)", read=_read_moment)
When = Annotated[Moment, MOMENT]
Sign = Annotated[str, Field("[<=]")]


def _other_event(moment: Moment, at: Slipping) -> Moment | None:
    """The same side of an event that the facts do not put there."""
    links = links_of(at.problem.facts)
    reached = onward(at.step.via, links)
    rivals = [other for other in links if other.side == moment.side and other not in reached]
    return at.rng.choice(rivals) if rivals else None


class Timeline(Ledger[Schedule, str]):
    """A fact is a pair of moments with a chain from the first to the second, or that pair with "no chain"."""

    def __init__(self, problem: Schedule) -> None:
        super().__init__(problem)
        self.links = links_of(problem.facts)
        self._onward: dict[Moment, dict[Moment, Reached]] = {}

    def onward(self, source: Moment) -> dict[Moment, Reached]:
        require(source in self.links, f"no event is {source.event}'s")
        if source not in self._onward:
            self._onward[source] = onward(source, self.links)
        return self._onward[source]

    def support(self, answer: str) -> None:
        question, goals = self.problem.question, goals_of(self.problem)
        facts = {goal: self._deciding(goal) for goal in goals}
        if settling := [goal for goal in goals if settles(question, is_met(goal, self.onward(goal.source)))]:
            goals = [next((goal for goal in settling if facts[goal] in self), settling[0])]
        for goal in goals:
            self.need(facts[goal], f"it has not been shown whether a chain leads from {goal.source} to {goal.target}")

    def _deciding(self, goal: Goal) -> tuple[object, ...]:
        pair = goal.source, goal.target
        return pair if goal.target in self.onward(goal.source) else (*pair, "no chain")


class Chain(Kind):
    """two comparisons joined, as in `end(Ann) < start(Bob) = end(Eva)`, or one alone. Each comes from a single fact
    or an earlier line"""

    form = "[[{source} {sign} |]]{via} {link} {moment}"
    slips = {"moment": _other_event}

    via: When
    link: Sign
    moment: When
    source: Annotated[Moment | None, MOMENT] = None
    sign: Sign = ""

    def check(self, known: Timeline) -> None:
        halves = [(self.source, self.sign, self.via)] if self.source else []
        halves.append((self.via, self.link, self.moment))
        for earlier, sign, later in halves:
            holds = is_met(Goal(earlier, later, (sign,)), known.onward(earlier))
            require(holds, f"the facts do not give {earlier} {sign} {later}")
        for earlier, sign, later in halves:
            if later not in known.links[earlier]:
                known.need((earlier, later), f"{earlier} {sign} {later} has not been shown")
        known.establish((self.source or self.via, self.moment))


class DeadEnd(Kind):
    """every moment that a single fact puts at or after this one has been reached already"""

    form = "From {source}, nothing new lies beyond {via}"
    fails = True

    source: When
    via: When

    def check(self, known: Timeline) -> None:
        require(self.via in known.onward(self.source), f"no chain leads from {self.source} to {self.via}")
        for moment in known.links[self.via]:
            require(moment == self.source or known.use((self.source, moment)), f"{moment} is new")


class NoChain(Kind):
    """the facts do not put the second moment at or after the first. Every moment that they do has been reached"""

    form = "No chain leads from {source} to {target}"
    fails = True

    source: When
    target: When

    def check(self, known: Timeline) -> None:
        source, reached = self.source, known.onward(self.source)
        require(self.target in known.links, f"no event is {self.target.event}'s")
        require(self.target not in reached, f"a chain leads from {source} to {self.target}")
        if missed := [moment for moment in reached if moment != source and not known.use((source, moment))]:
            raise Skipped(f"the chain from {source} to {missed[0]} has not been followed")
        known.establish((source, self.target, "no chain"))


RULES = Kinds(Timeline, Chain, DeadEnd, NoChain)


def _step_to(moment: Moment, link: str, source: Moment, reached: dict[Moment, Reached], *cites: int) -> Chain:
    via = reached[moment].via
    if via == source:
        return Chain(via, link, moment)
    return Chain(via, link, moment, source, reached[via].sign, cites=cites)


def _route(goal: Goal, reached: dict[Moment, Reached]) -> list[Moment]:
    """The moments on the way to the target. The first is left out, as the step to the second shows it."""
    route = [goal.target]
    while (via := reached[route[-1]].via) != goal.source:
        route.append(via)
    return route[-2::-1] or route


def solve(schedule: Schedule) -> Solved[Schedule, Kind]:
    """The proof follows only the goal that settles the question, if one does."""
    links, goals = links_of(schedule.facts), goals_of(schedule)
    explored = {goal.source: onward(goal.source, links) for goal in goals}
    settling = [goal for goal in goals if settles(schedule.question, is_met(goal, explored[goal.source]))]
    steps: list[Kind] = []
    for goal in settling[:1] or goals:
        source, reached = goal.source, explored[goal.source]
        lines: dict[Moment, tuple[int]] = {}
        for moment in _route(goal, reached) if goal.target in reached else list(reached)[1:]:
            via = reached[moment].via
            steps.append(_step_to(moment, links[via][moment], source, reached, *lines.get(via, ())))
            lines[moment] = (len(steps) - 1,)
        if goal.target not in reached:
            steps.append(NoChain(source, goal.target, cites=tuple(range(len(steps) - len(lines), len(steps)))))
    return Solved(schedule, answer_to(schedule.question, bool(settling)), steps, range(len(steps)))


def search(schedule: Schedule) -> Search:
    """Takes the goals in turn, and spreads out from each one's source."""
    links = links_of(schedule.facts)

    def spread(goal: Goal, reached: dict[Moment, Reached]) -> Iterator[Kind]:
        for via in reached:
            new = [moment for moment in links[via] if moment != goal.source and reached[moment].via == via]
            if not new:
                yield DeadEnd(goal.source, via)
            for moment in new:
                yield _step_to(moment, links[via][moment], goal.source, reached)
                if moment == goal.target:
                    return
        yield NoChain(goal.source, goal.target)

    for goal in goals_of(schedule):
        reached = onward(goal.source, links)
        yield from spread(goal, reached)
        if settles(schedule.question, is_met(goal, reached)):
            return answer_to(schedule.question, settled=True)
    return answer_to(schedule.question, settled=False)
