"""The definitions of `number_theory`. Each names the result of one operation on sums of earlier names."""

from collections import Counter
from collections.abc import Mapping
from math import gcd, lcm, prod
from typing import NamedTuple

from msgspec import Struct

from reasoning_core.core.kinds import Kind
from reasoning_core.tasks.quantities.number_steps import (
    CountedUp,
    Euclid,
    Factored,
    InBase,
    Residue,
    Workings,
    digits,
    prime_factors,
    quotients,
)


class Sum(Struct, frozen=True):
    names: tuple[str, ...]
    plus: int = 0

    def value(self, values: Mapping[str, int]) -> int:
        return sum([values[name] for name in self.names], self.plus)

    @property
    def is_single(self) -> bool:
        return len(self.names) + bool(self.plus) == 1

    def __str__(self) -> str:
        return " + ".join([*self.names, str(self.plus)] if self.plus else self.names)


class Working(NamedTuple):
    lines: list[Kind]
    work: str = ""
    """The arithmetic that gives the value after those lines."""


class Definition(Struct, frozen=True, tag=True):
    """The methods take the operands' values. A subclass's name, in lower case, is the key of its sentences."""

    name: str
    operands: tuple[Sum, ...]
    form: int

    def value(self, given: list[int]) -> int:
        raise NotImplementedError

    def working(self, given: list[int]) -> Working:
        raise NotImplementedError

    def need_working(self, known: Workings, given: list[int]) -> None:
        """Ask for the lines that the value rests on."""


class Remainder(Definition, frozen=True):
    factor: int
    modulus: int

    def value(self, given: list[int]) -> int:
        return self.factor * given[0] % self.modulus

    def working(self, given: list[int]) -> Working:
        return Working([], f"({self.factor} * {given[0]}) mod {self.modulus}")


def _reduced(number: int, modulus: int) -> list[Kind]:
    return [Residue(number, modulus, number % modulus)] if number >= modulus else []


class Power(Definition, frozen=True):
    """The first operand to the power of the second."""

    modulus: int

    def value(self, given: list[int]) -> int:
        return pow(given[0], given[1], self.modulus)

    def working(self, given: list[int]) -> Working:
        """Square and multiply, along the exponent's bits."""
        base, modulus = given[0], self.modulus
        lines, reached, value = _reduced(base, modulus), 1, base % modulus
        for bit in f"{given[1]:b}"[1:]:
            for gained, factor in [(reached, value), (1, base % modulus)][: 1 + int(bit)]:
                work = f"({value} * {factor}) mod {modulus}"
                reached, value = reached + gained, value * factor % modulus
                lines.append(Residue(base, modulus, value, reached, work))
        return Working(lines)

    def need_working(self, known: Workings, given: list[int]) -> None:
        known.need_power(given[0], given[1], self.modulus)


class Gcd(Definition, frozen=True):
    def value(self, given: list[int]) -> int:
        return gcd(*given)

    def working(self, given: list[int]) -> Working:
        lines: list[Kind] = []
        small, large = sorted(given)
        while rest := large % small:
            lines.append(Euclid(large, small, small, rest))
            small, large = rest, small
        return Working(lines)

    def need_working(self, known: Workings, given: list[int]) -> None:
        known.need_gcd(*given)


class Lcm(Gcd, frozen=True):
    def value(self, given: list[int]) -> int:
        return lcm(*given)

    def working(self, given: list[int]) -> Working:
        return Working(super().working(given).lines, f"{given[0]} * {given[1]} / {gcd(*given)}")


