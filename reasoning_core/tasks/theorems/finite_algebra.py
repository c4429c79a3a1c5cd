"""Evaluate clauses in a finite structure, under all assignments at once.

A column holds a term's value under every assignment, one byte each, in one integer. So one multiplication and one
addition make the table index of a function's arguments in every case, and `bytes.translate` looks them all up.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product

from msgspec import Struct

from reasoning_core.tasks.theorems.clauses import EQUAL, NOT, UNEQUAL, VARIABLES, is_equation, is_negative, variables_of

# The index into a table of three arguments must fit in a byte.
MAX_SIZE = 6

_TRANSLATION_SIZE = 256
_PUNCTUATION = f"(),{NOT}{EQUAL}{UNEQUAL}".encode()
# Looked up once, as evaluation is much of generation.
_from_bytes = int.from_bytes

Column = int


class _Operation(Struct, frozen=True, gc=False):
    arity: int
    table: bytes


@cache
def _variable_columns(size: int, count: int) -> dict[str, Column]:
    """The columns of the first `count` variables, with the assignments in counting order."""
    columns = zip(*product(range(size), repeat=count), strict=True)
    return {name: int.from_bytes(bytes(column)) for name, column in zip(VARIABLES, columns, strict=False)}


class Structure:
    """A domain `range(size)`, and each symbol's values, with the last argument changing fastest. True is 1."""

    def __init__(self, size: int, arities: Mapping[str, int], tables: Mapping[str, bytes]) -> None:
        self.size = size
        self.tables = tables
        self._operations = {
            name: _Operation(arities[name], table.ljust(_TRANSLATION_SIZE)) for name, table in tables.items()
        }
        equality = bytes(left == right for left in range(size) for right in range(size))
        self._operations[EQUAL] = _Operation(2, equality.ljust(_TRANSLATION_SIZE))

    def failures(self, clause: str) -> bytes:
        """For each assignment to a `normal` clause's variables, in counting order, 1 if it makes the clause false."""
        count = len(variables_of(clause))
        cases, variables = self.size**count, _variable_columns(self.size, count)
        failing = everywhere = int.from_bytes(b"\1" * cases)
        for literal in clause.split("|"):
            atom = EQUAL + _in_prefix_form(literal) if is_equation(literal) else _in_prefix_form(literal)
            truth = self._column(atom, variables, cases)
            failing &= truth if is_negative(literal) else truth ^ everywhere
            if not failing:
                break
        return failing.to_bytes(cases)

    def satisfies(self, clause: str) -> bool:
        return 1 not in self.failures(clause)

    def value(self, term: str, values: Sequence[int]) -> int:
        """The value of a term where A, B, C... have these values."""
        return self._column(_in_prefix_form(term), dict(zip(VARIABLES, values, strict=False)), 1)

    def _column(self, symbols: str, variables: Mapping[str, Column], cases: int) -> Column:
        """Evaluate from the right, so that each symbol finds its arguments on the stack."""
        stack: list[Column] = []
        size, operations = self.size, self._operations
        for symbol in symbols[::-1]:
            if symbol in variables:
                stack.append(variables[symbol])
                continue
            operation = operations[symbol]
            if operation.arity == 2:
                index = stack.pop() * size + stack.pop()
            elif operation.arity == 3:
                index = (stack.pop() * size + stack.pop()) * size + stack.pop()
            else:
                index = stack.pop() if operation.arity else 0
            stack.append(_from_bytes(index.to_bytes(cases).translate(operation.table)))
        return stack.pop()


def _in_prefix_form(text: str) -> str:
    """Only the symbols and variables: `f(A,g(c))` becomes `fAgc`."""
    return text.encode().translate(None, _PUNCTUATION).decode()
