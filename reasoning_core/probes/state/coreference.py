"""Cheap solvers for `coreference`."""

from collections.abc import Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from reasoning_core.core.probes import Probes
from reasoning_core.core.rng import Rng
from reasoning_core.probes.state.common import ranked, renaming
from reasoning_core.tasks.state.coreference import TASK
from reasoning_core.tasks.state.mentions import Clue, Gathering, Link, Web, reading, readings, ways_to


def _first_left(problem: Gathering, clues: Iterable[Clue]) -> str:
    return min(problem.names[people[problem.web.asked]] for people in readings(problem.web, clues))


def _nearby(share: float, problem: Gathering) -> str:
    """By the clues within this share of the greatest distance from the mention that is asked about."""
    web = problem.web
    distance = {web.asked: 0}
    for way in reversed(ways_to(web.links, web.asked)):
        distance[way.source] = distance[way.target] + 1
    reach = share * max(distance.values())
    return _first_left(problem, [clue for clue in web.clues if distance[clue.mention] <= reach])


def _latest_person_acts(problem: Gathering) -> str | None:
    """Every pronoun is taken for the latest mention, whatever its gender."""
    web = problem.web
    links = tuple(Link(number, link.attribute) for number, link in enumerate(web.links))
    if links == web.links:
        return None
    guesses = [problem.names[people[web.asked]] for people in readings(replace(web, links=links), web.clues)]
    return min(guesses, default=_first_left(problem, ()))


def _features(problem: Gathering) -> tuple[Sequence[str], list[list[float]]]:
    """For each candidate, whether they wear the garment, and whether each denial names them or a value of theirs."""
    web = problem.web
    people = [reading(web, opener)[web.asked] for opener in web.openers]
    named = []
    for clue, attribute in zip(web.clues[1:], problem.denied, strict=True):
        values = problem.attributes.get(attribute, problem.names)
        named.append([values[person] == values[clue.excluded[0]] for person in people])
    numbers: list[list[float]] = [
        [sum(flags), person not in problem.wearers, *flags[:2], len(problem.names[person])]
        for person, *flags in sorted(zip(people, *named, strict=True))
    ]
    return [problem.names[person] for person in sorted(people)], numbers


def _never_ruled_out_directly(problem: Gathering) -> str:
    names, numbers = _features(problem)
    return min(zip(numbers, names, strict=True))[1]


def _disguised(problem: Gathering, rng: Rng) -> Gathering:
    web, size = problem.web, len(problem.web.openers)
    new = renaming(range(size), rng) | renaming(range(size, 2 * size), rng)
    old, order = sorted(new, key=new.__getitem__), rng.shuffled(range(len(web.partners)))
    attributes = list(problem.attributes.items())
    return replace(
        problem,
        web=Web(
            tuple(tuple(new[web.partners[attribute][person]] for person in old) for attribute in order),
            web.openers,
            tuple(Link(link.subject, order.index(link.attribute)) for link in web.links),
            tuple(Clue(clue.mention, tuple(new[person] for person in clue.excluded)) for clue in web.clues),
            web.asked,
        ),
        attributes={attributes[place][0]: tuple(attributes[place][1][person] for person in old) for place in order},
        wearers=tuple(sorted(new[person] for person in problem.wearers)),
        verbs=tuple(rng.shuffled(problem.verbs)),
    )


PROBES = Probes[Gathering](
    fingerprints={
        "the first candidate": lambda problem: _first_left(problem, ()),
        "a wearer whom no denial names": _never_ruled_out_directly,
        "boosting on overlaps": ranked(_features),
    },
    weak_solvers={
        "what was worn alone": lambda problem: _first_left(problem, problem.web.clues[:1]),
        "every denial, without what was worn": lambda problem: _first_left(problem, problem.web.clues[1:]),
        "the last denial alone": lambda problem: _first_left(problem, problem.web.clues[-1:]),
        "the first two denials": lambda problem: _first_left(problem, problem.web.clues[1:3]),
        "clues within half of the way": partial(_nearby, 0.5),
        "clues within three quarters of the way": partial(_nearby, 0.75),
        "the latest person always acts": _latest_person_acts,
    },
    disguised=_disguised,
    structure=TASK.split_key,
)
