"""Audit `unification` with Z3's datatypes, and `term_rewriting` with MatchPy's matching and substitution."""

import ast
from collections.abc import Callable, Iterator
from functools import cache, reduce
from typing import Any, TypeVar

import matchpy

from reasoning_core.audit.phrasebook import Phrasebook
from reasoning_core.audit.smt import can_hold
from reasoning_core.core.errors import Undecided, Unreadable

MAX_STEPS = 2_000
_UNIFICATION = Phrasebook.from_file("unification")
_REWRITING = Phrasebook.from_file("term_rewriting")
# Z3's datatypes are finite, which is the occurs check. A symbol takes its arguments one at a time.
_TERMS = "(declare-datatype Term ((symbol (code Int)) (apply (head Term) (argument Term))))"

Built = TypeVar("Built")


def _read(text: str, build: Callable[[str, list[Built]], Built]) -> Built:
    """Build a term such as `f(X, a)` from its leaves up. Python parses it, and nothing is run."""

    def visit(node: ast.expr) -> Built:
        match node:
            case ast.Name(name):
                return build(name, [])
            case ast.Call(ast.Name(name), [_, *_] as arguments, []) if name.islower():
                return build(name, [visit(argument) for argument in arguments])
        raise Unreadable(f"{text!r} is not a term")

    try:
        return visit(ast.parse(text, mode="eval").body)
    except SyntaxError:
        raise Unreadable(f"{text!r} is not a term") from None


class _System:
    """Equations in SMT-LIB. Two systems with different prefixes share no unknown."""

    def __init__(self, equations: list[dict[str, str]], prefix: str) -> None:
        self.prefix, self.unknowns = prefix, list[str]()
        self.formulas = [f"(= {self.term(sides['left'])} {self.term(sides['right'])})" for sides in equations]

    def term(self, text: str) -> str:
        return _read(text, self._build)

    def _build(self, name: str, arguments: list[str]) -> str:
        if name[0].isupper():
            if self.prefix + name not in self.unknowns:
                self.unknowns.append(self.prefix + name)
            return self.prefix + name
        symbol = f"(symbol {int.from_bytes(name.encode())})"
        return reduce(lambda head, argument: f"(apply {head} {argument})", arguments, symbol)

    def can_hold(self, *more: str) -> bool:
        return can_hold(self.unknowns, "Term", [*self.formulas, *more], _TERMS)


def _has_two_solutions(equations: list[dict[str, str]]) -> bool:
    one, other = _System(equations, "one_"), _System(equations, "other_")
    differences = " ".join(f"(distinct {a} {b})" for a, b in zip(one.unknowns, other.unknowns, strict=True))
    formulas = [*one.formulas, *other.formulas, f"(or {differences})"]
    return can_hold(one.unknowns + other.unknowns, "Term", formulas, _TERMS)


def unification(prompt: str, answer: str) -> bool:
    reading = _UNIFICATION.read(prompt)
    reading.one("definition")
    question, equations = reading.one("ask_solvable", "ask_value"), reading.every("equation")
    system = _System(equations, "unknown_")
    solvable = system.can_hold()
    if reading.every("solvable") and not solvable:
        raise Unreadable("the equations are said to have a solution, and have none")
    if reading.every("one_solution") and (not solvable or _has_two_solutions(equations)):
        raise Unreadable("the equations do not have exactly one solution")
    if question.meaning == "ask_solvable":
        return answer == ("yes" if solvable else "no")
    if not solvable or not answer.isascii() or not answer.islower():
        return False
    return not system.can_hold(f"(distinct {system.term(question.slots['name'])} {system.term(answer)})")


@cache
def _operation(name: str, arity: int) -> Any:
    return matchpy.Operation.new(name, matchpy.Arity(arity, True))


def _expression(name: str, arguments: list[Any]) -> Any:
    if arguments:
        return _operation(name, len(arguments))(*arguments)
    return matchpy.Wildcard.dot(name) if name.isupper() else matchpy.Symbol(name)


def _places(term: Any, innermost: bool, path: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], Any]]:
    """Each subterm with its path, in an order in which the strategy's redex is the first."""
    if not innermost:
        yield path, term
    for place, argument in enumerate(getattr(term, "operands", ())):
        yield from _places(argument, innermost, (*path, place))
    if innermost:
        yield path, term


def _rewritten(term: Any, rules: list[tuple[Any, Any]], innermost: bool) -> Any:
    """The term after one step, or None if it is normal."""
    for path, subterm in _places(term, innermost):
        for pattern, result in rules:
            if type(subterm) is type(pattern.expression):
                for substitution in matchpy.match(subterm, pattern):
                    return matchpy.replace(term, path, matchpy.substitute(result, substitution))
    return None


def term_rewriting(prompt: str, answer: str) -> bool:
    reading = _REWRITING.read(prompt)
    reading.one("variables", "term_and_variables")
    innermost = reading.one("innermost", "outermost").meaning == "innermost"
    term = _read(reading.one("term", "term_and_variables").slots["term"], _expression)
    rules = [
        (matchpy.Pattern(_read(rule["left"], _expression)), _read(rule["right"], _expression))
        for rule in reading.every("rule")
    ]
    for _ in range(MAX_STEPS):
        if (following := _rewritten(term, rules, innermost)) is None:
            return answer == str(term)
        term = following
    raise Undecided(f"no normal form within {MAX_STEPS} steps")
