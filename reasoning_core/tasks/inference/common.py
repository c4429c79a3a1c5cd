"""What the family's tasks share: their wordings, their story data and lists in English."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

from reasoning_core.core.wordings import read_phrases

PHRASES = read_phrases(__file__)
STORIES = tomllib.loads(Path(__file__).with_name("stories.toml").read_text(encoding="utf-8"))


def in_words(items: Sequence[str], conjunction: str = "and") -> str:
    """A list such as "a, b and c"."""
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else items[0]


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:]
