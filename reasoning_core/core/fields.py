"""The typed parts of a step: how each looks on a line, and how it may slip."""

import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple, TypeVar

from reasoning_core.core.rng import Rng

T = TypeVar("T")


class Field(NamedTuple):
    """Annotates a type with its notation, as in `Node = Annotated[str, Field("[A-Z]", read=str.upper)]`."""

    pattern: str
    """A regular expression, matched in any letter case. It should take linear time."""
    read: Callable[..., Any] = str
    """From the matched text to the value. It may raise `Unreadable`."""
    show: Callable[..., str] | None = None
    """From the value to its text. None prints the value as an f-string does."""
    contextual: bool = False
    """Whether `read` and `show` take the problem as their first argument."""
    rare: bool = False
    """Whether the notation passes over a choice that shows this field, since few lines have it."""


def listed(item: Field, separator: str = ", ") -> Field:
    """A tuple of one or more items, none of which holds the separator. Between commas, "and" is read too."""
    mark = separator.strip()
    gap = " ++" if not mark else r"(?:, *+(?:and )?| and )" if mark == "," else rf" *+{re.escape(mark)} *+"
    split, show = re.compile(gap, re.IGNORECASE).split, item.show
    return Field(
        rf"(?:{item.pattern})(?:{gap}(?:{item.pattern}))*+",
        read=lambda text: tuple(map(item.read, split(text))),
        show=(lambda items: separator.join(map(show, items))) if show else separator.join,
    )


INTEGER = Field(r"-?\d{1,60}+", read=int, show=str)
Integer = Annotated[int, INTEGER._replace(show=None)]
Truth = Annotated[
    bool, Field("true|false", read=lambda text: text.lower() == "true", show=lambda value: str(value).lower())
]


class Slipping(NamedTuple):
    """What a slip may look at. It must be made without the checker, which it tests."""

    problem: Any
    steps: Sequence[Any]
    position: int
    rng: Rng

    @property
    def step(self) -> Any:
        return self.steps[self.position]


Slip = Callable[[Any, Slipping], Any]
"""From a field's value to a plausible wrong one, or to None if it has none."""


def number_off(value: int, at: Slipping) -> int:
    """1 or 2 away, and not negative unless it was."""
    return value + at.rng.choice([by for by in (-2, -1, 1, 2) if value + by >= 0 or value < 0])


def digit_off(text: str, at: Slipping) -> str | None:
    places = [place for place, sign in enumerate(text) if sign.isdigit()]
    return with_digit_off(text, places, at.rng) if places else None


def flipped(value: bool, at: Slipping) -> bool:
    return not value


def in_one_item(slip: Slip) -> Slip:
    """The slip of a tuple in which one item has `slip`."""

    def slipped(items: tuple[T, ...], at: Slipping) -> tuple[T, ...] | None:
        for place in at.rng.shuffled(range(len(items))):
            if (wrong := slip(items[place], at)) is not None:
                return (*items[:place], wrong, *items[place + 1 :])
        return None

    return slipped


def with_digit_off(text: str, places: Sequence[int], rng: Rng, digits: str = "123456789") -> str:
    """`text` with the digit at one of `places` replaced by one of `digits` that is 1 or 2 away."""
    place = rng.choice(places)
    digit = rng.choice([digit for digit in digits if 0 < abs(int(digit) - int(text[place])) <= 2])
    return text[:place] + digit + text[place + 1 :]
