from itertools import product

import msgspec
import pytest

import reasoning_core as rc
from reasoning_core.core.rng import Rng
from reasoning_core.engines.earley import Chart
from reasoning_core.registry import get_task
from reasoning_core.tasks.grammars.language import Request, Sentence
from reasoning_core.tasks.grammars.parsing import Question

SUMS = "S -> S + S | [ S ] | x"
NESTED = "S -> A S b | c\nA -> a A | ε"
PAIRS = "S -> A A\nA -> a | a B\nB -> b | c B"


def row_of(task, problem, answer):
    instance = msgspec.json.encode(problem).decode()
    return {"task": task, "instance": instance, "answer": answer, "prompt": get_task(task).prompt(problem)}


STRING = row_of("grammar_generation", Request(PAIRS, 5, {3: "a"}, {"c": 1}), "a b a c b")


def last_verdict(row, *lines):
    step = rc.check_trace(row, "\n".join(lines)).steps[-1]
    return "skips" if step.skips else step.verdict


@pytest.mark.parametrize(
    "row",
    [
        row_of("parsability", Sentence(SUMS, "x + x + x"), "ambiguous"),
        row_of("parsability", Sentence(SUMS, "x + x ]"), "unparsable"),
        row_of("parsability", Sentence(SUMS, "x +"), "unparsable"),
        row_of("parsability", Sentence(SUMS, "+"), "unparsable"),
        row_of("parsability", Sentence("S -> a S | ε", ""), "unambiguous"),
        row_of("parsability", Sentence("S -> A b\nA -> B | ε\nB -> ε", "b"), "ambiguous"),
        row_of("parsability", Sentence("S -> A b | a c\nA -> B | a\nB -> a", "a c"), "unambiguous"),
        row_of("parsing", Question(NESTED, "a c b"), "(S (A a (A ε)) (S c) b)"),
        row_of("parsing", Question(SUMS, "[ [ x ] + x ]", token=3, depth=2), "S[1:4]"),
        row_of("grammar_generation", Request(NESTED, 4, {2: "c"}, {}), "a c b b"),
        STRING,
    ],
)
def test_a_users_own_problem_has_a_sound_search(row):
    assert rc.check_trace(row, rc.search_trace(row)).sound


@pytest.mark.parametrize(
    "row",
    [
        row_of("parsability", Sentence("S -> S S | a", "a " * 5000), "ambiguous"),
        row_of("parsability", Sentence("S -> S S | a", "a " * 100), "ambiguous"),
        row_of("parsability", Sentence("S -> S | a", "a"), "ambiguous"),
        row_of("parsing", Question("S -> a S | a", "a " * 5000, token=1, depth=0), "S[0:5000]"),
        row_of("grammar_generation", Request("S -> S S | a", 900, {}, {}), "a " * 900),
        row_of("grammar_generation", Request("S -> S S S S S S S | a", 97, {}, {}), "a " * 97),
    ],
)
def test_a_search_gives_up_on_a_large_or_endless_problem(row):
    assert rc.search_trace(row) is None


def test_a_token_fails_only_rules_that_it_cannot_continue():
    row = row_of("parsing", Question("S -> a B | a c\nB -> b", "a b"), "(S a (B b))")
    column = "After token 1 (a): S[0:] -> a • B; S[0:] -> a • c"
    assert last_verdict(row, column, "Token 2 (b) fails the rules that await c") == "valid"
    assert last_verdict(row, column, "Token 2 (b) fails the rules that await B") == "invalid"
    assert last_verdict(row, column, "Token 2 (b) fails the rules that await a") == "invalid"
    assert last_verdict(row, "Token 2 (b) fails the rules that await c") == "skips"


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        (["B can begin with b, c; it can end with b"], "valid"),
        (["B can begin with b; it can end with b"], "invalid"),
        (["Length 0 fits no nonterminal"], "valid"),
        (["Length 1 fits no nonterminal"], "invalid"),
        (["Length 3 allows S; A (1 c); B (2 c)"], "valid"),
        (["Length 3 allows S; A (1 c); B (1 c)"], "invalid"),
        (["Length 1 allows S; A; B"], "invalid"),
        (["No rule gives B[1:3]"], "valid"),
        (["No rule gives A[0:2]"], "invalid"),
        (["No rule gives A[0:2] with 1 c"], "valid"),
        (["No rule gives A[2:5] with 1 c"], "invalid"),
        (["No rule gives A[0:4]"], "skips"),
        (["No rule gives B[1:4]", "No rule gives A[0:4]"], "valid"),
        (["No rule gives B[1:4]"], "valid"),
        (["Try S[0:5] -> A[0:2] A[2:5], for 1 c"], "valid"),
        (["Try S[0:5] -> A[0:2] A[2:5], for 1 c", "Try A[2:5] -> a B[3:5]"], "valid"),
        (["Try A[2:5] -> a B[3:5]"], "skips"),
        (["Try S[0:5] -> A[0:2] B[2:5]"], "invalid"),
        (["Try S[0:5] -> A[0:4] A[4:5]"], "valid"),
        (["No rule gives B[1:4]", "No rule gives A[0:4]", "Try S[0:5] -> A[0:4] A[4:5]"], "invalid"),
    ],
)
def test_tables_tries_and_dead_ends_are_checked(lines, verdict):
    tables = [line for line in rc.search_trace(STRING).split("\n") if line.startswith("Length") or " can " in line]
    assert last_verdict(STRING, *tables, *lines) == verdict


def test_a_dead_end_needs_the_tables():
    assert last_verdict(STRING, "No rule gives B[1:3]") == "skips"


@pytest.mark.parametrize("grammar", [NESTED, PAIRS, "S -> S a S | b B | c\nB -> B c | S S | ε"])
def test_the_search_finds_a_string_just_where_brute_force_does(grammar):
    rng, language, outcomes = Rng(grammar), Request(grammar, 6, {}, {}).language(), set()
    strings = ["".join(tokens) for tokens in product(language.grammar.terminals, repeat=6)]
    strings = [tokens for tokens in strings if Chart(language.grammar, tokens).accepts()]
    for _ in range(40):
        required = {token: rng.between(1, 2) for token in rng.sample("abc", 2)}
        request = Request(grammar, 6, {rng.between(1, 6): rng.choice("abc")}, required)
        answers = [tokens for tokens in strings if request.allows(tokens)]
        row = row_of("grammar_generation", request, language.spell((answers or strings)[0]))
        trace = rc.search_trace(row)
        assert rc.check_trace(row, trace).sound if answers else trace is None
        outcomes.add(bool(answers))
    assert outcomes == {True, False}
