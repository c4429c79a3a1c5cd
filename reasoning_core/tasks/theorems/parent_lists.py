"""The answer of `proof_reconstruction`: two parents for each derived clause. Any valid, acyclic list is correct."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import TypeAlias

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.answers import overlap, unwrap, without_latex
from reasoning_core.core.errors import Unreadable
from reasoning_core.tasks.theorems.clause_text import Signature
from reasoning_core.tasks.theorems.clauses import Inference, inferences, is_variant
from reasoning_core.tasks.theorems.problems import ShuffledProof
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


GUESSERS: dict[str, Guesser] = {
    "the most alike clause, and an axiom with the symbols that differ": _most_alike,
    "the two clauses with most symbols in common": _most_symbols,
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
