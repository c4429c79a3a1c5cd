"""The syntax of one sentence of rule English.

Only function words are known, so nothing but position tells a verb from a noun. Each possible boundary is tried, and a
sentence is read only if exactly one meaning comes out.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import NamedTuple, TypeVar
from unicodedata import normalize

from reasoning_core.core.errors import Unreadable
from reasoning_core.engines.chaining import ANY, Literal, Rule, X, Y
from reasoning_core.kits.names.inflection import has_s, is_plural, kind_key, plural_key, with_s

T = TypeVar("T")
Words = tuple[str, ...]

MAX_WORDS = 60
MAX_PHRASE = 4


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TOKEN = re.compile(r"\w++(?:[-']\w++)*+|\S")
_CONTRACTION = re.compile(r"\b(is|are|does|do)n't\b", re.IGNORECASE)
_SOMETHING = frozenset(["something", "someone", "somebody", "anything", "anyone", "anybody"])
_EVERYTHING = frozenset(["everything", "everyone", "everybody", "anything", "anyone", "anybody"])
_NOTHING = frozenset(["nothing", "nobody"])
_PRONOUNS = frozenset(["it", "they", "them", "he", "she", "him", "her"])
_THINGS = frozenset(["things", "persons"])
# These may still be names or nouns.
_NEVER_VERBS = frozenset(["things", "will", "may"])
_PREPOSITIONS = _words("about after at by for from in into of on over than to under with")
_UNSUPPORTED = _words("""
    also always any because both but can cannot could did either else except few had his how its itself least many
    maybe might more most must neither never none nor often only other perhaps possibly probably rarely several should
    so some sometimes their themselves there therefore these this those thus unless usually was were what when
    whenever where which while why without would
