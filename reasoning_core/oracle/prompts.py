"""What the policy is told: the format, demonstrations, and the steps so far."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from reasoning_core.core.errors import InputError
from reasoning_core.generation import generate
from reasoning_core.models.messages import Message, chat, turn
from reasoning_core.models.questions import Question, question_of_record
from reasoning_core.oracle.conversion import solver_steps, steps_of_row
from reasoning_core.oracle.format import Part, Step, closing, print_reply, read_reply
from reasoning_core.oracle.givens import RULE_TASK, givens_of
from reasoning_core.oracle.reply_files import read_replies
from reasoning_core.registry import get_task

FORMAT = """\
Reason in small steps. Each step has six fields:
Query: what the step sets out to find
Facts: the facts that it uses, copied from the problem or from earlier results if they are there
Rule: the one rule that it applies
Revision: whether these facts and this rule are enough
Revision result: enough, or not enough
Reasoning result: what follows, in one line"""
WHOLE = 'Write all the steps, then "Answer: " and the answer.'
STEPWISE = 'Write one step in each turn. When the steps settle the problem, write "Answer: " and the answer.'
NEXT = "Go on."
# No run draws its questions from this seed by chance.
DEMONSTRATION_SEED = 10**18
MOST_SHOTS = 8


class Demonstration(NamedTuple):
    prompt: str
    steps: Sequence[Part]
    answer: str


def instructions(question: Question, stepwise: bool = False) -> str:
    lines = [FORMAT]
    if question.row is not None:
        rules = get_task(question.row["task"]).trace_rules
        lines.append("As the rule, name one of these kinds of step, and write the result in its notation:")
        lines += [f"- {kind}: {notation}" for kind, notation in rules.kinds.items()]
        if rules.shows_citations:
            lines.append('Number the results, and end each with what it uses, if anything, as in "(from 1, 2)".')
        if question.row["task"] == RULE_TASK:
            lines.append("To apply a rule of the problem, copy it as the rule, and give the new fact as the result.")
    return "\n".join([*lines, STEPWISE if stepwise else WHOLE])


def whole_prompt(question: Question, shown: Sequence[Demonstration] = ()) -> list[Message]:
    pairs = [(one.prompt, print_reply(one.steps, one.answer)) for one in shown]
    return chat(question.prompt, pairs, instructions(question))


def _turns(prompt: str, steps: Sequence[Part]) -> list[Message]:
    turns = [turn("user", prompt)]
    for step in steps:
        turns += [turn("assistant", str(step)), turn("user", NEXT)]
    return turns


def step_prompt(question: Question, steps: Sequence[Part], shown: Sequence[Demonstration] = ()) -> list[Message]:
    """Asks for the step after `steps`. Each step is a turn, as few servers can continue a half-written reply."""
    messages = [turn("system", instructions(question, stepwise=True))]
    for one in shown:
        messages += [*_turns(one.prompt, one.steps), turn("assistant", closing(one.answer))]
    return messages + _turns(question.prompt, steps)


def read_demonstrations(path: str | Path) -> list[Demonstration]:
    """From a file of questions, each with a reply in six fields that reaches the right answer."""
    shown = []
    for place, question, reply in read_replies(path):
        parts = read_reply(reply.whole, fields_only=True).parts
        for part in parts:
            if not isinstance(part, Step | str):
                raise InputError(f"{place}: in a step of the reply, the {part.field} {part.fault}")
        if not (parts and question.grade(reply.whole).correct):
            raise InputError(f"{place}: a demonstration needs steps in six fields, and then the right answer")
        shown.append(Demonstration(question.prompt, parts, question.answer))
    return shown


def demonstrations(question: Question, shots: int) -> Sequence[Demonstration]:
    """Up to `shots` built-in ones that suit the question."""
    if question.row is not None:
        return _of_task(question.row["task"])[:shots] if shots else []
    return (_of_rules() if givens_of(question).statement else _of_knowledge())[:shots]


@cache
def _of_task(task: str) -> list[Demonstration]:
    rows = [generate(task, seed=DEMONSTRATION_SEED, index=index) for index in range(2 * MOST_SHOTS)]
    rows.sort(key=lambda row: len(row["prompt"]) + 3 * len(row["trace"]))
    if get_task(task).spec.choices:
        # The shortest rows tend to share an answer, which a model would copy.
        answers = [row["answer"] for row in rows]
        rows = [row for _, row in sorted(enumerate(rows), key=lambda one: answers[: one[0]].count(answers[one[0]]))]
    return [Demonstration(row["prompt"], steps_of_row(row), row["answer"]) for row in rows[:MOST_SHOTS]]


@cache
def _of_rules() -> list[Demonstration]:
    shown = []
    for context, statement, answer in (
        ("Every daisy is a plant. Stones are hard. Plants are not loud. Pia is a daisy.", "Pia is loud.", "False"),
        ("Omar is tall. Omar is calm. If someone is tall and calm then they are wise.", "Omar is wise.", "True"),
        ("The fox helps the hen. If someone helps the hen then they are not shy.", "The fox is not shy.", "True"),
    ):
        asked = f"Is the following statement true or false? {statement}"
        record = {"context": context, "question": asked, "options": ["True", "False"], "answer": answer}
        question = question_of_record(record, "")
        shown.append(Demonstration(question.prompt, solver_steps(question), answer))
    return shown


@cache
def _of_knowledge() -> list[Demonstration]:
    def step(query: str, fact: str, rule: str, result: str) -> Step:
        return Step(query, (fact,), rule, "The fact meets the rule's condition.", "enough", result)

    def shown(record: dict[str, object], *steps: Step) -> Demonstration:
        question = question_of_record(record, "")
        return Demonstration(question.prompt, steps, question.answer)

    return [
        shown(
            {"question": "Did Moby Dick breathe through gills?", "answer": False},
            step("What was Moby Dick?", "Moby Dick is a whale.", "Whales are mammals.", "Moby Dick is a mammal."),
            step(
                "How does it breathe?", "Moby Dick is a mammal.", "Mammals are not gilled.", "Moby Dick is not gilled."
            ),
        ),
        shown(
            {"question": "Would a copper wire carry a current?", "answer": True},
            step("Does copper conduct?", "Copper is a metal.", "Metals are conductors.", "Copper is a conductor."),
        ),
    ]
