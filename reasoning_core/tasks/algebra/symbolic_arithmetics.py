"""Simplify an expression in several variables to a polynomial."""

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.answers import unwrap
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Unreadable
from reasoning_core.core.fields import Slipping
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import require
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.expressions.expansion import Expander, simplified
from reasoning_core.kits.expressions.parsing import Expression
from reasoning_core.kits.expressions.polynomials import MONOMIALS, Polynomial, letters_of
from reasoning_core.kits.expressions.reduction import Formula, Reducing
from reasoning_core.tasks.algebra.facts import ExpansionFacts
from reasoning_core.tasks.algebra.notation import Side, draw_letters, parse, with_wrong_digit, with_wrong_sign
from reasoning_core.tasks.algebra.symbolic_grammar import Budget, Part, derive

PHRASES = read_phrases(__file__)
ONE_VARIABLE, DIVISION, NO_DIVISION = "one_variable", "division", "no_division"


class Expanded(AnswerType[Polynomial | None]):
    def read(self, problem: Formula, text: str) -> Polynomial | None:
        """None for an expression in another form. Of an equation, the last side counts."""
        *earlier, last = [simplified(parse(side)) for side in unwrap(text).split("=")]
        if any(side not in (None, last) for side in earlier):
            raise Unreadable("more than one answer")
        return last

    def judge(self, problem: Formula, answer: Polynomial | None, reference: Polynomial | None) -> Judgement:
        return Judgement(answer is not None and answer == reference)


class Simplifying(Reducing[Polynomial]):
    adds_several = True
    parse = staticmethod(parse)
    literal = staticmethod(simplified)

    def value(self, expression: Expression) -> Polynomial:
        return Expander().polynomial(expression)


def _miscalculated(result: str, at: Slipping) -> str | None:
    return (at.rng.chance(0.5) and with_wrong_digit(result, at.rng)) or with_wrong_sign(result, at.rng)


class Rewrite(Kind):
    """one sum, difference, product, quotient or power of the expression, `(A) op (B)`, where A and B are given or were
    worked out, and A, B and the result are simplified. One line may add up several parts"""

    form = "{work} = {result}"
    slips = {"result": _miscalculated}

    work: Side
    result: Side

    def check(self, known: Simplifying) -> None:
        known.reduce(*self._equal_sides())

    def grant(self, known: Simplifying) -> None:
        known.leap(*self._equal_sides())

    def _equal_sides(self) -> tuple[Expression, Expression]:
        work, result = parse(self.work), parse(self.result)
        require(Expander().are_equal(work, result), "the two sides are not equal")
        return work, result


def _record(part: Part, steps: list[Rewrite]) -> int:
    cites = tuple([_record(operand, steps) for operand in part.operands if operand.work])
    steps.append(Rewrite(part.work, part.result, cites=cites))
    return len(steps) - 1


class SymbolicArithmetics(Task[Formula, Polynomial | None, Rewrite]):
    spec = Spec(
        name="symbolic_arithmetics",
        version=2,
        golden="21713983df01b2b9",
        summary="Expand and collect an expression of sums, products, powers and quotients that cancel.",
        level_changes="More operations and variables, higher degrees and larger coefficients.",
        grading="The polynomial, expanded and collected, in any order of terms. Any other form is wrong.",
        trace_shows="Each operation, down to the polynomial.",
        auditor="reasoning_core.audit.algebra:symbolic_arithmetics",
        audited_by="sympy",
        probes="reasoning_core.probes.algebra:SYMBOLIC_ARITHMETICS",
        variants=(ONE_VARIABLE, DIVISION, NO_DIVISION),
    )
    problem_type = Formula
    answer_type = Expanded()
    trace_rules = Kinds(Simplifying, Rewrite)

    def sample(self, draw: Draw) -> Solved[Formula, Rewrite]:
        level = draw.level
        count = 1 if draw.asked(ONE_VARIABLE) else draw.whole(2 + level / 5)
        budget = Budget(
            operations=draw.whole(3 + 1.5 * level),
            # With one variable, only a higher degree gives more terms.
            degree=draw.whole(2.3 + (0.6 if count == 1 else 0.2) * level),
            variables=[MONOMIALS[letter] for letter in draw_letters(draw, count)],
            largest=int(8 + level / 2),
            divides=not draw.asked(NO_DIVISION),
        )
        whole = draw.in_split(lambda: derive(draw, budget), lambda whole: Formula(whole.text).numbers())
        if draw.asked(DIVISION) and "/" not in whole.text:
            raise Reject("nothing is divided")
        if len(letters_of(whole.value)) < min(count, 2):
            raise Reject("the result has one variable")
        steps: list[Rewrite] = []
        _record(whole, steps)
        if len({step.result for step in steps}) < len(steps):
            raise Reject("two parts are equal")
        return Solved(Formula(whole.text), whole.result, steps)

    def facts(self, problem: Formula) -> Facts:
        return ExpansionFacts(problem.expression)

    def split_key(self, problem: Formula) -> str:
        return problem.numbers()

    def variants_of(self, problem: Formula) -> list[str]:
        dividing = DIVISION if "/" in problem.expression else NO_DIVISION
        letters = set(filter(str.isalpha, problem.expression))
        return [ONE_VARIABLE, dividing] if len(letters) == 1 else [dividing]

    def word(self, problem: Formula, say: Say) -> str:
        divisors = f"{say(PHRASES['divisors'])} " if "/" in problem.expression else ""
        form = say(PHRASES["polynomial_form"])
        return say(PHRASES["simplify"], expression=problem.expression, divisors=divisors, form=form)


TASK = SymbolicArithmetics()
