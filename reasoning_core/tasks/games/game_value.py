"""Who wins a finite game, by which move, or with what score."""

import re
from collections.abc import Sequence
from typing import Any

from reasoning_core.core.answer_types import AnswerType, Label, Number
from reasoning_core.core.answers import unwrap
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.graphs.renderings import describe
from reasoning_core.kits.names.inflection import with_s
from reasoning_core.kits.names.people import FIRST_NAMES
from reasoning_core.tasks.games.board import Board, draw_board
from reasoning_core.tasks.games.facts import OutcomeFacts, TreeFacts
from reasoning_core.tasks.games.game_steps import GAME_RULES, Match, minimax_steps, outcome_steps, search_outcomes
from reasoning_core.tasks.games.piles import MOVE_NAMES, Counts, Piles, draw_piles
from reasoning_core.tasks.games.tree import Tree, draw_tree

PHRASES = read_phrases(__file__)
SCORE = Number(unit="points?")


class Choice(Label):
    """A label, without the words around it that match `padding`."""

    def __init__(self, labels: Sequence[str], synonyms: dict[str, str], padding: str) -> None:
        super().__init__(*labels, synonyms=synonyms)
        self._padding = re.compile(padding, re.IGNORECASE)

    def read(self, problem: Any, text: str) -> str:
        return super().read(problem, self._padding.sub("", unwrap(text)))


def _amounts(piles: Piles, counts: Counts) -> str:
    pairs = zip(counts, piles.things, strict=True)
    return " and ".join([f"{count} {thing if count == 1 else with_s(thing)}" for count, thing in pairs if count])


def _rules(problem: Match, say: Say) -> str:
    game, (first, second) = problem.game, problem.players
    if isinstance(game, Board):
        moves = game.mover()
        traps = " or ".join([node for node in game.graph.names if not moves(node) and node != game.goal])
        play = say(PHRASES["token"], first=first, second=second, start=game.start, goal=game.goal, traps=traps)
        return say(PHRASES["board"], graph=describe(game.graph, say), play=play)
    if isinstance(game, Piles):
        lettered = zip(MOVE_NAMES, game.takes, strict=False)
        takes = "\n".join([f"{name}: take {_amounts(game, take)}" for name, take in lettered])
        amounts, fate = _amounts(game, game.counts), "wins" if game.stuck_wins else "loses"
        return say(PHRASES["piles"], first=first, second=second, amounts=amounts, moves=takes, fate=fate)
    lines = "\n".join([f"{position}: {', '.join(map(str, options))}" for position, options in game.options.items()])
    high, low = (first, second) if game.first_wants_high else (second, first)
    return say(PHRASES["tree"], first=first, start=game.start, high=high, low=low, lines=lines)


class GameValue(Task[Match, Any, Any]):
    spec = Spec(
        name="game_value",
        version=1,
        golden="b076b6823d06a0f6",
        summary="Solve a game on a graph, with piles or on a tree: who wins, by which move, or with what score.",
        level_changes="More layers in the graph, larger piles and more positions in the tree.",
        grading="The player, the only winning move, or the score.",
        trace_shows="The outcome or value of each position that the answer rests on, from the end of the game back.",
        auditor="reasoning_core.audit.games:game_value",
        audited_by="clingo",
        probes="reasoning_core.probes.games:GAME_VALUE",
        variants=("graph", "piles", "tree", "winner", "move"),
        max_level=20,
        labels=("first", "second"),
    )
    problem_type = Match
    trace_rules = GAME_RULES

    def sample(self, draw: Draw) -> Solved[Match, Any]:
        first, second = draw.sample(FIRST_NAMES, 2)
        kind = draw.pick("graph", "piles") if draw.asked("winner", "move") else draw.pick("graph", "piles", "tree")
        if kind == "tree":
            tree = draw_tree(draw)
            values = tree.values()
            return Solved(Match(tree, (first, second), "score"), str(values[tree.start]), minimax_steps(tree, values))
        first_wins = None if draw.pick("winner", "move") == "move" else draw.label == "first"
        game = draw_board(draw, first_wins) if kind == "graph" else draw_piles(draw, first_wins)
        outcomes = game.outcomes()
        if first_wins is None:
            ((move, position),) = [opening for opening in game.openings().items() if not outcomes[opening[1]]]
            return Solved(Match(game, (first, second), "move"), move, outcome_steps(game, outcomes, position))
        winner = first if outcomes[game.start] else second
        return Solved(Match(game, (first, second), "winner"), winner, outcome_steps(game, outcomes, game.start))

    def search(self, problem: Match) -> Search | None:
        return None if isinstance(problem.game, Tree) else search_outcomes(problem.game, problem)

    def split_key(self, problem: Match) -> str:
        return problem.game.key()

    def facts(self, problem: Match) -> Facts:
        game, players = problem.game, problem.players
        return TreeFacts(game, players) if isinstance(game, Tree) else OutcomeFacts(game, players)

    def word(self, problem: Match, say: Say) -> str:
        rules = _rules(problem, say)
        form = "letter" if isinstance(problem.game, Piles) else "destination node"
        return f"{rules}\n\n{say(PHRASES[problem.question], first=problem.players[0], form=form)}"

    def variants_of(self, problem: Match) -> tuple[str, ...]:
        if isinstance(problem.game, Tree):
            return ("tree",)
        return "graph" if isinstance(problem.game, Board) else "piles", problem.question

    def answer_type_of(self, problem: Match) -> AnswerType[Any]:
        game, (first, second) = problem.game, problem.players
        if isinstance(game, Tree):
            return SCORE
        if problem.question == "winner":
            padding = r"^(?:the winner is |the )|(?<=first) player|(?<=second) player| (?:wins|will win)\b"
            return Choice(problem.players, {"first": first, "second": second}, padding)
        verb = r"^(?:moves? (?:the token )?|go |play |option )?"
        if isinstance(game, Board):
            origin = rf"(?:(?:from )?(?:node )?{game.start} ?(?:-{{1,2}}>|→|to) ?|to )?(?:node )?"
            return Choice(list(game.openings()), {}, verb + origin)
        spelt = {_amounts(game, take): name for name, take in zip(MOVE_NAMES, game.takes, strict=False)}
        return Choice(list(game.openings()), spelt, verb + "(?:take )?")


TASK = GameValue()
