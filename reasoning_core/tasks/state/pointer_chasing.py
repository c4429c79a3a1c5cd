"""Follow a route through several one-to-one mappings, forwards and in reverse."""

from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.fields import Field, Integer, Slipping
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say
from reasoning_core.tasks.state.route_facts import RouteFacts
from reasoning_core.tasks.state.telling import PHRASES, STORIES, VOICES, Name, Named, form_of, the

SETTINGS = STORIES["pointer_chasing"]["settings"]
TABLE_FORMS = STORIES["pointer_chasing"]["tables"]
MOST_STOPS = 16
MOST_LINKS = 5


class Hop(Struct, frozen=True, array_like=True):
    link: str
    reverse: bool = False

    def __str__(self) -> str:
        return f"{self.link} in reverse" if self.reverse else self.link


class Journey(Struct, frozen=True):
    links: dict[str, dict[str, str]]
    """For each link, where it leads from each stop."""
    route: tuple[Hop, ...]
    given: str
    """The stop that the prompt names: the start, or the end if it asks for the start."""
    asks_start: bool = False
    setting: str = "towns"
    voice: int = 0

    @property
    def vocabulary(self) -> list[str]:
        return list(next(iter(self.links.values())))


def visited(journey: Journey) -> list[str]:
    """The start, and the stop after each hop."""
    stop, backwards = journey.given, journey.asks_start
    stops = [stop]
    for hop in journey.route[::-1] if backwards else journey.route:
        table = journey.links[hop.link]
        stop = table[stop] if hop.reverse == backwards else list(table)[list(table.values()).index(stop)]
        stops.append(stop)
    return stops[::-1] if backwards else stops


def _read_hop(text: str) -> Hop:
    link, *reverse = text.lower().split()
    return Hop(link, bool(reverse))


class Follow(Kind):
    """one hop of the route, next to a stop that is already known"""

    form = "Hop {number} ({hop}) leads from {source} to {target}."

    number: Integer
    hop: Annotated[Hop, Field("[a-z]++(?: in reverse| reversed)?", read=_read_hop)]
    source: Name
    target: Name

    def check(self, known: "Stops") -> None:
        route, number = known.problem.route, self.number
        require(1 <= number <= len(route), f"there is no hop {number}")
        require(self.hop == route[number - 1], f"hop {number} is {route[number - 1]}")
        source, target = known.stops[number - 1 : number + 1]
        require(self.source == source, f"hop {number} does not start from {the(self.source)}")
        require(self.target == target, f"hop {number} does not lead to {the(self.target)}")
        near, far = (number, number - 1) if known.problem.asks_start else (number - 1, number)
        if near not in (0, len(route)):
            known.need(near, "neither end of this hop has been reached")
        known.establish(far)

    def slipped(self, at: Slipping) -> "Follow":
        wrong = at.rng.choice([stop for stop in at.problem.vocabulary if stop not in (self.source, self.target)])
        return replace(self, source=wrong) if at.problem.asks_start else replace(self, target=wrong)


class Stops(Ledger[Journey, str]):
    """A fact is a number of hops, after which the stop is known."""

    def __init__(self, problem: Journey) -> None:
        super().__init__(problem)
        self.stops = visited(problem)

    def support(self, answer: str) -> None:
        self.need(0 if self.problem.asks_start else len(self.problem.route), "the route has not been followed in full")


def _round_trip(table: Mapping[str, str], start: str) -> list[str]:
    stops = [start]
    while (stop := table[stops[-1]]) != start:
        stops.append(stop)
    return stops


def _tours_key(first: Sequence[Any], second: Sequence[Any]) -> str:
    """One round trip from the given stop, with each stop numbered by its place in another."""
    return str([first.index(stop) for stop in second])


def _draw_route(draw: Draw, links: Sequence[str], length: int, reverses: bool) -> list[Hop]:
    """Hops from the given stop on. The first two take the first two links, and none undoes the one before."""
    route = [Hop(link, reverses and draw.chance(0.5)) for link in links[:2]]
    while len(route) < length:
        link = draw.choice(links)
        route.append(route[-1] if link == route[-1].link else Hop(link, reverses and draw.chance(0.5)))
    if reverses and not any(hop.reverse for hop in route):
        route = [Hop(hop.link, hop.link == route[-1].link) for hop in route]
    return route


