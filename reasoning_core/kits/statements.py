"""What the facts of several domains share: where a clause starts and ends, and how a conclusion is marked."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.core.kinds import Granted

# In "1 is joined to 2, 3, 8: degree 3", the 8 ends a list and opens no clause.
_LAST_OF_A_LIST = (
    r"(?:(?:(?<=\d, )|(?<=\d and )|(?<=\d, and ))\d++|(?:(?<=\b[A-Z], )|(?<=\b[A-Z] and )|(?<=\b[A-Z], and ))[A-Z])"
    r"(?::| \(| with )"
)
START = (
    r"(?:(?<![^ (])"  # this only makes most places fail sooner
    r"(?:^|(?<=[,:] )|(?<=\()|(?i:(?<=\bso )|(?<=\band )|(?<=\bbut )|(?<=\bthus )|(?<=\bhence )|(?<=\bsince )"
    rf"|(?<=\bbecause )|(?<=\btherefore )|(?<=\bthen )|(?<=\bnow )))(?!{_LAST_OF_A_LIST}))"
)
END = r"(?=$|[.,:)](?: |$)|\)| [(✓—]| (?:and|but|so|since|because|which)\b| (?:too|as well)(?:[.,]|$))"
NEGATION = re.compile(r"\b(?:no|not|never|none|neither|nor|cannot|without)\b|n't", re.IGNORECASE)
UNSETTLED = re.compile(
    rf"{NEGATION.pattern}|\b(?:need|requir|want|must|should|expect|goal|target|ha(?:s|ve) to|instead|naive|candidate)",
    re.IGNORECASE,
)
"""A sentence with one of these may name a value that it does not claim."""
QUOTES = re.compile(
    r"""`[-+*\d ()]{3,80}= ?\d++`|`"([^`"]{1,200}+)"`|`([^`]{1,200}+)`|["“]([^`"“”]{1,200}+)["”]"""
    r"|(?<!\w)'([^`' ]{1,200}+)'(?!\w)"
)
"""For `Facts.quotes`. A calculation in backticks is left to be read."""
RESULT = (
    r"(?:[:=→⇒|↦]|->|=>|\b(?:is|are|now|gives|giving|gets?|becomes?|yields|yielding|leaves|leaving|produces|obtain"
    r"|have|(?:makes|making) it|(?:results|resulting) in|to|into)\b)(?: us)?(?: the (?:term|list|string|stack))?:? ?"
)
"""What stands before the result of a step."""

_RANGE = re.compile(r"\d[-–]\d|\d – \d")
_CONCLUDES = ("so", "therefore", "thus", "hence", "we get", "it follows that", "which means", "this means")
_EXPLAINS = ("since", "because", "we know that", "we are told that", "which makes", "making")
_JOINT = re.compile(rf"([,:()→⇒—]|[-=]>|\b(?:and|but|by|from|{'|'.join(_CONCLUDES + _EXPLAINS)})\b)", re.IGNORECASE)
_ARROWS = ("→", "⇒", "->", "=>")
_SOURCE = re.compile(r"\((?:given|a fact|fact|stated)\)|^(?:by|from|with|using) (?:P|rule )\d++,", re.IGNORECASE)
_AIMS = re.compile(
    r"\b(?:need|requir|want|show|prov|deriv|establish|goal|unknown|statement|hypothes|negation|nothing(?! that)|no\b"
    r"|only|cannot|can't|check)",
    re.IGNORECASE,
)
_QUOTES_A_RULE = re.compile(r"\b(?:if\b|nothing|says?\b|every|any|each\b|all\b)", re.IGNORECASE)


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

    def decide_sequel(self, clause: str, before: list[str]) -> bool | None:
        """Decide a clause that takes its subject from the decided ones `before` it, as "is big" and "she is big" do."""
        return None

    def statements(self, sentence: str) -> Iterator[Statement]:
        parts = [part.strip(" .") for part in _JOINT.split(sentence)]
        words = {part.lower() for part in parts[1::2]}
        may_accuse = not _AIMS.search(sentence)
        is_inference = not words.isdisjoint(_CONCLUDES + _EXPLAINS) or bool(_SOURCE.search(sentence))
        verdicts: list[bool | None] = []
        before: list[str] = []
        # A clause may be part of a quoted rule, unless the conclusion has begun.
        quotes_a_rule, is_in_rule = bool(_QUOTES_A_RULE.search(sentence)), True
        for place, (joint, clause) in enumerate(zip(["", *parts[1::2]], parts[::2], strict=True)):
            is_in_rule = joint.lower() not in _CONCLUDES and (is_in_rule or bool(_QUOTES_A_RULE.search(clause)))
            # An arrow may also spell a rule, unless all that leads up to it holds.
            if joint in _ARROWS:
                is_inference = bool(verdicts) and all(verdicts)
            if clause:
                holds = self.decide(clause)
                if holds is not None:
                    before.append(clause)
                elif before and (holds := self.decide_sequel(clause, before)) is None:
                    before = before if joint.lower() in ("and", "by", ",") and len(clause.split()) > 2 else []
                elif holds is False and parts[2 * place + 2 : 2 * place + 3] not in ([], [""]):
                    # In "Bob is red, and big and tall things are shy", "big" opens a rule.
                    holds = None
                verdicts.append(holds)
                is_claimed = may_accuse and is_inference and not (quotes_a_rule and is_in_rule)
                if holds or (holds is False and is_claimed and self._is_meant(joint, words)):
                    yield Statement(clause, holds)

    @staticmethod
    def _is_meant(joint: str, joints: set[str]) -> bool:
        """Brackets may quote a rule, and so may what stands before an arrow."""
        return joint != "(" and (joint in _ARROWS or joints.isdisjoint(_ARROWS))
