"""Find a shortest plan in a random STRIPS domain."""

from typing import Any

from reasoning_core.core.answer_types import AnswerType, Judgement, Label
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Refuted
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say
from reasoning_core.tasks.planning.backward_search import backward_search
from reasoning_core.tasks.planning.domains import sample_domain, shape
from reasoning_core.tasks.planning.facts import PlanFacts
from reasoning_core.tasks.planning.plan_reading import read_plan
from reasoning_core.tasks.planning.puzzle import GOAL_NAMES, NEARER_GOAL, STYLES, Puzzle
from reasoning_core.tasks.planning.sampling import Landscape
from reasoning_core.tasks.planning.search_steps import Aim, DeadEnd, Exploration, Reach, Regress, Round
from reasoning_core.tasks.planning.steps import Act, steps_along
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


_WHICH_GOAL = Label(*GOAL_NAMES, synonyms={f"goal {name.lower()}": name for name in GOAL_NAMES})


class Planning(Task[Puzzle, Any, Act]):
    spec = Spec(
        name="planning",
        version=2,
        golden="3c4a9fb02090e265",
        summary="Find a shortest plan in a new random STRIPS domain, given in PDDL or in English.",
        level_changes="Longer plans, through more states, and more predicates, action schemas and goals.",
        grading=(
            "Any shortest plan is correct. A longer valid plan earns shortest length / length, an invalid one 0. "
            "In the variant `nearer_goal`, the letter is correct or it is not."
        ),
        trace_shows=(
            "Each action, what it changes and the goals left: that the plan works, not that it is shortest or that "
            "another goal is farther."
        ),
        auditor="reasoning_core.audit.planning:planning",
        audited_by="Dijkstra search over Fast Downward's translator",
        probes="reasoning_core.probes.planning:PLANNING",
        variants=(*STYLES, NEARER_GOAL),
        slow=True,
        max_level=8,
        max_answer=10_000,
    )
    problem_type = Puzzle
    answer_type = Plans()
    trace_rules = Kinds(Exploration, Act, Round, Aim, Regress, DeadEnd, Reach, max_line=10_000)

    def sample(self, draw: Draw) -> Solved[Puzzle, Act]:
        # A blind walk often meets a goal that is only a few actions away, and so finds the nearer of two.
        level = max(draw.level, 3 + draw.level / 2) if draw.asked(NEARER_GOAL) else draw.level
        domain = draw.in_split(lambda: sample_domain(draw, level), shape)
        landscape = Landscape(draw, domain, level)
        if draw.asked(NEARER_GOAL):
            problem, plan, rival = landscape.pose_with_rival()
            answer = draw.pick(*GOAL_NAMES)
            puzzle = Puzzle(problem, "english", rival=rival, rival_first=answer != GOAL_NAMES[0])
        else:
            problem, plan = landscape.pose()
            puzzle = Puzzle(problem, draw.pick(*STYLES))
            answer = puzzle.write_plan(plan)
        return Solved(puzzle, answer, list(steps_along(problem, plan)))

    def search(self, problem: Puzzle) -> Search:
        return backward_search(problem)

    def facts(self, problem: Puzzle) -> Facts:
        return PlanFacts(problem.problem)

    def split_key(self, problem: Puzzle) -> str:
        return shape(problem.problem.domain)

    def word(self, problem: Puzzle, say: Say) -> str:
        return problem.prompt(say)

    def variants_of(self, problem: Puzzle) -> list[str]:
        return [NEARER_GOAL if problem.rival else problem.style]

    def answer_type_of(self, problem: Puzzle) -> AnswerType[Any]:
        return _WHICH_GOAL if problem.rival else self.answer_type


TASK = Planning()
