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
    """Each symbol keeps a state of its own, and leads round all the others. There must be a state for each symbol.

    With one state kept, to drop a symbol or to reorder a few leaves the end of a run the same no more than by chance.
    """
    targets = []
    for kept in rng.sample(range(size), len(symbols)):
        tour = rng.shuffled([state for state in range(size) if state != kept])
        following = [kept] * size
        for place, state in enumerate(tour):
            following[tour[place - 1]] = state
        targets.append(following)
    return Machine("".join(sorted(rng.sample(STATE_NAMES, size))), symbols, targets, rng.below(size))


def word_key(word: str) -> str:
    """The same however the symbols are renamed."""
    for number, symbol in enumerate(dict.fromkeys(word)):
        word = word.replace(symbol, str(number))
    return word
