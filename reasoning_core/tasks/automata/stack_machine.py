"""A machine with a stack of digits. No instruction throws a digit away, so early ones still matter at the end."""

from typing import Annotated

from reasoning_core.core.fields import Field, Slipping, with_digit_off
from reasoning_core.core.rng import Rng
from reasoning_core.kits.automata.runs import Digits, Move, after

INSTRUCTIONS = ("push", "copy", "add", "swap", "roll")
LOWEST = 3
_WHEN_LOWEST = ("push", "push", "copy", "swap", "roll")
_WHEN_HIGHEST = ("add", "add", "swap", "roll")
_OTHERWISE = ("push", "copy", "add", "add", "swap", "roll", "roll")


def draw_instructions(rng: Rng, length: int, height: int, highest: int) -> list[str]:
    """Their names, for a stack that starts at `height`. No swap follows a swap or a copy."""
    names: list[str] = []
    last = ""
    while len(names) < length:
        name = rng.choice(_WHEN_LOWEST if height == LOWEST else _WHEN_HIGHEST if height == highest else _OTHERWISE)
        if name != "swap" or last not in ("swap", "copy"):
            height += (name in ("push", "copy")) - (name == "add")
            names.append(last := name)
    return names


def _one_digit_off(stack: str, at: Slipping) -> str:
    # The top is often in the instruction itself.
    return with_digit_off(stack, range(0, len(stack) - 2, 2), at.rng, "0123456789")


class Execute(Move):
    """the next instruction of a stack machine, and the stack after it, from bottom to top"""

    form = "Instruction {place} is {instruction}, which leaves {stack}."
    slips = {"stack": _one_digit_off}

    instruction: Annotated[str, Field(r"push \d|copy|add|swap|roll", read=str.lower)]
    stack: Digits


def execute(digits: str, program: list[str]) -> tuple[list[Move], str]:
    """The moves, and the final stack."""
    moves: list[Move] = []
    for place, instruction in enumerate(program, 1):
        if instruction == "add":
            digits = digits[:-2] + str((int(digits[-2]) + int(digits[-1])) % 10)
        elif instruction == "roll":
            digits = digits[1:] + digits[0]
        elif instruction == "swap":
            digits = digits[:-2] + digits[-1] + digits[-2]
        elif instruction == "copy":
            digits += digits[-1]
        else:
            digits += instruction.removeprefix("push ")
        moves.append(Execute(place, instruction, " ".join(digits), cites=after(place)))
    return moves, " ".join(digits)
