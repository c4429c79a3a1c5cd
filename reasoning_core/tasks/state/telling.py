"""What the stories share: their data, their sentence forms, and how a name is written and read."""

import re
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

from reasoning_core.core.answer_types import AnswerType
from reasoning_core.core.answers import read_label, unwrap, without_latex
from reasoning_core.core.errors import Unreadable
from reasoning_core.core.fields import Field
from reasoning_core.core.wordings import read_phrases

PHRASES = read_phrases(__file__)
STORIES: dict[str, Any] = tomllib.loads(Path(__file__).with_name("stories.toml").read_text(encoding="utf-8"))
VOICES = 10**9
"""A story's voice is a number below this, which picks the form of each of its sentences."""

_PREPOSITION = "(?:on top of|on|inside|in|at|with)"
_SUBJECT = r"(?:\w++ (?:thinks|believes) (?:that )?)*+(?:(?:it|they|he|she|the \w++) (?:is|was|ends up|ends|started) )?"
_LEAD_INS = [
    re.compile(rf"{_SUBJECT}{containers}(?:{_PREPOSITION} )?(?:the )?", re.IGNORECASE)
    for containers in ("", rf"(?:(?:in |inside |under )?the \w++,? (?={_PREPOSITION} ))*+")
]
_HAS_IT = re.compile(r" (?:has|had|holds|held) (?:it|the \w++)$", re.IGNORECASE)


def form_of(forms: Sequence[str], voice: int, position: int = 0) -> str:
    """The form of the sentence at `position`. One story keeps to two of the forms, as one narrator would."""
    return forms[(voice + voice // (position + 7) % 2) % len(forms)]


def the(name: str) -> str:
    """A common noun with its article, or a proper name as it is."""
    return name if name[0].isupper() else f"the {name}"


def series(items: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else items[0]


def numbered(sentences: Sequence[str]) -> str:
    return "\n".join([f"{number}. {text[0].upper()}{text[1:]}" for number, text in enumerate(sentences, 1)])


def read_name(problem: Any, text: str) -> str:
    """The word of `problem.vocabulary` that `text` is, in any letter case and with or without its article."""
    word = text.lower().removeprefix("the ")
    for name in problem.vocabulary:
        if name.lower() == word:
            return str(name)
    raise Unreadable(f"the story has no {word[:40]}")


Name = Annotated[str, Field("(?:the )?[a-z]++", read=read_name, show=lambda _, name: the(name), contextual=True)]


class Named(AnswerType[str]):
    """One of a problem's names, alone or in a phrase such as "it is in the box on the shelf"."""

    def __init__(self, names: Callable[[Any], Sequence[str]]) -> None:
        self._names = names

    def read(self, problem: Any, text: str) -> str:
        if ". " in text.strip():
            raise Unreadable("a name is not several sentences")
        names = self._names(problem)
        text = _HAS_IT.sub("", without_latex(unwrap(text)).strip("\"'"))
        for lead_in in _LEAD_INS:
            rest = lead_in.sub("", text, count=1)
            passed_over = text[: len(text) - len(rest)].lower().replace(",", "").split()
            if not any(name.lower() in passed_over for name in names):
                try:
                    return read_label(rest, names)
                except Unreadable:
                    continue
        raise Unreadable(f"not one of: {', '.join(names)}")
