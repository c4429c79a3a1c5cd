"""Probes of the algebra tasks."""

import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import permutations
from math import prod

import numpy as np
from msgspec.structs import replace

from reasoning_core.core.errors import Unreadable
from reasoning_core.core.probes import Probes
from reasoning_core.core.rng import Rng
from reasoning_core.kits.expressions.expansion import Expander, simplified
from reasoning_core.kits.expressions.parsing import Expression, Operation
from reasoning_core.kits.expressions.polynomials import MONOMIALS, Polynomial, add, assign, exponent, letters_of, text
from reasoning_core.kits.expressions.reduction import Formula
from reasoning_core.probes.expressions import rebuilt, reordered, run_of, shape, term_shape
from reasoning_core.tasks.algebra.equation_system_steps import System
from reasoning_core.tasks.algebra.fitting import rounded_ratio
from reasoning_core.tasks.algebra.formulas import Prefix
from reasoning_core.tasks.algebra.notation import LETTERS, parse
from reasoning_core.tasks.algebra.systems import LARGEST_VALUE


def _letters(written: str) -> list[str]:
    return sorted(set(re.findall("[a-z]", written)))


def _new_names(rng: Rng) -> dict[str, str]:
    return dict(zip(LETTERS, rng.shuffled(LETTERS), strict=True))


# symbolic_arithmetics


def _innermost_brackets(problem: Formula) -> list[str]:
    return re.findall(r"\(([^()]+)\)", problem.expression)


def _brackets_added(problem: Formula) -> str:
    return text(reduce(add, [simplified(parse(part)) or {} for part in _innermost_brackets(problem)]))


def _expanded(expression: Expression) -> Polynomial:
    """The leading terms of the quotient, as far as long division gets."""
    rest, divisor = Expander().quotient(expression)
    lead, result = max(divisor), Polynomial()
    while rest and all(exponent(max(rest), letter) >= exponent(lead, letter) for letter in letters_of({lead: 1})):
        term: Polynomial = {max(rest) - lead: Fraction(rest[max(rest)], divisor[lead])}
        result, rest = add(result, term), add(rest, Expander().multiply(term, divisor), -1)
    return result


def _changing(change: Callable[[Operation], Expression]) -> Callable[[Formula], str]:
    """A solver that works out each operation as `change` leaves it."""

    def worked(operation: Operation) -> Expression:
        return operation if simplified(operation) is not None else parse(text(_expanded(change(operation))))

    def solve(problem: Formula) -> str:
        try:
            return text(_expanded(rebuilt(parse(problem.expression), worked)))
        except Unreadable:
            return "0"

    return solve


def _first_terms(operation: Operation) -> Operation:
    """The operation on the three highest terms of each operand."""
    kept = [dict(sorted(_expanded(part).items())[-3:]) for part in operation.operands]
    return Operation(operation.operator, tuple(parse(text(terms)) for terms in kept))


def _brackets_dropped(problem: Formula) -> str:
    try:
        return text(_expanded(parse(re.sub(r"[()]", "", problem.expression))))
    except Unreadable:
        return "0"


def _last_bracket_divided(operation: Operation) -> Expression:
    """Of a numerator that needs work, only the last summand is divided."""
    if operation.operator != "/" or simplified(operation.operands[0]) is not None:
        return operation
    match operation.operands[0]:
        case Operation("+" | "-" as sign, (_, last)):
            quotient = _expanded(Operation("/", (Operation(sign, (Fraction(0), last)), operation.operands[1])))
            return parse(text({term: round(factor) for term, factor in quotient.items() if round(factor)}))
    return operation


def _numerators_skipped(problem: Formula) -> str | None:
    whole = parse(problem.expression)
    try:
        rest = rebuilt(whole, _last_bracket_divided)
        return None if rest == whole else text(_expanded(rest))
    except Unreadable:
        return "0"


def _expression_structure(problem: Formula) -> str:
    """In a given polynomial, a term's sign and coefficient are values, and only its monomial counts."""
    letters = _letters(problem.expression)

    def of_part(part: Expression, names: dict[str, str]) -> Expression:
        if isinstance(part, Operation) and simplified(part) is None:
            operands = [of_part(operand, names) for operand in part.operands]
            return Operation(part.operator, (operands[0], part.operands[1]) if part.operator == "^" else (*operands,))
        label = "|".join(sorted(term_shape(term, names) for term, _ in run_of(part, "+")))
        return Operation(f"<{label}>", ())

    namings = [dict(zip(letters, order, strict=True)) for order in permutations(LETTERS[: len(letters)])]
    return min(shape(of_part(parse(problem.expression), names), {}) for names in namings)


