"""Things that are said of people, kept as English.

A trait is "calm" or "a baker". A quality is a trait or its denial, "not calm". A claim is "Ann is not calm" or
"Ann helps Bob".
"""

import re
from collections.abc import Sequence
from typing import Annotated, TypeVar

from reasoning_core.core.fields import Field, Slipping
from reasoning_core.core.ledger import require
from reasoning_core.core.rng import Rng
from reasoning_core.kits.names import words
from reasoning_core.kits.names.inflection import with_article

Rule = TypeVar("Rule")
TRAITS = [*words.TRAITS, *map(with_article, words.OCCUPATIONS)]


def is_denial(quality: str) -> bool:
    return quality.startswith("not ")


def trait_of(quality: str) -> str:
    return quality.removeprefix("not ")


def opposite(quality: str) -> str:
    return trait_of(quality) if is_denial(quality) else f"not {quality}"


def signed(trait: str, rng: Rng, denied: float = 0.5) -> str:
    return f"not {trait}" if rng.random() < denied else trait


def all_of(qualities: Sequence[str]) -> str:
    """What follows "is". The verb is repeated, so that a "not" clearly covers one trait."""
    return " and is ".join(qualities)


def numbered(rules: Sequence[Rule], number: int) -> Rule:
    """The rule that a step names. The step is false if there is none."""
    require(1 <= number <= len(rules), f"there is no rule {number}")
    return rules[number - 1]


def tidy_claim(text: str) -> str:
    """A claim in any letter case, as the prompt would write it."""
    name, verb, rest = text.lower().split(" ", 2)
    return f"{name.capitalize()} {verb} {rest if verb == 'is' else rest.capitalize()}"


def denied(claim: str, at: Slipping) -> str | None:
    """The slip that adds or drops a "not"."""
    name, found, quality = claim.partition(" is ")
    return f"{name} is {opposite(quality)}" if found else None


CLAIM = r"[a-z]++ (?:is (?:not )?(?:an? )?[a-z-]++|[a-z]{2,20}s [a-z]++)"
_AND = re.compile(" and ", re.IGNORECASE)
Claim = Annotated[str, Field(CLAIM, read=tidy_claim)]
Claims = Annotated[
    tuple[str, ...],
    Field(
        rf"{CLAIM}(?: and {CLAIM}){{0,8}}",
        read=lambda text: tuple(map(tidy_claim, _AND.split(text))),
        show=" and ".join,
    ),
]
