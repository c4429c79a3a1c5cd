"""What two versions of a file decide of claims in free text: which lines are the same."""

import re
from collections.abc import Iterator

from reasoning_core.core.claims import Statement
from reasoning_core.kits.mentions import COUNT, count_of
from reasoning_core.kits.statements import END, NEGATION, QUOTES, START, PositionFacts, decided
from reasoning_core.tasks.diffs.alignment import least_cost


def _span(side: str) -> str:
    return rf"{side} (?:lines? )?(?P<{side}>\d{{1,6}})(?:(?:[-–]| to | through | and )(?P<{side}_last>\d{{1,6}}))?"


_SAME = re.compile(
    rf"{START}(?:keep )?{_span('old')}(?: \(`[^`]*+`\))? (?:=|↔|→|match(?:es)?|equals?|(?:is |are )?(?:kept )?as"
    rf"|(?:is|are) (?:the same as|identical to)) {_span('new')}{END}(?!(?:,| and) \d)",
    re.IGNORECASE,
)
_SAME_END = re.compile(
    rf"{START}[Tt]he (?P<end>first|last) (?P<count>{COUNT}) lines "
    rf"(?:are (?:the same|identical|unchanged)|match|agree)(?: in both(?: files| versions)?)?{END}"
)
QUOTED = rf"`(?P<text>[^`]++)`(?:{END}|(?= is| →))"
_TEXT = re.compile(rf"\b(?P<side>old|new) line (?P<place>\d{{1,6}})(?: is | reads |,? \(?){QUOTED}", re.IGNORECASE)
_LENGTH = re.compile(
    rf"{START}(?:the )?(?P<side>old|new)(?: file| version| one)? has (?P<count>{COUNT})(?: lines)?(?=\.?$|, | and )",
    re.IGNORECASE,
)
_COMMON = re.compile(
    rf"\b(?:LCS|longest common subsequence)(?: length)? (?:has(?: length)?|is|=) (?P<count>{COUNT})(?: lines)?"
    r"(?=\.?$|[,:] [a-z])"
)
_OF_A_PART = re.compile(
    r"\b(?:middle|remain\w++|rest|between|these|those|this|here|there|block|part|so far|only|that)\b", re.I
)


def is_quoted_right(text: str, lines: list[str], number: int) -> bool | None:
    """A quote may be cut short, or be a label, so it is false only if it is another line's whole text."""
    text, bare = text.strip(), [line.strip() for line in lines]
    if not 1 <= number <= len(bare):
        return None
    return True if text == bare[number - 1] else False if text in bare and text not in bare[number - 1] else None


class VersionFacts(PositionFacts):
    quotes = QUOTES

    def __init__(self, old: list[str], new: list[str]) -> None:
        self._lines = {"old": old, "new": new}

    def statements(self, sentence: str) -> Iterator[Statement]:
        yield from decided(_SAME, sentence, self._are_same)
        yield from decided(_SAME_END, sentence, self._end_alike)

    def certainties(self, sentence: str) -> Iterator[Statement]:
        yield from decided(_TEXT, sentence, self._has_text)
        if not (NEGATION.search(sentence) or _OF_A_PART.search(sentence)):
            yield from decided(_LENGTH, sentence, self._has_length)
            yield from decided(_COMMON, sentence, self._has_in_common)

    def _has_text(self, said: re.Match[str]) -> bool | None:
        # In "insert after old line 3 `text`", the text is another line's.
        if re.search(r"(?i)\b(?:after|before|above|below|at) $", said.string[: said.start()][-8:]):
            return None
        return is_quoted_right(said["text"], self._lines[said["side"].lower()], int(said["place"]))

    def _has_length(self, said: re.Match[str]) -> bool | None:
        """A small count may be of a part, or of some line's copies."""
        count, length = count_of(said["count"]), len(self._lines[said["side"].lower()])
        return count == length if count >= length - 1 else None

    def _has_in_common(self, said: re.Match[str]) -> bool | None:
        old, new = self._lines.values()
        count, common = count_of(said["count"]), (len(old) + len(new) - least_cost(old, new)) // 2
        # The lines at either end may have been set aside first.
        has_same_end = old[:1] == new[:1] or old[-1:] == new[-1:]
        return None if count < common and has_same_end else count == common

    def _end_alike(self, said: re.Match[str]) -> bool | None:
        count = count_of(said["count"])
        old, new = (lines[:count] if said["end"] == "first" else lines[-count:] for lines in self._lines.values())
        # Without "in both", they may be the first lines of a part.
        return old == new or (False if "both" in said[0] and count else None)

    def _are_same(self, said: re.Match[str]) -> bool | None:
        old, new = (
            lines[int(said[side]) - 1 : int(said[f"{side}_last"] or said[side])] for side, lines in self._lines.items()
        )
        if not old or not new:
            return None
        if " and " in said[0]:
            old, new = [old[0], old[-1]], [new[0], new[-1]]
        # An arrow may pair lines that differ.
        return None if old != new and ("↔" in said[0] or "→" in said[0]) else old == new
