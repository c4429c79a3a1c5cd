"""The search for a string: tables of what each nonterminal allows, and then rules tried from the top down."""

import re
from collections import defaultdict
from collections.abc import Generator, Iterator
from functools import cache, cached_property, lru_cache, partial
from operator import ge
from typing import Annotated, NamedTuple

from msgspec.structs import replace

from reasoning_core.core.errors import Refuted, Skipped, Unreadable
from reasoning_core.core.fields import Field, Integer, Slipping, in_one_item, listed, number_off
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import require
from reasoning_core.core.task import Search
from reasoning_core.engines.earley import Span
from reasoning_core.tasks.grammars.goals import Counts, Goals, Option, Outline, less
from reasoning_core.tasks.grammars.language import FREE, Language, Names, Request
from reasoning_core.tasks.grammars.trees import Build, Forest, Node, NodeField, node_of, nodes_in, parts_of

MOST_SILENT_STEPS = 500
"""How far the checker searches to tell a false dead end from one that is only a leap."""


class Amount(NamedTuple):
    times: int
    token: str


class Entry(NamedTuple):
    name: str
    most: tuple[Amount, ...]


_AMOUNT = re.compile(r"(\d{1,4}) ([^\s,;().]++)")


def _read_amounts(text: str) -> tuple[Amount, ...]:
    return tuple([Amount(int(times), token) for times, token in _AMOUNT.findall(text)])


@lru_cache(maxsize=1024)
def _show_amounts(amounts: tuple[Amount, ...]) -> str:
    return ", ".join([f"{times} {token}" for times, token in amounts])


def _read_entry(text: str) -> Entry:
    name, _, amounts = text.partition(" (")
    return Entry(name, _read_amounts(amounts))


@lru_cache(maxsize=1024)
def _show_entry(entry: Entry) -> str:
    return f"{entry.name} ({_show_amounts(entry.most)})" if entry.most else entry.name


_AMOUNTS = Field(r"\d{1,4} [^\s,;().]++(?:, ?\d{1,4} [^\s,;().]++)*+", _read_amounts, _show_amounts)
_ENTRIES = listed(Field(rf"\w++(?: \({_AMOUNTS.pattern}\))?", _read_entry, _show_entry), "; ")
Amounts = Annotated[tuple[Amount, ...], _AMOUNTS]


def _amounts(problem: Request, counts: Counts) -> tuple[Amount, ...]:
    return tuple([Amount(times, token) for times, token in zip(counts, problem.required, strict=True) if times])


def _goals(problem: Request) -> Goals:
    language = problem.language()
    required = {language.encode(name): count for name, count in problem.required.items()}
    return Goals(language.grammar, problem.symbols(), required)


class Derivation(Forest[Request, str]):
    def __init__(self, problem: Request) -> None:
        super().__init__(problem)
        self.dead_ends: dict[Outline, list[int]] = defaultdict(list)
        """The lines that gave up each outline."""

    @cached_property
    def goals(self) -> Goals:
        goals = _goals(self.problem)
        if not goals.is_workable():
            raise Unreadable("the problem is too large for the steps of a search")
        return goals

    def span_of(self, node: Node) -> Span:
        self.require_span(node)
        return self.symbols[node.name], node.start, node.end

    def counts(self, amounts: tuple[Amount, ...]) -> Counts:
        stated = {token: times for times, token in amounts}
        if len(stated) < len(amounts) or not stated.keys() <= self.problem.required.keys():
            raise Unreadable("only the required tokens are counted, each once")
        return tuple([stated.get(token, 0) for token in self.problem.required])

    def wanted(self, amounts: tuple[Amount, ...]) -> Counts:
        if any(less(counts := self.counts(amounts), self.goals.required)):
            raise Unreadable("that is more than the problem asks for")
        return counts

    def support(self, answer: str) -> None:
        self.need_parse(answer)


def _other_token(name: str, at: Slipping) -> str | None:
    language: Language = at.problem.language()
    tokens = [language.names[token] for token in language.grammar.terminals]
    others = [token for token in tokens if token not in at.step.first + at.step.last]
    return at.rng.choice(others) if others else None


