import ast
import gzip
import json
import re
from itertools import permutations, product

import msgspec
import pytest

import reasoning_core as rc
from reasoning_core.core.errors import Undecided
from reasoning_core.core.grader import Grader
from reasoning_core.core.trace_check import check_reply
from reasoning_core.kits.constraints.clues import Clue, holds
from reasoning_core.kits.constraints.puzzle import Puzzle
from reasoning_core.kits.constraints.solver import Solver
from reasoning_core.registry import get_task
from reasoning_core.tasks.constraints.knights_knaves import STATES, statement

# Ann says that Bob is a knave. Bob says that they are both knaves.
ISLAND = Puzzle(
    ("Ann", "Bob"), 2, (Clue("says_all", (1, 0), (0,)), Clue("says_all", (0, 1, 1), (0, 0))), 0, states=STATES
)
SEATS = Puzzle(
    ("Ann", "Bob", "Cy"),
    3,
    (Clue("after", (0, 1)), Clue("not_at", (2,), (0,)), Clue("distance", (0, 2), (1,))),
    asked=1,
    groups=((0, 1, 2),),
    place="in seat",
)
GRID = Puzzle(("Ann", "the cat owner", "the dog owner"), 2, (), 0, among=(1, 2), options=("cat", "dog"), place="in hut")


def verdicts(task, puzzle, answer, *lines):
    report = check_reply(Grader(get_task(task), puzzle, answer), "\n".join(lines))
    return ["leap" if step.skips else step.verdict for step in report.steps]


def test_a_case_is_supposed_refuted_and_forgotten():
    case = ["Suppose Ann is a knave.", "By clue 1, Bob is a knight.", "Clue 2 cannot be met: a contradiction."]
    ending = ["So instead, Ann is a knight.", "Answer: knight"]
    assert verdicts("knights_knaves", ISLAND, "knight", *case, *ending) == ["valid"] * 5
    assert verdicts("knights_knaves", ISLAND, "knight", *case[:2], *ending)[2:] == ["leap", "leap"]
    assert verdicts("knights_knaves", ISLAND, "knight", "Suppose Ann is a knight.", "Answer: knight")[1] == "leap"
    dropped = [*case[:2], "That settles nothing yet, so set it aside.", "By clue 1, Ann is a knave."]
    assert verdicts("knights_knaves", ISLAND, "knight", *dropped) == ["valid"] * 3 + ["invalid"]


def test_a_leap_out_of_a_case_closes_it():
    lines = ["Suppose Ann is a knave.", "So instead, Ann is a knight.", "By clue 1, Bob is a knave."]
    assert verdicts("knights_knaves", ISLAND, "knight", *lines) == ["valid", "leap", "leap"]


def test_places_are_narrowed_by_clues_and_by_elimination():
    lines = [
        "By clue 1, Bob is in seat 2 or 3.",
        "By clue 2, Cy is not in seat 1.",
        "No other can go there, so Ann is in seat 1.",
        "By clue 3, Cy is in seat 2.",
        "Leaving out what is taken, Bob is in seat 3.",
        "Answer: 3",
    ]
    assert verdicts("ordering", SEATS, "3", *lines) == ["valid"] * 6
    assert verdicts("ordering", SEATS, "3", "By clue 1, Bob is in seat 3.") == ["leap"]
    assert verdicts("ordering", SEATS, "3", "By clue 1, Bob is in seat 2.") == ["invalid"]
    assert verdicts("ordering", SEATS, "3", lines[2]) == ["leap"]


def test_the_solver_refuses_open_and_contradictory_clues():
    for clues in ([], [Clue("clause", (0,), (0,)), Clue("clause", (0,), (1,))]):
        with pytest.raises(Undecided):
            Solver(1, 2, (), clues).solve()


def test_a_speaker_names_themself_in_the_first_person():
    assert statement(ISLAND.names, ISLAND.clues[1]) == 'Bob says, "Ann is a knave and I am a knave."'
    assert (
        statement(ISLAND.names, Clue("says_iff", (1, 0, 1), (1, 1), 6)) == 'Bob says, "Ann and I are of the same kind."'
    )


@pytest.mark.parametrize(
    ("task", "puzzle", "right", "wrong"),
    [
        ("knights_knaves", ISLAND, ["knight", "A Knight.", "Ann is a knight"], ["not a knight", "knight or knave"]),
        ("ordering", SEATS, ["3", "seat 3", "third", "3rd place", "Bob sits in seat three"], ["2", "3 or 2", "3.5"]),
        (
            "logic_grid",
            GRID,
            ["cat", "The cat", "Ann owns the cat", "the cat owner"],
            ["dog", "not the cat", "cat, dog"],
        ),
    ],
)
def test_answer_spellings(task, puzzle, right, wrong):
    grader = Grader(get_task(task), puzzle, right[0])
    assert [reply for reply in right + wrong if grader.grade(f"<answer>{reply}</answer>").correct] == right


def test_backtracking_finds_one_order_with_the_answer():
    for index in range(12):
        row = rc.generate("ordering", index=index)
        puzzle, orders = msgspec.json.decode(row["instance"], type=Puzzle), [()]
        for person in range(len(puzzle.names)):
            clues = [clue for clue in puzzle.clues if max(clue.variables) == person]
            longer = [(*order, place) for order in orders for place in range(puzzle.size) if place not in order]
            orders = [order for order in longer if all(holds(clue, order, puzzle.size) for clue in clues)]
        assert [str(order[puzzle.asked] + 1) for order in orders] == [row["answer"]]


