"""The search of `regex_following`: list the lengths of each choice, and share the wanted length out among them."""

from collections.abc import Generator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import Annotated, NamedTuple

from msgspec import Struct

from reasoning_core.core.errors import Unreadable
from reasoning_core.core.fields import INTEGER, Integer, in_one_item, listed, number_off
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.kits.regex.patterns import parse, text_of
from reasoning_core.tasks.regex.fields import Piece
from reasoning_core.tasks.regex.length_puzzles import LONGEST_MATCH, LONGEST_PATTERN, Planted
from reasoning_core.tasks.regex.lengths import Lengths, members_of, nested_first

MOST_GROUPS = 100


class Request(Struct, frozen=True):
    pattern: str
    length: int


class Choices:
    """The outermost items that can have several lengths, numbered from 1."""

    def __init__(self, request: Request) -> None:
        self.items, self.lengths = parse(request.pattern), Lengths(request.length)
        self.sizes = [members_of(self.lengths.of(item)) for item in self.items]
        self.places = dict(enumerate([place for place, sizes in enumerate(self.sizes) if sizes[1:]], 1))
        self.options = {number: self.sizes[place] for number, place in self.places.items()}
        self.fixed = sum([sizes[0] for sizes in self.sizes if len(sizes) == 1])


class Given(NamedTuple):
    choice: int
    after: int


class Budget(Ledger[Request, str]):
    """Its facts are the number of each choice whose lengths were listed, and `Fixed` once that step is taken."""

    def __init__(self, problem: Request) -> None:
        super().__init__(problem)
        self.settled: list[Given] = []
        """The choices that have a length in the present try, in the order in which they got it."""

    @cached_property
    def choices(self) -> Choices:
        return Choices(self.problem)


class Options(Kind):
    """all the lengths that an item can have, up to the wanted one. Outermost items with several are the choices,
    numbered from the left. An item inside one has no number"""

    form = "[[Choice {number}, `{piece}`,|`{piece}`]] can have length {sizes}[[.|]]"
    slips = {"sizes": in_one_item(number_off)}

    piece: Piece
    sizes: Annotated[Sequence[int], listed(INTEGER)]
    number: Integer = 0

    def check(self, known: Budget) -> None:
        choices = known.choices
        items = {part.text: part for item in choices.items for part in nested_first(item)}
        require(self.piece in items, f"`{self.piece}` is not a group or a repeat of the pattern")
        if self.number:
            is_there = self.number in choices.places and choices.items[choices.places[self.number]].text == self.piece
            require(is_there, f"choice {self.number} is not `{self.piece}`")
        sizes = members_of(choices.lengths.of(items[self.piece]))
        require(sorted(self.sizes) == sizes, f"its lengths are {', '.join(map(str, sizes))}")
        known.establish(self.number)


class Fixed(Kind):
    """what the items with only one length take, and what that leaves of the wanted length"""

    form = "The fixed items take {taken}, which leaves {left} for the choices[[.|]]"
    slips = {"taken": number_off, "left": number_off}

    taken: Integer
    left: Integer

    def check(self, known: Budget) -> None:
        require(self.taken == known.choices.fixed, f"the fixed items take {known.choices.fixed}")
        length = known.problem.length
        require(self.left == length - self.taken, f"{length} - {self.taken} is not {self.left}")
        known.establish(Fixed)


class Give(Kind):
    """try a length for a choice, out of what the earlier ones left. To name a choice again is to go back to it"""

    form = "Choice {number}: {before} - {size} = {after} left[[.|]]"
    slips = {"after": number_off, "size": number_off}

    number: Integer
    before: Integer
    size: Integer
    after: Integer

    def check(self, known: Budget) -> None:
        options, number = known.choices.options, self.number
        require(self.after == self.before - self.size, f"{self.before} - {self.size} is not {self.after}")
        require(self.size in options.get(number, ()), f"choice {number} cannot have length {self.size}")
        earlier = list(takewhile(lambda given: given.choice != number, known.settled))
        left = earlier[-1].after if earlier else known.problem.length - known.choices.fixed
        require(self.before == left, f"{left} is left for choice {number}")
        settled = {number, *(given.choice for given in earlier)}
        self.check_outlook([sizes for other, sizes in options.items() if other not in settled])
        known.need(Fixed, "the fixed items have not been counted")
        for other in options:
            known.need(other, f"the lengths of choice {other} have not been listed")
        known.follow()
        known.settled = earlier if self.fails else [*earlier, Given(number, self.after)]

    def check_outlook(self, others: Sequence[Sequence[int]]) -> None:
        """Check what the line says of the choices that have no length yet."""


