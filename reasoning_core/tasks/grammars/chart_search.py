"""The search for a parse: an Earley chart, filled from the left, with each rule that finishes and each that fails."""

from collections.abc import Generator, Iterator

from msgspec.structs import replace

from reasoning_core.core.fields import Integer, Slipping
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import require
from reasoning_core.core.steps import A
from reasoning_core.engines.earley import Chart, Grammar, Span
from reasoning_core.tasks.grammars.columns import MOST_ITEMS, Read, Reading, Token, rules_in_progress
from reasoning_core.tasks.grammars.language import MOST_SEARCHED, Language, Names, P, Sentence
from reasoning_core.tasks.grammars.trees import Build, node_of, parts_of


def _awaited(chart: Chart, position: int) -> list[str]:
    """The symbols right after a dot, in the rules that have read a token."""
    items = 0
    for origin, more in chart.columns[position].items():
        if origin < position:
            items |= more
    return [symbol for symbol, awaiting in chart.grammar.awaiting.items() if items & awaiting]


def _admits(grammar: Grammar, symbol: str, token: str) -> bool:
    """Whether a rule that awaits `symbol` is left standing by `token`."""
    if symbol not in grammar.rules:
        return symbol == token
    return not grammar.shortest[symbol] or bool(grammar.opening(symbol) & grammar.awaiting[token])


class Drop(Kind):
    """rules of the last column that fail: each of these symbols stands after a dot, and can neither be empty nor
    begin with the next token"""

    form = "Token {number}[[ ({token})|]] fails the rules that await {awaited}"
    fails = True

    number: Integer
    awaited: Names
    token: Token = ""

    def check(self, known: Reading[P, A]) -> None:
        known.require_token(self.number, self.token)
        before = self.number - 1
        require(before <= known.chart.tokens_read, f"no rule reaches token {before}")
        awaited, token = _awaited(known.chart, before), known.tokens[before]
        for name in self.awaited:
            require(known.symbols.get(name) in awaited, f"no rule awaits {name} after token {before}")
            admitted = _admits(known.language.grammar, known.symbols[name], token)
            require(not admitted, f"a rule that awaits {name} can go on at token {self.number}")
        known.need_column(before)

    def slipped(self, at: Slipping) -> "Drop | None":
        """One symbol exchanged for one that the token does fit."""
        language: Language = at.problem.language()
        grammar, token = language.grammar, at.problem.symbols()[self.number - 1]
        fitting = [symbol for symbol in grammar.awaiting if _admits(grammar, symbol, token)]
        awaited = list(self.awaited)
        awaited[at.rng.below(len(awaited))] = language.names[at.rng.choice(fitting)]
        return replace(self, awaited=tuple(sorted(awaited)))


def _builds(language: Language, chart: Chart, span: Span, built: set[Span]) -> Iterator[Build]:
    """The lines of a new node, after those of its empty or equally long children. Two ways show that it has several."""
    if span in built:
        return
    built.add(span)
    for expansion in chart.expansions(span)[:2]:
        for child in expansion[1]:
            if child not in built:
                yield from _builds(language, chart, child, built)
        yield Build(node_of(language, span), parts_of(language, expansion))


def fill_chart(problem: Sentence) -> Generator[Kind, None, Chart | None]:
    """For each token: the rules that it fails, the nodes that it finishes, and the rules that are then under way.

    Returns the chart, which may have stopped at a token, or None if it is too large to write out.
    """
    language, tokens = problem.language(), problem.symbols()
    grammar, names = language.grammar, language.names
    if len(tokens) > MOST_SEARCHED or grammar.has_cycle():
        return None
    chart, built = Chart(grammar, tokens), set[Span]()
    for number, token in enumerate(tokens[: chart.tokens_read + 1], 1):
        if failed := [symbol for symbol in _awaited(chart, number - 1) if not _admits(grammar, symbol, token)]:
            yield Drop(number, language.sorted_names(failed), names[token])
        if number > chart.tokens_read:
            break
        column = chart.columns[number]
        for origin in sorted(column, reverse=True)[1:]:
            for head, finishing in grammar.finishing.items():
                if column[origin] & finishing:
                    yield from _builds(language, chart, (head, origin, number), built)
        if number < len(tokens) or not chart.accepts():
            # The finished rules have their own lines, so they are listed only where the column has nothing else.
            items = rules_in_progress(language, chart, number, grammar.unfinished)
            if len(items) > MOST_ITEMS:
                return None
            yield Read(number, items or rules_in_progress(language, chart, number, grammar.finished), names[token])
    if chart.accepts():
        # Only the root of the empty string has not been built by now.
        yield from _builds(language, chart, chart.root, built)
    return chart
