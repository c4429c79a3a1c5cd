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
    Anyone,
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
    name: str | None
    """Whom it is about or, for a verb with a named object, that person. A rule names nobody."""
    passive: bool = False
    some_object: bool | None = None
    """Whether the sentence as a whole speaks of some of the verb's objects, and not of all."""
    some_subject: bool | None = None
    """The same for a subject such as "everyone who is tall"."""
    conjoined: bool | None = None
    """For one of a pair of words, whether the sentence as a whole joins them by "and", and not by "or"."""

    def negated(self) -> "Mention":
        signs = {field: getattr(self, field) for field in ("polarity", "some_object", "some_subject", "conjoined")}
        return self._replace(**{field: not sign for field, sign in signs.items() if sign is not None})  # type: ignore[arg-type]


def _mentions(formula: Formula, sign: bool, name: str | None = None) -> Iterator[Mention]:
    if isinstance(formula, About):
        yield from _mentions(formula.body, sign, formula.name)
        return
    sign = sign == formula.positive
    if isinstance(formula, Is):
        yield Mention(formula.word, sign, name)
    elif isinstance(formula, Relates):
        yield Mention(formula.role.verb, sign, formula.name, formula.role.passive)
    elif isinstance(formula, Reaches):
        name = formula.target.name if isinstance(formula.target, Named) else name
        yield Mention(formula.role.verb, sign == formula.linked, name, formula.role.passive, some_object=sign)
        yield from _mentions(formula.target, sign)
    elif isinstance(formula, Unique):
        yield from _mentions(formula.body, sign)
    elif isinstance(formula, (Both, Exists)):
        has_word = isinstance(formula.left, Is) or isinstance(formula.right, Is)
        for one in (*_mentions(formula.left, sign, name), *_mentions(formula.right, sign, name)):
            if not has_word:
                yield one
            else:
                yield one._replace(conjoined=sign) if isinstance(formula, Both) else one._replace(some_subject=sign)


def _as_rule(sentence: Formula, others: list[set[str]]) -> Formula:
    """Read "Ann likes only poets" as a rule about whom Ann likes, unless `others` never have its verb alone."""
    if isinstance(sentence, About) and isinstance(body := sentence.body, Reaches) and not body.positive:
        words = {word for word, _ in signed(body)}
        if any(body.role.verb in other and not words <= other for other in others):
            return Exists(Relates(body.role.inverse(), sentence.name, body.linked), body.target, False)
    return sentence


@lru_cache(maxsize=4096)
def _readings(problem: Problem) -> list[dict[str, Mention]]:
    """The mentions of the hypothesis and of each premise, less words that pick out a group: "every poet likes Ann"."""
    hypothesis, premises = read_sentence(problem.hypothesis), premises_of(problem)
    sides = [side for one in premises if isinstance(one, Both) for side in (one.left, one.right)]
    groups = {
        group.word
        for side in (hypothesis, *sides)
        if isinstance(side, Exists)
        for group, body in ((side.left, side.right), (side.right, side.left))
        if isinstance(group, Is) and not isinstance(body, (Is, Anyone, Named))
    }
    words = [{word for word, _ in signed(sentence)} for sentence in (hypothesis, *premises)]
    readings = [_mentions(one, True) for one in (hypothesis, *[_as_rule(premise, words) for premise in premises])]
    return [{one.word: one for one in reading if one.word not in groups} for reading in readings]


class Chain(NamedTuple):
    mismatches: int
    numbers: list[int]
    wanted: list[Mention]
    """What the next premise should say, to cancel the last one's other words."""
    tied: frozenset[int] = frozenset()
    """The premises of every chain that ends in the same one and fits as well."""


class Follower(NamedTuple):
    """Finds the chain of premises that fits best. It is exact if it sees every field and is not cut short."""

    sees: tuple[str, ...]
    """The fields of a `Mention` that it compares, besides the word."""
    reach: int = 100
    greedy: bool = False
    """Whether it keeps to the first premise that fits, even into a dead end."""
    either_way: bool = False
    """Whether it takes a rule for its converse too."""

    def _cost(self, chain: Chain, found: dict[str, Mention]) -> int:
        ways = [found]
        if self.either_way and chain.numbers:
            ways.append({word: mention.negated() for word, mention in found.items()})
        return chain.mismatches + min(self._mismatches(chain, way) for way in ways)

    def _mismatches(self, chain: Chain, found: dict[str, Mention]) -> int:
        # Even the laziest reader tells the hypothesis from its negation.
        fields, count = self.sees if chain.numbers else {*self.sees, "polarity"}, 0
        for wanted in chain.wanted:
            if other := found.get(wanted.word):
                pairs = [(getattr(wanted, field), getattr(other, field)) for field in fields]
                count += any(one != another for one, another in pairs if one is not None and another is not None)
        return count

    def chains(self, problem: Problem, assumed: bool) -> list[Chain]:
        """The best chain to each premise that can come last, the best of all first."""
        left = dict(enumerate(_readings(problem)))
        chains = [Chain(0, [], [one.negated() if assumed else one for one in left.pop(0).values()])]
        while chains[0].wanted and len(chains[0].numbers) < self.reach:
            words, longer = {one.word for one in chains[0].wanted}, []
            for number in [number for number, found in left.items() if not words.isdisjoint(found)]:
                found = left.pop(number)
                costs = [self._cost(chain, found) for chain in chains]
                best = [chain for chain, cost in zip(chains, costs, strict=True) if cost == min(costs)]
                wanted = [found[word].negated() for word in found if word not in words]
                tied = frozenset([number]).union(*[chain.tied for chain in best])
                longer.append(Chain(min(costs), [*best[0].numbers, number], wanted, tied))
            if not longer:
                break
            chains = sorted(longer, key=lambda chain: chain.mismatches)[: 1 if self.greedy else None]
        return chains

    def label(self, problem: Problem) -> str:
        proof, refutation = self.chains(problem, False)[0], self.chains(problem, True)[0]
        if len(proof.numbers) == self.reach or min(proof.mismatches, refutation.mismatches) > 0:
            return "neutral"
        return "entailment" if proof.mismatches <= refutation.mismatches else "contradiction"

    def evidence(self, problem: Problem) -> str:
        chains = (self.chains(problem, False)[0], self.chains(problem, True)[0])
        return labels_of(min(chains, key=lambda chain: chain.mismatches).numbers)

    def hedged_evidence(self, problem: Problem) -> str:
        """For partial credit, list every chain that fits best, but only one kind of fact to start from."""
        chains = [*self.chains(problem, False), *self.chains(problem, True)]
        best, premises = min(chains, key=lambda chain: chain.mismatches), premises_of(problem)
        kind = type(premises[best.numbers[-1] - 1])
        alike = [chain for chain in chains if type(premises[chain.numbers[-1] - 1]) is kind]
        return labels_of({number for chain in alike if chain.mismatches == best.mismatches for number in chain.tied})
