"""The kinds of item. Each is an ordered table of texts, and an item's value is its place there."""

import re
from abc import ABC, abstractmethod
from datetime import date
from functools import cached_property
from itertools import product
from typing import Annotated, Literal

from reasoning_core.core.answers import read_items
from reasoning_core.core.errors import Unreadable
from reasoning_core.core.fields import Field
from reasoning_core.core.rng import Rng

_UNITS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)  # fmt: skip
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
)  # fmt: skip
_FIRST_DAY = date(1970, 1, 1).toordinal()
_YEARS = range(1970, 2050)
# For each digit, others whose names are as long. No word is said for a zero.
_AS_LONG = ((1, 2, 6), (2, 6), (1, 6), (7, 8), (5, 9), (4, 9), (1, 2), (3, 8), (3, 7), (4, 5))
_LONG_MONTHS = (1, 3, 5, 7, 8, 10, 12)

_NUMBER_WORD = "|".join(sorted([*_UNITS, *_TENS, "hundred", "thousand"], key=len, reverse=True))
# In "two hundred and two hundred one", the "and" separates items.
_INNER_AND = re.compile(r"(hundred|thousand) and (?!\w++ (?:hundred|thousand))")
# In a single item, a comma can only group digits or follow "thousand".
_GROUPING_COMMA = re.compile(r"(?<=\b\d)(?:,|\{,\})(?=\d{3}\b)|(?<=thousand),")
_MONTH_NUMBERS = {name[:size].lower(): number for number, name in enumerate(_MONTHS, 1) for size in (3, None)}
_DAY_FIRST = re.compile(r"\b(?P<day>\d\d?)(?:st|nd|rd|th)? (?P<month>[a-z]{3,9}),? (?P<year>\d{4})\b", re.ASCII)
_MONTH_FIRST = re.compile(r"\b(?P<month>[a-z]{3,9}) (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})\b", re.ASCII)


ItemText = Annotated[str, Field(".+?")]
"""An item as a field of a step. Its kind gives its value."""


