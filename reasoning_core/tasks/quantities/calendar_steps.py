"""The problems of `calendar_arithmetic`, and its steps: each places one event by another that is known."""

from typing import Annotated, Any

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.errors import Skipped, Unreadable
from reasoning_core.core.fields import Field, Slipping, number_off
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.tasks.quantities.calendars import (
    MINUTE,
    MINUTES_A_WEEK,
    WEEKDAYS,
    Shift,
    read_date,
    read_shift,
    read_span,
    read_time,
    read_weekday,
    show_date,
    show_span,
    show_time,
    weekday,
)
from reasoning_core.tasks.quantities.sentences import counted

DATE, WEEKDAY, DURATION, TIME = VARIANTS = ("date", "weekday", "duration", "time")


class Link(Struct, frozen=True):
    """An event, or a time zone, that lies a shift away from its source."""

    name: str
    source: str
    shift: Shift
    inverted: bool
    """Whether the sentence places the source by the event."""
    form: int


class Schedule(Struct, frozen=True):
    asks: str
    anchor: str
    start: int
    """When the anchor is."""
    links: tuple[Link, ...]
    target: str
    anchor_place: int
    """How many links are told before the anchor."""
    origin: str = ""
    """The event from which a duration is counted."""
    zones: tuple[Link, ...] = ()
    home_zone: str = ""
    asked_zone: str = ""


def placed(root: str, moment: int, links: tuple[Link, ...]) -> dict[str, int]:
    """The moment of all that is linked to `root`."""
    moments, reached = {root: moment}, [root]
    for source in reached:
        for link in links:
            if link.source == source:
                moments[link.name] = link.shift.applied(moments[source])
                reached.append(link.name)
    return moments


class Diary(Ledger[Schedule, Any]):
    """Its facts are pairs of an event and a time zone, which is empty for a date."""

    def __init__(self, problem: Schedule) -> None:
        super().__init__(problem)
        self._moments = placed(problem.anchor, problem.start, problem.links)
        self._offsets = placed(problem.home_zone, 0, problem.zones)

    def moment(self, event: str, zone: str = "") -> int:
        if event not in self._moments or zone not in self._offsets:
            raise Unreadable("the problem has no such event or time zone")
        return Shift(MINUTE, self._offsets[zone]).applied(self._moments[event]) if zone else self._moments[event]

    def need_placed(self, event: str, zone: str = "") -> None:
        if (event, zone) != (self.problem.anchor, self.problem.home_zone):
            self.need((event, zone), f"the {event} has not been placed")

    def support(self, answer: Any) -> None:
        problem = self.problem
        if problem.asks == DURATION:
            self.need(frozenset((problem.origin, problem.target)), "the days have not been counted")
        else:
            self.need_placed(problem.target, problem.asked_zone)


def _need_link(links: tuple[Link, ...], one: str, other: str) -> None:
    if not any({link.name, link.source} == {one, other} for link in links):
        raise Skipped("no one sentence links the two")


def _require_shift(shift: Shift, start: int, end: int) -> None:
    try:
        arrives = shift.applied(start) == end
    except ValueError:
        arrives = False
    require(arrives, "that is not how the two are related")


def _read_zone(text: str) -> str:
    return "UTC" if text.upper() == "UTC" else f"{text.split()[0].capitalize()} time"


def _read_lead(text: str) -> int:
    span, behind, _ = text.lower().removesuffix(" ahead of").partition(" behind")
    return -read_span(span) if behind else read_span(span)


def show_lead(minutes: int) -> str:
    return f"{show_span(abs(minutes))} {'ahead of' if minutes > 0 else 'behind'}"


def _time_off(minutes: int, at: Slipping) -> int:
    return (minutes + at.rng.choice((-60, -10, 10, 60))) % MINUTES_A_WEEK


