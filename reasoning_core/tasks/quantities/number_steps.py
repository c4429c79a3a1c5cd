"""The working of `number_theory`: facts about plain numbers, which are true or false whatever the problem."""

from math import gcd, isqrt, prod
from typing import Annotated, Any

from reasoning_core.core.errors import Skipped, Unreadable
from reasoning_core.core.fields import Field, Slipping, in_one_item, listed, number_off
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.kits.expressions.evaluation import evaluate
from reasoning_core.kits.expressions.parsing import expression_field, read_expression

WHOLE = Field(r"\d{1,8}+", read=int, show=str)
Whole = Annotated[int, WHOLE._replace(show=None)]
Wholes = Annotated[tuple[int, ...], listed(WHOLE)]
Work = Annotated[str, expression_field(read_expression)]


def _read_factors(text: str) -> tuple[int, ...]:
    powers = [factor.partition("^") for factor in text.replace(" ", "").split("*")]
    return tuple(int(prime) for prime, _, exponent in powers for _ in range(int(exponent or 1)))


_POWER = r"\d{1,8}+(?:\^\d\d?+)?"
Factors = Annotated[
    tuple[int, ...],
    Field(rf"{_POWER}(?: ?\* ?{_POWER})*+", read=_read_factors, show=lambda primes: " * ".join(map(str, primes))),
]


