"""Follow a chain of dates or times from one event to another."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from itertools import pairwise
from typing import Any

from reasoning_core.core.answer_types import AnswerType, Number
from reasoning_core.core.answers import unwrap, without_latex
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Unreadable
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.quantities import calendars
from reasoning_core.tasks.quantities.calendar_facts import ScheduleFacts
from reasoning_core.tasks.quantities.calendar_steps import (
    DATE,
    DURATION,
    TIME,
    VARIANTS,
    WEEKDAY,
    Apart,
    Converted,
    Dated,
    Diary,
    Link,
    Schedule,
    Timed,
    show_lead,
)
from reasoning_core.tasks.quantities.calendars import (
    DAY,
    MINUTE,
    MONTH,
    OWN_DAY,
    OWN_MONTH,
    OWN_NUMBERS,
    WEEK,
    WEEKDAYS,
    WORKING_DAY,
    YEAR,
    Shift,
)
from reasoning_core.tasks.quantities.sentences import FORMS, told

PHRASES = read_phrases(__file__, "calendar_arithmetic.toml")
EVENTS = PHRASES["events"].wordings
OFFSETS = {zone: int(minutes) for zone, _, minutes in (entry.partition(": ") for entry in PHRASES["offsets"].wordings)}
ZONES = tuple(OFFSETS)
FIRST_DAY, LAST_DAY = date(1990, 1, 1).toordinal(), date(2050, 1, 1).toordinal()
NAMED_DAY = "named day"
# Counting by a date's own numbers magnifies an error in it, so a rough or reordered sum does not come out right.
# Whole weeks would not change a weekday, a named day would give it away, and working days shift it by a
# guessable amount.
WEEKDAY_UNITS = (DAY, DAY, MONTH, MONTH, MONTH, YEAR, OWN_DAY, OWN_MONTH, OWN_MONTH)
UNITS = (*WEEKDAY_UNITS, WORKING_DAY, WEEK, NAMED_DAY)
COUNTS = {DAY: (3, 45), WEEK: (2, 9), MONTH: (1, 15), YEAR: (1, 3), WORKING_DAY: (3, 19)}
INVERTIBLE = (DAY, WEEK, MONTH, YEAR, MINUTE)
# Months are counted only from a day that is in every month and ends none, so a shift has one reading either way.
LAST_PLAIN_DAY = 27


def _shift(draw: Draw, unit: str, moment: int) -> Shift:
    """A shift that has only one reading from this moment."""
    sign = draw.choice((1, 1, -1))
    if unit == MINUTE:
        return Shift(MINUTE, sign * 5 * draw.between(4, 240))
    if unit in OWN_NUMBERS:
        return Shift(unit, 1)
    today = calendars.weekday(moment)
    if unit == NAMED_DAY:
        return Shift(WEEKDAYS[(today + draw.between(1, 6)) % 7], sign)
    if unit == WORKING_DAY and today >= calendars.SATURDAY:
        unit = DAY
    if unit in (MONTH, YEAR) and date.fromordinal(moment).day > LAST_PLAIN_DAY:
        unit = DAY
    return Shift(unit, sign * draw.between(*COUNTS[unit]))


def _link(draw: Draw, name: str, source: str, shift: Shift) -> Link:
    return Link(name, source, shift, shift.unit in INVERTIBLE and draw.chance(0.4), draw.below(FORMS))


def _zones(draw: Draw) -> list[Link]:
    names = draw.sample(ZONES, 1 + draw.whole(1.3 + 0.3 * draw.level))
    return [
        _link(draw, name, source, Shift(MINUTE, OFFSETS[name] - OFFSETS[source])) for source, name in pairwise(names)
    ]


def _links(draw: Draw, asks: str, names: Sequence[str], sources: Sequence[int], start: int) -> list[Link]:
    """Links that place each event after the first by the one at its source."""
    links, moments, units = [], [start], list[str]()
    for place, source in enumerate(sources, start=1):
        # Units are dealt like cards, so that a long chain has all of them.
        units = units or draw.shuffled({TIME: (MINUTE,), WEEKDAY: WEEKDAY_UNITS}.get(asks, UNITS))
        shift = _shift(draw, units.pop(), moments[source])
        moments.append(shift.applied(moments[source]))
        links.append(_link(draw, names[place], names[source], shift))
    return links


def _derivation(chain: Sequence[Link], anchor: str, start: int, zone: str) -> tuple[list[Kind], dict[str, int]]:
    """A step for each link, and the moment of each event."""
    steps: list[Kind] = []
    moments = {anchor: start}
    cites: dict[str, tuple[int, ...]] = {anchor: ()}
    for link in chain:
        name, shift, source = link.name, link.shift, link.source
        moment = moments[name] = shift.applied(moments[source])
        cites[name] = (len(steps),)
        if shift.unit in OWN_NUMBERS:
            shift = Shift(DAY, moment - moments[source])
        if zone:
            steps.append(Timed(name, shift, source, moment, zone, cites=cites[source]))
        else:
            days = 0 if shift.unit == DAY else abs(moment - moments[source])
            steps.append(Dated(name, shift, source, moment, calendars.weekday(moment), days, cites=cites[source]))
    return steps, moments


class Moment(AnswerType[int]):
    """A date, a weekday or a time. The zone that was asked for may follow a time."""

    def __init__(self, read: Callable[[str], int], choices: Sequence[str] = ()) -> None:
        self._read = read
        self.choices = choices

    def read(self, problem: Schedule, text: str) -> int:
        text = without_latex(unwrap(text))
        if "?" in text:
            raise Unreadable("the answer is in doubt")
        if zone := problem.asked_zone.removesuffix(" time"):
            text = re.sub(rf"\b(?:in )?{zone}(?: time)?\b", " ", text, flags=re.IGNORECASE)
        return self._read(text)


ANSWER_TYPES: dict[str, AnswerType[Any]] = {
    DATE: Moment(calendars.read_date),
    WEEKDAY: Moment(calendars.read_weekday, WEEKDAYS),
    DURATION: Number(unit="days?(?: later| after| apart)?"),
    TIME: Moment(calendars.read_time),
}


def _sentence(link: Link, phrase: str) -> str:
    name, source, shift = link.name, link.source, link.shift
    if link.inverted:
        name, source, shift = source, name, Shift(shift.unit, -shift.count)
    if phrase == "zone":
        return told(PHRASES[phrase], link.form, zone=name, other=source, lead=show_lead(shift.count))
    if shift.unit in OWN_NUMBERS:
        return told(PHRASES[shift.unit], link.form, event=name, other=source)
    relation = f"on {shift}" if shift.unit in WEEKDAYS else shift
    return told(PHRASES[phrase], link.form, event=name, other=source, shift=relation)


class CalendarArithmetic(Task[Schedule, Any, Kind]):
    spec = Spec(
        name="calendar_arithmetic",
        version=1,
        golden="c2828ec88872f4a8",
        summary="Follow a chain of dates, weekdays, durations or time zones from one event to another.",
        level_changes="A longer chain, more time zones and more events that do not matter.",
        grading="The date, weekday, number of days, or weekday and time, in any common spelling.",
        trace_shows="The date or time of each event on the chain.",
        auditor="reasoning_core.audit.calendars:calendar_arithmetic",
        audited_by="dateutil",
        probes="reasoning_core.probes.calendars:CALENDAR_ARITHMETIC",
        variants=VARIANTS,
        max_level=20,
        max_answer=200,
    )
    problem_type = Schedule
    trace_rules = Kinds(Diary, Dated, Apart, Timed, Converted, max_line=300)

    def sample(self, draw: Draw) -> Solved[Schedule, Kind]:
        asks, length = draw.pick(*VARIANTS), draw.whole(3 + 2 * draw.level)
        starts = range(0, calendars.MINUTES_A_WEEK, 5) if asks == TIME else range(FIRST_DAY, LAST_DAY)
        start = draw.in_split(lambda: draw.choice(starts), str)
        # Event n is placed by event n - 1, but for a duration's second arm and for the events that do not matter.
        sources = list(range(length))
        fork = draw.between(1, 1 + length // 6) if asks == DURATION else 0
        sources[fork] = 0
        sources += [draw.below(length + extra + 1) for extra in range(draw.whole(1.5 + 0.4 * draw.level))]
        names = draw.sample(EVENTS, len(sources) + 1)
        links = _links(draw, asks, names, sources, start)
        zones = _zones(draw) if asks == TIME else []
        home, asked = (zones[0].source, zones[-1].name) if zones else ("", "")
        steps, moments = _derivation(links[:length], names[0], start, home)
        origin, target = "", names[length]
        moment = moments[target]
        if asks == DURATION:
            origin, target = sorted((names[fork], target), key=moments.__getitem__)
            if (days := moments[target] - moments[origin]) < 2:
                raise Reject("the two events nearly coincide")
            steps.append(Apart(origin, target, days, cites=(fork - 1, length - 1)))
            answer = str(days)
        elif asks == TIME:
            for zone in zones:
                moment = zone.shift.applied(moment)
                steps.append(
                    Converted(zone.name, zone.shift.count, zone.source, target, moment, cites=(len(steps) - 1,))
                )
            answer = calendars.show_time(moment)
        else:
            answer = calendars.show_date(moment) if asks == DATE else WEEKDAYS[calendars.weekday(moment)]
        draw.shuffle(links)
        draw.shuffle(zones)
        place = draw.below(len(links) + 1)
        schedule = Schedule(asks, names[0], start, tuple(links), target, place, origin, tuple(zones), home, asked)
        return Solved(schedule, answer, steps, rests_on=range(len(steps)) if asks != DURATION else None)

    def split_key(self, problem: Schedule) -> str:
        return str(problem.start)

    def variants_of(self, problem: Schedule) -> list[str]:
        return [problem.asks]

    def answer_type_of(self, problem: Schedule) -> AnswerType[Any]:
        return ANSWER_TYPES[problem.asks]

    def facts(self, problem: Schedule) -> Facts:
        return ScheduleFacts(problem)

    def word(self, problem: Schedule, say: Say) -> str:
        start = problem.start
        if problem.asks == TIME:
            sentences = [_sentence(link, "timed") for link in problem.links]
            time = f"{calendars.show_time(start)}, {problem.home_zone}"
            sentences.insert(problem.anchor_place, say(PHRASES["first_time"], event=problem.anchor, time=time))
            sentences += [_sentence(zone, "zone") for zone in problem.zones]
        else:
            sentences = [_sentence(link, "dated") for link in problem.links]
            day = f"{WEEKDAYS[calendars.weekday(start)]} {calendars.show_date(start)}"
            sentences.insert(problem.anchor_place, say(PHRASES["first_date"], event=problem.anchor, day=day))
        if any(link.shift.unit == WORKING_DAY for link in problem.links):
            sentences.append(say(PHRASES["working_days"]))
        story = " ".join(sentences)
        return say(
            PHRASES[problem.asks], story=story, event=problem.target, origin=problem.origin, zone=problem.asked_zone
        )


TASK = CalendarArithmetic()
