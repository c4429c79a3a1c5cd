"""Clues, and what one clue alone rules out.

A variable's domain is a bit mask of the values that it may still take. Values count from 0: they are places in a
row, or 0 for false and 1 for true.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import product
from operator import eq
from typing import NamedTuple

from msgspec import Struct


class Clue(Struct, frozen=True, omit_defaults=True):
    relation: str
    """A key of `RELATIONS`."""
    variables: tuple[int, ...]
    numbers: tuple[int, ...] = ()
    """Places, a distance, or the truth value that is claimed of each variable."""
    form: int = 0
    """Chooses among the sentences that say this."""


def mask_of(values: Iterable[int]) -> int:
    return sum({1 << value for value in values if value >= 0})


@lru_cache(maxsize=1 << 14)
def values_in(domain: int) -> tuple[int, ...]:
    return tuple(value for value in range(domain.bit_length()) if domain >> value & 1)


ANY = -1
# From a clue's numbers, the count of values and the values of its other variables, to the domain of its last one.
RELATIONS: dict[str, Callable[..., int]] = {
    "at": lambda places, size: mask_of(places),
    "not_at": lambda places, size: ~mask_of(places),
    "same": lambda _, size, other: 1 << other,
    "different": lambda _, size, other: ~(1 << other),
    "either": lambda _, size, one, other: mask_of((one, other)),
    "after": lambda _, size, other: ANY << other + 1,
    "between": lambda _, size, one, other: (ANY << min(one, other) + 1) & ~(ANY << max(one, other)),
    "not_next": lambda _, size, other: ~mask_of((other - 1, other + 1)),
    "offset": lambda by, size, other: 1 << other + by[0],
    "distance": lambda by, size, other: mask_of((other - by[0], other + by[0])),
    "round_offset": lambda by, size, other: 1 << (other + by[0]) % size,
    "round_distance": lambda by, size, other: mask_of(((other - by[0]) % size, (other + by[0]) % size)),
    "clause": lambda signs, size, *others: ANY if any(map(eq, others, signs)) else 1 << signs[-1],
    # The last variable is a speaker, who is truthful exactly when the claims about the others hold.
    "says_all": lambda signs, size, *others: 1 << all(map(eq, others, signs)),
    "says_any": lambda signs, size, *others: 1 << any(map(eq, others, signs)),
    "says_iff": lambda signs, size, one, other: 1 << ((one == signs[0]) == (other == signs[1])),
}


def holds(clue: Clue, values: Sequence[int], size: int) -> bool:
    """Whether the clue is true where each variable has its one of `values`."""
    *others, last = [values[variable] for variable in clue.variables]
    return bool(RELATIONS[clue.relation](clue.numbers, size, *others) >> last & 1)


class Pattern(NamedTuple):
    """A clue apart from which variables it is about, so that like clues share their results."""

    relation: str
    numbers: tuple[int, ...]
    size: int
    firsts: tuple[int, ...]
    """For each slot, the first that holds the same variable. A speaker may be the subject too."""


def pattern_of(clue: Clue, size: int) -> Pattern:
    return Pattern(clue.relation, clue.numbers, size, tuple(map(clue.variables.index, clue.variables)))


@lru_cache(maxsize=1 << 15)
def narrowed(pattern: Pattern, domains: tuple[int, ...]) -> tuple[int, ...]:
    """The values of each slot that are part of some way to meet the clue. All are empty if there is no way."""
    relation, numbers, size, firsts = pattern
    allowed, repeats, kept = RELATIONS[relation], len(set(firsts)) < len(firsts), [0] * len(domains)
    for others in product(*map(values_in, domains[:-1])):
        last = allowed(numbers, size, *others) & domains[-1]
        if repeats:
            ways = [(*others, value) for value in values_in(last)]
            last = mask_of(way[-1] for way in ways if way == tuple(way[first] for first in firsts))
        if last:
            kept[-1] |= last
            for slot, value in enumerate(others):
                kept[slot] |= 1 << value
    return tuple(kept)


class Change(NamedTuple):
    slot: int
    domain: int
    needs: tuple[int, ...]
    """The slots whose domains it follows from."""


@lru_cache(maxsize=1 << 15)
def changes(pattern: Pattern, domains: tuple[int, ...]) -> tuple[Change, ...]:
    """Each domain that the clue narrows. A clue that cannot be met gives one change, to an empty domain."""
    full, found = (1 << pattern.size) - 1, []
    for slot, domain in enumerate(narrowed(pattern, domains)):
        if domain != domains[slot] and pattern.firsts[slot] == slot:
            enough = domains
            for spare in range(len(domains)):
                fewer = (*enough[:spare], full, *enough[spare + 1 :])
                if fewer != enough and narrowed(pattern, fewer)[slot] == domain:
                    enough = fewer
            found.append(Change(slot, domain, tuple(need for need, known in enumerate(enough) if known != full)))
            if not domain:
                break
    return tuple(found)
