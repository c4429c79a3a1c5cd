"""Read a prompt as a sequence of known sentences, and refuse it at the first that is not known."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Formatter
from typing import Any, NamedTuple

from reasoning_core.core.errors import Unreadable

_GAP = re.compile(r"\s*+")


class Sentence(NamedTuple):
    meaning: str
    slots: dict[str, str]


class Reading(list[Sentence]):
    """A prompt's sentences, in their order."""

    def every(self, meaning: str) -> list[dict[str, str]]:
        return [sentence.slots for sentence in self if sentence.meaning == meaning]

    def one(self, *meanings: str) -> Sentence:
        """The only sentence with one of these meanings."""
        found = [sentence for sentence in self if sentence.meaning in meanings]
        if len(found) != 1:
            raise Unreadable(f"the prompt has {len(found)} sentences that mean {' or '.join(meanings)}")
        return found[0]


class Phrasebook:
    """An auditor's own map from wording to meaning.

    `sentences` gives each meaning its wordings, in which `{name}` stands for text that matches `slots[name]`. A slot
    that comes twice has the same text both times. A pattern must be narrow enough to refuse a stray sentence.
    """

    def __init__(self, sentences: Mapping[str, Sequence[str]], slots: Mapping[str, str]) -> None:
        self._sentences, self._slots = sentences, slots
        self._by_opening: dict[str, list[tuple[str, re.Pattern[str]]]] = defaultdict(list)
        for meaning, wordings in sentences.items():
            for wording in wordings:
                opening = "" if wording.startswith("{") else wording[0]
                self._by_opening[opening].append((meaning, _pattern(wording, slots)))

    @classmethod
    def from_file(cls, name: str) -> "Phrasebook":
        """Read `phrasebooks/NAME.toml`, which has the tables `sentences` and `slots`."""
        table = _table(name)
        return cls(table["sentences"], table.get("slots", {}))

    def extended(self, sentences: Mapping[str, Sequence[str]], slots: Mapping[str, str] | None = None) -> "Phrasebook":
        """A phrasebook that also knows these, for a new task whose data is shown as another's is."""
        merged = {meaning: [*self._sentences.get(meaning, ()), *wordings] for meaning, wordings in sentences.items()}
        return Phrasebook({**self._sentences, **merged}, {**self._slots, **(slots or {})})

    def extended_from_file(self, name: str) -> "Phrasebook":
        """A phrasebook that also knows `phrasebooks/NAME.toml`."""
        table = _table(name)
        return self.extended(table["sentences"], table.get("slots"))

    def read(self, prompt: str) -> Reading:
        """Take the longest known sentence each time. Only white space may lie between two."""
        reading, position = Reading(), 0
        while (gap := _GAP.match(prompt, position)) and (position := gap.end()) < len(prompt):
            known = [*self._by_opening.get(prompt[position], ()), *self._by_opening.get("", ())]
            found = [(meaning, match) for meaning, pattern in known if (match := pattern.match(prompt, position))]
            meaning, match = max(found, key=lambda pair: pair[1].end(), default=("", None))
            if match is None or match.end() == position:
                raise Unreadable(f"an unknown sentence: {prompt[position : position + 80]!r}")
            reading.append(Sentence(meaning, match.groupdict()))
            position = match.end()
        return reading


def _table(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "phrasebooks" / f"{name}.toml").read_text(encoding="utf-8"))


def _pattern(wording: str, slots: Mapping[str, str]) -> re.Pattern[str]:
    pattern, seen = "", set()
    for text, name, _, _ in Formatter().parse(wording):
        pattern += re.escape(text)
        if name:
            pattern += f"(?P={name})" if name in seen else f"(?P<{name}>{slots[name]})"
            seen.add(name)
    return re.compile(pattern)
