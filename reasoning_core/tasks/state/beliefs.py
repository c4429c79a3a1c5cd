"""The world of `belief_tracking`: who sees what, what follows for nested beliefs, and the steps that say so.

A chain (Ann, Bob) stands for what Ann thinks Bob thinks, and the empty chain for what is so. A chain takes in an event
only if all its members are in the event's audience, save that the first may be watching in secret.
"""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Annotated, Literal

from msgspec import Struct

from reasoning_core.core.errors import Skipped
from reasoning_core.core.fields import Field, Integer, Slipping
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.tasks.state.rotations import rotated
from reasoning_core.tasks.state.telling import Name, read_name

Action = Literal["enter", "leave", "move", "rotate", "tell"]
Chain = tuple[str, ...]


class Event(Struct, frozen=True, omit_defaults=True):
    action: Action
    actor: str = ""
    people: tuple[str, ...] = ()
    """Those who enter or leave, or whom the actor tells where the actor thinks the thing is."""
    spots: tuple[str, ...] = ()
    """The spot to which the thing is moved in plain view, or those whose closed boxes are rotated."""
    watcher: str = ""
    """Someone outside who sees the event and is not noticed."""


class Scene(Struct, frozen=True):
    """All the people begin in the room, and see the thing at `start`."""

    people: tuple[str, ...]
    spots: tuple[str, ...]
    start: str
    events: tuple[Event, ...]
    asked: Chain
    thing: str = "key"
    room: str = "hall"
    boxes: str = "boxes"
    voice: int = 0

    @property
    def vocabulary(self) -> tuple[str, ...]:
        return (*self.people, *self.spots)


def audiences(scene: Scene) -> list[set[str]]:
    """For each event, those who take part in it or see it openly."""
    inside, found = set(scene.people), []
    for event in scene.events:
        if event.action == "enter":
            inside = inside.union(event.people)
        found.append({event.actor, *event.people} if event.action == "tell" else inside)
        if event.action == "leave":
            inside = inside.difference(event.people)
    return found


class Thought(Struct, gc=False):
    """What one event does to the belief of a chain."""

    step: int
    chain: Chain
    left_out: list[str]
    """The members because of whom the chain does not take the event in."""
    spot: str = ""
    """Where the chain has the thing afterwards."""


def thoughts(scene: Scene, chain: Chain, until: int) -> list[Thought]:
    """The events that bear on a chain's belief after step `until`. Before it is told, the teller's belief counts."""
    found, seen_by = [], audiences(scene)
    for step in range(until, 0, -1):
        event, audience = scene.events[step - 1], seen_by[step - 1]
        if event.spots or (event.action == "tell" and chain):
            open_to = chain[1:] if chain and chain[0] == event.watcher else chain
            found.append(Thought(step, chain, [person for person in open_to if person not in audience]))
            if not found[-1].left_out:
                if event.action == "move":
                    break
                if event.action == "tell":
                    chain = (event.actor,)
    found.reverse()
    spot = scene.start
    for thought in found:
        if not thought.left_out:
            event = scene.events[thought.step - 1]
            spot = event.spots[0] if event.action == "move" else rotated(spot, event.spots)
        thought.spot = spot
    return found


def belief(scene: Scene, chain: Chain, until: int) -> str:
    found = thoughts(scene, chain, until)
    return found[-1].spot if found else scene.start


class Minds(Ledger[Scene, str]):
    """A fact is a step with a chain whose belief is then known, or a step with a person who is left out of it."""

    def __init__(self, problem: Scene) -> None:
        super().__init__(problem)
        self.audiences = audiences(problem)

    def event(self, step: int) -> Event:
        require(1 <= step <= len(self.problem.events), f"there is no step {step}")
        return self.problem.events[step - 1]

    def need_all(self, earlier: Sequence[Thought]) -> None:
        """Rest on the latest belief that is known, and on a reason to pass over each event since."""
        for thought in reversed(earlier):
            if self.use((thought.step, thought.chain)):
                return
            if not any(self.use((thought.step, person)) for person in thought.left_out):
                raise Skipped(f"step {thought.step} has not been dealt with")

    def support(self, answer: str) -> None:
        self.need_all(thoughts(self.problem, self.problem.asked, len(self.problem.events)))


def _read_chain(scene: Scene, text: str) -> Chain:
    names = [read_name(scene, name) for name in re.findall(r"(\w++) thinks", text, re.IGNORECASE)]
    return tuple(name for name, _ in groupby(names))


def _show_chain(scene: Scene, chain: Chain) -> str:
    return f"{' thinks '.join(chain)} thinks"


_CHAIN = Field("[a-z]++ thinks(?: (?:that )?[a-z]++ thinks)*+", _read_chain, _show_chain, contextual=True)


def _other_spot(spot: str, at: Slipping) -> str:
    return str(at.rng.choice([other for other in at.problem.spots if other != spot]))


def _onlooker(person: str, at: Slipping) -> str:
    scene: Scene = at.problem
    audience: set[str] = audiences(scene)[at.step.step - 1]
    return at.rng.choice([other for other in scene.asked if other in audience] or sorted(audience))


class Believes(Kind):
    """a belief, or a belief about a belief, once every earlier event that bears on it has been dealt with"""

    form = "After step {step}, {chain} [[|that ]]it is [[on|at]] {spot}."
    slips = {"spot": _other_spot}

    step: Integer
    chain: Annotated[Chain, _CHAIN]
    spot: Name

    def check(self, known: Minds) -> None:
        scene = known.problem
        known.event(self.step)
        require(set(self.chain) <= set(scene.people), "only people think")
        holds = self.spot == belief(scene, self.chain, self.step)
        require(holds, f"that is not where {_show_chain(scene, self.chain)} it is")
        found = thoughts(scene, self.chain, self.step)
        known.need_all([thought for thought in found if thought.step < self.step])
        if found:
            known.establish((found[-1].step, self.chain))


class Misses(Kind):
    """someone neither sees nor hears a step"""

    form = "{person} misses step {step}."
    slips = {"person": _onlooker}

    person: Name
    step: Integer

    def check(self, known: Minds) -> None:
        require(self.person in known.problem.people, "only people miss things")
        aware = self.person == known.event(self.step).watcher or self.person in known.audiences[self.step - 1]
        require(not aware, f"{self.person} knows of step {self.step}")
        known.establish((self.step, self.person))


class Unnoticed(Kind):
    """someone sees a step in secret, so the others think that they missed it"""

    form = "Nobody knows that {person} sees step {step}."
    slips = {"person": _onlooker}

    person: Name
    step: Integer

    def check(self, known: Minds) -> None:
        require(self.person == known.event(self.step).watcher, f"{self.person} does not watch it in secret")
        known.establish((self.step, self.person))


def derivation(scene: Scene, found: Sequence[Thought]) -> list[Kind]:
    """One line for each thought. A belief rests on the one before, and on the lines between them."""
    steps: list[Kind] = []
    since = 0
    for line, thought in enumerate(found):
        if thought.left_out:
            person = thought.left_out[0]
            kind = Unnoticed if person == scene.events[thought.step - 1].watcher else Misses
            steps.append(kind(person, thought.step))
        else:
            steps.append(Believes(thought.step, thought.chain, thought.spot, cites=tuple(range(since, line))))
            since = line
    return steps
