"""Find a shortest plan in a random STRIPS domain."""

from collections.abc import Mapping

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Refuted
from reasoning_core.core.task import Judgement, Solved, Spec, Task
from reasoning_core.tasks.planning.domains import sample_domain, shape
from reasoning_core.tasks.planning.heuristics import cheap_plans
from reasoning_core.tasks.planning.plan_reading import read_plan
from reasoning_core.tasks.planning.progress import PlanSteps, Progress, progress_along
from reasoning_core.tasks.planning.puzzle import Puzzle
from reasoning_core.tasks.planning.sampling import pose
from reasoning_core.tasks.planning.strips import Action, World, plan_cost, validate


class Planning(Task[Puzzle, list[Action], Progress]):
    spec = Spec(
        name="planning",
        version=1,
        golden="c26bef7b3ed00296",
        summary="Find a shortest plan in a new random STRIPS domain, given in PDDL or in English.",
        level_changes="Longer plans, and more predicates, action schemas, objects and goals.",
        grading="Any shortest plan is correct. A longer valid plan earns shortest length / length, an invalid one 0.",
        trace_shows="Each action, what it changes and the goals left: that the plan works, not that it is shortest.",
        auditor="reasoning_core.audit.planning:planning",
        audited_by="Fast Downward",
        slow=True,
        max_level=8,
        max_answer=10_000,
    )
    problem_type = Puzzle
    trace_rules = PlanSteps()

    def sample(self, draw: Draw) -> Solved[Puzzle, Progress]:
        domain = draw.in_split(lambda: sample_domain(draw), shape)
        problem, plan = pose(draw, domain, length=draw.whole(3.15 + 1.42 * draw.level))
        puzzle = Puzzle(problem, "pddl" if draw.chance(0.5) else "english")
        return Solved(puzzle, puzzle.write_plan(plan), list(progress_along(problem, plan)))

    def split_key(self, problem: Puzzle) -> str:
        return shape(problem.problem.domain)

    def prompt(self, problem: Puzzle) -> str:
        return problem.prompt()

    def read_answer(self, problem: Puzzle, text: str) -> list[Action]:
        return read_plan(text, World(problem.problem))

    def judge(self, problem: Puzzle, answer: list[Action], reference: list[Action]) -> Judgement:
        try:
            validate(problem.problem, answer)
        except Refuted:
            return Judgement(False)
        cost, least = plan_cost(problem.problem, answer), plan_cost(problem.problem, reference)
        return Judgement(True, 1.0) if cost <= least else Judgement(False, least / cost)

    def shortcuts(self, problem: Puzzle) -> Mapping[str, str]:
        return {name: problem.write_plan(plan) for name, plan in cheap_plans(problem.problem).items()}


TASK = Planning()
