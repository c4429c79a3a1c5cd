"""Probes of `arithmetics`."""

import re
from collections.abc import Callable
from fractions import Fraction

from reasoning_core.core.errors import Unreadable
from reasoning_core.core.probes import Probes
from reasoning_core.kits.expressions.evaluation import FUNCTIONS, evaluate
from reasoning_core.kits.expressions.parsing import Expression, Operation, read_expression
from reasoning_core.kits.expressions.reduction import Formula
from reasoning_core.probes.expressions import rebuilt, reordered, run_of, shape

_FRACTION = re.compile(r"\d+/\d+")


def _tree(problem: Formula) -> Expression:
    return read_expression(problem.expression, functions=FUNCTIONS)


def _numbers(problem: Formula) -> list[str]:
    return re.findall(r"-?\d+(?:\.\d+)?", problem.expression)


def _value(expression: Expression) -> Fraction:
    """0 where a shortcut has left it undefined."""
    try:
        return Fraction(evaluate(expression))
    except Unreadable:
        return Fraction(0)


def _changing(change: Callable[[Operation], Expression]) -> Callable[[Formula], str]:
    return lambda problem: str(_value(rebuilt(_tree(problem), change)))


def _to_two_digits(operation: Operation) -> Fraction:
    return Fraction(f"{float(_value(operation)):.2g}")


def _top_levels(expression: Expression, levels: int) -> Expression:
    """The tree, in which a deeper part counts as its first number."""
    if not isinstance(expression, Operation):
        return expression
    if levels <= 0 and expression.operator != "neg":
        return _top_levels(expression.operands[0], 0)
    return Operation(expression.operator, tuple(_top_levels(part, levels - 1) for part in expression.operands))


def _left_to_right(problem: Formula) -> str:
    """Takes the operators as they come, blind to brackets, precedence and functions."""
    total = Fraction(_numbers(problem)[0])
    for operator, number in re.findall(r"([-+*/%] |[/^])[a-z(]*(-?[\d.]+)", problem.expression):
        total = _value(Operation(operator.strip(), (total, Fraction(number))))
    return str(total)


def _largest_summand(problem: Formula) -> str:
    summands = [-_value(part) if inverted else _value(part) for part, inverted in run_of(_tree(problem), "+")]
    return str(max(summands, key=abs)) if len(summands) > 1 else "0"


def _operations(expression: Expression) -> int:
    if not isinstance(expression, Operation):
        return 0
    return (expression.operator != "neg") + sum(map(_operations, expression.operands))


def _shorter_operand(operation: Operation) -> Expression:
    return min(operation.operands, key=_operations) if operation.operator in ("min", "max") else operation


def _choices_guessed(problem: Formula) -> str:
    """Takes the shorter operand of each `min` and `max`, and gives up if over three quarters of the work remain."""
    whole = _tree(problem)
    rest = rebuilt(whole, _shorter_operand)
    return str(_value(rest)) if 4 * _operations(rest) <= 3 * _operations(whole) else "0"


def _always_operand(place: int) -> Callable[[Formula], str | None]:
    """Takes the same operand of each `min` and `max`, in the rows that have one."""
    solve = _changing(lambda part: part.operands[place] if part.operator in ("min", "max") else part)
    return lambda problem: solve(problem) if re.search("min|max", problem.expression) else None


def _structure(problem: Formula) -> str:
    """A given fraction is a number like any other."""
    return shape(_tree(Formula(_FRACTION.sub("1", problem.expression))), {})


ARITHMETICS = Probes[Formula](
    fingerprints={
        "first number": lambda problem: _numbers(problem)[0],
        "last number": lambda problem: _numbers(problem)[-1],
        "largest number": lambda problem: max(_numbers(problem), key=Fraction),
        "smallest number": lambda problem: min(_numbers(problem), key=Fraction),
        "sum of the numbers": lambda problem: str(sum(map(Fraction, _numbers(problem)))),
    },
    weak_solvers={
        "left to right": _left_to_right,
        "the top three levels": lambda problem: str(_value(_top_levels(_tree(problem), 3))),
        "the top four levels": lambda problem: str(_value(_top_levels(_tree(problem), 4))),
        "min and max guessed": _choices_guessed,
        "the first operand of each min and max": _always_operand(0),
        "the second operand of each min and max": _always_operand(1),
        "two digits of each result": _changing(_to_two_digits),
        "the largest summand": _largest_summand,
    },
    disguised=lambda problem, rng: Formula(reordered(_tree(problem), rng, {})),
    structure=_structure,
)
