"""The steps of the table tasks: how they are printed, read and made to slip."""

import re
from collections.abc import Sequence
from typing import Any

from reasoning_core.core.errors import Unreadable
from reasoning_core.core.fields import with_digit_off
from reasoning_core.core.rng import Rng
from reasoning_core.core.steps import Checker, Step, TraceRules
from reasoning_core.tasks.tables.checking import FORMS, LITERAL, TableChecker
from reasoning_core.tasks.tables.queries import Problem, literal, value_of

KINDS = {
    "join": "`Row 3 has depot = 'C4': it joins row 2 of depots`, or `no row of depots`; rows count from 1",
    "filter": (
        "`Row 3 has price = 45, city = 'Oslo': keep`, or `drop`: the cells that decide the condition, as SQL literals; "
        "rows count from 1"
    ),
    "group": (
        "`Group 'Oslo' is rows 1, 4`, once every row is kept or dropped; "
        "for HAVING, `Group 'Oslo' has SUM(price) = 75: keep`"
    ),
    "aggregate": "`SUM(price) over rows 1, 4 (45, 30) is 75` or `COUNT(*) over rows 1, 4 is 2`",
    "sort": "`In order: row 4 (30), row 1 (45)`: the rows or groups that are shown, with their sort keys",
    "select": "`Row 4 gives 'Oak desk', 30, NULL`: the cells that a kept row, or a group, gives to the result",
    "header": "`The header is 'product', 'price'`",
    "reshape": "`New row 2 is 'Oak desk', 'price', 30`: a row of an unpivoted or transposed table",
}
_SUBQUERY_NOTE = "; each step of a subquery starts with `Subquery: `"
# Not the 2 of ROUND(x, 2).
_STATED = re.compile(rf"(?<![\w.])(?<!\), ){LITERAL}")


def _slipped(problem: Problem, text: str, rng: Rng) -> str | None:
    """A literal as it might be miscopied: a digit a little off, or another cell of its column."""
    value = value_of(text)
    if isinstance(value, float):
        return with_digit_off(text, [place for place, character in enumerate(text) if character.isdigit()], rng)
    columns = [column for table in problem.tables for column in table.columns]
    for cells in (*[column.cells for column in columns], [column.name for column in columns]):
        if value in cells and (others := [cell for cell in cells if cell and cell != value]):
            return literal(rng.choice(others))
    return None


class TableSteps(TraceRules[Problem, Any, str]):
    def __init__(self, *rules: str) -> None:
        self.kinds = {rule: KINDS[rule] + _SUBQUERY_NOTE * (rule == "join") for rule in rules}

    def print(self, problem: Problem, step: Step[str]) -> str:
        return step.claim

    def read(self, problem: Problem, text: str) -> Step[str]:
        for rule in self.kinds:
            if FORMS[rule].fullmatch(text):
                return Step(rule, text)
        raise Unreadable("not a step of this task")

    def checker(self, problem: Problem) -> Checker[Any, str]:
        return TableChecker(problem)

    def corrupt(self, problem: Problem, steps: Sequence[Step[str]], position: int, rng: Rng) -> Step[str] | None:
        step = steps[position]
        claim, match = step.claim, FORMS[step.rule].fullmatch(step.claim)
        if match is None:
            return None
        if step.rule == "filter" and rng.chance(0.5):
            return Step(step.rule, claim[:-4] + ("drop" if match["verdict"] == "keep" else "keep"), step.cites)
        for stated in rng.shuffled(list(_STATED.finditer(claim, *match.span("body")))):
            if wrong := _slipped(problem, stated[0], rng):
                return Step(step.rule, claim[: stated.start()] + wrong + claim[stated.end() :], step.cites)
        return None
