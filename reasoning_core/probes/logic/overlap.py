"""Guesses that look at shared words and not at logic."""

import re
from collections import Counter
from functools import lru_cache

from reasoning_core.probes.logic.parsed import premises_of
from reasoning_core.tasks.logic.evidence_retrieval import Evidence, labels_of
from reasoning_core.tasks.logic.problem import Problem
from reasoning_core.tasks.logic.reading import read_sentence
from reasoning_core.tasks.logic.sentences import is_name, symbols

_DENIAL = re.compile(r"\b(?:not|nobody|neither|false)\b", re.IGNORECASE)


def _symbols(text: str) -> list[str]:
    return list(symbols(read_sentence(text)))


@lru_cache(maxsize=4096)
def _premise_symbols(problem: Problem) -> list[list[str]]:
    return [list(symbols(premise)) for premise in premises_of(problem)]


def by_overlap(problem: Problem) -> list[int]:
    """The premises' numbers, from the one that shares most symbols with the hypothesis."""
    wanted = set(_symbols(problem.hypothesis))
    shared = [len(wanted.intersection(premise)) for premise in _premise_symbols(problem)]
    return sorted(range(1, len(shared) + 1), key=lambda number: -shared[number - 1])


def chain(problem: Problem) -> list[int]:
    """From the hypothesis, keep taking a premise with a word seen just once so far. Names seen so far break ties."""
    counts = Counter(_symbols(problem.hypothesis))
    left = dict(enumerate(_premise_symbols(problem), 1))

    def score(number: int) -> tuple[int, int]:
        links = sum({0: 0, 1: 1}.get(counts[symbol], -1) for symbol in left[number] if not is_name(symbol))
        return links, sum(counts[symbol] > 0 for symbol in left[number] if is_name(symbol))

    chain = []
    words = {number: {symbol for symbol in own if not is_name(symbol)} for number, own in left.items()}
    while linked := [number for number in left if not counts.keys().isdisjoint(words[number])]:
        if score(best := max(linked, key=score))[0] <= 0:
            break
        chain.append(best)
        counts.update(left.pop(best))
    return chain


def by_parity(problem: Problem, numbers: list[int]) -> str:
    text = " ".join([problem.hypothesis, *[problem.premises[number - 1] for number in numbers]])
    return "contradiction" if len(_DENIAL.findall(text)) % 2 else "entailment"


def by_nearest(problem: Problem) -> str:
    return by_parity(problem, by_overlap(problem)[:1])


def by_rare_word(problem: Problem) -> str:
    mentions = Counter(symbol for premise in _premise_symbols(problem) for symbol in premise)
    return "neutral" if any(mentions[symbol] < 2 for symbol in _symbols(problem.hypothesis)) else by_nearest(problem)


def sharing_a_word(problem: Problem) -> str:
    words = {symbol for symbol in _symbols(problem.hypothesis) if not is_name(symbol)}
    return labels_of(number for number, own in enumerate(_premise_symbols(problem), 1) if words.intersection(own))


def answer_size(problem: Evidence) -> int:
    """The size of the answer, which some probes are told."""
    return min(map(len, problem.minimal_sets))
