"""What a transition system decides of free text: its edges, and the states that have a property."""

import re
from collections.abc import Iterator

from reasoning_core.core.claims import Statement
from reasoning_core.kits.graphs.facts import GraphFacts
from reasoning_core.kits.graphs.notation import NAME
from reasoning_core.kits.mentions import any_of, are_subjects, series, starts_clause, subjects
from reasoning_core.kits.statements import END, LabelFacts, decided
from reasoning_core.tasks.games.ctl import Query
from reasoning_core.tasks.games.facts import SO_FAR

_STATE = rf"\b{NAME}\b"
_ROUNDS = re.compile(r"(?i)\b(?:now|round|step|iterat|pass|start|begin|first|add|remov|at once|immediate|direct|base)")


class SystemFacts(LabelFacts):
    def __init__(self, query: Query) -> None:
        system = query.solved()
        self._edges = GraphFacts(query.graph)
        self._bits = {name: 1 << state for state, name in enumerate(query.graph.names)}
        self._meanings, self._everything = system.meanings, system.everything
        self._starts = {definition.term: system.stages(definition)[0] for definition in query.definitions}
        word = rf"(?:(?i:not |non-)|¬)?{any_of(self._meanings)}"
        condition = rf"(?P<condition>{word}(?: (?:and|but) {word})?)"
        self._word = re.compile(rf"((?i:not |non-)|¬)?({any_of(self._meanings)})")
        self._member = re.compile(
            rf"(?i:states? )?{subjects(_STATE)}(?P<which>, which)? (?:is|are) (?:(?:also|all|both|therefore|itself) )?"
            rf"{condition}{END}"
        )
        self._set = re.compile(
            rf"(?:[Tt]he )?(?:[Ss]tates that are )?{condition}(?: states| set)?(?: =|:| are| is) (?:exactly )?"
            rf"(?:(?P<braced>\{{(?:{_STATE}(?:, ?{_STATE})*+)?\}})|(?P<states>{series(_STATE)})){END}"
        )

    def certainties(self, sentence: str) -> Iterator[Statement]:
        return self._edges.certainties(sentence)

    def statements(self, sentence: str) -> Iterator[Statement]:
        yield from self._edges.statements(sentence)
        if not SO_FAR.search(sentence):
            yield from decided(self._member, sentence, self._are_members)
            yield from decided(self._set, sentence, self._is_set)

    def _mask(self, text: str) -> int | None:
        bits = {self._bits.get(name) for name in re.findall(_STATE, text)}
        return None if None in bits else sum(filter(None, bits))

    def _meaning(self, condition: str) -> int:
        states = self._everything
        for denied, word in self._word.findall(condition):
            states &= self._meanings[word.lower()] ^ (self._everything if denied else 0)
        return states

    def _are_members(self, match: re.Match[str]) -> bool | None:
        stated, condition = self._mask(match["subjects"]), match["condition"]
        if not stated or re.search(r"\b(?:neither|nor|need\w*+|requir\w++)\b", match.string):
            return None
        if match["which"]:
            is_sure = stated.bit_count() == 1 and not re.search("(?:→|->|of) $", match.string[: match.start()])
        else:
            is_sure = are_subjects(match) and not re.search(r"[\dA-Z](?:,| and) $", match.string[: match.start()])
        # "Not lit and warm" has two readings.
        is_plain = not (condition.startswith("not") and " and " in condition and " and not " not in condition)
        return not stated & ~self._meaning(condition) if is_sure and is_plain else None

    def _is_set(self, match: re.Match[str]) -> bool | None:
        """A set on the way from a term's first states to its last is left alone, unless it is put as a result."""
        stated, condition = self._mask(match["braced"] or match["states"]), match["condition"]
        before = match.string[: match.start()]
        if (
            stated is None
            or not starts_clause(match)
            or re.search(rf"(?:{self._word.pattern}(?:,| and)|\() ?$", before)
        ):
            return None
        last, words = self._meaning(condition), [word.lower() for _, word in self._word.findall(condition)]
        if stated == last:
            return True
        is_result = " are " in match[0] and match[0][:4] in ("the ", "The ") and not _ROUNDS.search(match.string)
        if len(words) > 1 and condition.lower().startswith("not"):
            return None
        if is_result:
            return False
        if any(word in self._starts for word in words):
            first = self._starts.get(condition.lower())
            if first is None or not stated or first & last & ~stated == stated & ~(first | last) == 0:
                return None
        # After a colon, there may be only those of some states that were named before.
        return None if not match["braced"] and not stated & ~last else False
