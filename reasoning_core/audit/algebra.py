"""Audit the algebra tasks: Python's parser reads the text, and sympy does the algebra."""

import ast
import operator
import re
import threading
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import sympy
import z3
from sympy.polys.groebnertools import groebner
from sympy.polys.matrices import DomainMatrix

from reasoning_core.audit.phrasebook import Phrasebook
from reasoning_core.core.errors import Undecided, Unreadable

TIME_LIMIT_MS = 20_000

_SIMPLIFYING = Phrasebook.from_file("symbolic_arithmetics")
_SYSTEMS = Phrasebook.from_file("equation_system")
_SEQUENCES = Phrasebook.from_file("sequential_induction")
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.Pow: lambda base, power: base ** _exponent(power),
}
_NO_VALUE = (SyntaxError, KeyError, ValueError, ZeroDivisionError)
_POWER = r"[a-z](?:\^[1-9]\d?)?"
_OPERAND = re.compile(r"a\(n-\d\)|n|\d+")
_TERM = re.compile(rf"0|[1-9]\d*|(?:[1-9]\d*\*)?{_POWER}(?:\*{_POWER})*")


def _exponent(power: Any) -> int:
    if not 0 <= int(str(power)) <= 1000:
        raise ValueError(f"the exponent {power} is out of range")
    return int(str(power))


def _value(text: str, names: Mapping[str, Any], number: Callable[[int], Any]) -> Any:
    """Raises one of `_NO_VALUE` for what is no such expression."""

    def walk(node: ast.expr) -> Any:
        match node:
            case ast.Constant(int(value)):
                return number(value)
            case ast.UnaryOp(ast.USub(), operand):
                return -walk(operand)
            case ast.BinOp(left, sign, right):
                return _OPERATORS[type(sign)](walk(left), walk(right))
        return names[ast.unparse(node).replace(" ", "")]

    return walk(ast.parse(text.strip().replace("^", "**"), mode="eval").body)


def _given(text: str, names: Mapping[str, Any], number: Callable[[int], Any]) -> Any:
    """The value of an expression in the prompt."""
    try:
        return _value(text, names, number)
    except _NO_VALUE as error:
        raise Unreadable(f"not an expression with a value: {text[:80]!r}") from error


def _letters(text: str) -> list[str]:
    return sorted(set(re.findall("[a-z]", text)))


def symbolic_arithmetics(prompt: str, answer: str) -> bool:
    reading = _SIMPLIFYING.read(prompt)
    source = reading.one("expression", "expression_and_question").slots["expression"]
    reading.one("question", "expression_and_question")
    reading.one("expanded_form")
    if "/" in source:
        reading.one("nonzero_divisors")
    terms = re.split(" [-+] ", answer.removeprefix("-"))
    if not all(_TERM.fullmatch(term) and len(_letters(term)) == sum(map(str.isalpha, term)) for term in terms):
        return False
    letters = _letters(source + answer)
    field, *generators = sympy.field(letters, sympy.ZZ)
    names = dict(zip(letters, generators, strict=True))
    stated = _value(answer, names, field)
    return bool(_given(source, names, field) == stated and max(len(stated.numer), 1) == len(terms))


def _satisfying(equations: list[Any], context: Any) -> Any:
    """A model of the equations over the reals, or None."""
    solver = z3.Then("simplify", "solve-eqs", "qfnra-nlsat", ctx=context).solver()
    solver.set(timeout=TIME_LIMIT_MS, ctrl_c=False)
    solver.add(equations)
    verdict = solver.check()
    if verdict == z3.unknown:
        raise Undecided(f"Z3 gave up: {solver.reason_unknown()}")
    return solver.model() if verdict == z3.sat else None