class TooFew(Give):
    """such a try leaves less than the least that the other choices need"""

    form = "Choice {number}: {before} - {size} = {after} left, but the rest need at least {bound}[[.|]]"
    slips = {"after": number_off, "bound": number_off}
    fails = True

    bound: Integer

    def check_outlook(self, others: Sequence[Sequence[int]]) -> None:
        least = sum(map(min, others))
        require(self.bound == least, f"the rest need at least {least}")
        require(self.after < least, f"{self.after} is not less than {least}")


class TooMany(Give):
    """such a try leaves more than the other choices can take"""

    form = "Choice {number}: {before} - {size} = {after} left, but the rest take at most {bound}[[.|]]"
    slips = TooFew.slips
    fails = True

    bound: Integer

    def check_outlook(self, others: Sequence[Sequence[int]]) -> None:
        most = sum(map(max, others))
        require(self.bound == most, f"the rest take at most {most}")
        require(self.after > most, f"{self.after} is not more than {most}")


class NoFit(Give):
    """such a try leaves a length that the only other choice cannot have"""

    form = "Choice {number}: {before} - {size} = {after} left, which the last choice cannot have[[.|]]"
    fails = True

    def check_outlook(self, others: Sequence[Sequence[int]]) -> None:
        require(len(others) == 1, f"{len(others)} choices have no length yet")
        require(self.after not in others[0], f"the last choice can have length {self.after}")


LENGTH_KINDS = (Options, Fixed, Give, TooFew, TooMany, NoFit)


def share_out(request: Request) -> Generator[Kind, None, list[Planted] | None]:
    """Finds how each item matches in a string of the wanted length."""
    pattern = request.pattern
    if request.length > LONGEST_MATCH or len(pattern) > LONGEST_PATTERN or pattern.count("(") > MOST_GROUPS:
        return None
    choices = Choices(request)
    if text_of(choices.items) != pattern or not all(choices.sizes) or len(choices.options) > MOST_GROUPS:
        return None
    for number, place in choices.places.items():
        *inner, item = nested_first(choices.items[place])
        for part in inner:
            if len(sizes := members_of(choices.lengths.of(part))) > 1:
                yield Options(part.text, sizes)
        yield Options(item.text, choices.options[number], number)
    left = request.length - choices.fixed
    yield Fixed(choices.fixed, left)
    # The widest choice is settled first, as it narrows the rest most.
    order = sorted(choices.options.items(), key=lambda choice: choice[1][0] - choice[1][-1])
    if (given := (yield from _give(order, left))) is None:
        return None
    taken = {choices.places[number]: size for number, size in given.items()}
    try:
        return [
            choices.lengths.plant(item, taken.get(place, choices.sizes[place][0]))
            for place, item in enumerate(choices.items)
        ]
    except Unreadable:
        return None


def _give(order: Sequence[tuple[int, list[int]]], left: int) -> Generator[Kind, None, dict[int, int] | None]:
    """Finds a length for each of these numbered choices, so that they add up to `left`."""
    if not order:
        return None if left else {}
    (number, sizes), *others = order
    least, most = sum([other[0] for _, other in others]), sum([other[-1] for _, other in others])
    too_long, too_short = sizes[-1] + 1, -1
    # First comes the length that leaves the rest nearest to the middle of their range.
    for size in sorted(sizes, key=lambda size: abs(2 * (left - size) - least - most)):
        after = left - size
        if not too_short < size < too_long:
            continue
        if after < least:
            too_long = size
            yield TooFew(number, left, size, after, least)
        elif after > most:
            too_short = size
            yield TooMany(number, left, size, after, most)
        elif len(others) == 1 and after not in others[0][1]:
            yield NoFit(number, left, size, after)
        else:
            yield Give(number, left, size, after)
            if (given := (yield from _give(others, after))) is not None:
                return {number: size} | given
    return None