class Edges(Kind):
    """all the first and all the last tokens of a nonterminal's strings"""

    form = "{nonterminal} can begin with {first}; it can end with {last}"
    slips = {"first": in_one_item(_other_token), "last": in_one_item(_other_token)}

    nonterminal: Annotated[str, Field(r"\w++")]
    first: Names
    last: Names

    def check(self, known: Derivation) -> None:
        head, goals = known.nonterminal(self.nonterminal), known.goals
        for verb, stated, tokens in (("begin", self.first, goals.first[head]), ("end", self.last, goals.last[head])):
            true = known.language.sorted_names(tokens)
            require(set(stated) == set(true), f"{self.nonterminal} can {verb} with {', '.join(true) or 'no token'}")
        known.establish((Edges, head))


class Lengths(Kind):
    """all the nonterminals that have a string of this length, each with the most of each required token that such a
    string can hold, as in `S (2 a, 1 b); B`. Fixed positions are ignored. Lengths go up from 0"""

    form = "Length {length}[[ allows {entries}| fits no nonterminal]]"

    length: Integer
    entries: Annotated[tuple[Entry, ...], _ENTRIES] = ()

    def check(self, known: Derivation) -> None:
        length = self.length
        if not 0 <= length <= len(known.tokens):
            raise Unreadable("no part of the string has this length")
        stated = {known.nonterminal(name): known.counts(most) for name, most in self.entries}
        require(len(stated) == len(self.entries), "it lists a nonterminal twice")
        for head in known.language.grammar.rules:
            name, most = known.language.names[head], known.goals.most(head, length)
            if most is None:
                require(head not in stated, f"{name} has no string of length {length}")
            elif stated.get(head) != most:
                raise Refuted(f"length {length} allows {_show_entry(Entry(name, _amounts(known.problem, most)))}")
        if length:
            known.need((Lengths, length - 1), f"length {length - 1} has not been worked out")
        known.establish((Lengths, length))

    def slipped(self, at: Slipping) -> "Lengths | None":
        """One count that is off."""
        entries = list(self.entries)
        if not (counted := [place for place, entry in enumerate(entries) if entry.most]):
            return None
        place = at.rng.choice(counted)
        most = list(entries[place].most)
        which = at.rng.below(len(most))
        most[which] = most[which]._replace(times=number_off(most[which].times - 1, at) + 1)
        entries[place] = entries[place]._replace(most=tuple(most))
        return replace(self, entries=tuple(entries))


class Try(Build):
    """a rule and a split for the root or for a child of an earlier try, with the required tokens that it is to hold,
    as in `for 2 a, 1 b`. The fixed tokens, the lengths and the dead ends so far must leave it open"""

    form = "Try {node} -> {parts}[[, for {wanted}|]][[|.]]"

    wanted: Amounts = ()

    def check(self, known: Derivation) -> None:  # type: ignore[override]
        body, goals, wanted = self.fitting_body(known), known.goals, known.wanted(self.wanted)
        span, children = known.span_of(self.node), tuple(map(known.span_of, nodes_in(self.parts)))
        fitting = [option for option in goals.options(span) if option.body == body and option.children == children]
        require(fitting, "a part has no string of its length, or cannot begin or end with a fixed token")
        require(all(map(ge, fitting[0].most, wanted)), f"it cannot hold {_show_amounts(self.wanted)}")
        require(goals.is_open(fitting[0], wanted), "it runs into a dead end that is already known")
        if self.node != known.root:
            known.need((Try, span), f"no try has asked for {self.node}")
        for child in children:
            known.establish((Try, child))


class DeadEnd(Kind):
    """a dead end: each rule and split for this node is ruled out by the fixed tokens, the lengths or an earlier dead
    end. It holds for every span of the same length with the same fixed tokens"""

    form = "No rule gives {node}[[ with {wanted}|]]"
    fails = True

    node: NodeField
    wanted: Amounts = ()

    def check(self, known: Derivation) -> None:
        span, goals, wanted = known.span_of(self.node), known.goals, known.wanted(self.wanted)
        options = goals.options(span)
        if any(goals.is_open(option, wanted) for option in options):
            if (tokens := Backtracking(known.problem).example(span, wanted)) is not None:
                raise Refuted(f"{self.node} can be {known.language.spell(tokens) or 'empty'}")
            raise Skipped(f"a rule for {self.node} has not been ruled out")
        length = self.node.end - self.node.start
        known.need((Lengths, length), f"length {length} has not been worked out")
        for child in "".join(known.language.grammar.rules[span[0]]):
            if goals.first.get(child):
                known.need((Edges, child), f"the first and last tokens of {known.language.names[child]} are not listed")
        for option in options:
            known.rest_on([line for child in option.children for line in known.dead_ends[goals.outline(child)]])
        goals.dead[goals.outline(span)].append(wanted)
        known.dead_ends[goals.outline(span)].append(known.position)

    def slipped(self, at: Slipping) -> "DeadEnd | None":
        """A goal that the search does reach."""
        failed = {(step.node, step.wanted) for step in at.steps if isinstance(step, DeadEnd)}
        tries = [step for step in at.steps if isinstance(step, Try) and len(step.wanted) == len(self.wanted)]
        if not (alike := [step for step in tries if failed.isdisjoint([(step.node, step.wanted), (step.node, ())])]):
            return None
        reached = at.rng.choice(alike)
        return DeadEnd(reached.node, reached.wanted)