class _OfPrimes(Definition, frozen=True):
    """A product with a factor for each power of a prime in the operand."""

    def parts(self, prime: int, exponent: int) -> list[int]:
        """The numbers that add up to that factor."""
        raise NotImplementedError

    def _factors(self, number: int) -> list[list[int]]:
        return [self.parts(prime, exponent) for prime, exponent in Counter(prime_factors(number)).items()]

    def value(self, given: list[int]) -> int:
        return prod(map(sum, self._factors(given[0])))

    def working(self, given: list[int]) -> Working:
        sums = [" + ".join(map(str, parts)).replace("+ -", "- ") for parts in self._factors(given[0])]
        work = f"({') * ('.join(sums)})" if len(sums) > 1 else sums[0]
        return Working([Factored(given[0], prime_factors(given[0]))], work)

    def need_working(self, known: Workings, given: list[int]) -> None:
        known.need((Factored, given[0]), f"{given[0]} has not been factored")


class DivisorCount(_OfPrimes, frozen=True):
    def parts(self, prime: int, exponent: int) -> list[int]:
        return [exponent, 1]


class DivisorSum(_OfPrimes, frozen=True):
    def parts(self, prime: int, exponent: int) -> list[int]:
        return [prime**power for power in range(exponent + 1)]


class Totient(_OfPrimes, frozen=True):
    def parts(self, prime: int, exponent: int) -> list[int]:
        return [prime**exponent, -(prime ** (exponent - 1))]


class Reread(Definition, frozen=True):
    """The operand's digits in one base, read in another."""

    base: int
    read_in: int

    def _digits(self, number: int) -> str:
        return digits(number, self.base)

    def value(self, given: list[int]) -> int:
        return int(self._digits(given[0]), self.read_in)

    def working(self, given: list[int]) -> Working:
        number, places = given[0], enumerate(reversed(self._digits(given[0])))
        terms = [f"{digit} * {self.read_in**place}" if place else digit for place, digit in places if digit != "0"]
        line = InBase(self.base, number, digits(number, self.base), quotients(number, self.base))
        return Working([line], "" if terms == [str(self.value(given))] else " + ".join(reversed(terms)))

    def need_working(self, known: Workings, given: list[int]) -> None:
        known.need((InBase, given[0], self.base), f"{given[0]} has not been written in base {self.base}")


class Reversed(Reread, frozen=True):
    def _digits(self, number: int) -> str:
        return digits(number, self.base)[::-1]


class Simultaneous(Definition, frozen=True):
    """The least number that is congruent to the operand, and leaves `rest` when divided by `divisor`."""

    modulus: int
    divisor: int
    rest: int

    def _tries(self, number: int) -> tuple[int, ...]:
        first = number % self.modulus
        additions = (self.rest - first) * pow(self.modulus, -1, self.divisor) % self.divisor
        return tuple(range(first, first + additions * self.modulus + 1, self.modulus))

    def value(self, given: list[int]) -> int:
        return self._tries(given[0])[-1]

    def working(self, given: list[int]) -> Working:
        counted = CountedUp(self.modulus, self.divisor, self.rest, self._tries(given[0]))
        return Working([*_reduced(given[0], self.modulus), counted])

    def need_working(self, known: Workings, given: list[int]) -> None:
        tries = self._tries(given[0])
        known.need_power(given[0], 1, self.modulus)
        known.need((CountedUp, tries[0], self.modulus, self.divisor, tries[-1]), "no solution has been found")


class Congruence(Simultaneous, frozen=True):
    """The least number whose product with `divisor` is congruent to the operand. That product leaves no rest."""

    def value(self, given: list[int]) -> int:
        return super().value(given) // self.divisor

    def working(self, given: list[int]) -> Working:
        return Working(super().working(given).lines, f"{super().value(given)} / {self.divisor}")


class Definitions(Struct, frozen=True):
    """The last one is asked for."""

    definitions: tuple[
        Remainder
        | Power
        | Gcd
        | Lcm
        | DivisorCount
        | DivisorSum
        | Totient
        | Reread
        | Reversed
        | Simultaneous
        | Congruence,
        ...,
    ]

    def values(self) -> dict[str, int]:
        values: dict[str, int] = {}
        for definition in self.definitions:
            values[definition.name] = definition.value([operand.value(values) for operand in definition.operands])
        return values
