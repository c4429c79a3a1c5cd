"""Arithmetic in a problem that takes remainders."""

from collections.abc import Collection

from reasoning_core.core.claims import Facts
from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.expressions.evaluation import evaluate
from reasoning_core.kits.expressions.parsing import read_expression


class ModularFacts(Facts):
    """`16 * 16 = 9` may be meant modulo a number of the problem."""

    def __init__(self, moduli: Collection[int]) -> None:
        self._moduli = moduli

    def is_arithmetic(self, text: str) -> bool:
        try:
            left, right = (evaluate(read_expression(side)) for side in text.split("="))
        except (Unreadable, ValueError, RecursionError):
            return True
        return left == right or all((left - right) % modulus for modulus in self._moduli)
