"""The trace of a deterministic process has one line for each move, which is checked against the process itself."""

from collections.abc import Sequence
from typing import Annotated, Any

from reasoning_core.core.answer_types import AnswerType
from reasoning_core.core.answers import unwrap, without_latex
from reasoning_core.core.errors import Skipped, Unreadable
from reasoning_core.core.fields import Field, Integer
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.steps import P

_PUNCTUATION = str.maketrans("", "", " ,\"'")


def spaced(symbol: str) -> Field:
    """One or more characters that match `symbol`, with spaces between them. A reader does without the spaces."""
    return Field(rf"{symbol}(?:,? ?{symbol})*+", read=lambda text: " ".join(text.translate(_PUNCTUATION)))


Digits = Annotated[str, spaced(r"\d")]


class DigitString(AnswerType[str]):
    """Digits in order, with or without spaces, commas, quotes and the brackets of a list."""

    def read(self, problem: Any, text: str) -> str:
        digits = without_latex(unwrap(text)).translate(_PUNCTUATION)
        if digits[:1] + digits[-1:] in ("[]", "()"):
            digits = digits[1:-1]
        if not (digits.isascii() and digits.isdigit()):
            raise Unreadable("not a string of digits")
        return digits


class Move(Kind):
    """A subclass adds what the move reads and what it leaves. The check names a wrong field in its message."""

    place: Integer

    def check(self, known: "Moves[Any]") -> None:
        place = self.place
        require(1 <= place <= known.length, f"there is no step {place}")
        if place > len(known.moves):
            raise Skipped(f"the run has stopped before step {place}")
        true = known.moves[place - 1]
        require(type(self) is type(true), f"that is not what happens at step {place}")
        for name in self.__struct_fields__:
            if name != "cites":
                value = getattr(true, name)
                require(getattr(self, name) == value, f"at step {place}, the {name.replace('_', ' ')} is {value}")
        if place > 1:
            known.need(place - 1, f"step {place - 1} has not been shown")
        known.establish(place)

    def grant(self, known: "Moves[Any]") -> None:
        known.establish(self.place)


class Moves(Ledger[P, Any]):
    """A fact is the place of a move that has been shown. A run may stop before the `length` of its input."""

    def __init__(self, problem: P, moves: Sequence[Move], length: int) -> None:
        super().__init__(problem)
        self.moves = moves
        self.length = length

    def support(self, answer: Any) -> None:
        self.need(len(self.moves), "the run has not been followed to its end")


def after(place: int) -> tuple[int, ...]:
    """What the move at `place`, counted from 1, cites."""
    return (place - 2,) if place > 1 else ()
