"""The lengths that the items of a pattern can have, and a match of a wanted length. Bit n of a set is the length n."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from string import ascii_letters, digits, punctuation

from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.regex.matching import matcher
from reasoning_core.kits.regex.patterns import Item
from reasoning_core.tasks.regex.length_puzzles import Planted


def members_of(lengths: int) -> list[int]:
    found = []
    while lengths:
        found.append((lengths & -lengths).bit_length() - 1)
        lengths &= lengths - 1
    return found


def nested_first(item: Item) -> Iterator[Item]:
    for branch in item.branches:
        for part in branch:
            if part.branches or part.least != part.most:
                yield from nested_first(part)
    yield item


@lru_cache(maxsize=4096)
def _some_member(atom: str) -> str:
    for character in f"{ascii_letters}{digits}-{punctuation} ":
        if matcher(atom).matches(character):
            return character
    raise Unreadable(f"`{atom}` matches no printable character")


class Lengths:
    """Lengths above `longest` are left out."""

    def __init__(self, longest: int) -> None:
        self._longest, self._allowed = longest, (2 << longest) - 1
        self._units: dict[str, int] = {}

    def of(self, item: Item) -> int:
        if not item.branches:
            return ((2 << min(item.most, self._longest)) - 1) >> item.least << item.least
        unit, reach = self._unit(item), 1
        found = 0 if item.least else 1
        for count in range(1, item.most + 1):
            before, reach = reach, self._sums(reach, unit)
            if count >= item.least or reach == before:
                found |= reach
            if reach in (0, before):
                break
        return found

    def _unit(self, group: Item) -> int:
        if (unit := self._units.get(group.atom)) is None:
            unit = 0
            for branch in group.branches:
                unit |= self._of_run(branch)
            self._units[group.atom] = unit
        return unit

    def _of_run(self, items: Sequence[Item]) -> int:
        found, fixed = 1, 0
        for item in items:
            if item.branches or item.least != item.most:
                found = self._sums(found, self.of(item))
            else:
                fixed += item.least
        return found << min(fixed, self._longest + 1) & self._allowed

    def _sums(self, some: int, others: int) -> int:
        sums = 0
        for length in members_of(others):
            sums |= some << length
        return sums & self._allowed

    def plant(self, item: Item, length: int) -> Planted:
        """A way for `item` to have a length that it can have. Raises `Unreadable` for syntax such as an anchor."""
        if item.text in ("^", "$", "?"):
            raise Unreadable(f"`{item.text}` is not a character")
        if not item.branches:
            return Planted(item.text, length, length, item.word, item.members or _some_member(item.atom))
        unit, reaches = self._unit(item), [1]
        while len(reaches) <= item.least or not reaches[-1] >> length & 1:
            reaches.append(self._sums(reaches[-1], unit))
        inside: list[Planted] = []
        for size in _shares(reaches, [unit] * (len(reaches) - 1), length):
            branch = next(branch for branch in item.branches if self._of_run(branch) >> size & 1)
            inside += self._plant_run(branch, size)
        return Planted(item.text, length, min(1, len(reaches) - 1), inside=inside)

    def _plant_run(self, items: Sequence[Item], length: int) -> Iterator[Planted]:
        options, reaches = list(map(self.of, items)), [1]
        for option in options:
            reaches.append(self._sums(reaches[-1], option))
        return map(self.plant, items, _shares(reaches, options, length))


def _shares(reaches: Sequence[int], options: Sequence[int], total: int) -> list[int]:
    """One length from each of `options`, which add up to `total`. `reaches[n]` has the sums of the first n."""
    shares = []
    for before, option in zip(reaches[-2::-1], options[::-1], strict=True):
        shares.append(next(size for size in members_of(option) if size <= total and before >> total - size & 1))
        total -= shares[-1]
    return shares[::-1]
