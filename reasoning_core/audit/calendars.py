"""Audit `calendar_arithmetic`: dateutil carries every date that an event could have along the stated links."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from itertools import count, islice
from typing import NamedTuple

from dateutil import parser
from dateutil.relativedelta import relativedelta, weekday

from reasoning_core.audit.phrasebook import Phrasebook, Reading, Sentence
from reasoning_core.core.errors import Unreadable

_PHRASES = Phrasebook.from_file("calendar_arithmetic")
_WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_LINKS = ("shift", "time_shift", "next_weekday", "previous_weekday", "add_day_number", "add_month_number")
_A_MONDAY = datetime(2024, 1, 1)
_DAY = timedelta(days=1)


class _Link(NamedTuple):
    base: str
    event: str
    forward: Callable[[datetime], datetime]
    backward: Callable[[datetime], Iterable[datetime]]
    """At least every moment of the base from which `forward` gives this moment of the event."""


def _span(text: str) -> timedelta:
    return timedelta(**{f"{unit}s": int(number) for number, unit in re.findall(r"(\d+) (hour|minute)", text)})


def _working_days_on(start: datetime, days: int, sign: int) -> datetime:
    passed = (start + sign * step * _DAY for step in count(1))
    return next(islice((day for day in passed if day.weekday() < 5), days - 1, None))


def _whole_shift(start: datetime, shift: relativedelta) -> datetime:
    if (shift.months or shift.years) and (start + shift).day != start.day:
        raise Unreadable(f"the month reached from {start:%d %B %Y} has no such day")
    return start + shift


def _link(sentence: Sentence) -> _Link:
    slots = sentence.slots
    sign = -1 if slots.get("side") == "before" or sentence.meaning == "previous_weekday" else 1

    def searched(forward: Callable[[datetime], datetime], reach: int) -> _Link:
        return _Link(
            slots["base"], slots["event"], forward, lambda day: [day - sign * (n + 1) * _DAY for n in range(reach)]
        )

    match sentence.meaning:
        case "add_day_number":
            return searched(lambda day: day + day.day * _DAY, 31)
        case "add_month_number":
            return searched(lambda day: day + day.month * _DAY, 12)
        case "next_weekday" | "previous_weekday":
            nearest = relativedelta(days=sign, weekday=weekday(_WEEKDAYS.index(slots["weekday"]), sign))
            return searched(lambda day: day + nearest, 7)
        case "shift" if slots["unit"].startswith("working"):
            return searched(lambda day: _working_days_on(day, int(slots["count"]), sign), 2 * int(slots["count"]) + 3)
        case "shift":
            shift = relativedelta(**{slots["unit"].removesuffix("s") + "s": sign * int(slots["count"])})  # type: ignore[arg-type]
        case _:
            shift = relativedelta() + sign * _span(slots["span"])
    return _Link(
        slots["base"], slots["event"], lambda day: _whole_shift(day, shift), lambda day: [_whole_shift(day, -shift)]
    )


def _moments(reading: Reading, anchor: str, moment: datetime) -> dict[str, set[datetime]]:
    """Every moment that each event could have. The links must form one tree."""
    links = [_link(sentence) for sentence in reading if sentence.meaning in _LINKS]
    moments = {anchor: {moment}}
    while links:
        link = next((link for link in links if (link.base in moments) != (link.event in moments)), None)
        if link is None:
            raise Unreadable("the links do not form a tree around the known event")
        links.remove(link)
        if link.base in moments:
            moments[link.event] = {link.forward(day) for day in moments[link.base]}
        else:
            ends = moments[link.event]
            moments[link.base] = {day for end in ends for day in link.backward(end) if link.forward(day) == end}
    return moments


def _lead(reading: Reading, zone: str, home: str) -> timedelta:
    """How far clocks in the zone are ahead of those at home."""
    leads, offsets = {home: timedelta()}, reading.every("offset")
    for offset in offsets * len(offsets):
        lead = _span(offset["span"]) * (-1 if offset["lead"] == "behind" else 1)
        if offset["other"] in leads:
            leads.setdefault(offset["zone"], leads[offset["other"]] + lead)
        if offset["zone"] in leads:
            leads.setdefault(offset["other"], leads[offset["zone"]] - lead)
    if zone not in leads:
        raise Unreadable(f"nothing relates {zone} to {home}")
    return leads[zone]


def calendar_arithmetic(prompt: str, answer: str) -> bool:
    reading = _PHRASES.read(prompt)
    question, asked = reading.one("ask_date", "ask_weekday", "ask_duration", "ask_time")
    if any(shift["unit"].startswith("working") for shift in reading.every("shift")):
        reading.one("working_days")
    anchor = reading.one("timed" if question == "ask_time" else "dated").slots
    day_number = _WEEKDAYS.index(anchor["weekday"])
    if question == "ask_time":
        start = parser.parse(anchor["clock"], default=_A_MONDAY + day_number * _DAY)
        start += _lead(reading, asked["zone"], anchor["zone"])
    elif (start := parser.parse(anchor["date"])).weekday() != day_number:
        raise Unreadable(f"{anchor['date']} is not a {anchor['weekday']}")
    moments = _moments(reading, anchor["event"], start)
    if not all(moments.values()):
        return False
    days = moments.get(asked["event"], set())
    if question == "ask_duration":
        return {str((day - base).days) for day in days for base in moments.get(asked["base"], ())} == {answer}
    form = {"ask_date": "{0.day} {0:%B %Y}", "ask_weekday": "{0:%A}", "ask_time": "{0:%A at %H:%M}"}[question]
    return {form.format(day) for day in days} == {answer}
