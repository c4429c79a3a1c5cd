"""The answer of `proof_reconstruction`: two parents for each derived clause. Any valid, acyclic list is correct."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import TypeAlias

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.answers import overlap, unwrap, without_latex
from reasoning_core.core.errors import Unreadable
from reasoning_core.tasks.theorems.clause_text import Signature
from reasoning_core.tasks.theorems.clauses import Inference, inferences, is_variant
from reasoning_core.tasks.theorems.problems import ShuffledProof
from reasoning_core.tasks.theorems.shapes import BETWEEN_PARTS, skeleton
from reasoning_core.tasks.theorems.theories import symbols_of

Pair: TypeAlias = tuple[int, int]
Parents: TypeAlias = Mapping[int, Pair]
"""For each clause's number, its parents' numbers in rising order."""
Guesser: TypeAlias = Callable[[ShuffledProof, int], Pair]
"""Guesses a clause's parents by their looks, and unifies nothing."""

_ENTRY = re.compile(
    r"(?:[-*•] )?(?:clause )?(\d{1,4}) ?(?::|<-|←|=|from) ?[\[({]? ?(\d{1,4})(?: ?[,&+] ?| and | )(\d{1,4}) ?[\])}]?"
    r"(?:[ ,;.]++|$)",
    re.IGNORECASE | re.ASCII,
)


def written(parents: Parents) -> str:
    return "; ".join([f"{child}: {first}, {second}" for child, (first, second) in sorted(parents.items())])


def pair(first: int, second: int) -> Pair:
    return (first, second) if first < second else (second, first)


@lru_cache(maxsize=64)
def signature_of(problem: ShuffledProof) -> Signature:
    return Signature(problem.clauses)


@lru_cache(maxsize=1 << 12)
def routes(problem: ShuffledProof, child: int, parents: Pair) -> list[Inference]:
    """Each inference that gives a derived clause from these parents."""
    clauses, (first, second) = signature_of(problem).clauses, parents
    if child not in problem.derived or child in parents or not 1 <= first <= second <= len(clauses):
        return []
    found = inferences(clauses[first - 1], clauses[second - 1])
    return [inference for inference in found if is_variant(inference.clause, clauses[child - 1])]


def _ancestors(parents: Parents, child: int) -> set[int]:
    found, waiting = set[int](), [child]
    while waiting:
        new = set(parents.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found


def _valid_share(problem: ShuffledProof, answer: Parents) -> float:
    """The share of derived clauses that follow from the parents named, and lie on no cycle of such inferences."""
    valid = {child: parents for child, parents in answer.items() if routes(problem, child, parents)}
    return sum(child not in _ancestors(valid, child) for child in valid) / len(problem.derived)


def _triples(clause: str) -> frozenset[str]:
    return frozenset(clause[at : at + 3] for at in range(len(clause)))


@lru_cache(maxsize=8)
def _looks(problem: ShuffledProof, features: Callable[[str], frozenset[str]]) -> dict[int, frozenset[str]]:
    return dict(enumerate(map(features, signature_of(problem).clauses), 1))


def _most_alike(problem: ShuffledProof, child: int) -> Pair:
    symbols, triples = _looks(problem, symbols_of), _looks(problem, _triples)
    others = [number for number in symbols if number != child]
    first = max(others, key=lambda other: overlap(triples[child], triples[other]))
    changed = symbols[child] ^ symbols[first] or symbols[child]
    axioms = [number for number in others if number != first and number not in problem.derived]
    return pair(first, max(axioms, key=lambda other: overlap(changed, symbols[other])))


def _most_symbols(problem: ShuffledProof, child: int) -> Pair:
    symbols = _looks(problem, symbols_of)
    others = [number for number in symbols if number != child]
    return pair(*sorted(others, key=lambda other: overlap(symbols[child], symbols[other]))[-2:])


@lru_cache(maxsize=8)
def _likely_main_parents(problem: ShuffledProof) -> dict[int, int]:
    """A chain from the axiom that has no look-alike, always to the most alike clause that is left."""
    outlines = list(map(skeleton, signature_of(problem).clauses))
    triples = dict(enumerate(map(_triples, outlines), 1))
    axioms = [number for number in triples if number not in problem.derived]
    last = min(axioms, key=lambda number: outlines.count(outlines[number - 1]))
    parents: dict[int, int] = {}
    while left := [number for number in problem.derived if number not in parents]:
        child = left[0] if problem.in_order else max(left, key=lambda one: overlap(triples[last], triples[one]))
        parents[child], last = last, child
    return parents


@lru_cache(maxsize=1 << 10)
def _changes(outline: str) -> list[Counter[str]]:
    """What an inference adds to a clause's counts of symbols, for each part of this axiom that it might use up."""
    changes = []
    for part in BETWEEN_PARTS.split(outline)[::2]:
        changes.append(change := Counter(filter(str.islower, outline)))
        change.subtract(filter(str.islower, 2 * part))
    return changes


def _balancing(direction: int, problem: ShuffledProof, child: int) -> Pair:
    """The likely main parent, and the first or last axiom that best accounts for the change in counts of symbols."""
    clauses, mains = signature_of(problem).clauses, _likely_main_parents(problem)
    gained = Counter(filter(str.islower, clauses[child - 1]))
    gained.subtract(filter(str.islower, clauses[mains[child] - 1]))
    axioms = [number for number in range(1, len(clauses) + 1) if number not in {*mains, *mains.values()}]
    by_outline = {skeleton(clauses[number - 1]): number for number in axioms[::direction]}

    def misfit(outline: str) -> int:
        return min(sum(abs(gained[name] - change[name]) for name in {*gained, *change}) for change in _changes(outline))

    return pair(mains[child], by_outline[min(by_outline, key=misfit)] if axioms else mains[child])


GUESSERS: dict[str, Guesser] = {
    "the most alike clause, and an axiom with the symbols that differ": _most_alike,
    "the two clauses with most symbols in common": _most_symbols,
    "the first axiom that balances the counts of symbols": partial(_balancing, -1),
    "the last axiom that balances the counts of symbols": partial(_balancing, 1),
}


@lru_cache(maxsize=128)
def guessed(problem: ShuffledProof, guesser: Guesser) -> Parents:
    return {child: guesser(problem, child) for child in problem.derived}


class ParentList(AnswerType[Parents]):
    def read(self, problem: ShuffledProof, text: str) -> Parents:
        text = without_latex(unwrap(text)).replace("\n", " ;").translate(str.maketrans("", "", "\"'`*"))
        text = " ".join(text.split())
        if text[:1] + text[-1:] in ("{}", "[]"):
            text = text[1:-1]
        text, at = text.strip(" ;"), 0
        answer: dict[int, Pair] = {}
        while at < len(text) or not answer:
            entry = _ENTRY.match(text, at)
            if entry is None:
                raise Unreadable('not a list of "clause: parent, parent"')
            parents, at = pair(int(entry[2]), int(entry[3])), entry.end()
            if answer.setdefault(int(entry[1]), parents) != parents:
                raise Unreadable(f"clause {entry[1]} is given two pairs of parents")
        return answer

    def judge(self, problem: ShuffledProof, answer: Parents, reference: Parents) -> Judgement:
        share = _valid_share(problem, answer)
        if share == 1 and len(answer) == len(problem.derived):
            return Judgement(True)
        blind = max(_valid_share(problem, guessed(problem, one)) for one in GUESSERS.values()) if share else 0.0
        return Judgement(False, share, blind)
