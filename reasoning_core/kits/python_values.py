"""Small Python expressions in free text: slices, joins and a few functions, over strings, lists and dictionaries."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice, product
from operator import add
from typing import Any

from reasoning_core.core.claims import Statement
from reasoning_core.core.python_syntax import parse_literal
from reasoning_core.kits.statements import END, NEGATION, START, decided

MOST_TRIES = 200
"""How many choices of the variables' values one claim may take."""

_ITEM = r"""(?:-?\d{1,30}+|'\w{0,200}+'|"\w{0,200}+")"""
LITERAL = (
    rf"(?:{_ITEM}|\[(?:{_ITEM}(?:, ?{_ITEM}){{0,40}}+)?\]|\{{{_ITEM}: ?{_ITEM}(?:, ?{_ITEM}: ?{_ITEM}){{0,40}}+\}})"
)

_FUNCTIONS: dict[str, Callable[[Any], Any]] = {one.__name__: one for one in (len, max, min, ord, sorted, sum)}
_INDEX = r"\[(?:[-\d:]{1,12}+|'\w{1,20}+')\]"
_OPERAND = re.compile(rf"(?:({'|'.join(_FUNCTIONS)})\()?((?![-\d]){LITERAL}|[a-z_]\w*+)((?:{_INDEX}){{0,3}}+)(?(1)\))")
_BARE = rf"(?:(?:{'|'.join(_FUNCTIONS)})\()?(?:{LITERAL}|[a-z_]\w*+)(?:{_INDEX}){{0,3}}+\)?"
_CLAIM = re.compile(
    rf"(?:{START}|(?<= = ))(?<!\w\()(?P<left>{_BARE}(?: \+ {_BARE}){{0,5}}+) (?:=|is|→|gives) (?P<right>{LITERAL})"
    rf"""(?!, [-\d'"\[]){END}"""
)


def read_literal(text: str) -> Any:
    """The value of a match of `LITERAL`, or None."""
    with suppress(SyntaxError, ValueError):
        return parse_literal(text)
    return None


def _value(function: str, value: Any, indices: str) -> Any:
    for index in re.findall(r"\[(.+?)\]", indices):
        bounds = [int(bound) if bound else None for bound in index.split(":")] if ":" in index else None
        value = value[slice(*bounds) if bounds else read_literal(index)]
    return _FUNCTIONS[function](value) if function else value


def value_claims(sentence: str, held: Mapping[str, Sequence[Any]]) -> Iterator[Statement]:
    """Claims such as `xs[:2] = [4, 1]`. One is false if no values that its variables have `held` make it true."""

    def holds(said: re.Match[str]) -> bool | None:
        found = [_OPERAND.fullmatch(part) for part in said["left"].split(" + ")]
        operands, stated = [one.groups("") for one in found if one], read_literal(said["right"])
        names = sorted({operand for _, operand, _ in operands if operand.isidentifier()})
        is_plain = all(
            not (function or indices) and (operand in names or not found[1:]) for function, operand, indices in operands
        )
        if len(operands) < len(found) or is_plain or stated is None or not all(name in held for name in names):
            return None
        choices, results = list(islice(product(*[held[name] for name in names]), MOST_TRIES + 1)), []
        known = {operand: read_literal(operand) for _, operand, _ in operands if operand not in names}
        for choice in choices if len(choices) <= MOST_TRIES else ():
            known |= zip(names, choice, strict=True)
            with suppress(LookupError, TypeError, ValueError):
                results.append(
                    reduce(add, [_value(function, known[one], indices) for function, one, indices in operands])
                )
        return stated in results if any(type(result) is type(stated) for result in results) else None

    has_container = any(sign in sentence for sign in "['\"(")
    return decided(_CLAIM, sentence if has_container and not NEGATION.search(sentence) else "", holds)
