"""Find a small structure that satisfies some clauses, by filling in its tables one cell at a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from itertools import product

from reasoning_core.tasks.theorems.clause_text import Signature
from reasoning_core.tasks.theorems.clauses import is_equation, is_negative, literals, variables_of
from reasoning_core.tasks.theorems.finite_algebra import Structure

MOST_EVALUATIONS = 40_000
_CELLS_A_SYMBOL = 27
"""Enough for three arguments and three elements."""

Cell = int
Case = Callable[[], bool]
"""A clause under one assignment. It raises `KeyError` with the first empty cell that it needs."""


def _first_cell(letter: str) -> Cell:
    return ord(letter) * _CELLS_A_SYMBOL


def _source(literal: str, size: int, arities: Mapping[str, int]) -> str:
    stack: list[str] = []
    for letter in filter(str.isalpha, literal[::-1]):
        if letter.islower():
            terms = [f"{stack.pop()}*{size**place}".removesuffix("*1") for place in reversed(range(arities[letter]))]
            stack.append(f"cells[{'+'.join([str(_first_cell(letter)), *terms])}]")
        else:
            stack.append(letter)
    other = stack[1] if is_equation(literal) else "1"
    return f"{stack[0]}{'!=' if is_negative(literal) else '=='}{other}"


@lru_cache(maxsize=256)
def _compiled(source: str) -> Callable[..., bool]:
    """Evaluation is nearly all of the work. The source holds only numbers, signs and one-letter variables."""
    function: Callable[..., bool] = eval(source)
    return function


class _Filling:
    def __init__(self, signature: Signature, size: int) -> None:
        self.signature, self.size = signature, size
        self.cells: dict[Cell, int] = {}
        self.conflicts = Counter[Cell]()
        self.evaluations = 0

    def cases(self, clause: str) -> list[Case]:
        names = variables_of(clause).decode()
        body = " or ".join([_source(literal, self.size, self.signature.arities) for literal in literals(clause)])
        function = _compiled(f"lambda {','.join(['cells', *names])}: {body}")
        return [partial(function, self.cells, *values) for values in product(range(self.size), repeat=len(names))]

    def _fitting(self, case: Case, cell: Cell, values: Iterable[int]) -> list[int]:
        """Those of a cell's values that do not at once make a case false."""
        cells, fitting = self.cells, []
        for value in values:
            cells[cell] = value
            try:
                if not case():
                    continue
            except KeyError:
                pass
            fitting.append(value)
        del cells[cell]
        return fitting

    def finish(
        self, woken: list[Case], waiting: dict[Cell, list[Case]], options: dict[Cell, list[int]], highest: int
    ) -> bool:
        """Let each woken case wait for its next empty cell, and then fill the cell that is most constrained.

        No filled cell speaks of an element above `highest`. Those are all alike, so only the first of them is tried.
        """
        for case in woken:
            self.evaluations += 1
            try:
                if not case():
                    return False
            except KeyError as empty:
                cell = empty.args[0]
                waiting[cell] = [*waiting.get(cell, ()), case]
                is_truth = chr(cell // _CELLS_A_SYMBOL) in self.signature.predicates
                options[cell] = self._fitting(case, cell, options.get(cell) or range(2 if is_truth else self.size))
                if not options[cell]:
                    self.conflicts[cell] += 1
                    return False
        if not waiting:
            return True
        conflicts = self.conflicts
        cell = min(waiting, key=lambda one: (len(options[one]) - 1) / (conflicts.get(one, 0) + len(waiting[one])))
        woken = waiting.pop(cell)
        highest = max(highest, *[cell % _CELLS_A_SYMBOL // self.size**place % self.size for place in range(3)])
        for value in options[cell]:
            if value > highest + 1 or self.evaluations > MOST_EVALUATIONS:
                break
            self.cells[cell] = value
            if self.finish(woken, waiting.copy(), options.copy(), max(highest, value)):
                return True
        self.cells.pop(cell, None)
        conflicts[cell] += 1
        return False


def find_structure(signature: Signature, size: int, clauses: Iterable[str]) -> Structure | None:
    """A structure of two or three elements, or None if there is none or the work runs out. Free cells hold 0."""
    filling = _Filling(signature, size)
    if not filling.finish([case for clause in clauses for case in filling.cases(clause)], {}, {}, 0):
        return None
    tables = {
        letter: bytes([filling.cells.get(_first_cell(letter) + place, 0) for place in range(size**arity)])
        for letter, arity in signature.arities.items()
    }
    return Structure(size, signature.arities, tables)
