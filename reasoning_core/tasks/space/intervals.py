"""Facts about events, as an order among their starts and ends."""

from collections.abc import Iterable
from functools import cache
from typing import Literal, NamedTuple

from msgspec import Struct

Question = Literal["must", "may", "cannot"]
SIDES = ("start", "end")


class Moment(NamedTuple):
    side: str
    event: str

    def __str__(self) -> str:
        return f"{self.side}({self.event})"


class Comparison(NamedTuple):
    earlier: Moment
    sign: str
    """`<` or `=`."""
    later: Moment


def _comparisons(*texts: str) -> list[Comparison]:
    return [
        Comparison(Moment(first_side, first), sign, Moment(second_side, second))
        for first, first_side, sign, second, second_side in map(str.split, texts)
    ]


# What each relation of an event `a` to an event `b` says. The first seven, each way round, cover every case.
MEANINGS = {
    "precedes": _comparisons("a end < b start"),
    "meets": _comparisons("a end = b start"),
    "overlaps": _comparisons("a start < b start", "b start < a end", "a end < b end"),
    "contains": _comparisons("a start < b start", "b end < a end"),
    "opens": _comparisons("a start = b start", "a end < b end"),
    "closes": _comparisons("b start < a start", "a end = b end"),
    "coincides": _comparisons("a start = b start", "a end = b end"),
    "starts_first": _comparisons("a start < b start"),
    "ends_first": _comparisons("a end < b end"),
    "starts_before_end": _comparisons("a start < b end"),
}
COMPLETE_RELATIONS = tuple(MEANINGS)[:7]


class Timing(Struct, frozen=True):
    first: str
    relation: str
    second: str
    form: int = 0

    def comparisons(self) -> list[Comparison]:
        events = {"a": self.first, "b": self.second}
        return [
            Comparison(Moment(earlier.side, events[earlier.event]), sign, Moment(later.side, events[later.event]))
            for earlier, sign, later in MEANINGS[self.relation]
        ]


class Schedule(Struct, frozen=True):
    activities: dict[str, str]
    """An event is known by the person who has it, and this is what each person has."""
    facts: tuple[Timing, ...]
    question: Question
    statement: Timing


Links = dict[Moment, dict[Moment, str]]
"""For each moment, the moments known to be at or after it, with the sign between."""


class Reached(NamedTuple):
    sign: str
    via: Moment


def onward(source: Moment, links: Links) -> dict[Moment, Reached]:
    """Every moment that a chain of links leads to, nearest first. Its sign is `=` if all the links are."""
    reached, queue = {source: Reached("=", source)}, [source]
    for via in queue:
        strict = reached[via].sign == "<"
        for moment, sign in links[via].items():
            if moment not in reached:
                reached[moment] = Reached("<" if strict else sign, via)
                queue.append(moment)
    return reached


@cache
def _moments(event: str) -> tuple[Moment, Moment]:
    return Moment("start", event), Moment("end", event)


@cache
def _links_of_one(relation: str) -> list[tuple[int, str, int]]:
    """All that a relation says of the two events' four moments, which are given by their places."""
    moments = (*_moments("a"), *_moments("b"))
    links: Links = {moment: {} for moment in moments}
    for earlier, sign, later in _comparisons("a start < a end", "b start < b end") + MEANINGS[relation]:
        links[earlier][later] = sign
        if sign == "=":
            links[later][earlier] = sign
    return [
        (moments.index(earlier), reached.sign, moments.index(later))
        for earlier in moments
        for later, reached in onward(earlier, links).items()
        if later != earlier
    ]


def links_of(facts: Iterable[Timing]) -> Links:
    """What can be read off a single fact."""
    links: Links = {}
    for fact in facts:
        moments = _moments(fact.first) + _moments(fact.second)
        onwards = [links.setdefault(moment, {}) for moment in moments]
        for earlier, sign, later in _links_of_one(fact.relation):
            onwards[earlier][moments[later]] = sign
    return links


class Goal(NamedTuple):
    """A chain to look for."""

    source: Moment
    target: Moment
    signs: tuple[str, ...]


def goals_of(schedule: Schedule) -> list[Goal]:
    """A statement must hold if all of its chains exist. It cannot hold if any chain against it does."""
    comparisons = schedule.statement.comparisons()
    if schedule.question == "must":
        return [Goal(earlier, later, (sign,)) for earlier, sign, later in comparisons]
    goals = []
    for earlier, sign, later in comparisons:
        if sign == "<":
            goals.append(Goal(later, earlier, ("<", "=")))
        else:
            goals += [Goal(earlier, later, ("<",)), Goal(later, earlier, ("<",))]
    return goals


def is_met(goal: Goal, reached: dict[Moment, Reached]) -> bool:
    return goal.target in reached and reached[goal.target].sign in goal.signs


def settles(question: Question, met: bool) -> bool:
    """Whether one goal's outcome decides the question by itself."""
    return met != (question == "must")


def answer_to(question: Question, settled: bool) -> str:
    return "yes" if settled == (question == "cannot") else "no"
