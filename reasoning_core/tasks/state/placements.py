"""The world of `object_tracking`: what each event does to where things are, and the steps that say so."""

from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec import Struct

from reasoning_core.core.fields import Integer, Slipping
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.tasks.state.rotations import rotated
from reasoning_core.tasks.state.telling import Name, the

Action = Literal["rotate", "trade", "join", "insert", "unpack"]


class Event(Struct, frozen=True, array_like=True):
    """A holder is a spot or a container. By action, `names` are:

    - rotate: holders, whose contents each go to the next;
    - trade: things, which each take the place of the next;
    - join: a thing, and the thing that it is put beside;
    - insert: a thing, and the container that it is put into;
    - unpack: a thing, which is put beside the container that it was in.
    """

    action: Action
    names: tuple[str, ...]


class Tracking(Struct, frozen=True):
    spots: tuple[str, ...]
    start: dict[str, str]
    """The holder of each thing."""
    events: tuple[Event, ...]
    asked: str
    when: int
    """The question is about the moment after this many events."""
    containers: tuple[str, ...] = ()
    setting: str = "team"
    actor: str = ""
    voice: int = 0

    @property
    def vocabulary(self) -> tuple[str, ...]:
        return (*self.spots, *self.start)


class Placement(Struct, gc=False):
    """The event numbered `step`, or the start, put a thing directly on or in a holder."""

    step: int
    thing: str
    holder: str
    premises: tuple["Placement", ...] = ()
    indirections: int = 0
    """How many of the events behind this one name a thing or a container, and not spots."""


State = dict[str, Placement]


def opening_state(start: Mapping[str, str]) -> State:
    return {thing: Placement(0, thing, holder) for thing, holder in start.items()}


def after(state: State, event: Event, step: int) -> State:
    names, new = event.names, state.copy()

    def place(thing: str, holder: str, *premises: Placement) -> None:
        new[thing] = Placement(step, thing, holder, premises, 1 + sum([old.indirections for old in premises]))

    if event.action == "rotate":
        indirect = names[0] in state
        for thing, old in state.items():
            if old.holder in names:
                new[thing] = Placement(step, thing, rotated(old.holder, names), (old,), old.indirections + indirect)
    elif event.action == "insert":
        place(names[0], names[1])
    elif event.action == "unpack":
        container = state[state[names[0]].holder]
        place(names[0], container.holder, state[names[0]], container)
    else:
        for thing in names if event.action == "trade" else names[:1]:
            other = state[rotated(thing, names)]
            place(thing, other.holder, other)
    return new


def history(problem: Tracking) -> list[State]:
    """The state at the start, and after each event."""
    states = [opening_state(problem.start)]
    for step, event in enumerate(problem.events, 1):
        states.append(after(states[-1], event, step))
    return states


def outwards(state: State, thing: str) -> list[Placement]:
    """The placement of a thing, and of each container around it. The last holder is a spot."""
    found = [state[thing]]
    while found[-1].holder in state:
        found.append(state[found[-1].holder])
    return found


class Whereabouts(Ledger[Tracking, str]):
    """A fact is a step with a thing that it placed, or a step with a thing and a holder that is around it."""

    def __init__(self, problem: Tracking) -> None:
        super().__init__(problem)
        self.states = history(problem)

    def up_to(self, step: int, thing: str, holder: str) -> list[Placement]:
        """The placements from a thing outwards to a holder, or none if the thing is not there."""
        require(0 <= step < len(self.states), f"there is no step {step}")
        require(thing in self.problem.start, f"{the(thing)} is not a thing that moves")
        around = outwards(self.states[step], thing)
        holders = [placement.holder for placement in around]
        return around[: holders.index(holder) + 1] if holder in holders else []

    def need_all(self, placements: Iterable[Placement]) -> None:
        for placement in placements:
            if placement.step:
                fault = f"no line says where step {placement.step} takes {the(placement.thing)}"
                self.need((placement.step, placement.thing), fault)

    def accept(self, step: int, placements: list[Placement]) -> None:
        """One line either follows one placement, or reads off several that are known."""
        first, last = placements[0], placements[-1]
        if first is last:
            self.need_all(first.premises)
            self.establish((first.step, first.thing))
        else:
            self.need_all(placements)
            self.establish((step, first.thing, last.holder))

    def support(self, answer: str) -> None:
        when, asked = self.problem.when, self.problem.asked
        around = outwards(self.states[when], asked)
        if len(around) == 1:
            self.need_all(around)
        else:
            self.need((when, asked, answer), f"no line says where {the(asked)} is after step {when}")


def _elsewhere(holder: str, at: Slipping) -> str | None:
    """Another holder of the same sort, which has the thing neither before the step nor after it."""
    problem, step = at.problem, at.step
    moments = history(problem)[step.step - 1 : step.step + 1]
    taken = {step.thing} | {placement.holder for state in moments for placement in outwards(state, step.thing)}
    others = [name for name in (problem.spots if holder in problem.spots else problem.containers) if name not in taken]
    return at.rng.choice(others) if others else None


class Taken(Kind):
    """the spot, person or container to which one step takes a thing"""

    form = "Step {step} [[takes|moves]] {thing} [[to|into]] {holder}."
    slips = {"holder": _elsewhere}

    step: Integer
    thing: Name
    holder: Name

    def check(self, known: Whereabouts) -> None:
        placements = known.up_to(self.step, self.thing, self.holder)
        moved = self.step and any(placement.step == self.step for placement in placements)
        require(moved, f"step {self.step} does not take {the(self.thing)} to {the(self.holder)}")
        known.accept(self.step, placements)


class Located(Kind):
    """where a thing is, given where the containers around it are"""

    form = "[[So |]]after step {step}, {thing} is [[at|on|in|inside|with]] {holder}."
    slips = {"holder": _elsewhere}

    step: Integer
    thing: Name
    holder: Name

    def check(self, known: Whereabouts) -> None:
        placements = known.up_to(self.step, self.thing, self.holder)
        require(placements, f"{the(self.thing)} is not at {the(self.holder)} then")
        known.accept(self.step, placements)


def derivation(state: State, thing: str, when: int) -> list[Kind]:
    """The placements that the thing's spot depends on, in the order of the story."""
    around = outwards(state, thing)
    needed: dict[tuple[int, str], Placement] = {}
    waiting = around.copy()
    while waiting:
        placement = waiting.pop()
        if placement.step and (placement.step, placement.thing) not in needed:
            needed[placement.step, placement.thing] = placement
            waiting += placement.premises
    lines = {fact: line for line, fact in enumerate(sorted(needed))}

    def cited(placements: Iterable[Placement]) -> tuple[int, ...]:
        return tuple([lines[old.step, old.thing] for old in placements if old.step])

    steps: list[Kind] = [Taken(*fact, needed[fact].holder, cites=cited(needed[fact].premises)) for fact in lines]
    if len(around) > 1:
        steps.append(Located(when, thing, around[-1].holder, cites=cited(around)))
    return steps
