"""The steps of `probability`: the chance of each value after each stage, from those of the stage before."""

import re
from fractions import Fraction
from math import gcd, lcm
from typing import Annotated, Any

from reasoning_core.core.errors import Unreadable
from reasoning_core.core.fields import Field, Slipping
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.kits.expressions.evaluation import Rational, evaluate
from reasoning_core.kits.expressions.parsing import expression_field, read_expression
from reasoning_core.tasks.quantities.chances import CONDITIONAL, EXACT, Chances, Event, Experiment, Outcome


def show_bounds(event: Event, exactly: str = "") -> str:
    if event.least is None or event.most is None:
        return f"at most {event.most}" if event.least is None else f"at least {event.least}"
    return f"{exactly}{event.least}" if event.least == event.most else f"{event.least} to {event.most}"


def _read_event(text: str) -> Event:
    *bounds, stage = map(int, re.findall(r"\d+", text))
    return Event(stage, None if "most" in text.lower() else bounds[0], None if "least" in text.lower() else bounds[-1])


def _value(text: str) -> Rational:
    return evaluate(read_expression(text))


def _fraction_off(text: str, at: Slipping) -> str | None:
    """A nearby numerator, which leaves the fraction below 1 and as far reduced as it was."""
    top, _, bottom = text.partition("/")
    right, whole = int(top), int(bottom or 1)
    near = range(max(right - 9, 1), min(right + 10, whole))
    wrong = [other for other in near if other != right and gcd(other, whole) == gcd(right, whole)]
    return f"{at.rng.choice(wrong)}/{whole}" if wrong else None


EVENT = Field(
    r"(?:(?:exactly |at least |at most |\d{1,3}+ to )?\d{1,3}+) after step \d{1,3}+",
    read=_read_event,
    show=lambda event: f"{show_bounds(event)} after step {event.stage}",
)
Work = Annotated[str, expression_field(read_expression)]
Value = Annotated[str, expression_field(read_expression, r"\d{1,99}+(?:[./]\d{1,99}+)?")]


class KnownChances(Ledger[Experiment, Any]):
    def __init__(self, problem: Experiment) -> None:
        super().__init__(problem)
        self.chances = Chances(problem.start, problem.others, problem.stages)

    def chance(self, outcome: Outcome) -> Fraction:
        if not all(0 < event.stage <= len(self.problem.stages) for event in outcome if event):
            raise Unreadable("the problem has no such step")
        return self.chances.of(outcome)

    def need_chance(self, outcome: Outcome) -> None:
        self.need(outcome, "a chance that it rests on has not been worked out")

    def support(self, answer: Any) -> None:
        asks, events = self.problem.asks, self.problem.events
        fact = Outcome(*events) if asks == EXACT else (Given, *events) if asks == CONDITIONAL else Compared
        self.need(fact, "what is asked has not been worked out")


def _require_value(work: str, shown: str, value: Fraction) -> None:
    require(not work or _value(work) == _value(shown), f"{work} is not {shown}")
    require(_value(shown) == value, f"the chance is not {shown}")


class Chance(Kind):
    """the chance that the score, or the count that is asked about, has this value or range after a step"""

    form = "P({event}[[ and {earlier}|]]) = [[{work} = |]]{value}"
    establishes_first = True
    slips = {"value": _fraction_off}

    event: Annotated[Event, EVENT]
    value: Value
    earlier: Annotated[Event | None, EVENT] = None
    work: Work = ""

    def check(self, known: KnownChances) -> None:
        outcome, stage = Outcome.of_both(self.event, self.earlier), self.event.stage
        _require_value(self.work, self.value, known.chance(outcome))
        known.establish(outcome)
        parts = [part for part, _ in known.chances.parts(outcome) if part.event.stage]
        if not self.earlier and not all(part in known for part in parts):
            # One minus the chances of the other values does as well.
            others = [
                Event(stage, value, value) for value in known.chances.weights(stage) if not self.event.holds(value)
            ]
            parts = list(map(Outcome, others)) if all(Outcome(other) in known for other in others) else parts
        for part in parts:
            known.need_chance(part)


class Given(Kind):
    """a conditional chance: that of both events, divided by that of the condition"""

    form = "P({event} [[given|{bar}]] {condition}) = [[{work} = |]]{value}"
    establishes_first = True
    slips = {"value": _fraction_off}

    event: Annotated[Event, EVENT]
    condition: Annotated[Event, EVENT]
    value: Value
    work: Work = ""
    bar: Annotated[str, Field(r"\|", rare=True)] = ""

    def check(self, known: KnownChances) -> None:
        both, condition = Outcome.of_both(self.event, self.condition), Outcome(self.condition)
        require(known.chance(condition), "the condition cannot happen")
        _require_value(self.work, self.value, known.chance(both) / known.chance(condition))
        known.establish((Given, self.event, self.condition))
        known.need_chance(both)
        known.need_chance(condition)


class Compared(Kind):
    """the chances of the two events, written so that they can be compared"""

    form = "Over one denominator, A has {first} and B has {second}"
    establishes_first = True
    slips = {"first": _fraction_off, "second": _fraction_off}

    first: Value
    second: Value

    def check(self, known: KnownChances) -> None:
        if known.problem.asks in (EXACT, CONDITIONAL):
            raise Unreadable("the problem compares no events")
        outcomes = list(map(Outcome, known.problem.events))
        for shown, outcome in zip((self.first, self.second), outcomes, strict=True):
            _require_value("", shown, known.chance(outcome))
        known.establish(Compared)
        for outcome in outcomes:
            known.need_chance(outcome)


def derivation(problem: Experiment, chances: Chances) -> list[Kind]:
    events = problem.events
    goals = (
        [Outcome.of_both(*events), Outcome(events[1])] if problem.asks == CONDITIONAL else list(map(Outcome, events))
    )
    parts: dict[Outcome, list[tuple[Outcome, str]]] = {}
    waiting = list(goals)
    for outcome in waiting:
        if outcome not in parts:
            parts[outcome] = list(chances.parts(outcome))
            waiting += [part for part, _ in parts[outcome] if part.event.stage]
    steps: list[Kind] = []
    lines: dict[Outcome, int] = {}
    shown: dict[Outcome, str] = {}
    for outcome in sorted(parts, key=_turn):
        terms = [" * ".join(filter(None, (shown.get(part), move))) for part, move in parts[outcome]]
        cites = tuple([lines[part] for part, _ in parts[outcome] if part.event.stage])
        work, value = " + ".join(terms), str(chances.of(outcome))
        lines[outcome], shown[outcome] = len(steps), value
        steps.append(Chance(outcome.event, value, outcome.earlier, "" if work == value else work, cites=cites))
    if problem.asks == EXACT:
        return steps
    (first, second), cites = map(chances.of, goals), tuple([lines[goal] for goal in goals])
    if problem.asks == CONDITIONAL:
        return [*steps, Given(events[0], events[1], str(first / second), f"({first}) / ({second})", cites=cites)]
    common = lcm(first.denominator, second.denominator)
    return [*steps, Compared(f"{first * common}/{common}", f"{second * common}/{common}", cites=cites)]


def _turn(outcome: Outcome) -> tuple[bool, int, bool, int]:
    """Single events come before joint ones, and single values before their stage's ranges."""
    event = outcome.event
    return bool(outcome.earlier), event.stage, event.least != event.most, event.least or 0
