"""Close a string of nested brackets, find its first error, or give the final stack of a stack machine."""

import re
from typing import Any, Literal

from msgspec import Struct

from reasoning_core.core.answer_types import AnswerType, Number
from reasoning_core.core.answers import unwrap, without_latex
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Unreadable
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.automata.runs import DigitString, Move, Moves
from reasoning_core.tasks.automata.brackets import (
    CLOSERS,
    OPENERS,
    Mismatch,
    Scan,
    draw_brackets,
    draw_fault,
    draw_shape,
    draw_unfinished_shape,
    scan,
    shape_of,
)
from reasoning_core.tasks.automata.stack_facts import BracketFacts, StackFacts
from reasoning_core.tasks.automata.stack_machine import INSTRUCTIONS, LOWEST, Execute, draw_instructions, execute

PHRASES = read_phrases(__file__)
Question = Literal["close", "first_error", "stack"]
QUESTIONS: tuple[Question, ...] = ("close", "first_error", "stack")
_CLOSING = str.maketrans(OPENERS, CLOSERS)


class Nesting(Struct, frozen=True, omit_defaults=True):
    question: Question
    brackets: str = ""
    digits: str = ""
    """The stack machine's stack at the start, from bottom to top."""
    program: list[str] = []


def solve(problem: Nesting) -> Solved[Nesting, Move]:
    if problem.question == "stack":
        moves, answer = execute(problem.digits, problem.program)
    else:
        moves, stack = scan(problem.brackets)
        answer = stack[::-1].translate(_CLOSING) if problem.question == "close" else str(len(moves))
    return Solved(problem, answer, moves, range(len(moves)))


class Closers(AnswerType[str]):
    """Closing brackets in order, alone or after the string that they complete."""

    def read(self, problem: Nesting, text: str) -> str:
        # Spaces go first, or an answer that starts with "> " would be read as a quotation.
        bare = unwrap(without_latex(text).replace(" ", "")).replace("\\langle", "<").replace("\\rangle", ">")
        closers = re.sub(r"[\s,\"'`]", "", bare).removeprefix(problem.brackets)
        if not closers or closers.strip(OPENERS + CLOSERS):
            raise Unreadable("not a string of brackets")
        return closers


class Place(Number):
    """A number, also as "position 12" or "the 12th bracket"."""

    _WORDS = re.compile(r"^(?:at )?(?:the )?(?:(?:position|bracket|number) )?#?|(?<=\d)(?:st|nd|rd|th)(?: bracket)?$")

    def read(self, problem: Nesting, text: str) -> Any:
        return super().read(problem, self._WORDS.sub("", unwrap(text).lower()))


ANSWER_TYPES: dict[Question, AnswerType[Any]] = {"close": Closers(), "first_error": Place(), "stack": DigitString()}


def _draw_program(draw: Draw) -> Nesting:
    length, highest = draw.whole(8 + 4 * draw.level), draw.whole(5 + 0.2 * draw.level)
    height = draw.between(LOWEST, highest - 1)
    names = draw.in_split(lambda: draw_instructions(draw, length, height, highest), " ".join)
    program = [f"push {draw.between(1, 9)}" if name == "push" else name for name in names]
    return Nesting("stack", digits="".join(draw.sample("123456789", height)), program=program)


def _ledger(problem: Nesting) -> Moves[Nesting]:
    return Moves(problem, solve(problem).steps, len(problem.brackets or problem.program))


class BracketCompletion(Task[Nesting, Any, Move]):
    spec = Spec(
        name="bracket_completion",
        version=1,
        golden="5dcb217ff87a134a",
        summary="Close a string of nested brackets, find its first error, or run a stack machine.",
        level_changes="Longer strings and programs, and an error that is further from its opening bracket.",
        grading="The closing brackets in order, the position of the error, or the final stack.",
        trace_shows="The stack after every bracket or instruction.",
        auditor="reasoning_core.audit.automata:bracket_completion",
        audited_by="lark, or a separate stack machine",
        probes="reasoning_core.probes.automata:BRACKET_COMPLETION",
        variants=QUESTIONS,
        labels=QUESTIONS,
        max_level=20,
    )
    problem_type = Nesting
    trace_rules = Kinds(_ledger, Scan, Mismatch, Execute)

    def sample(self, draw: Draw) -> Solved[Nesting, Move]:
        # The questions differ in depth, so they come in even shares.
        question = draw.asked(*QUESTIONS) or QUESTIONS[QUESTIONS.index(draw.label)]
        if question == "stack":
            return solve(_draw_program(draw))
        unclosed = draw.whole(6 + 0.6 * draw.level) + draw.below(2)
        persistence = min(0.3 + 0.1 * draw.level, 0.8)
        if question == "close":
            pairs = draw.whole(8 + 4 * draw.level)
            shape = draw.in_split(lambda: draw_unfinished_shape(draw, pairs, unclosed, persistence), str)
            return solve(Nesting(question, draw_brackets(draw, shape)))
        pairs = draw.whole(11 + 7 * draw.level)
        shape = draw.in_split(lambda: draw_shape(draw, pairs, unclosed, persistence), str)
        return solve(Nesting(question, draw_brackets(draw, shape, draw_fault(draw, shape))))

    def split_key(self, problem: Nesting) -> str:
        return shape_of(problem.brackets) or " ".join([instruction.split()[0] for instruction in problem.program])

    def facts(self, problem: Nesting) -> Facts:
        if problem.question == "stack":
            return StackFacts(problem.digits, problem.program)
        return BracketFacts(problem.brackets, counts_from_one=problem.question == "first_error")

    def word(self, problem: Nesting, say: Say) -> str:
        if problem.question != "stack":
            return say(PHRASES[problem.question], brackets=" ".join(problem.brackets))
        program = ", ".join(problem.program)
        meanings = "\n".join([say(PHRASES[name]) for name in INSTRUCTIONS if name in program])
        return say(PHRASES["stack"], digits=" ".join(problem.digits), program=program, meanings=meanings)

    def variants_of(self, problem: Nesting) -> list[str]:
        return [problem.question]

    def answer_type_of(self, problem: Nesting) -> AnswerType[Any]:
        return ANSWER_TYPES[problem.question]


TASK = BracketCompletion()
