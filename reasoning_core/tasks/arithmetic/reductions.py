"""The steps of `arithmetics`: one operation a line, on numbers that are given or were worked out."""

import operator as op
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from msgspec import Struct

from reasoning_core.core.answers import unwrap
from reasoning_core.core.errors import Refuted, Skipped, Unreadable
from reasoning_core.core.fields import with_digit_off
from reasoning_core.core.rng import Rng
from reasoning_core.core.steps import Checker, Step, TraceRules
from reasoning_core.notation.expressions import Expression, Operation, read_expression
from reasoning_core.tasks.arithmetic.operations import FUNCTIONS, MAX_EXPONENT, MAX_PLACES, apply

Reduction = tuple[str, str]
"""The two sides of a line."""

MAX_BITS = 2_000
# The operands of a run of `+` and `-`, or of `*` and `/`, may be combined in any order.
_CHAINS = {"+": "+-", "-": "+-", "*": "*/", "/": "*/"}


class Sum(Struct, frozen=True):
    expression: str


def evaluate(expression: Expression) -> Fraction:
    """The exact value. Raises `Unreadable` for one that is undefined or very large."""
    if isinstance(expression, Fraction):
        return expression
    assert isinstance(expression, Operation)
    operator, values = expression.operator, [evaluate(operand) for operand in expression.operands]
    if operator == "neg":
        return -values[0]
    if len(values) == 1 and operator in ("abs", "round"):
        values.append(Fraction(0))
    elif len(values) != 2 or operator == "abs":
        raise Unreadable(f"{operator} has the wrong number of arguments")
    left, right = values
    limit = {"^": MAX_EXPONENT, "round": MAX_PLACES}.get(operator)
    if (limit and right not in range(limit + 1)) or (operator in "/%" and not right):
        raise Unreadable(f"{operator} is not defined for {right}")
    top, bottom = apply(operator, left.numerator, left.denominator, right.numerator, right.denominator)
    if top.bit_length() + bottom.bit_length() > MAX_BITS:
        raise Unreadable("a number is too large")
    return Fraction(top, bottom)


def _is_number(expression: Expression) -> bool:
    """Whether this is a literal: a decimal or a fraction in lowest terms, with or without a sign."""
    if not isinstance(expression, Operation):
        return True
    if expression.operator != "/" or not all(map(_is_number, expression.operands)):
        return expression.operator == "neg" and _is_number(expression.operands[0])
    top, bottom = map(evaluate, expression.operands)
    return top.denominator == 1 and bottom > 1 and (top / bottom).denominator == bottom


def _is_plain(expression: Expression) -> bool:
    """Whether this is a literal, in lowest terms or not."""
    if isinstance(expression, Operation) and expression.operator == "/":
        return all(_is_number(part) and evaluate(part).denominator == 1 for part in expression.operands)
    if isinstance(expression, Operation) and expression.operator == "neg":
        return _is_plain(expression.operands[0])
    return _is_number(expression)


class _Known(NamedTuple):
    value: Fraction
    lines: tuple[int, ...]


