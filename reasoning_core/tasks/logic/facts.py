"""What premises decide of the sentences in free text."""

from contextlib import suppress
from functools import lru_cache

from reasoning_core.core.errors import Undecided, Unreadable
from reasoning_core.kits.statements import ClauseFacts
from reasoning_core.tasks.logic.problem import Problem
from reasoning_core.tasks.logic.reading import read_sentence
from reasoning_core.tasks.logic.sentences import About, Formula, Is, Relates, negation
from reasoning_core.tasks.logic.tableau import entails


class PremiseFacts(ClauseFacts):
    """A simple sentence about named people holds if the premises entail it, and is false if they rule it out."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._verdict = lru_cache(maxsize=1024)(self._work_out)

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
