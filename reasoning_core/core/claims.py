"""Claims in free text, and what a task supplies so that those about its problem can be decided."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Protocol, Self


@dataclass(frozen=True, slots=True)
class Claim:
    text: str
    """Without its markup."""
    line: int
    """The index of its line, from 0."""
    holds: bool


@dataclass(frozen=True, slots=True)
class ClaimReport:
    claims: list[Claim]
    first_error: int | None
    """The index of the first line with a false claim."""


class Statement(NamedTuple):
    """Part of a sentence that could be decided."""

    text: str
    holds: bool
    step: Any = None
    """A step that says the same, if there is one. Later lines of a trace may then use a true statement."""
    hedged: bool = False
    """Whether it is put so that it would not have been called false. Such a guess risks nothing, and is no step."""


class Facts:
    """What one problem decides. This base decides nothing, and leaves the reader its arithmetic on numbers.

    Every method says nothing when in doubt: a false accusation is the worst result. None calls an outside solver.
    """

    has_algebra = False
    """Whether letters stand for numbers, so that they may be defined, and may form identities."""
    free_letters = ""
    """Letters that have no value, so that an equation between expressions in them is meant as an identity."""
    quotes: re.Pattern[str] | None = None
    """Quoted text that must be kept as it is typed. Its last group reaches `statements` between backticks."""
    terms: re.Pattern[str] | None = None
    """Notation for a number that the problem fixes, such as `P(A = yes)` or `deg(B)`. `value` gives that number."""
    own_words: re.Pattern[str] | None = None
    """Words that are the problem's subject, such as "thinks" or "false", and so show no doubt or denial."""
    tolerance = 0.0
    """How far a stated value of a term may be off, through honest rounding on the way, before it is called false."""

    def value(self, term: str) -> int | Fraction | None:
        return None

    def implies(self, difference: Mapping[int, int | Fraction]) -> bool | None:
        """Whether an equation that is no identity must hold. It comes as the polynomial `left - right`."""
        return None

    def is_arithmetic(self, text: str) -> bool:
        """Whether a chain such as `3 - 7 = 12` is about numbers, and not about nodes, dates or positions."""
        return True

    def cases_opened(self, sentence: str) -> int:
        """1 if any sentence opens a case, and -1 if it closes one. Within a case, no statement is called false."""
        return 0

    def statements(self, sentence: str) -> Iterable[Statement]:
        """What a sentence states about the problem. It has no markup, and is neither a question nor a supposition."""
        return ()

    def givens(self, sentence: str) -> Iterable[Statement]:
        """What a sentence repeats of the prompt, such as a table's cell. No "if" and no rejected case bears on that,
        so this gets every sentence that is neither a question nor a correction."""
        return ()

    def at_line(self, line: str, text: str) -> Self:
        """The facts for the next line, which comes with and without its markup. Texts share one `Facts`, so what a
        line sets for later ones, such as an origin, goes in a copy."""
        return self

    def after(self, sentence: str) -> Self:
        """The facts once any sentence has been read: a copy, if it sets something such as the state of a run."""
        return self

    def certainties(self, sentence: str) -> Iterable[Statement]:
        """Like `statements`, for what no earlier supposition changes, such as whether a pattern matches a string."""
        return ()

    def table_row(self, cells: Mapping[str, str]) -> str:
        """A row of a Markdown table, given by its column headings, as a sentence to be read in its place."""
        return ""


class LineReader(Protocol):
    """Reads the lines of one text in order."""

    def read(self, line: str) -> list[Statement]: ...

    def says_only(self, line: str, statement: Statement) -> bool:
        """Whether the rest of the line is no more than a label or a lead-in."""
