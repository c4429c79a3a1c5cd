"""Probes of `probability`."""

from collections.abc import Callable, Hashable
from fractions import Fraction
from statistics import NormalDist

from msgspec.structs import replace

from reasoning_core.core.probes import Boosting, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.kits.names.people import FIRST_NAMES
from reasoning_core.tasks.quantities.chances import CONDITIONAL, LIKELIER, Chances, Event, Experiment, Outcome, Roll

FAR = 99


def _chances(problem: Experiment) -> Chances:
    return Chances(problem.start, problem.others, problem.stages)


def _answer(problem: Experiment, chance: Callable[[Event], Fraction | float]) -> str:
    """A condition is passed over."""
    if problem.asks == LIKELIER:
        return "A" if chance(problem.events[0]) > chance(problem.events[1]) else "B"
    return str(chance(problem.events[0]))


def _with_stages(kept: slice) -> Callable[[Experiment], str]:
    """The other stages are taken to shift the number by what they add on average."""

    def solve(problem: Experiment) -> str:
        stages, whole = problem.stages[kept], _chances(problem)
        # More things are held, so that stages out of their order never empty the urn.
        spare = max(0, -sum(min(stage.growth, 0) for stage in stages) + 2 - problem.start - problem.others)
        part = Chances(problem.start, problem.others + spare, stages)
        shift = round(_mean(whole, len(problem.stages)) - _mean(part, len(stages)))
        weights = part.weights(len(stages))
        return _answer(
            problem,
            lambda event: Fraction(
                sum(w for value, w in weights.items() if event.holds(value + shift)), part.denominators[-1]
            ),
        )

    return solve


def _mean(chances: Chances, stage: int, power: int = 1) -> float:
    total: int = sum(value**power * weight for value, weight in chances.weights(stage).items())
    return total / chances.denominators[stage]


def _bounds(event: Event) -> tuple[int, int]:
    return -FAR if event.least is None else event.least, FAR if event.most is None else event.most


def _by_bell_curve(problem: Experiment) -> str | None:
    chances, stage = _chances(problem), len(problem.stages)
    mean = _mean(chances, stage)
    curve = NormalDist(mean, (_mean(chances, stage, 2) - mean**2) ** 0.5)
    if problem.asks != LIKELIER:
        return None
    return _answer(problem, lambda event: curve.cdf(_bounds(event)[1] + 0.5) - curve.cdf(_bounds(event)[0] - 0.5))


def _independently(problem: Experiment) -> str:
    """Every run gets the chances of the likeliest value so far."""
    chances = _chances(problem)
    runs = [{problem.start: Fraction(1)}]
    for stage, moves in enumerate(chances.moves):
        weights, after = chances.weights(stage), dict[int, Fraction]()
        usual = max(weights, key=weights.__getitem__)
        for value, chance in runs[-1].items():
            for move in moves[usual]:
                share = Fraction(move.ways * chances.denominators[stage], chances.denominators[stage + 1])
                after[value + move.after - usual] = after.get(value + move.after - usual, 0) + chance * share
        runs.append(after)
    return _answer(problem, lambda event: sum(p for value, p in runs[event.stage].items() if event.holds(value)))


def _to_two_decimals(problem: Experiment) -> str | None:
    """Rounds every chance after every stage."""
    if problem.asks != LIKELIER:
        return None
    chances, rounded = _chances(problem), {problem.start: 1.0}
    for stage, moves in enumerate(chances.moves):
        outcomes, after = chances.denominators[stage + 1] // chances.denominators[stage], dict[int, float]()
        for value, chance in rounded.items():
            for move in moves[value]:
                after[move.after] = after.get(move.after, 0) + chance * move.ways / outcomes
        rounded = {value: round(chance, 2) for value, chance in after.items()}
    return _answer(problem, lambda event: sum(chance for value, chance in rounded.items() if event.holds(value)))


def _without_condition(problem: Experiment) -> str | None:
    return str(_chances(problem).of(Outcome(problem.events[0]))) if problem.asks == CONDITIONAL else None


def _width(event: Event) -> int:
    least, most = _bounds(event)
    return most - least


def _features(problem: Experiment) -> list[float]:
    first, second = problem.events[0], problem.events[-1]
    bounds = [bound - problem.start for event in (first, second) for bound in _bounds(event)]
    growth = sum(stage.gain if isinstance(stage, Roll) else stage.growth for stage in problem.stages)
    gaps = [_width(first) - _width(second), bounds[0] - bounds[2]]
    return [problem.asks == LIKELIER, problem.start, problem.others, growth, *bounds, *gaps]


def _comparing(measure: Callable[[Event], float]) -> Callable[[Experiment], str | None]:
    return lambda problem: _answer(problem, measure) if problem.asks == LIKELIER else None


def _disguised(problem: Experiment, rng: Rng) -> Experiment:
    stages = tuple(replace(stage, form=stage.form + 1) for stage in problem.stages)
    return replace(problem, person=rng.choice(FIRST_NAMES), kinds=problem.kinds[::-1], stages=stages)


def _structure(problem: Experiment) -> Hashable:
    stages = tuple((stage.action, isinstance(stage, Roll) and stage.costs) for stage in problem.stages)
    events = [(e.stage, e.least is None, e.most is None, e.least == e.most) for e in problem.events]
    return problem.setting, problem.asks, stages, frozenset(events) if problem.asks == LIKELIER else tuple(events)


PROBABILITY = Probes[Experiment](
    fingerprints={
        "the wider event": _comparing(_width),
        "the narrower event": _comparing(lambda event: -_width(event)),
        "the higher event": _comparing(lambda event: _bounds(event)[0]),
        "the lower event": _comparing(lambda event: -_bounds(event)[0]),
        "boosting on the events": Boosting(_features),
    },
    weak_solvers={
        "the first three stages": _with_stages(slice(3)),
        "the last three stages": _with_stages(slice(-3, None)),
        "all but the first stage": _with_stages(slice(1, None)),
        "a bell curve": _by_bell_curve,
        "two decimals": _to_two_decimals,
        "independent stages": _independently,
        "the condition ignored": _without_condition,
    },
    disguised=_disguised,
    structure=_structure,
)
