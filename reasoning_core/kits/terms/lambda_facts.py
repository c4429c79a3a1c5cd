"""What a lambda term decides of the terms in free text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from reasoning_core.core.claims import Statement
from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.statements import RESULT, UNSETTLED, LabelFacts
from reasoning_core.kits.terms.lambdas import Abstraction, Application, Lambda, contractions, nameless, read_lambda
from reasoning_core.kits.terms.reachability import reachable

LEAST_NAMES = 4
"""A shorter term may be a few letters of prose."""

_NAME = r"[a-z](?:_?\d|[₀-₉])?['′]{0,3}+"
_PIECE = rf"λ{_NAME}(?: ?{_NAME}){{0,4}}\.|{_NAME}(?![A-Za-z=])(?! [:=])|[()]"
_RESULT = re.compile(
    rf"(?:^|{RESULT}|→_?β ?)(?!a )(?P<term>(?:{_PIECE})(?: ?(?:{_PIECE})){{3,300}}+)(?=\.?$|, [a-z]{{2}}| →| ->)"
)
_NAMES = re.compile(rf"(?<!λ){_NAME}")
_FREE = re.compile(r"[^\d\s()λ][^\s()]*+")
_ILLUSTRATES = re.compile(r"\b(?:like|form|shape|example|such as|e\.g|arguments|eta)\b|η", re.IGNORECASE)


def _shape(term: Lambda) -> str:
    """The same however its variables are named, since those that are bound further out may have been renamed."""
    names: dict[str, int] = {}
    return _FREE.sub(lambda name: f"#{names.setdefault(name[0], len(names))}", nameless(term))


def _add_parts(term: Lambda, parts: set[Lambda]) -> None:
    if term not in parts:
        parts.add(term)
        if isinstance(term, Abstraction):
            _add_parts(term.body, parts)
        elif isinstance(term, Application):
            _add_parts(term.function, parts)
            _add_parts(term.argument, parts)


class ReductFacts(LabelFacts):
    """A result is false if it is no part of any term that reduction leads to, in any order."""

    def __init__(self, term: Lambda) -> None:
        self._term = term

    @cached_property
    def _shapes(self) -> set[str]:
        """Empty if there are too many."""
        reducts = reachable(self._term, lambda term: [step.result for step in contractions(term)], nameless, 40_000)
        parts: set[Lambda] = set()
        for reduct in reducts or ():
            _add_parts(reduct, parts)
        return set(map(_shape, parts))

    def certainties(self, sentence: str) -> Iterator[Statement]:
        for said in () if UNSETTLED.search(sentence) or _ILLUSTRATES.search(sentence) else _RESULT.finditer(sentence):
            with suppress(Unreadable, RecursionError):
                term = read_lambda(said["term"])
                if len(_NAMES.findall(said["term"])) >= LEAST_NAMES - ("λ" in said["term"]) * 2 and self._shapes:
                    yield Statement(said["term"], _shape(term) in self._shapes)
