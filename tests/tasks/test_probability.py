from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import pytest
from msgspec.structs import replace

from reasoning_core.core.grader import Grader
from reasoning_core.core.trace_check import check_reply
from reasoning_core.generation import Source
from reasoning_core.tasks.quantities.chances import SETTINGS, Event, Experiment, Handling, Roll, Taking
from reasoning_core.tasks.quantities.probability import TASK

# An urn of 2 red and 3 blue loses a ball, and then gains one of the colour drawn.
STAGES = (Handling("remove", 1, 0), Handling("same", 1, 0))
URN = Experiment("urns", "exact", 2, 3, STAGES, (Event(2, 2, None),), "Ada", ("red", "blue"), "urn", "ball")
FIRST = ["P(1 after step 1) = 2/5", "P(2 after step 1) = 0.6"]


def report(problem, answer, *lines):
    return check_reply(Grader(TASK, problem, answer), "\n".join([*lines, f"Answer: {answer}"]))


def outcomes(stage, marked, others):
    """The marked and other things after each equally likely way that the stage can go."""
    if isinstance(stage, Roll):
        for one, two in product(range(1, stage.sides + 1), repeat=2):
            tests = {"high": one >= stage.target, "low": one <= stage.target, "beat": one > marked}
            tests |= {"either": max(one, two) >= stage.target, "total": one + two >= stage.target}
            passed = one % stage.target == 0 if stage.action == "multiple" else tests[stage.action]
            yield marked + stage.gain if passed else max(0, marked - stage.costs), 0
    elif isinstance(stage, Taking):
        for seen in combinations(
            [1] * stage.marked + [0] * stage.others, 2 if stage.action == "prefer" else stage.amount
        ):
            kept = [max(seen)] if stage.action == "prefer" else seen
            yield marked + kept.count(1), others + kept.count(0)
    else:
        for drawn in combinations([1] * marked + [0] * others, stage.amount if stage.action == "remove" else 1):
            lost = drawn if stage.action in ("remove", "swap") else ()
            added = [] if stage.action == "remove" else [drawn[0] ^ (stage.action != "same")] * stage.amount
            yield marked - lost.count(1) + added.count(1), others - lost.count(0) + added.count(0)


def enumerated(problem):
    runs = {((problem.start, problem.others),): Fraction(1)}
    for stage in problem.stages:
        ways = {run: Counter(outcomes(stage, *run[-1])) for run in runs}
        runs = {(*run, end): p * n / ways[run].total() for run, p in runs.items() for end, n in ways[run].items()}

    def chance(*events):
        return sum(p for run, p in runs.items() if all(event.holds(run[event.stage][0]) for event in events))

    if problem.asks == "likelier":
        first, second = map(chance, problem.events)
        return "A" if first > second else "B" if second > first else "a tie"
    return str(chance(*problem.events) / chance(*problem.events[1:]))


@pytest.mark.parametrize("setting", SETTINGS)
def test_answers_agree_with_enumeration(setting):
    for solved in map(Source(TASK, 1, variant=setting).solve, range(40)):
        assert solved.answer == enumerated(solved.problem)


def test_a_range_may_be_summed_or_taken_from_one():
    summed = ["P(2 after step 2) = 2/5 * 1/4 + 3/5 * 2/4 = 2/5", "P(3 after step 2) = 3/10"]
    assert report(URN, "7/10", *FIRST, *summed, "P(at least 2 after step 2) = 2/5 + 3/10 = 7/10").sound
    assert report(
        URN, "7/10", FIRST[0], "P(1 after step 2) = 3/10", "P(at least 2 after step 2) = 1 - 3/10 = 7/10"
    ).sound
    assert report(URN, "7/10", *FIRST, "P(at least 2 after step 2) = 7/10").steps[2].skips


def test_a_condition_on_the_end():
    problem = replace(URN, asks="conditional", events=(Event(1, 1, 1), Event(2, 2, 2)))
    both, given = "P(1 after step 1 and 2 after step 2) = 1/10", "P(1 after step 1 | 2 after step 2) = 1/4"
    assert report(problem, "1/4", *FIRST, both, "P(2 after step 2) = 2/5", given).sound
    assert report(problem, "1/4", *FIRST, both, given).steps[3].skips


@pytest.mark.parametrize(
    "line", ["P(1 after step 1) = 3/5", "P(1 after step 1) = 1/5 + 2/5 = 2/5", "P(9 after step 2) = 1/2"]
)
def test_a_false_line(line):
    step = report(URN, "7/10", line).steps[0]
    assert step.verdict == "invalid" and not step.skips


@pytest.mark.parametrize(
    ("asks", "answer", "right", "wrong"),
    [
        ("exact", "7/10", ["0.7", "14/20", r"\frac{7}{10}"], ["0.69", "7"]),
        (
            "likelier",
            "B",
            ["b", "(B)", "B)", "Event B", "Bet B", "B is more likely.", "B) the urn holds 2 red balls at the end"],
            ["A", "A or B", "B, or maybe A", "B is less likely", "Both"],
        ),
    ],
)
def test_spellings(asks, answer, right, wrong):
    grader = Grader(TASK, replace(URN, asks=asks), answer)
    assert [reply for reply in right + wrong if grader.grade(f"<answer>{reply}</answer>").correct] == right
