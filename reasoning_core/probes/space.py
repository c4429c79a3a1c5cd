"""Cheap solvers for the tasks about space and time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from math import hypot

from msgspec.structs import replace

from reasoning_core.core.probes import Boosting, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.kits.names.people import SHORT_NAMES
from reasoning_core.tasks.space import intervals, plane
from reasoning_core.tasks.space.interval_relations import EVENTS_IN_A_STAGE, Bridge, Tie, bridges
from reasoning_core.tasks.space.intervals import COMPLETE_RELATIONS, MEANINGS, Links, Moment, Schedule, Timing
from reasoning_core.tasks.space.navigation_steps import solve as solve_outing
from reasoning_core.tasks.space.plane import METHODS, Figure, Point
from reasoning_core.tasks.space.stories import FORMS
from reasoning_core.tasks.space.walks import Action, Offset, Outing, starts_from


def _renaming(names: Collection[str], rng: Rng) -> dict[str, str]:
    return dict(zip(names, rng.shuffled(list(names)), strict=True))


# planar_geometry


def _carelessly(figure: Figure, skipped: Collection[int] = (), rounded: bool = False) -> str:
    """The answer if each skipped construction leaves its latest input where it is, or every point is rounded."""
    places = dict(figure.given)
    for place, built in enumerate(figure.constructions):
        point = METHODS[built.rule].build(*[places[name] for name in built.inputs])
        if place in skipped or not point.scale:
            point = places[max(built.inputs, key=list(places).index)]
        places[built.name] = Point(round(point.x / point.scale), round(point.y / point.scale)) if rounded else point
    return plane.answer_to(figure.question, figure.asked, places)


def _from_given_points(figure: Figure) -> str:
    return _carelessly(figure, range(len(figure.constructions)))


def _without_the_last_point(figure: Figure) -> str | None:
    """Finds where the last point would be if the question's given point were planted by a simple rule, at or near the
    borderline, and trusts the place that has the smallest denominator."""
    if figure.question not in plane.VERDICTS:
        return None
    places = figure.places()
    last = [built.name for built in figure.constructions if built.name in figure.asked][-1]
    planted = next(name for name in figure.asked if name in figure.given)
    others = [name for name in figure.asked if name != planted]
    guesses = []
    for lever, nudge in product(range(1, 13), (0, 1, -1, 1j, -1j)):
        weights: list[complex] = {
            "side": [-lever + 0j, 1 + lever],
            "angle": [1 - lever * 1j, lever * 1j],
            "length": [0.5 - lever * 0.5j, 0.5 + lever * 0.5j],
            "parallel": [-lever + 0j, lever, 1],
        }[figure.question]
        shares = dict(zip(others, weights, strict=True))
        rest = sum(share * _complex(places[name]) for name, share in shares.items() if name != last)
        place = (_complex(places[planted]) - nudge - rest) / shares[last]
        guess = plane.point_at(*[Fraction(part).limit_denominator(1000) for part in (place.real, place.imag)])
        guesses.append((guess.scale, abs(place), guess))
    return plane.answer_to(figure.question, figure.asked, places | {last: min(guesses)[-1]})


def _complex(point: Point) -> complex:
    return complex(point.x, point.y) / point.scale


def _figure_features(figure: Figure) -> list[float]:
    """The question, the counts of rules, and the given point that the question names."""
    x, y, scale = next((figure.given[name] for name in figure.asked if name in figure.given), Point(0, 0))
    rules = Counter(built.rule for built in figure.constructions)
    return [
        *[figure.question == question for question in plane.VERDICTS],
        *[rules[rule] for rule in METHODS],
        *(x / scale, y / scale, scale, x % 2, y % 2, (x + y) % 2, hypot(x, y) / scale, len(figure.given)),
    ]


def _disguised_figure(figure: Figure, rng: Rng) -> Figure:
    new = _renaming(figure.places(), rng)
    constructions = [
        replace(one, name=new[one.name], inputs=tuple(map(new.__getitem__, one.inputs)), form=rng.below(FORMS))
        for one in figure.constructions
    ]
    given = {new[name]: point for name, point in rng.shuffled(list(figure.given.items()))}
    return Figure(given, tuple(constructions), figure.question, tuple(new[name] for name in figure.asked))


def _figure_structure(figure: Figure) -> Hashable:
    """How the points of the question are built. Given points are all alike, and idle constructions are left out."""
    shapes: dict[str, Hashable] = dict.fromkeys(figure.given, "given")
    for built in figure.constructions:
        shapes[built.name] = built.rule, frozenset(Counter(shapes[name] for name in built.inputs).items())
    return figure.question, frozenset(Counter(shapes[name] for name in figure.asked).items())


PLANAR_GEOMETRY = Probes[Figure](
    fingerprints={
        "the first given point": lambda figure: str(next(iter(figure.given.values()))),
        "given points in place of built ones": _from_given_points,
        "counts and the planted point": Boosting(_figure_features),
    },
    weak_solvers={
        "the last three constructions": lambda figure: _carelessly(figure, range(len(figure.constructions) - 3)),
        "the first three constructions": lambda figure: _carelessly(figure, range(3, len(figure.constructions))),
        "the later half": lambda figure: _carelessly(figure, range(len(figure.constructions) // 2)),
        "the earlier half": lambda figure: _carelessly(
            figure, range(len(figure.constructions) // 2, len(figure.constructions))
        ),
        "every point rounded": partial(_carelessly, rounded=True),
        "the last point inferred from the planted one": _without_the_last_point,
    },
    disguised=_disguised_figure,
    structure=_figure_structure,
)


# navigation


def _with_actions(kept: Callable[[Sequence[Action]], Sequence[Action]], outing: Outing) -> str:
    return solve_outing(replace(outing, actions=tuple(kept(outing.actions)))).answer


def _from_one_spot(outing: Outing) -> str:
    placements = tuple(replace(one, offset=Offset()) for one in outing.placements)
    return solve_outing(replace(outing, placements=placements)).answer


def _outing_features(outing: Outing) -> list[float]:
    lengths = [action.length for action in outing.actions if action.moves]
    gaps = [abs(one.offset.east) + abs(one.offset.north) for one in outing.placements]
    return [outing.question == "taxicab", len(outing.actions), sum(lengths), max(lengths), sum(gaps), max(gaps)]


def _usual_distance_of_the_right_parity(outing: Outing) -> str | None:
    """A taxicab distance is odd or even as the sum of its parts is, whichever way they go."""
    if outing.question != "taxicab":
        return None
    start = starts_from(outing.origin, outing.links())[outing.target].offset
    lengths = [action.length for action in outing.actions if action.walker in (outing.target, outing.origin)]
    usual = 2 * round(0.45 * hypot(*start, *lengths) + 1)
    return str(usual + (sum(start) + sum(lengths)) % 2)


def _disguised_outing(outing: Outing, rng: Rng) -> Outing:
    new = _renaming([thing for thing in outing.links() if thing not in outing.headings], rng)
    new |= dict(zip(outing.headings, rng.sample(SHORT_NAMES, len(outing.headings)), strict=True))
    placements = [replace(one, thing=new[one.thing], anchor=new[one.anchor]) for one in outing.placements]
    return replace(
        outing,
        placements=tuple(rng.shuffled(placements)),
        headings={new[walker]: heading for walker, heading in outing.headings.items()},
        actions=tuple(replace(one, walker=new[one.walker], model=new.get(one.model, "")) for one in outing.actions),
        target=new[outing.target],
        origin=new[outing.origin],
    )


def _outing_structure(outing: Outing) -> Hashable:
    """What the two things of the question do, without lengths or compass directions."""

    def doings(thing: str) -> Hashable:
        own = [action for action in outing.actions if action.walker == thing]
        return tuple((action.kind, action.kind != "travel" and action.direction) for action in own)

    return outing.question, len(outing.placements), doings(outing.target), doings(outing.origin)


NAVIGATION = Probes[Outing](
    fingerprints={
        "nobody moves": partial(_with_actions, lambda actions: ()),
        "the longest move": lambda outing: str(max(action.length for action in outing.actions)),
        "sums of the numbers": Boosting(_outing_features),
    },
    weak_solvers={
        "turns ignored": partial(_with_actions, lambda actions: [action for action in actions if action.moves]),
        "the first half": partial(_with_actions, lambda actions: actions[: len(actions) // 2]),
        "the last half": partial(_with_actions, lambda actions: actions[len(actions) // 2 :]),
        "the last four actions": partial(_with_actions, lambda actions: actions[-4:]),
        "landmarks ignored": _from_one_spot,
        "a usual distance of the right parity": _usual_distance_of_the_right_parity,
    },
    disguised=_disguised_outing,
    structure=_outing_structure,
)


# interval_relations


def _answer_by(schedule: Schedule, links: Links) -> str:
    met = [
        goal.source in links and intervals.is_met(goal, intervals.onward(goal.source, links))
        for goal in intervals.goals_of(schedule)
    ]
    return intervals.answer_to(schedule.question, any(intervals.settles(schedule.question, one) for one in met))


def _if_joined(schedule: Schedule, joined: bool) -> str:
    """The answer if a chain joins the statement's two events, or if none does."""
    return "yes" if joined != (schedule.question == "may") else "no"


