"""What a trace has shown of each variable, within the cases that are open."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from reasoning_core.core.errors import Skipped
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.kits.constraints.clues import narrowed, pattern_of
from reasoning_core.kits.constraints.puzzle import Puzzle
from reasoning_core.kits.constraints.solver import Solver
from reasoning_core.kits.constraints.steps import (
    Clash,
    Fact,
    Narrow,
    Only,
    RuleOut,
    SetAside,
    Suppose,
    Taken,
    show_fact,
)


class Case(NamedTuple):
    """A supposition, and what was known before it."""

    supposed: Fact
    domains: list[int]
    lines: dict[int, int]
    clash: int | None = None
    """The line at which it met a contradiction."""


class Worksheet(Ledger[Puzzle, str]):
    def __init__(self, problem: Puzzle) -> None:
        super().__init__(problem)
        self.domains = [(1 << problem.size) - 1] * len(problem.names)
        self._narrowed_at: dict[int, int] = {}
        self._cases: list[Case] = []

    @cached_property
    def _solution(self) -> list[int]:
        """Needed only to tell a false line from a leap."""
        return Solver.of(self.problem).solve()

    def supposes_the_truth(self) -> bool:
        return all(self._solution[case.supposed.variable] & case.supposed.values for case in self._cases)

    def peers(self, variable: int) -> list[int]:
        return [peer for group in self.problem.groups if variable in group for peer in group if peer != variable]

    def left_by(self, number: int) -> dict[int, int]:
        """The domain that the clue with this number leaves to each of its variables."""
        require(1 <= number <= len(self.problem.clues), f"there is no clue {number}")
        clue = self.problem.clues[number - 1]
        domains = tuple(self.domains[variable] for variable in clue.variables)
        return dict(zip(clue.variables, narrowed(pattern_of(clue, self.problem.size), domains), strict=True))

    def overcrowded(self) -> list[int]:
        """A group in which two variables have one place, or all the places of one are taken; or else none."""
        for group in self.problem.groups:
            for variable in group:
                placed = {self.domains[peer] for peer in self.peers(variable) if self.domains[peer].bit_count() == 1}
                if not self.domains[variable] & ~sum(placed):
                    return list(group)
        return []

    def conclude_from(self, fact: Fact, left: int | None, premises: Iterable[int]) -> None:
        """Accept `fact` if it covers the values that the step has `left`, which is None if the step is beside it."""
        if left is None or left & ~fact.values:
            self._refuse(fact, left, self.supposes_the_truth())
        self._rest_on_domains([fact.variable, *premises])
        self._narrow(fact)

    def open_case(self, fact: Fact) -> None:
        self._cases.append(Case(fact, self.domains[:], dict(self._narrowed_at)))
        self._rest_on_domains([fact.variable])
        self._narrow(fact)

    def note_clash(self, variables: Iterable[int]) -> None:
        self._rest_on_domains(variables)
        self._cases[-1] = self._cases[-1]._replace(clash=self.position)

    def rule_out(self, fact: Fact) -> None:
        case = self._cases[-1] if self._cases else None
        outer = [outer.supposed for outer in self._cases[:-1]]
        left = None
        if case and case.clash is not None and case.supposed.variable == fact.variable:
            left = case.domains[fact.variable] & ~case.supposed.values
            if not left & ~fact.values:
                self.close_case()
                self.rest_on([case.clash])
                return self.conclude_from(fact, left, ())
        try:
            return self._refuse(fact, left, all(self._solution[each.variable] & each.values for each in outer))
        except Skipped:
            # Were the case left open after a leap out of it, true lines below would be called false.
            if case and case.supposed.variable == fact.variable:
                self.close_case()
            raise

    def close_case(self) -> None:
        if not self._cases:
            raise Skipped("nothing has been supposed")
        case = self._cases.pop()
        self.domains, self._narrowed_at = case.domains, case.lines

    def support(self, answer: str) -> None:
        domains, lines = self.domains, self._narrowed_at
        if self._cases:
            domains, lines = self._cases[0].domains, self._cases[0].lines
        if not (variables := self.problem.deciding(domains)):
            raise Skipped("the lines above do not force the answer")
        self.rest_on(lines[variable] for variable in variables)

    def _refuse(self, fact: Fact, left: int | None, in_the_solution: bool) -> None:
        """Call a line that does not follow false or a leap. In a wrong case, only the step itself can show it false."""
        if left:
            require(left & fact.values, f"it follows that {show_fact(self.problem, Fact(fact.variable, left))}")
        if in_the_solution:
            require(self._solution[fact.variable] & fact.values, "that leaves out a value which is still possible")
        raise Skipped("that does not follow in one step")

    def _rest_on_domains(self, variables: Iterable[int]) -> None:
        self.rest_on(self._narrowed_at[variable] for variable in variables if variable in self._narrowed_at)

    def _narrow(self, fact: Fact) -> None:
        if self.domains[fact.variable] & ~fact.values:
            self.domains[fact.variable] &= fact.values
            self._narrowed_at[fact.variable] = self.position


TRUTH_RULES: Kinds[Puzzle, str] = Kinds(Worksheet, Narrow, Suppose, Clash, RuleOut, SetAside)
PLACE_RULES: Kinds[Puzzle, str] = Kinds(Worksheet, Narrow, Taken, Only, Suppose, Clash, RuleOut, SetAside)
