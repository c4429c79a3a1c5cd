import msgspec
import pytest

import reasoning_core as rc
from reasoning_core.registry import get_task
from reasoning_core.tasks.algebra.equation_system_steps import System
from reasoning_core.tasks.algebra.fitting import Fitter
from reasoning_core.tasks.algebra.formulas import Prefix


def row_of(task, problem, answer):
    instance = msgspec.json.encode(problem).decode()
    return {"id": "", "task": task, "answer": answer, "instance": instance, "prompt": get_task(task).prompt(problem)}


def sequence(rule, length=11):
    terms = [5]
    for n in range(1, length):
        terms.append(eval(rule.replace("^", "**"), {"n": n, "a": terms.__getitem__}))
    return row_of("sequential_induction", Prefix(terms, 0, 1, 12), rule)


def system(answer, *equations):
    return row_of("equation_system", System(list(equations), "x"), answer)


def last_verdict(row, *lines):
    return rc.check_trace(row, "\n".join(lines)).steps[-1].verdict


@pytest.mark.parametrize(
    "rule",
    [
        *("2*a(n-1) + n + 1", "3*a(n-1) - 7*(n^2 % 5) + 19", "-2*a(n-1) + 4*(-1)^n*n - 3", "n*a(n-1) + 2*n^2 - 1"),
        *("-a(n-1) + 8*(n % 4) + 5", "a(n-1) + 9*n^3 + 10", "a(n-1) + 7*(-1)^n*n - 25"),
    ],
)
def test_a_rule_is_found_from_the_terms_alone(rule):
    row = sequence(rule)
    assert rc.check_trace(row, rc.search_trace(row)).sound


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("Try n % 3: 1, 2, 0, no", "invalid"),
        ("Try n % 4: 1, 2, no", "invalid"),
        ("Try n % 4: 1, 2, 3, no", "valid"),
        ("Try n % 4: 1, 2, 4, no", "invalid"),
        ("Try n % 3: 1, 2, 0, 1, yes, times 4", "valid"),
        ("Try n % 3: 1, 2, 0, 1, yes, times 3", "invalid"),
        ("Try n % 4: 1, 2, yes, times 4", "invalid"),
        ("Try n % m for m = 4 to 5: 1, 2, 3; 1, 2, 3, no", "valid"),
        ("Try n % m for m = 4 to 5: 1, 2, 3; 1, 2, 4, no", "invalid"),
        ("Try n % m for m = 4 to 6: 1, 2, 3; 1, 2, 3, no", "invalid"),
        ("Try n % m for m = 3 to 4: 1, 2, 0; 1, 2, 3, no", "invalid"),
        ("Gaps of order 1, from n = 3: -4, -4", "valid"),
        ("Gaps of order 2, from n = 3: -4, -4", "invalid"),
        ("Fit n % 3, 1: 4, 1, error 0", "valid"),
        ("Fit n % 3: 5, error 2", "valid"),
        ("Fit n % 3: 5, error 3", "invalid"),
        ("Fit n % 3: 4, error 4", "invalid"),
    ],
)
def test_tries_and_fits_are_checked(line, verdict):
    rest = "1. Subtract 2*a(n-1), from n = 1: 5, 9, 1, 5 (from S)"
    assert last_verdict(sequence("2*a(n-1) + 4*(n % 3) + 1"), rest, f"2. {line} (from 1)") == verdict


def test_least_squares_is_exact_and_refuses_dependent_columns():
    columns = [(1, 2, 3, 4), (1, 0, 1, 0), (5, 1, 0, 2)]
    fitter = Fitter([2 * a - 3 * b + 7 * c for a, b, c in zip(*columns, strict=True)], columns)
    assert fitter.multiples([2, 0, 1]) == (7, 2, -3)
    assert Fitter((1, 2, 3), [(1, 1, 2), (2, 2, 4)]).multiples([0, 1]) is None


@pytest.mark.parametrize(
    "row",
    [
        system("3", "x^2 - 6*x + y = -7", "y + z = 3", "y - z = 1"),
        system("1/2", "x/2 + y = 5/4", "2*x - y = 0"),
        system("none", "x + y = 1", "2*x + 2*y = 3"),
        system("undetermined", "x*y + z = 4", "y + z = 3"),
    ],
)
def test_a_system_is_solved_from_its_equations_alone(row):
    assert rc.check_trace(row, rc.search_trace(row)).sound


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        (["If z = 1, substitute z: x^2 = 3 (from E1, 1)", "If z = 1, no line solves for x (from 2)"], "valid"),
        (["If z = 1, substitute z: x^2 = 3 (from E1, 1)", "If z = 1, no line solves for y (from 2)"], "invalid"),
        (["If z = 1, substitute z: y = 2 (from E2, 1)", "If z = 1, no line solves for y (from 2)"], "invalid"),
    ],
)
def test_a_supposition_is_stuck_only_if_it_is(lines, verdict):
    assert last_verdict(system("undetermined", "x^2 + z = 4", "y + z = 3"), "Suppose z = 1", *lines) == verdict


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("Substitute y: z = 3", "valid"),
        ("Substitute w: z = 3", "invalid"),
        ("Substitute x: z = 3", "invalid"),
        ("Substitute z: z = 3", "invalid"),
    ],
)
def test_a_line_names_the_variable_that_it_removes(line, verdict):
    assert last_verdict(system("1", "x*y + z = 3", "y = 0", "x + w = 1"), f"1. {line} (from E1, E2)") == verdict


@pytest.mark.parametrize(
    "left", ["-x^2*y - 12*z + y", "x + x", "x*y - y*x + z", "x^0 + y", "-3*x", "x - -y", "2*x + 1"]
)
def test_a_plain_sum_is_read_as_any_other_expression(left):
    assert System([f"{left} = -4"], "x").polynomials() == System([f"({left}) = -4"], "x").polynomials()


def test_a_large_problem_gets_no_search():
    assert rc.search_trace(sequence("a(n-1) + n + 1", 2000)) is None
    assert rc.search_trace(system("1", *[f"x + {k}*y = {k + 1}" for k in range(1, 500)])) is None
