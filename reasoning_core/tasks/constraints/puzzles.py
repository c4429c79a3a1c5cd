"""What the four tasks share."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from reasoning_core.core.answer_types import AnswerType
from reasoning_core.core.claims import Facts
from reasoning_core.core.task import Search, Solved, Task
from reasoning_core.core.wordings import read_phrases
from reasoning_core.kits.constraints.answers import Value
from reasoning_core.kits.constraints.clues import Clue
from reasoning_core.kits.constraints.facts import PuzzleFacts
from reasoning_core.kits.constraints.puzzle import Puzzle
from reasoning_core.kits.constraints.solver import Solver
from reasoning_core.kits.constraints.steps import Fact

T = TypeVar("T")
PHRASES = read_phrases(__file__)


def read_stories(name: str, shape: type[T]) -> T:
    return msgspec.toml.decode(Path(__file__).with_name(name).read_bytes(), type=shape)


def form_of(clue: Clue, forms: Sequence[T]) -> T:
    return forms[clue.form % len(forms)]


def proved(puzzle: Puzzle, wrong_cases: Iterable[Fact] = ()) -> Solved[Puzzle, Any]:
    """The puzzle's answer and proof. Propagation must give the answer once these cases are ruled out, in order."""
    solver = Solver.of(puzzle)
    solver.propagate(puzzle)
    for case in wrong_cases:
        if solver.domains[case.variable] & case.values and not puzzle.deciding(solver.domains):
            solver.try_case(case)
            solver.propagate(puzzle)
    steps = solver.proof(puzzle.deciding(solver.domains))
    return Solved(puzzle, puzzle.answer(solver.domains), steps, rests_on=range(len(steps)))


def searched(puzzle: Puzzle) -> Search:
    solver = Solver.of(puzzle)
    domains = solver.solve(puzzle)
    yield from solver.steps
    return puzzle.answer(domains)


class PuzzleTask(Task[Puzzle, str, Any]):
    problem_type = Puzzle
    answer_type: AnswerType[str] = Value()

    def facts(self, problem: Puzzle) -> Facts:
        return PuzzleFacts(problem)

    def candidates(self, problem: Puzzle) -> Sequence[str]:
        return problem.candidates()
