"""What a family or an organisation decides of free text: who is what to whom, and how many of them there are."""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from reasoning_core.core.claims import Statement
from reasoning_core.kits.mentions import COUNT, PERSON, any_of, count_of, series, starts_clause, subjects
from reasoning_core.kits.statements import END, NEGATION, PositionFacts, decided
from reasoning_core.tasks.inference.relatives import CHILD, PARENT, SIBLING, SPOUSE, TERMS, Clan, Puzzle

_NAME = re.compile(PERSON)
_ADVERB = r"(?:(?:also|indeed|therefore|thus|then|both|all) )?"
_IS = rf"(?:,? who)? (?:is|are|must be) {_ADVERB}(?P<denied>not )?"
_VERBS = {"is married to": SPOUSE, "married": SPOUSE, "co-leads with": SPOUSE, "reports to": CHILD, "manages": PARENT}
_PAIRS = {"married": SPOUSE, "spouses": SPOUSE, "co-leads": SPOUSE, "siblings": SIBLING, "teammates": SIBLING}
_VERB = re.compile(rf"(?P<one>{PERSON})(?:,? who)? (?P<verb>{'|'.join(_VERBS)}) (?P<others>{series(PERSON)}){END}")
_PAIR = re.compile(rf"{subjects(PERSON)} are {_ADVERB}(?P<verb>{'|'.join(_PAIRS)}){END}")


class Forms(NamedTuple):
    """Each says that `subjects` are reached from `anchors` by `hops`."""

    clauses: list[re.Pattern[str]]
    appositions: list[re.Pattern[str]]
    tally: re.Pattern[str]


@cache
def _forms(setting: str) -> Forms:
    word = any_of([text for word, term in TERMS[setting].items() for text in (word, term.plural)]) + "(?!-)"
    people, owner = rf"(?P<subjects>{series(PERSON)})", rf"(?P<anchors>{PERSON})"
    hops = rf"(?P<hops>(?:(?:'s|,? whose) (?:only )?{word}){{1,8}})"
    of = rf"(?:[Tt]he |an? )?(?:only )?(?P<hops>{word}) of (?P<anchors>{series(PERSON)})"
    clauses = [
        rf"{subjects(PERSON)}{_IS}(?:{owner}{hops})",
        rf"{subjects(PERSON)}{_IS}{of}",
        rf"(?P<anchors>{PERSON}(?: and {PERSON}(?='s))?){hops}(?: is| are| =|:| →) {_ADVERB}{people}",
        rf"(?:[Tt]he )?(?P<hops>{word}) of (?P<anchors>{PERSON}(?: and {PERSON})?)(?: is| are| =|:) {people}",
        rf"{owner}(?:,? who)? (?:also )?has (?:only )?(?:an?|{COUNT}) (?P<hops>{word})(?:[,:] | \(| ){people}",
    ]
    appositions = [
        rf"(?<!is )(?<!of ){owner}{hops}(?: (?={PERSON})|(?:, | \()(?={PERSON}(?:[,.)]|$)))(?P<subjects>{PERSON})",
        rf"(?<![a-z], )(?<!and )(?P<subjects>{PERSON}) \({owner}{hops}\)",
    ]
    count = rf"{owner}(?:,? who)? has (?P<only>only |exactly |just )?(?P<count>{COUNT}) (?P<hops>{word}){END}"
    return Forms([re.compile(form + END) for form in clauses], list(map(re.compile, appositions)), re.compile(count))


class ClanFacts(PositionFacts):
    """A list of relatives may be partial."""

    def __init__(self, puzzle: Puzzle) -> None:
        self._clan = Clan(puzzle.setting, puzzle.ties, puzzle.marked)
        self._forms = _forms(puzzle.setting)
        self._singular = {term.plural: word for word, term in TERMS[puzzle.setting].items()}

    def statements(self, sentence: str) -> Iterator[Statement]:
        for form in self._forms.clauses:
            yield from decided(form, sentence, partial(self._leads, is_clause=True))
        for form in self._forms.appositions:
            yield from decided(form, sentence, partial(self._leads, is_clause=False))
        yield from decided(self._forms.tally, sentence, self._has_count)
        yield from decided(_VERB, sentence, self._is_tied)
        yield from decided(_PAIR, sentence, self._is_tied)

    def _people(self, match: re.Match[str], is_clause: bool = True) -> bool:
        """Whether all that it names are people, and it is asserted of them."""
        is_relative = re.match(rf"{PERSON},? who", match[0])
        return (
            all(name in self._clan.stated for name in _NAME.findall(match[0]) if name.lower() not in self._words)
            and bool(not is_clause or is_relative or starts_clause(match))
            and not NEGATION.search(match.string, 0, match.start())
        )

    @property
    def _words(self) -> set[str]:
        return {*self._singular, *self._singular.values()}

    def _reached(self, anchor: str, hops: str) -> set[str]:
        reached = {anchor}
        for word in re.split("(?:'s|,? whose) (?:only )?", hops.lower())[hops[0] in "', " :]:
            reached = {person for at in reached for person in self._clan.named(at, self._singular.get(word) or word)}
        return reached

    def _leads(self, match: re.Match[str], is_clause: bool) -> bool | None:
        if not self._people(match, is_clause):
            return None
        people, anchors = _NAME.findall(match["subjects"]), _NAME.findall(match["anchors"])
        # In "the son of Ann, Bob, is ...", and before "who is", only one of the names belongs.
        if match.start("subjects") == match.start() and not re.match("(?:,? who)? are", _after(match, "subjects")):
            people = people[-1:] if "who" in _after(match, "subjects")[:6] or len(people) == 1 else []
        if not people or not all(name in self._clan.stated for name in (*people, *anchors)):
            return None
        reached = self._reached(anchors[0], match["hops"])
        if match.groupdict().get("denied"):
            return reached.isdisjoint(people) if len(anchors) == 1 else None
        others = [self._reached(anchor, match["hops"]) for anchor in anchors[1:]]
        if match.start("subjects") == match.start() and len(people) == 1 and "," not in match["anchors"]:
            return people[0] in reached.intersection(*others)
        return reached.union(*others).issuperset(people)

    def _has_count(self, match: re.Match[str]) -> bool | None:
        if not self._people(match):
            return None
        count, people = count_of(match["count"]), self._reached(match["anchors"], match["hops"])
        # A writer may first count only those whom a sentence names.
        is_stated = count == len(people.intersection(self._clan.stated[match["anchors"]]))
        return None if count < len(people) and is_stated and not match["only"] else count == len(people)

    def _is_tied(self, match: re.Match[str]) -> bool | None:
        one, *others = _NAME.findall(match[0])
        if not others or not self._people(match) or (match["verb"] in _PAIRS and match[0].count(",") == len(others)):
            return None
        relation = (_VERBS | _PAIRS)[match["verb"]]
        return all(one in self._clan.related(other, relation) for other in others)


def _after(match: re.Match[str], group: str) -> str:
    return match.string[match.end(group) : match.end()]
