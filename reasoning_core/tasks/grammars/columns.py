"""The steps that read a string from the left: one column of the Earley chart a line."""

import re
from functools import cached_property
from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.errors import Refuted, Unreadable
from reasoning_core.core.fields import Field, Integer, Slipping
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import require
from reasoning_core.core.steps import A
from reasoning_core.engines.earley import Chart, bits
from reasoning_core.tasks.grammars.language import EMPTY, Language, P, StringLedger

DOT = "•"
MOST_ITEMS = 24
"""A line with more dotted rules than this is no longer a small step."""
MAX_LINE = 3_000

_ITEM = re.compile(r"(\w++)\[(\d{1,4}):\d{0,4}\] *+-> *+(.*)", re.ASCII)
_SPACED = str.maketrans(dict.fromkeys(f".·{DOT}", f" {DOT} ") | {EMPTY: ""})


class Item(Struct, frozen=True, order=True, gc=False):
    """A rule in progress, which began after `origin` tokens."""

    head: str
    origin: int
    dotted: str


def _read_item(text: str) -> Item:
    if match := _ITEM.fullmatch(text.replace("→", "->").strip()):
        return Item(match[1], int(match[2]), " ".join(match[3].translate(_SPACED).split()))
    raise Unreadable(f"a rule in progress reads like S[0:] -> a {DOT} B")


def _show_items(items: tuple[Item, ...]) -> str:
    return "; ".join([f"{item.head}[{item.origin}:] -> {item.dotted}" for item in items])


def _dotted(words: list[str], dot: int) -> str:
    return " ".join([*words[:dot], DOT, *words[dot:]])


def _dotted_rules(language: Language, items: int) -> list[tuple[str, str]]:
    """The head and the dotted body of each of the engine's items."""
    names = language.names
    return [
        (names[head], _dotted([names[symbol] for symbol in body], dot))
        for head, body, dot in map(language.grammar.dotted_rule, bits(items))
    ]


Token = Annotated[str, Field(r"\S+", read=lambda text: text.strip("'\""))]


class Reading(StringLedger[P, A]):
    """Each number among the facts is that of a token whose column has been worked out."""

    @cached_property
    def chart(self) -> Chart:
        return Chart(self.language.grammar, self.tokens)

    def require_token(self, number: int, name: str) -> None:
        require(1 <= number <= len(self.tokens), f"there is no token {number}")
        require(not name or self.symbols.get(name) == self.tokens[number - 1], f"token {number} is not {name}")

    def require_reached(self, number: int, name: str) -> None:
        self.require_token(number, name)
        require(number <= self.chart.tokens_read, f"no rule reaches token {number}")

    def need_column(self, number: int) -> None:
        if number:
            self.need(number, f"token {number} has not been read")


class Read(Kind):
    """the Earley items after the next token, each with the number of tokens before its start, as in
    `B[2:] -> a •; A[0:] -> c B • d`. List all that have read a token and are not finished"""

    form = "After token {number}[[ ({token})|]]: {items}"

    number: Integer
    items: Annotated[tuple[Item, ...], Field(".+", lambda text: tuple(map(_read_item, text.split(";"))), _show_items)]
    token: Token = ""

    def check(self, known: Reading[P, A]) -> None:
        known.require_reached(self.number, self.token)
        true = {
            Item(head, origin, dotted)
            for origin, items in known.chart.columns[self.number].items()
            for head, dotted in _dotted_rules(known.language, items)
        }
        for item in self.items:
            require(item in true, f"{_show_items((item,))} does not hold after token {self.number}")
        for item in sorted(true.difference(self.items)):
            if item.origin < self.number and not item.dotted.endswith(DOT):
                raise Refuted(f"it leaves out {_show_items((item,))}")
        known.need_column(self.number - 1)
        known.establish(self.number)

    def slipped(self, at: Slipping) -> "Read | None":
        """The rules of one origin with another or, more rarely, one rule with its dot one symbol off."""
        shifted: list[dict[Item, Item]] = []
        moved: list[dict[Item, Item]] = []
        for item in self.items:
            words = item.dotted.split()
            dot = words.index(DOT)
            del words[dot]
            for shift in (-1, 1):
                if 0 <= (origin := item.origin + shift) < self.number:
                    # Rules that began together look alike, so one that slipped alone would stand out.
                    shifted.append(
                        {one: replace(one, origin=origin) for one in self.items if one.origin == item.origin}
                    )
                if 0 < dot + shift <= len(words):
                    moved.append({item: replace(item, dotted=_dotted(words, dot + shift))})
        true = set(self.items)
        kinds = [[slip for slip in slips if true.isdisjoint(slip.values())] for slips in (shifted, shifted, moved)]
        if not any(kinds):
            return None
        changes = at.rng.choice(at.rng.choice([slips for slips in kinds if slips]))
        return replace(self, items=tuple(changes.get(item, item) for item in self.items))


def is_narrow(chart: Chart, tokens_read: int) -> bool:
    """Whether the line of each of the first tokens is a small step."""
    return all(
        sum(map(int.bit_count, column.values())) - column[position].bit_count() <= MOST_ITEMS
        for position, column in enumerate(chart.columns[: tokens_read + 1])
    )


def rules_in_progress(language: Language, chart: Chart, number: int, among: int) -> tuple[Item, ...]:
    """Those of the dotted rules `among` that hold after a token and have read one, the latest begun first."""
    column = chart.columns[number]
    return tuple(
        Item(head, origin, dotted)
        for origin in sorted(column, reverse=True)[1:]
        for head, dotted in _dotted_rules(language, column[origin] & among)
    )


def column_steps(language: Language, chart: Chart, tokens: str) -> list[Kind]:
    """A line for each token, with the rules that have read a token. The predicted ones follow from those."""
    rules: dict[int, list[tuple[str, str]]] = {}
    steps: list[Kind] = []
    for number, token in enumerate(tokens, 1):
        column, shown = chart.columns[number], []
        for origin in sorted(column, reverse=True)[1:]:
            items = column[origin]
            if items not in rules:
                rules[items] = _dotted_rules(language, items)
            for head, dotted in rules[items]:
                shown.append(Item(head, origin, dotted))
        steps.append(Read(number, tuple(shown), language.names[token], cites=(number - 2,) if steps else ()))
    return steps
