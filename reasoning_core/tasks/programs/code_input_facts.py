"""What a function and its result decide of claims in free text: the values from which that result can come."""

import re
from collections.abc import Iterator
from functools import cached_property

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.kits.python_values import read_literal, value_claims
from reasoning_core.kits.statements import END, UNSETTLED, decided
from reasoning_core.tasks.programs.statements import Function, State

MOST_STATES = 3_000

_COMPARES_OR_DIVIDES = re.compile(r"[<>≤≥≠÷]|(?<!/)/(?!/)|[=!]=|frac|div")
_UNDOES = re.compile(r"\b(?:undo\w*+|before|previous\w*+|invert\w*+|original\w*+|was)\b", re.IGNORECASE)
_CHOOSES = re.compile(r"\b(?:take|taking|choose|pick|let|say|say|check|verif|forward|test|with [a-z] =)", re.IGNORECASE)


class SourceFacts(Facts):
    """A value that is said to come before a statement is false if no undoing of the last statements meets it."""

    def __init__(self, function: Function) -> None:
        self._function = function
        value = r"""(?P<value>'[a-z]++'|"[a-z]++")""" if function.takes_string else r"(?P<value>-?\d{1,30}+)"
        named = rf"(?<![\w)\]|])(?<![-+*/%] )(?P<name>[{function.names}])(?: was | = (?:[-+*/\d ()]{{1,60}}+= )?)"
        lead = rf"(?:{named}|\b(?:gives|leaves|get) )" if function.takes_string else named
        self._earlier = re.compile(rf"{lead}{value}(?:{END}|(?= before))")

    def is_arithmetic(self, text: str) -> bool:
        """A comparison may be a test that fails, and any division may be meant to round down."""
        return not _COMPARES_OR_DIVIDES.search(text)

    @cached_property
    def _states(self) -> set[State]:
        """With the tries that running a statement would reject. It is empty if there are too many."""
        states = latest = {self._function.result}
        for statement in reversed(self._function.body):
            latest = {source for state in latest for source in statement.tries(state)}
            states = states | latest | {after for state in latest if (after := statement.run(state))}
            if len(states) > MOST_STATES:
                return set()
        return states

    @cached_property
    def _texts(self) -> str:
        """Each string, and the parts of it that a statement may take."""
        words = [str(state[0]) for state in self._states]
        return " ".join([word[start::step] for word in words for start, step in ((0, 1), (0, 2), (1, 2))])

    def certainties(self, sentence: str) -> Iterator[Statement]:
        return value_claims(sentence, {})

    def statements(self, sentence: str) -> Iterator[Statement]:
        is_read = _UNDOES.search(sentence) and not UNSETTLED.search(sentence) and self._states
        return decided(self._earlier, sentence if is_read else "", self._is_met)

    def cases_opened(self, sentence: str) -> int:
        """Inputs may be tried out forwards."""
        return int(bool(_CHOOSES.search(sentence) and not _UNDOES.search(sentence) and re.search("[=']", sentence)))

    def _is_met(self, said: re.Match[str]) -> bool | None:
        value, place = read_literal(said["value"]), self._function.names.index(said["name"] or self._function.names)
        if any(state[place] == value for state in self._states):
            return True
        return None if isinstance(value, str) and (value in self._texts or value[::-1] in self._texts) else False
