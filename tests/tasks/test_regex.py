import json
import re
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import reasoning_core as rc
from reasoning_core.audit import regex as auditors
from reasoning_core.core.errors import Unreadable
from reasoning_core.core.rng import Rng
from reasoning_core.kits.regex.matching import matcher
from reasoning_core.kits.regex.patterns import failures, parse, shortest, text_of
from reasoning_core.tasks.regex.blind_patterns import BLIND_PATTERNS, Examples
from reasoning_core.tasks.regex.examples import draw_column, draw_items
from reasoning_core.tasks.regex.fields import mistyped
from reasoning_core.tasks.regex.length_search import Request
from reasoning_core.tasks.regex.regex_following import TASK as FOLLOWING
from reasoning_core.tasks.regex.regex_induction import TASK as INDUCTION

REQUEST = {"pattern": r"x\.(ab|c\d+){2}[^a-c]?", "length": 8}
TO_FOLLOW = {"task": "regex_following", "instance": json.dumps(REQUEST), "answer": "x.abc12z"}
EXAMPLES = {
    "positives": ["ab1", "cab22", "bb345", "ca6", "acb78"],
    "negatives": ["a1", "abca2", "ab1b", "bb3451"],
    "limit": 18,
}
TO_INDUCE = {"task": "regex_induction", "instance": json.dumps(EXAMPLES), "answer": r"[a-c]{2,3}\d{1,3}"}
INDUCED = [
    '"ab1" = "ab" + "1"',
    '"cab22" = "cab" + "22"',
    '"bb345" = "bb" + "345"',
    '"ca6" = "ca" + "6"',
    '"acb78" = "acb" + "78"',
    '`\\D{2,3}` covers "ab", "cab", "bb", "ca" and "acb".',
    '`\\d{1,3}` covers "1", "22", "345", "6", "78".',
    "Join `\\D{2,3}` + `\\d{1,3}`: 14 characters.",
    '"a1" fails at piece 1, `\\D{2,3}`.',
    '"abca2" fails at piece 2, `\\d{1,3}`.',
    '"ab1b" fails with characters left over.',
    '"bb3451" fails with characters left over.',
    "Answer: \\D{2,3}\\d{1,3}",
]


@given(st.integers(), st.integers(1, 8), st.booleans())
def test_the_generators_matcher_agrees_with_re2_and_python(seed, pieces, delimited):
    rng = Rng(str(seed))
    items = draw_items(rng, pieces, delimited)
    pattern = text_of(items)
    matches = ["".join(parts) for parts in zip(*[draw_column(rng.random, item, 30) for item in items], strict=True)]
    strings = ["", *matches, *(mistyped(text, rng) for text in matches if text)]
    assert all(re.fullmatch(pattern, text) for text in matches)
    for text, failure in zip(strings, failures(items, strings), strict=True):
        passed = sum(matcher(text_of(items[: end + 1])).matches_a_start(text) for end in range(len(items)))
        assert failure == (None if matcher(pattern).matches(text) else passed)
    assert text_of(parse(pattern)) == pattern
    assert shortest(items) <= min(map(len, matches))


@pytest.mark.parametrize(
    ("reply", "correct"),
    [
        *product(["x.abc12z", "x.c1c234", "x.c12ab ", 'x.c12ab"'], [True]),
        *product(["x.abab", "x-abc12z", "x.abc12a", "x.abc12é", "x.abc1٣z", '"x.abc12z"', "x.abc12z\nor not"], [False]),
    ],
)
def test_any_match_of_the_right_length_is_correct(reply, correct):
    assert rc.grade(f"<answer>{reply}</answer>", TO_FOLLOW).correct == correct
    assert auditors.regex_following(FOLLOWING.prompt(Request(**REQUEST)), reply) == correct


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (r"^\D{2,3}\d{1,3}$", "correct"),
        (r"\D\D\D?\d\d?\d?", "correct"),
        ("ab1|cab22|bb345|ca6|acb78", "wrong"),
        (r"[abc]{2,3}[0-9]{1,3}", "wrong"),
        (".*", "wrong"),
        (r"(?=a)\w+", "unreadable"),
        (r"(a)\1", "unreadable"),
        ("(a{999}){999}", "unreadable"),
        ("(.?){1000}", "unreadable"),
    ],
)
def test_any_separating_pattern_within_the_limit_is_correct(reply, reason):
    grade = rc.grade(f"<answer>{reply}</answer>", TO_INDUCE)
    assert (grade.reason, grade.partial) == (reason, reason == "correct")
    assert auditors.regex_induction(INDUCTION.prompt(Examples(**EXAMPLES)), reply) == grade.correct


def test_partial_credit_starts_at_the_best_blind_pattern():
    row = rc.generate("regex_induction", 3)
    instance = json.loads(row["instance"])
    examples = Examples(instance["positives"], instance["negatives"], instance["limit"])

    def accuracy(pattern):
        sides = (examples.positives, examples.negatives)
        kept, let_through = (sum(bool(re.fullmatch(pattern, text)) for text in side) / len(side) for side in sides)
        return (kept + 1 - let_through) / 2

    blind = [guess(examples) for guess in BLIND_PATTERNS.values()]
    best = max(accuracy(pattern) for pattern in blind if len(pattern) <= examples.limit)
    assert best == accuracy(BLIND_PATTERNS["fragments that no negative has"](examples))
    assert not any(rc.score_answer(f"<answer>{pattern}</answer>", row, partial=True) for pattern in blind)
    loose = ".*" + text_of(parse(row["answer"])[1:])
    assert best < accuracy(loose) < 1
    expected = min(0.9, (accuracy(loose) - best) / (1 - best))
    assert rc.score_answer(f"<answer>{loose}</answer>", row, partial=True) == pytest.approx(expected)


