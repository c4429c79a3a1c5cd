"""What a machine's table decides of the transitions in free text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import NamedTuple, Self

from reasoning_core.core.claims import Statement
from reasoning_core.kits.automata.machines import Machine
from reasoning_core.kits.expressions.facts import ModularFacts
from reasoning_core.kits.mentions import any_of
from reasoning_core.kits.statements import NEGATION, START

_ARROW = r" ?(?:→|->) ?"
# A symbol may stand for a run of itself.
_IRREGULAR = re.compile(r"(?i:twice|times|revers|inver|back)|\b[a-z] ?[*^] ?\d")
_ARTICLE = r"a (?!(?:gives|goes|takes|leads|moves|sends|writes|outputs|means|keeps|from|in|at|to|we|it|and)\b)[a-z]{2}"
_MOVES_TO = re.compile(r"(?:→|->|\b(?:to|gives|enters?|entering|(?:stays?|remains?) (?:in|at)))(?: state| mode)? ?\(?$")
_IS_SOURCE = re.compile(r"(?:^|[:,.] |\(|\b(?i:in|at|from|state|mode|takes|sends|moves) )$")
_WRITES = re.compile(r"\b(?:writ(?:es?|ing)|outputs?|outputting|emits?|emitting) (\d)\b(?![ ,]*\d)")
_VALUE = re.compile(r"(?:[=≡→]|->|\bvalue(?: is| becomes)?|\b[A-Z],) ?(\d{1,4})(?: ?\(?mod \d++\)?)?(?!\d)\D*+$")
_LATER = re.compile(r"new|next|after|\bto\b|result|→", re.IGNORECASE)
_WRITTEN = re.compile(r"(?:outputs?|writes?|written|emits?)", re.IGNORECASE)


class Hop(NamedTuple):
    """A sentence's one transition. `source` is empty where it is left unsaid."""

    source: str
    symbol: str
    target: str


class MachineFacts(ModularFacts):
    """A transition that leaves its state unsaid is decided only if the text has followed the input from its start."""

    def __init__(
        self, machine: Machine, word: str, outputs: list[list[int]], values: Sequence[int], modulus: int
    ) -> None:
        """`values` holds the value at the start and after each symbol, if the machine has one."""
        super().__init__([modulus] if modulus else [])
        self._machine, self._word, self._outputs, self._values, self._modulus = machine, word, outputs, values, modulus
        self._run = [machine.states[machine.start]]
        for letter in word:
            self._run.append(self._next(self._run[-1], letter))
        self._place, self._named = 0, ""
        """How many symbols the text has followed, and the last state whose row of the table it may be quoting."""
        self._states = re.compile(any_of(machine.states))
        self._symbols = re.compile(rf"(?!{_ARTICLE}){any_of(machine.symbols)}")
        source, symbol = f"(?P<source>{any_of(machine.states)})", f"(?P<symbol>{any_of(machine.symbols)})"
        # The target is looked ahead at, since it may be the source of the next transition.
        target = f"(?=(?P<target>{any_of(machine.states)}))"
        forms = (
            rf"{source} ?[-—–]{{1,2}} ?\(?{symbol}(?:/\d)?\)? ?-?{_ARROW}{target}",
            rf"{START}(?:δ?\()?{source}(?:, ?| on | reads | with | \+ ){symbol}\)?(?:{_ARROW}| = | goes to ){target}",
            rf"(?:^|\d is |[Rr]ead ){symbol}: {source}{_ARROW}{target}(?!\w{_ARROW})",
        )
        self._forms = [re.compile(form) for form in forms]

    def _entry(self, table: list[list[int]], state: str, symbol: str) -> int:
        return table[self._machine.symbols.index(symbol)][self._machine.states.index(state)]

    def _next(self, state: str, symbol: str) -> str:
        return self._machine.states[self._entry(self._machine.targets, state, symbol)]

    def _hop(self, sentence: str) -> Hop | None:
        symbols, states = self._symbols.findall(sentence), list(self._states.finditer(sentence))
        if len(symbols) != 1 or len(states) not in (1, 2) or NEGATION.search(sentence) or _IRREGULAR.search(sentence):
            return None
        *sources, target = states
        if not _MOVES_TO.search(sentence[: target.start()][-24:]):
            return None
        if sources and not _IS_SOURCE.search(sentence[: sources[0].start()][-8:]):
            return None
        return Hop(sources[0][0] if sources else "", symbols[0], target[0])

    def _is_next(self, hop: Hop) -> bool:
        return self._word.startswith(hop.symbol, self._place) and hop.source in ("", self._run[self._place])

    def after(self, sentence: str) -> Self:
        hop, following = self._hop(sentence), copy(self)
        if hop and self._is_next(hop):
            following._place += 1
        elif hop or (self._place and self._symbols.search(sentence)):
            following._place = len(self._word)
        if not hop or hop.source:
            following._named = next(iter(self._states.findall(sentence)), self._named)
        return following

    def table_row(self, cells: Mapping[str, str]) -> str:
        symbols = [cell for cell in cells.values() if self._symbols.fullmatch(cell)]
        states = [(heading, cell) for heading, cell in cells.items() if self._states.fullmatch(cell)]
        if len(symbols) != 1 or len(states) not in (1, 2) or not _LATER.search(states[-1][0]):
            return ""
        rest = [
            f"{'write ' * bool(_WRITTEN.fullmatch(heading))}{cell}, "
            for heading, cell in cells.items()
            if _WRITTEN.fullmatch(heading) or "=" in cell
        ]
        return f"{symbols[0]}: {f'in {states[0][1]}, ' * (len(states) - 1)}{''.join(rest)}go to {states[-1][1]}"

    def statements(self, sentence: str) -> Iterator[Statement]:
        if NEGATION.search(sentence) or _IRREGULAR.search(sentence):
            return
        found = [match for form in self._forms for match in form.finditer(sentence)]
        for match in found:
            yield Statement(match[0] + match["target"], self._next(match["source"], match["symbol"]) == match["target"])
        if (hop := self._hop(sentence)) and (hop.source or self._is_next(hop)):
            holds = self._holds(hop._replace(source=hop.source or self._run[self._place]), sentence)
            may_quote = not hop.source and self._named and self._holds(hop._replace(source=self._named), sentence)
            if not (found if holds else may_quote):
                yield Statement(sentence.removesuffix("."), holds)

    def _holds(self, hop: Hop, sentence: str) -> bool:
        written, value = _WRITES.search(sentence), _VALUE.search(sentence)
        if self._outputs and written and int(written[1]) != self._entry(self._outputs, hop.source, hop.symbol):
            return False
        around = self._values[self._place : self._place + 2] if self._values and self._is_next(hop) else None
        if around is not None and value and int(value[1]) % self._modulus not in around:
            return False
        return self._next(hop.source, hop.symbol) == hop.target
