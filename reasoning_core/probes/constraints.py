"""Cheap solvers for the puzzles of the constraints family."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence

from msgspec.structs import replace

from reasoning_core.core.probes import Boosting, Probe, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.kits.constraints.clues import RELATIONS, Clue, holds, values_in
from reasoning_core.kits.constraints.puzzle import Puzzle
from reasoning_core.kits.constraints.solver import Solver
from reasoning_core.kits.constraints.steps import Fact

_SYMMETRIC = {"same", "different", "not_next", "distance", "round_distance", "clause"}


def _near(puzzle: Puzzle, hops: int) -> list[Clue]:
    """The clues within so many hops of what the question names."""
    reached, clues = {puzzle.asked, *puzzle.among}, []
    for _ in range(hops):
        clues = [clue for clue in puzzle.clues if reached.intersection(clue.variables)]
        reached.update(variable for clue in clues for variable in clue.variables)
    return clues


def _propagated(puzzle: Puzzle, clues: Iterable[Clue]) -> Solver:
    solver = Solver(len(puzzle.names), puzzle.size, puzzle.groups, clues)
    solver.propagate()
    return solver


def _guess(puzzle: Puzzle, domains: Sequence[int]) -> str:
    """The answer that these domains make likeliest."""
    domain = domains[puzzle.asked]
    if puzzle.among:
        shares = [(domains[item] & domain).bit_count() / domains[item].bit_count() for item in puzzle.among]
        return puzzle.options[shares.index(max(shares))]
    values = values_in(domain)
    return puzzle.candidates()[values[len(values) // 2]]


def _on_clues(chosen: Callable[[Puzzle], Iterable[Clue]]) -> Probe[Puzzle]:
    return lambda puzzle: _guess(puzzle, _propagated(puzzle, chosen(puzzle)).domains)


def _three_steps(puzzle: Puzzle) -> str:
    domains = [(1 << puzzle.size) - 1] * len(puzzle.names)
    for step in _propagated(puzzle, puzzle.clues).steps[:3]:
        if fact := getattr(step, "fact", None):
            domains[fact.variable] = fact.values
    return _guess(puzzle, domains)


def _one_case(puzzle: Puzzle) -> str:
    solver = _propagated(puzzle, puzzle.clues)
    for values in (1, 2):
        if solver.domains[puzzle.asked] == solver.full:
            solver.try_case(Fact(puzzle.asked, values))
    return _guess(puzzle, solver.domains)


def _greedy(puzzle: Puzzle) -> str:
    """Make a part of a clue with the fewest open variables true, propagate, and never go back."""
    solver = _propagated(puzzle, puzzle.clues)
    domains = solver.domains
    while domains[puzzle.asked] == solver.full:
        choices = []
        for clue in puzzle.clues:
            claims = list(zip(clue.variables, clue.numbers, strict=False))
            open_claims = [(variable, sign) for variable, sign in claims if domains[variable] == solver.full]
            if open_claims and not (clue.relation == "clause" and any(domains[at] == 1 << sign for at, sign in claims)):
                choices.append((len(open_claims) == len(claims), open_claims[0]))
        variable, sign = min(choices, key=lambda choice: choice[0])[1] if choices else (puzzle.asked, 1)
        solver.add(Clue("at", (variable,), (sign,)))
        solver.propagate()
    return _guess(puzzle, domains)


def _blind_tries(puzzle: Puzzle) -> str:
    rng = Rng(repr(puzzle.clues))
    tries = [[rng.below(2) for _ in puzzle.names] for _ in range(8)]
    best = max(tries, key=lambda values: sum(holds(clue, values, 2) for clue in puzzle.clues))
    return puzzle.candidates()[best[puzzle.asked]]


def _commoner_sign(puzzle: Puzzle) -> str:
    claims = Counter(claim for clue in puzzle.clues for claim in zip(clue.variables, clue.numbers, strict=False))
    return puzzle.candidates()[claims[puzzle.asked, 1] > claims[puzzle.asked, 0]]


def _sign_parity(puzzle: Puzzle) -> str:
    return puzzle.candidates()[sum(sum(clue.numbers) for clue in puzzle.clues) % 2]


def _counts(puzzle: Puzzle) -> list[float]:
    """How often each relation occurs and the sum of its numbers: next to the question, near it and overall."""
    # The last of these tells a classifier which two words the answer may be.
    features: list[float] = [puzzle.size, len(puzzle.names), sum("".join(puzzle.states).encode())]
    for clues in (_near(puzzle, 1), _near(puzzle, 2), puzzle.clues):
        for relation in RELATIONS:
            alike = [clue for clue in clues if clue.relation == relation]
            last = sum(clue.variables[-1] == puzzle.asked for clue in alike)
            features += [len(alike), last, sum(sum(clue.numbers) for clue in alike)]
    return features


def _by_mentions(sign: int) -> Probe[Puzzle]:
    def guess(puzzle: Puzzle) -> str:
        mentions = Counter(item for clue in puzzle.clues for item in clue.variables)
        return puzzle.options[puzzle.among.index(max(puzzle.among, key=lambda item: sign * mentions[item]))]

    return guess


def _beside_the_given_place(puzzle: Puzzle) -> str:
    given = next(clue.numbers[0] for clue in puzzle.clues if clue.relation == "at")
    return str(given + 2 if 2 * given < puzzle.size else given)


def disguised(puzzle: Puzzle, rng: Rng) -> Puzzle:
    """The variables renumbered, and the clues reordered and reworded."""
    new = rng.shuffled(range(len(puzzle.names)))

    def moved(variables: Iterable[int]) -> tuple[int, ...]:
        return tuple(new[variable] for variable in variables)

    clues = [replace(clue, variables=moved(clue.variables), form=rng.below(12)) for clue in puzzle.clues]
    return replace(
        puzzle,
        names=tuple(puzzle.names[new.index(variable)] for variable in range(len(new))),
        clues=tuple(rng.shuffled(clues)),
        asked=new[puzzle.asked],
        groups=tuple(map(moved, puzzle.groups)),
        among=moved(puzzle.among),
    )


def structure(puzzle: Puzzle) -> Hashable:
    """Colour refinement of variables by their clues. Signs count; places and distances do not."""
    colours = [hash((variable == puzzle.asked, variable in puzzle.among)) for variable in range(len(puzzle.names))]
    for _ in range(3):
        seen: list[list[int]] = [[] for _ in colours]
        for clue in puzzle.clues:
            signs = (*clue.numbers, 2) if puzzle.states else (0, 0, 0)
            if clue.relation == "says_iff":
                signs = (sum(clue.numbers) % 2,) * 3
            marked = None if clue.relation in _SYMMETRIC else len(clue.variables) - 1
            roles = [(slot == marked, signs[slot], colours[at]) for slot, at in enumerate(clue.variables)]
            for variable, role in zip(clue.variables, roles, strict=True):
                seen[variable].append(hash((clue.relation, role, *sorted(roles))))
        colours = [hash((colour, *sorted(around))) for colour, around in zip(colours, seen, strict=True)]
    return tuple(sorted(colours))


def _probes(fingerprints: dict[str, Probe[Puzzle]], weak_solvers: dict[str, Probe[Puzzle]]) -> Probes[Puzzle]:
    cut_short = {
        "the clues within two hops": _on_clues(lambda puzzle: _near(puzzle, 2)),
        "the first half of the clues": _on_clues(lambda puzzle: puzzle.clues[: len(puzzle.clues) // 2]),
        "three steps": _three_steps,
    }
    return Probes(
        fingerprints=fingerprints, weak_solvers=cut_short | weak_solvers, disguised=disguised, structure=structure
    )


KNIGHTS_KNAVES = SATISFIABILITY = _probes(
    {"the commoner sign": _commoner_sign, "the parity of all signs": _sign_parity, "counts": Boosting(_counts)},
    {
        "propagation alone": _on_clues(lambda puzzle: puzzle.clues),
        "one case": _one_case,
        "greedy": _greedy,
        "eight blind tries": _blind_tries,
    },
)
ORDERING = _probes({"beside the given place": _beside_the_given_place, "counts": Boosting(_counts)}, {})
LOGIC_GRID = _probes({"named most": _by_mentions(1), "named least": _by_mentions(-1)}, {})
