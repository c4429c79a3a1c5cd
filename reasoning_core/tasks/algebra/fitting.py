"""The arithmetic by which a search compares a row of values with the terms that it might be made of."""

from collections.abc import Sequence
from itertools import repeat
from operator import mul, sub

Values = Sequence[int]


def rounded_ratio(before: int, after: int) -> int | None:
    """The nearest integer; halves go up."""
    return (2 * after + before) // (2 * before) if before else None


def gaps(values: Values, order: int = 1) -> tuple[int, ...]:
    """Each value less the one two places before, `order` times over. That wears down n^k and (-1)^n*n^k alike."""
    for _ in range(order):
        values = [*map(sub, values[2:], values)]
    return tuple(values)


def less(row: Values, multiple: int, column: Values) -> tuple[int, ...]:
    return tuple(map(sub, row, map(mul, column, repeat(multiple))))


class Fitter:
    """Fits choices of `columns`, which are given by their places, to one row."""

    def __init__(self, row: Values, columns: Sequence[Values]) -> None:
        self._row, self._columns = row, columns
        self._products = [[sum(map(mul, column, other)) for other in (*columns, row)] for column in columns]

    def multiples(self, places: Sequence[int]) -> tuple[int, ...] | None:
        """The least-squares multiples, to the nearest integer, or None if the columns are dependent."""
        equations = [[self._products[place][other] for other in (*places, -1)] for place in places]
        # Bareiss's elimination keeps every number whole, and leaves the determinant all along the diagonal.
        divisor = 1
        for place in range(len(places)):
            pivot = equations[place]
            if not (lead := pivot[place]):
                return None
            equations = [
                line
                if line is pivot
                else [(lead * a - line[place] * b) // divisor for a, b in zip(line, pivot, strict=True)]
                for line in equations
            ]
            divisor = lead
        return tuple([rounded_ratio(divisor, line[-1]) or 0 for line in equations])

    def error(self, places: Sequence[int], multiples: Values) -> int:
        """The sum of the sizes of what is left of the row."""
        row = self._row
        for place, multiple in zip(places, multiples, strict=True):
            if multiple:
                row = less(row, multiple, self._columns[place])
        return sum(map(abs, row))


def matching(row: Values, column: Values) -> tuple[int, int]:
    """For how many opening values `row` is a constant plus a whole multiple of `column`, and that multiple."""
    multiple = None
    for place, (value, amount) in enumerate(zip(row, column, strict=False)):
        rise, step = value - row[0], amount - column[0]
        if multiple is None and step:
            multiple = rise // step
        if rise != (multiple or 0) * step:
            return place, multiple or 0
    return len(column), multiple or 0