def prime_factors(number: int) -> tuple[int, ...]:
    """In order, each as often as it divides."""
    for divisor in range(2, isqrt(number) + 1):
        if number % divisor == 0:
            return (divisor, *prime_factors(number // divisor))
    return (number,) if number > 1 else ()


def quotients(number: int, base: int) -> tuple[int, ...]:
    """What dividing by the base again and again gives, short of 0."""
    return (number // base, *quotients(number // base, base)) if number >= base else ()


def digits(number: int, base: int) -> str:
    return "".join([str(part % base) for part in reversed((number, *quotients(number, base)))])


def require_work(work: str, value: int) -> None:
    require(not work or evaluate(read_expression(work)) == value, f"{work} is not {value}")


class Workings(Ledger[Any, Any]):
    def __init__(self, problem: Any) -> None:
        super().__init__(problem)
        self.smaller_pairs: dict[frozenset[int], frozenset[int]] = {}
        """Where each line of Euclid's algorithm leads."""
        self.exponents: dict[tuple[int, int], list[int]] = {}
        """The powers that are known, by base and modulus."""

    def need_power(self, base: int, exponent: int, modulus: int) -> None:
        if exponent > 1 or base >= modulus:
            self.need((Residue, base, exponent, modulus), f"{base}^{exponent} has not been reduced mod {modulus}")

    def need_gcd(self, first: int, second: int) -> None:
        if (Factored, first) in self and (Factored, second) in self:
            self.use((Factored, first))
            self.use((Factored, second))
            return
        pair = frozenset((first, second))
        while min(pair) and max(pair) % min(pair):
            self.need((Euclid, pair), f"the gcd of {first} and {second} has not been worked out")
            pair = self.smaller_pairs[pair]


class Residue(Kind):
    """the remainder of a number, or of a power from two smaller powers that are known"""

    form = "{base}[[^{exponent}|]] mod {modulus} = [[{work} = |]]{value}"
    slips = {"value": number_off}

    base: Whole
    modulus: Whole
    value: Whole
    exponent: Annotated[int | None, WHOLE] = None
    work: Work = ""

    def check(self, known: Workings) -> None:
        base, modulus, exponent = self.base, self.modulus, self._power()
        self._require_value()
        if exponent > 1:
            for part in self._parts(exponent, [1, *known.exponents.get((base, modulus), ())]):
                known.need_power(base, part, modulus)
        self._establish(known)

    def grant(self, known: Workings) -> None:
        self._require_value()
        self._establish(known)

    def _power(self) -> int:
        return 1 if self.exponent is None else self.exponent

    def _require_value(self) -> None:
        holds = self.modulus and pow(self.base, self._power(), self.modulus) == self.value
        require(holds, f"the remainder is not {self.value}")
        require_work(self.work, self.value)

    def _establish(self, known: Workings) -> None:
        known.establish((Residue, self.base, self._power(), self.modulus))
        known.exponents.setdefault((self.base, self.modulus), []).append(self._power())

    def _parts(self, exponent: int, smaller: list[int]) -> tuple[int, ...]:
        """Known exponents that add up to this one, or one that Fermat's little theorem makes as good."""
        for part in reversed(smaller):
            if exponent - part in smaller:
                return (part, exponent - part)
        if prime_factors(self.modulus) == (self.modulus,):
            for part in smaller:
                if part and (exponent - part) % (self.modulus - 1) == 0:
                    return (part,)
        raise Skipped("it is not a product of two powers that are known")


class Euclid(Kind):
    """a step of Euclid's algorithm"""

    form = "gcd({first}, {second}) = gcd({kept}, {rest})"

    first: Whole
    second: Whole
    kept: Whole
    rest: Whole

    def check(self, known: Workings) -> None:
        require(gcd(self.first, self.second) == gcd(self.kept, self.rest), "the two sides differ")
        before, after = frozenset((self.first, self.second)), frozenset((self.kept, self.rest))
        small, large = min(before), max(before)
        rest = self.kept + self.rest - small
        if not (small and small in after and rest < large and (large - rest) % small == 0):
            raise Skipped("it does not take a multiple of the smaller number from the larger")
        known.establish((Euclid, before))
        known.smaller_pairs.setdefault(before, after)

    def slipped(self, at: Slipping) -> "Euclid | None":
        common = gcd(self.kept, self.rest)
        wrong = [
            rest for rest in (self.rest + by for by in (-2, -1, 1, 2)) if rest > 0 and gcd(self.kept, rest) != common
        ]
        return Euclid(self.first, self.second, self.kept, at.rng.choice(wrong)) if wrong else None


class Factored(Kind):
    """a number as a product of primes"""

    form = "In primes, {number} is {primes}"
    slips = {"primes": in_one_item(lambda prime, at: {2: 3, 3: 2, 5: 7, 7: 5}.get(prime) or number_off(prime, at))}

    number: Whole
    primes: Factors

    def check(self, known: Workings) -> None:
        require(prod(self.primes) == self.number, f"the product is not {self.number}")
        require(tuple(sorted(self.primes)) == prime_factors(self.number), "a factor is not prime")
        known.establish((Factored, self.number))


class InBase(Kind):
    """a number's digits in a base, which are the remainders when it and each quotient are divided by the base"""

    form = "In base {base}, {number}[[ (quotients {divided})|]] is {written}"

    base: Whole
    number: Whole
    written: Annotated[str, Field(r"\d{1,30}+")]
    divided: Wholes = ()

    def check(self, known: Workings) -> None:
        if not 2 <= self.base <= 10:
            raise Unreadable("only the bases from 2 to 10 are read")
        require(self.written == digits(self.number, self.base), f"{self.number} is not {self.written} in that base")
        right = quotients(self.number, self.base)
        require(self.divided in ((), right, (*right, 0)), "a quotient is wrong")
        known.establish((InBase, self.number, self.base))

    def slipped(self, at: Slipping) -> "InBase":
        place = at.rng.between(1, len(self.written) - 1)
        digit = (int(self.written[place]) + at.rng.between(1, self.base - 1)) % self.base
        return InBase(self.base, self.number, f"{self.written[:place]}{digit}{self.written[place + 1 :]}", self.divided)


class CountedUp(Kind):
    """adding one number again and again, until the result has the remainder that is wanted"""

    form = "Adding {step} until the remainder mod {modulus} is {wanted}: {numbers}"
    slips = {"numbers": lambda numbers, at: (*numbers[:-1], number_off(numbers[-1], at))}

    step: Whole
    modulus: Whole
    wanted: Whole
    numbers: Wholes

    def check(self, known: Workings) -> None:
        first, last = self.numbers[0], self.numbers[-1]
        expected = tuple(first + self.step * place for place in range(len(self.numbers)))
        require(self.numbers == expected, f"the numbers do not go up by {self.step}")
        require(self.modulus and last % self.modulus == self.wanted, f"{last} does not leave {self.wanted}")
        known.establish((CountedUp, first, self.step, self.modulus, last))
