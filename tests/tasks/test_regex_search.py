import json

import pytest

import reasoning_core as rc


def induction(positives, negatives, limit, answer):
    instance = {"positives": positives, "negatives": negatives, "limit": limit}
    return {"task": "regex_induction", "instance": json.dumps(instance), "answer": answer}


TO_INDUCE = induction(["abab12", "ab211", "ababab2"], ["baab12", "ab", "12abab"], 11, "(ab)+[12]+")
INDUCING = [
    'For piece 1, cut off `[ab]+`: "abab", "ab", "ababab".',
    'Try `[ab]+`: it would let "baab" + "12" through.',
    "Try `(ab|abab){1,2}`: it would pass the limit by 3.",
    "Try `(ab)+`: nothing gets through yet. Keep it, with room for 6 more.",
    "Take back piece 1, `(ab)+`.",
]


def test_true_lines_of_an_induction_search_are_valid():
    assert [step.verdict for step in rc.check_trace(TO_INDUCE, "\n".join(INDUCING)).steps] == ["valid"] * 5


@pytest.mark.parametrize(
    ("place", "line"),
    [
        (0, 'For piece 1, cut off `[ab]+`: "ab", "ab", "ababab".'),
        (0, 'For piece 1, cut off `[ab]+`: "abab", "ab".'),
        (0, 'For piece 2, cut off `[ab]+`: "abab", "ab", "ababab".'),
        (1, 'Try `(ab)+`: it would let "baab" + "12" through.'),
        (1, 'Try `[ab]+`: it would let "ab" through.'),
        (1, 'Try `[ab]+`: it would let "bb" + "12" through.'),
        (2, "Try `(ab){1,3}`: it would pass the limit by 1."),
        (3, "Try `[ab]+`: nothing gets through yet. Keep it, with room for 6 more."),
        (3, "Try `(ab){2}`: nothing gets through yet. Keep it, with room for 4 more."),
        (3, "Take back piece 1, `(ab)+`."),
        (4, "Take back piece 1, `[ab]+`."),
    ],
)
def test_a_false_line_of_an_induction_search_is_refuted(place, line):
    step = rc.check_trace(TO_INDUCE, "\n".join([*INDUCING[:place], line])).steps[place]
    assert (step.verdict, step.skips) == ("invalid", False)


@pytest.mark.parametrize(
    "row",
    [
        TO_INDUCE,
        induction(["(12)*x", "(345)*yz"], ["(1a)*x", "12x"], 24, r"\(\d+\)\*[a-z]+"),
        induction(["id-a%", "id-7!q", "id-"], ["di-a%"], 12, "id-.*"),
    ],
)
def test_a_problem_of_ones_own_is_searched(row):
    assert rc.check_trace(row, rc.search_trace(row)).sound


@pytest.mark.parametrize("task", ["regex_induction", "regex_following"])
@pytest.mark.parametrize("level", [0, 3])
def test_searches_are_sound(task, level):
    rows = [rc.generate(task, level, index=index, trace_style="search") for index in range(6)]
    verdicts = [rc.check_trace(row, row["trace"]).sound for row in rows if row["trace"]]
    assert len(verdicts) >= 5 and all(verdicts)


def test_a_large_induction_is_given_up():
    assert rc.search_trace(induction([f"a{number}" for number in range(9_000)], ["b"], 9, r"a\d+")) is None


def following(pattern, length, answer):
    return {"task": "regex_following", "instance": json.dumps({"pattern": pattern, "length": length}), "answer": answer}


TO_FOLLOW = following("x(a|b{9})(c{5})?(d|e{3})", 10, "xaccccceee")
SHARING = [
    "Choice 1, `(a|b{9})`, can have length 1, 9.",
    "Choice 2, `(c{5})?`, can have length 0, 5.",
    "Choice 3, `(d|e{3})`, can have length 1, 3.",
    "The fixed items take 1, which leaves 9 for the choices.",
    "Choice 1: 9 - 9 = 0 left, but the rest need at least 1.",
    "Choice 1: 9 - 1 = 8 left.",
    "Choice 2: 8 - 0 = 8 left, but the rest take at most 3.",
    "Choice 3: 8 - 1 = 7 left, which the last choice cannot have.",
    "Choice 2: 8 - 5 = 3 left.",
    "Choice 1: 9 - 1 = 8 left.",
]


def test_true_lines_of_a_length_search_are_valid():
    assert [step.verdict for step in rc.check_trace(TO_FOLLOW, "\n".join(SHARING)).steps] == ["valid"] * 10


@pytest.mark.parametrize(
    ("place", "line"),
    [
        (0, "Choice 1, `(a|b{9})`, can have length 1."),
        (0, "Choice 2, `(a|b{9})`, can have length 1, 9."),
        (3, "The fixed items take 2, which leaves 8 for the choices."),
        (4, "Choice 1: 9 - 1 = 8 left, but the rest need at least 1."),
        (4, "Choice 1: 9 - 1 = 8 left, but the rest take at most 8."),
        (4, "Choice 1: 9 - 1 = 8 left, which the last choice cannot have."),
        (5, "Choice 1: 9 - 2 = 7 left."),
        (5, "Choice 2: 0 - 0 = 0 left."),
        (6, "Choice 2: 8 - 5 = 3 left, which the last choice cannot have."),
    ],
)
def test_a_false_line_of_a_length_search_is_refuted(place, line):
    step = rc.check_trace(TO_FOLLOW, "\n".join([*SHARING[:place], line])).steps[place]
    assert (step.verdict, step.skips) == ("invalid", False)


@pytest.mark.parametrize(
    "row", [TO_FOLLOW, following(r"x\.(ab|c\d+){2}[^a-c]?", 8, "x.abc12z"), following("(a?b*){3}c", 1, "c")]
)
def test_a_request_of_ones_own_is_searched(row):
    assert rc.check_trace(row, rc.search_trace(row)).sound


@pytest.mark.parametrize("row", [following("a+", 1_500, "a" * 1_500), following("^a+$", 4, "aaaa")])
def test_a_request_that_is_large_or_has_anchors_is_given_up(row):
    assert rc.search_trace(row) is None
