import re
from fractions import Fraction

import msgspec
import pytest
import sympy
import z3
from hypothesis import given
from hypothesis import strategies as st

import reasoning_core as rc
from reasoning_core.audit import algebra as auditors
from reasoning_core.core.errors import Reject
from reasoning_core.generation import get_source
from reasoning_core.kits.expressions.polynomials import degree
from reasoning_core.kits.expressions.reduction import Formula
from reasoning_core.registry import get_task
from reasoning_core.tasks.algebra.equation_system_steps import System
from reasoning_core.tasks.algebra.formulas import Prefix
from reasoning_core.tasks.algebra.notation import LETTERS
from reasoning_core.tasks.algebra.recurrences import require_interest

LEVELS = st.sampled_from([0, 1.5, 3, 5, 8])
INDICES = st.integers(0, 10_000)


def row_of(task, problem, answer):
    instance = msgspec.json.encode(problem).decode()
    return {"id": "", "task": task, "answer": answer, "instance": instance, "prompt": get_task(task).prompt(problem)}


def verdicts(row, *lines):
    return [step.verdict for step in rc.check_trace(row, "\n".join(lines)).steps]


def sound(row, *lines):
    return rc.check_trace(row, "\n".join([*lines, f"Answer: {row['answer']}"])).sound


def system(answer, *equations):
    return row_of("equation_system", System(list(equations), "x"), answer)


FORMULA = row_of("symbolic_arithmetics", Formula("(x + y)^2 - ((x^2 - 1)/(x - 1) + (y^2 - 3))"), "x^2 + 2*x*y - x + 2")
CURVE = system("3", "x^2 - 6*x + y = -7", "y + z = 3", "y - z = 1")
SEQUENCE = row_of("sequential_induction", Prefix([1, 3, 8, 19, 42, 89, 184], 0, 1, 9), "2*a(n-1) + n")


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("2 - x + 2yx + x**2", "correct"),
        ("x² + 2xy − x + 2", "correct"),
        (r"$\boxed{x^{2} + 2 x \cdot y - x + 2}$", "correct"),
        ("X^2 + 2*X*Y + -1*X + 2", "correct"),
        ("(x + y)^2 - x - y^2 + 2 = x^2 + 2xy - x + 2", "correct"),
        ("(x + y)^2 - ((x^2 - 1)/(x - 1) + (y^2 - 3))", "wrong"),
        ("x*(x + 2*y - 1) + 2", "wrong"),
        ("x*x + 2*x*y - x + 2", "wrong"),
        ("x^2 + x*y + x*y - x + 2", "wrong"),
        ("x^2 + 2*x*y - x + 2 + 0*y", "wrong"),
        ("x^2 + 4*x*y/2 - x + 2", "wrong"),
        ("x^2 + 2*x*y - (x - 2)", "wrong"),
        ("x^2 + 2*x*y - x + 2 or x", "unreadable"),
        ("x = x^2 + 2*x*y - x + 2", "unreadable"),
        ("x^99999999999", "wrong"),
    ],
)
def test_a_polynomial_must_be_equal_and_in_form(reply, reason):
    assert rc.grade(f"<answer>{reply}</answer>", FORMULA).reason == reason


@given(LEVELS, INDICES, st.randoms())
def test_terms_and_factors_may_come_in_any_order(level, index, random):
    row = rc.generate("symbolic_arithmetics", level, index=index)
    terms = []
    for term in row["answer"].replace("- ", "+ -").split(" + "):
        factors = term.lstrip("-").split("*")
        random.shuffle(factors)
        terms.append(("- " if term[0] == "-" else "+ ") + "*".join(factors))
    random.shuffle(terms)
    flipped = {"+": "-", "-": "+"}[terms[0][0]] + terms[0][1:]
    assert rc.score_answer(" ".join(terms).replace("^", "**"), row) == 1
    for near in (
        terms[1:],
        [flipped, *terms[1:]],
        [*terms, terms[0], flipped],
        [msgspec.json.decode(row["instance"])["expression"]],
    ):
        assert rc.grade(f"<answer>{' '.join(near)}</answer>", row).reason == "wrong"


