"""The arithmetic on the right of a line: how it is written, read, checked and made to slip."""

import re
from collections.abc import Iterable, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from math import prod

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.errors import Refuted, Skipped, Unreadable
from reasoning_core.core.fields import Field, Slipping, with_digit_off
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.causal.distributions import working_context
from reasoning_core.tasks.causal.networks import EXACT, ONE, ZERO

LEAST_DIGITS = 3
MAX_NESTING = 4
ARITHMETIC = Context(prec=1_000, Emin=MIN_EMIN, Emax=MAX_EMAX)
"""Exact far beyond the digits that a line may state, with bounded work on any line."""

NUMBER = re.compile(r"(?:\d{1,3}+(?:\.\d{1,80}+)?|\.\d{1,80}+)(?:[eE][-+]?\d{1,5}+)?(?![\d.])", re.ASCII)
_TOKEN = re.compile(rf"{NUMBER.pattern}|\S", re.ASCII)


def rounds_to(true: Decimal, stated: Decimal) -> bool:
    """Whether `stated` is `true` rounded to the digits shown, of which there count as `LEAST_DIGITS` or more."""
    if not stated or not true:
        return stated == true
    last = min(int(stated.as_tuple().exponent), true.adjusted() - LEAST_DIGITS + 1)
    return abs(true - stated) <= Decimal((0, (5,), last - 1))


class Working(Struct, frozen=True, gc=False):
    """`work = result`, or the result alone. Its checks expect the context `ARITHMETIC`."""

    work: str
    """One or more sides, with `=` between them."""
    result: str
    exact: bool = True

    @property
    def value(self) -> Decimal:
        return Decimal(self.result)

    @property
    def sides(self) -> list[list[str]]:
        """The tokens of each side of the work."""
        return [_TOKEN.findall(side) for side in self.work.split("=") if self.work]

    def written(self) -> str:
        return f"{self.work} {'=' if self.exact else '≈'} {self.result}" if self.work else self.result

    def terms(self) -> list[list[Decimal]]:
        """The first side as a sum of products of numbers; no terms if it is anything else."""
        tokens = [token for side in self.sides[:1] for token in side if token not in "()"]
        if not all(map(NUMBER.fullmatch, tokens[::2])) or not set(tokens[1::2]) <= {"+", "*"} or len(tokens) % 2 == 0:
            return []
        return [list(map(Decimal, term.split(" * "))) for term in " ".join(tokens).split(" + ")]

    def quotient(self) -> tuple[Decimal, Decimal]:
        match self.sides:
            case [[top, "/", bottom]] if NUMBER.fullmatch(top) and NUMBER.fullmatch(bottom):
                return Decimal(top), Decimal(bottom)
        raise Skipped("it does not divide one number by another")

    def check_arithmetic(self) -> None:
        stated = self.value
        for place, side in enumerate(self.sides):
            value = calculate(side)
            # The terms of a side in the middle may be rounded too.
            if not rounds_to(value, stated) and not (place and abs(value - stated) * 200 <= value):
                raise Refuted(f"{' '.join(side)[:80]} is not {stated}")

    def check_sum(self, terms: Sequence[Sequence[Decimal]]) -> None:
        """Accept work that writes out `terms`, in any order and with or without zeros and ones."""
        if not rounds_to(sum([prod(term, start=ONE) for term in terms], ZERO), self.value):
            raise Refuted(f"the value is not {self.value}")
        self.check_arithmetic()
        expected = _essentials(terms)
        if sum(len(term) or 1 for term in expected) > 1 and _essentials(self.terms()) != expected:
            raise Skipped("it does not write out the entries that it multiplies and adds")


def _essentials(terms: Iterable[Sequence[Decimal]]) -> list[list[Decimal]]:
    return sorted([sorted([value for value in term if value != ONE]) for term in terms if all(term)])


def _read_working(text: str) -> Working:
    work, _, result = text.replace("×", "*").replace("·", "*").replace("≈", "=").rpartition("=")
    if not NUMBER.fullmatch(result.strip()):
        raise Unreadable("the line does not end in a number")
    return Working(work.strip(), result.strip(), exact="≈" not in text)


WORKING = Field(r"[-+*×·/()=≈\d.e ]++", _read_working, Working.written)


def calculate(tokens: list[str]) -> Decimal:
    """The value of numbers joined by `+`, `-`, `*` and brackets."""
    total, term, expects_number = Decimal(0), Decimal(1), True
    outer: list[tuple[Decimal, Decimal]] = []
    for token in tokens:
        if token == "(" and len(outer) < MAX_NESTING:
            outer.append((total, term))
            total, term, expects_number = Decimal(0), Decimal(1), True
        elif expects_number and NUMBER.fullmatch(token):
            term, expects_number = term * Decimal(token), False
        elif expects_number:
            raise Unreadable("a number is missing")
        elif token == ")" and outer:
            inner = total + term
            total, term = outer.pop()
            term *= inner
        elif token in ("+", "-"):
            total, term, expects_number = total + term, Decimal(f"{token}1"), True
        elif token == "*":
            expects_number = True
        else:
            raise Unreadable("not a sum of products")
    if expects_number or outer:
        raise Unreadable("the arithmetic is unfinished")
    return total + term


def _number_off(number: str, rng: Rng) -> str:
    digits = number.partition("E")[0]
    places = [place for place, digit in enumerate(digits) if digit in "123456789"]
    return with_digit_off(number, places or [len(digits) - 1], rng)


def result_off(working: Working, at: Slipping) -> Working | None:
    """One digit of the result a little off."""
    result = working.result
    if result == "1":
        return None
    # The last digit of a rounded value stays: after a tie, either neighbour is right.
    kept = len(result) - (not working.exact and len(result) > 4)
    return replace(working, result=_number_off(result[:kept], at.rng) + result[kept:])


def miscopied(working: Working, at: Slipping) -> Working:
    """One operand misread wherever it occurs, and the arithmetic done right on it."""
    operand = at.rng.choice(NUMBER.findall(working.work))
    wrong = _number_off(operand, at.rng)
    work = NUMBER.sub(lambda number: wrong if number[0] == operand else number[0], working.work)
    with localcontext(EXACT):
        exact = calculate(_TOKEN.findall(work))
    value = working_context(at.problem.places).normalize(exact)
    return Working(work, str(value), value == exact)