class _Node:
    """A part of the expression, with what the trace has shown of it."""

    def __init__(self, expression: Expression) -> None:
        self.known: _Known | None = None
        self.operator = ""
        self.operands: list[tuple[_Node, bool]] = []
        self.groups: dict[int, _Known] = {}
        """For a chain: the value of each set of operands combined so far, by bit mask."""
        if _is_number(expression):
            self.known = _Known(evaluate(expression), ())
        elif isinstance(expression, Operation):
            self.operator = _CHAINS.get(expression.operator, expression.operator)
            self._adopt(expression, inverted=False)

    def _adopt(self, operation: Operation, inverted: bool) -> None:
        for place, operand in enumerate(operation.operands):
            flipped = inverted != (place == 1 and operation.operator in "-/")
            chained = isinstance(operand, Operation) and _CHAINS.get(operand.operator) == self.operator
            if isinstance(operand, Operation) and chained and not _is_number(operand):
                self._adopt(operand, flipped)
            else:
                self.operands.append((_Node(operand), flipped))

    def descendants(self) -> Iterator["_Node"]:
        """Parents come first, so that one line never settles both a part and the part around it."""
        yield self
        for operand, _ in self.operands:
            yield from operand.descendants()

    def reduce(self, operator: str, values: list[Fraction], result: Fraction, position: int) -> list[int] | None:
        """Apply a true line. Returns the lines that it uses, or None if it is no reduction of this part."""
        if _CHAINS.get(operator) == self.operator:
            return self._combine(operator, values, position)
        ready = [operand.known for operand, _ in self.operands if operand.known]
        orders = permutations(values) if operator in ("min", "max") else [tuple(values)]
        if operator != self.operator or len(ready) < len(self.operands) or tuple(k.value for k in ready) not in orders:
            return None
        self.known = self.known or _Known(result, (position,))
        return [line for known in ready for line in known.lines]

    def _combine(self, operator: str, values: list[Fraction], position: int) -> list[int] | None:
        join, invert = (op.add, op.neg) if self.operator == "+-" else (op.mul, _reciprocal)
        for place, (operand, inverted) in enumerate(self.operands):
            if known := operand.known:
                self.groups[1 << place] = _Known(invert(known.value), known.lines) if inverted else known
        first, second = values[0], invert(values[1]) if operator in "-/" else values[1]
        groups, uses = list(self.groups.items()), None
        # In `a - (b + c)`, the line `b + c` combines the operands -b and -c.
        for left, right in ((first, second), (invert(first), invert(second))):
            lefts, rights = ([group for group in groups if group[1].value == value] for value in (left, right))
            for (left_mask, one), (right_mask, other) in ((a, b) for a in lefts for b in rights if not a[0] & b[0]):
                self.groups.setdefault(left_mask | right_mask, _Known(join(left, right), (position,)))
                uses = [*(uses or ()), *one.lines, *other.lines]
        self.known = self.groups.get((1 << len(self.operands)) - 1)
        return uses


def _reciprocal(value: Fraction) -> Fraction:
    return 1 / value if value else value


class _ReductionChecker(Checker[Fraction, Reduction]):
    def __init__(self, problem: Sum) -> None:
        self._root = _Node(read_expression(problem.expression, functions=FUNCTIONS))

    def check(self, step: Step[Reduction], cited: Sequence[Reduction], position: int) -> Iterable[int]:
        work, stated = (read_expression(side, functions=FUNCTIONS) for side in step.claim)
        result = evaluate(stated)
        if evaluate(work) != result:
            raise Refuted(f"{step.claim[0]} is not {step.claim[1]}")
        if not _is_plain(stated):
            raise Skipped("the right side is not a number")
        uses = None
        if isinstance(work, Operation) and all(map(_is_plain, work.operands)):
            values = [evaluate(operand) for operand in work.operands]
            for node in self._root.descendants():
                if (lines := node.reduce(work.operator, values, result, position)) is not None:
                    uses = [*(uses or ()), *lines]
        if uses is None and not _is_plain(work):
            raise Skipped("it is not one operation of the expression on numbers that are known")
        return uses or ()

    def conclude(self, answer: Fraction) -> Iterable[int]:
        if self._root.known is None:
            raise Skipped("the expression has not been reduced to one number")
        return self._root.known.lines


class Reductions(TraceRules[Sum, Fraction, Reduction]):
    kinds = {"reduce": "`A op B = C` or `f(A, B) = C`: one operation of the expression, on numbers that are known"}
    max_line = 300

    def print(self, problem: Sum, step: Step[Reduction]) -> str:
        return " = ".join(step.claim)

    def read(self, problem: Sum, text: str) -> Step[Reduction]:
        sides = unwrap(text).split("=")
        if len(sides) != 2:
            raise Unreadable("a step is one equation")
        return Step("reduce", (sides[0].strip(), sides[1].strip()))

    def checker(self, problem: Sum) -> Checker[Fraction, Reduction]:
        return _ReductionChecker(problem)

    def corrupt(self, problem: Sum, steps: Sequence[Step[Reduction]], position: int, rng: Rng) -> Step[Reduction]:
        work, result = steps[position].claim
        if "-" in work and not work.startswith("abs") and rng.chance(0.25):
            wrong = result[1:] if result.startswith("-") else f"-{result}"
        else:
            wrong = with_digit_off(result, [place for place, sign in enumerate(result) if sign.isdigit()], rng)
        return Step("reduce", (work, wrong), steps[position].cites)