def test_parts_may_be_added_in_any_grouping_but_not_before_they_are_simplified():
    square, quotient = "(x + y)^2 = x^2 + 2xy + y^2", r"\frac{x^2 - 1}{x - 1} = x + 1"
    assert sound(FORMULA, quotient, square, "(x^2 + 2xy + y^2) - (x + 1) - (y^2 - 3) = x^2 + 2xy - x + 2")
    regrouped = ["(x^2 + 2xy + y^2) - (y^2 - 3) = x^2 + 2xy + 3", "(x^2 + 2xy + 3) - (x + 1) = x^2 + 2xy - x + 2"]
    assert sound(FORMULA, square, regrouped[0], quotient, regrouped[1])
    assert not sound(FORMULA, square, *regrouped)
    leap = rc.check_trace(FORMULA, "(x + y)^2 - (y^2 - 3) = x^2 + 2xy + 3\n(x + y)^2 = x^2 + y^2").steps
    assert [(step.verdict, step.skips) for step in leap] == [("invalid", True), ("invalid", False)]


@pytest.mark.parametrize("line", ["(a+b+c+d+f+g+h)^31 = 1", "((9^31)^31)^31 = 1", "x^31*x = 1", "x/(x - x) = 1"])
def test_a_line_past_the_bounds_is_left_unchecked(line):
    assert verdicts(FORMULA, line) == ["unchecked"]


@given(LEVELS, INDICES)
def test_a_value_is_correct_in_any_spelling_and_no_other_is(level, index):
    row = rc.generate("equation_system", level, index=index)
    answer, asked = row["answer"], msgspec.json.decode(row["instance"])["asked"]
    for reply, meaning in (("No solution.", "none"), (f"{asked} is undetermined", "undetermined")):
        assert rc.score_answer(reply, row) == (answer == meaning)
    value = Fraction(0 if answer.isalpha() else answer)
    spelled = rf"{asked} = \frac{{{2 * value.numerator}}}{{{2 * value.denominator}}}"
    assert rc.score_answer(spelled, row) == (not answer.isalpha())
    for near in (str(value + Fraction(1, 1000)), str(-value or 1), f"{answer}, or 7"):
        assert not rc.score_answer(near, row)


def test_the_count_and_the_length_of_the_equations_do_not_give_the_label():
    source, shapes = get_source("equation_system", 1, 0, "train"), {}
    for index in range(100 * 24):
        if source.label(index) != "value" or index < 300:
            equations = source.solve(index).problem.equations
            text = " ".join(equations)
            shape = len(equations) - len(set(re.findall("[a-z]", text))), text.count(" ") / len(equations)
            shapes.setdefault(source.label(index), []).append(shape)
    assert [{spare for spare, _ in found} for found in shapes.values()] == [{0, 1}] * 3
    lengths = [sum(length for _, length in found) / len(found) for found in shapes.values()]
    assert max(lengths) < 1.15 * min(lengths)


def test_any_one_substitution_combination_or_factoring_is_a_step():
    assert sound(
        CURVE,
        "1. y = 3 - z (from E2)",
        "2. Substitute y: (3 - z) - z = 1 (from E3, 1)",
        "3. z = 1 (from 2)",
        "4. 2y = 4 (from E2, E3)",
        "5. x^2 - 6x + 9 = 0 (from E1, 4)",
        "6. Factor: (x - 3)(x - 3) = 0 (from 5)",
        "7. Solve: x = 3 (from 6)",
        "8. Solution: x = 3, y = 2, z = 1",
    )


