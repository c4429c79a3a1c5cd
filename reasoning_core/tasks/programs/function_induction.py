"""From examples of a hidden list or string function, give its output on a new input."""

import re
from string import ascii_lowercase
from typing import Any

from reasoning_core.core.answer_types import AnswerType, Items
from reasoning_core.core.answers import unwrap
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.programs.function_induction_steps import RULES, Fits, applied, meet_in_the_middle, show_value
from reasoning_core.tasks.programs.operations import (
    DIGIT_CHANGES,
    LETTER_CHANGES,
    MOVES,
    OPERATIONS,
    TESTS,
    Example,
    Induction,
    Program,
    Value,
    linking,
    run,
)
from reasoning_core.tasks.programs.values import read_word

PHRASES = read_phrases(__file__)
VARIANTS = ("list", "string")

_LEAD_IN = re.compile(r"^(?:f\([^()]*+\)|output) ?(?:==?|->|→|:|is) ?", re.IGNORECASE)
_INTEGERS = Items(r"-?\d{1,20}", meaning=int)


class Output(AnswerType[Value]):
    def read(self, problem: Induction, text: str) -> Value:
        text = _LEAD_IN.sub("", unwrap(text))
        return read_word(text) if isinstance(problem.query, str) else tuple(_INTEGERS.read(text))


def _key(operations: list[str]) -> str:
    return " ".join(sorted(operations))


def _draw_program(draw: Draw, operations: list[str], size: int, inputs: list[Value]) -> Program:
    """Each operation takes the examples to values that they have not had, so none is idle or undoes another."""
    program, seen = [], [inputs]
    for _ in range(size):
        for name in draw.shuffled(operations):
            if (values := list(map(OPERATIONS[name].apply, seen[-1]))) not in seen:
                break
        program.append(name)
        seen.append(values)
    return tuple(program)


def _proof(problem: Induction, program: Program) -> list[Any]:
    steps: list[Any] = []
    ends: list[int] = []
    for value in [*[example.given for example in problem.examples], problem.query]:
        if value == problem.query:
            steps.append(Fits(program, cites=tuple(ends)))
        for place, step in enumerate(applied(program, value)):
            step.cites = (len(steps) - 1,) if place or value == problem.query else ()
            steps.append(step)
        ends.append(len(steps) - 1)
    return steps


class FunctionInduction(Task[Induction, Value, Any]):
    spec = Spec(
        name="function_induction",
        version=1,
        golden="e4ef04a2485c6800",
        summary="From examples of a hidden list or string function, give its output on a new input.",
        level_changes="The hidden program has one more operation at each level.",
        grading="The list or the string, exactly. Letter case counts.",
        trace_shows="A program's run on each example and on the new input, but not that all programs that fit agree.",
        auditor="reasoning_core.audit.programs:function_induction",
        audited_by="enumeration",
        probes="reasoning_core.probes.programs:FUNCTION_INDUCTION",
        variants=VARIANTS,
        max_level=8,
        slow=True,
    )
    problem_type = Induction
    answer_type = Output()
    trace_rules = RULES

    def sample(self, draw: Draw) -> Solved[Induction, Any]:
        of_lists, size = draw.pick(*VARIANTS) == "list", draw.whole(2 + draw.level)
        moves, tests, changes = list(MOVES), list(TESTS), list(DIGIT_CHANGES if of_lists else LETTER_CHANGES)
        # Short programs need more operations to be hard to guess, and long ones fewer to be found by a search.
        count = max(2, 6 - size)
        operations = draw.in_split(lambda: [*draw.sample(moves, count), draw.choice(tests), draw.choice(changes)], _key)
        # No example is as long as the new input, so none shows where each of its items goes.
        inputs: list[Value] = [
            tuple(draw.sample(range(10), length)) if of_lists else "".join(draw.sample(ascii_lowercase, length))
            for length in draw.shuffled((5, 6, 7))
        ]
        query = inputs.pop()
        program = _draw_program(draw, operations, size, inputs)
        examples = [Example(given, run(program, given)) for given in inputs]
        problem, answer = Induction(draw.shuffled(operations), size, examples, query), run(program, query)
        if answer == query:
            raise Reject("the new input does not change")
        for rival in filter(problem.fits, linking(operations, examples[0], size)):
            if len(rival) < size:
                raise Reject("a shorter program fits")
            if run(rival, query) != answer:
                raise Reject("two programs that fit disagree")
        return Solved(problem, show_value(answer), _proof(problem, program))

    def split_key(self, problem: Induction) -> str:
        return _key(problem.operations)

    def word(self, problem: Induction, say: Say) -> str:
        return say(
            PHRASES["function_induction"],
            operations="\n".join([f"{name}(x) = {OPERATIONS[name].code}" for name in problem.operations]),
            size=problem.size,
            examples="\n".join([f"f({show_value(one.given)}) = {show_value(one.result)}" for one in problem.examples]),
            query=f"f({show_value(problem.query)})",
        )

    def search(self, problem: Induction) -> Search:
        return meet_in_the_middle(problem)

    def variants_of(self, problem: Induction) -> list[str]:
        return ["string" if isinstance(problem.query, str) else "list"]


TASK = FunctionInduction()
