"""Find the best value of a knapsack, alignment, schedule or path problem on which greedy choice fails."""

from fractions import Fraction
from typing import Any

from reasoning_core.core.answer_types import Number
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.programs.dynamic_programming_facts import facts_of
from reasoning_core.tasks.programs.dynamic_programming_steps import RULES, solve
from reasoning_core.tasks.programs.optimisation import Alignment, Case, Grid, Knapsack, Optimisation, Schedule

PHRASES = read_phrases(__file__)
CASES: dict[str, type[Case]] = {"knapsack": Knapsack, "alignment": Alignment, "schedule": Schedule, "path": Grid}
VARIANT_OF = {kind: variant for variant, kind in CASES.items()}


class Total(Number):
    """A number, with or without a unit or a currency sign."""

    def read(self, problem: Any, text: str) -> Fraction:
        text = text.replace("\\$", "").replace("€", "")
        # Two dollar signs are the delimiters of a formula.
        return super().read(problem, text.replace("$", "") if text.count("$") == 1 else text)


class DynamicProgramming(Task[Optimisation, Fraction, Any]):
    spec = Spec(
        name="dynamic_programming",
        version=1,
        golden="fb993eda7228fa35",
        summary="Find the best value of a knapsack, alignment, schedule or path problem on which greedy choice fails.",
        level_changes="More items, letters, jobs or rows.",
        grading="The number, with or without its unit.",
        trace_shows="The table of best values, a row at a time, which proves that nothing does better.",
        auditor="reasoning_core.audit.programs:dynamic_programming",
        audited_by="OR-Tools",
        probes="reasoning_core.probes.programs:DYNAMIC_PROGRAMMING",
        variants=tuple(CASES),
        labels=tuple(CASES),
        max_level=20,
    )
    problem_type = Optimisation
    answer_type = Total(unit="points?|dollars?|euros?|coins?|apples|gems|credits|votes|pearls|stars")
    trace_rules = RULES

    def sample(self, draw: Draw) -> Solved[Optimisation, Any]:
        # The problems differ in depth, so they come in even shares.
        kind, size = CASES[draw.asked(*CASES) or draw.label], draw.whole(4.7 + 2.2 * draw.level)
        case = draw.in_split(lambda: kind.drawn(draw, size), lambda case: case.key())
        best, steps = solve(case, beating=case.greedy())
        if not steps:
            raise Reject("greedy choice does as well")
        for place in range(1, len(steps)):
            steps[place].cites = (place - 1,)
        return Solved(Optimisation(case), str(best), steps, range(len(steps)))

    def split_key(self, problem: Optimisation) -> str:
        return problem.case.key()

    def word(self, problem: Optimisation, say: Say) -> str:
        case = problem.case
        return f"{say(PHRASES[VARIANT_OF[type(case)]], **case.slots())}\n\n{say(PHRASES['total_format'])}"

    def facts(self, problem: Optimisation) -> Facts:
        return facts_of(problem.case)

    def variants_of(self, problem: Optimisation) -> list[str]:
        return [VARIANT_OF[type(problem.case)]]


TASK = DynamicProgramming()