@pytest.mark.parametrize(
    "lines",
    [
        ["x = 3"],
        ["x = 3 (from E1, E2, E3)"],
        ["y = 2 (from E2)"],
        ["Eliminate y: 2y = 4 (from E2, E3)"],
        ["Solution: x = 3, y = 2, z = 2"],
        ["Solution: x = 3, y = 2"],
        ["1. Suppose y = 5", "2. z = -2 (from E2, 1)"],
        ["1. Suppose y = 5", "2. If y = 2, z = -2 (from E2, 1)"],
        ["1. Suppose x = 3", "2. Solution: x = 3, y = 2, z = 1", "Answer: 3"],
    ],
)
def test_leaps_slips_and_dropped_suppositions_are_invalid(lines):
    assert verdicts(CURVE, *lines) == ["valid"] * (len(lines) - 1) + ["invalid"]


def test_each_kind_of_answer_needs_its_own_proof():
    assert not sound(system("2", "x + y = 3", "x - y = 1"), "x = 2 (from E1, E2)")
    assert sound(system("none", "x + y = 3", "2*x + 2*y = 1"), "0 = 5 (from E1, E2)")
    free = system("undetermined", "x + y = 3", "2*x + 2*y = 6")
    assert sound(free, "Solution: x = 1, y = 2", "Solution: x = 1/2, y = 2.5")
    assert not sound(free, "Solution: x = 1, y = 2", "Solution: y = 2, x = 1")
    assert verdicts(system("none", "x^2 = 4", "x = 1"), "x = 2 (from E1)") == ["invalid"]


@pytest.mark.parametrize(
    ("equations", "answer"),
    [
        (["x^2 + y^2 = 0", "x*y = 0"], "0"),
        (["x^2 + y^2 = -1"], "none"),
        (["x^2 = 4", "y = 1"], "undetermined"),
        (["2*x + y + z = 1", "y + z = 0"], "1/2"),
    ],
)
def test_the_auditor_solves_over_the_reals(equations, answer):
    prompt = system(answer, *equations)["prompt"]
    for guess in ("0", "2", "1/2", "none", "undetermined"):
        assert auditors.equation_system(prompt, guess) == (guess == answer)


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("a(n) = n + a(n-1) + a(n-1)", 1),
        ("a_n = 2a_{n-1} + n", 1),
        ("a[n] = 2*a[n-1] + n for n >= 1", 1),
        (r"$a(n) = 2 \cdot a(n-1) + (n \bmod 7)$", 1),
        ("3*2**n - n - 2", 1),
        ("2*a(n-1) + n + 1", 0),
        ("2*a(n-1) + n % 6", 0),
        ("a(n)", 0),
        ("a(n+1) - a(n+1) + 2*a(n-1) + n", 0),
        ("2*a(n-1) + n + 0*a(n-2)", 0),
        ("4*a(n-1)/2 + n", 0),
        ("2*a(n-1) + n % 100", 0),
        ("2*a(n-1) + n + 1 - 1 + 1 - 1 + 1 - 1", 1),
        ("2*a(n-1) + n + 1 - 1 + 1 - 1 + 1 - 1 + 0", 0),
        ("2*a(n-1) + n % 0", 0),
        ("99^99^99^a(n-1)", 0),
    ],
)
def test_any_formula_within_the_limits_is_correct(reply, score):
    assert rc.score_answer(f"<answer>{reply}</answer>", SEQUENCE) == score


@given(LEVELS, INDICES)
def test_another_fitting_recurrence_is_correct_and_a_table_is_too_large(level, index):
    row = rc.generate("sequential_induction", level, index=index)
    problem, answer = msgspec.json.decode(row["instance"], type=Prefix), row["answer"]
    # `0^n` is 0 at every index that is tested.
    for fitting in (f"0^n + {answer}", f"-(-({answer}))", answer.replace("a(n-1)", "a_{n-1}")):
        assert rc.score_answer(f"<answer>{fitting}</answer>", row) == 1
    last = problem.tested[-1]
    for near in (f"{answer} + 1", f"{answer} + 0^({last} - n)", f"{answer}{' + 0' * problem.limit}"):
        assert not rc.score_answer(f"<answer>{near}</answer>", row)
        assert not auditors.sequential_induction(get_task(row["task"]).prompt(problem), near)
    assert problem.limit < 2 * len(problem.tested) - 1


