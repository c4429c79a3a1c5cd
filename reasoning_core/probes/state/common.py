"""What the probes of the state tasks share."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from sklearn.ensemble import HistGradientBoostingClassifier

from reasoning_core.core.probes import Learner
from reasoning_core.core.rng import Rng

P = TypeVar("P")
T = TypeVar("T")

CUTS: dict[str, Callable[[int], range]] = {
    "the first half": lambda count: range(count // 2),
    "the last half": lambda count: range(count - count // 2, count),
    "all but the first": lambda count: range(1, count),
    "all but the last": lambda count: range(count - 1),
    "the first three": lambda count: range(min(3, count - 1)),
    "the last three": lambda count: range(max(1, count - 3), count),
}
"""Which of a story's steps a solver that is cut short looks at."""


def renaming(names: Sequence[T], rng: Rng) -> dict[T, T]:
    return dict(zip(names, rng.shuffled(names), strict=True))


def ranked(features: Callable[[P], tuple[Sequence[str], Sequence[Sequence[float]]]]) -> Learner[P]:
    """Boosting that picks among candidates. `features` gives them, and numbers for each, by which they are sorted."""

    def table(problem: P) -> tuple[list[str], list[float]]:
        names, numbers = features(problem)
        order = sorted(range(len(names)), key=lambda place: list(numbers[place]))
        return [names[place] for place in order], [number for place in order for number in numbers[place]]

    def answer(solved: Sequence[P], answers: Sequence[str], new: Sequence[P]) -> list[str | None]:
        learnt, asked = list(map(table, solved)), list(map(table, new))
        width = max(len(numbers) for _, numbers in learnt + asked)
        rows = [numbers + [-1] * (width - len(numbers)) for _, numbers in learnt + asked]
        ranks = [names.index(right) for (names, _), right in zip(learnt, answers, strict=True)]
        boosting = HistGradientBoostingClassifier(max_iter=50, max_depth=5, early_stopping=False, random_state=0)
        guesses = boosting.fit(rows[: len(learnt)], ranks).predict(rows[len(learnt) :])
        return [names[int(guess) % len(names)] for (names, _), guess in zip(asked, guesses, strict=True)]

    return Learner(answer)


def mention_features(name: str, mentioned: Sequence[Sequence[str]]) -> list[float]:
    """How lately, how often and how early the sentences name something, and where in the last that does."""
    places = [place for place, names in enumerate(mentioned) if name in names]
    if not places:
        return [-1, 0, -1, -1]
    return [len(mentioned) - places[-1], len(places), places[0], mentioned[places[-1]].index(name)]
