"""The problems of `probability`: random stages that each change one number, such as a score or a count of hearts."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from msgspec import Struct

URNS, DICE, CARDS = SETTINGS = ("urns", "dice", "cards")
EXACT, CONDITIONAL, LIKELIER = QUESTIONS = ("exact", "conditional", "likelier")


class Move(NamedTuple):
    after: int
    ways: int
    """Out of the stage's equally likely outcomes."""
    work: str


def _one_draw(marked: int, size: int) -> list[Move]:
    """Each move gives how many marked things are drawn."""
    return [Move(1, marked, f"{marked}/{size}"), Move(0, size - marked, f"{size - marked}/{size}")]


def _two_draws(marked: int, size: int) -> list[Move]:
    other, left = size - marked, size - 1
    return [
        Move(2, marked * (marked - 1), f"({marked}/{size} * {marked - 1}/{left})"),
        Move(1, 2 * marked * other, f"(2 * {marked}/{size} * {other}/{left})"),
        Move(0, other * (other - 1), f"({other}/{size} * {other - 1}/{left})"),
    ]


class Roll(Struct, frozen=True, tag=True):
    """A test with dice. Passing it gains points, and failing it may cost one, down to none."""

    action: str
    sides: int
    target: int
    gain: int
    costs: bool
    form: int

    def moves(self, score: int, held: int) -> list[Move]:
        sides, target = self.sides, self.target
        outcomes = sides * sides if self.action in ("total", "either") else sides
        match self.action:
            case "high":
                passes = sides - target + 1
            case "low":
                passes = target
            case "multiple":
                passes = sides // target
            case "beat":
                passes = max(sides - score, 0)
            case "either":
                passes = outcomes - (target - 1) ** 2
            case _:
                passes = sum([min(max(first + sides - target + 1, 0), sides) for first in range(1, sides + 1)])
        passed, failed = _one_draw(passes, outcomes)
        return [passed._replace(after=score + self.gain), failed._replace(after=max(score - self.costs, 0))]

    @property
    def growth(self) -> int:
        return 0


class Handling(Struct, frozen=True, tag=True):
    """A draw from what is held, which is an urn or a hand. The number that it changes counts the marked things."""

    action: str
    amount: int
    form: int

    def moves(self, marked: int, held: int) -> list[Move]:
        amount = self.amount
        if self.action == "remove":
            draws = _two_draws(marked, held) if amount == 2 else _one_draw(marked, held)
            return [move._replace(after=marked - move.after) for move in draws]
        if_marked, if_not = {"same": (amount, 0), "opposite": (0, amount), "swap": (-1, 1)}[self.action]
        hit, miss = _one_draw(marked, held)
        return [hit._replace(after=marked + if_marked), miss._replace(after=marked + if_not)]

    @property
    def growth(self) -> int:
        return {"remove": -self.amount, "swap": 0}.get(self.action, self.amount)


class Taking(Struct, frozen=True, tag=True):
    """A draw into the hand from a new pile. To `prefer` is to see two cards and keep one, marked if possible."""

    action: str
    amount: int
    marked: int
    others: int
    form: int

    def moves(self, marked: int, held: int) -> list[Move]:
        size = self.marked + self.others
        draws = (
            _one_draw(self.marked, size)
            if self.action == "take" and self.amount == 1
            else _two_draws(self.marked, size)
        )
        if self.action == "prefer":
            neither = draws[-1]
            draws = [Move(1, size * (size - 1) - neither.ways, f"(1 - {neither.work[1:]}"), neither]
        return [move._replace(after=marked + move.after) for move in draws]

    @property
    def growth(self) -> int:
        return self.amount


Stage = Roll | Handling | Taking


class Event(Struct, frozen=True):
    """After this many stages, the number is within these bounds."""

    stage: int
    least: int | None
    most: int | None

    def holds(self, value: int) -> bool:
        return (self.least is None or value >= self.least) and (self.most is None or value <= self.most)


class Experiment(Struct, frozen=True):
    setting: str
    asks: str
    start: int
    """The score, or the marked things, at the start."""
    others: int
    """The other things that are held at the start."""
    stages: tuple[Stage, ...]
    events: tuple[Event, ...]
    """The event asked for, and then its condition; or the two to compare."""
    person: str
    kinds: tuple[str, ...]
    """The marked colour or suit, and the other."""
    vessel: str = ""
    item: str = ""


class Outcome(NamedTuple):
    """An event, alone or together with one that is no later."""

    event: Event
    earlier: Event | None = None

    @classmethod
    def of_both(cls, one: Event, other: Event | None) -> "Outcome":
        return cls(other, one) if other and other.stage > one.stage else cls(one, other)


class Chances:
    """The exact probabilities of an experiment. Weights are whole numbers over one denominator a stage."""

    def __init__(self, start: int, others: int, stages: tuple[Stage, ...]) -> None:
        self.moves: list[dict[int, list[Move]]] = []
        """For each stage, the possible moves from each value that can be reached before it."""
        self.denominators = [1]
        weights, held = [{start: 1}], start + others
        for stage in stages:
            moves = {value: [move for move in stage.moves(value, held) if move.ways] for value in weights[-1]}
            self.moves.append(moves)
            self.denominators.append(self.denominators[-1] * sum([move.ways for move in next(iter(moves.values()))]))
            weights.append(_advanced(weights[-1], moves))
            held += stage.growth
        self._weights: dict[Event | None, list[dict[int, int]]] = {None: weights}

    def weights(self, stage: int, earlier: Event | None = None) -> dict[int, int]:
        """The weight of each value after a stage, in rising order, over the runs in which `earlier` holds."""
        if earlier not in self._weights and earlier:
            *before, last = self._weights[None][: earlier.stage + 1]
            weights = [*before, {value: weight for value, weight in last.items() if earlier.holds(value)}]
            for moves in self.moves[earlier.stage :]:
                weights.append(_advanced(weights[-1], moves))
            self._weights[earlier] = weights
        return self._weights[earlier][stage]

    def weight(self, outcome: Outcome) -> int:
        event, weights = outcome.event, self.weights(outcome.event.stage, outcome.earlier)
        if event.least is not None and event.least == event.most:
            return weights.get(event.least, 0)
        return sum([weight for value, weight in weights.items() if event.holds(value)])

    def of(self, outcome: Outcome) -> Fraction:
        return Fraction(self.weight(outcome), self.denominators[outcome.event.stage])

    def parts(self, outcome: Outcome) -> Iterator[tuple[Outcome, str]]:
        """The outcomes whose chances add up to this one's, each with the chance of a move to multiply it by, if any."""
        event, earlier = outcome
        if event.least != event.most or (earlier and earlier.stage == event.stage):
            for value in self.weights(event.stage, earlier):
                if event.holds(value):
                    yield _exactly(event.stage, value, earlier), ""
            return
        stage = event.stage - 1
        for value in self.weights(stage, earlier):
            for move in self.moves[stage][value]:
                if move.after == event.least:
                    yield _exactly(stage, value, earlier), move.work


def _exactly(stage: int, value: int, earlier: Event | None) -> Outcome:
    return Outcome(Event(stage, value, value), earlier if earlier and earlier.stage < stage else None)


def _advanced(weights: dict[int, int], moves: dict[int, list[Move]]) -> dict[int, int]:
    after: dict[int, int] = {}
    for value, weight in weights.items():
        for move in moves[value]:
            after[move.after] = after.get(move.after, 0) + weight * move.ways
    return dict(sorted(after.items()))
