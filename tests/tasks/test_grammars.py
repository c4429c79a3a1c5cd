from collections import Counter
from functools import cache

import msgspec
import pytest

import reasoning_core as rc
from reasoning_core.audit import grammars as audit
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Unreadable
from reasoning_core.engines.earley import Chart
from reasoning_core.generation import get_source
from reasoning_core.registry import get_task
from reasoning_core.tasks.grammars.continuation import twins_in
from reasoning_core.tasks.grammars.language import Request, Sentence
from reasoning_core.tasks.grammars.parsing import Question, read_tree
from reasoning_core.tasks.grammars.sampling import Source

SUMS = "S -> S + S | [ S ] | x"
NESTED = "S -> A S b | c\nA -> a | ε"


def row_of(task, problem, answer):
    instance = msgspec.json.encode(problem).decode()
    return {"task": task, "instance": instance, "answer": answer, "prompt": get_task(task).prompt(problem)}


AMBIGUOUS = row_of("parsability", Sentence(SUMS, "x + x + x"), "ambiguous")
UNPARSABLE = row_of("parsability", Sentence(SUMS, "x + x ]"), "unparsable")
TREE = row_of("parsing", Question("S -> A S b | c\nA -> a A | ε", "a c b"), "(S (A a (A ε)) (S c) b)")
NODE = row_of("parsing", Question(SUMS, "[ [ x ] + x ]", token=3, depth=2), "S[1:4]")
NEXT = row_of("continuation", Sentence(SUMS, "[ x + [ x ]"), "+, ]")
STRING = row_of("grammar_generation", Request(SUMS, 5, {1: "x"}, {"[": 1}), "x + [ x ]")
LETTERS = row_of("grammar_generation", Request(NESTED, 4, {4: "b"}, {}), "a c b b")


def verdicts(row, *lines):
    return ["skips" if step.skips else step.verdict for step in rc.check_trace(row, "\n".join(lines)).steps]


@pytest.mark.parametrize("row", [AMBIGUOUS, UNPARSABLE, TREE, NODE, NEXT, STRING, LETTERS])
def test_the_auditors_agree_with_cases_worked_by_hand(row):
    auditor = getattr(audit, row["task"])
    assert auditor(row["prompt"], row["answer"])
    assert not any(auditor(row["prompt"], wrong) for wrong in ("", "unambiguous", row["answer"][:-2], "x + x + x"))


@pytest.mark.parametrize("definition", ["The sign ε is the empty string.", "Write an empty rule as (NONTERMINAL ε)."])
def test_the_auditor_requires_the_definitions_that_a_problem_uses(definition):
    with pytest.raises(Unreadable):
        audit.parsing(TREE["prompt"].replace(definition, ""), TREE["answer"])


def test_the_auditor_lists_nothing_after_a_prefix_that_has_already_failed():
    assert not audit.continuation(NEXT["prompt"].replace("[ x + [ x ]", "[ x x"), "+, ]")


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
        (NODE, "**S[1:4]**", 1),
        (NODE, "$S [1 : 4]$", 1),
        (NODE, "S[2:4]", 0),
        (NODE, "S[1:4] or S[1:6]", 0),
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
            source = Source(Draw(f"grammar {index}", level, "train", "", None), least_tokens=3, third_rule=0.5)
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


def test_the_descent_needs_the_whole_tree_and_each_level():
    tree = ["S[2:3] -> x", "S[1:4] -> [ S[2:3] ]", "S[5:6] -> x", "S[1:6] -> S[1:4] + S[5:6]", "S[0:7] -> [ S[1:6] ]"]
    down = ["At depth 1 token 3 is under S[1:6]", "At depth 2, token 3 is under S[1:4]", "Answer: S[1:4]"]
    assert rc.check_trace(NODE, "\n".join(tree + down)).sound
    assert verdicts(NODE, *tree[:-1], *down)[-3:] == ["skips"] * 3
    assert verdicts(NODE, *tree, *down[1:])[-2:] == ["skips"] * 2
    assert verdicts(NODE, *tree, "At depth 1 token 3 is under S[1:4]")[-1] == "invalid"


