"""Predict what a Python program prints, or what one of its variables holds at the end."""

import re
from fractions import Fraction
from typing import Any

from msgspec import Struct

from reasoning_core.core.answer_types import AnswerType, Number, Verbatim
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import InputError, Undecided
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.engines.events import EVENTS, NEXT_TIME, Event, Print, ordinal
from reasoning_core.engines.interpreter import run
from reasoning_core.engines.program_reader import read_program
from reasoning_core.engines.programs import Function, Program, Statement, source
from reasoning_core.tasks.code.facts import RunFacts
from reasoning_core.tasks.code.sampling import FUNCTION_VARIANTS, KEY_STATEMENTS, split_key, write_program

PHRASES = read_phrases(__file__)
QUESTIONS = ("output", "final_value")

_TOKEN = re.compile(r"'[^']*+'|\w++|\S")
_OPENING_VALUE = re.compile(r"^\w++ = (.*)", re.MULTILINE)
_FUNCTION = re.compile(r"^def (\w++).*+((?:\n .*+)*+)", re.MULTILINE)


class Listing(Struct, frozen=True, omit_defaults=True):
    """A program and what is asked of it. Rows of version 1 hold a syntax tree in place of `text`."""

    text: str = ""
    variable: str = ""
    """The variable whose last value is asked for. If there is none, the output is asked for."""
    functions: list[Function] = []
    body: list[Statement] = []

    def source(self) -> str:
        return self.text or source(self.program())

    def program(self) -> Program:
        return read_program(self.text) if self.text else Program(self.functions, self.body)


def _tokens(code: str) -> tuple[str, ...]:
    """Code or a value, whatever its spacing and its quotation marks."""
    return tuple(_TOKEN.findall(code.replace('"', "'")))


class Running(Ledger[Listing, str | Fraction]):
    """Runs the program. Each fact is the position in that run of an event that has been stated."""

    def __init__(self, problem: Listing) -> None:
        super().__init__(problem)
        try:
            self._run = run(problem.program())
        except Undecided as error:
            raise InputError(f"the row's program is past the interpreter's bounds: {error}") from None
        if problem.variable and problem.variable not in self._run.values:
            raise InputError("the row's program never sets the variable that is asked for")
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

    def support(self, answer: str | Fraction) -> None:
        if variable := self.problem.variable:
            require(answer == self._run.values[variable], f"{variable} ends with another value")
            self._need_events(self._run.sources[variable])
        else:
            require(answer == self._run.output, "the program prints something else")
            self._need_events(self._run.rests_on)


class Output(Verbatim):
    def read(self, problem: Listing, text: str) -> str:
        return text.strip("\n")


NUMBER = Number()


class CodeExecution(Task[Listing, Any, Event]):
    spec = Spec(
        name="code_execution",
        version=2,
        golden="83083c9c6c9896d9",
        summary="Predict what a Python program prints, or the last value of one variable.",
        level_changes="More variables, statements, nested blocks and functions; recursion above level 2.",
        grading="The output, exactly, or the variable's value as a number. A near miss earns nothing.",
        trace_shows="Each assignment, test, call, return and printed line, with its value.",
        auditor="reasoning_core.audit.code:code_execution",
        audited_by="CPython, in a separate process",
        probes="reasoning_core.probes.code:CODE_EXECUTION",
        variants=(*QUESTIONS, *FUNCTION_VARIANTS),
        max_answer=5_000,
    )
    problem_type = Listing
    answer_type = Output()
    trace_rules = Kinds(Running, *EVENTS)

    def sample(self, draw: Draw) -> Solved[Listing, Event]:
        written = write_program(draw, prints=draw.pick(*QUESTIONS) == "output")
        # The statements form one chain, so the answer rests on every step.
        every_step = range(len(written.steps))
        return Solved(Listing(written.text, written.variable), written.answer, written.steps, every_step)

    def facts(self, problem: Listing) -> Facts:
        return RunFacts(problem.program(), problem.source())

    def split_key(self, problem: Listing) -> str:
        return split_key(_OPENING_VALUE.findall(problem.source())[:KEY_STATEMENTS])

    def word(self, problem: Listing, say: Say) -> str:
        if problem.variable:
            question, form = say(PHRASES["final_value"], variable=problem.variable), say(PHRASES["value_format"])
        else:
            question, form = say(PHRASES["what_is_printed"]), say(PHRASES["output_format"])
        return say(PHRASES["execution"], question=question, program=problem.source(), answer_format=form)

    def answer_type_of(self, problem: Listing) -> AnswerType[Any]:
        return NUMBER if problem.variable else self.answer_type

    def variants_of(self, problem: Listing) -> list[str]:
        question = "final_value" if problem.variable else "output"
        functions = _FUNCTION.findall(problem.source())
        if any(re.search(rf"\b{name}\(", body) for name, body in functions):
            return [question, "functions", "recursion"]
        return [question, "functions" if functions else "no_functions"]


TASK = CodeExecution()
