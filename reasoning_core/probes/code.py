"""Probes of `code_execution`: each runs the program as a careless reader might take it."""

from collections.abc import Callable

from reasoning_core.core.errors import Undecided
from reasoning_core.core.probes import Probe, Probes
from reasoning_core.engines.interpreter import run
from reasoning_core.engines.programs import Assign, For, If, Jump, Print, Program, Statement, While


def _output_of(misread: Callable[[list[Statement]], list[Statement]]) -> Probe[Program]:
    def output(problem: Program) -> str:
        try:
            return run(Program(problem.functions, misread(problem.body))).output
        except Undecided:
            return ""

    return output


def _without_blocks(body: list[Statement]) -> list[Statement]:
    return [line for line in body if not isinstance(line, If | For | While)]


def _first_values(body: list[Statement]) -> list[Statement]:
    first: dict[str, Statement] = {}
    for line in body:
        if isinstance(line, Assign):
            first.setdefault(line.name, line)
    return [*first.values(), *[line for line in body if isinstance(line, Print)]]


def _straight(block: list[Statement]) -> list[Statement]:
    """The statements with each loop run once, and the first arm of each branch taken."""
    lines: list[Statement] = []
    for line in block:
        if isinstance(line, For):
            lines.append(For(line.name, line.source, [*_straight(line.body), Jump("break")]))
        elif isinstance(line, If | While):
            lines += _straight(line.body)
        elif not isinstance(line, Jump):
            lines.append(line)
    return lines


CODE_EXECUTION = Probes[Program](
    fingerprints={
        "the first value of each variable": _output_of(_first_values),
        "skip branches and loops": _output_of(_without_blocks),
        "read straight down, as if there were no tests": _output_of(_straight),
    }
)
