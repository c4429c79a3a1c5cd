"""A solver that writes down its steps. It draws the most definite conclusion first, and supposes only when stuck."""

from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from itertools import count

from reasoning_core.core.errors import Undecided
from reasoning_core.core.kinds import Kind
from reasoning_core.core.steps import needed
from reasoning_core.kits.constraints.clues import Clue, Pattern, changes, pattern_of, values_in
from reasoning_core.kits.constraints.puzzle import Puzzle
from reasoning_core.kits.constraints.steps import Clash, Fact, Narrow, Only, RuleOut, SetAside, Suppose, Taken

Conclusion = Narrow | Taken | Only | Suppose | RuleOut
_CASE_MARKS = (Suppose, Clash, RuleOut)


class Solver:
    def __init__(self, variables: int, size: int, groups: Sequence[Sequence[int]], clues: Iterable[Clue] = ()) -> None:
        self.size = size
        self.full = (1 << size) - 1
        self.domains = [self.full] * variables
        self.clues: list[Clue] = []
        self.steps: list[Kind] = []
        self._lines: list[tuple[int, ...]] = [()] * variables
        """The step that gave each domain, if any."""
        self._patterns: list[Pattern] = []
        self._clues_about: list[list[int]] = [[] for _ in range(variables)]
        self._group_of = {variable: group for group in groups for variable in group}
        self._agenda: list[tuple[int, int, Conclusion | Clash]] = []
        """Steps that can be taken: those that leave the fewest values first, and then the oldest."""
        self._ticks = count()
        for clue in clues:
            self.add(clue)

    @classmethod
    def of(cls, puzzle: Puzzle) -> "Solver":
        return cls(len(puzzle.names), puzzle.size, puzzle.groups, puzzle.clues)

    def add(self, clue: Clue) -> None:
        index = len(self.clues)
        self.clues.append(clue)
        self._patterns.append(pattern_of(clue, self.size))
        for variable in clue.variables:
            self._clues_about[variable].append(index)
        self._review_clue(index)

    def propagate(self, until: Puzzle | None = None) -> bool:
        """Narrow until nothing more follows, or that puzzle's answer does. False if there is a contradiction."""
        agenda, domains = self._agenda, self.domains
        while agenda:
            step = heappop(agenda)[-1]
            if isinstance(step, Clash):
                self.steps.append(step)
                agenda.clear()
                return False
            values, domain = step.fact.values, domains[step.fact.variable]
            # A step that others have overtaken is passed over.
            if values != domain and values & domain == values:
                self._take(step)
                if until and until.deciding(domains):
                    break
        return True

    def try_case(self, case: Fact, nesting: int = 0) -> bool:
        """Suppose `case`, and rule it out if it leads to a contradiction. Whether it did."""
        domains, lines, opening = self.domains[:], self._lines[:], len(self.steps)
        self._take(Suppose(case))
        refuted = not self.propagate() or (nesting > 0 and not self._try_all(nesting - 1))
        self.domains[:], self._lines[:] = domains, lines
        if refuted:
            rest = Fact(case.variable, domains[case.variable] & ~case.values)
            self._take(RuleOut(rest, cites=(opening, len(self.steps) - 1, *lines[case.variable])))
        else:
            self.steps.append(SetAside())
        return refuted

    def solve(self, until: Puzzle | None = None) -> list[int]:
        """The domains once that puzzle's answer, or else every value, is forced. Cases nest only where they must."""
        for nesting in range(len(self.domains)):
            if not (self.propagate(until) and self._try_all(nesting, until)):
                break
            if until.deciding(self.domains) if until else all(domain.bit_count() == 1 for domain in self.domains):
                return self.domains
        raise Undecided("the clues contradict each other, or leave the answer open")

    def proof(self, variables: Iterable[int]) -> list[Kind]:
        """The steps that give these variables' domains. This ends the solver's work, as it renumbers citations."""
        roots = [line for variable in variables for line in self._lines[variable]]
        kept = sorted(needed([step.cites for step in self.steps], roots))
        moved: dict[int | str, int] = {old: new for new, old in enumerate(kept)}
        steps, mark = [self.steps[old] for old in kept], 0
        for position, step in enumerate(steps):
            # No step may move into a case or out of one, so each also cites the nearest mark above it.
            if isinstance(step, _CASE_MARKS):
                step.cites, mark = tuple(range(mark, position)), position
            elif isinstance(steps[mark], _CASE_MARKS):
                step.cites = (mark, *map(moved.__getitem__, step.cites))
            else:
                step.cites = tuple(map(moved.__getitem__, step.cites))
        return steps

    def _try_all(self, nesting: int, until: Puzzle | None = None) -> bool:
        """Try each open value, in the order of the clues, until none is ruled out. False on a contradiction."""
        order = dict.fromkeys([*(variable for clue in self.clues for variable in clue.variables), *self._group_of])
        progress = True
        while progress:
            progress = False
            for variable in order:
                for value in values_in(self.domains[variable]):
                    if until and until.deciding(self.domains):
                        return True
                    domain, case = self.domains[variable], Fact(variable, 1 << value)
                    if domain & case.values and domain != case.values and self.try_case(case, nesting):
                        progress = True
                        if not self.propagate(until):
                            return False
        return True

    def _take(self, step: Conclusion) -> None:
        variable = step.fact.variable
        self.domains[variable], self._lines[variable] = step.fact.values, (len(self.steps),)
        self.steps.append(step)
        for index in self._clues_about[variable]:
            self._review_clue(index)
        if variable in self._group_of:
            self._review_group(self._group_of[variable])

    def _offer(self, step: Conclusion | Clash, values: int = 0) -> None:
        heappush(self._agenda, (values.bit_count(), next(self._ticks), step))

    def _lines_of(self, variables: Iterable[int]) -> tuple[int, ...]:
        return sum(map(self._lines.__getitem__, variables), ())

    def _review_clue(self, index: int) -> None:
        variables = self.clues[index].variables
        for slot, values, needs in changes(self._patterns[index], tuple(map(self.domains.__getitem__, variables))):
            cites = self._lines_of(map(variables.__getitem__, needs))
            fact = Fact(variables[slot], values)
            self._offer(Narrow(index + 1, fact, cites=cites) if values else Clash(index + 1, cites=cites), values)

    def _review_group(self, group: Sequence[int]) -> None:
        domains, fills_every_place = self.domains, len(group) == self.size
        holders: dict[int, int] = {}
        unplaced, once, twice = [], 0, 0
        for variable in group:
            domain = domains[variable]
            once, twice = once | domain, twice | once & domain
            if domain & domain - 1:
                unplaced.append(variable)
            elif holders.setdefault(domain, variable) != variable:
                self._offer(Clash(cites=self._lines_of([variable, holders[domain]])))
        taken = sum(holders)
        for variable in unplaced:
            domain = domains[variable]
            left, alone = domain & ~taken, domain & ~twice
            # With places to spare, it is no use to list all the free ones for a name that no clue has narrowed.
            if left != domain and (fills_every_place or domain != self.full):
                cites = self._lines_of([variable, *(holder for place, holder in holders.items() if place & domain)])
                self._offer(Taken(Fact(variable, left), cites=cites) if left else Clash(cites=cites), left)
            if alone and fills_every_place and left.bit_count() > 1:
                peers, place = [peer for peer in group if peer != variable], alone & -alone
                self._offer(Only(Fact(variable, place), cites=self._lines_of(peers)), place)
