"""What games and transition systems decide of free text."""

import re
from collections.abc import Iterator

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.kits.mentions import any_of, opens_clause, subject
from reasoning_core.kits.statements import END, NEGATION, LabelFacts, decided
from reasoning_core.tasks.games.board import Board
from reasoning_core.tasks.games.ctl import Query
from reasoning_core.tasks.games.piles import Piles
from reasoning_core.tasks.games.tree import Tree

_OUTCOME = r" is (?:a )?(?P<outcome>winning|losing)(?: position)?(?: for the (?:mover|player (?:to move|on turn)))?"
_SO_FAR = re.compile(r"\b(?:so far|yet|initial\w*+|candidates?|at least|at most|tentativ\w++|new\w*+)\b", re.IGNORECASE)


class TreeFacts(Facts):
    def __init__(self, tree: Tree) -> None:
        self._values = {position.lower(): value for position, value in tree.values().items()}
        working = r"(?:(?i:min|max)\([^()]*+\) ?= ?){0,2}"
        is_ = r"(?: \([A-Za-z, ]{1,20}\))?(?: ?= ?| is worth | has value |: (?=(?i:min|max)\())"
        self._form = re.compile(rf"{subject(any_of(self._values))}{is_}{working}(?P<value>\d{{1,6}})(?!, \d){END}")

    def statements(self, sentence: str) -> Iterator[Statement]:
        return decided(self._form, "" if _SO_FAR.search(sentence) else sentence, self._is_worth)

    def _is_worth(self, match: re.Match[str]) -> bool | None:
        return self._values[match["subject"].lower()] == int(match["value"]) if opens_clause(match) else None


class OutcomeFacts(LabelFacts):
    def __init__(self, game: Board | Piles) -> None:
        self._outcomes = game.outcomes()
        # A first move may be named by where it leads, and it is winning if that position is losing.
        self._openings = set(game.openings().values())
        position = r"\(\d{1,3}, ?\d{1,3}\)" if isinstance(game, Piles) else any_of(self._outcomes)
        self._form = re.compile(subject(position) + _OUTCOME + END)

    def statements(self, sentence: str) -> Iterator[Statement]:
        return decided(self._form, sentence, self._has_outcome)

    def _has_outcome(self, match: re.Match[str]) -> bool | None:
        position = re.sub(", ?", ", ", match["subject"])
        if position not in self._outcomes or not opens_clause(match):
            return None
        holds = self._outcomes[position] == (match["outcome"] == "winning")
        return None if not holds and position in self._openings else holds


class SystemFacts(LabelFacts):
    def __init__(self, query: Query) -> None:
        system = query.solved()
        self._bits = {name.lower(): 1 << state for state, name in enumerate(query.graph.names)}
        self._meanings = system.meanings
        self._starts = {definition.term: system.stages(definition)[0] for definition in query.definitions}
        state, word = any_of(query.graph.names), any_of(self._meanings)
        self._member = re.compile(
            rf"{subject(f'(?:[Ss]tate )?{state}')} is (?P<denied>not )?(?P<word>{word})(?! and (?:not )?{word}){END}"
        )
        self._set = re.compile(
            rf"{subject(word)}(?: states)?(?: =|:| are) \{{(?P<states>{state}(?:, ?{state})*+)?\}}{END}"
        )

    def statements(self, sentence: str) -> Iterator[Statement]:
        if not _SO_FAR.search(sentence):
            yield from decided(self._member, sentence, self._is_member)
            yield from decided(self._set, "" if NEGATION.search(sentence) else sentence, self._is_set)

    def _is_member(self, match: re.Match[str]) -> bool | None:
        if not opens_clause(match) or re.search(r"\b(?:neither|nor|need\w*+|requir\w++)\b", match.string):
            return None
        bit = self._bits[match["subject"].lower().removeprefix("state ")]
        return bool(self._meanings[match["word"].lower()] & bit) != bool(match["denied"])

    def _is_set(self, match: re.Match[str]) -> bool | None:
        """A set on the way from a term's first states to its last is left alone."""
        word = match["subject"].lower()
        stated = sum({self._bits[name.strip().lower()] for name in (match["states"] or "").split(",") if name})
        last = self._meanings[word]
        first = self._starts.get(word, last)
        is_on_the_way = word in self._starts and (not stated or first & last & ~stated == stated & ~(first | last) == 0)
        return None if not opens_clause(match) or (is_on_the_way and stated != last) else stated == last
