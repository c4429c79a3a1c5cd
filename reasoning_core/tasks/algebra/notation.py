"""How the algebra tasks write polynomials: their variables, their reading, and the slips of the pen in them."""

import re
from functools import lru_cache
from typing import Annotated

from reasoning_core.core.answers import unwrap
from reasoning_core.core.fields import with_digit_off
from reasoning_core.core.rng import Rng
from reasoning_core.kits.expressions.expansion import Expander
from reasoning_core.kits.expressions.parsing import Expression, expression_field, read_expression
from reasoning_core.kits.expressions.polynomials import Polynomial

# No e, i, l or o: they read as constants or digits, and without o the word "or" is no product.
LETTERS = "abcdfghjkmnpqrstuvwxyz"
_VARIABLES = frozenset(LETTERS)
_SIGN = re.compile(r"(?<= )[-+](?= )")
_POWER = r"[a-z](?:\^[2-5])?"
_TERM = rf"(?:[1-9]\d{{0,5}}\*)?{_POWER}(?:\*{_POWER}){{0,3}}"
_PLAIN_SUM = re.compile(rf"-?{_TERM}(?: [-+] {_TERM}){{0,20}}")
_SIGNED_TERM = re.compile(r"(-?) ?(\d*)\*?([a-z]\S*)")
_LAST_DIGIT = re.compile(r"(?<![\d^])\d*(\d)")


def draw_letters(rng: Rng, count: int) -> str:
    """Letters that follow one another, most often up to z or from a."""
    kind, spare = rng.random(), len(LETTERS) - count
    first = spare if kind < 0.5 else 0 if kind < 0.75 else rng.below(spare)
    return LETTERS[first : first + count]


def parse(text: str) -> Expression:
    return read_expression(unwrap(text).lower(), _VARIABLES)


@lru_cache(maxsize=1 << 12)
def _monomial(text: str) -> int:
    return max(Expander().polynomial(parse(text)))


def plain_sum(text: str) -> Polynomial | None:
    """A quick reading of unlike terms with no constant, as the sampler writes them. None for any other text."""
    if not _PLAIN_SUM.fullmatch(text):
        return None
    terms = _SIGNED_TERM.findall(text)
    total: Polynomial = {_monomial(letters): int(sign + (digits or "1")) for sign, digits, letters in terms}
    return total if len(total) == len(terms) else None


Side = Annotated[str, expression_field(parse)]
"""One side of an equation in a step."""


def with_wrong_sign(text: str, rng: Rng) -> str | None:
    """`text` with a plus for one minus between terms, or the reverse."""
    places = [sign.start() for sign in _SIGN.finditer(text)]
    if not places:
        return None
    place = rng.choice(places)
    return text[:place] + ("+" if text[place] == "-" else "-") + text[place + 1 :]


def with_wrong_digit(text: str, rng: Rng) -> str | None:
    """`text` with the last digit of one number, not an exponent, a little off. It never becomes 0 or 1."""
    places = [number.start(1) for number in _LAST_DIGIT.finditer(text)]
    return with_digit_off(text, places, rng, "23456789") if places else None
