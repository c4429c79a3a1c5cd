"""What games decide of free text: a position's value or outcome, who moves there, and where a move leads."""

import re
from collections.abc import Iterator, Mapping

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.kits.graphs.facts import GraphFacts
from reasoning_core.kits.graphs.notation import NAME
from reasoning_core.kits.mentions import PERSON, are_subjects, series, starts_clause, subjects
from reasoning_core.kits.statements import END, NEGATION, LabelFacts, decided
from reasoning_core.tasks.games.board import Board
from reasoning_core.tasks.games.piles import Piles
from reasoning_core.tasks.games.tree import Tree

SO_FAR = re.compile(r"\b(?:so far|yet|initial\w*+|candidates?|at least|at most|tentativ\w++|new\w*+)\b", re.IGNORECASE)

_NODE = r"\b(?P<node>[A-Z]\d{1,4})\b"
_MOVER = r"(?: \([A-Za-z, ']{1,24}\))?"
_PICKS = r"(?:picks|chooses|takes|gets|selects)"
_VALUE = r"(?:(?:the )?(?i:min|max)\([^()]*+\) ?= ?){0,2}(?:[A-Z]\d{1,4} ?= ?)?(?P<value>\d{1,6})(?!,? (?:and )?\d)"
_WORTH = [
    re.compile(form + _VALUE + END)
    for form in (
        rf"{_NODE}{_MOVER}(?: ?= ?| is worth | has (?:a )?value (?:of )?| evaluates to | is | yields "
        r"|(?::| →) (?=(?i:min|max)\())",
        rf"(?i:(?:the )?value of |v(?:al(?:ue)?)?\(){_NODE}\)?(?: is | ?= ?)",
        rf"(?:(?i:at) )?{_NODE}{_MOVER}[,:]? (?:{PERSON}|s?he) {_PICKS} ",
        rf"(?:(?i:at) )?{_NODE}{_MOVER}[,:] [^()P]{{0,30}}?(?=(?i:min|max)\()",
    )
]
_MOVES_AT = re.compile(
    rf"(?P<player>{PERSON}) (?:moves|chooses|plays|m(?:in|ax)imi[sz]es) at (?P<nodes>{series(r'[A-Z][0-9]{1,4}')}){END}"
)
_PAIR = r"\(\d{1,3}, ?\d{1,3}\)"
_POSITION = rf"(?:{_PAIR}|\b{NAME}\b)"
_OUTCOME = (
    r"(?:an? )?(?:(?P<wins>winning|win|won|N-positions?)|losing|loss|lost|losses|P-positions?)(?: (?:position|node)s?)?"
    rf"(?: for (?:the (?:mover|player (?:to move|on turn))|(?P<player>{PERSON})))?"
)
_OUTCOMES = re.compile(
    rf"(?i:(?:nodes?|positions?) )?{subjects(_POSITION)}(?:(?P<which>, which)? (?:is|are)(?: also| all| both"
    r"| therefore)?"
    rf"|:| =) {_OUTCOME}{END}"
)
_LISTED = re.compile(
    r"(?i:(?:the )?(?:(?P<wins>winning)|losing) (?:positions|nodes))(?: are| include|:) "
    rf"(?P<subjects>{series(_POSITION)})"
)
_LEADS = re.compile(
    rf"(?i:from )?(?P<source>{_PAIR})(?:,? (?:\w++ can (?:only )?(?:move|go)|(?:the )?(?:only )?moves? (?:leads?|go"
    r"|goes))"
    rf" to|(?: only)? (?:leads|moves|goes) (?:only )?to) (?P<targets>{series(_PAIR)}){END}"
)
_OPENING = re.compile(rf"^(?i:move|opening|option) (?P<move>[A-E]) (?:leads to|leaves|gives|→) (?P<target>{_PAIR})")


