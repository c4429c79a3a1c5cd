"""Cheap solvers for `pointer_chasing`."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

from msgspec.structs import replace

from reasoning_core.core.probes import Probes
from reasoning_core.core.rng import Rng
from reasoning_core.probes.state.common import CUTS, renaming
from reasoning_core.tasks.state.pointer_chasing import TASK, Hop, Journey, visited


def _by_route(journey: Journey, route: Sequence[Hop]) -> str:
    return visited(replace(journey, route=tuple(route)))[0 if journey.asks_start else -1]


def _cut(cut: Callable[[int], range], journey: Journey) -> str:
    return _by_route(journey, [journey.route[place] for place in cut(len(journey.route))])


def _never_reversing(journey: Journey) -> str | None:
    forwards = [Hop(hop.link) for hop in journey.route]
    return None if tuple(forwards) == journey.route else _by_route(journey, forwards)


def _disguised(journey: Journey, rng: Rng) -> Journey:
    stop, link = renaming(journey.vocabulary, rng), renaming(list(journey.links), rng)
    links = {
        link[name]: {stop[source]: stop[table[source]] for source in rng.shuffled(list(table))}
        for name, table in rng.shuffled(list(journey.links.items()))
    }
    route = tuple(Hop(link[hop.link], hop.reverse) for hop in journey.route)
    return replace(journey, links=links, route=route, given=stop[journey.given], voice=journey.voice + 1)


def _structure(journey: Journey) -> Hashable:
    links = [hop.link for hop in journey.route]
    return TASK.split_key(journey), tuple((links.index(hop.link), hop.reverse) for hop in journey.route)


PROBES = Probes[Journey](
    fingerprints={
        "the given stop": lambda journey: journey.given,
        "the first stop listed": lambda journey: journey.vocabulary[0],
        "the last destination listed": lambda journey: list(journey.links[journey.route[-1].link].values())[-1],
        "what is listed beside the given stop": lambda journey: journey.links[journey.route[-1].link][journey.given],
    },
    weak_solvers={
        **{f"{name} of the hops": partial(_cut, cut) for name, cut in CUTS.items()},
        "no hop reversed": _never_reversing,
        "the hops in the opposite order": lambda journey: _by_route(journey, journey.route[::-1]),
        "the hops sorted by link": lambda journey: _by_route(journey, sorted(journey.route, key=str)),
    },
    disguised=_disguised,
    structure=_structure,
)
