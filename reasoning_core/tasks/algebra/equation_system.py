"""Find one variable of a system of polynomial equations, or say that it has no value or many."""

import re

from reasoning_core.core.answer_types import AnswerType
from reasoning_core.core.answers import read_label, read_number
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Unreadable
from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.algebra.elimination import Elimination
from reasoning_core.tasks.algebra.equation_system_steps import RULES, Outcome, System
from reasoning_core.tasks.algebra.systems import LINEAR, NONLINEAR, Mixture, draw_mixture, sides

PHRASES = read_phrases(__file__)
SPECIAL = ("none", "undetermined")
_PRODUCT_OR_POWER = re.compile(r"[a-z][*^]")
_HEDGE = re.compile(r"\b(?:or|maybe|perhaps)\b", re.IGNORECASE)
_SYNONYMS = dict.fromkeys(["no solution", "no solutions", "no real solution", "inconsistent"], "none")
_SYNONYMS |= dict.fromkeys(["underdetermined", "indeterminate", "not determined"], "undetermined")


def _key(equations: list[str]) -> str:
    return ";".join(sorted(equations))


class ValueOrLabel(AnswerType[Outcome]):
    def read(self, problem: System, text: str) -> Outcome:
        if _HEDGE.search(text):
            raise Unreadable("more than one answer")
        try:
            return read_label(text.replace(f"{problem.asked} is ", "", 1), SPECIAL, _SYNONYMS)
        except Unreadable:
            return read_number(text)


class EquationSystem(Task[System, Outcome, Kind]):
    spec = Spec(
        name="equation_system",
        version=1,
        golden="3f989693e098d77e",
        summary="Solve a linear or polynomial system for one variable, which may have no value or many.",
        level_changes="More variables and equations, larger values, and more often non-linear terms.",
        grading='Any spelling of the exact value, or "none", or "undetermined".',
        trace_shows="That the value is forced and a solution exists; or a contradiction; or two solutions.",
        auditor="reasoning_core.audit.algebra:equation_system",
        audited_by="sympy and Z3",
        probes="reasoning_core.probes.algebra:EQUATION_SYSTEM",
        variants=(LINEAR, NONLINEAR),
        labels=("value",) * 22 + SPECIAL,
    )
    problem_type = System
    answer_type = ValueOrLabel()
    trace_rules = RULES

    def sample(self, draw: Draw) -> Solved[System, Kind]:
        def make() -> tuple[Mixture, list[str]]:
            mixture = draw_mixture(draw)
            return mixture, [" = ".join(sides(equation)) for equation in mixture.equations]

        mixture, texts = draw.in_split(make, lambda made: _key(made[1]))
        order = draw.shuffled(range(len(texts)))
        problem = System([texts[place] for place in order], mixture.letters[mixture.asked])
        if draw.asked(NONLINEAR) and NONLINEAR not in self.variants_of(problem):
            raise Reject("the system is linear")
        work = Elimination(mixture, [f"E{order.index(place) + 1}" for place in range(len(order))])
        if draw.label == "none":
            work.unmix(len(mixture.cores))
            return Solved(problem, "none", work.steps)
        value = work.solution(mixture.values[-1])
        if draw.label == "value":
            return Solved(problem, str(value), work.steps)
        first = len(work.steps) - 1
        if work.solution(mixture.values[-1] + 1) == value:
            raise Reject("two solutions agree on the variable")
        return Solved(problem, "undetermined", work.steps, [first, len(work.steps) - 1])

    def split_key(self, problem: System) -> str:
        return _key(problem.equations)

    def variants_of(self, problem: System) -> list[str]:
        return [NONLINEAR if any(map(_PRODUCT_OR_POWER.search, problem.equations)) else LINEAR]

    def word(self, problem: System, say: Say) -> str:
        equations = "\n".join([f"E{number}: {equation}" for number, equation in enumerate(problem.equations, 1)])
        outcomes = say(PHRASES["outcomes"], asked=problem.asked)
        return say(PHRASES["solve"], asked=problem.asked, equations=equations, outcomes=outcomes)


TASK = EquationSystem()
