"""Read a text's lines in order, and decide what each states."""

import re

from reasoning_core.claims.equations import Equations
from reasoning_core.claims.prose import (
    Stance,
    ends_condition,
    ends_supposition,
    goes_on,
    is_corrected,
    is_outright,
    plain,
    sentences,
    sets_a_condition,
    stance,
)
from reasoning_core.claims.quotes import without_quotes
from reasoning_core.claims.tables import Table
from reasoning_core.core.claims import Claim, ClaimReport, Facts, Statement
from reasoning_core.core.thinking import CLOSE, OPEN, in_common_form
from reasoning_core.core.withdrawals import standing

LONGEST_LINE = 20_000

_FENCE = re.compile(r" *+```+ *+(\w*+)")
_NOT_CODE = ("", "text", "txt", "math", "latex", "markdown")
_NEGATIVE_REMAINDER = re.compile(r"(?:^|\()-\d++\)? ?(?:%|//) ?[\d(]")
_LEAD_IN = re.compile(
    r"(?:[A-Za-z ]{1,40}+(?:\d{1,3})?[:.] *+)?+(?:(?:so|then|next|first|now|thus|hence|therefore|finally|and|we|i|get"
    r"|have|this|that|gives|compute|calculate|add|subtract|multiply|divide)\b[,: ]*+){0,6}+[. ✓]*+",
    re.IGNORECASE,
)


class Mathematics(Facts):
    """What is known of a text that comes with no problem."""

    has_algebra = True

    def is_arithmetic(self, text: str) -> bool:
        """Languages differ on the remainder of a negative number."""
        return not _NEGATIVE_REMAINDER.search(text)


class ClaimReader:
    def __init__(self, facts: Facts, text: str = "") -> None:
        """`text` is the whole text, where it is known already."""
        self._facts = facts
        self._equations = Equations(facts, text)
        self._table = Table()
        self._is_supposed = False
        self._open_cases = 0
        self._is_conditional = False
        """An "if" stands to the end of its line, and through the lines that go on from it."""
        self._is_under_a_condition = False
        """One in a line that ends in a colon stands until the next such line."""

    def read(self, line: str) -> list[Statement]:
        text, quotes = without_quotes(line if len(line) <= LONGEST_LINE else "", self._facts.quotes)
        text = plain(text)
        if cells := self._table.cells(text):
            text = self._facts.table_row(cells) or text
        self._facts = self._facts.at_line(line, text)
        is_heading = text.endswith(":")
        self._is_conditional = self._is_conditional and goes_on(text)
        if text.startswith(("=", "≈")):
            text = f"{self._equations.tail} {text}"
        found: list[Statement] = []
        parts = sentences(text)
        for sentence, following in zip(parts, [*parts[1:], ""], strict=False):
            own_words = self._facts.own_words
            taken = stance(own_words.sub("_", sentence) if own_words else sentence, following)
            self._is_supposed |= taken is Stance.SUPPOSES
            is_supposed = self._is_supposed or self._is_conditional or self._is_under_a_condition
            found += self._equations.read(sentence, taken, is_supposed)
            as_typed = sentence.translate(quotes) if quotes else sentence
            if is_outright(sentence, following, taken):
                found += self._facts.certainties(as_typed)
            if taken is Stance.ASSERTS:
                stated = self._facts.statements(as_typed)
                is_in_a_case = is_supposed or self._open_cases
                found += [said._replace(hedged=True) for said in stated if said.holds] if is_in_a_case else stated
            if taken is not Stance.WONDERS and (given := list(self._facts.givens(as_typed))):
                found += () if is_corrected(sentence, following) else given
            self._facts = self._facts.after(as_typed)
            self._open_cases = max(0, self._open_cases + self._facts.cases_opened(sentence))
            self._is_conditional |= sets_a_condition(sentence)
            if self._is_supposed and ends_supposition(sentence):
                self._is_supposed = False
            if (self._is_conditional or self._is_under_a_condition) and ends_condition(sentence):
                self._is_conditional = self._is_under_a_condition = False
        if is_heading:
            self._is_under_a_condition = self._is_conditional
        return found

    def says_only(self, line: str, statement: Statement) -> bool:
        before, found, after = plain(line).partition(statement.text)
        return bool(found and _LEAD_IN.fullmatch(before + after))


def without_lead_in(line: str) -> str:
    """A line without its markup, and without a label or words such as "So" that open it."""
    return _LEAD_IN.sub("", plain(line), count=1) if len(line) <= LONGEST_LINE else ""


def find_claims(text: str, facts: Facts) -> ClaimReport:
    text = in_common_form(text).replace(OPEN, " ").replace(CLOSE, " ")
    numbered = _prose_lines(text)
    reader = ClaimReader(facts, text)
    claims = [
        Claim(statement.text, number, statement.holds)
        for number, line in zip(numbered, standing(list(numbered.values())), strict=True)
        for statement in (reader.read(line) if line else ())
    ]
    return ClaimReport(claims, next((claim.line for claim in claims if not claim.holds), None))


def _prose_lines(text: str) -> dict[int, str]:
    """The lines by their index, without blank ones and without programs, whose `=` and `>` claim nothing."""
    lines, language = {}, None
    for number, line in enumerate(text.split("\n")):
        if fence := _FENCE.fullmatch(line.rstrip()):
            language = fence[1].lower() if language is None else None
        elif line.strip() and (language is None or language in _NOT_CODE):
            lines[number] = line
    return lines
