"""The steps of `sequential_induction`: rows of differences, ratios and remainders; a rule; and its tests."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Annotated, ClassVar

from msgspec.structs import replace

from reasoning_core.core.errors import Refuted, Skipped
from reasoning_core.core.fields import INTEGER, Field, Integer, Slipping, in_one_item, listed, number_off
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.rng import Rng
from reasoning_core.kits.expressions.parsing import Expression, Operation, expression_field, read_expression
from reasoning_core.tasks.algebra.fitting import Fitter, gaps, matching, rounded_ratio
from reasoning_core.tasks.algebra.formulas import Prefix, operands, read_formula, require_fit, values_at
from reasoning_core.tasks.algebra.notation import with_wrong_digit, with_wrong_sign
from reasoning_core.tasks.algebra.recurrences import NAMES

LEAST_ROW = 2
MOST_FITTED = 6
SEQUENCE = "S"
"""The label by which a line cites the sequence itself."""

Values = Annotated[tuple[int, ...], listed(INTEGER)]


def differences(values: Sequence[int]) -> tuple[int, ...]:
    return tuple([after - before for before, after in pairwise(values)])


def _with_one_off(values: tuple[int, ...], rng: Rng) -> tuple[int, ...]:
    place = rng.below(len(values))
    return (*values[:place], values[place] + rng.choice((-2, -1, 1, 2)), *values[place + 1 :])


def _with_wrong_constant(formula: str, at: Slipping) -> str:
    """The slip is in the closing constant, which no zero or remainder can hide."""
    rest, sign, constant = formula.rsplit(" ", 2)
    return f"{rest}{at.rng.choice((with_wrong_sign, with_wrong_digit))(f' {sign} {constant}', at.rng)}"


class Searching(Ledger[Prefix, Expression]):
    """Each fact is a rule's formula and an index at which it has been tested."""

    def __init__(self, problem: Prefix) -> None:
        super().__init__(problem)
        self.sequence = Row(problem.first, tuple(problem.terms))
        self.formulas: list[str] = []

    def given(self, label: str) -> "Row | None":
        return self.sequence if label == SEQUENCE else None

    def cited_rows(self) -> list["Row"]:
        return [row for row in self.cited if isinstance(row, Row)]

    def support(self, answer: Expression) -> None:
        for formula in self.formulas:
            tests = [(formula, n) for n in self.problem.tested]
            if all(test in self for test in tests):
                for test in tests:
                    self.use(test)
                return
        raise Skipped("no rule has been tested on every term")


class Row(Kind):
    """Values from index `n` on."""

    n: Integer
    values: Values

    @property
    def indices(self) -> range:
        return range(self.n, self.n + len(self.values))

    def at(self, indices: range, looking_back: int = 0) -> tuple[int, ...]:
        """The values at `indices` and at so many before them. There are fewer if the row does not reach."""
        start = indices.start - looking_back - self.n
        return self.values[start : indices.stop - self.n] if start >= 0 else ()

    def worked_from(self, rows: list["Row"], problem: Prefix) -> Sequence[Sequence[int | None]]:
        """What the values should be, if they come from each of `rows`."""
        raise NotImplementedError

    def check(self, known: Searching) -> None:
        rows, problem = known.cited_rows(), known.problem
        if not rows or len(self.values) < LEAST_ROW:
            raise Skipped(f"a row has at least {LEAST_ROW} values, and cites the row that it comes from")
        require(problem.first <= self.n and self.indices.stop <= problem.tested.stop, "the sequence has no such terms")
        expected = [tuple(values) for values in self.worked_from(rows, problem)]
        if self.values not in expected:
            for n, value, right in zip(self.indices, self.values, expected[0] if expected else (), strict=False):
                require(value == right or right is None, f"the value at n = {n} is {right}, not {value}")
            raise Refuted("the values do not come from a row that is cited")

    def slipped(self, at: Slipping) -> "Row":
        return replace(self, values=_with_one_off(self.values, at.rng))


