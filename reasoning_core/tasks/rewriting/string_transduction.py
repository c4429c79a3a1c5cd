"""Apply a pipeline of operations to a string of letters or a list of numbers."""

import re
from itertools import chain
from string import ascii_lowercase
from typing import Annotated

from msgspec import Struct

from reasoning_core.core.answer_types import AnswerType, Items
from reasoning_core.core.answers import unwrap, without_latex
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.fields import Field, Integer, Slipping
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.stages import StageFacts
from reasoning_core.tasks.rewriting.operations import NAMES, NUMBERS, OPERATORS, Row

PHRASES = read_phrases(__file__) | read_phrases(__file__, "operations.toml")
SHORTEST, LONGEST = 6, 9
LEAST_DISTINCT = 4
_ITEMS = Items(r"[a-z]|\d{1,6}", meaning=str.lower)
_WORD = re.compile("[A-Za-z]++")


class Operation(Struct, frozen=True):
    name: str
    arguments: tuple[int | str, ...] = ()

    def applied(self, row: Row) -> Row:
        return OPERATORS[self.name].apply(row, *self.arguments)

    def halfway(self, row: Row) -> list[Row]:
        """What someone may write down who rotates by one place at a time, or swaps one pair at a time."""
        if self.name in ("rotate_left", "rotate_right"):
            return [Operation(self.name, (count,)).applied(row) for count in range(1, int(self.arguments[0]))]
        return [self.applied(row[:end]) + row[end:] for end in range(2, len(row) - 1, 2) if self.name == "swap_pairs"]


class Pipeline(Struct, frozen=True):
    start: Row
    operations: list[Operation]

    @property
    def variant(self) -> str:
        return "string" if self.start[0].isalpha() else "list"

    def rows(self) -> list[Row]:
        """The start, and the row after each operation."""
        rows = [self.start]
        for operation in self.operations:
            rows.append(operation.applied(rows[-1]))
        return rows


def show_row(row: Row) -> str:
    return "".join(row) if row[0].isalpha() else f"[{', '.join(row)}]"


def read_row(text: str) -> Row:
    word = text.strip("\"'")
    return tuple(word.lower() if _WORD.fullmatch(word) else _ITEMS.read(text))


class RowAnswer(AnswerType[Row]):
    def read(self, problem: Pipeline, text: str) -> Row:
        return read_row(without_latex(unwrap(text)))


Shown = Annotated[Row, Field(r"[\"']?[a-z]{1,40}+[\"']?|\[[\d, ]{1,200}+\]", read=read_row, show=show_row)]


class Progress(Ledger[Pipeline, Row]):
    """A fact is the number of an operation that has been carried out."""

    def __init__(self, problem: Pipeline) -> None:
        super().__init__(problem)
        self.rows = problem.rows()

    def support(self, answer: Row) -> None:
        self.need(len(self.problem.operations), "the last operation has not been carried out")


def transposed(row: Row, at: Slipping) -> Row:
    place = at.rng.choice([place for place in range(len(row) - 1) if row[place] != row[place + 1]])
    return (*row[:place], row[place + 1], row[place], *row[place + 2 :])


class Applies(Kind):
    """the string or list before and after one operation"""

    form = "Operation {number} turns {before} into {after}."
    slips = {"after": transposed}

    number: Integer
    before: Shown
    after: Shown

    def check(self, known: Progress) -> None:
        number = self.number
        require(1 <= number < len(known.rows), f"there is no operation {number}")
        require(self.before == known.rows[number - 1], f"operation {number} does not start from that")
        require(self.after == known.rows[number], f"operation {number} does not give that")
        if number > 1:
            known.need(number - 1, f"operation {number - 1} has not been carried out")
        known.establish(number)


def repeats_key(row: Row) -> str:
    """Where each item first occurs, which no renaming changes."""
    return str([row.index(item) for item in row])


class StringTransduction(Task[Pipeline, Row, Kind]):
    spec = Spec(
        name="string_transduction",
        version=1,
        golden="9b3914fcbac7cdcf",
        summary="Apply a pipeline of operations to a string of letters or a list of numbers.",
        level_changes="More operations.",
        grading="The final string or list, item for item.",
        trace_shows="The string or list after each operation.",
        auditor="reasoning_core.audit.transduction:string_transduction",
        audited_by="Python's own string and list operations",
        probes="reasoning_core.probes.rewriting:STRING_TRANSDUCTION",
        variants=tuple(NAMES),
        max_level=20,
    )
    problem_type = Pipeline
    answer_type = RowAnswer()
    trace_rules = Kinds(Progress, Applies)

    def sample(self, draw: Draw) -> Solved[Pipeline, Kind]:
        variant, length = draw.pick(*NAMES), draw.whole(3 + 1.6 * draw.level)
        items = draw.sample(ascii_lowercase if variant == "string" else NUMBERS, 6)

        def random_start() -> Row:
            extra = [draw.choice(items) for _ in range(draw.between(3, 5))]
            return tuple(draw.shuffled(items[:LEAST_DISTINCT] + extra))

        start = row = draw.in_split(random_start, repeats_key)
        seen, operations, steps = {start}, list[Operation](), list[Applies]()
        while (done := len(steps)) < length:
            name = draw.choice(NAMES[variant])
            operation = Operation(name, OPERATORS[name].arguments(draw, row))
            after = operation.applied(row)
            # A row that came back would make the operations in between idle.
            if after not in seen and SHORTEST <= len(after) <= LONGEST and len(set(after)) >= LEAST_DISTINCT:
                seen.add(after)
                operations.append(operation)
                steps.append(Applies(done + 1, row, after, cites=(done - 1,) if done else ()))
                row = after
        return Solved(Pipeline(start, operations), show_row(row), steps)

    def facts(self, problem: Pipeline) -> Facts:
        rows = problem.rows()
        halfway = [one.halfway(row) for one, row in zip(problem.operations, rows, strict=False)]
        return StageFacts(rows, chain.from_iterable(halfway))

    def split_key(self, problem: Pipeline) -> str:
        return repeats_key(problem.start)

    def variants_of(self, problem: Pipeline) -> tuple[str]:
        return (problem.variant,)

    def word(self, problem: Pipeline, say: Say) -> str:
        is_string = problem.variant == "string"
        unit, lines = "letter" if is_string else "number", []
        for number, operation in enumerate(problem.operations, 1):
            arguments = [f'"{one}"' if is_string and isinstance(one, str) else one for one in operation.arguments]
            slots = dict(zip("xy", arguments, strict=False))
            lines.append(f"{number}. {say(PHRASES[operation.name], unit=unit, whole=problem.variant, **slots)}")
        start = f'"{show_row(problem.start)}"' if is_string else show_row(problem.start)
        return say(PHRASES["pipeline_question"], whole=problem.variant, start=start, operations="\n".join(lines))


TASK = StringTransduction()
