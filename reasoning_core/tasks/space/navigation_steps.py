"""The steps of a walk: offsets at the start, each turn and move, and the offset at the end."""

from typing import Annotated, Any

from reasoning_core.core.fields import Field, Integer, Slipping
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.steps import needed
from reasoning_core.core.task import Solved
from reasoning_core.tasks.space.walks import COMPASS, OWN_WAYS, Offset, Outcome, Outing, Run, read_offset, starts_from

_WAY = "|".join(COMPASS)
_PART = rf"\d{{1,9}} (?:{_WAY})"
Heading = Annotated[int, Field(_WAY, read=lambda text: COMPASS.index(text.lower()), show=COMPASS.__getitem__)]
Shift = Annotated[
    Offset,
    Field(rf"{_PART}(?:(?:, ?| and ){_PART})?", lambda text: read_offset(text.replace(" and ", ",")), Offset.text),
]
Thing = Annotated[
    str,
    Field("(?:the )?[a-z]{1,20}", read=lambda text: text.lower() if " " in text else text.capitalize()),
]


def _offset_off(offset: Offset, at: Slipping) -> Offset | None:
    """One part is 1 or 2 out, or goes the opposite way."""
    if not (axes := [axis for axis, size in offset._asdict().items() if size]):
        return None
    size = getattr(offset, axis := at.rng.choice(axes))
    return offset._replace(**{axis: at.rng.choice([off for off in (size - 2, size - 1, size + 1, -size) if off])})


def _heading_off(heading: int, at: Slipping) -> int:
    return (heading + at.rng.between(1, 3)) % 4


def _pair(*things: str) -> frozenset[str]:
    return frozenset(things)


class Chart(Ledger[Outing, Any]):
    """A fact is the place of an action that has been followed, or a time with a pair of things."""

    def __init__(self, problem: Outing) -> None:
        super().__init__(problem)
        self.links = problem.links()
        self.run = Run(problem)

    def at_start(self, thing: str, origin: str) -> Offset:
        for name in thing, origin:
            require(name in self.links, f"the story has nothing called {name}")
        return starts_from(origin, self.links)[thing].offset

    def knows_start(self, thing: str, origin: str) -> bool:
        return thing in self.links[origin] or ("start", _pair(thing, origin)) in self

    def need_start(self, thing: str, origin: str) -> None:
        if thing != origin and thing not in self.links[origin]:
            self.need(("start", _pair(thing, origin)), f"{thing} has not been placed from {origin}")

    def outcome(self, number: int, walker: str, moves: bool) -> Outcome:
        actions = self.problem.actions
        fits = 1 <= number <= len(actions) and (actions[number - 1].walker, actions[number - 1].moves) == (
            walker,
            moves,
        )
        require(fits, f"{walker} does not {'move' if moves else 'turn'} in action {number}")
        return self.run.outcomes[number - 1]

    def need_actions(self, *places: int | None) -> None:
        for place in places:
            if place is not None:
                self.need(place, f"action {place + 1} has not been followed")

    def support(self, answer: Any) -> None:
        outing = self.problem
        self.need(("end", _pair(outing.target, outing.origin)), "the offset at the end has not been found")
        if outing.question == "viewpoint":
            self.need_actions(self.run.last_turn.get(outing.origin))


class AtStart(Kind):
    """where one thing is from another, such as `2 north, 5 west`, as the sum of two known offsets"""

    form = "At the start, {thing} is {offset} of {origin}"
    slips = {"offset": _offset_off}

    thing: Thing
    offset: Shift
    origin: Thing

    def check(self, known: Chart) -> None:
        thing, origin = self.thing, self.origin
        require(self.offset == known.at_start(thing, origin), f"that is not where {thing} is from {origin}")
        between = (via for via in known.links if known.knows_start(thing, via) and known.knows_start(via, origin))
        via = next(between, origin)
        known.need_start(thing, via)
        known.need_start(via, origin)
        known.establish(("start", _pair(thing, origin)))


