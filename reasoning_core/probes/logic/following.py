"""Follow the premises back from the hypothesis, while seeing only some of what each says about its words."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from reasoning_core.probes.logic.parsed import premises_of
from reasoning_core.tasks.logic.evidence_retrieval import labels_of
from reasoning_core.tasks.logic.problem import Problem
from reasoning_core.tasks.logic.reading import read_sentence
from reasoning_core.tasks.logic.sentences import (
    About,
    Both,
    Exists,
    Formula,
    Is,
    Named,
    Reaches,
    Relates,
    Unique,
    signed,
)


class Mention(NamedTuple):
    """One use of a word or a verb."""

    word: str
    polarity: bool
    """Whether the sentence as a whole affirms it."""
    name: str
    """Whom it is about or, for a verb with a named object, that person."""
    passive: bool = False
    denied: bool = False
    """Whether it is negated within a larger phrase."""
    nested: bool = False


def _mentions(formula: Formula, sign: bool, name: str = "", within: Formula | None = None) -> Iterator[Mention]:
    if isinstance(formula, About):
        yield from _mentions(formula.body, sign, formula.name)
        return
    sign, denied = sign == formula.positive, within is not None and not formula.positive
    if isinstance(formula, Is):
        yield Mention(formula.word, sign, name, denied=denied)
    elif isinstance(formula, Relates):
        yield Mention(formula.role.verb, sign, formula.name, formula.role.passive, denied, within is not None)
    elif isinstance(formula, Reaches):
        name = formula.target.name if isinstance(formula.target, Named) else name
        yield Mention(formula.role.verb, sign == formula.linked, name, formula.role.passive, not formula.linked)
        yield from _mentions(formula.target, sign, name, formula)
    elif isinstance(formula, Unique):
        yield from _mentions(formula.body, sign)
    elif isinstance(formula, (Both, Exists)):
        sides = (formula.left, formula.right)
        is_phrase = any(isinstance(side, Is) for side in sides) and (
            isinstance(formula, Both) or all(isinstance(side, Is) for side in sides)
        )
        for side in sides:
            yield from _mentions(side, sign, name, formula if is_phrase else None)


def _as_rule(sentence: Formula, others: list[set[str]]) -> Formula:
    """Read "Ann likes only poets" as a rule about whom Ann likes, unless `others` never have its verb alone."""
    if isinstance(sentence, About) and isinstance(body := sentence.body, Reaches) and not body.positive:
        words = {word for word, _ in signed(body)}
        if any(body.role.verb in other and not words <= other for other in others):
            return Exists(Relates(body.role.inverse(), sentence.name, body.linked), body.target, False)
    return sentence


@lru_cache(maxsize=4096)
def _readings(problem: Problem) -> list[dict[str, Mention]]:
    """The mentions of each premise, without the words that only pick out a group, as in "every poet likes Ann"."""
    sentences = premises_of(problem)
    sides = [side for one in sentences if isinstance(one, Both) for side in (one.left, one.right)]
    groups = {
        group.word
        for side in sides
        if isinstance(side, Exists)
        for group, body in ((side.left, side.right), (side.right, side.left))
        if isinstance(group, Is) and not isinstance(body, Is)
    }
    words = [{word for word, _ in signed(sentence)} for sentence in sentences]
    readings = [_mentions(_as_rule(sentence, words), True) for sentence in sentences]
    return [{one.word: one for one in reading if one.word not in groups} for reading in readings]


class Chain(NamedTuple):
    numbers: list[int]
    mismatches: int
    closed: bool


class Follower(NamedTuple):
    sees: tuple[str, ...]
    """The fields of a `Mention` that it compares, besides the word."""
    reach: int = 100

    def _mismatches(self, wanted: Mention, found: Mention, is_first: bool) -> int:
        # A premise cancels a mention by having the opposite polarity, and a rule that names nobody fits anyone.
        wanted = wanted._replace(polarity=not wanted.polarity, name=found.name and (wanted.name or found.name))
        # Even the laziest reader tells the hypothesis from its negation.
        fields = {*self.sees, "polarity"} if is_first else self.sees
        return sum(getattr(wanted, field) != getattr(found, field) for field in fields)

    def chain(self, problem: Problem, assumed: bool) -> Chain:
        left = dict(enumerate(_readings(problem), 1))
        waiting = {mention.word: mention for mention in _mentions(read_sentence(problem.hypothesis), assumed)}
        numbers, mismatches = list[int](), 0
        while waiting and len(numbers) < self.reach:
            linked = [number for number, mentions in left.items() if not mentions.keys().isdisjoint(waiting)]
            if not linked:
                break
            fits = {}
            for number in linked:
                shared = [mention for word, mention in left[number].items() if word in waiting]
                misfits = sum(self._mismatches(waiting[one.word], one, not numbers) for one in shared)
                fits[number] = -len(shared), misfits
            best = min(fits, key=fits.__getitem__)
            numbers.append(best)
            mismatches += fits[best][1]
            waiting = {word: mention for word, mention in left[best].items() if word not in waiting}
            for number in linked:
                del left[number]
        return Chain(numbers, mismatches, len(numbers) < self.reach)

    def label(self, problem: Problem) -> str:
        proof, refutation = self.chain(problem, False), self.chain(problem, True)
        if not proof.closed or proof.mismatches == refutation.mismatches > 0:
            return "neutral"
        return "entailment" if proof.mismatches <= refutation.mismatches else "contradiction"

    def evidence(self, problem: Problem) -> str:
        chains = (self.chain(problem, False), self.chain(problem, True))
        return labels_of(min(chains, key=lambda chain: chain.mismatches).numbers)
