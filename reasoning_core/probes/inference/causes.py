"""Probes of `causal_structure`."""

from collections.abc import Callable, Hashable

from msgspec.structs import replace

from reasoning_core.core.probes import Boosting, Probe, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.inference.causal_structure import shape
from reasoning_core.tasks.inference.trails import DEPENDENCE, FALLS, NO, RISES, SIGN, YES, Arrow, Diagram, Study, Triple


def _features(study: Study) -> list[float]:
    diagram = Diagram(study)
    near, given = diagram.near, diagram.given
    colliders = [node for node in near if sum(near[node].values()) > 1]
    features = [study.question == SIGN, study.question == DEPENDENCE, len(near), len(given), len(colliders)]
    features += [len(given.intersection(colliders)), sum(arrow.lowers for arrow in study.arrows)]
    for end in (study.source, study.target):
        features += [len(near[end]), sum(near[end].values()), len(given.intersection(near[end]))]
        features += [sum(arrow.lowers for arrow in study.arrows if end in (arrow.cause, arrow.effect))]
    return list(map(float, features))


def _trails_by(is_open: Callable[[Diagram, Triple, int], bool]) -> Probe[Study]:
    """Search for a trail, judging each triple by its look and by how far from the source it is."""

    def answer(study: Study) -> str | None:
        if study.question == SIGN:
            return None
        diagram = Diagram(study)
        depths = dict.fromkeys(diagram.openings(), 0)
        queue = list(depths)
        for step in queue:
            for triple in diagram.onward(*step) if step[1] != study.target else ():
                if (triple.middle, triple.last) not in depths and is_open(diagram, triple, depths[step]):
                    depths[triple.middle, triple.last] = depths[step] + 1
                    queue.append((triple.middle, triple.last))
        return YES if any(last == study.target for _, last in queue) == (study.question == DEPENDENCE) else NO

    return answer


def _collides(triple: Triple) -> bool:
    return triple.first_points_in and triple.last_points_in


def _looks_open(diagram: Diagram, triple: Triple, depth: int) -> bool:
    """A node between two others is blocked if it is given, or if a dead end that is not given hangs on it."""
    near, given = diagram.near, diagram.given
    dead_ends = [node for node in near[triple.middle] if len(near[node]) == 1]
    is_junction = len(near[triple.middle]) - len(dead_ends) > 2
    return is_junction or (triple.middle not in given and given.issuperset(dead_ends))


def _sign_along(avoids_given: Callable[[int], bool]) -> Probe[Study]:
    """The sign of the first path found, which minds what is held fixed only at some distances from the source."""

    def answer(study: Study) -> str | None:
        if study.question != SIGN:
            return None
        queue, seen = [(study.source, True, 0)], set()
        for node, rises, depth in queue:
            if node == study.target:
                return RISES if rises else FALLS
            for arrow in study.arrows:
                is_held = arrow.effect in study.given and avoids_given(depth)
                if arrow.cause == node and arrow.effect not in seen and not is_held:
                    seen.add(arrow.effect)
                    queue.append((arrow.effect, rises != arrow.lowers, depth + 1))
        return None

    return answer


def _parity(study: Study) -> str | None:
    return (RISES, FALLS)[sum(arrow.lowers for arrow in study.arrows) % 2] if study.question == SIGN else None


def _disguised(study: Study, rng: Rng) -> Study:
    nodes = list(Diagram(study).near)
    name = dict(zip(nodes, rng.shuffled(nodes), strict=True))
    arrows = tuple([Arrow(name[arrow.cause], name[arrow.effect], arrow.lowers) for arrow in rng.shuffled(study.arrows)])
    source, target = (study.target, study.source) if study.question == DEPENDENCE else (study.source, study.target)
    given = tuple([name[node] for node in study.given])
    return replace(study, arrows=arrows, source=name[source], target=name[target], given=given)


def _structure(study: Study) -> Hashable:
    return shape(study)


CAUSAL_STRUCTURE = Probes[Study](
    fingerprints={"counts of colliders, givens and signs": Boosting(_features), "the parity of all signs": _parity},
    weak_solvers={
        "every given node blocks": _trails_by(lambda diagram, triple, _: triple.middle not in diagram.given),
        "descendants ignored": _trails_by(
            lambda diagram, triple, _: (triple.middle in diagram.given) == _collides(triple)
        ),
        "colliders always open": _trails_by(lambda diagram, triple, _: _collides(triple) or diagram.is_open(triple)),
        "any effect opens a collider": _trails_by(
            lambda diagram, triple, _: (
                diagram.is_open(triple) or (_collides(triple) and len(diagram.near[triple.middle]) > 2)
            )
        ),
        "directions ignored": _trails_by(_looks_open),
        "only the first five nodes checked": _trails_by(
            lambda diagram, triple, depth: depth > 4 or diagram.is_open(triple)
        ),
        "the first node unchecked": _trails_by(lambda diagram, triple, depth: not depth or diagram.is_open(triple)),
        "the sign of any path": _sign_along(lambda depth: False),
        "the sign of a path that starts well": _sign_along(lambda depth: depth < 4),
    },
    disguised=_disguised,
    structure=_structure,
)
