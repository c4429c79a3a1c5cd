"""The phrases of both tasks, and the notation that they share."""

from collections.abc import Iterable

from reasoning_core.core.wordings import Say, read_phrases

PHRASES = read_phrases(__file__)
_SIGNS = {"|": "or_sign", "~": "not_sign", " = ": "equal_sign", "!=": "unequal_sign"}


def notation(clauses: Iterable[str], say: Say) -> str:
    """Defines variables, and the signs that these clauses use."""
    text = "".join(clauses)
    signs = [say(PHRASES[name]) for sign, name in _SIGNS.items() if sign in text]
    return " ".join([say(PHRASES["variables"]), *signs])
