"""Cheap solvers for `code_input`, `function_induction` and `dynamic_programming`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Sequence
from functools import partial
from itertools import combinations, product
from operator import attrgetter
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from msgspec.structs import replace

from reasoning_core.core.probes import Boosting, Learner, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.programs.code_input import written
from reasoning_core.tasks.programs.dynamic_programming_steps import solve
from reasoning_core.tasks.programs.function_induction_steps import show_value
from reasoning_core.tasks.programs.operations import Induction, Program, Value, linking, run
from reasoning_core.tasks.programs.optimisation import Alignment, Case, Grid, Item, Knapsack, Optimisation, Schedule
from reasoning_core.tasks.programs.statements import Function, State, Statement

BLIND_TRIES = 50
Place = tuple[int, int]


def _can_undo(body: Sequence[Statement], state: State, ahead: int) -> bool:
    return not (ahead and body) or any(_can_undo(body[:-1], one, ahead - 1) for one in body[-1].sources(state))


def _undone(function: Function, body: Sequence[Statement], choose: Callable[..., State] = min, ahead: int = 0) -> str:
    """Undo `body` without ever going back. A statement that cannot be undone is passed over."""
    state: State = function.result
    for place in reversed(range(len(body))):
        sources = body[place].sources(state)
        state = choose([one for one in sources if _can_undo(body[:place], one, ahead)] or sources or [state])
    return written(state)


def _smallest(states: Sequence[State]) -> State:
    return min(states, key=lambda state: len(repr(state)))


def _letters_once(function: Function) -> str | None:
    return "".join(dict.fromkeys(str(function.result[0]))) if function.takes_string else None


def _blind_inputs(function: Function) -> str:
    rng, letters = Rng(function.source()), _letters_once(function)
    tries: list[State] = [
        ("".join(rng.shuffled(letters)),)
        if letters
        else tuple(rng.between(-9, 10 + 5 * len(function.body)) for _ in function.names)
        for _ in range(BLIND_TRIES)
    ]
    return written(next(filter(function.accepts, tries), tries[0]))


CODE_INPUT = Probes[Function](
    fingerprints={
        "the result copied": lambda function: written(function.result),
        "each letter once": _letters_once,
        "each letter once, reversed": lambda function: (_letters_once(function) or "")[::-1] or None,
    },
    weak_solvers={
        "the first choice, never going back": lambda function: _undone(function, function.body),
        "the last choice, never going back": lambda function: _undone(function, function.body, max),
        "the shortest choice, never going back": lambda function: _undone(function, function.body, _smallest),
        "one statement ahead": lambda function: _undone(function, function.body, ahead=1),
        "two statements ahead": lambda function: _undone(function, function.body, ahead=2),
        "two statements ahead, the shortest choice": lambda function: _undone(function, function.body, _smallest, 2),
        "four statements ahead": lambda function: _undone(function, function.body, ahead=4),
        "the last three statements": lambda function: _undone(function, function.body[-3:], ahead=2),
        "the first three statements": lambda function: _undone(function, function.body[:3], ahead=2),
        "blind tries": _blind_inputs,
    },
    disguised=lambda function, rng: replace(function, names="".join(rng.sample("ghijkl", len(function.names)))),
    structure=lambda function: tuple(line.form for line in function.body),
)


def _likeness(problem: Induction, program: Program) -> int:
    """How many items of the examples' outputs a program puts in place."""
    pairs = [(run(program, example.given), example.result) for example in problem.examples]
    return sum(mine == theirs for got, wanted in pairs for mine, theirs in zip(got, wanted, strict=True))


def _output(problem: Induction, program: Sequence[str]) -> str:
    return show_value(run(tuple(program), problem.query))


def _climbed(problem: Induction) -> str:
    programs: list[Program] = [()]
    for _ in range(problem.size):
        programs.append(max([(*programs[-1], name) for name in problem.operations], key=partial(_likeness, problem)))
    return _output(problem, max(programs, key=partial(_likeness, problem)))


def _blind_programs(problem: Induction) -> str:
    rng = Rng(repr(problem))
    tries = [tuple(rng.choice(problem.operations) for _ in range(problem.size)) for _ in range(BLIND_TRIES)]
    return _output(problem, max(tries, key=problem.fits))


def _short_programs(problem: Induction) -> str:
    return _output(problem, next(linking(problem.operations, problem.examples[0], min(problem.size, 4)), ()))


def _moved_as_in_example(problem: Induction) -> str:
    """Move the new input's items as the first example's moved, and leave the others where they are."""
    example, query = problem.examples[0], problem.query
    places = {str(item).lower(): place for place, item in enumerate(example.given) if place < len(query)}
    moved: list[Any] = list(query)
    for place, item in enumerate(example.result[: len(query)]):
        moved[place] = query[places.get(str(item).lower(), place)]
    value: Value = "".join(moved) if isinstance(query, str) else tuple(moved)
    return show_value(value)


