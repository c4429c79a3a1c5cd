"""Find a recurrence that gives the first terms of an integer sequence."""

from itertools import pairwise

from msgspec import Struct

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Refuted, Reject
from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.expressions.parsing import Expression
from reasoning_core.tasks.algebra.facts import SequenceFacts
from reasoning_core.tasks.algebra.fitting import rounded_ratio
from reasoning_core.tasks.algebra.formulas import LARGEST_NUMBER, Prefix, read_formula, require_fit
from reasoning_core.tasks.algebra.recurrences import (
    LINEAR,
    NAMES,
    PREVIOUS,
    REMAINDERS,
    Recurrence,
    draw_recurrence,
    run,
)
from reasoning_core.tasks.algebra.sequential_induction_search import search
from reasoning_core.tasks.algebra.sequential_induction_steps import (
    RULES,
    SEQUENCE,
    Differences,
    Ratios,
    Subtract,
    conclusion,
    differences,
)

PHRASES = read_phrases(__file__)
ROW_LENGTH = 6
RATIOS_SHOWN = 4
SPARE_OPERANDS = 2


class _Drawn(Struct, frozen=True):
    problem: Prefix
    rule: Recurrence
    shares: list[list[int]]
    """What each term of the rule adds to each value that is tested."""


def _draw_prefix(draw: Draw) -> _Drawn:
    length = draw.whole(10 + 3 * draw.level)
    rule = draw_recurrence(draw, length)
    order, first = max([term.feature.lag for term in rule.terms]), draw.below(2)
    largest = 99 if order == 1 else 30
    terms, shares = run(rule, [draw.between(-largest, largest) for _ in range(order)], first, length)
    # A table needs two operands for nearly every term: a value, and something to select it.
    limit = min(rule.size + draw.between(SPARE_OPERANDS, SPARE_OPERANDS + 2), 2 * length - 3)
    if limit < rule.size + SPARE_OPERANDS:
        raise Reject("the rule is nearly as large as a table")
    return _Drawn(Prefix(terms, first, order, limit, rule.template().format(*NAMES)), rule, shares)


def _peel(drawn: _Drawn) -> list[Kind]:
    """Take the rule's terms off the first few values, each after what points to it, until a constant is left."""
    problem, steps = drawn.problem, list[Kind]()

    def write(step: Kind) -> int:
        steps.append(step)
        return len(steps) - 1

    start, stop = problem.tested.start, problem.tested.stop
    row = tuple(problem.terms[problem.order : problem.order + ROW_LENGTH])
    source: int | str = SEQUENCE
    for term, share in zip(drawn.rule.terms, drawn.shares, strict=True):
        hint, rates = source, row
        for count in range(1, term.feature.power + 1):
            rates = differences(rates)
            hint = write(Differences(start + count, rates, cites=(hint,)))
        if source == SEQUENCE and (ratios := _telling_ratios(problem, drawn.rule)):
            hint = write(Ratios(stop - len(ratios), ratios, cites=(source,)))
        row = tuple([value - amount for value, amount in zip(row, share, strict=False)])
        if term.feature is PREVIOUS and term.coefficient == 1:
            source = write(Differences(start, row, cites=(source,)))
        else:
            cites = (source,) if hint == source else (source, hint)
            source = write(Subtract(start, row, term.template().format(*NAMES), cites=cites))
    return steps


def _telling_ratios(problem: Prefix, rule: Recurrence) -> tuple[int, ...]:
    """The last ratios, if they settle on what the rule multiplies the previous term by."""
    leading = rule.terms[0]
    if leading.feature.lag > 1:
        return ()
    tail = problem.terms[-RATIOS_SHOWN - 1 :]
    ratios = [ratio for pair in pairwise(tail) if (ratio := rounded_ratio(*pair)) is not None]
    multiplier = leading.coefficient * leading.feature.value(problem.tested[-1], [1])
    return tuple(ratios) if len(ratios) == RATIOS_SHOWN and ratios[-1] == multiplier != 1 else ()


class AnyFittingFormula(AnswerType[Expression]):
    def read(self, problem: Prefix, text: str) -> Expression:
        return read_formula(text)

    def judge(self, problem: Prefix, answer: Expression, reference: Expression) -> Judgement:
        try:
            require_fit(problem, answer)
        except Refuted:
            return Judgement(False)
        return Judgement(True)


class SequentialInduction(Task[Prefix, Expression, Kind]):
    spec = Spec(
        name="sequential_induction",
        version=2,
        golden="a0ad4aab9b2e0b53",
        summary="Find a recurrence, within a limit on its size, that gives the first terms of an integer sequence.",
        level_changes="More terms in the rule, a polynomial part of higher degree and a longer prefix.",
        grading="Any formula within the prompt's limits that gives every term.",
        trace_shows="Differences, ratios and remainders that lead to a rule, and a test of it on every term. Where no"
        " row points to the next term of the rule, the search for that term is not shown.",
        auditor="reasoning_core.audit.algebra:sequential_induction",
        audited_by="sympy",
        probes="reasoning_core.probes.algebra:SEQUENTIAL_INDUCTION",
        variants=(LINEAR, REMAINDERS),
        max_level=8,
    )
    problem_type = Prefix
    answer_type = AnyFittingFormula()
    trace_rules = RULES

    def sample(self, draw: Draw) -> Solved[Prefix, Kind]:
        drawn = draw.in_split(lambda: _draw_prefix(draw), lambda drawn: self.split_key(drawn.problem))
        if draw.variant and draw.variant not in self.variants_of(drawn.problem):
            raise Reject("the rule has no remainder")
        problem, steps = drawn.problem, _peel(drawn)
        rule = len(steps)
        steps += conclusion(problem, drawn.rule.template(), rule)
        # The tests only confirm a finished answer, so they add no depth.
        return Solved(problem, problem.rule, steps, rests_on=(rule,))

    def search(self, problem: Prefix) -> Search:
        return search(problem)

    def facts(self, problem: Prefix) -> Facts:
        return SequenceFacts(problem)

    def split_key(self, problem: Prefix) -> str:
        """The opening terms, so that a longer prefix of one sequence is in the same split."""
        return str(problem.terms[:ROW_LENGTH])

    def variants_of(self, problem: Prefix) -> list[str]:
        if not problem.rule:
            return []
        return [REMAINDERS if "%" in problem.rule else LINEAR]

    def word(self, problem: Prefix, say: Say) -> str:
        names, tested = ", ".join(NAMES[: problem.order + 1]), problem.tested
        return say(
            PHRASES["induce"],
            first=problem.first,
            last=tested[-1],
            terms=", ".join(map(str, problem.terms)),
            goal=say(PHRASES["goal"], start=tested.start),
            operands=say(PHRASES["operands"], names=names, largest=LARGEST_NUMBER, limit=problem.limit),
            operators=say(PHRASES["operators"]),
            form=say(PHRASES["formula_form"]),
        )


TASK = SequentialInduction()
