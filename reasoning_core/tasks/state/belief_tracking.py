"""People come, go, watch and tell while closed boxes are rearranged. What does one think that another thinks?"""

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations
from typing import Any

from msgspec import Struct

from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say
from reasoning_core.kits.names.people import SHORT_NAMES
from reasoning_core.tasks.state.beliefs import (
    Action,
    Believes,
    Chain,
    Event,
    Minds,
    Misses,
    Scene,
    Unnoticed,
    derivation,
    thoughts,
)
from reasoning_core.tasks.state.facts import BeliefFacts
from reasoning_core.tasks.state.rotations import rotated, rotation_text, rotations_key
from reasoning_core.tasks.state.telling import PHRASES, STORIES, VOICES, Named, form_of, numbered, series

DATA = STORIES["belief_tracking"]
ORDERS = ("first_order", "second_order", "third_order", "fourth_order")
MANNERS = ("plain", "watching", "telling")
SPOTS = 4
BYSTANDERS = 3
OUTSIDE = 2
MISSED_SHARE = 0.42
SHORT_STORY = 6


class Beat(Struct, eq=False):
    """An event that bears on the answer, before it is settled who comes and goes around it."""

    absent: int | None = None
    """The place in the chain of someone who is left out, or None if the chain takes the event in."""
    decisive: bool = False
    """Whether a solver that misjudges this event alone must be left guessing."""
    watched: bool = False
    """Whether the first of the chain sees it only in secret."""
    action: Action = "rotate"
    spots: tuple[str, ...] = ()