def test_a_prompt_defines_the_empty_string_only_where_the_grammar_has_it():
    assert "ε" not in AMBIGUOUS["prompt"]
    assert "empty string" in TREE["prompt"]


def all_trees(grammar, tokens, open_ended=False):
    """Each tree of S as a list of (depth, name, start, end), by trying every split.

    With `open_ended`, whatever lies past the last token is left underived, and one such tree is enough.
    """
    lines = [line.split(" -> ") for line in grammar.split("\n")]
    rules = {head: [tuple(body.replace("ε", "").split()) for body in rest.split("|")] for head, rest in lines}
    known = {}

    def of_symbol(symbol, start, end):
        if open_ended and start == len(tokens):
            return [[]]
        if symbol not in rules:
            return [[]] if end == start + 1 and tokens[start] == symbol else []
        return known.get((symbol, start, end), [])

    def of_body(body, start, end):
        if not body:
            return [[]] if start == end else []
        return [
            left + right
            for middle in range(start, end + 1)
            for left in of_symbol(body[0], start, middle)
            for right in of_body(body[1:], middle, end)
        ]

    for width in range(len(tokens) + 1):
        for start in range(len(tokens) - width + 1):
            # A rule may name a nonterminal over its own span, so a span is gone over until its counts settle.
            counts, end = None, start + width
            while counts != (counts := [len(known.get((head, start, end), ())) for head in rules]):
                for head, bodies in rules.items():
                    below = [tree for body in bodies for tree in of_body(body, start, end)]
                    known[head, start, end] = [
                        [(0, head, start, end), *[(depth + 1, *rest) for depth, *rest in tree]]
                        for tree in below[: 1 if open_ended else 2]
                    ]
    return known["S", 0, len(tokens)]


@cache
def solved(task):
    return [get_source(task, 0.5, 0, "train").solve(index) for index in range(12)]


def test_labels_agree_with_brute_force():
    assert set(Counter(case.answer for case in solved("parsability")).values()) == {4}
    for case in solved("parsability"):
        trees = all_trees(case.problem.grammar, case.problem.tokens.split())
        assert case.answer == ("unparsable", "unambiguous", "ambiguous")[len(trees)]


def test_at_level_five_a_string_has_eight_starts_and_eight_endings_to_try():
    for index in range(6):
        problem = get_source("parsability", 5, 0, "train").solve(index).problem
        grammar, last_two = problem.language().grammar, set(problem.symbols()[-2:])
        assert len(grammar.rules[grammar.start]) == 8
        assert sum(not last_two.isdisjoint(grammar.rules[twin]) for twin in twins_in(grammar)) == 8


def test_trees_and_nodes_agree_with_brute_force():
    assert {bool(case.problem.token) for case in solved("parsing")} == {False, True}
    for case in solved("parsing"):
        problem = case.problem
        (tree,) = all_trees(problem.grammar, problem.tokens.split())
        if problem.token:
            level = [node[1:] for node in tree if node[0] == problem.depth]
            assert [case.answer] == [f"{name}[{i}:{j}]" for name, i, j in level if i < problem.token <= j]
        else:
            assert read_tree(case.answer).spans == {node[1:] for node in tree}


def test_continuations_agree_with_brute_force():
    for case in solved("continuation")[:4]:
        grammar, prefix = case.problem.grammar, case.problem.tokens.split()
        tokens = {word for word in grammar.split() if word.islower() and word != "ε"}
        following = {token for token in tokens if all_trees(grammar, [*prefix, token], open_ended=True)}
        assert set(case.answer.split(", ")) == following | ({"END"} if all_trees(grammar, prefix) else set())


def test_written_strings_agree_with_brute_force():
    for case in solved("grammar_generation"):
        problem, tokens = case.problem, case.answer.split()
        assert len(tokens) == problem.length
        assert all(tokens[position - 1] == name for position, name in problem.placed.items())
        assert all(tokens.count(name) >= count for name, count in problem.required.items())
        assert all_trees(problem.grammar, tokens)
