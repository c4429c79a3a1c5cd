"""Patterns for `regex_following`, in which the wanted length depends on every choice.

A choice is a group with branches of different lengths, or with a range of repeats. Whether a long or a short option is
right is drawn first. The gap between the options is then drawn among those that no mistakes in the earlier choices
could make up for. The gaps follow no common rule, so only their sum tells which options are right.
"""

import itertools
from collections.abc import Callable, Sequence

from msgspec import Struct

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.kits.regex.patterns import counts_of
from reasoning_core.kits.regex.sampling import draw_class, draw_word, escape

LONGEST_WORD = 3
LONGEST_RUN = 5
LONGEST_MATCH = 800
LONGEST_PATTERN = 2_000
SMALLEST_GAP = 3
SPARE_REPEATS = 3
"""A repeat with no bound is kept from making up for mistakes up to this many counts above its least."""
OPENINGS = ("(", "(", "(", "(?:")
TWO_COUNTS = ("?", "?", "?", "?", "??", "{0,1}", "{1,2}", "{1,2}")
MANY_COUNTS = ("*", "*", "+", "+", "*?", "+?", "{0,2}", "{1,3}", "{1,}")
MANY_COUNTS_SHARE = 0.25


class Planted(Struct, gc=False):
    """A literal word, a class or a group, with the way in which the planted answer matches it."""

    text: str
    length: int
    count: int = 1
    word: str = ""
    members: str = ""
    inside: Sequence["Planted"] = ()
    """The branch of a group that the answer takes."""
    shifts: Sequence[int] = ()
    """What each wrong option of a choice adds to the length."""


def _length(items: Sequence[Planted]) -> int:
    return sum([item.length for item in items])


class _Builder:
    def __init__(self, rng: Rng, usual_gap: int, nested: bool) -> None:
        self._rng = rng
        self._nested = nested
        self._usual_gaps = rng.shuffled(range(SMALLEST_GAP, usual_gap + 1))
        self._used_gaps: set[int] = set()
        self._errors = {0}
        """What the mistakes in the choices so far can add to the length, in any combination."""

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

    def add_choice(self, depth: int) -> Planted:
        choice = self._choice(depth)
        self._errors |= {error + shift for shift in choice.shifts for error in self._errors}
        return choice

    def _choice(self, depth: int) -> Planted:
        """A group, with choices inside it to this depth."""
        rng = self._rng
        if depth:
            # Both branches hold a choice, and either may hold the deeper one, so nesting points to neither.
            taken, other = rng.shuffled([self._choice(depth - 1), self._choice(0)])
            return self._alternation([taken], [other])
        if rng.chance(0.5):
            return self._alternation([], [])
        quantifier = rng.choice(MANY_COUNTS if rng.chance(MANY_COUNTS_SHARE) else TWO_COUNTS)
        least, most = counts_of(quantifier)
        counts = range(least, min(most, least + SPARE_REPEATS) + 1)
        count = rng.choice(counts[:SPARE_REPEATS])
        wrong = [other - count for other in counts if other != count]
        gap, shifts = self._gap(lambda gap: [gap * extra for extra in wrong])
        return self._group([self.rigid(gap)], quantifier, count, shifts)

    def _gap(self, shifts_of: Callable[[int], list[int]]) -> tuple[int, list[int]]:
        """A new gap whose shifts cancel no earlier mistakes, and those shifts. It is a usual gap if one will do."""
        usual, errors = self._usual_gaps, self._errors
        unused = (gap for gap in itertools.chain(usual, itertools.count(max(usual) + 1)) if gap not in self._used_gaps)
        gap = next(gap for gap in unused if errors.isdisjoint([-shift for shift in shifts_of(gap)]))
        self._used_gaps.add(gap)
        return gap, shifts_of(gap)

    def _alternation(self, taken: list[Planted], other: list[Planted]) -> Planted:
        """Each branch is given the choice that it holds, if any."""
        sign = self._rng.choice((1, -1))
        inside_other = [0, *(shift for item in other for shift in item.shifts)]
        gap, shifts = self._gap(lambda gap: [shift - sign * gap for shift in inside_other])
        shifts += [shift for item in taken for shift in item.shifts]
        missing, shared = sign * gap + _length(other) - _length(taken), self._rng.between(1, 3)
        taken = taken + self.rigid(shared + max(missing, 0))
        other = other + self.rigid(shared + max(-missing, 0))
        return self._group([self._rng.shuffled(taken), self._rng.shuffled(other)], "", 1, shifts)

    def _group(self, branches: list[list[Planted]], quantifier: str, count: int, shifts: Sequence[int] = ()) -> Planted:
        """The answer takes the first of `branches`, which are written in random order."""
        texts = ["".join([item.text for item in branch]) for branch in branches]
        self._rng.shuffle(texts)
        text = f"{self._rng.choice(OPENINGS)}{'|'.join(texts)}){quantifier}"
        return Planted(text, count * _length(branches[0]), count, inside=branches[0], shifts=shifts)


def draw_puzzle(draw: Draw, nested: bool) -> list[Planted]:
    # Counted in choices between two options. Gaps must grow fast to keep many of them apart, so their number slows.
    left = draw.whole(min(4 + 1.3 * draw.level, 9 + 0.3 * draw.level))
    builder = _Builder(draw, draw.whole(10 + 2.5 * draw.level), nested)
    items: list[Planted] = []
    while left > 0:
        depth = 0
        if nested and left > 1 and (not items or draw.chance(0.15)):
            depth = 2 if left > 6 and draw.chance(0.25) else 1
        items.append(builder.add_choice(depth))
        left -= len(items[-1].shifts).bit_length()
    if _length(items) > LONGEST_MATCH or sum([len(item.text) for item in items]) > LONGEST_PATTERN:
        raise Reject("the gaps grew too large")
    if all(shift > 0 for item in items for shift in item.shifts):
        raise Reject("the shortest match has the length")
    return draw.shuffled(items + builder.rigid(draw.between(1, 3)))
