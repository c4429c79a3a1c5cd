"""All that a term can become, within a bound."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def reachable(start: T, steps: Callable[[T], Iterable[T]], key: Callable[[T], str], budget: int) -> set[T] | None:
    """One term for each key. None if the keys that are met have over `budget` characters in all."""
    found, waiting = {key(start): start}, [start]
    while waiting:
        for term in steps(waiting.pop()):
            if (budget := budget - len(name := key(term))) < 0:
                return None
            if name not in found:
                found[name] = term
                waiting.append(term)
    return set(found.values())
