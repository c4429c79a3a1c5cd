"""Probes of `arithmetics`."""

import re
from fractions import Fraction

from reasoning_core.core.probes import Probes
from reasoning_core.kits.expressions.reduction import Formula


def _numbers(problem: Formula) -> list[str]:
    return re.findall(r"-?\d+(?:\.\d+)?", problem.expression)


ARITHMETICS = Probes[Formula](
    fingerprints={
        "first number": lambda problem: _numbers(problem)[0],
        "last number": lambda problem: _numbers(problem)[-1],
        "largest number": lambda problem: max(_numbers(problem), key=Fraction),
        "sum of the numbers": lambda problem: str(sum(map(Fraction, _numbers(problem)))),
    }
)
