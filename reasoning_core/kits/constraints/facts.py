"""What a puzzle's one solution decides of free text, outside the cases that its writer tries."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from reasoning_core.core.claims import Statement
from reasoning_core.core.errors import Undecided
from reasoning_core.kits.constraints.puzzle import Puzzle
from reasoning_core.kits.constraints.solver import Solver
from reasoning_core.kits.mentions import PERSON, any_of, is_concluded, opens_clause, starts_clause, subject
from reasoning_core.kits.statements import END, NEGATION, PositionFacts, decided

_IS = r"(?: is(?: also| therefore| indeed)?| must(?: also)? be| has to be| was| ?=) ?"
_PLACE = (
    r"(?:(?: (?:must )?(?:sits?|performs?|finish(?:e[sd])?|came|goes|lives?|takes|took))|(?= (?:in|at|on) )|"
    + _IS
    + r")(?: ?(?:ranked|scheduled|seated))?"
    r"(?: ?(?:in|at|on|for))? ?(?:[a-z]{3,9} )??(?:\d[-+\d ]{1,20}= ?)?(?P<place>\d{1,3})(?:st|nd|rd|th)?"
    r"(?! (?:place|seat|day|desk|spot|position)s?\b [a-z]| (?:ahead|behind|after|before|away|apart|from)\b)"
)
_NO_PLACE = re.compile(r"\b(?:not|before|after|above|below|behind|beside|past|within|under|over|from|near|by|off)\b")
_HAS = (
    r"(?: is(?: also)?| must be| ?=| (?:also |must )?(?:own|drink|follow|play|grow|drive|learn|wear|love|read"
    r"|collect)s?"
    r"| comes from| has) (?:the |an? )?"
)
_FORCES = re.compile(r"\b(?:puts|putting|places|placing|makes|making|forces|forcing|gives|giving|leaves|leaving) $")
_CHOICE = re.compile(r"(?<=\d),? or (?=(?:[a-z]++ ){0,2}\d)")
_OTHER_PLACE = re.compile(r"(?:, or|,| or) (?:[a-z]++ ){0,2}(\d{1,3})\b")
_AGREES = {"tells the truth": 1, "is telling the truth": 1, "is truthful": 1, "is lying": 0, "lies": 0, "is a liar": 0}
_SAYS = re.compile(
    rf"(?P<speaker>{PERSON}) (?:says|said|calls)(?: that|,|:)? [\"“]?(?P<subject>{PERSON}) (?:is )?"
    r"(?P<denied>not )?an? (?P<state>[a-z]++)(?=[.,]?[\"”]|\.?$|, (?:so|which))"
)
_ENDS = re.compile(rf"(?!:|,? (?:and )?\d){END}")
_TRIES = re.compile(
    r"\b(?<!this )(?<!our )(?:if|suppos\w++|assum\w++|try(?:ing)?|test\w*+|guess\w*+|cases?|options?|branch"
    r"|scenario|possibility|world|take|taking|let|set(?:ting)?|otherwise|alternatively)\b(?!'s| us\b)",
    re.IGNORECASE,
)
_GIVES_UP = re.compile(r"[✗✘❌]|\b(?:contradict|impossible|absurd|violat|conflict|clash|fails\b)", re.IGNORECASE)
_QUOTES = re.compile(r"[\"“]|\b(?:says?|said|claims?|states)\b")
_LEAVES_OPEN = re.compile(r"\?|\b(?:or|whether|iff|only if|exactly when)\b")
_CITES_A_CLUE = re.compile(
    r"(?:(?:Then|Now),? )?(?:(?i:by|from) (?:clue|statement|clause|rule|line|fact) \d++,"
    r"|(?i:clue|clause|rule|line) \d++ (?:then |now )?(?:means|tells us|shows|implies)(?: that)?) "
)
_DOUBTS = re.compile(r"\b(?:but|taken|out|excluded|eliminated)\b")


class Mention(NamedTuple):
    text: str
    holds: bool
    is_meant: bool
    """Whether its form shows that it is asserted, and neither tried nor quoted."""


class PuzzleFacts(PositionFacts):
    own_words = re.compile(r"(?<= is |. = )(?<!which is )(?<![Tt]h(?:at|is) is )false\b|" + _CHOICE.pattern)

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
        state = rf"(?:{_IS}| to be | )(?P<denied>not )?(?:a )?(?P<state>(?ai:{'|'.join(map(re.escape, self._states))}))"
        state += f"| (?P<agrees>{'|'.join(_AGREES) if 'knight' in self._states else '(?!)'})"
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
        if _CHOICE.search(sentence):
            yield from decided(self._form, sentence, self._is_among)
            return
        yield from self._roll_call(sentence)
        for mention in self._mentions(sentence):
            if mention.is_meant:
                yield Statement(mention.text, mention.holds)
            elif not mention.holds and not _QUOTES.search(sentence):
                return

    def givens(self, sentence: str) -> Iterator[Statement]:
        return decided(_SAYS, sentence if "knight" in self._states else "", self._is_said)

    def table_row(self, cells: Mapping[str, str]) -> str:
        """A grid may have a row for each place."""
        place, *items = cells.values()
        return f"Place {place.rpartition(' ')[2]}: {', '.join(items)}" if self._puzzle.among else ""

    def _is_said(self, match: re.Match[str]) -> bool | None:
        """Only a statement about one person is compared, and only if the speaker makes no other."""
        speaker, named = (self._variables.get(match[role].lower()) for role in ("speaker", "subject"))
        clues = [clue for clue in self._puzzle.clues if clue.variables[-1] == speaker]
        if named is None or match["state"] not in self._states or [len(clue.variables) for clue in clues] != [2]:
            return None
        if clues[0].relation != "says_all" or not starts_clause(match):
            return None
        said = self._states[match["state"]] != bool(match["denied"])
        return (clues[0].variables[0], clues[0].numbers[0]) == (named, said)

    def _is_among(self, match: re.Match[str]) -> bool | None:
        """As in "Bob is in seat 2 or 8"."""
        if self._puzzle.states or not match["place"] or not self._values or _NO_PLACE.search(match[0]):
            return None
        places, end = [int(match["place"])], match.end()
        while other := _OTHER_PLACE.match(match.string, end):
            places, end = [*places, int(other[1])], other.end()
        is_a_choice = " or " in match.string[match.end() : end] and re.match(END, match.string[end:])
        if not is_a_choice or not opens_clause(match) or NEGATION.search(match.string, 0, match.start()):
            return None
        return self._values[self._variables[match["subject"].lower()]] + 1 in places

    def _roll_call(self, sentence: str) -> Iterator[Statement]:
        """As in "Tent 1: tailor, drama, oboe"."""
        said = re.fullmatch(r"(?P<noun>[A-Z][a-z]++) (?P<place>\d): (?P<items>[A-Za-z, ]++)\.?", sentence)
        if said and self._puzzle.among and said["noun"].lower() in ("place", *self._puzzle.place.split()):
            items = [self._variables.get(item.lower()) for item in said["items"].split(", ")]
            groups = [sum(item in group for item in items) for group in self._puzzle.groups]
            if None not in items and max(groups, default=2) == 1 and self._values:
                places = {self._values[item] + 1 for item in items if item is not None}
                yield Statement(sentence, places == {int(said["place"])})

    def _mentions(self, sentence: str) -> Iterator[Mention]:
        may_assert = not (NEGATION.search(sentence) or _DOUBTS.search(sentence))
        cited = _CITES_A_CLUE.match(sentence)
        for match in self._form.finditer("" if _CHOICE.search(sentence) else sentence):
            if (holds := self._holds(match)) is not None:
                before = sentence[max(0, match.start() - 12) : match.start()]
                is_forced = bool(_FORCES.search(before)) and not match["listed"] and may_assert
                is_clause = (is_forced or opens_clause(match)) and bool(_ENDS.match(sentence, match.end()))
                is_derived = is_forced or is_concluded(match) or bool(cited and cited.end() == match.start())
                # A bare "Bob is a knave" may be what someone says, or a part of a clause.
                is_meant = is_derived or (may_assert and not self._puzzle.states)
                yield Mention(match[0], holds, is_clause and is_meant)

    def _holds(self, match: re.Match[str]) -> bool | None:
        if not self._values:
            return None
        value = self._values[self._variables[match["subject"].lower()]]
        if self._puzzle.states and match["agrees"]:
            return value == _AGREES[match["agrees"]]
        if self._puzzle.states:
            return (value == self._states[match["state"].lower()]) != bool(match["denied"])
        if match["other"]:
            return value == self._values[self._variables[match["other"].lower()]] if self._puzzle.among else None
        return None if _NO_PLACE.search(match[0]) else value + 1 == int(match["place"])
