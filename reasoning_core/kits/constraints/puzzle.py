"""A puzzle: named variables, clues about them, and the one value that is asked for."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from reasoning_core.kits.constraints.clues import Clue


class Puzzle(Struct, frozen=True, omit_defaults=True):
    """The clues have exactly one solution."""

    names: tuple[str, ...]
    size: int
    """How many values each variable has."""
    clues: tuple[Clue, ...]
    asked: int
    groups: tuple[tuple[int, ...], ...] = ()
    """Variables that all take different values."""
    among: tuple[int, ...] = ()
    """If given, the question is which of these variables has the value of `asked`."""
    options: tuple[str, ...] = ()
    """The answer that stands for each of `among`."""
    states: tuple[str, ...] = ()
    """The words for false and true, such as "a knave" and "a knight"."""
    place: str = ""
    """The words before a place's number, such as "in seat"."""
    setting: str = ""

    def candidates(self) -> Sequence[str]:
        states = [state.removeprefix("a ") for state in self.states]
        return self.options or states or [str(place + 1) for place in range(self.size)]

    def deciding(self, domains: Sequence[int]) -> tuple[int, ...]:
        """The variables that give the answer, or none while these domains leave it open."""
        domain = domains[self.asked]
        if domain.bit_count() != 1:
            return ()
        if not self.among:
            return (self.asked,)
        return next(((self.asked, other) for other in self.among if domains[other] == domain), ())

    def answer(self, domains: Sequence[int]) -> str:
        variable = self.deciding(domains)[-1]
        return self.candidates()[self.among.index(variable) if self.among else domains[variable].bit_length() - 1]


def numbered(sentences: Iterable[str]) -> str:
    """The clues as a prompt lists them."""
    return "\n".join([f"{number}. {text[0].upper()}{text[1:]}" for number, text in enumerate(sentences, 1)])


def in_words(items: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else items[0]