@pytest.mark.parametrize(
    "sequence", [[4] * 8, [9, 1, 2, 5, 1, 2, 5, 1, 2, 5], [1, 4, 7, 10, 13, 16, 19], [1, 3, 7, 15, 31, 63, 127]]
)
def test_degenerate_sequences_are_rejected(sequence):
    with pytest.raises(Reject):
        require_interest(sequence)


def test_a_rule_comes_from_rows_and_is_tested_on_every_term():
    terms = [1, 3, 8, 19, 42, 89, 184]
    search = ["1. Differences from n = 1: 2, 5, 11 (from S)", "2. Subtract a(n-1), from n = 1: 1, 2, 3 (from 1)"]
    rule = "3. Rule: a(n) = n + 2*a(n-1) (from 2)"
    tests = [f"Test n = {n}: 2*{terms[n - 1]} + {n} = {terms[n]} (from 3)" for n in range(1, 7)]
    assert sound(SEQUENCE, *search, rule, *tests)
    assert not sound(SEQUENCE, *search, rule, *tests[:-1])
    assert verdicts(SEQUENCE, *search, rule, "Test n = 2: 8 = 8 (from 3)")[-1] == "invalid"
    assert verdicts(SEQUENCE, *search, "Rule: a(n) = 2*a(n-1) + n % 4 (from 2)")[-1] == "invalid"
    assert verdicts(SEQUENCE, "Ratios from n = 1: 3, 3, 2 (from S)", "Ratios from n = 1: 3, 2 (from S)") == [
        "valid",
        "invalid",
    ]


@pytest.mark.parametrize("variant", ["linear", "nonlinear"])
def test_a_variant_fixes_the_degree_of_a_system(variant):
    for index in range(40):
        problem = get_source(f"equation_system.{variant}", 1, 0, "train").solve(index).problem
        assert (max(map(degree, problem.polynomials())) == 1) == (variant == "linear")


def solved_rows(task, count):
    for variant in ("", *get_task(task).spec.variants):
        for level in (0, 3):
            source = get_source(f"{task}.{variant}".strip("."), level, 0, "train")
            yield from map(source.solve, range(count))


def test_sympy_gets_the_same_polynomial():
    for solved in solved_rows("symbolic_arithmetics", 4):
        assert sympy.cancel(sympy.sympify(solved.problem.expression)) == sympy.sympify(solved.answer)


def test_z3_gets_the_same_outcome():
    outcomes = set()
    for solved in map(get_source("equation_system", 0, 0, "train").solve, range(48)):
        names, solver = {letter: z3.Real(letter) for letter in LETTERS}, z3.Solver()
        for equation in solved.problem.equations:
            solver.add(eval(equation.replace("^", "**").replace("=", "=="), dict(names)))
        outcome, asked = "none", names[solved.problem.asked]
        if solver.check() != z3.unsat:
            value = solver.model().eval(asked, model_completion=True)
            outcome = str(value) if solver.check(asked != value) == z3.unsat else "undetermined"
        assert outcome == solved.answer
        outcomes.add(outcome)
    assert {"none", "undetermined"} < outcomes


def test_python_gets_the_same_terms_from_a_rule():
    for solved in solved_rows("sequential_induction", 20):
        problem = solved.problem
        for n in problem.tested:
            assert eval(solved.answer.replace("^", "**"), {"n": n, "a": problem.term}) == problem.term(n)


def test_testing_a_rule_adds_no_depth():
    row = rc.generate("sequential_induction", 2)
    assert row["depth"] == sum("Test" not in line for line in row["trace"].split("\n")[:-1])


def test_the_variable_asked_for_is_in_no_product():
    for solved in solved_rows("equation_system", 20):
        assert not re.search(rf"{solved.problem.asked}[*^]|[a-z](\^\d)?\*{solved.problem.asked}", str(solved.problem))