SYMBOLIC_ARITHMETICS = Probes[Formula](
    fingerprints={
        "the expression copied": lambda problem: problem.expression,
        "the first bracket": lambda problem: _innermost_brackets(problem)[0],
        "the last bracket": lambda problem: _innermost_brackets(problem)[-1],
        "the brackets added up": _brackets_added,
    },
    weak_solvers={
        "the brackets dropped": _brackets_dropped,
        "three terms of each part": _changing(_first_terms),
        "the numerators skipped": _numerators_skipped,
    },
    disguised=lambda problem, rng: Formula(reordered(parse(problem.expression), rng, _new_names(rng))),
    structure=_expression_structure,
)


# equation_system


def _others_taken_as_zero(problem: System) -> str:
    unit = MONOMIALS[problem.asked]
    shortest = min(problem.polynomials(), key=lambda equation: (unit not in equation, len(equation)))
    return str(-Fraction(shortest.get(0, 0), shortest.get(unit, 1)))


def _equations_counted(problem: System) -> str:
    spare = len(problem.equations) - len(_letters("".join(problem.equations)))
    return "none" if spare > 0 else "undetermined" if spare < 0 else _others_taken_as_zero(problem)


def _each_equation_votes(problem: System) -> str:
    """Each short equation scores a value by how many small integer settings satisfy it. Nothing is eliminated."""
    values = np.arange(-LARGEST_VALUE, LARGEST_VALUE + 1)
    votes = np.zeros(len(values))
    for equation in problem.polynomials():
        letters = sorted(letters_of(equation), key=lambda letter: letter != problem.asked)
        if letters[0] == problem.asked and len(letters) <= 3:
            axes = dict(zip(letters, np.meshgrid(*[values] * len(letters), indexing="ij", sparse=True), strict=True))
            totals = sum(
                prod([axis**power for letter, axis in axes.items() if (power := exponent(monomial, letter))])
                * int(coefficient)
                for monomial, coefficient in equation.items()
            )
            votes += np.log(np.equal(totals, 0).reshape(len(values), -1).sum(axis=1) + 0.01)
    return str(values[votes.argmax()])


def _sizes_and_remainders(problem: System) -> str:
    """The likeliest value, if each linear equation had unknowns of its own. It sees divisibility as well as size."""
    values, unit = np.arange(-LARGEST_VALUE, LARGEST_VALUE + 1), MONOMIALS[problem.asked]
    votes = np.zeros(len(values))
    for equation in problem.polynomials():
        if unit not in equation or not equation.keys() <= {0, *MONOMIALS.values()}:
            continue
        ways = np.ones(1)
        for monomial in equation.keys() - {0, unit}:
            multiples = np.zeros(2 * LARGEST_VALUE * (step := abs(int(equation[monomial]))) + 1)
            multiples[::step] = 1 / len(values)
            ways = np.convolve(ways, multiples)
        wanted = len(ways) // 2 - int(equation[unit]) * values - int(equation.get(0, 0))
        votes += np.log(np.interp(wanted, np.arange(len(ways)), ways, left=0, right=0) + 1e-9)
    return str(values[votes.argmax()])


def _least_squares(equations: Sequence[Polynomial], asked: str) -> str:
    """Takes each monomial as an unknown of its own, and rounds the smallest solution."""
    monomials = sorted({MONOMIALS[asked]}.union(*equations) - {0})
    table = np.array([[equation.get(monomial, 0) for monomial in monomials] for equation in equations], float)
    constants = np.array([-equation.get(0, 0) for equation in equations], float)
    value = np.linalg.lstsq(table, constants, rcond=None)[0][monomials.index(MONOMIALS[asked])]
    return str(Fraction(value).limit_denominator(4) if abs(12 * value - round(12 * value)) < 1e-6 else round(value))


def _nearest_equations(problem: System) -> str:
    """Solves from five equations, each taken for bringing in the fewest new terms."""
    waiting, taken, seen = problem.polynomials(), list[Polynomial](), {0, MONOMIALS[problem.asked]}
    while waiting and len(taken) < 5:
        nearest = min(waiting, key=lambda other: (len(other.keys() & seen - {0}) == 0, len(other.keys() - seen)))
        waiting.remove(nearest)
        taken.append(nearest)
        seen |= nearest.keys()
    return _least_squares(taken, problem.asked)


def _pairs_combined(equations: Sequence[Polynomial]) -> Iterator[Polynomial]:
    for place, first in enumerate(equations):
        for second in equations[:place]:
            for monomial in first.keys() & second.keys() - {0}:
                yield add(add({}, first, second[monomial]), second, -first[monomial])