@pytest.mark.parametrize("task", ["logic_grid", "knights_knaves", "satisfiability"])
def test_brute_force_finds_one_solution_with_the_answer(task):
    for index in range(20):
        row = rc.generate(task, 0 if task == "logic_grid" else 1, index=index)
        puzzle = msgspec.json.decode(row["instance"], type=Puzzle)
        groups = puzzle.groups or [(variable,) for variable in range(len(puzzle.names))]
        answers = []
        for ways in product(*(permutations(range(puzzle.size), len(group)) for group in groups)):
            values = dict(zip(sum(groups, ()), sum(ways, ()), strict=True))
            if all(holds(clue, values, puzzle.size) for clue in puzzle.clues):
                answers.append(puzzle.answer([1 << values[variable] for variable in range(len(values))]))
        assert answers == [row["answer"]]


def records(shared_data, name, task=""):
    with gzip.open(shared_data / name, "rt") as lines:
        return [record for record in map(json.loads, lines) if record.get("task", "").startswith(task)]


def checked_answer(task, puzzle):
    """The solver's answer, if the checker accepts every step of its search."""
    task = get_task(task)
    solver = Solver.of(puzzle)
    answer = puzzle.answer(solver.solve(puzzle))
    trace = "\n".join([*task.trace_rules.lines(puzzle, solver.steps), f"Answer: {answer}"])
    assert check_reply(Grader(task, puzzle, answer), trace).sound, trace
    return answer


def said(speaker, claim):
    operator, *parts = claim
    if operator in ("telling-truth", "lying"):
        parts = [claim]
    signs = [int(kind == "telling-truth") for kind, _ in parts]
    signs[0] ^= operator in ("not", "->")
    relation = {"or": "says_any", "->": "says_any", "<=>": "says_iff"}.get(operator, "says_all")
    return Clue(relation, (*(person for _, person in parts), speaker), tuple(signs))


def test_outside_knights(shared_data):
    quizzes = records(shared_data, "knights.jsonl.gz")
    assert len(quizzes) == 150
    for quiz in quizzes:
        clues = tuple(said(*pair) for pair in enumerate(ast.literal_eval(quiz["statements"])))
        for asked, is_knight in enumerate(quiz["solution"]):
            puzzle = Puzzle(tuple(quiz["names"]), 2, clues, asked, states=STATES)
            assert checked_answer("knights_knaves", puzzle) == ("knight" if is_knight else "knave")


def test_outside_liars(shared_data):
    questions = records(shared_data, "bbh.jsonl.gz", "web_of_lies")
    assert len(questions) == 125
    for question in questions:
        claims = re.findall(r"(?:(\w+) says )?(\w+) (lies|tells the truth)\.", question["input"])
        names, clues = tuple(speaker or subject for speaker, subject, _ in claims), []
        for speaker, subject, verb in claims:
            people = tuple(names.index(name) for name in (subject, speaker) if name)
            clues.append(Clue("says_all" if speaker else "clause", people, (int(verb != "lies"),)))
        asked = names.index(re.search(r"Does (\w+)", question["input"])[1])
        answer = checked_answer("knights_knaves", Puzzle(names, 2, tuple(clues), asked, states=STATES))
        assert (answer == "knight") == (question["target"] == "Yes")


def order_clue(sentence, names):
    """Places count from the left, the oldest, the cheapest or the winner."""
    name = "|".join(sorted(names, key=len, reverse=True))
    things = tuple(names.index(found) for found in re.findall(rf"\b(?:{name})\b", sentence))
    from_the_end = re.search("right|new|more expensive|most expensive|below|last", sentence)
    if len(things) == 2:
        return Clue("after", things[::-1] if from_the_end else things)
    rank = next((rank for rank, word in enumerate(["second", "third", "fourth"], 1) if word in sentence), 0)
    return Clue("at", things, (len(names) - 1 - rank if from_the_end else rank,))


def test_outside_orderings(shared_data):
    questions = records(shared_data, "bbh.jsonl.gz", "logical_deduction")
    assert len(questions) == 250
    for question in questions:
        story, options = question["input"].split("\nOptions:\n")
        listing, *sentences = story.split(". ")[2:]
        names = tuple(re.sub("^(and )?(an? )?", "", name) for name in listing.split(": ")[1].split(", "))
        clues = tuple(order_clue(sentence, names) for sentence in sentences)
        true = []
        for option in options.split("\n"):
            claim = order_clue(option[4:], names)
            puzzle = Puzzle(names, len(names), clues, claim.variables[0], (tuple(range(len(names))),), place="in place")
            if checked_answer("ordering", puzzle) == str(claim.numbers[0] + 1):
                true.append(option[:3])
        assert true == [question["target"]]


def test_the_first_number_of_a_list_is_no_place():
    for index in range(60):
        row = rc.generate("ordering", index=index)
        assert rc.grade(row["prompt"], row).reason in ("no_answer", "unreadable"), row["id"]
