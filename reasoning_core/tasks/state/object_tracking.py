"""Things are swapped, moved and put inside each other. Where is one of them, or where was it?"""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say
from reasoning_core.kits.names.people import SHORT_NAMES
from reasoning_core.tasks.state.facts import TrackingFacts
from reasoning_core.tasks.state.placements import (
    Action,
    Event,
    Located,
    State,
    Taken,
    Tracking,
    Whereabouts,
    after,
    derivation,
    opening_state,
    outwards,
)
from reasoning_core.tasks.state.rotations import rotated, rotation_text, rotations_key
from reasoning_core.tasks.state.telling import PHRASES, STORIES, VOICES, Named, form_of, numbered, series, the

DATA = STORIES["object_tracking"]
SETTINGS = DATA["settings"]
PLACES = [name for name, setting in SETTINGS.items() if "spots" in setting]
"""In the other settings the spots are people."""
SIZES = {container: size for size, alike in enumerate(DATA["containers"], 1) for container in alike}
SPOTS = 5
SHORT_SIZES = (2, 2, 3, 3, 3, 4)
LONG_SIZES = (2, 4, 4, 5, 5, 5, 5, 5, 5, 5)
"""These move a given thing nine times in ten."""
RELAY_SIZES = (4, 5, 5)
RELAY_SHARES = {"moves": 0.4, "nested": 0.95}
"""The share of trades that are relays from level 5. The other events that name no spot each move only a few things."""
ACTIONS: dict[str, tuple[Action, ...]] = {
    "moves": ("trade", "trade", "join"),
    "nested": ("trade", "trade", "trade", "trade", "trade", "join", "insert", "insert", "unpack", "rotate"),
}


def _draw_rotations(draw: Draw, spots: Sequence[str], count: int, later: int, wide_ends: bool) -> list[tuple[str, ...]]:
    """`count` rotations that between them name every spot, and `later` ones that come after the moment asked about."""
    choices = LONG_SIZES if draw.chance(draw.level / 3) else SHORT_SIZES
    sizes = [draw.choice(choices) for _ in range(count + later)]
    if wide_ends:
        for position in (0, count - 1, count)[: 3 if later else 2]:
            sizes[position] = SPOTS - 1
    rotations = [tuple(draw.sample(spots, size)) for size in sizes]
    if len(set().union(*rotations[:count])) < SPOTS:
        raise Reject("a spot is never named")
    return rotations


def _draw_start(draw: Draw, spots: Sequence[str], things: Sequence[str], containers: Sequence[str]) -> dict[str, str]:
    """Every spot gets a thing. Each of the others goes into a container, if one is large enough."""
    things = draw.shuffled(things)
    start = dict(zip(things, spots, strict=False))
    for thing in things[len(spots) :]:
        start[thing] = draw.choice([box for box in containers if SIZES[box] > SIZES.get(thing, 0)] or spots)
    return dict(sorted(start.items()))


def _fits(thing: str, holder: str, state: State) -> bool:
    return holder not in state or SIZES.get(thing, 0) < SIZES[holder]


def _draw_relay(draw: Draw, state: State) -> Event | None:
    """A trade among one thing from each of four or five spots. It bears on most things, without favouring any."""
    at_spot: dict[str, list[str]] = {}
    for thing, placement in state.items():
        while placement.holder in state:
            placement = state[placement.holder]
        at_spot.setdefault(placement.holder, []).append(thing)
    things = tuple([draw.choice(there) for there in draw.sample(list(at_spot.values()), draw.choice(RELAY_SIZES))])
    sensible = all(_fits(thing, state[rotated(thing, things)].holder, state) for thing in things)
    return Event("trade", things) if sensible else None


def _draw_event(draw: Draw, action: Action, state: State, containers: Sequence[str]) -> Event | None:
    """An event that names no spot. None if it would move nothing, overfill a container or leave a spot empty."""
    if action == "rotate":
        pair = tuple(draw.sample(containers, 2))
        contents = [thing for thing, placement in state.items() if placement.holder in pair]
        sensible = contents and all(_fits(thing, box, state) for thing in contents for box in pair)
        return Event(action, pair) if sensible else None
    if action == "unpack":
        packed = [thing for thing, placement in state.items() if placement.holder in state]
        return Event(action, (draw.choice(packed),)) if packed else None
    thing, other = draw.sample(list(state), 2)
    source, target = state[thing].holder, state[other].holder
    if action == "insert":
        other = target = draw.choice(containers)
    if source == target or not _fits(thing, target, state):
        return None
    if action == "trade":
        sensible = _fits(other, source, state)
    else:
        sensible = source in state or [placement.holder for placement in state.values()].count(source) > 1
    return Event(action, (thing, other)) if sensible else None


def _draw_sensible_event(draw: Draw, variant: str, state: State, containers: Sequence[str]) -> Event:
    action = draw.choice(ACTIONS[variant])
    relays = action == "trade" and draw.chance(RELAY_SHARES[variant] * min(1, draw.level / 5))
    for _ in range(4):
        if event := _draw_relay(draw, state) if relays else _draw_event(draw, action, state, containers):
            return event
    raise Reject("the action makes no sense here")


def _most_entangled(items: Sequence[str], state: State, events: Sequence[Event]) -> str:
    """The item whose place depends most on events that name neither it nor any spot."""
    named = [name for event in events for name in event.names]
    counts = {item: sum([around.indirections for around in outwards(state, item)]) for item in items}
    return max(items, key=lambda item: (counts[item] > 0, counts[item] - named.count(item)))


