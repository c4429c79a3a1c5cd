"""The goals of a search for a string: a nonterminal over a span, which is to hold some of the required tokens."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import product
from math import comb, prod
from operator import add, ge
from typing import NamedTuple

from reasoning_core.engines.earley import Grammar, Span
from reasoning_core.tasks.grammars.language import FREE, MOST_SEARCHED

MOST_CHOICES = 10_000
"""The most ways to split a span, or the required tokens, that a search or its checker will weigh."""

Counts = tuple[int, ...]
"""A number for each required token."""
Outline = tuple[str, str]
"""A nonterminal and the stretch of the pattern under it. A dead end holds wherever these are the same."""


class Option(NamedTuple):
    """A rule laid over a span."""

    body: str
    children: tuple[Span, ...]
    own: Counts
    """The required tokens among the rule's own."""
    most: Counts
    """Those, and the most that its children can hold."""
    burden: int
    """The most fixed tokens under any one child."""


@lru_cache(maxsize=4096)
def plus(first: Counts, second: Counts) -> Counts:
    return tuple(map(add, first, second))


@lru_cache(maxsize=4096)
def less(wanted: Counts, held: Counts) -> Counts:
    """What is still wanted."""
    return tuple([want - have if want > have else 0 for want, have in zip(wanted, held, strict=True)])


def _first_tokens(grammar: Grammar) -> dict[str, str]:
    return {head: grammar.tokens_awaited(grammar.opening(head)) for head in grammar.rules}


class Goals:
    """What the lengths, the fixed tokens and the dead ends so far leave open."""

    def __init__(self, grammar: Grammar, pattern: str, required: Mapping[str, int]) -> None:
        self.grammar = grammar
        self.pattern = pattern
        self.tokens = "".join(required)
        self.required: Counts = tuple(required.values())
        self.nothing: Counts = (0,) * len(required)
        self.first = _first_tokens(grammar)
        mirrored = {head: [body[::-1] for body in bodies] for head, bodies in grammar.rules.items()}
        self.last = _first_tokens(Grammar(mirrored))
        self.dead: dict[Outline, list[Counts]] = defaultdict(list)
        """What each outline has been shown unable to hold."""
        self._inner = {body: "".join(filter(str.isupper, body)) for _, body in grammar.rule_ending.values()}
        self._own = {body: self.counts(body) for body in self._inner}
        self.most = cache(self._most)
        self.options = cache(self._options)
        self.splits = cache(self._splits)

    def is_workable(self) -> bool:
        length, cuts = len(self.pattern), max(1, *map(len, self._inner.values())) - 1
        choices = max(comb(length + cuts, cuts), prod([count + 1 for count in self.required]))
        return length <= MOST_SEARCHED and choices <= MOST_CHOICES and not self.grammar.has_cycle()

    def counts(self, tokens: str) -> Counts:
        return tuple(map(tokens.count, self.tokens))

    def _most(self, heads: str, length: int) -> Counts | None:
        """The most of each required token in a row of nonterminals of this length, or None if it has no such string.

        Fixed positions are ignored, and each token has its own best string.
        """
        shortest, most, found = self.grammar.shortest, self.most, []
        if len(heads) > 1:
            first, rest = heads[0], heads[1:]
            sizes = range(shortest[first], length - sum(map(shortest.__getitem__, rest)) + 1)
            pairs = {(most(first, size), most(rest, length - size)) for size in sizes}
            found = [plus(left, right) for left, right in pairs if left is not None and right is not None]
        elif heads and length >= shortest[heads]:
            for body in self.grammar.rules[heads]:
                inner = self._inner[body]
                if (below := most(inner, length - len(body) + len(inner))) is not None:
                    found.append(plus(self._own[body], below))
        elif not heads and not length:
            found.append(self.nothing)
        return tuple(map(max, *found)) if len(found) > 1 else found[0] if found else None

    def _options(self, span: Span) -> list[Option]:
        """Each rule and split that the fixed tokens and the possible lengths allow at a glance."""
        head, start, end = span
        pattern, found = self.pattern, []
        for body in self.grammar.rules[head]:
            for children in self._splits(body, start, end):
                own = most = self._own[body]
                burden = 0
                for child, left, right in children:
                    most = plus(most, self.most(child, right - left))
                    burden = max(burden, right - left - pattern.count(FREE, left, right))
                found.append(Option(body, children, own, most, burden))
        return found

    def _splits(self, symbols: str, start: int, end: int) -> list[tuple[Span, ...]]:
        """The spans of the nonterminals, for each way to lay `symbols` over a span."""
        pattern = self.pattern
        while symbols and symbols[-1].islower():
            if start >= end or pattern[end - 1] not in (FREE, symbols[-1]):
                return []
            symbols, end = symbols[:-1], end - 1
        while symbols and symbols[0].islower():
            if start >= end or pattern[start] not in (FREE, symbols[0]):
                return []
            symbols, start = symbols[1:], start + 1
        if not symbols:
            return [()] if start == end else []
        head, rest = symbols[0], symbols[1:]
        if not rest:
            return [((head, start, end),)] if self._may_cover(head, start, end) else []
        return [
            ((head, start, cut), *others)
            for cut in range(start, end + 1)
            if self._may_cover(head, start, cut)
            for others in self.splits(rest, cut, end)
        ]

    def _may_cover(self, head: str, start: int, end: int) -> bool:
        pattern = self.pattern
        edges_fit = start == end or (
            (pattern[start] == FREE or pattern[start] in self.first[head])
            and (pattern[end - 1] == FREE or pattern[end - 1] in self.last[head])
        )
        return edges_fit and self.most(head, end - start) is not None

    def outline(self, span: Span) -> Outline:
        head, start, end = span
        return head, self.pattern[start:end]

    def is_dead(self, span: Span, wanted: Counts) -> bool:
        dead_ends = self.dead.get(self.outline(span))
        return dead_ends is not None and any(all(map(ge, wanted, dead)) for dead in dead_ends)

    def is_open(self, option: Option, wanted: Counts) -> bool:
        return all(map(ge, option.most, wanted)) and self._can_hold(option.children, less(wanted, option.own))

    def _can_hold(self, spans: tuple[Span, ...], wanted: Counts) -> bool:
        return not spans or self.first_share(spans, wanted) is not None

    def first_share(self, spans: tuple[Span, ...], wanted: Counts) -> Counts | None:
        """The least that the first span must hold for the others to hold the rest, or None if no share is left open.

        Their lengths must allow all that is wanted.
        """
        first, rest, least = spans[0], spans[1:], wanted
        for head, start, end in rest:
            least = less(least, self.most(head, end - start))
        if self.is_dead(first, least):
            return None
        if self._can_hold(rest, less(wanted, least)):
            return least
        head, start, end = first
        most = tuple(map(min, wanted, self.most(head, end - start) or self.nothing))
        if not self._can_hold(rest, less(wanted, most)):
            return None
        for share in product(*[range(low, high + 1) for low, high in zip(least, most, strict=True)]):
            if not self.is_dead(first, share) and self._can_hold(rest, less(wanted, share)):
                return share
        return None
