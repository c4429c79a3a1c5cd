"""Strings of four kinds of bracket: their sampler, and the run of a stack over one."""

from typing import Annotated

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.fields import Field, Slipping
from reasoning_core.core.rng import Rng
from reasoning_core.kits.automata.runs import Move, after, spaced

OPENERS, CLOSERS = "([{<", ")]}>"
CLOSER_OF = dict(zip(OPENERS, CLOSERS, strict=True))
NOTHING = "nothing"
NESTS = 4

_TO_SHAPE = str.maketrans(OPENERS + CLOSERS, "(((())))")
_OPEN = spaced(r"[(\[{<]")


def shape_of(brackets: str) -> str:
    """The string with every bracket made round."""
    return brackets.translate(_TO_SHAPE)


def draw_shape(rng: Rng, pairs: int, unclosed: int, persistence: float) -> str:
    """A share of the brackets, `persistence`, go the way of the one before, which makes the nests deep."""
    random, shape = rng.random, []
    opening, closing, height, opens = pairs + unclosed, pairs, 0, True
    while opening and closing:
        if not height:
            opens = True
        elif random() >= persistence:
            opens = random() * (opening + closing) < opening
        if opens:
            opening, height = opening - 1, height + 1
            shape.append("(")
        else:
            closing, height = closing - 1, height - 1
            shape.append(")")
    return "".join(shape) + "(" * opening + ")" * closing


def draw_unfinished_shape(rng: Rng, pairs: int, unclosed: int, persistence: float) -> str:
    """Closed nests lie between the brackets that stay open, so that counts do not tell which those are."""
    sizes = [1] * NESTS
    for _ in range(pairs - NESTS):
        sizes[rng.below(NESTS)] += 1
    gaps = [""] * (unclosed + 1)
    for gap, size in zip(rng.sample(range(len(gaps)), NESTS), sizes, strict=True):
        gaps[gap] = draw_shape(rng, size, 0, persistence)
    return "(".join(gaps)


def draw_fault(draw: Draw, shape: str) -> int:
    """The index of a closing bracket to get wrong. As the level rises, it is late and far from its partner."""
    earliest = len(shape) * min(0.5, 0.1 * draw.level)
    opened: list[int] = []
    spans = {}
    for index, bracket in enumerate(shape):
        if bracket == "(":
            opened.append(index)
        else:
            partner = opened.pop()
            if opened and index >= earliest:
                spans[index] = index - partner
    count = draw.whole(11 + 0.2 * draw.level)
    if len(spans) < count - 1:
        raise Reject("few brackets could be the wrong one")
    return draw.choice(sorted(spans, key=spans.__getitem__)[-count:])


def draw_brackets(rng: Rng, shape: str, fault: int | None = None) -> str:
    """The bracket at `fault` closes an outer one too soon. So each kind, taken alone, stays well nested."""
    random = rng.random
    stack: list[str] = []
    brackets = []
    for index, bracket in enumerate(shape):
        if bracket == "(":
            stack.append(opener := OPENERS[int(random() * len(OPENERS))])
            brackets.append(opener)
        elif index != fault:
            brackets.append(CLOSER_OF[stack.pop()])
        elif outer := [depth for depth, opener in enumerate(stack) if opener != stack[-1]]:
            brackets.append(CLOSER_OF[stack.pop(outer[-1])])
        else:
            raise Reject("all open brackets are of one kind")
    return "".join(brackets)


def _one_misremembered(stack: str, at: Slipping) -> str | None:
    openers = [] if stack == NOTHING else stack.split()
    # A bracket that the line itself opens stays, or the slip would show.
    if not (count := len(openers) - (at.step.bracket in OPENERS and bool(openers))):
        return None
    depth = at.rng.below(count)
    openers[depth] = at.rng.choice(OPENERS.replace(openers[depth], ""))
    return " ".join(openers)


Bracket = Annotated[str, Field(r"[()\[\]{}<>]")]


class Scan(Move):
    """the next bracket, and those that are open after it, outermost first, or `nothing`"""

    form = "Bracket {place} is {bracket}, which leaves open {stack}."
    slips = {"stack": _one_misremembered}

    bracket: Bracket
    stack: Annotated[
        str, Field(f"{_OPEN.pattern}|{NOTHING}", read=lambda text: text.lower() if text.isalpha() else _OPEN.read(text))
    ]


def _other_mismatch(opener: str, at: Slipping) -> str:
    return at.rng.choice([other for other in OPENERS if other != opener and CLOSER_OF[other] != at.step.bracket])


class Mismatch(Move):
    """a closing bracket that is not of the kind of the innermost open one"""

    form = "Bracket {place} is {bracket}, which does not match {innermost_bracket}."
    slips = {"innermost_bracket": _other_mismatch}

    bracket: Bracket
    innermost_bracket: Bracket


def scan(brackets: str) -> tuple[list[Move], str]:
    """The moves up to the first mismatch, and the brackets then open. No bracket may close while none is open."""
    moves: list[Move] = []
    stack = ""
    for place, bracket in enumerate(brackets, 1):
        if bracket in OPENERS:
            stack = f"{stack} {bracket}" if stack else bracket
        elif CLOSER_OF[stack[-1]] == bracket:
            stack = stack[:-2]
        else:
            moves.append(Mismatch(place, bracket, stack[-1], cites=after(place)))
            break
        moves.append(Scan(place, bracket, stack or NOTHING, cites=after(place)))
    return moves, stack
