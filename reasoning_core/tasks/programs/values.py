"""What `code_input` and `function_induction` share: Python expressions as functions, and strings in answers."""

import re
from collections.abc import Callable
from typing import Any

from reasoning_core.core.answers import unwrap, without_latex
from reasoning_core.core.errors import Unreadable
from reasoning_core.core.rng import Rng

_WORD = re.compile(r"""(?:the string )?["'‘]?([A-Za-z]{1,100}+)["']?""")


def interleaved(items: Any) -> Any:
    """The inverse of `x[::2] + x[1::2]`, for a string or a list."""
    half, merged = (len(items) + 1) // 2, list(items)
    merged[::2], merged[1::2] = items[:half], items[half:]
    return "".join(merged) if isinstance(items, str) else merged


def compiled(parameters: str, expression: str) -> Callable[..., Any]:
    """The function of an expression in one of this family's tables. No text from a row or a reply comes here."""
    function: Callable[..., Any] = eval(f"lambda {parameters}: {expression}", {"interleaved": interleaved})
    return function


def read_word(text: str) -> str:
    """A string of letters, with or without quotation marks. Letter case counts."""
    if word := _WORD.fullmatch(without_latex(unwrap(text))):
        return word[1]
    raise Unreadable("not one string of letters")


def with_neighbours_swapped(items: Any, rng: Rng) -> Any:
    place = rng.below(len(items) - 1)
    return items[:place] + items[place : place + 2][::-1] + items[place + 2 :]
