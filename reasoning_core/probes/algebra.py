"""Probes of the algebra tasks."""

import re
from fractions import Fraction
from functools import reduce

from reasoning_core.core.probes import Probes
from reasoning_core.kits.expressions.expansion import simplified
from reasoning_core.kits.expressions.polynomials import MONOMIALS, add, letters_of, text
from reasoning_core.kits.expressions.reduction import Formula
from reasoning_core.tasks.algebra.equation_system_steps import System
from reasoning_core.tasks.algebra.formulas import Prefix
from reasoning_core.tasks.algebra.notation import parse
from reasoning_core.tasks.algebra.sequential_induction_steps import rounded_ratio


def _innermost_brackets(problem: Formula) -> list[str]:
    return re.findall(r"\(([^()]+)\)", problem.expression)


def _brackets_added(problem: Formula) -> str:
    return text(reduce(add, [simplified(parse(part)) or {} for part in _innermost_brackets(problem)]))


def _others_taken_as_zero(problem: System) -> str:
    unit = MONOMIALS[problem.asked]
    shortest = min(problem.polynomials(), key=lambda equation: (unit not in equation, len(equation)))
    return str(-Fraction(shortest.get(0, 0), shortest.get(unit, 1)))


def _equations_counted(problem: System) -> str:
    letters = {letter for equation in problem.polynomials() for letter in letters_of(equation)}
    spare = len(problem.equations) - len(letters)
    return "none" if spare > 0 else "undetermined" if spare < 0 else _others_taken_as_zero(problem)


def _line_through_last_terms(problem: Prefix) -> str:
    before, middle, last = problem.terms[-3:]
    ratio = rounded_ratio(middle - before, last - middle) or 1
    return f"{ratio}*a(n-1) + {last - ratio * middle}"


SYMBOLIC_ARITHMETICS = Probes[Formula](
    fingerprints={
        "the expression copied": lambda problem: problem.expression,
        "the first bracket": lambda problem: _innermost_brackets(problem)[0],
        "the brackets added up": _brackets_added,
    }
)
EQUATION_SYSTEM = Probes[System](
    fingerprints={"the other variables taken as 0": _others_taken_as_zero, "the equations counted": _equations_counted}
)
SEQUENTIAL_INDUCTION = Probes[Prefix](
    fingerprints={
        "the last difference": lambda problem: f"a(n-1) + {problem.terms[-1] - problem.terms[-2]}",
        "a line through the last terms": _line_through_last_terms,
        "Fibonacci's rule": lambda problem: "a(n-1) + a(n-2)",
    }
)
