"""Audit `string_transduction`: each operation is done with Python's own lists."""

from collections.abc import Callable
from string import ascii_lowercase
from typing import Any

from reasoning_core.audit.phrasebook import Phrasebook
from reasoning_core.core.errors import Unreadable

_PHRASES = Phrasebook.from_file("string_transduction")
_NEXT_LETTER = dict(zip(ascii_lowercase, ascii_lowercase[1:] + "a", strict=True))

# Each takes the items and its sentence's slots. The positions i and j count from 1, and x and y are items.
_OPERATIONS: dict[str, Callable[..., list[Any]]] = {
    "add": lambda items, n: [item + n for item in items],
    "next_letter": lambda items: [_NEXT_LETTER[item] for item in items],
    "sort_first": lambda items, n: sorted(items[:n]) + items[n:],
    "rotate_right": lambda items, n: items[-n:] + items[:-n],
    "rotate_left": lambda items, n: items[n:] + items[:n],
    "rotate_to": lambda items, x: items[items.index(x) :] + items[: items.index(x)],
    "odd_then_even": lambda items: items[::2] + items[1::2],
    "replace": lambda items, x, y: [y if item == x else item for item in items],
    "delete": lambda items, i: items[: i - 1] + items[i:],
    "insert": lambda items, x, y: [*items[: items.index(x) + 1], y, *items[items.index(x) + 1 :]],
    "swap_values": lambda items, x, y: [{x: y, y: x}.get(item, item) for item in items],
    "swap_pairs": lambda items: [item for at in range(0, len(items), 2) for item in reversed(items[at : at + 2])],
    "swap_positions": lambda items, i, j: [items[{i: j, j: i}.get(at, at) - 1] for at in range(1, len(items) + 1)],
    "reverse_part": lambda items, i, j: items[: i - 1] + items[i - 1 : j][::-1] + items[j:],
    "reverse": lambda items: items[::-1],
}


def _apply(meaning: str, slots: dict[str, str], items: list[Any]) -> list[Any]:
    given: dict[str, Any] = {
        slot: int(text) if text.isdigit() else text.strip('"')
        for slot, text in slots.items()
        if slot not in ("kind", "item")
    }
    if meaning != "add" and any(not 1 <= given[slot] <= len(items) for slot in "ijn" if slot in given):
        raise Unreadable(f"{meaning} reaches past the end of {items}")
    if meaning in ("rotate_to", "insert") and given["x"] not in items:
        raise Unreadable(f"there is no {given['x']} in {items}")
    return _OPERATIONS[meaning](items, **given)


def string_transduction(prompt: str, answer: str) -> bool:
    reading = _PHRASES.read(prompt)
    reading.one("positions", "start_and_positions")
    start = reading.one("start", "start_and_positions").slots["start"]
    is_list = start.startswith("[")
    items: list[Any] = [int(number) for number in start[1:-1].split(",")] if is_list else list(start[1:-1])
    for meaning, slots in reading:
        if meaning in _OPERATIONS:
            items = _apply(meaning, slots, items)
    return answer == (str(items) if is_list else "".join(items))