def _risk(option: Option, wanted: Counts) -> tuple[int, int, int]:
    """A split that shares out the fixed tokens goes first, and then one with room to spare for the required."""
    spare = min([most - want for most, want in zip(option.most, wanted, strict=True) if want], default=0)
    return option.burden, -spare, -sum(option.most)


class Backtracking:
    """A depth-first search that remembers each string that it found and each goal that failed."""

    def __init__(self, problem: Request) -> None:
        self._problem = problem
        self._language: Language = problem.language()
        self._goals = _goals(problem)
        self._amounts = cache(partial(_amounts, problem))
        self._found: dict[Span, list[str]] = defaultdict(list)

    def run(self) -> Search:
        goals, length = self._goals, self._problem.length
        if not goals.is_workable():
            return None
        yield from self._tables()
        tokens = yield from self._derive((goals.grammar.start, 0, length), goals.required)
        return None if tokens is None else self._language.spell(tokens)

    def example(self, span: Span, wanted: Counts) -> str | None:
        """A string that meets a goal, if a short search finds one."""
        search = self._derive(span, wanted)
        try:
            for _ in range(MOST_SILENT_STEPS):
                next(search)
        except StopIteration as end:
            tokens: str | None = end.value
            return tokens
        return None

    def _tables(self) -> Iterator[Kind]:
        goals, names, sorted_names = self._goals, self._language.names, self._language.sorted_names
        for head in goals.grammar.rules:
            if goals.first[head]:
                yield Edges(names[head], sorted_names(goals.first[head]), sorted_names(goals.last[head]))
        for length in range(self._problem.length + 1):
            bests = {names[head]: goals.most(head, length) for head in goals.grammar.rules}
            entries = [Entry(name, self._amounts(most)) for name, most in bests.items() if most is not None]
            yield Lengths(length, tuple(entries))

    def _derive(self, span: Span, wanted: Counts) -> Generator[Kind, None, str | None]:
        goals = self._goals
        for tokens in self._found[span]:
            if all(map(ge, goals.counts(tokens), wanted)):
                return tokens

        node, amounts = node_of(self._language, span), self._amounts(wanted)
        options = [option for option in goals.options(span) if all(map(ge, option.most, wanted))]
        if len(options) > 1:
            options.sort(key=lambda option: _risk(option, wanted))
        for option in options:
            if goals.is_open(option, wanted):
                parts = parts_of(self._language, (option.body, option.children))
                if option.children:
                    yield Try(node, parts, amounts)
                children = tuple(sorted(option.children, key=self._turn))
                if (below := (yield from self._derive_all(children, less(wanted, option.own)))) is not None:
                    yield Build(node, parts)
                    strings = map(below.__getitem__, option.children)
                    tokens = "".join([next(strings) if symbol.isupper() else symbol for symbol in option.body])
                    self._found[span].append(tokens)
                    return tokens
        if not any(goals.is_open(option, goals.nothing) for option in goals.options(span)):
            wanted, amounts = goals.nothing, ()
        goals.dead[goals.outline(span)].append(wanted)
        yield DeadEnd(node, amounts)
        return None

    def _turn(self, span: Span) -> tuple[bool, int]:
        """The child that would fail soonest goes first: the shortest that covers a fixed token."""
        _, start, end = span
        return not self._goals.pattern[start:end].strip(FREE), end - start

    def _derive_all(self, spans: tuple[Span, ...], wanted: Counts) -> Generator[Kind, None, dict[Span, str] | None]:
        """A string for each span. If the later ones fall short, the first is asked for more."""
        if not spans:
            return {}
        goals = self._goals
        while (share := goals.first_share(spans, wanted)) is not None:
            if (tokens := (yield from self._derive(spans[0], share))) is not None:
                others = yield from self._derive_all(spans[1:], less(wanted, goals.counts(tokens)))
                if others is not None:
                    return {spans[0]: tokens, **others}
        return None
