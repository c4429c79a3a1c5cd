"""What two versions of a file decide of claims in free text: which lines are the same."""

import re
from collections.abc import Iterator

from reasoning_core.core.claims import Statement
from reasoning_core.kits.statements import END, START, PositionFacts, decided


def _span(side: str) -> str:
    return rf"{side} (?:lines? )?(?P<{side}>\d{{1,6}})(?:(?:[-–]| to )(?P<{side}_last>\d{{1,6}}))?"


_SAME = re.compile(
    rf"{START}{_span('old')} (?:=|↔|match(?:es)?|equals?|(?:is|are) (?:the same as|identical to)) {_span('new')}{END}",
    re.IGNORECASE,
)
_COUNTS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SAME_END = re.compile(
    rf"{START}[Tt]he (?P<end>first|last) (?P<count>[1-9]\d{{0,5}}|{'|'.join(_COUNTS)}) lines "
    rf"(?:are (?:the same|identical)|match|agree) in both(?: files| versions)?{END}"
)


class VersionFacts(PositionFacts):
    def __init__(self, old: list[str], new: list[str]) -> None:
        self._lines = {"old": old, "new": new}

    def statements(self, sentence: str) -> Iterator[Statement]:
        yield from decided(_SAME, sentence, self._are_same)
        yield from decided(_SAME_END, sentence, self._end_alike)

    def _end_alike(self, said: re.Match[str]) -> bool:
        count = int(said["count"]) if said["count"].isdigit() else _COUNTS.index(said["count"]) + 2
        old, new = (lines[:count] if said["end"] == "first" else lines[-count:] for lines in self._lines.values())
        return old == new

    def _are_same(self, said: re.Match[str]) -> bool | None:
        old, new = (
            lines[int(said[side]) - 1 : int(said[f"{side}_last"] or said[side])] for side, lines in self._lines.items()
        )
        if not old or not new:
            return None
        # A double arrow may pair lines that differ.
        return None if old != new and "↔" in said[0] else old == new
