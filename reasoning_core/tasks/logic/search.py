"""Work back from the hypothesis, and then from its negation, until a premise gives a goal outright."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator
from itertools import combinations
from typing import NamedTuple

from reasoning_core.core.errors import Undecided
from reasoning_core.core.kinds import Kind
from reasoning_core.tasks.logic.indirect_ways import indirect_ways
from reasoning_core.tasks.logic.problem import Problem
from reasoning_core.tasks.logic.reading import read_sentence
from reasoning_core.tasks.logic.search_steps import Aim, AimAgain, DeadEnd, GoBack, Subgoal
from reasoning_core.tasks.logic.sentences import Formula, negation, signed
from reasoning_core.tasks.logic.steps import Infer
from reasoning_core.tasks.logic.tableau import entails
from reasoning_core.tasks.logic.ways import Rules, Way, gist

MOST_PREMISES = 300
"""A search of more is given up unread."""
MOST_FOR_SECOND_PASS = 30

WaysTo = Callable[[Formula], list[Way]]


class Proof(NamedTuple):
    of_hypothesis: bool
    """False if it is of the negation."""
    numbers: list[int]


class _OpenGoal(NamedTuple):
    sentence: Formula
    line: int
    ways: list[Way]
    by: int = 0
    """The premise by which it would give the goal before it."""


class Searcher:
    def __init__(self, problem: Problem) -> None:
        self.hypothesis = read_sentence(problem.hypothesis)
        self.premises = list(map(read_sentence, problem.premises))
        self.rules = Rules(self.premises)
        self.last_line = -1

    def write(self, step: Kind) -> Kind:
        self.last_line += 1
        return step

    def settle(self) -> Generator[Kind, None, Proof | None]:
        """The first pass, which takes each premise as a rule."""
        return self._show_either(Aim, self.rules.ways)

    def settle_indirectly(self) -> Generator[Kind, None, Proof | None]:
        """The second pass, for small problems that the first leaves unsolved."""
        if len(self.premises) > MOST_FOR_SECOND_PASS:
            return None
        return (yield from self._show_either(AimAgain, self._all_ways))

    def _all_ways(self, goal: Formula) -> list[Way]:
        direct = self.rules.ways(goal)
        used = {way.number for way in direct}
        indirect = [way for way in indirect_ways(goal, self.premises) if way.number not in used]
        return sorted([*direct, *indirect], key=lambda way: way.needs is not None)

    def _show_either(self, opening: type[Aim], ways: WaysTo) -> Generator[Kind, None, Proof | None]:
        for value, aim in ((True, self.hypothesis), (False, negation(self.hypothesis))):
            yield self.write(opening(aim))
            if numbers := (yield from self._show(aim, ways)):
                return Proof(value, numbers)
        return None

    def is_minimal(self, proof: Proof) -> bool:
        """Whether the proof needs each of its premises, as far as can be shown."""
        used = [self.premises[number - 1] for number in set(proof.numbers)]
        uses = Counter(word for sentence in (self.hypothesis, *used) for word in dict(signed(sentence)))
        if max(uses.values(), default=0) <= 2:
            # Each word joins one link of the chain to one other, so none can stand in for another.
            return True
        aim = self.hypothesis if proof.of_hypothesis else negation(self.hypothesis)
        try:
            return not any(entails(rest, aim) for rest in combinations(used, len(used) - 1))
        except Undecided:
            return False

    def _show(self, aim: Formula, ways: WaysTo) -> Generator[Kind, None, list[int]]:
        """Depth first, from the line just written. Returns the premises of the proof, or none if it finds no proof."""
        path, seen = [_OpenGoal(aim, self.last_line, ways(aim))], {gist(aim)}

        def is_new(way: Way) -> bool:
            return way.needs is None or gist(way.needs) not in seen

        def untried(goal: _OpenGoal) -> Way | None:
            return next(filter(is_new, goal.ways), None)

        while path:
            goal = path[-1]
            if (way := untried(goal)) is None:
                yield self.write(DeadEnd(goal.sentence, cites=(goal.line,)))
                while path and untried(path[-1]) is None:
                    path.pop()
                # An indirect way is not one that a reader of the line could look up, so only its subgoal is written.
                if path and any(is_new(way) for way in self.rules.ways(path[-1].sentence)):
                    yield self.write(GoBack(path[-1].sentence, cites=(path[-1].line,)))
            elif way.needs is None:
                yield from self._conclude(path, way.number)
                return [way.number, *[goal.by for goal in path[1:]]]
            else:
                seen.add(gist(way.needs))
                yield self.write(Subgoal(way.needs, cites=(goal.line, f"P{way.number}")))
                path.append(_OpenGoal(way.needs, self.last_line, ways(way.needs), way.number))
        return []

    def _conclude(self, path: list[_OpenGoal], fact: int) -> Iterator[Kind]:
        cites: tuple[int | str, ...] = (f"P{fact}",)
        for goal in reversed(path):
            yield self.write(Infer(goal.sentence, cites=cites))
            cites = (self.last_line, f"P{goal.by}")