class Turn(Kind):
    """the way that a walker faces after a turn, once the heading that it counts from is known"""

    form = "In action {number}, {walker} turns to face {heading}"
    slips = {"heading": _heading_off}

    number: Integer
    walker: Thing
    heading: Heading

    def check(self, known: Chart) -> None:
        outcome = known.outcome(self.number, self.walker, moves=False)
        require(self.heading == outcome.heading, f"{self.walker} does not then face {COMPASS[self.heading]}")
        known.need_actions(*outcome.rests_on)
        known.establish(self.number - 1)


class Move(Kind):
    """a move by the compass, and the sum of that walker's moves so far"""

    form = "In action {number}, {walker} goes {move}, making {total} in all"
    slips = {"total": _offset_off}

    number: Integer
    walker: Thing
    move: Shift
    total: Shift

    def check(self, known: Chart) -> None:
        outcome = known.outcome(self.number, self.walker, moves=True)
        require(self.move == outcome.move, f"{self.walker} does not go {self.move.text()}")
        require(self.total == outcome.total, f"the moves do not add up to {self.total.text()}")
        known.need_actions(*outcome.rests_on)
        known.establish(self.number - 1)


class AtEnd(Kind):
    """the offset at the start, plus the first thing's moves, less the second's"""

    form = "At the end, {thing} is {offset} of {origin}"
    slips = {"offset": _offset_off}

    thing: Thing
    offset: Shift
    origin: Thing

    def check(self, known: Chart) -> None:
        thing, origin, run = self.thing, self.origin, known.run
        offset = run.at_end(thing, origin, known.at_start(thing, origin))
        require(self.offset == offset, f"that is not where {thing} is from {origin}")
        known.need_start(thing, origin)
        known.need_actions(run.last_move.get(thing), run.last_move.get(origin))
        known.establish(("end", _pair(thing, origin)))


RULES = Kinds(Chart, AtStart, Turn, Move, AtEnd)


def _placing(outing: Outing) -> tuple[Offset, list[Kind]]:
    """Where the target starts from the origin, and the steps along the placements that join them."""
    starts = starts_from(outing.origin, outing.links())
    route = [outing.target]
    while starts[route[-1]].found_from != outing.origin:
        route.append(starts[route[-1]].found_from)
    steps: list[Kind] = [
        AtStart(thing, starts[thing].offset, outing.origin, cites=(place - 1,) if place else ())
        for place, thing in enumerate(reversed(route[:-1]))
    ]
    return starts[outing.target].offset, steps


def solve(outing: Outing) -> Solved[Outing, Kind]:
    target, origin, run = outing.target, outing.origin, Run(outing)
    at_start, steps = _placing(outing)
    placed = [len(steps) - 1] if steps else []
    moves = [run.last_move[thing] for thing in (target, origin) if thing in run.last_move]
    turns = [run.last_turn[origin]] if outing.question == "viewpoint" and origin in run.last_turn else []
    lines: dict[int, int] = {}
    for place in sorted(needed([outcome.rests_on for outcome in run.outcomes], moves + turns)):
        action, outcome, lines[place] = outing.actions[place], run.outcomes[place], len(steps)
        cites = tuple([lines[earlier] for earlier in outcome.rests_on])
        if action.moves:
            steps.append(Move(place + 1, action.walker, outcome.move, outcome.total, cites=cites))
        else:
            steps.append(Turn(place + 1, action.walker, outcome.heading, cites=cites))
    offset = run.at_end(target, origin, at_start)
    steps.append(AtEnd(target, offset, origin, cites=(*placed, *[lines[place] for place in moves])))
    if outing.question == "taxicab":
        answer = str(abs(offset.east) + abs(offset.north))
    else:
        answer = (
            offset.text() if outing.question == "compass" else offset.seen_facing(run.headings[origin]).text(OWN_WAYS)
        )
    return Solved(outing, answer, steps, range(len(steps)))
