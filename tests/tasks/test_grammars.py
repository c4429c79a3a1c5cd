import re
from collections import Counter

import msgspec
import pytest

import reasoning_core as rc
from reasoning_core.audit import grammars as audit
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.engines.earley import Chart
from reasoning_core.generation import get_source
from reasoning_core.registry import get_task
from reasoning_core.tasks.grammars.grammar_generation import Request
from reasoning_core.tasks.grammars.language import Sentence
from reasoning_core.tasks.grammars.sampling import Source

SUMS = "S -> S + S | [ S ] | x"
NESTED = "S -> A S b | c\nA -> a | ε"


def row_of(task, problem, answer):
    instance = msgspec.json.encode(problem).decode()
    return {"task": task, "instance": instance, "answer": answer, "prompt": get_task(task).prompt(problem)}


AMBIGUOUS = row_of("parsability", Sentence(SUMS, "x + x + x"), "ambiguous")
UNPARSABLE = row_of("parsability", Sentence(SUMS, "x + x ]"), "unparsable")
TREE = row_of("parsing", Sentence("S -> A S b | c\nA -> a A | ε", "a c b"), "(S (A a (A ε)) (S c) b)")
NEXT = row_of("continuation", Sentence(SUMS, "[ x + [ x ]"), "+, ]")
STRING = row_of("grammar_generation", Request(SUMS, 5, {1: "x"}, {"[": 1}), "x + [ x ]")
LETTERS = row_of("grammar_generation", Request(NESTED, 4, {4: "b"}, {}), "a c b b")


def verdicts(row, *lines):
    return ["skips" if step.skips else step.verdict for step in rc.check_trace(row, "\n".join(lines)).steps]


@pytest.mark.parametrize("row", [AMBIGUOUS, UNPARSABLE, TREE, NEXT, STRING, LETTERS])
def test_the_auditors_agree_with_cases_worked_by_hand(row):
    auditor = getattr(audit, row["task"])
    assert auditor(row["prompt"], row["answer"])
    assert not any(auditor(row["prompt"], wrong) for wrong in ("", "unambiguous", row["answer"][:-2], "x + x + x"))


@pytest.mark.parametrize(
    ("row", "reply", "score"),
    [
        (UNPARSABLE, "**Unparseable**", 1),
        (AMBIGUOUS, "unambiguous", 0),
        (AMBIGUOUS, "ambiguous or unparsable", 0),
        (TREE, "(S\n  (A 'a' (A))\n  (S 'c')\n  'b')", 1),
        (TREE, r"\boxed{(S (A a (A \epsilon)) (S c) b)}", 1),
        (TREE, "(S (A a) (S c) b)", 0),
        (TREE, "(S (A a (A ε)) (S c) b) (S c)", 0),
        (TREE, "(S (A a (A ε)) (S c) b", 0),
        (NEXT, "] +", 1),
        (NEXT, "['+', ']']", 1),
        (NEXT, r"$\{+, ]\}$", 1),
        (NEXT, "`]` and `+`", 1),
        (NEXT, "* +\n* ]", 1),
        (NEXT, "+ or ]", 0),
        (NEXT, "+, ], END", 0),
        (STRING, "x+[x]", 1),
        (STRING, '"x + [ x ]"', 1),
        (STRING, "x + x + x", 0),
        (STRING, "[ x ] + x", 0),
        (STRING, "x [ + x ]", 0),
        (LETTERS, "c b b b", 1),
        (LETTERS, "A c b b", 0),
        (LETTERS, "a a c b", 0),
    ],
)
def test_grading(row, reply, score):
    assert rc.score_answer(reply, row) == score


def test_partial_credit_starts_above_the_blind_answers():
    assert rc.score_answer("(S a c b)", TREE, partial=True) == 0
    # Three of the four spans are right, where tagging single tokens gets two.
    assert rc.score_answer("(S (A a) (S c) b)", TREE, partial=True) == pytest.approx((6 / 7 - 2 / 3) / (1 / 3))
    assert rc.score_answer("(S (A b (A ε)) (S c) a)", TREE, partial=True) == 0
    assert rc.score_answer("+, [, ], x, END", NEXT, partial=True) == 0
    assert rc.score_answer("+, ], END", NEXT, partial=True) == 0