class PointerChasing(Task[Journey, str, Any]):
    spec = Spec(
        name="pointer_chasing",
        version=1,
        golden="ef1100a342c93889",
        summary="Follow a route through several one-to-one mappings, forwards and in reverse.",
        level_changes="More hops, more stops and more mappings.",
        grading="The name of the stop, in any letter case.",
        trace_shows="Every hop, from the end of the route that is given.",
        auditor="reasoning_core.audit.state:pointer_chasing",
        audited_by="sympy",
        probes="reasoning_core.probes.state.pointer_chasing:PROBES",
        variants=("composed", "inverted", "origin"),
        max_level=20,
    )
    problem_type = Journey
    answer_type = Named(lambda journey: journey.vocabulary)
    trace_rules = Kinds(Stops, Follow)

    def sample(self, draw: Draw) -> Solved[Journey, Any]:
        variant, setting = draw.pick(*self.spec.variants), draw.choice(list(SETTINGS))
        stops = draw.sample(SETTINGS[setting]["stops"], min(MOST_STOPS, draw.whole(8 + 0.6 * draw.level)))
        links = draw.sample(SETTINGS[setting]["links"], min(MOST_LINKS, draw.whole(2 + 0.25 * draw.level)))

        # Each link makes one round trip of all the stops, so no hop stays put and no stop is out of reach.
        def tour() -> list[str]:
            return [stops[0], *draw.shuffled(stops[1:])]

        tours = [stops, draw.in_split(tour, lambda second: _tours_key(stops, second)), *[tour() for _ in links[2:]]]
        tables = {
            link: dict(sorted(zip(trip, [*trip[1:], trip[0]], strict=True)))
            for link, trip in sorted(zip(links, tours, strict=True))
        }
        asks_start = variant == "origin"
        route = _draw_route(draw, links, draw.whole(3.5 + 2.5 * draw.level), variant != "composed")
        if asks_start:
            route.reverse()
        journey = Journey(tables, tuple(route), stops[0], asks_start, setting, draw.below(VOICES))
        walk, numbers = visited(journey), range(1, len(route) + 1)
        steps = [
            Follow(number, route[number - 1], walk[number - 1], walk[number], cites=(position - 1,) if position else ())
            for position, number in enumerate(numbers[::-1] if asks_start else numbers)
        ]
        return Solved(journey, walk[0 if asks_start else -1], steps, rests_on=range(len(steps)))

    def split_key(self, problem: Journey) -> str:
        first, second = problem.route[:-3:-1] if problem.asks_start else problem.route[:2]
        return _tours_key(*[_round_trip(problem.links[hop.link], problem.given) for hop in (first, second)])

    def variants_of(self, problem: Journey) -> Collection[str]:
        if problem.asks_start:
            return ["origin"]
        return ["inverted" if any(hop.reverse for hop in problem.route) else "composed"]

    def candidates(self, problem: Journey) -> Sequence[str]:
        return problem.vocabulary

    def facts(self, problem: Journey) -> Facts:
        is_one_way = not (problem.asks_start or any(hop.reverse for hop in problem.route))
        return RouteFacts(problem.links, is_one_way, visited(problem))

    def word(self, problem: Journey, say: Say) -> str:
        setting = SETTINGS[problem.setting]
        form, mover, kind = form_of(TABLE_FORMS, problem.voice), setting["mover"], setting["kind"]
        joint = " -> " if "{arrows}" in form else " to "
        lines = [setting["opening"]]
        for link, table in problem.links.items():
            pairs = ", ".join(map(joint.join, table.items()))
            lines.append(form.format(link=link, mover=mover, pairs=pairs, arrows=pairs))
        if any(hop.reverse for hop in problem.route):
            lines.append(say(PHRASES["reverse"], kind=kind))
        return say(
            PHRASES["route_start" if problem.asks_start else "route_end"],
            world="\n".join(lines),
            mover=mover,
            kind=kind,
            given=f"{setting['at']} {the(problem.given)}",
            route=", ".join([f"({number}) {hop}" for number, hop in enumerate(problem.route, 1)]),
        )


TASK = PointerChasing()
