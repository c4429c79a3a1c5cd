"""What a guest list decides of free text: what each guest is and wears, and who shares a value with whom."""

import re
from collections.abc import Iterator

from reasoning_core.core.claims import Statement
from reasoning_core.kits.mentions import PERSON, any_of, starts_clause
from reasoning_core.kits.statements import END, LabelFacts, decided
from reasoning_core.tasks.state.mentions import Gathering

_SUBJECT = rf"(?P<name>{PERSON})(?: \([^()]{{1,40}}+\))?(?P<who>,? who)?"
_DENIED = r"(?P<denied> not|n't)?"
_SHARES = re.compile(
    rf"(?P<name>{PERSON})(?: and (?P<other>{PERSON}) (?:share|have the same)| shares (?:his|her))"
    rf"(?: an?| the same| their)? (?P<attribute>[a-z]++)(?(other)| with (?P<partner>{PERSON})){END}"
)


class GuestFacts(LabelFacts):
    """Who did what depends on the case that is being tried. These do not."""

    def __init__(self, problem: Gathering) -> None:
        self._problem = problem
        self._numbers = {name: number for number, name in enumerate(problem.names)}
        self._own = {
            name: {values[number].lower() for values in problem.attributes.values()}
            for name, number in self._numbers.items()
        }
        value = rf"(?P<value>{any_of(value for values in problem.attributes.values() for value in values)})"
        has = rf" (?:is|does){_DENIED}(?: an?| from| speak| play| do)?| speaks| plays| comes from|'s [a-z]++ is"
        self._values = [
            re.compile(rf"{_SUBJECT}(?:{has}) {value}{END}"),
            re.compile(rf"(?P<name>{PERSON})(?: \(|, (?:an?|the) ){value}(?=[,.)]|$)"),
            re.compile(rf"\b(?:wo)?man (?:who [a-z]+s|who is an?|from|with) {value}(?: is|,) (?P<name>{PERSON}){END}"),
        ]
        garment = rf"(?:an? |the |any )?{re.escape(problem.garment.split()[-1])}\b"
        self._wears = re.compile(
            rf"{_SUBJECT} (?:(?P<denied>(?:did|does|was|is)(?: not|n't) wear(?:ing)?|(?:wore|wears|has|had) no)"
            rf"|wore|wears|did wear|(?:is|was) wearing) {garment}"
        )
        # Verbs come in any tense.
        self._links = {verb[:-3].lower(): link for verb, link in zip(problem.verbs, problem.web.links, strict=True)}
        stems = [
            stem for stem in self._links if len(stem) > 2 and sum(verb.startswith(stem) for verb in problem.verbs) == 1
        ]
        self._deed = re.compile(rf"\b(?P<stem>{'|'.join(stems) or '(?!)'})[a-z]{{1,4}} (?P<name>{PERSON})(?!'s)")

    def givens(self, sentence: str) -> Iterator[Statement]:
        for form in self._values:
            yield from decided(form, sentence, self._has_value)
        yield from decided(self._wears, sentence, self._is_wearer)
        yield from decided(_SHARES, sentence, self._shares)
        yield from decided(self._deed, sentence, self._is_partner)

    def _is_subject(self, match: re.Match[str]) -> bool:
        before = match.string[: match.start()]
        is_listed = re.search(r"[A-Z][a-z]++\)?(?:,| and| or| nor) $", before) and not match.groupdict().get("who")
        is_required = re.search(r"(?i)\b(?:requir|need|mean|impl|clue)", before)
        is_clause = match.groupdict().get("who") or starts_clause(match)
        return match["name"] in self._numbers and bool(is_clause) and not is_listed and not is_required

    def _has_value(self, match: re.Match[str]) -> bool | None:
        named = match.groupdict()
        if match["name"] not in self._own or ("who" in named and not self._is_subject(match)):
            return None
        if "who" not in named and re.search(r"(?:not|than) (?:the )?(?:wo)?$", match.string[: match.start()]):
            return None
        return (match["value"].lower() in self._own[match["name"]]) != bool(named.get("denied"))

    def _is_wearer(self, match: re.Match[str]) -> bool | None:
        if not self._is_subject(match):
            return None
        return (self._numbers[match["name"]] in self._problem.wearers) != bool(match["denied"])

    def _shares(self, match: re.Match[str]) -> bool | None:
        values, other = self._problem.attributes.get(match["attribute"]), match["other"] or match["partner"]
        if not values or other not in self._numbers or not self._is_subject(match):
            return None
        return values[self._numbers[match["name"]]] == values[self._numbers[other]]

    def _is_partner(self, match: re.Match[str]) -> bool | None:
        """The doer is one of those whom the sentence names before, if it opens with a guest."""
        before, web = match.string[: match.start()], self._problem.web
        earlier = [self._numbers[name] for name in re.findall(PERSON, before) if name in self._numbers]
        opening = re.match(
            rf"(?:If |Then |So )?({PERSON})(?: would| then)? (?:[a-z]++ ?)?$|(?:If )?({PERSON})\b", before
        )
        if match["name"] not in self._numbers or not opening or opening[1] not in self._numbers:
            return None
        if re.search(r"(?i)\b(?:not|n't|no|who(?:ever)? (?:is|was)|one who|man who|s?he)\b", before):
            return None
        named, partners = self._numbers[match["name"]], web.partners[self._links[match["stem"]].attribute]
        doers = [one for one in earlier if (one < len(web.openers)) != (named < len(web.openers))]
        return any(partners[doer] == named for doer in doers) if doers else None
