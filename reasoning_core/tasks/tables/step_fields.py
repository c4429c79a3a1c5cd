"""The parts of the table tasks' steps. Rows count from 1 here, as they do on a line."""

import re
from collections.abc import Sequence
from typing import Annotated

from msgspec import Struct

from reasoning_core.core.fields import Field, Slipping, digit_off, in_one_item
from reasoning_core.kits.tables.formats import Cell
from reasoning_core.kits.tables.literals import LITERAL, LITERALS, literal, literals, miscopied, value_of, values_of

_FLAGS = re.IGNORECASE | re.ASCII
_NUMBER = r"\d{1,6}+"
_SUBJECT = rf"(?:row {_NUMBER}|group {LITERAL})"
_FACT = rf"([^=':]++)= ?({LITERAL})"
_PLACED = rf"({_SUBJECT}) \(({LITERALS})\)"


class Group(Struct):
    key: Cell


class Fact(Struct):
    """A column or an aggregate, and its value."""

    label: str
    value: Cell


class Placed(Struct):
    """A row or a group, with its sort keys."""

    subject: int | Group
    keys: Sequence[Cell]


def subject_text(subject: int | Group) -> str:
    return f"Row {subject}" if isinstance(subject, int) else f"Group {literal(subject.key)}"


def _read_subject(text: str) -> int | Group:
    noun, key = text.split(" ", 1)
    return int(key) if noun.lower() == "row" else Group(value_of(key))


def _read_facts(text: str) -> list[Fact]:
    return [Fact(label.strip(", "), value_of(value)) for label, value in re.findall(_FACT, text, _FLAGS)]


def _facts_text(facts: Sequence[Fact]) -> str:
    return ", ".join([f"{fact.label} = {literal(fact.value)}" for fact in facts])


def _read_order(text: str) -> list[Placed]:
    return [Placed(_read_subject(subject), values_of(keys)) for subject, keys in re.findall(_PLACED, text, _FLAGS)]


def _order_text(order: Sequence[Placed]) -> str:
    texts = [f"{subject_text(placed.subject)} ({literals(placed.keys)})" for placed in order]
    return ", ".join([text[0].lower() + text[1:] for text in texts])


def _rows_text(rows: Sequence[int]) -> str:
    return ("rows " if len(rows) > 1 else "row ") + ", ".join(map(str, rows))


ROW = Field(_NUMBER, read=int)
Row = Annotated[int, ROW]
RowList = Annotated[
    Sequence[int],
    Field(rf"rows? {_NUMBER}(?:, ?{_NUMBER})*+", lambda text: list(map(int, re.findall(r"\d+", text))), _rows_text),
]
Subject = Annotated[int | Group, Field(_SUBJECT, _read_subject, subject_text)]
Facts = Annotated[Sequence[Fact], Field(f"(?:{_FACT})++", _read_facts, _facts_text)]
Order = Annotated[Sequence[Placed], Field(f"{_PLACED}(?:, {_PLACED})*", _read_order, _order_text)]
Keeps = Annotated[
    bool, Field("keep|drop", lambda text: text.lower() == "keep", lambda keeps: "keep" if keeps else "drop")
]
InSubquery = Annotated[bool, Field("subquery", bool, lambda _: "Subquery", rare=True)]


def row_off(row: int | None, at: Slipping) -> int | None:
    return row and int(digit_off(str(row), at) or 0)


def fact_off(fact: Fact, at: Slipping) -> Fact | None:
    wrong = miscopied(fact.value, at)
    return None if wrong is None else Fact(fact.label, wrong)


def placed_off(placed: Placed, at: Slipping) -> Placed | None:
    subject = placed.subject
    if at.rng.chance(0.5):
        return Placed(subject, in_one_item(miscopied)(placed.keys, at))
    if isinstance(subject, int):
        return Placed(row_off(subject, at) or 0, placed.keys)
    key = miscopied(subject.key, at)
    return None if key is None else Placed(Group(key), placed.keys)
