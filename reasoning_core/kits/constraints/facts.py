"""What a puzzle's one solution decides of free text, outside the cases that its writer tries."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from reasoning_core.core.claims import Statement
from reasoning_core.core.errors import Undecided
from reasoning_core.kits.constraints.puzzle import Puzzle
from reasoning_core.kits.constraints.solver import Solver
from reasoning_core.kits.mentions import any_of, is_concluded, opens_clause, subject
from reasoning_core.kits.statements import END, NEGATION, PositionFacts

_IS = r"(?: is| must be| was| ?=) ?"
_PLACE = (
    r"(?:(?: (?:sits|performs|finishe[sd]|came|goes|lives))|" + _IS + r")(?: ?(?:ranked|scheduled|seated))?"
    r"(?: ?(?:in|at|on|for))? ?(?:[a-z]{3,9} )??(?:\d[-+\d ]{1,20}= ?)?(?P<place>\d{1,3})(?:st|nd|rd|th)?"
    r"(?! (?:place|seat|day|desk|spot|position)s?\b [a-z]| (?:ahead|behind|after|before|away|apart|from)\b)"
)
_NO_PLACE = re.compile(r"\b(?:not|before|after|above|below|behind|beside|past|within|under|over|from|near|by|off)\b")
_HAS = r"(?: is| ?=| owns| drinks| follows| plays| grows| drives| learns| wears| loves| comes from| reads) (?:the )?"
_ENDS = re.compile(rf"(?!:|,? (?:and )?\d){END}")
_TRIES = re.compile(
    r"\b(?<!this )(?<!our )(?:if|suppos\w++|assum\w++|try(?:ing)?|test\w*+|guess\w*+|cases?|options?|branch"
    r"|scenario|possibility|world|take|taking|let|set(?:ting)?|otherwise|alternatively)\b(?!'s| us\b)",
    re.IGNORECASE,
)
_GIVES_UP = re.compile(r"[✗✘❌]|\b(?:contradict|impossible|absurd|violat|conflict|clash|fails\b)", re.IGNORECASE)
_QUOTES = re.compile(r"[\"“]|\b(?:says?|said|claims?|states)\b")
_LEAVES_OPEN = re.compile(r"\?|\b(?:or|whether|iff|only if|exactly when)\b")
_CITES_A_CLUE = re.compile(r"(?:By|From) (?:clue|statement|clause|rule) \d++, ")
_DOUBTS = re.compile(r"\b(?:but|taken|out|excluded|eliminated)\b")


class Mention(NamedTuple):
    text: str
    holds: bool
    is_meant: bool
    """Whether its form shows that it is asserted, and neither tried nor quoted."""


class PuzzleFacts(PositionFacts):
    own_words = re.compile(r"(?<= is |. = )(?<!which is )(?<![Tt]h(?:at|is) is )false\b")

    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle = puzzle
        names = [name.removeprefix("the ") for name in puzzle.names]
        self._variables = {name.lower(): variable for variable, name in enumerate(names)}
        # "The cat owner" is soon called "cat".
        words = [name.split()[0].lower() for name in names] if puzzle.among else []
        self._variables |= {word: variable for variable, word in enumerate(words) if words.count(word) == 1}
        name = any_of([*names, *(word for word in words if word in self._variables)])
        self._states = {state.removeprefix("a "): value for value, state in enumerate(puzzle.states)}
        if "true" in self._states:
            self._states |= {"f": 0, "t": 1, "0": 0, "1": 1}
        state = rf"(?:{_IS}| )(?P<denied>not )?(?:a )?(?P<state>(?ai:{'|'.join(map(re.escape, self._states))}))"
        said = state if puzzle.states else f"{_PLACE}|{_HAS}(?P<other>{name})"
        self._form = re.compile(rf"{subject(name)}(?:{said})\b")

    @cached_property
    def _values(self) -> list[int]:
        try:
            return [domain.bit_length() - 1 for domain in Solver.of(self._puzzle).solve()]
        except Undecided:
            return []

    def is_arithmetic(self, text: str) -> bool:
        """Places are added up only in a long row. Round a table they wrap."""
        puzzle = self._puzzle
        is_round = any(clue.relation.startswith("round") for clue in puzzle.clues)
        return not (puzzle.states or puzzle.among or is_round) and super().is_arithmetic(text)

    def cases_opened(self, sentence: str) -> int:
        """A case does harm only if it may be the wrong one. A wrong value that is not asserted is being tried."""
        mentions = list(self._mentions(sentence))
        if _TRIES.search(sentence):
            opens = not mentions or not all(mention.holds for mention in mentions)
        else:
            is_tried = any(not mention.holds and not mention.is_meant for mention in mentions)
            opens = is_tried and not _QUOTES.search(sentence) and not _LEAVES_OPEN.search(sentence)
        if _GIVES_UP.search(sentence):
            return 0 if _TRIES.search(sentence) else -1
        return int(opens)

    def statements(self, sentence: str) -> Iterator[Statement]:
        if _TRIES.search(sentence) or _GIVES_UP.search(sentence):
            return
        for mention in self._mentions(sentence):
            if mention.is_meant:
                yield Statement(mention.text, mention.holds)
            elif not mention.holds and not _QUOTES.search(sentence):
                return

    def _mentions(self, sentence: str) -> Iterator[Mention]:
        may_assert = not (NEGATION.search(sentence) or _DOUBTS.search(sentence))
        cited = _CITES_A_CLUE.match(sentence)
        for match in self._form.finditer(sentence):
            if (holds := self._holds(match)) is not None:
                is_clause = opens_clause(match) and bool(_ENDS.match(sentence, match.end()))
                is_derived = is_concluded(match) or bool(cited and cited.end() == match.start())
                # A bare "Bob is a knave" may be what someone says, or a part of a clause.
                is_meant = is_derived or (may_assert and not self._puzzle.states)
                yield Mention(match[0], holds, is_clause and is_meant)

    def _holds(self, match: re.Match[str]) -> bool | None:
        if not self._values:
            return None
        value = self._values[self._variables[match["subject"].lower()]]
        if self._puzzle.states:
            return (value == self._states[match["state"].lower()]) != bool(match["denied"])
        if match["other"]:
            return value == self._values[self._variables[match["other"].lower()]] if self._puzzle.among else None
        return None if _NO_PLACE.search(match[0]) else value + 1 == int(match["place"])
