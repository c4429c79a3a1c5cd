"""Patterns for `regex_following`, in which the wanted length depends on every deciding choice.

A choice is a group with branches of different lengths, or with a range of repeats. Getting a *deciding* choice wrong
takes the same amount off the length, modulo a number that is coprime to that amount and larger than the count of
such choices. So no mistakes can cancel out. A *filling* choice moves the length only by multiples of that modulus.
"""

from collections.abc import Sequence
from itertools import cycle
from math import gcd

from msgspec import Struct

from reasoning_core.core.draw import Draw
from reasoning_core.core.rng import Rng
from reasoning_core.kits.regex.patterns import counts_of
from reasoning_core.kits.regex.sampling import draw_class, draw_word, escape

LONGEST_WORD = 3
LONGEST_RUN = 5
OPENINGS = ("(", "(", "(", "(?:")
TWO_COUNTS = ("?", "?", "?", "?", "??", "{0,1}", "{1,2}", "{1,2}")
MANY_COUNTS = ("*", "*", "+", "+", "*?", "+?", "{0,2}", "{1,3}", "{1,}", "?")


class Planted(Struct, gc=False):
    """A literal word, a class or a group, with the way in which the planted answer matches it."""

    text: str
    length: int
    count: int = 1
    word: str = ""
    members: str = ""
    inside: Sequence["Planted"] = ()
    """The branch of a group that the answer takes."""


def _length(items: Sequence[Planted]) -> int:
    return sum([item.length for item in items])


class _Builder:
    def __init__(self, rng: Rng, modulus: int, nested: bool) -> None:
        self._rng = rng
        self._modulus = modulus
        self._nested = nested
        loss = rng.choice([amount for amount in range(1, modulus) if gcd(amount, modulus) == 1])
        # How much longer the right option is than the wrong one. Large and small gaps of both signs take turns,
        # so that no order of size is the right order in which to take them.
        self._gaps = cycle(rng.shuffled([loss + multiple * modulus for multiple in (-2, -1, 0, 1)]))

    def rigid(self, length: int) -> list[Planted]:
        """Items whose every match has this length."""
        random, items = self._rng.random, []
        while length:
            size, roll = min(length, 1 + int(random() * LONGEST_RUN)), random()
            if size <= LONGEST_WORD and roll < 0.5:
                word = draw_word(random, size)
                items.append(Planted(escape(word), size, word=word))
            elif self._nested and size == 4 and roll < 0.3:
                items.append(self._group([self.rigid(1) + self.rigid(1)], "{2}", 2))
            else:
                atom = draw_class(random)
                text = f"{atom.text}{{{size}}}" if size > 1 else atom.text
                # A lone character is a literal, whichever way it was drawn.
                word = atom.members if size == len(atom.members) == 1 and text[0] != "[" else ""
                items.append(Planted(text, size, size, word, atom.members))
            length -= size
        return items

    def choice(self, deciding: bool, inner: Planted | None = None) -> Planted:
        """A group. If it is given an `inner` choice, the answer takes the branch that holds it."""
        rng = self._rng
        gap = next(self._gaps) if deciding else rng.choice((self._modulus, -self._modulus))
        if inner or abs(gap) == 1 or rng.chance(0.5):
            return self._alternation(gap, inner)
        quantifier = rng.choice(TWO_COUNTS if deciding else MANY_COUNTS)
        return self._group([self.rigid(abs(gap))], quantifier, counts_of(quantifier)[0] + (gap > 0))

    def _alternation(self, gap: int, inner: Planted | None) -> Planted:
        # The other branch holds a choice too, so that nesting does not point to the right one.
        taken, other = ([inner], [self.choice(deciding=False)]) if inner else ([], [])
        missing, shared = gap + _length(other) - _length(taken), self._rng.between(1, 3)
        taken += self.rigid(shared + max(missing, 0))
        other += self.rigid(shared + max(-missing, 0))
        return self._group([self._rng.shuffled(taken), self._rng.shuffled(other)], "", 1)

    def _group(self, branches: list[list[Planted]], quantifier: str, count: int) -> Planted:
        """The answer takes the first of `branches`, which are written in random order."""
        texts = ["".join([item.text for item in branch]) for branch in branches]
        self._rng.shuffle(texts)
        text = f"{self._rng.choice(OPENINGS)}{'|'.join(texts)}){quantifier}"
        return Planted(text, count * _length(branches[0]), count, inside=branches[0])


def draw_puzzle(draw: Draw, nested: bool) -> list[Planted]:
    deciding, filling = draw.whole(3 + 0.8 * draw.level), draw.whole(1 + 0.6 * draw.level)
    builder = _Builder(draw, deciding + draw.between(1, 2), nested)
    items = [builder.choice(deciding=True)]
    for place in range(1, deciding):
        wraps = nested and (place == 1 or draw.chance(0.25))
        items.append(builder.choice(deciding=True, inner=items.pop() if wraps else None))
    items += [builder.choice(deciding=False) for _ in range(filling)]
    return draw.shuffled(items + builder.rigid(draw.between(1, 3)))
