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
from reasoning_core.tasks.games.piles import Piles, positions_left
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

    def moves_from(self, position: str) -> Names:
        require(position in self.outcomes, f"{position} is not a position that is won or lost in this game")
        return self._moves(position) if self._moves else ()

    def require_move(self, position: str, target: str) -> None:
        require(target in self.moves_from(position), f"no move leads from {position} to {target}")

    def require_outcome(self, position: str, wins: bool) -> Names:
        """It returns the moves from the position."""
        moves = self.moves_from(position)
        require(self.outcomes[position] == wins, f"{position} is {'losing' if wins else 'winning'}")
        return moves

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
        require(not known.require_outcome(self.position, self.outcome), f"{self.position} has a move")
        known.establish(self.position)


class Win(Kind):
    """the player on turn wins, by a move to a position that is losing for the other"""

    form = "{position} is winning: move to {target}, which is losing"
    slips = {"target": lambda target, at: _misread((target,), at)}

    position: Position
    target: Position

    def check(self, known: Analysis) -> None:
        known.require_outcome(self.position, wins=True)
        known.require_move(self.position, self.target)
        known.require_outcome(self.target, wins=False)
        known.need(self.target, f"{self.target} is not settled")
        known.establish(self.position)


class Loss(Kind):
    """the player on turn loses, since all the moves lead to positions that are winning for the other"""

    form = "{position} is losing: every move leads to a winning position, namely {targets}"
    slips = {"targets": _one_misread}

    position: Position
    targets: Positions

    def check(self, known: Analysis) -> None:
        moves = known.require_outcome(self.position, wins=False)
        require(set(self.targets) == set(moves), f"those are not the moves from {self.position}")
        for target in moves:
            known.need(target, f"{target} is not settled")
        known.establish(self.position)


class FailedTry(Kind):
    """a move does not win, since it leads to a position that has been found winning for the other player"""

    form = "Trying {position} -> {target} fails"
    slips = Win.slips
    fails = True

    position: Position
    target: Position

    def check(self, known: Analysis) -> None:
        known.require_move(self.position, self.target)
        known.require_outcome(self.target, wins=True)
        known.need(self.target, f"{self.target} is not settled")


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


GAME_RULES: Kinds[Match, Any] = Kinds(Analysis, End, Win, Loss, Worth, FailedTry)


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
    """Try each position's moves until one leads to a losing position. With piles, those that leave least go first."""
    moves, lines, losing = game.mover(), dict[str, int](), set[str]()

    def attempt(position: str, targets: Names) -> Iterator[Kind]:
        for target in sorted(targets, key=positions_left) if isinstance(game, Piles) else targets:
            if target not in lines and losing.isdisjoint(targets):
                yield from settle(target)
                # Where no move is left to try, the position's own line says that all have failed.
                if losing.isdisjoint(targets) and not all(other in lines for other in targets):
                    yield FailedTry(position, target, cites=(lines[target],))

    def settle(position: str) -> Iterator[Kind]:
        yield from attempt(position, targets := moves(position))
        if not targets:
            yield End(position, game.wins_at_end(position))
        elif losing.isdisjoint(targets):
            yield Loss(position, targets, cites=tuple([lines[target] for target in targets]))
        else:
            target = next(filter(losing.__contains__, targets))
            yield Win(position, target, cites=(lines[target],))

    openings = game.openings()
    steps = settle(game.start) if match.question == "winner" else attempt(game.start, tuple(openings.values()))
    # The generators above are lazy, so they see each outcome as soon as its line is out.
    for line, step in enumerate(steps):
        if isinstance(step, End | Win | Loss):
            lines[step.position] = line
            if isinstance(step, Loss) or (isinstance(step, End) and not step.outcome):
                losing.add(step.position)
        yield step
    if match.question == "winner":
        return match.players[game.start in losing]
    return next((move for move, position in openings.items() if position in losing), None)


def minimax_steps(tree: Tree, values: dict[str, int]) -> list[Kind]:
    aims, lines, steps = tree.wants_high(), dict[str, int](), list[Kind]()
    for position, value in values.items():
        cites = tuple([lines[option] for option in tree.options[position] if isinstance(option, str)])
        lines[position] = len(steps)
        steps.append(Worth(position, aims[position], tree.worths(position, values), value, cites=cites))
    return steps
