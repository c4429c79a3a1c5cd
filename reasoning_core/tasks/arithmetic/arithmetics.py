"""Evaluate an expression exactly."""

import re
from fractions import Fraction

from reasoning_core.core.answer_types import Number
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.expressions.reduction import Formula
from reasoning_core.tasks.arithmetic.facts import RoundingFacts
from reasoning_core.tasks.arithmetic.sampling import DECIMALS, FRACTIONS, INTEGERS, grow
from reasoning_core.tasks.arithmetic.steps import Calculating, Reduce

PHRASES = read_phrases(__file__)
DEFINITIONS = {"^": PHRASES["power"], "%": PHRASES["remainder"], "round": PHRASES["rounding"]}
_FRACTION = re.compile(r"\d/\d")


class Arithmetics(Task[Formula, Fraction, Reduce]):
    spec = Spec(
        name="arithmetics",
        version=2,
        golden="6a35811063750164",
        summary="Evaluate an expression over integers, decimals and fractions, exactly.",
        level_changes="More operations, larger numbers and more decimal places.",
        grading="Any spelling of the exact value is correct. A near miss earns nothing.",
        trace_shows="Each operation, down to the value.",
        auditor="reasoning_core.audit.arithmetics:arithmetics",
        audited_by="sympy",
        probes="reasoning_core.probes.arithmetic:ARITHMETICS",
        variants=(INTEGERS, DECIMALS, FRACTIONS),
    )
    problem_type = Formula
    answer_type = Number()
    trace_rules = Kinds(Calculating, Reduce, max_line=300)

    def sample(self, draw: Draw) -> Solved[Formula, Reduce]:
        solved = draw.in_split(lambda: grow(draw), lambda solved: solved.problem.numbers())
        if draw.variant and draw.variant not in self.variants_of(solved.problem):
            raise Reject("no number is of the kind asked for")
        return solved

    def facts(self, problem: Formula) -> Facts:
        return RoundingFacts()

    def split_key(self, problem: Formula) -> str:
        return problem.numbers()

    def variants_of(self, problem: Formula) -> list[str]:
        has_decimal = "." in problem.expression
        if _FRACTION.search(problem.expression):
            return [] if has_decimal else [FRACTIONS]
        return [DECIMALS if has_decimal else INTEGERS]

    def word(self, problem: Formula, say: Say) -> str:
        expression = problem.expression
        definitions = "".join([f"{say(phrase)}\n" for sign, phrase in DEFINITIONS.items() if sign in expression])
        return say(PHRASES["evaluate"], expression=expression, definitions=definitions)


TASK = Arithmetics()
