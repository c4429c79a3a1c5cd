"""A game tree with a score at each leaf. One player wants a high score, and the other a low one."""

from msgspec import Struct

from reasoning_core.core.draw import Draw
from reasoning_core.core.rng import Rng

Option = str | int
"""Where a move leads: to a position, or to a final score."""
SCORES = range(10, 1000)
LEAN = 0.35
"""How far free scores lean against the forced ones, so that a branch's mean says little of its value."""
RANKS = 16
"""Over how many ranks the result is spread. At an extreme rank, the scores that force it would stand out."""


class Tree(Struct, frozen=True, tag="tree"):
    options: dict[str, list[Option]]
    start: str
    first_wants_high: bool

    def key(self) -> str:
        return _key([option for options in self.options.values() for option in options if isinstance(option, int)])

    def wants_high(self) -> dict[str, bool]:
        """For each position, parents first, whether the player who moves there wants a high score."""
        aims, waiting = {self.start: self.first_wants_high}, [self.start]
        for position in waiting:
            for option in self.options[position]:
                if isinstance(option, str):
                    aims[option] = not aims[position]
                    waiting.append(option)
        return aims

    def values(self) -> dict[str, int]:
        """For each position, children first, the final score under best play."""
        values: dict[str, int] = {}
        for position, high in reversed(self.wants_high().items()):
            values[position] = (max if high else min)(self.worths(position, values))
        return values

    def worths(self, position: str, values: dict[str, int]) -> tuple[int, ...]:
        return tuple([values[option] if isinstance(option, str) else option for option in self.options[position]])


def _key(scores: list[int]) -> str:
    return str(sorted(scores))


def _shape(rng: Rng, positions: int) -> list[list[int]]:
    """Each node's children. The root is 0, and no leaf is over two moves deeper than another."""
    children: list[list[int]] = [[]]
    shallow, deeper, deepest = [0], list[int](), list[int]()
    for _ in range(positions):
        # The shallowest leaves are likelier to grow, which keeps the tree bushy.
        leaves, below = (deeper, deepest) if deeper and rng.chance(0.25) else (shallow, deeper)
        node = leaves.pop(rng.below(len(leaves)))
        children[node] = list(range(len(children), len(children) + 2 + rng.chance(0.35)))
        children += [[] for _ in children[node]]
        below += children[node]
        while not shallow:
            shallow, deeper, deepest = deeper, deepest, []
    return children


class Demands(Struct):
    """What makes best play end at one leaf. True means above that leaf's score, and False below it."""

    forced: dict[int, bool]
    tempting: dict[int, bool]
    """For each other leaf, the side on which it makes its branch look better than it is."""


def _demands(rng: Rng, children: list[list[int]], result: int, high: bool) -> Demands:
    parents = {child: node for node, below in enumerate(children) for child in below}
    path, demands = [result], Demands({}, {})
    while path[-1]:
        path.append(parents[path[-1]])

    def bound(node: int, high: bool, above: bool, matters: bool) -> None:
        if children[node]:
            # One move is enough for the player who likes the bound; the other must have no way out.
            chosen = rng.choice(children[node])
            for child in children[node]:
                bound(child, not high, above, matters and (high != above or child == chosen))
        elif matters:
            demands.forced[node] = above
        else:
            demands.tempting[node] = not above

    for node in path[:0:-1]:
        for child in children[node]:
            if child not in path:
                bound(child, not high, above=not high, matters=True)
        high = not high
    return demands


def draw_tree(draw: Draw) -> Tree:
    """The result is any leaf, and is drawn before the scores are."""
    children, high = _shape(draw, draw.whole(13 + 16 * draw.level)), draw.chance(0.5)
    leaves = [node for node, below in enumerate(children) if not below]
    result = draw.choice(leaves)
    demands = _demands(draw, children, result, high)
    free = sorted(demands.tempting, key=lambda leaf: draw.random() + LEAN * demands.tempting[leaf])
    spread = min(len(free), RANKS)
    cut = (len(free) - spread) // 2 + draw.between(0, spread)
    lower = draw.shuffled([leaf for leaf, above in demands.forced.items() if not above] + free[:cut])
    higher = draw.shuffled([leaf for leaf, above in demands.forced.items() if above] + free[cut:])
    scores = draw.in_split(lambda: draw.sample(SCORES[: max(90, 2 * len(leaves))], len(leaves)), _key)
    inner = draw.shuffled([node for node, below in enumerate(children) if below])
    names = {node: f"P{number}" for number, node in enumerate(inner, 1)}
    shown: dict[int, Option] = {**names, **dict(zip([*lower, result, *higher], sorted(scores), strict=True))}
    return Tree({names[node]: [shown[child] for child in children[node]] for node in inner}, names[0], high)
