"""Grammars with twins: nonterminals whose rules have the same tokens, and differ only in the twin that they name.

Any stretch of a string fits one twin as well as another. Each recursive rule permutes the twins, so the twin at the
bottom of a parse depends on every step from the top, and on their order.
"""

from collections.abc import Iterable, Sequence
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.engines.earley import Grammar, Rules
from reasoning_core.tasks.grammars.sampling import Sentences, random_rules

TWINS = "UVWXYZJKLMNOPQRT"
START = "S"
SIDE = "A"
"""The start of an ordinary random grammar, whose strings stand beside the twins."""
_LEFTS = ("t",) * 3 + ("tt", "tA", "At", "tAt")


class Frame(NamedTuple):
    """What stands on each side of the twin in a rule."""

    left: str
    right: str

    def around(self, inner: str) -> str:
        return self.left + inner + self.right


class Twinned(NamedTuple):
    outer: Frame
    """The frame of the start symbol's rules."""
    starts: list[str]
    """The twins that those rules name."""
    moves: dict[Frame, dict[str, str]]
    """For each recursive rule, the twin that each twin names in it."""
    endings: dict[str, str]
    """The one rule of each twin that names none."""
    sides: Rules

    def rules(self) -> Rules:
        twins = {
            twin: [ending, *[frame.around(move[twin]) for frame, move in self.moves.items()]]
            for twin, ending in self.endings.items()
        }
        return {START: list(map(self.outer.around, self.starts)), **twins, **self.sides}

    def merged(self) -> Rules:
        """The rules with all twins made one."""
        twin = TWINS[0]
        bodies = [*dict.fromkeys(self.endings.values()), *[frame.around(twin) for frame in self.moves]]
        return {START: [self.outer.around(twin)], twin: bodies, **self.sides}

    def endings_after(self, spine: Sequence[Frame], starts: Iterable[str]) -> list[str]:
        """The ending that these rules, from the top down, lead to from each of `starts`."""
        twins = list(starts)
        for frame in spine:
            move = self.moves[frame]
            twins = [move[twin] for twin in twins]
        return [self.endings[twin] for twin in twins]

    def is_connected(self) -> bool:
        reached = [TWINS[0]]
        for twin in reached:
            reached += {move[twin] for move in self.moves.values()}.difference(reached)
        return len(reached) == len(self.endings)

    def spine(self, rng: Rng, steps: int) -> list[Frame]:
        """Rules in a random order, with each at least once."""
        frames = list(self.moves)
        return rng.shuffled(frames + [rng.choice(frames) for _ in range(steps - len(frames))])

    def derived(self, draw: Draw, symbols: str) -> str:
        """`symbols` with a short random string for each `SIDE`."""
        grammar = Grammar(self.sides)
        if grammar.has_cycle():
            raise Reject("a symbol derives itself alone")
        near, least, spread = Sentences(grammar, draw).near, grammar.shortest[SIDE], draw.whole(2 + 0.3 * draw.level)
        return "".join([near(least + draw.below(spread)) if symbol == SIDE else symbol for symbol in symbols])


def shared_tokens(draw: Draw) -> str:
    """The tokens of frames and sides. They are few, so that a token does not tell which rule it belongs to."""
    return ascii_lowercase[: draw.whole(4 + 0.5 * draw.level)]


def flanks(rng: Rng, shapes: Sequence[str], tokens: str, count: int) -> list[str]:
    """Different sides of frames. In a shape, t stands for any token."""
    found: dict[str, None] = {}
    while len(found) < count:
        found["".join([rng.choice(tokens) if kind == "t" else kind for kind in rng.choice(shapes)])] = None
    return list(found)


def openings(draw: Draw, count: int) -> list[str]:
    """Different left sides of frames, of which one or more hold `SIDE`."""
    lefts = flanks(draw, _LEFTS, shared_tokens(draw), count)
    if SIDE not in "".join(lefts):
        lefts[0] += SIDE
    return lefts


def twinned(draw: Draw, outer: Frame, frames: Sequence[Frame], endings: Sequence[str]) -> Twinned:
    """A twin for each ending, of which half can start. Some frame must hold `SIDE`."""
    twins = TWINS[: len(endings)]
    moves = {frame: dict(zip(twins, draw.shuffled(twins), strict=True)) for frame in frames}
    heads = ascii_uppercase[: 1 + int(0.2 * draw.level + draw.random())]
    sides = random_rules(draw, heads, shared_tokens(draw), third_rule=0.3)
    # Sides hold the tokens of frames, so the steps cannot be picked out of the string without parsing the sides.
    decoyed = [body + draw.choice(frames).left.replace(SIDE, "") if body.islower() else body for body in sides[SIDE]]
    sides = {**sides, SIDE: list(dict.fromkeys(decoyed))}
    return Twinned(outer, draw.sample(twins, len(twins) // 2), moves, dict(zip(twins, endings, strict=True)), sides)
