"""A task's instructions and definitions are phrases with several wordings. A row's id picks among them."""

import tomllib
from collections.abc import Mapping
from hashlib import blake2b
from pathlib import Path

from msgspec import Struct

ENOUGH_WORDINGS = 8
HELD_OUT = 2
"""How many wordings, at the end of a phrase that has enough, never occur in train."""
ROWS_FOR_EACH_HELD_OUT = 4
"""One in this many rows of validation and test takes all its wordings from those."""


class Phrase(Struct, frozen=True):
    """Templates for `str.format` that all mean the same. The name is its key in `instance`."""

    name: str
    wordings: tuple[str, ...]


def read_phrases(module_file: str, name: str = "wordings.toml") -> dict[str, Phrase]:
    """The phrases in a TOML file beside a module, where each key has a list of wordings."""
    table = tomllib.loads(Path(module_file).with_name(name).read_text(encoding="utf-8"))
    return {key: Phrase(key, tuple(wordings)) for key, wordings in table.items()}


class Say:
    """Words the phrases of one prompt as `chosen` has them. A phrase that it lacks gets its first wording."""

    __slots__ = ("chosen",)

    def __init__(self, chosen: Mapping[str, int] | None = None) -> None:
        self.chosen = dict(chosen or {})

    def __call__(self, phrase: Phrase, /, **fields: object) -> str:
        # A stored row may name a wording that its task no longer has.
        return phrase.wordings[self.chosen.get(phrase.name, 0) % len(phrase.wordings)].format_map(fields)


class SayAtRandom(Say):
    """Chooses each phrase's wording when it is first said, by a hash of the row's id."""

    __slots__ = ("_bits", "_held_out", "_row_id", "_split")

    def __init__(self, row_id: str, split: str) -> None:
        self.chosen = {}
        self._row_id = row_id
        self._split = split
        self._bits = 0

    def __call__(self, phrase: Phrase, /, **fields: object) -> str:
        wordings = phrase.wordings
        if len(wordings) == 1:
            wording = wordings[0]
        else:
            if (choice := self.chosen.get(phrase.name)) is None:
                choice = self.chosen[phrase.name] = self._choose(len(wordings))
            wording = wordings[choice]
        # Formatting is slow even where there is nothing to fill in.
        return wording.format_map(fields) if fields or "{" in wording or "}" in wording else wording

    def _choose(self, count: int) -> int:
        if not self.chosen:
            bits = int.from_bytes(blake2b(f"{self._row_id}:wording".encode()).digest())
            self._bits, turn = divmod(bits, ROWS_FOR_EACH_HELD_OUT)
            self._held_out = not turn and self._split != "train"
        first = 0
        if count >= ENOUGH_WORDINGS:
            first, count = (count - HELD_OUT, HELD_OUT) if self._held_out else (0, count - HELD_OUT)
        self._bits, choice = divmod(self._bits, count)
        return first + choice
