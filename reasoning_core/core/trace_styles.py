"""The styles of a trace: the shortest `proof`, a `search` that shows its tries, and a `retry` that mends its slips."""

from collections.abc import Iterator
from typing import Any

from reasoning_core.core.errors import unknown_name
from reasoning_core.core.grader import Grader
from reasoning_core.core.rng import Rng
from reasoning_core.core.steps import A, C, P
from reasoning_core.core.task import Search, Solved, Task
from reasoning_core.core.trace_check import Walk
from reasoning_core.core.trace_text import answer_line, print_step, print_trace
from reasoning_core.core.withdrawals import WITHDRAWALS

TRACE_STYLES = ("proof", "search", "retry")
LONGEST_SEARCH = 12_000
"""A search with more characters is given up: a cut one would teach a model to stop short."""
SLIPPING_SHARE = 1 / 6


def checked_style(style: str) -> str:
    if style not in TRACE_STYLES:
        raise unknown_name("trace style", style, TRACE_STYLES)
    return style


def styled_trace(task: Task[P, A, C], solved: Solved[P, C], style: str, row_id: str) -> str | None:
    if style == "search" and (search := task.search(solved.problem)) is not None:
        return run_search(task, solved.problem, search)[1]
    proof = print_trace(task.trace_rules, solved.problem, solved.steps, solved.answer)
    return _with_retries(task, solved, proof, Rng(f"{row_id}:retry")) if style == "retry" else proof


def run_search(task: Task[P, A, C], problem: P, search: Search) -> tuple[Solved[P, C], str] | tuple[None, None]:
    """The steps and the answer that a search comes to, and its trace; or None for both, if it is too long."""
    rules, room = task.trace_rules, LONGEST_SEARCH
    steps: list[Any] = []
    lines: list[str] = []
    try:
        while room > 0:
            step = next(search)
            lines.append(print_step(rules, problem, step, len(steps)))
            steps.append(step)
            room -= len(lines[-1]) + 1
    except StopIteration as end:
        if end.value is not None and len(closing := answer_line(end.value)) <= room:
            return Solved(problem, end.value, steps), "\n".join([*lines, closing])
    return None, None


def _with_retries(task: Task[P, A, C], solved: Solved[P, C], proof: str, rng: Rng) -> str:
    """The proof, in which some steps first slip and are withdrawn with the checker's reason."""
    rules, problem, lines = task.trace_rules, solved.problem, proof.split("\n")
    wanted = int(len(solved.steps) * SLIPPING_SHARE + rng.random())
    slips: dict[int, str] = {}
    for position in rng.shuffled(range(len(solved.steps))):
        if len(slips) < wanted and (slip := rules.corrupt(problem, solved.steps, position, rng)) is not None:
            slips[position] = print_step(rules, problem, slip, position)
    for position, reason in reversed(list(_refutations(Grader(task, problem, solved.answer), lines, slips))):
        lines[position:position] = [slips[position], f"{rng.choice(WITHDRAWALS)}: {reason.removesuffix('.')}."]
    return "\n".join(lines)


def _refutations(grader: Grader[P, A, C], lines: list[str], slips: dict[int, str]) -> Iterator[tuple[int, str]]:
    """The position of each slip that the checker shows to be false there, and why."""
    walk, walked = None, 0
    for position in sorted(slips):
        if walk is None:
            walk, walked = Walk(grader), 0
        for line in lines[walked:position]:
            walk.add(line)
        walked, report = position, walk.add(slips[position])
        if report.verdict == "valid":
            # A slip that is true by luck has changed what the walk knows.
            walk = None
        elif report.is_false:
            yield position, " ".join(report.reason.split())