class Differences(Row):
    """each value of a row less the one before, as in `Differences from n = 1: 3, 5, 9`. The sequence is row S"""

    form = "Differences[[|,]] from n = {n}: {values}"

    def worked_from(self, rows: list[Row], problem: Prefix) -> list[tuple[int, ...]]:
        return [differences(row.at(self.indices, looking_back=1)) for row in rows]


class Ratios(Row):
    """each value of a row over the one before, to the nearest integer"""

    form = "Ratios[[|,]] from n = {n}: {values}"

    def worked_from(self, rows: list[Row], problem: Prefix) -> list[list[int | None]]:
        return [[rounded_ratio(*pair) for pair in pairwise(row.at(self.indices, looking_back=1))] for row in rows]


class Subtract(Row):
    """a row less one term of a formula, such as `2*a(n-1)`"""

    form = "Subtract {term}, from n = {n}: {values}"

    term: Annotated[str, expression_field(read_formula, "[^,:]++")]

    def worked_from(self, rows: list[Row], problem: Prefix) -> list[list[int]]:
        term = read_formula(self.term)
        if isinstance(term, Operation) and term.operator in ("+", "-"):
            raise Skipped("it subtracts more than one term")
        taken = list(values_at(problem, term, self.indices))
        return [[value - amount for value, amount in zip(row.at(self.indices), taken, strict=False)] for row in rows]


class Gaps(Row):
    """each value of a row less the one two places before. The order counts how often in a row this was done"""

    form = "Gaps of order {order}, from n = {n}: {values}"

    order: Integer

    def worked_from(self, rows: list[Row], problem: Prefix) -> list[tuple[int, ...]]:
        return [gaps(row.at(self.indices, looking_back=2)) for row in rows if _order(row) == self.order - 1]


def _order(row: Row) -> int:
    return row.order if isinstance(row, Gaps) else 0


def _compared(known: Searching, terms: Sequence[str]) -> tuple[tuple[int, ...], list[tuple[int, ...]]]:
    """The values of the row cited, and those of each term after as many gaps were taken."""
    if len(rows := known.cited_rows()) != 1 or len(terms) > MOST_FITTED:
        raise Skipped(f"it must cite one row, and compare it with at most {MOST_FITTED} terms")
    row, problem = rows[0], known.problem
    indices = range(max(row.n - 2 * _order(row), problem.tested.start), row.indices.stop)
    columns = [gaps(list(values_at(problem, read_formula(term), indices)), _order(row)) for term in terms]
    return row.values[len(row.values) - len(columns[0]) :], columns


class Fit(Kind):
    """the least-squares multiples, rounded, by which the terms give a row, and the sum of the sizes of what is left.
    For a row of gaps, the same gaps are taken of the terms"""

    form = "Fit {terms}: {multiples}, error {error}"
    slips: ClassVar = {"error": number_off, "multiples": lambda values, at: _with_one_off(values, at.rng)}

    terms: Annotated[tuple[str, ...], listed(Field("[^,:]++"))]
    multiples: Values
    error: Integer

    def check(self, known: Searching) -> None:
        row, columns = _compared(known, self.terms)
        fitter, places = Fitter(row, columns), range(len(columns))
        require(self.multiples == fitter.multiples(places), "those are not the multiples that fit best")
        error = fitter.error(places, self.multiples)
        require(self.error == error, f"those multiples leave an error of {error}")


class Try(Kind):
    slips: ClassVar = {"values": lambda values, at: _with_one_off(values, at.rng)}

    term: Annotated[str, expression_field(read_formula, "[^,:]++")]
    values: Values

    def row_to_match(self, known: Searching) -> tuple[int, ...]:
        row, (column,) = _compared(known, [self.term])
        require(self.values == column[: len(self.values)], f"{self.term} has other values there")
        return row


class Mismatch(Try):
    """a term's first values, or gaps for a row of gaps. No whole multiple of them, plus a constant, gives the row"""

    form = "Try {term}: {values}, no"
    fails = True

    def check(self, known: Searching) -> None:
        count, _ = matching(self.row_to_match(known), self.values)
        require(count < len(self.values), "a multiple of those values, plus a constant, does give the row")


