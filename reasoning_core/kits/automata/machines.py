"""Deterministic machines in which every symbol permutes the states, so that a run never forgets where it was."""

from msgspec import Struct

from reasoning_core.core.rng import Rng

# No state shares a letter with a symbol, or reads as a word.
STATE_NAMES = "DEFGHJKLMNSTUVW"
ALPHABETS = ("abc", "pqr", "xyz")


class Machine(Struct, frozen=True):
    """States and symbols are single letters. Tables know them by their position."""

    states: str
    symbols: str
    targets: list[list[int]]
    """`targets[symbol][state]` is the next state."""
    start: int


def draw_machine(rng: Rng, size: int, symbols: str) -> Machine:
    """One symbol leads round all the states, so that any of them can end a run."""
    tour = rng.shuffled(range(size))
    cycle = [0] * size
    for place, state in enumerate(tour):
        cycle[tour[place - 1]] = state
    targets = [rng.shuffled(tour) for _ in symbols[1:]]
    targets.insert(rng.below(len(symbols)), cycle)
    return Machine("".join(sorted(rng.sample(STATE_NAMES, size))), symbols, targets, rng.below(size))


def word_key(word: str) -> str:
    """The same however the symbols are renamed."""
    for number, symbol in enumerate(dict.fromkeys(word)):
        word = word.replace(symbol, str(number))
    return word