def _draw_beats(draw: Draw, spots: Sequence[str], order: int, count: int, manner: str) -> list[Beat]:
    """Each member of the chain in turn misses an event, and the first that each misses is decisive."""
    places = draw.shuffled(range(order))
    missed = [Beat(places[turn % order], turn < order) for turn in range(round(MISSED_SHARE * count))]
    seen = [Beat(decisive=not turn) for turn in range(count - len(missed))]
    if draw.chance(draw.level / 3):
        # Both ends count, or the first alone if only one event does, as in a teller's short past.
        first, *last = seen[:2]
        for beat in (first, *last):
            beat.decisive = True
        beats = [first, *draw.shuffled(seen[2:] + missed), *last]
    else:
        beats = draw.shuffled(seen + missed)
    if manner == "watching":
        for beat in draw.sample(seen, 1 + len(seen) // 4):
            beat.watched = beat.decisive = True
    # The decisive ones stay rotations, which look the same whether or not they are missed.
    for beat in missed[order:]:
        if manner == "telling" and draw.chance(0.3):
            beat.action = "tell"
        elif draw.chance(0.25):
            beat.action = "move"
    for beat in beats:
        if beat.action != "tell":
            size = 1 if beat.action == "move" else SPOTS - 1 if beat.decisive or draw.chance(0.3) else 2
            beat.spots = tuple(draw.sample(spots, size))
    return beats


class Plot(Struct):
    start: str
    hearsay: list[Beat]
    """What a teller lives through, and last the telling. It is empty if the chain is told nothing."""
    beats: list[Beat]


def _even_out(draw: Draw, plot: Plot, order: int, watching: bool) -> None:
    """Choose anew which events are taken in, so that without the names every spot is an equally likely answer.

    A short story needs this, as it has so few ways to be read that a guess at one of them often comes out right.
    """
    beats = plot.hearsay + plot.beats
    free = [beat for beat in beats if beat.action == "rotate" or (beat.action == "move" and beat is beats[0])]
    by_answer: dict[str, list[tuple[Beat, ...]]] = {}
    for count in range(1, len(free)):
        for seen in combinations(free, count):
            if seen[-1].action == "rotate" and seen[-1] in plot.beats:
                spot = plot.start
                for beat in seen:
                    spot = beat.spots[0] if beat.action == "move" else rotated(spot, beat.spots)
                by_answer.setdefault(spot, []).append(seen)
    if len(by_answer) < SPOTS:
        raise Reject("some spot cannot be the answer")
    seen = draw.choice(draw.choice(list(by_answer.values())))
    for beat in free:
        beat.watched = False
        beat.absent = None if beat in seen else 0 if beat in plot.hearsay else draw.below(order)
    draw.choice(seen).watched = watching


def _draw_plot(draw: Draw, spots: Sequence[str], order: int, manner: str) -> Plot:
    count, hearsay = draw.whole(3.15 + 2.6 * draw.level), []
    if manner == "telling":
        hearsay = [*_draw_beats(draw, spots, 1, max(1, count // 4), manner), Beat(action="tell")]
    beats = _draw_beats(draw, spots, order, max(2, count - len(hearsay)), manner)
    # A move that the chain sees makes all before it idle, so only the first event may be one.
    first, *rest = hearsay + beats
    if first.absent is None and any(beat.decisive and beat.absent is None for beat in rest) and draw.chance(0.4):
        first.action, first.spots = "move", first.spots[:1]
    plot = Plot(draw.choice(spots), hearsay, beats)
    if count <= SHORT_STORY:
        _even_out(draw, plot, order, manner == "watching")
    return plot


def _key(order: int, start: str, beats: Sequence[Beat]) -> str:
    witnesses = [(beat.absent, beat.watched) for beat in beats]
    return f"{order} {witnesses} {rotations_key([(start,), *[beat.spots for beat in beats]])}"


class Stage:
    """Turns beats into events, with the comings and goings that they need and some that they do not."""

    def __init__(self, draw: Draw, people: Sequence[str], watching: bool) -> None:
        self.draw = draw
        self.people = people
        self.watching = watching
        self.inside = set(people)
        self.events: list[Event] = []

    def play(self, beats: Iterable[Beat], chain: Chain, away: str = "") -> None:
        """`away` is someone outside the chain who leaves before the first beat."""
        draw = self.draw
        others = [person for person in self.people if person not in chain]
        for beat in beats:
            absent = chain[0] if beat.watched else "" if beat.absent is None else chain[beat.absent]
            if beat.action == "tell":
                hearing = [person for person in chain if person != absent]
                speaker, *hearing = draw.shuffled(hearing + draw.sample(others, draw.between(1, 2) if hearing else 2))
                self.events.append(Event("tell", speaker, tuple(hearing)))
                continue
            present = self._change_to(set(self.people) - self._draw_outside({absent, away} - {""}, others))
            watcher, away = absent if beat.watched else "", ""
            if self.watching and not watcher and draw.chance(0.1 if beat.absent is None else 0.6):
                # One of the chain spies in vain only on a wide rotation, so that counting it leaves a guess.
                in_vain = absent in chain[1:] and len(beat.spots) == SPOTS - 1
                watcher = absent if in_vain else draw.choice([person for person in others if person not in present])
            self.events.append(Event(beat.action, draw.choice(present), (), beat.spots, watcher))

    def _draw_outside(self, needed: set[str], others: Sequence[str]) -> set[str]:
        """Two are out at each event, and one of them is new. So only the names show whether the chain takes it in."""
        outside = set(needed)
        staying = [person for person in others if person not in self.inside]
        if staying and len(outside) < OUTSIDE and outside <= self.inside:
            outside.add(self.draw.choice(staying))
        fresh = [person for person in others if person in self.inside and person not in outside]
        return outside.union(self.draw.sample(fresh, OUTSIDE - len(outside)))

    def _change_to(self, inside: set[str]) -> list[str]:
        if entering := inside - self.inside:
            self.events.append(Event("enter", people=tuple(sorted(entering))))
        if leaving := self.inside - inside:
            self.events.append(Event("leave", people=tuple(sorted(leaving))))
        self.inside = inside
        return sorted(inside)


def _sentence(scene: Scene, event: Event, position: int) -> str:
    action, spots = event.action, event.spots
    form = form_of(DATA["swap" if len(spots) == 2 else action], scene.voice, position)
    if not spots:
        ending = "s" if len(event.people) == 1 else ""
        return form.format(actor=event.actor, people=series(event.people), s=ending, room=scene.room, thing=scene.thing)
    text = form.format(
        actor=event.actor,
        boxes=scene.boxes,
        box=DATA["boxes"][scene.boxes],
        thing=scene.thing,
        first=spots[0],
        second=spots[-1],
        moves=rotation_text(spots) if len(spots) > 2 else "",
    )
    if event.watcher:
        text += " " + form_of(DATA["watch"], scene.voice, position).format(watcher=event.watcher, room=scene.room)
    return text


class BeliefTracking(Task[Scene, str, Any]):
    spec = Spec(
        name="belief_tracking",
        version=1,
        golden="4efe6240871c029b",
        summary="Say where one person thinks that another thinks a thing is, up to the fourth order.",
        level_changes="More events, and beliefs of higher order.",
        grading="The spot, with or without an article and a preposition.",
        trace_shows="For each event, who is left out of it, or else the belief after it.",
        auditor="reasoning_core.audit.state:belief_tracking",
        audited_by="clingo",
        probes="reasoning_core.probes.state.belief_tracking:PROBES",
        variants=(*ORDERS, *MANNERS),
        max_level=20,
    )
    problem_type = Scene
    answer_type = Named(lambda scene: scene.spots)
    trace_rules = Kinds(Minds, Believes, Misses, Unnoticed)

    def sample(self, draw: Draw) -> Solved[Scene, Any]:
        highest = min(len(ORDERS), draw.whole(2 + draw.level / 2))
        order = 1 + ORDERS.index(draw.asked(*ORDERS) or draw.choice(ORDERS[:highest]))
        manner = draw.asked(*MANNERS) or (draw.choice(MANNERS) if draw.chance(0.4 + draw.level / 4) else "plain")
        room = draw.choice(list(DATA["rooms"]))
        spots = draw.sample(DATA["rooms"][room], SPOTS)

        def key(plot: Plot) -> str:
            return _key(order, plot.start, plot.hearsay + plot.beats)

        plot = draw.in_split(lambda: draw.retry(lambda: _draw_plot(draw, spots, order, manner)), key)
        people = draw.sample(SHORT_NAMES, order + BYSTANDERS)
        chain, stage = tuple(people[:order]), Stage(draw, people, manner == "watching")
        if plot.hearsay:
            # One of the chain misses what the teller sees, so the telling is news.
            away = draw.choice(chain)
            teller = draw.choice([person for person in people if person != away])
            stage.play(plot.hearsay[:-1], (teller,), away)
            hearing = draw.shuffled([person for person in chain if person != teller])
            stage.events.append(Event("tell", teller, tuple(hearing)))
        stage.play(plot.beats, chain)
        scene = Scene(
            tuple(sorted(people)),
            tuple(sorted(spots)),
            plot.start,
            tuple(stage.events),
            chain,
            thing=draw.choice(DATA["things"]),
            room=room,
            boxes=draw.choice(list(DATA["boxes"])),
            voice=draw.below(VOICES),
        )
        found = thoughts(scene, chain, len(scene.events))
        return Solved(scene, found[-1].spot, derivation(scene, found), rests_on=range(len(found)))

    def split_key(self, problem: Scene) -> str:
        beats = []
        for thought in thoughts(problem, problem.asked, len(problem.events)):
            event = problem.events[thought.step - 1]
            absent = thought.chain.index(thought.left_out[0]) if thought.left_out else None
            beats.append(Beat(absent, watched=event.watcher in thought.chain[:1], spots=event.spots))
        return _key(len(problem.asked), problem.start, beats)

    def variants_of(self, problem: Scene) -> Collection[str]:
        tells = any(event.action == "tell" for event in problem.events)
        manner = "telling" if tells else "watching" if any(event.watcher for event in problem.events) else "plain"
        return [ORDERS[len(problem.asked) - 1], manner]

    def candidates(self, problem: Scene) -> Sequence[str]:
        return problem.spots

    def facts(self, problem: Scene) -> Facts:
        return BeliefFacts(problem)

    def word(self, problem: Scene, say: Say) -> str:
        opening = form_of(DATA["opening"], problem.voice).format(
            people=series(problem.people),
            room=problem.room,
            boxes=problem.boxes,
            box=DATA["boxes"][problem.boxes],
            spots=series(problem.spots),
            thing=problem.thing,
            start=problem.start,
        )
        events = numbered([_sentence(problem, event, position) for position, event in enumerate(problem.events)])
        rules = say(PHRASES["seeing"], room=problem.room)
        if any(event.action == "tell" for event in problem.events):
            rules += f" {say(PHRASES['telling'])}"
        first, *others = problem.asked
        inner = "".join([f"{person} thinks " for person in others])
        story = f"{opening}\n{events}"
        return say(PHRASES["belief"], story=story, rules=rules, first=first, belief=f"{inner}the {problem.thing} is")


TASK = BeliefTracking()
