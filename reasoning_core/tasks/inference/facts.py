"""What defaults, rules with a gap and stated facts decide of free text."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from reasoning_core.core.claims import Statement
from reasoning_core.kits.mentions import PERSON, starts_clause
from reasoning_core.kits.statements import END, NEGATION, START, ClauseFacts, LabelFacts, decided
from reasoning_core.tasks.inference.defaults import Reasoner, Theory
from reasoning_core.tasks.inference.missing_facts import Gap
from reasoning_core.tasks.inference.traits import is_denial, opposite, trait_of

_QUALITY = r"(?:not |¬)?(?:an? )?[a-z-]++"
_QUALITIES = rf"(?P<qualities>{_QUALITY}(?:(?:, |,? and )(?:is )?{_QUALITY}{END})*+){END}"
_RULE = r"\b(?:[Rr]ule |R)(?P<number>\d{1,3})\b"
_WHO = rf"(?:{PERSON}|s?he|they|him|her|them|one|someone)"
_OF_SOMEONE = rf"(?:that )?(?:{_WHO}(?: is| are| to be| being)? )?(?:typically |usually |to be |being )?"
_THEN = r"(?: \([^()]{1,80}+\))?(?: (?:then|also|now|therefore|only))?(?: (?:applies|fires|is active),? (?:and )?)? ?"
_CONCLUDES = [
    re.compile(form)
    for form in (
        rf"{_RULE}{_THEN}(?:would )?(?:gives?|giving|suggests?|concludes?|yields?|argues?|supports?|makes?|making"
        rf"|establishes)(?: us)? {_OF_SOMEONE}{_QUALITIES}",
        rf"(?i:by|from|via) {_RULE},? (?:{_WHO} (?:is|are|would be)|we get) (?:typically )?{_QUALITIES}",
    )
]
_NEEDS = re.compile(rf"{_RULE}{_THEN}(?:would )?(?:needs?|requires?) {_OF_SOMEONE}{_QUALITIES}")
_KNOWN = re.compile(
    r"(?i:\b(?:we (?:already )?know|we are (?:told|given))(?: that)?|^(?:the )?(?:known |given )?facts(?: are)?:"
    rf"|^given:|^known:|\b(?P<reason>since|because)) (?P<who>{_WHO}) (?:is|are) (?:already )?{_QUALITIES}"
)
_MARKED = re.compile(
    rf"{START}(?P<who>{_WHO}) is (?:already |(?=[a-z -]++\((?:given|stated|a fact|fact|known)\))){_QUALITIES}"
)
_APPLIES = re.compile(
    r"(?:[Rr]ules? |R)(?P<numbers>\d{1,3}(?:(?:, |,? and )R?\d{1,3})*+)(?: \([^()]{1,80}+\))?"
    r"(?: (?:both|all|also|then|now|therefore))? (?:appl(?:y|ies)|fires?|(?:is|are) (?:also |both |therefore )?"
    r"(?:active|applicable|triggered)|(?P<denied>(?:do(?:es)?(?: not|n't)|cannot|can't|never) (?:appl(?:y|ies)|fires?)"
    rf"|(?:is|are) (?:not active|inactive|not applicable))){END}"
)
_BEATS = re.compile(
    rf"{_RULE}(?:, which)? (?:beats|outranks|overrides|(?:has|takes) (?:priority|precedence) over|wins over)"
    r" (?:rule |R)?(?P<rival>\d{1,3})\b"
)
_ESTABLISHED = re.compile(rf"(?:{START}|(?<=exception ))(?P<quality>{_QUALITY}) is (?P<denied>not )?established{END}")
_PRONOUN = re.compile(r"\b(?i:s?he is|they are|s?he's)(?= )")
_ADVERB = re.compile(r"(?<= is )(?:therefore|thus|also|indeed) ")
_LINK = re.compile(rf"{PERSON} (?P<verb>[a-z]++) {PERSON}{END}")
_AIMS = re.compile(r"\b(?:need|requir|want|rule|look|check|goal|must|show)", re.IGNORECASE)


class Content(NamedTuple):
    """What one numbered rule speaks of."""

    conditions: tuple[str, ...]
    conclusion: str
    exception: str = ""


def _unquoted(sentence: str) -> str:
    return re.sub('["“”]', "", sentence)


class RuleBook:
    """Reads what a text says of numbered rules."""

    def __init__(self, rules: Sequence[Content], facts: Sequence[str]) -> None:
        self._rules = dict(enumerate(rules, 1))
        qualities = [*facts, *(quality for rule in rules for quality in (*rule.conditions, *rule[1:]) if quality)]
        self._traits = {trait_of(quality).split()[-1]: trait_of(quality) for quality in qualities}

    def qualities(self, text: str) -> list[str]:
        """As the prompt words them, up to the first that is none of the problem's."""
        found = []
        for part in re.split(r",? and (?:is )?|, (?:is )?", text.replace("¬", "not ")):
            if not (trait := self._traits.get(part.split()[-1])):
                break
            found.append(f"not {trait}" if is_denial(part) else trait)
        return found

    def statements(self, sentence: str) -> Iterator[Statement]:
        for form in _CONCLUDES:
            yield from decided(form, sentence, self._concludes)
        yield from decided(_NEEDS, sentence, self._needs)

    def _read(self, match: re.Match[str]) -> tuple[Content, list[str]] | None:
        """In "rule 3 and rule 5 give ...", the last rule is not the whole subject."""
        rule, qualities = self._rules.get(int(match["number"])), self.qualities(match["qualities"])
        before = match.string[max(0, match.start() - 20) : match.start()]
        is_alone = not re.search(r"(?:\d,?(?: and| then| with| over| \+| →)?|beats|outranks|overrides) $", before)
        return (rule, qualities) if rule and qualities and is_alone and not NEGATION.search(before) else None

    def _concludes(self, match: re.Match[str]) -> bool | None:
        if not (read := self._read(match)):
            return None
        rule, (quality, *_) = read
        return None if quality in rule.conditions else quality == rule.conclusion

    def _needs(self, match: re.Match[str]) -> bool | None:
        """A need may be a remote one, or the lack of an exception."""
        if not (read := self._read(match)):
            return None
        rule, qualities = read
        needs = set(rule.conditions)
        if needs.issuperset(qualities):
            return True
        remote = [*needs, opposite(rule.exception)]
        for need in remote:
            earlier = {one for other in self._rules.values() if other.conclusion == need for one in other.conditions}
            remote += earlier.difference(remote)
        return None if set(remote).issuperset(qualities) else False


