"""What tables of links decide of the hops in free text."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise

from reasoning_core.core.claims import Statement
from reasoning_core.kits.mentions import any_of
from reasoning_core.kits.statements import NEGATION, LabelFacts, decided

_ARROW = r" ?(?:→|->) ?"
_BACKWARDS = re.compile(r"revers|back|undo|inver", re.IGNORECASE)
_MANY_HOPS = re.compile(r"\b(?:twice|two|three|times|both|hops|cycle|all|then|again)\b|\d ?[x*]", re.IGNORECASE)
_ENDS = re.compile(r"\b(?:start\w*+|began|begins?|final\w*+|last|answer)\b", re.IGNORECASE)


class RouteFacts(LabelFacts):
    """A sentence that names one link and two stops is about a hop, however it is worded."""

    def __init__(self, links: Mapping[str, Mapping[str, str]], is_one_way: bool, visited: Collection[str] = ()) -> None:
        """`is_one_way` says that no link needs to be followed against its direction."""
        self._is_one_way, self._visited = is_one_way, {stop.lower() for stop in visited}
        self._pairs = {
            link.lower(): {(source.lower(), target.lower()) for source, target in table.items()}
            for link, table in links.items()
        }
        stop = any_of(stop for table in links.values() for stop in table)
        self._link, self._stop = re.compile(any_of(links)), re.compile(stop)
        self._chain = re.compile(rf"{stop}(?:{_ARROW}{stop}){{2,}}+")

    def statements(self, sentence: str) -> Iterator[Statement]:
        if NEGATION.search(sentence):
            return
        yield from decided(self._chain, sentence, self._is_a_walk)
        links = {link.lower() for link in self._link.findall(sentence)}
        stops = list(dict.fromkeys([stop.lower() for stop in self._stop.findall(sentence)]))
        # After several links, two stops may be the ends of them all.
        if len(links) == 1 and not _MANY_HOPS.search(sentence) and not re.search(r"\d[-–, ]++(?:and )?\d", sentence):
            is_repeated = len(self._link.findall(sentence)) > 1 + bool(_BACKWARDS.search(sentence))
            holds = self._leads(links.pop(), stops, sentence) if len(stops) == 2 else self._arrives(stops, sentence)
            yield from () if holds is None or is_repeated else [Statement(sentence.rstrip("."), holds)]

    def _is_a_walk(self, match: re.Match[str]) -> bool:
        pairs = {pair for own in self._pairs.values() for pair in own}
        stops = [stop.lower() for stop in self._stop.findall(match[0])]
        return all(pair in pairs or pair[::-1] in pairs for pair in pairwise(stops))

    def _leads(self, link: str, stops: list[str], sentence: str) -> bool | None:
        pairs, pair = self._pairs[link], (stops[0], stops[1])
        if _ENDS.search(sentence) and not re.search(rf"{_ARROW}|from", sentence):
            return None
        if pair not in pairs and pair[::-1] not in pairs:
            return False
        if self._is_one_way and not _BACKWARDS.search(sentence):
            is_turned = re.search(rf"(?i)(?:from|by) (?:the )?{re.escape(pair[1])}", sentence)
            return None if is_turned else pair in pairs
        # A hop that forgets its "in reverse" follows the link, but leaves the route.
        is_a_hop = re.search(r"(?i)\breversed?\b", sentence) and not re.search(r"(?i)means|example|e\.g", sentence)
        return False if is_a_hop and len(self._visited.intersection(pair)) == 1 else None

    def _arrives(self, stops: list[str], sentence: str) -> bool | None:
        """As in "The gong takes it to Uma"."""
        if len(stops) != 1 or not self._visited or stops[0] in self._visited:
            return None
        arrival = rf"(?i)(?:\b(?:to|at|in|with)|→|->|:) (?:the )?{re.escape(stops[0])}\.?$"
        return False if re.search(arrival, sentence) else None
