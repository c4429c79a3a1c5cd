"""The four problems of `dynamic_programming`. Each draws itself, fills its table and knows what greedy choice gets."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from operator import attrgetter
from string import ascii_uppercase
from typing import Self

from msgspec import Struct

from reasoning_core.core.draw import Draw

Table = list[list[int]]
POOR_CELL, PLAIN_CELL, RICH_CELL = 9, 22, 99
WIDEST_GRID = 16


class Item(Struct, frozen=True, array_like=True, gc=False):
    weight: int
    value: int


class Knapsack(Struct, frozen=True, tag="knapsack"):
    items: list[Item]
    limit: int

    @classmethod
    def drawn(cls, draw: Draw, size: int) -> Self:
        """The best buys weigh multiples of a unit and leave a gap, which only several slightly worse items can fill."""
        random, unit, rate = draw.random, min(3 + size // 7, 5), 2 * size + draw.between(0, 8)
        items = []
        for place in range(size + 2 + size // 4):
            extra = place % 2
            weight = unit * (1 + int(random() * 3)) + extra
            items.append(Item(weight, int(rate * (weight * (1 + 0.04 * random()) - 0.2 * extra))))
        return cls(draw.shuffled(items), unit * (5 + size // 4 + draw.below(2)) - 1)

    def key(self) -> str:
        return f"knapsack {sorted([item.value for item in self.items])}"

    def table(self, items: Iterable[Item]) -> Table:
        """After each of `items`, the best value within each limit from 0 up."""
        best, rows = [0] * (self.limit + 1), []
        for item in items:
            value, pairs = item.value, zip(best[item.weight :], best, strict=False)
            best = best[: item.weight] + [left if left > rest + value else rest + value for left, rest in pairs]
            rows.append(best)
        return rows

    def packed(self, order: Iterable[Item]) -> int:
        """The value of taking, in this order, each item that still fits."""
        room, total = self.limit, 0
        for item in order:
            if item.weight <= room:
                room, total = room - item.weight, total + item.value
        return total

    def greedy(self) -> int:
        by_value = sorted(self.items, key=attrgetter("value"), reverse=True)
        return max(self.packed(by_value), self.packed(sorted(by_value, key=lambda item: item.weight / item.value)))

    def slots(self) -> dict[str, object]:
        lines = [f"{number} | {item.weight} | {item.value}" for number, item in enumerate(self.items, 1)]
        return {"table": "\n".join(lines), "limit": self.limit}


class Alignment(Struct, frozen=True, tag="alignment"):
    """Equal letters of two strings are paired, with no two pairs crossing."""

    first: str
    second: str
    scores: dict[str, int]

    @classmethod
    def drawn(cls, draw: Draw, size: int) -> Self:
        """The second string is the first, rotated and stirred: counts tell nothing, and the diagonal is poor."""
        random, length = draw.random, size + 2 + size // 4
        letters, shift = draw.sample(ascii_uppercase, min(4 + size // 4, 12)), draw.between(length // 5, length // 3)
        first = [letters[int(random() * len(letters))] for _ in range(length)]
        places = [(place + shift) % length + 5 * random() for place in range(length)]
        second = [first[place] for place in sorted(range(length), key=places.__getitem__)]
        scores = {letter: 6 + int(random() * 14) for letter in sorted(set(first))}
        one, other = draw.shuffled(("".join(first), "".join(second)))
        return cls(one, other, scores)

    def key(self) -> str:
        return f"alignment {sorted(self.scores.values())}"

    def table(self, down: str, across: str) -> Table:
        """For each prefix of `down`, its best score against each prefix of `across`, from the empty one up."""
        best, rows = [0] * (len(across) + 1), []
        for letter in down:
            above, best, score, left = best, [0], self.scores[letter], 0
            for other, diagonal, upper in zip(across, above, above[1:], strict=False):
                # Pairing two equal last letters is never worse than leaving one out.
                left = diagonal + score if other == letter else upper if upper > left else left
                best.append(left)
            rows.append(best)
        return rows

    def scanned(self, down: str, across: str) -> int:
        """The score of pairing each letter of `down`, in turn, with the first equal one that is still free."""
        start = total = 0
        for letter in down:
            if (place := across.find(letter, start)) >= 0:
                start, total = place + 1, total + self.scores[letter]
        return total

    def greedy(self) -> int:
        return max(self.scanned(self.first, self.second), self.scanned(self.second, self.first))

    def slots(self) -> dict[str, object]:
        scores = ", ".join([f"{letter} = {score}" for letter, score in self.scores.items()])
        return {"first": self.first, "second": self.second, "scores": scores}


class Job(Struct, frozen=True, array_like=True, gc=False):
    """It takes every day from `first` to `last`."""

    first: int
    last: int
    pay: int


class Choice(Struct, frozen=True, gc=False):
    """The best pay up to a job's last day is the greater of `without` and `before` plus the job's pay."""

    job: Job
    without: int
    before: int
    best: int


class Schedule(Struct, frozen=True, tag="schedule"):
    """No two jobs end on the same day."""

    jobs: list[Job]

    @classmethod
    def drawn(cls, draw: Draw, size: int) -> Self:
        """Jobs pay much the same by the day. Each overlaps many others, so one choice bears on distant ones."""
        lengths = min(1 + size // 2, 8)
        random, rate, last, jobs = draw.random, draw.between(6, 12), lengths + draw.between(0, 4), []
        for _ in range(3 * size - 6):
            last, days = last + 1 + (random() < 0.2), 2 + int(random() * lengths)
            jobs.append(Job(last - days + 1, last, int(rate * (days + random()))))
        return cls(draw.shuffled(jobs))

    def key(self) -> str:
        return f"schedule {sorted([job.pay for job in self.jobs])}"

    def choices(self) -> list[Choice]:
        jobs, best, choices = sorted(self.jobs, key=attrgetter("last")), [0], []
        lasts = [job.last for job in jobs]
        for job in jobs:
            without, before = best[-1], best[bisect_left(lasts, job.first)]
            best.append(max(without, before + job.pay))
            choices.append(Choice(job, without, before, best[-1]))
        return choices

    def booked(self, order: Iterable[Job]) -> int:
        """The pay for taking, in this order, each job that clashes with none taken."""
        busy = total = 0
        for job in order:
            if not busy & (days := (2 << job.last) - (1 << job.first)):
                busy, total = busy | days, total + job.pay
        return total

    def greedy(self) -> int:
        by_end = sorted(self.jobs, key=attrgetter("last"))
        return max(self.booked(by_end), self.booked(sorted(by_end, key=attrgetter("pay"), reverse=True)))

    def slots(self) -> dict[str, object]:
        return {"table": "\n".join([f"{job.first} | {job.last} | {job.pay}" for job in self.jobs])}


@cache
def _ceilings(height: int) -> Table:
    """The most that each cell of a grid may hold, outside its rich patches. It falls away from the diagonal."""
    width = min(height, WIDEST_GRID)
    distances = [[abs(row / (height - 1) - column / (width - 1)) for column in range(width)] for row in range(height)]
    return [[max(POOR_CELL, round(PLAIN_CELL * (1 - 2 * distance))) for distance in row] for row in distances]


def _patch(draw: Draw, length: int, direction: int) -> range:
    """A third of the rows or columns, near the first (1) or near the last (-1)."""
    margin = draw.between(0, (length + 4) // 8)
    return range(length)[::direction][margin : margin + length // 3]


class Grid(Struct, frozen=True, tag="path"):
    """A path goes right or down from the top left cell to the bottom right one."""

    rows: Table

    @classmethod
    def drawn(cls, draw: Draw, size: int) -> Self:
        """A rich patch lies somewhere near each corner off the diagonal, and a path can reach only one.

        The best route thus starts poorly from either end, and a path that starts well along the diagonal misses it.
        """
        random = draw.random
        rows = [[1 + int(random() * ceiling) for ceiling in row] for row in _ceilings(size)]
        for vertical, horizontal in ((1, -1), (-1, 1)):
            for down, across in product(_patch(draw, size, vertical), _patch(draw, len(rows[0]), horizontal)):
                rows[down][across] = 1 + int(random() * RICH_CELL)
        return cls(rows)

    def key(self) -> str:
        return f"path {sorted(map(sum, self.rows))}"

    @staticmethod
    def table(rows: Sequence[list[int]]) -> Table:
        """For each cell, the best total of a path to it from the first cell of `rows`."""
        best, table = [0] * len(rows[0]), []
        for row in rows:
            left = 0
            best = [left := cell + (left if left > upper else upper) for cell, upper in zip(row, best, strict=True)]
            table.append(best)
        return table

    def greedy(self) -> int:
        """Always move to the larger of the next two cells."""
        rows, row, column = self.rows, 0, 0
        total, bottom, edge = rows[0][0], len(rows) - 1, len(rows[0]) - 1
        for _ in range(bottom + edge):
            if row == bottom or (column < edge and rows[row][column + 1] > rows[row + 1][column]):
                column += 1
            else:
                row += 1
            total += rows[row][column]
        return total

    def turned(self) -> "Grid":
        """The same grid, seen from its last cell."""
        return Grid([row[::-1] for row in reversed(self.rows)])

    def slots(self) -> dict[str, object]:
        return {"grid": "\n".join(map(repr, self.rows))}


Case = Knapsack | Alignment | Schedule | Grid


class Optimisation(Struct, frozen=True):
    case: Case
