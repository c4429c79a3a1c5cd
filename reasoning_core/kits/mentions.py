"""Patterns for the things that a problem names, where they are the subject of a clause."""

import re
from collections.abc import Iterable

from reasoning_core.kits.statements import START

_START = re.compile(START)
_CONCLUSION = re.compile(r"\b(?:so|thus|hence|therefore),? $", re.IGNORECASE)
_LONGEST_LEAD_IN = len("therefore, ")


def any_of(names: Iterable[str]) -> str:
    """A pattern for one of these names as a whole word. Only a single letter must keep its case."""
    longest_first = sorted(set(names), key=lambda name: (-len(name), name))
    options = [f"(?ai:{re.escape(name)})" if name[1:] else re.escape(name) for name in longest_first]
    return rf"\b(?:{'|'.join(options) or '(?!)'})\b"


def subject(name: str) -> str:
    """A pattern that captures `subject`, and notes a name before it, as in "the gap between Ann and Bob is 3"."""
    return rf"(?P<listed>{name}(?:,| and|, and) )?(?:\b[Tt]he )?(?P<subject>{name})"


def opens_clause(match: re.Match[str]) -> bool:
    """Whether a match of `subject` is about that one thing."""
    return not match["listed"] and bool(_START.match(match.string, match.start()))


def is_concluded(match: re.Match[str]) -> bool:
    """Whether it follows a word such as "so"."""
    return bool(_CONCLUSION.search(match.string, max(0, match.start() - _LONGEST_LEAD_IN), match.start()))