class Mismatches(Kind):
    """several such tries of a term with a modulus m, which counts up from one semicolon to the next"""

    rule = "mismatch"
    form = "Try {term} for m = {least} to {most}: {lists}, no"
    slips: ClassVar = {"lists": in_one_item(lambda values, at: _with_one_off(values, at.rng))}
    fails = True

    term: Annotated[str, Field(r"[^,:m]++m\)?")]
    least: Integer
    most: Integer
    lists: Annotated[tuple[tuple[int, ...], ...], listed(listed(INTEGER), "; ")]

    def check(self, known: Searching) -> None:
        require(len(self.lists) == self.most - self.least + 1, "it does not give values for each modulus")
        for modulus, values in enumerate(self.lists, self.least):
            Mismatch(self.term.lower().replace("m", str(modulus)), values).check(known)


class Match(Try):
    """all the values of a term, or gaps for a row of gaps. That multiple of them, plus a constant, gives the row"""

    form = "Try {term}: {values}, yes, times {multiple}"

    multiple: Integer

    def check(self, known: Searching) -> None:
        row = self.row_to_match(known)
        left = {value - self.multiple * amount for value, amount in zip(row, self.values, strict=False)}
        require(len(left) == 1, "that multiple does not leave a constant")
        if len(self.values) < len(row):
            raise Skipped("it compares only a part of the row")


class Rule(Kind):
    """the formula that the rows suggest, such as `2*a(n-1) + 3*n + 1`"""

    form = "Rule: [[a(n) = |]]{formula}"
    slips = {"formula": _with_wrong_constant}

    formula: Annotated[str, expression_field(read_formula, ".+")]

    def check(self, known: Searching) -> None:
        require_fit(known.problem, read_formula(self.formula))
        if all(row is known.sequence for row in known.cited_rows()):
            raise Skipped("a rule comes from a row that was worked out")
        known.formulas.append(self.formula)


class Test(Kind):
    """the rule with the numbers put in, once for each term it must give, as in `Test n = 1: 2*5 + 3*1 + 1 = 14`"""

    form = "Test n = {n}: {work} = {value}"

    n: Integer
    work: Annotated[str, expression_field(read_expression)]
    value: Integer

    def check(self, known: Searching) -> None:
        problem, n, work = known.problem, self.n, read_expression(self.work)
        require(n in problem.tested, f"a({n}) is not a term to test")
        require(self.value == problem.term(n), f"a({n}) is {problem.term(n)}, not {self.value}")
        require(self.value in values_at(problem, work, [n]), f"{self.work} is not {self.value}")
        shown = sorted([part for part in operands(work) if isinstance(part, Fraction)])
        for formula in dict.fromkeys(rule.formula for rule in known.cited if isinstance(rule, Rule)):
            if shown == sorted([abs(problem.operand(part, n)) for part in operands(read_formula(formula))]):
                known.establish((formula, n))
                return
        raise Skipped("it is not a rule that is cited, with the numbers put in")

    def slipped(self, at: Slipping) -> "Test":
        if at.rng.chance(0.5):
            return replace(self, work=_with_wrong_constant(self.work, at))
        return replace(self, value=_with_one_off((self.value,), at.rng)[0])


def conclusion(problem: Prefix, template: str, position: int) -> list[Kind]:
    """The rule, as the step at `position`, which follows from the one before; and its tests."""
    steps: list[Kind] = [Rule(template.format(*NAMES), cites=(position - 1,))]
    cites, terms = (position,), problem.terms
    shown = [str(term) if term >= 0 else f"({term})" for term in terms]
    for place, n in enumerate(problem.tested, problem.order):
        work = template.format(n, shown[place - 1], shown[place - 2], shown[place - 3])
        steps.append(Test(n, work, terms[place], cites=cites))
    return steps


RULES = Kinds(
    Searching,
    Differences,
    Ratios,
    Subtract,
    Rule,
    Test,
    Gaps,
    Fit,
    Mismatches,
    Mismatch,
    Match,
    shows_citations=True,
    max_line=1000,
)
