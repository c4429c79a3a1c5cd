"""Work through a chain of remainders, powers, common factors, divisors, bases and congruences."""

from collections.abc import Sequence
from fractions import Fraction
from math import gcd
from typing import Annotated, Any

from msgspec.structs import asdict

from reasoning_core.core.answer_types import Number
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Unreadable
from reasoning_core.core.fields import Field, number_off
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import require
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.quantities import number_steps
from reasoning_core.tasks.quantities.facts import DefinitionFacts
from reasoning_core.tasks.quantities.number_operations import (
    Congruence,
    Definition,
    Definitions,
    DivisorCount,
    DivisorSum,
    Gcd,
    Lcm,
    Power,
    Remainder,
    Reread,
    Reversed,
    Simultaneous,
    Sum,
    Totient,
)
from reasoning_core.tasks.quantities.number_steps import Whole, Work, Workings, prime_factors, require_work
from reasoning_core.tasks.quantities.sentences import FORMS, told

PHRASES = read_phrases(__file__, "number_theory.toml")
# A variant names the last operation. A count of divisors is never last, as it is too often 4.
LAST_OPERATIONS: dict[str, tuple[type[Definition], ...]] = {
    "remainders": (Remainder,),
    "powers": (Power,),
    "gcd": (Gcd,),
    "lcm": (Lcm,),
    "divisors": (DivisorSum, Totient),
    "bases": (Reread, Reversed),
    "congruences": (Congruence, Simultaneous),
}
VARIANTS = tuple(LAST_OPERATIONS)
VARIANT_OF = {kind: variant for variant, kinds in LAST_OPERATIONS.items() for kind in kinds}
REDUCING = (Remainder, Congruence)
MODEST = (*REDUCING, Power, Power, Gcd, DivisorCount, Totient, Reversed, Simultaneous)
OPERATIONS: tuple[type[Definition], ...] = (*MODEST, Lcm, DivisorSum, Reread)
LARGE = 200
"""A value above this is reduced before anything else is done with it."""
LEAST_OPERAND = 12
PRIMES = tuple(number for number in range(17, 100) if prime_factors(number) == (number,))
# A base of full order gives each exponent below the prime a power of its own.
ROOTS = {
    prime: [
        base for base in range(2, 14) if all(pow(base, (prime - 1) // q, prime) > 1 for q in prime_factors(prime - 1))
    ]
    for prime in PRIMES
}
LETTERS = tuple("bcdfghjkmpqrstuvwyz")
NUMBERED = tuple(f"{letter}{digit}" for letter in LETTERS for digit in "12")


def _operand(draw: Draw, values: dict[str, int]) -> Sum:
    """The latest value, with an earlier one or a number added."""
    if not values:
        return Sum((), draw.between(20, 150))
    *earlier, latest = values
    names: tuple[str, ...] = (latest,)
    # Few values are that small, so the one before is added: else a guess could stand for all the work so far.
    if earlier and values[latest] < LEAST_OPERAND and values[earlier[-1]] <= LARGE:
        names += (earlier[-1],)
    elif earlier and draw.chance(0.55) and values[other := draw.choice(earlier)] <= LARGE:
        names += (other,)
    if Sum(names).value(values) < LEAST_OPERAND or (len(names) == 1 and draw.chance(0.5)):
        return Sum(names, draw.between(LEAST_OPERAND, 40))
    return Sum(names)


def _multiples(draw: Draw, values: dict[str, int], names: Sequence[str], factor: int) -> tuple[Sum, ...]:
    """Two sums that `factor` divides. What is added to a name is spread evenly, and so does not show the factor."""
    sums = [Sum((name,), draw.choice(range(-values[name] % factor or factor, 90, factor))) for name in names]
    sums += [Sum((), factor * times) for times in draw.sample(range(2, 13), 2 - len(sums))]
    if sums[0].value(values) == sums[1].value(values):
        raise Reject("the two operands are equal")
    return tuple(sums)


def _coprime(draw: Draw, numbers: Sequence[int], other: int) -> int:
    return draw.choice([number for number in numbers if gcd(number, other) == 1])


def _define(draw: Draw, kind: type[Definition], name: str, values: dict[str, int]) -> Definition:
    """Factors and exponents are coprime to what they act on, so that different operands give different values."""
    form, growth = draw.below(FORMS), min(draw.level, 6)
    if kind is Gcd:
        # Either operand nearly gives a gcd away, so both come from the latest two values.
        return Gcd(name, _multiples(draw, values, list(values)[:-3:-1], draw.between(2, 26)), form)
    if kind is Lcm:
        small = [other for other in list(values)[:-1] if values[other] <= LARGE]
        names = [*list(values)[-1:], *([draw.choice(small)] if small else [])]
        return Lcm(name, _multiples(draw, values, names, draw.between(2, 12)), form)
    operand = _operand(draw, values)
    if kind is Power:
        # A base that leaves 0 or 1 would make the exponent idle.
        prime = draw.choice([prime for prime in PRIMES[: int(7 + 2 * growth)] if operand.value(values) % prime > 1])
        if operand.value(values) < 32 + 16 * growth and draw.chance(0.6):
            return Power(name, (Sum((), draw.choice(ROOTS[prime])), operand), form, prime)
        exponent = _coprime(draw, range(3, int(14 + 4 * growth)), prime - 1)
        return Power(name, (operand, Sum((), exponent)), form, prime)
    if kind in (Reread, Reversed):
        base = draw.between(3, 8)
        return kind(name, (operand,), form, base, base if kind is Reversed else draw.between(base + 1, 9))
    if kind is Simultaneous:
        modulus = draw.between(11, 31)
        divisor = _coprime(draw, range(3, 8), modulus)
        return Simultaneous(name, (operand,), form, modulus, divisor, draw.between(1, divisor - 1))
    if kind in REDUCING:
        modulus = draw.between(17, int(45 + 9 * growth))
        factor = _coprime(draw, range(2, 10), modulus)
        if kind is Remainder:
            return Remainder(name, (operand,), form, factor, modulus)
        return Congruence(name, (operand,), form, modulus, factor, 0)
    return kind(name, (operand,), form)


def _key(first: Definition) -> str:
    """The first definition is the only one that uses no name."""
    numbers = [number for field, number in asdict(first).items() if field not in ("name", "operands", "form")]
    return f"{type(first).__name__} {sorted(operand.plus for operand in first.operands)} {numbers}"


class Values(Workings):
    def __init__(self, problem: Definitions) -> None:
        super().__init__(problem)
        self.values = problem.values()
        self.definitions = {definition.name: definition for definition in problem.definitions}

    def value_of(self, name: str) -> int:
        if name not in self.values:
            raise Unreadable(f"the problem does not define {name}")
        return self.values[name]

    def need_names(self, names: Sequence[str]) -> None:
        for name in names:
            self.need(name, f"{name} has not been found")

    def support(self, answer: Any) -> None:
        self.need_names([self.problem.definitions[-1].name])


def _read_sum(text: str) -> Sum:
    parts = text.lower().replace(" ", "").split("+")
    return Sum(tuple(part for part in parts if not part.isdigit()), sum(int(part) for part in parts if part.isdigit()))


_NAME = r"[a-z]\d?"
_ADDEND = rf"(?:{_NAME}|\d{{1,8}}+)"


class Added(Kind):
    """a sum of names whose values are known"""

    form = "{total} = [[{work} = |]]{value}"
    establishes_first = True
    slips = {"value": number_off}

    total: Annotated[Sum, Field(rf"{_ADDEND}(?: ?\+ ?{_ADDEND})++", read=_read_sum)]
    value: Whole
    work: Work = ""

    def check(self, known: Values) -> None:
        value = sum(map(known.value_of, self.total.names), self.total.plus)
        require(self.value == value, f"{self.total} is not {self.value}")
        require_work(self.work, value)
        known.establish((tuple(sorted(self.total.names)), self.total.plus))
        known.need_names(self.total.names)


class Found(Kind):
    """the value of a name, once its operands are known and its working is done"""

    form = "[[|So ]]{name} = [[{work} = |]]{value}"
    establishes_first = True
    slips = {"value": number_off}

    name: Annotated[str, Field(_NAME, read=str.lower)]
    value: Whole
    work: Work = ""

    def check(self, known: Values) -> None:
        require(self.value == known.value_of(self.name), f"{self.name} is not {self.value}")
        require_work(self.work, self.value)
        known.establish(self.name)
        definition = known.definitions[self.name]
        for operand in definition.operands:
            if operand.is_single:
                known.need_names(operand.names)
            else:
                known.need((tuple(sorted(operand.names)), operand.plus), f"{operand} has not been added up")
        definition.need_working(known, [operand.value(known.values) for operand in definition.operands])


def derivation(definitions: Sequence[Definition], values: dict[str, int]) -> list[Kind]:
    """Each line cites the one before it, since every definition uses the last."""
    steps: list[Kind] = []
    for definition in definitions:
        given = [operand.value(values) for operand in definition.operands]
        for operand, value in zip(definition.operands, given, strict=True):
            if not operand.is_single:
                addends = Sum(tuple([str(values[name]) for name in operand.names]), operand.plus)
                steps.append(Added(operand, value, str(addends)))
        lines, work = definition.working(given)
        steps += [*lines, Found(definition.name, values[definition.name], work)]
    for position, step in enumerate(steps[1:]):
        step.cites = (position,)
    return steps


def _sentence(definition: Definition) -> str:
    first, second = definition.operands[0], definition.operands[-1]
    bare = {"x": str(first), "y": str(second)}
    grouped = {
        "X": bare["x"] if first.is_single else f"({first})",
        "Y": bare["y"] if second.is_single else f"({second})",
    }
    return told(PHRASES[type(definition).__name__.lower()], definition.form, **asdict(definition), **bare, **grouped)


class NumberTheory(Task[Definitions, Fraction, Kind]):
    spec = Spec(
        name="number_theory",
        version=1,
        golden="e28e6f40e8528f93",
        summary="Work through a chain of remainders, modular powers, gcds, lcms, divisors, bases and congruences.",
        level_changes="More definitions, and up to level 6 larger moduli and exponents.",
        grading="The number, in any spelling.",
        trace_shows="Each name's value, with its squarings, Euclid's algorithm, factors, digits or tries.",
        auditor="reasoning_core.audit.number_theory:number_theory",
        audited_by="sympy",
        probes="reasoning_core.probes.number_theory:NUMBER_THEORY",
        variants=VARIANTS,
        max_level=20,
    )
    problem_type = Definitions
    answer_type = Number()
    trace_rules = Kinds(
        Values,
        Found,
        Added,
        number_steps.Residue,
        number_steps.Euclid,
        number_steps.Factored,
        number_steps.InBase,
        number_steps.CountedUp,
        max_line=300,
    )

    def sample(self, draw: Draw) -> Solved[Definitions, Kind]:
        count = draw.whole(3 + 1.2 * draw.level)
        names = draw.sample(LETTERS if count <= len(LETTERS) else NUMBERED, count)
        definitions: list[Any] = [draw.in_split(lambda: _define(draw, draw.choice(OPERATIONS), names[0], {}), _key)]
        values = Definitions(tuple(definitions)).values()
        for place, name in enumerate(names[1:], start=2):
            kinds: Sequence[type[Definition]] = MODEST if place == count - 1 else OPERATIONS
            if place == count:
                kinds = LAST_OPERATIONS[draw.pick(*VARIANTS)]
            elif values[names[place - 2]] > LARGE:
                kinds = REDUCING
            elif place == 2:
                kinds = [kind for kind in kinds if kind is not Gcd]
            definition = _define(draw, draw.choice(kinds), name, values)
            values[name] = definition.value([operand.value(values) for operand in definition.operands])
            definitions.append(definition)
        steps = derivation(definitions, values)
        return Solved(Definitions(tuple(definitions)), str(values[names[-1]]), steps, rests_on=range(len(steps)))

    def split_key(self, problem: Definitions) -> str:
        return _key(problem.definitions[0])

    def variants_of(self, problem: Definitions) -> list[str]:
        return [VARIANT_OF[type(problem.definitions[-1])]]

    def facts(self, problem: Definitions) -> Facts:
        return DefinitionFacts(problem)

    def word(self, problem: Definitions, say: Say) -> str:
        lines = [_sentence(definition) for definition in problem.definitions]
        return say(PHRASES["question"], lines="\n".join(lines), text=" ".join(lines), name=problem.definitions[-1].name)


TASK = NumberTheory()
