import gzip
import json
import re
from itertools import product

import pytest

import reasoning_core as rc
from reasoning_core.core.rows import user_row
from reasoning_core.generation import get_source
from reasoning_core.kits.automata.machines import Machine
from reasoning_core.kits.automata.positions import automaton
from reasoning_core.tasks.automata import automaton_run, bracket_completion, regex_relations
from reasoning_core.tasks.automata.automaton_run import Operation, Run
from reasoning_core.tasks.automata.bracket_completion import Nesting
from reasoning_core.tasks.automata.pattern_pairs import TABLE
from reasoning_core.tasks.automata.relation_steps import Comparison

# a swaps D and E, and b swaps E and F.
MACHINE = Machine("DEF", "ab", [[1, 0, 2], [0, 2, 1]], 0)
OPERATIONS = [[Operation("+", 7)] * 3, [Operation("*", 2), Operation("*", 3), Operation("*", 4)]]


def comparison(question, first, second):
    problem = Comparison(question, first, second)
    return user_row(regex_relations.TASK, regex_relations.solve(problem, list(problem.product().visits())))


def run(question, **parts):
    return user_row(automaton_run.TASK, automaton_run.solve(Run(question, MACHINE, "aba", **parts)))


def nesting(question, **parts):
    return user_row(bracket_completion.TASK, bracket_completion.solve(Nesting(question, **parts)))


ROWS = {
    "equal": comparison("equivalence", "a(ba)*", "(ab)*a"),
    "witness": comparison("witness", "a(b|c)?", "a"),
    "state": run("state"),
    "transducer": run("transducer", outputs=[[1, 2, 3], [4, 4, 1]]),
    "modes": run("modes", operations=OPERATIONS, modulus=11, value=5),
    "close": nesting("close", brackets="{[]<"),
    "first_error": nesting("first_error", brackets="([<>)]"),
    "stack": nesting("stack", digits="789", program=["add", "push 2", "roll", "swap", "copy"]),
}


def words(letters, longest):
    return ["".join(word) for length in range(longest + 1) for word in product(letters, repeat=length)]


def language(pattern, among):
    return set(filter(re.compile(pattern).fullmatch, among))


def test_worked_cases():
    assert {name: row["answer"] for name, row in ROWS.items()} == {
        "equal": "yes",
        "witness": "ab",
        "state": "F",
        "transducer": "143",
        "modes": "10",
        "close": "> }",
        "first_error": "5",
        "stack": "7 7 2 2",
    }
    assert all(rc.check_trace(row, row["trace"]).sound for row in ROWS.values())


def test_containment_has_a_direction():
    assert comparison("containment", "ab?", "ab*")["answer"] == "yes"
    assert comparison("containment", "ab*", "ab?")["answer"] == "no"


@pytest.mark.parametrize("law", TABLE["laws"] + TABLE["fork_laws"], ids=lambda law: law["narrow"][0])
def test_each_side_of_a_law_is_one_language_and_the_wide_one_is_larger(law):
    among = words("xyz", 6)
    narrow, wide = ([language(spelling, among) for spelling in law[side]] for side in ("narrow", "wide"))
    assert narrow == [narrow[0]] * len(wide)
    assert wide == [wide[0]] * len(narrow)
    assert narrow[0] < wide[0]


def test_no_count_tells_the_sides_of_a_fork_apart():
    for law in TABLE["fork_laws"]:
        assert list(map(sorted, law["narrow"])) == list(map(sorted, law["wide"]))


def test_respellings_keep_the_language():
    among = words("wxyz", 4)
    for spellings in [*TABLE["repeats"].values(), *[join["spellings"] for join in TABLE["joins"]]]:
        assert all(language(spelling, among) == language(spellings[0], among) for spelling in spellings)