def _commonest_output(problem: Induction) -> str:
    """What most programs give on the new input, whatever the examples say."""
    programs = product(problem.operations, repeat=min(problem.size, 3))
    outputs = Counter(run(program, problem.query) for program in programs)
    del outputs[problem.query]
    return show_value(outputs.most_common(1)[0][0])


def _unconditional(problem: Induction) -> list[str]:
    return [name for name in sorted(problem.operations) if not name.startswith(("turn", "trade"))]


def _without_the_test(problem: Induction) -> str:
    """Search every example with the other operations, and take the shortest program."""
    found = [next(linking(_unconditional(problem), example, problem.size), ()) for example in problem.examples]
    return _output(problem, min(filter(None, found), key=len, default=()))


def _on_one_example(problem: Induction, least: int = 0) -> str:
    programs = linking(problem.operations, problem.examples[0], problem.size)
    return _output(problem, next((program for program in programs if len(program) >= least), ()))


def _moved_from_both_ends(problem: Induction) -> str:
    """Copy the moves and the capitals of the example nearest in length, counting each place from its nearer end."""
    query = problem.query
    example = min(problem.examples, key=lambda one: abs(len(one.given) - len(query)))

    def from_nearer_end(place: int, value: Value) -> int:
        return place if place < len(value) / 2 else place - len(value)

    sources = {str(item).lower(): from_nearer_end(place, example.given) for place, item in enumerate(example.given)}
    moved: list[Any] = []
    for place in range(len(query)):
        model = str(example.result[from_nearer_end(place, query)])
        item = query[sources.get(model.lower(), place)]
        moved.append(str(item).upper() if model.isupper() else item)
    return show_value("".join(moved) if isinstance(query, str) else tuple(moved))


FUNCTION_INDUCTION = Probes[Induction](
    fingerprints={
        "the input copied": lambda problem: _output(problem, ()),
        "the first operation": lambda problem: _output(problem, problem.operations[:1]),
        "the operations as listed": lambda problem: _output(problem, problem.operations[: problem.size]),
        "the operations with no test": lambda problem: _output(problem, _unconditional(problem)[: problem.size]),
        "the commonest output": _commonest_output,
        "items moved as in an example": _moved_as_in_example,
        "items moved as in an example, from both ends": _moved_from_both_ends,
    },
    weak_solvers={
        "hill climbing": _climbed,
        "blind tries": _blind_programs,
        "up to four operations": _short_programs,
        "search without the test": _without_the_test,
        "the shortest program for one example": _on_one_example,
        "a program of full length for one example": lambda problem: _on_one_example(problem, least=problem.size),
    },
    disguised=lambda problem, rng: replace(
        problem, operations=rng.shuffled(problem.operations), examples=problem.examples[::-1]
    ),
    structure=lambda problem: (
        frozenset(problem.operations),
        min(filter(problem.fits, linking(problem.operations, problem.examples[0], problem.size))),
    ),
)


def _amounts(case: Case) -> list[int]:
    if isinstance(case, Knapsack):
        return [item.value for item in case.items]
    if isinstance(case, Alignment):
        return [case.scores[letter] for letter in case.first]
    return [job.pay for job in case.jobs] if isinstance(case, Schedule) else list(map(max, case.rows))


def _largest(problem: Optimisation, count: int) -> str:
    return str(sum(sorted(_amounts(problem.case))[-count:]))


def _features(problem: Optimisation) -> list[float]:
    amounts = sorted(_amounts(problem.case))
    return [len(amounts), sum(amounts), *amounts[:2], *amounts[-3:], getattr(problem.case, "limit", 0)]


def _part(case: Case, part: slice) -> Case:
    if isinstance(case, Knapsack):
        return replace(case, items=case.items[part])
    if isinstance(case, Alignment):
        return replace(case, first=case.first[part], second=case.second[part])
    if isinstance(case, Schedule):
        return Schedule(sorted(case.jobs, key=attrgetter("last"))[part])
    return Grid(case.rows[part])


def _halves(problem: Optimisation, combine: Callable[[list[int]], int]) -> str:
    middle = len(_amounts(problem.case)) // 2
    return str(combine([solve(_part(problem.case, part))[0] for part in (slice(middle), slice(middle, None))]))


def _other_greedy(problem: Optimisation) -> str:
    """A greedy rule that the sampler does not try."""
    case = problem.case
    if isinstance(case, Knapsack):
        return str(case.packed(sorted(case.items, key=attrgetter("weight"))))
    if isinstance(case, Alignment):
        return str(replace(case, first=case.first[::-1], second=case.second[::-1]).greedy())
    if isinstance(case, Schedule):
        return str(case.booked(sorted(case.jobs, key=lambda job: (job.last - job.first + 1) / job.pay)))
    return str(case.turned().greedy())


