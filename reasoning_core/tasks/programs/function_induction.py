"""From examples of a hidden list or string function, give its output on a new input."""

import re
from collections.abc import Callable
from functools import partial
from itertools import cycle
from operator import eq
from string import ascii_lowercase
from typing import Any

from reasoning_core.core.answer_types import AnswerType, Items
from reasoning_core.core.answers import unwrap
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.programs.function_induction_facts import OperationFacts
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
INPUT_TRIES = 60

_LEAD_IN = re.compile(r"^(?:f\([^()]*+\)|output) ?(?:==?|->|→|:|is) ?", re.IGNORECASE)
_INTEGERS = Items(r"-?\d{1,20}", meaning=int)


class Output(AnswerType[Value]):
    def read(self, problem: Induction, text: str) -> Value:
        text = _LEAD_IN.sub("", unwrap(text))
        return read_word(text) if isinstance(problem.query, str) else tuple(_INTEGERS.read(text))


def _key(operations: list[str]) -> str:
    return " ".join(sorted(operations))


def _draw_value(draw: Draw, of_lists: bool, length: int) -> Value:
    return tuple(draw.sample(range(10), length)) if of_lists else "".join(draw.sample(ascii_lowercase, length))


def _draw_program(draw: Draw, operations: list[str], size: int, trial: Value) -> Program:
    """A third of the operations are the test, never twice in a row. No other is idle on `trial` or undoes another."""
    [test] = [name for name in operations if name in TESTS]
    others, count = [name for name in operations if name != test], (size + 2) // 3
    places = [gap + earlier for earlier, gap in enumerate(sorted(draw.sample(range(size - count + 1), count)))]
    program, seen = [], [trial]
    for place in range(size):
        for name in [test] if place in places else draw.shuffled(others):
            if (value := OPERATIONS[name].apply(seen[-1])) not in seen:
                break
        program.append(name)
        seen.append(value)
    return tuple(program)


def acting_tests(program: Program, value: Value) -> list[int]:
    """The places at which a test changes the value, when the program runs on it."""
    places = []
    for place, name in enumerate(program):
        before, value = value, OPERATIONS[name].apply(value)
        if name in TESTS and value != before:
            places.append(place)
    return places


def _draw_inputs(draw: Draw, program: Program, of_lists: bool) -> tuple[list[Value], Value]:
    """The examples' inputs and the new one. Each example shows one test at work, and the new input needs several."""

    def drawn(length: int, suits: Callable[[list[int]], bool]) -> Value:
        for _ in range(INPUT_TRIES):
            if suits(acting_tests(program, value := _draw_value(draw, of_lists, length))):
                return value
        raise Reject("the tests depend on each other")

    # No example is as long as the new input, so none shows where each of its items goes.
    query_length, *lengths = draw.shuffled((5, 6, 7))
    shown = [[place] for place, name in enumerate(program) if name in TESTS]
    has_one_test = len(shown) == 1
    if has_one_test:
        shown.append([])
    inputs = [drawn(length, partial(eq, places)) for places, length in zip(draw.shuffled(shown), cycle(lengths))]
    return inputs, drawn(query_length, lambda places: has_one_test or len(places) > 1)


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
        golden="09ea53fadf909287",
        summary="From examples of a hidden list or string function, give its output on a new input.",
        level_changes="The hidden program has more operations, and more of them are tests.",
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
        of_lists, size = draw.pick(*VARIANTS) == "list", draw.whole(2.5 + 0.9 * draw.level)
        moves, tests, changes = list(MOVES), list(TESTS), list(DIGIT_CHANGES if of_lists else LETTER_CHANGES)
        # Short programs need more operations to be hard to guess, and long ones fewer to be found by a search.
        count = max(2, 6 - size)
        operations = draw.in_split(lambda: [*draw.sample(moves, count), draw.choice(tests), draw.choice(changes)], _key)
        program = _draw_program(draw, operations, size, _draw_value(draw, of_lists, 7))
        inputs, query = _draw_inputs(draw, program, of_lists)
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

    def facts(self, problem: Induction) -> Facts:
        return OperationFacts(problem)

    def variants_of(self, problem: Induction) -> list[str]:
        return ["string" if isinstance(problem.query, str) else "list"]


TASK = FunctionInduction()
