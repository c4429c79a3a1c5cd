"""Probes of `regex_induction`."""

import re
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise
from string import ascii_letters, digits

from reasoning_core.core.probes import Probes
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.regex.blind_patterns import BLIND_PATTERNS, Examples, one_of

SKELETON_WINDOW = 24


def _field_by_field(describe: Callable[[Sequence[str]], str]) -> Callable[[Examples], str]:
    """Cuts the positives at their delimiters, and describes each column of fields."""

    def solve(examples: Examples) -> str:
        columns = zip(*[re.split(r"([\W_])", text) for text in examples.positives], strict=False)
        return "".join(column[0] if len(set(column)) == 1 else describe(column) for column in columns)

    return solve


def _characters_and_lengths(texts: Sequence[str]) -> str:
    return f"{one_of(''.join(texts))}{{{min(map(len, texts))},{max(map(len, texts))}}}"


def _classes(texts: Sequence[str], places: range) -> str:
    seen = ["".join({text[place] for text in texts}) for place in places]
    return "".join(one_of(characters) if characters[1:] else characters for characters in seen)


def _ends(texts: Sequence[str], window: int) -> str:
    width = min(window, min(map(len, texts)) // 2)
    return f"{_classes(texts, range(width))}.*{_classes(texts, range(-width, 0))}"


def _widest(examples: Examples, describe: Callable[[int], str]) -> str:
    patterns = map(describe, range(min(map(len, examples.positives)), 0, -1))
    return next((pattern for pattern in patterns if len(pattern) <= examples.limit), ".*")


def _any(count: int) -> str:
    return min("." * count, f".{{{count}}}", key=len)


def _marked(text: str, negatives: Sequence[str]) -> str:
    """The text's length, and a few of its characters in their places, which together fit no negative."""
    left, places = [negative for negative in negatives if len(negative) == len(text)], []
    while left:
        differences = [
            len(column) - column.count(own) for own, column in zip(text, zip(*left, strict=True), strict=True)
        ]
        places.append(place := differences.index(max(differences)))
        left = [negative for negative in left if negative[place] == text[place]]
    stops = pairwise([-1, *sorted(places), len(text)])
    return "".join(_any(place - before - 1) + text[place : place + 1] for before, place in stops)


def _memorised_marks(examples: Examples) -> str:
    marked = sorted({_marked(text, examples.negatives) for text in examples.positives}, key=lambda one: (len(one), one))
    lists = ("|".join(marked[:count]) for count in range(len(marked), 0, -1))
    return next((listed for listed in lists if len(listed) <= examples.limit), ".*")


def _shared_skeleton(examples: Examples) -> str:
    """The longest fragments that all positives have in the same order, taken from the left, with anything between."""
    rests, pattern = list(examples.positives), ""
    while rests[0]:
        first, size = rests[0], 0
        while size < len(first) and all(first[: size + 1] in rest[: SKELETON_WINDOW + size] for rest in rests):
            size += 1
        fragment = first[:size]
        if size < 2 or len(f"{pattern}.*{fragment}.*") > examples.limit:
            rests[0] = first[1:]
        else:
            pattern += f".*{fragment}"
            rests = [rest.partition(fragment)[2] for rest in rests]
    return f"{pattern}.*"


def _disguised(examples: Examples, rng: Rng) -> Examples:
    names = str.maketrans(ascii_letters + digits, "".join(rng.shuffled(ascii_letters + digits)))
    positives, negatives = (
        tuple(rng.shuffled([text.translate(names) for text in side]))
        for side in (examples.positives, examples.negatives)
    )
    return Examples(positives, negatives, examples.limit)


def _structure(examples: Examples) -> Hashable:
    """The degrees in the graph of which character follows which in the positives. Repeat counts do not show in it."""
    pairs = {pair for text in examples.positives for pair in pairwise(text)}
    firsts, seconds = [first for first, _ in pairs], [second for _, second in pairs]
    return tuple(sorted((firsts.count(one), seconds.count(one), (one, one) in pairs) for one in {*firsts, *seconds}))


PROBES = Probes[Examples](
    fingerprints={
        **BLIND_PATTERNS,
        "each field's characters and lengths": _field_by_field(_characters_and_lengths),
        "each positive's length and a few of its characters": _memorised_marks,
    },
    weak_solvers={
        "the fragments that all positives share, in order": _shared_skeleton,
        "a class for each place from the start": lambda examples: _widest(
            examples, lambda width: _classes(examples.positives, range(width)) + ".*"
        ),
        "a class for each place from both ends": lambda examples: _widest(
            examples, lambda width: _ends(examples.positives, width)
        ),
        "a class for each place near a field's ends": lambda examples: _widest(
            examples, lambda width: _field_by_field(lambda texts: _ends(texts, width))(examples)
        ),
    },
    disguised=_disguised,
    structure=_structure,
)
