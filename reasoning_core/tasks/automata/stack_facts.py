"""What the run of a stack, of digits or of open brackets, decides of claims in free text."""

import re
from collections.abc import Iterator, Mapping

from reasoning_core.core.claims import Statement
from reasoning_core.kits.statements import END, RESULT, UNSETTLED, LabelFacts, decided
from reasoning_core.tasks.automata.brackets import CLOSER_OF
from reasoning_core.tasks.automata.stack_machine import execute

_DIGITS = re.compile(
    rf"{RESULT}(?P<stack>\[\d(?:,? ?\d)++\]|\d(?:(?:, \d){{2,}}+|(?: \d)++))(?:{END}|(?= (?:→|->|\|)))"
)
_OPEN = re.compile(
    r"\b(?:[Ss]tack|[Oo]pen(?: brackets| ones)?)(?: (?:is|are|now|becomes|holds|contains|to)){0,2} ?[:=→]? ?"
    r"(?P<stack>[(\[{<](?:,? ?[(\[{<](?!\w))++)(?=\.?$|[.,] [a-z]| \(\w| \|)"
)
_BRACKET = r"(?<![^ ])[\"']?(?P<bracket>[()\[\]{}<>])[\"']?"
_PLACED = [
    re.compile(rf"{_BRACKET} (?:at|from|opened at|in) (?:position )?(?P<place>\d{{1,4}})\b(?![-–]|(?:,| and) \d)"),
    re.compile(
        r"(?:^|(?<=\bat )|(?<=At )|(?<=, ))(?:[Pp]osition|[Bb]racket) (?P<place>\d{1,4})"
        rf"(?: is|:| has) {_BRACKET}(?=[.,]?$|[.,]? [a-z])"
    ),
]
_NOT_THE_STACK = re.compile(r"\b(?:positions?|steps?|instructions|pair|two|adding|sum)\b[^:,→]{0,12}$", re.IGNORECASE)


def _verdict(stated: str, stacks: set[str]) -> bool | None:
    """Halfway through a step, items are missing from a stack. A writer may also put the top first."""
    if stated in stacks:
        return True
    return None if any(stated in stack or stated[::-1] in stack for stack in stacks) else False


class _StackTable(LabelFacts):
    def table_row(self, cells: Mapping[str, str]) -> str:
        return "; ".join([f"The stack is {cell}" for heading, cell in cells.items() if "stack" in heading.lower()])


class StackFacts(_StackTable):
    """A stack is false only if it is no part of one that the run has, read from either end."""

    def __init__(self, digits: str, program: list[str]) -> None:
        self._stacks = {digits}
        for instruction in program:
            self._stacks.add(digits := execute(digits, [instruction])[1].replace(" ", ""))

    def statements(self, sentence: str) -> Iterator[Statement]:
        return decided(_DIGITS, "" if UNSETTLED.search(sentence) else sentence, self._is_reached)

    def _is_reached(self, said: re.Match[str]) -> bool | None:
        digits = re.sub(r"\D", "", said["stack"])
        is_other = len(digits) < 3 or _NOT_THE_STACK.search(said.string[: said.start()][-30:])
        return None if is_other else _verdict(digits, self._stacks)


class BracketFacts(_StackTable):
    """The open brackets at some point, and the bracket at a position."""

    def __init__(self, brackets: str, counts_from_one: bool) -> None:
        self._brackets, self._counts_from_one = brackets, counts_from_one
        self._stacks, stack = {""}, ""
        # A reader may go on past a mismatch, and so does this.
        for bracket in brackets:
            self._stacks.add(stack := stack + bracket if bracket in CLOSER_OF else stack[:-1])

    def statements(self, sentence: str) -> Iterator[Statement]:
        if not UNSETTLED.search(sentence):
            yield from decided(_OPEN, sentence, self._is_open)

    def givens(self, sentence: str) -> Iterator[Statement]:
        if self._counts_from_one and not re.search(r"expect|need|should|must|would|stack|depth|requir", sentence):
            for form in _PLACED:
                yield from decided(form, sentence, self._is_placed)

    def _is_open(self, said: re.Match[str]) -> bool | None:
        stated = re.sub("[, ]", "", said["stack"])
        return _verdict(stated, self._stacks) or (None if stated in self._brackets else _verdict(stated, self._stacks))

    def _is_placed(self, said: re.Match[str]) -> bool:
        return self._brackets.startswith(said["bracket"], int(said["place"]) - 1)
