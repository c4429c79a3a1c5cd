import ast
import math
import re
from fractions import Fraction

import msgspec
import pytest

import reasoning_core as rc
from reasoning_core.audit import arithmetics as auditor
from reasoning_core.core.errors import Unreadable
from reasoning_core.generation import get_source
from reasoning_core.kits.expressions.reduction import Formula


def verdicts(expression, answer, *lines):
    instance = msgspec.json.encode(Formula(expression)).decode()
    row = {"id": "", "task": "arithmetics", "answer": answer, "instance": instance}
    steps = rc.check_trace(row, "\n".join([*lines, f"Answer: {answer}"])).steps
    return ["leap" if step.skips else step.verdict for step in steps]


@pytest.mark.parametrize(
    ("expression", "answer", "lines"),
    [
        ("9 - (2 + 3)", "4", ["2 + 3 = 5", "9 - 5 = 4"]),
        ("9 - (2 + 3)", "4", ["9 - 3 = 6", "-2 + 6 = 4"]),
        ("6 * 5 / 3", "10", ["6/3 = 2", r"\[ 5 \times 2=10 \]"]),
        ("min(2, 7) + abs(1 - 4)", "5", ["min(7, 2) = 2", "1 - 4 = -3", "|-3| = 3", "3 + 2 = 5."]),
    ],
)
def test_operands_may_be_combined_in_any_order_that_is_allowed(expression, answer, lines):
    assert set(verdicts(expression, answer, *lines)) == {"valid"}


@pytest.mark.parametrize(
    ("expression", "answer", "line", "verdict"),
    [
        ("1 + 2 + 3", "6", "3 + 3 = 6", "leap"),
        ("1 + 2", "3", "1 + 2 = 2 + 1", "leap"),
        ("4^2", "16", "2^4 = 16", "leap"),
        ("round(2.46, 1)", "2.5", "round(2.46) = 2", "leap"),
        ("1 + 2", "3", "1 + 2 = 4", "invalid"),
        ("1 + 2", "3", "1 / 0 = 3", "unchecked"),
    ],
)
def test_a_faulty_line_does_not_give_the_answer(expression, answer, line, verdict):
    assert verdicts(expression, answer, line) == [verdict, "leap"]


def test_two_operations_in_one_line_are_a_leap_that_gives_the_answer():
    assert verdicts("1 + 2 + 3", "6", "1 + 2 + 3 = 6") == ["leap", "valid"]


def rounded(value, places=0):
    return (1 if value > 0 else -1) * Fraction(math.floor(abs(value) * 10**places + Fraction(1, 2)), 10**places)


@pytest.mark.parametrize("name", ["arithmetics", "arithmetics.decimals", "arithmetics.fractions"])
@pytest.mark.parametrize("level", [0, 5])
def test_python_gets_the_same_value(name, level):
    for solved in map(get_source(name, level, 0, "train").solve, range(50)):
        source = re.sub(r"[\d.]+", r"Fraction('\g<0>')", solved.problem.expression).replace("^", "**")
        assert eval(source, {"Fraction": Fraction, "round": rounded}) == Fraction(solved.answer)


def test_the_integers_variant_stays_whole():
    for index in range(50):
        trace = rc.generate("arithmetics", 3, index=index, variant="integers")["trace"]
        assert re.search(r"\.|\d/\d", trace) is None


def test_no_long_part_is_thrown_away_or_rounded():
    sizes = set()
    for solved in map(get_source("arithmetics.decimals", 5, 0, "train").solve, range(100)):
        for call in ast.walk(ast.parse(solved.problem.expression.replace("^", "**"))):
            if isinstance(call, ast.Call) and call.func.id != "abs":
                sizes |= {sum(isinstance(node, ast.BinOp | ast.Call) for node in ast.walk(part)) for part in call.args}
    assert sizes == {0, 1}


@pytest.mark.parametrize("expression", ["7 % (-3)", "2^3", "round(2.5)"])
def test_the_auditor_needs_the_definitions_that_an_expression_uses(expression):
    assert auditor.arithmetics("What is the exact value of 7 - 2?", "5")
    with pytest.raises(Unreadable):
        auditor.arithmetics(f"What is the exact value of {expression}?", "5")
