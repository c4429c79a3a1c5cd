"""What equations and rewrite rules decide of the first-order terms in free text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from reasoning_core.core.claims import Statement
from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.statements import END, RESULT, UNSETTLED, LabelFacts
from reasoning_core.kits.terms.congruence import Congruence
from reasoning_core.kits.terms.first_order import subterms, variables_in
from reasoning_core.kits.terms.notation import read_term
from reasoning_core.kits.terms.reachability import reachable

_HEAD = re.compile(r"(?<![\w'])[A-Za-z][1-4]?(?![\w'])")
_BRACKET = re.compile(r"[()]")
_END = re.compile(rf"{END}|(?= (?:→|->|⇒|=|\||by|via|using|with|from)\W)")
_LEAD = re.compile(rf"{RESULT}$")
_LONGEST_LEAD = 30
_BINDS = re.compile(r" ?(?::?=|↦) ?| (?:becomes|is|equals) ")
_REWRITES = re.compile(r" ?(?:→|->|⇒) ?| (?:(?:rewrites |reduces )?to|becomes|into) ")
_RULE = re.compile(r"\b(?:[Rr]ule |R)(\d{1,3})\b")
_SEVERAL_STEPS = re.compile(r"\b(?:twice|again|then|rules|times|after|before|until)\b", re.IGNORECASE)
_COMPARES = re.compile(r"\b(?:clash|conflict|mismatch|differ|versus|vs\b|compar|match|let\b|choose|take|e\.g)|≠", re.I)


class Mention(NamedTuple):
    term: str
    start: int
    end: int


def terms_in(sentence: str, symbols: set[str]) -> Iterator[Mention]:
    """The outermost terms that have only these symbols."""
    place = 0
    while head := _HEAD.search(sentence, place):
        place, depth = head.end(), 0
        if sentence.startswith("(", place):
            for bracket in _BRACKET.finditer(sentence, place):
                place, depth = bracket.end(), depth + (1 if bracket[0] == "(" else -1)
                if not depth:
                    break
        with suppress(Unreadable):
            if set(term := read_term(sentence[head.start() : place])) <= symbols:
                yield Mention(term, head.start(), place)


def _pairs(sentence: str, mentions: list[Mention], joint: re.Pattern[str]) -> Iterator[tuple[Mention, Mention]]:
    for left, right in pairwise(mentions):
        if joint.fullmatch(sentence, left.end, right.start) and _END.match(sentence, right.end):
            yield left, right


class EquationFacts(LabelFacts):
    """An equation holds if the given ones lead to it. It is false if no solution has it, or if there is no solution
    and yet they do not lead to it."""

    def __init__(self, equations: Sequence[tuple[str, str]], may_hold: Callable[[str, str], bool]) -> None:
        self._equations, self._may_hold = equations, may_hold
        self._symbols = set("".join([left + right for left, right in equations]))

    @cached_property
    def _closure(self) -> Congruence:
        return Congruence(self._equations)

    def statements(self, sentence: str) -> Iterator[Statement]:
        for left, right in _pairs(sentence, list(terms_in(sentence, self._symbols)), _BINDS):
            text = sentence[left.start : right.end]
            if self._closure.are_equal(left.term, right.term):
                yield Statement(text, True)
            elif self._is_claimed(sentence, left) and not self._may_hold(left.term, right.term):
                yield Statement(text, False)

    @staticmethod
    def _is_claimed(sentence: str, left: Mention) -> bool:
        """In "the first argument of M is b" and "A, B = a, b", the variable is not what gets the value."""
        is_part = re.search(r"(?:\b(?:of|in|for|inside)|(?:^|[^=] )[A-Z]\d?,) $", sentence[: left.start][-12:])
        return not (is_part or UNSETTLED.search(sentence) or _COMPARES.search(sentence))


class RewritingFacts(LabelFacts):
    """A result is false if it is no part of any term that the rules lead to, in whatever order they are applied."""

    def __init__(self, start: str, rules: Sequence[str], rewrites: Callable[[str], Iterable[tuple[int, str]]]) -> None:
        """`rules` holds both sides of each. `rewrites` gives a rule's number and the new term, for each match."""
        self._start, self._rules, self._rewrites = start, rules, rewrites
        self._symbols = {letter for letter in start + "".join(rules) if not variables_in(letter)}

    def _reached(self, term: str, budget: int) -> set[str] | None:
        return reachable(term, lambda one: [result for _, result in self._rewrites(one)], str, budget)

    @cached_property
    def _parts(self) -> set[str] | None:
        reached = self._reached(self._start, 30_000)
        return reached and {part for term in reached for part in subterms(term)}

    def statements(self, sentence: str) -> Iterator[Statement]:
        if UNSETTLED.search(sentence):
            return
        mentions = list(terms_in(sentence, self._symbols))
        steps = list(_pairs(sentence, mentions, _REWRITES))
        rules = set(map(int, _RULE.findall(sentence)))
        rule = rules.pop() if len(rules) == len(steps) == 1 and not _SEVERAL_STEPS.search(sentence) else None
        for left, right in steps:
            if (holds := self._leads(left.term, right.term, rule)) is not None:
                yield Statement(sentence[left.start : right.end], holds)
        for said in mentions:
            is_result = _LEAD.search(sentence, max(0, said.start - _LONGEST_LEAD), said.start)
            if is_result and said.term[1:] and _END.match(sentence, said.end) and self._is_foreign(said.term):
                yield Statement(sentence[said.start : said.end], False)

    def _is_foreign(self, term: str) -> bool:
        return self._parts is not None and term not in self._parts and not any(term in side for side in self._rules)

    def _leads(self, left: str, right: str, rule: int | None) -> bool | None:
        if numbers := {number for number, result in self._rewrites(left) if result == right}:
            return rule is None or rule in numbers
        # The arrow may lead from a subterm to the whole new term, or from the whole term to its next redex.
        reached = self._reached(left, 1_000)
        if reached is None or right in reached:
            return None if reached is None else True
        is_part = any(right in term or term in right for term in reached if term != left) or right in left
        return None if is_part or len(left) == 1 else False