def _one_elimination_ahead(problem: System) -> str:
    """Puts in each value that one equation, or one combination of two, gives outright."""
    equations = problem.polynomials()
    units = {unit: letter for letter, unit in MONOMIALS.items()}
    while True:
        candidates = [*equations, *_pairs_combined(equations)]
        solved = next((one for one in candidates if len(one.keys() - {0}) == 1 and max(one) in units), None)
        if solved is None:
            return _others_taken_as_zero(problem)
        letter, value = units[max(solved)], -Fraction(solved.get(0, 0), solved[max(solved)])
        if letter == problem.asked:
            return str(value)
        equations = [assign(equation, letter, value) for equation in equations]


def _disguised_system(problem: System, rng: Rng) -> System:
    names = _new_names(rng)
    sides = [equation.split("=") for equation in rng.shuffled(problem.equations)]
    return System([f"{reordered(parse(left), rng, names)} ={right}" for left, right in sides], names[problem.asked])


def _system_structure(problem: System) -> str:
    """Which monomials each equation has, under the naming that sorts first. The variable asked for stays first."""
    others = [letter for letter in _letters("".join(problem.equations)) if letter != problem.asked]
    equations = [equation.keys() - {0} for equation in problem.polynomials()]

    def written(letters: Sequence[str]) -> str:
        rows = [sorted([exponent(term, letter) for letter in letters] for term in terms) for terms in equations]
        return str(sorted(rows))

    return min(written([problem.asked, *order]) for order in permutations(others))


EQUATION_SYSTEM = Probes[System](
    fingerprints={
        "the other variables taken as 0": _others_taken_as_zero,
        "the equations counted": _equations_counted,
        "each equation votes": _each_equation_votes,
        "sizes and remainders": _sizes_and_remainders,
    },
    weak_solvers={"the five nearest equations": _nearest_equations, "one elimination ahead": _one_elimination_ahead},
    disguised=_disguised_system,
    structure=_system_structure,
)


# sequential_induction

_COLUMNS: dict[str, Callable[[Prefix, int], int]] = {
    "a(n-1)": lambda problem, n: problem.term(n - 1),
    "a(n-2)": lambda problem, n: problem.term(n - 2) if problem.order > 1 else 0,
    "a(n-3)": lambda problem, n: problem.term(n - 3) if problem.order > 2 else 0,
    "(-1)^n": lambda problem, n: -1 if n % 2 else 1,
    "2^n": lambda problem, n: 1 << n,
    "n^3": lambda problem, n: n**3,
    "n^2": lambda problem, n: n**2,
    "n": lambda problem, n: n,
    "1": lambda problem, n: 1,
}
_WIDE_TEMPLATE = tuple(_COLUMNS)
_COLUMNS |= {
    "n*2^n": lambda problem, n: n << n,
    "(-1)^n*n": lambda problem, n: -n if n % 2 else n,
    "(-1)^n*n^2": lambda problem, n: -n * n if n % 2 else n * n,
}


def _fitting(*names: str) -> Callable[[Prefix], str]:
    """A solver that fits one template to the first terms, and never tests it."""

    def solve(problem: Prefix) -> str:
        indices = problem.tested[: len(names)]
        table = np.array([[_COLUMNS[name](problem, n) for name in names] for n in indices], float)
        fit = np.linalg.lstsq(table, np.array([problem.term(n) for n in indices], float), rcond=None)[0]
        terms = [f"{round(factor)}*{name}" for factor, name in zip(fit, names, strict=True) if round(factor)]
        return re.sub(r"\b1\*|\*1$", "", " + ".join(terms)) or "0"

    return solve


def _line_through_last_terms(problem: Prefix) -> str:
    before, middle, last = problem.terms[-3:]
    ratio = rounded_ratio(middle - before, last - middle) or 1
    return f"{ratio}*a(n-1) + {last - ratio * middle}"


def _rule_structure(problem: Prefix) -> tuple[str, ...]:
    """The shapes of the hidden rule's terms. An earlier term's lag is a name, and not a value."""
    rule = re.sub(r"a\(n-(\d)\)", lambda term: "pqr"[int(term[1]) - 1], problem.rule).replace("(-1)^n", "s")
    names = dict(zip("npqrs", "npqrs", strict=True))
    return tuple(sorted(term_shape(term, names) for term, _ in run_of(parse(rule), "+")))


SEQUENTIAL_INDUCTION = Probes[Prefix](
    fingerprints={
        "the last difference": lambda problem: f"a(n-1) + {problem.terms[-1] - problem.terms[-2]}",
        "a line through the last terms": _line_through_last_terms,
        "Fibonacci's rule": lambda problem: "a(n-1) + a(n-2)",
        "one fixed template": _fitting("a(n-1)", "n^2", "n", "1"),
    },
    weak_solvers={"one wide template": _fitting(*_WIDE_TEMPLATE), "constant coefficients": _fitting(*_COLUMNS)},
    # A sequence has no names or order to change, but its indices may start elsewhere.
    disguised=lambda problem, rng: replace(problem, first=1 - problem.first, rule=""),
    structure=_rule_structure,
)
