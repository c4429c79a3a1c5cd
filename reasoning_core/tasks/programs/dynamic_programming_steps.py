"""The steps of `dynamic_programming`: each fills one row of a table from the rows before it."""

from fractions import Fraction
from typing import Annotated, Any, TypeVar

from msgspec.structs import replace

from reasoning_core.core.errors import Refuted, Skipped
from reasoning_core.core.fields import Field, Integer, Slipping, number_off
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.tasks.programs.optimisation import Alignment, Case, Grid, Knapsack, Optimisation, Schedule

C = TypeVar("C", bound=Case)
COMPLETE = "the table is complete"


def _read_numbers(text: str) -> list[int]:
    return list(map(int, text.strip("[]").split(",")))


Row = Annotated[list[int], Field(r"\[\d{1,9}+(?:, ?\d{1,9}+)*+\]", _read_numbers)]
Numbers = Annotated[
    list[int], Field(r"\d{1,3}+(?:, ?\d{1,3}+)*+", _read_numbers, lambda items: repr(items)[1:-1], rare=True)
]
Letters = Annotated[str, Field("[A-Z]{1,100}+", str.upper)]
Direction = Annotated[str, Field("down|up", str.lower)]


def _sum_off(row: list[int], at: Slipping) -> list[int] | None:
    """One total is miscalculated, and is then copied wherever it would be."""
    if not any(row):
        return None
    right = at.rng.choice(sorted(set(row) - {0}))
    wrong = number_off(right, at)
    return [wrong if value == right else value for value in row]


def _require_row(stated: list[int], right: list[int]) -> None:
    require(len(stated) == len(right), f"the row has {len(right)} entries")
    for place, (value, best) in enumerate(zip(stated, right, strict=True), 1):
        require(value == best, f"entry {place} is not {value}")


class Filling(Ledger[Optimisation, Fraction]):
    def case(self, kind: type[C]) -> C:
        if not isinstance(case := self.problem.case, kind):
            raise Refuted("that step is for another kind of problem")
        return case

    def fill(self, row: object, earlier: object, *, first: bool, last: bool) -> None:
        if not first:
            self.need(earlier, "the row before it has not been filled")
        self.establish(row)
        if last:
            self.establish(COMPLETE)

    def support(self, answer: Fraction) -> None:
        self.need(COMPLETE, "the table has not been filled to its end")


class Pack(Kind):
    """the best value of these items within each limit from 0 up; any list of item numbers may stand for the range"""

    form = "Best for each limit from 0 with [[items 1 to {count}|item {items}|items {items}]]: {row}"
    slips = {"row": _sum_off}

    row: Row
    count: Integer = 0
    items: Numbers = []

    def check(self, known: Filling) -> None:
        case = known.case(Knapsack)
        numbers = frozenset(self.items or range(1, min(self.count, len(case.items) + 1) + 1))
        require(numbers and min(numbers) >= 1 and max(numbers) <= len(case.items), "there are no such items")
        _require_row(self.row, case.table([case.items[number - 1] for number in numbers])[-1])
        earlier = next((numbers - {number} for number in sorted(numbers) if numbers - {number} in known), None)
        known.fill(numbers, earlier, first=len(numbers) == 1, last=len(numbers) == len(case.items))


class Align(Kind):
    """the best score of a prefix of one string against each prefix of the other, from the empty one up"""

    form = "Best for {prefix} against each prefix of {other}: {row}"
    slips = {"row": _sum_off}

    prefix: Letters
    other: Letters
    row: Row

    def check(self, known: Filling) -> None:
        case, prefix, other = known.case(Alignment), self.prefix, self.other
        whole = {case.second: case.first, case.first: case.second}.get(other, "")
        require(whole.startswith(prefix), "those are not one string and a prefix of the other")
        _require_row(self.row, case.table(prefix, other)[-1])
        known.fill((prefix, other), (prefix[:-1], other), first=len(prefix) == 1, last=prefix == whole)


class Book(Kind):
    """the best pay up to the day on which a job ends: without that job, or with it and the best before it starts"""

    form = "Best up to day {day}: [[max({without}, {before} + {pay}) = |]]{best}"

    day: Integer
    best: Integer
    without: Annotated[int | None, Field(r"\d{1,9}+", int)] = None
    before: Annotated[int | None, Field(r"\d{1,9}+", int)] = None
    pay: Annotated[int | None, Field(r"\d{1,9}+", int)] = None

    def check(self, known: Filling) -> None:
        choices = known.case(Schedule).choices()
        ended = [choice for choice in choices if choice.job.last <= self.day]
        require(self.best == (ended[-1].best if ended else 0), f"the best up to day {self.day} is not {self.best}")
        if self.pay is not None:
            require(ended, "no job has ended by then")
            choice = ended[-1]
            right = self.without == choice.without and {self.before, self.pay} == {choice.before, choice.job.pay}
            require(right, "those are not the totals without and with the last job to end")
        if ended:
            # A day on which no job ends only repeats the day before.
            if ended[-1].job.last < self.day and len(ended) not in known:
                raise Skipped("the last job to end by then has not been weighed")
            known.fill(len(ended), len(ended) - 1, first=len(ended) == 1, last=len(ended) == len(choices))

    def slipped(self, at: Slipping) -> "Book | None":
        """The job's pay is misread, and the sum is then worked correctly."""
        pay = number_off(self.pay or 0, at)
        return replace(self, pay=pay, best=max(self.without or 0, (self.before or 0) + pay))


class Descend(Kind):
    """the best total of a path to each cell of a row, down from the first cell or up from the last"""

    form = "Best totals {direction} to row {number}: {row}"
    slips = {"row": _sum_off}

    direction: Direction
    number: Integer
    row: Row

    def check(self, known: Filling) -> None:
        grid, direction = known.case(Grid), self.direction
        require(1 <= self.number <= len(grid.rows), "there is no such row")
        count = self.number if direction == "down" else len(grid.rows) + 1 - self.number
        if direction == "down":
            _require_row(self.row, grid.table(grid.rows)[count - 1])
        else:
            _require_row(self.row, grid.table(grid.turned().rows)[count - 1][::-1])
        known.fill((direction, count), (direction, count - 1), first=count == 1, last=count == len(grid.rows))


RULES: Kinds[Optimisation, Fraction] = Kinds(Filling, Pack, Align, Book, Descend)


def solve(case: Case, beating: int = -1) -> tuple[int, list[Any]]:
    """The best value, and the steps that fill the table. There are none unless that value is above `beating`."""
    steps: Any
    if isinstance(case, Knapsack):
        table = case.table(case.items)
        best = table[-1][-1]
        steps = (Pack(row, count) if count > 1 else Pack(row, items=[1]) for count, row in enumerate(table, 1))
    elif isinstance(case, Alignment):
        table = case.table(case.first, case.second)
        best, steps = table[-1][-1], (Align(case.first[:end], case.second, row) for end, row in enumerate(table, 1))
    elif isinstance(case, Schedule):
        choices = case.choices()
        best = choices[-1].best
        steps = (Book(one.job.last, one.best, one.without, one.before, one.job.pay) for one in choices)
    else:
        table = case.table(case.rows)
        best, steps = table[-1][-1], (Descend("down", number, row) for number, row in enumerate(table, 1))
    return best, list(steps) if best > beating else []
