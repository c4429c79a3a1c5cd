"""Cheap solvers for `object_tracking`."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import partial

from msgspec.structs import replace

from reasoning_core.core.probes import Probes
from reasoning_core.core.rng import Rng
from reasoning_core.probes.state.common import CUTS, mention_features, ranked, renaming
from reasoning_core.tasks.state.object_tracking import TASK
from reasoning_core.tasks.state.placements import Event, Tracking, after, opening_state, outwards


def _spot_after(problem: Tracking, events: Sequence[Event]) -> str:
    """An event that makes no sense without those left out is passed over."""
    state = opening_state(problem.start)
    for event in events:
        if event.action == "unpack" and state[event.names[0]].holder not in state:
            continue
        new = after(state, event, 1)
        outer = list(new)
        for _ in new:
            outer = [new[thing].holder for thing in outer if thing in new]
        if not any(thing in new for thing in outer):
            state = new
    return outwards(state, problem.asked)[-1].holder


def _cut(cut: Callable[[int], range], problem: Tracking) -> str:
    return _spot_after(problem, [problem.events[place] for place in cut(problem.when)])


def _only(keep: Callable[[Tracking, Event], bool], problem: Tracking) -> str | None:
    events = [event for event in problem.events[: problem.when] if keep(problem, event)]
    return _spot_after(problem, events) if len(events) < problem.when else None


def _names_spots(problem: Tracking, event: Event) -> bool:
    return event.names[0] in problem.spots


def _without_the_middle_rotation(problem: Tracking) -> str:
    events = list(problem.events[: problem.when])
    rotations = [place for place, event in enumerate(events) if _names_spots(problem, event)]
    del events[rotations[len(rotations) // 2]]
    return _spot_after(problem, events)


def _without_any_one(problem: Tracking) -> str:
    events = list(problem.events[: problem.when])
    del events[Rng(str(problem.voice)).below(len(events))]
    return _spot_after(problem, events)


def _mentioned(problem: Tracking) -> list[tuple[str, ...]]:
    return [event.names for event in problem.events[: problem.when] if _names_spots(problem, event)]


def _features(problem: Tracking) -> tuple[Sequence[str], list[list[float]]]:
    first, mentioned, held = _spot_after(problem, []), _mentioned(problem), Counter(problem.start.values())
    return problem.spots, [[spot == first, *mention_features(spot, mentioned), held[spot]] for spot in problem.spots]


def _disguised(problem: Tracking, rng: Rng) -> Tracking:
    items = [thing for thing in problem.start if thing not in problem.containers]
    new = renaming(problem.spots, rng) | renaming(items, rng) | {box: box for box in problem.containers}
    events = []
    for event in problem.events:
        names = [new[name] for name in event.names]
        turn = rng.below(len(names)) if event.action in ("rotate", "trade") else 0
        events.append(Event(event.action, (*names[turn:], *names[:turn])))
    start = {new[thing]: new[holder] for thing, holder in rng.shuffled(list(problem.start.items()))}
    return replace(problem, start=start, events=tuple(events), asked=new[problem.asked], voice=problem.voice + 1)


def _structure(problem: Tracking) -> Hashable:
    return TASK.split_key(problem), problem.when, tuple(event.action for event in problem.events)


PROBES = Probes[Tracking](
    fingerprints={
        "where it started": lambda problem: _spot_after(problem, []),
        "the last spot named": lambda problem: _mentioned(problem)[-1][-1],
        "the spot named most": lambda problem: Counter(sum(_mentioned(problem), ())).most_common(1)[0][0],
        "boosting on mentions": ranked(_features),
    },
    weak_solvers={
        **{f"{name} of the events": partial(_cut, cut) for name, cut in CUTS.items()},
        "all but the middle rotation": _without_the_middle_rotation,
        "all but one event, drawn at random": _without_any_one,
        "only the rotations of spots": partial(_only, _names_spots),
        "only rotations and events that name the thing": partial(
            _only, lambda problem, event: _names_spots(problem, event) or problem.asked in event.names
        ),
        "the end, whenever is asked": lambda problem: (
            _spot_after(problem, problem.events) if problem.events[problem.when :] else None
        ),
    },
    disguised=_disguised,
    structure=_structure,
)