Event = Annotated[str, Field("[a-z]{1,20}+", read=str.lower)]
Zone = Annotated[str, Field("UTC|[a-z]{1,20}+ time", read=_read_zone)]
Relation = Annotated[Shift, Field("[a-z0-9 ]{1,40}? (?:after|before)", read=read_shift)]
Lead = Annotated[int, Field("[a-z0-9 ]{1,40}? (?:ahead of|behind)", read=_read_lead, show=show_lead)]
Weekday = Annotated[int | None, Field("[a-z]{3,6}day", read=read_weekday, show=WEEKDAYS.__getitem__)]
Date = Annotated[int, Field(r"[a-z0-9][a-z0-9 ,/-]{5,24}\d", read=read_date, show=show_date)]
Time = Annotated[int, Field("[a-z0-9][a-z0-9 ,:]{5,30}[a-z0-9]", read=read_time, show=show_time)]
Days = Annotated[
    int, Field(r"\d{1,6}+ days?", read=lambda text: int(text.split()[0]), show=lambda days: counted(days, "day"))
]


class Dated(Kind):
    """an event's date, from that of the event that a sentence links it to, and the days between them"""

    form = "The {event} is [[|on ]]{shift} the {source}[[ ({days})|]]: [[{named} |{named}, |]]{day}."
    establishes_first = True

    event: Event
    shift: Relation
    source: Event
    day: Date
    named: Weekday = None
    days: Days = 0

    def check(self, known: Diary) -> None:
        start, day = known.moment(self.source), known.moment(self.event)
        require(self.day == day, f"the {self.event} is not on {show_date(self.day)}")
        require(self.named in (None, weekday(day)), f"{show_date(day)} is a {WEEKDAYS[weekday(day)]}")
        require(self.days in (0, abs(day - start)), f"the two are not {counted(self.days, 'day')} apart")
        _require_shift(self.shift, start, day)
        known.establish((self.event, ""))
        _need_link(known.problem.links, self.event, self.source)
        known.need_placed(self.source)

    def slipped(self, at: Slipping) -> "Dated":
        """A miscount, which the weekday and the number of days follow unless the sentence names them."""
        by = at.rng.choice((-7, 7) if self.shift.unit in WEEKDAYS else (-2, -1, 1, 2))
        further = by if self.shift.count > 0 else -by
        days = self.days + further if self.days and self.shift.unit not in WEEKDAYS else self.days
        return replace(self, day=self.day + by, named=weekday(self.day + by), days=days)


class Apart(Kind):
    """the days from one event to another, whose dates are known"""

    form = "From the {first} to the {second} is {days}."
    establishes_first = True
    slips = {"days": number_off}

    first: Event
    second: Event
    days: Days

    def check(self, known: Diary) -> None:
        apart = abs(known.moment(self.second) - known.moment(self.first))
        require(self.days == apart, f"the two are not {counted(self.days, 'day')} apart")
        known.establish(frozenset((self.first, self.second)))
        known.need_placed(self.first)
        known.need_placed(self.second)


class Timed(Kind):
    """an event's start, from that of the event that a sentence links it to"""

    form = "The {event} starts {shift} the {source}: {time}, {zone}."
    establishes_first = True
    slips = {"time": _time_off}

    event: Event
    shift: Relation
    source: Event
    time: Time
    zone: Zone

    def check(self, known: Diary) -> None:
        start, time = known.moment(self.source, self.zone), known.moment(self.event, self.zone)
        require(self.time == time, f"the {self.event} does not start on {show_time(self.time)}, {self.zone}")
        _require_shift(self.shift, start, time)
        known.establish((self.event, self.zone))
        _need_link(known.problem.links, self.event, self.source)
        known.need_placed(self.source, self.zone)


class Converted(Kind):
    """an event's start in another time zone"""

    form = "In {zone}, which is {lead} {source}, the {event} starts on {time}."
    establishes_first = True
    slips = {"time": _time_off}

    zone: Zone
    lead: Lead
    source: Zone
    event: Event
    time: Time

    def check(self, known: Diary) -> None:
        start, time = known.moment(self.event, self.source), known.moment(self.event, self.zone)
        require(self.time == time, f"the {self.event} does not start on {show_time(self.time)}, {self.zone}")
        _require_shift(Shift(MINUTE, self.lead), start, time)
        known.establish((self.event, self.zone))
        _need_link(known.problem.zones, self.zone, self.source)
        known.need_placed(self.event, self.source)