class DefaultFacts(ClauseFacts):
    def __init__(self, theory: Theory) -> None:
        self._theory, self._reasoner = theory, Reasoner(theory)
        rules = [Content(rule.conditions, rule.conclusion, rule.exception) for rule in theory.rules]
        self._book = RuleBook(rules, theory.facts)
        for rule in theory.rules:
            self._reasoner.settle(rule.conclusion)

    def decide(self, clause: str) -> bool | None:
        name, _, quality = clause.partition(" is ")
        return self._has(quality) if name == self._theory.name else None

    def _has(self, quality: str) -> bool | None:
        reasoner = self._reasoner
        if quality in reasoner.established:
            return True
        # What a rule suggests may be said before its exception or its rival is looked at.
        if any(rule.conclusion == quality and self._is_met(rule.conditions) for rule in self._theory.rules):
            return None
        is_unshown = trait_of(quality) in reasoner.rules_on and not is_denial(quality)
        return False if is_unshown or opposite(quality) in reasoner.established else None

    def statements(self, sentence: str) -> Iterator[Statement]:
        sentence = _ADVERB.sub("", _PRONOUN.sub(f"{self._theory.name} is", _unquoted(sentence)))
        clauses = list(super().statements(sentence))
        yield from clauses
        yield from decided(_APPLIES, sentence, self._apply)
        yield from decided(_ESTABLISHED, sentence, self._is_established)
        yield from (said for said in decided(_KNOWN, sentence, self._is_known) if not (said.holds and clauses))

    def givens(self, sentence: str) -> Iterator[Statement]:
        yield from self._book.statements(_unquoted(sentence))
        yield from decided(_BEATS, sentence, self._beats)

    def _is_met(self, conditions: tuple[str, ...]) -> bool:
        return self._reasoner.established.issuperset(conditions)

    def _apply(self, match: re.Match[str]) -> bool | None:
        numbers = list(map(int, re.findall(r"\d++", match["numbers"])))
        if not starts_clause(match) or re.search(r"\b(?:neither|nor|none|of)\b", match.string, re.IGNORECASE):
            return None
        verdicts = {self._applies(number, bool(match["denied"])) for number in numbers}
        return False if False in verdicts else None if None in verdicts else True

    def _applies(self, number: int, is_denied: bool) -> bool | None:
        """A rule that is set aside or overridden may be said to apply, or not to."""
        rules = self._theory.rules
        if not 0 < number <= len(rules):
            return None
        wins = number in self._reasoner.applying and rules[number - 1].conclusion in self._reasoner.established
        return wins != is_denied if wins or not self._is_met(rules[number - 1].conditions) else None

    def _is_established(self, match: re.Match[str]) -> bool | None:
        qualities = self._book.qualities(match["quality"])
        if not qualities or re.search(r"(?i)\b(?:yet|so far|initially|first|neither|nor|need|requir)", match.string):
            return None
        return (qualities[0] in self._reasoner.established) != bool(match["denied"])

    def _is_known(self, match: re.Match[str]) -> bool | None:
        verdicts = set(map(self._has, self._book.qualities(match["qualities"])))
        if match["who"] != self._theory.name or NEGATION.search(match.string, 0, match.start()):
            return None
        return False if False in verdicts else True if verdicts == {True} else None

    def _beats(self, match: re.Match[str]) -> bool | None:
        pair, rules = (int(match["number"]), int(match["rival"])), self._theory.rules
        is_doubted = re.search(r"(?i)\b(?:if|unless|nothing|no|not|neither|nor)\b", match.string[: match.start()])
        if is_doubted or not all(0 < number <= len(rules) for number in pair):
            return None
        is_a_clash = rules[pair[0] - 1].conclusion == opposite(rules[pair[1] - 1].conclusion)
        return pair in self._theory.priorities if is_a_clash else None


