from collections import Counter
from itertools import combinations, product

import msgspec
import pytest

import reasoning_core as rc
from reasoning_core.generation import get_source
from reasoning_core.kits.graphs.graph import Graph
from reasoning_core.tasks.games.board import Board
from reasoning_core.tasks.games.ctl import Condition, Definition, Query
from reasoning_core.tasks.games.game_steps import Match
from reasoning_core.tasks.games.piles import Piles, losing_counts
from reasoning_core.tasks.games.tree import Tree


def graph(edges):
    names = tuple(sorted(set(edges) - {" "}))
    return Graph(names, [(names.index(a), names.index(b)) for a, b in edges.split()], "edges", True)


def row_of(task, problem, answer):
    return {"id": "", "task": task, "answer": answer, "instance": msgspec.json.encode(problem).decode()}


def game_row(game, question, answer):
    return row_of("game_value", Match(game, ("Ada", "Ben"), question), answer)


def samples(task, count):
    return [get_source(task, level, 0, "train").solve(index) for level in (0, 2.5) for index in range(count)]


BOARD = Board(graph("AB AC BX BY CY CZ"), start="A", goal="X")
WINNER, MOVE = game_row(BOARD, "winner", "Ada"), game_row(BOARD, "move", "C")
TAKE = game_row(Piles(("coin", "bead"), (2, 1), [(1, 0), (2, 1)], stuck_wins=False), "move", "B")
TREE = game_row(Tree({"P1": ["P2", 30], "P2": [50, 40]}, "P1", first_wants_high=True), "score", "40")
DEFINITIONS = [
    Definition("red", True, "reach", Condition("lit")),
    Definition("blue", False, "stay", Condition("red", negated=True, other="warm", joiner="or")),
]
SYSTEM = row_of("model_checking", Query(graph("AB BC CD DD EA EE"), {"lit": [2], "warm": [0]}, DEFINITIONS, 0), "no")
END = "{} has no move and is winning for the player on turn"
C_LOSES = [END.format("Y"), END.format("Z"), "C is losing: every move leads to a winning position, namely Z, Y"]
RED = [
    "For red, start from the states that are lit: C",
    "Add to red: B",
    "Add to red: A",
    "So these states are red: A, B, C",
]
BLUE = "For blue, start from the states that are not red or warm: A, D, E"


@pytest.mark.parametrize(
    ("row", "lines"),
    [
        (WINNER, [*C_LOSES, "A is winning: move to C, which is losing"]),
        (MOVE, C_LOSES),
        (MOVE, ["X has no move and is losing for the player on turn", "B is winning: move to X, which is losing"]),
        (TAKE, ["(0,0) has no move and is losing for the player on turn"]),
        (TREE, ["P2 is worth min(40, 50) = 40", "P1 is worth max(40, 30) = 40"]),
        (SYSTEM, [RED[0], "Add to red: B", "add to red: a and b", RED[-1], BLUE, "Drop from blue: A"]),
        (SYSTEM, [*RED, BLUE, "Drop from blue: A"]),
    ],
)
def test_hand_worked_traces_are_sound(row, lines):
    assert rc.check_trace(row, "\n".join([*lines, f"Answer: {row['answer']}"])).sound
    assert not rc.check_trace(row, "\n".join([*lines[:-1], f"Answer: {row['answer']}"])).sound


@pytest.mark.parametrize(
    ("row", "lines", "reason"),
    [
        (WINNER, [END.format("X")], "X is losing"),
        (WINNER, ["A is winning: move to B, which is losing"], "B is winning"),
        (WINNER, ["A is winning: move to C, which is losing"], "C is not settled"),
        (WINNER, ["C is losing: every move leads to a winning position, namely Y"], "not the moves"),
        (WINNER, ["Trying A -> C fails"], "C is losing"),
        (WINNER, ["Trying A -> Y fails"], "no move leads"),
        (WINNER, ["Trying A -> B fails"], "B is not settled"),
        (WINNER, ["P2 is worth min(40, 50) = 40"], "not a position"),
        (TREE, ["P2 is worth max(40, 50) = 50"], "the other player"),
        (TREE, ["P1 is worth max(40, 30) = 40"], "P2 is not settled"),
        (SYSTEM, [RED[0], "Add to red: E"], "E is not red"),
        (SYSTEM, [RED[0], "Add to red: A"], "does not follow"),
        (SYSTEM, [RED[0], RED[-1]], "still states"),
        (SYSTEM, [BLUE], "red states are not settled"),
    ],
)
def test_false_and_leaping_lines_are_told_apart(row, lines, reason):
    step = rc.check_trace(row, "\n".join(lines)).steps[len(lines) - 1]
    assert step.verdict == "invalid"
    assert reason in step.reason


@pytest.mark.parametrize(
    ("row", "right", "wrong"),
    [
        (WINNER, ["ada", "Ada wins.", "the first player", "The winner is Ada"], ["Ben", "second player", "Ada or Ben"]),
        (MOVE, ["c", "node C", "A -> C", "move to C", "Move from A to C"], ["A", "B", "B -> C", "B or C"]),
        (TAKE, ["b", "Move B", "take 2 coins and 1 bead", "B: take 2 coins and 1 bead"], ["A", "take 1 coin"]),
        (TREE, ["40", "40 points"], ["50"]),
    ],
)
def test_spellings_of_answers(row, right, wrong):
    assert [reply for reply in right + wrong if rc.score_answer(f"<answer>{reply}</answer>", row) == 1] == right


