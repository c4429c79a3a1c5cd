"""The steps of `arithmetics`: one operation a line, on numbers that are given or were worked out."""

from typing import Annotated

from msgspec.structs import replace

from reasoning_core.core.fields import Slipping, digit_off
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import require
from reasoning_core.kits.expressions.evaluation import FUNCTIONS, Rational, divided, evaluate
from reasoning_core.kits.expressions.parsing import Expression, Operation, expression_field, read_expression
from reasoning_core.kits.expressions.reduction import SUMS, Operand, Reducing


def _parse(text: str) -> Expression:
    return read_expression(text, functions=FUNCTIONS)


def _is_numeral(expression: Expression, *, lowest_terms: bool) -> bool:
    """Whether this is a decimal or a fraction of integers, with or without a sign."""
    match expression:
        case Operation("neg", (inner,)):
            return _is_numeral(inner, lowest_terms=lowest_terms)
        case Operation("/", parts) if all(_is_numeral(part, lowest_terms=True) for part in parts):
            top, bottom = map(evaluate, parts)
            is_reduced = bottom > 1 and divided(top, bottom).denominator == bottom
            return top.denominator == bottom.denominator == 1 and (is_reduced or not lowest_terms)
    return not isinstance(expression, Operation)


class Calculating(Reducing[Rational]):
    parse = staticmethod(_parse)
    value = staticmethod(evaluate)

    def literal(self, expression: Expression) -> Rational | None:
        return evaluate(expression) if _is_numeral(expression, lowest_terms=True) else None

    def written(self, expression: Expression) -> Rational | None:
        return evaluate(expression) if _is_numeral(expression, lowest_terms=False) else None

    def operand(self, operator: str, value: Rational, inverted: bool) -> Operand[Rational]:
        if inverted and value:
            value = -value if operator == SUMS else divided(1, value)
        return Operand(value)


Side = Annotated[str, expression_field(_parse)]


class Reduce(Kind):
    """one operation of the expression, `A op B` or `f(A, B)`, on numbers that are known"""

    form = "{work} = {result}"

    work: Side
    result: Side

    def check(self, known: Calculating) -> None:
        known.reduce(*self._equal_sides())

    def grant(self, known: Calculating) -> None:
        known.leap(*self._equal_sides())

    def _equal_sides(self) -> tuple[Expression, Expression]:
        work, result = _parse(self.work), _parse(self.result)
        require(evaluate(work) == evaluate(result), f"{self.work} is not {self.result}")
        return work, result

    def slipped(self, at: Slipping) -> "Reduce":
        result = self.result
        if "-" in self.work and not self.work.startswith("abs") and at.rng.chance(0.25):
            return replace(self, result=result[1:] if result.startswith("-") else f"-{result}")
        return replace(self, result=digit_off(result, at))