class TreeFacts(Facts):
    def __init__(self, tree: Tree, players: tuple[str, ...] = ()) -> None:
        """`players` are in the order of play."""
        self._values = tree.values()
        self._movers = {
            position: players[high != tree.first_wants_high] for position, high in tree.wants_high().items() if players
        }

    def statements(self, sentence: str) -> Iterator[Statement]:
        if not SO_FAR.search(sentence):
            for form in _WORTH:
                yield from decided(form, sentence, self._is_worth)
            yield from decided(_MOVES_AT, sentence, self._moves_at)

    def table_row(self, cells: Mapping[str, str]) -> str:
        values = [cell for heading, cell in cells.items() if heading.lower() in ("value", "result", "score")]
        return f"{next(iter(cells.values()))} = {values[0]}" if values else ""

    def _is_worth(self, match: re.Match[str]) -> bool | None:
        is_listed = re.search(r"[A-Z]\d++(?:,| and) $", match.string[max(0, match.start() - 12) : match.start()])
        if match["node"] not in self._values or is_listed or not starts_clause(match):
            return None
        return self._values[match["node"]] == int(match["value"])

    def _moves_at(self, match: re.Match[str]) -> bool | None:
        movers = {self._movers.get(node) for node in re.findall(r"[A-Z]\d++", match["nodes"])}
        is_known = None not in movers and match["player"] in self._movers.values()
        return movers == {match["player"]} if is_known and starts_clause(match) else None


class OutcomeFacts(LabelFacts):
    def __init__(self, game: Board | Piles, players: tuple[str, ...] = ()) -> None:
        self._game, self._players, self._outcomes, self._moves = game, players, game.outcomes(), game.mover()
        self._openings = game.openings()
        self._edges = GraphFacts(game.graph) if isinstance(game, Board) else None

    def certainties(self, sentence: str) -> Iterator[Statement]:
        """A position's outcome does not depend on the move that is being tried."""
        yield from decided(_OUTCOMES, "" if " or " in sentence else sentence, self._have_outcome)
        yield from decided(_LISTED, sentence, self._have_outcome)
        if self._edges:
            yield from self._edges.certainties(sentence)
        elif not NEGATION.search(sentence):
            yield from decided(_LEADS, sentence, self._leads)
            yield from decided(_OPENING, sentence, self._opens)

    def _positions(self, text: str) -> list[str]:
        """None at all, if one of them is no position."""
        positions = [re.sub(", ?", ", ", position) for position in re.findall(_POSITION, text)]
        return positions if all(position in self._outcomes for position in positions) else []

    def _have_outcome(self, match: re.Match[str]) -> bool | None:
        positions, named = self._positions(match["subjects"]), match.groupdict()
        wins, player = bool(match["wins"]), named.get("player")
        if named.get("which"):
            # "Move to K, which is winning" may speak of the move.
            positions = positions[-1:] if player or "position" in match[0] else []
        elif not are_subjects(match) or re.search(r"[\d)A-Z](?:,| and) $", match.string[: match.start()]):
            return None
        if player:
            # After the first move, the second player is on turn.
            is_first_move = re.match(r"(?i:move|opening|option) [A-E] (?:leads to|leaves|gives) \(", match.string)
            if player not in self._players or not is_first_move or positions != self._positions(match.string)[:1]:
                return None
            wins = wins == (player == self._players[1])
        wrong = [position for position in positions if self._outcomes[position] != wins]
        # A first move, or one that ends the game, may be named by where it leads, and then the outcome is turned.
        is_a_move = [not player and (one in self._openings.values() or self._is_an_end(one)) for one in wrong]
        return None if not positions or (wrong and all(is_a_move)) else not wrong

    def _is_an_end(self, position: str) -> bool:
        return isinstance(self._game, Board) and not self._moves(position)

    def _leads(self, match: re.Match[str]) -> bool | None:
        source, *targets = self._positions(match["source"] + match["targets"]) or [""]
        return set(self._moves(source)).issuperset(targets) if targets and starts_clause(match) else None

    def _opens(self, match: re.Match[str]) -> bool | None:
        """A later move may be named in the same way."""
        game, target = self._game, re.sub(", ?", ", ", match["target"])
        if match["move"] not in self._openings or not isinstance(game, Piles):
            return None
        if target == self._openings[match["move"]]:
            return True
        taken, left = game.takes[ord(match["move"]) - ord("A")], map(int, re.findall(r"\d++", target))
        source = "({}, {})".format(*map(sum, zip(taken, left, strict=True)))
        replies = {reply for first in self._openings.values() for reply in (first, *self._moves(first))}
        return None if source in replies else False
