"""Follow a trace that reduces an expression to one value, an operation a line, in any order that is allowed."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator
from itertools import islice, product
from typing import Any, Generic, TypeVar

from msgspec import Struct

from reasoning_core.core.errors import Skipped
from reasoning_core.core.ledger import Ledger
from reasoning_core.kits.expressions.parsing import Expression, Operation

V = TypeVar("V")  # a value, such as a number or a polynomial

MOST_MATCHES = 1_000
# The operands of a run of `+` and `-`, or of `*` and `/`, may be combined in any order and grouping.
SUMS, PRODUCTS = "sums", "products"
_RUNS = {"+": SUMS, "-": SUMS, "*": PRODUCTS, "/": PRODUCTS}
_ANY_ORDER = (SUMS, PRODUCTS, "min", "max")
_DIGITS = re.compile("[0-9]+")


class Formula(Struct, frozen=True):
    expression: str

    def numbers(self) -> str:
        """Its runs of digits, sorted: a split key that no renaming or reordering changes."""
        return " ".join(sorted(_DIGITS.findall(self.expression)))


class Operand(Struct, Generic[V], frozen=True):
    value: V
    inverted: bool = False
    """Whether its run subtracts it, or divides by it."""


class _Known(Struct, Generic[V], frozen=True):
    operand: Operand[V]
    lines: tuple[int, ...] = ()
    """The line that worked it out, unless it is given."""


def _operator(operation: Operation) -> str:
    return _RUNS.get(operation.operator, operation.operator)


def _operands(
    operation: Operation, literal: Callable[[Expression], object], inverted: bool = False
) -> Iterator[Operand[Expression]]:
    """The operands of an operation, or of the whole run that it ends. A literal is not taken apart."""
    run = _RUNS.get(operation.operator)
    for place, operand in enumerate(operation.operands):
        flipped = inverted != (place == 1 and operation.operator in ("-", "/"))
        if run and isinstance(operand, Operation) and _operator(operand) == run and literal(operand) is None:
            yield from _operands(operand, literal, flipped)
        else:
            yield Operand(operand, flipped)


class _Part(Generic[V]):
    """A part of the expression, with what the trace has shown of it."""

    def __init__(self, expression: Expression, literal: Callable[[Expression], V | None]) -> None:
        self.expression, self.operator = expression, ""
        self.true_value: V | None = None
        """Worked out only if a leap needs it."""
        self.operands: list[Operand[_Part[V]]] = []
        self.groups: dict[int, _Known[V]] = {}
        """The sets of operands that have been combined, by bit mask."""
        self.known: _Known[V] | None = None
        if (value := literal(expression)) is not None:
            self.known = _Known(Operand(value))
        elif isinstance(expression, Operation):
            self.operator = _operator(expression)
            self.operands = [Operand(_Part(o.value, literal), o.inverted) for o in _operands(expression, literal)]

    def descendants(self) -> Iterator["_Part[V]"]:
        """Parents come first, so that one line never settles both a part and the part around it."""
        yield self
        for operand in self.operands:
            yield from operand.value.descendants()


class Reducing(Ledger[Formula, Any], Generic[V]):
    """A task's subclass says how its expressions are read, and which of them are values already."""

    adds_several = False
    """Whether one line may add up more than two operands."""

    def __init__(self, problem: Formula) -> None:
        super().__init__(problem)
        self._root = _Part(self.parse(problem.expression), self.literal)

    @abstractmethod
    def parse(self, text: str) -> Expression: ...

    @abstractmethod
    def literal(self, expression: Expression) -> V | None:
        """The value of a part of the problem that needs no work, or None for any other."""

    @abstractmethod
    def value(self, expression: Expression) -> V:
        """The value of any expression."""

    def written(self, expression: Expression) -> V | None:
        """The same for a part of a line, which a subclass may read more freely."""
        return self.literal(expression)

    def operand(self, operator: str, value: V, inverted: bool) -> Operand[V]:
        """Override this where inverting is not a step of its own, so that `5 - 3` may be written `5 + (-3)`."""
        return Operand(value, inverted)

    def reduce(self, work: Expression, stated: Expression) -> None:
        """Take in a true equation. Raises `Skipped` unless it is one operation on values that are known."""
        if (result := self.written(stated)) is None:
            raise Skipped("the right side is not simplified")
        if not (isinstance(work, Operation) and self._apply(work, result)) and self.written(work) is None:
            raise Skipped("it is not one operation of the expression on values that are known")

    def leap(self, work: Expression, stated: Expression) -> None:
        """Take in a true equation that skips working, as that of each part whose operands have the same values."""
        if (result := self.written(stated)) is None or not isinstance(work, Operation):
            raise Skipped("it gives no value for an operation")
        shown = [Operand(self.value(operand.value), operand.inverted) for operand in _operands(work, self.written)]
        self.leaps.add(self.position)
        for part in self._root.descendants():
            if part.operator == _operator(work):
                self._combine(part, shown, result)

    def _operand_value(self, part: _Part[V]) -> _Known[V] | None:
        """A leap may use operands that no line has worked out."""
        if part.known or self.position not in self.leaps:
            return part.known
        if part.true_value is None:
            part.true_value = self.value(part.expression)
        return _Known(Operand(part.true_value))

    def _is_open(self, known: _Known[V] | None) -> bool:
        """A step that works a value out takes the place of a leap that only stated it."""
        return known is None or not self.leaps.isdisjoint(known.lines)

    def _apply(self, work: Operation, result: V) -> bool:
        operator, shown = _operator(work), []
        for operand in _operands(work, self.written):
            if (value := self.written(operand.value)) is None:
                return False
            shown.append(Operand(value, operand.inverted))
        if len(shown) > 2 and not (operator == SUMS and self.adds_several):
            return False
        # A line settles every part that it fits, since it does not say which one it means.
        fits = [self._combine(part, shown, result) for part in self._root.descendants() if part.operator == operator]
        return any(fits)

    def _combine(self, part: _Part[V], shown: list[Operand[V]], result: V) -> bool:
        operator, is_run = part.operator, part.operator in (SUMS, PRODUCTS)
        groups, everything, fits = dict(part.groups), (1 << len(part.operands)) - 1, False
        for place, operand in enumerate(part.operands):
            if known := self._operand_value(operand.value):
                groups[1 << place] = _Known(self.operand(operator, known.operand.value, operand.inverted), known.lines)
        # In `a - (b + c)`, the line `b + c` combines two operands that are both inverted.
        for flipped in (False, True) if is_run else (False,):
            wanted = [self.operand(operator, operand.value, operand.inverted != flipped) for operand in shown]
            options = [[mask for mask, group in groups.items() if group.operand == operand] for operand in wanted]
            combined = _Known(self.operand(operator, result, flipped), (self.position,))
            for masks in islice(product(*options), MOST_MATCHES):
                union = sum(masks)
                disjoint = union.bit_count() == sum(map(int.bit_count, masks))
                in_order = operator in _ANY_ORDER or list(masks) == sorted(masks)
                if not (disjoint and in_order):
                    continue
                if union == everything and not combined.operand.inverted:
                    part.known = combined if self._is_open(part.known) else part.known
                elif union != everything and is_run:
                    if self._is_open(part.groups.get(union)):
                        part.groups[union] = combined
                else:
                    continue
                fits = True
                self.rest_on([line for mask in masks for line in groups[mask].lines])
        return fits

    def support(self, answer: Any) -> None:
        if self._root.known is None:
            raise Skipped("the expression has not been reduced to one value")
        self.rest_on(self._root.known.lines)