class GapFacts(LabelFacts):
    """Most clauses are goals, or rest on a candidate. What is given as a fact or a reason can be decided."""

    def __init__(self, gap: Gap) -> None:
        self._gap = gap
        qualities = [claim.partition(" is ")[2] for claim in (*gap.facts, *gap.offers) if " is " in claim]
        self._book = RuleBook([Content(rule.conditions, rule.conclusion) for rule in gap.rules], qualities)

    @cached_property
    def _obtainable(self) -> set[str]:
        return self._gap.obtainable()

    def statements(self, sentence: str) -> Iterator[Statement]:
        return iter(()) if _AIMS.search(sentence) else decided(_LINK, sentence, self._is_linked)

    def givens(self, sentence: str) -> Iterator[Statement]:
        sentence = _unquoted(sentence)
        yield from self._book.statements(sentence)
        for form in (_KNOWN, _MARKED):
            yield from decided(form, sentence, self._is_stated)

    def _is_linked(self, match: re.Match[str]) -> bool | None:
        if not starts_clause(match) or NEGATION.search(match.string):
            return None
        one, verb, other = match[0].split()
        if not {one, other} <= set(self._gap.people()) or all(rule.verb != verb for rule in self._gap.rules):
            return None
        return None if match[0] in self._gap.offers else match[0] in self._gap.facts

    def _is_stated(self, match: re.Match[str]) -> bool | None:
        gap, qualities = self._gap, self._book.qualities(match["qualities"])
        people = gap.people() if match["who"].lower() in ("he", "she", "they") else [match["who"]]
        before = match.string[max(0, match.start() - 16) : match.start()]
        if not qualities or people[0] not in gap.people() or re.search(r"(?i)\b(?:if|unless|not) $|n't $", before):
            return None
        if any(all(f"{name} is {quality}" in gap.facts for quality in qualities) for name in people):
            return True
        return None if any(all(self._may_hold(name, quality) for quality in qualities) for name in people) else False

    def _may_hold(self, name: str, quality: str) -> bool:
        """A writer may say "is not" of what is only not known."""
        is_unknown = is_denial(quality) and f"{name} is {opposite(quality)}" not in self._gap.facts
        return is_unknown or f"{name} is {quality}" in self._obtainable
