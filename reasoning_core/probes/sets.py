"""Probes of the set tasks."""

from collections import Counter

from reasoning_core.core.probes import Probes
from reasoning_core.tasks.sets.count_elements import Entries

COUNT_ELEMENTS = Probes[Entries](
    fingerprints={
        "the commonest item's count": lambda problem: str(max(Counter(problem.items).values())),
        "the rarest item's count": lambda problem: str(min(Counter(problem.items).values())),
        "the mean count": lambda problem: str(len(problem.items) // len(set(problem.items))),
    },
    plain_lists=True,
)
