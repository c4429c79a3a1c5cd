"""The strings of `regex_induction`: matches that show all of a pattern, and near misses."""

from collections.abc import Sequence
from itertools import cycle

from reasoning_core.core.errors import Reject
from reasoning_core.kits.regex.patterns import Item, failures
from reasoning_core.kits.regex.sampling import Random, sampled_most

MAX_ROUNDS = 4


def draw_column(random: Random, item: Item, size: int) -> list[str]:
    """`size` matches of one item. Two have its extreme counts, and its branches take turns, so that they show."""
    if item.word:
        return [item.word] * size
    least, members = item.least, item.members
    counts = [least] * size
    if least != item.most:
        most = sampled_most(item, 3 if members else 2)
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


def draw_near_misses(
    random: Random, items: Sequence[Item], splits: Sequence[Sequence[str]], size: int
) -> dict[str, int]:
    """Strings one edit from a match, with the item at which each fails. The edits go round the items.

    They bring in no character that the matches lack, which would give a miss away.
    """
    matches = list(map("".join, splits))
    alphabet = "".join(matches)
    misses: dict[str, int] = {}
    # An edit to a word always misses, and says least about the pattern.
    order = [place for place, item in enumerate(items) if not item.word] * 2 + list(range(len(items)))
    start = int(random() * len(order))
    turns = cycle(order[start:] + order[:start])
    for _ in range(MAX_ROUNDS):
        candidates = []
        for _ in range(2 * (size - len(misses)) + 1):
            parts, turn = list(splits[int(random() * len(splits))]), next(turns)
            part, roll = parts[turn], random()
            place = int(random() * len(part))
            if roll < 0.5 or not part:
                parts[turn] = part[:place] + alphabet[int(random() * len(alphabet))] + part[place + (roll < 0.4) :]
            elif roll < 0.7:
                parts[turn] = part[:place] + part[place + 1 :]
            elif roll < 0.85 or not turn:
                parts[turn] = part[: place + 1] + part[place:]
            else:
                before = parts[turn - 1]
                parts[turn - 1 : turn + 1] = before[:-1], part[0], before[-1:], part[1:]
            candidates.append("".join(parts))
        for candidate, failure in zip(candidates, failures(items, candidates), strict=True):
            if failure is not None:
                misses[candidate] = failure
                if len(misses) == size:
                    return misses
    raise Reject("the pattern matches too many near misses")
