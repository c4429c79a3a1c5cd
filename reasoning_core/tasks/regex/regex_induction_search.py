"""The search of `regex_induction`: build the pattern from the left, and mend each piece that a negative refutes."""

from collections.abc import Generator, Sequence
from itertools import accumulate
from typing import NamedTuple

from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Search
from reasoning_core.kits.regex.matching import is_printable
from reasoning_core.kits.regex.patterns import Item, advance, failures, text_of
from reasoning_core.tasks.regex.blind_patterns import Examples
from reasoning_core.tasks.regex.piece_guesses import columns
from reasoning_core.tasks.regex.regex_induction_steps import (
    Cut,
    Failure,
    Join,
    Keep,
    Split,
    TakeBack,
    TooLong,
    TooLoose,
)

MOST_CHARACTERS = 12_000
MOST_PIECES = 40


class _Kept(NamedTuple):
    items: list[Item]
    columns: list[list[str]]
    rests: Sequence[str]
    """What the items leave of each positive."""
    reach: int
    """Where they can end in the negatives."""


class _Negatives:
    """The negatives as lines of one text. Bit n of a number is position n of it, as `advance` has it."""

    def __init__(self, negatives: Sequence[str]) -> None:
        self._text = "".join([f"{negative}\n" for negative in negatives])
        self.backwards = self._text.encode()[::-1]
        self.starts = sum([1 << start for start in [0, *accumulate(len(text) + 1 for text in negatives)][:-1]])

    def before(self, ends: Sequence[str]) -> int:
        """The positions from which a negative goes on with just one of `ends`."""
        positions = 0
        for end in set(ends):
            place = -1
            while (place := self._text.find(f"{end}\n", place + 1)) >= 0:
                positions |= 1 << place
        return positions

    def cut_at_first(self, positions: int) -> tuple[str, str]:
        place = (positions & -positions).bit_length() - 1
        return self._text[:place].rpartition("\n")[2], self._text[place:].partition("\n")[0]


def search(examples: Examples) -> Search:
    characters = "".join([*examples.positives, *examples.negatives])
    # Steps are printed without escapes.
    if len(characters) > MOST_CHARACTERS or not is_printable(characters) or any(sign in characters for sign in '"\\`'):
        return None
    negatives = _Negatives(examples.negatives)
    found = yield from _extend(_Kept([], [], examples.positives, negatives.starts), negatives, examples.limit)
    if not found or not found.items:
        return None
    pieces, pattern = [item.text for item in found.items], text_of(found.items)
    yield from map(Split, examples.positives, zip(*found.columns, strict=True))
    yield Join(pieces, len(pattern))
    for text, passed in zip(examples.negatives, failures(found.items, examples.negatives), strict=True):
        assert passed is not None
        yield Failure(text, passed + 1, pieces[passed]) if passed < len(pieces) else Failure(text)
    return pattern


def _extend(kept: _Kept, negatives: _Negatives, room: int) -> Generator[Kind, None, _Kept | None]:
    """Adds pieces of `room` characters in all, until nothing is left of the positives."""
    if not any(kept.rests):
        return kept
    number = len(kept.items) + 1
    if number > MOST_PIECES:
        return None
    tried: list[list[str]] = []
    for cutter, parts, guesses in columns(kept.rests):
        if parts in tried:
            continue
        tried.append(parts)
        yield Cut(number, cutter, parts)
        rests = list(map(str.removeprefix, kept.rests, parts))
        # The later pieces must match every rest, so a negative that gets this far is never rejected.
        beyond_rejection = negatives.before(rests)
        for guess in guesses:
            if (left := room - len(guess.text)) < 0:
                yield TooLong(guess.text, -left)
            elif through := beyond_rejection & (reach := advance(guess, kept.reach, negatives.backwards)):
                yield TooLoose(guess.text, *negatives.cut_at_first(through))
            else:
                yield Keep(guess.text, left)
                longer = _Kept([*kept.items, guess], [*kept.columns, parts], rests, reach)
                if found := (yield from _extend(longer, negatives, left)):
                    return found
                yield TakeBack(number, guess.text)
                # Another piece for the same parts would leave the same rests.
                break
    return None
