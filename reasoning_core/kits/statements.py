"""What the facts of several domains share: where a clause starts and ends, and how a conclusion is marked."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.core.kinds import Granted

START = r"(?:^|(?<=[,:] )|(?<=\()|(?i:(?<=\bso )|(?<=\band )|(?<=\bbut )|(?<=\bthus )|(?<=\bhence )|(?<=\bsince )"
START += r"|(?<=\bbecause )|(?<=\btherefore )|(?<=\bthen )|(?<=\bnow )))"
END = r"(?=$|[.,:)](?: |$)|\)| [(✓—]| (?:and|but|so|since|because|which)\b| (?:too|as well)(?:[.,]|$))"
NEGATION = re.compile(r"\b(?:no|not|never|none|neither|nor|cannot|without)\b|n't", re.IGNORECASE)
UNSETTLED = re.compile(
    rf"{NEGATION.pattern}|\b(?:need|requir|want|must|should|expect|goal|target|ha(?:s|ve) to|instead|naive|candidate)",
    re.IGNORECASE,
)
"""A sentence with one of these may name a value that it does not claim."""
RESULT = (
    r"(?:[:=→⇒|↦]|->|=>|\b(?:is|are|now|gives|giving|gets?|becomes?|yields|yielding|leaves|leaving|produces|obtain"
    r"|have|(?:makes|making) it|(?:results|resulting) in|to|into)\b)(?: us)?(?: the (?:term|list|string|stack))?:? ?"
)
"""What stands before the result of a step."""

_RANGE = re.compile(r"\d[-–]\d|\d – \d")
_JOINT = re.compile(r"([,:()→⇒—]|[-=]>|\b(?:and|but|so|therefore|thus|hence|since|because|by|from)\b)", re.IGNORECASE)
_CONCLUDES = ("so", "therefore", "thus", "hence")
_EXPLAINS = ("since", "because")
_ARROWS = ("→", "⇒", "->", "=>")
_SOURCE = re.compile(r"\((?:given|a fact|fact|stated)\)|^(?:by|from|with|using) (?:P|rule )\d++,", re.IGNORECASE)
_AIMS = re.compile(
    r"\b(?:need|requir|want|show|prov|deriv|establish|goal|unknown|statement|hypothes|negation|nothing|no\b|only"
    r"|cannot|can't|check|says?\b|every|any|each\b|all\b)",
    re.IGNORECASE,
)


def decided(
    form: re.Pattern[str],
    sentence: str,
    decide: Callable[[re.Match[str]], bool | None],
    grants: Callable[[re.Match[str]], Iterable[Hashable]] | None = None,
) -> Iterator[Statement]:
    """A statement for each match of `form` on which `decide` has a verdict. `grants` gives a true one's facts."""
    for match in form.finditer(sentence):
        if (holds := decide(match)) is not None:
            yield Statement(match[0], holds, Granted(tuple(grants(match))) if holds and grants else None)


class PositionFacts(Facts):
    """For a problem with numbered rows, lines or entries, where `1-10 = 3` is about a range."""

    def is_arithmetic(self, text: str) -> bool:
        return not _RANGE.search(text)


class LabelFacts(Facts):
    """For a problem whose numbers only name things, where `4 + 9 = 1` says which lines give which."""

    def is_arithmetic(self, text: str) -> bool:
        return False


class ClauseFacts(LabelFacts):
    """For a problem whose facts are English clauses.

    A bare clause may be a goal or a condition, so one is called false only where it is part of an inference.
    """

    def decide(self, clause: str) -> bool | None:
        raise NotImplementedError

    def statements(self, sentence: str) -> Iterator[Statement]:
        parts = [part.strip(" .") for part in _JOINT.split(sentence)]
        words = {part.lower() for part in parts[1::2]}
        may_accuse = not _AIMS.search(sentence)
        is_inference = not words.isdisjoint(_CONCLUDES + _EXPLAINS) or bool(_SOURCE.search(sentence))
        verdicts: list[bool | None] = []
        for joint, clause in zip(["", *parts[1::2]], parts[::2], strict=True):
            # An arrow may also spell a rule, unless all that leads up to it holds.
            if joint in _ARROWS:
                is_inference = bool(verdicts) and all(verdicts)
            if clause:
                verdicts.append(holds := self.decide(clause))
                if holds or (holds is False and may_accuse and is_inference and self._is_meant(joint, words)):
                    yield Statement(clause, holds)

    @staticmethod
    def _is_meant(joint: str, joints: set[str]) -> bool:
        """Brackets may quote a rule, and so may what stands before an arrow."""
        return joint != "(" and (joint in _ARROWS or joints.isdisjoint(_ARROWS))
