"""Predict what a Python program prints."""

import re

from reasoning_core.core.answer_types import Verbatim
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import InputError, Reject, Undecided
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.steps import needed
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.engines.events import EVENTS, NEXT_TIME, Event, Print, ordinal
from reasoning_core.engines.interpreter import run
from reasoning_core.engines.programs import Program, source
from reasoning_core.tasks.code.sampling import VARIANTS, split_key, write_program

PHRASES = read_phrases(__file__)
LEAST_NEEDED_SHARE = 0.75

_TOKEN = re.compile(r"'[^']*+'|\w++|\S")


def _tokens(code: str) -> tuple[str, ...]:
    """Code or a value, whatever its spacing and its quotation marks."""
    return tuple(_TOKEN.findall(code.replace('"', "'")))


class Running(Ledger[Program, str]):
    """Runs the program. Each fact is the position in that run of an event that has been stated."""

    def __init__(self, problem: Program) -> None:
        super().__init__(problem)
        try:
            self._run = run(problem)
        except Undecided as error:
            raise InputError(f"the row's program is past the interpreter's bounds: {error}") from None
        self._turns: dict[tuple[tuple[str, ...], str], list[int]] = {}
        for position, event in enumerate(self._run.steps):
            self._turns.setdefault((_tokens(event.code), event.rule), []).append(position)

    def confirm(self, claim: Event) -> None:
        """Accept an event of the run, once all the events that it depends on have been stated."""
        turns = self._turns.get((_tokens(claim.code), claim.rule), [])
        require(turns, "the program has no statement that takes this step")
        require(claim.time <= len(turns), "the program has no statement that takes this step so often")
        if claim.time == NEXT_TIME:
            position = next((turn for turn in turns if turn not in self), turns[-1])
        else:
            position = turns[claim.time - 1]
        event, spelling = self._run.steps[position], str if isinstance(claim, Print) else _tokens
        fault = f"that statement does not {claim.rule} {claim.subject}"
        require(_tokens(claim.subject) == _tokens(event.subject), fault)
        fault = f"the {ordinal(event.time or 1)} time, that statement does not give {claim.value}"
        require(spelling(claim.value) == spelling(event.value), fault)
        self._need_events(event.cites)
        self.establish(position)

    def _need_events(self, positions: tuple[int | str, ...]) -> None:
        for position in positions:
            event = self._run.steps[int(position)]
            self.need(position, f"no step says what `{event.code}` does the {ordinal(event.time or 1)} time")

    def support(self, answer: str) -> None:
        require(answer == self._run.output, "the program prints something else")
        self._need_events(self._run.rests_on)


class Output(Verbatim):
    def read(self, problem: Program, text: str) -> str:
        return text.strip("\n")


class CodeExecution(Task[Program, str, Event]):
    spec = Spec(
        name="code_execution",
        version=1,
        golden="cd57ae00921a8e27",
        summary="Predict what a Python program prints.",
        level_changes="More variables, statements, nested blocks and functions; recursion above level 2.",
        grading="The output, exactly. A near miss earns nothing.",
        trace_shows="Each assignment, test, call, return and printed line, with its value.",
        auditor="reasoning_core.audit.code:code_execution",
        audited_by="CPython, in a separate process",
        probes="reasoning_core.probes.code:CODE_EXECUTION",
        variants=VARIANTS,
        max_answer=5_000,
    )
    problem_type = Program
    answer_type = Output()
    trace_rules = Kinds(Running, *EVENTS)

    def sample(self, draw: Draw) -> Solved[Program, Event]:
        program = write_program(draw)
        try:
            result = run(program)
        except Undecided as bound:
            raise Reject(str(bound)) from None
        steps = result.steps
        if len(needed([step.cites for step in steps], result.rests_on)) < LEAST_NEEDED_SHARE * len(steps):
            raise Reject("the output depends on too few of the steps")
        return Solved(program, result.output, steps, result.rests_on)

    def split_key(self, problem: Program) -> str:
        return split_key(problem.body)

    def word(self, problem: Program, say: Say) -> str:
        question, answer_format = say(PHRASES["what_is_printed"]), say(PHRASES["output_format"])
        return say(PHRASES["execution"], question=question, program=source(problem), answer_format=answer_format)

    def variants_of(self, problem: Program) -> list[str]:
        for function in problem.functions:
            if re.search(rf"(?<!def )\b{re.escape(function.name)}\(", source(Program([function], []))):
                return ["functions", "recursion"]
        return ["functions" if problem.functions else "no_functions"]


TASK = CodeExecution()
