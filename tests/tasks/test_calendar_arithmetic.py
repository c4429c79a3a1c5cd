from datetime import date, timedelta

import msgspec
import pytest

import reasoning_core as rc
from reasoning_core.core.grader import Grader
from reasoning_core.core.trace_check import check_reply
from reasoning_core.tasks.quantities.calendar_arithmetic import TASK
from reasoning_core.tasks.quantities.calendar_steps import Link, Schedule
from reasoning_core.tasks.quantities.calendars import WEEKDAYS, Shift

LEAP_EVE = date(2024, 2, 27).toordinal()
DATES = Schedule(
    "date",
    "gala",
    LEAP_EVE,
    (Link("quiz", "fair", Shift("month", 1), True, 0), Link("fair", "gala", Shift("working day", 4), False, 0)),
    "quiz",
    0,
)
TIMES = Schedule(
    "time",
    "gala",
    6 * 1440 + 22 * 60,
    (Link("quiz", "gala", Shift("minute", 90), False, 0),),
    "quiz",
    0,
    zones=(Link("Tokyo time", "Lima time", Shift("minute", 840), False, 0),),
    home_zone="Lima time",
    asked_zone="Tokyo time",
)
FAIR = "The fair is 4 working days after the gala (6 days): Monday 4 March 2024."
QUIZ = "The quiz is 1 month after the fair: April 4, 2024"


def report(problem, answer, *lines):
    return check_reply(Grader(TASK, problem, answer), "\n".join([*lines, f"Answer: {answer}"]))


def walked(start, count, counts):
    day, way = date.fromordinal(start), timedelta(1 if count > 0 else -1)
    for _ in range(abs(count)):
        day += way
        while not counts(day):
            day += way
    return day.toordinal()


@pytest.mark.parametrize("start", range(LEAP_EVE, LEAP_EVE + 7))
def test_shifts_agree_with_walking_a_day_at_a_time(start):
    for count in [*range(-12, 0), *range(1, 13)]:
        assert Shift("working day", count).applied(start) == walked(start, count, lambda day: day.weekday() < 5)
    for number, name in enumerate(WEEKDAYS):
        for way in (1, -1):
            assert Shift(name, way).applied(start) == walked(start, way, lambda day, n=number: day.weekday() == n)


@pytest.mark.parametrize(
    ("unit", "count", "end"),
    [
        ("month", -14, "2022-12-27"),
        ("year", 1, "2025-02-27"),
        ("own_day", 1, "2024-03-25"),
        ("own_month", 1, "2024-02-29"),
    ],
)
def test_shifts_by_the_calendar(unit, count, end):
    assert Shift(unit, count).applied(LEAP_EVE) == date.fromisoformat(end).toordinal()


def test_dates_are_checked_line_by_line():
    assert report(DATES, "4 April 2024", FAIR, QUIZ).sound
    assert report(DATES, "4 April 2024", QUIZ).steps[0].skips
    for wrong in (
        FAIR.replace("Monday", "Friday"),
        FAIR.replace("6 days", "4 days"),
        FAIR.replace("4 March", "5 March"),
    ):
        step = report(DATES, "4 April 2024", wrong).steps[0]
        assert step.verdict == "invalid" and not step.skips


def test_a_time_may_be_converted_first():
    converted = "In Tokyo time, which is 14 hours ahead of Lima time, the gala starts on Monday at 12:00."
    moved = "The quiz starts 1 hour 30 minutes after the gala: Monday 1:30 pm, Tokyo time."
    assert report(TIMES, "Monday at 13:30", converted, moved).sound
    assert report(TIMES, "Monday at 13:30", moved).steps[0].skips


@pytest.mark.parametrize(
    ("problem", "answer", "right", "wrong"),
    [
        (
            DATES,
            "14 April 2024",
            ["2024-04-14", "April 14th, 2024", "Sunday, the 14th of Apr. 2024", "14/04/2024", "4/14/2024"],
            ["Monday 14 April 2024", "14 April", "14 April 2024 or 15 April 2024", "31 April 2024", "14 April 2024?"],
        ),
        (DATES, "3 April 2024", ["03 april 2024"], ["03/04/2024"]),
        (
            TIMES,
            "Monday at 13:30",
            ["Mon 13:30", "1:30 p.m. on Monday", "Monday, 13:30 (Tokyo time)"],
            ["13:30", "Monday 1:30", "Monday 13:30 Lima time", "Monday 13:30 or 14:30"],
        ),
        (TIMES, "Monday at 00:00", ["Monday 12 am", "Monday 0:00"], ["Monday noon"]),
        (
            msgspec.structs.replace(DATES, asks="weekday"),
            "Thursday",
            ["on a thursday", "Thurs."],
            ["Thursday or Friday"],
        ),
        (msgspec.structs.replace(DATES, asks="duration"), "37", ["37 days"], ["37 weeks"]),
    ],
)
def test_spellings(problem, answer, right, wrong):
    grader = Grader(TASK, problem, answer)
    assert [reply for reply in right + wrong if grader.grade(f"<answer>{reply}</answer>").correct] == right


@pytest.mark.parametrize("variant", TASK.spec.variants)
def test_the_highest_level_is_sound(variant):
    row = rc.generate("calendar_arithmetic", 20, variant=variant)
    assert rc.check_trace(row, row["trace"]).sound