@pytest.mark.parametrize(
    "lines",
    [
        ['`\\d+` matches "1234"', '`(ab|c\\d+){2}` matches "ab" + "c1234"'],
        ['`\\d+` matches "1234"', '`c\\d+` matches "c1234"', '`(ab|c\\d+){2}` matches "abc1234"'],
        ['`\\d+` matches "1234"', '`(ab|c\\d+)` matches "c1234"', '`(ab|c\\d+){2}` matches "abc1234"'],
    ],
)
def test_a_match_may_be_assembled_by_any_route(lines):
    row = TO_FOLLOW | {"instance": json.dumps(REQUEST | {"length": 9}), "answer": "x.abc1234"}
    ending = [f'`{REQUEST["pattern"]}` matches "x.abc1234", which has 9 characters.', "Answer: x.abc1234"]
    assert rc.check_trace(row, "\n".join(lines + ending)).sound
    assert rc.check_trace(row, "\n".join(ending)).steps[0].skips


@pytest.mark.parametrize(
    "line", ['`\\d+` matches "1a".', '`\\w+` matches "1".', '`\\d+` matches "12", which has 3 characters.']
)
def test_a_false_match_is_refuted(line):
    step = rc.check_trace(TO_FOLLOW, line).steps[0]
    assert (step.verdict, step.skips) == ("invalid", False)


def test_a_trace_may_reach_another_pattern():
    assert rc.check_trace(TO_INDUCE, "\n".join(INDUCED)).sound


@pytest.mark.parametrize(
    ("place", "line", "first_error"),
    [
        (0, '"ab2" = "ab" + "2"', 0),
        (0, '"ab1" = "a" + "b1"', 7),
        (6, '`\\d{1,3}` covers "1", "3451".', 6),
        (7, "Join `\\D{2,3}` + `\\d{1,3}`: 13 characters.", 7),
        (9, '"abca2" fails at piece 1, `\\D{2,3}`.', 9),
        (9, '"abca2" fails with characters left over.', 9),
        (11, '"ab1b" fails with characters left over.', 12),
    ],
)
def test_faults_of_induction_are_found_at_their_line(place, line, first_error):
    lines = [*INDUCED[:place], line, *INDUCED[place + 1 :]]
    assert rc.check_trace(TO_INDUCE, "\n".join(lines)).first_error == first_error


def instances(task, level, variant=None, count=20):
    for index in range(count):
        row = rc.generate(task, level, index=index, variant=variant)
        yield json.loads(row["instance"]), row["answer"]


@pytest.mark.parametrize("level", [0, 5, 10])
def test_python_agrees_with_the_stored_answers(level):
    for request, answer in instances("regex_following", level):
        assert re.fullmatch(request["pattern"], answer) and len(answer) == request["length"]
        assert request["length"] > shortest(parse(request["pattern"]))
    for examples, answer in instances("regex_induction", level):
        assert all(re.fullmatch(answer, text) for text in examples["positives"])
        assert not any(re.fullmatch(answer, text) for text in examples["negatives"])
        assert len("|".join(examples["positives"])) > examples["limit"] >= len(answer)


@pytest.mark.parametrize("variant", ["flat", "nested"])
def test_one_set_of_choices_gives_the_length(variant):
    def lengths(items):
        """The length of each way to make the choices, with up to three spare repeats."""
        options = [
            [
                count * unit
                for count in range(item.least, min(item.most, item.least + 3) + 1)
                for unit in [length for branch in item.branches for length in lengths(branch)] or [1]
            ]
            for item in items
        ]
        return list(map(sum, product(*options)))

    for request, _ in instances("regex_following", 3, variant):
        ways = lengths(parse(request["pattern"]))
        assert len(ways) >= 32
        assert ways.count(request["length"]) == 1


@pytest.mark.parametrize("level", [0, 5])
def test_each_positive_has_three_anagrams_among_the_negatives(level):
    for examples, _ in instances("regex_induction", level):
        assert sorted(map(sorted, examples["negatives"])) == sorted(map(sorted, examples["positives"] * 3))


def test_the_pieces_in_any_order_let_negatives_through():
    for examples, answer in instances("regex_induction", 0):
        unordered = matcher(f"({'|'.join(item.text for item in parse(answer))})+")
        assert sum(map(unordered.matches, examples["negatives"])) >= len(examples["positives"])


def test_lines_that_test_the_negatives_add_no_depth():
    row = rc.generate("regex_induction", 2)
    positives = json.loads(row["instance"])["positives"]
    assert row["depth"] == len(positives) + len(parse(row["answer"])) + 1


def test_classes_that_are_slow_to_parse_are_bounded():
    assert matcher(r"(?i)\pL\pN").matches("a1") and matcher(r"\pL" * 9).matches("a" * 9)
    with pytest.raises(Unreadable):
        matcher("(?i)" + r"\PL" * 9)


def test_a_verbatim_answer_type_keeps_the_marks_of_an_answer():
    row = TO_FOLLOW | {"instance": json.dumps({"pattern": r"\S{3}!", "length": 4}), "answer": "abc!"}
    assert FOLLOWING.is_verbatim(Request(**REQUEST))
    assert rc.grade("Answer: a.b!", row).correct
    assert not rc.grade("<answer>abc! (four characters)</answer>", row).correct
