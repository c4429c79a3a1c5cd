"""Probes of `kinship`. Most guess the person who is described, and then answer the question rightly for them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from msgspec.structs import replace

from reasoning_core.core.probes import Learner, Probe, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.kits.graphs.graph import shape_key
from reasoning_core.tasks.inference.relatives import (
    CHILD,
    COUNT,
    INVERSE,
    PARENT,
    ROUTES,
    SPOUSE,
    TERMS,
    WHO,
    Clan,
    Puzzle,
    Tie,
)


def _answer_for(puzzle: Puzzle, clan: Clan, person: str) -> str | None:
    if puzzle.question == WHO:
        return person
    if puzzle.question == COUNT:
        return str(len(clan.named(person, puzzle.topic)))
    return next((word for word in puzzle.offers if puzzle.topic in clan.named(person, word)), None)


def _followed(clan: Clan, starts: Iterable[str], hops: Sequence[str]) -> list[str]:
    people = list(starts)
    for word in hops:
        people = list(dict.fromkeys([found for person in people for found in clan.named(person, word)]))
    return people


def _guessing(suspects: Callable[[Puzzle, Clan], Iterable[str]]) -> Probe[Puzzle]:
    """Answer for the first suspect whose answer is on offer."""

    def answer(puzzle: Puzzle) -> str:
        clan = Clan(puzzle.setting, puzzle.ties, puzzle.marked)
        answers = (_answer_for(puzzle, clan, person) for person in suspects(puzzle, clan))
        return next((found for found in answers if found in puzzle.offers), None) or puzzle.offers[0]

    return answer


def _by_distance(sign: int) -> Probe[Puzzle]:
    """Of those whom the description fits for some start, the nearest to the real start, or the farthest."""

    def suspects(puzzle: Puzzle, clan: Clan) -> list[str]:
        distance = clan.distances(puzzle.start)
        return sorted(_followed(clan, clan.stated, puzzle.hops), key=lambda person: sign * distance[person])

    return _guessing(suspects)


def _farthest_after(words: int) -> Probe[Puzzle]:
    def suspects(puzzle: Puzzle, clan: Clan) -> list[str]:
        distance = clan.distances(_followed(clan, [puzzle.start], puzzle.hops[:words])[0])
        return sorted(_followed(clan, clan.stated, puzzle.hops), key=distance.__getitem__, reverse=True)

    return _guessing(suspects)


def _winding(puzzle: Puzzle) -> int:
    """How far round the ring the words alone seem to lead, as each marriage is crossed from one sex to the other."""
    marked, halves = puzzle.start in puzzle.marked, 0
    for word in puzzle.hops:
        term = TERMS[puzzle.setting][word]
        route = ROUTES.get(term.relation, [(term.relation,)])[0]
        last = not marked if term.is_marked is None else term.is_marked
        middle = not marked if route[0] == SPOUSE else last != (route[-1] == SPOUSE)
        for relation, reached in zip(route, (middle, last)[-len(route) :], strict=True):
            halves += (relation in (SPOUSE, CHILD)) * (1 if marked else -1)
            halves -= (relation in (SPOUSE, PARENT)) * (1 if reached else -1)
            marked = reached
    return min(halves % 6, -halves % 6)


def _offers_by_distance(puzzle: Puzzle) -> list[str]:
    clan = Clan(puzzle.setting, puzzle.ties, puzzle.marked)
    ends = sorted(_followed(clan, clan.stated, puzzle.hops), key=clan.distances(puzzle.start).__getitem__)
    answers = dict.fromkeys([_answer_for(puzzle, clan, end) for end in ends])
    return [answer for answer in answers if answer and answer in puzzle.offers]


def _rank_by_winding(solved: Sequence[Puzzle], answers: Sequence[str], puzzles: Sequence[Puzzle]) -> list[str]:
    """Learn whether the answer for each winding tends to be the nearest, the middle one or the farthest."""

    def kind(puzzle: Puzzle) -> Hashable:
        return puzzle.setting, len(puzzle.offers), _winding(puzzle)

    ranks: dict[Hashable, Counter[int]] = defaultdict(lambda: Counter([0]))
    for puzzle, answer in zip(solved, answers, strict=True):
        ranks[kind(puzzle)][_offers_by_distance(puzzle).index(answer)] += 1
    return [_offers_by_distance(puzzle)[ranks[kind(puzzle)].most_common(1)[0][0]] for puzzle in puzzles]


def _disguised(puzzle: Puzzle, rng: Rng) -> Puzzle:
    people = list(Clan(puzzle.setting, puzzle.ties, ()).stated)
    names = dict(zip(people, rng.shuffled(people), strict=True))
    ties = [Tie(names[tie.anchor], INVERSE[tie.relation], names[tie.person]) for tie in rng.shuffled(puzzle.ties)]
    marked, offers = [tuple([names.get(word, word) for word in words]) for words in (puzzle.marked, puzzle.offers)]
    topic = names.get(puzzle.topic, puzzle.topic)
    return replace(puzzle, ties=tuple(ties), marked=marked, start=names[puzzle.start], topic=topic, offers=offers)


def _structure(puzzle: Puzzle) -> Hashable:
    people = list(Clan(puzzle.setting, puzzle.ties, ()).stated)
    edges = [(people.index(tie.person), people.index(tie.anchor)) for tie in puzzle.ties]
    relations = tuple([TERMS[puzzle.setting][word].relation for word in puzzle.hops])
    return shape_key(len(people), edges), relations, puzzle.question


KINSHIP = Probes[Puzzle](
    fingerprints={
        "the first offer": lambda puzzle: puzzle.offers[0],
        "the last offer": lambda puzzle: puzzle.offers[-1],
        "the most mentioned": _guessing(lambda _, clan: sorted(clan.stated, key=lambda one: -len(clan.stated[one]))),
        "the start ignored": _guessing(lambda puzzle, clan: _followed(clan, clan.stated, puzzle.hops)),
        "the nearest that fits": _by_distance(1),
        "the farthest that fits": _by_distance(-1),
    },
    weak_solvers={
        "the farthest after three words": _farthest_after(3),
        "the farthest after five words": _farthest_after(5),
        "the rank that the words suggest": Learner(_rank_by_winding),
        "the last two words": _guessing(lambda puzzle, clan: _followed(clan, clan.stated, puzzle.hops[-2:])),
        "the nearest after three words": _guessing(
            lambda puzzle, clan: clan.distances(_followed(clan, [puzzle.start], puzzle.hops[:3])[0])
        ),
        "the nearest after half of the words": _guessing(
            lambda puzzle, clan: clan.distances(
                _followed(clan, [puzzle.start], puzzle.hops[: len(puzzle.hops) // 2])[0]
            )
        ),
    },
    disguised=_disguised,
    structure=_structure,
)
