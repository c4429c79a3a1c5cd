"""Pairs of coordinates in free text, and sums of them."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from reasoning_core.core.claims import Statement
from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.expressions.evaluation import evaluate
from reasoning_core.kits.expressions.parsing import read_expression

_PART = r"((?:[-+*/\d ]|\([-+*/\d ]*+\))++)"
PAIR = re.compile(rf"\({_PART},{_PART}\)")
"""Decimals are left out, since they may be rounded."""
_JOINT = re.compile(r"[()]|[,:→⇒]|\b(?:and|so|then|thus|hence|therefore)\b", re.IGNORECASE)
_PRODUCT = re.compile(r"@ ?\*? ?@")
_MULTIPLES = re.compile(r"(?:[-+]? ?(?:\d++ ?\*? ?)?@(?: ?/ ?\d++)? ?)++|\(@ ?[-+] ?@\) ?/ ?\d++")


def clauses(sentence: str) -> Iterator[str]:
    """The sentence, cut at the commas and joining words that stand outside brackets."""
    start = depth = 0
    for joint in _JOINT.finditer(sentence):
        if joint[0] in "()":
            depth += 1 if joint[0] == "(" else -1
        elif not depth:
            yield sentence[start : joint.start()].strip()
            start = joint.end()
    yield sentence[start:].strip(" .")


def vector_of(text: str) -> tuple[Fraction, ...] | None:
    """The value of a pair, or of a sum of multiples of pairs."""
    shape = PAIR.sub("@", text.strip())
    if not _MULTIPLES.fullmatch(shape) or _PRODUCT.search(shape):
        return None
    explicit = re.sub(r"(?<=\d) ?\(", "*(", text)
    try:
        return tuple(Fraction(evaluate(read_expression(PAIR.sub(axis, explicit)))) for axis in (r"(\1)", r"(\2)"))
    except (Unreadable, RecursionError):
        return None


def sums(sentence: str) -> Iterator[Statement]:
    """Such as `(1, 2) + 2(3, 0) = (7, 2)`."""
    for clause in clauses(sentence) if "=" in sentence else ():
        for left, right in pairwise(side.strip() for side in clause.split("=")):
            computes = re.search(r"[\d)] ?[-+*]|\d ?\(|\) ?/", left)
            if computes and PAIR.fullmatch(right) and (value := vector_of(left)) and (stated := vector_of(right)):
                yield Statement(f"{left} = {right}", value == stated)
