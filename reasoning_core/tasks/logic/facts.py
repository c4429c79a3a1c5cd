"""What premises decide of the sentences in free text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from functools import lru_cache
from itertools import islice
from typing import Self

from reasoning_core.core.claims import Statement
from reasoning_core.core.errors import Undecided, Unreadable
from reasoning_core.kits.statements import ClauseFacts
from reasoning_core.tasks.logic.problem import Problem
from reasoning_core.tasks.logic.reading import read_sentence
from reasoning_core.tasks.logic.sentences import About, Formula, Is, Relates, negation, symbols
from reasoning_core.tasks.logic.tableau import entails

MOST_CHECKED = 20
"""How many conclusions of one text are checked, since each takes a search for a proof."""

_CITED = r"P\d++(?:(?:, |,? and | \+ | with )P\d++){0,6}+"
_CONCLUSION = re.compile(
    rf"(?:\b(?:by|from|with|using|via) (?:the contrapositive of )?{_CITED}(?: and (?:this|that))?[,:]"
    r"|\b(?:so|thus|hence|therefore|since|because),?|\b(?:we (?:get|obtain|conclude|know)|it follows|means)"
    r"(?: that|:)?"
    rf"|{_CITED}(?P<quotes> (?:now |then )?(?:gives?|yields?|forces?|tells us|impl(?:ies|y))(?: us)?"
    r"(?: that|:)?| ?[→⇒])) "
    r"(?=(?P<clause>[a-z -]{8,300}?)(?:\.?$|, (?:so|which|hence|and (?:so|by))\b| \((?:by |from )?P\d|,? "
    r"(?:by|from) P\d))",
    re.IGNORECASE,
)
# After one of these, a conclusion may be about one possibility only.
_EXPLORES = re.compile(
    r"\b(?:(?:counter)?model|world|scenario|situation|branch|option|alternativ|possib|consistent|otherwise|backward"
    r"|suffic|enough|provided|once\b|as long|(?:let|set|make|take|choose|pick|can|when|if|need|want)\b(?!'s))"
    r"|(?:disjunct|half|side)(?::| holds,)",
    re.IGNORECASE,
)
_QUOTES_A_PREMISE = re.compile(r"P\d++(?: says| states| reads)?(?: that|[:.]| \(|:? \"){0,2} ?if\b", re.IGNORECASE)


def _explores(sentence: str) -> bool:
    return bool(_EXPLORES.search(_QUOTES_A_PREMISE.sub("", sentence)))


class PremiseFacts(ClauseFacts):
    """A simple sentence about named people holds if the premises entail it, and is false if they rule it out.

    A sentence that is drawn as a conclusion is false if it does not follow, unless possibilities are being explored.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._verdict = lru_cache(maxsize=1024)(self._work_out)
        self._follows = lru_cache(maxsize=1024)(self._is_entailed)
        self._checks_left = MOST_CHECKED

    def after(self, sentence: str) -> Self:
        following = copy(self)
        if self._checks_left > 0:
            following._checks_left -= MOST_CHECKED if _explores(sentence) else len(_CONCLUSION.findall(sentence))
        return following

    def statements(self, sentence: str) -> Iterator[Statement]:
        simple = list(super().statements(sentence))
        yield from simple
        if self._checks_left <= 0 or _explores(sentence):
            return
        for said in islice(_CONCLUSION.finditer(sentence), self._checks_left):
            clause = said["clause"]
            if all(clause != one.text for one in simple) and (holds := self._follows(clause)) is not None:
                # "P4 gives ..." may only quote the end of a conditional.
                cited = [self._problem.premises[int(one) - 1 :][:1] for one in re.findall(r"\d{1,4}", said[0])]
                is_quote = said["quotes"] and len(cited) == 1 and clause.lower() in "".join(cited[0]).lower()
                if holds or not is_quote:
                    yield Statement(clause, holds)

    def _is_entailed(self, clause: str) -> bool | None:
        with suppress(Undecided, Unreadable):
            sentence, premises = read_sentence(clause), list(map(read_sentence, self._problem.premises))
            if set(symbols(sentence)) <= {symbol for premise in premises for symbol in symbols(premise)}:
                return entails(premises, sentence)
        return None

    def decide(self, clause: str) -> bool | None:
        try:
            sentence = read_sentence(clause)
        except Unreadable:
            return None
        is_simple = isinstance(sentence, About) and isinstance(sentence.body, Is | Relates)
        return self._verdict(sentence) if is_simple else None

    def _work_out(self, sentence: Formula) -> bool | None:
        with suppress(Undecided, Unreadable):
            premises = list(map(read_sentence, self._problem.premises))
            if entails(premises, sentence):
                return True
            if entails(premises, negation(sentence)):
                return False
        return None