class ItemKind(ABC):
    plural: str
    variant: str
    extent = ""
    """What the table holds, for a kind whose order a prompt must define."""
    pattern: re.Pattern[str]
    """One item, after `_plain`."""
    base = 10
    """Two items that lie this far apart mostly change alike from one item to the next."""
    places: tuple[int, ...] = (1, 10, 100, 1000)
    """What each digit or letter of an item is worth."""

    @cached_property
    def texts(self) -> list[str]:
        return self._texts()

    @abstractmethod
    def _texts(self) -> list[str]: ...

    @abstractmethod
    def _value(self, item: str) -> int:
        """The place of a text that matches `pattern`. It may lie outside the table."""

    def look_alikes(self, value: int, rng: Rng) -> list[int]:
        """For each part of an item, another item that differs in that part alone."""
        base, random = self.base, rng.random
        return [
            value + place * ((value // place + 1 + int(random() * (base - 1))) % base - value // place % base)
            for place in self.places
        ]

    def _plain(self, text: str) -> str:
        return text

    def values(self, text: str) -> list[int]:
        """The items of a list in a reply, in any usual spelling. Raises `Unreadable`."""
        return [self._value(item) for item in read_items(self._plain(text.lower()), self.pattern, spaces_separate=True)]

    def value(self, text: str) -> int:
        values = self.values(_GROUPING_COMMA.sub("", text.lower()))
        if len(values) != 1:
            raise Unreadable("not one item")
        return values[0]


class Numbers(ItemKind):
    plural = variant = "numbers"
    pattern = re.compile(r"-?\d{1,9}", re.ASCII)

    def _texts(self) -> list[str]:
        return list(map(str, range(10_000)))

    def _value(self, item: str) -> int:
        return int(item)


class NumberWords(ItemKind):
    plural, variant = "numbers", "words"
    pattern = re.compile(rf"\d{{1,9}}|(?:{_NUMBER_WORD})(?:[ -](?:{_NUMBER_WORD})){{0,6}}", re.ASCII)

    def _texts(self) -> list[str]:
        words = [*_UNITS, *[f"{tens}-{_UNITS[unit]}" if unit else tens for tens in _TENS for unit in range(10)]]
        for scale in ("hundred", "thousand"):
            tails = ["", *[f" {word}" for word in words[1:]]]
            words += [f"{unit} {scale}{tail}" for unit in _UNITS[1:10] for tail in tails]
        return words

    @cached_property
    def _places(self) -> dict[str, int]:
        return {text.replace("-", " "): place for place, text in enumerate(self.texts)}

    def look_alikes(self, value: int, rng: Rng) -> list[int]:
        digits = {place: value // place % 10 for place in self.places}
        return [value + place * (rng.choice(_AS_LONG[digit]) - digit) for place, digit in digits.items()]

    def _plain(self, text: str) -> str:
        return _INNER_AND.sub(r"\1 ", text)

    def _value(self, item: str) -> int:
        value = int(item) if item.isdigit() else self._places.get(item.replace("-", " "))
        if value is None:
            raise Unreadable(f"not a number: {item!r}")
        return value

    def values(self, text: str) -> list[int]:
        # Spaces lie within an item here.
        return [self._value(item) for item in read_items(self._plain(text.lower()), self.pattern)]


class Dates(ItemKind):
    plural = variant = "dates"
    pattern = re.compile(r"\d{4}-\d\d?-\d\d?", re.ASCII)
    base = 4 * 365 + 1

    def __init__(self, layout: str) -> None:
        self._layout = layout

    def _texts(self) -> list[str]:
        leap_year = [date.fromordinal(date(2000, 1, 1).toordinal() + day) for day in range(366)]
        days = [self._layout.format(day=day.day, month=day.month, name=_MONTHS[day.month - 1]) for day in leap_year]
        # Every fourth year in this range is a leap year, 2000 included.
        common = days[:59] + days[60:]
        years = map(str, _YEARS)
        return [day.replace("{year}", year) for year in years for day in (common if int(year) % 4 else days)]

    def look_alikes(self, value: int, rng: Rng) -> list[int]:
        given = date.fromordinal(_FIRST_DAY + value)
        year, month, day = given.year, given.month, given.day
        days = [value + (-1 if day % 10 == 9 or day > 27 else 1), value + (10 if day <= 18 else -10)]
        # Years that are four apart have the same days, and a long month has every day.
        others = (
            date(year, rng.choice([other for other in _LONG_MONTHS if other != month]), day),
            date(year + (4 if year % 10 < 5 else -4), month, day),
            date(year + (20 if year < 2020 else -20), month, day),
        )
        return days + [other.toordinal() - _FIRST_DAY for other in others]

    def _plain(self, text: str) -> str:
        def iso(match: re.Match[str]) -> str:
            month = _MONTH_NUMBERS.get(match["month"])
            return f"{match['year']}-{month}-{match['day']}" if month else match[0]

        return _MONTH_FIRST.sub(iso, _DAY_FIRST.sub(iso, text))

    def _value(self, item: str) -> int:
        try:
            return date(*map(int, item.split("-"))).toordinal() - _FIRST_DAY
        except ValueError:
            raise Unreadable(f"not a date: {item}") from None


class Strings(ItemKind):
    plural = variant = "strings"

    def __init__(self, letters: str, length: int) -> None:
        self._letters = letters
        self._length = length
        self.base = len(letters)
        self.places = tuple([self.base**power for power in range(length)])
        self.extent = f"{length} letters from {letters[0]} to {letters[-1]}"
        self.pattern = re.compile(f"[{letters}]{{{length}}}")
        self._digits = str.maketrans(letters, "0123456789"[: len(letters)])

    def _texts(self) -> list[str]:
        return list(map("".join, product(self._letters, repeat=self._length)))

    def _value(self, item: str) -> int:
        return int(item.translate(self._digits), self.base)


KindName = Literal["numbers", "words", "iso_dates", "dates", "a_to_e", "p_to_t", "w_to_z"]
KINDS: dict[KindName, ItemKind] = {
    "numbers": Numbers(),
    "words": NumberWords(),
    "iso_dates": Dates("{{year}}-{month:02}-{day:02}"),
    "dates": Dates("{day} {name} {{year}}"),
    "a_to_e": Strings("abcde", 5),
    "p_to_t": Strings("pqrst", 5),
    "w_to_z": Strings("wxyz", 6),
}
