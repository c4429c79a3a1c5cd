"""The events of a program's run, as kinds of step. Each quotes a statement and says one thing that it does."""

import re
from functools import cache
from typing import Annotated, Any

from reasoning_core.core.fields import Field, Slipping
from reasoning_core.core.kinds import Kind

NEXT_TIME = 0

_NUMBER_OR_LETTER = re.compile(r"\d+|[A-Za-z]")


@cache
def ordinal(number: int) -> str:
    return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def _part_off(value: str, at: Slipping) -> str:
    """`value` with a number slightly off, or a letter mistaken for another."""
    part = at.rng.choice(list(_NUMBER_OR_LETTER.finditer(value)))
    if part[0].isdigit():
        number, signed = int(part[0]), value[: part.start()].endswith("-")
        others = [str(number + by) for by in (-10, -2, -1, -1, 1, 1, 2) if number + by >= signed]
    else:
        others = [letter for letter in value if letter.isalpha() and letter != part[0]] or ["a", "e"]
    wrong = at.rng.choice([other for other in others if other != part[0]])
    return value[: part.start()] + wrong + value[part.end() :]


class Event(Kind):
    slips = {"value": _part_off}

    code: Annotated[str, Field("[^`]++", read=lambda text: text.strip().removesuffix(":"))]
    time: Annotated[int, Field(r"\d{1,4}(?:st|nd|rd|th)", read=lambda text: int(text[:-2]), show=ordinal)] = NEXT_TIME
    """Which of the events of this kind and code is meant, from 1. By default it is the first not yet stated."""
    subject: Annotated[str, Field(r"\w++(?:, ?\w++)?")] = ""
    """The variables that are set, or the function that is called."""
    value: Annotated[str, Field(".+", read=lambda text: text.removesuffix(".").strip("`"))] = ""

    def check(self, known: Any) -> None:
        known.confirm(self)


_STATEMENT = "`{code}`[[ ({time} time)|]]"


class Set(Event):
    """an assignment, a changed list or dictionary (give all of it) or a round of a for loop. In any step, CODE is the
    statement, and "(2nd time)" says which of its turns is meant and may be left out"""

    form = _STATEMENT + " sets {subject} to {value}"


class Test(Event):
    """the test of an if, elif or while is True or False"""

    form = _STATEMENT + " is {value}"
    slips = {"value": lambda value, at: str(value == "False")}

    value: Annotated[str, Field("true|false", read=str.capitalize)] = ""


class End(Event):
    """a for loop has no more items"""

    form = _STATEMENT + " ends"
    slips = {}


class Call(Event):
    """the arguments of one of the program's functions, before the steps inside it"""

    form = _STATEMENT + " calls {subject}({value})"

    value: Annotated[str, Field(".*", read=lambda text: text.strip("`"))] = ""


class Return(Event):
    """the result of a function"""

    form = _STATEMENT + " returns {value}"


class Print(Event):
    """one line of output, exactly"""

    form = _STATEMENT + " prints `{value}`"

    value: Annotated[str, Field(".*")] = ""


EVENTS = (Set, Test, End, Call, Return, Print)
