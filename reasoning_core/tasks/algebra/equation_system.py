"""Find one variable of a system of polynomial equations, or say that it has no value or many."""

import re
from collections.abc import Iterable

from reasoning_core.core.answer_types import AnswerType
from reasoning_core.core.answers import read_label, read_number
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Unreadable
from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.expressions.evaluation import Rational
from reasoning_core.tasks.algebra.elimination import Elimination
from reasoning_core.tasks.algebra.equation_system_search import search
from reasoning_core.tasks.algebra.equation_system_steps import RULES, Outcome, System
from reasoning_core.tasks.algebra.facts import SystemFacts
from reasoning_core.tasks.algebra.systems import LINEAR, NONLINEAR, draw_mixture, sides

PHRASES = read_phrases(__file__)
SPECIAL = ("none", "undetermined")
_PRODUCT_OR_POWER = re.compile(r"[a-z][*^]")
_HEDGE = re.compile(r"\b(?:or|maybe|perhaps)\b", re.IGNORECASE)
_SYNONYMS = dict.fromkeys(["no solution", "no solutions", "no real solution", "inconsistent"], "none")
_SYNONYMS |= dict.fromkeys(["underdetermined", "indeterminate", "not determined"], "undetermined")


def _key(constants: Iterable[Rational]) -> str:
    """The sizes of the right sides, which no renaming or reordering changes."""
    return str(sorted([abs(int(constant)) for constant in constants]))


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
        version=2,
        golden="9b1de31bf5a88d03",
        summary="Solve a linear or polynomial system for one variable, which may have no value or many.",
        level_changes="More variables and equations, and more often non-linear terms.",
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
        mixture = draw.in_split(lambda: draw_mixture(draw), lambda made: _key([e.get(0, 0) for e in made.equations]))
        order = draw.shuffled(range(len(mixture.equations)))
        texts = [" = ".join(sides(mixture.equations[place])) for place in order]
        problem = System(texts, mixture.letters[mixture.asked])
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

    def search(self, problem: System) -> Search:
        return search(problem)

    def facts(self, problem: System) -> Facts:
        return SystemFacts(problem)

    def split_key(self, problem: System) -> str:
        return _key([int(equation.partition("=")[2]) for equation in problem.equations])

    def variants_of(self, problem: System) -> list[str]:
        return [NONLINEAR if any(map(_PRODUCT_OR_POWER.search, problem.equations)) else LINEAR]

    def word(self, problem: System, say: Say) -> str:
        equations = "\n".join([f"E{number}: {equation}" for number, equation in enumerate(problem.equations, 1)])
        outcomes = say(PHRASES["outcomes"], asked=problem.asked)
        return say(PHRASES["solve"], asked=problem.asked, equations=equations, outcomes=outcomes)


TASK = EquationSystem()