def _distances(source: str, pairs: Sequence[tuple[str, str]]) -> dict[str, int]:
    distances, queue = {source: 0}, [source]
    for event in queue:
        for first, second in pairs:
            if first == event and second not in distances:
                distances[second] = distances[event] + 1
                queue.append(second)
    return distances


def _undirected(facts: Sequence[Timing]) -> list[tuple[str, str]]:
    return [pair for fact in facts for pair in ((fact.first, fact.second), (fact.second, fact.first))]


def _near_the_statement(radius: int, schedule: Schedule) -> str:
    pairs, asked = _undirected(schedule.facts), (schedule.statement.first, schedule.statement.second)
    near = {event for end in asked for event, far in _distances(end, pairs).items() if far <= radius}
    return _answer_by(schedule, intervals.links_of(one for one in schedule.facts if {one.first, one.second} <= near))


def _by_one_side(side: str, schedule: Schedule) -> str:
    """Follows starts alone, or ends alone."""
    links = {
        moment: {later: sign for later, sign in onward.items() if later.side == side}
        for moment, onward in intervals.links_of(schedule.facts).items()
    }
    first, second = Moment(side, schedule.statement.first), Moment(side, schedule.statement.second)
    return _if_joined(schedule, second in intervals.onward(first, links) or first in intervals.onward(second, links))


