"""The answer to a puzzle, with or without the words of a sentence around it."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import dropwhile

from reasoning_core.core.answer_types import AnswerType
from reasoning_core.core.answers import read_label, unwrap, without_latex
from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.constraints.puzzle import Puzzle
from reasoning_core.kits.items.kinds import NumberWords

_NEXT_ITEM = re.compile(r"\S *+\n\d++[.)] ")
_FILLER = frozenset({"a", "an", "the", "is", "it", "he", "she", "must", "be", "="})
_TRUTH_SPELLINGS = {"0": "false", "1": "true"}
_ODD_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth"}


@cache
def _place_spellings(size: int) -> dict[str, str]:
    names = NumberWords().texts
    spellings: dict[str, str] = {}
    for place in range(1, size + 1):
        *tens, unit = names[place].replace("-", " ").split()
        ordinal = _ODD_ORDINALS.get(unit, f"{unit}th".replace("yth", "ieth").replace("veth", "fth"))
        words = [gap.join([*tens, last]) for gap in " -" for last in (unit, ordinal)]
        spellings |= dict.fromkeys([*words, f"{place}{ordinal[-2:]}", f"#{place}"], str(place))
    return spellings | {"last": str(size)}


class Value(AnswerType[str]):
    """One of a puzzle's candidates. The name asked about and the words of `filler` may stand before and after it."""

    def __init__(self, filler: Iterable[str] = ()) -> None:
        self._filler = _FILLER | set(filler)

    def read(self, problem: Puzzle, text: str) -> str:
        if _NEXT_ITEM.search(text):
            raise Unreadable("a numbered list is not one value")
        candidates = problem.candidates()
        filler = self._filler.union(problem.names[problem.asked].lower().split()) - set(map(str.lower, candidates))
        words = list(dropwhile(filler.__contains__, without_latex(unwrap(text)).lower().replace("=", " = ").split()))
        while words and words[-1] in filler:
            words.pop()
        if problem.states:
            spellings = _TRUTH_SPELLINGS if "true" in candidates else {}
        else:
            spellings = {} if problem.among else _place_spellings(problem.size)
        return read_label(" ".join(words), candidates, spellings)