def _one_step_ahead(problem: Optimisation) -> str:
    """Try each first choice, and go on greedily."""
    case = problem.case
    if isinstance(case, Knapsack):
        items = sorted(case.items, key=lambda item: item.weight / item.value)
        return str(max(case.packed([first, *[item for item in items if item is not first]]) for first in items))
    if isinstance(case, Alignment):
        return str(max(case.scanned(case.first[start:], case.second) for start in range(len(case.first))))
    if isinstance(case, Schedule):
        by_pay, by_end = sorted(case.jobs, key=lambda job: -job.pay), sorted(case.jobs, key=attrgetter("last"))
        return str(max(case.booked([first, *jobs]) for first in case.jobs for jobs in (by_pay, by_end)))
    top, *rest = case.rows
    return str(max(sum(top[: turn + 1]) + Grid([row[turn:] for row in rest]).greedy() for turn in range(len(top))))


def _one_exchange(problem: Optimisation) -> str | None:
    """Pack greedily, then make the best exchange of one item for another."""
    if not isinstance(case := problem.case, Knapsack):
        return None
    items = sorted(case.items, key=lambda item: item.weight / item.value)
    orders = [[new, *[item for item in items if item is not new and item is not old]] for new in items for old in items]
    return str(max(map(case.packed, orders)))


def _remainder_first(problem: Optimisation, rank: Callable[[Item], Any]) -> str | None:
    """Take just enough of the items that leave a remainder to fill the limit, and go on greedily."""
    if not isinstance(case := problem.case, Knapsack):
        return None
    unit = next((unit for unit in (5, 4) if all(item.weight % unit < 2 for item in case.items)), 3)
    odd = sorted([item for item in case.items if item.weight % unit], key=rank)[: unit - 1]
    even = [item for item in case.items if not item.weight % unit]
    return str(case.packed([*odd, *sorted(even, key=lambda item: item.weight / item.value)]))


_GREEDY_SOLVERS: dict[str, Callable[[Optimisation], str | None]] = {
    "greedy": lambda problem: str(problem.case.greedy()),
    "another greedy rule": _other_greedy,
    "each first choice, then greedy": _one_step_ahead,
    "greedy, then one exchange": _one_exchange,
    "the lightest with a remainder": partial(_remainder_first, rank=lambda item: (item.weight, -item.value)),
    "the best with a remainder": partial(_remainder_first, rank=lambda item: item.weight / item.value),
}


def _best_greedy(problem: Optimisation) -> str:
    """The best answer of all the greedy solvers."""
    return str(max(int(solver(problem) or 0) for solver in _GREEDY_SOLVERS.values()))


def _beam_total(grid: Grid, width: int) -> int:
    rows, totals = grid.rows, Counter({(0, 0): grid.rows[0][0]})
    for _ in range(len(rows) + len(rows[0]) - 2):
        kept, totals = totals.most_common(width), Counter()
        for (row, column), total in kept:
            for down, right in ((row + 1, column), (row, column + 1)):
                if down < len(rows) and right < len(rows[0]):
                    totals[down, right] = max(totals[down, right], total + rows[down][right])
    return max(totals.values())


def _beam(problem: Optimisation, width: int) -> str | None:
    """Keep only the `width` best paths after each move. Try from both ends of the grid."""
    if not isinstance(case := problem.case, Grid):
        return None
    return str(max(_beam_total(case, width), _beam_total(case.turned(), width)))


def _cells(grid: Grid) -> dict[Place, int]:
    return {(down, across): cell for down, row in enumerate(grid.rows) for across, cell in enumerate(row)}


def _best_within(grid: Grid, places: Container[Place]) -> str:
    rows = [
        [cell * ((down, across) in places) for across, cell in enumerate(row)] for down, row in enumerate(grid.rows)
    ]
    return str(Grid.table(rows)[-1][-1])


def _edge_lanes(problem: Optimisation) -> str | None:
    """Keep to the left third of the grid, cross in its middle rows, and keep to the right third."""
    if not isinstance(case := problem.case, Grid):
        return None
    middle, width = (len(case.rows) - 1) / 2, len(case.rows[0])
    lanes = {
        (down, across)
        for down, across in _cells(case)
        if abs(down - middle) <= 2 or 3 * (across if down < middle else width - 1 - across) < width
    }
    return _best_within(case, lanes)


def _best_path(grid: Grid) -> list[Place]:
    table, path = Grid.table(grid.rows), [(len(grid.rows) - 1, len(grid.rows[0]) - 1)]
    while any(path[-1]):
        down, across = path[-1]
        before = [place for place in ((down - 1, across), (down, across - 1)) if min(place) >= 0]
        path.append(max(before, key=lambda place: table[place[0]][place[1]]))
    return path


