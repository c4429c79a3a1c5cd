"""Evaluate an expression exactly."""

from fractions import Fraction

from reasoning_core.core.answer_types import Number
from reasoning_core.core.draw import Draw
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.expressions.reduction import Formula
from reasoning_core.tasks.arithmetic.sampling import grow
from reasoning_core.tasks.arithmetic.steps import Calculating, Reduce

PHRASES = read_phrases(__file__)
DEFINITIONS = {"^": PHRASES["power"], "%": PHRASES["remainder"], "round": PHRASES["rounding"]}


class Arithmetics(Task[Formula, Fraction, Reduce]):
    spec = Spec(
        name="arithmetics",
        version=1,
        golden="f78f863bc5b67473",
        summary="Evaluate an expression over integers, decimals and fractions, exactly.",
        level_changes="More operations, larger numbers and more decimal places.",
        grading="Any spelling of the exact value is correct. A near miss earns nothing.",
        trace_shows="Each operation, down to the value.",
        auditor="reasoning_core.audit.arithmetics:arithmetics",
        audited_by="sympy",
        probes="reasoning_core.probes.arithmetic:ARITHMETICS",
    )
    problem_type = Formula
    answer_type = Number()
    trace_rules = Kinds(Calculating, Reduce, max_line=300)

    def sample(self, draw: Draw) -> Solved[Formula, Reduce]:
        return draw.in_split(lambda: grow(draw), lambda solved: solved.problem.expression)

    def split_key(self, problem: Formula) -> str:
        return problem.expression

    def word(self, problem: Formula, say: Say) -> str:
        expression = problem.expression
        definitions = "".join([f"{say(phrase)}\n" for sign, phrase in DEFINITIONS.items() if sign in expression])
        return say(PHRASES["evaluate"], expression=expression, definitions=definitions, form=say(PHRASES["form"]))


TASK = Arithmetics()
