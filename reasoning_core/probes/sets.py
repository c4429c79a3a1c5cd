"""Probes of the set tasks."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from msgspec.structs import replace

from reasoning_core.core.probes import Boosting, Probe, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.kits.items.kinds import KINDS, KindName
from reasoning_core.tasks.sets.count_elements import Entries
from reasoning_core.tasks.sets.membership import Sets
from reasoning_core.tasks.sets.set_equality import respelt, spelt
from reasoning_core.tasks.sets.set_missing_element import Terms

_OTHER_SPELLING: dict[KindName, KindName] = {
    "numbers": "words",
    "words": "numbers",
    "iso_dates": "dates",
    "dates": "iso_dates",
    "a_to_e": "p_to_t",
    "p_to_t": "a_to_e",
    "w_to_z": "w_to_z",
}


def _respelt(kind: KindName, items: Sequence[str], rng: Rng) -> list[str]:
    texts = KINDS[_OTHER_SPELLING[kind]].texts
    return rng.shuffled([texts[value] for value in KINDS[kind].values(", ".join(items))])


def _disguised_entries(problem: Entries, rng: Rng) -> Entries:
    (target,) = _respelt(problem.kind, [problem.target], rng)
    return Entries(_OTHER_SPELLING[problem.kind], _respelt(problem.kind, problem.items, rng), target)


def _disguised_sets(problem: Sets, rng: Rng) -> Sets:
    sets = [_respelt(problem.kind, items, rng) for items in problem.sets]
    return Sets(_OTHER_SPELLING[problem.kind], rng.shuffled(sets))


def _disguised_lists(problem: Sets, rng: Rng) -> Sets:
    kind = _OTHER_SPELLING[problem.kind]
    first, second = rng.shuffled([rng.shuffled(sorted(values)) for values in problem.values()])
    return Sets(kind, [spelt(kind, first), respelt(kind, second)], two_spellings=True)


def _disguised_terms(problem: Terms, rng: Rng) -> Terms:
    return replace(problem, kind=_OTHER_SPELLING[problem.kind], items=_respelt(problem.kind, problem.items, rng))


def _count_by(part: Callable[[str], str]) -> Probe[Entries]:
    return lambda problem: str(list(map(part, problem.items)).count(part(problem.target)))


def _first_half_count(problem: Entries) -> int:
    return problem.items[: len(problem.items) // 2].count(problem.target)


def _count_at_rank(rank: int) -> Probe[Entries]:
    return lambda problem: str([*sorted(Counter(problem.items).values(), reverse=True), *[0] * rank][rank])


COUNT_ELEMENTS = Probes[Entries](
    fingerprints={
        "the commonest item's count": lambda problem: str(max(Counter(problem.items).values())),
        "the second commonest item's count": _count_at_rank(1),
        "the third commonest item's count": _count_at_rank(2),
        "the rarest item's count": lambda problem: str(min(Counter(problem.items).values())),
        "the mean count": lambda problem: str(len(problem.items) // len(set(problem.items))),
    },
    weak_solvers={
        "the first half": lambda problem: str(_first_half_count(problem)),
        "the first half, doubled": lambda problem: str(2 * _first_half_count(problem)),
        "only endings compared": _count_by(lambda item: item[len(item) // 2 :]),
        "only beginnings compared": _count_by(lambda item: item[: (len(item) + 1) // 2]),
    },
    disguised=_disguised_entries,
    plain_lists=True,
)


def _smallest(problem: Sets) -> list[str]:
    return min(problem.sets, key=len)


def _smallest_sets_only(count: int) -> Probe[Sets]:
    def intersect(problem: Sets) -> str | None:
        if len(problem.sets) < 3:
            return None
        first, *others = sorted(problem.sets, key=len)[:count]
        return ", ".join([item for item in first if all(item in other for other in others)]) or "none"

    return intersect


def _first_items_only(problem: Sets) -> str:
    return ", ".join([item for item in _smallest(problem)[:5] if all(item in one for one in problem.sets)]) or "none"


SET_INTERSECTION = Probes[Sets](
    fingerprints={
        "the smallest set": lambda problem: ", ".join(_smallest(problem)),
        "its first item": lambda problem: _smallest(problem)[0],
        "its first half": lambda problem: ", ".join(_smallest(problem)[: len(_smallest(problem)) // 2]),
        "all items": lambda problem: ", ".join(dict.fromkeys(chain(*problem.sets))),
    },
    weak_solvers={
        "the two smallest sets only": _smallest_sets_only(2),
        "all sets but the largest": _smallest_sets_only(-1),
        "five items looked up": _first_items_only,
    },
    disguised=_disguised_sets,
    plain_lists=True,
)


def _yes_if(holds: Callable[[list[str], list[str]], bool]) -> Callable[[Sets], str]:
    return lambda problem: "yes" if holds(*problem.sets) else "no"


def _in_one_spelling(probe: Callable[[Sets], str]) -> Probe[Sets]:
    """The probe, after list B has been rewritten in the spelling of list A."""

    def solve(problem: Sets) -> str:
        first, second = problem.sets
        return probe(Sets(problem.kind, [first, spelt(problem.kind, problem.reader.values(", ".join(second)))]))

    return solve


def _same(summary: Callable[[set[str]], object]) -> Callable[[Sets], str]:
    return _yes_if(lambda first, second: summary(set(first)) == summary(set(second)))


def _same_values(summary: Callable[[set[int]], int]) -> Probe[Sets]:
    return lambda problem: "yes" if len(set(map(summary, problem.values()))) == 1 else "no"


def _repeats(items: Iterable[str]) -> list[int]:
    """How many items there are, how many occur once, twice and so on, and how often the commonest does."""
    counts = list(Counter(items).values())
    return [sum(counts), len(counts), max(counts), *map(counts.count, range(1, 6))]


def _character_gaps(problem: Sets) -> list[int]:
    first, second = [Counter("".join(items)) for items in problem.sets]
    gaps = [abs(first[character] - second[character]) for character in first | second]
    return [sum(gaps), max(gaps), gaps.count(0), len(gaps), abs(first.total() - second.total()), first.total()]


def _first_repeat_found(first: list[str], second: list[str]) -> bool:
    return all(item in second for item in [item for item in first if first.count(item) > 1][:1])


def _repeats_found(first: list[str], second: list[str]) -> bool:
    return all(item in second for item, count in Counter(first).items() if count > 1)


SET_EQUALITY = Probes[Sets](
    fingerprints={
        "a list has no repeats": _yes_if(lambda first, _: len(set(first)) == len(first)),
        "the lines are equally long": _yes_if(lambda first, second: len("".join(first)) == len("".join(second))),
        "the sets are equally large": _same(len),
        "no item occurs once": _yes_if(lambda first, second: 1 not in Counter(first + second).values()),
        "repeats in both lists together": Boosting(lambda problem: _repeats(chain(*problem.sets))),
        "repeats in each list": Boosting(lambda problem: _repeats(problem.sets[0]) + _repeats(problem.sets[1])),
        "counts of characters": Boosting(_character_gaps),
    },
    weak_solvers={
        "two items looked up": _in_one_spelling(_yes_if(lambda first, second: set(first[:2]) <= set(second))),
        "one repeated item looked up": _in_one_spelling(_yes_if(_first_repeat_found)),
        "only the repeated items looked up": _in_one_spelling(_yes_if(_repeats_found)),
        "the least items agree": _same_values(min),
        "the greatest items agree": _same_values(max),
        "the sums agree": _same_values(sum),
        "the sets take as many characters": _in_one_spelling(_same(lambda items: len("".join(items)))),
        "the sets have the same characters": _in_one_spelling(_same(lambda items: Counter("".join(items)))),
    },
    disguised=_disguised_lists,
    plain_lists=True,
)


def _term(place: Callable[[list[int], int], int]) -> Probe[Terms]:
    return lambda problem: KINDS[problem.kind].texts[place(problem.values(), problem.stride)]


def _first_gap(terms: Iterable[int], values: list[int]) -> int:
    return next((term for term in terms if term not in values and term < max(values)), values[0])


def _rare_last_digit(values: list[int], stride: int) -> int:
    """The first term with the last digit of which the list has too few."""
    full = range(min(values), max(values) + 1, stride)
    (digit,) = Counter(term % 10 for term in full) - Counter(value % 10 for value in values)
    return next(term for term in full[1:] if term % 10 == digit)


SET_MISSING_ELEMENT = Probes[Terms](
    fingerprints={
        "the second term": _term(lambda values, stride: min(values) + stride),
        "the middle term": _term(lambda values, stride: min(values) + len(values) // 2 * stride),
        "the term after the one listed first": _term(lambda values, stride: min(values[0] + stride, max(values))),
    },
    weak_solvers={
        "a walk of five terms": _term(
            lambda values, stride: _first_gap([min(values) + stride * step for step in range(6)], values)
        ),
        "five successors looked up": _term(
            lambda values, stride: _first_gap([value + stride for value in values[:5]], values)
        ),
        "last digits counted": _term(_rare_last_digit),
    },
    disguised=_disguised_terms,
    plain_lists=True,
)