def _as_points(two_way: Collection[str], schedule: Schedule) -> str:
    """Takes each event for a point, which is before another or, in these relations, level with it."""
    pairs = [
        (fact.second, fact.first) if fact.relation == "closes" else (fact.first, fact.second) for fact in schedule.facts
    ]
    pairs += _undirected([fact for fact in schedule.facts if fact.relation in two_way])
    first, second = schedule.statement.first, schedule.statement.second
    return _if_joined(schedule, second in _distances(first, pairs) or first in _distances(second, pairs))


def _by_counting_successors(schedule: Schedule) -> str:
    """Tests the statement in one timeline, where a moment is the earlier the more moments follow it."""
    links = intervals.links_of(schedule.facts)
    comparisons = schedule.statement.comparisons()
    holds = all(
        len(intervals.onward(one.earlier, links)) > len(intervals.onward(one.later, links)) for one in comparisons
    )
    return "yes" if holds != (schedule.question == "cannot") else "no"


def _by_familiar_bridges(schedule: Schedule) -> str:
    """At each stage, takes whichever of its two bridges would more often carry, heedless of starts and ends."""
    ties: dict[str, dict[str, Tie]] = defaultdict(dict)
    for fact in schedule.facts:
        ties[fact.first][fact.second] = Tie(fact.relation)
        ties[fact.second][fact.first] = Tie(fact.relation, fact.relation != "coincides")
    event, goal = schedule.statement.first, schedule.statement.second
    far, seen = _distances(goal, _undirected(schedule.facts)), {event}
    sorts = [bridges(*sides) for sides in product(intervals.SIDES, repeat=2)]
    for _ in range(len(ties) // EVENTS_IN_A_STAGE):
        ways = {end: Bridge(tie, ties[middle][end]) for middle, tie in ties[event].items() for end in ties[middle]}
        one, other = sorted(sorted(ways.keys() - seen), key=far.__getitem__)[:2]
        seen |= {one, other}
        for_one, for_other = (
            [ways[taken] in sort.carrying and ways[left] in sort.broken for sort in sorts]
            for taken, left in ((one, other), (other, one))
        )
        event = one if (sum(for_one), for_one) > (sum(for_other), for_other) else other
    return _if_joined(schedule, event == goal)


def _schedule_features(schedule: Schedule) -> list[float]:
    """The question, the distance between its events, and the parts that each plays in the facts."""
    facts, statement = schedule.facts, schedule.statement
    parts = Counter([(fact.first, fact.relation, "first") for fact in facts])
    parts.update([(fact.second, fact.relation, "second") for fact in facts])
    return [
        schedule.question == "must",
        schedule.question == "may",
        list(MEANINGS).index(statement.relation),
        _distances(statement.first, _undirected(facts))[statement.second],
        *[
            parts[event, relation, part]
            for event in (statement.first, statement.second)
            for relation in COMPLETE_RELATIONS
            for part in ("first", "second")
        ],
    ]


def _disguised_schedule(schedule: Schedule, rng: Rng) -> Schedule:
    new = _renaming(schedule.activities, rng)

    def retold(timing: Timing) -> Timing:
        events = [new[timing.first], new[timing.second]]
        first, second = rng.shuffled(events) if timing.relation == "coincides" else events
        return Timing(first, timing.relation, second, rng.below(FORMS))

    facts = tuple(map(retold, rng.shuffled(schedule.facts)))
    return replace(schedule, facts=facts, statement=retold(schedule.statement))


def _schedule_structure(schedule: Schedule) -> Hashable:
    """Each fact's relation, with how far its events are from the statement's first."""
    far = _distances(schedule.statement.first, _undirected(schedule.facts))
    facts = [
        (fact.relation, *(sorted if fact.relation == "coincides" else list)([far[fact.first], far[fact.second]]))
        for fact in schedule.facts
    ]
    return schedule.question, schedule.statement.relation, tuple(sorted(facts))


INTERVAL_RELATIONS = Probes[Schedule](
    fingerprints={"the parts that the two events play": Boosting(_schedule_features)},
    weak_solvers={
        "facts within three links of the statement": partial(_near_the_statement, 3),
        "starts alone": partial(_by_one_side, "start"),
        "ends alone": partial(_by_one_side, "end"),
        "events as points": partial(_as_points, ("contains", "coincides")),
        "nested events as one point": partial(_as_points, ("contains", "coincides", "opens", "closes")),
        "events that share time as one point": partial(_as_points, COMPLETE_RELATIONS[2:]),
        "one timeline": _by_counting_successors,
        "the bridge that usually carries": _by_familiar_bridges,
    },
    disguised=_disguised_schedule,
    structure=_schedule_structure,
)
