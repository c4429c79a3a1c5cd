"""What the calendar and a schedule decide of the dates and times in free text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.mentions import any_of, opens_clause, subject
from reasoning_core.kits.statements import END, NEGATION, START, decided
from reasoning_core.tasks.quantities.calendar_steps import TIME, Schedule, placed
from reasoning_core.tasks.quantities.calendars import MINUTES_A_DAY, MONTHS, WEEKDAYS, Shift, read_date, weekday

_WEEKDAY = any_of([*WEEKDAYS, *(name[:3] for name in WEEKDAYS)])
_MONTH = any_of([*MONTHS, *(name[:3] for name in MONTHS)])
_DAY = r"\b\d{1,2}(?:st|nd|rd|th)?\b"
_DAY_AND_MONTH = rf"(?:{_DAY} {_MONTH}|{_MONTH} {_DAY})"
_DATE = rf"{_DAY_AND_MONTH},? \d{{4}}\b"
_CLOCK = r"\b(?:[01]\d|2[0-3]):[0-5]\d\b"
_ON = rf"(?:(?P<weekday>{_WEEKDAY}),? (?:at )?)?"
_MOMENT = re.compile(rf"{_DAY_AND_MONTH}(?:,? \d{{4}})?|\d\d?:\d\d|\([^()]*+\)")
_NAMED_DAYS = (
    # A date that opens the next clause does not go with the weekday before it.
    re.compile(rf"(?P<weekday>{_WEEKDAY})(?: |, (?!{_DATE}(?::| is| was| falls| [-+=(→])))(?P<date>{_DATE})"),
    re.compile(rf"{START}(?P<date>{_DATE})(?: is a| was a| falls on a| is| \() ?(?P<weekday>{_WEEKDAY}){END}"),
)
_SHIFTED = re.compile(
    rf"(?:{START}|(?<== )){_ON}(?P<start>{_DATE}) (?P<sign>[-+]) (?P<count>\d{{1,4}}) (?P<unit>day|week|month|year)s?"
    rf" (?:=|→|is) (?:{_WEEKDAY},? )?(?P<end>{_DATE}){END}"
)
_LARGE_SUM = re.compile(r"[-+\d ]++= ?(?:[7-9]\d|[1-9]\d\d)")


def _is_named(day: int, name: str | None) -> bool:
    return not name or WEEKDAYS[day].lower().startswith(name.lower())


def _falls_on(match: re.Match[str]) -> bool | None:
    with suppress(Unreadable):
        return _is_named(weekday(read_date(match["date"])), match["weekday"])
    return None


def _arrives(match: re.Match[str]) -> bool | None:
    """Days may be loose for working days, so a sentence that speaks of those is left alone."""
    with suppress(Unreadable, ValueError):
        shift = Shift(match["unit"], int(match["sign"] + match["count"]))
        if not re.search("working|business|weekday", match.string):
            return shift.applied(read_date(match["start"])) == read_date(match["end"])
    return None


class ScheduleFacts(Facts):
    def __init__(self, problem: Schedule) -> None:
        self._problem = problem
        self._moments = placed(problem.anchor, problem.start, problem.links)
        self._offsets = placed(problem.home_zone, 0, problem.zones)
        self._event = re.compile(any_of(self._moments))
        when = rf"(?P<clock>{_CLOCK})" if problem.asks == TIME else rf"(?P<day>{_DAY_AND_MONTH})(?P<year>,? \d{{4}})?"
        self._form = re.compile(
            rf"{subject(self._event.pattern)}(?: (?:is|falls|starts|begins)(?: on| at)?|(?P<how>(?:[: ].{{1,120}}?)?)"
            rf"(?::| =| →|(?<=later), on|(?<=earlier), on)) {_ON}{when}"
            r"(?:,? (?P<zone>[A-Z][a-z]++) time| \([A-Za-z ]{1,20}\))?\.?$"
        )

    def is_arithmetic(self, text: str) -> bool:
        """Days, months, hours and minutes wrap, so that `28 + 5 = 2` may be right."""
        return "*" in text or "mod" in text or bool(_LARGE_SUM.fullmatch(text))

    def statements(self, sentence: str) -> Iterator[Statement]:
        if not NEGATION.search(sentence):
            for form in _NAMED_DAYS:
                yield from decided(form, sentence, _falls_on)
            yield from decided(_SHIFTED, sentence, _arrives)
            yield from decided(self._form, sentence, self._is_placed)

    def _is_placed(self, match: re.Match[str]) -> bool | None:
        event, how = match["subject"].lower(), match["how"] or ""
        if event not in self._moments or not opens_clause(match) or "UTC" in match.string:
            return None
        if self._fits(event, match):
            return True
        is_of_another = any(self._fits(other.lower(), match) for other in self._event.findall(how))
        return False if self._is_whole_link(event, how) and not is_of_another else None

    def _fits(self, event: str, match: re.Match[str]) -> bool:
        """A time may be that of any zone of the problem."""
        moment = self._moments[event]
        if self._problem.asks == TIME:
            times = [divmod(moment + offset, MINUTES_A_DAY) for offset in self._offsets.values()]
            stated = int(match["clock"][:2]) * 60 + int(match["clock"][3:])
            return any(minutes == stated and _is_named(day % 7, match["weekday"]) for day, minutes in times)
        with suppress(Unreadable):
            return read_date(match["day"] + (match["year"] or f" {date.fromordinal(moment).year}")) == moment
        return False

    def _is_whole_link(self, event: str, how: str) -> bool:
        """Whether the working covers all the way from a neighbour, and does not stop at the end of a month, say."""
        counts = [int(count) for count in re.findall("[0-9]+", _MOMENT.sub(" ", how))]
        if not counts:
            return not how or bool(re.search(rf"(?:first|last|next) {_WEEKDAY} (?:after|before)", how))
        for link in self._problem.links:
            if event in (link.name, link.source):
                count, span = abs(link.shift.count), abs(self._moments[link.name] - self._moments[link.source])
                if counts in ([count], [span], [part for part in divmod(count, 60) if part]):
                    return True
        return False
