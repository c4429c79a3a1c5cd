"""Story sentences. Unlike an instruction, each takes a form of its own, which its problem records."""

from collections.abc import Sequence

from reasoning_core.core.wordings import Phrase

FORMS = 12
"""A sentence's form is a number below this, of which every count of wordings is a divisor."""


def told(phrase: Phrase, form: int, /, **fields: object) -> str:
    return phrase.wordings[form % len(phrase.wordings)].format_map(fields)


def counted(count: int, noun: str) -> str:
    """For nouns whose plural only adds an s."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def joined(items: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else items[0]
