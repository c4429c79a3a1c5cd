"""Lines that take back the line before, as "Wait, that is wrong" and "Correction:" do."""

import re
from collections.abc import Sequence

from reasoning_core.core.trace_text import read_line

WITHDRAWALS = ("Wait, that is wrong", "No, that is not right", "That was a mistake", "Hold on, that is incorrect")
"""How a retry trace says it. A reason follows."""

_INTERJECTIONS = r"(?:(?:wait|no|oops|sorry|hold on|hmm+|actually|but)[,.!:—–* -]++){0,3}+"
_THAT = r"(?:that|this|the last (?:line|step))"
_WRONG = r"(?:wrong|incorrect|not (?:right|correct)|a (?:mistake|slip))"
_WITHDRAWAL = re.compile(
    rf"[*_]{{0,2}}+{_INTERJECTIONS}(?:(?P<correction>correction[*_]{{0,2}}+:[*_]{{0,2}}+ *+)"
    rf"|(?:{_THAT}(?:['’]s| is| was) {_WRONG}|{_THAT} (?:is|was)n['’]t (?:right|correct)"
    r"|scratch that|i made (?:a mistake|an error)|my mistake)\b)",
    re.IGNORECASE,
)
_END_OF_SENTENCE = re.compile(r"[^.!:]*+[.!] ++")


def standing(texts: Sequence[str]) -> list[str | None]:
    """What is left to check of each line: itself, the step after its "Correction:", what follows a withdrawal, or None.

    >>> standing(["1. 2 + 2 = 5", "Correction: 2 + 2 = 4", "4 + 1 = 6", "Wait, that is wrong."])
    [None, '1. 2 + 2 = 4', None, None]
    """
    left: list[str | None] = []
    number, previous = None, ""
    for text in texts:
        line = read_line(text.strip(), False)
        marker = _WITHDRAWAL.match(line.body)
        if marker is None:
            left.append(text)
            number, previous = line.number, line.body
            continue
        if left:
            left[-1] = None
        rest, number = line.body[marker.end() :], line.number or number
        step = rest if marker["correction"] else _later_sentences(rest, previous)
        # Later lines cite a correction by the number of the line that it replaces.
        left.append(f"{number}. {step}" if step and number and not read_line(step, False).number else step or None)
    return left


def _later_sentences(rest: str, withdrawn: str) -> str:
    """What a withdrawal goes on to say, unless that quotes the line that it takes back."""
    end = _END_OF_SENTENCE.match(rest)
    return rest[end.end() :] if end and withdrawn.rstrip(".") not in rest else ""
