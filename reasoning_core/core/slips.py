"""Plant one plausible mistake in a derivation."""

from collections.abc import Iterator

from reasoning_core.core.rng import Rng
from reasoning_core.core.steps import A, C, P
from reasoning_core.core.task import Solved, Task
from reasoning_core.core.trace_text import print_step


def slips(task: Task[P, A, C], solved: Solved[P, C], rng: Rng) -> Iterator[tuple[int, str]]:
    """A position and a faulty line for it, for each step that has a slip, in random order."""
    rules, problem = task.trace_rules, solved.problem
    for position in rng.shuffled(range(len(solved.steps))):
        slip = rules.corrupt(problem, solved.steps, position, rng)
        if slip is not None:
            yield position, print_step(rules, problem, slip, position)
