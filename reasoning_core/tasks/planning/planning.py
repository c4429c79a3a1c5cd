"""Find a shortest plan in a random STRIPS domain."""

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Refuted
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say
from reasoning_core.tasks.planning.domains import sample_domain, shape
from reasoning_core.tasks.planning.plan_reading import read_plan
from reasoning_core.tasks.planning.puzzle import STYLES, Puzzle
from reasoning_core.tasks.planning.sampling import pose
from reasoning_core.tasks.planning.steps import Act, Execution, steps_along
from reasoning_core.tasks.planning.strips import Action, World, plan_cost, validate


class Plans(AnswerType[list[Action]]):
    """Any valid plan that is no worse than the row's is correct."""

    def read(self, problem: Puzzle, text: str) -> list[Action]:
        return read_plan(text, World(problem.problem))

    def judge(self, problem: Puzzle, answer: list[Action], reference: list[Action]) -> Judgement:
        try:
            validate(problem.problem, answer)
        except Refuted:
            return Judgement(False)
        cost, least = plan_cost(problem.problem, answer), plan_cost(problem.problem, reference)
        return Judgement(True, 1.0) if cost <= least else Judgement(False, least / cost)


class Planning(Task[Puzzle, list[Action], Act]):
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
        probes="reasoning_core.probes.planning:PLANNING",
        variants=STYLES,
        slow=True,
        max_level=8,
        max_answer=10_000,
    )
    problem_type = Puzzle
    answer_type = Plans()
    trace_rules = Kinds(Execution, Act, max_line=10_000)

    def sample(self, draw: Draw) -> Solved[Puzzle, Act]:
        domain = draw.in_split(lambda: sample_domain(draw), shape)
        problem, plan = pose(draw, domain, length=draw.whole(3.15 + 1.42 * draw.level))
        puzzle = Puzzle(problem, draw.asked(*STYLES) or ("pddl" if draw.chance(0.5) else "english"))
        return Solved(puzzle, puzzle.write_plan(plan), list(steps_along(problem, plan)))

    def split_key(self, problem: Puzzle) -> str:
        return shape(problem.problem.domain)

    def word(self, problem: Puzzle, say: Say) -> str:
        return problem.prompt(say)

    def variants_of(self, problem: Puzzle) -> list[str]:
        return [problem.style]


TASK = Planning()
