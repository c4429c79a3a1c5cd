"""Audit the regex tasks with RE2, which takes no part in generating them."""

from typing import Any

import re2

from reasoning_core.audit.phrasebook import Phrasebook

_FOLLOWING = Phrasebook.from_file("regex_following")
_INDUCTION = Phrasebook.from_file("regex_induction")


def _compiled(pattern: str) -> Any:
    """The pattern, or None if RE2 refuses it."""
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error:
        return None


def _is_printable(text: str) -> bool:
    return all(" " <= character <= "~" for character in text)


def regex_following(prompt: str, answer: str) -> bool:
    reading = _FOLLOWING.read(prompt)
    reading.one("reply_with_string")
    pattern = _compiled(reading.one("pattern").slots["pattern"])
    length = int(reading.one("asks_full_match").slots["length"])
    if pattern is None or not _is_printable(answer) or len(answer) != length:
        return False
    return pattern.fullmatch(answer) is not None


def regex_induction(prompt: str, answer: str) -> bool:
    reading = _INDUCTION.read(prompt)
    reading.one("dialect_is_re2")
    reading.one("reply_with_pattern")
    reading.one("strings_are_quoted", "lists_said_to_be_quoted")
    lists = reading.one("lists", "lists_said_to_be_quoted").slots
    limit = int(reading.one("asks_to_match_only_the_first").slots["length"])
    if not _is_printable(answer) or len(answer) > limit or (pattern := _compiled(answer)) is None:
        return False
    positives, negatives = (lists[name].split('"')[1::2] for name in ("first", "second"))
    return all(map(pattern.fullmatch, positives)) and not any(map(pattern.fullmatch, negatives))
