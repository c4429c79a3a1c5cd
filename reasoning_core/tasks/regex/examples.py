"""The hidden pattern of `regex_induction`, matches that show all of it, and near misses that are their anagrams."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from string import ascii_lowercase, ascii_uppercase, digits

from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.kits.regex.patterns import UNBOUNDED, Item, failures, parse
from reasoning_core.kits.regex.sampling import Random

# All pieces share a few characters of one kind, so the kind of a character tells nothing about its place.
ALPHABETS = (ascii_lowercase, ascii_lowercase, ascii_lowercase, ascii_uppercase, digits)
ALPHABET_SIZE = 8
DELIMITERS = "-_/=@#"
# A piece is a shape, with other characters for a, b, c and d, under a quantifier. Repeats raise a share.
SHAPES = (
    *("[ab]", "[ab]", "[abc]", "[abc]", "(ab)", "(abc)", "(aab)", "(abb)", "(ab|c)", "(a|bc)", "(ab|cd)", "(ab|ba)"),
    *("(aa|b)", "(aa|bb)", "(abc|d)", "(aba|c)", "(ab|c|d)", "(a[bc])", "([ab]c)", "(a[bcd])", "(a[bc]d)"),
    *("([ab][cd])", "(a[bc]|d)", "(abb+)", "(a+bc)", "(ab?c)", "(ab*c)", "(abc?)", "(ab+c|d)", "(a(bc)?d)", "(a(bc)+)"),
)
CLASS_QUANTIFIERS = ("+", "+", "{3}", "{2,4}", "{3,}")
GROUP_QUANTIFIERS = ("+", "+", "+", "+", "{2}", "{2,3}", "{2,}")


def draw_items(rng: Rng, count: int, delimited: bool) -> tuple[Item, ...]:
    """`count` pieces, of which no two neighbours share a character. Delimiters group them into fields."""
    # The ends of a field are found without matching it, so a longer pattern has longer fields, with more inside them.
    least_in_field = (count + 4) // 3
    alphabet = rng.sample(rng.choice(ALPHABETS), ALPHABET_SIZE)
    delimiter, left_in_field = rng.choice(DELIMITERS) if delimited else "", least_in_field
    pattern = piece = ""
    for _ in range(count):
        if not left_in_field:
            pattern, left_in_field = pattern + delimiter, rng.between(least_in_field, least_in_field + 1)
        shape, free = rng.choice(SHAPES), [character for character in alphabet if character not in piece]
        piece = shape.translate(str.maketrans("abcd", "".join(rng.sample(free, 4))))
        pattern += piece + rng.choice(CLASS_QUANTIFIERS if shape[0] == "[" else GROUP_QUANTIFIERS)
        left_in_field -= 1
    return parse(pattern)


def draw_column(random: Random, item: Item, size: int, spare: int = 2) -> list[str]:
    """`size` matches of one item. Two have its extreme counts, and its branches take turns, so that they show.

    A quantifier with no bound goes up to `spare` repeats above its least.
    """
    if item.word:
        return [item.word] * size
    least, members = item.least, item.members
    counts = [least] * size
    if least != item.most:
        most = least + spare if item.most == UNBOUNDED else item.most
        counts = [least + int(random() * (most - least + 1)) for _ in counts]
        first = int(random() * size)
        counts[first] = least
        counts[first - 1] = most
    total, start = sum(counts), 0
    if members:
        width = len(members)
        run = "".join([members[int(random() * width)] for _ in range(total)])
        return [run[start : (start := start + count)] for count in counts]
    branches = item.branches
    if total < len(branches):
        raise Reject("a branch would not show in any example")
    units: list[str] = []
    for place, branch in enumerate(branches):
        share = (total + place) // len(branches)
        units += map("".join, zip(*[draw_column(random, part, share) for part in branch], strict=True))
    units.sort(key=lambda _: random())
    return ["".join(units[start : (start := start + count)]) for count in counts]


def _swappable_places(text: str, alike: set[str]) -> list[int]:
    """Where a character may change places with the next. The ends of the string and of its fields stay."""
    return [
        place
        for place in range(1, len(text) - 2)
        if text[place : place + 2] not in alike and text[place - 1 : place + 3].isalnum()
    ]


def _swaps(text: str, places: list[int], first: int) -> Iterator[str]:
    """The text with a swap at the place of index `first`, then at each place before it, and then at each after it."""
    for place in places[first::-1] + places[first + 1 :]:
        yield text[:place] + text[place + 1] + text[place] + text[place + 2 :]


def _exchanges(parts: Sequence[str], pairs: Iterable[tuple[int, int]]) -> Iterator[str]:
    for one, other in pairs:
        moved = list(parts)
        moved[one], moved[other] = parts[other], parts[one]
        yield "".join(moved)


def draw_near_misses(random: Random, items: Sequence[Item], splits: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Three misses for each match, with the item at which each fails. `splits` gives each match's parts.

    Each is an anagram of its match, so no length or count of characters tells the lists apart. Two have neighbouring
    characters swapped, one early and one late, so each fragment that does not reach both is also in a miss. The third
    has the parts of two neighbouring pieces exchanged, so it is not enough to know the pieces without their order.
    """
    alike = {one + other for item in items for one in item.members for other in item.members}
    alike |= {character * 2 for character in set("".join(splits))}
    neighbours = list(pairwise(place for place, item in enumerate(items) if not item.word))
    # Each miss that is still wanted is given by the strings that are left to try for it.
    wanted: list[Iterator[str]] = []
    for text, parts in splits.items():
        places = _swappable_places(text, alike)
        if len(places) < 2:
            raise Reject("a match has too few characters to swap")
        half = len(places) // 2
        left, right, start = places[:half], places[half:][::-1], int(random() * half)
        # Tries begin half of the places apart, and move outwards.
        wanted += _swaps(text, left, start), _swaps(text, right, half - 1 - start)
        first = int(random() * len(neighbours))
        wanted.append(_exchanges(parts, neighbours[first:] + neighbours[:first]))
    misses: dict[str, int] = {}
    while wanted:
        candidates = [next(tries, "") for tries in wanted]
        if not all(candidates):
            raise Reject("the pattern matches too many near misses")
        tried, wanted = zip(wanted, candidates, failures(items, candidates), strict=True), []
        for tries, candidate, failure in tried:
            if failure is None or candidate in misses:
                wanted.append(tries)
            else:
                misses[candidate] = failure
    return misses
