"""What a machine's table decides of the transitions in free text."""

import re
from collections.abc import Iterator

from reasoning_core.core.claims import Statement
from reasoning_core.kits.automata.machines import Machine
from reasoning_core.kits.expressions.facts import ModularFacts
from reasoning_core.kits.mentions import any_of
from reasoning_core.kits.statements import NEGATION, START

_ARROW = r" ?(?:→|->) ?"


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
