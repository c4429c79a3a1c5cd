"""What a schedule decides of free text: the order of its starts and ends, in symbols or in words."""

import re
from collections.abc import Iterator

from reasoning_core.core.claims import Statement
from reasoning_core.kits.mentions import PERSON, starts_clause
from reasoning_core.kits.statements import END, NEGATION, LabelFacts
from reasoning_core.tasks.space.intervals import Comparison, Moment, Schedule, Timing, links_of, onward

_AIMS = re.compile(r"\b(?:need|requir|want|statement|question|ask|but\b|for\b|hold)", re.IGNORECASE)
_NAME = re.compile("[A-Z][a-z]++(?<!Start)(?<!End)")
_MOMENT = rf"(?:\b(?:(?i:start|end)|[seSE])(?:\({PERSON}\)|_[A-Z][a-z]++)|\b[A-Z][a-z]++(?:[._ ]|'s )(?:start|end)\b)"
_IN_SYMBOLS = re.compile(rf"(?P<left>{_MOMENT})(?= (?P<sign>[<>=]) (?P<right>{_MOMENT}))")
_EVENT = rf"{PERSON}(?:'s(?: [a-z]++)??)?"
_VERB = "(?:starts?|begins?|ends?|finish(?:es)?|stops?)"
_IN_WORDS = re.compile(
    rf"(?P<one>{_EVENT}) (?:must |also )?(?P<verb>{_VERB}) (?:strictly |some time )?(?P<sign>before|earlier than|after"
    rf"|later than|during|(?:exactly )?when|(?:together )?with|at the same time as) (?P<other>{_EVENT})"
    rf"(?: (?P<again>{_VERB}|does))?{END}"
)
_INSIDE = re.compile(rf"(?P<one>{_EVENT}) (?:is|lies) (?:strictly )?(?:inside|during|within) (?P<other>{_EVENT}){END}")


def _moment(text: str, verb: str = "") -> Moment:
    is_start = re.search(r"(?i)(?<![a-z])(?:start|begin)|^s[(_]", verb or text)
    return Moment("start" if is_start else "end", "".join(_NAME.findall(text)[-1:]))


def _in_words(match: re.Match[str]) -> list[Comparison]:
    """In "A starts after B", the writer may mean B's start or its end, so the weaker is taken."""
    one, word = _moment(match["one"], match["verb"]), match["sign"]
    start, end = _moment(match["other"], "start"), _moment(match["other"], "end")
    if word == "during":
        return [Comparison(start, "<", one), Comparison(one, "<", end)]
    verb = match["verb"] if match["again"] in (None, "does") else match["again"]
    other = _moment(match["other"], verb)
    if word in ("before", "earlier than"):
        return [Comparison(one, "<", other)]
    return [Comparison(other, "<", one)] if word in ("after", "later than") else [Comparison(one, "=", other)]


def _comparisons(sentence: str) -> Iterator[tuple[str, list[Comparison]]]:
    for match in _IN_SYMBOLS.finditer(sentence):
        first, second = _moment(match["left"]), _moment(match["right"])
        said = Comparison(second, "<", first) if match["sign"] == ">" else Comparison(first, match["sign"], second)
        yield sentence[match.start() : match.end("right")], [said]
    for match in filter(starts_clause, _IN_WORDS.finditer(sentence)):
        yield match[0], _in_words(match)
    for match in filter(starts_clause, _INSIDE.finditer(sentence)):
        yield match[0], Timing(_moment(match["other"]).event, "contains", _moment(match["one"]).event).comparisons()


class TimingFacts(LabelFacts):
    """An order that is only possible may be part of an example, and the statement in question may be quoted. So a
    comparison is false only if it goes against one fact."""

    own_words = re.compile(r"(?<=s )(?:exactly )?when(?= [A-Z])")

    def __init__(self, schedule: Schedule) -> None:
        self._links = links_of(schedule.facts)
        self._asked = {schedule.statement.first, schedule.statement.second}

    def statements(self, sentence: str) -> Iterator[Statement]:
        for text, comparisons in _comparisons("" if NEGATION.search(sentence) else sentence):
            if all(said.earlier in self._links and said.later in self._links for said in comparisons):
                unshown = [said for said in comparisons if not self._follows(said)]
                if not unshown or (any(map(self._is_settled_by_a_fact, unshown)) and not _AIMS.search(sentence)):
                    yield Statement(text, not unshown)

    def _follows(self, said: Comparison) -> bool:
        reached = onward(said.earlier, self._links).get(said.later)
        return reached is not None and reached.sign == said.sign

    def _is_settled_by_a_fact(self, said: Comparison) -> bool:
        first, _, second = said
        is_linked = second in self._links[first] or first in self._links[second]
        return is_linked and {first.event, second.event} != self._asked
