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


def _commonest_in_shortened_clauses(puzzle: Puzzle) -> str:
    """Set the variable whose signs are most one-sided in the clauses that have lost a part, and never go back."""
    solver = _propagated(puzzle, puzzle.clues)
    domains = solver.domains
    while domains[puzzle.asked] == solver.full:
        votes = Counter({puzzle.asked: 0})
        for clue in puzzle.clues:
            literals = list(zip(clue.variables, clue.numbers, strict=True))
            still_open = [(variable, sign) for variable, sign in literals if domains[variable] == solver.full]
            if len(still_open) < len(literals) and not any(domains[at] == 1 << sign for at, sign in literals):
                votes.update({variable: 2 * sign - 1 for variable, sign in still_open})
        variable = max(votes, key=lambda variable: abs(votes[variable]))
        solver.add(Clue("at", (variable,), (int(votes[variable] > 0),)))
        solver.propagate()
    return _guess(puzzle, domains)


def _sign_beside_the_given_value(puzzle: Puzzle) -> str:
    """Whether the variable asked about tends to share its sign with the variable that is given."""
    given = next(clue for clue in puzzle.clues if len(clue.variables) == 1)
    votes = 0
    for clue in puzzle.clues:
        signs = dict(zip(clue.variables, clue.numbers, strict=True))
        if puzzle.asked in signs and given.variables[0] in signs:
            votes += 1 if signs[puzzle.asked] == (signs[given.variables[0]] != given.numbers[0]) else -1
    return puzzle.candidates()[votes > 0]


def _parity_without_bystanders(puzzle: Puzzle) -> str:
    named = {person for clue in puzzle.clues for person in clue.variables[:-1]} - {puzzle.asked}
    return puzzle.candidates()[1 - sum(sum(clue.numbers) for clue in puzzle.clues if clue.variables[-1] in named) % 2]


def _guess_from_connectives(puzzle: Puzzle) -> str:
    """Take whoever says "and" for a knave and whoever says "or" for a knight, unless it is known otherwise."""
    solver = _propagated(puzzle, puzzle.clues)
    for clue in puzzle.clues:
        speaker = clue.variables[-1]
        if len(clue.numbers) > 1 and clue.relation != "says_iff" and solver.domains[speaker] == solver.full:
            solver.add(Clue("at", (speaker,), (int(clue.relation == "says_any"),)))
            solver.propagate()
    return _guess(puzzle, solver.domains)


def _distances_alone(puzzle: Puzzle) -> str:
    """The place that most walks from the given one end in, with no heed to looser clues or to places taken."""
    given = next(clue for clue in puzzle.clues if clue.relation == "at")
    links = [clue for clue in puzzle.clues if clue.relation.endswith(("offset", "distance"))]
    walks, reached = {given.variables[0]: Counter(given.numbers)}, [given.variables[0]]
    for person in reached:
        for clue in links:
            if person in clue.variables and (other := sum(clue.variables) - person) not in walks:
                ahead = clue.numbers[0] if person == clue.variables[0] else -clue.numbers[0]
                walks[other] = Counter()
                for place, count in walks[person].items():
                    for step in (ahead,) if clue.relation.endswith("offset") else (ahead, -ahead):
                        end = (place + step) % puzzle.size if clue.relation.startswith("round") else place + step
                        walks[other][end] += count * (0 <= end < puzzle.size)
                reached.append(other)
    return str(walks.get(puzzle.asked, Counter(given.numbers)).most_common(1)[0][0] + 1)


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


def _chains_of_matches(puzzle: Puzzle) -> str:
    """The option that most chains of "is" and "is either" lead to, with no heed to places or elimination."""
    shares = {puzzle.asked: 1.0}
    links = [clue for clue in puzzle.clues if clue.relation in ("same", "either")]
    for _ in puzzle.groups:
        for *others, subject in (clue.variables for clue in links):
            for other in others if subject in shares else ():
                shares[other] = max(shares.get(other, 0.0), shares[subject] / len(others))
    return puzzle.options[puzzle.among.index(max(puzzle.among, key=lambda item: shares.get(item, 0.0)))]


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


_SIGN_FINGERPRINTS: dict[str, Probe[Puzzle]] = {
    "the commoner sign": _commoner_sign,
    "the parity of all signs": _sign_parity,
    "counts": Boosting(_counts),
}
_SHORT_SEARCHES: dict[str, Probe[Puzzle]] = {
    "propagation alone": _on_clues(lambda puzzle: puzzle.clues),
    "one case": _one_case,
    "greedy": _greedy,
    "eight blind tries": _blind_tries,
}
KNIGHTS_KNAVES = _probes(
    _SIGN_FINGERPRINTS | {"the parity of signs without bystanders": _parity_without_bystanders},
    _SHORT_SEARCHES | {"guesses from connectives": _guess_from_connectives},
)
SATISFIABILITY = _probes(
    _SIGN_FINGERPRINTS | {"the sign beside the given value": _sign_beside_the_given_value},
    _SHORT_SEARCHES | {"the commonest sign in shortened clauses": _commonest_in_shortened_clauses},
)
ORDERING = _probes(
    {"beside the given place": _beside_the_given_place, "counts": Boosting(_counts)},
    {
        "distances alone": _distances_alone,
        "propagation without looser clues": _on_clues(lambda puzzle: [clue for clue in puzzle.clues if clue.numbers]),
    },
)
LOGIC_GRID = _probes(
    {"named most": _by_mentions(1), "named least": _by_mentions(-1)},
    {
        "the clues within three hops": _on_clues(lambda puzzle: _near(puzzle, 3)),
        "no clues about order": _on_clues(
            lambda puzzle: [clue for clue in puzzle.clues if clue.relation not in ("offset", "distance", "after")]
        ),
        "chains of matches": _chains_of_matches,
    },
)
