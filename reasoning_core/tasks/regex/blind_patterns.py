"""Patterns made from the surface of the examples, without looking for their structure."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, takewhile

from msgspec import Struct

from reasoning_core.kits.regex.matching import matcher
from reasoning_core.kits.regex.sampling import escape


class Examples(Struct, frozen=True):
    positives: tuple[str, ...]
    negatives: tuple[str, ...]
    limit: int


def balanced_accuracy(examples: Examples, pattern: str) -> float:
    """0 for a pattern past the limit."""
    if len(pattern) > examples.limit:
        return 0.0
    matches = matcher(pattern).matches
    accepted, let_through = (sum(map(matches, side)) / len(side) for side in (examples.positives, examples.negatives))
    return (accepted + 1 - let_through) / 2


def one_of(characters: str) -> str:
    return "[" + "".join(sorted(set(characters), key=lambda character: (character != "-", character))) + "]"


def common_start(strings: Sequence[str]) -> str:
    agreeing = takewhile(lambda column: len(set(column)) == 1, zip(*strings, strict=False))
    return "".join(column[0] for column in agreeing)


def _as_many_as_fit(examples: Examples) -> str:
    listed = sorted(map(escape, examples.positives), key=len)
    fitting = sum(total <= examples.limit + 1 for total in accumulate(len(one) + 1 for one in listed))
    return "|".join(listed[:fitting]) or ".*"


def _common_ends(examples: Examples) -> str:
    start, end = common_start(examples.positives), common_start([one[::-1] for one in examples.positives])[::-1]
    return f"{escape(start)}.*{escape(end)}"


def _lengths(examples: Examples) -> str:
    lengths = sorted(map(len, examples.positives))
    return f".{{{lengths[0]},{lengths[-1]}}}"


def _outer_characters(examples: Examples) -> str:
    return ".*".join(one_of("".join(one[place] for one in examples.positives)) for place in (0, -1))


def _telling_fragments(examples: Examples) -> dict[str, set[str]]:
    """The shortest fragments that no negative has, as patterns, each with the positives that have it."""
    # A line break on each side lets a fragment take in the start or the end of a string.
    negatives = "".join(f"\n{text}\n" for text in examples.negatives)
    holders = defaultdict(set)
    for positive in examples.positives:
        text, end = f"\n{positive}\n", 1
        for start in range(len(text)):
            while end <= len(text) and text[start:end] in negatives:
                end += 1
            if end <= len(text):
                holders["^" * (start == 0) + escape(text[start:end].strip("\n")) + "$" * (end == len(text))].add(
                    positive
                )
    return holders


def _memorised_fragments(examples: Examples) -> str:
    holders, left, chosen = _telling_fragments(examples), set(examples.positives), list[str]()
    while left:
        best = max(holders, key=lambda fragment: len(holders[fragment] & left) / (len(fragment) + 1))
        if chosen and len(f".*({'|'.join([*chosen, best])}).*") > examples.limit:
            break
        chosen.append(best)
        left -= holders[best]
    return f".*({'|'.join(chosen)}).*"


BLIND_PATTERNS: dict[str, Callable[[Examples], str]] = {
    "everything": lambda examples: ".*",
    "the positives, listed": lambda examples: "|".join(sorted(map(escape, examples.positives), key=len)),
    "as many positives as fit": _as_many_as_fit,
    "the common start and end": _common_ends,
    "the range of lengths": _lengths,
    "the characters seen": lambda examples: one_of("".join(examples.positives)) + "+",
    "the first and last characters": _outer_characters,
    "fragments that no negative has": _memorised_fragments,
}
