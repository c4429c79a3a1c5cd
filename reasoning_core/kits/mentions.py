"""Patterns for the things that a problem names, where they are the subject of a clause."""

import re
from collections.abc import Iterable

from reasoning_core.kits.statements import END, START

_START = re.compile(START)
_CONCLUSION = re.compile(r"\b(?:so|thus|hence|therefore),? $", re.IGNORECASE)
_LEADS_IN = re.compile(
    r"(?:\b(?:(?:know|note|means|meaning|shows|tells us)(?: that)?|(?:see|find|told|follows) that|whereas|however"
    r"|finally|likewise|similarly)|[—–]|(?:^|, )(?:as|both|also|here|next)) $",
    re.IGNORECASE,
)
_LONGEST_LEAD_IN = len(" tells us that ")
_SINGULAR = re.compile(r" (?:is|has|was|does|[a-z]++(?<=s))\b")
_JOINS = re.compile(r",(?![^()]*+\))| and ")
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNTS = {"no": 0} | {word: count for count, word in enumerate(_NUMBER_WORDS)}

PERSON = r"\b(?!(?:So|Th(?:e|en|us|erefore)|Hence|Now|Also|Finally|First|Next|However|Yes|No)\b)[A-Z][a-z]++\b"
"""What may be a person's name. Forms that use it serve every problem, and are compiled once."""
COUNT = rf"(?:\d{{1,6}}|(?ai:{'|'.join(_COUNTS)}))\b"


def any_of(names: Iterable[str]) -> str:
    """A pattern for one of these names as a whole word. Only a single letter must keep its case."""
    longest_first = sorted(set(names), key=lambda name: (-len(name), name))
    options = [f"(?ai:{re.escape(name)})" if name[1:] else re.escape(name) for name in longest_first]
    return rf"\b(?:{'|'.join(options) or '(?!)'})\b"


def series(name: str) -> str:
    """A pattern for one or more names, as in "A, B and C". In "A and B is a leaf", it ends at A."""
    return rf"{name}(?:(?:, ?|,? and | & ){name}(?:{END}|(?=[,}}\]]| & | [|→]| ->)))*+"


def subjects(name: str) -> str:
    """A pattern that captures `subjects`, one or more names. Use it with `are_subjects`."""
    return rf"(?P<subjects>{name}(?:(?:, ?|,? and ){name}){{0,30}}+)"


def are_subjects(match: re.Match[str]) -> bool:
    """Whether a match of `subjects` opens a clause, and its verb shows that all of them belong to that clause."""
    is_singular = _SINGULAR.match(match.string, match.end("subjects"))
    return starts_clause(match) and not (is_singular and _JOINS.search(match["subjects"]))


def starts_clause(match: re.Match[str]) -> bool:
    text, start = match.string, match.start()
    return bool(_START.match(text, start) or _LEADS_IN.search(text, max(0, start - _LONGEST_LEAD_IN), start))


def count_of(text: str) -> int:
    """The value of a match of `COUNT`."""
    return int(text) if text.isdigit() else _COUNTS[text.lower()]


def subject(name: str) -> str:
    """A pattern that captures `subject`, and notes a name before it, as in "the gap between Ann and Bob is 3"."""
    return rf"(?P<listed>{name}(?:,| and|, and) )?(?:\b[Tt]he )?(?P<subject>{name})"


def opens_clause(match: re.Match[str]) -> bool:
    """Whether a match of `subject` is about that one thing."""
    return not match["listed"] and starts_clause(match)


def is_concluded(match: re.Match[str]) -> bool:
    """Whether it follows a word such as "so"."""
    return bool(_CONCLUSION.search(match.string, max(0, match.start() - _LONGEST_LEAD_IN), match.start()))
