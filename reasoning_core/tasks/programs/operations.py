"""The operations of `function_induction`, and the enumeration of their programs.

Every operation can be undone, so an enumeration works from both ends of an example and meets in the middle.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from reasoning_core.tasks.programs.values import compiled

Value = str | tuple[int, ...]
Program = tuple[str, ...]
"""The names of operations, in the order in which they are applied."""


class Operation(NamedTuple):
    code: str
    apply: Callable[[Value], Value]
    undo: Callable[[Value], Value]


def _on_values(code: str) -> Callable[[Any], Any]:
    function = compiled("x", code)
    return lambda value: function(value) if type(value) is str else tuple(function(list(value)))


def _operation(code: str, inverse: str = "") -> Operation:
    """An operation with no `inverse` undoes itself."""
    return Operation(code, _on_values(code), _on_values(inverse or code))


# Stored rows name these operations, so none may change or go.
MOVES = {
    "reverse": _operation("x[::-1]"),
    "roll_left": _operation("x[1:] + x[:1]", "x[-1:] + x[:-1]"),
    "roll_right": _operation("x[-1:] + x[:-1]", "x[1:] + x[:1]"),
    "roll_two": _operation("x[2:] + x[:2]", "x[-2:] + x[:-2]"),
    "deal": _operation("x[::2] + x[1::2]", "interleaved(x)"),
    "deal_back": _operation("x[::-2] + x[-2::-2]", "interleaved(x)[::-1]"),
    "fold": _operation("x[2:][::-1] + x[:2]", "x[-2:] + x[:-2][::-1]"),
    "flip_tail": _operation("x[:1] + x[1:][::-1]"),
    "flip_front": _operation("x[:-1][::-1] + x[-1:]"),
    "roll_tail": _operation("x[:1] + x[2:] + x[1:2]", "x[:1] + x[-1:] + x[1:-1]"),
    "roll_front": _operation("x[1:-1] + x[:1] + x[-1:]", "x[-2:-1] + x[:-2] + x[-1:]"),
    "bury": _operation("x[1:3] + x[:1] + x[3:]", "x[2:3] + x[:2] + x[3:]"),
}
TESTS = {
    "turn_middle": _operation("x[:1] + x[1:-1][::-1] + x[-1:] if x[0] < x[-1] else x"),
    "turn_rest": _operation("x[:2] + x[2:][::-1] if x[0] > x[1] else x"),
    "turn_start": _operation("x[:-2][::-1] + x[-2:] if x[-2] < x[-1] else x"),
    "trade_ends": _operation("x[-1:] + x[1:-1] + x[:1] if x[1] < x[2] else x"),
    "trade_first": _operation("x[:2][::-1] + x[2:] if x[2] > x[-1] else x"),
}
DIGIT_CHANGES = {
    "bump_first": _operation("[(x[0] + 1) % 10] + x[1:]", "[(x[0] - 1) % 10] + x[1:]"),
    "lower_last": _operation("x[:-1] + [(x[-1] - 1) % 10]", "x[:-1] + [(x[-1] + 1) % 10]"),
    "add_second": _operation("[(x[0] + x[1]) % 10] + x[1:]", "[(x[0] - x[1]) % 10] + x[1:]"),
    "add_first": _operation("x[:-1] + [(x[-1] + x[0]) % 10]", "x[:-1] + [(x[-1] - x[0]) % 10]"),
    "sum_last": _operation("x[:-1] + [sum(x) % 10]", "x[:-1] + [(x[-1] - sum(x[:-1])) % 10]"),
    "mirror_two": _operation("[9 - x[0], 9 - x[1]] + x[2:]"),
    "triple_first": _operation("[3 * x[0] % 10] + x[1:]", "[7 * x[0] % 10] + x[1:]"),
}
LETTER_CHANGES = {
    "case_first": _operation("x[:1].swapcase() + x[1:]"),
    "case_last": _operation("x[:-1] + x[-1:].swapcase()"),
    "case_two": _operation("x[:2].swapcase() + x[2:]"),
    "case_end": _operation("x[:-2] + x[-2:].swapcase()"),
    "case_tail": _operation("x[:1] + x[1:].swapcase()"),
    "case_rest": _operation("x[:2] + x[2:].swapcase()"),
    "case_second": _operation("x[:1] + x[1:2].swapcase() + x[2:]"),
}
OPERATIONS = MOVES | TESTS | DIGIT_CHANGES | LETTER_CHANGES


def run(program: Program, value: Value) -> Value:
    for name in program:
        value = OPERATIONS[name].apply(value)
    return value


class Example(Struct, frozen=True, array_like=True):
    given: Value
    result: Value


class Induction(Struct, frozen=True):
    operations: list[str]
    size: int
    """The most operations that the hidden program may have."""
    examples: list[Example]
    query: Value

    def __post_init__(self) -> None:
        if not all(name in OPERATIONS for name in self.operations):
            raise ValueError("unknown operation")

    def fits(self, program: Program) -> bool:
        return all(run(program, example.given) == example.result for example in self.examples)


Frontier = dict[Value, list[Program]]
"""Values, each with all the programs of one length that link it to one end of an example."""


def advanced(frontier: Frontier, operations: Sequence[str], forwards: bool) -> Frontier:
    """The frontier one operation further from its end."""
    further: Frontier = {}
    for name in operations:
        move = OPERATIONS[name].apply if forwards else OPERATIONS[name].undo
        for value, programs in frontier.items():
            longer = [(*program, name) if forwards else (name, *program) for program in programs]
            further.setdefault(move(value), []).extend(longer)
    return further


def linking(operations: Sequence[str], example: Example, size: int) -> Iterator[Program]:
    """Every program of at most `size` operations that gives the example's result, shortest first."""
    front: Frontier = {example.given: [()]}
    back: Frontier = {example.result: [()]}
    for length in range(size + 1):
        if length % 2:
            front = advanced(front, operations, forwards=True)
        elif length:
            back = advanced(back, operations, forwards=False)
        for value, endings in back.items():
            for opening in front.get(value, ()):
                for ending in endings:
                    yield opening + ending
