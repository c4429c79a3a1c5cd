"""Turn a user's facts and rules into a row."""

import re

from reasoning_core.core.errors import InputError, Undecided, Unreadable
from reasoning_core.core.kinds import Kind
from reasoning_core.core.rows import user_row
from reasoning_core.core.task import Row, Solved
from reasoning_core.core.user_text import bounded_text
from reasoning_core.engines.chaining import contradiction, proof
from reasoning_core.notation.rule_doubts import Doubts
from reasoning_core.notation.rule_english import as_sentence, read_strictly, split_sentences
from reasoning_core.tasks.rules.rule_deduction import TASK
from reasoning_core.tasks.rules.solving import derivations
from reasoning_core.tasks.rules.steps import Close, Sentence
from reasoning_core.tasks.rules.theory import TRUE, UNKNOWN, Problem, read_problem, writer_for

MAX_TEXT = 200_000

_QUESTION = re.compile(r"[^.?:]{0,200}\btrue(?:,| or) false\b[^.?:]{0,200}[?:]|\s*(?:statement|prove):", re.IGNORECASE)


def from_rules(context: str, statement: str) -> Row:
    """A `rule_deduction` row: True, False or Unknown, by chaining forward from `context`, which is rule English.

    >>> from_rules("Max is a wumpus. Wumpuses are not red.", "Max is red.")["answer"]
    'False'
    """
    sentences = split_sentences(bounded_text("context", context, MAX_TEXT))
    statement = bounded_text("statement", statement, MAX_TEXT).removeprefix("\ufeff")
    if question := _QUESTION.match(statement):
        statement = statement[question.end() :]
    statements = split_sentences(statement)
    if not sentences:
        raise InputError("the context holds no sentence")
    if len(statements) != 1:
        raise InputError(f"the statement must be one sentence, not {len(statements)}")
    try:
        return user_row(TASK, _solve(Problem(tuple(sentences), statements[0])))
    except Unreadable as error:
        raise InputError(str(error)) from None
    except Undecided as error:
        raise InputError(f"the context is too large: {error}") from None


def _solve(problem: Problem) -> Solved[Problem, Kind]:
    for sentence in (*problem.sentences, problem.statement):
        read_strictly(sentence)
    (theory, statement), write = read_problem(problem), writer_for(problem)
    if clash := contradiction(theory.closure):
        raise InputError(f"the context is contradictory: {write(clash.negated())}, and {write(clash)}")
    answer = theory.answer(statement)
    if answer == UNKNOWN:
        if question := Doubts(problem.sentences, (statement, statement.negated())).settling():
            raise InputError(f"the answer depends on {question}")
        steps = derivations(theory, theory.closure, write)
        return Solved(problem, answer, [*steps, Close(cites=tuple(range(len(steps))))])
    goal = statement if answer == TRUE else statement.negated()
    steps = derivations(theory, proof(theory.closure, goal), write)
    return Solved(problem, answer, steps or [Sentence(as_sentence(write(goal)))])
