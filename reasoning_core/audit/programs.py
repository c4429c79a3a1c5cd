"""Audit the tasks on programs: a separate CPython runs the prompt's code, and OR-Tools finds the best values."""

import json
import re
from collections.abc import Callable, Hashable
from itertools import pairwise, product
from typing import NamedTuple

from ortools.algorithms.python.knapsack_solver import KnapsackSolver, SolverType
from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

from reasoning_core.audit.code import printed_by, refusal
from reasoning_core.audit.phrasebook import Phrasebook
from reasoning_core.core.errors import Undecided, Unreadable

_INPUT, _INDUCTION = Phrasebook.from_file("code_input"), Phrasebook.from_file("function_induction")
_BEST_VALUE = Phrasebook.from_file("dynamic_programming")
_ARGUMENTS = {"takes_integers": re.compile(r"-?[0-9]+(?:, -?[0-9]+)*"), "takes_letters": re.compile(r"'[a-z]+'")}

# Prints the query's result under every chain of at most `most` operations that fits the examples. It first finds how
# far each value of the first example is from that example's result, so as to drop the chains that cannot get there.
_ENUMERATION = """
sources, layer = {}, [inputs[0]]
for _ in range(most):
    new = []
    for value in layer:
        for operation in operations:
            after = operation(value)
            if str(after) not in sources:
                new.append(after)
            sources.setdefault(str(after), []).append(str(value))
    layer = new
distance, layer = {}, {str(results[0])}
for steps in range(most + 1):
    distance.update({value: steps for value in layer})
    layer = {source for value in layer for source in sources.get(value, ()) if source not in distance}
found, layer = {}, [inputs]
for left in range(most, -1, -1):
    layer = [values for values in layer if distance.get(str(values[0]), most + 1) <= left]
    found.update({f"{values[-1]!r}": True for values in layer if values[:-1] == results})
    layer = [[operation(value) for value in values] for values in layer for operation in operations]
    layer = {str(values): values for values in layer}.values()
print(*found, sep="\\n")
"""


class _Arc(NamedTuple):
    start: Hashable
    end: Hashable
    gain: int = 0


def code_input(prompt: str, answer: str) -> bool:
    reading = _INPUT.read(prompt)
    source, target = reading.one("program").slots["source"], reading.one("asks").slots["target"]
    if not _ARGUMENTS[reading.one(*_ARGUMENTS).meaning].fullmatch(answer):
        return False
    program = f"{source}\nprint(f({answer}) == {target})"
    return refusal(program) is None and printed_by(program) == "True\n"


def function_induction(prompt: str, answer: str) -> bool:
    reading = _INDUCTION.read(prompt)
    most, query = int(reading.one("chain").slots["most"]), reading.one("asks").slots["given"]
    examples = sorted(reading.every("example"), key=lambda example: len(example["given"]))
    definitions = [f"def step(x):\n    return {slots['expression']}" for slots in reading.every("operation")]
    if not examples or not definitions:
        raise Unreadable("the prompt lacks examples or operations")
    for definition in definitions:
        if reason := refusal(definition):
            raise Unreadable(f"an operation cannot be run, as {reason}")
    program = [
        f"most, operations = {most}, []",
        *(f"{definition}\noperations.append(step)" for definition in definitions),
        f"inputs = [{', '.join(example['given'] for example in examples)}, {query}]",
        f"results = [{', '.join(example['result'] for example in examples)}]",
        _ENUMERATION,
    ]
    outputs = printed_by("\n".join(program))
    if outputs is None:
        raise Undecided("the enumeration failed or passed a limit")
    return bool(answer) and outputs == answer + "\n" and "\n" not in answer


def dynamic_programming(prompt: str, answer: str) -> bool:
    reading = _BEST_VALUE.read(prompt)
    reading.one("reply")
    solvers: dict[str, Callable[..., int]] = {
        "knapsack": _knapsack,
        "alignment": _alignment,
        "schedule": _schedule,
        "path": _path,
    }
    problem = reading.one(*solvers)
    return answer == str(solvers[problem.meaning](**problem.slots))


def _rows(table: str) -> list[list[int]]:
    return [[int(cell) for cell in line.split(" | ")] for line in table.split("\n")]


def _knapsack(capacity: str, table: str) -> int:
    _, sizes, worths = zip(*_rows(table), strict=True)
    solver = KnapsackSolver(SolverType.KNAPSACK_DYNAMIC_PROGRAMMING_SOLVER, "knapsack")
    solver.init(list(worths), [list(sizes)], [int(capacity)])
    return int(solver.solve())


def _schedule(table: str) -> int:
    """A node is the morning of a day, so a job leads to the morning after its last day."""
    jobs = [_Arc(first, last + 1, worth) for first, last, worth in _rows(table)]
    if any(first > last for first, last, _ in _rows(table)):
        raise Unreadable("a job ends before it begins")
    mornings = sorted({day for first, last, _ in _rows(table) for day in (first, last + 1)})
    return _greatest_gain([*jobs, *(_Arc(*wait) for wait in pairwise(mornings))], mornings[0], mornings[-1])


def _alignment(first: str, second: str, worths: str) -> int:
    """A node says how many letters of each string have been used."""
    worth = {letter: int(number) for letter, number in re.findall(r"([A-Z]) = ([0-9]+)", worths)}
    if not set(first) & set(second) <= set(worth):
        raise Unreadable("a letter has no value")
    nodes = list(product(range(len(first) + 1), range(len(second) + 1)))
    skips = [_Arc((i, j), end) for i, j in nodes for end in ((i + 1, j), (i, j + 1))]
    letters = product(enumerate(first), enumerate(second))
    pairs = [_Arc((i, j), (i + 1, j + 1), worth[one]) for (i, one), (j, other) in letters if one == other]
    return _greatest_gain(skips + pairs, nodes[0], nodes[-1])


def _path(grid: str) -> int:
    """A cell's number is gained on leaving it, so the path ends just past the last cell."""
    rows = [json.loads(line) for line in grid.split("\n")]
    if len({len(row) for row in rows}) != 1:
        raise Unreadable("the grid is not a rectangle")
    cells = product(range(len(rows)), range(len(rows[0])))
    moves = [_Arc((i, j), end, rows[i][j]) for i, j in cells for end in ((i + 1, j), (i, j + 1))]
    return _greatest_gain(moves, (0, 0), (len(rows), len(rows[0]) - 1))


def _greatest_gain(arcs: list[_Arc], source: Hashable, sink: Hashable) -> int:
    """The best route through a graph without cycles, as the cheapest flow of one unit."""
    flow, numbers = SimpleMinCostFlow(), {source: 0, sink: 1}
    for arc in arcs:
        start, end = (numbers.setdefault(node, len(numbers)) for node in (arc.start, arc.end))
        flow.add_arc_with_capacity_and_unit_cost(start, end, 1, -arc.gain)
    flow.set_node_supply(numbers[source], 1)
    flow.set_node_supply(numbers[sink], -1)
    if flow.solve() != flow.OPTIMAL:
        raise Undecided("OR-Tools found no optimal flow")
    return -int(flow.optimal_cost())
