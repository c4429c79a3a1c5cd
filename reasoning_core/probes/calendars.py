"""Probes of `calendar_arithmetic`."""

from collections.abc import Callable, Hashable
from datetime import date

from msgspec.structs import replace

from reasoning_core.core.probes import Boosting, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.quantities import calendars
from reasoning_core.tasks.quantities.calendar_arithmetic import COUNTS, EVENTS
from reasoning_core.tasks.quantities.calendar_steps import DATE, DURATION, TIME, Link, Schedule
from reasoning_core.tasks.quantities.calendars import DAY, MONTH, WEEKDAYS, WORKING_DAY, YEAR, Shift

Change = Callable[[list[Shift]], list[Shift]]
ROUGH_DAYS = {MONTH: 30, YEAR: 365}


def _path(links: tuple[Link, ...], name: str) -> list[Shift]:
    link = next((link for link in links if link.name == name), None)
    return [*_path(links, link.source), link.shift] if link else []


def _followed(moment: int, shifts: list[Shift]) -> int:
    for shift in shifts:
        spare = max(date.fromordinal(moment).day - 28, 0) if shift.unit in ROUGH_DAYS else 0
        moment = shift.applied(moment - spare) + spare
    return moment


def _solving(change: Change) -> Callable[[Schedule], str]:
    def solve(problem: Schedule) -> str:
        moment = _followed(problem.start, change(_path(problem.links, problem.target)))
        if problem.asks == DURATION:
            return str(abs(moment - _followed(problem.start, change(_path(problem.links, problem.origin)))))
        if problem.asks == TIME:
            return calendars.show_time(_followed(moment, _path(problem.zones, problem.asked_zone)))
        return calendars.show_date(moment) if problem.asks == DATE else WEEKDAYS[calendars.weekday(moment)]

    return solve


def _on_dates(change: Change) -> Callable[[Schedule], str | None]:
    """For a change that would leave a chain of times as it is."""
    return lambda problem: None if problem.asks == TIME else _solving(change)(problem)


def _roughly(shifts: list[Shift]) -> list[Shift]:
    return [Shift(DAY, ROUGH_DAYS[shift.unit] * shift.count) if shift.unit in ROUGH_DAYS else shift for shift in shifts]


def _without_weekdays(shifts: list[Shift]) -> list[Shift]:
    """Each link that needs the day of the week becomes its usual number of days."""
    usual = dict.fromkeys(WEEKDAYS, 3.5) | {WORKING_DAY: 1.4}
    return [Shift(DAY, round(usual[shift.unit] * shift.count)) if shift.unit in usual else shift for shift in shifts]


def _as_told(problem: Schedule) -> str:
    told = [Shift(link.shift.unit, link.shift.count * (-1 if link.inverted else 1)) for link in problem.links]
    return _solving(lambda _: told)(replace(problem, asks=DATE) if problem.asks == DURATION else problem)


def _features(problem: Schedule) -> list[float]:
    last = _path(problem.links, problem.target)[-1]
    totals = [sum(link.shift.count for link in problem.links if link.shift.unit == unit) for unit in COUNTS]
    return [calendars.weekday(problem.start), len(problem.links), last.count % 7, last.unit == DAY, *totals]


def _disguised(problem: Schedule, rng: Rng) -> Schedule:
    new = dict(zip(EVENTS, rng.shuffled(EVENTS), strict=True)) | {"": ""}
    links = tuple(rng.shuffled([replace(link, name=new[link.name], source=new[link.source]) for link in problem.links]))
    return replace(
        problem, links=links, anchor=new[problem.anchor], target=new[problem.target], origin=new[problem.origin]
    )


def _structure(problem: Schedule) -> Hashable:
    def tree(name: str) -> str:
        branches = [
            f"{'named' if link.shift.unit in WEEKDAYS else link.shift.unit} {link.shift.count > 0} {tree(link.name)}"
            for link in problem.links
            if link.source == name
        ]
        return f"{name in (problem.target, problem.origin)}({' '.join(sorted(branches))})"

    return problem.asks, len(problem.zones), tree(problem.anchor)


CALENDAR_ARITHMETIC = Probes[Schedule](
    fingerprints={
        "the given date or time": _solving(lambda shifts: []),
        "the first count": lambda problem: str(abs(problem.links[0].shift.count)),
        "boosting on the start and the totals": Boosting(_features),
    },
    weak_solvers={
        "the first half of the chain": _solving(lambda shifts: shifts[: len(shifts) // 2]),
        "the last three links": _solving(lambda shifts: shifts[-3:]),
        "every sentence, as it comes": _as_told,
        "months of 30 days and years of 365": _on_dates(_roughly),
        "months and years first": _on_dates(lambda shifts: sorted(shifts, key=lambda s: s.unit not in ROUGH_DAYS)),
        "all but the first link": _solving(lambda shifts: shifts[1:]),
        "no named weekdays or working days": lambda problem: (
            _solving(_without_weekdays)(problem) if problem.asks in (DATE, DURATION) else None
        ),
        "no time zones": lambda problem: _solving(list)(replace(problem, zones=())) if problem.zones else None,
    },
    disguised=_disguised,
    structure=_structure,
)
