"""What a machine's table decides of the transitions in free text."""

import re
from collections.abc import Iterator
from functools import cached_property

from reasoning_core.core.claims import Statement
from reasoning_core.kits.automata.machines import Machine
from reasoning_core.kits.expressions.facts import ModularFacts
from reasoning_core.kits.mentions import any_of
from reasoning_core.kits.statements import NEGATION, START, LabelFacts, decided
from reasoning_core.tasks.automata.stack_machine import execute

_ARROW = r" ?(?:→|->) ?"
_STACK = re.compile(r"\b[Tt]he stack (?:is now|is|becomes) (?P<digits>\d(?: \d)++)(?=\.?$|, [a-z])")


class MachineFacts(ModularFacts):
    def __init__(self, machine: Machine, modulus: int) -> None:
        super().__init__([modulus] if modulus else [])
        self._machine = machine
        source, symbol = f"(?P<source>{any_of(machine.states)})", f"(?P<symbol>{any_of(machine.symbols)})"
        # The target is looked ahead at, since it may be the source of the next transition.
        target = f"(?=(?P<target>{any_of(machine.states)}))"
        forms = (
            rf"{source} ?[-—]{{1,2}} ?{symbol}(?:/\d)? ?-?{_ARROW}{target}",
            rf"{START}(?:δ?\()?{source}(?:, ?| on | reads | with ){symbol}\)?(?:{_ARROW}| = | goes to ){target}",
            rf"(?:^|[Rr]ead ){symbol}: (?:in|from) {source},? (?:(?:write|output) \d(?:,| and) )?"
            rf"(?:go|move) to {target}",
            rf"(?:^|\d is |[Rr]ead ){symbol}: {source}{_ARROW}{target}(?!\w{_ARROW})",
        )
        self._forms = [re.compile(form) for form in forms]

    def statements(self, sentence: str) -> Iterator[Statement]:
        machine = self._machine
        # A symbol may stand for a run of itself.
        if NEGATION.search(sentence) or re.search(r"twice|times|revers|inver|back|[a-z] ?[*^] ?\d", sentence):
            return
        for form in self._forms:
            for match in form.finditer(sentence):
                target = machine.targets[machine.symbols.index(match["symbol"])][machine.states.index(match["source"])]
                yield Statement(match[0] + match["target"], machine.states[target] == match["target"])


class StackFacts(LabelFacts):
    """A stack is false only if it is no part of one that the run has, read from either end."""

    def __init__(self, digits: str, program: list[str]) -> None:
        self._digits, self._program = digits, program

    @cached_property
    def _stacks(self) -> list[str]:
        stacks = [self._digits]
        for instruction in self._program:
            stacks.append(execute(stacks[-1], [instruction])[1].replace(" ", ""))
        return stacks

    def statements(self, sentence: str) -> Iterator[Statement]:
        return decided(_STACK, "" if NEGATION.search(sentence) else sentence, self._is_reached)

    def _is_reached(self, said: re.Match[str]) -> bool | None:
        digits = said["digits"].replace(" ", "")
        if digits in self._stacks:
            return True
        # Halfway through an instruction, digits are missing from the stack.
        may_be_a_part = any(digits in stack or digits[::-1] in stack for stack in self._stacks)
        return None if may_be_a_part else False
