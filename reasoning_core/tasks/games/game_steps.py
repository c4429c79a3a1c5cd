"""The steps of backward induction. "Winning" and "losing" are said of the player who is to move."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Struct

from reasoning_core.core.fields import INTEGER, Field, Integer, Slipping, flipped, listed
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.task import Search
from reasoning_core.kits.graphs.graph import Names
from reasoning_core.kits.graphs.notation import NAME
from reasoning_core.tasks.games.board import Board
from reasoning_core.tasks.games.piles import Piles
from reasoning_core.tasks.games.tree import Tree


class Match(Struct, frozen=True):
    game: Board | Piles | Tree
    players: tuple[str, str]
    """In the order of play."""
    question: Literal["winner", "move", "score"]


def _position(text: str) -> str:
    return text.upper().replace(" ", "").replace(",", ", ")


def _positions(text: str) -> Names:
    return tuple(map(_position, re.findall(rf"(?<!\w)(?:{_POSITION})", text, re.IGNORECASE)))


_POSITION = rf"\(\d{{1,3}}+, ?\d{{1,3}}+\)|P\d{{1,3}}+|{NAME}"
Position = Annotated[str, Field(_POSITION, read=_position)]
Positions = Annotated[Names, listed(Field(_POSITION))._replace(read=_positions)]
Outcome = Annotated[
    bool, Field("winning|losing", lambda text: text.lower() == "winning", lambda wins: "winning" if wins else "losing")
]
Aim = Annotated[bool, Field("max|min", lambda text: text.lower() == "max", lambda high: "max" if high else "min")]


class Analysis(Ledger[Match, Any]):
    """A fact is a position whose outcome or value is settled."""

    def __init__(self, problem: Match) -> None:
        super().__init__(problem)
        game = problem.game
        self.outcomes = {} if isinstance(game, Tree) else game.outcomes()
        self.values = game.values() if isinstance(game, Tree) else {}
        self._moves = None if isinstance(game, Tree) else game.mover()

    def moves_from(self, position: str, wins: bool) -> Names:
        """The moves from a position, of which a step has stated the outcome."""
        require(position in self.outcomes, f"{position} is not a position that is won or lost in this game")
        require(self.outcomes[position] == wins, f"{position} is {'losing' if wins else 'winning'}")
        return self._moves(position) if self._moves else ()

    def support(self, answer: Any) -> None:
        game = self.problem.game
        if isinstance(game, Tree) or self.problem.question == "winner":
            self.need(game.start, "the starting position is not settled")
        elif not self.use((openings := game.openings()).pop(answer)):
            # Exactly one move wins, so it also does to rule out the others.
            for position in openings.values():
                self.need(position, "the position after that move is not settled")


def _misread(taken: Names, at: Slipping) -> str | None:
    """A position from a nearby line that no move from this step's position reaches."""
    barred = (at.step.position, *taken, *at.problem.game.mover()(at.step.position))
    others = [step.position for step in at.steps[max(0, at.position - 6) : at.position] if step.position not in barred]
    return at.rng.choice(others) if others else None


def _one_misread(targets: Names, at: Slipping) -> Names | None:
    place, wrong = at.rng.below(len(targets)), _misread(targets, at)
    return (*targets[:place], wrong, *targets[place + 1 :]) if wrong else None


class End(Kind):
    """the outcome, for the player whose turn it would be, of a node or a pair of pile sizes that has no move"""

    form = "{position} has no move and is {outcome} for the player on turn"
    slips = {"outcome": flipped}

    position: Position
    outcome: Outcome

    def check(self, known: Analysis) -> None:
        require(not known.moves_from(self.position, self.outcome), f"{self.position} has a move")
        known.establish(self.position)


class Win(Kind):
    """the player on turn wins, by a move to a position that is losing for the other"""

    form = "{position} is winning: move to {target}, which is losing"
    slips = {"target": lambda target, at: _misread((target,), at)}

    position: Position
    target: Position

    def check(self, known: Analysis) -> None:
        moves = known.moves_from(self.position, wins=True)
        require(self.target in moves, f"no move leads from {self.position} to {self.target}")
        require(not known.outcomes[self.target], f"{self.target} is winning")
        known.need(self.target, f"{self.target} is not settled")
        known.establish(self.position)


