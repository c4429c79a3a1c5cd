"""A sequence's problem, and the reading and testing of a formula for it."""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial

from msgspec import Struct

from reasoning_core.core.answers import unwrap, without_latex
from reasoning_core.core.errors import Refuted
from reasoning_core.core.ledger import require
from reasoning_core.kits.expressions.evaluation import Undefined, evaluate
from reasoning_core.kits.expressions.parsing import Expression, Operation, read_expression

LARGEST_NUMBER = 99

_RANGE = re.compile(r",? ?(?:\\q?quad ?)?\(?for (?:all |every )?n ?(?:>=|≥|>|\\geq?) ?\d{1,3}\)?$")
_OWN_TERM = re.compile(r"a ?[(\[{]? ?n ?[)\]}]? ?=")


class Prefix(Struct, frozen=True):
    terms: list[int]
    first: int
    """The index of `terms[0]`."""
    order: int
    """How many terms a formula may look back. It has to give all but this many."""
    limit: int
    """The most operands that a formula may have."""
    rule: str = ""
    """The formula that made the terms, which tells the row's variant. Grading never reads it."""

    @property
    def tested(self) -> range:
        return range(self.first + self.order, self.first + len(self.terms))

    def term(self, n: int) -> int:
        return self.terms[n - self.first]

    def operand(self, operand: Expression, n: int) -> int:
        """The value of a number, of `n` or of an earlier term, in the formula for a(n)."""
        match operand:
            case "n":
                return n
            case Operation("a", (Operation("-", ("n", Fraction() as lag)),)):
                if lag.denominator == 1 and 1 <= lag.numerator <= min(self.order, n - self.first):
                    return self.term(n - lag.numerator)
            case Fraction():
                return int(operand)
        raise Refuted("it uses a term that it may not")


def read_formula(text: str) -> Expression:
    """A formula in `n` and `a(n-1)`, `a[n-1]` or `a_{n-1}`, with or without `a(n) =` before it."""
    text = _RANGE.sub("", without_latex(unwrap(text)).lower().replace("a_", "a"))
    if own := _OWN_TERM.match(text):
        text = text[own.end() :]
    return read_expression(unwrap(text), ("n",), ("a",))


def _parts(formula: Expression) -> Iterator[Expression]:
    """The formula and all within it. An earlier term counts as one part."""
    waiting = [formula]
    while waiting:
        yield (part := waiting.pop())
        if isinstance(part, Operation) and part.operator != "a":
            waiting += part.operands


def operands(formula: Expression) -> list[Expression]:
    """Each number, `n` and earlier term."""
    return [part for part in _parts(formula) if not isinstance(part, Operation) or part.operator == "a"]


def values_at(problem: Prefix, formula: Expression, indices: Iterable[int]) -> Iterator[int]:
    """Raises `Refuted` for what the prompt rules out."""
    for part in _parts(formula):
        require(not isinstance(part, Fraction) or part.denominator == 1, "a number is not whole")
        require(not isinstance(part, Operation) or part.operator != "/", "it divides")
    try:
        for n in indices:
            yield int(evaluate(formula, partial(problem.operand, n=n)))
    except Undefined as error:
        raise Refuted(str(error)) from None


def require_fit(problem: Prefix, formula: Expression) -> None:
    """Raises `Refuted` unless the formula is within the prompt's limits and gives every term."""
    parts = operands(formula)
    require(len(parts) <= problem.limit, f"it has more than {problem.limit} operands")
    numbers = [part for part in parts if isinstance(part, Fraction)]
    require(max(numbers, default=0) <= LARGEST_NUMBER, f"it has a number above {LARGEST_NUMBER}")
    for n, value in zip(problem.tested, values_at(problem, formula, problem.tested), strict=True):
        require(value == problem.term(n), f"it does not give a({n})")
