"""Probes of `planning`: cheap ways to plan, which the generated problems are meant to defeat."""

from collections.abc import Callable

from reasoning_core.core.probes import Probe, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.planning.puzzle import Puzzle
from reasoning_core.tasks.planning.search import Grounded
from reasoning_core.tasks.planning.strips import Action

LONGEST_WALK = 60


def _walk(task: Grounded, pick: Callable[[list[tuple[Action, int]]], tuple[Action, int]]) -> list[Action]:
    """Move to states not yet visited, until the goal happens to hold or there are none."""
    state, seen, plan = task.start, {task.start}, list[Action]()
    while task.missing(state) and len(plan) < LONGEST_WALK:
        options = [
            (action, child)
            for action, (tested, wanted, kept, added) in zip(task.actions, task.moves, strict=True)
            if state & tested == wanted and (child := state & kept | added) not in seen
        ]
        if not options:
            break
        action, state = pick(options)
        plan.append(action)
        seen.add(state)
    return plan


def _relaxed(task: Grounded, rng: Rng) -> list[Action]:
    """The plan of Hoffmann and Nebel's FF heuristic, in which each value that a fact has had stays available."""
    changed, achievers, growing = 0, [], True
    while growing:
        available, growing = changed, False
        for action, (tested, wanted, kept, added) in zip(task.actions, task.moves, strict=True):
            needs = tested & (wanted ^ task.start)
            gives = ((task.start & kept | added) ^ task.start) & ~changed
            if gives and not needs & ~available:
                achievers.append((action, needs, gives))
                changed |= gives
                growing = True
    needed, plan = task.missing(task.start), []
    for action, needs, gives in reversed(achievers):
        if needed & gives:
            plan.append(action)
            needed |= needs
    return plan[::-1]


def _greedy(task: Grounded, rng: Rng) -> list[Action]:
    return _walk(task, lambda options: min(rng.shuffled(options), key=lambda to: task.missing(to[1]).bit_count()))


def _probe(planner: Callable[[Grounded, Rng], list[Action]]) -> Probe[Puzzle]:
    return lambda puzzle: puzzle.write_plan(planner(Grounded(puzzle.problem), Rng(" ".join(puzzle.problem.init))))


PLANNING = Probes(
    fingerprints={
        "ignore the goal: first possible action": _probe(lambda task, rng: _walk(task, lambda options: options[0])),
        "ignore the goal: random action": _probe(lambda task, rng: _walk(task, rng.choice)),
        "ignore delete effects": _probe(_relaxed),
        "fewest goals left": _probe(_greedy),
    }
)