class Loss(Kind):
    """the player on turn loses, since all the moves lead to positions that are winning for the other"""

    form = "{position} is losing: every move leads to a winning position, namely {targets}"
    slips = {"targets": _one_misread}

    position: Position
    targets: Positions

    def check(self, known: Analysis) -> None:
        moves = known.moves_from(self.position, wins=False)
        require(set(self.targets) == set(moves), f"those are not the moves from {self.position}")
        for target in moves:
            known.need(target, f"{target} is not settled")
        known.establish(self.position)


def _another_worth(value: int, at: Slipping) -> int | None:
    others: list[int] = [worth for worth in at.step.worths if worth != value]
    return at.rng.choice(others) if others else None


class Worth(Kind):
    """the value of a position in a tree: the best, for the player on turn, of what its moves are worth"""

    form = "{position} is worth {aim}({worths}) = {value}"
    slips = {"value": _another_worth}

    position: Position
    aim: Aim
    worths: Annotated[tuple[int, ...], listed(INTEGER)]
    value: Integer

    def check(self, known: Analysis) -> None:
        tree, position = known.problem.game, self.position
        require(position in known.values, f"{position} is not a position in a tree with scores")
        assert isinstance(tree, Tree)
        require(self.aim == tree.wants_high()[position], f"the other player moves at {position}")
        worths = tree.worths(position, known.values)
        require(sorted(self.worths) == sorted(worths), f"that is not what the moves from {position} are worth")
        require(self.value == known.values[position], f"that is not the {'greatest' if self.aim else 'least'} of them")
        for option in tree.options[position]:
            if isinstance(option, str):
                known.need(option, f"{option} is not settled")
        known.establish(position)


GAME_RULES: Kinds[Match, Any] = Kinds(Analysis, End, Win, Loss, Worth)


def outcome_steps(game: Board | Piles, outcomes: dict[str, bool], last: str) -> list[Kind]:
    """The lines of the table of outcomes that the position `last` rests on, from the end of the game backwards."""
    moves, lines, steps = game.mover(), dict[str, int](), list[Kind]()

    def settled(position: str) -> int:
        if position not in lines:
            step: Kind
            if not (targets := moves(position)):
                step = End(position, outcomes[position])
            elif outcomes[position]:
                losing = [target for target in targets if not outcomes[target]]
                target = next(filter(lines.__contains__, losing), losing[0])
                step = Win(position, target, cites=(settled(target),))
            else:
                step = Loss(position, targets, cites=tuple(map(settled, targets)))
            lines[position] = len(steps)
            steps.append(step)
        return lines[position]

    settled(last)
    return steps


def search_outcomes(game: Board | Piles, match: Match) -> Search:
    """Try each position's moves in order, until one leads to a losing position. No position is settled twice."""
    moves, lines, losing = game.mover(), dict[str, int](), set[str]()

    def settle(position: str) -> Iterator[Kind]:
        if position in lines:
            return
        targets = moves(position)
        for target in targets:
            if losing.isdisjoint(targets):
                yield from settle(target)
        if not targets:
            wins = game.wins_at_end(position)
            yield End(position, wins)
        elif wins := not losing.isdisjoint(targets):
            target = next(filter(losing.__contains__, targets))
            yield Win(position, target, cites=(lines[target],))
        else:
            yield Loss(position, targets, cites=tuple([lines[target] for target in targets]))
        lines[position] = len(lines)
        if not wins:
            losing.add(position)

    if match.question == "winner":
        yield from settle(game.start)
        return match.players[game.start in losing]
    for move, position in game.openings().items():
        yield from settle(position)
        if position in losing:
            return move
    return None


def minimax_steps(tree: Tree, values: dict[str, int]) -> list[Kind]:
    aims, lines, steps = tree.wants_high(), dict[str, int](), list[Kind]()
    for position, value in values.items():
        cites = tuple([lines[option] for option in tree.options[position] if isinstance(option, str)])
        lines[position] = len(steps)
        steps.append(Worth(position, aims[position], tree.worths(position, values), value, cites=cites))
    return steps
