"""What a process that changes a string or a list, stage by stage, decides of the results in free text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from reasoning_core.core.claims import Statement
from reasoning_core.kits.statements import END, RESULT, UNSETTLED, PositionFacts

Stage = tuple[str, ...]
"""Its letters or numbers."""

NUMBER_ROW = r"\[\d++(?:,? ?\d++){2,40}+\]|\d++(?:, \d++){2,40}+|\d++(?: \d++){2,40}+"
LETTER_ROW = r"""["']?(?:[a-z]{3,40}+|[a-z](?:,? [a-z]\b){2,40}+)["']?"""
MOST_CHANGED = 2
"""How many items of a result may be foreign to a stage, for it to count as a try at that stage."""

_PART = re.compile(r"\b(?:positions?|indices|places|odd|even|stretch|segment|block|rest|part|half)\b[^:,→]{0,20}$")


def read_stage(text: str) -> Stage:
    return tuple(re.findall(r"\d++|[A-Za-z]", text))


def is_within(part: Stage, whole: Stage) -> bool:
    """Whether it is a stretch of the whole, read in either direction."""
    text = f" {' '.join(whole)} "
    return f" {' '.join(part)} " in text or f" {' '.join(part[::-1])} " in text


def resembles(stated: Stage, stage: Stage) -> bool:
    return abs(len(stated) - len(stage)) <= 1 and (Counter(stated) - Counter(stage)).total() <= MOST_CHANGED


class StageFacts(PositionFacts):
    """A result is false if it looks like a stage, but is neither a part of one nor met on the way to one."""

    def __init__(self, stages: Sequence[Stage], on_the_way: Iterable[Stage] = ()) -> None:
        self._stages, self._passed = set(stages), {*stages, *on_the_way}
        self._least = min(map(len, stages))
        row = LETTER_ROW if stages[0][0].isalpha() else NUMBER_ROW
        self._result = re.compile(rf"{RESULT}(?P<row>{row})(?:{END}|(?= (?:→|->|\|)))")

    def certainties(self, sentence: str) -> Iterator[Statement]:
        for said in () if UNSETTLED.search(sentence) else self._result.finditer(sentence):
            if (stated := read_stage(said["row"])) in self._stages:
                yield Statement(said["row"], True)
            elif self._is_foreign(stated) and not _PART.search(sentence, max(0, said.start() - 30), said.start()):
                yield Statement(said["row"], False)

    def _is_foreign(self, stated: Stage) -> bool:
        is_numbering = all(
            item.isdigit() and item[-1] == str(at + int(stated[0][-1]))[-1] for at, item in enumerate(stated)
        )
        if len(stated) < self._least or is_numbering or any(is_within(stated, stage) for stage in self._passed):
            return False
        return any(resembles(stated, stage) for stage in self._stages)
