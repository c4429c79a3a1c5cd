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


@pytest.mark.parametrize("task", ["regex_induction"])
@pytest.mark.parametrize("level", [0, 3])
def test_searches_are_sound(task, level):
    rows = [rc.generate(task, level, index=index, trace_style="search") for index in range(6)]
    verdicts = [rc.check_trace(row, row["trace"]).sound for row in rows if row["trace"]]
    assert len(verdicts) >= 5 and all(verdicts)


def test_a_large_induction_is_given_up():
    assert rc.search_trace(induction([f"a{number}" for number in range(9_000)], ["b"], 9, r"a\d+")) is None
