"""Probes of the theorem tasks."""

import re
from functools import partial

from reasoning_core.core.probes import Probes
from reasoning_core.tasks.theorems.parent_lists import GUESSERS, Guesser, guessed, written
from reasoning_core.tasks.theorems.problems import Conjecture, ShuffledProof

_NAME = re.compile(r"[a-z]\w*")
_SIGNED = re.compile(r"~?[p-t]\d?")
_PAIR = re.compile(r"(?=(\b[a-z]\w*\([a-z]\w*))")


def _all_in_premises(pattern: re.Pattern[str], problem: Conjecture) -> str:
    return str(set(pattern.findall(problem.conjecture)) <= set(pattern.findall("\n".join(problem.premises))))


def _all_in_one_premise(problem: Conjecture) -> str:
    symbols = set(_NAME.findall(problem.conjecture))
    return str(any(symbols <= set(_NAME.findall(premise)) for premise in problem.premises))


def _by_looks(guesser: Guesser, problem: ShuffledProof) -> str:
    return written(guessed(problem, guesser))


CONJECTURE_ENTAILMENT = Probes[Conjecture](
    fingerprints={
        "its symbols are in the premises": partial(_all_in_premises, _NAME),
        "its predicates are there with their signs": partial(_all_in_premises, _SIGNED),
        "its nestings of symbols are there": partial(_all_in_premises, _PAIR),
        "one premise has all its symbols": _all_in_one_premise,
    }
)
PROOF_RECONSTRUCTION = Probes[ShuffledProof](
    fingerprints={name: partial(_by_looks, guesser) for name, guesser in GUESSERS.items()}
)
