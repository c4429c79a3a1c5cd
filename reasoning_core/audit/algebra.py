"""Audit the algebra tasks: Python's parser reads the text, and sympy does the algebra."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

import sympy
import z3

from reasoning_core.core.errors import Undecided

TIME_LIMIT_MS = 20_000

_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.Pow: lambda base, power: base ** _exponent(power),
}
_POWER = r"[a-z](?:\^\d+)?"
_TERM = re.compile(rf"\d+|(?:\d+\*)?{_POWER}(?:\*{_POWER})*")


def _exponent(power: Any) -> int:
    if not 0 <= int(str(power)) <= 1000:
        raise ValueError(f"the exponent {power} is out of range")
    return int(str(power))


def _value(text: str, names: Mapping[str, Any], number: Callable[[int], Any]) -> Any:
    """Raises `SyntaxError`, `KeyError` or `ValueError` for what is no such expression."""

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


def _letters(text: str) -> list[str]:
    return sorted(set(re.findall("[a-z]", text)))


def symbolic_arithmetics(prompt: str, answer: str) -> bool:
    source = prompt.split("\n")[0].removeprefix("Simplify: ")
    terms = re.split(" [-+] ", answer.removeprefix("-"))
    if not all(_TERM.fullmatch(term) and len(_letters(term)) == sum(map(str.isalpha, term)) for term in terms):
        return False
    letters = _letters(source + answer)
    field, *generators = sympy.field(letters, sympy.ZZ)
    given, stated = (_value(text, dict(zip(letters, generators, strict=True)), field) for text in (source, answer))
    return bool(given == stated and len(stated.numer) == len(terms) and ("/" not in source or "nonzero" in prompt))


def _satisfying(equations: list[Any], context: Any) -> Any:
    """A model of the equations over the reals, or None."""
    solver = z3.Then("simplify", "solve-eqs", "qfnra-nlsat", ctx=context).solver()
    solver.set(timeout=TIME_LIMIT_MS, ctrl_c=False)
    solver.add(equations)
    verdict = solver.check()
    if verdict == z3.unknown:
        raise Undecided(f"Z3 gave up: {solver.reason_unknown()}")
    return solver.model() if verdict == z3.sat else None


def equation_system(prompt: str, answer: str) -> bool:
    """sympy reduces the system to a Gröbner basis, which has the same solutions, and Z3 looks for real ones."""
    (asked,) = re.findall(r"^Solve for (\w) over the real numbers", prompt)
    sides = [f"{left} - ({right})" for left, right in re.findall(r"^E\d+: (.+) = (.+)$", prompt, re.MULTILINE)]
    letters = _letters("".join(sides))
    ring, *generators = sympy.ring(letters, sympy.QQ, "grevlex")
    names = dict(zip(letters, generators, strict=True))
    basis = sympy.polys.groebnertools.groebner([_value(side, names, ring) for side in sides], ring)
    context = z3.Context()
    reals = {letter: z3.Real(letter, context) for letter in letters}
    equations = [
        _value(str(polynomial.clear_denoms()[1]), reals, lambda value: z3.RealVal(value, context)) == 0
        for polynomial in basis
    ]
    if (model := _satisfying(equations, context)) is None:
        return answer == "none"
    value = model.eval(reals[asked], model_completion=True)
    if _satisfying([*equations, reals[asked] != value], context) is not None:
        return answer == "undetermined"
    return answer == str(value)


def sequential_induction(prompt: str, answer: str) -> bool:
    heading, listed, rules = prompt.split("\n")
    first, last = map(int, re.findall(r"a\((\d+)\)", heading))
    terms = dict(zip(range(first, last + 1), map(sympy.Integer, listed.split(", ")), strict=True))
    start, largest, limit = (int(re.findall(rf"{lead}(\d+)", rules)[0]) for lead in (r"from a\(", "up to ", "at most "))
    lags = list(map(int, re.findall(r"a\(n-(\d)\)", rules)))
    operands = re.findall(r"a\(n-\d\)|n|\d+", answer)
    if len(operands) > limit or any(part.isdigit() and int(part) > largest for part in operands) or "/" in answer:
        return False
    for n in range(start, last + 1):
        names = {"n": sympy.Integer(n)} | {f"a(n-{lag})": terms[n - lag] for lag in lags}
        try:
            if _value(answer, names, sympy.Integer) != terms[n]:
                return False
        except (SyntaxError, KeyError, ValueError, ZeroDivisionError):
            return False
    return True
