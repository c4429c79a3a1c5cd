"""Operations on a row of items, which are all letters or all numbers. Positions count from 1."""

from collections.abc import Callable
from string import ascii_lowercase
from typing import Any, NamedTuple

from reasoning_core.core.rng import Rng

Row = tuple[str, ...]
NUMBERS = tuple(map(str, range(1, 20)))
_NEXT_LETTER = dict(zip(ascii_lowercase, ascii_lowercase[1:] + "a", strict=True))


def swap(row: Row, first: int, second: int) -> Row:
    return (*row[: first - 1], row[second - 1], *row[first : second - 1], row[first - 1], *row[second:])


def reverse_part(row: Row, first: int, second: int) -> Row:
    return row[: first - 1] + row[first - 1 : second][::-1] + row[second:]


def swap_pairs(row: Row) -> Row:
    return tuple(item for start in range(0, len(row), 2) for item in row[start : start + 2][::-1])


def rotate(row: Row, count: int) -> Row:
    return row[count:] + row[:count]


def sort_start(row: Row, count: int) -> Row:
    # A shorter number is a smaller one.
    return (*sorted(row[:count], key=lambda item: (len(item), item)), *row[count:])


def insert(row: Row, item: str, other: str) -> Row:
    place = row.index(item) + 1
    return (*row[:place], other, *row[place:])


def replace(row: Row, item: str, other: str) -> Row:
    return tuple(other if one == item else one for one in row)


def exchange(row: Row, item: str, other: str) -> Row:
    return tuple(other if one == item else item if one == other else one for one in row)


def _nothing(rng: Rng, row: Row) -> tuple[()]:
    return ()


def _between(least: int, most: int) -> Callable[[Rng, Row], tuple[int]]:
    return lambda rng, row: (rng.between(least, most),)


def _positions(rng: Rng, row: Row) -> tuple[int, int]:
    first = rng.between(1, len(row) - 2)
    return first, rng.between(first + 2, len(row))


def _old_and_any(rng: Rng, row: Row) -> tuple[str, str]:
    return rng.choice(row), rng.choice(ascii_lowercase if row[0].isalpha() else NUMBERS)


class Operator(NamedTuple):
    apply: Callable[..., Row]
    """From a row and the arguments to the new row."""
    arguments: Callable[[Rng, Row], tuple[Any, ...]] = _nothing
    """Draws arguments that make sense for a row."""


OPERATORS = {
    "reverse": Operator(lambda row: row[::-1]),
    "reverse_part": Operator(reverse_part, _positions),
    "rotate_left": Operator(rotate, _between(2, 4)),
    "rotate_right": Operator(lambda row, count: rotate(row, -count), _between(2, 4)),
    "cut": Operator(lambda row, item: rotate(row, row.index(item)), lambda rng, row: (rng.choice(row),)),
    "swap": Operator(swap, _positions),
    "swap_pairs": Operator(swap_pairs),
    "deal": Operator(lambda row: row[::2] + row[1::2]),
    "sort_start": Operator(sort_start, _between(3, 4)),
    "delete": Operator(lambda row, place: row[: place - 1] + row[place:], lambda rng, row: (rng.between(1, len(row)),)),
    "insert": Operator(insert, _old_and_any),
    "replace": Operator(replace, _old_and_any),
    "exchange": Operator(exchange, lambda rng, row: (rng.choice(row), rng.choice(row))),
    "advance": Operator(lambda row: tuple(map(_NEXT_LETTER.__getitem__, row))),
    "add": Operator(lambda row, amount: tuple(str(int(item) + amount) for item in row), _between(1, 5)),
}
NAMES = {
    "string": [name for name in OPERATORS if name != "add"],
    "list": [name for name in OPERATORS if name != "advance"],
}
"""The operations of each variant."""
