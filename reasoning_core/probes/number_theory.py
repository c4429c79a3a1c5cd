"""Probes of `number_theory`."""

from collections.abc import Callable, Hashable

from msgspec.structs import replace

from reasoning_core.core.probes import Boosting, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.quantities.number_operations import Definitions, Gcd, Sum
from reasoning_core.tasks.quantities.number_theory import NUMBERED, OPERATIONS


def _skipping(skipped: Callable[[int], range], guess: int | None = None) -> Callable[[Definitions], str]:
    """Definitions at the skipped places get the guess, or else pass on their first operand."""

    def solve(problem: Definitions) -> str:
        values: dict[str, int] = {}
        for place, definition in enumerate(problem.definitions):
            given = [operand.value(values) for operand in definition.operands]
            is_skipped = place in skipped(len(problem.definitions))
            values[definition.name] = (guess or given[0]) if is_skipped else definition.value(given)
        return str(values[problem.definitions[-1].name])

    return solve


def _by_one_operand(worked: Callable[[int], int]) -> Callable[[Definitions], str]:
    """Works out the first few definitions, and takes a later gcd to be a small divisor of its known operand."""

    def solve(problem: Definitions) -> str:
        values: dict[str, int] = {}
        sure: set[str] = set()
        for place, definition in enumerate(problem.definitions):
            given = [operand.value(values) for operand in definition.operands]
            known = [part.value(values) for part in definition.operands if sure.issuperset(part.names)]
            if place < worked(len(problem.definitions)):
                values[definition.name] = definition.value(given)
                sure.add(definition.name)
            elif type(definition) is Gcd and known:
                values[definition.name] = max(factor for factor in range(1, 27) if known[0] % factor == 0)
            else:
                values[definition.name] = definition.value(given) if place > worked(len(problem.definitions)) else 12
        return str(values[problem.definitions[-1].name])

    return solve


def _features(problem: Definitions) -> list[float]:
    last = problem.definitions[-1]
    numbers = [getattr(last, field, 0) for field in ("modulus", "factor", "divisor", "rest", "base", "read_in")]
    first, second = last.operands[0].plus, last.operands[-1].plus
    kinds = [OPERATIONS.index(type(definition)) for definition in problem.definitions[-2:]]
    return [*kinds, *numbers, first, second, abs(first - second), len(last.operands[0].names)]


def _disguised(problem: Definitions, rng: Rng) -> Definitions:
    new = dict(zip(problem.values(), rng.shuffled(NUMBERED), strict=False))
    renamed = [
        replace(
            definition,
            name=new[definition.name],
            operands=tuple(
                Sum(tuple(new[name] for name in part.names[::-1]), part.plus) for part in definition.operands
            ),
        )
        for definition in problem.definitions
    ]
    return Definitions(tuple(renamed))


def _structure(problem: Definitions) -> Hashable:
    names = list(problem.values())
    return tuple(
        (type(definition), *[(frozenset(map(names.index, part.names)), part.plus > 0) for part in definition.operands])
        for definition in problem.definitions
    )


NUMBER_THEORY = Probes[Definitions](
    fingerprints={
        "the last number added": lambda problem: str(problem.definitions[-1].operands[-1].plus),
        "the first value": lambda problem: str(next(iter(problem.values().values()))),
        "the last definition, on a guess": _skipping(lambda count: range(count - 1), guess=12),
        "boosting on the last definition": Boosting(_features),
    },
    weak_solvers={
        "the second half, on a guess": _skipping(lambda count: range(count // 2), guess=12),
        "the last three definitions, on a guess": _skipping(lambda count: range(count - 3), guess=4),
        "the first half": _skipping(lambda count: range(count // 2, count)),
        "the first definition guessed": _by_one_operand(lambda count: 0),
        "two thirds, then a gcd from one operand": _by_one_operand(lambda count: 2 * count // 3),
        "the middle third skipped": _skipping(lambda count: range(count // 3, 2 * count // 3)),
    },
    disguised=_disguised,
    structure=_structure,
)
