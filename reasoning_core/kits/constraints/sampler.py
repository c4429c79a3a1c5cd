"""Draw true clues about a hidden arrangement until they force it."""

from collections.abc import Callable, Sequence

from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.kits.constraints.clues import Clue, changes, holds, pattern_of
from reasoning_core.kits.constraints.solver import Solver
from reasoning_core.kits.constraints.steps import Narrow

FORMS = 12
"""The range of `Clue.form`, which every count of sentences should divide."""
MOST_PROPOSALS = 300
_SYMMETRIC = {"same", "different", "not_next", "distance", "round_distance"}


def clue_about(rng: Rng, relation: str, variables: Sequence[int], places: Sequence[int], size: int) -> Clue:
    """A clue of this relation, with the direction and the distance that its variables have in `places`."""
    numbers: tuple[int, ...] = ()
    if len(variables) == 2:
        first, second = rng.shuffled(variables)
        ahead = places[second] - places[first]
        if relation.startswith("round"):
            numbers, backwards = (min(ahead % size, -ahead % size),), ahead % size > size // 2
        else:
            numbers, backwards = (abs(ahead),) * (relation in ("offset", "distance")), ahead < 0
        variables = (second, first) if backwards and relation not in _SYMMETRIC else (first, second)
    return Clue(relation, tuple(variables), numbers, rng.below(FORMS))


def pin_down(
    rng: Rng, solver: Solver, batch: Sequence[int], places: Sequence[int], propose: Callable[[int], Clue]
) -> None:
    """Add clues until propagation places the batch. `propose` gives a clue about a variable that is still open."""
    for _ in range(MOST_PROPOSALS):
        solver.propagate()
        unplaced = [variable for variable in batch if solver.domains[variable].bit_count() > 1]
        if not unplaced:
            return
        clue = propose(rng.choice(unplaced))
        domains = tuple(solver.domains[variable] for variable in clue.variables)
        if holds(clue, places, solver.size) and changes(pattern_of(clue, solver.size), domains):
            solver.add(clue)
    raise Reject("no clue decides a place")


def clues_used(solver: Solver) -> list[Clue]:
    """The clues without those that later ones have made idle. They force the same solution."""
    used = {step.clue for step in solver.proof(range(len(solver.domains))) if isinstance(step, Narrow)}
    return [clue for number, clue in enumerate(solver.clues, 1) if number in used]