def _row_reduced(polynomials: list[Any], ring: Any) -> list[Any]:
    """Gaussian elimination, with a column for each monomial."""
    monomials = sorted(set().union(*polynomials), key=ring.order, reverse=True)
    table = [[polynomial.get(monomial, sympy.QQ.zero) for monomial in monomials] for polynomial in polynomials]
    reduced, pivots = DomainMatrix(table, (len(table), len(monomials)), sympy.QQ).to_sparse().rref()
    return [ring(dict(zip(monomials, row, strict=True))) for row in reduced.to_list()[: len(pivots)]]


def _basis(polynomials: list[Any], ring: Any) -> list[Any]:
    """A Gröbner basis. It is found much sooner once the values that elimination gives are put in."""
    rows = _row_reduced([polynomial for polynomial in polynomials if polynomial], ring)
    values = [row for row in rows if row - row.const() in ring.gens]
    return [*values, *(_basis([row.rem(values) for row in rows], ring) if values else groebner(rows, ring))]


@cache
def _context(thread: int) -> Any:
    """A context is slow to make, and threads cannot share one."""
    return z3.Context()


def _outcome(basis: list[Any], asked: Any) -> str:
    """What the real solutions of a Gröbner basis say about one of its ring's generators."""
    if asked.ring.one in basis:
        return "none"
    if all(polynomial.is_linear for polynomial in basis):
        remainder = asked.rem(basis)
        return str(remainder) if remainder.is_ground else "undetermined"
    context = _context(threading.get_ident())
    reals = {str(letter): z3.Real(str(letter), context) for letter in asked.ring.gens}
    equations = [
        _value(str(polynomial.clear_denoms()[1]), reals, lambda value: z3.RealVal(value, context)) == 0
        for polynomial in basis
    ]
    if (model := _satisfying(equations, context)) is None:
        return "none"
    unknown = reals[str(asked)]
    value = model.eval(unknown, model_completion=True)
    return str(value) if _satisfying([*equations, unknown != value], context) is None else "undetermined"


def equation_system(prompt: str, answer: str) -> bool:
    """sympy reduces the system to a Gröbner basis, which has the same solutions. Z3 solves one that is not linear."""
    reading = _SYSTEMS.read(prompt)
    asked = reading.one("question", "question_over_reals").slots["unknown"]
    reading.one("reals", "question_over_reals")
    sides = [f"{equation['left']} - ({equation['right']})" for equation in reading.every("equation")]
    letters = _letters("".join(sides))
    if reading.one("outcomes").slots["unknown"] != asked or asked not in letters:
        raise Unreadable(f"the equations and the instructions are not all about {asked}")
    ring, *generators = sympy.ring(letters, sympy.QQ, "grevlex")
    names = dict(zip(letters, generators, strict=True))
    return answer == _outcome(_basis([_given(side, names, ring) for side in sides], ring), names[asked])


def sequential_induction(prompt: str, answer: str) -> bool:
    reading = _SEQUENCES.read(prompt)
    sequence, allowed = reading.one("sequence").slots, reading.one("operands").slots
    reading.one("operators")
    reading.one("formula_alone")
    first, last, start = int(sequence["first"]), int(sequence["last"]), int(reading.one("question").slots["start"])
    terms = dict(enumerate(map(sympy.Integer, sequence["terms"].split(", ")), first))
    lags = list(map(int, re.findall(r"\d+", allowed["names"])))
    if max(terms) != last or not first + max(lags, default=0) <= start <= last:
        raise Unreadable("the indices do not match the listed terms")
    operands = _OPERAND.findall(answer)
    if not set(_OPERAND.sub("", answer)) <= set("+-*^%() ") or len(operands) > int(allowed["limit"]):
        return False
    if any(operand.isdigit() and int(operand) > int(allowed["largest"]) for operand in operands):
        return False
    for n in range(start, last + 1):
        names = {"n": sympy.Integer(n)} | {f"a(n-{lag})": terms[n - lag] for lag in lags}
        try:
            if _value(answer, names, sympy.Integer) != terms[n]:
                return False
        except _NO_VALUE:
            return False
    return True
