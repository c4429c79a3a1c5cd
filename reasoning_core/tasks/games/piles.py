"""Two piles, and a few moves that each take fixed numbers from them. A position reads `(7, 5)`."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import combinations, product
from operator import or_

from msgspec import Struct

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.kits.graphs.graph import Names

Counts = tuple[int, int]
MOVE_NAMES = "ABCDE"
TAKES = [(one, other) for one, other in product(range(5), repeat=2) if 0 < one + other < 6]
WIDER_TAKES = [(one, other) for one, other in product(range(5), repeat=2) if 0 < one + other < 7]
"""For games with all five moves, of which fewer are kept."""
THINGS = ("bead", "button", "card", "chip", "coin", "counter", "marble", "pebble", "shell", "stone")
SPREAD = 5
"""How many sizes each pile may start with at one level."""


def named(one: int, other: int) -> str:
    return f"({one}, {other})"


def _counts(position: str) -> Counts:
    one, other = position.strip("()").split(",")
    return int(one), int(other)


def positions_left(position: str) -> int:
    one, other = _counts(position)
    return (one + 1) * (other + 1)


def losing_counts(takes: Sequence[Counts], stuck_wins: bool, most: Counts) -> set[Counts]:
    """The positions up to `most` at which the player who is to move loses."""
    # A set of positions is a grid of bits. Its rows have a margin, so that no move wraps round to the next row.
    width = most[1] + 1 + max([b for _, b in takes])
    grid = sum([(2 << most[1]) - 1 << one * width for one in range(most[0] + 1)])
    shifts = [a * width + b for a, b in takes]
    undecided = grid & reduce(or_, [grid << shift for shift in shifts]) if stuck_wins else grid
    settled, losing = reduce(or_, [1 << shift for shift in shifts], 1), set()
    while undecided:
        # The first position with no move to a losing one is losing, and those with a move to it are winning.
        first = (undecided & -undecided).bit_length() - 1
        losing.add(divmod(first, width))
        undecided &= ~(settled << first)
    return losing


class Piles(Struct, frozen=True, tag="piles"):
    things: tuple[str, str]
    counts: Counts
    takes: list[Counts]
    stuck_wins: bool
    """Whether a player who cannot move wins."""

    @property
    def start(self) -> str:
        return named(*self.counts)

    def key(self) -> str:
        return _key(self.takes, self.stuck_wins)

    def mover(self) -> Callable[[str], Names]:
        def moves(position: str) -> Names:
            one, other = _counts(position)
            return tuple([named(one - a, other - b) for a, b in self.takes if a <= one and b <= other])

        return moves

    def openings(self) -> dict[str, str]:
        one, other = self.counts
        lettered = zip(MOVE_NAMES, self.takes, strict=False)
        return {name: named(one - a, other - b) for name, (a, b) in lettered if a <= one and b <= other}

    def wins_at_end(self, position: str) -> bool:
        return self.stuck_wins

    def outcomes(self) -> dict[str, bool]:
        losing = losing_counts(self.takes, self.stuck_wins, self.counts)
        positions = product(range(self.counts[0] + 1), range(self.counts[1] + 1))
        return {named(*counts): counts not in losing for counts in positions}


def _key(takes: Sequence[Counts], stuck_wins: bool) -> str:
    return f"{min(sorted(takes), sorted([(b, a) for a, b in takes]))} {stuck_wins}"


def _has_period(takes: Sequence[Counts], losing_starts: Sequence[Counts], losing: set[Counts]) -> bool:
    """Whether some two moves, one after the other, lead from every losing start to a losing position."""
    return any(
        all((one - a - c, other - b - d) in losing for one, other in losing_starts)
        for (a, b), (c, d) in combinations(takes, 2)
    )


def draw_piles(draw: Draw, first_wins: bool | None) -> Piles:
    """Piles with this outcome or, for None, with one winning first move. The rules would allow every other answer."""
    stuck_wins, moves = draw.chance(0.5), draw.whole(min(3.5 + 0.3 * draw.level, len(MOVE_NAMES)))
    has_all_moves = moves == len(MOVE_NAMES)
    pool = WIDER_TAKES if has_all_moves else TAKES
    takes = draw.in_split(lambda: draw.sample(pool, moves), lambda takes: _key(takes, stuck_wins))
    if any(all((a * x + b * y) % 2 for a, b in takes) for x, y in ((0, 1), (1, 0), (1, 1))):
        raise Reject("every move changes one parity")
    least = draw.whole(6 + 2.6 * draw.level)
    losing = losing_counts(takes, stuck_wins, (least + SPREAD - 1, least + SPREAD - 1))
    starts: dict[tuple[Counts, ...], list[Counts]] = {}
    for one, other in product(range(least, least + SPREAD), repeat=2):
        winners = tuple([(a, b) for a, b in takes if (one - a, other - b) in losing])
        starts.setdefault(winners, []).append((one, other))
    answers = [(take,) for take in takes if (take,) in starts]
    if len(answers) < len(takes) or () not in starts:
        raise Reject("the rules rule out an answer")
    # Most games with fewer moves have such a period, so too few of them would be left.
    if has_all_moves and _has_period(takes, starts[()], losing):
        raise Reject("two moves cancel each other")
    counts = draw.choice(starts[() if first_wins is False else draw.choice(answers)])
    one_thing, other_thing = draw.sample(THINGS, 2)
    return Piles((one_thing, other_thing), counts, takes, stuck_wins)
