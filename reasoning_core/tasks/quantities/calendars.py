"""Dates, as ordinals, and times, as minutes since Monday 00:00: how they are shifted, written and read."""

import re
from datetime import date

from msgspec import Struct

from reasoning_core.core.errors import Unreadable
from reasoning_core.tasks.quantities.sentences import counted

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
DAY, WEEK, MONTH, YEAR, WORKING_DAY, MINUTE = "day", "week", "month", "year", "working day", "minute"
# As many days as the number of the day, or of the month, that is counted from.
OWN_DAY, OWN_MONTH = OWN_NUMBERS = ("own_day", "own_month")
SATURDAY = 5
MINUTES_A_DAY = 24 * 60
MINUTES_A_WEEK = 7 * MINUTES_A_DAY

_WORD_OR_NUMBER = re.compile(r"[a-z]++|\d++", re.ASCII)
_FILLERS = frozenset({"on", "at", "the", "of", "a", "st", "nd", "rd", "th"})
_CLOCK = re.compile(
    r"(?<!\d)(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d)(?::00)?)?(?!\d) ?(?:(?P<half>[ap])\.?m\b\.?)?", re.ASCII
)
_AMOUNT = re.compile(r"(\d++) ([a-z ]+?)s?(?= \d| and |$)")


def _by_spelling(names: tuple[str, ...]) -> dict[str, int]:
    return {name.lower()[:length]: place for place, name in enumerate(names) for length in (3, 4, 5, 9)}


_WEEKDAY_OF, _MONTH_OF = _by_spelling(WEEKDAYS), _by_spelling(MONTHS)


def weekday(day: int) -> int:
    return (day - 1) % 7


class Shift(Struct, frozen=True):
    unit: str
    """A unit of time, or the name of a weekday to move on to."""
    count: int
    """Negative for earlier."""

    def applied(self, moment: int) -> int:
        """Raises `ValueError` where the month lacks the day, or the calendar the year."""
        unit, count = self.unit, self.count
        if unit == MINUTE:
            return (moment + count) % MINUTES_A_WEEK
        if unit in (DAY, WEEK):
            return moment + count * (7 if unit == WEEK else 1)
        if unit in OWN_NUMBERS:
            start = date.fromordinal(moment)
            return moment + count * (start.day if unit == OWN_DAY else start.month)
        if unit in (MONTH, YEAR):
            start = date.fromordinal(moment)
            years, month = divmod(start.month - 1 + count * (12 if unit == YEAR else 1), 12)
            return date(start.year + years, month + 1, start.day).toordinal()
        today = weekday(moment)
        if unit == WORKING_DAY:
            # A weekend counts as Friday when going on, and as the next Monday when going back.
            weeks, rest = divmod(min(today, SATURDAY - (count > 0)) + count, 5)
            return moment - today + 7 * weeks + rest
        return moment + count * ((count * (WEEKDAYS.index(unit) - today) - 1) % 7 + 1)

    def __str__(self) -> str:
        way = "after" if self.count > 0 else "before"
        if self.unit in WEEKDAYS:
            return f"the {'first' if self.count > 0 else 'last'} {self.unit} {way}"
        return f"{show_span(abs(self.count)) if self.unit == MINUTE else counted(abs(self.count), self.unit)} {way}"


def read_shift(text: str) -> Shift:
    amount, _, way = text.lower().rpartition(" ")
    sign = 1 if way == "after" else -1
    if amount.startswith("the "):
        name = amount.removeprefix("the first " if sign > 0 else "the last ")
        return Shift(WEEKDAYS[read_weekday(name)], sign)
    if (only := _AMOUNT.fullmatch(amount)) and only[2] in (DAY, WEEK, MONTH, YEAR, WORKING_DAY):
        return Shift(only[2], sign * int(only[1]))
    return Shift(MINUTE, sign * read_span(amount))


def show_span(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    return " ".join([counted(count, unit) for count, unit in ((hours, "hour"), (rest, MINUTE)) if count])


def read_span(text: str) -> int:
    amounts = _AMOUNT.findall(text.lower())
    if not amounts or any(unit not in ("hour", MINUTE) for _, unit in amounts):
        raise Unreadable("not a length of time")
    return sum(int(count) * (60 if unit == "hour" else 1) for count, unit in amounts)


def show_date(day: int) -> str:
    shown = date.fromordinal(day)
    return f"{shown.day} {MONTHS[shown.month - 1]} {shown.year}"


def show_time(minutes: int) -> str:
    day, rest = divmod(minutes, MINUTES_A_DAY)
    return f"{WEEKDAYS[day]} at {rest // 60:02}:{rest % 60:02}"


def _words(text: str) -> list[str]:
    return [word for word in _WORD_OR_NUMBER.findall(text.lower()) if word not in _FILLERS]


def read_weekday(text: str) -> int:
    match _words(text):
        case [name] if name in _WEEKDAY_OF:
            return _WEEKDAY_OF[name]
    raise Unreadable("not one day of the week")


def read_date(text: str) -> int:
    """A date in any common order, perhaps with its weekday. `03/04/2025` is refused, since it has two readings."""
    words = _words(text)
    named = [_WEEKDAY_OF[word] for word in words if word in _WEEKDAY_OF]
    match [word for word in words if word not in _WEEKDAY_OF]:
        case [year, month, day] if len(year) == 4 and year.isdigit():
            pass
        case [day, month, year] if month in _MONTH_OF:
            pass
        case [month, day, year] if month in _MONTH_OF:
            pass
        case [*both, year] if len(both) == 2 and all(word.isdigit() and len(word) < 3 for word in both):
            month, day = sorted(both, key=int)
            if int(month) != int(day) <= 12:
                raise Unreadable("the day cannot be told from the month")
        case _:
            raise Unreadable("not one date")
    try:
        found = date(int(year), _MONTH_OF[month] + 1 if month in _MONTH_OF else int(month), int(day)).toordinal()
    except (ValueError, OverflowError):
        raise Unreadable("not a date of the calendar") from None
    if named not in ([], [weekday(found)]):
        raise Unreadable("the date is not on that day of the week")
    return found


def read_time(text: str) -> int:
    """A weekday and a time, in either order, on the 24-hour or the 12-hour clock."""
    text = text.lower().replace("noon", "12:00 pm")
    if not (clock := _CLOCK.search(text)) or not (clock["minute"] or clock["half"]):
        raise Unreadable("no time of day")
    hour, minute = int(clock["hour"]), int(clock["minute"] or 0)
    if minute > 59 or hour not in (range(1, 13) if clock["half"] else range(24)):
        raise Unreadable("not a time of day")
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    return read_weekday(f"{text[: clock.start()]} {text[clock.end() :]}") * MINUTES_A_DAY + 60 * hour + minute