def test_a_search_shows_the_moves_that_fail():
    assert rc.search_trace(MOVE).splitlines() == [
        "X has no move and is losing for the player on turn",
        "B is winning: move to X, which is losing",
        "Trying A -> B fails",
        END.format("Y"),
        "Trying C -> Y fails",
        END.format("Z"),
        "C is losing: every move leads to a winning position, namely Y, Z",
        "Answer: C",
    ]


def test_a_search_of_piles_first_tries_the_move_that_leaves_least():
    assert rc.search_trace(TAKE).splitlines() == [
        "(0, 0) has no move and is losing for the player on turn",
        "Answer: B",
    ]


def test_the_auditor_refuses_a_winning_move_that_is_not_the_only_one():
    audit = pytest.importorskip("reasoning_core.audit.games")
    prompt = (
        "Two piles hold 2 coins and 1 bead. Ada and Ben take turns, Ada first. "
        "A turn is one of these moves, made in full:\nA: take {}\nB: take 2 coins and 1 bead\n"
        "A player who cannot move loses. Exactly one first move lets Ada force a win. Give its letter."
    )
    assert audit.game_value(prompt.format("1 coin"), "B")
    assert not audit.game_value(prompt.format("2 coins"), "B")


def test_losing_piles_of_a_known_game():
    assert losing_counts([(1, 0), (2, 0)], False, (7, 0)) == {(0, 0), (3, 0), (6, 0)}
    assert losing_counts([(1, 0), (2, 0)], True, (7, 0)) == {(1, 0), (4, 0), (7, 0)}


@pytest.mark.parametrize("stuck_wins", [False, True])
def test_losing_piles_agree_with_playing_everything_out(stuck_wins):
    for takes in ([(0, 4), (1, 0)], [(3, 1), (0, 2), (1, 4)], [(0, 1), (4, 4)]):
        piles = Piles(("coin", "bead"), (6, 5), takes, stuck_wins)
        assert piles.outcomes() == {position: wins(piles, piles.mover(), position) for position in piles.outcomes()}


def wins(game, moves, position):
    if not moves(position):
        return game.stuck_wins if isinstance(game, Piles) else position != game.goal
    return any(not wins(game, moves, target) for target in moves(position))


def minimax(tree, option, high):
    if isinstance(option, int):
        return option
    return (max if high else min)(minimax(tree, below, not high) for below in tree.options[option])


def test_games_agree_with_playing_everything_out():
    for solved in samples("game_value", 20):
        match, game = solved.problem, solved.problem.game
        if match.question == "score":
            assert solved.answer == str(minimax(game, game.start, game.first_wants_high))
        elif match.question == "winner":
            assert solved.answer == match.players[not wins(game, game.mover(), game.start)]
        else:
            assert [solved.answer] == [move for move, to in game.openings().items() if not wins(game, game.mover(), to)]


def test_no_two_of_five_moves_are_a_period_of_the_losing_positions():
    for index in range(10):
        piles = get_source("game_value.piles", 5, 0, "train").solve(index).problem.game
        losing = losing_counts(piles.takes, piles.stuck_wins, (23, 23))
        starts = [counts for counts in losing if min(counts) >= 19]
        assert len(piles.takes) == 5
        for (a, b), (c, d) in combinations(piles.takes, 2):
            assert any((one - a - c, other - b - d) not in losing for one, other in starts)


def test_long_chains_have_a_guard_that_is_a_label_and_need_few_candidates():
    rejections = Counter()
    for index in range(30):
        query = get_source("model_checking", 5, 0, "train").solve(index, rejections).problem
        assert any(definition.guard and definition.guard.word in query.labels for definition in query.definitions)
    assert rejections.total() < 30 * 40


def lassos(successors, path):
    """Each run from a path, up to its first repeated state. CTL has a witness among these if it has any."""
    for state in successors[path[-1]]:
        yield from [[*path, state]] if state in path else lassos(successors, [*path, state])


def meets(condition, meanings, state):
    if condition is None:
        return True
    parts = [(state in meanings[condition.word]) != condition.negated]
    parts += [state in meanings[condition.other]] if condition.other else []
    return all(parts) if condition.joiner == "and" else any(parts)


def run_meets(definition, meanings, run):
    targets = [meets(definition.target, meanings, state) for state in run]
    if definition.tense in ("next", "stay"):
        return targets[1] if definition.tense == "next" else all(targets)
    return any(targets) and all(meets(definition.guard, meanings, state) for state in run[: targets.index(True)])


def test_fixed_points_agree_with_listing_the_runs():
    for solved in samples("model_checking", 12):
        query = solved.problem
        successors, system = query.graph.successors(), query.solved()
        meanings = {word: set(states) for word, states in query.labels.items()}
        for definition, state in product(query.definitions, range(len(successors))):
            runs = [run_meets(definition, meanings, run) for run in lassos(successors, [state])]
            holds = all(runs) if definition.every else any(runs)
            assert holds == bool(system.meanings[definition.term] >> state & 1)
            meanings.setdefault(definition.term, set()).update([state] * holds)
        assert solved.answer == ("yes" if query.state in meanings[query.definitions[-1].term] else "no")