""")
_FUNCTION_WORDS = _words("a all an and are do does each every if is no not or that the then who ,").union(
    _SOMETHING, _EVERYTHING, _NOTHING, _PRONOUNS, _PREPOSITIONS
)
# Stands for the subject of a verb phrase until that is known.
_SELF = "?self"
# Stands for the indefinite subject of the clause before.
_SAME = "?same"


class Meaning(NamedTuple):
    """A sentence states facts or rules, never both."""

    facts: tuple[Literal, ...] = ()
    rules: tuple[Rule, ...] = ()


def parse(sentence: str, wildcards: bool) -> Meaning:
    """With `wildcards`, a fact may be about "anything"."""
    sentence = normalize("NFC", sentence).replace("’", "'").replace("İ", "I").strip().removesuffix(".")
    tokens = _TOKEN.findall(_CONTRACTION.sub(r"\1 not", sentence))
    # Names are printed with capitals, so "ß" and "ı" must read as they would after that.
    words = tuple([token.upper().lower() for token in tokens])
    if len(words) > MAX_WORDS:
        raise Unreadable(f"it has more than {MAX_WORDS} words")
    for word in words:
        if word in _UNSUPPORTED or word.endswith("n't") or not (word[0].isalnum() or word == ","):
            raise Unreadable(f"{word!r} is not part of rule English")
    capitalised = {word for word, token in zip(words, tokens, strict=True) if token[0].isupper()}
    parser = _Parser(capitalised, cased=len(capitalised) < len(set(words) - {","}), wildcards=wildcards)
    return _only(parser.sentence(words))


def _only(readings: Iterable[T]) -> T:
    found = list(dict.fromkeys(readings))
    if not found:
        raise Unreadable("it is neither a fact nor an if-then rule")
    if len(found) > 1:
        raise Unreadable("it has more than one reading; capitalise names alone, and open a rule with 'All' or 'If'")
    return found[0]


def _is_phrase(words: Words) -> bool:
    return 0 < len(words) <= MAX_PHRASE and _FUNCTION_WORDS.isdisjoint(words)


def _split(words: Words) -> tuple[list[Words], bool]:
    """The items of a list, and whether they are alternatives."""
    if "and" in words and "or" in words:
        raise Unreadable("it mixes 'and' with 'or'")
    items: list[Words] = [()]
    for word in words:
        if word in (",", "and", "or"):
            items.append(())
        else:
            items[-1] += (word,)
    # ", and" leaves an empty item; one at either end is kept, and fails.
    return [item for place, item in enumerate(items) if item or place in (0, len(items) - 1)], "or" in words


def _kind(words: Words, subject: str, plural: bool) -> list[Literal]:
    """What a noun phrase says: "prime number" is one kind, and "red, round things" two properties."""
    if not words or (plural and not is_plural(words[-1])):
        return []
    noun = plural_key(words[-1]) if plural else with_s(words[-1])
    phrases, alternatives = _split(words[:-1] if noun in _THINGS and len(words) > 1 else (*words[:-1], noun))
    if alternatives or not all(map(_is_phrase, phrases)) or phrases == [("things",)]:
        return []
    if len(phrases) > 1:
        # In "red, round cats" the last adjective is like the others, and "cats and dogs" is no intersection.
        phrases = [(word,) for phrase in phrases for word in phrase]
        if any(has_s(word) for (word,) in phrases[:-1]) or ("and" in words and words[-2] == "and"):
            return []
    return [Literal(f"is {kind_key(' '.join(phrase))}", subject) for phrase in phrases]


class _Parser:
    """Methods yield each reading of their words. A term is a name, or the words that `_Scope` resolves."""

    def __init__(self, capitalised: set[str], cased: bool, wildcards: bool) -> None:
        self._capitalised = capitalised
        self._not_verbs = capitalised if cased else set()
        self._wildcards = wildcards

    def sentence(self, words: Words) -> Iterator[Meaning]:
        if words[:1] == ("if",):
            yield from self._conditional(words[1:])
            return
        for end in range(1, len(words)):
            for conditions, alternatives, plural, positive in self._general_subject(words[:end]):
                conclusions = self._list(words[end:], _SELF, plural)
                if conclusions and (positive or (len(conclusions) == 1 and conclusions[0].positive)):
                    stated = conclusions if positive else [conclusions[0].negated()]
                    yield from _rules(conditions, alternatives, stated, conditional=False)
        if facts := self._list(words, None, False):
            terms = {term for fact in facts for term in (fact.subject, fact.object)}
            if self._wildcards:
                facts = [_renamed(fact, lambda term: ANY if term in _SOMETHING else term) for fact in facts]
                terms -= _SOMETHING
            if not any(map(_is_variable, terms)):
                yield Meaning(facts=tuple(facts))

    def _conditional(self, words: Words) -> Iterator[Meaning]:
        separator = "then" if "then" in words else ","
        if words.count(separator) == 1:
            place = words.index(separator)
            before = words[: place - (words[place - 1] == ",")]
            conditions = self._list(before, None, False, alternatives=True)
            if conditions and (conclusions := self._list(words[place + 1 :], None, False)):
                yield from _rules(conditions, "or" in before, conclusions, conditional=True)

    def _general_subject(self, words: Words) -> Iterator[tuple[list[Literal], bool, bool, bool]]:
        """Its conditions, whether they are alternatives, whether it is plural, and False after "no"."""
        place = next((place for place, word in enumerate(words) if word in ("that", "who")), len(words))
        (first, *rest), relative = words[:place] or ("that",), words[place + 1 :]
        numbers = {"every": [False], "each": [False], "all": [True], "no": [False, True]}.get(first)
        if first in _EVERYTHING or first in _NOTHING:
            numbers, rest = [False], [*rest, "thing"]
        noun = tuple(rest) if numbers else words[:place]
        positive = first != "no" and first not in _NOTHING
        for plural in numbers or [True]:
            kinds = _kind(noun, _SELF, plural)
            if place == len(words):
                if kinds:
                    yield kinds, False, plural, positive
            elif kinds or noun in (("thing",), ("things",)):
                for conditions in self._relative(relative, plural):
                    if not (kinds and "or" in relative):
                        yield kinds + conditions, "or" in relative, plural, positive

    def _relative(self, words: Words, plural: bool) -> Iterator[list[Literal]]:
        if conditions := self._list(words, _SELF, plural, alternatives=True):
            yield conditions
        elif words and self._is_verb(words[-1], plural=False) and (subject := self._term(words[:-1])):
            yield [Literal(words[-1], subject, _SELF)]

    def _list(self, words: Words, subject: str | None, plural: bool, alternatives: bool = False) -> list[Literal]:
        """Clauses in a row. One may leave out the subject of the one before, or its subject and "is"."""
        items, found_alternatives = _split(words)
        if found_alternatives and (not alternatives or "not" in words):
            return []
        literals: list[Literal] = []
        fixed = subject is not None
        for item in items:
            readings = list(self._verb_phrase(item, subject, plural)) if subject else []
            # After "they are red and", an adjective looks like a verb, and only a name shows that it is one.
            is_verbal = readings and (not plural or item[-1] in self._not_verbs)
            if subject and literals and literals[-1].predicate.startswith("is ") and not is_verbal:
                readings = list(self._complement(item, subject, plural)) or readings
            if not fixed and (clauses := list(self._clause(item))):
                readings = clauses
            if not readings:
                return []
            literals.append(_only(readings))
            subject = literals[-1].subject
            plural = plural if fixed else subject == "they"
            if _is_indefinite(subject) and not found_alternatives:
                subject = _SAME
        return literals

    def _clause(self, words: Words) -> Iterator[Literal]:
        for end in range(1, min(len(words), MAX_PHRASE + 2)):
            if subject := self._term(words[:end]):
                yield from self._verb_phrase(words[end:], subject, subject == "they")

    def _verb_phrase(self, words: Words, subject: str, plural: bool) -> Iterator[Literal]:
        if not words:
            return
        if words[0] == ("are" if plural else "is"):
            yield from self._complement(words[1:], subject, plural)
            return
        negative = words[:2] == ("do" if plural else "does", "not")
        verb, *rest = words[2:] if negative and words[2:] else words
        if self._is_verb(verb, plural or negative):
            predicate = with_s(verb) if plural or negative else verb
            if rest and rest[0] in _PREPOSITIONS:
                predicate += f" {rest.pop(0)}"
            if (target := self._term(tuple(rest))) or not rest:
                yield Literal(predicate, subject, target, not negative)

    def _complement(self, words: Words, subject: str, plural: bool) -> Iterator[Literal]:
        positive = words[:1] != ("not",)
        words = words if positive else words[1:]
        place = next((place for place, word in enumerate(words) if word in _PREPOSITIONS), None)
        if place is not None:
            if (not place or _is_phrase(words[:place])) and (target := self._term(words[place + 1 :])):
                yield Literal(" ".join(("is", *words[: place + 1])), subject, target, positive)
            return
        if words[:1] in (("a",), ("an",)):
            kinds = _kind(words[1:], subject, plural=False)
        elif plural and words and is_plural(words[-1]):
            kinds = _kind(words, subject, plural=True)
        else:
            kinds = [Literal(" ".join(("is", *words)), subject)] if _is_phrase(words) else []
        if len(kinds) == 1:
            yield kinds[0] if positive else kinds[0].negated()

    def _is_verb(self, word: str, plural: bool) -> bool:
        return has_s(word) != plural and not (
            word in _FUNCTION_WORDS or word in self._not_verbs or word in _NEVER_VERBS
        )

    def _term(self, words: Words) -> str:
        """A name, a pronoun or an indefinite phrase; empty for other words."""
        if len(words) == 1 and (words[0] in _SOMETHING or words[0] in _PRONOUNS):
            return words[0]
        if words[:1] in (("the",), ("a",), ("an",)) and _is_phrase(words[1:]):
            return " ".join(("the" if words[0] == "the" else "a", *words[1:]))
        is_name = _is_phrase(words) and (len(words) == 1 or self._capitalised.issuperset(words))
        return " ".join(words) if is_name else ""


def _is_indefinite(term: str) -> bool:
    return term in _SOMETHING or term.startswith("a ")


def _is_variable(term: str) -> bool:
    return _is_indefinite(term) or term in _PRONOUNS or term in (_SELF, _SAME)


def _renamed(literal: Literal, rename: Callable[[str], str]) -> Literal:
    return Literal(literal.predicate, rename(literal.subject), rename(literal.object), literal.positive)


class _Scope:
    """Resolves the terms of one rule, from left to right."""

    def __init__(self, conditional: bool) -> None:
        self.conditions: list[Literal] = []
        self._unused = [Y, X] if conditional else [Y]
        self._meanings = {_SELF: X}
        self._conditional = conditional
        self._names: set[str] = set()

    def require(self, condition: Literal) -> None:
        if not condition.positive and _is_indefinite(condition.object):
            raise Unreadable("it denies a relation to something indefinite")
        resolved = _renamed(condition, self._introduce)
        self.conditions.append(resolved)
        self._meanings[_SAME] = resolved.subject

    def _introduce(self, term: str) -> str:
        if not _is_indefinite(term):
            return self.resolve(term)
        if not self._unused:
            raise Unreadable("it speaks of more than two indefinite things")
        variable = self._unused.pop()
        if words := tuple(term.split()[1:]):
            self.conditions += _kind(words, variable, plural=False)
            self._meanings[f"the {words[-1]}"] = self._meanings[" ".join(("the", *words))] = variable
        return variable

    def resolve(self, term: str) -> str:
        if term in _PRONOUNS:
            if self._conditional and any(condition.subject == X for condition in self.conditions):
                return X
            if X not in self._unused or len(self._names) != 1:
                raise Unreadable(f"it is unclear what {term!r} stands for")
            return next(iter(self._names))
        if term in self._meanings:
            return self._meanings[term]
        if _is_variable(term):
            raise Unreadable("its conclusion is about no particular thing")
        if term:
            self._names.add(term)
        return term


def _rules(
    conditions: list[Literal], alternatives: bool, conclusions: list[Literal], conditional: bool
) -> Iterator[Meaning]:
    rules = []
    for body, conclusion in product([[one] for one in conditions] if alternatives else [conditions], conclusions):
        scope = _Scope(conditional)
        for condition in body:
            scope.require(condition)
        rules.append(Rule(tuple(dict.fromkeys(scope.conditions)), _renamed(conclusion, scope.resolve)))
    yield Meaning(rules=tuple(rules))
