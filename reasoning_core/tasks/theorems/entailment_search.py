"""The search of `conjecture_entailment`, which takes turns at a refutation and at a countermodel."""

from collections.abc import Iterator

from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Search
from reasoning_core.tasks.theorems.clause_text import SHOWN_VARIABLES
from reasoning_core.tasks.theorems.clauses import variables_of
from reasoning_core.tasks.theorems.conjecture_entailment_steps import Argument, Breaks, Fails, Holds, Interpretation
from reasoning_core.tasks.theorems.countermodels import Binding, assignment_of, evaluated, tables_of
from reasoning_core.tasks.theorems.finite_algebra import Structure
from reasoning_core.tasks.theorems.problems import Conjecture
from reasoning_core.tasks.theorems.refutation import Refutation
from reasoning_core.tasks.theorems.small_models import find_structure

FIRST_INFERENCES = 4
"""These come before any guess at a structure of two elements."""
FURTHER_INFERENCES = 40
"""These come before a structure of three elements is sought."""
MOST_LINES = 300


class _Work:
    """Each method yields lines, and sets `answer` if they settle the question."""

    def __init__(self, problem: Conjecture) -> None:
        self.argument = Argument(problem)
        self.signature = self.argument.signature
        self.premises = dict(zip(self.argument.premises, self.signature.clauses, strict=False))
        self.refutation = Refutation(self.argument)
        self.position = 0
        """The position of the next line."""
        self.answer: str | None = None

    def derive(self, count: int) -> Iterator[Kind]:
        end = self.position + count
        while self.position < end or self.refutation.is_about_to_close():
            if (step := self.refutation.step(self.position)) is None:
                return
            yield step
            if self.refutation.is_closed:
                self.answer = "True"
                return

    def guess(self) -> Iterator[Kind]:
        """Make the conjecture false with two elements, and mend the structure for each premise that it breaks."""
        kept = self.argument.denials.copy()
        while structure := find_structure(self.signature, 2, kept):
            broken = next((label for label, clause in self.premises.items() if not structure.satisfies(clause)), None)
            if broken is None:
                yield from self._countermodel(structure)
                return
            cites = (self.position,)
            yield self._stated(structure)
            yield Breaks(*self._failure(structure, self.premises[broken]), premise=broken, cites=cites)
            kept.append(self.premises[broken])

    def three_elements(self) -> Iterator[Kind]:
        if structure := find_structure(self.signature, 3, [*self.argument.denials, *self.premises.values()]):
            yield from self._countermodel(structure)

    def _stated(self, structure: Structure) -> Interpretation:
        witnesses = self.argument.witnesses.values()
        names = {letter: name for name, letter in self.signature.letters.items() if name not in witnesses}
        return Interpretation(structure.size, tables_of(structure, self.signature, names))

    def _failure(self, structure: Structure, clause: str) -> tuple[str, list[Binding]]:
        values = assignment_of(structure.failures(clause).index(1), structure.size, clause)
        reading = evaluated(structure, clause, values).translate(self.signature.table)
        return reading, list(map(Binding, SHOWN_VARIABLES, values))

    def _countermodel(self, structure: Structure) -> Iterator[Kind]:
        cites = (self.position,)
        yield self._stated(structure)
        for label, clause in self.premises.items():
            yield Holds(label, structure.size ** len(variables_of(clause)), cites=cites)
        yield Fails(*self._failure(structure, self.argument.conjecture), cites=cites)
        self.answer = "False"


def search(problem: Conjecture) -> Search:
    if problem.fof:
        # The steps speak of clauses and of two answers. A user's problem has formulas and three.
        return None
    work = _Work(problem)
    opening = work.derive(len(work.argument.denials) + FIRST_INFERENCES)
    for stage in (
        opening,
        work.guess(),
        work.derive(FURTHER_INFERENCES),
        work.three_elements(),
        work.derive(MOST_LINES),
    ):
        for step in stage:
            yield step
            work.position += 1
        if work.answer:
            break
    return work.answer
