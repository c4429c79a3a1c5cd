"""The `search` trace: backward chaining on the statement, and then on its negation."""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from functools import cache

from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Search
from reasoning_core.engines.chaining import Literal, X, Y, unify
from reasoning_core.notation.rule_english import as_sentence
from reasoning_core.tasks.rules.search_steps import Attempt, DeadEnd
from reasoning_core.tasks.rules.solving import derivations
from reasoning_core.tasks.rules.steps import MAX_CASES, Apply, Block, Close, Reason, Sentence, listing
from reasoning_core.tasks.rules.theory import FALSE, TRUE, UNKNOWN, Problem, Theory, read_problem, writer_for

Proving = Generator[Kind, None, bool]


_LAST_SAMPLED: deque[tuple[Problem, Theory, Literal]] = deque(maxlen=1)


def remember(problem: Problem, theory: Theory, statement: Literal) -> None:
    """Spare a search of the problem just sampled the reading of its English, which takes far longer than searching."""
    _LAST_SAMPLED.append((problem, theory, statement))


def _meaning_of(problem: Problem) -> tuple[Theory, Literal]:
    for sampled, theory, statement in _LAST_SAMPLED.copy():
        if sampled is problem:
            return theory, statement
    return read_problem(problem)


class _Stuck(Exception):
    """Working backwards cannot rule a goal out: it needs itself, or there are too many names to go through."""


class BackwardSearch:
    def __init__(self, problem: Problem) -> None:
        self._theory, self._statement = _meaning_of(problem)
        self._write = cache(writer_for(problem))
        self._settled: dict[Literal, bool] = {}
        self._pursued: set[Literal] = set()

    def run(self) -> Search:
        sides = {self._statement: TRUE, self._statement.negated(): FALSE}
        try:
            for side, answer in sides.items():
                if side in self._theory.stated:
                    yield Sentence(as_sentence(self._write(side)))
                    return answer
            for side, answer in sides.items():
                if (yield from self._prove(side)):
                    return answer
        except _Stuck:
            for fact in self._theory.closure:
                if fact not in self._settled:
                    yield from derivations(self._theory, [fact], self._write)
                if fact in sides:
                    return sides[fact]
            yield Close()
        return UNKNOWN

    def _prove(self, goal: Literal) -> Proving:
        if goal in self._theory.stated:
            return True
        if goal not in self._settled:
            if goal in self._pursued:
                raise _Stuck
            self._pursued.add(goal)
            self._settled[goal] = yield from self._try_rules(goal)
        return self._settled[goal]

    def _try_rules(self, goal: Literal) -> Proving:
        theory, write = self._theory, self._write
        if not (rules := theory.rules_for(goal)):
            yield DeadEnd(write(goal))
            return False
        reasons = []
        for place, binding in rules:
            wording = theory.wordings[place]
            conditions = sorted([part.bound(binding) for part in theory.rules[place].conditions], key=self._turn)
            for needs in self._cases(conditions):
                yield Attempt(write(goal), wording, tuple(map(write, needs)))
                # A plain dead end is seen before any other condition is pursued.
                for need in [*filter(theory.is_dead_end, needs), *needs]:
                    if not (yield from self._prove(need)):
                        reasons.append(Reason(wording[:-1], write(need)))
                        break
                else:
                    yield Apply(wording, write(goal), listing(needs, write))
                    return True
        yield Block(write(goal), list(dict.fromkeys(reasons)))
        return False

    def _turn(self, condition: Literal) -> tuple[bool, str]:
        """What can only be looked up comes first."""
        return condition.predicate in self._theory.concluding, condition.predicate

    def _cases(self, conditions: Sequence[Literal]) -> Iterator[Sequence[Literal]]:
        """The conditions with each choice of names for their variables that the stated facts leave open."""
        theory = self._theory
        unbound = [part for part in conditions if part.subject in (X, Y) or part.object in (X, Y)]
        if not unbound or any(theory.is_dead_end(part.pattern()) for part in unbound):
            yield [part.pattern() for part in conditions]
            return
        if len(theory.names) > MAX_CASES:
            raise _Stuck
        if looked_up := next((part for part in unbound if not theory.rules_for(part.pattern())), None):
            bindings = [unify(looked_up, fact) for fact in theory.stated.matching(looked_up.pattern())]
        else:
            has_x = X in (unbound[0].subject, unbound[0].object)
            bindings = [(name, Y) if has_x else (X, name) for name in theory.names]
        for binding in filter(None, bindings):
            yield from self._cases([part.bound(binding) for part in conditions])
