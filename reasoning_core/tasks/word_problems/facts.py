"""What a story decides of the amounts that free text gives its people."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.kits.mentions import any_of, opens_clause, subject
from reasoning_core.kits.statements import END, NEGATION, decided
from reasoning_core.tasks.word_problems.english import Teller
from reasoning_core.tasks.word_problems.solving import solve
from reasoning_core.tasks.word_problems.story import CONVERSIONS, Story

_VERBS = ("has", "had", "ends up with", "ended up with", "ends with", "starts with", "started with")
_WORKING = r"(?:[\d(](?:[-+*/x÷().%\d ]|of ){1,60}+= ?){0,4}"
_NUMBER = r"(?P<amount>\d{1,3}(?:,\d{3}){1,3}|\d{1,12})"
_NAME = re.compile(r"[A-Z][a-z]")


class StoryFacts(Facts):
    """An amount is false only if its owner has it at no time, and no fact about them leads through it."""

    has_algebra = True

    def __init__(self, story: Story) -> None:
        self._story, self._teller, self._values = story, Teller(story), solve(story).values
        words = self._teller.words
        self._owners = {name.lower().removeprefix("the "): owner for owner, name in enumerate(self._teller.cast)}
        verb = any_of([*_VERBS, *(each.did for each in words)])
        noun = any_of([text for each in words for text in (each.head, each.head + each.tail, each.head.split()[0])])
        self._form = re.compile(
            rf"{subject(any_of(self._owners))}(?:'s (?P<topic>{noun}))?(?:(?: now)? {verb}|(?P<label>:| =)) "
            rf"{_WORKING}{_NUMBER}(?: (?P<noun>{noun}))?(?: left| now)?{END}"
        )

    def is_arithmetic(self, text: str) -> bool:
        """A person's name may stand for another amount from one line to the next."""
        return not _NAME.search(text)

    def statements(self, sentence: str) -> Iterator[Statement]:
        return decided(self._form, "" if NEGATION.search(sentence) else sentence, self._holds)

    def _holds(self, match: re.Match[str]) -> bool | None:
        if not opens_clause(match):
            return None
        owner, amount = self._owners[match["subject"].lower()], int(match["amount"].replace(",", ""))
        noun = (match["noun"] or match["topic"] or "").lower()
        quantities, words = self._story.quantities, self._teller.words
        own = [place for place, quantity in enumerate(quantities) if quantity.owners == (owner,) and not quantity.gap]
        named = [place for place in own if (words[place].head + words[place].tail).lower().startswith(noun)]
        if not named or any(place not in self._values for place in own):
            return None
        if any(self._values[place] == amount for place in named):
            return True
        is_whole_sentence = match.end() >= len(match.string.rstrip("."))
        if match["label"] and not (is_whole_sentence and (noun or "=" in match[0])):
            return None
        factors = {1, *(conversion.factor for conversion in CONVERSIONS if self._is_converted())}
        readings = {reading for factor in factors for reading in (Fraction(amount, factor), Fraction(amount * factor))}
        return False if readings.isdisjoint(self._on_the_way(own)) else None

    def _is_converted(self) -> bool:
        return bool(self._teller.setting.unit) or any(fact.kind == "unit" for fact in self._story.facts)

    def _on_the_way(self, places: list[int]) -> set[int | Fraction]:
        """Totals, changes, shares and the halves of two-part sums, which a writer may also put after a name."""
        values = [self._values[place] for place in places]
        found: set[int | Fraction] = {*values, sum(values)}
        for one, other in combinations(values, 2):
            found |= {one + other, abs(one - other)}
        for fact in self._story.facts:
            ends = (fact.subject, *fact.sources)
            if fact.sources and any(end in places for end in ends) and all(end in self._values for end in ends):
                result, source = self._values[fact.subject], sum(self._values[end] for end in fact.sources)
                found |= {result - fact.offset, abs(result - source), Fraction(source, fact.bottom)}
                found |= {fact.top, fact.bottom, abs(fact.offset)}
        return found
