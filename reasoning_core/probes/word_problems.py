"""Probes of `word_problem`."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from msgspec.structs import replace

from reasoning_core.core.probes import Boosting, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.core.wordings import Say
from reasoning_core.tasks.word_problems.english import Teller
from reasoning_core.tasks.word_problems.relations import CHANGES, COMPARISONS
from reasoning_core.tasks.word_problems.solving import givens, solve
from reasoning_core.tasks.word_problems.story import RATES, SETTINGS, START, Fact, Story

_KINDS = sorted({*COMPARISONS, *CHANGES, "given", "sum", "gap", "unit", "each", "packed", "pace"})


def _numbers(story: Story) -> list[int]:
    return list(map(int, re.findall(r"\d+", Teller(story).prompt(Say()))))


def _nearest_given(story: Story) -> int:
    """The given amount that shares most words with the question."""
    asked, given = story.quantities[story.asked], givens(story)

    def likeness(place: int) -> int:
        other = story.quantities[place]
        return (other.owners == asked.owners) + (other.things == asked.things) + (other.aspect == asked.aspect)

    return given[max(given, key=likeness)]


def _features(story: Story) -> list[float]:
    kinds, numbers = Counter(fact.kind for fact in story.facts), _numbers(story)
    last = next(fact for fact in story.facts if story.asked in (fact.subject, *fact.sources))
    sizes = [min(numbers), max(numbers), sum(numbers), _nearest_given(story), last.top, last.bottom, last.offset]
    return [
        *sizes,
        last.subject == story.asked,
        story.quantities[story.asked].aspect == START,
        *map(kinds.__getitem__, _KINDS),
    ]


def _answer(story: Story, facts: Sequence[Fact]) -> str:
    return str(solve(replace(story, facts=list(facts))).values.get(story.asked, 0))


def _last_steps(count: int) -> Callable[[Story], str]:
    """Takes the last few steps, and puts the likeliest given amount for whatever they need."""

    def probe(story: Story) -> str:
        routes, given, guess = solve(story).leading_to(story.asked)[-count:], givens(story), _nearest_given(story)
        needs = {need for route in routes for need in route.needs} - {route.target for route in routes}
        facts = [fact for route in routes for fact in (route.fact, route.comparison) if fact]
        return _answer(story, facts + [Fact("given", need, offset=given.get(need, guess)) for need in sorted(needs)])

    return probe


def _first_steps(count: int) -> Callable[[Story], str]:
    def probe(story: Story) -> str:
        solution = solve(story)
        return str(solution.values[solution.leading_to(story.asked)[:count][-1].target])

    return probe


def _in_reading_order(story: Story) -> str:
    """Applies every number to a running total, as the sentences come."""
    total = 0
    for fact in story.facts:
        total = total * fact.top // fact.bottom + fact.offset
    return str(total)


def _by_keywords(story: Story) -> str:
    """Follows the right facts, but adds at "more" and multiplies at "times" whichever amount is the known one."""
    solution, values = solve(story), givens(story)
    for target, needs, fact, _ in solution.leading_to(story.asked):
        known = [values[need] for need in needs]
        total = known[0] - known[1] if fact.kind == "gap" else sum(known)
        values[target] = total * fact.top // fact.bottom + fact.offset
    return str(values[story.asked])


def _part_of_a_total(parts: int) -> Callable[[Story], str | None]:
    """Where a given total includes the amount asked for, guesses that the amount is one of its equal parts."""

    def probe(story: Story) -> str | None:
        given = givens(story)
        totals = (fact.subject for fact in story.facts if fact.kind == "sum" and story.asked in fact.sources)
        return next((str(given[total] // parts) for total in totals if total in given), None)

    return probe


def _keeps_amounts_whole(story: Story, answer: int, plausible: range = range(2, 10**9)) -> bool:
    """Whether all that this answer gives through comparisons, rates and changes is whole, and plausible."""
    values, waiting = {story.asked: answer}, [story.asked]
    for place in waiting:
        for fact in story.facts:
            if len(fact.sources) == 1 and place in (ends := {fact.subject, *fact.sources}) and ends - values.keys():
                if place == fact.subject:
                    value, rest = divmod((values[place] - fact.offset) * fact.bottom, fact.top)
                else:
                    value, rest = divmod(values[place] * fact.top + fact.offset * fact.bottom, fact.bottom)
                (other,) = ends - {place}
                quantity = story.quantities[other]
                is_main = quantity.aspect not in RATES and not quantity.unit and quantity.is_single
                if rest or value < 2 or (is_main and value not in plausible):
                    return False
                values[other] = value
                waiting.append(other)
    return True


def _least_that_fits(story: Story) -> str:
    """Reads no given amount."""
    return str(next((answer for answer in range(2, 500) if _keeps_amounts_whole(story, answer)), 0))


def _middle_that_fits(story: Story) -> str:
    """Reads no given amount, but knows what amounts are usual in the setting."""
    least, most = SETTINGS[story.setting].amounts
    fitting = [answer for answer in range(2, 200) if _keeps_amounts_whole(story, answer, range(least, most + 1))]
    return str(fitting[len(fitting) // 2] if fitting else 0)


def _disguised(story: Story, rng: Rng) -> Story:
    facts = [replace(fact, form=rng.below(100)) for fact in rng.shuffled(story.facts)]
    return replace(story, cast=rng.shuffled(story.cast), facts=facts)


def _structure(story: Story) -> Hashable:
    """Colour refinement of the graph of facts, blind to the setting, owners, things and numbers."""
    colours = [hash(place == story.asked) for place in range(len(story.quantities))]
    for _ in story.quantities:
        seen: list[list[int]] = [[] for _ in colours]
        for fact in story.facts:
            shape = (_KINDS.index(fact.kind), colours[fact.subject], *sorted(colours[place] for place in fact.sources))
            for place in (fact.subject, *fact.sources):
                seen[place].append(hash((place == fact.subject, shape)))
        colours = [hash((colour, *sorted(near))) for colour, near in zip(colours, seen, strict=True)]
    return tuple(sorted(colours))


WORD_PROBLEM = Probes[Story](
    fingerprints={
        "first number": lambda story: str(_numbers(story)[0]),
        "last number": lambda story: str(_numbers(story)[-1]),
        "largest number": lambda story: str(max(_numbers(story))),
        "smallest number": lambda story: str(min(_numbers(story))),
        "sum of the numbers": lambda story: str(sum(_numbers(story))),
        "the given amount most like the question": lambda story: str(_nearest_given(story)),
        "every number in reading order": _in_reading_order,
        "a third of a total that includes it": _part_of_a_total(3),
        "the least answer that keeps amounts whole": _least_that_fits,
        "the middle answer that keeps amounts whole and plausible": _middle_that_fits,
        "counts and sizes": Boosting(_features),
    },
    weak_solvers={
        "the last two steps": _last_steps(2),
        "the last four steps": _last_steps(4),
        "the first two steps": _first_steps(2),
        "the first four steps": _first_steps(4),
        "operations by keyword": _by_keywords,
    },
    disguised=_disguised,
    structure=_structure,
)