def _sentence(problem: Tracking, event: Event, position: int) -> str:
    setting, names = SETTINGS[problem.setting], event.names
    action = {("rotate", True): "swap", ("trade", False): "relay"}.get((event.action, len(names) == 2), event.action)
    form = form_of(DATA["places" if "spots" in setting else "people"][action], problem.voice, position)
    if action == "rotate":
        return form.format(actor=problem.actor, moves=rotation_text(names))
    if action == "relay":
        return form.format(actor=problem.actor, things=series([the(name) for name in names]))
    at = "inside" if names[0] in problem.containers else setting["at"]
    return form.format(actor=problem.actor, at=at, first=the(names[0]), second=the(names[-1]))


class ObjectTracking(Task[Tracking, str, Any]):
    spec = Spec(
        name="object_tracking",
        version=1,
        golden="ec6e9bd88a621b41",
        summary="Say where a thing is, or was, as things are swapped, moved and put inside each other.",
        level_changes="More events, larger rotations and more containers.",
        grading="The spot or the person, with or without an article and a preposition.",
        trace_shows="Each move that the answer depends on, of the thing itself or of another that it later follows.",
        auditor="reasoning_core.audit.state:object_tracking",
        audited_by="clingo",
        probes="reasoning_core.probes.state.object_tracking:PROBES",
        variants=("swaps", "moves", "nested", "now", "earlier"),
        max_level=20,
    )
    problem_type = Tracking
    answer_type = Named(lambda problem: problem.spots)
    trace_rules = Kinds(Whereabouts, Taken, Located)

    def sample(self, draw: Draw) -> Solved[Tracking, Any]:
        level, variant = draw.level, draw.pick("swaps", "moves", "nested")
        setting = draw.choice(PLACES if variant == "nested" else list(SETTINGS))
        spots = draw.sample(SETTINGS[setting].get("spots", SHORT_NAMES), SPOTS)
        count = draw.whole((5 if variant == "swaps" else 3) + 3 * level)
        later = draw.whole(1 + level / 5) if draw.pick("now", "earlier") == "earlier" else 0
        # Wide rotations make long sentences, so easy rows have them only where nothing else hides the thing's path.
        make = partial(_draw_rotations, draw, spots, count, later, variant == "swaps" or draw.chance(level / 3))
        rotations = draw.in_split(lambda: draw.retry(make), rotations_key)

        containers = []
        if variant == "nested":
            containers = [draw.choice(alike) for alike in DATA["containers"][: min(4, draw.whole(2 + level / 2))]]
        # With few things, an event that names two of them often bears on the one that is asked about.
        spare = 0 if variant == "swaps" else 2 if len(containers) > 2 else 1
        items = draw.sample(SETTINGS[setting]["things"], SPOTS + spare - len(containers))
        start = _draw_start(draw, spots, items + containers, containers)

        # The events that name no spot are drawn in turn, as each must make sense in the state before it.
        indirect = 0 if variant == "swaps" else draw.whole(1.5 + (2.9 if containers else 2) * level)
        between = draw.shuffled([True] * (count - 2) + [False] * indirect)
        waiting = iter(rotations)
        state, events = opening_state(start), list[Event]()
        for rotates in (True, *between, True):
            if rotates:
                events.append(Event("rotate", next(waiting)))
            else:
                events.append(draw.retry(partial(_draw_sensible_event, draw, variant, state, containers)))
            state = after(state, events[-1], len(events))
        when = len(events)
        events += [Event("rotate", rotation) for rotation in waiting]

        # The choice ignores the rotations of spots, so they still make every spot equally likely.
        asked = _most_entangled(items, state, events)
        actor = draw.choice(SHORT_NAMES) if setting in PLACES else ""
        shown = tuple(sorted(spots))
        problem = Tracking(
            shown, start, tuple(events), asked, when, tuple(containers), setting, actor, draw.below(VOICES)
        )
        return Solved(problem, outwards(state, asked)[-1].holder, derivation(state, asked, when))

    def split_key(self, problem: Tracking) -> str:
        return rotations_key([event.names for event in problem.events if event.names[0] in problem.spots])

    def variants_of(self, problem: Tracking) -> Collection[str]:
        rotates = all(event.action == "rotate" for event in problem.events)
        world = "nested" if problem.containers else "swaps" if rotates else "moves"
        return [world, "now" if problem.when == len(problem.events) else "earlier"]

    def candidates(self, problem: Tracking) -> Sequence[str]:
        return problem.spots

    def facts(self, problem: Tracking) -> Facts:
        return TrackingFacts(problem)

    def word(self, problem: Tracking, say: Say) -> str:
        setting = SETTINGS[problem.setting]
        at, of_places = setting["at"], "spots" in setting
        places = [
            f"the {thing} is {'inside' if holder in problem.start else at} the {holder}"
            if of_places
            else f"{holder} has the {thing}"
            for thing, holder in problem.start.items()
        ]
        opening = setting["opening"].format(actor=problem.actor)
        start = form_of(DATA["start"], problem.voice).format(places=series(places))
        events = numbered([_sentence(problem, event, position) for position, event in enumerate(problem.events)])
        rule = f"\n{say(PHRASES['containers'])}" if problem.containers else ""
        return say(
            PHRASES["where_now" if problem.when == len(problem.events) else "where_then"],
            story=f"{opening} {start}\n{events}{rule}",
            thing=problem.asked,
            kind=setting["kind"],
            step=problem.when,
        )


TASK = ObjectTracking()
