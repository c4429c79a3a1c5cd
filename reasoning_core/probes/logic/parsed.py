"""A problem's sentences, read once for all probes."""

from functools import lru_cache

from reasoning_core.tasks.logic.problem import Problem
from reasoning_core.tasks.logic.reading import read_sentence
from reasoning_core.tasks.logic.sentences import Formula


@lru_cache(maxsize=4096)
def premises_of(problem: Problem) -> list[Formula]:
    return [read_sentence(text) for text in problem.premises]
