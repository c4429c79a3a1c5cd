"""What a grammar decides of claims in free text: what a nonterminal derives."""

import re
from collections import defaultdict
from collections.abc import Iterator

from reasoning_core.core.claims import Statement
from reasoning_core.kits.statements import END, NEGATION, PositionFacts, decided
from reasoning_core.tasks.grammars.language import EMPTY, Language

LONGEST_FORM = 16


class GrammarFacts(PositionFacts):
    """An arrow may stand for several rules in a row, so it is false only if no derivation fits it."""

    def __init__(self, language: Language) -> None:
        self._rules, self._symbols = language.grammar.rules, language.symbols() | {EMPTY: ""}
        name = rf"(?:{'|'.join(map(re.escape, self._symbols))})(?![^ ,.:)])"
        self._derivation = re.compile(
            rf"(?:(?P<lead>\b(?i:rule|production|uses?|using|apply|applying|by|via)) )?(?<![^ (])(?P<head>[A-Z]\w*+) "
            rf"(?P<verb>→|->|⇒\*?|derives) (?P<form>{name}(?: {name}){{0,{LONGEST_FORM - 1}}}+)(?:{END}|(?= with ))"
        )

    def statements(self, sentence: str) -> Iterator[Statement]:
        if not NEGATION.search(sentence):
            yield from decided(self._derivation, sentence, self._decide)

    def _decide(self, said: re.Match[str]) -> bool | None:
        head = self._symbols.get(said["head"], "")
        if head not in self._rules:
            return None
        form = "".join([self._symbols[name] for name in said["form"].split()])
        if form in self._rules[head] or self._derives(head, form):
            return True
        # With no word to say so, an arrow may set a goal or name the next state.
        is_asserted = not said.start() or said.string.endswith(("since ", "because "), 0, said.start())
        is_claimed = said["lead"] or (said["verb"] == "derives" and is_asserted)
        is_cut_short = any(body.startswith(form) for body in self._rules[head] if form)
        return False if is_claimed and not is_cut_short else None

    def _derives(self, head: str, form: str) -> bool:
        """`form` may hold nonterminals, which the parser does not take."""
        ends = defaultdict(set, {(symbol, place): {place + 1} for place, symbol in enumerate(form)})
        for start in range(len(form), -1, -1):
            has_grown = True
            while has_grown:
                has_grown = False
                for symbol, bodies in self._rules.items():
                    for body in bodies:
                        reached = {start}
                        for part in body:
                            reached = {end for place in reached for end in ends[part, place]}
                        has_grown |= not reached <= ends[symbol, start]
                        ends[symbol, start] |= reached
        return len(form) in ends[head, 0]
