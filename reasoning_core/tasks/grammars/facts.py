"""What a grammar decides of claims in free text: its rules, what a nonterminal derives, and how that can start."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from reasoning_core.core.claims import Statement
from reasoning_core.engines.earley import Chart
from reasoning_core.kits.statements import END, NEGATION, UNSETTLED, PositionFacts, decided
from reasoning_core.tasks.grammars.language import EMPTY, Language

LONGEST_FORM = 16

_SPAN = re.compile(r"(?<=[A-Z])\[\d{1,4}[:,.-]{1,2} ?\d{0,4}\]|[\"“”]|(?<!\w)'|'(?!\w)")
_ARROWS = ("→", "->")
_OPENS_CLAUSE = re.compile(r"(?:^|[,:] |\(|\b(?:since|because|and|where|as|while|but) )$", re.IGNORECASE)
_IS_CONFINED = re.compile(r"\b(?:here|so|then|thus|only|next|remain\w++|this|therefore|hence)\b", re.IGNORECASE)


class GrammarFacts(PositionFacts):
    """An arrow may stand for several rules in a row, so it is false only if no derivation fits it."""

    def __init__(self, language: Language) -> None:
        self._grammar, self._symbols = language.grammar, language.symbols() | {EMPTY: ""}
        self._rules = language.grammar.rules
        self._derives = lru_cache(maxsize=1024)(self._work_out)
        name = rf"(?:{'|'.join(map(re.escape, self._symbols))})(?![^ ,.:)}}])"
        form = rf"{name}(?: {name}){{0,{LONGEST_FORM - 1}}}+"
        self._derivation = re.compile(
            rf"(?:(?P<lead>\b(?i:rule|production|uses?|using|apply|applying|by|via)) )?(?<![^ (])(?P<head>[A-Z]\w*+) "
            rf"(?P<verb>→|->|⇒\*?|derives|generates|produces|yields|covers|can derive|expands to) "
            rf"(?P<forms>{form}(?: \| {form})*+)"
            rf"(?:{END}|(?= (?:with|twice|again|directly|gives|to|where|for|by|via|using|at|on)\b))"
        )
        self._first = re.compile(
            rf"(?<![^ (])(?:FIRST\((?P<whole>[A-Z]\w*+)\) = \{{|(?P<head>[A-Z]\w*+) (?:can )?(?:start|begin)s? with )"
            rf"(?P<tokens>{name}(?:(?:,? or |,? and |, ){name})*+)(?=\}}|\.?$|, (?:so|and [A-Z]))"
        )
        self._empty = re.compile(r"(?<![^ (])(?P<head>[A-Z]\w*+) (?:is (?P<no>not )?nullable|can be (?:empty|ε))\b")

    def statements(self, sentence: str) -> Iterator[Statement]:
        if not NEGATION.search(sentence):
            yield from decided(self._derivation, _SPAN.sub("", sentence), self._decide)

    def certainties(self, sentence: str) -> Iterator[Statement]:
        if " with " in sentence or "FIRST" in sentence:
            yield from decided(self._first, "" if UNSETTLED.search(sentence) else _SPAN.sub("", sentence), self._starts)
        if not NEGATION.search(sentence.replace("not nullable", "")):
            yield from decided(self._empty, sentence, self._is_nullable)

    def _head(self, said: re.Match[str]) -> str:
        """The nonterminal, unless it is the last of several in a row."""
        head = self._symbols.get(said["head"] or said["whole"], "")
        before = said.string[: said.start()][-20:].split()[-1:]
        return head if head in self._rules and not (before and before[0] in self._symbols) else ""

    def _decide(self, said: re.Match[str]) -> bool | None:
        if not (head := self._head(said)):
            return None
        forms = ["".join([self._symbols[name] for name in form.split()]) for form in said["forms"].split(" | ")]
        if not (wrong := [form for form in forms if form not in self._rules[head] and not self._derives(head, form)]):
            return True
        form = wrong[0]
        if form and any(body.startswith(form) for body in self._rules[head]):
            return None
        if said["lead"]:
            return False
        before = said.string[: said.start()]
        if UNSETTLED.search(said.string) or (form and any(form in body for body in self._rules[head])):
            return None
        # With no word to say so, an arrow may set a goal or name the next state. A rule is shorter than most goals.
        if said["verb"] in _ARROWS:
            is_like_a_rule = len(form) != 1 and len(form) <= max(map(len, self._rules[head])) + 1
            has_nonterminal = not form or len(forms) > 1 or not self._rules.keys().isdisjoint(form)
            return False if is_like_a_rule and has_nonterminal and not before.endswith(("→ ", "-> ", "⇒ ")) else None
        is_asserted = _OPENS_CLAUSE.search(before[-9:]) and not _IS_CONFINED.search(before)
        return False if is_asserted and said["verb"][0] != "⇒" and said["verb"] != "covers" else None

    def _starts(self, said: re.Match[str]) -> bool | None:
        stated = {self._symbols[name] for name in re.split(",? or |,? and |, ", said["tokens"])} - {""}
        if not (head := self._head(said)) or not stated.isdisjoint(self._rules):
            return None
        first = set(Chart(self._grammar, "", head).next_tokens(0)) & set(self._grammar.terminals)
        if said["whole"]:
            return stated == first
        # "Here E starts with x" may be about the tokens that E would have to cover.
        return stated <= first or (False if " can " in said[0] or len(stated) > 1 else None)

    def _is_nullable(self, said: re.Match[str]) -> bool | None:
        head = self._symbols.get(said["head"], "")
        return (self._grammar.shortest[head] == 0) != bool(said["no"]) if head in self._rules else None

    def _work_out(self, head: str, form: str) -> bool:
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
