"""What the listed operations decide of claims in free text: what each makes of a value."""

import re
from collections import Counter
from collections.abc import Iterator
from copy import copy
from typing import Self

from reasoning_core.core.claims import Statement
from reasoning_core.kits.expressions.facts import ModularFacts
from reasoning_core.kits.python_values import value_claims
from reasoning_core.kits.statements import END, NEGATION, RESULT, UNSETTLED
from reasoning_core.tasks.programs.operations import OPERATIONS, Induction, Value, run

MOST_REMEMBERED = 40

_STRING = r"""(?<!\w)["'][A-Za-z]{3,40}+["']"""
_LIST = r"\[\d(?:, ?\d){2,40}+\]"
_RESULT = re.compile(rf"{RESULT}$")
_END = re.compile(rf"{END}|(?= (?:→|->|\|))")
_UNDOES = re.compile(r"\b(?:undo|invers|invert|backward|before|from\b)|\^\(?-1|⁻¹", re.IGNORECASE)
# These words may stand for a further operation, or for a part of one.
_DOES_MORE = re.compile(
    r"\b(?:twice|again|times|both|two|second|after|f\(|(?!apply|us|giv|undo|runn|string)[a-z]+ing\b)", re.I
)


def _read(text: str) -> Value:
    return tuple(map(int, re.findall(r"\d", text))) if text[0] == "[" else text[1:-1]


class OperationFacts(ModularFacts):
    """A result whose input is left unsaid is false if the operation makes it of no value that was mentioned."""

    def __init__(self, problem: Induction) -> None:
        super().__init__([10])
        self._given = {problem.query, *[value for one in problem.examples for value in (one.given, one.result)]}
        self._seen: list[Value] = []
        value, name = _STRING if isinstance(problem.query, str) else _LIST, rf"\b(?:{'|'.join(problem.operations)})\b"
        self._value, self._name = re.compile(value), re.compile(rf"(?i:{name})(?! (?:the|of|all|every|is\b))")
        self._call = re.compile(
            rf"(?<![\w(∘])(?<!∘ )((?:{name}\(){{1,6}}+)({value})\)++ (?:==?|→|->|is|gives) ({value})"
        )

    def after(self, sentence: str) -> Self:
        following = copy(self)
        following._seen = [*self._seen, *map(_read, self._value.findall(sentence))][-MOST_REMEMBERED:]
        return following

    def certainties(self, sentence: str) -> Iterator[Statement]:
        yield from value_claims(sentence, {})
        for call in () if NEGATION.search(sentence) else self._call.finditer(sentence):
            if _END.match(sentence, call.end()) and not UNSETTLED.search(sentence, 0, call.start()):
                program = tuple(call[1].split("(")[-2::-1])
                yield Statement(call[0], run(program, _read(call[2])) == _read(call[3]))
        if not (UNSETTLED.search(sentence) or self._call.search(sentence)):
            yield from self._results(sentence)

    def _results(self, sentence: str) -> Iterator[Statement]:
        known, start, before = {*self._given, *self._seen}, 0, ""
        for said in self._value.finditer(sentence):
            words, result = sentence[start : said.start()], _read(said[0])
            is_result = _RESULT.search(words[-30:]) and _END.match(sentence, said.end())
            # In "bury turns A into B", the operation stands before both values.
            words = words if self._name.search(words) else before + words
            names = [name.lower() for name in self._name.findall(words)]
            # No operation changes the length, so a shorter value is a part that one of them works on.
            is_whole = any(len(result) == len(value) for value in self._given)
            if is_result and is_whole and len(names) == 1 and not _DOES_MORE.search(self._name.sub("", words)):
                operation = OPERATIONS[names[0]]
                if operation.undo(result) in known or (_UNDOES.search(sentence) and operation.apply(result) in known):
                    yield Statement(sentence[: said.end()][-len(words) - len(said[0]) :].strip(" ,"), True)
                elif result not in known and any(_is_near(result, operation.apply(value)) for value in known):
                    yield Statement(sentence[: said.end()][-len(words) - len(said[0]) :].strip(" ,"), False)
            before, start = "" if is_result else words + said[0], said.end()
            known.add(result)


def _is_near(stated: Value, value: Value) -> bool:
    """Whether at most one letter or digit is another, whatever their order."""
    ours, theirs = (Counter(str(one).lower()) for one in (stated, value))
    return len(stated) == len(value) and (ours - theirs).total() <= 1
