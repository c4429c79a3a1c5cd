"""Run a pattern that may come from a reply. RE2 does not backtrack, and its memory limit bounds its time."""

import re
from functools import lru_cache

from reasoning_core.core.errors import Unreadable

MAX_PROGRAM_BYTES = 32_000
# Parsing a class such as \pL under (?i) takes RE2 milliseconds, whatever the memory limit.
MAX_FOLDED_CLASSES = 4

_FOLDS_CASE = re.compile(r"\(\?[msU]*+i")


class Matcher:
    def __init__(self, pattern: str) -> None:
        import re2

        options = re2.Options()
        options.log_errors = False
        options.never_capture = True
        options.max_mem = MAX_PROGRAM_BYTES
        # The strings are ASCII, and this keeps a class such as \pL small.
        options.encoding = re2.Options.Encoding.LATIN1
        if not is_printable(pattern):
            raise Unreadable("a pattern is one line of printable ASCII")
        if pattern.lower().count("\\p") > MAX_FOLDED_CLASSES and _FOLDS_CASE.search(pattern):
            raise Unreadable("too many Unicode classes that ignore case")
        try:
            self._compiled = re2.compile(pattern.encode(), options)
        except re2.error:
            raise Unreadable("RE2 does not accept the pattern, or it is too large") from None

    def matches(self, text: str) -> bool:
        return self._compiled.fullmatch(text.encode()) is not None

    def matches_a_start(self, text: str) -> bool:
        return self._compiled.match(text.encode()) is not None


def is_printable(text: str) -> bool:
    return text.isascii() and text.isprintable()


@lru_cache(maxsize=128)
def matcher(pattern: str) -> Matcher:
    """Raises `Unreadable`."""
    return Matcher(pattern)
