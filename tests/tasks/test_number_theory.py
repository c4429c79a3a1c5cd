from math import gcd

import pytest

from reasoning_core.core.grader import Grader
from reasoning_core.core.trace_check import check_reply
from reasoning_core.tasks.quantities import number_operations as ops
from reasoning_core.tasks.quantities.number_operations import Definitions, Sum
from reasoning_core.tasks.quantities.number_theory import TASK, derivation

GIVEN = (Sum((), 45),)
# b = 45^5 mod 31 = 5, and c = gcd(b + 43, 18) = 6.
PROBLEM = Definitions(
    (ops.Power("b", (Sum((), 45), Sum((), 5)), 0, 31), ops.Gcd("c", (Sum(("b",), 43), Sum((), 18)), 0))
)
POWERS = ["45 mod 31 = 14", "45^2 mod 31 = 10", "45^3 mod 31 = (10 * 14) mod 31 = 16", "45^5 mod 31 = 5", "So b = 5"]


def report(*lines, problem=PROBLEM, answer="6"):
    return check_reply(Grader(TASK, problem, answer), "\n".join([*lines, f"Answer: {answer}"]))


def test_operations_agree_with_their_definitions():
    for number in range(12, 130):
        divisors = [divisor for divisor in range(1, number + 1) if number % divisor == 0]
        assert ops.DivisorCount("b", (), 0).value([number]) == len(divisors)
        assert ops.DivisorSum("b", (), 0).value([number]) == sum(divisors)
        assert ops.Totient("b", (), 0).value([number]) == sum(gcd(other, number) == 1 for other in range(1, number))
        assert ops.Reread("b", (), 0, 8, 9).value([number]) == int(f"{number:o}", 9)
        assert ops.Reversed("b", (), 0, 8, 8).value([number]) == int(f"{number:o}"[::-1], 8)
        solutions = [n for n in range(20) if (7 * n - number) % 20 == 0]
        assert [ops.Congruence("b", (), 0, 20, 7, 0).value([number])] == solutions
        solutions = [n for n in range(55) if (n - number) % 11 == 0 and n % 5 == 3]
        assert [ops.Simultaneous("b", (), 0, 11, 5, 3).value([number])] == solutions


@pytest.mark.parametrize(
    ("definition", "lines"),
    [
        (ops.Totient("b", GIVEN, 0), ["In primes, 45 is 3 * 3 * 5", "b = (9 - 3) * (5 - 1) = 24"]),
        (ops.Reversed("b", GIVEN, 0, 4, 4), ["In base 4, 45 (quotients 11, 2) is 231", "b = 1 * 16 + 3 * 4 + 2 = 30"]),
        (
            ops.Congruence("b", GIVEN, 0, 19, 3, 0),
            ["45 mod 19 = 7", "Adding 19 until the remainder mod 3 is 0: 7, 26, 45", "b = 45 / 3 = 15"],
        ),
    ],
)
def test_working(definition, lines):
    problem = Definitions((definition,))
    assert TASK.trace_rules.lines(problem, derivation([definition], problem.values())) == lines
    answer = lines[-1].split()[-1]
    assert report(*lines, problem=problem, answer=answer).sound
    assert not report(*lines[1:], problem=problem, answer=answer).sound


@pytest.mark.parametrize(
    "route",
    [
        ["gcd(48, 18) = gcd(18, 12)", "gcd(18, 12) = gcd(12, 6)"],
        ["gcd(18, 48) = gcd(18, 30)", "gcd(30, 18) = gcd(12, 18)", "gcd(18, 12) = gcd(6, 12)"],
        ["In primes, 48 is 2^4 * 3", "In primes, 18 is 2 * 3^2"],
    ],
)
def test_other_routes_are_sound(route):
    assert report(*POWERS, "b + 43 = 48", *route, "c = 6").sound


@pytest.mark.parametrize("line", ["45^5 mod 31 = 5", "b = 5", "b + 43 = 48", "gcd(48, 18) = gcd(6, 12)"])
def test_a_true_leap_is_not_called_false(line):
    assert report(line).steps[0].skips


@pytest.mark.parametrize(
    "line",
    [
        "45^5 mod 31 = 6",
        "45 mod 0 = 45",
        "In primes, 48 is 4 * 12",
        "In base 3, 45 is 1201",
        "gcd(48, 18) = gcd(18, 10)",
    ],
)
def test_a_false_line(line):
    step = report(line).steps[0]
    assert step.verdict == "invalid" and not step.skips