@pytest.mark.parametrize("question", regex_relations.QUESTIONS)
def test_relations_agree_with_trying_every_short_string(question):
    source = get_source(f"regex_relations.{question}", 0, 0, "train")
    for index in range(12):
        solved = source.solve(index)
        problem, last = solved.problem, solved.steps[-1].word
        among = words(sorted(set(filter(str.isalpha, problem.first))), 6)
        first, second = language(problem.first, among), language(problem.second, among)
        assert first == set(filter(automaton(problem.first).matches, among))
        apart = first - second if question == "containment" else first ^ second
        if solved.answer == "yes":
            assert not apart
        else:
            assert bool(re.fullmatch(problem.first, last)) != bool(re.fullmatch(problem.second, last))
            assert all(len(word) >= len(last) for word in apart)
        if question != "witness":
            assert solved.answer == source.label(index)


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("equal", ["Yes.", "true"], ["no"]),
        ("witness", ["ac", '"ab"', "`ab`", r"\boxed{\text{ac}}"], ["a", "aa", "abb", "ab or ac"]),
        ("state", ["f", "State F", "**F**"], ["E", "F or E"]),
        ("transducer", ["1 4 3", "1, 4, 3", "[1, 4, 3]", '"143"'], ["341", "14"]),
        ("modes", ["10", "value = 10"], ["21"]),
        (
            "close",
            [">}", "`> }`", "{ [ ] < > }", r"\boxed{\rangle \}}", "Answer: > }."],
            ["}", "} >", "> } }", "> > }"],
        ),
        ("first_error", ["position 5", "the 5th bracket", "Bracket #5"], ["6", "5 or 6"]),
        ("stack", ["7722", "[7, 7, 2, 2]"], ["2 2 7 7"]),
    ],
)
def test_spellings_of_answers(name, right, wrong):
    assert [reply for reply in right + wrong if rc.score_answer(reply, ROWS[name]) == 1] == right


@pytest.mark.parametrize(
    ("name", "true", "false"),
    [
        ("equal", "In A, a3 can be followed by end, b2.", "In A, a3 can be followed by end, a1."),
        ("equal", "After ab, A expects a3; B expects a1, a3.", "After ab, A expects a1; B expects a1, a3."),
        ("state", "Symbol 2 is b: E -> F.", "Symbol 2 is b: E -> D."),
        ("transducer", "Symbol 2 is b: E -> F, writing 4.", "Symbol 2 is b: E -> F, writing 1."),
        ("modes", "Symbol 2 is b: E -> F, and (1 * 3) mod 11 = 3.", "Symbol 2 is b: E -> F, and (1 * 2) mod 11 = 2."),
        ("close", "Bracket 3 is ], which leaves open {.", "Bracket 3 is ], which leaves open nothing."),
        ("first_error", "Bracket 5 is ), which does not match [.", "Bracket 5 is ), which leaves open (."),
        ("stack", "Instruction 3 is roll, which leaves 7 2 7.", "Instruction 3 is roll, which leaves 2 7 7."),
    ],
)
def test_a_true_line_out_of_turn_is_a_leap_and_a_false_one_is_false(name, true, false):
    row = ROWS[name]
    assert true in row["trace"].split("\n")
    assert rc.check_trace(row, true).steps[0].skips
    assert rc.check_trace(row, false).steps[0].is_false


def test_equivalence_needs_every_string_followed():
    lines = ROWS["equal"]["trace"].split("\n")
    assert lines[-2].endswith("as before.")
    assert rc.check_trace(ROWS["equal"], "\n".join(lines[:-2] + lines[-1:])).steps[-1].skips


def test_any_shortest_witness_may_end_a_trace():
    trace = ROWS["witness"]["trace"].replace("ab", "ac").replace("In A, b2", "In A, c3")
    assert rc.check_trace(ROWS["witness"], trace).sound


def test_every_symbol_permutes_the_states():
    for index in range(20):
        machine = get_source("automaton_run", 3, 0, "train").solve(index).problem.machine
        assert all(sorted(targets) == list(range(len(machine.states))) for targets in machine.targets)


def without_pairs(brackets):
    while (shorter := re.sub(r"\(\)|\[\]|\{\}|<>", "", brackets)) != brackets:
        brackets = shorter
    return brackets


@pytest.mark.parametrize("level", [0, 5])
def test_brackets_agree_with_cancelling_pairs(level):
    for index in range(20):
        solved = get_source("bracket_completion.close", level, 0, "train").solve(index)
        assert not without_pairs(solved.problem.brackets + solved.answer.replace(" ", ""))
        solved = get_source("bracket_completion.first_error", level, 0, "train").solve(index)
        brackets, place = solved.problem.brackets, int(solved.answer)
        assert not without_pairs(brackets[: place - 1]).strip("([{<")
        assert without_pairs(brackets[:place]).strip("([{<")


def test_the_solver_closes_every_bracket_case_of_bbh(shared_data):
    with gzip.open(shared_data / "bbh.jsonl.gz", "rt", encoding="utf-8") as lines:
        cases = [case for case in map(json.loads, lines) if case["task"] == "dyck_languages"]
    assert len(cases) == 125
    for case in cases:
        row = nesting("close", brackets="".join(case["input"].partition("Input:")[2].split()))
        assert row["answer"] == case["target"]
        assert rc.check_trace(row, row["trace"]).sound