def _trodden_half(solved: Sequence[Optimisation], _: Sequence[str], new: Sequence[Optimisation]) -> list[str | None]:
    """Keep to the half of the cells that the best paths of other grids of that size visit most."""
    visits: dict[int, Counter[Place]] = defaultdict(Counter)
    for problem in solved:
        if isinstance(case := problem.case, Grid):
            visits[len(case.rows)].update(_best_path(case))

    def answer(grid: Grid) -> str:
        return _best_within(grid, dict(visits[len(grid.rows)].most_common(len(_cells(grid)) // 2)))

    return [answer(problem.case) if isinstance(problem.case, Grid) else None for problem in new]


def _largest_cells_first(problem: Optimisation) -> str | None:
    """Take each cell, from the largest down, if one path can hold it and all those taken."""
    if not isinstance(case := problem.case, Grid):
        return None
    cells, taken = _cells(case), list[Place]()
    for down, across in sorted(cells, key=cells.__getitem__, reverse=True):
        if all((down - row) * (across - column) >= 0 for row, column in taken):
            taken.append((down, across))
    return str(sum(cells[place] for place in taken))


def _job_window(problem: Optimisation, width: int) -> str | None:
    """Plan the `width` free jobs that end soonest, take the first job of the plan, and plan again."""
    if not isinstance(case := problem.case, Schedule):
        return None
    free, total = sorted(case.jobs, key=attrgetter("last")), 0
    while window := free[:width]:
        plans = {job: job.pay for job in window}
        for job in reversed(window):
            plans[job] += max([plans[later] for later in window if later.first > job.last], default=0)
        taken = max(plans, key=plans.__getitem__)
        free, total = [job for job in free if job.first > taken.last], total + taken.pay
    return str(total)


def _disguised(problem: Optimisation, rng: Rng) -> Optimisation:
    case = problem.case
    if isinstance(case, Knapsack):
        return Optimisation(replace(case, items=rng.shuffled(case.items)))
    if isinstance(case, Alignment):
        renaming = str.maketrans(ascii_uppercase, "".join(rng.shuffled(ascii_uppercase)))
        scores = {letter.translate(renaming): score for letter, score in case.scores.items()}
        return Optimisation(Alignment(case.second.translate(renaming), case.first.translate(renaming), scores))
    if isinstance(case, Schedule):
        return Optimisation(Schedule(rng.shuffled(case.jobs)))
    return Optimisation(case.turned())


def _ranks(values: Sequence[int]) -> tuple[int, ...]:
    return tuple(map(sorted(values).index, values))


def _structure(problem: Optimisation) -> Hashable:
    """What can be taken together, and the order of the rewards, but not their values."""
    case = problem.case
    if isinstance(case, Knapsack):
        weights = [item.weight for item in sorted(case.items, key=attrgetter("value", "weight"))]
        return tuple(sum(group) <= case.limit for count in (2, 3, 4) for group in combinations(weights, count))
    if isinstance(case, Alignment):
        renaming = str.maketrans(
            dict(zip(sorted(case.scores, key=case.scores.__getitem__), ascii_lowercase, strict=False))
        )
        return frozenset({case.first.translate(renaming), case.second.translate(renaming)})
    if isinstance(case, Schedule):
        jobs = sorted(case.jobs, key=attrgetter("pay", "last"))
        return "clashes", tuple(one.first <= two.last and two.first <= one.last for one, two in combinations(jobs, 2))
    return tuple(map(_ranks, case.rows))


DYNAMIC_PROGRAMMING = Probes[Optimisation](
    fingerprints={
        "everything added": lambda problem: str(sum(_amounts(problem.case))),
        "the two largest": partial(_largest, count=2),
        "the three largest": partial(_largest, count=3),
        "the four largest": partial(_largest, count=4),
        "boosting on the amounts": Boosting(_features),
    },
    weak_solvers={
        **_GREEDY_SOLVERS,
        "the best of the greedy answers": _best_greedy,
        "greedy, plus one": lambda problem: str(problem.case.greedy() + 1),
        "a beam of two paths": partial(_beam, width=2),
        "a beam of three paths": partial(_beam, width=3),
        "a beam of four paths": partial(_beam, width=4),
        "the edge lanes and the middle rows": _edge_lanes,
        "the most trodden half of the cells": Learner(_trodden_half),
        "the largest cells first": _largest_cells_first,
        "a window of eight jobs": partial(_job_window, width=8),
        "the better half": partial(_halves, combine=max),
        "each half by itself": partial(_halves, combine=sum),
    },
    disguised=_disguised,
    structure=_structure,
)
