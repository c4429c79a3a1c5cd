"""The slips of the pen that the algebra tasks plant."""

import re

from reasoning_core.core.fields import with_digit_off
from reasoning_core.core.rng import Rng

_SIGN = re.compile(r"(?<= )[-+](?= )")
_LAST_DIGIT = re.compile(r"(?<![\d^])\d*(\d)")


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