def test_ambiguity_needs_two_derivations_inside_a_parse():
    leaves = ["S[0:1] -> x", "S[2:3] -> x", "S[4:5] → x"]
    left = ["S[0:3] -> S[0:1] + S[2:3]", "S[0:5] -> S[0:3] + S[4:5]"]
    right = ["S[2:5] -> S[2:3] + S[4:5]", "S[0:5] -> S[0:1] + S[2:5]"]
    ending = ["So S[0:5] has two derivations", "Answer: ambiguous"]
    assert rc.check_trace(AMBIGUOUS, "\n".join(leaves + right + left + ending)).sound
    assert verdicts(AMBIGUOUS, *leaves, *left, left[1], *ending)[-2:] == ["skips", "skips"]
    assert verdicts(AMBIGUOUS, *leaves, left[0], "S[0:3] has two derivations")[-1] == "invalid"
    assert verdicts(AMBIGUOUS, left[0], "S[0:4] -> S[0:2] + S[3:4]", "S[1:2] -> x") == ["skips", "invalid", "invalid"]


def test_a_column_must_hold_every_open_rule_and_nothing_false():
    first = "After token 1 (x): S[0:] -> S . + S"
    with_more = "After token 2: S[0:] -> S + • S; S[2:] -> • x"
    last = "After token 3 (x): S[2:] -> S • + S; S[0:] -> S • + S"
    ending = ["Token 4 (]) continues no rule", "Answer: unparsable"]
    assert rc.check_trace(UNPARSABLE, "\n".join([first, with_more, last, *ending])).sound
    assert verdicts(UNPARSABLE, first, with_more, "After token 3: S[2:] -> S • + S")[-1] == "invalid"
    assert verdicts(UNPARSABLE, first, last, *ending) == ["valid", "skips", "skips", "skips"]
    assert verdicts(UNPARSABLE, first, "Token 2 continues no rule")[-1] == "invalid"


def test_a_derivation_must_be_of_the_string_that_is_answered():
    own = ["A[0:0] -> ε", "S[0:1] -> c", "S[0:2] -> A[0:0] S[0:1] b", "S[0:3] -> A[0:0] S[0:2] b"]
    own.append("S[0:4] -> A[0:0] S[0:3] b")
    assert rc.check_trace(LETTERS, "\n".join([*own, "Answer: c b b b"])).sound
    assert verdicts(LETTERS, *own, "Answer: a c b b")[-1] == "skips"
    assert verdicts(LETTERS, "S[3:4] -> c") == ["invalid"]


def test_the_split_ignores_names_and_order():
    key = get_task("parsing").split_key
    assert key(Sentence(NESTED, "c")) == key(Sentence("S -> z | Q S y\nQ -> ε | x", "z"))
    assert key(Sentence(NESTED, "c")) != key(Sentence("S -> A A b | c\nA -> a | ε", "c"))


@pytest.mark.parametrize("level", [0, 4, 10])
def test_grammars_have_no_useless_symbol_and_derive_their_own_strings(level):
    texts = []
    for index in range(400):
        try:
            source = Source(Draw(f"grammar {index}", level, "train", "", None))
            tokens = source.sentences.near(12)
        except Reject:
            continue
        grammar, reached = source.grammar, {source.grammar.start}
        for _ in grammar.rules:
            reached |= {symbol for head in reached for symbol in "".join(grammar.rules[head]) if symbol.isupper()}
        assert reached == set(grammar.rules) == set(grammar.shortest)
        assert all(len(set(bodies)) == len(bodies) for bodies in grammar.rules.values())
        assert len(tokens) <= 12
        assert Chart(grammar, tokens).accepts()
        texts.append(source.language().text())
    assert all(any(sign in text for text in texts) for sign in ("ε", "NP VP", "then S", "[ S ]"))


def test_unparsable_strings_fail_late():
    rows = [get_source("parsability", 2, 0, "train").row(index) for index in range(60)]
    assert set(Counter(row["answer"] for row in rows).values()) == {20}
    for row in rows:
        if row["answer"] == "unparsable":
            length = len(re.search("String: (.*)", row["prompt"])[1].split())
            assert row["depth"] > length / 2
