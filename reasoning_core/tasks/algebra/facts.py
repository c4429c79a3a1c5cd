"""What the algebra tasks decide of equations in free text."""

import operator
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from string import ascii_lowercase

from msgspec import Struct

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.core.errors import Undecided, Unreadable
from reasoning_core.kits.expressions.evaluation import Rational, evaluate
from reasoning_core.kits.expressions.expansion import Expander
from reasoning_core.kits.expressions.parsing import Expression, Operation, read_expression
from reasoning_core.kits.expressions.polynomials import Polynomial, add, assign, degree, in_span, letters_of
from reasoning_core.kits.statements import END, NEGATION, START, decided
from reasoning_core.tasks.algebra.equation_system_search import search
from reasoning_core.tasks.algebra.equation_system_steps import Solution, Suppose, System
from reasoning_core.tasks.algebra.formulas import Prefix

_TERM = r"\ba(?:\(\d{1,4}\)|_\d{1,4}\b|\[\d{1,4}\])"
_PREDICTION = re.compile(rf"{_TERM} ?[=≈]")
_POLYNOMIAL = r"(?:[-+*^\d ²]|[a-z](?![a-z]{2})){1,200}"
_COMBINED = re.compile(
    r"(?:^(?:[A-Z][a-z]{1,20}ing )?)(?P<named>(?:[-+*\d ()]|E\d|from|to|and){5,60}?)(?::| gives| yields| →) "
    rf"(?P<left>{_POLYNOMIAL}) = (?P<right>-?\d{{1,30}}){END}"
)
_VALUES = r"(?P<values>-?\d{1,30}+(?:, -?\d{1,30}+){3,}+)"
_LISTED = re.compile(
    rf"(?:(?P<second>second )?differences|{START}(?:(?:[Tt]he )?[a-z]{{2,20}}s (?:of )?|[Cc]omputing )?"
    r"(?P<formula>a\(n\) [-+] (?:[-+*^%\d ()]|\b[an]\b|(?<=\d)[an]){1,80}+))"
    rf"(?:[a-z ,]|(?<=n )= \d++){{0,40}}?[:=]? {_VALUES}",
    re.IGNORECASE,
)


class _Solved(Struct):
    values: dict[str, Rational]
    """One solution. It is empty if none was found."""
    is_forced: bool


class SystemFacts(Facts):
    """An equation is false if no solution satisfies it. A system with no solution implies anything."""

    has_algebra = True

    def __init__(self, system: System) -> None:
        self._system = system

    @cached_property
    def _solved(self) -> _Solved:
        is_forced = True
        with suppress(Undecided, Unreadable):
            for step in search(self._system):
                is_forced = is_forced and not isinstance(step, Suppose)
                if isinstance(step, Solution):
                    return _Solved(dict([value.meaning() for value in step.values]), is_forced)
        return _Solved({}, False)

    @cached_property
    def _equations(self) -> list[Polynomial]:
        return self._system.polynomials()

    def implies(self, difference: Mapping[int, Rational]) -> bool | None:
        equation, solved = dict(difference), self._solved
        letters = letters_of(equation)
        if not solved.values or not solved.values.keys() >= set(letters):
            return None
        if solved.is_forced:
            for letter in letters:
                equation = assign(equation, letter, solved.values[letter])
            return not equation
        if in_span(equation, self._equations):
            return True
        return False if in_span(equation, [*self._equations, {0: 1}]) else None

    def statements(self, sentence: str) -> Iterator[Statement]:
        return (said for said in decided(_COMBINED, sentence, self._combines) if not said.holds)

    def _combines(self, said: re.Match[str]) -> bool | None:
        """Whatever the solutions are, a combination of named equations is false if it is off in just one term."""
        named = [self._equations[int(one) - 1 :][:1] for one in re.findall(r"E([1-9])\b", said["named"])]
        with suppress(Unreadable):
            left = Expander().polynomial(read_expression(said["left"], ascii_lowercase))
            stated, equations = add(left, {0: int(said["right"])}, -1), [one for found in named for one in found]
            if len(equations) == len(named) > 1 and len(left) > 1 and self.implies(stated) is None:
                is_near = any(in_span(stated, [*equations, {monomial: 1}]) for monomial in {0, *stated})
                return in_span(stated, equations) or (False if is_near else None)
        return None


class ExpansionFacts(Facts):
    has_algebra = True

    def __init__(self, expression: str) -> None:
        self.free_letters = "".join(filter(str.isalpha, expression))

    def implies(self, difference: Mapping[int, Rational]) -> bool | None:
        """Sides that differ in one term are a failed identity, unless that may be a spot check such as `x = 0`."""
        (_, coefficient), *others = difference.items()
        return None if others or (degree(dict(difference)) == 1 and abs(coefficient) == 1) else False


class SequenceFacts(Facts):
    terms = re.compile(_TERM)

    def __init__(self, problem: Prefix) -> None:
        self._problem, self._values = problem, dict(enumerate(problem.terms, problem.first))

    def certainties(self, sentence: str) -> Iterator[Statement]:
        return decided(_LISTED, "" if NEGATION.search(sentence) else sentence, self._is_listed)

    def _is_listed(self, said: re.Match[str]) -> bool | None:
        """A list may start anywhere, and be of something else, so it is false only if it is off in just one entry."""
        stated, row = list(map(int, said["values"].split(", "))), self._problem.terms
        if said["formula"]:
            row = []
            for n in self._values:
                with suppress(Unreadable, KeyError):
                    row.append(self._at(read_expression(said["formula"], ("n",), ("a",)), n))
        for _ in range(0 if said["formula"] else 2 if said["second"] else 1):
            row = [later - earlier for earlier, later in pairwise(row)]
        windows = [row[start : start + len(stated)] for start in range(len(row) - len(stated) + 1)]
        misses = min([sum(map(operator.ne, stated, window)) for window in windows], default=2)
        return None if misses > 1 else not misses

    def _at(self, formula: Expression, n: int) -> int:
        def value_of(part: Expression) -> int:
            return self._values[self._at(part.operands[0], n)] if isinstance(part, Operation) else n

        return int(evaluate(formula, value_of))

    def value(self, term: str) -> int | None:
        return self._values.get(int(term[2:].rstrip(")]")))

    def is_arithmetic(self, text: str) -> bool:
        """`a(4) = 15` may be what a rule under test predicts."""
        return not _PREDICTION.match(text)
