"""Audit `game_value` and `model_checking`: clingo works out who wins each position, and where each property holds."""

import re
from typing import Any

import networkx as nx

from reasoning_core.audit.answer_sets import answer_sets
from reasoning_core.audit.graphs import PHRASEBOOK, read_graphs
from reasoning_core.audit.phrasebook import Reading
from reasoning_core.core.errors import Unreadable

_GAMES = PHRASEBOOK.extended_from_file("game_value")
_SYSTEMS = PHRASEBOOK.extended_from_file("model_checking")

_ON_A_GRAPH = ["token_moves_by_turns", "ends", "who_wins", "only_winning_move"]
_WITH_PILES = ["piles_taken_by_turns", "piles", "moves_are_whole", "moves_repeat", "move", "stuck"]
_IN_A_TREE = ["tree_descended_by_turns", "aims", "numbers_are_scores", "tree_heading", "branch", "score"]
# `won` and `lost` are for the player on turn. Neither holds where best play never ends.
_WINNING = """
won(P) :- move(P, _, Q), lost(Q).
lost(P) :- move(P, _, _), won(Q) : move(P, _, Q).
winner(first) :- start(P), won(P).
winner(second) :- start(P), lost(P).
opening(M) :- start(P), move(P, M, Q), lost(Q).
#show winner/1. #show opening/1.
"""
_TAKING = """
at(P) :- start(P).
move((A, B), M, (A - X, B - Y)) :- at((A, B)), take(M, X, Y), X <= A, Y <= B.
at(Q) :- move(_, _, Q).
stuck(P) :- at(P), not move(P, _, _).
"""
# The maximiser can make sure of the claimed score, but not of one more.
_MINIMAX = """
turn(Q, 1 - Maximises) :- turn(P, Maximises), option(P, Q).
bar(S; S + 1) :- claimed(S).
secures(S, B) :- leaf(S), bar(B), S >= B.
secures(P, B) :- turn(P, 1), option(P, Q), secures(Q, B).
secures(P, B) :- turn(P, 0), option(P, _), bar(B), secures(Q, B) : option(P, Q).
right :- root(P), claimed(S), secures(P, S), not secures(P, S + 1).
#show right/0.
"""

_OPERATORS = ("next", "eventually", "always", "until")
_ABOUT_A_SYSTEM = ["nodes_are_states", "runs_are_endless_and_include_their_start", "label", "question", *_OPERATORS]
# Some or every successor of S has a property. `always` is worked out as the complement of escaping.
_ONWARD = {"some": "edge(S, T), {0}(T)", "every": "state(S), {0}(T) : edge(S, T)"}
_DUAL = {"some": "every", "every": "some"}
_RULES = {
    "next": "is_{name}(S) :- {to_goal}.",
    "eventually": "is_{name}(S) :- goal_{name}(S). is_{name}(S) :- {onward}.",
    "until": "is_{name}(S) :- goal_{name}(S). is_{name}(S) :- meanwhile_{name}(S), {onward}.",
    "always": """escapes_{name}(S) :- state(S), not goal_{name}(S). escapes_{name}(S) :- {to_escape}.
        is_{name}(S) :- state(S), not escapes_{name}(S).""",
}


def _fact(reading: Reading, slot: str) -> str:
    """What the only sentence with this slot says."""
    said = [sentence.slots[slot] for sentence in reading if slot in sentence.slots]
    if len(said) != 1:
        raise Unreadable(f"the prompt gives `{slot}` {len(said)} times")
    return said[0]


def _board(graph: Any, reading: Reading) -> list[str]:
    winning, losing = (re.split(", | or ", _fact(reading, slot)) for slot in ("winning", "losing"))
    dead_ends = [node for node in graph if not graph.out_degree(node)]
    if not nx.is_directed_acyclic_graph(graph) or sorted(winning + losing) != sorted(dead_ends):
        raise Unreadable("the prompt does not say how every game ends")
    program = [f'start("{_fact(reading, "start")}").']
    program += [f'move("{tail}", "{head}", "{head}").' for tail, head in graph.edges]
    return program + [f'lost("{node}").' for node in winning] + [f'won("{node}").' for node in losing]


def _amounts(text: str) -> dict[str, str]:
    return {thing.removesuffix("s"): count for count, thing in re.findall(r"(\d+) ([a-z]+)", text)}


def _piles(reading: Reading) -> list[str]:
    reading.one("moves_are_whole")
    piles = _amounts(_fact(reading, "piles"))
    program = [_TAKING, f"start(({', '.join(piles.values())}))."]
    program.append("won(P) :- stuck(P)." if _fact(reading, "stuck") == "wins" else "lost(P) :- stuck(P).")
    for move in reading.every("move"):
        taken = _amounts(move["taken"])
        if not taken.keys() <= piles.keys():
            raise Unreadable(f"move {move['move']} takes from an unknown pile")
        program.append(f'take("{move["move"]}", {", ".join(taken.get(thing, "0") for thing in piles)}).')
    return program


