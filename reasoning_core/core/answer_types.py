"""Answer types: each reads an extracted answer, and judges it by its meaning."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from fractions import Fraction
from typing import Any, Generic

from msgspec import Struct

from reasoning_core.core.answers import overlap, read_items, read_label, read_number, unwrap
from reasoning_core.core.steps import A

_ARROW = re.compile(r"-{1,2}>|=>|→|\\(?:to|rightarrow)\b")


class Judgement(Struct, frozen=True):
    correct: bool
    measure: float = 0.0
    """How near a wrong answer is, from 0 to 1."""
    blind: float = 0.0
    """The best measure that an answer made without solving gets on this problem."""


class AnswerType(Generic[A]):
    """Subclass it for a notation of your own. Override `judge` where several answers are correct."""

    verbatim = False
    """Whether spacing and markup are part of an answer."""
    choices: Sequence[str] = ()
    """All possible answers, if they are a closed set."""

    def read(self, problem: Any, text: str) -> A:
        """The meaning of an extracted answer, right or wrong. Raises `Unreadable`."""
        raise NotImplementedError("a task needs an answer type, or a read_answer of its own")

    def judge(self, problem: Any, answer: A, reference: A) -> Judgement:
        """Compare by meaning, with no solver. `reference` is the row's own answer."""
        return Judgement(answer == reference)


class Number(AnswerType[Fraction]):
    """An exact number in any spelling. `unit` is a pattern for a word that may follow it, such as `times?`."""

    def __init__(self, unit: str = "") -> None:
        self._unit = re.compile(rf" (?:{unit})$", re.IGNORECASE) if unit else None

    def read(self, problem: Any, text: str) -> Fraction:
        return read_number(self._unit.sub("", unwrap(text)) if self._unit else text)


class Label(AnswerType[str]):
    """One of a closed set. `synonyms` maps other words, in lower case, to labels."""

    def __init__(self, *labels: str, synonyms: Mapping[str, str] | None = None) -> None:
        self.choices = labels
        self._synonyms = synonyms

    def read(self, problem: Any, text: str) -> str:
        return read_label(text, self.choices, self._synonyms)


class Items(Struct, frozen=True):
    """How the items of a set or a sequence are written."""

    pattern: str
    """One item, in any letter case."""
    meaning: Callable[[str], Any] = str
    """Equal for two spellings of an item."""
    noise: str = ""
    """A pattern for words to drop, such as the "node " of "node A"."""
    spaces_separate: bool = True

    def read(self, text: str) -> list[Any]:
        text = re.sub(self.noise, "", text, flags=re.IGNORECASE) if self.noise else text
        item = re.compile(self.pattern, re.IGNORECASE | re.ASCII)
        return list(map(self.meaning, read_items(text, item, spaces_separate=self.spaces_separate)))


class SetOf(AnswerType[frozenset[Any]]):
    """Items in any order. Partial credit is `measure`, above that of the best set that `blind` gives for a problem."""

    def __init__(
        self,
        items: Items,
        blind: Callable[[Any], Iterable[Iterable[Any]]],
        measure: Callable[[Set[Any], Set[Any]], float] = overlap,
    ) -> None:
        self._items = items
        self._blind = blind
        self._measure = measure

    def read(self, problem: Any, text: str) -> frozenset[Any]:
        return frozenset(self._items.read(text))

    def judge(self, problem: Any, answer: frozenset[Any], reference: frozenset[Any]) -> Judgement:
        if answer == reference:
            return Judgement(True)
        blind = max([self._measure(set(guess), reference) for guess in self._blind(problem)], default=0.0)
        return Judgement(False, self._measure(answer, reference), blind)


class SequenceOf(AnswerType[tuple[Any, ...]]):
    """Items in order, with commas or arrows between them."""

    def __init__(self, items: Items) -> None:
        self._items = items

    def read(self, problem: Any, text: str) -> tuple[Any, ...]:
        return tuple(self._items.read(_ARROW.sub(",", text)))


class Verbatim(AnswerType[str]):
    """Text in which every character counts."""

    verbatim = True

    def read(self, problem: Any, text: str) -> str:
        return text
