"""Classifiers that see only the surface of a problem: n-grams, lengths, positions, or features that a task lists."""

import re
import string
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from reasoning_core.core.errors import needs_extra

with needs_extra("audit"):
    from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
    from sklearn.linear_model import RidgeClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.tree import DecisionTreeClassifier
    from threadpoolctl import threadpool_limits

_TOKEN = re.compile(r"\w+|[^\w\s]")
EDGE = 12


def _ngrams(text: str) -> list[str]:
    """Tokens, pairs of tokens, and the tokens near each end with their positions."""
    tokens = _TOKEN.findall(text)
    placed = [f"{place}:{token}" for place, token in enumerate(tokens[:EDGE])]
    placed += [f"-{place}:{token}" for place, token in enumerate(reversed(tokens[-EDGE:]))]
    return [*tokens, *map(" ".join, pairwise(tokens)), *placed, f"tokens:{len(tokens)}"]


def _lengths(text: str) -> list[int]:
    lines, tokens = text.split("\n"), _TOKEN.findall(text)
    widths = [len(line) for line in lines] + [0] * EDGE
    last = [len(line) for line in reversed(lines)] + [0] * EDGE
    gaps = [one - other for one, other in pairwise(widths[:EDGE])]
    counts = [text.count(character) for character in string.punctuation + string.digits]
    return [len(text), len(lines), len(tokens), len(set(tokens)), *widths[:EDGE], *last[:EDGE], *gaps, *counts]


def _last_varying_line(examples: Sequence[str]) -> Callable[[str], list[str]]:
    """The n-grams of the question alone: the last line that is not boilerplate."""
    seen = Counter(line for text in examples for line in set(text.split("\n")))

    def ngrams(text: str) -> list[str]:
        varying = [line for line in text.split("\n") if seen[line] < len(examples) / 10]
        return _ngrams(varying[-1] if varying else "")

    return ngrams


def one_thread() -> Any:
    """A context for learning. Boosting's threads spin while they wait, which on busy cores is many times slower."""
    return threadpool_limits(1)


def _guesses(classifier: Any, examples: Any, labels: Sequence[str], held_out: Any) -> list[str]:
    with warnings.catch_warnings():
        # Open answers make many classes with few members each.
        warnings.filterwarnings("ignore", "The number of unique classes")
        return list(map(str, classifier.fit(examples, labels).predict(held_out)))


def surface_guesses(examples: Sequence[str], labels: Sequence[str], held_out: Sequence[str]) -> dict[str, list[str]]:
    """Each classifier's labels for `held_out`, after it has learnt from `examples`."""
    counter = CountVectorizer(analyzer=_ngrams)
    counts, held_out_counts = counter.fit_transform(examples), counter.transform(held_out)
    common = counts.sum(axis=0).A1.argsort(kind="stable")[-3_000:]
    linear = make_pipeline(TfidfTransformer(sublinear_tf=True), RidgeClassifier())
    # A single telling n-gram is lost among thousands of others in a linear model.
    tree = DecisionTreeClassifier(max_depth=5, min_samples_leaf=10, random_state=0)
    forest = ExtraTreesClassifier(40, min_samples_leaf=4, max_features=0.3, random_state=0)
    guesses = {
        "n-gram classifier": _guesses(linear, counts, labels, held_out_counts),
        "n-gram tree classifier": _guesses(tree, counts[:, common], labels, held_out_counts[:, common]),
        "length classifier": _guesses(forest, list(map(_lengths, examples)), labels, list(map(_lengths, held_out))),
    }
    if "\n" in examples[0]:
        question = make_pipeline(TfidfVectorizer(analyzer=_last_varying_line(examples)), RidgeClassifier())
        guesses["question-only classifier"] = _guesses(question, examples, labels, held_out)
    return guesses


def boosted_guesses(
    examples: Sequence[Sequence[float]], labels: Sequence[str], held_out: Sequence[Sequence[float]]
) -> list[str]:
    boosting = HistGradientBoostingClassifier(max_iter=50, max_depth=5, early_stopping=False, random_state=0)
    return _guesses(boosting, examples, labels, held_out)