def _is_the_score(answer: str, reading: Reading) -> bool:
    reading.one("numbers_are_scores")
    first, high, low, root = (_fact(reading, slot) for slot in ("first", "high", "low", "root"))
    branches = {branch["position"]: branch["options"].split(", ") for branch in reading.every("branch")}
    options = [option for listed in branches.values() for option in listed]
    if first not in (high, low) or sorted(branches) != sorted([root, *(one for one in options if one[0] == "P")]):
        raise Unreadable("the players or the positions do not make a game tree")
    if answer not in options or not answer.isdigit():
        return False
    program = [_MINIMAX, f"claimed({answer}). root({root.lower()}). turn({root.lower()}, {int(first == high)})."]
    program += [f"option({at}, ({'; '.join(listed)})).".lower() for at, listed in branches.items()]
    program += [f"leaf({option})." for option in options if option.isdigit()]
    return answer_sets("\n".join(program)) == [{"right"}]


def game_value(prompt: str, answer: str) -> bool:
    if "directed graph" in prompt:
        (graph,), reading = read_graphs(prompt, 1, _ON_A_GRAPH, _GAMES)
        program, naming = _board(graph, reading), "destination node"
    else:
        is_tree = bool(re.search(r"(?m)^P\d+: ", prompt))
        allowed = _IN_A_TREE if is_tree else [*_WITH_PILES, "who_wins", "only_winning_move"]
        _, reading = read_graphs(prompt, 0, allowed, _GAMES)
        if is_tree:
            reading.one("score")
            return _is_the_score(answer, reading)
        program, naming = _piles(reading), "letter"

    turns = reading.one("token_moves_by_turns", "piles_taken_by_turns").slots
    first = turns["first"]
    players = {turns.get("player", first), turns["other"]}
    if len(players) != 2 or first not in players:
        raise Unreadable("the game does not have two players")
    question, asked = reading.one("who_wins", "only_winning_move")
    (found,) = answer_sets("\n".join([_WINNING, *program]))
    if question == "who_wins":
        return answer in players and f"winner({'first' if answer == first else 'second'})" in found
    return asked == {"asked": first, "naming": naming} and found == {"winner(first)", f'opening("{answer}")'}


def _condition(head: str, text: str, known: set[str]) -> list[str]:
    """Rules that make `head` hold in the states that fit a text such as `lit or not red`."""
    if not known.issuperset(re.split(" and | or ", text.replace("not ", ""))):
        raise Unreadable(f"{text!r} uses a word that has not been defined")
    bodies = re.sub(r"\b(?!(?:not|and|or)\b)([a-z]+)", r"is_\1(S)", text).replace(" and ", ", ").split(" or ")
    return [f"{head}(S) :- state(S), {body}." for body in bodies]


def model_checking(prompt: str, answer: str) -> bool:
    (graph,), reading = read_graphs(prompt, 1, _ABOUT_A_SYSTEM, _SYSTEMS)
    reading.one("runs_are_endless_and_include_their_start")
    if not graph.is_directed() or not all(degree for _, degree in graph.out_degree):
        raise Unreadable("a run cannot go on from every state")
    program = ["state(S) :- edge(S, _).", *(f'edge("{tail}", "{head}").' for tail, head in graph.edges)]
    known: set[str] = set()
    for meaning, slots in reading:
        if meaning not in ("label", *_OPERATORS):
            continue
        if (name := slots["name"]) in known:
            raise Unreadable(f"{name} is defined twice")
        if meaning == "label":
            program += [f'is_{name}("{state}").' for state in slots["states"].split(", ")]
        else:
            for part in ("goal", "meanwhile") if meaning == "until" else ("goal",):
                program += _condition(f"{part}_{name}", slots[part], known)
            onward, dual = _ONWARD[slots["runs"]].format, _ONWARD[_DUAL[slots["runs"]]].format
            bodies = {"to_goal": onward(f"goal_{name}"), "onward": onward(f"is_{name}")}
            program.append(_RULES[meaning].format(name=name, to_escape=dual(f"escapes_{name}"), **bodies))
        known.add(name)
    asked = reading.one("question").slots
    if asked["name"] not in known or asked["start"] not in graph:
        raise Unreadable("the question is about an unknown state or word")
    program.append(f'holds :- is_{asked["name"]}("{asked["start"]}"). #show holds/0.')
    return answer_sets("\n".join(program)) == [{"yes": {"holds"}, "no": set()}.get(answer)]
