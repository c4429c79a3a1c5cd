"""Solves a story as a pupil would: one quantity at a time, from facts in which all else is known."""

from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from reasoning_core.tasks.word_problems.story import Fact, Story

_ON_TOP_OR_OFF = ("percent_more", "percent_fewer", "percent_lost", "fraction_lost")


class Route(NamedTuple):
    """A way to a quantity from others."""

    target: int
    needs: tuple[int, ...]
    fact: Fact
    comparison: Fact | None = None
    """Where `fact` is a total of two unknown parts: how those compare."""


class Solution(NamedTuple):
    values: dict[int, int]
    routes: dict[int, Route]
    """For each quantity that is not given, in the order in which they were found."""

    def leading_to(self, target: int) -> list[Route]:
        """The routes that the target needs, with each branch finished before the next begins."""
        if (route := self.routes.get(target)) is None:
            return []
        earlier = {before.target: before for need in route.needs for before in self.leading_to(need)}
        return [*earlier.values(), route]


def routes_from(story: Story, fact: Fact, known: Container[int]) -> Iterator[Route]:
    """The ways in which this fact gives a quantity that is not known."""
    involved = (fact.subject, *fact.sources)
    unknown = [place for place in involved if place not in known]
    if len(unknown) == 1:
        yield Route(unknown[0], tuple([place for place in involved if place in known]), fact)
    elif fact.kind == "sum" and fact.subject in known and len(fact.sources) == 2:
        for other in story.facts:
            if other.subject in unknown and len(other.sources) == 1 and other.sources[0] in unknown:
                yield from (Route(part, (fact.subject,), fact, other) for part in unknown)


def givens(story: Story) -> dict[int, int]:
    return {fact.subject: fact.offset for fact in story.facts if fact.kind == "given"}


def solve(story: Story) -> Solution:
    """Every quantity that the facts give."""
    values, routes, found = givens(story), {}, -1
    waiting = [fact for fact in story.facts if fact.sources]
    while found < len(values):
        found, facts, waiting = len(values), waiting, []
        for fact in facts:
            if not (ready := list(routes_from(story, fact, values))):
                waiting.append(fact)
            for route in ready:
                values[route.target], routes[route.target] = _value(route, values), route
    return Solution(values, routes)


def _value(route: Route, values: Mapping[int, int]) -> int:
    target, needs, fact, comparison = route
    first = values[needs[0]]
    if comparison:
        source = (first - comparison.offset) * comparison.bottom // (comparison.top + comparison.bottom)
        return first - source if target == comparison.subject else source
    if len(needs) > 1:
        rest = sum([values[need] for need in needs[1:]])
        return first + rest if target == fact.subject else first - rest
    if target == fact.subject:
        return first * fact.top // fact.bottom + fact.offset
    return (first - fact.offset) * fact.bottom // fact.top


def working(route: Route, values: Mapping[int, int]) -> str:
    """The sum that a pupil would write."""
    target, needs, fact, comparison = route
    first, top, bottom = str(values[needs[0]]), fact.top, fact.bottom
    if comparison:
        is_subject = target == comparison.subject
        if comparison.offset:
            return f"({_plus(first, comparison.offset if is_subject else -comparison.offset)}) / 2"
        shares = comparison.top if is_subject else comparison.bottom
        return _scaled(f"{first} / ({comparison.top} + {comparison.bottom})", shares, 1)
    if len(needs) > 1:
        return (" + " if target == fact.subject else " - ").join([str(values[need]) for need in needs])
    if target != fact.subject:
        undone = _plus(first, -fact.offset)
        return _scaled(f"({undone})" if fact.offset and top != bottom else undone, bottom, top)
    if fact.kind in _ON_TOP_OR_OFF:
        return f"{first} {'+' if top > bottom else '-'} {_scaled(first, abs(top - bottom), bottom)}"
    return _plus(_scaled(first, top, bottom), fact.offset)


def _scaled(text: str, top: int, bottom: int) -> str:
    return text + (f" * {top}" if top > 1 else "") + (f" / {bottom}" if bottom > 1 else "")


def _plus(text: str, offset: int) -> str:
    return f"{text} {'+' if offset > 0 else '-'} {abs(offset)}" if offset else text
