"""Probes of `counting`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import permutations
from math import prod

from msgspec.structs import replace

from reasoning_core.core.probes import Boosting, Learner, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.quantities.counting import COLOURS, GROUPS, TASK, TIES
from reasoning_core.tasks.quantities.counting_problems import (
    END_RULES,
    PLAIN_RULES,
    SPREAD_RULES,
    Colouring,
    Count,
    Lineup,
    Selection,
    joinings,
)
from reasoning_core.tasks.quantities.counting_steps import count_selections

RULES = (*PLAIN_RULES, *SPREAD_RULES, *END_RULES, "at_least", "at_most", "between", "odd", "even")


def _keeping(kept: Callable[[int], int]) -> Callable[[Count], str]:
    """A solver that heeds the rules of only the first few groups, or the first few rules of each sort in a row."""

    def solve(problem: Count) -> str:
        things = problem.things
        if isinstance(things, Colouring):
            neighbours, places = (kept(len(rules)) for rules in (things.neighbours, things.places))
            row = replace(things, neighbours=things.neighbours[:neighbours], places=things.places[:places])
            return str(sum(row.endings()[-1]))
        count = kept(len(things.groups))
        if isinstance(things, Lineup):
            parties = [*things.groups[:count], *[replace(group, rule="free") for group in things.groups[count:]]]
            return str(prod(factor.value for factor in joinings(parties).values()))
        free = [replace(group, rule="at_least", least=0, most=group.size, tie="") for group in things.groups[count:]]
        return str(count_selections(replace(things, groups=(*things.groups[:count], *free)))[-1].value)

    return solve


def _without_spreading(problem: Count) -> str | None:
    """Counts a line by factorials alone, and passes over the rules that need its gaps."""
    if not isinstance(line := problem.things, Lineup):
        return None
    parties = [replace(group, rule="free") if group.rule in SPREAD_RULES else group for group in line.groups]
    return str(prod(factor.value for factor in joinings(parties).values()))


def _extrapolated(problem: Count) -> str | None:
    """Counts a row's first four places, and goes on at the last rate of growth."""
    if not isinstance(row := problem.things, Colouring):
        return None
    third, fourth = map(sum, row.endings()[2:4])
    return str(round(fourth * (fourth / third) ** (row.length - 4)))


def _features(problem: Count) -> Sequence[float]:
    things = problem.things
    if isinstance(things, Colouring):
        either = sum(rule.either_order and rule.first != rule.second for rule in things.neighbours)
        fixed = sum(rule.has for rule in things.places)
        found = [things.length, len(things.colours), len(things.neighbours), either, len(things.places), fixed]
    else:
        found = [0] * 6 + [sum(group.size for group in things.groups if group.rule == rule) for rule in RULES]
        if isinstance(things, Selection):
            found += [things.size, *[sum(group.tie == tie for group in things.groups) for tie in TIES]]
    return [*found, *[0] * 30][:30]


def _remembered(solved: Sequence[Count], answers: Sequence[str], problems: Sequence[Count]) -> list[str]:
    """The commonest answer among the problems with the same split key, which holds most of the rules."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for problem, answer in zip(solved, answers, strict=True):
        seen[TASK.split_key(problem)][answer] += 1
    overall = Counter(answers)
    return [(seen[TASK.split_key(problem)] or overall).most_common(1)[0][0] for problem in problems]


def _recoloured(row: Colouring, new: Sequence[int]) -> Colouring:
    neighbours = [replace(rule, first=new[rule.first], second=new[rule.second]) for rule in reversed(row.neighbours)]
    places = [replace(rule, colour=new[rule.colour]) for rule in reversed(row.places)]
    return replace(row, neighbours=tuple(neighbours), places=tuple(places))


def _disguised(problem: Count, rng: Rng) -> Count:
    things = problem.things
    if isinstance(things, Colouring):
        count = len(things.colours)
        return Count(
            replace(_recoloured(things, rng.shuffled(range(count))), colours=tuple(rng.sample(COLOURS, count)))
        )
    names = iter(rng.shuffled(GROUPS))
    groups = rng.shuffled([replace(group, name=next(names)) for group in things.groups])
    return Count(replace(things, groups=tuple(groups)))


def _structure(problem: Count) -> Hashable:
    things = problem.things
    if not isinstance(things, Colouring):
        return tuple(sorted((group.rule, getattr(group, "tie", "")) for group in things.groups))
    copies = [_recoloured(things, order) for order in permutations(range(len(things.colours)))]
    return min(
        str((row.predecessors(), sorted((r.place == 1, r.place == row.length, r.colour, r.has) for r in row.places)))
        for row in copies
    )


COUNTING = Probes[Count](
    fingerprints={
        "no rule heeded": _keeping(lambda count: 0),
        "boosting on sizes and rules": Boosting(_features),
        "the answer to similar rules": Learner(_remembered),
    },
    weak_solvers={
        "half of the rules": _keeping(lambda count: count // 2),
        "the first three rules": _keeping(lambda count: 3),
        "no rule that spreads a group": _without_spreading,
        "four places, extrapolated": _extrapolated,
    },
    disguised=_disguised,
    structure=_structure,
)
