"""Cheap solvers for `belief_tracking`."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from reasoning_core.core.probes import Probes
from reasoning_core.core.rng import Rng
from reasoning_core.probes.state.common import CUTS, mention_features, ranked, renaming
from reasoning_core.tasks.state.belief_tracking import TASK
from reasoning_core.tasks.state.beliefs import Event, Scene, belief
from reasoning_core.tasks.state.rotations import rotated


def _by_events(scene: Scene, events: Iterable[Event]) -> str | None:
    """None if these are the story's own events."""
    other = replace(scene, events=tuple(events))
    return None if other == scene else belief(other, scene.asked, len(other.events))


def _cut(cut: Callable[[int], range], scene: Scene) -> str | None:
    """Who is present is still followed in full."""
    acts = [place for place, event in enumerate(scene.events) if event.actor]
    kept = {acts[place] for place in cut(len(acts))}
    return _by_events(scene, [event for place, event in enumerate(scene.events) if place in kept or not event.actor])


def _by_chain(part: slice, scene: Scene) -> str | None:
    chain = scene.asked[part]
    return None if chain == scene.asked else belief(scene, chain, len(scene.events))


def _watchers_noticed(scene: Scene) -> str | None:
    events = []
    for event in scene.events:
        noticed = event.watcher in scene.asked[1:]
        events += [Event("enter", people=(event.watcher,))] * noticed
        events += [event, *[Event("leave", people=(event.watcher,))] * noticed]
    return _by_events(scene, events)


def _names_ignored(counts: Callable[[Event, set[str], int], bool], scene: Scene) -> str:
    """`counts` judges an event by itself, by the kinds of coming and going just before it, and by how many are out."""
    spot, traffic, outside = scene.start, set[str](), 0
    for event in scene.events:
        if not event.actor:
            traffic.add(event.action)
            outside += len(event.people) if event.action == "leave" else -len(event.people)
        elif event.spots:
            if counts(event, traffic, outside):
                spot = event.spots[0] if event.action == "move" else rotated(spot, event.spots)
            traffic = set()
    return spot


def _mentioned(scene: Scene) -> list[tuple[str, ...]]:
    return [event.spots for event in scene.events if event.spots]


def _last_move(scene: Scene) -> str | None:
    return next((event.spots[0] for event in reversed(scene.events) if event.action == "move"), None)


def _features(scene: Scene) -> tuple[Sequence[str], list[list[float]]]:
    mentioned, moved = _mentioned(scene), _last_move(scene)
    return scene.spots, [
        [*mention_features(spot, mentioned), spot == scene.start, spot == moved] for spot in scene.spots
    ]


def _disguised(scene: Scene, rng: Rng) -> Scene:
    new = renaming(scene.people, rng) | renaming(scene.spots, rng) | {"": ""}
    events = tuple(
        Event(
            event.action,
            new[event.actor],
            tuple(new[person] for person in rng.shuffled(event.people)),
            tuple(new[spot] for spot in event.spots[1:] + event.spots[:1]),
            new[event.watcher],
        )
        for event in scene.events
    )
    asked = tuple(new[person] for person in scene.asked)
    return replace(scene, start=new[scene.start], events=events, asked=asked, voice=scene.voice + 1)


def _structure(scene: Scene) -> Hashable:
    return TASK.split_key(scene), tuple((event.action, len(event.people), not event.watcher) for event in scene.events)


PROBES = Probes[Scene](
    fingerprints={
        "where it started": lambda scene: scene.start,
        "the last spot named": lambda scene: _mentioned(scene)[-1][-1],
        "the last open move": _last_move,
        "events after someone returns": partial(_names_ignored, lambda _, traffic, __: "enter" in traffic),
        "events that at most one misses": partial(_names_ignored, lambda _, __, outside: outside <= 1),
        "events that are watched": partial(_names_ignored, lambda event, _, __: bool(event.watcher)),
        "boosting on mentions": ranked(_features),
    },
    weak_solvers={
        **{f"{name} of the events": partial(_cut, cut) for name, cut in CUTS.items()},
        "where it really is": partial(_by_chain, slice(0)),
        "the outermost belief alone": partial(_by_chain, slice(1)),
        "the innermost belief alone": partial(_by_chain, slice(-1, None)),
        "without the first person": partial(_by_chain, slice(1, None)),
        "without the last person": partial(_by_chain, slice(-1)),
        "watchers ignored": lambda scene: _by_events(scene, [replace(event, watcher="") for event in scene.events]),
        "watchers noticed": _watchers_noticed,
        "tellings ignored": lambda scene: _by_events(
            scene, [event for event in scene.events if event.action != "tell"]
        ),
    },
    disguised=_disguised,
    structure=_structure,
)
