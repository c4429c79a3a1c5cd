"""What a question gives, sentence by sentence, and where a cited sentence comes from."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from reasoning_core.core.errors import Unreadable
from reasoning_core.grading import grader_of
from reasoning_core.models.questions import Question
from reasoning_core.notation.rule_english import read_sentence, split_sentences
from reasoning_core.oracle.format import Step

RULE_TASK = "rule_deduction"

_BOUNDARY = re.compile(r"(?<!\b[A-Z]\.)(?<!\b(?:Dr|Mr|Ms|St|Mt|Jr|vs)\.)(?<!\bMrs\.)(?<=[.!?;])\s++|\n")
_TAG = re.compile(r"(?:[-*•]\s|\(?\d{1,4}[.)]\s|(?:P|fact|rule|premise|step) ?\d{0,4}[.:]\s)\s*+", re.IGNORECASE)
_SOURCE = re.compile(r"\((?:from|given|by|step|premise|fact|rule)\b[^()]{0,60}\)(?=\.?$)", re.IGNORECASE)
_TOKEN = re.compile(r"\w++|[^\w\s]")
_NOT_GIVEN = re.compile(r"(?:hypothesis|statement|conjecture|claim|question|goal)\b", re.IGNORECASE)
_ASKS = re.compile(r"\?$|^(?:true or false|prove|decide|determine|question|statement)\b", re.IGNORECASE)
_LOOKS_BACK = re.compile(r"\b(?:true|false|correct|right|follows?|this|that|statement|claim)\b", re.IGNORECASE)
_TRUE_OR_FALSE = re.compile(r"\btrue(?:,| or) false\b[^.?:]{0,200}[?:]\s*+(.++)$", re.IGNORECASE)
_IS_IT = re.compile(r"Is ([A-Z]\w++|the \w++) ([\w ]{1,200}+)\?")
_PRINCIPLE = re.compile(
    r"(?:by )?(?:none|n / a|given|no rule(?: is)?(?: needed)?|modus (?:ponens|tollens)|contraposition|transitivity"
    r"|(?:hypothetical )?syllogism|universal instantiation|conjunction|deduction)"
)


def sentences(texts: Iterable[str]) -> list[str]:
    """Without the bullets, labels, quotation marks and notes of source that models put around them."""
    found = []
    for text in texts:
        for line in text.replace("**", "").split("\n"):
            line = line.strip()
            for sentence in _BOUNDARY.split(line[tag.end() :] if (tag := _TAG.match(line)) else line):
                found.append(_SOURCE.sub("", sentence).strip(' \t"“”;,.'))
    return [f"{sentence}." if sentence[-1] not in "?!" else sentence for sentence in found if sentence]


def wording(text: str) -> str:
    """Equal for texts that differ only in case, spacing and the full stop."""
    return " ".join(_TOKEN.findall(text.casefold().strip(' "“”').removesuffix(".")))


def cited_rule(step: Step) -> list[str]:
    """The sentences of a step's rule. The name of a law of logic states nothing."""
    return [sentence for sentence in sentences([step.rule]) if not _PRINCIPLE.fullmatch(wording(sentence))]


class Givens(NamedTuple):
    premises: tuple[str, ...]
    certain: bool = True
    """False if a sentence was left out that may be a premise or may be the claim in question."""
    statement: str = ""
    """What is to be found true or false, if the question is of that kind."""
    yes_if: str = ""
    """The statement that a question such as "Is Max red?" asks about."""


def truth_of(answer: str) -> bool | None:
    return {"true": True, "yes": True, "false": False, "no": False}.get(answer.lower())


def _as_statement(question: str) -> str:
    found = _IS_IT.fullmatch(question)
    return f"{found[1][0].upper()}{found[1][1:]} is {found[2]}." if found else ""


def _premises(text: str) -> tuple[str, ...]:
    with suppress(Unreadable):
        return tuple(sentence for sentence in split_sentences(text) if read_sentence(sentence))
    return tuple(sentences([text]))


def givens_of(question: Question) -> Givens:
    if question.row is not None:
        if question.row["task"] == RULE_TASK:
            return Givens(grader_of(question.row).problem.sentences)
        lines = [line for line in question.prompt.split("\n") if not _NOT_GIVEN.match(line)]
        return Givens(tuple(sentences(lines)), certain=False)
    asked = question.asked
    statement = found[1] if (found := _TRUE_OR_FALSE.search(asked[-1000:])) else ""
    if question.premises:
        return Givens(_premises(question.premises), statement=statement, yes_if=_as_statement(asked))
    # Many sets have one column, in which the premises come before the question.
    parts = sentences([asked])
    first = next((place for place, part in enumerate(parts) if _ASKS.search(part)), len(parts) - 1)
    if first > 0 and not statement and _LOOKS_BACK.search(parts[first]):
        return Givens(tuple(parts[: first - 1]), certain=False)
    return Givens(tuple(parts[:first]), statement=statement, yes_if=_as_statement(" ".join(parts[first:])))


class Sources:
    """The sentences that a step may cite word for word."""

    def __init__(self, givens: Givens) -> None:
        self.assumes = not givens.premises
        """With no premises to draw on, whatever a step cites is assumed."""
        self.sentences = {wording(sentence): sentence for sentence in givens.premises}
        self._unproved: set[str] = set()

    def __contains__(self, sentence: str) -> bool:
        return wording(sentence) in self.sentences

    def add(self, sentence: str, proved: bool) -> None:
        if proved:
            self._unproved.discard(wording(sentence))
        elif sentence not in self:
            self._unproved.add(wording(sentence))
        self.sentences[wording(sentence)] = sentence

    def assumed(self, cited: Iterable[str]) -> tuple[str, ...]:
        return tuple(one for one in cited if wording(one) in self._unproved or (self.assumes and one not in self))
