"""Premises and a hypothesis, as both logic tasks show them."""

from msgspec import Struct

from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.logic.reading import read_sentence
from reasoning_core.tasks.logic.sentences import is_name, symbols

PHRASES = read_phrases(__file__)


class Problem(Struct, frozen=True):
    premises: tuple[str, ...]
    hypothesis: str

    def worded(self, say: Say, question: str) -> str:
        """The prompt, where `question` is the name of the phrase that asks."""
        return say(
            PHRASES["premises_frame"],
            premises="\n".join([f"P{number}. {premise}" for number, premise in enumerate(self.premises, 1)]),
            hypothesis=self.hypothesis,
            conventions=say(PHRASES["conventions"]),
            question=say(PHRASES[question]),
        )

    def names(self) -> list[str]:
        sentences = map(read_sentence, (*self.premises, self.hypothesis))
        return sorted({symbol for sentence in sentences for symbol in symbols(sentence) if is_name(symbol)})
