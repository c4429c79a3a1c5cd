"""Probes of the set tasks."""

from collections import Counter
from collections.abc import Callable
from itertools import chain

from reasoning_core.core.probes import Probe, Probes
from reasoning_core.kits.items.kinds import KINDS
from reasoning_core.tasks.sets.count_elements import Entries
from reasoning_core.tasks.sets.membership import Sets
from reasoning_core.tasks.sets.set_missing_element import Terms

COUNT_ELEMENTS = Probes[Entries](
    fingerprints={
        "the commonest item's count": lambda problem: str(max(Counter(problem.items).values())),
        "the rarest item's count": lambda problem: str(min(Counter(problem.items).values())),
        "the mean count": lambda problem: str(len(problem.items) // len(set(problem.items))),
    },
    plain_lists=True,
)


def _smallest(problem: Sets) -> list[str]:
    return min(problem.sets, key=len)


SET_INTERSECTION = Probes[Sets](
    fingerprints={
        "the smallest set": lambda problem: ", ".join(_smallest(problem)),
        "its first item": lambda problem: _smallest(problem)[0],
        "its first half": lambda problem: ", ".join(_smallest(problem)[: len(_smallest(problem)) // 2]),
        "all items": lambda problem: ", ".join(dict.fromkeys(chain(*problem.sets))),
    }
)


def _yes_if(holds: Callable[[list[str], list[str]], bool]) -> Probe[Sets]:
    return lambda problem: "yes" if holds(*problem.sets) else "no"


SET_EQUALITY = Probes[Sets](
    fingerprints={
        "a list has no repeats": _yes_if(lambda first, _: len(set(first)) == len(first)),
        "the lines are equally long": _yes_if(lambda first, second: len("".join(first)) == len("".join(second))),
        "the sets are equally large": _yes_if(lambda first, second: len(set(first)) == len(set(second))),
    }
)


def _term(place: Callable[[list[int], int], int]) -> Probe[Terms]:
    return lambda problem: KINDS[problem.kind].texts[place(problem.values(), problem.stride)]


SET_MISSING_ELEMENT = Probes[Terms](
    fingerprints={
        "the second term": _term(lambda values, stride: min(values) + stride),
        "the middle term": _term(lambda values, stride: min(values) + len(values) // 2 * stride),
        "the term after the one listed first": _term(lambda values, stride: min(values[0] + stride, max(values))),
    }
)
