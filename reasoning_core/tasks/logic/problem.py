"""Premises and a hypothesis, as both logic tasks show them."""

import re
from collections.abc import Iterable

from msgspec import Struct

from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.logic.reading import read_sentence
from reasoning_core.tasks.logic.sentences import Formula, is_name, signed, symbols
from reasoning_core.tasks.logic.vocabulary import PARTICIPLES

PHRASES = read_phrases(__file__)
_CONVENTIONS = {
    "or_convention": re.compile(" or "),
    "if_convention": re.compile("If "),
    "range_convention": re.compile("(?i:someone|everyone|anyone|nobody|only|person)"),
    "empty_convention": re.compile("veryone who|nly (?:by )?people"),
    "other_convention": re.compile("other than"),
}
"""The conventions that a prompt states only if its sentences have these words."""


def outline(premises: Iterable[Formula]) -> str:
    """The split key: how many words and verbs each premise affirms and denies, which no name or order changes."""
    counts = [sorted([2 * (word in PARTICIPLES) + sign for word, sign in signed(premise)]) for premise in premises]
    return str(sorted(counts))


class Problem(Struct, frozen=True):
    premises: tuple[str, ...]
    hypothesis: str

    def worded(self, say: Say, question: str) -> str:
        """The prompt, where `question` is the name of the phrase that asks."""
        text = " ".join([*self.premises, self.hypothesis])
        used = [name for name, words in _CONVENTIONS.items() if words.search(text)]
        return say(
            PHRASES["premises_frame"],
            premises="\n".join([f"P{number}. {premise}" for number, premise in enumerate(self.premises, 1)]),
            hypothesis=self.hypothesis,
            conventions=" ".join([say(PHRASES[name]) for name in ("logic_convention", *used)]),
            question=say(PHRASES[question]),
        )

    def split_key(self) -> str:
        return outline(map(read_sentence, self.premises))

    def names(self) -> list[str]:
        sentences = map(read_sentence, (*self.premises, self.hypothesis))
        return sorted({symbol for sentence in sentences for symbol in symbols(sentence) if is_name(symbol)})
