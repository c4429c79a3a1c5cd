"""Probes of the regular expression tasks."""

import re
from collections.abc import Sequence

from reasoning_core.core.probes import Probes
from reasoning_core.kits.regex.matching import matcher
from reasoning_core.kits.regex.patterns import Item, parse, shortest
from reasoning_core.tasks.regex.blind_patterns import BLIND_PATTERNS, Examples
from reasoning_core.tasks.regex.regex_following import Request


def _least_match(items: Sequence[Item]) -> str:
    return "".join(item.least * _least_atom(item) for item in items)


def _least_atom(item: Item) -> str:
    if item.branches:
        return _least_match(min(item.branches, key=shortest))
    return next(filter(matcher(item.atom).matches, map(chr, range(126, 31, -1))))


def _padded_least_match(problem: Request) -> str:
    least = _least_match(parse(problem.pattern))
    return least.ljust(problem.length, least[-1:] or "a")


def _letters_and_digits(problem: Request) -> str:
    letters = re.sub(r"\{.*?\}|\\.|\W", "", problem.pattern) or "a"
    return (letters * problem.length)[: problem.length]


REGEX_FOLLOWING = Probes[Request](
    fingerprints={
        "the pattern itself": lambda problem: problem.pattern[: problem.length],
        "the pattern's letters and digits": _letters_and_digits,
        "one letter, repeated": lambda problem: "a" * problem.length,
        "one digit, repeated": lambda problem: "1" * problem.length,
        "the shortest match": lambda problem: _least_match(parse(problem.pattern)),
        "the shortest match, padded": _padded_least_match,
    }
)
REGEX_INDUCTION = Probes[Examples](fingerprints=BLIND_PATTERNS)
