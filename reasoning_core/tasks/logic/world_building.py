"""Where neither side can be shown, build a world for each value of the hypothesis, a sentence at a time."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence

from reasoning_core.core.kinds import Kind
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.logic.search import Searcher
from reasoning_core.tasks.logic.search_steps import AddFacts, NewWorld
from reasoning_core.tasks.logic.sentences import (
    ANYONE,
    Both,
    Exists,
    Formula,
    Is,
    Reaches,
    Relates,
    World,
    negation,
    signed,
)
from reasoning_core.tasks.logic.steps import Evaluate, ShowWorld
from reasoning_core.tasks.logic.ways import gist, readings
from reasoning_core.tasks.logic.world_text import MAX_PEOPLE
from reasoning_core.tasks.logic.worlds import Conflict, Facts, Worlds

STRANGERS = ("X", "Y", "Z", "U", "V")
TRIES = 40
"""At making a few sentences with the same words true together."""

Stages = list[tuple[Formula, Facts]]
"""Sentences in the order in which they were made true, each with what was settled by then."""


def _words(sentence: Formula) -> frozenset[str]:
    return frozenset([word for word, _ in signed(sentence)])


def _topic(sentence: Formula) -> frozenset[str]:
    """Its words, less one that only picks out a group, as in "every poet likes Ann"."""
    if isinstance(sentence, Exists):
        for group, body in ((sentence.left, sentence.right), (sentence.right, sentence.left)):
            if isinstance(group, Is) and isinstance(body, (Relates, Reaches, Both)):
                return _words(body)
    return _words(sentence)


def _plain_facts(premises: Sequence[Formula]) -> Iterator[Formula]:
    """The premises that are no rules. "Every poet is tall" is a rule if it can chain with others like it."""
    words = list(map(_words, premises))
    stated = [place for place, one in enumerate(premises) if not isinstance(one, Both) or one.positive]
    uses = Counter(word for place in stated for word in words[place])
    for place in stated:
        is_general = any(one.subject and one.subject.universal for one in readings(premises[place]))
        stands_apart = any(uses[word] == 1 for word in words[place]) or any(words[place] < other for other in words)
        if stands_apart or not is_general:
            yield premises[place]


class WorldBuilder:
    def __init__(self, searcher: Searcher, names: Sequence[str]) -> None:
        self._searcher = searcher
        self._people = (*names, *STRANGERS[: max(1, len(STRANGERS) - len(names))])
        self._rng = Rng("free choices")
        self._worlds = Worlds(self._people, 1)

    def build(self) -> Generator[Kind, None, bool]:
        """Returns whether both worlds were found."""
        if len(self._people) > MAX_PEOPLE:
            return False
        searcher = self._searcher
        ends = {True: searcher.hypothesis, False: negation(searcher.hypothesis)}
        shared = self._meet([], [*self._wishes(), searcher.premises])
        plans = {value: self._meet(shared, [[end]]) for value, end in ends.items()} if shared else {}
        if not shared or not all(plans.values()):
            shared = []
            plans = {value: self._meet([], [[end, *searcher.premises]]) for value, end in ends.items()}
        if not all(plans.values()):
            return False
        yield searcher.write(NewWorld(self._people))
        common = yield from self._write(shared, World(self._people, ()), searcher.last_line)
        fork = searcher.last_line
        for value, stages in plans.items():
            start = searcher.last_line
            world = yield from self._write(stages[len(shared) :], common, fork)
            yield searcher.write(ShowWorld(world, cites=(searcher.last_line if searcher.last_line > start else fork,)))
            yield searcher.write(Evaluate(value, cites=(searcher.last_line,)))
        return True

    def _wishes(self) -> list[list[Formula]]:
        """The plain facts, all that follows from them, and the denial of each failed goal, grouped by their words."""
        searcher = self._searcher
        facts = list(_plain_facts(searcher.premises))
        wishes = facts[:]
        # Whatever would give the negation of a fact must fail too.
        unwanted = [*map(negation, facts), searcher.hypothesis, negation(searcher.hypothesis)]
        seen = set(map(gist, unwanted))
        for goal in unwanted:
            for way in searcher.rules.ways(goal):
                if way.needs is None or searcher.premises[way.number - 1] in facts:
                    continue
                if way.condition:
                    # A rule is simplest to keep if it applies to nobody.
                    wishes.append(Exists(ANYONE, way.condition, False))
                if (new := gist(way.needs)) not in seen:
                    seen.add(new)
                    unwanted.append(way.needs)
                    wishes.append(negation(way.needs))
        groups: dict[frozenset[str], list[Formula]] = {}
        for wish in dict.fromkeys(wishes):
            groups.setdefault(_topic(wish), []).append(wish)
        return list(groups.values())

    def _meet(self, before: Stages, groups: Sequence[Sequence[Formula]]) -> Stages:
        """Go on from `before` until the sentences are true, a group at a time. Empty if some group resists."""
        stages = before[:]
        for group in groups:
            for _ in range(TRIES):
                self._worlds.facts = dict(stages[-1][1]) if stages else {}
                try:
                    stages += list(self._demand(group))
                    break
                except Conflict:
                    group = self._rng.shuffled(group)
            else:
                return []
        return stages

    def _demand(self, sentences: Sequence[Formula]) -> Iterator[tuple[Formula, Facts]]:
        for sentence in sentences:
            self._worlds.demand(sentence, True, 1, self._rng)
            yield sentence, dict(self._worlds.facts)

    def _write(self, stages: Stages, world: World, line: int) -> Generator[Kind, None, World]:
        """A line for each sentence that needs new facts. `line` is the one that made `world`."""
        settled: Facts = {}
        for sentence, facts in stages:
            self._worlds.facts = {word: one for word, one in facts.items() if one[0] != settled.get(word, (0, 0))[0]}
            settled = facts
            if self._worlds.facts and (added := [one for one in self._worlds.world(0).facts if one not in world.facts]):
                world = World(self._people, (*world.facts, *added))
                yield self._searcher.write(AddFacts(World(self._people, tuple(added)), sentence, world, cites=(line,)))
                line = self._searcher.last_line
        return world
